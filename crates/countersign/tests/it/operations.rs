//! Running the product: each test uses the real binary, on SQLite and, under `.ci/postgres`, on
//! PostgreSQL.

mod backup;
mod examples;
mod limits;
mod manual;
mod mistakes;
mod retention;
mod shutdown;
mod watching;

use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::database::Postgres;
use crate::world::{Setup, World};

const ALLOWED: &str =
    "tool_configurations: {books: {tools: {journalLines: {allow_create: allowed}}}}";
const CREATE: &str = "agents/assistant/tools/create_record";

/// `None` is SQLite.
async fn engines() -> Vec<Option<Postgres>> {
    [None].into_iter().chain(Postgres::fresh().await.map(Some)).collect()
}

async fn worlds(yaml: &str) -> Vec<World> {
    let mut worlds = Vec::new();
    for postgres in engines().await {
        worlds.push(World::start(Setup { yaml, postgres, ..Setup::default() }).await);
    }
    worlds
}

/// The arguments that create a journal line.
fn line(description: &str) -> Value {
    let values = json!({"accountNumber": "6100", "amount": "7.25", "description": description});
    json!({"tool": "journalLines", "values": values})
}

fn id(of: &Value) -> &str {
    of["id"].as_str().unwrap_or_else(|| panic!("{of}"))
}

/// Gives the assistant a provider that never answers, for as long as the listener lives.
async fn silence(world: &World) -> TcpListener {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}/v1", listener.local_addr().unwrap());
    let silent = json!({
        "providers": {"silent": {"kind": "openai-compatible", "endpoint": endpoint}},
        "agents": {"assistant": {"provider": "silent"}},
    });
    world.configure(&silent.to_string()).await;
    listener
}

#[tokio::test]
async fn a_newer_database_is_refused() {
    for world in worlds("").await {
        let cli = world.cli().await;
        world.tamper("INSERT INTO migrations (version) VALUES (99)").await;
        let refusal = cli.fails(&["serve", "--listen", "127.0.0.1:0"]).await;
        crate::world::assert_has(refusal, &["schema version 99", "upgrade Countersign"]);
    }
}
