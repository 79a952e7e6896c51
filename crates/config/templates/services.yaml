# Replace everything that starts with YOUR- here and in the other files. Then run
# `countersign check` on this folder, and `countersign apply`.
# Secrets never go in these files: a key that ends in _env names an environment variable.

providers:
  main:
    kind: openai                  # or azure-openai, anthropic, gemini, ollama, openai-compatible
    api_key_env: MODEL_API_KEY
    # endpoint: https://YOUR-RESOURCE.openai.azure.com   # for azure-openai and openai-compatible

models:
  default: {model: YOUR-MODEL-NAME}   # for every agent that names no other

connections:
  erp:
    # Start with a sandbox environment. On-premises, the address is https://HOST:7048/INSTANCE.
    url: https://api.businesscentral.dynamics.com/v2.0/YOUR-TENANT-ID/YOUR-ENVIRONMENT
    company: YOUR-COMPANY-NAME
    time_zone: UTC                # says what "today" is; for example Europe/Copenhagen
    auth:
      # An app registered in Microsoft Entra ID with the role API.ReadWrite.All, and enabled in
      # Business Central with permission sets of its own.
      kind: client-credentials
      tenant: YOUR-TENANT-ID
      client_id: YOUR-CLIENT-ID
      client_secret_env: BC_CLIENT_SECRET
