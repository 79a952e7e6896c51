//! Shows a run in the terminal as it happens.

use std::collections::HashMap;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result};
use countersign::documents::ReadOptions;
use countersign::journal::{CallId, CallStatus, RunId, RunStatus, Subject};
use countersign::models::Scripted;
use countersign::{
    ApprovalView, CallView, FileView, Handle, OutageView, Response, RunView, Runtime, Update,
    Uploaded, Work,
};
use futures::TryStreamExt;
use serde::de::IgnoredAny;

use crate::cli::{As, Global};
use crate::screen::{self, put, say, word};

const MOST_ARGUMENT_CHARACTERS: usize = 400;
const LOOK_AT_OUTAGE_EVERY: Duration = Duration::from_millis(500);

pub struct Session {
    pub runtime: Runtime,
    pub user: String,
    /// See [`Global::program`].
    pub program: String,
    /// Where the files that a run makes are saved.
    pub downloads: PathBuf,
    /// The call whose outage has been told.
    outage: Option<CallId>,
    /// The last entry shown of each run, so that one that goes on is not shown again.
    shown: HashMap<RunId, u64>,
    /// Text of the turn being written that is on the screen already.
    streamed: usize,
    is_scripted: bool,
}

impl Session {
    pub async fn open(global: &Global, user: &As, agent: Option<&str>) -> Result<Self> {
        let runtime = global.open().await?;
        let user = user.resolve(&runtime).await?;
        Self::new(global, runtime, user, agent).await
    }

    pub async fn new(
        global: &Global,
        runtime: Runtime,
        user: String,
        agent: Option<&str>,
    ) -> Result<Self> {
        let config = runtime.configuration().await?.1;
        let agent =
            config.agents.iter().find(|(id, it)| agent.map_or(it.general, |agent| agent == *id));
        let provider = agent.and_then(|(_, agent)| config.provider_of(agent));
        let is_scripted =
            provider.is_some_and(|(_, it)| it.kind == countersign::config::ProviderKind::Scripted);
        Ok(Self {
            runtime,
            user,
            program: global.program(),
            downloads: ".".into(),
            outage: None,
            shown: HashMap::new(),
            streamed: 0,
            is_scripted,
        })
    }

    pub fn work(&self) -> Work {
        self.runtime.work(&self.user)
    }

    pub async fn upload(&self, path: &Path, options: ReadOptions) -> Result<Uploaded> {
        let cannot = || format!("cannot read {}", path.display());
        let size = std::fs::metadata(path).with_context(cannot)?.len();
        let most = countersign::documents::MOST_BYTES;
        anyhow::ensure!(
            size <= most as u64,
            "{} is larger than the limit of {} MiB",
            path.display(),
            most >> 20
        );
        let bytes = std::fs::read(path).with_context(cannot)?;
        let uploaded = self
            .runtime
            .upload(&self.user, &path.to_string_lossy(), bytes, options)
            .await
            .with_context(cannot)?;
        uploaded.notes.iter().for_each(|note| screen::warn(format!("{}: {note}", uploaded.name)));
        Ok(uploaded)
    }

    /// Prints what the run does until it ends or waits for a person, and then what the agents do
    /// that it hands the work to. Gives the last of those runs, whose cards are yet to be shown.
    pub async fn watch(&mut self, handle: Handle) -> Result<RunView> {
        let mut run = self.watch_one(handle).await?;
        while let Some(next) = run.handed_to {
            let handle = self.work().handle(next);
            say!("\n== {} ==", handle.now().await?.agent)?;
            run = self.watch_one(handle).await?;
        }
        Ok(run)
    }

    /// Ctrl-C stops the run.
    async fn watch_one(&mut self, handle: Handle) -> Result<RunView> {
        let work = self.work();
        let id = handle.id;
        let showing = async {
            self.show(id).await?;
            Ok(handle.rest().await?)
        };
        let stopping = async {
            tokio::signal::ctrl_c().await?;
            work.cancel(id).await?;
            std::future::pending().await
        };
        tokio::select! {
            run = showing => run,
            failed = stopping => failed,
        }
    }

    /// The command by which someone who may do so approves or answers.
    pub fn command_for(&self, approval: &ApprovalView) -> String {
        let id = approval.id;
        let decider = approval.decider(&self.user).or(approval.deciders.first());
        let user = decider.map_or("USER", |it| &it.user);
        let act = match approval.card.subject {
            Subject::Question => format!("answer {id} TEXT"),
            Subject::Write | Subject::Checkpoint => format!("approve {id}"),
        };
        format!("{} approvals {act} --as {}", self.program, word(user))
    }

    /// Whether nothing has happened in the run since it was last shown.
    pub fn has_shown(&self, run: &RunView) -> bool {
        self.shown.get(&run.id).is_some_and(|shown| *shown >= run.last_event)
    }

    /// Takes the run as shown up to now, so that only what follows is printed.
    pub fn pass_over(&mut self, run: &RunView) {
        self.shown.insert(run.id, run.last_event);
    }

    /// Goes on from what has been shown of the run.
    async fn show(&mut self, id: RunId) -> Result<()> {
        self.end_text()?;
        if self.rests_on_a_card(id).await? {
            return Ok(());
        }
        let after = self.shown.get(&id).copied().unwrap_or(0);
        let mut updates = pin!(self.work().follow(id, after).await?);
        while let Some((sequence, update)) = updates.try_next().await? {
            self.shown.extend(sequence.map(|sequence| (id, sequence)));
            let may_rest = matches!(
                update,
                Update::Approval { .. } | Update::Result { .. } | Update::Outage { .. }
            );
            match update {
                Update::Text { text } => self.write(&text)?,
                Update::Progress { rows, .. } => progress(&format!("{rows} rows")),
                Update::Turn { model, text, calls } => {
                    self.is_scripted = model == Scripted::MODEL;
                    self.write(text.get(self.streamed..).unwrap_or_default())?;
                    self.end_text()?;
                    calls.iter().try_for_each(|call| announce(call, self.is_scripted))?;
                }
                Update::Doubted { is_call_as_text: true, .. } => {
                    say!(
                        "\nThat was a call written as text, and was not run. The agent is trying again."
                    )?;
                }
                Update::Doubted { .. } => {
                    say!("\nSome of those figures have no source, so the agent is checking them.")?;
                }
                Update::Result { call } => self.result(id, &call).await?,
                Update::Outage { outage }
                    if self.outage.replace(outage.call) != Some(outage.call) =>
                {
                    progress("");
                    say!("\n{} Ctrl-C stops the run.", waiting_out(&outage))?;
                }
                Update::Ended { run } => self.ending(&run)?,
                _ => {}
            }
            if may_rest && self.rests_on_a_card(id).await? {
                break;
            }
        }
        Ok(())
    }

    /// Whether all has been shown that the run will do before someone decides.
    async fn rests_on_a_card(&self, id: RunId) -> Result<bool> {
        let run = self.work().handle(id).now().await?;
        Ok(run.status == RunStatus::Waiting && !run.approvals.is_empty() && self.has_shown(&run))
    }

    /// The run, once it waits for something other than an outage. Nothing else is shown of it.
    pub async fn outlast_outage(&self, mut run: RunView) -> Result<RunView> {
        let Some(outage) = run.outage.as_ref().filter(|_| run.approvals.is_empty()) else {
            return Ok(run);
        };
        say!("{} Ctrl-C leaves it to a server on the same data.", waiting_out(outage))?;
        while run.outage.is_some() && run.approvals.is_empty() {
            tokio::time::sleep(LOOK_AT_OUTAGE_EVERY).await;
            run = self.work().handle(run.id).rest().await?;
        }
        Ok(run)
    }

    fn write(&mut self, text: &str) -> Result<()> {
        if self.streamed == 0 && !text.is_empty() {
            put(&format!("\n{}", label(self.is_scripted)))?;
        }
        self.streamed += text.len();
        Ok(put(text)?)
    }

    fn end_text(&mut self) -> Result<()> {
        if std::mem::take(&mut self.streamed) > 0 {
            say!()?;
        }
        Ok(())
    }

    /// Prints a call's result, and saves its files.
    pub async fn result(&self, run: RunId, call: &CallView) -> Result<()> {
        progress("");
        outcome(call)?;
        for file in &call.files {
            say!("Saved {}", self.save(run, file).await?.display())?;
        }
        Ok(())
    }

    /// Under its own name, or with a number if that is taken: nothing is overwritten.
    async fn save(&self, run: RunId, file: &FileView) -> Result<PathBuf> {
        let bytes = self.work().download(file.id, Some(run)).await?.bytes;
        let name = file.name.replace(|it: char| it.is_control() || "/\\:".contains(it), "_");
        let name = name.trim_start_matches('.');
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "bin"));
        let numbered = (2..1000).map(|number| format!("{stem} ({number}).{extension}"));
        let mut paths =
            std::iter::once(name.to_owned()).chain(numbered).map(|name| self.downloads.join(name));
        let path =
            paths.find(|path| !path.exists()).context("there are too many files of that name")?;
        let saved = std::fs::create_dir_all(&self.downloads)
            .and_then(|()| std::fs::File::create_new(&path)?.write_all(&bytes));
        saved.with_context(|| format!("cannot save {}", path.display()))?;
        Ok(path)
    }

    fn ending(&mut self, run: &RunView) -> Result<()> {
        self.end_text()?;
        if run.status != RunStatus::Completed && !run.changes.is_empty() {
            say!("\nBefore it stopped, it had made these changes:")?;
            for change in &run.changes {
                say!("- {}", change.summary)?;
            }
        }
        Ok(notices(run)?)
    }
}

/// What Countersign itself says of an answer.
pub fn notices(run: &RunView) -> std::io::Result<()> {
    run.unseen_notice().iter().try_for_each(|notice| say!("\nWarning: {notice}"))?;
    run.unsupported_notice().iter().try_for_each(|notice| say!("\nWarning: {notice}"))?;
    run.unchanged_notice().iter().try_for_each(|notice| say!("\n{notice}"))
}

/// Prints a run as it stands, but for its cards, and without saving its files again.
pub fn recount(run: &RunView) -> std::io::Result<()> {
    say!("\n== {} for {}, {:.0}: {} ==", run.agent, run.user, run.started, run.status)?;
    run.message.iter().try_for_each(|message| say!("> {message}"))?;
    let is_scripted = run.model.as_deref() == Some(Scripted::MODEL);
    for call in &run.calls {
        announce(call, is_scripted)?;
        outcome(call)?;
        call.files.iter().try_for_each(|file| say!("File: {}", file.name))?;
    }
    run.answer.iter().try_for_each(|answer| say!("\n{}{answer}", label(is_scripted)))?;
    notices(run)?;
    run.error.iter().try_for_each(|error| say!("\n{error}"))?;
    run.outage.iter().try_for_each(|outage| say!("\n{}", waiting_out(outage)))
}

pub fn waiting_out(outage: &OutageView) -> String {
    let unsent = screen::count(outage.unsent_rows, "change");
    format!("{} Waiting for Business Central, with {unsent} still to send.", outage.cause)
}

/// What a script says is never left to pass for a model's.
pub fn label(is_scripted: bool) -> &'static str {
    if is_scripted { "[scripted] " } else { "" }
}

fn announce(call: &CallView, is_scripted: bool) -> std::io::Result<()> {
    let arguments = call.arguments.get();
    // A query is shown whole, so that a person can check it.
    let most = if holds_query(call) { usize::MAX } else { MOST_ARGUMENT_CHARACTERS };
    let shown: String = arguments.chars().take(most).collect();
    let cut = if shown.len() < arguments.len() { "…" } else { "" };
    say!("\n→ {}{} {shown}{cut}", label(is_scripted), call.verb)
}

fn holds_query(call: &CallView) -> bool {
    let names = serde_json::from_str::<HashMap<String, IgnoredAny>>(call.arguments.get());
    names.is_ok_and(|names| names.contains_key("sql"))
}

fn outcome(call: &CallView) -> std::io::Result<()> {
    if let Some(Response::Approved { by }) = call.response.as_deref() {
        say!("Approved by {by}.")?;
    }
    let is_shown = call.table.is_some() || !call.files.is_empty();
    match (call.status, &call.table) {
        (CallStatus::Ok, Some(table)) if call.message.is_none() => {
            let first = if table.truncated { "the first " } else { "" };
            let company = call.company.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
            say!("{}{company}: {first}{}", call.title, screen::count(table.rows.len(), "row"))?;
        }
        (CallStatus::Ok, _) if is_shown && call.message.is_none() => {}
        (CallStatus::Ok, _) => say!("{}", account(call))?,
        (status, _) => say!("{status}: {}", account(call))?,
    }
    if let Some(table) = call.table.as_ref().filter(|table| !table.rows.is_empty()) {
        screen::table(table)?;
        if table.truncated {
            say!("The list is cut: there are more rows.")?;
        }
    }
    if let Some(card) = &call.card {
        say!("It would need approval: {}", card.title)?;
        screen::contents(card, &[])?;
    }
    call.unsupported_notice().iter().try_for_each(|notice| say!("Warning: {notice}"))?;
    call.notes.iter().try_for_each(|note| say!("{note}"))
}

/// What came of a call, in the model's words only where there are no others.
pub fn account(call: &CallView) -> String {
    match (call.response.as_deref(), &call.message, &call.text) {
        (Some(Response::Answered { by, answer }), ..) => format!("{by} answered: {answer}"),
        (_, Some(message), _) => message.clone(),
        (_, None, Some(text)) => format!("Told to the agent: {text}"),
        (_, None, None) => "It has no result yet.".to_owned(),
    }
}

/// On a terminal only, on a line that the next one replaces.
fn progress(text: &str) {
    let mut terminal = std::io::stderr();
    if terminal.is_terminal() {
        let _ = write!(terminal, "\r\x1b[K{text}");
    }
}
