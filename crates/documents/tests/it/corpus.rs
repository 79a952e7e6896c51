//! Real statements, invoices and mail, against the values that came with them. Each is read right, or
//! asks the person, or says what is wrong with it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use countersign_documents::{ReadOptions, Upload, read};
use countersign_table::{Kind, Table, Value};
use rust_decimal::Decimal;
use serde::Deserialize;

use crate::only;

#[derive(Deserialize)]
struct Truth {
    rows: Option<usize>,
    #[serde(default)]
    sum: Vec<String>,
    first_date: Option<String>,
    last_date: Option<String>,
    number: Option<String>,
    date: Option<String>,
    total: Option<String>,
    lines: Option<usize>,
    holds: Option<String>,
}

fn columns(table: &Table) -> impl Iterator<Item = (Kind, Vec<&Value>)> {
    let values =
        |at: usize| table.rows.iter().map(|row| &row[at]).filter(|it| !it.is_blank()).collect();
    table.columns.iter().enumerate().map(move |(at, it)| (it.kind, values(at)))
}

fn is_right_table(upload: &Upload, truth: &Truth) -> bool {
    let table = &upload.tables[0].1;
    let sums = Vec::from_iter(
        columns(table)
            .map(|(_, values)| values.iter().filter_map(|it| it.as_decimal()).sum::<Decimal>()),
    );
    let spans = |(kind, values): (Kind, Vec<&Value>)| {
        let days = values
            .iter()
            .filter(|_| matches!(kind, Kind::Date | Kind::Timestamp))
            .map(|it| it.to_string()[..10].to_owned());
        (days.clone().min(), days.max()) == (truth.first_date.clone(), truth.last_date.clone())
    };
    let says_why = upload.notes.iter().any(|it| it.ends_with("is not a date."));
    Some(table.rows.len()) == truth.rows
        && truth.sum.iter().all(|it| sums.contains(&it.parse().unwrap()))
        && (truth.first_date.is_none() || says_why || columns(table).any(spans))
}

fn is_right_invoice(upload: &Upload, truth: &Truth, number: &str) -> bool {
    let total = truth.total.as_deref().unwrap();
    if upload.tables.is_empty() || upload.notes.iter().any(|it| it.contains("disagree")) {
        let digits = upload.text.as_deref().unwrap().replace([',', '.'], "");
        return digits.contains(number) && digits.contains(&total.replace('.', ""));
    }
    let expected = format!(
        "number|date:date|total:decimal\n{number}|{}|{total}",
        truth.date.as_deref().unwrap()
    );
    only(&upload.tables[0].1, "number date total") == crate::table(&expected)
        && truth.lines.is_none_or(|lines| upload.tables[1].1.rows.len() == lines)
        && !upload.notes.iter().any(|it| it.starts_with("Warning"))
}

#[test]
#[ignore = "needs the corpus"]
fn no_real_file_is_silently_misread() {
    let corpus = std::env::var_os("COUNTERSIGN_CORPUS").expect("COUNTERSIGN_CORPUS");
    let folder = tempfile::tempdir().unwrap();
    let mut unpack = Command::new("tar");
    unpack.arg("xf").arg(Path::new(&corpus).join("finance.tar.xz")).current_dir(folder.path());
    assert!(unpack.status().unwrap().success());
    let truths: BTreeMap<String, Truth> =
        serde_json::from_slice(&fs::read(folder.path().join("truth.json")).unwrap()).unwrap();
    let mut asking = 0;
    let mut is_right = |name: &str, truth: &Truth| {
        let bytes = fs::read(folder.path().join(name)).unwrap();
        let upload = read(name, &bytes, &ReadOptions::default()).unwrap();
        match (&truth.number, truth.holds.as_deref(), upload.choices.iter().find(|it| it.is_open()))
        {
            (Some(number), ..) => is_right_invoice(&upload, truth, number),
            (_, Some(holds), _) => {
                upload.text.unwrap().starts_with("From: ")
                    && upload.attachments.len() == usize::from(holds.contains("attachment"))
            }
            (.., Some(choice)) => {
                asking += 1;
                choice
                    .readings
                    .iter()
                    .any(|it| is_right_table(&read(name, &bytes, &it.options).unwrap(), truth))
            }
            _ => is_right_table(&upload, truth),
        }
    };
    let wrong =
        Vec::from_iter(truths.iter().filter(|(name, truth)| !is_right(name, truth)).map(|it| it.0));
    println!("{} files, of which {asking} ask the person", truths.len());
    assert!(truths.len() > 70 && wrong.is_empty(), "{wrong:?}");
}
