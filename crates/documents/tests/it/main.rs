#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod banks;
mod charts;
mod containers;
mod corpus;
mod delimited;
mod downloads;
mod invoices;
mod pages;
mod printed;
mod reports;
mod samples;
mod statements;
mod totals;
mod uploads;
mod workbooks;

use std::io::{Cursor, Read};
use std::path::Path;

use countersign_documents::{ReadOptions, Upload, read};
use countersign_table::{Column, Kind, Table, Value};

/// `name:kind|name:kind`, then a line per row. An empty cell is null.
fn table(text: &str) -> Table {
    use Kind::*;
    let mut lines = text.lines().map(|line| line.trim().split('|'));
    let column = |heading: &str| {
        let (name, kind) = heading.split_once(':').unwrap_or((heading, "text"));
        let kinds = [Boolean, Integer, Decimal, Text, Date, Timestamp];
        Column { name: name.into(), kind: kinds.into_iter().find(|it| it.name() == kind).unwrap() }
    };
    let columns: Vec<Column> = lines.next().unwrap().map(column).collect();
    let value = |(text, column): (&str, &Column)| match text {
        "" => Value::Null,
        text => Value::parse(column.kind, text).unwrap(),
    };
    let rows = lines.map(|cells| cells.zip(&columns).map(value).collect()).collect();
    Table { columns, rows, truncated: false }
}

/// These of its columns, which have spaces between them.
fn only(table: &Table, names: &str) -> Table {
    let place = |name| {
        table
            .columns
            .iter()
            .position(|it| it.name == name)
            .unwrap_or_else(|| panic!("no {name} in {table:?}"))
    };
    let places = Vec::from_iter(names.split(' ').map(place));
    Table {
        columns: places.iter().map(|at| table.columns[*at].clone()).collect(),
        rows: table
            .rows
            .iter()
            .map(|row| places.iter().map(|at| row[*at].clone()).collect())
            .collect(),
        truncated: false,
    }
}

/// The cells of one column of a CSV file, with spaces between them.
fn cells(csv: &str, name: &str) -> String {
    let Table { rows, .. } = only(&upload("a.csv", csv).tables[0].1, name);
    Vec::from_iter(rows.concat().iter().map(ToString::to_string)).join(" ")
}

fn file(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)).unwrap()
}

fn upload(name: &str, bytes: impl AsRef<[u8]>) -> Upload {
    read(name, bytes.as_ref(), &ReadOptions::default()).unwrap()
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    read(name, bytes.as_ref(), &ReadOptions::default()).unwrap_err().to_string()
}

fn part(archive: &[u8], name: &str) -> String {
    let mut text = String::new();
    let mut archive = zip::ZipArchive::new(Cursor::new(archive)).unwrap();
    archive.by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

/// The text of every element with this name.
fn texts(xml: &str, name: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let text = |node: roxmltree::Node| {
        node.descendants().filter(|it| it.is_text()).filter_map(|it| it.text()).collect()
    };
    document.descendants().filter(|node| node.has_tag_name(name)).map(text).collect()
}
