//! Permits: the only way to the ERP. Each holds the exact request. Only the gate can make one,
//! and none can be cloned or stored.

use std::ops::Deref;
use std::sync::Arc;

use countersign_books::views::Origin;
use countersign_config::ReportFormat;
use countersign_journal::Intent;
use countersign_odata::{Action, Filter, Order, Record};
use countersign_table::{Value, Worded};
use jiff::Timestamp;

use crate::{BoundTool, Caution, Form, Link, Made, Object};

macro_rules! permit {
    ($name:ident($request:ty)) => {
        #[derive(Debug)]
        pub struct $name(pub(crate) $request);

        impl Deref for $name {
            type Target = $request;

            fn deref(&self) -> &$request {
                &self.0
            }
        }
    };
}

permit!(ScanPermit(Scan));
permit!(WritePermit(Write));
permit!(AttachmentPermit(Attachment));
permit!(RestorationPermit(Restoration));
permit!(DocumentPermit(Document));
permit!(ReportPermit(Report));

#[derive(Debug, Clone)]
pub struct Scan {
    /// Whose sign-in a delegated connection uses.
    pub user: String,
    pub object: Object,
    /// The caller's filter, the row filter and the link to a known parent, together.
    pub filter: Filter,
    /// The fields that may leave the ERP layer. The filter may name others.
    pub columns: Vec<usize>,
    pub order: Order,
    pub limit: Option<usize>,
    pub under: Option<Under>,
    /// Its rows may be added up, so those that repeat or cancel others are left out: totals, and
    /// a year's closing entries.
    pub is_for_sums: bool,
    /// For a view, the records that its rows may name.
    pub bounds: Vec<Bound>,
    /// A ledger's copy may answer, if it has been brought up to date since then.
    pub copy_since: Option<Timestamp>,
}

/// The keys of those records of one of a view's origins that the agent may read.
#[derive(Debug, Clone)]
pub struct Bound {
    pub origin: &'static Origin,
    /// Its one column is the key.
    pub keys: Scan,
}

impl ScanPermit {
    /// For a reader that knows of totals and closing entries. No right or rule withholds those.
    #[must_use]
    pub fn with_totals_and_closing_entries(self) -> Self {
        Self(Scan { is_for_sums: false, ..self.0 })
    }

    /// For a reader on whose rows no write will rest.
    #[must_use]
    pub fn allowing_copy(self, copy_since: Option<Timestamp>) -> Self {
        Self(Scan { copy_since, ..self.0 })
    }

    /// The first rows by one of its columns.
    #[must_use]
    pub fn first(self, column: usize, is_descending: bool, rows: usize) -> Self {
        let order = self.columns.contains(&column).then_some((column, is_descending));
        Self(Scan { order: Order(Vec::from_iter(order)), limit: Some(rows), ..self.0 })
    }
}

#[derive(Debug, Clone)]
pub enum Under {
    /// The children of one record.
    Record(Parent),
    /// The children of every record that `parents` selects.
    Each { parents: Box<Scan>, link: Link },
}

#[derive(Debug, Clone)]
pub struct Parent {
    pub object: Object,
    pub record: Record,
    pub link: Link,
}

impl Scan {
    /// Every field of every row that `filter` selects.
    pub fn whole(user: &str, object: &Object, filter: Filter, parent: Option<&Parent>) -> Self {
        let link = parent.map(|parent| parent.link.children_of(&parent.record.values));
        Self {
            user: user.to_owned(),
            object: object.clone(),
            filter: Filter::all(link.into_iter().chain([filter])),
            columns: (0..object.fields().len()).collect(),
            order: Order::default(),
            limit: None,
            under: parent.cloned().map(Under::Record),
            is_for_sums: false,
            bounds: Vec::new(),
            copy_since: None,
        }
    }
}

#[derive(Debug)]
pub struct Write {
    /// The last approver who has the right to make it, or else the requester.
    pub user: String,
    pub tool: Arc<BoundTool>,
    pub parent: Option<Parent>,
    pub request: Request,
    /// To be on disk before the request leaves.
    pub intent: Intent,
    /// What the model should know of how its request was changed.
    pub notes: Vec<Worded>,
    pub cautions: Vec<Caution>,
    /// It may be sent only during a turn for these names. See [`crate::Reach`].
    pub turns: Vec<String>,
    /// Where to find the document that it makes. It comes with the write's baseline.
    pub made: Option<Made>,
}

/// The record of a create whose reply was lost, which the create's files are yet to reach.
#[derive(Debug)]
pub struct Attachment {
    pub user: String,
    pub object: Object,
    pub record: Record,
}

/// A write whose reply was lost, and the record that it has been found to have made or changed. The
/// write is not sent again: only its prices may be.
#[derive(Debug)]
pub struct Restoration {
    pub write: Write,
    pub record: Record,
    /// Otherwise its prices are only compared.
    pub may_send: bool,
}

/// Values are by field position, in metadata order.
#[derive(Debug, Clone)]
pub enum Request {
    Create(NewRecord),
    Modify {
        record: Record,
        values: Vec<(usize, Value)>,
    },
    Delete {
        record: Record,
    },
    /// `record` is absent for a codeunit's procedure and an agent's task.
    Action {
        record: Option<Record>,
        action: Action,
        parameters: Vec<(usize, Value)>,
    },
}

impl Request {
    /// The fields being set on the record itself.
    pub(crate) fn values(&self) -> &[(usize, Value)] {
        match self {
            Self::Create(NewRecord { values, .. }) | Self::Modify { values, .. } => values,
            Self::Delete { .. } | Self::Action { .. } => &[],
        }
    }

    /// The record acted on, as the gate last read it.
    pub fn record(&self) -> Option<&Record> {
        match self {
            Self::Create(_) => None,
            Self::Modify { record, .. } | Self::Delete { record } => Some(record),
            Self::Action { record, .. } => record.as_ref(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct NewRecord {
    pub tool: Arc<BoundTool>,
    /// Link fields are among them only where no navigation or transaction will fill them.
    pub values: Vec<(usize, Value)>,
    /// A list for each child tool; none is empty.
    pub children: Vec<(Link, Vec<NewRecord>)>,
}

#[derive(Debug)]
pub struct Document {
    pub user: String,
    pub object: Object,
    pub parent: Option<Parent>,
    pub record: Record,
    pub part: Part,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    /// Behind the record's `pdfDocument`.
    Pdf,
    /// The one of the record's attached files that has this file name.
    Attachment(String),
    /// The record's own stream property of this name.
    Stream(String),
}

#[derive(Debug)]
pub struct Report {
    pub user: String,
    pub object: Object,
    pub format: ReportFormat,
    /// Request page XML.
    pub parameters: Option<String>,
}

impl Write {
    /// The names and values of the visible fields being sent, which the model knows already.
    pub fn visible_values(&self) -> String {
        fn add(form: &Form, values: &[(usize, Value)], text: &mut String) {
            let visible = values.iter().filter(|(at, _)| form.visible[*at]);
            text.extend(visible.map(|(at, value)| format!("{} {value} ", form.fields[*at].name)));
        }
        let mut text = String::new();
        match &self.request {
            Request::Create(record) => {
                record.each(&mut |it| add(&it.tool.form, &it.values, &mut text))
            }
            Request::Modify { values, .. } => add(&self.tool.form, values, &mut text),
            Request::Delete { .. } | Request::Action { .. } => {}
        }
        text.extend(self.request.record().map(|record| self.tool.label(&record.values) + " "));
        text
    }
}

impl NewRecord {
    /// Visits the record and all beneath it.
    pub(crate) fn each(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        self.children.iter().flat_map(|(_, records)| records).for_each(|child| child.each(visit));
    }
}
