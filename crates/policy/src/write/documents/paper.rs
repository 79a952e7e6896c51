//! A vendor's bill or credit memo, held to the file that it came with.

use countersign_books::Role;
use countersign_books::bills::{Amount, Comparison, Entered, Stated};
use countersign_books::references::VENDOR;
use countersign_journal::{Concern, ConcernKind, File, Operation};
use countersign_table::Value;
use jiff::civil::Date;

use super::Finding;
use crate::facts::Paper;
use crate::write::examine::Examined;
use crate::write::{Case, gather_all};
use crate::{Request, Stop};

/// Which of the files at hand a document is from.
enum Source<'a> {
    File(&'a File, &'a Stated),
    /// It may be from this one, which code cannot read.
    Unread(&'a File),
    /// Several are bills, and none has its number.
    Unknown,
}

impl<'a> Case<'a> {
    /// When it is entered, and again when it is posted, by which time BC has worked out the tax.
    pub(super) fn check_against_file(&self, row: &Examined<'_>) -> Result<Vec<Finding>, Stop> {
        let place = if self.is_bulk() { format!("Row {}: ", row.row + 1) } else { String::new() };
        let concern = |part: &str, text: String| {
            let kind = ConcernKind::DiffersFromFile { row: row.row + 1, part: part.to_owned() };
            Finding::Concern(Concern::new(kind, format!("{place}{text}.")))
        };
        let not_compared = |text: String| {
            let kind = ConcernKind::NotComparedWithFile { row: row.row + 1 };
            Finding::Concern(Concern::new(kind, format!("{place}{text} Compare them yourself.")))
        };
        let (name, stated) = match self.source_of(row)? {
            None => return Ok(Vec::new()),
            Some(Source::File(file, stated)) => (&file.name, stated),
            Some(Source::Unread(File { name, .. })) => {
                return Ok(vec![not_compared(format!("{name} has no text to compare this with."))]);
            }
            Some(Source::Unknown) => {
                return Ok(vec![concern("number", "None of the files shows this number".into())]);
            }
        };
        let comparisons = stated.compare(&self.entered(row)?);
        let (mut findings, mut agreeing) = (Vec::new(), Vec::new());
        if comparisons.iter().all(|it| it.part != "amount") {
            let cause =
                if stated.total.is_some() { "a line has no price" } else { "it shows no total" };
            findings
                .push(not_compared(format!("The amount was not compared with {name}: {cause}.")));
        }
        for Comparison { part, difference } in comparisons {
            match difference {
                Some(it) => {
                    findings.push(concern(part, format!("The {part} differs: {name} {it}")))
                }
                None => agreeing.push(part),
            }
        }
        if !agreeing.is_empty() {
            findings.push(Finding::Note(format!(
                "{place}Agrees with {name}: {}.",
                agreeing.join(", ")
            )));
        }
        Ok(findings)
    }

    /// What the document's file states, if one is known to be its.
    pub(super) fn stated_for(&self, row: &Examined<'_>) -> Result<Option<&'a Stated>, Stop> {
        Ok(match self.source_of(row)? {
            Some(Source::File(_, stated)) => Some(stated),
            _ => None,
        })
    }

    /// A model may leave the attachment out, so the conversation's files count too.
    fn source_of(&self, row: &Examined<'_>) -> Result<Option<Source<'a>>, Stop> {
        let Some(set) = row.tool.object.standard().filter(|it| it.is_from_vendor()) else {
            return Ok(None);
        };
        let is_new = match &row.plan.operation {
            Operation::Create => true,
            Operation::Action(name) if set.posts_document(name) => false,
            _ => return Ok(None),
        };
        let papers =
            |files: &'a [File]| gather_all(files.iter().map(|it| Ok((it, self.facts.paper(it)?))));
        let may_be_bill = |(_, paper): &(&File, &Paper)| match paper {
            Paper::Read(stated) => stated.total.is_some(),
            Paper::Unread => true,
            Paper::Other => false,
        };
        let attached = papers(&self.proposal.changes[row.row].attachments)?;
        let (mut at_hand, earlier) = match attached.iter().any(may_be_bill) {
            true => (attached.clone(), Vec::new()),
            false => (papers(&self.prior.files)?, papers(&self.prior.earlier_files)?),
        };
        let number = text(row, Role::VendorInvoiceNumber);
        let read =
            attached.iter().chain(&earlier).chain(&at_hand).rev().filter_map(|it| match *it {
                (file, Paper::Read(stated)) => Some((file, &**stated)),
                _ => None,
            });
        let numbered =
            read.filter(|it| number.as_ref().is_some_and(|number| it.1.has_number(number)));
        // A covering mail names the number too, and comes before the files in it.
        let best = numbered.min_by_key(|(_, it)| (it.number.is_none(), it.total.is_none()));
        at_hand.retain(|it| is_new && may_be_bill(it));
        let unread = at_hand.iter().find(|it| matches!(it.1, Paper::Unread));
        Ok(match (best, unread, &at_hand[..]) {
            (Some((file, stated)), _, rest)
                if stated.total.is_some() || rest.is_empty() && is_new =>
            {
                Some(Source::File(file, stated))
            }
            (_, Some((file, _)), _) => Some(Source::Unread(file)),
            (_, _, [(file, Paper::Read(stated))]) => Some(Source::File(file, stated)),
            (_, _, []) => None,
            _ => Some(Source::Unknown),
        })
    }

    fn entered(&self, row: &Examined<'_>) -> Result<Entered, Stop> {
        let object = &row.tool.object;
        let vendor = self.named_record(object, row.latest(), VENDOR)?;
        let of_vendor = |role| {
            let (vendors, record) = vendor.as_ref()?;
            Some(vendors.api_value(record, role)).filter(|it| !it.is_blank()).map(Value::to_string)
        };
        let amount = match &row.request {
            Request::Create(_)
                if *object.api_value(&row.proposed, Role::PricesIncludeTax) == true.into() =>
            {
                self.sum_of_lines(row)?.map(Amount::WithTax)
            }
            Request::Create(_) => self.sum_of_lines(row)?.map(Amount::BeforeTax),
            _ => object
                .api_value(row.latest(), Role::TotalIncludingTax)
                .as_decimal()
                .map(Amount::WithTax),
        };
        Ok(Entered {
            number: text(row, Role::VendorInvoiceNumber),
            vendor_name: of_vendor(Role::DisplayName),
            vendor_tax_number: of_vendor(Role::TaxRegistrationNumber),
            currency: self.currency_code(object, row.latest())?,
            vendor_currency: of_vendor(Role::CurrencyCode),
            is_credit: object.standard().is_some_and(|it| it.is_credit_memo()),
            date: row.document_date(),
            due_date: day(object.api_value(row.latest(), Role::DueDate)),
            amount,
            lines: self.new_line_amounts(row)?.into_iter().flatten().collect(),
        })
    }
}

impl Examined<'_> {
    /// The record that an action is run on, and otherwise the record as it would be.
    pub fn latest(&self) -> &[Value] {
        match &self.request {
            Request::Action { .. } => self.request.record().map_or(&self.proposed, |it| &it.values),
            _ => &self.proposed,
        }
    }

    pub fn document_date(&self) -> Option<Date> {
        let object = &self.tool.object;
        day(object.get(self.latest(), object.standard()?.date_field?))
    }
}

fn text(row: &Examined<'_>, role: Role) -> Option<String> {
    Some(&row.latest()[row.tool.object.find(role)?])
        .filter(|it| !it.is_blank())
        .map(Value::to_string)
}

fn day(value: &Value) -> Option<Date> {
    match value {
        Value::Date(day) if !value.is_blank() => Some(*day),
        _ => None,
    }
}
