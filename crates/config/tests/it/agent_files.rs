//! Agents, skills, prompts and instructions as VS Code and GitHub write them.

use countersign_config::{Config, Instruction, Prompt, load, load_files, write_files};

use crate::{config, report};

const PROVIDER: (&str, &str) = ("a.yaml", "providers: {p: {kind: scripted}}");

/// `files` load as `yaml` does, and come back from an export in files of their own.
#[track_caller]
fn loads_as(files: &[(&str, &str)], yaml: &str) -> Vec<String> {
    let loaded = load_files(files).unwrap_or_else(|problems| panic!("{problems}")).config;
    assert_eq!(loaded, config(yaml));
    assert_eq!(exported(&loaded), loaded);
    loaded.files().into_iter().skip(1).map(|(path, _)| path).collect()
}

pub fn exported(config: &Config) -> Config {
    let folder = tempfile::tempdir().unwrap();
    write_files(folder.path(), &config.files()).unwrap();
    load(folder.path()).unwrap_or_else(|problems| panic!("{problems}")).config
}

#[test]
fn an_editors_keys_become_an_agents_settings() {
    let files = [
        (".github/agents/team/a.md", "---\ntools: read, edit/createFile\nmodel: [x, y, z]\n---\nA"),
        (".github/chatmodes/b.chatmode.md", "---\ninfer: false\nuser-invokable: false\n---"),
        (
            "agents/c.agent.md",
            "---\nmodel: x | 'y'\nargument-hint: [number]\ntools: []\nagents: '*'\n---",
        ),
    ];
    let yaml = "agents:
      a: {tools: [read, edit/createFile], model: x, fallback_models: [y, z], instructions: A}
      b: {disable_model_invocation: true, user_invocable: false}
      c: {model: x, fallback_models: [y], argument_hint: '[number]', tools: [], agents: ['*']}";
    assert_eq!(
        loads_as(&files, yaml),
        ["agents/a.agent.md", "agents/b.agent.md", "agents/c.agent.md"]
    );
    assert_eq!(
        config(yaml).files()[2].1,
        "---\nuser-invocable: false\ndisable-model-invocation: true\n---\n\n"
    );
}

#[test]
fn skills_prompts_and_instructions_load_from_either_place() {
    let files = [
        (
            ".github/skills/vat/SKILL.md",
            "---\nname: vat\ndescription: VAT\n---\nSee [it](r/eu.md).",
        ),
        (".github/skills/vat/r/eu.md", "Rates\r\n"),
        (".github/skills/vat/.env", "SECRET=1"),
        (".github/skills/vat/uk/SKILL.md", "---\nname: vat-uk\n---\n# After 2020"),
        (".claude/skills/vat/SKILL.md", "A copy"),
        ("prompts/a.b.prompt.md", "---\nname: A title\nmode: agent\ntools: [read]\n---\nDo."),
        (".github/prompts/x.prompt.md", "---\nname: close\nagent: clerk\nmodel: m\n---\nClose."),
        ("instructions/d/e.instructions.md", "---\napplyTo: '**/*.{al,json}, a/*'\n---\nE"),
        ("AGENTS.md", "---\nAll\n---\n"),
        ("specs/AGENTS.md", "Some"),
        ("node_modules/x/AGENTS.md", "None"),
        (".github/copilot-instructions.md", "Too"),
    ];
    let yaml = r##"
skills:
  vat: {description: VAT, body: "See [it](r/eu.md).", files: {r/eu.md: "Rates\n"}}
  vat-uk: {description: After 2020, body: "# After 2020"}
prompts:
  a.b: {tools: [read], body: Do.}
  close: {agent: clerk, model: m, body: Close.}
instructions:
  d/e: {apply_to: ["**/*.{al,json}", a/*], body: E}
  AGENTS.md: {apply_to: ["**"], body: "---\nAll\n---"}
  specs/AGENTS.md: {apply_to: [specs/**], body: Some}
  .github/copilot-instructions.md: {apply_to: ["**"], body: Too}"##;
    let folder = tempfile::tempdir().unwrap();
    write_files(folder.path(), &files).unwrap();
    assert_eq!(load(folder.path()).unwrap().config, config(yaml));
    let files = Vec::from_iter(files.into_iter().filter(|it| !it.0.starts_with("node_modules")));
    assert_eq!(
        loads_as(&files, yaml),
        [
            "skills/vat/SKILL.md",
            "skills/vat/r/eu.md",
            "skills/vat-uk/SKILL.md",
            "prompts/a.b.prompt.md",
            "prompts/close.prompt.md",
            ".github/copilot-instructions.md",
            "AGENTS.md",
            "specs/AGENTS.md",
            "instructions/d/e.instructions.md",
        ]
    );
}

#[test]
fn what_cannot_apply_is_a_warning_at_its_line() {
    let agent = "---\nusers: ['*']\ntools: [read, web, customers, web]\nmcp-servers: {x: {command: x}}\n\
                 model: Some Model (copilot)\nagents: [a]\nhandoffs: [{label: L, agent: plan}]\n---\n\
                 \nSee [this](../../x.md#a), [that](https://example.com) and `[code](y.md)`.";
    let files = [
        PROVIDER,
        ("agents/a.md", agent),
        ("instructions/a.instructions.md", "Never"),
        ("prompts/a.md", ""),
        ("skills/a/SKILL.md", "---\nname: b\ndescription: B\nallowed-tools: Bash\n---"),
        ("skills/a/logo.png", "\0"),
        ("skills/c/SKILL.md", "---\ndisable-model-invocation: true\n---"),
    ];
    assert_eq!(Vec::from_iter(load_files(&files).unwrap().config.skills.keys()), ["b"]);
    assert_eq!(
        report(load_files(&files)),
        [
            "agents/a.md:3: Listing `web`, `customers` has no effect. `tools` picks from `read`, `search`, `edit` and `agent`; Business Central's tools come from `tool_configurations`.",
            "agents/a.md:4: The key `mcp-servers` is ignored: no server is started or called.",
            "agents/a.md:5: `Some Model (copilot)` is an editor's label for a model, and is skipped. Give it an alias under `models`.",
            "agents/a.md:6: This agent cannot delegate to `a`. That takes a tool of `type: agent` in one of its `tool_configurations`.",
            "agents/a.md:7: Unknown agent `plan`. Valid: a.",
            "agents/a.md:10: The model cannot open `../../x.md`: it gets only a skill's own files.",
            "instructions/a.instructions.md:1: With no `applyTo`, these instructions are never given. \"**\" is always.",
            "prompts/a.md: This file is not read. Expected agents/NAME.agent.md, skills/NAME/SKILL.md, prompts/NAME.prompt.md or instructions/NAME.instructions.md.",
            "skills/a/SKILL.md:2: The skill is named `b`, unlike its folder `a`.",
            "skills/a/SKILL.md:4: The key `allowed-tools` is ignored: it approves nothing.",
            "skills/a/logo.png: This file is left out of its skill, which takes UTF-8 text of up to 256 KB.",
            "skills/c/SKILL.md:2: This skill is left out, since only the model loads skills. To run it by hand, make it a prompt.",
        ]
        .map(|line| format!("warning {line}"))
    );
}

#[test]
fn a_misspelt_list_of_tools_does_not_leave_them_all() {
    for path in ["agents/a.md", "prompts/a.prompt.md"] {
        let problems = load_files(&[(path, "---\ntool: [read]\n---")]).unwrap_err().to_string();
        assert!(problems.contains("Unknown key `tool`. Did you mean `tools`?"), "{problems}");
    }
}

#[cfg(unix)]
#[test]
fn links_stay_inside_the_folder() {
    use std::os::unix::fs::symlink;

    let outer = tempfile::tempdir().unwrap();
    let files = [("secret.md", "Secret"), ("in/notes.md", "Notes"), ("in/skills/s/SKILL.md", "S")];
    write_files(outer.path(), &files).unwrap();
    let folder = outer.path().join("in");
    symlink("notes.md", folder.join("AGENTS.md")).unwrap();
    symlink("../../../secret.md", folder.join("skills/s/a.md")).unwrap();
    symlink("../../..", folder.join("skills/s/up")).unwrap();
    assert_eq!(
        load(&folder).unwrap().config,
        config(
            "{skills: {s: {description: S, body: S}}, instructions: {AGENTS.md: {apply_to: ['**'], body: Notes}}}"
        )
    );
    let problem = "This link leads out of the folder. Copy what it leads to here.";
    for (target, link) in [("../secret.md", "copilot-instructions.md"), ("..", "agents")] {
        let link = folder.join(link);
        symlink(target, &link).unwrap();
        assert_eq!(report(load(&folder)), [format!("{}: {problem}", link.display())]);
    }
}

#[test]
fn what_no_file_could_hold_is_exported_in_yaml() {
    let config = config(
        "skills: {a: {files: {../x: ''}}, b: {files: {x: '', x/y: ''}}, c: {files: {.env: ''}}, d: {files: {x: \"\\r\\n\"}}}\n\
         prompts: {p: , P: , ../q: , r: {agent: agent}}\n\
         instructions: {AGENTS.md: {apply_to: [x]}, a/b/c/d/AGENTS.md: {apply_to: [a/b/c/d/**]}}",
    );
    assert_eq!(exported(&config), config);
    assert_eq!(
        Vec::from_iter(config.files().into_iter().map(|(path, _)| path)),
        [
            "countersign.yaml",
            "prompts/P.prompt.md",
            "instructions/AGENTS.md.instructions.md",
            "instructions/a/b/c/d/AGENTS.md.instructions.md"
        ]
    );
}

#[test]
fn a_prompt_is_filled_from_pairs_and_free_text() {
    let body = "${input:who} by ${input:day:today}, ${input:who}. ${file} $ARGUMENTS ${input:open";
    let prompt = Prompt { body: body.into(), ..Prompt::default() };
    let rest = "${file} $ARGUMENTS ${input:open";
    for (typed, filled, appended) in [
        ("Oak Ltd", "Oak Ltd by today, Oak Ltd.", ""),
        ("DAY=1.5. Oak a=b", "Oak a=b by 1.5., Oak a=b.", ""),
        ("who=Zoë next week", "Zoë by next week, Zoë.", ""),
        (
            "who=\"${input:day} x\" Be\nbrief day=",
            "${input:day} x by , ${input:day} x.",
            "\n\nBe\nbrief",
        ),
    ] {
        assert_eq!(prompt.expand(typed).unwrap(), format!("{filled} {rest}{appended}"));
    }
    assert_eq!(
        prompt.expand("day=Monday").unwrap_err(),
        "This prompt needs `who`. After its name, type: who=\"…\" [day=\"today\"]"
    );
}

#[test]
fn a_prompt_with_no_inputs_keeps_its_text_whatever_is_typed() {
    let pieces = ["${input:", "}", "{", ":", "é", "é=", "\"", " ", "\n", "\u{a0}"];
    let mut random = fastrand::Rng::with_seed(3);
    let mut text =
        || (0..random.usize(..9)).map(|_| *random.choice(&pieces).unwrap()).collect::<String>();
    for _ in 0..5000 {
        let prompt = Prompt { body: text(), ..Prompt::default() };
        let expanded = prompt.expand(&text());
        if !prompt.body.contains("${input:") {
            assert!(expanded.unwrap().starts_with(&prompt.body));
        }
    }
}

#[test]
fn an_instruction_applies_by_its_globs() {
    for (glob, path, applies) in [
        ("**/*.{al,json}", "a.AL", true),
        ("**/*.{al,json}", "a/b/c.json", true),
        ("**/*.{al,json}", "a.alx", false),
        ("{specs,notes/{a,b}}/*.md", "notes/b/x.md", true),
        ("specs/*.md", "specs/old/x.md", false),
        ("./specs/**", "specs/old/x.md", true),
        ("**.csv", "a/b.csv", true),
        ("{a", "{a", false),
        ("*", "a/b", true),
    ] {
        let instruction = Instruction { apply_to: vec![glob.into()], ..Instruction::default() };
        assert_eq!(
            (instruction.applies_to(path), instruction.is_always()),
            (applies, glob == "*"),
            "{glob} {path}"
        );
    }
}

#[test]
fn models_are_tried_in_order_through_their_aliases() {
    let config = config(
        "providers: {p: {kind: scripted}, q: {kind: scripted}}\n\
         models: {default: {provider: p, model: small}, Big One: {provider: q, model: big}, fast: {model: f}}\n\
         agents:\n  a: {name: The Clerk, model: inherit, fallback_models: [big one (copilot), Big One]}\n  \
         b: {provider: q, model: Other One, fallback_models: [fast, raw]}\n  c: {model: Other One}",
    );
    let models = |id: &str, preferred| {
        let models = config.models_of(&config.agents[id], preferred).into_iter();
        Vec::from_iter(models.map(|(provider, _, model)| format!("{provider}:{model}")))
    };
    assert_eq!(models("a", None), ["p:small", "q:big"]);
    assert_eq!(models("a", Some("Big One")), ["q:big", "p:small"]);
    assert_eq!(models("b", Some("inherit")), ["q:f", "q:raw"]);
    assert_eq!(models("c", None), ["p:small"]);
    assert_eq!(
        ["the clerk", "b", "x"].map(|it| config.agent_named(it)),
        [Some("a"), Some("b"), None]
    );
}
