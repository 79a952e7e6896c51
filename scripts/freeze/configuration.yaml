# What the frozen store is configured with. All of it is fictional.
providers:
  main: {kind: scripted, scenarios: scenarios}
connections:
  erp: {url: $SANDBOX, company: Larkspur Office Supply}
tool_configurations:
  books:
    connection: erp
    allow_write_operations: true
    tools:
      customers: {allow_modify: on-confirmation}
      vendors: {allow_create: on-confirmation, allow_delete: allowed}
      items: {allow_modify: allowed}
      journals: {}
      journalLines: {allow_create: on-confirmation, parent: journals, default_parent: AGENT}
      salesQuotes:
        allow_create: on-confirmation
        actions: {makeOrder: on-confirmation}
        approval_rules:
          - {when: total gt 10000, approvers: [maria], not_requester: true}
          - {when: total gt 10000, approvers: [omar], not_requester: true}
      salesQuoteLines: {allow_create: on-confirmation, parent: salesQuotes}
  helpers:
    tools:
      clerk: {type: agent}
      scout: {type: agent, wait_for_result: false}
permission_sets:
  everything: {permissions: {"*": RIMDX}}
  reading: {permissions: {"*": R}}
users:
  ana: {permission_sets: [everything], roles: [admin]}
  maria: {permission_sets: [everything]}
  omar: {permission_sets: [everything]}
  rita: {permission_sets: [reading]}
agents:
  assistant:
    provider: main
    model: scripted
    general: true
    users: ["*"]
    tool_configurations: [books, helpers]
    permission_sets: [everything]
    approval_hours: 8760
    instructions: You help accountants.
  clerk: &helper
    provider: main
    model: scripted
    users: ["*"]
    tool_configurations: [books]
    permission_sets: [everything]
    approval_hours: 8760
  scout: *helper
  writer:
    provider: main
    model: scripted
    users: ["*"]
    approval_hours: 8760
    states:
      - {name: draft}
      - {name: ready, checkpoint: true, approvers: [maria]}
    handoffs:
      - {label: Check it, agent: scout, prompt: Look around, send: true, state: ready}
workload_types:
  requests: {agent: assistant, responders: [maria]}
