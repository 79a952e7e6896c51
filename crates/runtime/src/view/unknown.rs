//! The card for a call's unknown writes: what was sent, and what the latest look in BC found.

use countersign_config::Config;
use countersign_erp::WriteEvidence;
use countersign_journal::{CallId, CardField, CardTable, Operation, Run, RunId, Sent, WriteId};
use countersign_table::{Column, Kind, Table, Value, noun, words};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::links;
use crate::unknown_writes::{Look, Row, Sighting};

/// One page of cards, oldest first.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct UnknownCalls {
    pub calls: Vec<UnknownCall>,
    /// Pass it as `after` for the next page. Absent on the last.
    pub next: Option<CallId>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct UnknownCall {
    pub id: CallId,
    pub title: String,
    /// When this server last looked for them in Business Central.
    #[schemars(with = "Option<String>")]
    pub looked: Option<Timestamp>,
    pub writes: Vec<UnknownWrite>,
}

/// What it says of records is left out for a user who may not read them.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct UnknownWrite {
    pub id: WriteId,
    pub run: RunId,
    pub call: CallId,
    /// Its place among the call's changes, from 1.
    pub row: usize,
    pub user: String,
    pub company: String,
    pub tool: String,
    pub operation: String,
    #[schemars(with = "String")]
    pub sent: Timestamp,
    /// Before this, "it did not happen" is refused.
    #[schemars(with = "String")]
    pub deniable_from: Timestamp,
    /// The number of the record, or of its header.
    pub document: Option<String>,
    /// To that record in BC's web client.
    pub link: Option<String>,
    /// A few that identify the record, then those sent.
    pub fields: Vec<CardField>,
    pub lines: Vec<CardTable>,
    /// The message of the error with which Business Central answered, if it answered.
    pub refusal: Option<String>,
    /// Absent until Business Central has answered a look.
    pub evidence: Option<WriteEvidence>,
    /// The same for a person.
    pub finding: String,
    /// The records that speak for its having happened. It has no rows if its effect is not there,
    /// and is absent if reading cannot tell.
    pub matches: Option<Table>,
}

impl UnknownCall {
    /// `None` if there are no `rows`.
    pub(crate) fn new(
        config: &Config,
        run: &Run,
        rows: &[Row<'_>],
        look: Option<&Look>,
        may_read: bool,
    ) -> Option<Self> {
        let first = rows.first()?.intent;
        let view = |row: &Row<'_>| {
            let sighting = look.and_then(|look| look.rows.get(&row.intent.id));
            let view = UnknownWrite::bare(run, *row);
            if may_read { view.with_records(config, *row, sighting) } else { view }
        };
        let writes: Vec<UnknownWrite> = rows.iter().map(view).collect();
        let plan = &first.plan;
        let (verb, tool) = (words(&plan.operation.to_string()), noun(&plan.draft.tool));
        let title = match (&writes[..], &plan.operation) {
            ([UnknownWrite { document: Some(number), .. }], Operation::Create) => {
                format!("{verb} {tool} in {number}")
            }
            ([UnknownWrite { document: Some(number), .. }], _) => {
                format!("{verb}: {tool} {number}")
            }
            ([_], _) => format!("{verb} {tool}"),
            (many, _) => format!("{verb} {} {tool}", many.len()),
        };
        Some(Self { id: first.call, title, looked: look.map(|it| it.began), writes })
    }

    /// Its writes, in groups that have the same finding.
    pub fn groups(&self) -> Vec<Vec<&UnknownWrite>> {
        let mut groups = indexmap::IndexMap::<&str, Vec<_>>::new();
        for write in &self.writes {
            groups.entry(&write.finding).or_default().push(write);
        }
        groups.into_values().collect()
    }
}

impl UnknownWrite {
    /// A row for each of `writes`: its place, its record, and the values sent beside the old ones.
    pub fn table(writes: &[&Self]) -> Table {
        let cell = |name: String, kind, text: &String| {
            (Column { name, kind }, Value::parse(kind, text).unwrap_or_default())
        };
        let mut table = Table::default();
        for write in writes {
            let mut cells = vec![cell("row".to_owned(), Kind::Integer, &write.row.to_string())];
            cells.extend(write.document.iter().map(|it| cell("record".to_owned(), Kind::Text, it)));
            for CardField { name, kind, old, new, .. } in &write.fields {
                let old_name = if new.is_some() { format!("{name} (old)") } else { name.clone() };
                cells.extend(old.as_ref().map(|old| cell(old_name, *kind, old)));
                cells.extend(new.as_ref().map(|new| cell(name.clone(), *kind, new)));
            }
            table.push_named(cells);
        }
        table
    }

    fn bare(run: &Run, row: Row<'_>) -> Self {
        let plan = &row.intent.plan;
        Self {
            id: row.intent.id,
            run: run.id,
            call: row.intent.call,
            row: row.intent.row + 1,
            user: run.context.user.clone(),
            company: plan.company.clone(),
            tool: plan.draft.tool.clone(),
            operation: plan.operation.to_string(),
            sent: row.write.at,
            deniable_from: row.deniable_from(),
            document: None,
            link: None,
            fields: Vec::new(),
            lines: Vec::new(),
            refusal: None,
            evidence: None,
            finding: "You may not read these records, so they are not shown.".to_owned(),
            matches: None,
        }
    }

    fn with_records(self, config: &Config, row: Row<'_>, sighting: Option<&Sighting>) -> Self {
        let plan = &row.intent.plan;
        let outcome = row.write.outcome.as_ref();
        let sent = outcome.and_then(|it| it.sent.as_deref()).or_else(|| sighting?.sent.as_ref());
        let Sent { number, fields, lines } = sent.cloned().unwrap_or_default();
        let document = outcome.and_then(|it| it.visible_number()).map(str::to_owned).or(number);
        let evidence = sighting.and_then(|it| it.evidence);
        let finding = match (sighting, evidence) {
            (None, _) => "It has not been looked for here yet.",
            (_, None) => "Business Central could not be asked. It will be asked again.",
            (_, Some(evidence)) => finding(evidence, &plan.operation),
        };
        let is_absent = matches!(evidence, Some(WriteEvidence::NotDone | WriteEvidence::NotFound));
        Self {
            link: links::before(
                config,
                plan,
                links::Shown::in_intent(row.intent, document.as_deref()),
            ),
            refusal: outcome.and_then(|it| it.refusal.clone()),
            finding: finding.to_owned(),
            matches: sighting.and_then(|it| it.records.clone()).or(is_absent.then(Table::default)),
            document,
            fields,
            lines,
            evidence,
            ..self
        }
    }
}

fn finding(evidence: WriteEvidence, operation: &Operation) -> &'static str {
    use WriteEvidence::{Done, Likely, NotDone, NotFound, Unclear};
    match (evidence, operation) {
        (Done, _) => "Business Central shows that it happened.",
        (Likely, Operation::Create) => {
            "A record with these values is there now, and was not before. It probably happened, \
             unless someone else entered the same."
        }
        (Likely, _) => "Business Central shows what this would leave behind. It probably happened.",
        (NotDone, _) => {
            "Business Central shows that it has not happened. That is recorded by itself once the \
             request can no longer arrive."
        }
        (NotFound, Operation::Create) => {
            "No new record has these values. It did not happen, unless the record has since been \
             posted, changed or deleted."
        }
        (NotFound, Operation::Modify) => {
            "The record does not hold the values sent, but it may have been changed again since."
        }
        (NotFound, _) => "Business Central does not show its effect, but may have changed since.",
        (Unclear, _) => "Reading cannot tell whether it happened. Check where it was sent.",
    }
}
