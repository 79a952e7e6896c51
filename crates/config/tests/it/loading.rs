use std::fs;

use countersign_config::{
    Assignment, DataConnection, Loaded, Price, ToolSettings, load, load_files, parse, write_files,
};

use crate::{CONNECTION, check, config, report, with_tools};

#[test]
fn text_keeps_its_spelling() {
    for text in ["0100", "1.10", "NO", "true", "1e3", "0x1F", "2027-01-02", "NULL", ".inf", "1_0"] {
        let yaml = with_tools(&format!("t: {{field_rules: {{f: {{default: {text}}}}}}}"));
        let rule = &config(&yaml).tool_configurations["c"].tools["t"].field_rules["f"];
        assert_eq!(rule.default.as_deref(), Some(text));
    }
    let yaml = "connections: {e: {url: 'https://x', auth: {user: 007, kind: basic, key_env: K}}}";
    assert!(config(yaml).to_stored().contains(r#""user":"007""#));
}

#[test]
fn decimals_are_exact_or_refused() {
    let json = |input| {
        format!(
            r#"{{"providers":{{"p":{{"kind":"openai","prices":{{"m":{{"input":{input},"output":"1.10"}}}}}}}}}}"#
        )
    };
    let price = &config(&json("0.1234567890123456789012345")).providers["p"].prices["m"];
    assert_eq!(
        serde_json::to_string(price).unwrap(),
        r#"{"input":"0.1234567890123456789012345","output":"1.10"}"#
    );
    assert_eq!(
        report(parse(&json("0.12345678901234567890123456789012"))),
        [
            "line 1: providers.p.prices.m.input: Expected a number of at most 28 digits, such as 2.50."
        ]
    );
    assert!(serde_json::from_str::<Price>(r#"{"input":0.1,"output":"1"}"#).is_err());
}

#[test]
fn a_tool_with_no_settings_is_a_default_tool() {
    let yaml =
        format!("{CONNECTION}tool_configurations:\n  c:\n    tools:\n      a:\n      b: {{}}\n");
    let config = config(&yaml);
    let tools: Vec<_> = config.tool_configurations["c"].tools.values().collect();
    assert_eq!(tools, [&ToolSettings::default(); 2]);
}

#[test]
fn assignments_and_data_connections_are_a_name_or_in_full() {
    let json = r#"["a",{"name":"b","company":"X"}]"#;
    let assignments: Vec<Assignment> = serde_json::from_str(json).unwrap();
    assert_eq!(
        assignments,
        ["a".into(), Assignment { name: "b".into(), company: Some("X".into()) }]
    );
    assert_eq!(serde_json::to_string(&assignments).unwrap(), json);

    let yaml = "tool_configurations: {a: , b: , c: }\n\
                agents: {x: {tool_configurations: [a, {name: b}, {name: c, enabled: false}]}}";
    let connections = &config(yaml).agents["x"].tool_configurations;
    assert_eq!(
        serde_json::to_string(connections).unwrap(),
        r#"["a","b",{"name":"c","enabled":false}]"#
    );

    let schema = schemars::schema_for!(DataConnection);
    assert_eq!(schema.pointer("/anyOf/0/type").unwrap(), "string");
    assert_eq!(schema.pointer("/anyOf/1/required").unwrap(), &serde_json::json!(["name"]));
}

#[test]
fn json_is_read_as_programs_write_it() {
    let json = "{\n\t\"system_instructions\":\"\\ud83d\\ude00 \\/ \u{7f}\u{85}\u{2028} \\u0000\",\n\t\"users\":{\"a\":null}\n}";
    assert_eq!(config(json).system_instructions, "😀 / \u{7f}\u{85}\u{2028} \0");
}

#[test]
fn an_empty_request_is_not_an_empty_configuration() {
    for text in ["", "null", "# users:"] {
        assert_eq!(report(parse(text)), ["The configuration is empty."]);
    }
}

#[test]
fn all_problems_of_all_files_come_together() {
    let services = "\
connections:
  erp:
    url: https://bc.example/BC
    auth:
      kind: basic
      user: ana
      key_evn: KEY
    limits: {concurrent: 0, per_five_minutes: many}
";
    let access = "\
permission_sets:
  desk: {permissions: {customers: rw}}
users:
  ana: {roles: [boss], permission_sets: [{nam: desk}]}
  bo: {roles: admin, permission_sets: [dask]}
";
    assert_eq!(
        report(load_files(&[("services.yaml", services), ("access.yml", access)])),
        [
            "access.yml:2: `rw` is not a set of rights. Use the capitals R (read), I (insert), M (modify), D (delete) and X (execute)",
            "access.yml:4: Unknown value `boss`. Valid: admin, auditor.",
            "access.yml:4: Unknown key `nam`. Did you mean `name`? Valid: name, company.",
            "access.yml:5: Expected a list, such as `[a, b]`.",
            "access.yml:5: Unknown permission set `dask`. Did you mean `desk`? Valid: desk.",
            "services.yaml:7: Unknown key `key_evn`. Did you mean `key_env`? Valid: user, key_env.",
            "services.yaml:8: Expected a whole number in digits, not negative and not too large.",
            "services.yaml:8: `concurrent` must be at least 1. Leave it out for the default.",
        ]
    );
}

#[test]
fn an_unreadable_definition_is_not_also_reported_as_missing() {
    let yaml = "connections:\n  erp: {company: X}\ntool_configurations: {c: {connection: erp}}";
    assert_eq!(check(yaml), ["a.yaml:2: The key `url` is missing."]);
}

#[test]
fn a_name_defined_twice_names_both_places() {
    let files = [
        ("a.yaml", "system_instructions: A\nusers:\n  ana:\n  bo:\n  bo:\n"),
        ("b.yaml", "users: {cy: , ana: }\nsystem_instructions: B\n"),
        ("agents/x.agent.md", ""),
        (".github/agents/x.agent.md", ""),
    ];
    assert_eq!(
        report(load_files(&files)),
        [
            "a.yaml:5: `bo` is defined twice: here and on line 4.",
            "agents/x.agent.md:1: `agents.x` is defined twice: here and at .github/agents/x.agent.md:1.",
            "b.yaml:1: `users.ana` is defined twice: here and at a.yaml:3.",
            "b.yaml:2: `system_instructions` is defined twice: here and at a.yaml:1.",
        ]
    );
}

#[test]
fn yaml_that_would_mislead_is_refused() {
    for (yaml, problem) in [
        ("users:\n\tana:\n", "2: YAML does not allow a tab here. Indent with spaces."),
        (
            "users:\n  ana:\n  \troles: []\n",
            "3: YAML does not allow a tab here. Indent with spaces.",
        ),
        (
            "agents:\n  a: {users: [*]}",
            "2: In YAML a bare `*` refers to an anchor. Put the text in quotes: \"*\".",
        ),
        (
            "system_instructions: !Be brief",
            "1: In YAML a bare `!` starts a tag. Put the text in quotes.",
        ),
        ("users:\n---\nprofiles:\n", "3: A second document starts here. Remove the `---` above."),
        ("users:\n  <<: {ana: }", "2: Merge keys (`<<`) are not read. Repeat the keys."),
        ("- users", "1: Expected keys and values, such as `key: value`."),
        ("agents: {a: {active: no}}", "1: Expected `true` or `false`."),
        ("users: &a {b: *a}", "1: This nests too deeply or repeats too much."),
    ] {
        assert_eq!(check(yaml), [format!("a.yaml:{problem}")], "{yaml}");
    }
}

#[test]
fn aliases_repeat_a_value_up_to_a_limit() {
    let users = config("users: {a: &admin {roles: [admin]}, b: *admin}").users;
    assert_eq!((users["a"].roles.len(), &users["b"]), (1, &users["a"]));
    let doubling = (1..30).map(|n| format!(", &a{n} [*a{0}, *a{0}]", n - 1)).collect::<String>();
    for yaml in [format!("users: [&a0 x{doubling}]"), "[".repeat(40) + &"]".repeat(40)] {
        assert_eq!(check(&yaml), ["a.yaml:1: This nests too deeply or repeats too much."]);
    }
}

#[test]
fn a_misplaced_secret_is_refused_and_never_repeated() {
    let provider = |setting: &str| format!("providers: {{p: {{kind: openai, {setting}}}}}");
    let connection = |setting: &str| format!("connections: {{c: {{url: 'https://x', {setting}}}}}");
    for yaml in [
        provider("api_key_env: sk-hunter2"),
        provider("api_key_env: gsk_hunter2"),
        provider("api_key_env: A1B2C3D4E5F6A7B8HUNTER2"),
        provider("api_key: hunter2"),
        provider("api_key_env:hunter2"),
        provider("api_key_env: [hunter2]"),
        provider("endpoint: 'https://x/v1?key=hunter2'"),
        provider("endpoint: 'https://hunter2@x/v1'"),
        provider("endpoint: 'ana:hunter2@x'"),
        connection("auth: hunter2"),
        connection("auth: {kind: basic, user: 'ana:hunter2', key_env: K}"),
        connection("auth: {kind: basic, user: ana, key_env: hunter2=}"),
        connection(
            "auth: {kind: delegated, tenant: t, client_id: c, client_secret_env: 8Q~hunter2}",
        ),
    ] {
        let problems = parse(&yaml).unwrap_err();
        assert_eq!(problems.0.len(), 1, "{problems}");
        assert!(!format!("{problems:?}").to_lowercase().contains("hunter2"), "{problems}");
    }
}

fn with_agent(file: &str) -> Result<Loaded, countersign_config::Problems> {
    let yaml = "providers: {p: {kind: scripted}}\npermission_sets: {s: }";
    load_files(&[("a.yaml", yaml), ("agents/x.agent.md", file)])
}

#[test]
fn files_saved_on_windows_load_alike() {
    let file = "---\nname: X\ndescription: |\n  a\n  b\n---\n\nOne.\n---\nTwo.\n";
    let windows = with_agent(&format!("\u{feff}{}", file.replace('\n', "\r\n"))).unwrap().config;
    assert_eq!(windows, with_agent(file).unwrap().config);
    let agent = &windows.agents["x"];
    assert_eq!((&*agent.description, &*agent.instructions), ("a\nb\n", "One.\n---\nTwo."));
}

#[test]
fn keys_of_vs_code_warn_and_near_misses_of_ours_fail() {
    let file = "---\nusers: ['*']\npermission_sets: [s]\ntools: [read]\nmode: agent\ncolor: x\nmodel: [a, b]\n---\n";
    assert_eq!(with_agent(file).unwrap().config.agents["x"].model, "a");
    assert_eq!(
        report(with_agent(file)),
        [
            "warning agents/x.agent.md:5: The key `mode` is ignored.",
            "warning agents/x.agent.md:6: The key `color` is ignored.",
        ]
    );
    for (key, meant) in [("profil", "profile"), ("use-tools", "use_tools"), ("Active", "active")] {
        let problems = with_agent(&format!("---\n{key}: x\n---")).unwrap_err().to_string();
        let start = format!("agents/x.agent.md:2: Unknown key `{key}`. Did you mean `{meant}`?");
        assert!(problems.starts_with(&start), "{problems}");
    }
}

#[test]
fn front_matter_is_optional_but_must_be_closed() {
    assert_eq!(with_agent("# Be brief\n").unwrap().config.agents["x"].instructions, "# Be brief");
    assert_eq!(
        report(with_agent("---\nname: X\nBe brief.")),
        ["agents/x.agent.md:1: The front matter has no closing `---` line."]
    );
}

#[test]
fn a_problem_is_placed_at_its_key_or_the_nearest_ancestor() {
    let tools = "tool_configurations:\n  c:\n    tools:\n      t:\n        row_filter: a eq 1\n";
    let files =
        [("a.yaml", CONNECTION), ("b.yaml", tools), ("c.yaml", "tool_configurations: {d: }")];
    let loaded = load_files(&files).unwrap();
    let at = |path: &[&str]| {
        loaded.problem(countersign_config::Code::DoesNotFit, path, "No.").to_string()
    };
    assert_eq!(at(&["tool_configurations", "c", "tools", "t", "row_filter"]), "b.yaml:5: No.");
    assert_eq!(at(&["tool_configurations", "c", "tools", "t", "views", "v"]), "b.yaml:4: No.");
    assert_eq!(at(&["users", "ana"]), "users.ana: No.");
}

#[test]
fn a_folder_is_read_by_the_names_of_its_files() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("a.yml", "users: {ana: }"),
        (".hidden.yaml", "?"),
        ("scenarios/s.yaml", "?"),
        ("agents/README.md", ""),
        ("agents/team/x.agent.md", ""),
        ("agents/y.yaml", ""),
        (".github/agents/z.agent.md", ""),
    ];
    write_files(folder.path(), &files).unwrap();
    let loaded = load(folder.path()).unwrap();
    assert_eq!(loaded.config, config("{users: {ana: }, agents: {x: , z: }}"));
    let misplaced = loaded.warnings.iter().filter(|it| it.message.starts_with("This file is not"));
    assert_eq!(
        Vec::from_iter(misplaced.map(|it| it.file.clone())),
        [Some(folder.path().join("agents/y.yaml"))]
    );
}

#[test]
fn other_encodings_and_empty_folders_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let only = || <[_; 1]>::try_from(load(folder.path()).unwrap_err().0).unwrap()[0].clone();
    assert!(only().message.starts_with("There is no *.yaml file"));
    let utf16: Vec<_> = "users:\n".encode_utf16().flat_map(u16::to_le_bytes).collect();

    for (bytes, line) in [(&utf16[..], 1), (b"users:\n  s\xf8ren:\n", 2)] {
        fs::write(folder.path().join("a.yaml"), bytes).unwrap();
        let message = "This is not UTF-8 text. Save the file with the encoding UTF-8.";
        assert_eq!((only().line, only().message), (Some(line), message.into()));
    }
}

#[test]
fn an_agent_file_reads_the_same_as_any_editor_saves_it() {
    let text = "---\nname: Søren\ntools: [read]\n---\nOne.\nTwo.\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = load_files(&[("agents/a.agent.md", text)]).unwrap().config;
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("agents")).unwrap();
    for bytes in [text.replace('\n', "\r").into_bytes(), utf16] {
        fs::write(folder.path().join("agents/a.agent.md"), bytes).unwrap();
        assert_eq!(load(folder.path()).unwrap().config, expected);
    }
}

#[test]
fn a_no_break_space_is_named_on_its_own_line() {
    assert_eq!(
        check("users:\n  ana:\n    identity:\u{a0}x\n    roles: [admin]\n"),
        ["a.yaml:3: This line has a no-break space, as text from a web page may. Type a plain \
          space in its place."]
    );
}

#[test]
fn each_blank_left_from_a_template_is_a_warning() {
    assert_eq!(
        check("users:\n  YOUR-NAME:\nconnections:\n  erp: {url: 'https://x/YOUR-TENANT-ID/y'}"),
        [
            "warning a.yaml:2: Replace `YOUR-NAME` with your own value.",
            "warning a.yaml:4: Replace `YOUR-TENANT-ID` with your own value.",
        ]
    );
}
