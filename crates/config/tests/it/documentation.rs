use countersign_config::{Config, load_files};

use crate::importing::{import, table, xml};

const REFERENCE: &str = include_str!("../../../../docs/configuration.md");
const AGENT_FILES: &str = include_str!("../../../../docs/agent-files.md");
const IMPORT: &str = include_str!("../../../../docs/import.md");

/// The code blocks that name a file, as in "```yaml tools.yaml".
fn files(page: &'static str) -> Vec<(&'static str, &'static str)> {
    let blocks = page.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap());
    let files =
        blocks.filter(|(fence, _)| fence.starts_with("yaml") || fence.starts_with("markdown"));
    files.map(|(fence, text)| (fence.split_once(' ').unwrap().1, text)).collect()
}

#[test]
fn the_examples_are_one_folder_that_loads() {
    let files = [files(REFERENCE), files(AGENT_FILES)].concat();
    let loaded = load_files(&files).unwrap_or_else(|problems| panic!("{problems}"));
    assert_eq!(loaded.warnings, []);
    assert_eq!(loaded.config.tools_of(&loaded.config.agents["sales-desk"]).count(), 4);
}

#[test]
fn every_key_is_in_the_reference() {
    fn keys<'a>(schema: &'a serde_json::Value, found: &mut Vec<&'a String>) {
        found.extend(schema["properties"].as_object().into_iter().flat_map(|it| it.keys()));
        let fields = schema.as_object().into_iter().flat_map(|it| it.values());
        fields.chain(schema.as_array().into_iter().flatten()).for_each(|it| keys(it, found));
    }
    let (schema, mut found) = (schemars::schema_for!(Config), Vec::new());
    keys(schema.as_value(), &mut found);
    assert!(found.len() > 100);
    found.retain(|key| !REFERENCE.contains(&format!("`{key}`")));
    assert_eq!(found, [""; 0], "describe these in docs/configuration.md");
}

#[test]
fn every_mapped_set_is_on_the_import_page() {
    let imported = import(&xml(&[("A", &[table(0, "R")])]));
    let sets = imported.config.permission_sets["A"].permissions.keys();
    assert_eq!(Vec::from_iter(sets.filter(|set| !IMPORT.contains(&format!("`{set}`")))), [""; 0]);
}

#[test]
fn every_code_of_a_problem_is_in_the_reference() {
    let schema = schemars::schema_for!(countersign_config::Code).to_value();
    let codes = schema["oneOf"].as_array().unwrap().iter().map(|it| it["const"].as_str().unwrap());
    assert_eq!(Vec::from_iter(codes.filter(|it| !REFERENCE.contains(&format!("`{it}`")))), [""; 0]);
}
