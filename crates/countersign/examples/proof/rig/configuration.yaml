# One tool for each of: Allowed or On Confirmation, with or without a marker. And journals to post.
# The tools on `busy` have the rules of the shipped templates.
providers:
  main: {kind: openai-compatible, endpoint: $MODEL}
connections:
  erp: {url: $SANDBOX, company: Larkspur Office Supply, limits: {concurrent: 12, per_five_minutes: 1000000}}
  busy: {url: $BUSY, company: Larkspur Office Supply, limits: {concurrent: 24, per_five_minutes: 1000000}}
tool_configurations:
  books:
    connection: erp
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
  bookkeeping:
    connection: busy
    allow_write_operations: true
    tools:
      journals:
      journalLines:
        parent: journals
        marker_field: externalDocumentNumber
        allow_create: on-confirmation
        approval_rules: [{when: total gt 10000, approvers: [omar], not_requester: true}]
      purchaseInvoices:
        allow_create: on-confirmation
        actions: {post: on-confirmation}
        approval_rules: [{when: total gt 5000, approvers: [omar], not_requester: true}]
      purchaseInvoiceLines: {parent: purchaseInvoices, allow_create: on-confirmation}
  imports:
    connection: busy
    allow_write_operations: true
    tools:
      purchaseInvoices: {allow_create: allowed}
      purchaseInvoiceLines: {parent: purchaseInvoices, allow_create: allowed}
  cash:
    connection: busy
    allow_write_operations: true
    tools:
      customerPaymentJournals:
      customerPayments: {parent: customerPaymentJournals, allow_create: on-confirmation}
permission_sets:
  everything: {permissions: {"*": RIMDX}}
users:
  ana: {permission_sets: [everything], roles: [admin]}
  omar: {permission_sets: [everything]}
  bo: {permission_sets: [everything]}
  cleo: {permission_sets: [everything]}
  dev: {permission_sets: [everything]}
  eli: {permission_sets: [everything]}
  fay: {permission_sets: [everything]}
  gus: {permission_sets: [everything]}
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
  bookkeeper:
    {model: proof, users: ["*"], tool_configurations: [bookkeeping], permission_sets: [everything], instructions: Do the case.}
  importer:
    {model: proof, users: ["*"], tool_configurations: [imports], permission_sets: [everything], instructions: Do the case.}
  cashier:
    {model: proof, users: ["*"], tool_configurations: [cash], permission_sets: [everything], instructions: Do the case.}
workload_types:
  jobs: {agent: assistant}
