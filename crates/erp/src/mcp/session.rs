//! One short connection to an MCP server, in whichever version of the protocol it speaks.

use std::error::Error;

use countersign_config as config;
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::{Vault, connection};

const MOST_REPLY_BYTES: usize = 4 << 20;

/// It declares no capability, so the server can ask nothing of the model or of a person.
pub struct Session {
    pub client: RunningService<RoleClient, ClientConfig>,
    token: Option<SecretString>,
}

impl Session {
    /// The error holds none of the server's own words, so the model may read it.
    pub async fn open(tool: &config::ToolSettings, vault: &dyn Vault) -> Result<Self, String> {
        let url = tool.url.as_deref().and_then(|url| Url::parse(url).ok());
        let url = url.ok_or("it has no `url`")?;
        let token = match &tool.token_env {
            Some(name) => Some(vault.secret(name).await?.ok_or_else(|| {
                format!("{name} is neither an environment variable nor a stored secret")
            })?),
            None => None,
        };
        let mut settings = StreamableHttpClientTransportConfig::with_uri(url.as_str())
            .max_json_response_size(MOST_REPLY_BYTES)
            .max_sse_event_size(MOST_REPLY_BYTES)
            // Recovering a session would send the call a second time.
            .reinit_on_expired_session(false);
        settings.auth_header = token.as_ref().map(|token| token.expose_secret().to_owned());
        let transport =
            StreamableHttpClientTransport::with_client(connection::client(&url)?, settings);
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::V_2025_11_25),
        };
        let own = Implementation::new("countersign", env!("CARGO_PKG_VERSION"));
        let client = ClientConfig::new(ClientCapabilities::default(), own);
        let client = client.serve_with_lifecycle(transport, lifecycle).await;
        Ok(Self { client: client.map_err(|error| refusal(&error))?, token })
    }

    /// A server may quote the request's headers.
    pub fn without_token(&self, text: &str) -> String {
        match &self.token {
            Some(token) => text.replace(token.expose_secret(), "[token]"),
            None => text.to_owned(),
        }
    }

    /// Fit for the model, like the error of [`Self::open`].
    pub fn cause(&self, error: &rmcp::ServiceError) -> String {
        network_cause(error).unwrap_or_else(|| "it gave no list of tools".to_owned())
    }
}

fn refusal(error: &ClientInitializeError) -> String {
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => refusal(fallback),
        _ if error.is_authorization_required() => "it demands a valid token".to_owned(),
        ClientInitializeError::TransportError { error, .. }
            if let Some(cause) = network_cause(error) =>
        {
            cause
        }
        _ => "it refused, or does not speak MCP over streamable HTTP".to_owned(),
    }
}

/// The operating system's or TLS's words for what went wrong.
fn network_cause(error: &(dyn Error + 'static)) -> Option<String> {
    type Http = rmcp::transport::streamable_http_client::StreamableHttpError<reqwest::Error>;

    match causes(error).find_map(|cause| cause.downcast_ref::<Http>())? {
        Http::Client(error) if error.is_connect() => causes(error).last().map(ToString::to_string),
        _ => None,
    }
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| (*error).source())
}
