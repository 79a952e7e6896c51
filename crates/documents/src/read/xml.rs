//! Finds things in XML by paths of local names, since each version of a format has namespaces of its own.

use countersign_table::parse_decimal;
use jiff::civil::Date;
use roxmltree::{Document, Node};
use rust_decimal::Decimal;

use super::{ReadError, date, excerpt};

/// Several times what any invoice, statement or letter needs.
const MOST_LEVELS: usize = 100;

pub(super) fn parse(text: &str) -> Result<Document<'_>, ReadError> {
    let document = Document::parse(text.trim()).map_err(ReadError::damaged)?;
    if document.descendants().any(|node| node.ancestors().nth(MOST_LEVELS).is_some()) {
        return Err(ReadError::past(MOST_LEVELS, "levels"));
    }
    Ok(document)
}

/// What `path` leads to. A step may be `A|B`, and `P;Q` is what `P` leads to and then what `Q` does.
pub(super) fn all<'a, 'x>(node: Node<'a, 'x>, paths: &str) -> Vec<Node<'a, 'x>> {
    fn follow<'a, 'x>(node: Node<'a, 'x>, path: &str, found: &mut Vec<Node<'a, 'x>>) {
        let (step, rest) = path.split_once('/').unwrap_or((path, ""));
        let is_next = |it: &Node<'_, '_>| {
            it.is_element() && step.split('|').any(|name| name == it.tag_name().name())
        };
        for child in node.children().filter(is_next) {
            if rest.is_empty() { found.push(child) } else { follow(child, rest, found) }
        }
    }
    let mut found = Vec::new();
    paths.split(';').for_each(|path| follow(node, path, &mut found));
    found
}

pub(super) fn first<'a, 'x>(node: Node<'a, 'x>, paths: &str) -> Option<Node<'a, 'x>> {
    all(node, paths).into_iter().next()
}

/// Of those that have some, on one line.
pub(super) fn texts(node: Node<'_, '_>, paths: &str) -> Vec<String> {
    let texts = all(node, paths).into_iter().map(own_text);
    texts.filter(|text| !text.is_empty()).collect()
}

pub(super) fn text(node: Node<'_, '_>, paths: &str) -> Option<String> {
    texts(node, paths).into_iter().next()
}

fn own_text(node: Node<'_, '_>) -> String {
    let text = String::from_iter(node.children().filter(Node::is_text).filter_map(|it| it.text()));
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn unreadable(node: Node<'_, '_>, what: &str) -> ReadError {
    let line = node.document().text_pos_at(node.range().start).row;
    let (name, text) = (node.tag_name().name(), excerpt(&own_text(node), 40));
    ReadError::Damaged(format!("`{text}` in {name} on line {line} is not {what}"))
}

/// An empty element is none.
fn filled<'a, 'x>(node: Node<'a, 'x>, paths: &str) -> Option<Node<'a, 'x>> {
    all(node, paths).into_iter().find(|it| !own_text(*it).is_empty())
}

pub(super) fn number_in(node: Node<'_, '_>) -> Result<Decimal, ReadError> {
    parse_decimal(&own_text(node)).ok_or_else(|| unreadable(node, "a number"))
}

pub(super) fn number(node: Node<'_, '_>, paths: &str) -> Result<Option<Decimal>, ReadError> {
    filled(node, paths).map(number_in).transpose()
}

/// The day as it is written, whatever time or zone follows.
pub(super) fn day(node: Node<'_, '_>, paths: &str) -> Result<Option<Date>, ReadError> {
    let read = |node| {
        date::leading(&own_text(node).replacen('-', "", 2))
            .ok_or_else(|| unreadable(node, "a date"))
    };
    filled(node, paths).map(read).transpose()
}
