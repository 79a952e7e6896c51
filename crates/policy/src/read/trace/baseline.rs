//! What already looks like a write's effect before it is sent. Only against that can a record
//! that is found afterwards be known as new.

use countersign_books::effects::Effect;
use countersign_journal::{Intent, Operation, Values};
use countersign_odata::filter::Scope;
use countersign_odata::{Filter, Record};

use super::search::Search;
use crate::locate::fields_filter;
use crate::{BoundTool, Facts, Gate, Object, Stop, Write, WritePermit};

/// Each is stored with the intent, so that equal rows would otherwise take quadratic space.
const MOST_LOOKALIKES: usize = 50;

#[derive(Debug)]
pub struct Baseline {
    lookalikes: Vec<String>,
    made: Option<Made>,
}

/// Where to look for the document that an action makes.
#[derive(Debug, Clone)]
pub struct Made {
    pub object: Object,
    /// Selects it, and any other document that would pass for it.
    pub filter: Filter,
    /// The agent's tool for such documents, or else their set.
    pub tool: String,
    /// Selects those whose number the agent may be told.
    nameable: Filter,
}

impl Made {
    pub fn visible_number(&self, record: &Record) -> Option<String> {
        self.object.number(&record.values).filter(|_| self.nameable.matches(&record.values))
    }
}

impl WritePermit {
    pub fn set_baseline(&mut self, Baseline { lookalikes, made }: Baseline) {
        self.0.intent.lookalikes = Some(lookalikes);
        self.0.made = made;
    }
}

impl Gate<'_> {
    /// One for each write; `None` where it needs none, or none can be had.
    pub fn baselines(
        &self,
        writes: &[&Write],
        facts: &Facts,
    ) -> Result<Vec<Option<Baseline>>, Stop> {
        let all = Search::each(self.user, facts, writes, |search, it| self.baseline(search, it))?;
        Ok(all.into_iter().map(|baseline| baseline.ok().flatten()).collect())
    }

    fn baseline(&self, search: &mut Search<'_>, write: &Write) -> Result<Option<Baseline>, Stop> {
        let plan = &write.intent.plan;
        let made = self.made(&write.tool, &write.intent)?;
        let (object, records) = match &made {
            Some(Made { object, filter, .. }) => {
                (object, Vec::from_iter(search.all(object, filter.clone(), None)?))
            }
            None if plan.operation == Operation::Create && plan.unique_values.is_empty() => {
                let object = &write.tool.object;
                (object, search.having(object, &plan.draft.values, write.parent.as_ref())?)
            }
            None => return Ok(None),
        };
        if records.len() > MOST_LOOKALIKES {
            return Ok(None);
        }
        let lookalikes = records.iter().map(|record| object.key_text(&record.values)).collect();
        Ok(Some(Baseline { lookalikes, made }))
    }

    /// `None` unless the write is a standard action that makes a document.
    pub(super) fn made(&self, tool: &BoundTool, intent: &Intent) -> Result<Option<Made>, Stop> {
        let Some(Effect::Makes { set, sharing, .. }) = super::effect(tool, &intent.plan) else {
            return Ok(None);
        };
        let Some(object) = tool.object.sibling(set) else { return Ok(None) };
        let shared =
            |(from, to): &(&str, &str)| Some(((*to).to_owned(), intent.before.get(*from)?.clone()));
        let Some(values) = sharing.iter().map(shared).collect::<Option<Values>>() else {
            return Ok(None);
        };
        let filter = fields_filter(&values, Scope::all(object.fields()))?;
        let entry = self.catalogue.entry_on(&object);
        let nameable = match entry.map(|entry| &entry.bound) {
            None => Filter::ALWAYS,
            Some(Ok(tool)) if tool.number_field().is_some() => tool.row_filter.clone(),
            Some(_) => Filter::any([]),
        };
        let tool = entry.map_or(set, |entry| &entry.name).to_owned();
        Ok(Some(Made { object, filter, tool, nameable }))
    }
}
