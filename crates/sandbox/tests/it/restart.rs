//! The books on disk.

use std::fs;
use std::path::Path;

use countersign_sandbox::{Options, Sandbox, SandboxError};
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::{Client, show};

pub fn kept_in(folder: &Path) -> Options {
    Options { folder: Some(folder.into()), ..Options::default() }
}

async fn everything(client: &Client) -> Vec<Value> {
    let mut rows = Vec::new();
    for set in [
        "customers",
        "accounts",
        "salesQuotes?$expand=salesQuoteLines",
        "journals?$expand=journalLines",
        "generalLedgerEntries?$orderby=entryNumber desc&$top=150",
    ] {
        rows.extend(client.rows(set).await);
    }
    rows
}

#[tokio::test]
async fn a_restart_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let client = Client::with(Options { scale: 100, ..kept_in(folder.path()) }).await;
    client.post("customers", json!({"displayName": "Line\nbreak \"Ærø\""})).await.ok();
    client.delete(&client.path("salesQuotes", "SQ1001").await).await.ok();
    client.act(&client.path("journals", "MONTHEND").await, "post").await.ok();
    let strip = |rows: Vec<Value>, client: &Client| {
        json!(rows).to_string().replace(client.server.url(), "")
    };
    let before = strip(everything(&client).await, &client);
    drop(client);

    let client = Client::with(kept_in(folder.path())).await;
    assert!(strip(everything(&client).await, &client) == before);
    assert_eq!(
        client.post("customers", json!({"displayName": "Next"})).await.ok()["number"],
        "C10490"
    );
}

#[tokio::test]
async fn a_write_is_on_disk_before_its_reply_and_a_torn_one_is_dropped() {
    let (folder, after_crash) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let client = Client::with(kept_in(folder.path())).await;
    let hold = client.sandbox.hold_writes();
    tokio::spawn(
        client.request(Method::POST, "vendors").json(&json!({"displayName": "Kept"})).send(),
    );
    hold.reached().await;
    let torn =
        fs::read_to_string(folder.path().join("books.jsonl")).unwrap() + r#"[{"company":0,"se"#;
    fs::write(after_crash.path().join("books.jsonl"), torn).unwrap();

    let client = Client::with(kept_in(after_crash.path())).await;
    client.post("vendors", json!({"displayName": "Later"})).await.ok();
    drop(client);
    let client = Client::with(kept_in(after_crash.path())).await;
    assert_eq!(
        client.column("vendors?$filter=number gt 'V10250'", "displayName").await,
        ["Kept", "Later"]
    );
}

#[tokio::test]
async fn books_of_format_1_open_with_their_ids() {
    let folder = tempfile::tempdir().unwrap();
    let rows = json!([
        {"company": 0, "set": "companies", "slot": 0, "version": 1, "values": [["name", "Old"]]},
        {"company": 0, "set": "items", "slot": 2, "version": 3, "values": [["number",
         "A"], ["unitPrice", "1.5"]]},
    ]);
    fs::write(folder.path().join("books.jsonl"), format!("{{\"format\":1}}\n{rows}\n")).unwrap();
    let items = Client::with(kept_in(folder.path())).await.rows("items").await;
    assert_eq!(
        show(&items[0], "id number type unitPrice"),
        "daa66d13-0600-f011-9a4a-7c1e52755a4d|A|Inventory|1.5"
    );
}

#[test]
fn a_folder_that_cannot_be_used_is_named_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("books.jsonl");
    let open = |content: &str| {
        fs::write(&file, content).unwrap();
        let error = Sandbox::open(kept_in(folder.path())).err().unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), content);
        error
    };
    let newer = open("{\"format\":3}\n[{\"set\":\"unheardOf\"}]\n").to_string();
    assert!(newer.contains("format 3, from a later release. Upgrade Countersign"), "{newer}");
    assert!(matches!(
        open("{\"format\":1}\nnonsense\n[]\n"),
        SandboxError::Damaged { line: 2, .. }
    ));

    fs::remove_file(&file).unwrap();
    let _first = Sandbox::open(kept_in(folder.path())).unwrap();
    assert!(matches!(Sandbox::open(kept_in(folder.path())), Err(SandboxError::InUse { .. })));
}

#[tokio::test]
async fn a_dropped_server_answers_no_more_even_on_an_open_connection() {
    let Client { server, http, sandbox: _still_open, .. } = Client::new().await;
    let url = format!("{}/api/v2.0/companies", server.url());
    drop(server);
    assert!(!http.get(url).send().await.is_ok_and(|reply| reply.status().is_success()));
}
