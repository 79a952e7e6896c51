# The demo. Its company, users and data are fictional.
# `countersign demo` fills in the provider and the sandbox's address when it starts.
providers:
  main:
    kind: scripted
connections:
  sandbox:
    url: http://127.0.0.1:7048/BC
    company: Larkspur Office Supply
tool_configurations:
  books:
    description: Look things up, and draft journal lines and sales quotes.
    allow_write_operations: true
    tools:
      customers:
        usage: Balances and credit limits
        allow_modify: on-confirmation
      vendors: {}
      items: {}
      accounts:
        usage: The chart of accounts
      generalLedgerEntries: {}
      journals: {}
      journalLines:
        usage: The journal's balancing account takes the other side, so one line is a whole entry
        allow_create: on-confirmation
        allow_modify: on-confirmation
        allow_delete: on-confirmation
        parent: journals
        default_parent: AGENT
        marker_field: externalDocumentNumber
      salesQuotes:
        allow_create: on-confirmation
        marker_field: externalDocumentNumber
        approval_rules:
          - {when: total gt 10000, approvers: [controller], not_requester: true}
      salesQuoteLines:
        allow_create: on-confirmation
        parent: salesQuotes
permission_sets:
  books:
    permissions:
      "*": R
      customers: M
      journalLines: IMD
      salesQuotes: I
      salesQuoteLines: I
users:
  accountant: {permission_sets: [books], roles: [admin]}
  controller: {permission_sets: [books], roles: [auditor]}
