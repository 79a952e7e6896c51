//! What follows each message, since the prefix cannot change.

use std::fmt::Write;

use countersign_journal::{Consequence, Prefix, Run, RunId, Start};

use super::catalogue;
use crate::setup::Setup;
use crate::{Result, Runtime, describe};

/// Adds what the model does not know yet: who asks, a new date, its notes, news of sub-agents
/// that went on alone, the files just handed in, and tools that `prefix` could not describe.
pub(crate) async fn add_context(
    runtime: &Runtime,
    setup: &Setup,
    user: &str,
    prefix: &Prefix,
    history: &[Run],
    start: &mut Start,
) -> Result<()> {
    let is_new = |text: &str| !history.iter().any(|run| run.start.context.contains(text));
    let mut lines = Vec::new();
    if history.is_empty() {
        lines.push(format!("The person is {user}."));
    }
    lines.extend(
        Some(format!("Today is {}.", setup.today().strftime("%A %F")))
            .filter(|today| is_new(today)),
    );
    if history.is_empty() && setup.agent.memory {
        let notes = setup.store.memories(user, &setup.catalogue.agent).await?;
        lines.extend(notes.into_iter().map(|note| format!("You noted earlier: {:?}", note.text)));
    }
    let detached =
        history.iter().flat_map(Run::consequences).filter(|(_, it)| **it == Consequence::Detached);
    let detached: Vec<RunId> =
        detached.map(|(call, _)| RunId::of(call)).filter(|id| is_new(&id.to_string())).collect();
    for id in detached {
        let run = runtime.stored(id).await?.run;
        if run.status().has_ended() {
            lines.push(format!("Report of the task {id}: {}", runtime.report_of(&run).await?));
        }
    }
    for file in &start.files {
        let mut line = format!("File {:?}.", file.name);
        if let Some(upload) = runtime.kept_reading(file).await? {
            for (name, table) in &upload.tables {
                let columns: Vec<String> = table
                    .columns
                    .iter()
                    .map(|it| format!("{} {}", it.name, it.kind.name()))
                    .collect();
                let _ = write!(
                    line,
                    " SQL table {name}({}), {} rows.",
                    columns.join(", "),
                    table.rows.len()
                );
            }
            line.extend(upload.notes.iter().flat_map(|note| [" ", note]));
            let is_picture = upload.text.is_none() && upload.tables.is_empty();
            start.commission.pictures.extend(is_picture.then_some(file.id));
        }
        lines.push(line);
    }
    if prefix.system.contains(describe::UNAVAILABLE) {
        let (companies, tools) = catalogue(setup, user);
        if !prefix.system.contains(&tools) && is_new(&tools) {
            lines.push(format!("This replaces your list of tools.\n{companies}\n{tools}\n"));
        }
    }
    let mut paths = start.files.iter().map(|file| file.name.as_str());
    let instructions = instructions_for(setup, &mut paths, &is_new);
    start.context = if lines.is_empty() {
        String::new()
    } else {
        format!("[{}{instructions}]", lines.join(" "))
    };
    Ok(())
}

/// The instruction files that apply to any of `paths` and that the model has yet to be given.
pub(crate) fn instructions_for(
    setup: &Setup,
    paths: &mut dyn Iterator<Item = &str>,
    is_new: &dyn Fn(&str) -> bool,
) -> String {
    let paths: Vec<&str> = paths.collect();
    let applying = setup
        .policy
        .config
        .instructions
        .iter()
        .filter(|(_, it)| !it.is_always() && paths.iter().any(|path| it.applies_to(path)));
    let headed = applying
        .map(|(name, it)| (format!("Instructions `{name}` for such files:"), it.body.trim()));
    headed
        .filter(|(heading, _)| is_new(heading))
        .map(|(heading, body)| format!("\n\n{heading}\n{body}"))
        .collect()
}
