//! The demo: a fictional company in the sandbox, agents set up for it, and example requests.

mod agents;
mod samples;
mod scenarios;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::str::FromStr;
use std::{env, fmt, io};

use countersign_config::{Config, Provider, ProviderKind};
use countersign_models::Scripted;
use countersign_runtime::{Error, Runtime};
use countersign_sandbox::{Sandbox, SandboxError, Server};
use serde::Deserialize;
use serde::de::IntoDeserializer;

pub(crate) use self::samples::sample;
pub use self::samples::{Attachment, samples};
pub(crate) use self::scenarios::shipped;
pub use self::scenarios::{Example, examples, scenarios};
use crate::eval::EvalError;

/// The fictional accountant who uses the demo.
pub const USER: &str = "accountant";

const AUTHOR: &str = "demo";
const PROVIDER: &str = "main";
const CONNECTION: &str = "sandbox";

/// The requests that `demo --tour` plays.
pub const TOUR: [&str; 2] = [
    "Which customers have exceeded their credit limit?",
    "Create a journal entry debiting account 6100 for $500, Office Supplies",
];

#[derive(Debug, thiserror::Error)]
pub enum DemoError {
    #[error(
        "This store holds a configuration of your own, which the demo would replace. Give the demo another --data folder."
    )]
    NotDemo,
    #[error(transparent)]
    Runtime(#[from] Error),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("the sandbox cannot listen: {0}")]
    Listen(#[from] io::Error),
    #[error("{0}")]
    Sample(String),
    #[error(transparent)]
    Scenario(#[from] EvalError),
}

/// Which model answers, written `KIND:NAME`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelChoice {
    pub provider: Provider,
    pub name: String,
    /// The environment variable whose presence chose it.
    chosen_by: Option<&'static str>,
}

impl ModelChoice {
    pub fn scripted() -> Self {
        Self {
            provider: Provider::new(ProviderKind::Scripted),
            name: Scripted::MODEL.to_owned(),
            chosen_by: None,
        }
    }

    /// That of the first provider whose key is in the environment, or else the scripted one.
    pub fn from_environment() -> Self {
        let keyed = [
            ("ANTHROPIC_API_KEY", ProviderKind::Anthropic, "claude-sonnet-4-6"),
            ("OPENAI_API_KEY", ProviderKind::Openai, "gpt-5.4"),
            ("GEMINI_API_KEY", ProviderKind::Gemini, "gemini-flash-latest"),
        ];
        let found = keyed
            .into_iter()
            .find(|(variable, ..)| env::var_os(variable).is_some_and(|key| !key.is_empty()));
        found.map_or_else(Self::scripted, |(variable, kind, name)| Self {
            provider: Provider::new(kind),
            name: name.to_owned(),
            chosen_by: Some(variable),
        })
    }

    pub fn is_scripted(&self) -> bool {
        self.provider.kind == ProviderKind::Scripted
    }
}

impl FromStr for ModelChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, name) = text.split_once(':').unwrap_or((text, ""));
        let kind = ProviderKind::deserialize(kind.into_deserializer())
            .map_err(|error: serde::de::value::Error| error.to_string())?;
        match (kind, name) {
            (ProviderKind::Scripted, _) => Ok(Self::scripted()),
            (_, "") => Err("write it as KIND:NAME, such as ollama:qwen3".to_owned()),
            _ => Ok(Self { provider: Provider::new(kind), name: name.to_owned(), chosen_by: None }),
        }
    }
}

impl fmt::Display for ModelChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.chosen_by {
            _ if self.is_scripted() => {
                f.write_str("scripted. No AI is connected: it plays example requests on live data")
            }
            Some(variable) => write!(f, "{}, because {variable} is set", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// The demo's configuration, for a sandbox at `url`.
pub fn configuration(url: &str, model: &ModelChoice) -> Result<Config, Error> {
    let mut config = agents::assemble()?;
    point(&mut config, url, model);
    Ok(config)
}

fn point(config: &mut Config, url: &str, model: &ModelChoice) {
    if let Some(connection) = config.connections.get_mut(CONNECTION) {
        connection.url = url.to_owned();
    }
    config.providers.insert(PROVIDER.to_owned(), model.provider.clone());
    let aliases = config.models.values_mut();
    for alias in aliases.filter(|it| it.provider.as_deref().is_none_or(|name| name == PROVIDER)) {
        alias.model.clone_from(&model.name);
    }
}

/// Starts the sandbox, kept in `folder` if one is given, and configures `runtime` for it. What
/// has been changed in an earlier demo's configuration stays. The sandbox stops when the
/// returned server is dropped.
pub async fn start(
    runtime: &Runtime,
    folder: Option<&Path>,
    model: &ModelChoice,
) -> Result<Server, DemoError> {
    let (version, mut config) = runtime.configuration().await?;
    if version > 0 && runtime.setup(AUTHOR).version(1).await?.author != AUTHOR {
        return Err(DemoError::NotDemo);
    }
    let sandbox = Sandbox::open(countersign_sandbox::Options {
        folder: folder.map(Path::to_owned),
        ..Default::default()
    })?;
    // The same address as last time spares the history a version.
    let url = config.connections.get(CONNECTION).map(|connection| connection.url.as_str());
    let last = url
        .and_then(|url| url.split('/').nth(2)?.parse().ok())
        .filter(|it: &SocketAddr| it.ip().is_loopback());
    let any = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
    let server = match sandbox.serve(last.unwrap_or(any)).await {
        Ok(server) => server,
        Err(_) => sandbox.serve(any).await?,
    };
    if version == 0 {
        config = configuration(server.url(), model)?;
    }
    point(&mut config, server.url(), model);
    runtime.apply(AUTHOR, &config, Some(version)).await?;
    Ok(server)
}
