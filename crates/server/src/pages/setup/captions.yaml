# How the configuration's keys are put to people: by type, then by the group that holds them on a
# card. `shape.rs` says what each attribute means. A key that is not here is still shown, under its
# own name and comment. A group whose name ends in `~` starts folded unless it holds a value.

values:
  api-page: API Page
  bc-agent: BC Agent
  books: Accounting View
  mcp: MCP Server
  pdf: PDF
  html: HTML
  xml: XML
  openai: OpenAI
  openai-compatible: OpenAI-Compatible Server
  azure-openai: Azure OpenAI
  scripted: Scripted (no model)
  basic: Web Service Access Key
  client-credentials: Entra ID, as the App
  delegated: Entra ID, as Each User
  admin: Administrator
  auto: Always the Default
  skip: Never Send
  ask: Always Ask
  ask-if-missing: Ask if Missing
  oid: Object ID
  sub: Subject
  upn: User Principal Name
  json: JSON
  starttls: STARTTLS
  implicit: TLS from the Start

types:
  Config:
    Agents and tools:
      agents:
        noun: Agent
        help: Each has instructions, a model, data connections and rights of its own.
        key: {caption: Code, help: "Such as sales-desk. It cannot be changed later."}
        columns: [name, description, tool_configurations, model, general, active]
      tool_configurations:
        noun: Tool Configuration
        help: The objects of Business Central that an agent may reach, and what it may do with each.
        key: {caption: Name}
        columns: [description, tools, allow_write_operations, active]
      workload_types:
        noun: Workload Type
        help: Kinds of work that an agent does without a chat, on request or on a schedule.
        columns: [agent, responders, schedule]
      system_instructions: {help: "What every agent is told, before its own instructions.", lines: 16}
    Services:
      connections:
        noun: Connection
        help: Business Central environments, and how to sign in to them.
        key: {caption: Name, help: It cannot be changed later.}
        columns: [url, company, time_zone]
      providers:
        noun: Provider
        help: The services that run models, with their keys and prices.
        key: {caption: Name}
        columns: [kind, endpoint]
      models:
        caption: Model Aliases
        noun: Model Alias
        help: Names for models, so that one change moves every agent that uses the name.
        key: {caption: Alias, help: The alias `default` serves agents that name no model.}
        columns: [provider, model]
    People and rights:
      users:
        noun: User
        help: Who may sign in, with their rights and default values.
        key: {caption: User Name, help: It cannot be changed later.}
        columns: [name, groups, roles, permission_sets, active]
      groups:
        noun: Group
        help: Give rights to many users at once, and name them together as approvers.
        key: {caption: Name, help: It cannot be changed later.}
        columns: [roles, permission_sets]
      permission_sets:
        noun: Permission Set
        help: Rights by object. A call needs the right from both the agent and the user.
        key: {caption: Name}
        columns: [description, permissions, include]
      profiles:
        noun: Profile
        help: The objects, fields and actions that an agent sees.
        key: {caption: Name}
        columns: [description, role_center]
      sign_in:
        caption: Single Sign-On
        help: Lets users who have an identity sign in through Microsoft Entra ID or another OpenID provider.
      business_central_rights:
        caption: Rights from Business Central
        help: Holds users to their own permissions and approval limits there. It only narrows what they have here.
      notifications:
        help: Tells people by mail, Teams or Slack when a request waits for them.
      retention_days:
        caption: Retention in Days
        blank: Keep everything
        help: Conversations, workloads and files are erased after this many days at rest.
    Library:
      skills:
        noun: Skill
        help: Know-how that an agent loads when it needs it.
        columns: [description]
      prompts:
        noun: Prompt
        help: Ready-made requests, typed in the chat after a slash.
        columns: [description, agent]
      instructions:
        caption: File Instructions
        noun: File Instruction
        help: What an agent is told when it meets a certain kind of file.
        columns: [description, apply_to]

  ToolConfiguration:
    General:
      description: {help: What this configuration is for.}
      connection: {from: connections, blank: The only one}
      company: &company {from: companies, blank: The connection's}
      companies:
        caption: Several Companies
        from: companies
        help: In place of Company. The first is the default, and each call can name another.
      active: {on: true, help: Agents get no tools from an inactive configuration.}
      allow_write_operations:
        help: While this is off, every tool is read-only. Turning it off sets every write of every tool to Not Allowed.
    Available Tools:
      tools:
        caption: Available Tools
        noun: Tool
        help: ""
        key: {caption: Service Name, help: The name by which the model calls this tool.}
        columns: [type, object_id, object, allow_read, allow_create, allow_modify, allow_delete,
          allow_bound_actions, usage, max_search_results, max_preview, max_download, report_format,
          parent, agent_task_timeout, wait_for_result]

  Tool:
    General:
      type: {caption: Object Type, fixed: true}
      object_id: {caption: Object ID, fixed: true, when: [type, [table, report]]}
      object: {caption: Object Name, fixed: true, inherits: true}
      route: {caption: API Route, fixed: true, blank: v2.0, when: [type, [api-page]]}
      url: {caption: Server Address, lines: 1, help: For streamable HTTP., when: &server [type, [mcp]]}
      token_env: {caption: Bearer Token, when: *server}
      usage: {lines: 2, help: "Sent to the model, so that it knows when to use this tool."}
    Query~:
      sql_report: {caption: Query, when: &report [type, [report]]}
    Permissions:
      allow_create: &write {writes: true, when: &data [type, [api-page, web-service, table]]}
      allow_modify: *write
      allow_delete: *write
      allow_bound_actions: {writes: true, when: [type, [api-page, web-service, table, bc-agent]]}
      allow_read: {on: true, when: &rows [type, [api-page, web-service, table, report, books]]}
      allow_documents:
        help: Hands out PDFs and attachments even though the tool hides fields.
        when: [type, [api-page]]
      row_filter:
        lines: 1
        help: "Records outside it look absent, and none can be written outside it. For example: `country eq 'US'`."
        when: &listed [type, [api-page, web-service, table, books]]
      actions:
        caption: Single Actions
        help: Each action listed has its own setting. An MCP server's tools are its actions.
        key: {caption: Action, from: actions}
        value: Setting
        writes: true
        when: &acts [type, [api-page, web-service, table, mcp]]
    Delegation:
      agent_task_timeout: {blank: "120", help: Seconds to wait for the agent to finish., when: &agents [type, [bc-agent, agent]]}
      wait_for_result: {on: true, help: "When off, the work is handed over and the conversation goes on.", when: *agents}
    Report Filters:
      report_format: {when: *report}
      standard_report: {fixed: true, when: *report}
      report_filters:
        help: Used unless the agent gives others. Write them as in Business Central, such as `10000..20000` or `-1M..today`.
        key: {caption: Field, suggest: report_fields}
        value: Filter
        when: *report
    Field Rules:
      field_rules:
        help: A hidden field does not exist for the model. Defaults fill new records and action parameters; for a date, `today` is the day of the proposal.
        key: {caption: Field, from: fields}
        when: *listed
    Approval Rules:
      approval_rules:
        help: "Who must confirm a change, in place of the requester. A condition reads the proposed record and its total: `total gt 10000`."
        when: *acts
      confirmation_layout:
        caption: Confirmation Fields
        help: What an approval shows, in this order, besides the fields being written.
        from: fields
        when: *data
    Parent Links~:
      parent: {caption: Parent Tool, from: tools, help: The header that these records are lines of., when: *data}
      default_parent: {help: "The number or code of the one parent to work under, such as a journal.", when: *data}
      parent_links:
        help: Leave these empty to use the links that Business Central declares. Save a new parent to list its fields.
        key: {caption: Parent Field, from: parent_fields}
        value: Child Field
        from: fields
        when: *data
    Views~:
      views: {help: "Named filters that the model may pick, such as `blocked eq 'All'`.", key: {caption: Name}, value: Filter, when: *listed}
    Limits and Recovery~:
      max_search_results: {caption: Max. Search Results, blank: Agent's, help: The higher of this and the agent's applies., when: *listed}
      max_preview: {caption: Max. Preview, blank: Agent's, help: Rows shown in the chat., when: *listed}
      max_download: {caption: Max. Download, blank: Agent's, help: The higher of this and the agent's applies., when: *rows}
      marker_field: {from: fields, when: *data}
    Request Page~:
      report_parameters:
        caption: Saved Request Page
        lines: 5
        help: For a report of Business Central, paste the request page that it exports. Its options and filters become fields.
        when: *report
      report_fields:
        help: What a call may set. Each acts on a column of the query, an option, or a data item's field; with none, it is a parameter of the query.
        key: {caption: Name}
        when: *report

  FieldRule:
    General:
      hidden: {}
      mandatory: {}
      default: {caption: Default Value}
      user_default: {suggest: user_defaults}
      fill: {caption: Fill Behaviour, blank: Model or Default}

  ApprovalRule:
    General:
      when: {caption: Condition, blank: Always}
      approvers: {from: users_or_groups, ticks: true}
      not_requester: {caption: Not the Requester}

  SqlReport:
    General:
      title: {}
      note: {}
      group_by: {}
      sql: {caption: SQL, lines: 8}
      heading: {caption: Heading Columns}
      totals: {caption: Total Columns}
      across: {caption: Spread Across, help: Each value of this column gets a column of its own.}
      total_across: {caption: Total Across}
      results: {caption: Result Lines, noun: Result Line, help: "Worked out from the groups, such as a gross profit."}

  ReportResult:
    General: {label: {}, add: {caption: Groups to Add}, subtract: {caption: Groups to Subtract}}

  ReportField:
    General: {type: {}, description: {}, mandatory: {}, choices: {}, column: {}, option: {}, data_item: {}, field: {caption: Field No.}}

  Agent:
    General:
      name: {help: Shown to people.}
      active: {on: true}
      general: {caption: General Agent, help: Answers when no agent is chosen. Only one agent can be.}
      description: {lines: 1, help: "What it is for, to people and to other agents."}
      instructions: {lines: 8, help: "How it should work, in your own words."}
    Model:
      provider: {from: providers, blank: The only one}
      model: &model {suggest: models, help: "The provider's name for the model, or an alias."}
      fallback_models: {suggest: models}
    Data Connections:
      tool_configurations: {caption: Data Connections, help: The tool configurations that this agent works with.}
      use_tools: {on: true, help: "When off, the agent only talks."}
    Users and Rights:
      users: {from: users_or_all, ticks: true, help: Who may use this agent.}
      profile: {from: profiles, help: Narrows what the agent sees.}
      permission_sets: {help: "With none, the agent can read and change nothing."}
    Handoffs and States~:
      handoffs: {help: The agents that this one can pass the work to.}
      states: {help: The stages of its work. It begins in the first.}
    Limits~:
      max_search_results: {caption: Max. Search Results, blank: "50", help: Rows of one lookup that the model reads.}
      max_preview: {caption: Max. Preview, blank: Default, help: Rows of one lookup that the person is shown.}
      max_download: {caption: Max. Download, blank: "10000", help: Rows of one download.}
      approval_hours: {blank: "168", help: Until an open approval expires.}
      caps: {caption: Each Run Stops At}
      budget: &budget {caption: Monthly Budget}
    Advanced~:
      temperature: {help: From 0 to 2., blank: The model's}
      max_output_tokens: {caption: Max. Output Tokens, blank: The provider's}
      context_tokens: {help: A longer conversation goes on from a summary.}
      tool_choice: {suggest: tool_choices, blank: auto}
      argument_hint: {help: What to type to it.}
      memory: {on: true}
      confirm_after_uploads: {on: true}
      user_invocable: {caption: People Can Choose It, on: true, help: "When off, only other agents use it."}
      disable_model_invocation: {caption: Refuse Delegation}
      tools: &file_tools {caption: File and Delegation Tools, suggest: verbs, help: All are open unless narrowed here.}
      agents: {caption: Sub-Agents, from: agents, help: All of its tool configurations' are open unless narrowed here.}

  DataConnection:
    General:
      name: {caption: Tool Configuration, from: tool_configurations}
      usage: {}
      enabled: {on: true}

  Assignment:
    General:
      name: {caption: Permission Set, from: permission_sets}
      company: {suggest: companies, blank: Every company}

  Caps:
    General:
      rounds: {caption: Replies of the Model, help: ""}
      calls: {caption: Calls in One Reply}
      tokens: {}
      seconds: {}
      cost: {help: Needs prices on the provider.}

  Budget:
    General:
      tokens: {caption: Tokens a Month, blank: No limit}
      cost: {caption: Cost a Month, blank: No limit, help: Needs prices on the provider.}

  Handoff:
    General:
      label: {}
      agent: {from: agents}
      prompt: {}
      state: {caption: Only in State, suggest: states}
      send: {caption: Send at Once}
      checkpoint: {caption: Needs Sign-Off}

  State:
    General:
      name: {required: true}
      description: {}
      checkpoint: {caption: Needs Sign-Off}
      approvers: {from: users_or_groups, ticks: true}

  WorkloadType:
    General:
      agent: {from: agents, required: true}
      responders: {from: users_or_groups, ticks: true, help: Whom the agent may ask for help or review.}
      cooperating_agents: {from: agents, ticks: true}
      instructions: {lines: 6, help: Given with each workload of this type.}
    Schedule:
      schedule: {help: "Minute, hour, day, month and weekday: `30 6 * * MON-FRI` is 6:30 on working days."}
      time_zone: {suggest: time_zones, blank: UTC, help: ""}
      run_as: {from: users}

  Connection:
    General:
      url:
        caption: Address
        lines: 1
        help: "Up to `/api`. Online: https://api.businesscentral.dynamics.com/v2.0/TENANT/ENVIRONMENT"
      company: {suggest: companies, blank: The only one, help: "Once the connection is saved, its companies are offered here."}
      time_zone: {suggest: time_zones, blank: UTC, help: Says which day today is.}
      language: {help: "Of Business Central's messages and PDFs, such as da-DK."}
    Sign-In:
      auth: {caption: Sign-In}
    Advanced~:
      ledger_copy_mib: {caption: Ledger Copy (MiB), help: "The disk that copies of large ledgers may take on each server. With 0, every question reads Business Central."}
      web_client_url: {caption: Web Client Address, help: For links to records. Not needed for Business Central online.}
      limits: {caption: Request Limits, help: Business Central online's limits apply to it by default.}

  EntraApp:
    General: &entra
      tenant: {help: Its id or domain name.}
      client_id: {caption: Client ID}
      client_secret_env: {caption: Client Secret}
      authority: {blank: "https://login.microsoftonline.com", help: ""}
      scope: {blank: The service's own, help: ""}

  Auth:
    General:
      kind: {caption: Method}
      user: {caption: User Name}
      key_env: {caption: Access Key}
    Entra: *entra

  Limits:
    General: {concurrent: {caption: At Once}, per_five_minutes: {caption: In Five Minutes}}

  Provider:
    General:
      kind: {}
      endpoint: {help: Needed for Azure OpenAI and compatible servers., when: &served [kind, [openai-compatible, openai, azure-openai, anthropic, gemini, ollama]]}
      api_key_env: {caption: API Key, when: *served}
      scenarios: {caption: Scenario Folder, blank: The demo's, help: A folder on the server., when: [kind, [scripted]]}
    Prices:
      prices: {help: Per million tokens. Costs and budgets are counted from these., key: {caption: Model, suggest: models}}
    Advanced~:
      vision: {caption: Can Look At, blank: Usual for its kind, help: All means pictures and scanned PDFs.}
      reasoning_effort: {blank: The model's, help: "Such as none or high.", when: [kind, [openai-compatible, openai, azure-openai, ollama]]}
      api_version: {caption: API Version, when: [kind, [azure-openai]]}
      entra: {caption: Entra ID in Place of a Key, help: "", when: [kind, [azure-openai, openai]]}

  Price:
    General: {input: {}, cached_input: {blank: As input}, output: {}}

  ModelAlias:
    General:
      provider: {from: providers, blank: The agent's, help: ""}
      model: {required: true, help: The provider's name for it.}

  User:
    General:
      name: {caption: Full Name, help: ""}
      email: {}
      active: {on: true}
      groups: {from: groups, ticks: true}
      roles: &roles {ticks: true, help: Administrators change the setup. Auditors read it and the audit trail. Neither role gives rights in Business Central.}
      identity: {help: "For single sign-on: usually their object ID in Microsoft Entra ID."}
      permission_sets: {help: "With none here or in a group, agents can read and change nothing for this user."}
    Cover:
      substitute: {from: users, blank: Nobody}
      approver: {from: users, blank: Nobody}
      absences: {help: "Both days are included, in the time zone of the first connection."}
    Defaults:
      defaults: {help: Values for field rules that have a User Default., key: {caption: User Default, suggest: user_defaults}, value: Value}
    Budget~:
      budget: *budget

  Absence:
    General: {from: {blank: "2027-07-01"}, to: {blank: "2027-07-31"}, substitute: {from: users, blank: The usual one}}

  Group:
    General:
      roles: *roles
      identity: {caption: Entra Group ID}
      permission_sets: {}

  RightsFromErp:
    General: {permissions: {}, approval_setup: {caption: Approval User Setup}}

  Notifications:
    General:
      remind_hours: {caption: Hours Between Reminders, blank: "24", help: "With 0, there are none."}
      mail: {caption: Mail Server}
      webhooks: {help: "Each gets everyone's notices. A signing key is for JSON only."}

  MailServer:
    General:
      host: {help: "For Microsoft 365: smtp.office365.com."}
      port: {blank: "587", help: ""}
      tls: {caption: Encryption, blank: Usual for the port, help: ""}
      from: {caption: Sender's Address, help: ""}
      user: {caption: User Name, blank: The sender's address, help: ""}
      password_env: {caption: Password}
      values: &values {caption: Include Values}
      entra: {caption: Entra ID in Place of a Password, help: For Microsoft 365.}

  Webhook:
    General: {kind: {}, url_env: {caption: Address}, secret_env: {caption: Signing Key}, values: *values}

  SignIn:
    General:
      issuer: {lines: 1}
      client_id: {caption: Client ID}
      client_secret_env: {caption: Client Secret}
      claim: {help: What a user's Identity must equal.}
      label: {blank: Microsoft, help: The provider's name on the sign-in page.}

  PermissionSet:
    General:
      description: {}
    Permissions:
      permissions:
        help: An object's exact name, `salesInvoices.send` for one action, or `*` for every object.
        key: {caption: Object, suggest: objects_or_all}
        value: Rights
        letters: true
    Other Sets~:
      include: {caption: Included Sets, from: permission_sets, ticks: true, help: Their rights are added.}
      exclude: {caption: Excluded Sets, from: permission_sets, ticks: true, help: Their rights are taken away.}

  Profile:
    General:
      description: {}
      role_center: {suggest: objects}
    Page Customizations:
      objects:
        caption: Page Customizations
        help: An object that is neither here nor in the role center does not exist for the agent. Clear Layout and Clear Actions leave only what is listed beside them.
        key: {caption: Object, suggest: objects}

  PageCustomization:
    General:
      clear_layout: {}
      fields: {suggest: fields}
      clear_actions: {}
      actions: {suggest: actions}
      clear_views: {}
      insert_allowed: {on: true}
      modify_allowed: {on: true}
      delete_allowed: {on: true}

  Skill:
    General:
      description: {lines: 1, help: "The model sees this, and loads the rest when it fits the task."}
      body: {caption: Text, lines: 12}
    Files~:
      files: {help: Texts that the skill refers to., key: {caption: Path}, value: Text, lines: 4}

  Prompt:
    General:
      description: {}
      argument_hint: {help: What to type after it.}
      agent: {from: agents}
      model: *model
      body: {caption: Text, lines: 10}
    Advanced~:
      tools: *file_tools

  Instruction:
    General:
      description: {}
      apply_to: {caption: Applies To, help: "Patterns of file names, such as `*.csv`. `**` is always."}
      body: {caption: Text, lines: 10}
