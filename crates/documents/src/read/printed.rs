//! What the page of a printed bill states: its totals and its dates, each found by its label.

use indexmap::IndexSet;
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::DateOrder::{DayFirst, MonthFirst};
use super::{DateOrder, DecimalMark, date, number};

// In English, German, Danish, Swedish, Dutch, French, Spanish and Italian. A word matches where it
// begins with one that ends in `-`, ends with one that begins so, or is equal.
const TOTAL: &str = "total totaal- totale totalt gesamt- -summe brutto- endbetrag rechnungsbetrag \
    gutschriftsbetrag zahlbetrag zahlen alt ialt ttc payer payable due betale betalen betala \
    factuurbedrag fakturabeløb totalbeløb pay";
const BEFORE_TAX: &str = "subtotal sub sous zwischensumme subtotaal netto- nettobetrag excl excluding \
    ekskl exkl ohne ht before goods varer imponibile";
const TAX: &str = "vat tax taxes gst hst mwst ust umsatzsteuer mehrwertsteuer moms btw tva iva";
const INCLUDING: &str = "incl including inclusive inkl inklusive inclusief with ttc brutto-";
const EARLIER: &str = "previous prior forward overdue outstanding übertrag saldovortrag alter offene- \
    tidligere overført vorig- openstaand précédent antérieur";
const DISCOUNT: &str = "discount skonto rabatt rabat korting remise escompte kontantrabat";
const QUANTITY: &str =
    "qty quantity description menge anzahl antal aantal quantité qté désignation";
const DATE: &str = "date dated issued -datum -dato fecha data";
const DUE: &str = "due fällig- zahlbar zahlungsziel forfald- betalingsdato betalingsfrist förfallo- \
    verval- échéance vencimiento scadenza";
const OTHER_DATE: &str = "deliver- ship- order service liefer- leistung- bestell- auftrag- levering- \
    lever- ordre- livraison commande original";
const CREDIT: &str = "credit gutschrift rechnungskorrektur kreditnota kreditfaktura creditnota \
    creditfactuur avoir";
const INVOICE: &str = "invoice rechnung faktura factuur facture factura fattura";

/// A date, and an amount with spaces between its thousands, has at most this many words.
const LONGEST_PHRASE: usize = 3;
/// A longer number is an account or a reference.
const LARGEST: i64 = 1_000_000_000_000;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct PrintedBill {
    /// With tax.
    pub total: Option<Decimal>,
    /// What it may come to before tax. The likeliest is first.
    pub nets: Vec<Decimal>,
    pub dates: Vec<Date>,
    pub due_dates: Vec<Date>,
    pub is_credit: Option<bool>,
}

/// Text that stands apart from what is beside it.
struct Cell {
    /// The columns that it takes.
    span: std::ops::Range<usize>,
    /// In lower case, and without figures.
    words: Vec<String>,
    amounts: Vec<Decimal>,
    /// As they are written.
    dates: Vec<String>,
}

/// A label, and the cells that hold its values.
struct Labelled<'a> {
    label: &'a Cell,
    values: Vec<&'a Cell>,
    is_beneath: bool,
}

impl PrintedBill {
    /// `page` has its columns set apart by spaces, as the text of a PDF has.
    pub fn of(page: &str) -> Self {
        let lines = Vec::from_iter(page.lines().map(cells).filter(|it| !it.is_empty()));
        let labelled = Vec::from_iter((0..lines.len()).flat_map(|at| labelled(&lines, at)));
        let all = || lines.iter().flatten();
        let total = total(&labelled);
        let orders = orders(all().flat_map(|it| &it.dates));
        let days = |cells: Vec<&Cell>| {
            let written = cells.into_iter().flat_map(|it| &it.dates);
            let readings =
                written.flat_map(|it| orders.iter().map(|order| date::parse(it, *order)));
            Vec::from_iter(IndexSet::<Date>::from_iter(readings.flatten().map(|it| it.at.date())))
        };
        let days_under = |is_wanted: fn(&Cell) -> bool| {
            let wanted = labelled.iter().filter(|it| is_wanted(it.label));
            days(wanted.flat_map(|it| it.values.clone()).collect())
        };
        let dates = days_under(|it| it.has(DATE) && !it.has(DUE) && !it.has(OTHER_DATE));
        let is_titled = |kind| all().any(|it| it.words.iter().take(2).any(|it| is_among(it, kind)));
        let is_credit = all().any(|it| it.words.len() < 5 && it.names_a_credit_note());
        Self {
            total,
            nets: total.map(|total| nets(total, &labelled)).unwrap_or_default(),
            dates: if dates.is_empty() { days(all().collect()) } else { dates },
            due_dates: days_under(|it| it.has(DUE) && !it.has(DISCOUNT)),
            is_credit: (is_credit || is_titled(INVOICE)).then_some(is_credit),
        }
    }
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| match (it.strip_suffix('-'), it.strip_prefix('-')) {
        (Some(start), _) => word.starts_with(start),
        (_, Some(end)) => word.ends_with(end),
        _ => word == it,
    })
}

fn cells(line: &str) -> Vec<Cell> {
    let line = line.replace('\t', "  ");
    let mut column = 0;
    let each = line.split("  ").filter_map(|text| {
        let start = column;
        column += text.chars().count() + 2;
        (!text.trim().is_empty()).then(|| Cell::new(text, start..column - 2))
    });
    each.collect()
}

impl Cell {
    fn new(text: &str, span: std::ops::Range<usize>) -> Self {
        let mut cell = Self { span, words: Vec::new(), amounts: Vec::new(), dates: Vec::new() };
        let text = text.replace(" %", "%");
        let mut rest = &Vec::from_iter(text.split_whitespace())[..];
        while let [word, ..] = rest {
            let lengths = (1..=LONGEST_PHRASE.min(rest.len())).rev();
            let taken = lengths.into_iter().find(|it| cell.take_figure(&rest[..*it].join(" ")));
            if taken.is_none() {
                let words = word.split(|it: char| !it.is_alphabetic()).filter(|it| !it.is_empty());
                cell.words.extend(words.map(str::to_lowercase));
            }
            rest = &rest[taken.unwrap_or(1)..];
        }
        cell
    }

    fn take_figure(&mut self, phrase: &str) -> bool {
        if !phrase.contains(|it: char| it.is_ascii_digit()) || phrase.contains('%') {
            return false;
        }
        let bare = phrase.trim_matches(|it: char| !it.is_alphanumeric());
        if [DayFirst, MonthFirst].iter().any(|order| date::parse(bare, *order).is_some()) {
            self.dates.push(bare.to_owned());
            return true;
        }
        // Money has no third decimal place, so `1.234` has one reading.
        let readings =
            [DecimalMark::Point, DecimalMark::Comma].map(|mark| number::parse(bare, mark));
        let amount = readings
            .into_iter()
            .flatten()
            .find(|it| it.value.scale() <= 2 && it.value.abs() < LARGEST.into());
        self.amounts.extend(amount.as_ref().map(|it| it.value.abs()));
        amount.is_some()
    }

    fn has(&self, list: &str) -> bool {
        self.words.iter().any(|it| is_among(it, list))
    }

    /// A currency's code or a unit is none.
    fn is_label(&self) -> bool {
        self.words.iter().any(|it| it.len() > 3)
            || self.has(TAX)
            || self.has(TOTAL)
            || self.has("net")
    }

    fn has_figures(&self) -> bool {
        !self.amounts.is_empty() || !self.dates.is_empty()
    }

    /// "Credit" alone may be a card's, or a limit's.
    fn names_a_credit_note(&self) -> bool {
        self.has(CREDIT) && (!self.has("credit") || self.has("note memo"))
    }

    /// "Net" alone is before tax, and "net à payer" is not.
    fn is_net(&self) -> bool {
        self.has(BEFORE_TAX) || self.has("net") && !self.has("payer payable due")
    }

    fn is_tax(&self) -> bool {
        self.has(TAX) && !self.is_net() && !(self.has(INCLUDING) && self.has(TOTAL))
    }

    fn is_total(&self) -> bool {
        (self.has(TOTAL) || self.has("invoice credit") && self.has("amount"))
            && !(self.is_net() || self.is_tax() || self.has(EARLIER) || self.has(DISCOUNT))
    }
}

/// A label's values are in it and beside it, up to the next label; or else right beneath it.
fn labelled(lines: &[Vec<Cell>], at: usize) -> impl Iterator<Item = Labelled<'_>> {
    let line = &lines[at];
    let is_heading = line.iter().any(|it| it.has(QUANTITY));
    line.iter().enumerate().filter(|it| it.1.is_label()).map(move |(place, label)| {
        let beside = line[place + 1..].iter().take_while(|it| !it.is_label());
        let values =
            Vec::from_iter([label].into_iter().chain(beside).filter(|it| it.has_figures()));
        if !values.is_empty() || is_heading {
            return Labelled { label, values, is_beneath: false };
        }
        let gap = |it: &&Cell| {
            it.span.start.max(label.span.start).saturating_sub(it.span.end.min(label.span.end))
        };
        let nearest = lines.get(at + 1).and_then(|next| next.iter().min_by_key(gap));
        Labelled {
            label,
            values: Vec::from_iter(nearest.filter(|it| !it.is_label())),
            is_beneath: true,
        }
    })
}

impl Labelled<'_> {
    /// A rate or a base comes before it.
    fn amount(&self) -> Option<Decimal> {
        self.values.iter().flat_map(|it| &it.amounts).next_back().copied()
    }
}

fn amounts(all: &[Labelled<'_>], is_wanted: impl Fn(&Labelled<'_>) -> bool) -> Vec<Decimal> {
    all.iter().filter(|it| is_wanted(it)).filter_map(Labelled::amount).collect()
}

/// The largest, since a deposit leaves less to pay; but not one that an earlier balance has raised.
fn total(all: &[Labelled<'_>]) -> Option<Decimal> {
    // A sentence may say "pay within 30 days".
    let is_total = |it: &Labelled<'_>| it.label.is_total() && it.label.words.len() < 7;
    let totals = amounts(all, is_total);
    let largest = *totals.iter().max()?;
    let earlier =
        amounts(all, |it| it.label.has(EARLIER) && !it.is_beneath || it.label.has("previous"));
    let others = amounts(all, |it| !it.label.has(EARLIER) && !it.label.is_tax());
    let is_carried =
        |it: &Labelled<'_>| it.label.has("forward übertrag overført") && !it.label.has("balance");
    let carried = amounts(all, is_carried);
    let own = earlier.iter().filter(|it| !carried.contains(it)).map(|it| largest - it);
    let own = Vec::from_iter(own.filter(|it| *it > Decimal::ZERO));
    Some(own.iter().find(|it| others.contains(it)).or(own.first()).copied().unwrap_or(largest))
}

fn nets(total: Decimal, all: &[Labelled<'_>]) -> Vec<Decimal> {
    let mut taxes = amounts(all, |it| it.label.is_tax() && !it.label.has("no nr number id reg"));
    taxes.retain(|it| !it.is_zero() && *it * Decimal::from(3) < total);
    let each = taxes.clone();
    taxes.sort();
    taxes.dedup();
    let sum = |taxes: &[Decimal]| taxes.iter().sum::<Decimal>();
    let is_summed = taxes.split_last().is_some_and(|(largest, rest)| *largest == sum(rest));
    let tax = if is_summed { sum(&taxes) / Decimal::TWO } else { sum(&taxes) };
    // A total may be rounded, and what looks like tax may be something else.
    let fits = |net: &Decimal| {
        let mut taxes = each.iter().copied().chain([tax, sum(&each)]);
        taxes.any(|tax| (*net + tax - total).abs() < Decimal::ONE)
    };
    let mut nets = amounts(all, |it| it.label.is_net());
    nets.retain(fits);
    nets.push(total - tax);
    nets
}

/// Those in which all the page's dates can be read. Dots go with the day first.
fn orders<'a>(dates: impl Iterator<Item = &'a String> + Clone) -> Vec<DateOrder> {
    let reads_all = |order: &DateOrder| {
        let has_dots = |it: &str| it.split('.').count() == 3 && !it.contains(' ');
        dates
            .clone()
            .all(|it| date::parse(it, *order).is_some() && !(*order == MonthFirst && has_dots(it)))
    };
    let orders = Vec::from_iter([DayFirst, MonthFirst].into_iter().filter(reads_all));
    if orders.is_empty() { vec![DayFirst, MonthFirst] } else { orders }
}
