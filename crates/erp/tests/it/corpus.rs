//! Metadata, responses and errors that were recorded from real servers.

use countersign_config::ToolType;
use countersign_erp::Cause;
use countersign_journal::CallStatus;
use countersign_sandbox::Options;

use crate::desk::{Desk, Site, USER, create, lookup, told};
use crate::relay::Answer;

fn recorded(name: &str) -> String {
    let folder = std::env::var("COUNTERSIGN_CORPUS").unwrap();
    std::fs::read_to_string(format!("{folder}/bc/{name}")).unwrap()
}

/// Answers from the recordings alone: each of `replies` is a part of a request's path and a body.
fn replay(site: &Site, replies: &[(&'static str, u16, String)]) {
    let mut replies = replies.to_vec();
    replies.extend(
        [
            ("v2.0/$metadata", "metadata/api-v2.0.xml"),
            ("beta/$metadata", "metadata/api-beta.xml"),
            ("ODataV4/$metadata", "metadata/odatav4-web-services.xml"),
            ("entityDefinitions", "responses/entity-definitions-customer.json"),
            ("companies", "responses/companies.json"),
        ]
        .map(|(part, name)| (part, 200, recorded(name))),
    );
    replies.push(("", 404, recorded("errors/404-unknown-segment.json")));
    let origin = site.relay.origin.clone();
    site.relay.intercept(move |asked| {
        let (_, status, body) = replies.iter().find(|(part, ..)| asked.target.contains(part))?;
        Some(Answer::new(
            *status,
            body.replace("https://api.businesscentral.dynamics.com", &origin),
        ))
    });
}

async fn desk(tools: &str, replies: &[(&'static str, u16, String)]) -> Desk {
    let site = Site::open(Options::default()).await;
    replay(&site, replies);
    let connection = format!("url: '{}/BC', company: Rebel, language: fr", site.relay.origin);
    Desk::at(&connection, site, tools).await
}

fn response(part: &'static str, name: &str) -> (&'static str, u16, String) {
    (part, 200, recorded(&format!("responses/{name}.json")))
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn every_object_that_is_discovered_resolves() {
    let routes =
        ("apicategoryroutes", 200, r#"{"value":[{"route":"beta"},{"route":"a/b/v1"}]}"#.into());
    let desk = desk("", &[routes]).await;
    for (kind, least) in [(ToolType::ApiPage, 130), (ToolType::WebService, 167)] {
        let found = desk.erp.discover("erp", None, kind, USER).await.unwrap();
        assert!(found.len() >= least, "{}", found.len());
        for found in found {
            let tool =
                countersign_config::ToolSettings { kind, route: found.route, ..Default::default() };
            let object = desk.erp.resolve("erp", None, &found.object, &tool, USER).await.unwrap();
            assert_eq!(object.set.name, found.object);
        }
    }
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn recorded_pages_and_captions_load() {
    let replies = [
        response("skiptoken", "customers-page-2-empty"),
        response("/customers", "customers-page-1"),
        response("/balanceSheets", "balance-sheets"),
    ];
    let desk = desk("customers: {}, balanceSheets: {}", &replies).await;
    let customers = desk.scan(lookup("customers", "")).await;
    assert_eq!(desk.column("customers", "number", &customers), ["10000", "20000"]);
    assert_eq!(desk.sent().len(), 2);
    assert_eq!(desk.values("balanceSheets", "display eq 'Cash'", "balance").await, ["97163.24"]);
    let captions = desk.erp.captions(&desk.tool("customers").object, USER).await.unwrap();
    assert_eq!(captions["displayName"], "Nom d’affichage");
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn recorded_expanded_lines_load() {
    let orders = response("/salesOrders", "sales-orders-expanded");
    let json: serde_json::Value = serde_json::from_str(&orders.2).unwrap();
    let lines = json["value"].as_array().unwrap().iter();
    let lines = lines.flat_map(|order| order["salesOrderLines"].as_array().unwrap());
    let ids: Vec<&str> = lines.map(|line| line["id"].as_str().unwrap()).collect();
    let desk = desk("salesOrderLines: {}", &[orders]).await;
    assert!(!ids.is_empty());
    assert_eq!(desk.values("salesOrderLines", "", "id").await, ids);
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn a_recorded_create_loads() {
    let desk = desk("contacts: {WRITES}", &[response("/contacts", "contact-created")]).await;
    let outcome = desk.write(create("contacts", "displayName=Monique Peters;type=Person")).await;
    assert_eq!(told(&outcome), "ok: Created contacts CT000025.");
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn recorded_subscriptions_and_notifications_are_not_taken_for_records() {
    let replies = [
        response("/contacts", "subscription-created"),
        response("/customers", "webhook-notification"),
    ];
    let desk = desk("contacts: {WRITES}, customers: {}", &replies).await;
    assert_eq!(desk.write(create("contacts", "displayName=A")).await.status, CallStatus::Unknown);
    let read = desk.select(lookup("customers", "")).await;
    assert_eq!(read, Err(Cause::MissingField { set: "customers".into(), field: "number".into() }));
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn recorded_errors_keep_their_code_message_and_correlation_id() {
    let desk = desk("customers: {}", &[]).await;
    let property = "Could not find a property named 'lastModifiedDateTime' on type \
        'Microsoft.NAV.balanceSheet'.";
    for (name, status, code, message, id) in [
        (
            "400-unknown-property.json",
            400,
            "BadRequest",
            property,
            Some("233b73c2-6ffd-4d0e-8c65-0ae5f29de9a0"),
        ),
        (
            "404-unknown-segment.json",
            404,
            "BadRequest_ResourceNotFound",
            "Resource not found for the segment 'contact'.",
            Some("64c04b4f-edf8-4fda-836a-df76af0b519d"),
        ),
        ("404-no-environment.xml", 404, "NoEnvironment", "Environment does not exist.", None),
    ] {
        replay(&desk.site, &[("/customers", status, recorded(&format!("errors/{name}")))]);
        let Err(Cause::Refused(it)) = desk.select(lookup("customers", "")).await else {
            panic!("{name}")
        };
        assert_eq!(
            (it.status, &*it.code, &*it.message, it.correlation_id.as_deref()),
            (status, code, message, id)
        );
    }
}
