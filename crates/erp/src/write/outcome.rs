//! Says how a write ended: to the model without anything hidden, and to the audit trail in full.

use countersign_journal::{
    CallStatus, Difference, Intent, Operation, Outcome, RecordName, Remark, Stored,
};
use countersign_odata::Record;
use countersign_policy::{BoundTool, Made, Parent};
use countersign_table::Kind;

use super::Mask;
use super::tree::Node;
use crate::{Cause, ErpError, Refusal};

const MOST_DIFFERENCES_TOLD: usize = 10;
/// A shorter value is too likely to turn up in a message by chance.
const SHORTEST_QUOTE: usize = 3;

/// The records of a write, with what is known of them afterwards.
pub struct Account<'a> {
    pub intent: &'a Intent,
    pub nodes: &'a [Node<'a>],
    pub parent: Option<&'a Parent>,
    /// The record acted on, as it was.
    pub before: Option<&'a Record>,
    /// The document that an action made.
    pub made: Option<(&'a Made, &'a Record)>,
}

impl Account<'_> {
    /// With `is_read_back`, a record that has no stored form is known not to be there.
    pub fn done(&self, is_read_back: bool) -> Outcome {
        let header = &self.nodes[0];
        let operation = &self.intent.plan.operation;
        let mut text = match operation {
            Operation::Create => format!("Created {}{}.", self.subject(), self.children()),
            Operation::Modify => format!("Modified {}.", self.subject()),
            Operation::Delete => format!("Deleted {}.", self.subject()),
            Operation::Action(name) => format!("Ran {name} on {}.", self.subject()),
        };
        let mut remarks = Vec::new();
        if let Some((made, record)) = self.made {
            let number = made.visible_number(record);
            let name = RecordName { tool: made.tool.clone(), label: number.clone() };
            text.extend([" It made ", &RecordName::join(&[name], str::to_owned), "."]);
            remarks.push(Remark::Made { tool: made.tool.clone(), number });
        }
        let is_gone = is_read_back && self.before.is_some() && header.stored.is_none();
        if is_gone && *operation != Operation::Delete {
            let gone = if self.made.is_some() { "original" } else { "record" };
            text.extend([" The ", gone, " no longer exists."]);
            remarks.push(Remark::RecordGone);
        }
        let shown = header.stored.clone().filter(|it| header.tool.row_filter.matches(&it.values));
        if header.stored.is_some() && shown.is_none() {
            text.push_str(" It is now outside the rows that this tool reaches.");
            remarks.push(Remark::OutsideRows);
        }
        let differences = self.differences(is_read_back);
        text.extend(tell(&differences).map(|it| format!(" Business Central stored {it}.")));
        Outcome {
            table: shown.map(|record| header.tool.usual_table(vec![record])),
            stored: self.stored(),
            differences,
            remarks,
            ..self.outcome(CallStatus::Ok, text)
        }
    }

    pub fn failed(&self, cause: Cause, mask: &dyn Fn(&str) -> String) -> Outcome {
        let error = cause.on(&self.intent.plan.connection);
        let cause = error.for_model(mask);
        let detail = Some(error.to_string());
        let refusal = error.cause.refusal().filter(|it| !it.is_throttling());
        let refusal = refusal.map(|refusal| refusal.masked_message(mask));
        let refusal = refusal.filter(|message| !message.is_empty());
        if is_uncertain(&error.cause) {
            let text = format!(
                "It is not known whether Business Central made this change. Do not try it again: \
                 it will be checked and settled. {cause}"
            );
            return Outcome { detail, refusal, ..self.outcome(CallStatus::Unknown, text) };
        }
        let mut remarks = Vec::new();
        let (status, text) = match error.cause.refusal().filter(|it| !it.is_throttling()) {
            None => {
                let text = format!("Nothing was sent. {cause}");
                remarks.push(Remark::NotSent { cause, is_outage: error.is_outage() });
                (CallStatus::Failed, text)
            }
            Some(refusal) if refusal.is_stale() => {
                let text = format!(
                    "Not written: someone else changed {} after it was read. Read it again and, \
                     if the change is still wanted, propose it again.",
                    self.subject()
                );
                (CallStatus::Conflict, text)
            }
            Some(refusal) => {
                let culprits = self.culprits(refusal, &mut remarks);
                let result = match &self.intent.plan.operation {
                    _ if self.nodes[0].stored.is_some() => {
                        format!("Refused, but {} remains, incomplete", self.subject())
                    }
                    // Posting commits as it goes, so it can fail with part of its work done.
                    Operation::Action(name) => format!("{name} failed on {}", self.subject()),
                    _ => "Nothing was written".to_owned(),
                };
                (CallStatus::Failed, format!("{result}{culprits}. {cause}"))
            }
        };
        let remains = self.nodes[0].stored.is_some();
        remarks.extend(remains.then_some(Remark::Incomplete));
        let stored = if remains { self.stored() } else { Vec::new() };
        Outcome { detail, stored, refusal, remarks, ..self.outcome(status, text) }
    }

    fn outcome(&self, status: CallStatus, text: String) -> Outcome {
        Outcome {
            document: self.visible_number(),
            subject: self.names(),
            ..Outcome::new(self.intent.call, self.intent.row, status, text)
        }
    }

    /// The record's number, or its header's if it has none, unless that field is hidden.
    fn visible_number(&self) -> Option<String> {
        let visible = |tool: &BoundTool, record: &Record| {
            tool.number_field().and_then(|_| tool.object.number(&record.values))
        };
        let Node { tool, stored, .. } = &self.nodes[0];
        match stored.as_ref().or(self.before) {
            Some(record) if tool.object.number(&record.values).is_some() => visible(tool, record),
            _ => visible(tool.header()?, &self.parent?.record),
        }
    }

    fn subject(&self) -> String {
        RecordName::join(&self.names(), str::to_owned)
    }

    fn names(&self) -> Vec<RecordName> {
        let name = |tool: &BoundTool, record: Option<&Record>| RecordName {
            tool: tool.name.clone(),
            label: record.map(|record| tool.label(&record.values)),
        };
        let Node { tool, stored, .. } = &self.nodes[0];
        let header =
            tool.header().zip(self.parent).filter(|(header, _)| header.number_field().is_some());
        match (stored.as_ref().or(self.before), header) {
            // A new line's GUID says nothing to a person, and the table has it for the model.
            (Some(_), Some((header, parent)))
                if self.before.is_none() && tool.object.set.key.len() == 1 =>
            {
                vec![name(tool, None), name(header, Some(&parent.record))]
            }
            (record, _) => vec![name(tool, record)],
        }
    }

    fn children(&self) -> String {
        let lists = self.nodes[0].children.iter().filter_map(|(_, children)| {
            Some(format!("{} {}", children.len(), self.nodes[*children.first()?].tool.name))
        });
        lists
            .enumerate()
            .map(|(at, it)| [if at == 0 { " with " } else { " and " }, &it].concat())
            .collect()
    }

    /// Names the line that BC refused, or else those whose values its message quotes.
    fn culprits(&self, refusal: &Refusal, remarks: &mut Vec<Remark>) -> String {
        let lines = &self.nodes[1..];
        if let Some(line) = refusal.operation.and_then(|at| lines.get(at.checked_sub(1)?)) {
            remarks.push(Remark::LineRefused { line: line.place.clone() });
            return format!(": {} was refused", line.name());
        }
        let is_quoted = |line: &&Node| {
            line.sent.iter().any(|(at, value)| {
                let field = &line.tool.object.fields()[*at];
                let text = value.to_string();
                let is_telling = field.choices.is_none() && field.kind != Kind::Boolean;
                is_telling && text.len() >= SHORTEST_QUOTE && refusal.quotes(&text)
            })
        };
        let quoted: Vec<&Node> = lines.iter().filter(is_quoted).collect();
        match quoted.len() {
            1..=MOST_DIFFERENCES_TOLD => {
                let suspect = |line: &&Node| Remark::LineSuspected { line: line.place.clone() };
                remarks.extend(quoted.iter().map(suspect));
                let names: Vec<String> = quoted.into_iter().map(Node::name).collect();
                format!(": the fault seems to be in {}", names.join(" and "))
            }
            _ => String::new(),
        }
    }

    fn stored(&self) -> Vec<Stored> {
        let stored = |node: &Node| {
            let object = &node.tool.object;
            let record = node.stored.as_ref().or(self.before)?;
            let parent = match node.parent {
                Some((at, _)) => {
                    self.nodes[at].stored.as_ref().map(|it| (&self.nodes[at].tool.object, it))
                }
                None => self.parent.map(|parent| (&parent.object, &parent.record)),
            };
            let number = object.number(&record.values);
            let former_number = self.before.and_then(|it| object.number(&it.values));
            Some(Stored {
                object: node.tool.object_name.clone(),
                key: object.key_text(&record.values),
                former_number: former_number.filter(|it| Some(it) != number.as_ref()),
                number,
                parent_number: parent.and_then(|(object, record)| object.number(&record.values)),
                values: node.stored.iter().flat_map(|it| object.known_values(&it.values)).collect(),
            })
        };
        let made = self.made.map(|(Made { object, .. }, record)| Stored {
            object: object.set.name.clone(),
            key: object.key_text(&record.values),
            number: object.number(&record.values),
            former_number: None,
            parent_number: None,
            values: object.known_values(&record.values),
        });
        self.nodes.iter().filter_map(stored).chain(made).collect()
    }

    fn differences(&self, is_read_back: bool) -> Vec<Difference> {
        let mut differences = Vec::new();
        for node in self.nodes {
            match &node.stored {
                Some(record) => {
                    differences.extend(node.unlike(record).map(|it| node.difference(it, record)));
                }
                None if is_read_back && node.parent.is_some() => differences.push(Difference {
                    field: node.place.clone(),
                    sent: "a record".to_owned(),
                    stored: "none".to_owned(),
                    hidden: false,
                }),
                None => {}
            }
        }
        differences
    }
}

/// Notes what went wrong after the write itself had succeeded, and gives the masked cause.
pub fn add_trouble(outcome: &mut Outcome, what: &str, error: &ErpError, mask: Mask<'_>) -> String {
    let masked = error.for_model(mask);
    outcome.text.extend([" ", what, " ", &masked]);
    let earlier = outcome.detail.take().map(|detail| detail + "\n").unwrap_or_default();
    outcome.detail = Some(format!("{earlier}{what} {error}"));
    masked
}

/// Whether BC may have acted on the request.
pub fn is_uncertain(error: &Cause) -> bool {
    match error {
        // A redirect can follow work that was done, as a 303 does.
        Cause::Refused(refusal) => !(400..500).contains(&refusal.status) || refusal.status == 408,
        Cause::Lost { .. } | Cause::Unreadable(_) | Cause::TooLarge(_) | Cause::Stopped(_) => true,
        Cause::NotData { .. } => true,
        Cause::Setup(_)
        | Cause::NotFound { .. }
        | Cause::NoCompany(_)
        | Cause::NoRoute(_)
        | Cause::NoCompanion
        | Cause::SignIn(_)
        | Cause::NotConnected { .. }
        | Cause::Unreachable { .. }
        | Cause::Silent { .. }
        | Cause::Late
        | Cause::MissingField { .. }
        | Cause::LinkElsewhere(_)
        | Cause::Impossible(_) => false,
    }
}

/// `None` if all are hidden.
pub fn tell(differences: &[Difference]) -> Option<String> {
    let visible = differences.iter().filter(|it| !it.hidden);
    let told = visible.clone().take(MOST_DIFFERENCES_TOLD);
    let mut told: Vec<String> =
        told.map(|it| format!("{} as {:?}, not {:?}", it.field, it.stored, it.sent)).collect();
    let more = visible.count() - told.len();
    told.extend((more > 0).then(|| format!("and {more} more")));
    (!told.is_empty()).then(|| told.join("; "))
}
