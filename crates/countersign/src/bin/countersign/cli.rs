//! The commands. Each one's arguments stand beside its code.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Parser, Subcommand};
use countersign::store::{self, Store};
use countersign::{Limits, Options, Runtime};
use etcetera::BaseStrategy;

use crate::screen::word;
use crate::{
    access, approvals, audit, chat, configure, demo, eval, inspect, log, mcp, run, sandbox, serve,
    upkeep, work, workloads,
};

/// AI agents that work in Microsoft Dynamics 365 Business Central under rules that code enforces.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Where the store is kept [default: the platform's data folder]
    #[arg(long, global = true, env = "COUNTERSIGN_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// A PostgreSQL database to use in place of SQLite
    #[arg(
        long,
        global = true,
        env = "COUNTERSIGN_DATABASE",
        value_name = "URL",
        hide_env_values = true
    )]
    pub database: Option<String>,
    /// How long after this process falls silent another takes its runs over
    #[arg(
        long,
        global = true,
        env = "COUNTERSIGN_LEASE",
        value_name = "SECONDS",
        default_value_t = store::LEASE.as_secs(),
        value_parser = clap::value_parser!(u64).range(1..=600)
    )]
    pub lease: u64,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(flatten)]
    pub log: log::Log,
}

#[derive(Subcommand)]
pub enum Command {
    /// Try it on a fictional company: sandbox, configuration and server in one
    Demo(Box<demo::Demo>),
    /// Ask an agent one thing
    Ask(run::Ask),
    /// Talk with an agent
    Chat(chat::Chat),
    /// Call one of an agent's verbs, with no model
    Call(run::Call),
    /// List and decide what waits for a person
    Approvals(approvals::Approvals),
    /// Make, process and follow workloads
    Workloads(workloads::Workloads),
    #[command(flatten)]
    Work(work::Command),
    /// Serve the web app and the HTTP API
    Serve(serve::Listen),
    /// Serve an agent's tools to an MCP client, on standard input and output
    Mcp(mcp::Mcp),
    #[command(flatten)]
    Access(access::Command),
    /// Play scenarios on a fresh sandbox, and grade what the agents did
    Eval(Box<eval::Eval>),
    /// Serve a practice company that speaks Business Central's API
    Sandbox(sandbox::Sandbox),
    #[command(flatten)]
    Configure(configure::Command),
    #[command(flatten)]
    Inspect(inspect::Command),
    /// Verify and export the record of what happened
    #[command(subcommand)]
    Audit(audit::Command),
    #[command(flatten)]
    Upkeep(upkeep::Command),
    /// The child process in which an upload is read
    #[command(hide = true)]
    ReadUpload,
}

impl Global {
    pub fn folder(&self) -> Result<PathBuf> {
        if let Some(folder) = &self.data {
            return Ok(folder.clone());
        }
        let platform = etcetera::base_strategy::choose_native_strategy()
            .context("there is no home folder; give --data")?;
        Ok(platform.data_dir().join("countersign"))
    }

    /// How a command begins that is printed for a person to run on the same store. A database's
    /// address is left out, since it may hold a password.
    pub fn program(&self) -> String {
        match &self.data {
            Some(folder) => format!("countersign --data {}", word(&folder.to_string_lossy())),
            None => "countersign".to_owned(),
        }
    }

    /// Refuses an empty store, which is what a wrong `--data` gives: an answer from it, such as
    /// that the chain is intact or that nothing waits, would mislead.
    pub async fn open(&self) -> Result<Runtime> {
        let runtime = self.open_even_empty().await?;
        if !runtime.is_configured().await? {
            let place = match self.database {
                Some(_) => "that database".to_owned(),
                None => self.folder()?.display().to_string(),
            };
            bail!(
                "Nothing is configured yet in {place}. If your store is elsewhere, give --data or \
                 --database. To set this one up, run `countersign serve` and open its link, or \
                 `countersign init DIR` and then `countersign apply DIR`."
            );
        }
        Ok(runtime)
    }

    pub async fn open_even_empty(&self) -> Result<Runtime> {
        self.open_within(Limits::default()).await
    }

    pub async fn open_within(&self, limits: Limits) -> Result<Runtime> {
        let secret_key = std::env::var("COUNTERSIGN_SECRET_KEY").ok().map(Into::into);
        let store = Store::open(store::Options {
            folder: self.folder()?,
            database: self.database.clone(),
            secret_key,
            lease: std::time::Duration::from_secs(self.lease),
            clock: store::Clock::default(),
        })
        .await?;
        let mut options = Options::default().with_scenarios(countersign::demo::scenarios()?);
        options.limits = limits;
        options.upload_reader = std::env::current_exe().ok();
        Ok(Runtime::new(store, options))
    }
}

#[derive(Args, Clone, Default)]
pub struct As {
    /// The user to act as [default: the only user, or the only administrator]
    #[arg(long = "as", env = "COUNTERSIGN_USER", value_name = "USER", global = true)]
    pub user: Option<String>,
}

impl As {
    pub async fn resolve(&self, runtime: &Runtime) -> Result<String> {
        if let Some(user) = &self.user {
            runtime.account(user).profile().await?;
            return Ok(user.clone());
        }
        let (_, config) = runtime.configuration().await?;
        let users = &config.users;
        let likely: Vec<&str> = match users.len() {
            1 => users.keys().map(String::as_str).collect(),
            _ => config.administrators().collect(),
        };
        if let [only] = likely[..] {
            return Ok(only.to_owned());
        }
        ensure!(!users.is_empty(), "the configuration has no user; add one under `users`");
        let names: Vec<&str> = users.keys().map(String::as_str).collect();
        bail!("say who you are with --as: {}", names.join(", "))
    }

    /// Who to record for an administrator's act. Whoever can open the store is one.
    pub fn author(&self) -> String {
        let account = || {
            std::env::var("USER")
                .or_else(|_| std::env::var("USERNAME"))
                .unwrap_or_else(|_| "someone".to_owned())
        };
        self.user.clone().unwrap_or_else(|| format!("{} at the command line", account()))
    }
}

#[derive(Args, Clone, Default)]
pub struct Who {
    /// The agent [default: the general one]
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    #[command(flatten)]
    pub user: As,
}
