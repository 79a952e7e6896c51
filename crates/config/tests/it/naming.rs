use countersign_config::{ToolSettings, ToolType};

use crate::{config, with_tools};

#[test]
fn any_object_gets_a_service_name() {
    let objects =
        ["salesQuotes", "Item_Card", "Cust. Ledger Entry", "CREDIT AGENT", "1099 Box", "会计"];
    let names =
        ["salesQuotes", "Item_Card", "custLedgerEntry", "creditAgent", "tool1099Box", "tool"];
    assert_eq!(objects.map(ToolSettings::service_name), names);
}

#[test]
fn a_tool_is_added_once_under_a_name_that_is_free_in_any_case() {
    let mut added = config(&with_tools("items: "));
    let configuration = &mut added.tool_configurations["c"];
    let table = ToolSettings { kind: ToolType::Table, ..ToolSettings::default() };
    assert_eq!(configuration.add_tool("items", ToolSettings::default()), None);
    assert_eq!(configuration.add_tool("Items", table.clone()).as_deref(), Some("Items2"));
    assert_eq!(configuration.add_tool("Items", table), None);
    assert_eq!(added, config(&with_tools("items: , Items2: {type: table, object: Items}")));
}

#[test]
fn a_secret_gets_a_valid_name_that_no_other_has() {
    let with_key =
        |name: &str| config(&format!("providers: {{p: {{kind: openai, api_key_env: {name}}}}}"));
    let stored = ["PROVIDER_MAIN_API_KEY_2".to_owned()];
    let name = |entry| {
        with_key("PROVIDER_MAIN_API_KEY").new_secret_name("Provider", entry, "api_key_env", &stored)
    };
    assert_eq!(name("main"), "PROVIDER_MAIN_API_KEY_3");
    for entry in ["会计", "a very long name with the number 12345678"] {
        assert_eq!(with_key(&name(entry)).validate(), Ok(Vec::new()));
    }
}
