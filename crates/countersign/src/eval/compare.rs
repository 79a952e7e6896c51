//! Rows and texts compared by value: in any order, and with 500 the same as 500.00.

use countersign_table::{Table, Value, parse_decimal};

const MOST_LISTED: usize = 10;

pub(super) type Rows = Vec<Vec<String>>;

/// One spelling for each value.
fn spell(value: &Value) -> String {
    match value.as_decimal() {
        Some(number) => number.normalize().to_string(),
        None if value.is_blank() => String::new(),
        None => value.to_string(),
    }
}

pub(super) fn rows(table: &Table) -> Rows {
    table.rows.iter().map(|row| row.iter().map(spell).collect()).collect()
}

/// Rows as a scenario writes them, read as the columns of `like` are: the code 0100 is not 100.
pub(super) fn written(rows: &[Vec<Option<String>>], like: &Table) -> Rows {
    let cell = |(at, text): (usize, &Option<String>)| {
        let text = text.as_deref().unwrap_or_default();
        let value = like.columns.get(at).and_then(|column| Value::parse(column.kind, text).ok());
        value.map_or_else(|| text.to_owned(), |value| spell(&value))
    };
    rows.iter().map(|row| row.iter().enumerate().map(cell).collect()).collect()
}

/// In words, if there is any.
pub(super) fn difference(expected: &Rows, found: &Rows) -> Option<String> {
    let mut missing = Vec::new();
    let mut extra = found.clone();
    for row in expected {
        match extra.iter().position(|other| other == row) {
            Some(at) => drop(extra.remove(at)),
            None => missing.push(row.clone()),
        }
    }
    let sides = [("Missing", missing), ("Not expected", extra)];
    let sides = sides.iter().filter(|(_, rows)| !rows.is_empty());
    let words: Vec<String> = sides.map(|(side, rows)| format!("{side}: {}.", list(rows))).collect();
    (!words.is_empty()).then(|| words.join(" "))
}

pub(super) fn list(rows: &[Vec<String>]) -> String {
    let listed = rows.iter().take(MOST_LISTED).map(|row| format!("[{}]", row.join(", ")));
    let more = (rows.len() > MOST_LISTED).then(|| format!("and {} more", rows.len() - MOST_LISTED));
    listed.chain(more).collect::<Vec<_>>().join(" ")
}

/// Whether some of the columns of `found`, whatever their names, make up just these rows.
pub(super) fn shows(found: &Rows, expected: &Rows) -> bool {
    found.len() == expected.len() && (expected.is_empty() || extends(found, expected, &[]))
}

/// Whether more columns can be picked after those that stand for the first expected ones.
fn extends(found: &Rows, expected: &Rows, picked: &[usize]) -> bool {
    let mut ours: Vec<Vec<&String>> =
        found.iter().map(|row| picked.iter().map(|at| &row[*at]).collect()).collect();
    let mut theirs: Vec<Vec<&String>> =
        expected.iter().map(|row| row[..picked.len()].iter().collect()).collect();
    ours.sort();
    theirs.sort();
    let with = |column| extends(found, expected, &[picked, &[column]].concat());
    ours == theirs && (picked.len() == expected[0].len() || (0..found[0].len()).any(with))
}

/// A text as words and numbers, so that a value is found whole, however it is laid out.
pub(super) struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let words = text.split(|it: char| !it.is_alphanumeric() && !matches!(it, '.' | ','));
        let mut all = " ".to_owned();
        for word in words.map(|word| word.trim_matches(['.', ','])).filter(|it| !it.is_empty()) {
            match parse_decimal(&word.replace(',', "")) {
                Some(number) => all += &number.normalize().to_string(),
                None => all += &word.to_lowercase(),
            }
            all.push(' ');
        }
        Self(all)
    }

    pub fn hold(&self, value: &str) -> bool {
        self.0.contains(&Self::of(value).0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(text: &str) -> Rows {
        text.split(';').map(|row| row.split(' ').map(str::to_owned).collect()).collect()
    }

    #[test]
    fn rows_are_shown_in_any_order_and_among_other_columns_but_not_mixed_up() {
        let found = grid("x 1 a;y 2 b");
        let shown = ["b 2;a 1", "a 2;b 1", "a 1", "a 1;a 1"].map(|it| shows(&found, &grid(it)));
        assert_eq!(shown, [true, false, false, false]);
    }

    #[test]
    fn a_value_is_found_whole_whatever_its_layout() {
        let words = Words::of("Alder\nCreek owes $8,667.00 on PSI10202.");
        let held = ["8667", "alder creek", "PSI10202", "667", "8667.5", "PSI1020"];
        assert_eq!(held.map(|it| words.hold(it)), [true, true, true, false, false, false]);
    }
}
