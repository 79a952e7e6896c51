# A fictional configuration that uses every key, with values that are easy to lose in a form.
system_instructions: "\nAnswer briefly.\r\n  Keep <b>this</b> & that.\n"
retention_days: 3650
sign_in: {issuer: "https://login.example.com/v2.0", client_id: web, client_secret_env: WEB_SECRET, claim: upn, label: Larkspur}
providers:
  main:
    kind: openai-compatible
    endpoint: MODEL_URL
    api_key_env: MODEL_KEY
    vision: none
    reasoning_effort: high
    prices:
      test-model: {input: "1.250", cached_input: "0.125", output: "10"}
      other.model: {input: "0.1234567890123456789012345678", output: "0"}
  azure:
    kind: azure-openai
    endpoint: MODEL_URL
    api_version: 2024-10-21
    entra: {tenant: example.com, client_id: app, client_secret_env: APP_SECRET, authority: MODEL_URL, scope: models}
  played: {kind: scripted, scenarios: scenarios}
models:
  Some Model 4.5: {provider: main, model: test-model}
connections:
  erp:
    url: SANDBOX_URL
    company: Larkspur Office Supply
    limits: {concurrent: 5, per_five_minutes: 6000}
    time_zone: Europe/Copenhagen
    language: en-US
    web_client_url: https://erp.example.com/BC
    ledger_copy_mib: 512
  on-premises: {url: SANDBOX_URL, auth: {kind: basic, user: ana, key_env: ACCESS_KEY}}
  as-app: {url: SANDBOX_URL, auth: {kind: client-credentials, tenant: example.com, client_id: app, client_secret_env: APP_SECRET, authority: MODEL_URL}}
  as-user: {url: SANDBOX_URL, auth: {kind: delegated, tenant: example.com, client_id: app, client_secret_env: APP_SECRET, authority: MODEL_URL}}
tool_configurations:
  group:
    connection: erp
    companies: [Nordlicht Büromöbel GmbH, Larkspur Office Supply]
    tools: {vendors: {}}
  sales:
    description: "  Look up customers and draft quotes "
    connection: erp
    company: Larkspur Office Supply
    allow_write_operations: true
    tools:
      customers:
        usage: "Balances\nand limits"
        allow_modify: on-confirmation
        allow_documents: true
        max_search_results: 10
        max_preview: 5
        max_download: 100
        row_filter: number ne 'C10230'
        views: {blocked: "blocked eq 'All'"}
        field_rules: {taxRegistrationNumber: {hidden: true}, city: {}}
      quotes:
        object: salesQuotes
        route: v2.0
        allow_create: on-confirmation
        allow_delete: allowed
        allow_bound_actions: on-confirmation
        actions: {makeInvoice: not-allowed}
        marker_field: externalDocumentNumber
        confirmation_layout: [customerName, number]
        field_rules: {salesperson: {mandatory: true, user_default: salesperson, default: JO, fill: auto}}
        approval_rules: [{when: total gt 10000, approvers: [maria, ana], not_requester: true}, {}]
      salesQuoteLines: {allow_create: on-confirmation, parent: quotes, parent_links: {id: documentId}}
      journals: {}
      journalLines: {allow_read: false, allow_create: allowed, parent: journals, default_parent: AGENT}
      Cust_LedgerEntries: {type: web-service}
      reasons: {type: table, object: Reason Code, object_id: 231}
      customerList:
        type: report
        object: Customer - List
        object_id: 101
        report_format: excel
        report_parameters: <ReportParameters id="101"><Options/><DataItems/></ReportParameters>
        report_fields:
          customer: {type: code, description: Numbers, mandatory: true, data_item: Customer, field: 1}
          detailed: {type: boolean, option: Detailed}
        report_filters: {customer: C10000..C10100}
      aging: {type: report, standard_report: aged-receivables}
      cities:
        type: report
        sql_report: {title: Cities, note: All of them, sql: "SELECT sellToCountry AS country, sellToState AS state, sellToCity AS city, totalTaxAmount AS tax\nFROM quotes", heading: [country], group_by: state, totals: [tax], across: city, total_across: true, results: [{label: East less west, add: [NY], subtract: [CA]}]}
        report_fields: {city: {column: city}, size: {choices: [small, large]}}
      checker: {type: bc-agent, object: CREDIT AGENT, agent_task_timeout: 30}
      credit: {type: agent, object: credit-control, wait_for_result: false}
  foreign: {active: false, tools: {notes: {type: mcp, url: MODEL_URL, token_env: NOTES_TOKEN}}}
  "old / unused?": {connection: erp, active: false, tools: {items: {allow_modify: allowed}}}
permission_sets:
  everything: {description: All rights, permissions: {"*": RIMDX, Cust. Ledger Entry: R, vendors: ""}}
  staff: {permissions: {employees: R}}
  desk: {include: [everything], exclude: [staff]}
profiles:
  lean:
    description: Little to see
    role_center: [salesQuotes, customers]
    objects:
      items: {clear_layout: true, fields: [unitPrice, number], clear_views: true, insert_allowed: false, modify_allowed: false, delete_allowed: false}
      salesQuotes: {clear_actions: true, actions: [makeOrder]}
      journals: {}
workload_types:
  review: {agent: sales-desk, instructions: List the quotes., responders: [maria], cooperating_agents: [credit-control], schedule: 30 6 29 2 *, time_zone: Europe/Copenhagen, run_as: ana}
users:
  ana:
    roles: [auditor, admin]
    name: Ana Lind
    email: ana@example.com
    groups: [finance]
    substitute: maria
    approver: otto
    absences: [{from: 2020-07-01, to: 2020-07-31, substitute: otto}, {from: 2099-01-01, to: 2099-01-01}]
    identity: ana@example.com
    permission_sets: [desk, {name: staff, company: Larkspur Office Supply}]
    defaults: {salesperson: "0100", blank: ""}
    budget: {tokens: 9007199254740993}
  maria: {permission_sets: [desk]}
  otto: {roles: [auditor]}
  leaver: {active: false}
groups:
  finance: {roles: [auditor], permission_sets: [{name: staff, company: Larkspur Office Supply}], identity: 0a1b2c3d-0000-4000-8000-000000000001}
notifications:
  remind_hours: 0
  mail: {host: localhost, port: 1, tls: starttls, from: countersign@example.com, user: sender, password_env: MAIL_PASSWORD, values: true}
  webhooks:
    program: {kind: json, url_env: HOOK_URL, secret_env: HOOK_KEY, values: true}
agents:
  sales-desk:
    name: Sales Desk
    description: Answers sales questions
    provider: main
    model: Some Model 4.5
    fallback_models: [other.model]
    temperature: "0.20"
    tool_choice: auto
    max_output_tokens: 2000
    context_tokens: 50000
    general: true
    users: [maria, "*"]
    tool_configurations: [sales, {name: "old / unused?", usage: Never, enabled: false}]
    permission_sets: [desk]
    max_search_results: 20
    max_preview: 10
    max_download: 500
    caps: {rounds: 15, calls: 40, tokens: 500000, cost: "0.50", seconds: 60, query_seconds: 30, query_mib: 64}
    budget: {tokens: 5000000, cost: "100.00"}
    approval_hours: 24
    confirm_after_uploads: false
    handoffs: [{label: Check, agent: credit-control, prompt: "Review\nthis", send: true, state: done, checkpoint: true}]
    tools: [agent, read]
    agents: [credit-control]
    argument_hint: A question
    states: [{name: open}, {name: done, description: Finished, checkpoint: true, approvers: [maria]}]
    memory: false
    instructions: Look up the customer first.
  credit-control: {provider: main, model: test-model, users: ["*"], use_tools: false, user_invocable: false, tools: [], profile: lean}
  retired: {provider: played, users: [ana], active: false, disable_model_invocation: true}
skills:
  pricing: {description: How to price, body: Read the list., files: {list.md: "# Prices\n\nNone.\n"}}
prompts:
  overdue: {description: Overdue invoices, argument_hint: A customer, agent: sales-desk, model: test-model, tools: [read], body: List them.}
instructions:
  statements: {description: Bank statements, apply_to: ["*.csv"], body: Amounts use a comma.}
