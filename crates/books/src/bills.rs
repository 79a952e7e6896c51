//! A vendor's bill or credit note: what its file states, how an entry differs from that, and which
//! numbers are likely one bill's.

use countersign_figures::Currencies;
use countersign_table::with_thousands;
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::documents::mentions;
use crate::plain;

/// Shorter numbers recur by chance.
const LEAST_DIGITS: usize = 3;

/// What a file states. Where a page allows several readings, each is listed.
#[derive(Debug, Clone, Default)]
pub struct Stated {
    /// A page's text, or an electronic invoice's references.
    pub text: String,
    /// Only an electronic invoice tells these apart from the rest of its text.
    pub number: Option<String>,
    pub seller: Option<String>,
    pub currency: Option<String>,
    pub is_credit: Option<bool>,
    pub dates: Vec<Date>,
    pub due_dates: Vec<Date>,
    pub nets: Vec<Decimal>,
    /// With tax.
    pub total: Option<Decimal>,
}

/// The same facts of a document in Business Central, as far as they are known.
#[derive(Debug, Clone, Default)]
pub struct Entered {
    pub number: Option<String>,
    pub vendor_name: Option<String>,
    pub vendor_tax_number: Option<String>,
    pub currency: Option<String>,
    pub vendor_currency: Option<String>,
    pub is_credit: bool,
    pub date: Option<Date>,
    pub due_date: Option<Date>,
    pub amount: Option<Amount>,
    /// The amounts of a new document's lines.
    pub lines: Vec<Decimal>,
}

#[derive(Debug, Clone, Copy)]
pub enum Amount {
    BeforeTax(Decimal),
    WithTax(Decimal),
}

/// One thing that was compared. What it says holds only the file's values, since a tool may hide the entry's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comparison {
    pub part: &'static str,
    /// What follows the file's name in a sentence, if the two differ.
    pub difference: Option<String>,
}

impl Stated {
    pub fn has_number(&self, number: &str) -> bool {
        match &self.number {
            Some(own) => plain(own).eq(plain(number)),
            None => mentions(&self.text, number),
        }
    }

    /// A part that either side lacks is left out.
    pub fn compare(&self, entered: &Entered) -> Vec<Comparison> {
        let parts = [
            ("number", entered.number.as_ref().map(|it| self.on_number(it))),
            ("vendor", entered.vendor_name.as_ref().map(|it| self.on_vendor(it, entered))),
            ("kind", self.is_credit.map(|it| on_kind(it, entered.is_credit))),
            ("date", on_day("is dated", &self.dates, entered.date)),
            ("due date", on_day("is due on", &self.due_dates, entered.due_date)),
            ("currency", entered.currency.as_ref().and_then(|it| self.on_currency(it, entered))),
            (
                "amount",
                self.total
                    .zip(entered.amount)
                    .map(|(total, it)| self.on_amount(total, it, &entered.lines)),
            ),
        ];
        let made =
            |(part, outcome): (_, Option<_>)| Some(Comparison { part, difference: outcome? });
        parts.into_iter().filter_map(made).collect()
    }

    fn on_number(&self, number: &str) -> Option<String> {
        (!self.has_number(number)).then(|| match &self.number {
            Some(own) => format!("has the number {own}"),
            None => "does not show this number".to_owned(),
        })
    }

    /// A name is spelt in many ways, but seldom without its first word.
    fn on_vendor(&self, name: &str, entered: &Entered) -> Option<String> {
        let mut words = name.split(|it: char| !it.is_alphanumeric());
        let first = words.find(|it| it.chars().count() > 3).unwrap_or(name);
        let letters = String::from_iter(plain(&self.text));
        let has_tax_number = |it: &String| letters.contains(&String::from_iter(plain(it)));
        let is_theirs = entered.vendor_tax_number.as_ref().is_some_and(has_tax_number)
            || mentions(self.seller.as_ref().unwrap_or(&self.text), first);
        (!is_theirs).then(|| match &self.seller {
            Some(seller) => format!("is from {seller}, and not from this vendor"),
            None => "shows neither this vendor's name nor its tax number".to_owned(),
        })
    }

    fn on_currency(&self, code: &str, entered: &Entered) -> Option<Option<String>> {
        if let Some(own) = &self.currency {
            return Some((own != code).then(|| format!("is in {own}")));
        }
        let shown = Currencies::named_in(&self.text);
        if shown.is_empty() && entered.vendor_currency.as_ref().is_some_and(|it| it != code) {
            return Some(Some("names none, and this is not the vendor's usual one".to_owned()));
        }
        let entered = Currencies::named_in(code);
        let other = || "names another currency, and not this one".to_owned();
        (!shown.is_empty() && !entered.is_empty()).then(|| shown.contradicts(entered).then(other))
    }

    fn on_amount(&self, total: Decimal, entered: Amount, lines: &[Decimal]) -> Option<String> {
        let (net, gross) = (self.nets.first().unwrap_or(&total), with_thousands(total));
        match entered {
            Amount::WithTax(amount) => {
                (amount != total).then(|| format!("comes to {gross} with tax"))
            }
            Amount::BeforeTax(amount) if self.nets.contains(&amount) => None,
            // Sales tax that cannot be claimed back is entered as a cost.
            Amount::BeforeTax(amount) if amount == total && lines.contains(&(total - net)) => None,
            Amount::BeforeTax(amount) if amount == total => Some(format!(
                "comes to {} before tax. The lines add up to its total with tax, and Business \
                 Central may add tax again",
                with_thousands(*net)
            )),
            Amount::BeforeTax(_) if *net == total => Some(format!("comes to {gross}")),
            Amount::BeforeTax(_) => {
                Some(format!("comes to {} before tax, and {gross} with it", with_thousands(*net)))
            }
        }
    }
}

fn on_kind(is_stated_credit: bool, is_entered_credit: bool) -> Option<String> {
    let kind = if is_stated_credit { "is a credit note" } else { "is no credit note" };
    (is_stated_credit != is_entered_credit).then(|| kind.to_owned())
}

fn on_day(verb: &str, stated: &[Date], entered: Option<Date>) -> Option<Option<String>> {
    let (first, entered) = (stated.first()?, entered?);
    Some((!stated.contains(&entered)).then(|| format!("{verb} {first}")))
}

/// The same for numbers that are equal but for case and punctuation, and for those that [`are_alike`].
pub fn skeleton(number: &str) -> String {
    let digits = String::from_iter(number.chars().filter(|it| matches!(it, '1'..='9')));
    if digits.is_empty() { plain(number).collect() } else { digits }
}

/// As `20418`, `INV-020418` and `INV-20418-A` are to `INV-20418`, and `CN-20418` is not.
pub fn are_alike(one: &str, other: &str) -> bool {
    let digits = |number: &str| {
        let runs = number.split(|it: char| !it.is_ascii_digit());
        String::from_iter(runs.map(|it| it.trim_start_matches('0')))
    };
    let letters = |number: &str| String::from_iter(plain(number).filter(|it| it.is_alphabetic()));
    let (own, others) = (letters(one), letters(other));
    digits(one) == digits(other)
        && digits(one).len() >= LEAST_DIGITS
        && (own.contains(&others) || others.contains(&own))
}
