//! Problems as data.

use countersign_config::{Code, Loaded, Problem, Problems, Warnings, load_files, parse};
use serde_json::json;

use crate::{config, with_tools};

fn found(result: Result<Loaded, Problems>) -> Vec<(Code, String)> {
    let problems = result.map_or_else(|it| it.0, |it| it.warnings);
    problems.iter().map(|it| (it.code, it.path.join("/"))).collect()
}

#[test]
fn a_problem_has_its_kind_and_its_path_with_or_without_a_file() {
    for (settings, code, key) in [
        ("alow_read: true", Code::UnknownKey, "alow_read"),
        ("max_preview: many", Code::WrongType, "max_preview"),
        ("allow_create: sometimes", Code::UnknownValue, "allow_create"),
        ("parent: nobody", Code::UnknownName, "parent"),
        ("route: api/v2.0", Code::InvalidValue, "route"),
        ("views: {'a.b: c': 'a eq'}", Code::InvalidFilter, "views/a.b: c"),
        ("object_id: 18", Code::NotApplicable, "object_id"),
        ("field_rules: {f: {fill: auto}}", Code::Missing, "field_rules/f"),
        ("field_rules: {f: {fill: skip, default: x}}", Code::NoEffect, "field_rules/f"),
        ("usage: YOUR-WORDS", Code::Placeholder, "usage"),
    ] {
        let yaml = with_tools(&format!("t: {{{settings}}}"));
        let expected = [(code, format!("tool_configurations/c/tools/t/{key}"))];
        assert_eq!(found(parse(&yaml)), expected);
        assert_eq!(found(load_files(&[("a.yaml", &yaml)])), expected);
    }
    assert_eq!(found(parse("providers: {p: {}}")), [(Code::Missing, "providers/p".into())]);
    assert_eq!(found(parse("users: [")), [(Code::Syntax, String::new())]);
    let twice = load_files(&[("a.yaml", "users: {ana: }"), ("b.yaml", "users: {ana: }")]);
    assert_eq!(found(twice), [(Code::DefinedTwice, "users/ana".into())]);
    let skill = load_files(&[("skills/vat/SKILL.md", "Rates")]);
    assert_eq!(found(skill), [(Code::AgentFile, "skills/vat".into())]);
}

#[test]
fn a_position_is_the_written_one_after_other_faults_in_its_list() {
    let yaml = "permission_sets: {s: , t: {include: [[a], s, [b], missing]}}";
    let at = |position| format!("permission_sets/t/include/{position}");
    assert_eq!(
        found(parse(yaml)),
        [(Code::WrongType, at(0)), (Code::WrongType, at(2)), (Code::UnknownName, at(3))]
    );
}

#[test]
fn a_secret_that_ran_into_its_key_is_not_in_the_path() {
    let problems = parse("providers: {p: {kind: openai, api_key_env:sk-secret}}").unwrap_err();
    assert_eq!(problems.0[0].path, ["providers", "p", "api_key_env"]);
    assert!(!json!(problems).to_string().contains("sk-secret"));
}

#[test]
fn warnings_are_given_in_words_and_as_data() {
    let warnings: Vec<Problem> =
        config("profiles: {p: {objects: {items: {fields: [a]}}}}").validate().unwrap();
    let message = "`fields` hides nothing without `clear_layout: true`.";
    let path = ["profiles", "p", "objects", "items", "fields"];
    assert_eq!(
        json!(Warnings::of(&warnings)),
        json!({
            "warnings": [format!("profiles.p.objects.items.fields: {message}")],
            "problems": [{"code": "no-effect", "path": path, "file": null, "line": null, "message": message}],
        })
    );
}
