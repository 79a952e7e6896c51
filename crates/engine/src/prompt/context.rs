//! What follows each message, since the prefix cannot change.

use std::fmt::Write;

use countersign_journal::{Briefing, Consequence, Run, RunId, Start};
use countersign_store::Digest;

use super::{books, catalogue};
use crate::files::Outline;
use crate::node::Waiter;
use crate::{BoundAgent, Engine, Result};

/// Adds what the model does not know yet: who asks, a new date, how the books are kept, its notes,
/// news of sub-agents that went on alone, the files just handed in, and tools that its prefix could
/// not describe.
pub(crate) async fn add_context(
    engine: &Engine,
    agent: &BoundAgent,
    user: &str,
    history: &[Run],
    start: &mut Start,
) -> Result<()> {
    let known: Vec<&Briefing> = history.iter().flat_map(Run::briefed).collect();
    // Release 0.1.0 kept no record of what it told the model. Every later first run tells the date.
    let unrecorded = history.iter().take_while(|run| run.start.briefed.is_empty()).last();
    let mut lines = Vec::new();
    if history.is_empty() {
        lines.push(format!("The person is {user}."));
    }
    let today = agent.today();
    if !known.contains(&&Briefing::Today(today)) {
        lines.push(format!("Today is {}.", today.strftime("%A %F")));
        start.briefed.push(Briefing::Today(today));
    }
    let books = books::describe(agent, user).await;
    if !books.is_empty() {
        let briefing = Briefing::Books(Digest::of(books.as_bytes()).to_string());
        if !known.contains(&&briefing) {
            lines.push(books);
            start.briefed.push(briefing);
        }
    }
    if history.is_empty() && agent.settings.memory {
        let notes = agent.store.memories(user, &agent.catalogue.agent).await?;
        lines.extend(notes.into_iter().map(|note| format!("You noted earlier: {:?}", note.text)));
    }
    for id in unreported(history, &known) {
        let run = engine.runs.load(id).await?;
        let was_reported = unrecorded.is_some_and(|last| run.updated <= last.started);
        if run.status().has_ended() && !was_reported {
            lines.push(format!("Report of the task {id}: {}", engine.runs.report_of(&run).await?));
            start.briefed.push(Briefing::Report(id));
        }
    }
    let outlines = engine.files.outlines(&start.files, Waiter::Request).await?;
    for (file, outline) in start.files.iter().zip(outlines) {
        lines.push(format!("File {:?}.{}", file.name, contents(&outline)));
        start.assignment.pictures.extend(outline.is_picture().then_some(file.id));
    }

    // A prefix that was made while a tool was out of reach is put right as the tools come back.
    let last_listed = known.iter().rfind(|it| matches!(it, Briefing::Tools(_)));
    let is_incomplete = || {
        agent.bindings_for(user).into_iter().any(|bound| {
            let mut unbound = bound.catalogue.entries().filter(|entry| entry.fault().is_some());
            unbound.any(|entry| bound.gate(user).accesses(entry).next().is_some())
        })
    };
    let may_be_stale = last_listed.is_some() || unrecorded.is_some();
    if may_be_stale || history.is_empty() && is_incomplete() {
        let (companies, tools) = catalogue(agent, user);
        let listed = Briefing::Tools(Digest::of(tools.as_bytes()).to_string());
        if may_be_stale && last_listed != Some(&&listed) {
            lines.push(format!("This replaces your list of tools.\n{companies}\n{tools}\n"));
        }
        start.briefed.push(listed);
    }

    let paths: Vec<&str> = start.files.iter().map(|file| file.name.as_str()).collect();
    let instructions = instructions_for(agent, &paths, &known);
    start.briefed.extend(instructions.briefed);
    if !lines.is_empty() {
        start.context = format!("[{}{}]", lines.join(" "), instructions.text);
    }
    Ok(())
}

/// The sub-agents that went on alone, and of whose end the model has not been told.
fn unreported(history: &[Run], known: &[&Briefing]) -> Vec<RunId> {
    let consequences = history.iter().flat_map(Run::consequences);
    let detached = consequences.filter(|(_, it)| **it == Consequence::Detached);
    let runs = detached.map(|(call, _)| RunId::of(call));
    runs.filter(|id| !known.contains(&&Briefing::Report(*id))).collect()
}

fn contents(outline: &Outline) -> String {
    let mut text = String::new();
    for (name, table) in &outline.tables {
        let columns = table.columns.iter().zip(&table.kinds);
        let columns = columns.map(|(name, kind)| format!("{name} {}", kind.name()));
        let columns = Vec::from_iter(columns).join(", ");
        let _ = write!(text, " SQL table {name}({columns}), {} rows.", table.rows());
    }
    text.extend(outline.notes.iter().flat_map(|note| [" ", note]));
    text
}

#[derive(Default)]
pub(crate) struct Instructions {
    pub text: String,
    pub briefed: Vec<Briefing>,
}

/// The instruction files that apply to any of `paths` and that the model has yet to be given.
pub(crate) fn instructions_for(
    agent: &BoundAgent,
    paths: &[&str],
    known: &[&Briefing],
) -> Instructions {
    let mut found = Instructions::default();
    for (name, file) in &agent.policy.config.instructions {
        let applies = !file.is_always() && paths.iter().any(|path| file.applies_to(path));
        let briefing = Briefing::Instructions(name.clone());
        if applies && !known.contains(&&briefing) {
            let body = file.body.trim();
            let _ = write!(found.text, "\n\nInstructions `{name}` for such files:\n{body}");
            found.briefed.push(briefing);
        }
    }
    found
}
