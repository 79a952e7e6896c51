//! No input brings down the reader of configuration, agent files or imports.

use countersign_config::{import, load_files};
use countersign_mutate::{fuzz, fuzz_bytes};

#[test]
fn a_configuration_an_agent_file_or_an_import_is_read_or_refused() {
    let yaml = include_str!("fuzz.yaml");
    let rules = "tool_configurations:\n  a:\n    tools:\n      b: &a {row_filter: n eq 'x', max_preview: 5, \
        approval_rules: [{when: total gt 1}]}\n      c: *a\nworkload_types:\n  w: {agent: a, schedule: 30 6 * * MON}";
    fuzz(1_500, &[yaml, rules], |text| load_files(&[("a.yaml", text)]).is_ok());
    let agent =
        "---\nname: Desk\nmodel: [scripted, b]\ntools: read, edit\ncaps: {cost: 0.5}\n---\nHelp.";
    fuzz(500, &[agent, "---\nmodel: scripted\n---\nHelp."], |text| {
        load_files(&[("a.yaml", yaml), ("agents/desk.agent.md", text)]).is_ok()
    });
    let set = r#"<PermissionSets><PermissionSet RoleID="A" RoleName="B"><Permission><ObjectType>0</ObjectType>
        <ObjectID>18</ObjectID><ReadPermission>1</ReadPermission></Permission></PermissionSet></PermissionSets>"#;
    let mcp = r#"{"name":"A","allowProdChanges":true,"tools":[{"objectType":"Page","objectId":30009,"allowRead":true}]}"#;
    fuzz_bytes(3_000, &[set, mcp], |bytes| import::file("a", bytes).is_ok());
}
