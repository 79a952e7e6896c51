# The demo. Its company, users and data are fictional. Its agents are those of the `init` templates,
# and this file takes the place of their services.yaml.
# `countersign demo` fills in the provider, the models and the sandbox's address when it starts.
providers:
  main:
    kind: scripted
models:
  default: {model: scripted}
connections:
  sandbox:
    url: http://127.0.0.1:7048/BC
    company: Larkspur Office Supply
permission_sets:
  reader:
    permissions: {"*": R}
users:
  trainee: {permission_sets: [reader]}
