//! The uploaded tables that a query names. They are found by their outlines, and loaded only once
//! there is memory for them.

use std::mem;
use std::sync::Arc;

use countersign_analytics::{InMemory, Source};
use countersign_documents::Choice;
use countersign_journal::File;
use countersign_policy::{Gate, Stop};
use countersign_table::unknown;

use super::{Context, Failure};
use crate::files::{Files, Footprint, Outline};
use crate::node::{Share, Waiter};

#[derive(Default)]
pub(super) struct Uploads<'a>(Vec<Wanted<'a>>);

struct Wanted<'a> {
    file: &'a File,
    outline: Outline,
    /// As the query spells each, with its position in the file.
    tables: Vec<(String, usize)>,
}

impl<'a> Uploads<'a> {
    /// Only uploads count: what a call has made is a copy that may be cut or out of date. Of two
    /// tables with one name, the later is meant.
    pub async fn named(context: Context<'a>, names: Vec<String>) -> Result<Self, Failure> {
        let mut files = Vec::new();
        if !names.is_empty() {
            for run in context.history.iter().chain([context.run]) {
                let outlines = context.files.outlines(&run.start.files, Waiter::Call).await?;
                let own = run.start.files.iter().zip(outlines);
                files.extend(own.map(|(file, outline)| Wanted {
                    file,
                    outline,
                    tables: Vec::new(),
                }));
            }
        }
        for name in names {
            let found = files.iter().enumerate().rev().find_map(|(file, it)| {
                let mut tables = it.outline.tables.iter();
                Some((file, tables.rposition(|(table, _)| table.eq_ignore_ascii_case(&name))?))
            });
            let (file, table) = found.ok_or_else(|| no_table(context.gate(), &name, &files))?;
            files[file].tables.push((name, table));
        }
        files.retain(|it| !it.tables.is_empty());
        Ok(Self(files))
    }

    pub fn footprint(&self) -> Footprint {
        self.0.iter().map(|it| it.outline.footprint).fold(Footprint::default(), Footprint::and)
    }

    /// `share` has room for their [`footprint`](Self::footprint).
    pub async fn load(
        &self,
        files: &Files,
        share: &Arc<Share>,
    ) -> Result<Vec<(String, Arc<dyn Source>)>, Failure> {
        let mut sources: Vec<(String, Arc<dyn Source>)> = Vec::new();
        for Wanted { file, outline, tables } in &self.0 {
            let mut upload = files.load(file, outline.footprint, share).await?;
            for (name, at) in tables {
                let table = mem::take(&mut upload.tables[*at].1);
                let mut source = InMemory::new(table);
                let is_open = |it: &&Choice| it.is_open() && it.table == outline.tables[*at].0;
                for choice in outline.choices.iter().filter(is_open) {
                    let why = format!(
                        "{} has two readings, and a person must choose. {} They attach the file again and \
                         pick one, which is then remembered.",
                        file.name,
                        choice.question()
                    );
                    source.withhold(&choice.columns, choice.kind(), &why);
                }
                sources.push((name.clone(), Arc::new(source)));
            }
        }
        Ok(sources)
    }
}

fn no_table(gate: Gate<'_>, name: &str, files: &[Wanted<'_>]) -> Failure {
    if let Err(denied @ Stop::Denied { .. }) = gate.entry(name) {
        return denied.into();
    }
    let uploaded = files.iter().flat_map(|it| &it.outline.tables).map(|(name, _)| name.as_str());
    let tools = gate.usable().map(|it| it.name.as_str()).filter(|it| gate.readable(it).is_ok());
    Failure::invalid(unknown("table", name, uploaded.chain(tools)))
}
