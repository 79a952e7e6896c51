//! `approvals unknown` and `approvals settle`.

use std::io::{IsTerminal, stdin};

use anyhow::{Context, Result, ensure};
use countersign::journal::CallId;
use countersign::{Code, Inbox, Runtime, UnknownCall, UnknownWrite};
use serde_json::json;

use crate::cli::Global;
use crate::screen::{self, print, say};

const NO_ID: &str = "that is no id of a write or of a call: see `approvals unknown`";

pub async fn list(global: &Global, inbox: &Inbox) -> Result<()> {
    let calls = inbox.look_at_unknown_calls(None, usize::MAX).await?.calls;
    if global.json {
        return Ok(screen::json(&Vec::from_iter(calls.iter().flat_map(|call| &call.writes)))?);
    }
    if calls.is_empty() {
        say!("No write has an unknown outcome.")?;
    }
    calls.iter().try_for_each(card)
}

fn card(call: &UnknownCall) -> Result<()> {
    let Some(first) = call.writes.first() else { return Ok(()) };
    say!("{}  {}", call.id, call.title)?;
    say!("In {}, sent for {} at {:.0}", first.company, first.user, first.sent)?;
    if let Some(said) = call.writes.iter().find_map(|write| write.refusal.as_ref()) {
        say!("Business Central said: {said}")?;
    }
    for group in call.groups() {
        screen::table(&UnknownWrite::table(&group))?;
        group.iter().flat_map(|it| &it.lines).try_for_each(|it| screen::table(&it.table))?;
        say!("{}", group[0].finding)?;
        for write in group {
            let link = write.link.as_deref().unwrap_or_default();
            say!("Row {} is write {} {link}", write.row, write.id)?;
            write.matches.iter().filter(|it| !it.rows.is_empty()).try_for_each(screen::table)?;
        }
    }
    Ok(say!("")?)
}

/// A script has nobody to ask.
pub fn confirm(happened: bool, is_confirmed: bool) -> Result<()> {
    if is_confirmed || !stdin().is_terminal() {
        return Ok(());
    }
    eprint!("Record that it {}? This cannot be taken back. [y/N] ", finding(happened));
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    ensure!(matches!(&*answer.trim().to_lowercase(), "y" | "yes"), "nothing was settled");
    Ok(())
}

pub async fn settle(
    global: &Global,
    runtime: &Runtime,
    user: &str,
    id: &str,
    happened: bool,
) -> Result<()> {
    let approvals = runtime.approvals(user);
    match approvals.settle(id.parse().context(NO_ID)?, happened).await {
        Err(error) if error.code() == Code::NotFound => {
            approvals.settle_call(id.parse()?, None, happened).await?;
        }
        settled => settled?,
    }
    print(global, &json!({"happened": happened}), |_| say!("Settled: it {}.", finding(happened)))
}

pub async fn settle_by_reading(
    global: &Global,
    runtime: &Runtime,
    user: &str,
    id: &str,
) -> Result<()> {
    let call: CallId = id.parse().context(NO_ID)?;
    let left = runtime.approvals(user).settle_by_reading(call).await?;
    print(global, &left, |left| match left.len() {
        0 => say!("All of its writes are settled."),
        count => say!("Still unknown: {count}. See `{} approvals unknown`.", global.program()),
    })
}

fn finding(happened: bool) -> &'static str {
    if happened { "happened" } else { "did not happen" }
}
