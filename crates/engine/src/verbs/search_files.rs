//! `search_files`: lines of the conversation's files.

use std::cmp::Reverse;

use countersign_config::{Capability, Grant};
use schemars::JsonSchema;
use serde::Deserialize;

use super::search::{Score, Search};
use super::{Context, Effect, Failure, McpUse, Verb};

pub(super) struct SearchFiles;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    text: String,
}

impl Verb for SearchFiles {
    type Arguments = Arguments;

    const NAME: &'static str = "search_files";
    const DESCRIPTION: &'static str =
        "Find lines in this conversation's files. Empty text lists the files.";
    const MCP_USE: McpUse = McpUse::Withheld;
    const GRANT: Grant = Grant::ByNameOr(Capability::Search);

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let files = context.files_by_name();
        let mut found = Vec::new();
        let mut count = 0;
        for (name, file) in &files {
            let search = Search::new(&arguments.text);
            let searched = context.files.with_text(file, move |text| best_lines(text, &search));
            let (best, matches) = searched.await?.unwrap_or_default();
            found.extend(best.into_iter().map(|(score, line)| (score, format!("{name}:{line}"))));
            count += matches;
        }
        found.sort_by_key(|(score, _)| Reverse(*score));
        let more = (count > MOST_LINES).then(|| format!("And {} more lines.", count - MOST_LINES));
        let lines: Vec<String> =
            found.into_iter().take(MOST_LINES).map(|(_, line)| line).chain(more).collect();
        Ok(match (&lines[..], files.into_keys().collect::<Vec<_>>()) {
            ([], names) if names.is_empty() => "There are no files.".into(),
            ([], names) => format!("No line matches. The files: {}", names.join(", ")).into(),
            _ => lines.join("\n").into(),
        })
    }
}

const MOST_LINES: usize = 30;
const MOST_LINE_BYTES: usize = 300;

/// The lines that match best, each after its number, and how many match in all.
fn best_lines(text: &str, search: &Search) -> (Vec<(Score, String)>, usize) {
    let scored = |(line, number)| Some((search.score([line].into_iter())?, number, line));
    let mut matches: Vec<(Score, usize, &str)> = text.lines().zip(1..).filter_map(scored).collect();
    matches.sort_by_key(|(score, ..)| Reverse(*score));
    let best = matches.iter().take(MOST_LINES).map(|(score, number, line)| {
        (*score, format!("{number}: {}", &line[..line.floor_char_boundary(MOST_LINE_BYTES)]))
    });
    (best.collect(), matches.len())
}
