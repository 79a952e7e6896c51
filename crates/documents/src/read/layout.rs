//! Finds the table in a sheet: below its titles, above its footer, without its totals.

use countersign_table::Value;

use super::labels::{is_balance_name, is_turnover, mentions_total, total_label};
use super::sheet::{Row, Shape, Sheet, is_placeholder, shape};
use super::totals::{self, Role};
use super::{bank, excerpt, names, number};

/// How far down a header may be, and how far up a footer may start.
pub(super) const MARGIN_ROWS: usize = 40;
const SAMPLED_ROWS: usize = 500;
const MOST_QUOTED: usize = 8;

/// Named columns over rows of the same length.
pub(super) struct Body {
    pub names: Vec<String>,
    pub has_header: bool,
    pub rows: Vec<Row>,
    /// The opening and closing balances that were set aside, in their order.
    pub balances: Vec<Row>,
}

pub(super) fn find(sheet: Sheet, notes: &mut Vec<String>) -> Body {
    let mut rows = sheet.rows;
    let titles: Vec<Row> = rows.drain(..titles(&rows)).collect();
    report("Skipped above the table", &titles, notes);
    let header = starts_with_header(&rows).then(|| rows.remove(0));
    if let Some(header) = &header {
        let is_repeat = |row: &mut Row| row.values().eq(header.values());
        let repeats: Vec<Row> = rows.extract_if(.., is_repeat).collect();
        report("Skipped as a repeat of the header", &repeats, notes);
    } else {
        notes.push("There is no header row, so the columns are numbered.".into());
    }

    let profile = Profile::of(&rows);
    if rows.first().is_some_and(|row| profile.is_units(row)) {
        report("Skipped as units", [&rows.remove(0)], notes);
    }
    let footer = rows.split_off(profile.footer_start(&rows, sheet.is_delimited));
    // In a journal, an opening balance is an entry like any other.
    let names = names::columns(header.iter().flat_map(|it| &it.cells).map(Value::to_string));
    let is_statement =
        bank::may_be_statement(names.iter().map(|it| &**it), rows.iter().map(|it| &it.cells[..]));
    let may_be_balance = |row: &Row| {
        is_statement && row.values().filter_map(Value::as_text).any(bank::names_balance)
    };
    // However a bank words them, they stand at both ends.
    let ends = match &rows[..] {
        [first, _, .., last]
            if may_be_balance(first)
                && may_be_balance(last)
                && rows.iter().any(|it| !may_be_balance(it)) =>
        {
            vec![first.line, last.line]
        }
        _ => Vec::new(),
    };
    let is_balance = |row: &Row| {
        ends.contains(&row.line) || row.values().filter_map(Value::as_text).any(is_balance_name)
    };
    let above_closing = rows.split_last().filter(|(last, _)| is_balance(last)).map(|it| it.1);
    let turnovers = above_closing.into_iter().flatten().rev().take_while(|row| is_turnover(row));
    let turnovers = Vec::from_iter(turnovers.take(2).map(|row| row.line));
    let is_named = |row: &Row| {
        let is_summary = || is_balance(row) || turnovers.contains(&row.line);
        profile.is_total(row)
            || is_statement && is_summary() && (row.has_date() || !ends.is_empty())
    };
    let is_heading = |row: &mut Row| profile.is_heading(row) && !is_named(row);
    let headings: Vec<Row> = rows.extract_if(.., is_heading).collect();
    let roles = totals::roles(&rows, is_named);
    let doubtful = rows.last().filter(|_| roles.last() == Some(&Role::Doubtful)).map(|it| it.line);
    let mut roles = roles.into_iter();
    let totals: Vec<Row> = rows.extract_if(.., |_| roles.next() == Some(Role::Total)).collect();
    report("Set aside as a total or balance", &totals, notes);
    report("Skipped as a heading between rows", &headings, notes);
    report("Skipped below the table", &footer, notes);
    let widest = rows.iter().map(Row::filled).max().unwrap_or(0);
    let is_suspect = |row: &&Row| {
        // Without a gap, "Net total" may be one of a list of figures.
        let is_worded = total_label(row).is_some() || row.filled() < widest && mentions_total(row);
        is_worded && !row.has_date() || doubtful == Some(row.line)
    };
    report("Kept, but may be a total", rows.iter().filter(is_suspect), notes);
    let outer = rows.first().into_iter().chain(rows.iter().skip(1).next_back());
    report("Kept, but may be a balance", outer.filter(|row| may_be_balance(row)), notes);
    let is_lone = |row: &&Row| row.filled() == 1 && profile.gaps(row) > 2;
    report("Kept, but may be a heading", rows.iter().filter(is_lone), notes);
    if let Some(header) = header.as_ref().filter(|_| sheet.is_delimited) {
        let short = rows.iter().filter(|row| row.cells.len() < header.extent());
        report("Kept, with fewer fields than the header", short, notes);
        let long = rows.iter().filter(|row| row.extent() > header.cells.len());
        report("Kept, with more fields than the header", long, notes);
        let what = "Warning: an amount seems to be split at its comma, for lack of quotation marks";
        report(what, split_amounts(&rows), notes);
    }
    let aside = titles.into_iter().chain(totals).chain(footer);
    Body {
        balances: aside.filter(is_balance).collect(),
        ..without_empty_columns(header.as_ref(), rows)
    }
}

/// How many rows stand above the header, or above the data where there is none.
pub(super) fn titles(rows: &[Row]) -> usize {
    let top = &rows[..rows.len().min(MARGIN_ROWS)];
    let widest = top.iter().map(Row::filled).max().unwrap_or(0);
    // Words above figures, with nothing as wide before them, are surely the header.
    let is_header = |index: &usize| {
        let (above, row) = (&top[..*index], &top[*index]);
        let is_lesser = |title: &Row| {
            title.extent() < row.extent()
                || title.filled() * 2 <= row.filled()
                || title.is_caption()
                || title.values().all(is_numbered)
                || (row.follows_gap && title.filled() == 2 && *index * 2 < rows.len())
        };
        row.filled() * 2 > widest
            && !row.has_figure()
            && rows.get(index + 1).is_some_and(Row::has_figure)
            && above.iter().all(is_lesser)
    };
    let is_wide = |row: &Row| row.filled() * 2 >= widest && row.extent() >= widest.min(2);
    let found = (0..top.len()).rfind(is_header).or_else(|| top.iter().position(is_wide));
    // Above a narrow table, titles are as wide as its rows. A "Date: …" and a gap tell them apart.
    let is_detail = |row: &Row| row.label().is_some_and(|label| label.contains(": "));
    let after_gap =
        top.iter().skip(1).position(|row| row.follows_gap).map(|at| at + 1).filter(|at| {
            let above = &top[..*at];
            above.iter().all(|row| row.filled() == 1)
                && above.iter().any(is_detail)
                && !top[*at].has_figure()
        });
    found.max(after_gap).unwrap_or(0)
}

/// Power Query heads what it imports `Column1`, `Column2` and so on.
fn is_numbered(cell: &Value) -> bool {
    cell.as_text().and_then(|it| it.strip_prefix("Column")).is_some_and(number::is_digits)
}

/// A first row with a figure like the one below it is data, unless the figure is a year.
fn starts_with_header(rows: &[Row]) -> bool {
    let [first, second, ..] = rows else {
        return rows.iter().any(|row| row.values().all(|cell| !shape(cell).is_figure()));
    };
    let is_year =
        |cell: &Value| cell.to_string().parse().is_ok_and(|year: u16| (1990..2100).contains(&year));
    let pairs = || first.cells.iter().zip(&second.cells);
    let is_name = |cell| shape(cell) == Shape::Words && !is_placeholder(cell);
    let names_figures = pairs().any(|(a, b)| is_name(a) && shape(b).is_figure())
        && !pairs().any(|(a, b)| shape(a) == Shape::Date && shape(b) == Shape::Date);
    names_figures
        || !pairs().any(|(a, b)| shape(a).is_figure() && shape(a) == shape(b) && !is_year(a))
}

/// What the ordinary rows look like.
struct Profile {
    /// The columns that most rows fill, and whether with figures.
    usual: Vec<(usize, bool)>,
}

impl Profile {
    fn of(rows: &[Row]) -> Self {
        let widest = rows.iter().take(SAMPLED_ROWS).map(Row::filled).max().unwrap_or(0);
        let is_ordinary = |row: &&Row| row.filled() * 2 > widest && total_label(row).is_none();
        let sample: Vec<&Row> = rows.iter().take(SAMPLED_ROWS).filter(is_ordinary).collect();
        let width = sample.iter().map(|row| row.extent()).max().unwrap_or(0);
        let is_most = |column: usize, test: fn(Shape) -> bool| {
            let count = sample.iter().filter(|row| test(shape(row.get(column)))).count();
            count * 4 >= sample.len() * 3
        };
        let usual = (0..width).filter(|column| is_most(*column, |shape| shape != Shape::Blank));
        Self { usual: usual.map(|column| (column, is_most(column, Shape::is_figure))).collect() }
    }

    fn gaps(&self, row: &Row) -> usize {
        self.usual.iter().filter(|(column, _)| row.get(*column).is_blank()).count()
    }

    fn has_words_for_figure(&self, row: &Row) -> bool {
        let mut figures = self.usual.iter().filter(|(_, is_figure)| *is_figure);
        figures.any(|(column, _)| shape(row.get(*column)) == Shape::Words)
    }

    /// A payment to "Total" or to "Total Energies" fills its row like any other.
    fn is_total(&self, row: &Row) -> bool {
        let Some(is_whole_label) = total_label(row) else { return false };
        let count = |wanted| row.values().filter(|cell| shape(cell) == wanted).count();
        let is_out_of_place = self.has_words_for_figure(row);
        let is_unlike_a_record = if is_whole_label {
            let is_bare = count(Shape::Words) == 1 && !row.has_date();
            is_out_of_place || is_bare || (self.gaps(row) > 0 && !row.has_date())
        } else {
            let lacks_key = self.usual.first().is_some_and(|(key, _)| row.get(*key).is_blank());
            is_out_of_place || (!row.has_date() && (lacks_key || self.gaps(row) > 1))
        };
        is_unlike_a_record && count(Shape::Number) > 0
    }

    /// `EUR` or `(days)` where the figures belong.
    fn is_units(&self, row: &Row) -> bool {
        let is_unit = |text: &str| text.starts_with(['(', '[']) || number::UNITS.contains(&text);
        self.has_words_for_figure(row)
            && row.values().all(|cell| shape(cell) == Shape::Words)
            && row.values().filter_map(Value::as_text).any(is_unit)
    }

    fn is_heading(&self, row: &Row) -> bool {
        row.filled() == 1 && self.gaps(row) > 0 && self.has_words_for_figure(row)
    }

    /// A footer is a run of thin rows at the end, from the first that cannot be a record.
    fn footer_start(&self, rows: &[Row], is_delimited: bool) -> usize {
        let is_thin = |row: &&Row| {
            self.is_total(row) || (row.filled() <= 2 && self.gaps(row) > 0 && row.label().is_some())
        };
        let thin = rows.iter().skip(1).rev().take(MARGIN_ROWS).take_while(is_thin).count();
        let is_remark = |index: &usize| {
            let row = &rows[*index];
            let is_apart = row.follows_gap || self.is_total(&rows[index - 1]);
            let is_bare = is_delimited && row.cells.len() == 1;
            let is_caption = row.label().is_some_and(|label| label.contains(':'));
            !self.is_total(row)
                && (is_apart || is_bare || is_caption || self.has_words_for_figure(row))
        };
        (rows.len() - thin..rows.len()).find(is_remark).unwrap_or(rows.len())
    }
}

/// The rows in which `1,200.00` without quotation marks seems to have become `1` and `200.00`.
fn split_amounts(rows: &[Row]) -> impl Iterator<Item = &Row> {
    let is_digits = |text: &str, most| number::is_digits(text) && text.len() <= most;
    let shortest = rows.iter().filter(|row| row.has_figure()).min_by_key(|row| row.cells.len());
    rows.iter().filter(move |row| {
        let Some(whole) = shortest.filter(|it| it.cells.len() < row.cells.len()) else {
            return false;
        };
        (0..whole.cells.len()).any(|at| {
            let [first, second] = [at, at + 1].map(|at| row.get(at).as_text().unwrap_or_default());
            let first = first.trim_start_matches(['-', '$', '£', '€']);
            let group = second.split('.').next().unwrap_or_default();
            is_digits(first, 3)
                && first != "0"
                && is_digits(group, 3)
                && group.len() == 3
                && shape(whole.get(at)) == Shape::Number
                && whole.get(at).to_string().contains('.')
                && shape(whole.get(at + 1)) != Shape::Number
        })
    })
}

fn without_empty_columns(header: Option<&Row>, mut rows: Vec<Row>) -> Body {
    let all = || header.into_iter().chain(&rows);
    let width = all().map(Row::extent).max().unwrap_or(0);
    let is_used: Vec<bool> =
        (0..width).map(|column| all().any(|row| !row.get(column).is_blank())).collect();
    let headings = (0..width)
        .filter(|column| is_used[*column])
        .map(|column| header.map(|row| row.get(column).to_string()).unwrap_or_default());
    let names = names::columns(headings);
    for row in &mut rows {
        row.cells.resize(width, Value::Null);
        let mut is_used = is_used.iter();
        row.cells.retain(|_| is_used.next() == Some(&true));
    }
    Body { names, has_header: header.is_some(), rows, balances: Vec::new() }
}

/// Quotes the rows, since a title or a footer may hold the account number or the closing balance.
fn report<'a>(what: &str, rows: impl IntoIterator<Item = &'a Row>, notes: &mut Vec<String>) {
    let quote = |row: &Row| {
        let cells: Vec<String> = row.values().map(Value::to_string).collect();
        format!("row {} `{}`", row.line, excerpt(&cells.join(" | "), 120))
    };
    let mut rows = rows.into_iter();
    let quoted = rows.by_ref().take(MOST_QUOTED).map(quote).collect::<Vec<_>>().join(", ");
    match rows.count() {
        _ if quoted.is_empty() => {}
        0 => notes.push(format!("{what}: {quoted}.")),
        more => notes.push(format!("{what}: {quoted} and {more} more.")),
    }
}
