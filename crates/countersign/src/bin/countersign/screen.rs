//! Tables and cards in the terminal.

use std::io::{self, Write};

use comfy_table::{CellAlignment, ContentArrangement, presets};
use countersign::journal::{Card, Posting, Subject};
use countersign::table::{Column, Kind, Table, Value};
use countersign::{ApprovalView, FileView};
use serde::Serialize;

use crate::cli::Global;

/// Like `println!`, but a closed pipe is an error, and text from the ERP or a model cannot move
/// the cursor or rewrite a card.
macro_rules! say {
    () => { $crate::screen::put("\n") };
    ($($argument:tt)*) => { $crate::screen::put(&(format!($($argument)*) + "\n")) };
}
pub(crate) use say;

pub fn put(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(printable(text).as_bytes())?;
    out.flush()
}

pub fn printable(text: &str) -> String {
    let reorders = |it| matches!(it, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let is_unsafe = |it: char| it.is_control() && !matches!(it, '\n' | '\t') || reorders(it);
    text.replace("\r\n", "\n").replace(is_unsafe, "\u{FFFD}")
}

/// As one word of a shell's command.
pub fn word(text: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_./:@".contains(it);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn warn(text: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "warning: {}", printable(&text.to_string()));
}

pub fn json(value: &impl Serialize) -> io::Result<()> {
    let mut out = io::stdout().lock();
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)
}

fn frame(header: impl IntoIterator<Item = impl ToString>) -> comfy_table::Table {
    let mut frame = comfy_table::Table::new();
    frame
        .load_style(presets::UTF8_FULL_CONDENSED)
        .set_content_arrangement(ContentArrangement::Dynamic);
    frame.set_header(header.into_iter().map(|name| printable(&name.to_string())));
    frame
}

pub fn grid<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let mut frame = frame(header);
    frame.add_rows(rows.into_iter().map(|row| row.map(|cell| printable(&cell))));
    say!("{frame}")
}

pub fn table(table: &Table) -> io::Result<()> {
    // One record reads better down the screen than across it.
    if let ([record], 7..) = (&table.rows[..], table.columns.len()) {
        let fields = table.columns.iter().zip(record).filter(|(_, value)| !value.is_blank());
        return grid(
            ["field", "value"],
            fields.map(|(column, value)| [column.name.clone(), value.to_string()]),
        );
    }
    let mut frame = frame(table.columns.iter().map(|column| &column.name));
    let scale = |at: usize| {
        table.rows.iter().filter_map(|row| row[at].as_decimal()).map(|it| it.scale()).max()
    };
    let scales: Vec<usize> =
        (0..table.columns.len()).map(|at| scale(at).unwrap_or(0) as usize).collect();
    let cell = |(value, scale): (&Value, &usize)| match value {
        Value::Decimal(amount) => format!("{amount:.scale$}"),
        blank if blank.is_blank() => String::new(),
        other => printable(&other.to_string()),
    };
    frame.add_rows(
        table.rows.iter().map(|row| row.iter().zip(&scales).map(cell).collect::<Vec<_>>()),
    );
    for (column, declared) in frame.column_iter_mut().zip(&table.columns) {
        if declared.kind.is_number() {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    say!("{frame}")
}

pub fn card(approval: &ApprovalView) -> io::Result<()> {
    let card = &approval.card;
    match card.subject {
        Subject::Write => say!("Approval needed: {}", card.title)?,
        Subject::Checkpoint => say!("{}", card.title)?,
        Subject::Question => {
            say!("{} asks: {}", approval.agent, card.title)?;
            return card.choices.iter().try_for_each(|choice| say!("- {choice}"));
        }
    }
    let company = Some(&card.company).filter(|it| !it.is_empty()).map(|it| format!(", in {it}"));
    say!(
        "Asked by {} through {}{}",
        approval.requester,
        approval.agent,
        company.unwrap_or_default()
    )?;
    approval.obstacle.iter().try_for_each(|why| say!("Nobody can approve it. {why}"))?;
    contents(card, if card.subject == Subject::Checkpoint { &approval.files } else { &[] })
}

pub fn contents(card: &Card, files: &[FileView]) -> io::Result<()> {
    card.warnings().try_for_each(|concern| say!("Warning: {}", concern.summary))?;
    if let Some(reason) = &card.reason {
        say!("The agent's reason: {}", reason.replace('\n', " "))?;
    }
    postings(&card.postings)?;
    let fields = card.fields.iter().map(|field| {
        let name =
            format!("{}{}", field.name, if field.asked { " (enter or confirm)" } else { "" });
        let new = match field.new.as_deref() {
            None if field.old.is_some() => "(unchanged)",
            Some("") => "(blank)",
            new => new.unwrap_or_default(),
        };
        [name, field.old.clone().unwrap_or_default(), new.to_owned()]
    });
    if card.fields.iter().any(|field| field.old.is_some()) {
        grid(["field", "now", "new"], fields)?;
    } else if !card.fields.is_empty() {
        grid(["field", "value"], fields.map(|[name, _, new]| [name, new]))?;
    }
    for lines in &card.tables {
        say!("{}:", lines.title)?;
        table(&lines.table)?;
    }
    for total in &card.totals {
        let amount = total.amount.map_or("not known yet".to_owned(), |amount| amount.to_string());
        say!(
            "{}: {amount}{}",
            total.label,
            if total.estimated && total.amount.is_some() { " (an estimate)" } else { "" }
        )?;
    }
    card.names.iter().try_for_each(|name| say!("{name}"))?;
    card.notes.iter().try_for_each(|note| say!("{note}"))?;
    files.iter().try_for_each(|file| say!("File: {}", file.name))?;
    card.routine_reasons().try_for_each(|concern| say!("Why: {}", concern.summary))
}

fn postings(postings: &[Posting]) -> io::Result<()> {
    if postings.is_empty() {
        return Ok(());
    }
    let mut entry = Table::default();
    let mut add = |date: &str, account: String, sides: [Option<_>; 2], currency: &str| {
        let [debit, credit] = sides.map(|it| it.map_or(Value::Null, Value::Decimal));
        let cells = [
            ("date", Kind::Text, date.into()),
            ("account", Kind::Text, account.into()),
            ("debit", Kind::Decimal, debit),
            ("credit", Kind::Decimal, credit),
            ("currency", Kind::Text, currency.into()),
        ];
        entry
            .push_named(cells.map(|(name, kind, it)| (Column { name: name.to_owned(), kind }, it)));
    };
    for Posting { date, account, name, debit, credit, currency, .. } in postings {
        let account = if account.is_empty() { "(not shown)" } else { account };
        let account = format!("{account} {}", name.as_deref().unwrap_or_default());
        add(date, account, [*debit, *credit], currency);
    }
    for (currency, sums) in Posting::totals(postings) {
        add("", "Total".to_owned(), sums.map(Some), currency);
    }
    table(&entry)
}

/// Prints `value` as JSON if that was asked for, and else as `plain` does.
pub fn print<T: Serialize>(
    global: &Global,
    value: &T,
    plain: impl FnOnce(&T) -> io::Result<()>,
) -> anyhow::Result<()> {
    Ok(if global.json { json(value) } else { plain(value) }?)
}
