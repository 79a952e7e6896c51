//! What the gate has asked of the world during one call, and the answers.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use countersign_books::bills::{Stated, skeleton};
use countersign_books::plain;
use countersign_journal::{File, SimilarWrites};
use countersign_odata::Record;
use countersign_table::Value;
use rust_decimal::Decimal;

use crate::locate::as_code;
use crate::{Scan, ScanPermit, Stop, Under};

#[derive(Debug)]
pub enum Question {
    /// Answer with [`Facts::learn_records`] or [`Facts::learn_outage`]. The rows are for the gate,
    /// never for the model.
    Records { key: String, permit: Box<ScanPermit> },
    /// Whether a set of invoices lacks some that are posted. Answer with [`Facts::learn_gap`] or
    /// [`Facts::learn_outage`].
    Gap { key: String, permit: Box<ScanPermit> },
    /// Answer from the store, with [`Facts::learn_similar`].
    Similar { target: String, effect: String },
    /// Answer from the store, with [`Facts::learn_growth_in_doubt`].
    GrowthInDoubt { document: String },
    /// Answer with [`Facts::learn_paper`].
    Paper(File),
}

/// An upload, as far as it may be a vendor's bill.
#[derive(Debug)]
pub enum Paper {
    Read(Box<Stated>),
    /// A scan, or a file that could not be read.
    Unread,
    /// A table.
    Other,
}

impl Question {
    /// Equal for questions that have the same answer.
    pub fn key(&self) -> &str {
        match self {
            Self::Records { key, .. } | Self::Gap { key, .. } => key,
            Self::Similar { effect, .. } => effect,
            Self::GrowthInDoubt { document } => document,
            Self::Paper(file) => &file.digest,
        }
    }
}

#[derive(Debug, Default)]
pub struct Facts {
    records: HashMap<String, Answer>,
    /// The keys of records that may be wrong.
    doubted: HashSet<String>,
    gaps: HashMap<String, bool>,
    similar: HashMap<String, SimilarWrites>,
    growth_in_doubt: HashMap<String, Option<Decimal>>,
    /// By the file's digest.
    papers: HashMap<String, Paper>,
    size: usize,
}

#[derive(Debug)]
enum Answer {
    Records(Found),
    Refused(String),
    Outage(String),
}

#[derive(Debug)]
struct Found {
    records: Vec<Record>,
    /// Positions by the one number that they are searched by, made once for all the rows of a bulk write.
    by_number: OnceLock<HashMap<String, Vec<usize>>>,
}

/// A number's letters and digits: `inv 7` and `INV-7` are the same bill.
pub(crate) fn bare(number: &Value) -> String {
    plain(number.as_text().unwrap_or_default()).collect()
}

fn key_of(scan: &Scan) -> String {
    let own = format!("{}?{}", scan.object.identity(), scan.filter.print(scan.object.fields()));
    match &scan.under {
        Some(Under::Each { parents, .. }) => format!("{own} under {}", key_of(parents)),
        Some(Under::Record(_)) | None => own,
    }
}

impl Facts {
    /// An error is in words that the model may read.
    pub fn learn_records(&mut self, key: String, records: Result<Vec<Record>, String>) {
        self.size += records.as_ref().map_or(0, Vec::len);
        let found = |records| Answer::Records(Found { records, by_number: OnceLock::new() });
        self.records.insert(key, records.map_or_else(Answer::Refused, found));
    }

    /// The records could not be read, for a cause that may pass.
    pub fn learn_outage(&mut self, key: String, cause: String) {
        self.records.insert(key, Answer::Outage(cause));
    }

    /// The records may be wrong, since what would put them right could not be read.
    pub fn learn_doubt(&mut self, key: String) {
        self.doubted.insert(key);
    }

    pub fn learn_gap(&mut self, key: String, has_gap: bool) {
        self.gaps.insert(key, has_gap);
    }

    pub fn learn_similar(&mut self, effect: String, similar: SimilarWrites) {
        self.similar.insert(effect, similar);
    }

    /// `None` where it cannot be told.
    pub fn learn_growth_in_doubt(&mut self, document: String, growth: Option<Decimal>) {
        self.growth_in_doubt.insert(document, growth);
    }

    pub fn learn_paper(&mut self, file: File, paper: Paper) {
        self.papers.insert(file.digest, paper);
    }

    /// How many records it holds.
    pub fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn records(&self, scan: Scan) -> Result<&[Record], Stop> {
        Ok(&self.found(scan)?.records)
    }

    /// For a fact that only sharpens an estimate: no rows where the ERP refuses to give them.
    pub(crate) fn records_if_readable(&self, scan: Scan) -> Result<&[Record], Stop> {
        match self.records(scan) {
            Err(Stop::Unavailable(_)) => Ok(&[]),
            other => other,
        }
    }

    /// The one of the scan's records that holds exactly this code in `field`.
    pub(crate) fn with_code(
        &self,
        scan: Scan,
        field: usize,
        code: &Value,
    ) -> Result<Option<&Record>, Stop> {
        let code = as_code(code);
        Ok(self.numbered(scan, field, &code)?.find(|record| record.values[field] == code))
    }

    /// Those of the scan's records that hold `number` in `field`, but for case and punctuation.
    pub(crate) fn numbered(
        &self,
        scan: Scan,
        field: usize,
        number: &Value,
    ) -> Result<impl Iterator<Item = &Record> + use<'_>, Stop> {
        let wanted = bare(number);
        Ok(self
            .with_digits_of(scan, field, number)?
            .filter(move |it| bare(&it.values[field]) == wanted))
    }

    /// Those, and the others whose number has the same [`skeleton`].
    pub(crate) fn with_digits_of(
        &self,
        scan: Scan,
        field: usize,
        number: &Value,
    ) -> Result<impl Iterator<Item = &Record> + use<'_>, Stop> {
        let key = |number: &Value| skeleton(number.as_text().unwrap_or_default());
        let Found { records, by_number } = self.found(scan)?;
        let index = by_number.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for (at, record) in records.iter().enumerate() {
                index.entry(key(&record.values[field])).or_default().push(at);
            }
            index
        });
        Ok(index.get(&key(number)).into_iter().flatten().map(|at| &records[*at]))
    }

    pub(crate) fn is_doubted(&self, scan: &Scan) -> bool {
        self.doubted.contains(&key_of(scan))
    }

    /// Whether the ledgers show posted invoices that the scan's set does not list.
    pub(crate) fn has_gap(&self, scan: Scan) -> Result<bool, Stop> {
        let key = scan.object.identity();
        match (self.gaps.get(&key), self.records.get(&key)) {
            (Some(has_gap), _) => Ok(*has_gap),
            (_, Some(Answer::Outage(cause))) => Err(Stop::Outage(cause.clone())),
            _ => Err(Stop::Need(vec![Question::Gap { key, permit: Box::new(ScanPermit(scan)) }])),
        }
    }

    pub(crate) fn similar(&self, target: &str, effect: &str) -> Result<SimilarWrites, Stop> {
        self.similar.get(effect).copied().ok_or_else(|| {
            Stop::Need(vec![Question::Similar { target: target.into(), effect: effect.into() }])
        })
    }

    pub(crate) fn growth_in_doubt(&self, document: String) -> Result<Option<Decimal>, Stop> {
        let known = self.growth_in_doubt.get(&document).copied();
        known.ok_or_else(|| Stop::Need(vec![Question::GrowthInDoubt { document }]))
    }

    pub(crate) fn paper(&self, file: &File) -> Result<&Paper, Stop> {
        self.papers.get(&file.digest).ok_or_else(|| Stop::Need(vec![Question::Paper(file.clone())]))
    }

    fn found(&self, scan: Scan) -> Result<&Found, Stop> {
        let key = key_of(&scan);
        match self.records.get(&key) {
            Some(Answer::Records(found)) => Ok(found),
            Some(Answer::Refused(cause)) => Err(Stop::Unavailable(cause.clone())),
            Some(Answer::Outage(cause)) => Err(Stop::Outage(cause.clone())),
            None => {
                Err(Stop::Need(vec![Question::Records { key, permit: Box::new(ScanPermit(scan)) }]))
            }
        }
    }
}
