# What every test starts from. `$SANDBOX` is the sandbox's address.
providers:
  main: {kind: scripted}
connections:
  erp: {url: $SANDBOX, company: Larkspur Office Supply}
tool_configurations:
  books:
    connection: erp
    allow_write_operations: true
    tools:
      customers: {allow_modify: on-confirmation}
      vendors: {}
      items: {}
      accounts: {}
      generalLedgerEntries: {}
      salesInvoices: {}
      journals: {}
      journalLines: {allow_create: on-confirmation, parent: journals, default_parent: AGENT}
      salesQuotes: {allow_create: on-confirmation}
      salesQuoteLines: {allow_create: on-confirmation, parent: salesQuotes}
permission_sets:
  everything: {permissions: {"*": RIMDX}}
  reading: {permissions: {"*": R}}
users:
  ana: {permission_sets: [everything], roles: [admin]}
  maria: {permission_sets: [everything]}
  otto: {permission_sets: [reading], roles: [auditor]}
  rita: {permission_sets: [reading]}
agents:
  assistant:
    provider: main
    model: scripted
    general: true
    users: ["*"]
    tool_configurations: [books]
    permission_sets: [everything]
    instructions: You help accountants.
