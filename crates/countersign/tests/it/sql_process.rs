//! Uploads and bulk writes through the real binary, which reads files in a process of its own and
//! can be killed.

use countersign::documents::{self, Format, MOST_BYTES};
use countersign_world::fixtures::{amount, made, price_rise, prices};
use countersign_world::http::{Api, Reply};
use countersign_world::{ANA, World, assert_has, soon};
use reqwest::Method;
use serde_json::{Value, json};

use crate::process::HasCli;

#[tokio::test]
async fn no_price_rises_twice_across_a_kill() {
    let (world, raised, call) = price_rise().await;
    let cli = world.cli().await;
    let (server, token) = (cli.serve().await, cli.token(ANA, "run,approve").await);
    let run =
        server.api(&token).post("agents/assistant/tools/write_many?wait=true", call).await.ok();
    let hold = world.sandbox.hold_writes();
    let approval = format!("approvals/{}", run["approvals"][0]["id"].as_str().unwrap());
    server.api(&token).post(&approval, json!({"decision": "approve"})).await.ok();
    soon(hold.reached()).await;
    server.kill().await;
    drop(hold);
    assert_ne!(prices(&world).await, raised);

    let server = cli.serve().await;
    let path = format!("runs/{}", run["id"].as_str().unwrap());
    server.api(&token).get(&format!("{path}/events")).await;
    let run = server.api(&token).get(&path).await.ok();
    assert_has(run["calls"][0]["text"].as_str().unwrap(), &["400 rows: 400 ok."]);
    assert_eq!(prices(&world).await, raised);
}

async fn hand_in(api: &Api, name_and_options: &str, bytes: impl Into<Vec<u8>>) -> Reply {
    Reply::to(
        api.request(Method::POST, &format!("files?name={name_and_options}")).body(bytes.into()),
    )
    .await
}

async fn call_on(api: &Api, file: &Value, verb: &str, arguments: Value) -> Value {
    let path =
        format!("agents/assistant/tools/{verb}?wait=true&files={}", file["id"].as_str().unwrap());
    api.post(&path, arguments).await.ok()["calls"][0].take()
}

#[tokio::test]
async fn the_server_reads_uploads_and_outlives_those_that_it_refuses() {
    let world = World::new().await;
    let sql = json!({"sql": "select number, unitPrice from items", "download": "xlsx"});
    let (_, workbook) = made(&world, &world.call("query_data", sql).await).await;
    let pdf =
        documents::letter("Bill", "Please pay **1.234,50 €** to Müller.", Format::Pdf).unwrap();
    let cli = world.cli().await;
    let server = cli.serve().await;
    let api = server.api(&cli.token(ANA, "run").await);

    for (name, whole) in [("cut.pdf", &pdf), ("cut.xlsx", &workbook)] {
        let refusal = hand_in(&api, name, &whole[..whole.len() / 2]).await.problem(422);
        assert_has(refusal, &["The file is damaged"]);
    }
    assert_has(
        hand_in(&api, "big.csv", vec![b'1'; MOST_BYTES + 1]).await.problem(413),
        &["20 MiB"],
    );

    let file = hand_in(&api, "bill.pdf", pdf).await.ok();
    let read = call_on(&api, &file, "read_file", json!({"path": "bill.pdf"})).await;
    assert_has(read["text"].as_str().unwrap(), &["Please pay 1.234,50 € to Müller."]);

    let file = hand_in(&api, "Items.xlsx", workbook).await.ok();
    assert_eq!(file["tables"], json!(["items_file"]));
    let sum = call_on(
        &api,
        &file,
        "query_data",
        json!({"sql": "select sum(unit_price) from items_file"}),
    )
    .await;
    assert_eq!(amount(&sum["table"]["rows"][0][0]), prices(&world).await.iter().sum());
}

#[tokio::test]
async fn an_ambiguous_date_column_is_named_and_not_guessed() {
    let world = World::new().await;
    let cli = world.cli().await;
    let server = cli.serve().await;
    let api = server.api(&cli.token(ANA, "run").await);
    let (csv, sql) = ("Booked,Amount\n01/02/2027,5\n", json!({"sql": "select booked from bank"}));
    let unsure = hand_in(&api, "bank.csv", csv).await.ok();
    assert_has(unsure["notes"].to_string(), &["booked", "01/02/2027", "a person chooses"]);
    assert_eq!(unsure["choices"][0]["readings"][0]["options"], json!({"date_order": "day-first"}));
    let refused = call_on(&api, &unsure, "query_data", sql.clone()).await;
    assert_has(refused["text"].to_string(), &["a person must choose"]);
    let told = hand_in(&api, "bank.csv&date_order=day-first", csv).await.ok();
    assert_eq!(
        call_on(&api, &told, "query_data", sql).await["table"]["rows"],
        json!([["2027-02-01"]])
    );
}
