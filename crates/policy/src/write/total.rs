//! `total`: a document's amount before tax, or a journal's debits, in local currency.

use countersign_journal::Movement;
use countersign_odata::Filter;
use countersign_table::Value;
use indexmap::IndexMap;
use rust_decimal::Decimal;

use super::Case;
use super::change::Examined;
use crate::locate::equals_code;
use crate::{Object, Request, Scan, Stop, Tool};

/// An amount that may be unknown, or only estimated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Figure {
    pub value: Option<Decimal>,
    pub estimated: bool,
}

impl Figure {
    pub const ZERO: Self = Self::of(Some(Decimal::ZERO));

    const fn of(value: Option<Decimal>) -> Self {
        Self { value, estimated: false }
    }

    fn with(self, other: Self, operation: fn(Decimal, Decimal) -> Option<Decimal>) -> Self {
        let value = self.value.zip(other.value).and_then(|(a, b)| operation(a, b));
        Self { value, estimated: self.estimated || other.estimated }
    }

    pub fn plus(self, other: Self) -> Self {
        self.with(other, Decimal::checked_add)
    }

    fn minus(self, other: Self) -> Self {
        self.with(other, Decimal::checked_sub)
    }

    fn times(self, other: Self) -> Self {
        self.with(other, Decimal::checked_mul)
    }

    /// A rule never relies on an estimate.
    fn certain(self) -> Option<Decimal> {
        self.value.filter(|_| !self.estimated)
    }
}

/// What one change does to its document.
#[derive(Debug, Clone)]
pub(super) struct Amount {
    pub object: String,
    pub document: Option<String>,
    pub before: Figure,
    pub change: Figure,
    pub is_journal: bool,
}

/// The totals of the documents that a run has touched.
pub(super) struct Ledger {
    earlier: IndexMap<(String, Option<String>), Option<Decimal>>,
    /// Of this call, whose rows BC has not seen yet.
    pending: IndexMap<(String, Option<String>), Option<Decimal>>,
}

impl Ledger {
    pub fn new(earlier: &[Movement]) -> Self {
        let mut ledger = Self { earlier: IndexMap::new(), pending: IndexMap::new() };
        for movement in earlier {
            let document =
                movement.document.clone().or_else(|| Some(format!("new {}", ledger.earlier.len())));
            ledger.earlier.insert((movement.object.clone(), document), movement.amount);
        }
        ledger
    }

    /// Adds a row, and gives its document's total after it.
    pub fn enter(&mut self, amount: &Amount) -> Movement {
        let document =
            amount.document.clone().or_else(|| Some(format!("row {}", self.pending.len())));
        let key = (amount.object.clone(), document);
        self.earlier.swap_remove(&key);
        let total = self.pending.entry(key).or_insert(amount.before.certain());
        *total = Figure::of(*total).plus(amount.change).certain();
        Movement {
            object: amount.object.clone(),
            document: amount.document.clone(),
            amount: *total,
        }
    }

    /// All documents of the movement's kind together. A credit offsets no other document.
    pub fn run_total(&self, movement: &Movement) -> Option<Decimal> {
        let all = self
            .earlier
            .iter()
            .chain(&self.pending)
            .filter(|((object, _), _)| *object == movement.object);
        let mut amounts = all.map(|(_, amount)| amount.map(|it| it.max(Decimal::ZERO)));
        let credit = movement.amount?.min(Decimal::ZERO);
        let sum = amounts.try_fold(Decimal::ZERO, |sum, amount| sum.checked_add(amount?))?;
        Some(if sum.is_zero() { credit } else { sum })
    }
}

fn decimal(object: &Object, record: &[Value], names: &[&str]) -> Option<Decimal> {
    record[object.find(names)?].as_decimal()
}

const PRICE: &[&str] = &["unitprice", "directunitcost", "unitcost"];

/// Whether these are a journal's lines or a document's; `None` if they carry no amount.
fn is_journal(lines: &Object) -> Option<bool> {
    match (lines.find(&["quantity"]).and(lines.find(PRICE)), lines.find(&["amount"])) {
        (Some(_), _) => Some(false),
        (None, Some(_)) => Some(true),
        (None, None) => None,
    }
}

impl Case<'_> {
    /// `None` where the change concerns nothing that has a total.
    pub(super) fn amount(&self, row: &Examined<'_>) -> Result<Option<Amount>, Stop> {
        let own: &Tool = row.tool;
        let as_line =
            own.header().zip(row.parent.as_ref()).filter(|_| is_journal(&own.object).is_some());
        let (header, record) =
            as_line.map_or((own, &row.proposed[..]), |(tool, it)| (tool, &it.record.values[..]));
        let lines = match (as_line, &own.lines) {
            (Some(_), _) | (None, None) => &own.object,
            (None, Some(lines)) => &lines.object,
        };
        let Some(is_journal) = is_journal(lines) else { return Ok(None) };
        let line = |values: &[Value], is_new| match is_journal {
            true => Ok(debit(
                lines,
                values,
                is_new && !header.object.get(record, "balancingAccountNumber").is_blank(),
            )),
            false => self.line_amount(lines, values),
        };
        let sum = |records: &mut dyn Iterator<Item = &Vec<Value>>, is_new| {
            let figures = super::gather(records.map(|values| line(values, is_new)))?;
            figures
                .into_iter()
                .try_fold(Figure::ZERO, |sum, figure| Ok::<_, Stop>(sum.plus(figure?)))
        };
        let old = row.request.record().map(|record| &record.values);
        let (before, change) = if std::ptr::eq(lines, &own.object) {
            let siblings = match as_line {
                Some((_, parent)) => self.facts.records(Scan::whole(
                    self.gate.user,
                    lines,
                    Filter::ALWAYS,
                    Some(parent),
                ))?,
                None => row.request.record().map_or(&[][..], std::slice::from_ref),
            };
            let new =
                Some(&row.proposed).filter(|_| !matches!(row.request, Request::Delete { .. }));
            let change =
                sum(&mut new.into_iter(), old.is_none())?.minus(sum(&mut old.into_iter(), false)?);
            (sum(&mut siblings.iter().map(|line| &line.values), false)?, change)
        } else {
            let new =
                row.children.iter().filter(|(tool, _)| tool.object.set.name == lines.set.name);
            (
                sum(&mut row.lines.iter().map(|line| &line.values), false)?,
                sum(&mut new.map(|(_, it)| it), true)?,
            )
        };
        let discount =
            decimal(&header.object, record, &["discountamount"]).filter(|_| header.lines.is_some());
        let before = before.minus(Figure::of(Some(discount.unwrap_or_default())));
        let rate = Figure::of(self.exchange_rate(header, record)?);
        let exists = as_line.is_some() || old.is_some();
        Ok(Some(Amount {
            object: header.object.identity(),
            document: exists.then(|| header.object.key_text(record)),
            before: before.times(rate),
            change: change.times(rate),
            is_journal,
        }))
    }

    fn line_amount(&self, lines: &Object, line: &[Value]) -> Result<Figure, Stop> {
        if let Some(amount) = decimal(lines, line, &["amountexcludingtax"]) {
            return Ok(Figure::of(Some(amount)));
        }
        if lines.get(line, "lineType").as_text() == Some("Comment") {
            return Ok(Figure::ZERO);
        }
        let price = match decimal(lines, line, PRICE) {
            Some(price) => Figure::of(Some(price)),
            None => Figure { value: self.list_price(lines, line)?, estimated: true },
        };
        let gross = price.times(Figure::of(decimal(lines, line, &["quantity"])));
        let percent = decimal(lines, line, &["discountpercent", "linediscountpercent"]);
        let by_percent =
            gross.times(Figure::of(Some(percent.unwrap_or_default() / Decimal::ONE_HUNDRED)));
        // BC derives each discount from the other. The smaller of the two is the cautious guess.
        let discount =
            match (percent, decimal(lines, line, &["discountamount", "linediscountamount"])) {
                (None, Some(amount)) => Figure::of(Some(amount)),
                (Some(_), Some(amount)) => {
                    by_percent.with(Figure::of(Some(amount)), |a, b| Some(a.min(b)))
                }
                (_, None) => by_percent,
            };
        Ok(gross.minus(discount))
    }

    fn list_price(&self, lines: &Object, line: &[Value]) -> Result<Option<Decimal>, Stop> {
        let price = if lines.find(&["unitprice"]).is_some() { "unitPrice" } else { "unitCost" };
        let is_item = matches!(lines.get(line, "lineType").as_text(), None | Some("Item"));
        let item = self.referenced(lines, line, "items", ["lineObjectNumber", "itemId"], price)?;
        Ok(item.as_decimal().filter(|_| is_item))
    }

    /// `field` of the standard record that `record` names by its number or its id.
    fn referenced(
        &self,
        object: &Object,
        record: &[Value],
        set: &str,
        by: [&str; 2],
        field: &str,
    ) -> Result<Value, Stop> {
        let Some(other) = object.sibling(set).filter(Object::is_standard) else {
            return Ok(Value::Null);
        };
        let named = by.into_iter().zip(["number", "id"]).find_map(|(here, there)| {
            let value = Some(object.get(record, here)).filter(|value| !value.is_blank())?;
            Some(equals_code(other.set.position(there)?, value.clone()))
        });
        let Some(filter) = named else { return Ok(Value::Null) };
        let found =
            self.facts.records_if_readable(Scan::whole(self.gate.user, &other, filter, None))?;
        Ok(found.first().map(|record| other.get(&record.values, field).clone()).unwrap_or_default())
    }

    /// Local currency for one unit of the document's.
    fn exchange_rate(&self, header: &Tool, record: &[Value]) -> Result<Option<Decimal>, Stop> {
        let object = &header.object;
        let Some(code) = object.find(&["currencycode"]) else { return Ok(Some(Decimal::ONE)) };
        let id = object.get(record, "currencyId");
        let code = match (&record[code], id) {
            (_, Value::Guid(_)) if id.is_blank() => return Ok(Some(Decimal::ONE)),
            (Value::Null, Value::Null) => {
                let party = |set, by| self.referenced(object, record, set, by, "currencyCode");
                // The document takes the currency of whoever pays or is paid.
                let candidates = [
                    party("customers", ["billToCustomerNumber", "billToCustomerId"])?,
                    party("customers", ["customerNumber", "customerId"])?,
                    party("vendors", ["payToVendorNumber", "payToVendorId"])?,
                    party("vendors", ["vendorNumber", "vendorId"])?,
                ];
                candidates.into_iter().find(|code| *code != Value::Null).unwrap_or_default()
            }
            (code, _) => code.clone(),
        };
        let Some(code) = code.as_text() else { return Ok(None) };
        if code.is_empty() {
            return Ok(Some(Decimal::ONE));
        }
        let rows = |set: &str, filter: &dyn Fn(&Object) -> Option<Filter>| {
            let Some((filter, object)) =
                object.sibling(set).and_then(|it| Some((filter(&it)?, it)))
            else {
                return Ok(None);
            };
            let records = self.facts.records_if_readable(Scan::whole(
                self.gate.user,
                &object,
                filter,
                None,
            ))?;
            Ok::<_, Stop>(Some((object, records)))
        };
        let Some((company, records)) = rows("companyInformation", &|_| Some(Filter::ALWAYS))?
        else {
            return Ok(None);
        };
        let local = records
            .first()
            .and_then(|record| company.get(&record.values, "currencyCode").as_text());
        if local.is_some_and(|local| local.eq_ignore_ascii_case(code)) {
            return Ok(Some(Decimal::ONE));
        }
        let of_code =
            |rates: &Object| Some(equals_code(rates.set.position("currencyCode")?, code.into()));
        let Some((rates, records)) = rows("currencyExchangeRates", &of_code)? else {
            return Ok(None);
        };
        let today = self.proposal.date(&header.zone);
        let dated =
            records.iter().filter_map(|record| match rates.get(&record.values, "startingDate") {
                Value::Date(date) if *date <= today => Some((date, &record.values)),
                _ => None,
            });
        Ok(dated.max_by_key(|(date, _)| **date).and_then(|(_, rate)| {
            let relation = rates.get(rate, "relationalCurrencyCode");
            let amount = |name| rates.get(rate, name).as_decimal();
            let is_to_local = relation.is_blank() || relation.as_text() == local;
            amount("relationalExchangeRateAmount")?
                .checked_div(amount("exchangeRateAmount")?)
                .filter(|_| is_to_local)
        }))
    }
}

/// A line that has a balancing account debits one of its two accounts, whatever its sign.
fn debit(lines: &Object, line: &[Value], balanced_by_journal: bool) -> Figure {
    let accounts = ["balancingaccountnumber", "balancingaccountid", "balaccountno"];
    let mut accounts = accounts.iter().filter_map(|name| lines.find(&[name])).peekable();
    // Payments show no balancing account, though each has one.
    let balanced =
        balanced_by_journal || accounts.peek().is_none() || accounts.any(|at| !line[at].is_blank());
    let amount = decimal(lines, line, &["amount"]);
    Figure::of(amount.map(|amount| if balanced { amount.abs() } else { amount.max(Decimal::ZERO) }))
}
