//! Settling unknown writes: by what a look in BC proves, or by a person's word.

use std::collections::HashSet;

use countersign_engine::follow_up::{note_perhaps_attached, note_unattached};
use countersign_engine::unless_conflict;
use countersign_erp::{Finding, WriteEvidence};
use countersign_journal::{CallId, Event, Outcome, Run, RunId, RunStatus, Settlement, WriteId};

use super::{Row, calls, look, rows};
use crate::{Error, Node, Result};

const NO_RECORD: &str = "Its record could not be told from here, so attach it in Business Central.";

/// What is to be recorded of one row.
struct Verdict<'a> {
    row: Row<'a>,
    happened: bool,
    finding: Option<Finding>,
}

/// Looks at each call whose turn has come. A run that is under way looks for itself.
pub(crate) async fn those_due(node: &Node) -> Result<()> {
    let calls = calls(node).await?;
    node.looks.retain(|call| calls.contains_key(call));
    for (call, run) in calls {
        if !node.looks.is_due(call, node.store.now()) {
            continue;
        }
        let Some(stored) = node.store.run(run).await? else { continue };
        if stored.run.status() != RunStatus::Running
            && let Err(error) = by_reading(node, &stored.run, call).await
        {
            tracing::warn!(%error, %run, %call, "unknown writes could not be settled by reading");
        }
    }
    Ok(())
}

pub(crate) async fn by_reading(node: &Node, run: &Run, call: CallId) -> Result<()> {
    let rows = rows(run, call);
    node.looks.schedule(call, &rows, node.store.now());
    let (began, findings) = look(node, run, call).await?;
    let mut verdicts = Vec::new();
    for (row, finding) in rows.into_iter().zip(findings) {
        match finding.evidence {
            WriteEvidence::Done => {
                verdicts.push(Verdict { row, happened: true, finding: Some(finding) });
            }
            WriteEvidence::NotDone if began >= row.deniable_from() => {
                verdicts.push(Verdict { row, happened: false, finding: None });
            }
            _ => {}
        }
    }
    record(node, run, call, None, verdicts).await.map(drop)
}

/// Settles `chosen`, or else all of the call's unknown writes, and gives those that it settled.
pub(crate) async fn by_hand(
    node: &Node,
    user: &str,
    run: &Run,
    call: CallId,
    chosen: Option<&[WriteId]>,
    happened: bool,
) -> Result<Vec<WriteId>> {
    let rows = rows(run, call);
    let unknown: HashSet<WriteId> = rows.iter().map(|row| row.intent.id).collect();
    if let Some(id) = chosen.into_iter().flatten().find(|id| !unknown.contains(*id)) {
        let mut writes = run.call(call).into_iter().flat_map(|state| &state.writes);
        let write = writes.find(|it| it.intent.as_ref().is_some_and(|it| it.id == *id));
        return Err(write.map_or(Error::NoWrite(*id), |it| Error::AlreadySettled(it.status())));
    }
    let chosen = chosen.map_or(unknown, |ids| ids.iter().copied().collect());
    let own = rows.iter().filter(|row| chosen.contains(&row.intent.id));
    let deniable_from = own.map(|row| row.deniable_from()).max().ok_or(Error::NoRowsChosen)?;
    if !happened && node.store.now() < deniable_from {
        return Err(Error::MayStillHappen(deniable_from));
    }
    if run.status() == RunStatus::Running {
        return Err(Error::RunUnderWay);
    }
    // The look finds the record that the person means, for its number, its trail and its files.
    let findings = if happened { look(node, run, call).await?.1 } else { Vec::new() };
    let mut findings = findings.into_iter();
    let mut verdicts = Vec::new();
    for row in rows {
        let finding = findings.next();
        if chosen.contains(&row.intent.id) {
            verdicts.push(Verdict { row, happened, finding });
        }
    }
    let settled = record(node, run, call, Some(user), verdicts).await?;
    if settled.is_empty() {
        return Err(Error::SettledMeanwhile);
    }
    Ok(settled)
}

/// Gives the writes that nobody else had settled first. Only for those are prices and files sent,
/// and only once their settlement is on disk, so that two who settle together cannot both send them.
async fn record(
    node: &Node,
    run: &Run,
    call: CallId,
    by: Option<&str>,
    verdicts: Vec<Verdict<'_>>,
) -> Result<Vec<WriteId>> {
    if verdicts.is_empty() {
        return Ok(Vec::new());
    }
    let settlement = |verdict: &Verdict<'_>, outcome: Option<Outcome>| Settlement {
        write: verdict.row.intent.id,
        by: by.map(str::to_owned),
        happened: verdict.happened,
        outcome: outcome.map(Box::new),
    };
    let settled = append(node, run.id, |run| {
        let unknown: HashSet<WriteId> = rows(run, call).iter().map(|it| it.intent.id).collect();
        let open = verdicts.iter().filter(|verdict| unknown.contains(&verdict.row.intent.id));
        open.map(|verdict| settlement(verdict, verdict.outcome_before_files())).collect()
    });
    let settled = settled.await?;

    for verdict in &verdicts {
        let intent = verdict.row.intent;
        if settled.contains(&intent.id)
            && let Some(finding @ Finding { record: Some(_), .. }) = &verdict.finding
            && let Some(mut outcome) = verdict.found()
            && (outcome.may_be_repriced() || !intent.plan.attachments.is_empty())
        {
            let agent = node.deployment().await?.bind_for(run).await;
            agent.follow_up(run, intent, finding, &mut outcome).await;
            if verdict.outcome_before_files().as_ref() != Some(&outcome) {
                append(node, run.id, |_| vec![settlement(verdict, Some(outcome.clone()))]).await?;
            }
        }
    }
    Ok(settled)
}

/// Adds what `settlements` gives for the run as it now stands, and gives their writes.
async fn append(
    node: &Node,
    run: RunId,
    settlements: impl Fn(&Run) -> Vec<Settlement>,
) -> Result<Vec<WriteId>> {
    let version = node.deployment().await?.version;
    loop {
        let stored = node.engine.runs.stored(run).await?;
        if stored.run.status() == RunStatus::Running {
            return Err(Error::RunUnderWay);
        }
        let settlements = settlements(&stored.run);
        let writes = settlements.iter().map(|it| it.write).collect();
        let events = settlements.into_iter().map(Event::Settled).collect();
        if unless_conflict(node.engine.amend(stored, version, events).await)?.is_some() {
            return Ok(writes);
        }
    }
}

impl Verdict<'_> {
    fn found(&self) -> Option<Outcome> {
        let found = self.finding.as_ref()?.outcome.clone()?;
        Some(found.in_place_of(self.row.write.outcome.as_ref()?))
    }

    /// What stays true of its files if nothing more is ever recorded.
    fn outcome_before_files(&self) -> Option<Outcome> {
        let files = &self.row.intent.plan.attachments;
        if let Some(mut found) = self.found() {
            note_perhaps_attached(&mut found, files);
            return Some(found);
        }
        let mut unknown =
            self.row.write.outcome.clone().filter(|_| self.happened && !files.is_empty())?;
        // Without a subject it was cut off by a crash, which may have come after the files.
        if unknown.subject.is_empty() {
            note_perhaps_attached(&mut unknown, files);
        } else {
            note_unattached(&mut unknown, files, NO_RECORD);
        }
        Some(unknown)
    }
}
