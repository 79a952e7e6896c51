//! Names for tables and columns that SQL takes without quotes.

use std::collections::HashSet;

const MOST_CHARACTERS: usize = 60;
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "all", "and", "any", "array", "as", "asc", "between", "by", "case", "cast", "cross",
    "current_date", "current_time", "current_timestamp", "default", "desc", "distinct", "else",
    "end", "except", "exists", "false", "fetch", "for", "from", "full", "group", "having", "in",
    "inner", "intersect", "interval", "into", "is", "join", "lateral", "left", "like", "limit",
    "not", "null", "offset", "on", "or", "order", "outer", "returning", "right", "select", "set",
    "table", "then", "to", "top", "true", "union", "user", "using", "values", "view", "when",
    "where", "window", "with",
];

/// The file's name, each time with another ending, which may be empty.
pub(super) fn tables<'a>(file: &str, endings: impl Iterator<Item = &'a str>) -> Vec<String> {
    let file = file.rsplit(['/', '\\']).next().unwrap_or(file);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let name = |ending| identifier(&format!("{stem} {ending}"), "upload");
    unique(endings.map(|ending| name(ending).unwrap_or_else(|| "upload".into())))
}

/// Each keeps its ending, however long the file's name is.
pub(super) fn related<const N: usize>(file: &str, endings: [&str; N]) -> [String; N] {
    let main = tables(file, [""].into_iter()).concat();
    endings.map(|ending| match ending {
        "" => main.clone(),
        _ => format!("{}_{ending}", main.trim_end_matches('_')),
    })
}

pub(super) fn columns(headings: impl Iterator<Item = String>) -> Vec<String> {
    unique(headings.zip(1..).map(|(heading, place)| {
        identifier(&heading, "column").unwrap_or_else(|| format!("column_{place}"))
    }))
}

fn identifier(text: &str, prefix: &str) -> Option<String> {
    let text = text.to_lowercase().replace('%', " percent ").replace('#', " no ");
    let words = text.split(|it: char| !it.is_alphabetic() && !it.is_ascii_digit());
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    let name: String = name.chars().take(MOST_CHARACTERS).collect();
    Some(match name.chars().next()? {
        '0'..='9' => format!("{prefix}_{name}"),
        _ if RESERVED.contains(&name.as_str()) => name + "_",
        _ => name,
    })
}

fn unique(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut taken = HashSet::new();
    let free = |name: String| {
        let (mut candidate, mut count) = (name.clone(), 1);
        while !taken.insert(candidate.clone()) {
            count += 1;
            candidate = format!("{}_{count}", name.trim_end_matches('_'));
        }
        candidate
    };
    names.map(free).collect()
}
