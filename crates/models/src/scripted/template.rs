//! A script's words, with placeholders for what the tools return.

use std::num::NonZeroUsize;

use countersign_config::yaml::{Flaw, Node};
use countersign_journal::Message;

#[derive(Debug, Clone)]
pub struct Template(Vec<Piece>);

#[derive(Debug, Clone)]
enum Piece {
    Words(String),
    Results,
    Result(NonZeroUsize),
    Cell(String),
    /// A cell of one result of the step before.
    CellOf(NonZeroUsize, String),
}

#[derive(Debug, thiserror::Error)]
#[error("The script stops here, because no result gives a value for {{{{{0}}}}}.")]
pub struct Unfilled(String);

impl Template {
    /// `results` is the number of calls in the step before.
    pub fn new(node: &Node, results: usize) -> Result<Self, Flaw> {
        Self::parse(&node.decode::<String>()?, results).map_err(|problem| (node.line, problem))
    }

    fn parse(mut text: &str, results: usize) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while let Some((words, rest)) = text.split_once("{{") {
            let (name, rest) = rest.split_once("}}").ok_or("A `{{` has no closing `}}`.")?;
            pieces.extend([Piece::Words(words.to_owned()), Piece::parse(name.trim(), results)?]);
            text = rest;
        }
        pieces.push(Piece::Words(text.to_owned()));
        Ok(Self(pieces))
    }

    pub fn fill(&self, results: &Results) -> Result<String, Unfilled> {
        let mut text = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Words(words) => text.push_str(words),
                Piece::Results => text.push_str(&results.texts()),
                Piece::Result(number) => {
                    let result = results.previous.get(number.get() - 1);
                    text.push_str(result.ok_or_else(|| Unfilled(format!("result.{number}")))?.0);
                }
                Piece::CellOf(number, column) => {
                    let result = results.previous.get(number.get() - 1).filter(|(_, ok)| *ok);
                    let cell = result.and_then(|(text, _)| first_row(text, column)?);
                    text.push_str(
                        cell.ok_or_else(|| Unfilled(format!("result.{number}.{column}")))?,
                    );
                }
                Piece::Cell(column) => text.push_str(
                    results.cell(column).ok_or_else(|| Unfilled(format!("cell.{column}")))?,
                ),
            }
        }
        Ok(text)
    }
}

impl Piece {
    fn parse(name: &str, results: usize) -> Result<Self, String> {
        let (piece, needed) = match name.split_once('.') {
            None if name == "result" => (Self::Results, 1),
            Some(("result", number)) if let Ok(number) = number.parse() => {
                (Self::Result(number), number.get())
            }
            Some(("result", rest))
                if let Some((number, column)) = rest.split_once('.')
                    && let Ok(number) = number.parse() =>
            {
                (Self::CellOf(number, column.to_owned()), number.get())
            }
            Some(("cell", column)) if !column.is_empty() => (Self::Cell(column.to_owned()), 0),
            _ => {
                return Err(format!(
                    "`{name}` is not a placeholder. Use `result`, `result.N` or `cell.COLUMN`."
                ));
            }
        };
        if needed > results {
            return Err(format!("`{name}` needs a call that the step before does not make."));
        }
        Ok(piece)
    }
}

/// The tool results that a step may quote.
pub struct Results<'a> {
    history: &'a [Message<'a>],
    /// The text of each result of the step before, and whether it is ok.
    previous: Vec<(&'a str, bool)>,
}

impl<'a> Results<'a> {
    pub fn new(history: &'a [Message<'a>]) -> Self {
        let mut previous: Vec<_> = history.iter().rev().map_while(result).collect();
        previous.reverse();
        Self { history, previous }
    }

    pub fn texts(&self) -> String {
        self.previous.iter().map(|&(text, _)| text).collect::<Vec<_>>().join("\n\n")
    }

    pub fn failures(&self) -> Option<String> {
        let failed = self.previous.iter().filter(|(_, ok)| !ok);
        let texts: Vec<_> = failed.map(|&(text, _)| text).collect();
        (!texts.is_empty()).then(|| texts.join("\n\n"))
    }

    /// A table with the column but no rows gives nothing, rather than an older table's value.
    fn cell(&self, column: &str) -> Option<&'a str> {
        let results = self.history.iter().rev().filter_map(result).filter(|&(_, ok)| ok);
        results.map(|(text, _)| text).find_map(|text| first_row(text, column))?
    }
}

fn result<'a>(message: &Message<'a>) -> Option<(&'a str, bool)> {
    match *message {
        Message::Result { text, ok, .. } => Some((text, ok)),
        _ => None,
    }
}

/// A result has tabs between them, and a PDF's page has runs of spaces.
fn cells(line: &str) -> Vec<&str> {
    match line.contains('\t') || !line.contains("  ") {
        true => line.split('\t').collect(),
        false => line.split("  ").map(str::trim).filter(|it| !it.is_empty()).collect(),
    }
}

/// `None` if no table in `text` has the column, and `Some(None)` if that table has no rows.
fn first_row<'a>(text: &'a str, column: &str) -> Option<Option<&'a str>> {
    let width = |line: &str| cells(line).len();
    let mut lines = text.lines();
    let mut above = 1;
    while let Some(line) = lines.next() {
        // A line under another of the same width is a row, whatever it holds.
        let is_row = above > 1 && above == width(line);
        above = width(line);
        if !is_row && let Some(position) = cells(line).iter().position(|name| *name == column) {
            // A page may leave room under its headings. In a result, an empty line ends the table.
            let on_page = !line.contains('\t') && width(line) > 1;
            let row = lines.find(|row| !(on_page && row.is_empty()));
            let row = row.filter(|row| width(row) == width(line));
            return Some(row.and_then(|row| cells(row).get(position).copied()));
        }
    }
    None
}
