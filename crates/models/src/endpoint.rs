//! Where a provider is and how to sign in to it.

use std::time::Duration;

use countersign_config::{Provider, ProviderKind};
use countersign_journal::Usage;
use countersign_outbound::client;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};

use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::ModelError;
use crate::entra::Entra;
use crate::fault::{Fault, Kind};

/// Of a server's own words in an error, which may be a whole page.
const LONGEST_DETAIL: usize = 400;

pub struct Endpoint {
    provider: String,
    pub base: Url,
    pub http: reqwest::Client,
    key: Option<Key>,
    pub entra: Option<Entra>,
}

pub struct Key {
    variable: String,
    pub value: SecretString,
}

impl Endpoint {
    /// `idle` is the longest silence to wait through.
    pub fn new(
        name: &str,
        provider: &Provider,
        secret: Option<SecretString>,
        idle: Duration,
    ) -> Result<Self, ModelError> {
        Self::build(name, provider, secret, idle)
            .map_err(|problem| ModelError::Configuration { provider: name.to_owned(), problem })
    }

    fn build(
        name: &str,
        provider: &Provider,
        secret: Option<SecretString>,
        idle: Duration,
    ) -> Result<Self, String> {
        let base = base(provider)?;
        let entra =
            provider.entra.as_ref().map(|app| Entra::new(app, secret.as_ref())).transpose()?;
        let variable = key_variable(provider).filter(|_| entra.is_none());
        let key = variable
            .map(|variable| Key::new("api_key_env", variable, secret.as_ref()))
            .transpose()?;
        let headers = headers(provider.kind, key.as_ref())?;
        let http = client(&base, |builder| builder.default_headers(headers).read_timeout(idle))?;
        Ok(Self { provider: name.to_owned(), base, http, key, entra })
    }

    /// Every failure of a request leaves the crate through here, which takes the key out of it.
    pub fn explain(&self, Fault { kind, mut detail, .. }: Fault, usage: Usage) -> ModelError {
        if let Some(key) = &self.key {
            detail = detail.replace(key.value.expose_secret(), "[key]");
        }
        let words = detail.split(|c: char| c.is_whitespace() || c.is_control());
        let mut detail = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        if detail.len() > LONGEST_DETAIL {
            detail.replace_range(detail.floor_char_boundary(LONGEST_DETAIL).., "…");
        }
        let provider = self.provider.clone();
        // Without the query, where some gateways take a secret.
        let endpoint = self.base[..url::Position::AfterPath].trim_end_matches('/').to_owned();
        match kind {
            Kind::Unreachable => ModelError::Unreachable { provider, endpoint, detail },
            Kind::Setup(advice) => {
                ModelError::Configuration { provider, problem: format!("{advice} ({detail})") }
            }
            Kind::Authentication => {
                let variable = self.key.as_ref().map(|key| key.variable.clone());
                ModelError::Authentication { provider, variable, detail }
            }
            Kind::Quota => ModelError::Quota { provider, detail },
            Kind::RateLimit => ModelError::RateLimit { provider, detail },
            Kind::Unavailable => ModelError::Unavailable { provider, endpoint, detail },
            Kind::ContextOverflow => ModelError::ContextOverflow { provider, detail },
            Kind::Picture => ModelError::Picture { provider, detail },
            Kind::Rejected => ModelError::Rejected { provider, endpoint, detail },
            Kind::Broken => ModelError::Broken { provider, endpoint, detail },
            Kind::Truncated => ModelError::Truncated { provider, usage },
            Kind::Filtered => ModelError::Filtered { provider, detail },
        }
    }
}

fn base(provider: &Provider) -> Result<Url, String> {
    let endpoint = match (provider.endpoint.as_deref(), provider.kind) {
        (Some(endpoint), _) => endpoint,
        (None, ProviderKind::Openai) => "https://api.openai.com/v1",
        (None, ProviderKind::Anthropic) => "https://api.anthropic.com",
        (None, ProviderKind::Gemini) => "https://generativelanguage.googleapis.com",
        (None, ProviderKind::Ollama) => "http://127.0.0.1:11434",
        (None, _) => return Err("its `kind` needs an `endpoint`".to_owned()),
    };
    let mut url = Url::parse(endpoint)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("its `endpoint` must be a URL that starts with http:// or https://")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("its `endpoint` must not hold a user or password; use `api_key_env`".to_owned());
    }
    // Each vendor's documentation gives its address both with and without these endings.
    let path = url.path().trim_end_matches('/');
    let path = match provider.kind {
        ProviderKind::AzureOpenai => {
            format!("{}/openai", path.trim_end_matches("/v1").trim_end_matches("/openai"))
        }
        ProviderKind::Anthropic | ProviderKind::Ollama if !path.ends_with("/v1") => {
            format!("{path}/v1")
        }
        ProviderKind::Gemini if !path.contains("/v1") => format!("{path}/v1beta"),
        _ => path.to_owned(),
    };
    url.set_path(&path);
    Ok(url)
}

/// The name of the provider's key or client secret, if it needs one.
pub fn secret_name(provider: &Provider) -> Option<&str> {
    provider.entra.as_ref().map(|app| &*app.client_secret_env).or_else(|| key_variable(provider))
}

/// A vendor's usual variable is never sent to somebody else's endpoint unasked.
fn key_variable(provider: &Provider) -> Option<&str> {
    provider.api_key_env.as_deref().or(match (provider.kind, &provider.endpoint) {
        (ProviderKind::AzureOpenai, _) => Some("AZURE_OPENAI_API_KEY"),
        (ProviderKind::Openai, None) => Some("OPENAI_API_KEY"),
        (ProviderKind::Anthropic, None) => Some("ANTHROPIC_API_KEY"),
        (ProviderKind::Gemini, None) => Some("GEMINI_API_KEY"),
        _ => None,
    })
}

impl Key {
    /// `setting` is the one that names the variable.
    pub fn new(
        setting: &str,
        variable: &str,
        value: Option<&SecretString>,
    ) -> Result<Self, String> {
        match value.map(|value| value.expose_secret().trim()) {
            Some(value) if !value.is_empty() => {
                Ok(Self { variable: variable.to_owned(), value: value.into() })
            }
            _ if looks_like_a_key(variable) => {
                Err(format!("`{setting}` takes the name of an environment variable, not a key"))
            }
            _ => Err(format!(
                "store its key as the secret {variable}, or set that environment variable"
            )),
        }
    }
}

/// A key pasted in place of its variable's name must not be repeated in an error.
fn looks_like_a_key(variable: &str) -> bool {
    variable.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        || (variable.len() >= 32 && variable.contains(char::is_lowercase))
}

fn headers(kind: ProviderKind, key: Option<&Key>) -> Result<HeaderMap, String> {
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    if kind == ProviderKind::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    if let Some(Key { variable, value }) = key {
        let (name, scheme) = match kind {
            ProviderKind::AzureOpenai => ("api-key", ""),
            ProviderKind::Anthropic => ("x-api-key", ""),
            ProviderKind::Gemini => ("x-goog-api-key", ""),
            _ => ("authorization", "Bearer "),
        };
        let mut value = HeaderValue::try_from(format!("{scheme}{}", value.expose_secret()))
            .map_err(|_| format!("the key in {variable} holds a control character"))?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}
