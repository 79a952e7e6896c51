//! `link` and `secret`.

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use countersign::SecretSource;
use countersign::server::PublicUrl;

use crate::cli::{As, Global};
use crate::screen::{self, say};

#[derive(Subcommand)]
pub enum Command {
    /// Print a link that signs a user in once, and lets them choose a password
    Link {
        #[arg(id = "holder", value_name = "USER")]
        user: String,
        /// The address that people open
        #[arg(long, env = "COUNTERSIGN_URL", default_value = "http://127.0.0.1:8787")]
        url: PublicUrl,
        #[command(flatten)]
        by: As,
    },
    /// Store a key or a client secret from standard input, encrypted
    Secret {
        /// As the configuration names it, such as OPENAI_API_KEY
        name: String,
        /// Remove it from the store
        #[arg(long)]
        remove: bool,
        #[command(flatten)]
        by: As,
    },
}

pub async fn run(global: &Global, command: Command) -> Result<()> {
    let runtime = global.open().await?;
    match command {
        Command::Link { user, url, by } => {
            let link = url.link(&runtime.issue_link(&by.author(), &user).await?);
            if global.json {
                say!("{}", serde_json::json!({ "link": link }))?
            } else {
                say!("{link}")?
            }
        }
        Command::Secret { name, remove: true, by } => {
            runtime.remove_secret(&by.author(), &name).await?
        }
        Command::Secret { name, remove: false, by } => {
            ensure!(
                !std::io::stdin().is_terminal(),
                "a typed secret would stay on the screen; pipe it in, or add `< FILE`"
            );
            let secret =
                std::io::read_to_string(std::io::stdin()).context("cannot read the secret")?;
            runtime.set_secret(&by.author(), &name, secret.into()).await?;
            if runtime.secret_source(&name).await? == SecretSource::Environment {
                screen::warn(format!(
                    "{name} is stored, but wherever the environment has it too, as here, that value is used."
                ));
            }
        }
    }
    Ok(())
}
