//! `chat`: a conversation in the terminal, with cards to decide in between.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::Args;
use countersign::documents::ReadOptions;
use countersign::journal::{ConversationId, FileId, RunId, Subject, Values};
use countersign::{ApprovalView, Ask, Choice, Conversation, Decide, Handle, Paging, RunView};
use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};

use crate::approvals::edit;
use crate::cli::{Global, Who};
use crate::screen::{self, put, say};
use crate::session::{Session, recount};

const HELP: &str = "Type a request. Typing while the agent works interrupts it.
  /next           show the next card, where several wait
  /new            start a new conversation
  /conversations  list the saved ones
  /resume N       go on in the Nth of that list
  /attach PATH    hand in a file with the next message
  /handoff AGENT  pass the work on
  /prompts        list the other slash commands
  /quit";

const CONVERSATIONS_LISTED: usize = 50;
const CHOICES: &str = "approve, edit FIELD=VALUE[; FIELD=VALUE], reject [REASON], or a new request";

#[derive(Args)]
pub struct Chat {
    #[command(flatten)]
    who: Who,
    /// Go on in this conversation
    #[arg(long, value_name = "ID")]
    conversation: Option<ConversationId>,
}

pub async fn open(global: &Global, Chat { who, conversation }: Chat) -> Result<()> {
    let mut talk =
        Talk::new(Session::open(global, &who.user, who.agent.as_deref()).await?, who.agent);
    if let Some(id) = conversation {
        talk.resume(id).await?;
    }
    talk.run().await
}

pub struct Talk {
    session: Session,
    agent: Option<String>,
    conversation: Option<ConversationId>,
    /// The card that was printed last, and the run that waits on it. No other is ever decided.
    open: Option<(ApprovalView, RunId)>,
    /// The run that was being shown when a line was typed.
    at_work: Option<RunId>,
    /// The latest run, which a handoff starts from.
    last: Option<RunId>,
    files: Vec<FileId>,
    keyboard: Lines<BufReader<Stdin>>,
}

impl Talk {
    pub fn new(session: Session, agent: Option<String>) -> Self {
        let keyboard = BufReader::new(tokio::io::stdin()).lines();
        Self {
            session,
            agent,
            conversation: None,
            open: None,
            at_work: None,
            last: None,
            files: Vec::new(),
            keyboard,
        }
    }

    pub async fn run(mut self) -> Result<()> {
        self.session.work().verbs(self.agent.as_deref()).await?;
        say!("You are {}. {HELP}", self.session.user)?;
        let mut interruption = None;
        loop {
            let line = match interruption.take() {
                Some(line) => line,
                None => match self.prompt().await? {
                    Some(line) => line,
                    None => break,
                },
            };
            if line.trim() == "/quit" {
                break;
            }
            let started =
                self.act(line.trim()).await.or_else(|error| say!("{error:#}").map(|()| None))?;
            let at_work = self.at_work.take().map(|run| self.session.work().handle(run));
            if let Some(handle) = started.or(at_work) {
                interruption = self.follow(handle).await?;
            }
        }
        self.session.runtime.drain().await;
        Ok(())
    }

    async fn prompt(&mut self) -> Result<Option<String>> {
        match &self.open {
            Some((card, _)) if card.card.subject == Subject::Question => {
                say!("\nType your answer.")?
            }
            Some((card, _)) if card.decider(&self.session.user).is_some() => {
                say!("\nType {CHOICES}.")?
            }
            Some((card, _)) => say!(
                "\nSomeone else must approve this: {}\n\
                 Press Enter to see whether they have. Type reject to withdraw it, or /new.",
                self.session.command_for(card)
            )?,
            None => say!()?,
        }
        put("> ")?;
        let line = tokio::select! {
            line = self.keyboard.next_line() => line?,
            _ = tokio::signal::ctrl_c() => None,
        };
        if !std::io::stdin().is_terminal() {
            say!("{}", line.as_deref().unwrap_or_default())?;
        }
        Ok(line)
    }

    /// The run that the line starts or moves on, if any.
    async fn act(&mut self, line: &str) -> Result<Option<Handle>> {
        let runtime = self.session.runtime.clone();
        let user = self.session.user.clone();
        let work = self.session.work();
        let (word, rest) =
            line.split_once(' ').map_or((line, ""), |(word, rest)| (word, rest.trim()));
        if let Some((card, run)) = &self.open {
            if line.is_empty() {
                return Ok(Some(work.handle(*run)));
            }
            let is_answer = card.card.subject == Subject::Question && !line.starts_with('/');
            if let Some(decide) =
                if is_answer { Some(Decide::answer(line)) } else { decision(word, rest)? }
            {
                return Ok(Some(runtime.decide(&user, card.id, decide).await?));
            }
        }
        if self.at_work.is_some() && decision(word, rest)?.is_some() {
            bail!("No card is on the screen. The agent is still at work.");
        }
        match word {
            "" => {}
            "/next" => {
                let (card, run) = self.open.as_ref().context("No card is open.")?;
                let run = work.run(*run).await?;
                let at = run.approvals.iter().position(|it| it.id == card.id);
                self.present(&run, at.map_or(0, |at| (at + 1) % run.approvals.len()))?;
            }
            "/help" => say!("{HELP}")?,
            "/new" => {
                (self.conversation, self.open, self.last, self.at_work) = (None, None, None, None)
            }
            "/prompts" => {
                work.prompts().await?.iter().try_for_each(|it| {
                    say!("/{} {}  {}", it.name, it.argument_hint, it.description)
                })?;
            }
            "/handoff" => {
                let last = self.last.context("There is no work to hand on yet.")?;
                return Ok(Some(work.hand_off(last, rest).await?));
            }
            "/attach" => self.attach(Path::new(rest)).await?,
            "/conversations" => self.list_conversations(rest).await?,
            "/resume" if rest.is_empty() => self.list_conversations("").await?,
            "/resume" => {
                let number = rest.parse::<usize>().ok().filter(|number| *number > 0);
                let found = match number {
                    Some(number) => self.conversations_from(number).await?.into_iter().next(),
                    None => None,
                };
                self.resume(found.context("Give a number from /conversations.")?.id).await?;
            }
            _ => {
                // After a handoff, the conversation is with another agent.
                let agent = self.agent.clone().filter(|_| self.conversation.is_none());
                let files = self.files.clone();
                let ask =
                    Ask { agent, files, conversation: self.conversation, ..Ask::new(user, line) };
                let handle = runtime.ask(ask).await?;
                self.files.clear();
                return Ok(Some(handle));
            }
        }
        Ok(None)
    }

    /// Asks how to read what has two readings.
    async fn attach(&mut self, path: &Path) -> Result<()> {
        let mut options = ReadOptions::default();
        loop {
            let uploaded = self.session.upload(path, options).await?;
            let Some(choice) = uploaded.choices.iter().find(|it| it.is_open()) else {
                self.files.push(uploaded.id);
                return Ok(());
            };
            put(&format!("{} Type 1 for the first, or 2: ", choice.question()))?;
            let reading = match self.keyboard.next_line().await?.as_deref().map(str::trim) {
                Some("1") => &choice.readings[0],
                Some("2") => &choice.readings[1],
                _ => bail!("{} is not attached.", uploaded.name),
            };
            options = options.or(reading.options);
        }
    }

    /// Shows the run until it rests, or until a line is typed, which is then returned.
    async fn follow(&mut self, handle: Handle) -> Result<Option<String>> {
        let now = handle.now().await?;
        self.conversation = Some(now.conversation);
        let is_open =
            |(card, _): &(ApprovalView, _)| now.approvals.iter().any(|it| it.id == card.id);
        self.open = self.open.take().filter(|open| is_open(open) && self.session.has_shown(&now));
        if self.open.is_some() {
            return Ok(None);
        }
        // Lines from a pipe are all there at once, and are meant to be taken in turn.
        let is_typed = std::io::stdin().is_terminal();
        let keyboard = &mut self.keyboard;
        let typed = async {
            loop {
                match keyboard.next_line().await {
                    Ok(Some(line)) if line.trim().is_empty() => {}
                    Ok(Some(line)) => return line,
                    _ => std::future::pending().await,
                }
            }
        };
        let run = tokio::select! {
            run = self.session.watch(handle) => run?,
            line = typed, if is_typed => {
                self.at_work = Some(now.id);
                return Ok(Some(line));
            }
        };
        run.error.iter().try_for_each(|error| say!("\n{error}"))?;
        if !run.handoffs.is_empty() {
            let next: Vec<&str> = run.handoffs.iter().map(|it| it.agent.as_str()).collect();
            say!("\nTo hand it on: /handoff {}", next.join(" | "))?;
        }
        self.conversation = Some(run.conversation);
        self.last = Some(run.id);
        self.present_first(&run)?;
        Ok(None)
    }

    /// One that the user may decide goes before those that wait for someone else.
    fn present_first(&mut self, run: &RunView) -> Result<()> {
        let own = run.approvals.iter().position(|it| it.decider(&self.session.user).is_some());
        self.present(run, own.unwrap_or(0))
    }

    fn present(&mut self, run: &RunView, at: usize) -> Result<()> {
        self.open = run.approvals.get(at).map(|card| (card.clone(), run.id));
        let Some((card, _)) = &self.open else { return Ok(()) };
        match run.approvals.len() {
            1 => say!()?,
            cards => say!("\nCard {} of {cards}. For another, type /next.", at + 1)?,
        }
        Ok(screen::card(card)?)
    }

    /// `from` is the number of the first to list, or empty.
    async fn list_conversations(&self, from: &str) -> Result<()> {
        let from = if from.is_empty() { Some(1) } else { from.parse().ok().filter(|it| *it > 0) };
        let from = from.context("Give the number from which to list them.")?;
        let saved = self.conversations_from(from).await?;
        let has_more = saved.len() > CONVERSATIONS_LISTED;
        let rows = saved.into_iter().take(CONVERSATIONS_LISTED).zip(from..).map(|(it, number)| {
            [number.to_string(), it.title, it.agent, it.model, format!("{:.0}", it.updated)]
        });
        screen::grid(["", "title", "agent", "model", "last active"], rows)?;
        if has_more {
            say!("For older ones, type /conversations {}.", from + CONVERSATIONS_LISTED)?;
        }
        Ok(())
    }

    /// From the one with this number, and more than are listed at once if there are that many.
    async fn conversations_from(&self, number: usize) -> Result<Vec<Conversation>> {
        let mut saved = Vec::new();
        let mut paging = Paging::default();
        loop {
            let page = self.session.work().conversations("", &paging).await?;
            saved.extend(page.items);
            paging.after = page.next;
            if paging.after.is_none() || saved.len() >= number.saturating_add(CONVERSATIONS_LISTED)
            {
                return Ok(saved.into_iter().skip(number - 1).collect());
            }
        }
    }

    async fn resume(&mut self, id: ConversationId) -> Result<()> {
        let runs = self.session.work().conversation(id).await?;
        for run in &runs {
            recount(run)?;
            self.session.pass_over(run);
            self.last = Some(run.id);
            self.agent = Some(run.agent.clone());
        }
        (self.conversation, self.at_work) = (Some(id), None);
        runs.last().map_or(Ok(()), |run| self.present_first(run))
    }
}

/// "yes, but make it 600" is a new request, and no approval.
fn decision(word: &str, rest: &str) -> Result<Option<Decide>> {
    let reason = (!rest.is_empty()).then(|| rest.to_owned());
    Ok(match (word.to_lowercase().as_str(), rest) {
        ("approve" | "a" | "yes" | "y", "") => Some(Choice::Approve.into()),
        ("reject", _) | ("r" | "no" | "n", "") => Some(Decide { reason, ..Choice::Reject.into() }),
        ("edit", "") => bail!("Write it as: edit amount=450; description=Paper"),
        ("edit", _) if rest.contains('=') => {
            let values: Values = rest.split(';').map(edit).collect::<Result<_>>()?;
            Some(Decide { values, ..Choice::Approve.into() })
        }
        _ => None,
    })
}
