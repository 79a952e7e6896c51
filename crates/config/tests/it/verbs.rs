//! The settings that name verbs, held to the verbs that the caller knows.

use countersign_config::{Capability, Code, Grant, Grants, VerbNeeds, load_files};

use crate::{VERBS, check, config, lines};

fn with_agent(settings: &str) -> String {
    format!("providers: {{p: {{kind: scripted}}}}\nagents: {{a: {{users: ['*'],\n  {settings}}}}}")
}

#[test]
fn a_tool_choice_names_one_of_the_callers_verbs() {
    for choice in ["auto", "none", "required", "ask_user", "weather"] {
        assert_eq!(check(&with_agent(&format!("tool_choice: {choice}"))), [""; 0]);
    }
    let loaded = load_files(&[("a.yaml", &with_agent("tool_choice: wether"))]).unwrap();
    assert_eq!(loaded.warnings, []);
    assert_eq!(
        lines(&loaded.warnings_with(&VERBS)),
        ["a.yaml:3: Unknown tool choice `wether`. Did you mean `weather`? Valid: auto, none, \
          required, ask_user, read_file, weather."]
    );
}

#[test]
fn a_tools_list_names_capabilities_or_verbs_that_it_can_take_away() {
    let listed = "tools: ['*', Grep, delegate, READ_FILE, weather, ask_user]";
    let config = config(&format!("{}\nprompts: {{p: {{{listed}}}}}", with_agent(listed)));
    let found = config.check_verbs(&VERBS);
    let places: Vec<_> = found.iter().map(|it| (it.code, it.path.join("."))).collect();
    assert_eq!(
        places,
        [(Code::NoEffect, "agents.a.tools".into()), (Code::NoEffect, "prompts.p.tools".into())]
    );
    assert!(found.iter().all(|it| it.message.starts_with("Listing `ask_user` has no effect.")));
}

#[test]
fn a_list_leaves_a_verb_by_its_name_or_its_capability() {
    let left = |listed: Option<&[&str]>| {
        let listed = listed.map(|all| Vec::from_iter(all.iter().map(|&it| it.to_owned())));
        VERBS.map(|verb| Grants(listed.as_deref()).allows(verb))
    };
    assert_eq!(left(None), [true, true, true]);
    assert_eq!(left(Some(&["*"])), [true, true, true]);
    assert_eq!(left(Some(&[])), [true, false, false]);
    assert_eq!(left(Some(&["search/codebase"])), [true, true, false]);
    assert_eq!(left(Some(&["read_file"])), [true, true, false]);
    assert_eq!(left(Some(&["edit", "Weather"])), [true, false, true]);

    let only_creating = ["createFile".to_owned()];
    let allows = |it| {
        Grants(Some(&only_creating)).allows(VerbNeeds { name: "v", grant: Grant::ByNameOr(it) })
    };
    assert_eq!([Capability::Create, Capability::Edit].map(allows), [true, false]);
}
