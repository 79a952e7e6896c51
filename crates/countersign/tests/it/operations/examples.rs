//! The manual's examples load, and its links lead somewhere.

use std::path::{Path, PathBuf};

use countersign::config::{self, Config};
use countersign::eval::Case;
use countersign::models::Scenario;
use countersign_world::{ANA, World, parse};
use serde_json::{Value, json};

/// The names that examples use and do not define.
const KNOWN: &str = "
    providers: {local: {kind: scripted}}
    permission_sets: {desk: {}, reader: {}}
    users: {omar: {}, nora: {}}
    agents:
      sales-desk: {provider: main, model: scripted, users: ['*']}
      credit-control: {provider: main, model: scripted, users: ['*']}
      collections-clerk: {provider: main, model: scripted, users: ['*']}";

/// The path and text of each.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = ["", "docs", "companion"].map(|it| std::fs::read_dir(root.join(it)).unwrap());
    let paths = files.into_iter().flatten().map(|file| file.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Those with just this after their fence. One that names a file is tested in the config crate.
fn blocks<'a>(page: &'a str, fence: &str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'));
    blocks.filter(|(opening, _)| *opening == fence).map(|(_, text)| text).collect()
}

fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// A fragment in its place, which its first key tells.
fn placed(fragment: Value) -> Value {
    let sections = schemars::schema_for!(Config).to_value()["properties"].take();
    let books = |it: Value| json!({"tool_configurations": {"books": it}});
    match fragment.as_object().unwrap().keys().next().unwrap().as_str() {
        first if sections.get(first).is_some() => fragment,
        "permissions" => json!({"permission_sets": {"example": fragment}}),
        "tools" => books(fragment),
        "field_rules" => books(json!({"tools": {"salesQuotes": fragment}})),
        _ => books(json!({"tools": fragment})),
    }
}

#[tokio::test]
async fn every_example_in_yaml_loads_and_its_tools_fit_the_sandbox() {
    let world = World::with(KNOWN).await;
    let mut count = 0;
    for (path, page) in pages() {
        for yaml in blocks(&page, "yaml") {
            println!("{}:\n{yaml}", path.display());
            count += 1;
            if yaml.starts_with("expect:") {
                Case::parse("example", &format!("request: Go\n{yaml}"), Path::new("")).unwrap();
            } else if yaml.starts_with("request:") && yaml.contains("\nexpect:") {
                Case::parse("example", yaml, Path::new("")).unwrap();
            } else if yaml.starts_with("request:") {
                Scenario::parse("example", yaml).unwrap();
            } else {
                let example = placed(parse(yaml));
                world.configure(&example.to_string()).await;
                // Any other example may name a server that is not ours to call.
                if example["tool_configurations"].get("books").is_some() {
                    let in_force = world.runtime.configuration().await.unwrap().1;
                    let loaded = config::parse(&json!(in_force).to_string()).unwrap();
                    assert_eq!(world.runtime.setup(ANA).verify(&loaded).await.unwrap(), []);
                }
                world.runtime.setup(ANA).restore(1).await.unwrap();
            }
        }
    }
    assert!(count > 15, "only {count} examples were found");
}

#[test]
fn every_example_of_an_agent_file_loads() {
    let pages = pages();
    let examples: Vec<_> = pages.iter().flat_map(|(_, page)| blocks(page, "markdown")).collect();
    assert!(!examples.is_empty());
    let rest = "
        providers: {main: {kind: scripted}}
        models: {default: {model: scripted}}
        users: {maria: {}}
        agents: {solution-architect: {}}";
    for example in examples {
        let files = [("agents/example.agent.md", example), ("rest.yaml", rest)];
        config::load_files(&files).unwrap_or_else(|problems| panic!("{problems}"));
    }
}

/// As GitHub makes them.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().chars();
        let kept = kept.filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let (mut count, mut broken) = (0, Vec::new());
    for (path, page) in pages() {
        let prose = prose(&page);
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = |page: String| anchors(&page).iter().any(|it| it == anchor);
            let is_sound = match anchor {
                "" => target.exists(),
                _ => std::fs::read_to_string(target).is_ok_and(has_anchor),
            };
            broken.extend((!is_sound).then(|| format!("{}: {link}", path.display())));
            count += 1;
        }
    }
    assert_eq!(broken, [""; 0]);
    assert!(count > 100, "only {count} links were found");
}
