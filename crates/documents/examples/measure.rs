//! Times one writer, or one reader, on a generated ledger, and prints the peak memory on Linux.
//!
//! `measure ROWS FORMAT FILE` writes a report, and `measure FILE` reads it.

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use countersign_documents::{ReadOptions, Report, read, render};
use countersign_table::{Column, Kind, ParseError, Table, Value};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let started;
    match arguments.as_slice() {
        [rows, format, file] => {
            let (report, format) =
                (ledger(rows.parse()?)?, serde_json::from_value(format.as_str().into())?);
            started = Instant::now();
            fs::write(file, render(&report, format)?)?;
        }
        [file] => {
            started = Instant::now();
            read(file, &fs::read(file)?, &ReadOptions::default())?;
        }
        _ => return Err("usage: measure [ROWS FORMAT] FILE".into()),
    }
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown");
    println!("{:.2?}, peak memory {}", started.elapsed(), peak.trim());
    Ok(())
}

fn ledger(rows: u64) -> Result<Report, ParseError> {
    let columns = [
        ("customer", Kind::Text),
        ("document", Kind::Text),
        ("date", Kind::Date),
        ("description", Kind::Text),
        ("amount", Kind::Decimal),
    ];
    let row = |index: u64| {
        let cells = [
            format!("Customer {}", index / 50),
            format!("INV-{index:07}"),
            format!("2026-{:02}-{:02}", index % 12 + 1, index % 28 + 1),
            format!("Büromöbel, order {index}"),
            format!("{}.{:02}", index * 7919 % 100_000, index % 100),
        ];
        columns.iter().zip(cells).map(|((_, kind), text)| Value::parse(*kind, &text)).collect()
    };
    let table = Table {
        rows: (0..rows).map(row).collect::<Result<_, _>>()?,
        columns: columns.map(|(name, kind)| Column { name: name.into(), kind }).into(),
        truncated: false,
    };
    Ok(Report {
        title: "Ledger".into(),
        table,
        group_by: Some(0),
        totals: vec![4],
        ..Report::default()
    })
}
