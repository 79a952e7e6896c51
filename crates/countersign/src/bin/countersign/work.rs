//! What agents have done, spent and remembered, and handing their work on.

use anyhow::Result;
use clap::Subcommand;
use countersign::journal::{CallId, RunId, Usage};
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::cli::{As, Global, Who};
use crate::paging::{Pages, say_if_more};
use crate::run;
use crate::screen::{count, grid, print, say};
use crate::session::{Session, recount};

#[derive(Subcommand)]
pub enum Command {
    /// What agents have done, latest first: for the user, or for an auditor everything
    Work {
        /// Show this run in full
        run: Option<RunId>,
        #[command(flatten)]
        pages: Pages,
        #[command(flatten)]
        who: Who,
    },
    /// Hand a completed run's work to the next agent
    Handoff {
        run: RunId,
        /// The next agent, or the handoff's label
        next: String,
        #[command(flatten)]
        user: As,
    },
    /// Tokens and cost by day, user and agent
    Usage {
        /// [default: the first of this month]
        #[arg(long, value_name = "DATE")]
        since: Option<Date>,
        #[command(flatten)]
        user: As,
    },
    /// What an agent remembers for a user
    Memory {
        /// Erase this note
        #[arg(long, value_name = "ID")]
        erase: Option<CallId>,
        /// Erase every note
        #[arg(long, conflicts_with = "erase")]
        erase_all: bool,
        #[command(flatten)]
        who: Who,
    },
}

pub async fn run(global: &Global, command: Command) -> Result<()> {
    let runtime = global.open().await?;
    match command {
        Command::Work { run: Some(id), who, .. } => {
            let user = who.user.resolve(&runtime).await?;
            let run = runtime.work(&user).run(id).await?;
            print(global, &run, recount)
        }
        Command::Work { run: None, who, pages } => {
            let work = runtime
                .work(&who.user.resolve(&runtime).await?)
                .agent_work(who.agent.as_deref(), &pages.into())
                .await?;
            print(global, &work.items, |work| {
                work.iter().try_for_each(|it| {
                    say!(
                        "{}  {:.0}  {} for {}: {}",
                        it.run,
                        it.started,
                        it.agent,
                        it.user,
                        it.status
                    )?;
                    say!(
                        "  {} ({}, {}, {} tokens)",
                        it.title,
                        count(it.calls, "call"),
                        count(it.changes, "change"),
                        it.usage.tokens()
                    )
                })
            })?;
            say_if_more(&work);
            Ok(())
        }
        Command::Handoff { run, next, user } => {
            let user = user.resolve(&runtime).await?;
            let handle = runtime.work(&user).hand_off(run, &next).await?;
            run::follow(global, Session::new(global, runtime, user, Some(&next)).await?, handle)
                .await
        }
        Command::Usage { since, user } => {
            let work = runtime.work(&user.resolve(&runtime).await?);
            let since = since
                .unwrap_or_else(|| Offset::UTC.to_datetime(work.now()).date().first_of_month());
            let spending = work.spending(since).await?;
            print(global, &spending, |spending| {
                let mut total = Usage::default();
                spending.iter().for_each(|it| total += it.usage);
                let row = |day: String, user: &str, agent: &str, runs: u64, it: Usage| {
                    [
                        day,
                        user.to_owned(),
                        agent.to_owned(),
                        runs.to_string(),
                        it.input.to_string(),
                        it.cached.to_string(),
                        it.output.to_string(),
                        it.cost.to_string(),
                    ]
                };
                let rows = spending
                    .iter()
                    .map(|it| row(it.day.to_string(), &it.user, &it.agent, it.runs, it.usage));
                let total =
                    row("total".to_owned(), "", "", spending.iter().map(|it| it.runs).sum(), total);
                grid(
                    ["day", "user", "agent", "runs", "input", "cached", "output", "cost"],
                    rows.chain([total]),
                )
            })
        }
        Command::Memory { erase, erase_all, who } => {
            let user = who.user.resolve(&runtime).await?;
            let agent = who.agent.as_deref();
            if erase.is_some() || erase_all {
                runtime.work(&user).forget(agent, erase).await?;
            }
            print(global, &runtime.work(&user).memories(agent).await?, |notes| {
                match notes.is_empty() {
                    true => say!("It remembers nothing for {user}."),
                    false => notes.iter().try_for_each(|note| say!("{}  {}", note.id, note.text)),
                }
            })
        }
    }
}
