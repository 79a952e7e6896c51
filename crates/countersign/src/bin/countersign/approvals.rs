//! `approvals`: what waits for a person.

use anyhow::{Context, Result};
use clap::{ArgGroup, Args, Subcommand};
use countersign::journal::{ApprovalId, WriteId};
use countersign::{Choice, Decide, Inbox};
use serde_json::json;

use crate::cli::{As, Global};
use crate::paging::{Pages, say_if_more};
use crate::run;
use crate::screen::{self, print, say};
use crate::session::Session;

#[derive(Args)]
pub struct Approvals {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    user: As,
}

#[derive(Subcommand)]
enum Command {
    /// The open approvals: everyone's, or with --as one user's. This is the default
    List(Pages),
    /// An approval's card
    Show { id: ApprovalId },
    /// Approve, and carry the run on
    Approve {
        id: ApprovalId,
        /// Edit a value first, such as quantity=5 or salesQuoteLines.2.quantity=5
        #[arg(long = "set", value_name = "FIELD=VALUE", value_parser = edit)]
        edits: Vec<(String, String)>,
    },
    /// Answer an agent's question, and carry the run on
    Answer { id: ApprovalId, text: String },
    /// Reject, and carry the run on
    Reject {
        id: ApprovalId,
        /// The agent is told
        #[arg(long)]
        reason: Option<String>,
    },
    /// The writes whose outcome is unknown, with the records that look like their effect
    Unknown,
    /// Say whether an unknown write happened
    #[command(group(ArgGroup::new("finding").required(true)))]
    Settle {
        id: WriteId,
        #[arg(long, group = "finding")]
        happened: bool,
        #[arg(long, group = "finding")]
        did_not_happen: bool,
    },
}

pub fn edit(text: &str) -> Result<(String, String)> {
    let (field, value) = text.split_once('=').context("an edit is FIELD=VALUE")?;
    Ok((field.trim().to_owned(), value.trim().to_owned()))
}

pub async fn run(global: &Global, Approvals { command, user }: Approvals) -> Result<()> {
    let runtime = global.open().await?;
    let inbox = user.user.as_ref().map_or_else(|| runtime.inbox(), |it| runtime.work(it).inbox());
    let (id, decide) = match command.unwrap_or(Command::List(Pages::default())) {
        Command::List(pages) => return list(global, &inbox, pages).await,
        Command::Unknown => return unknown(global, &inbox).await,
        Command::Show { id } => {
            let approval = inbox.approval(id).await?;
            return print(global, &approval, |approval| {
                screen::card(approval)?;
                say!("Status: {}", approval.status)?;
                approval.changes.iter().try_for_each(|change| say!("{}", change.summary))
            });
        }
        Command::Settle { id, happened, .. } => {
            runtime.approvals(&user.resolve(&runtime).await?).settle(id, happened).await?;
            let finding = if happened { "happened" } else { "did not happen" };
            return print(global, &json!({"happened": happened}), |_| {
                say!("Settled: it {finding}.")
            });
        }
        Command::Approve { id, edits } => {
            (id, Decide { values: edits.into_iter().collect(), ..Choice::Approve.into() })
        }
        Command::Answer { id, text } => (id, Decide::answer(text)),
        Command::Reject { id, reason } => (id, Decide { reason, ..Choice::Reject.into() }),
    };
    let user = user.resolve(&runtime).await?;
    let call = runtime.inbox().approval(id).await?.call;
    let handle = runtime.decide(&user, id, decide).await?;
    run::report(global, &Session::new(global, runtime, user, None).await?, handle, Some(call)).await
}

async fn list(global: &Global, inbox: &Inbox, pages: Pages) -> Result<()> {
    let page = inbox.approvals_page(None, &pages.into()).await?;
    let approvals = &page.items;
    if global.json {
        say_if_more(&page);
        return Ok(screen::json(approvals)?);
    }
    if approvals.is_empty() {
        say!("No approval is open.")?;
    }
    for approval in approvals {
        let who = Some(approval.approvers.users.join(" or ")).filter(|it| !it.is_empty());
        let who = who.unwrap_or_else(|| "anyone with the right".to_owned());
        say!(
            "{}  {}\n  asked by {}, for {who}, until {:.0}",
            approval.id,
            approval.card.title,
            approval.requester,
            approval.expires
        )?;
    }
    say_if_more(&page);
    if inbox.count_unknown_writes().await? > 0 {
        say!(
            "There are writes with an unknown outcome: see `{} approvals unknown`.",
            global.program()
        )?;
    }
    Ok(())
}

async fn unknown(global: &Global, inbox: &Inbox) -> Result<()> {
    let writes = inbox.unknown_writes().await?;
    if global.json {
        return Ok(screen::json(&writes)?);
    }
    if writes.is_empty() {
        say!("No write has an unknown outcome.")?;
    }
    for write in writes {
        say!(
            "{}  {} on {} in {}, sent for {} at {:.0}",
            write.id,
            write.operation,
            write.tool,
            write.company,
            write.user,
            write.sent
        )?;
        match write.matches {
            Some(table) if table.rows.is_empty() => say!("No record matches it now.")?,
            Some(table) => {
                screen::table(&table)?;
                if table.truncated {
                    say!("More records match.")?;
                }
            }
            None => say!("Its effect cannot be looked for from here: check in Business Central.")?,
        }
    }
    Ok(())
}
