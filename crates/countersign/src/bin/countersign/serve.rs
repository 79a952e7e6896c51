//! `serve`, `sandbox` and `demo`.

use std::io::IsTerminal;
use std::net::{Ipv4Addr, SocketAddr};
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use countersign::demo::{self, ModelChoice};
use countersign::journal::RunStatus;
use countersign::sandbox::{Credentials, Quirk};
use countersign::server::PublicUrl;
use countersign::{Ask, Choice, DirectCall, Runtime, Scope, server};
use secrecy::ExposeSecret;
use tokio::net::TcpListener;

use crate::chat::Talk;
use crate::cli::{As, Global};
use crate::screen::{self, put, say};
use crate::serving::{Limits, stopped};
use crate::session::Session;

#[derive(Args)]
pub struct Listen {
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8787")]
    listen: SocketAddr,
    /// A name by which the server is reached, besides localhost and its addresses
    #[arg(long = "host", value_name = "NAME")]
    hosts: Vec<String>,
    /// The address that people open, where a proxy stands in front; https makes cookies secure
    #[arg(long, env = "COUNTERSIGN_URL", value_name = "URL")]
    url: Option<PublicUrl>,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Args)]
pub struct Sandbox {
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7048")]
    listen: SocketAddr,
    /// Give it at least this many general ledger entries
    #[arg(long, value_name = "N", default_value_t = 0)]
    scale: usize,
    /// Misbehave as real servers have; may be given several times
    #[arg(long = "quirk", value_name = "NAME", long_help = quirks())]
    quirks: Vec<Quirk>,
    /// Demand sign-in, with `sandbox` as both user or client id and secret
    #[arg(long)]
    sign_in: bool,
}

#[derive(Args)]
pub struct Demo {
    #[command(flatten)]
    listen: Listen,
    /// Such as ollama:qwen3 [default: by the provider key in the environment, or else scripted]
    #[arg(long, value_name = "KIND:NAME")]
    model: Option<ModelChoice>,
    /// The provider's address, where its kind has no public one
    #[arg(long, value_name = "URL", requires = "model")]
    endpoint: Option<String>,
    /// The environment variable that holds the key for --endpoint
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    api_key_env: Option<String>,
    /// Play two requests in the terminal, and exit
    #[arg(long, conflicts_with = "chat")]
    tour: bool,
    /// Chat in the terminal instead of serving
    #[arg(long)]
    chat: bool,
}

fn quirks() -> String {
    let quirks = Quirk::ALL.map(|quirk| format!("\n  {quirk}: {}", quirk.description()));
    format!("Misbehave as real servers have; may be given several times:{}", quirks.concat())
}

fn cannot_listen(address: SocketAddr) -> String {
    format!("cannot listen on {address}; choose another address with --listen")
}

impl Listen {
    /// Prints the first line of output, and returns the listener with the URL that people open.
    async fn bind(&self) -> Result<(TcpListener, PublicUrl)> {
        let listener =
            TcpListener::bind(self.listen).await.with_context(|| cannot_listen(self.listen))?;
        let mut address = listener.local_addr()?;
        say!("listening on http://{address}")?;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let own = format!("http://{address}").parse().map_err(anyhow::Error::msg)?;
        Ok((listener, self.url.clone().unwrap_or(own)))
    }

    async fn serve(
        self,
        listener: TcpListener,
        runtime: Runtime,
        examples: Vec<demo::Example>,
    ) -> Result<()> {
        let offered = |demo::Example { request, agent, files }| server::Example {
            request,
            agent: Some(agent),
            files: files.into_iter().map(|file| (file.name, file.bytes)).collect(),
        };
        let examples = examples.into_iter().map(offered).collect();
        let options = server::Options { hosts: self.hosts, url: self.url, examples };
        self.limits.until_stopped(&runtime, server::serve(listener, runtime.clone(), options)).await
    }
}

pub async fn serve(global: &Global, listen: Listen) -> Result<()> {
    let runtime = global.open_within(listen.limits.into()).await?;
    let first = runtime.issue_first_link(&As::default().author()).await?;
    let (listener, url) = listen.bind().await?;
    if let Some(secret) = first {
        say!("Open this link to make the first administrator:\n  {}", url.link(&secret))?;
    }
    listen.serve(listener, runtime, Vec::new()).await
}

pub async fn sandbox(
    global: &Global,
    Sandbox { listen, scale, quirks, sign_in }: Sandbox,
) -> Result<()> {
    let sign_in = sign_in.then(|| Credentials { id: "sandbox".into(), secret: "sandbox".into() });
    let options = countersign::sandbox::Options {
        folder: Some(global.folder()?.join("sandbox")),
        scale,
        quirks,
        sign_in,
    };
    let server = countersign::sandbox::Sandbox::open(options)?
        .serve(listen)
        .await
        .with_context(|| cannot_listen(listen))?;
    say!("listening on {}", server.url())?;
    stopped().await
}

pub async fn demo(mut global: Global, demo: Demo) -> Result<()> {
    let mut model = demo.model.unwrap_or_else(ModelChoice::from_environment);
    (model.provider.endpoint, model.provider.api_key_env) = (demo.endpoint, demo.api_key_env);
    // Unless told where, the tour leaves nothing behind, and the demo keeps apart from real data.
    let scratch = (demo.tour && global.data.is_none()).then(tempfile::tempdir).transpose()?;
    if global.data.is_none() {
        global.data =
            Some(scratch.as_ref().map_or(global.folder()?.join("demo"), |it| it.path().to_owned()));
    }
    let (folder, runtime) =
        (global.folder()?, global.open_within(demo.listen.limits.into()).await?);
    let sandbox = demo::start(&runtime, Some(&folder.join("sandbox")), &model).await?;
    let introduction = format!(
        "The company, {}, and all its data are fictional.\nModel: {model}.",
        countersign::sandbox::COMPANY
    );
    if demo.tour || demo.chat {
        say!("{introduction}")?;
        let session = Session::new(runtime, demo::USER.to_owned(), None).await?;
        return if demo.tour { tour(session).await } else { Talk::new(session, None).run().await };
    }
    let token = runtime.issue_token(demo::USER, demo::USER, &[Scope::Run, Scope::Approve]).await?;
    let secret = runtime.issue_link(demo::USER, demo::USER).await?;
    let (listener, url) = demo.listen.bind().await?;
    let link = url.link(&secret);
    say!("Open this link, which signs you in once:\n  {link}\n")?;
    if std::io::stdout().is_terminal() {
        open_browser(&link);
    }
    say!("{introduction}\nSandbox: {}\n\nIn another terminal:", sandbox.url())?;
    say!("  countersign --data '{}' chat", folder.display())?;
    say!(
        "  curl '{url}/api/v1/runs?wait=true' -H 'Authorization: Bearer {}' \\",
        token.expose_secret()
    )?;
    say!("    -d '{{\"message\": \"{}\"}}'", demo::TOUR[0])?;
    demo.listen.serve(listener, runtime, demo::examples()?).await
}

/// The link is on the screen too, so a machine with no browser loses nothing.
fn open_browser(link: &str) {
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let mut command = tokio::process::Command::new(opener);
    let _ =
        command.arg(link).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
}

async fn tour(mut session: Session) -> Result<()> {
    let (runtime, user) = (session.runtime.clone(), session.user.clone());
    let mut conversation = None;
    for request in demo::TOUR {
        say!("\n> {request}")?;
        let mut run = session
            .watch(runtime.ask(Ask { conversation, ..Ask::new(&user, request) }).await?)
            .await?;
        while let Some(approval) = run.approvals.first() {
            let choice = confirm().await?;
            run = session.watch(runtime.decide(&user, approval.id, choice.into()).await?).await?;
        }
        if run.status != RunStatus::Completed {
            bail!("{}", run.error.unwrap_or_default());
        }
        conversation = Some(run.conversation);
    }
    say!("\nThe journal, read back from the company:")?;
    let arguments = r#"{"tool":"journalLines","select":["postingDate","accountNumber","description","amount","balancingAccountNumber"]}"#;
    let read = DirectCall {
        user,
        verb: "lookup_data".into(),
        arguments: arguments.into(),
        ..DirectCall::default()
    };
    let read = runtime.call(read).await?.rest().await?;
    read.calls.iter().flat_map(|call| call.table.as_deref()).try_for_each(screen::table)?;
    let report = runtime.store().verify(None).await?;
    ensure!(report.is_intact(), "the audit chain is broken: run `countersign audit verify`");
    say!("All of this is on the audit chain, whose {} entries verify.", report.entries)?;
    Ok(say!("\nNext: `countersign demo --chat`, with `--model KIND:NAME` for a real model.")?)
}

async fn confirm() -> Result<Choice> {
    if !std::io::stdin().is_terminal() {
        say!("\nApproved as {}, since nobody is at the keyboard.", demo::USER)?;
        return Ok(Choice::Approve);
    }
    put("\nApprove? [Y/n] ")?;
    let answer = tokio::select! {
        line = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()) => line?.transpose()?,
        _ = tokio::signal::ctrl_c() => bail!("stopped"),
    };
    let agrees =
        answer.is_some_and(|it| ["", "y", "yes"].contains(&it.trim().to_lowercase().as_str()));
    Ok(if agrees { Choice::Approve } else { Choice::Reject })
}
