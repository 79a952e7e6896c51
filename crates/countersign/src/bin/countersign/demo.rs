//! `demo`: served, as a chat, or as a tour.

use std::io::IsTerminal;
use std::process::Stdio;

use anyhow::{Result, bail, ensure};
use clap::Args;
use countersign::demo::{self, ModelChoice};
use countersign::journal::RunStatus;
use countersign::{Ask, Choice, DirectCall, Scope, server};
use secrecy::ExposeSecret;

use crate::chat::Talk;
use crate::cli::Global;
use crate::model::Endpoint;
use crate::screen::{self, put, say};
use crate::serve::Listen;
use crate::session::Session;

#[derive(Args)]
pub struct Demo {
    #[command(flatten)]
    listen: Listen,
    /// Such as ollama:qwen3 [default: by the provider key in the environment, or else scripted]
    #[arg(long, value_name = "KIND:NAME")]
    model: Option<ModelChoice>,
    #[command(flatten)]
    endpoint: Endpoint,
    /// Play two requests in the terminal, and exit
    #[arg(long, conflicts_with = "chat")]
    tour: bool,
    /// Chat in the terminal instead of serving
    #[arg(long)]
    chat: bool,
}

pub async fn run(mut global: Global, demo: Demo) -> Result<()> {
    let model = demo.endpoint.serving(demo.model.unwrap_or_else(ModelChoice::from_environment));
    // Unless told where, the tour leaves nothing behind, and the demo keeps apart from real data.
    let scratch = (demo.tour && global.data.is_none()).then(tempfile::tempdir).transpose()?;
    if global.data.is_none() {
        global.data =
            Some(scratch.as_ref().map_or(global.folder()?.join("demo"), |it| it.path().to_owned()));
    }
    let folder = global.folder()?;
    let runtime = global.open_within(demo.listen.limits.into()).await?;
    let sandbox = demo::start(&runtime, Some(&folder.join("sandbox")), &model).await?;
    let introduction = format!(
        "The company, {}, and all its data are fictional.\nModel: {model}.",
        countersign::sandbox::COMPANY
    );
    if demo.tour || demo.chat {
        say!("{introduction}")?;
        let session = Session::new(&global, runtime, demo::USER.to_owned(), None).await?;
        return if demo.tour { tour(session).await } else { Talk::new(session, None).run().await };
    }
    let token =
        runtime.account(demo::USER).issue_token("Demo", &[Scope::Run, Scope::Approve]).await?;
    let secret = runtime.setup(demo::USER).issue_link(demo::USER).await?;
    let (listener, url) = demo.listen.bind().await?;
    let link = url.link(&secret);
    say!("Open this link, which signs you in once:\n  {link}\n")?;
    if std::io::stdout().is_terminal() {
        open_browser(&link);
    }
    say!("{introduction}\nSandbox: {}\n\nIn another terminal:", sandbox.url())?;
    say!("  {} chat", global.program())?;
    say!(
        "  curl '{url}/api/v1/runs?wait=true' -H 'Authorization: Bearer {}' \\",
        token.expose_secret()
    )?;
    say!("    -d '{{\"message\": \"{}\"}}'", demo::TOUR[0])?;
    demo.listen.serve(listener, runtime, demo::examples()?.into_iter().map(offered).collect()).await
}

fn offered(demo::Example { request, agent, files }: demo::Example) -> server::Example {
    let files = files.into_iter().map(|file| (file.name, file.bytes)).collect();
    server::Example { request, agent: Some(agent), files }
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
    let runtime = session.runtime.clone();
    let user = session.user.clone();
    let mut conversation = None;
    for request in demo::TOUR {
        say!("\n> {request}")?;
        let mut run = session
            .watch(runtime.ask(Ask { conversation, ..Ask::new(&user, request) }).await?)
            .await?;
        while let Some(approval) = run.approvals.first() {
            say!()?;
            screen::card(approval)?;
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
    let report = runtime.audit().verify(None).await?;
    ensure!(report.is_intact(), "the audit chain is broken: run `countersign audit verify`");
    say!("All of this is on the audit chain, whose {} entries verify.", report.entries)?;
    Ok(say!(
        "\nNext: `countersign demo` opens the web app. Add `--model KIND:NAME` for a real model."
    )?)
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
