//! `approvals`: what waits for a person.

use anyhow::{Context, Result};
use clap::{ArgGroup, Args, Subcommand};
use countersign::journal::ApprovalId;
use countersign::{Choice, Decide, Forward, Inbox};

use crate::cli::{As, Global};
use crate::paging::{Pages, say_if_more};
use crate::screen::{self, print, say};
use crate::session::Session;
use crate::{run, unknown_writes};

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
        /// It is kept in the audit trail
        #[arg(long)]
        comment: Option<String>,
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
    /// Pass it on to a colleague, who then signs for you
    Forward {
        id: ApprovalId,
        to: String,
        /// It is shown on the card, and kept in the audit trail
        #[arg(long)]
        comment: Option<String>,
    },
    /// The writes whose outcome is unknown, with what was sent and what a look finds
    Unknown,
    /// Say whether an unknown write happened, or have a look in Business Central settle it
    #[command(group(ArgGroup::new("finding").required(true)))]
    Settle {
        /// A write's id, or a call's for all of its unknown writes
        id: String,
        /// Settle only what Business Central proves
        #[arg(long, group = "finding")]
        by_reading: bool,
        /// Do not ask for confirmation
        #[arg(long)]
        yes: bool,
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
        Command::Unknown => return unknown_writes::list(global, &inbox).await,
        Command::Show { id } => {
            let approval = inbox.approval(id).await?;
            return print(global, &approval, |approval| {
                screen::card(approval)?;
                say!("Status: {}", approval.status)?;
                approval.changes.iter().try_for_each(|change| say!("{}", change.summary))
            });
        }
        Command::Forward { id, to, comment } => {
            let approvals = runtime.approvals(&user.resolve(&runtime).await?);
            let approval = approvals.forward(id, Forward { to: to.clone(), comment }).await?;
            return print(global, &approval, |_| say!("Forwarded to {to}."));
        }
        Command::Settle { id, by_reading, happened, yes, .. } => {
            let user = user.resolve(&runtime).await?;
            if by_reading {
                return unknown_writes::settle_by_reading(global, &runtime, &user, &id).await;
            }
            unknown_writes::confirm(happened, yes)?;
            return unknown_writes::settle(global, &runtime, &user, &id, happened).await;
        }
        Command::Approve { id, edits, comment: reason } => {
            (id, Decide { values: edits.into_iter().collect(), reason, ..Choice::Approve.into() })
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
        approval.obstacle.iter().try_for_each(|why| say!("  Nobody can approve it. {why}"))?;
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
