//! What a call set out to do, and whether a later one is another try at the same.

use std::collections::{BTreeMap, BTreeSet};

use countersign_analytics::Query;
use countersign_books::{Role, plain};
use countersign_journal::{Call, CallState, Change, Child, Key, Values};
use countersign_table::parse_decimal;
use indexmap::IndexMap;
use serde::Deserialize;

use crate::verbs::Execution;
use crate::verbs::arguments::{self, Children, Given, Object, RecordKey, Row};
use crate::{McpUse, Verbs};

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Task {
    Write(Write),
    /// `sources` are the tools and the tables that it reads.
    Read {
        sources: BTreeSet<String>,
        arguments: String,
    },
    Other {
        verb: String,
        arguments: String,
    },
}

/// All in lower case, and empty where the call did not say.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Write {
    tool: String,
    operation: String,
    key: String,
    /// By path, such as `salesQuoteLines.2.quantity`.
    values: BTreeMap<String, String>,
}

/// What the verbs that write have in common. A call that the gate refused left only these.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    key: Option<RecordKey>,
    values: Object,
    children: Option<Children>,
    rows: Option<Vec<Row>>,
}

impl Task {
    /// One, or one for each row of a bulk write.
    pub fn all_of(verbs: &Verbs, call: &Call, state: &CallState) -> Vec<Self> {
        if let Some(proposal) = state.proposal().filter(|it| !it.changes.is_empty()) {
            return proposal.changes.iter().map(|it| Self::Write(Write::of(it))).collect();
        }
        let given = Given::parse(&call.arguments);
        let verb = call.verb.clone();
        let arguments = call.arguments.clone();
        if let Some(operation) = verbs.operation(&call.verb, &given) {
            let writes = Write::all_asked(&given.text("tool"), &operation, &call.arguments);
            return writes.into_iter().map(Self::Write).collect();
        }
        let tables = Query::parse(&given.text("sql")).map(|it| it.tables()).unwrap_or_default();
        let names = tables.into_iter().chain([given.text("tool").into_owned()]);
        let sources: BTreeSet<_> = names.filter(|it| !it.is_empty()).map(|it| fold(&it)).collect();
        let reads = verbs.execution(&verb) == Execution::Read;
        if reads && verbs.mcp_use(&verb) == McpUse::Reads && !sources.is_empty() {
            vec![Self::Read { sources, arguments }]
        } else {
            vec![Self::Other { verb, arguments }]
        }
    }

    pub fn is_write(&self) -> bool {
        matches!(self, Self::Write(_))
    }

    /// Whether both do the same to the same tool, whatever the record and the values.
    pub fn is_of_a_kind_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Write(old), Self::Write(new)) => {
                old.tool == new.tool && old.operation == new.operation
            }
            (Self::Read { sources: old, .. }, Self::Read { sources: new, .. }) => {
                !old.is_disjoint(new)
            }
            (Self::Other { verb: old, .. }, Self::Other { verb: new, .. }) => old == new,
            _ => false,
        }
    }

    pub fn is_retried_by(&self, later: &Self) -> bool {
        self.is_of_a_kind_with(later)
            && match (self, later) {
                (Self::Write(old), Self::Write(new)) if old.key.is_empty() => old.is_like(new),
                (Self::Write(old), Self::Write(new)) => {
                    old.key == new.key && (old.values.is_empty() || old.shared(new).count() > 0)
                }
                _ => true,
            }
    }

    /// For a write that was not valid, in which the tool, the key or a field's name may be the very
    /// thing that was wrong.
    pub fn is_repaired_by(&self, later: &Self) -> bool {
        let (Self::Write(old), Self::Write(new)) = (self, later) else { return false };
        let says_nothing = old.key.is_empty() && old.values.is_empty();
        let has_same_key = !old.key.is_empty() && old.key == new.key;
        if self.is_of_a_kind_with(later) {
            says_nothing || has_same_key || old.values == new.values || old.is_like(new)
        } else {
            says_nothing && old.tool.is_empty()
                || old.key == new.key && old.values == new.values && !says_nothing
        }
    }
}

impl Write {
    fn of(change: &Change) -> Self {
        let kind = Self::of_kind(&change.tool, &change.operation.to_string());
        kind.with(change.key.as_ref(), &change.values, &change.children)
    }

    fn of_kind(tool: &str, operation: &str) -> Self {
        Self { tool: fold(tool), operation: fold(operation), ..Self::default() }
    }

    fn all_asked(tool: &str, operation: &str, arguments: &str) -> Vec<Self> {
        let Arguments { key, values, children, rows } =
            arguments::parse(arguments).unwrap_or_default();
        let children = children.unwrap_or_default();
        let only = Row { key: key.map(|it| it.0), values: values.0, children };
        let rows = rows.filter(|rows| !rows.is_empty()).unwrap_or_else(|| vec![only]);
        let writes = rows.into_iter().map(|row| {
            let children = row.children.into_records().unwrap_or_default();
            Self::of_kind(tool, operation).with(row.key.as_ref(), &row.values, &children)
        });
        writes.collect()
    }

    fn with(mut self, key: Option<&Key>, values: &Values, children: &Lines) -> Self {
        self.key = key.map(|key| fold(&key.to_string())).unwrap_or_default();
        self.add("", values, children);
        self
    }

    fn add(&mut self, path: &str, values: &Values, children: &Lines) {
        for (field, value) in values {
            self.values.insert(format!("{path}{}", fold(field)), fold(value));
        }
        for (tool, lines) in children {
            for (number, line) in lines.iter().enumerate() {
                self.add(&format!("{path}{}.{number}.", fold(tool)), &line.values, &line.children);
            }
        }
    }

    /// The fields that both give, with each one's value.
    fn shared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = [&'a str; 3]> {
        let values = self.values.iter();
        values.filter_map(|(path, own)| Some([&**path, &**own, &**other.values.get(path)?]))
    }

    /// Whether `later` is this record with a value or two put right, and not the next of a pile.
    fn is_like(&self, later: &Self) -> bool {
        let mut same = 0;
        let mut changed = 0;
        for [path, old, new] in self.shared(later) {
            if old == new {
                same += 1;
            } else if tells_apart(path, old) {
                return false;
            } else {
                changed += 1;
            }
        }
        same > 0 && changed <= (same / 3).max(1)
    }
}

type Lines = IndexMap<String, Vec<Child>>;

/// Whether another value in this field makes it another record: a reference, or a proper amount.
fn tells_apart(path: &str, value: &str) -> bool {
    let field = path.rsplit('.').next().unwrap_or(path);
    let is_one_of = |roles: &[Role]| roles.iter().any(|role| role.is(field));
    is_one_of(&[Role::Number, Role::VendorInvoiceNumber])
        || String::from_iter(plain(field)).contains("documentn")
        || is_one_of(&[Role::Amount, Role::Price, Role::Quantity]) && parse_decimal(value).is_some()
}

/// So that `500` and `500.00`, or another case, are the same.
fn fold(text: &str) -> String {
    let amount = parse_decimal(text).filter(|_| text.contains('.'));
    amount.map_or_else(|| text.trim().to_lowercase(), |amount| amount.normalize().to_string())
}
