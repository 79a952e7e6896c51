//! `workloads`.

use anyhow::Result;
use clap::{Args, Subcommand};
use countersign::journal::WorkloadId;
use countersign::{NewWorkload, WorkloadOutcome, WorkloadView};

use crate::cli::{As, Global};
use crate::paging::{Pages, say_if_more};
use crate::run::{self, Files};
use crate::screen::{print, say};
use crate::session::{Session, recount};

#[derive(Args)]
pub struct Workloads {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    user: As,
}

#[derive(Subcommand)]
enum Command {
    /// Those that the user made or answers. This is the default
    List(List),
    /// Make one, and print its id
    Create {
        /// Its workload type
        #[arg(value_name = "TYPE")]
        kind: String,
        #[arg(default_value = "")]
        description: String,
        #[command(flatten)]
        files: Files,
        /// With the same key and request, the first workload is given again
        #[arg(long, value_name = "KEY")]
        idempotency_key: Option<String>,
    },
    /// Process one, or try again: no write is repeated
    Process {
        id: WorkloadId,
        /// Propose writes, and send none
        #[arg(long)]
        trial: bool,
        #[command(flatten)]
        files: Files,
    },
    /// Its activity log and the documents that it made
    Show { id: WorkloadId },
    /// Stop one; a write in flight finishes first
    Stop { id: WorkloadId },
}

#[derive(Args, Default)]
struct List {
    /// Only those with this outcome, such as not-done, partly-done, unknown or waiting
    #[arg(long)]
    outcome: Option<WorkloadOutcome>,
    #[command(flatten)]
    pages: Pages,
}

fn heading(workload: &WorkloadView) -> std::io::Result<()> {
    let outcome = workload.outcome.to_string().replace('-', " ");
    let is_unsaid = workload.trial && workload.outcome != WorkloadOutcome::Trial;
    let trial = if is_unsaid { " (trial)" } else { "" };
    say!("{}  {} for {}: {outcome}{trial}", workload.id, workload.kind, workload.user)?;
    let mut lines = workload.description.lines().take(1).chain(workload.reason.as_deref());
    lines.try_for_each(|line| say!("  {line}"))
}

pub async fn run(global: &Global, Workloads { command, user }: Workloads) -> Result<()> {
    let mut session = Session::open(global, &user, None).await?;
    let work = session.work();
    match command.unwrap_or(Command::List(List::default())) {
        Command::List(List { outcome, pages }) => {
            let page = work.workloads(outcome, &pages.into()).await?;
            print(global, &page.items, |all| match (all.is_empty(), outcome) {
                (true, None) => say!("There are no workloads."),
                (true, Some(outcome)) => say!("No workload on this page is {outcome}."),
                (false, _) => all.iter().try_for_each(heading),
            })?;
            say_if_more(&page);
            Ok(())
        }
        Command::Create { kind, description, files, idempotency_key } => {
            let new = NewWorkload {
                kind,
                description,
                files: files.upload(&mut session).await?,
                idempotency_key,
            };
            print(global, &work.create_workload(new).await?, |made| say!("{}", made.id))
        }
        Command::Process { id, trial, files } => {
            let added = files.upload(&mut session).await?;
            if !added.is_empty() {
                work.add_workload_files(id, &added).await?;
            }
            run::follow(global, session, work.process(id, trial, None).await?).await
        }
        Command::Stop { id } => print(global, &work.stop_workload(id).await?, heading),
        Command::Show { id } => print(global, &work.workload(id).await?, |workload| {
            heading(workload)?;
            workload.runs.iter().try_for_each(recount)?;
            say!("\nDocuments and changes: {}", workload.documents.len())?;
            workload.documents.iter().try_for_each(|change| say!("- {}", change.summary))
        }),
    }
}
