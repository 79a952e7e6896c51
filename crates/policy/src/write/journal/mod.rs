//! Lines of the standard journals. Business Central takes nearly any line, adds what the API does
//! not show, and objects only when a person posts it. So the gate foresees what it will do.

mod accounts;
mod application;
mod documents;
mod payment;

use countersign_books::Role;
use countersign_books::documents::{TAX_GROUPS, VAT};
use countersign_books::journals::{AccountType, JournalLines, LINE_NUMBER_STEP};
use countersign_odata::{Filter, Record};
use countersign_table::{Value, Worded};

use super::Case;
use super::examine::Examined;
use crate::caution::Sign;
use crate::{BoundTool, Caution, Object, Request, Scan, Stop};

/// Up to this many rows are looked up by key in one request. A larger call reads a list instead.
const MOST_ROWS_BY_KEY: usize = 100;

const HAS_VAT: &str = "The line has a VAT code, so its amount includes VAT: the account gets less, \
    and the rest goes to a VAT account.";
const ONE_SIDED: &str =
    "The line was stored with no balancing account, so the journal cannot be posted as it is.";
const NO_NUMBER: &str = "The line has no document number, so it cannot be posted. Give its journal \
    a number series in Business Central.";
const NOT_APPLIED: &str = "Business Central has no posted invoice with this number. Unless a \
    journal brought one in, the payment cannot be posted.";
const HIDDEN_LINES: &str = "The journal holds lines that the API does not show, such as receipts \
    entered by hand on account. Check in Business Central that nothing is entered twice.";

/// A line as it is or will be, in its batch.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    kind: JournalLines,
    object: &'a Object,
    values: &'a [Value],
    batch: Batch<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub object: &'a Object,
    pub values: &'a [Value],
}

/// What the gate foresees of a journal line that a change creates or modifies.
#[derive(Default)]
pub(super) struct Booking {
    pub currency: Currency,
    pub may_include_vat: bool,
    pub cautions: Vec<Caution>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) enum Currency {
    #[default]
    Local,
    Foreign(String),
    Unknown,
}

impl Currency {
    /// `None` where there is nothing to say.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::Local => None,
            Self::Foreign(code) => Some(format!(
                "The amount is in {code}, the currency of the customer, vendor or bank account."
            )),
            Self::Unknown => Some(
                "The amount's currency is not known: the customer, vendor or bank account that \
                 decides it could not be read."
                    .to_owned(),
            ),
        }
    }
}

impl<'a> Line<'a> {
    /// `None` if `object` holds no lines of a standard journal.
    pub fn new(object: &'a Object, values: &'a [Value], batch: Batch<'a>) -> Option<Self> {
        Some(Self { kind: object.standard()?.journal_lines?, object, values, batch })
    }

    fn get(&self, role: Role) -> &'a Value {
        self.object.api_value(self.values, role)
    }

    /// Whether other lines must balance it.
    pub fn is_one_sided(&self) -> bool {
        matches!(self.kind, JournalLines::General) && self.balancing_account().is_none()
    }

    /// Whether its set leaves out payments that a person has entered on account.
    pub fn hides_siblings(&self) -> bool {
        matches!(self.kind, JournalLines::Payments(payments) if payments.hides_lines)
    }
}

impl Examined<'_> {
    /// The journal line that it leaves behind.
    pub(super) fn journal_line(&self) -> Option<Line<'_>> {
        let is_kept = matches!(self.request, Request::Create(_) | Request::Modify { .. });
        let (header, values) = self.header().filter(|_| is_kept)?;
        Line::new(&self.tool.object, &self.proposed, Batch { object: &header.object, values })
    }

    fn is_new(&self) -> bool {
        matches!(self.request, Request::Create(_))
    }

    fn sent(&self, role: Role) -> Option<&Value> {
        let position = self.tool.object.api_field(role)?;
        self.request.values().iter().find(|(at, _)| *at == position).map(|(_, value)| value)
    }
}

impl BoundTool {
    /// Where the marker goes instead on a line that others must balance. A marker in either document
    /// number would give each line a document of its own, and none of them could be posted.
    pub(crate) fn spare_marker(&self) -> Option<usize> {
        let numbers = [Role::DocumentNumber, Role::ExternalDocumentNumber];
        let splits = numbers.iter().any(|role| self.object.api_field(*role) == self.marker);
        let is_journal = self.object.standard()?.journal_lines.is_some();
        self.object.api_field(Role::Comment).filter(|_| is_journal && splits)
    }
}

impl<'a> Case<'a> {
    /// Adds what is to be known about a journal line, a journal's posting or an application.
    pub(super) fn examine_journal(&self, row: &mut Examined<'a>) -> Result<(), Stop> {
        application::check(row)?;
        if row.posts_journal() {
            let note = self.check_posting(row)?;
            row.filling.notes.extend(note);
        }
        let Some(line) = row.journal_line() else { return Ok(()) };
        let currency = self.currency_of_line(line)?;
        let concern = self.check_payment(row, line, &currency)?;
        let may_include_vat = self.may_include_vat(line)?;
        let cautions = self.cautions(row, line, may_include_vat)?;
        row.concerns.extend(concern);
        row.booking = Booking { currency, may_include_vat, cautions };
        Ok(())
    }

    fn is_large(&self) -> bool {
        self.proposal.changes.len() > MOST_ROWS_BY_KEY
    }

    /// A line takes the VAT set-up of its G/L accounts unless its batch has that off, and the API
    /// shows neither. It shows only whether the company has VAT at all.
    fn may_include_vat(&self, line: Line<'_>) -> Result<bool, Stop> {
        let mut accounts = [line.account(), line.balancing_account()].into_iter().flatten();
        let is_general = matches!(line.kind, JournalLines::General);
        if !is_general || accounts.all(|account| account.kind != AccountType::Ledger) {
            return Ok(false);
        }
        let Some(groups) = line.object.sibling(TAX_GROUPS) else { return Ok(true) };
        let is_vat =
            |it: &Record| groups.api_value(&it.values, Role::TaxType).as_text() == Some(VAT);
        let scan = Scan::whole(self.gate.user, &groups, Filter::ALWAYS, None);
        Ok(readable(self.facts.records(scan))?.is_none_or(|all| all.iter().any(is_vat)))
    }

    /// What only the stored line can tell.
    fn cautions(
        &self,
        row: &Examined<'_>,
        line: Line<'_>,
        may_include_vat: bool,
    ) -> Result<Vec<Caution>, Stop> {
        let is_general = matches!(line.kind, JournalLines::General);
        let applies = row.sent(Role::AppliesToNumber).is_some_and(|number| !number.is_blank());
        let next_number = self.next_line_number(row, line)?;
        let possible = [
            (may_include_vat, Role::TaxCode, Sign::Filled, HAS_VAT),
            (is_general && !line.is_one_sided(), Role::BalancingAccount, Sign::Blank, ONE_SIDED),
            (row.is_new(), Role::DocumentNumber, Sign::Blank, NO_NUMBER),
            (applies, Role::AppliesToId, Sign::Blank, NOT_APPLIED),
        ];
        let hidden =
            next_number.map(|next| (true, Role::LineNumber, Sign::Above(next), HIDDEN_LINES));
        let cautions =
            possible.into_iter().chain(hidden).filter_map(|(holds, role, sign, note)| {
                let field = &line.object.fields()[line.object.api_field(role).filter(|_| holds)?];
                Some(Caution {
                    field: role.api_name(),
                    kind: field.kind,
                    sign,
                    note: Worded::from(note),
                })
            });
        Ok(cautions.collect())
    }

    /// The number that the call's first new line gets, unless hidden lines follow those shown.
    fn next_line_number(&self, row: &Examined<'_>, line: Line<'_>) -> Result<Option<i64>, Stop> {
        let is_first = row.row == 0 && row.is_new() && row.sent(Role::LineNumber).is_none();
        if !is_first || !line.hides_siblings() {
            return Ok(None);
        }
        let numbers = self.siblings(row)?.iter().map(|it| line_number(line.object, it));
        Ok(Some(numbers.max().unwrap_or_default() + LINE_NUMBER_STEP))
    }

    /// The lines that the row's batch shows now.
    fn siblings(&self, row: &Examined<'_>) -> Result<&'a [Record], Stop> {
        let object = &row.tool.object;
        self.facts.records(Scan::whole(self.gate.user, object, Filter::ALWAYS, row.parent.as_ref()))
    }
}

fn line_number(object: &Object, line: &Record) -> i64 {
    match object.api_value(&line.values, Role::LineNumber) {
        Value::Integer(number) => *number,
        _ => 0,
    }
}

/// `None` where Business Central refuses to give the records.
fn readable<T>(read: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match read {
        Err(Stop::Unavailable(_)) => Ok(None),
        other => other.map(Some),
    }
}
