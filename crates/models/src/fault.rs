//! What went wrong in one attempt, read from any provider's way of saying so.

use std::error::Error;
use std::time::Duration;

use countersign_outbound::root_cause;
use reqwest::StatusCode;
use serde_json::Value;

#[derive(Debug)]
pub struct Fault {
    pub kind: Kind,
    /// May quote the server, and so may quote the key.
    pub detail: String,
    /// The pause that the error's body asks for.
    pub wait: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A setting of the provider or of its server is wrong, and this says what to do.
    Setup(&'static str),
    Unreachable,
    Authentication,
    Quota,
    RateLimit,
    Unavailable,
    ContextOverflow,
    Rejected,
    Picture,
    Broken,
    Truncated,
    Filtered,
}

/// Providers give these causes no status of their own, only a code or a wording.
const CAUSES: &[(&str, Kind)] = &[
    ("insufficient_quota", Kind::Quota),
    ("billing_error", Kind::Quota),
    ("credit balance is too low", Kind::Quota),
    ("context_length_exceeded", Kind::ContextOverflow),
    ("exceed_context_size_error", Kind::ContextOverflow),
    ("request_too_large", Kind::ContextOverflow),
    ("maximum context length", Kind::ContextOverflow),
    ("prompt is too long", Kind::ContextOverflow),
    ("exceed context limit", Kind::ContextOverflow),
    ("exceeds the maximum number of tokens", Kind::ContextOverflow),
    ("content_filter", Kind::Filtered),
    ("api key not valid", Kind::Authentication),
    ("requires --jinja", Kind::Setup("start llama-server with `--jinja`, so that it takes tools")),
    (
        "--enable-auto-tool-choice",
        Kind::Setup("start vLLM with `--enable-auto-tool-choice` and `--tool-call-parser`"),
    ),
    ("does not support tools", Kind::Setup("give the agent a model that can call tools")),
    ("try pulling it first", Kind::Setup("fetch the agent's model with `ollama pull`")),
    (
        "tools with reasoning_effort",
        Kind::Setup("for this model, set `reasoning_effort: none`, or use `kind: openai`"),
    ),
];

/// How servers word their refusal of a picture or a PDF.
const PICTURE_WORDS: &[&str] = &[
    "image",
    "multimodal",
    "pdf",
    "file_data",
    "content[].type",
    "content type",
    "invalid message format",
];

/// Stands in for the status where an error arrives inside a 200.
const CODES: &[(&str, Kind)] = &[
    ("rate_limit", Kind::RateLimit),
    ("authentication_error", Kind::Authentication),
    ("permission_error", Kind::Authentication),
    ("invalid_", Kind::Rejected),
];

impl Fault {
    pub fn new(kind: Kind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), wait: None }
    }

    pub fn cut() -> Self {
        Self::new(Kind::Broken, "it stopped before its end")
    }

    pub fn caused_by(kind: Kind, error: &dyn Error) -> Self {
        Self::new(kind, root_cause(error))
    }

    /// A response whose status is not a success.
    pub fn refused(status: StatusCode, body: &[u8]) -> Self {
        let body = serde_json::from_slice(body)
            .unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body)));
        let mut fault = Self::classify(Some(status.as_u16().into()), &body);
        if status.is_redirection() {
            fault.detail = "a redirect, which is not followed".to_owned();
        }
        let separator = if fault.detail.is_empty() { "" } else { ": " };
        fault.detail = format!("HTTP {}{separator}{}", status.as_u16(), fault.detail);
        fault
    }

    /// An error inside a response that began well.
    pub fn reported(error: &Value) -> Self {
        Self::classify(None, error)
    }

    /// For a request that holds pictures.
    pub fn blaming_pictures(mut self) -> Self {
        let said = self.detail.to_lowercase();
        if matches!(self.kind, Kind::Rejected | Kind::Unavailable)
            && PICTURE_WORDS.iter().any(|words| said.contains(words))
        {
            self.kind = Kind::Picture;
        }
        self
    }

    fn classify(status: Option<u64>, body: &Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").unwrap_or(body);
        let text = |key: &str| error[key].as_str().unwrap_or_default();
        let message = [error, &error["message"], &error["detail"]]
            .into_iter()
            .find_map(Value::as_str)
            .map_or_else(|| error.to_string(), str::to_owned);
        let said = format!("{} {} {message}", text("code"), text("type")).to_lowercase();
        let find = |table: &[(&str, Kind)]| {
            table.iter().find(|(words, _)| said.contains(words)).map(|&(_, kind)| kind)
        };
        let kind = find(CAUSES)
            .or_else(|| status.or(error["code"].as_u64()).map(Kind::of_status))
            .or_else(|| find(CODES))
            .unwrap_or(Kind::Unavailable);
        let details = error["details"].as_array().into_iter().flatten();
        let wait = details
            .filter_map(|detail| detail["retryDelay"].as_str()?.parse().ok())
            .find_map(|delay: jiff::SignedDuration| delay.try_into().ok());
        Self { kind, detail: message, wait }
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() {
            return Self::cut();
        }
        Self::new(Kind::Broken, format!("unexpected JSON: {error}"))
    }
}

impl Kind {
    fn of_status(status: u64) -> Self {
        match status {
            401 | 403 => Self::Authentication,
            402 => Self::Quota,
            413 => Self::ContextOverflow,
            429 => Self::RateLimit,
            408 | 409 | 500.. => Self::Unavailable,
            _ => Self::Rejected,
        }
    }

    /// The same request may succeed a moment later.
    pub fn is_passing(self) -> bool {
        matches!(self, Self::Unreachable | Self::RateLimit | Self::Unavailable | Self::Broken)
    }
}
