//! The doctor tries what is configured, and changes nothing.

use countersign_world::shorthand::pick;
use countersign_world::{ANA, World, assert_has};
use serde_json::json;

#[tokio::test]
async fn doctor_checks_reports_codeunits_and_agents_without_running_them() {
    let world = World::with_tools(
        "
credit: {type: web-service, object: CreditControl}
list: {type: report, object: Customer - List}
checker: {type: bc-agent, object: CREDIT AGENT}
vendors: {field_rules: {balance: {hidden: true}}}
names: {type: report, sql_report: {title: Names, sql: SELECT displayName FROM vendors}}
debts: {type: report, sql_report: {title: Debts, sql: SELECT balance FROM vendors}}
totals: {type: report, sql_report: {title: Sums, sql: SELECT number FROM items, totals: [price]}}",
    )
    .await;
    let mut findings = world.runtime.setup(ANA).doctor().await.unwrap();
    findings.retain(|it| it.subject.starts_with("tool") && it.check != "read");
    assert_eq!(
        pick(&findings, &["subject", "check", "health"]),
        json!([
            ["tool books/credit", "metadata", "ok"],
            ["tool books/list", "listing", "ok"],
            ["tool books/checker", "tasks", "ok"],
            ["tool books/names", "SQL", "ok"],
            ["tool books/debts", "SQL", "failed"],
            ["tool books/totals", "SQL", "failed"],
        ])
    );
    assert_has(&findings[4].detail, &["For assistant", "balance"]);
    assert_has(&findings[5].detail, &["Unknown column `price`"]);
    let asks = |path: &str| {
        ["_Version", "_ListObjects", "_GetAgentTask"].iter().any(|it| path.contains(it))
    };
    assert!(world.writes().iter().all(|it| asks(&it.path_and_query)));
}
