//! `ask` and `call`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use countersign::documents::{DateOrder, Debits, DecimalMark, ReadOptions, Reading};
use countersign::journal::{CallId, CallStatus, ConversationId, FileId, Invocation, RunStatus};
use countersign::{DirectCall, Handle, RunView};
use serde::de::{DeserializeOwned, IntoDeserializer};

use crate::cli::{Global, Who};
use crate::screen::{self, say, word};
use crate::session::{Session, account, label, notices, waiting_out};

/// Reads an enum by the name that it has in files and in the API.
pub fn named<T: DeserializeOwned>(text: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(text.into_deserializer())
}

#[derive(Args)]
pub struct Files {
    /// A file to hand to the agent; may be given several times
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<PathBuf>,
    /// How to read dates such as 01/02/2027 in a file: day-first, month-first or year-first
    #[arg(long, value_parser = named::<DateOrder>, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// How to read numbers such as 1.234 in a file: point or comma
    #[arg(long, value_parser = named::<DecimalMark>, value_name = "MARK")]
    decimal_mark: Option<DecimalMark>,
    /// What a debit in a file is: money-out, as on a bank's statement, or money-in, as in your ledger
    #[arg(long, value_parser = named::<Debits>, value_name = "MEANING")]
    debits: Option<Debits>,
    /// Where to save the files that the run makes
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
}

#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    who: Who,
    #[command(flatten)]
    files: Files,
    /// With the same key and request, the first run is given again
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
}

#[derive(Args)]
pub struct Ask {
    text: String,
    /// Go on in this conversation
    #[arg(long, value_name = "ID")]
    conversation: Option<ConversationId>,
    /// automatic, tools-only (one round of calls) or manual (propose calls, run none)
    #[arg(long, value_parser = named::<Invocation>, default_value = "automatic", value_name = "MODE")]
    invoke: Invocation,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct Call {
    /// A verb, such as lookup_data
    tool: String,
    /// Its arguments, or - to read them from standard input
    #[arg(id = "arguments", value_name = "JSON", default_value = "{}")]
    arguments: String,
    #[command(flatten)]
    common: Common,
}

impl Common {
    async fn open(&self, global: &Global) -> Result<(Session, Vec<FileId>)> {
        let mut session = Session::open(global, &self.who.user, self.who.agent.as_deref()).await?;
        let files = self.files.upload(&mut session).await?;
        Ok((session, files))
    }
}

impl Files {
    pub async fn upload(&self, session: &mut Session) -> Result<Vec<FileId>> {
        session.downloads.clone_from(&self.out);
        let Self { date_order, decimal_mark, debits, .. } = *self;
        let options = ReadOptions { date_order, decimal_mark, debits };
        let mut files = Vec::new();
        for path in &self.files {
            let uploaded = session.upload(path, options).await?;
            for choice in uploaded.choices.iter().filter(|it| it.is_open()) {
                let option = choice.option();
                let value = |it: &Reading| serde_json::json!(it.options)[option].to_string();
                let values = choice.readings.each_ref().map(value).join(" or ").replace('"', "");
                let (question, flag) = (choice.question(), option.replace('_', "-"));
                screen::warn(format!("{question} Hand the file in once with --{flag} {values}."));
            }
            files.push(uploaded.id);
        }
        Ok(files)
    }
}

pub async fn ask(global: &Global, Ask { text, conversation, invoke, common }: Ask) -> Result<()> {
    let (session, files) = common.open(global).await?;
    let agent = common.who.agent;
    let idempotency_key = common.idempotency_key;
    let ask = countersign::Ask {
        agent,
        conversation,
        invocation: invoke,
        files,
        idempotency_key,
        ..countersign::Ask::new(&session.user, text)
    };
    let handle = session.runtime.ask(ask).await?;
    follow(global, session, handle).await
}

/// Shows a run until it rests, and says how to go on.
pub async fn follow(global: &Global, mut session: Session, handle: Handle) -> Result<()> {
    let run = if global.json { handle.rest().await? } else { session.watch(handle).await? };
    finish(global, &session, &run).await
}

pub async fn call(global: &Global, Call { tool, mut arguments, common }: Call) -> Result<()> {
    if arguments == "-" {
        arguments = std::io::read_to_string(std::io::stdin())?;
    }
    let (session, files) = common.open(global).await?;
    let user = session.user.clone();
    let agent = common.who.agent;
    let idempotency_key = common.idempotency_key;
    let handle = session
        .runtime
        .call(DirectCall { user, agent, verb: tool, arguments, files, idempotency_key })
        .await?;
    report(global, &session, handle, None).await
}

/// Prints how one call came out, or the only one, and fails if it went wrong.
pub async fn report(
    global: &Global,
    session: &Session,
    handle: Handle,
    call: Option<CallId>,
) -> Result<()> {
    let mut run = handle.rest().await?;
    if !global.json {
        run = session.outlast_outage(run).await?;
    }
    let call = run.calls.iter().find(|it| call.is_none_or(|id| it.id == id));
    let went_wrong = call.filter(|it| {
        !matches!(it.status, CallStatus::Ok | CallStatus::Pending | CallStatus::Rejected)
    });
    if !global.json {
        if let Some(call) =
            call.filter(|it| it.text.is_some() && (went_wrong.is_none() || it.table.is_some()))
        {
            session.result(run.id, call).await?;
        }
        if call.is_none() {
            run.changes.iter().try_for_each(|change| say!("{}", change.summary))?;
        }
        let label = label(run.model.as_deref() == Some(countersign::models::Scripted::MODEL));
        run.answer.iter().try_for_each(|answer| say!("\n{label}{answer}"))?;
        notices(&run)?;
    }
    finish(global, session, &run).await?;
    match went_wrong {
        Some(call) => bail!("{}: {}", call.status, account(call)),
        None => Ok(()),
    }
}

async fn finish(global: &Global, session: &Session, run: &RunView) -> Result<()> {
    if global.json {
        screen::json(run)?;
    } else {
        for approval in &run.approvals {
            say!()?;
            screen::card(approval)?;
            say!("\nTo go on: {}", session.command_for(approval))?;
        }
        if let Some(outage) = &run.outage {
            say!("\n{}", waiting_out(outage))?;
            say!("A server on the same data sends it when Business Central is back.")?;
        }
        if !run.handoffs.is_empty() {
            let next: Vec<_> = run.handoffs.iter().map(|it| word(&it.agent)).collect();
            let program = &session.program;
            let user = word(&session.user);
            say!("\nTo hand it on: {program} handoff {} AGENT --as {user}", run.id)?;
            say!("AGENT can be: {}", next.join(", "))?;
        }
    }
    session.runtime.drain().await;
    match run.status {
        RunStatus::Failed | RunStatus::Cancelled => {
            bail!("{}", run.error.as_deref().unwrap_or_default())
        }
        _ => Ok(()),
    }
}
