//! The shape of an entry in the table of standard sets.

use crate::SETS;
use crate::journals::JournalLines;

/// Something in BC that a permission can name. The id 0 is every object of its type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ObjectId {
    /// The table's data.
    Table(u32),
    Page(u32),
    Query(u32),
}

impl ObjectId {
    pub fn every(self) -> Self {
        match self {
            Self::Table(_) => Self::Table(0),
            Self::Page(_) => Self::Page(0),
            Self::Query(_) => Self::Query(0),
        }
    }
}

/// A page of the base application, by what it shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClientPage {
    /// The list of batches, for this value of Gen. Journal Template Type. A journal's own page needs
    /// the name of the template, which only `journals` tells.
    Batches {
        template_type: u8,
    },
    Master(u32),
    /// A document leaves this page's table when it is posted or turned into another.
    Document(u32),
}

impl ClientPage {
    pub fn id(self) -> u32 {
        match self {
            Self::Batches { .. } => 251,
            Self::Master(id) | Self::Document(id) => id,
        }
    }

    /// The fields of the page's table and their values, for a record's number or a journal's code.
    pub fn filter(self, number: &str) -> Vec<(&'static str, String)> {
        match self {
            // Most templates have a batch named DEFAULT. A number holds in any language.
            Self::Batches { template_type } => {
                vec![("Name", number.to_owned()), ("Template Type", template_type.to_string())]
            }
            Self::Master(_) | Self::Document(_) => vec![("No.", number.to_owned())],
        }
    }
}

/// Which of a set's records are posted documents, with the name of the table that holds those.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Posted {
    Never,
    /// The set mixes them with drafts, and only their status tells them apart.
    ByStatus(&'static str),
    Always(&'static str),
}

/// A set of Microsoft's API v2.0. Rights are in the letters of permission sets, such as `RIMD`.
#[derive(Debug)]
pub struct StandardSet {
    pub name: &'static str,
    /// The API page or query that publishes it.
    pub publisher: ObjectId,
    pub table: u32,
    /// What the set lets one do, actions aside.
    pub offers: &'static str,
    /// Another table, and the rights for which the set reaches into it as well.
    pub second_table: Option<(u32, &'static str)>,
    /// The set of headers, if these are lines.
    pub header: Option<&'static str>,
    /// Where the web client shows its records. Lines are shown on their header's page.
    pub page: Option<ClientPage>,
    /// Where it shows them once they are posted.
    pub posted_page: Option<ClientPage>,
    pub posted: Posted,
    /// The date that BC fills with the day of sending, which may be long after an approval.
    pub date_field: Option<&'static str>,
    /// Actions that insert a record, each with the set that it goes into.
    pub makes: &'static [(&'static str, &'static str)],
    /// The action that posts all of a journal's lines.
    pub posts_batch: Option<&'static str>,
    /// A field whose change posts a stock adjustment.
    pub adjusts_stock: Option<&'static str>,
    pub journal_lines: Option<JournalLines>,
    /// Its traps, in words for the model.
    pub notes: Option<&'static str>,
    /// More of them, for a model that can do more than read it.
    pub writing_notes: Option<&'static str>,
}

impl StandardSet {
    pub fn named(name: &str) -> Option<&'static Self> {
        SETS.iter().find(|set| set.name == name)
    }

    /// Whether an approver's limit for purchases holds for it, or that for sales. `None` if neither does.
    pub fn is_purchase(&self) -> Option<bool> {
        let begins = |words: [&str; 2]| words.iter().any(|it| self.name.starts_with(it));
        let is_purchase = begins(["purchase", "vendorPayment"]);
        (is_purchase || begins(["sales", "customerPayment"])).then_some(is_purchase)
    }

    pub fn tables(&self) -> impl Iterator<Item = ObjectId> {
        let second = self.second_table.map(|(table, _)| table);
        [self.table].into_iter().chain(second).map(ObjectId::Table)
    }

    /// The page that shows its records, or their header.
    pub fn client_page(&self) -> Option<ClientPage> {
        self.page.or_else(|| Self::named(self.header?)?.page)
    }

    /// The set that `action` inserts a record into.
    pub fn made_by(&self, action: &str) -> Option<&'static str> {
        self.makes.iter().find(|(name, _)| *name == action).map(|(_, made)| *made)
    }

    /// Whether the record that `action` is run on may be a posted document. In a set that mixes
    /// them with drafts, only posting itself is sure to find a draft.
    pub fn may_act_on_posted(&self, action: &str) -> bool {
        match self.posted {
            Posted::Never => false,
            Posted::ByStatus(_) => !action.starts_with("post"),
            Posted::Always(_) => true,
        }
    }
}
