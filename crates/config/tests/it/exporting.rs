use std::fs;

use countersign_config::{
    Agent, Assignment, Config, DataConnection, FieldRule, Handoff, Instruction, Problem, Prompt,
    Setting, Skill, TEMPLATES, User, load, load_files, parse, template, write_files,
};

use crate::{config, lines, with_tools};

const PIECES: &[&str] = &[
    "a", "Zoë", "😀", " ", "  ", "\n", "\n", "\n\n", "\r", "\r\n", "\t", "---", "\n---\n", "...",
    ":", ": ", "#", " #", "-", "- ", "?", "*", "&", "!", "|", ">", "%", "@", "`", "'", "\"", "\\",
    "{", "}", "[", "]", ",", "<<", "~", "null", "true", "NO", "0100", "1.10", "\0", "\u{7f}",
    "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\u{ffff}",
];

fn any_text(random: &mut fastrand::Rng) -> String {
    let text: String = (0..random.usize(..7)).map(|_| *random.choice(PIECES).unwrap()).collect();
    match random.u8(..40) {
        0 => text.repeat(400),
        1..14 => format!("a{text}z"),
        _ => text,
    }
}

fn any_config(random: &mut fastrand::Rng) -> Config {
    let mut text = || any_text(random);
    let name = |text: String| {
        Some(text.replace(char::is_control, "").trim().to_owned())
            .filter(|it| !matches!(&**it, "" | "*"))
            .unwrap_or("n".into())
    };
    let mut config = config(&(with_tools("t: ") + "permission_sets: {s: }"));
    config.system_instructions = text();
    let tool = &mut config.tool_configurations["c"].tools["t"];
    tool.usage = text();
    tool.confirmation_layout = vec![text(), text()];
    tool.field_rules
        .insert(name(text()), FieldRule { default: Some(text()), ..FieldRule::default() });
    tool.approval_rules.push(Default::default());
    let user = User {
        permission_sets: vec!["s".into(), Assignment { name: "s".into(), company: Some(text()) }],
        defaults: [(text(), text()), (text(), text())].into(),
        ..User::default()
    };
    config.users.insert(name(text()), user);
    for id in ["b", "a.b", "a"] {
        let agent = Agent {
            name: Some(text()),
            tool_configurations: vec![DataConnection { usage: text(), .."c".into() }],
            handoffs: vec![Handoff { label: text(), prompt: text(), ..Handoff::default() }],
            instructions: text(),
            ..Agent::default()
        };
        config.agents.insert(id.into(), agent);
    }
    let files = [(text(), text()), ("a.md".into(), text())].into();
    config.skills.insert(name(text()), Skill { description: text(), body: text(), files });
    let prompt = Prompt { model: Some(text()), body: text(), ..Prompt::default() };
    config.prompts.insert(name(text()), prompt);
    let instruction = Instruction { apply_to: vec![text()], description: text(), body: text() };
    config.instructions.insert(name(text()), instruction);
    config
}

fn reload(config: &Config) -> Config {
    let files = config.files();
    let files: Vec<_> = files.iter().map(|(path, text)| (&**path, &**text)).collect();
    load_files(&files).unwrap_or_else(|problems| panic!("{problems}\n{files:#?}")).config
}

#[test]
fn any_text_survives_export_the_store_and_the_api() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let config = any_config(&mut random);
        let stored = config.to_stored();
        let json = serde_json::to_string(&config).unwrap();
        let parsed = parse(&json).unwrap_or_else(|problems| panic!("{problems}\n{json}")).config;
        for copy in [reload(&config), Config::from_stored(&stored).unwrap(), parsed] {
            assert_eq!(copy.difference(&config).to_string(), "");
            assert_eq!((copy.to_stored(), &copy), (stored.clone(), &config));
        }
    }
    assert_eq!(reload(&Config::default()), Config::default());
}

#[test]
fn damaged_text_is_loaded_or_refused_on_one_of_its_lines() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let (path, text) = random.choice(random.clone().choice(TEMPLATES).unwrap().files).unwrap();
        let mut text = (*text).to_owned();
        text.insert_str(random.usize(..text.len()), &any_text(&mut random));
        let most = text.split(['\n', '\r']).count() as u32 + 1;
        for problem in load_files(&[(path, &text)]).map_or_else(|it| it.0, |it| it.warnings) {
            assert!(problem.line.is_some_and(|line| (1..=most).contains(&line)), "{problem}");
        }
    }
}

#[test]
fn an_export_reads_like_a_written_file() {
    let config = config(
        "users: {ana: {defaults: {code: 0100, country: NO}, roles: [admin]}}\n\
         system_instructions: \"One.\\n\\nTwo.\"\nagents: {a: {name: A, instructions: Be brief.}}",
    );
    let yaml = "system_instructions: |-\n  One.\n\n  Two.\nusers:\n  ana:\n    roles:\n      - admin\n    \
                defaults:\n      code: \"0100\"\n      country: \"NO\"\n";
    let expected =
        [("countersign.yaml", yaml), ("agents/a.agent.md", "---\nname: A\n---\nBe brief.\n")];
    assert_eq!(config.files(), expected.map(|(path, text)| (path.into(), text.into())));
}

#[test]
fn a_newer_stored_format_is_refused() {
    assert_eq!(
        Config::from_stored(r#"{"version":2,"config":{"new":1}}"#).unwrap_err().to_string(),
        "The stored configuration has format 2, and this version of Countersign reads format 1. \
         Upgrade Countersign."
    );
}

#[test]
fn writing_never_overwrites_or_mixes_with_other_files() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("new");
    let files = [("a.yaml", "users:"), ("agents/x.agent.md", "X")];
    write_files(&folder, &files).unwrap();
    fs::write(folder.join("notes.txt"), "").unwrap();
    write_files(&folder, &files).unwrap();

    let problems = write_files(&folder, &[("b.yaml", ""), ("a.yaml", "profiles:")]).unwrap_err();
    let advice = "Nothing was written. Remove it, or choose an empty folder.";
    let at = |path| folder.join(path).display().to_string();
    assert_eq!(
        lines(&problems.0),
        [
            format!("{}: This file would be overwritten. {advice}", at("a.yaml")),
            format!(
                "{}: This file would be loaded along with the new ones. {advice}",
                at("agents/x.agent.md")
            ),
        ]
    );
    assert_eq!(fs::read_to_string(folder.join("a.yaml")).unwrap(), "users:");
    assert!(!folder.join("b.yaml").exists());
    assert!(write_files(&root.path().join("other"), &[("../up.yaml", "")]).is_err());
    assert!(!root.path().join("up.yaml").exists());
}

#[test]
fn each_template_loads_cleanly_and_writes_only_on_confirmation() {
    for template in TEMPLATES {
        let folder = tempfile::tempdir().unwrap();
        write_files(folder.path(), template.files).unwrap();
        let loaded = load(folder.path()).unwrap();
        let is_blank = |it: &Problem| it.message.starts_with("Replace `YOUR-");
        assert!(!loaded.warnings.is_empty() && loaded.warnings.iter().all(is_blank));
        assert_eq!(reload(&loaded.config), loaded.config);
        let tools = loaded.config.tool_configurations.values().flat_map(|it| it.tools.values());
        let settings = tools.flat_map(|it| {
            let operations =
                [it.allow_create, it.allow_modify, it.allow_delete, it.allow_bound_actions];
            operations.into_iter().chain(it.actions.values().copied())
        });
        let freest = if ["lookups", "collections", "requirements"].contains(&template.name) {
            Setting::NotAllowed
        } else {
            Setting::OnConfirmation
        };
        assert_eq!(settings.max(), Some(freest));
    }
    assert_eq!(
        template("sale").unwrap_err().to_string(),
        "Unknown template `sale`. Did you mean `sales`? Valid: lookups, books, sales, payables, \
         cash, collections, requirements."
    );
}
