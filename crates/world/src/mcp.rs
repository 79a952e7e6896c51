//! A client of `/mcp/assistant`.

use countersign_runtime::{Runtime, Scope};
use reqwest::RequestBuilder;
use secrecy::ExposeSecret;
use serde_json::Value;

use crate::company::HTTP;
use crate::http::Reply;
use crate::world::ANA;

#[derive(Clone)]
pub struct Mcp {
    pub origin: String,
    pub token: String,
}

impl Mcp {
    pub async fn held_by(&self, runtime: &Runtime, user: &str, scope: Scope) -> Self {
        let token = runtime.maintenance(ANA).issue_token(user, "", &[scope]).await.unwrap();
        Self { token: token.expose_secret().to_owned(), ..self.clone() }
    }

    pub fn request(&self, tool: &str, arguments: &str) -> RequestBuilder {
        let params = format!(r#"{{"name": "{tool}", "arguments": {arguments}}}"#);
        let id = fastrand::u32(..);
        HTTP.post(format!("{}/mcp/assistant", self.origin))
            .bearer_auth(&self.token)
            .header("Accept", "application/json, text/event-stream")
            .header("Content-Type", "application/json")
            .header("MCP-Protocol-Version", "2025-11-25")
            .body(format!(
                r#"{{"jsonrpc": "2.0", "id": {id}, "method": "tools/call", "params": {params}}}"#
            ))
    }

    pub async fn result(&self, tool: &str, arguments: &str) -> Value {
        Reply::to(self.request(tool, arguments)).await.ok()["result"].take()
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.result(tool, &arguments.to_string()).await["structuredContent"].take()
    }
}
