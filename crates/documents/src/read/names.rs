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

/// The file's name alone for a single sheet, and with each sheet's name for several.
pub(super) fn tables<'a>(
    file: &str,
    sheets: impl ExactSizeIterator<Item = &'a str>,
) -> Vec<String> {
    let file = file.rsplit(['/', '\\']).next().unwrap_or(file);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let several = sheets.len() > 1;
    let names = sheets.map(|sheet| if several { format!("{stem} {sheet}") } else { stem.into() });
    unique(names.map(|name| identifier(&name, "upload").unwrap_or_else(|| "upload".into())))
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
