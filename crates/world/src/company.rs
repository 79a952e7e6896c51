//! A company of the sandbox, read and changed over HTTP as another of its users would.

use std::sync::LazyLock;

use reqwest::{Client, ClientBuilder, Method};
use serde_json::Value;

/// Each test has a Tokio runtime of its own, so no connection may be kept for the next.
pub static HTTP: LazyLock<Client> = LazyLock::new(|| {
    let builder = ClientBuilder::new().no_proxy().tls_certs_only([]);
    builder.pool_max_idle_per_host(0).build().unwrap()
});

pub struct Company {
    root: String,
    name: String,
}

impl Company {
    pub fn new(root: &str, name: &str) -> Self {
        Self { root: root.to_owned(), name: name.to_owned() }
    }

    /// `path` follows the company in API v2.0: `customers?$filter=number eq 'C10000'`.
    pub async fn list(&self, path: &str) -> Vec<Value> {
        let mut page = self.send(Method::GET, path, None).await;
        serde_json::from_value(page["value"].take()).unwrap()
    }

    /// The one record of `set` that matches `filter`.
    pub async fn one(&self, set: &str, filter: &str) -> Value {
        let mut records = self.list(&format!("{set}?$filter={filter}")).await;
        assert_eq!(records.len(), 1, "{set} where {filter}: {records:?}");
        records.remove(0)
    }

    /// The path of the record with this number, such as `customers(ID)`.
    pub async fn path(&self, set: &str, number: &str) -> String {
        let field = if set == "journals" { "code" } else { "number" };
        let record = self.one(set, &format!("{field} eq '{number}'")).await;
        format!("{set}({})", record["id"].as_str().unwrap())
    }

    /// The lines of the journal that `world.yaml` pins the agent to.
    pub async fn journal_lines(&self) -> Vec<Value> {
        self.list(&format!("{}/journalLines", self.path("journals", "AGENT").await)).await
    }

    pub async fn create(&self, path: &str, record: Value) -> Value {
        self.send(Method::POST, path, Some(record)).await
    }

    pub async fn modify(&self, set: &str, number: &str, values: Value) -> Value {
        self.send(Method::PATCH, &self.path(set, number).await, Some(values)).await
    }

    pub async fn send(&self, method: Method, path: &str, body: Option<Value>) -> Value {
        let mut request = HTTP.request(method, format!("{}/api/v2.0/{path}", self.root));
        request = request.query(&[("company", &self.name)]).header("If-Match", "*");
        if let Some(body) = body {
            request = request.json(&body);
        }
        let response = request.send().await.unwrap();
        let (status, text) = (response.status(), response.text().await.unwrap());
        assert!(status.is_success(), "{path}: {status} {text}");
        serde_json::from_str(&text).unwrap_or_default()
    }
}
