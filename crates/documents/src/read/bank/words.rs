//! The words by which banks head their columns and mark their debits.

use countersign_table::Value;

/// What a column of marks says for money in, for money out, and for neither.
#[rustfmt::skip]
pub(super) const MARKS: [[&str; 3]; 9] = [
    ["c cr crdt credit crédit crédito credito deposit", "d dr db dbit debit débit débito debito withdrawal", ""],
    ["h haben", "s soll", ""],
    ["gutschrift eingang", "belastung lastschrift ausgang", ""],
    ["k kredit kreedit", "d debet deebet", ""],
    ["bij", "af", ""],
    ["in i", "out o", ""],
    ["+", "-", ""],
    ["abono", "cargo", ""],
    ["收入", "支出", "不计收支 /"],
];
/// Under any heading but their own, these are likelier grades.
pub(super) const HEADED_MARKS: [[&str; 3]; 1] = [["a alacak", "b borç", ""]];
/// A column of marks has a heading with one of these words, or one of the marks, or none.
pub(super) const MARK_HEADINGS: &str = "column type typ tipo art kind sign indicator ind flag direction side sens \
    kennzeichen details transaction cd dc crdr drcr sh cdtdbtind 收";
/// A heading with one of these words holds money in, or out.
pub(super) const CREDITS: &str = "credit credits crédit crédito deposit deposits in inflow received haben \
    gutschrift eingang bij abono abonos kredit indsat innskudd inn entrate accrediti uznania příjem 收入 \
    kreedit alacak приход поступление";
pub(super) const DEBITS: &str = "debit debits débit débito debet withdrawal withdrawals out outflow spent soll \
    belastung ausgang af cargo cargos hævet uttak ut uscite addebiti obciążenia výdaj 支出 \
    lastschrift deebet borç расход списание";
/// Those of the marks and headings above that a ledger has too, for the other side.
pub(super) const LEDGER_WORDS: &str = "c cr crdt credit credits crédit crédito credito d dr db dbit debit debits \
    débit débito debito h haben s soll k kredit debet kreedit deebet alacak borç a b";
/// A heading with one of these words is likelier a ledger's than a bank's.
pub(super) const LEDGER_HEADINGS: &str = "document doc voucher vch split ledger batch beleg belegnr \
    belegnummer bilag bilagsnr verifikation boekstuk pièce asiento";
const AMOUNTS: &str = "amount value betrag umsatz buchungsbetrag bedrag montant importe importo valor \
    beløb beløp belopp kwota částka 金额 tutar";
/// An amount with one of these words is a part of the payment, unless one of the next is there too.
const PARTS: &str = "fee fees commission tax vat gebühr";
const WHOLES: &str = "after before with incl including excl excluding net gross";
pub(super) const BALANCES: &str = "balance runningbalance saldo solde kontostand";
/// A table that has several of these is a journal, in which a debit is positive.
const ACCOUNTS: &str = "account account_no account_number gl_account g_l_account g_l_account_no \
    ledger_account konto sachkonto";
/// A heading with one of these words belongs to a journal, or to a list of goods or hours.
const OTHER_LISTS: &str = "journal gegenkonto belegfeld item product sku artikel quantity qty menge \
    price preis stock hours employee";

pub(super) fn has_word(heading: &str, words: &str) -> bool {
    heading.split('_').any(|own| words.split_whitespace().any(|word| word == own))
}

pub(in crate::read) fn is_amount(heading: &str) -> bool {
    has_word(heading, AMOUNTS) && !has_word(heading, BALANCES) && !heading.contains("date")
}

pub(super) fn is_part(heading: &str) -> bool {
    has_word(heading, PARTS) && !has_word(heading, WHOLES)
}

/// Whether a text speaks of a balance, and not of a payment that moves one.
pub(in crate::read) fn names_balance(text: &str) -> bool {
    let has = |words: &str| {
        let mut own = text.split(|it: char| !it.is_alphabetic());
        own.any(|own| words.split(' ').any(|word| word.eq_ignore_ascii_case(own)))
    };
    has(BALANCES) && !has("transfer payment fee interest refund")
}

/// Whether records under these headings could be a bank's.
pub(in crate::read) fn may_be_statement<'a>(
    headings: impl Iterator<Item = &'a str>,
    rows: impl Iterator<Item = &'a [Value]> + Clone,
) -> bool {
    let has_several_accounts = |at: usize| {
        // A bank's account numbers are longer.
        let is_short = |it: &&Value| {
            let text = it.to_string();
            text.split(' ').next().is_some_and(|number| (1..=7).contains(&number.len()))
                && text.bytes().filter(u8::is_ascii_digit).count() <= 7
        };
        let mut numbers = rows.clone().filter_map(|row| row.get(at)).filter(is_short);
        numbers.next().is_some_and(|first| numbers.any(|other| other != first))
    };
    !headings.enumerate().any(|(at, heading)| {
        has_word(heading, OTHER_LISTS)
            || ACCOUNTS.split_whitespace().any(|it| it == heading) && has_several_accounts(at)
    })
}

/// Which side a mark stands for, by one row of [`MARKS`].
pub(super) fn side(mark: &str, marks: &[&str; 3]) -> Option<usize> {
    let mark = mark.to_lowercase();
    marks.iter().position(|words| words.split_whitespace().any(|word| word == mark))
}
