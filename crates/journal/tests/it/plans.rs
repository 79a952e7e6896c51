//! A plan's fields are stored under the names of format 1.

use countersign_journal::Plan;

#[test]
fn a_stored_plan_is_read_and_written_under_its_stored_names() {
    let stored = concat!(
        r#"{"connection":"erp","company":"Practice","operation":"create","foreign":true,"#,
        r#""draft":{"tool":"items","object":"items"},"basis":["1 W/7"],"witness":{"number":"A"},"#,
        r#""target":"t","effect":"e"}"#
    );
    let plan: Plan = serde_json::from_str(stored).unwrap();
    assert!(plan.is_mcp);
    assert_eq!(plan.etags, ["1 W/7"]);
    assert_eq!(plan.unique_values["number"], "A");
    assert_eq!(serde_json::to_string(&plan).unwrap(), stored);
}
