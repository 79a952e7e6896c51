//! The search for the effect of writes whose reply was lost. It takes no right, since the truth
//! must be found even if rights have been withdrawn meanwhile.

mod baseline;
mod restoration;
mod search;
mod sent;

use std::sync::Arc;

use countersign_books::Role;
use countersign_books::effects::Effect;
use countersign_config::Rights;
use countersign_journal::{Draft, Intent, Operation, Plan};
use countersign_odata::filter::Scope;
use countersign_odata::{Filter, Record};

pub use self::baseline::{Baseline, Made};
use self::search::Search;
use crate::locate::fields_filter;
use crate::{Access, Attachment, AttachmentPermit, BoundTool, Facts, Gate, Parent, Stop};

/// What BC now holds where a write's effect would be.
#[derive(Debug)]
pub struct Trace {
    pub tool: Arc<BoundTool>,
    pub parent: Option<Parent>,
    /// What the write leaves behind, if it is a standard action.
    pub effect: Option<Effect>,
    /// The record acted on, if it is still there.
    pub record: Option<Record>,
    /// For the posting of a journal: the keys of the lines that it has.
    pub lines: Vec<String>,
    /// For an action that makes a document: where `candidates` were looked for.
    pub made: Option<Made>,
    /// The records that look like the one created or made, less those that the intent lists as
    /// having been there before.
    pub candidates: Vec<Record>,
    /// They were found by the tool's marker, which no other write has.
    pub is_marked: bool,
}

impl Trace {
    pub fn key_of(&self, candidate: &Record) -> String {
        let object = self.made.as_ref().map_or(&self.tool.object, |made| &made.object);
        object.key_text(&candidate.values)
    }
}

impl Gate<'_> {
    /// One for each intent. [`Stop::Unavailable`] and [`Stop::Outage`] say that BC could not be
    /// asked, and any other stop that there is nowhere to look.
    pub fn trace(
        &self,
        intents: &[&Intent],
        facts: &Facts,
    ) -> Result<Vec<Result<Trace, Stop>>, Stop> {
        Search::each(self.user, facts, intents, |search, intent| self.trace_one(search, intent))
    }

    /// Lets the files of a create follow it to the record that has been found. Unlike the search,
    /// this is a write, so the rights that the create took must still hold.
    pub fn attachment(&self, plan: &Plan, record: Record) -> Result<AttachmentPermit, Stop> {
        let (tool, _) = self.admit(&plan.draft.tool, Access::Write(&plan.operation))?;
        self.check_right(tool.right_on("attachments", Rights::INSERT))?;
        let user = self.user.to_owned();
        Ok(AttachmentPermit(Attachment { user, object: tool.object.clone(), record }))
    }

    fn trace_one(&self, search: &mut Search<'_>, intent: &Intent) -> Result<Trace, Stop> {
        let plan = &intent.plan;
        let tool = self.catalogue.entry(&plan.draft.tool).filter(|_| !plan.is_mcp);
        let tool = tool.map(|entry| entry.tool()).transpose()?;
        let Some(tool) = tool.filter(|tool| holds_records_of(tool, plan)) else {
            return Err(Stop::Absent("There are no records to look in.".to_owned()));
        };
        let mut markers = tool.marker.into_iter().chain(tool.spare_marker());
        let mut trace = Trace {
            tool: tool.clone(),
            parent: parent(search, tool, plan)?,
            effect: effect(tool, plan),
            record: None,
            lines: Vec::new(),
            made: self.made(tool, intent)?,
            candidates: Vec::new(),
            is_marked: markers
                .any(|at| plan.unique_values.contains_key(&tool.form.fields[at].name)),
        };
        let parent = trace.parent.as_ref();
        let found = if plan.operation == Operation::Create {
            let is_unique = !plan.unique_values.is_empty();
            let values = if is_unique { &plan.unique_values } else { &plan.draft.values };
            search.having(&tool.object, values, parent)?
        } else {
            trace.record = search.having(&tool.object, &plan.key, parent)?.pop().cloned();
            let made = trace.made.as_ref();
            let made = made.map(|made| search.all(&made.object, made.filter.clone(), None));
            made.transpose()?.into_iter().flatten().collect()
        };
        for record in found {
            let key = trace.key_of(record);
            if !intent.lookalikes.iter().flatten().any(|old| *old == key)
                && (intent.lookalikes.is_none() || self.has_lines(search, record, &plan.draft)?)
            {
                trace.candidates.push(record.clone());
            }
        }
        if let (Some(Effect::PostsJournal), Some(lines), Some(journal)) =
            (trace.effect, &tool.lines, trace.record.clone())
        {
            let link = lines.link.clone();
            let journal = Parent { object: tool.object.clone(), record: journal, link };
            let found = search.all(&lines.object, Filter::ALWAYS, Some(&journal))?;
            trace.lines = found.iter().map(|line| lines.object.key_text(&line.values)).collect();
        }
        Ok(trace)
    }

    /// Whether `header` has a line for each that was sent with `draft`: two documents for one
    /// customer often differ in nothing else. Prices are left out, since BC may replace them.
    fn has_lines(&self, search: &Search<'_>, header: &Record, draft: &Draft) -> Result<bool, Stop> {
        for line in &draft.children {
            let Some(entry) = self.catalogue.entry(&line.tool) else { continue };
            let tool = entry.tool()?;
            let Some(parent) = tool.parent.as_ref().map(|it| it.at(header.clone())) else {
                continue;
            };
            let mut values = line.values.clone();
            values.retain(|name, _| !Role::Price.is(name) && !tool.object.may_replace(name));
            let wanted = fields_filter(&values, Scope::all(tool.object.fields()))?;
            let lines = search.all(&tool.object, Filter::ALWAYS, Some(&parent))?;
            if !lines.iter().any(|line| wanted.matches(&line.values)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn parent(search: &mut Search<'_>, tool: &BoundTool, plan: &Plan) -> Result<Option<Parent>, Stop> {
    let Some(parentage) = tool.parent.as_ref().filter(|_| !plan.parent.is_empty()) else {
        return Ok(None);
    };
    let found = search.having(&parentage.tool.object, &plan.parent, None)?.pop();
    let found = found.ok_or_else(|| Stop::Absent("Its parent is gone.".to_owned()))?;
    Ok(Some(parentage.at(found.clone())))
}

fn effect(tool: &BoundTool, plan: &Plan) -> Option<Effect> {
    let Operation::Action(action) = &plan.operation else { return None };
    tool.object.standard()?.effect_of(action)
}

/// The configuration may have pointed the tool elsewhere since the write.
fn holds_records_of(tool: &BoundTool, plan: &Plan) -> bool {
    let object = &tool.object;
    object.connection == plan.connection
        && object.company.name == plan.company
        && tool.object_name == plan.draft.object
        && !object.fields().is_empty()
}
