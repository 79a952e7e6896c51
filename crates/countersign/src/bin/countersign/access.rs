//! Ways in and keys: sign-in links, API tokens, stored secrets and delegated sign-ins.

use std::io::{IsTerminal, read_to_string, stdin};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use countersign::server::PublicUrl;
use countersign::{Scope, SecretSource};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

use crate::cli::{As, Global};
use crate::screen::{self, print, say};
use crate::serve::USUAL_URL;

#[derive(Subcommand)]
pub enum Command {
    /// Print a link that signs a user in once, and lets them choose a password
    Link {
        #[arg(id = "holder", value_name = "USER")]
        user: String,
        /// The address that people open
        #[arg(long, env = "COUNTERSIGN_URL", default_value = USUAL_URL)]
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
    /// Print a new API token
    Token {
        #[arg(id = "holder", value_name = "USER")]
        holder: String,
        /// run, approve, admin, metrics or mcp
        #[arg(long = "scope", value_delimiter = ',', default_value = "run", value_name = "SCOPES")]
        scopes: Vec<Scope>,
        /// What it is for
        #[arg(long, default_value = "", hide_default_value = true)]
        label: String,
        #[command(flatten)]
        by: As,
    },
    /// List API tokens, or revoke one
    Tokens {
        #[arg(long, value_name = "ID")]
        revoke: Option<String>,
        #[command(flatten)]
        by: As,
    },
    /// Keep a user's refresh token, read from standard input, for a delegated connection
    Connect {
        connection: String,
        #[command(flatten)]
        user: As,
    },
}

pub async fn run(global: &Global, command: Command) -> Result<()> {
    match command {
        Command::Link { user, url, by } => {
            let link = url.link(&global.open().await?.setup(&by.author()).issue_link(&user).await?);
            print(global, &json!({"link": link}), |_| say!("{link}"))
        }
        Command::Token { holder, scopes, label, by } => {
            let token = global
                .open()
                .await?
                .maintenance(&by.author())
                .issue_token(&holder, &label, &scopes)
                .await?;
            Ok(say!("{}", token.expose_secret())?)
        }
        Command::Tokens { revoke, by } => tokens(global, revoke, &by.author()).await,
        Command::Secret { name, remove: true, by } => {
            Ok(global.open_even_empty().await?.setup(&by.author()).remove_secret(&name).await?)
        }
        Command::Secret { name, remove: false, by } => {
            let setup = global.open_even_empty().await?.setup(&by.author());
            setup.set_secret(&name, piped_secret()?).await?;
            if setup.secret_source(&name).await? == SecretSource::Environment {
                screen::warn(format!(
                    "{name} is stored, but wherever the environment has it too, as here, that \
                     value is used."
                ));
            }
            Ok(())
        }
        Command::Connect { connection, user } => {
            let runtime = global.open().await?;
            let user = user.resolve(&runtime).await?;
            runtime.account(&user).connect(&connection, piped_secret()?).await?;
            Ok(say!("{user} is connected to {connection}.")?)
        }
    }
}

fn piped_secret() -> Result<SecretString> {
    const HOW: &str = "pipe it in, or add `< FILE`";
    ensure!(!stdin().is_terminal(), "a typed secret would stay on the screen; {HOW}");
    let secret = read_to_string(stdin()).context("cannot read the secret")?;
    ensure!(!secret.trim().is_empty(), "there is no secret on standard input; {HOW}");
    Ok(secret.trim().into())
}

async fn tokens(global: &Global, revoke: Option<String>, by: &str) -> Result<()> {
    let maintenance = global.open().await?.maintenance(by);
    if let Some(id) = revoke {
        maintenance.revoke_token(&id).await?;
    }
    print(global, &maintenance.tokens().await?, |tokens| {
        let rows = tokens.iter().map(|it| {
            [
                it.id.clone(),
                it.holder.clone(),
                it.label.clone(),
                it.scopes.join(","),
                format!("{:.0}", it.created),
            ]
        });
        screen::grid(["id", "user", "label", "scopes", "created"], rows)
    })
}
