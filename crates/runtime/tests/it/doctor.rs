//! The doctor tries what is configured, and changes nothing.

use countersign_runtime::Health;
use countersign_sandbox::{Optional, Options, Quirk, Sandbox};
use countersign_world::shorthand::pick;
use countersign_world::{ANA, World, WorldOptions, assert_has, tools};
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

/// What fails on a tenant, each as its check and its detail.
async fn failures(sandbox: Options, connection: &str) -> Vec<(String, String)> {
    let yaml = tools("purchaseInvoices: {}");
    let world = World::start(WorldOptions { yaml: &yaml, ..WorldOptions::default() }).await;
    // It is set up on a sound tenant, since a configuration is held to its connection.
    let tenant = Sandbox::open(Options { quirks: Vec::new(), ..sandbox.clone() }).unwrap();
    let server = tenant.serve(([127, 0, 0, 1], 0).into()).await.unwrap();
    world.runtime.setup(ANA).set_secret("KEY", "key".into()).await.unwrap();
    let (url, origin) = (server.url(), server.url().trim_end_matches("/BC"));
    let connection = connection.replace("$TLS", &url.replace("http:", "https:"));
    world.configure(&format!("connections: {{erp: {{url: '{url}'}}}}")).await;
    world
        .configure(&format!("connections: {{erp: {}}}", connection.replace("$ORIGIN", origin)))
        .await;
    tenant.set_quirks(&sandbox.quirks);
    let findings = world.runtime.setup(ANA).doctor().await.unwrap().into_iter();
    findings.filter(|it| it.health == Health::Failed).map(|it| (it.check, it.detail)).collect()
}

fn quirk(quirk: Quirk) -> Options {
    Options { quirks: vec![quirk], ..Options::default() }
}

#[tokio::test]
async fn doctor_finds_that_api_setup_was_never_run_with_or_without_the_optional_routes() {
    let plain = Options { without: Optional::ALL.to_vec(), ..Options::default() };
    let no_entries = Options { denied_tables: vec![32], ..plain.clone() };
    for options in [Options::default(), plain, no_entries] {
        assert_eq!(failures(options.clone(), "{}").await, []);
        let found = failures(Options { quirks: vec![Quirk::NoApiSetup], ..options }, "{}").await;
        let [(_, sales), (_, purchases)] = &found[..] else { panic!("{found:?}") };
        assert_has(sales, &["salesInvoices", "Integrate APIs"]);
        assert_has(purchases, &["purchaseInvoices", "Integrate APIs"]);
    }
}

#[tokio::test]
async fn doctor_names_the_step_that_a_server_on_premises_likely_lacks() {
    let basic = "{auth: {kind: basic, user: COUNTERSIGN, key_env: KEY}}";
    let entra = "{auth: {kind: client-credentials, tenant: t, client_id: c, client_secret_env: KEY, \
        authority: '$ORIGIN'}}";
    for (options, connection, step) in [
        (quirk(Quirk::ApisOff), "{}", "ApiServicesEnabled"),
        (quirk(Quirk::WindowsSignIn), basic, "NavUserPassword"),
        (quirk(Quirk::WindowsSignIn), entra, "ValidAudiences"),
        (Options::default(), "{url: '$TLS'}", "ODataServicesSSLEnabled"),
    ] {
        assert_has(&failures(options, connection).await[0].1, &[step]);
    }
}

#[tokio::test]
async fn doctor_says_which_permission_is_missing_even_where_business_central_does_not() {
    let denied = async |tables: &[u32]| {
        failures(Options { denied_tables: tables.to_vec(), ..Options::default() }, "{}").await
    };
    let [(_, buffer)] = &denied(&[5475]).await[..] else { panic!("not one failure") };
    assert_has(buffer, &["Missing: Read on table 5475 Sales Invoice Entity Aggregate", "36, 112"]);
    let [(_, posted)] = &denied(&[112]).await[..] else { panic!("not one failure") };
    assert_has(posted, &["lacks the oldest posted invoices", "Read on table 112"]);
    let (check, ledger) = denied(&[17, 21]).await.pop().unwrap();
    assert_has(check + &ledger, &["drafts", "Read on table 17"]);
}
