# One tool for each of: Allowed or On Confirmation, with or without a marker. And journals to post.
providers:
  main: {kind: openai-compatible, endpoint: $MODEL}
connections:
  erp: {url: $SANDBOX, company: Larkspur Office Supply, limits: {concurrent: 12, per_five_minutes: 1000000}}
tool_configurations:
  books:
    allow_write_operations: true
    tools:
      customers: {allow_create: allowed, allow_modify: allowed, allow_delete: allowed}
      items: {allow_create: allowed, allow_modify: allowed, allow_delete: allowed, marker_field: displayName2}
      vendors: {allow_create: on-confirmation, allow_modify: on-confirmation, allow_delete: on-confirmation}
      markedVendors:
        {object: vendors, allow_create: on-confirmation, allow_modify: on-confirmation, allow_delete: on-confirmation, marker_field: website}
      journals: {actions: {post: on-confirmation}}
      journalLines: {parent: journals}
  team:
    tools:
      helper: {type: agent}
permission_sets:
  everything: {permissions: {"*": RIMDX}}
users:
  ana: {permission_sets: [everything], roles: [admin]}
agents:
  assistant:
    model: proof
    general: true
    users: ["*"]
    tool_configurations: [books, team]
    permission_sets: [everything]
    instructions: Do the job.
  helper:
    model: proof
    users: ["*"]
    tool_configurations: [books]
    permission_sets: [everything]
    instructions: Do the job.
workload_types:
  jobs: {agent: assistant}
