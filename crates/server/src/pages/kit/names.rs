//! The ERP's names, and the conditions that are written with them, in words.

use maud::{Markup, html};

use super::noun;

pub(crate) fn capitalise(text: &str) -> String {
    let mut rest = text.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}

/// `salesQuoteLines.2.unitPrice` is "Sales quote lines 2, unit price".
pub(crate) fn path(path: &str) -> String {
    capitalise(&steps(path))
}

fn steps(path: &str) -> String {
    let parts = path.split('.').map(|part| match part.parse::<usize>() {
        Ok(number) => format!("{number},"),
        Err(_) => noun(part),
    });
    parts.collect::<Vec<_>>().join(" ").trim_end_matches(',').to_owned()
}

/// One of the product's messages, with the ERP's names in words. What is in backticks may have
/// been typed by someone, and stays.
pub(crate) fn message(text: &str) -> String {
    reword(text, |quoted| format!("`{quoted}`"))
}

/// One of the gate's sentences on a card, in which backticks hold conditions.
pub(crate) fn sentence(text: &str) -> Markup {
    html! { (reword(text, |quoted| format!("“{}”", condition(quoted)))) }
}

fn reword(text: &str, quoted: impl Fn(&str) -> String) -> String {
    let word = |word: &str| {
        let name = word.trim_end_matches([' ', '.', ',', ':', ';']);
        // Two small letters first, so that a vendor called eBay keeps its name.
        let is_name = |name: &str| {
            name.bytes().all(|it| it.is_ascii_alphabetic())
                && name.bytes().take(2).all(|it| it.is_ascii_lowercase())
                && name.bytes().any(|it| it.is_ascii_uppercase())
        };
        let mut parts = name.split('.');
        let is_path = parts.next().is_some_and(is_name)
            && parts.next().is_none_or(|line| line.parse::<usize>().is_ok());
        if is_path { steps(name) + &word[name.len()..] } else { word.to_owned() }
    };
    let parts = text.split('`').enumerate().map(|(at, part)| match at % 2 {
        0 => part.split_inclusive(' ').map(word).collect(),
        _ => quoted(part),
    });
    capitalise(&parts.collect::<String>())
}

/// An OData filter or order. Quoted text, numbers and dates stay as they are.
pub(crate) fn condition(filter: &str) -> String {
    let is_break = |it: char| it.is_whitespace() || "(),".contains(it);
    let token = |token: &str| {
        let name = token.trim_end_matches(is_break);
        let said = match name {
            "eq" => "is",
            "ne" => "is not",
            "gt" => "is over",
            "ge" => "is at least",
            "lt" => "is under",
            "le" => "is at most",
            "in" => "is one of",
            "asc" => "(lowest first)",
            "desc" => "(highest first)",
            _ if name.chars().all(|it| it.is_alphabetic() || it == '_') => &noun(name),
            _ => name,
        };
        format!("{said}{}", &token[name.len()..])
    };
    let parts = filter.split('\'').enumerate().map(|(at, part)| match at % 2 {
        0 => part.split_inclusive(is_break).map(token).collect(),
        _ => part.to_owned(),
    });
    parts.collect::<Vec<String>>().join("'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_reads_as_words_and_keeps_its_values() {
        assert_eq!(
            condition(
                "balanceDue gt 1000.50 and (name eq 'eq O''Neil myCo' or dueDate le 2027-01-31)"
            ),
            "balance due is over 1000.50 and (name is 'eq O''Neil myCo' or due date is at most 2027-01-31)"
        );
    }

    #[test]
    fn a_sentence_keeps_what_is_not_a_name() {
        assert_eq!(
            sentence("salesQuotes for eBay, McKay and myFile.pdf: `total gt 5` on journalLines.").0,
            "Sales quotes for eBay, McKay and myFile.pdf: “total is over 5” on journal lines."
        );
        assert_eq!(path("salesQuoteLines.2.unitPrice"), "Sales quote lines 2, unit price");
    }

    #[test]
    fn a_message_keeps_what_was_typed() {
        assert_eq!(
            message("salesQuoteLines.2.unitPrice: `Five eq myNumber` is no number."),
            "Sales quote lines 2, unit price: `Five eq myNumber` is no number."
        );
    }
}
