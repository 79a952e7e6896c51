//! Users and their permissions, and what a caller is refused or not shown.

use countersign_sandbox::{Optional, Options, Quirk, Sandbox};
use serde_json::json;

use crate::client::{Client, text};

fn automation(client: &Client, path: &str) -> String {
    format!("/api/microsoft/automation/v2.0/companies({})/{path}", client.company)
}

#[tokio::test]
async fn a_members_rights_are_found_through_their_group() {
    let client = Client::new().await;
    let at = |path: &str| automation(&client, path);
    let email = "authenticationEmail eq 'accountant@larkspur.example'";
    let user = client.one(&at("usersPermissions"), email).await["userSecurityId"].take();
    let user = at(&format!("users({})", text(&user)));
    assert_eq!(client.rows(&format!("{user}/userPermissions")).await.len(), 0);
    let groups = client.column(&format!("{user}/securityGroupMembers"), "securityGroupCode").await;
    assert_eq!(groups, ["FINANCE"]);

    let group = client.one(&at("securityGroups"), "code eq 'FINANCE'").await;
    let filter = format!("?$filter=userSecurityId eq {}", text(&group["groupUserSecurityId"]));
    for set in ["accessControls", "userPermissions"] {
        let roles = client.column(&at(&format!("{set}{filter}")), "roleId").await;
        assert_eq!(roles, ["D365 READ", "LARKSPUR JOURNALS"]);
    }
    let on_ledger = "roleId eq 'LARKSPUR JOURNALS' and objectId eq 17";
    let rights = client.one(&at("expandedPermissionSets"), on_ledger).await;
    assert_eq!([&rights["readPermission"], &rights["insertPermission"]], ["Yes", "Indirect"]);
    assert_eq!(client.get(&at("userPermissions")).await.status, 400);
}

#[tokio::test]
async fn each_part_can_be_switched_off_alone_and_leaves_the_metadata() {
    let client = Client::new().await;
    let paths = [
        automation(&client, "users"),
        automation(&client, "accessControls"),
        "approvalUserSetups".to_owned(),
    ];
    for (part, expected) in [
        (Optional::Automation, [404, 404, 200]),
        (Optional::PermissionLists, [200, 404, 200]),
        (Optional::ApprovalLimits, [200, 200, 404]),
    ] {
        client.sandbox.set_without(&[part]);
        for (path, status) in paths.iter().zip(expected) {
            assert_eq!(client.get(path).await.status, status, "{part} {path}");
        }
        let metadata = client.get("/api/v2.0/$metadata").await.ok();
        assert_eq!(text(&metadata).contains("approvalUserSetup"), expected[2] == 200);
    }
}

#[tokio::test]
async fn a_denied_table_is_named_with_the_right_that_the_request_takes() {
    let client = Client::with(Options { denied_tables: vec![27], ..Options::default() }).await;
    let read = client.get("items").await;
    assert_eq!(read.refusal(), (403, "Internal_ServerError"));
    assert!(read.message().ends_with("(TableData 27 Item Read: Base Application)"));
    assert!(client.post("items", json!({})).await.message().contains("27 Item Insert"));
    let unknown = Sandbox::open(Options { denied_tables: vec![1], ..Options::default() });
    assert!(unknown.err().unwrap().to_string().contains("27 Item"));
}

#[tokio::test]
async fn without_api_setup_only_documents_written_since_are_listed() {
    let client =
        Client::with(Options { quirks: vec![Quirk::NoApiSetup], ..Options::default() }).await;
    let new = client.post("salesOrders", json!({"customerNumber": "C10000"})).await.ok();
    assert_eq!(client.column("salesOrders", "number").await, [text(&new["number"])]);
    assert_eq!(client.rows("purchaseInvoices").await.len(), 0);
    client.sandbox.set_quirks(&[]);
    assert!(client.rows("salesOrders").await.len() > 1);
}
