use countersign_config::{Agent, Config};

use crate::{CONNECTION, check, lines, with_tools};

/// `yaml` gives one finding, which starts with `start`.
#[track_caller]
fn finds(yaml: &str, start: &str) {
    let found = check(yaml);
    assert!(found.len() == 1 && found[0].starts_with(start), "{yaml}\n{found:#?}");
}

#[track_caller]
fn passes(yaml: &str) {
    assert_eq!(check(yaml), [""; 0], "{yaml}");
}

/// An agent that gives no warning, with `settings` on line 4.
fn with_agent(settings: &str) -> String {
    format!(
        "providers: {{p: {{kind: scripted}}}}\npermission_sets: {{s: }}\n\
         agents: {{a: {{users: ['*'], permission_sets: [s],\n  {settings}}}}}\n"
    )
}

#[test]
fn faults_of_a_tool_are_errors() {
    for (tools, start) in [
        ("'my tool': ", "A service name is a letter"),
        ("1st: ", "A service name is a letter"),
        ("t: {object: 'customers(1)/x'}", "Expected the name as it is in the address"),
        ("t: {route: '../../v2.0'}", "A route is"),
        ("t: {route: api/v2.0}", "A route is"),
        ("t: {row_filter: 'a is 1'}", "The filter cannot be read from `is 1`"),
        ("t: {row_filter: ''}", "The filter cannot be read"),
        ("t: {views: {v: 'a eq'}}", "The filter cannot be read"),
        ("t: {parent: quote}, quotes: ", "Unknown tool `quote`. Did you mean `quotes`?"),
        ("t: {parent: u}, u: {parent: t}", "This is a cycle: t -> u -> t."),
        ("t: {parent: u}, u: {type: table}", "A tool and its parent must be of one type"),
        ("t: {field_rules: {f: {hidden: true, mandatory: true}}}", "A hidden, mandatory field"),
        ("t: {field_rules: {f: {fill: auto}}}", "`fill: auto` needs"),
        ("t: {field_rules: {f: {fill: skip, mandatory: true}}}", "A field with `fill: skip`"),
        ("t: {report_format: excel}", "`report_format` applies only to tools of type report."),
        (
            "t: {type: report, allow_create: allowed}",
            "`allow_create` applies only to tools of type api-page, web-service, table.",
        ),
        ("t: {type: bc-agent, agent_task_timeout: 0}", "`agent_task_timeout` must be at least 1."),
        ("t: {type: agent, object: nobody}", "Unknown agent `nobody`."),
        ("t: {approval_rules: [{approvers: [bo]}]}", "Unknown user `bo`."),
        ("Countersign: {type: web-service}", "The codeunit `Countersign` reaches every table"),
        ("t: {type: web-service, object: countersign_WriteTables}", "The codeunit `Countersign`"),
    ] {
        finds(&with_tools(tools), &format!("a.yaml:3: {start}"));
    }
    passes(&with_tools(
        "t: {route: acme/hr/v1.0, field_rules: {f: {hidden: true, mandatory: true, user_default: k}}},\
         u: {type: table, object: Cust. Ledger Entry, object_id: 21},\
         v: {type: web-service, object: Countersigned}",
    ));
}

#[test]
fn several_companies_are_distinct_and_an_agent_has_one_default() {
    let with = |configurations: &str| {
        let agent = with_agent("tool_configurations: [c, d]");
        format!("tool_configurations: {{{configurations}}}\n{}{agent}", crate::CONNECTION)
    };
    let hiding = "tools: {u: {object: t, field_rules: {f: {hidden: true}}}}";
    for (configurations, start) in [
        ("c: {company: A, companies: [A, B]}, d: ", "a.yaml:1: Give `company` or `companies`"),
        ("c: {companies: [A, a]}, d: ", "a.yaml:1: `a` is listed twice."),
        ("c: {companies: [A, ' ']}, d: ", "a.yaml:1: Each of `companies`"),
        (
            "c: {companies: [A, B], tools: {t: }}, d: {companies: [B, A], tools: {u: }}",
            "a.yaml:6: The `companies` of `c` and `d` begin differently",
        ),
        (
            &format!("c: {{companies: [A, B], tools: {{t: }}}}, d: {{company: b, {hiding}}}"),
            "a.yaml:6: `c.t` and `d.u` are on the same data",
        ),
    ] {
        finds(&with(configurations), start);
    }
    passes(&with(&format!(
        "c: {{companies: [A, B], tools: {{t: }}}}, d: {{company: C, {hiding}}}"
    )));
}

#[test]
fn credentials_cross_plain_http_only_on_loopback() {
    let basic = |url| {
        format!("connections: {{c: {{url: '{url}', auth: {{kind: basic, user: a, key_env: K}}}}}}")
    };
    for url in
        ["http://localhost:7048/BC", "http://127.0.0.1/BC", "http://[::1]/BC", "https://bc.example"]
    {
        passes(&basic(url));
    }
    for yaml in [
        basic("http://bc.example/BC"),
        basic("http://localhost.example/BC"),
        "providers: {p: {kind: ollama, endpoint: 'http://gpu.example', api_key_env: K}}".into(),
        "providers: {p: {kind: openai, endpoint: 'http://gpu.example'}}".into(),
        "connections: {c: {url: 'https://x', auth: {kind: delegated, tenant: t, client_id: c, \
         client_secret_env: S, authority: 'http://login.example'}}}"
            .into(),
    ] {
        finds(&yaml, "a.yaml:1: Credentials would cross the network unencrypted.");
    }
    passes("providers: {p: {kind: ollama, endpoint: 'http://gpu.example'}}");
}

#[test]
fn faults_of_services_and_permissions_are_errors() {
    for (yaml, start) in [
        ("connections: {c: {url: bc.example}}", "Expected an address"),
        ("connections: {c: {url: 'https://x', web_client_url: bc.example}}", "Expected an address"),
        ("users: {a: {identity: X}, b: {identity: x}}", "`a` has this identity too."),
        ("connections: {c: {url: 'https://x/BC/api/v2.0'}}", "End the address before `/api`"),
        ("connections: {c: {url: 'https://x', time_zone: Pacific Time}}", "Unknown time zone"),
        (
            "connections: {c: {url: 'https://x', language: \"en\\nX: y\"}}",
            "Expected a language tag",
        ),
        ("providers: {p: {kind: azure-openai}}", "This kind of provider needs an `endpoint`."),
        ("providers: {p: {kind: openai, api_version: 1}}", "`api_version` applies only"),
        ("providers: {p: {kind: openai, prices: {m: {input: -1, output: 1}}}}", "A price cannot"),
        ("tool_configurations: {c: {tools: {t: }}}", "These tools need a connection."),
        (
            "permission_sets: {a: {include: [b]}, b: {exclude: [a]}}",
            "This is a cycle: a -> b -> a.",
        ),
        ("permission_sets: {a: {exclude: [b]}}", "Unknown permission set `b`."),
        ("permission_sets: {a: {permissions: {'*.post': X}}}", "`*` stands only alone"),
        ("users: {'*': }", "`*` is not a user."),
        ("users: {'ana ': }", "A name must be one line"),
        ("workload_types: {w: {agent: a}}", "Unknown agent `a`."),
        ("agents: {../a: }", "An agent's id starts with"),
        ("agents: {a: , A: }", "This agent's id differs from `A` only in case."),
        ("agents: {a: {general: true}, b: {general: true}}", "`a` is general too."),
        ("agents: {a: {users: [bo]}}", "Unknown user `bo`."),
        ("agents: {a: {profile: p}}", "Unknown profile `p`."),
        ("agents: {a: {provider: p}}", "Unknown provider `p`."),
        ("agents: {a: {tool_configurations: [c]}}", "Unknown tool configuration `c`."),
        ("agents: {a: {caps: {rounds: 0}}}", "`rounds` must be at least 1."),
        ("agents: {a: {approval_hours: 0}}", "`approval_hours` must be from 1 to 8760."),
        (
            "{providers: {p: {kind: openai}}, agents: {a: {caps: {cost: 1}}}}",
            "A limit on cost needs",
        ),
        (
            "{providers: {p: {kind: openai}, q: {kind: gemini}}, agents: {a: }}",
            "There are several providers.",
        ),
    ] {
        finds(yaml, &format!("a.yaml:1: {start}"));
    }
}

#[test]
fn a_chain_of_sets_has_a_limit() {
    let chain = |length: usize| {
        let links = (1..length).map(|n| format!("s{n}: {{include: [s{}]}}, ", n + 1));
        format!(
            "permission_sets: {{{}s{length}: {{permissions: {{a: R}}}}}}",
            String::from_iter(links)
        )
    };
    assert!(crate::config(&chain(64)).rights("s1").grants(
        "a",
        None,
        countersign_config::Rights::READ
    ));
    finds(&chain(65), "a.yaml:1: This starts a chain of more than 64 names.");
    finds(&chain(1000), "a.yaml:1: This starts a chain of more than 64 names.");
}

#[test]
fn an_agents_tools_must_agree() {
    let both = |first: &str, second: &str| {
        let configurations = format!("tool_configurations: {{c: {{{first}}}, d: {{{second}}}}}");
        with_agent("tool_configurations: [c, d]") + CONNECTION + &configurations
    };
    let bounded =
        "company: A, tools: {items: {row_filter: a eq 1, field_rules: {f: {hidden: true}}}}";
    let differ = "a.yaml:4: `c.items` and `d.all` are on the same data but differ in their";
    finds(
        &both(bounded, "tools: {Items: }"),
        "a.yaml:4: `c.items` and `d.Items` have the same service name.",
    );
    finds(
        &both(bounded, "tools: {all: {object: items, row_filter: a eq 1}}"),
        &format!("{differ} hidden fields"),
    );
    let hiding = "object: items, field_rules: {f: {hidden: true}}";
    finds(
        &both(bounded, &format!("company: a, tools: {{all: {{{hiding}}}}}")),
        &format!("{differ} row filter"),
    );
    finds(
        &both(
            "tools: {items: {type: table, object_id: 27, row_filter: a eq 1}}",
            "tools: {all: {type: table, object_id: 27}}",
        ),
        differ,
    );
    passes(&both(bounded, &format!("tools: {{all: {{{hiding}, row_filter: (a  eq 1)}}}}")));
    passes(&both(bounded, "company: B, tools: {all: {object: items}}"));
    passes(&both(bounded, "tools: {all: {object: items, route: a/b/v1.0}}"));
    passes(&both(bounded, "active: false, tools: {items: }"));
}

#[test]
fn settings_without_effect_are_warnings() {
    finds(
        &format!(
            "{CONNECTION}tool_configurations: {{c: {{tools: {{t: {{actions: {{post: allowed}}}}}}}}}}"
        ),
        "warning a.yaml:2: This tool's write settings have no effect",
    );
    finds(
        &(with_tools("buyers: {object: customers}")
            + "permission_sets: {s: {permissions: {buyers: R}}}"),
        "warning a.yaml:4: No tool has the object `buyers`.",
    );
    finds(
        "profiles: {p: {objects: {items: {fields: [a]}}}}",
        "warning a.yaml:1: `fields` hides nothing",
    );
    assert_eq!(
        check(
            "providers: {p: {kind: scripted}}\nagents: {a: {tool_configurations: [c]}}\ntool_configurations: {c: }"
        ),
        [
            "warning a.yaml:2: Nobody can use this agent. List its `users`, or \"*\" for all.",
            "warning a.yaml:2: This agent has no `permission_sets`, so it can read and change nothing.",
        ]
    );
}

#[test]
fn a_rule_that_nobody_can_meet_is_a_warning() {
    let rule = |rule: &str, bo: &str| {
        with_tools(&format!("t: {{allow_create: allowed, approval_rules: [{{{rule}}}]}}"))
            + "permission_sets: {s: {permissions: {t: RI}}}\n"
            + &format!("users: {{ana: {{permission_sets: [s]}}, bo: {{permission_sets: [{bo}]}}}}")
    };
    let never = "warning a.yaml:3: This rule can never be met:";
    finds(
        &rule("approvers: [bo]", ""),
        &format!("{never} no approver is active and has the right R on `t`."),
    );
    finds(&rule("not_requester: true", ""), &format!("{never} it takes two people"));
    passes(&rule("approvers: [bo], not_requester: true", "s"));
}

#[test]
fn an_mcp_server_is_an_address_and_never_a_command() {
    let server =
        |keys| format!("tool_configurations: {{c: {{tools: {{m: {{type: mcp, {keys}}}}}}}}}");
    passes(&server("url: 'https://crm.test/mcp', token_env: CRM_TOKEN"));
    finds(&server(""), "a.yaml:1: Give `url`");
    finds(&server("url: npx server"), "a.yaml:1: Expected an address");
    finds(&server("url: 'http://crm.test', token_env: A"), "a.yaml:1: Credentials would");
    finds(&server("url: 'https://crm.test', token_env: sk-1"), "a.yaml:1: `token_env` takes");
}

#[test]
fn faults_of_a_role_or_its_model_are_found() {
    let team = "tool_configurations: {own: {tools: {a: {type: agent}}}}";
    for (settings, start) in [
        ("states: [name: draft, name: Draft]", "The state `Draft` is listed twice."),
        ("states: [checkpoint: true]", "A state needs a `name`."),
        ("states: [{name: x, checkpoint: true, approvers: [bo]}]", "Unknown user `bo`."),
        ("states: [{name: x, approvers: [ana]}]", "Nobody signs off on this state."),
        ("states: [name: ready], handoffs: [{agent: a, state: redy}]", "Unknown state `redy`."),
        ("tool_configurations: [own]", "`own.a` is this agent"),
        ("temperature: 2.1", "`temperature` must be from 0 to 2."),
        ("context_tokens: 0", "`context_tokens` must be at least 1."),
        ("tool_choice: any tool", "Unknown tool choice `any tool`."),
        ("budget: {cost: 0}", "`cost` must be above 0."),
    ] {
        finds(
            &format!("{}{team}\nusers: {{ana: }}", with_agent(settings)),
            &format!("a.yaml:4: {start}"),
        );
    }
    passes(&with_agent(
        "states: [name: x], handoffs: [{agent: a, state: x}], tool_choice: ask_user",
    ));
    finds("models: {m: {provider: p, model: x}}", "a.yaml:1: Unknown provider `p`.");
    finds("models: {m: }", "a.yaml:1: An alias needs a `model`");
}

#[test]
fn a_limit_on_cost_needs_the_price_of_every_model_that_may_run() {
    let priced = |settings, more| {
        let provider = "kind: openai, prices: {m: {input: 1, output: 1}}";
        with_agent(settings).replace("kind: scripted", provider) + more
    };
    let needs = |line| format!("a.yaml:{line}: A limit on cost needs the price of `n`");
    passes(&priced("model: big, budget: {cost: 5}", "models: {big: {model: m}}"));
    finds(&priced("model: m, fallback_models: [n], caps: {cost: 5}", ""), &needs(4));
    finds(&priced("model: m, budget: {cost: 5}", "prompts: {p: {model: n}}"), &needs(4));
    finds(&priced("model: n", "users: {ana: {budget: {cost: 5}}}"), &needs(5));
}

#[test]
fn a_schedule_needs_five_fields_a_real_day_and_a_user() {
    let workload = |settings| {
        with_agent("").replace("'*'", "ana")
            + &format!("workload_types: {{w: {{agent: a, {settings}}}}}\nusers: {{ana: , bo: }}")
    };
    passes(&workload("schedule: 30 6 * * MON-FRI, run_as: ana, time_zone: Europe/Oslo"));
    passes(&workload("schedule: 0 0 29 2 *, run_as: ana, cooperating_agents: [a]"));
    for (settings, start) in [
        ("schedule: 0 0 6 * * *, run_as: ana", "Expected five cron fields"),
        ("schedule: 0 0 30 2 *, run_as: ana", "This schedule names a day that never comes."),
        ("schedule: 0 6 * * *", "A schedule needs `run_as`"),
        ("schedule: 0 6 * * *, run_as: bo", "`bo` is not among the `users` of the agent `a`."),
        ("time_zone: Oslo", "Unknown time zone `Oslo`."),
        ("cooperating_agents: [b]", "Unknown agent `b`."),
    ] {
        finds(&workload(settings), &format!("a.yaml:5: {start}"));
    }
}

#[test]
fn entra_is_for_azure_and_takes_the_place_of_a_key() {
    let provider = |settings| {
        let entra = "entra: {tenant: t, client_id: c, client_secret_env: S}";
        format!("providers: {{p: {{endpoint: 'https://a.example', {entra}, {settings}}}}}")
    };
    passes(&provider("kind: azure-openai"));
    finds(&provider("kind: gemini"), "a.yaml:1: `entra` applies only to");
    finds(&provider("kind: openai, api_key_env: K"), "a.yaml:1: Sign in by `entra` or by");
}

#[test]
fn without_files_a_problem_names_its_keys() {
    let mut config = Config::default();
    config.agents.insert("a".into(), Agent { users: vec!["bo".into()], ..Agent::default() });
    assert_eq!(
        lines(&config.validate().unwrap_err().0),
        ["agents.a.users.0: Unknown user `bo`. There are none to choose from."]
    );
}
