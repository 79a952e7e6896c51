//! `search_files`: lines of the conversation's files.

use schemars::JsonSchema;
use serde::Deserialize;

use super::search::Search;
use super::{Context, Effect, Failure, Tool};
use crate::uploads;

pub(super) struct SearchFiles;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    text: String,
}

impl Tool for SearchFiles {
    type Arguments = Arguments;

    const NAME: &'static str = "search_files";
    const DESCRIPTION: &'static str =
        "Find lines in this conversation's files. Empty text lists the files.";

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let (files, search) = (context.files(), Search::new(&arguments.text));
        let mut found = Vec::new();
        for (name, file) in &files {
            let text = uploads::text(&context.runtime.reading(file).await?).unwrap_or_default();
            found.extend(text.lines().zip(1..).filter_map(|(line, number)| {
                let shown = &line[..line.floor_char_boundary(MOST_LINE_BYTES)];
                Some((search.score([line].into_iter())?, format!("{name}:{number}: {shown}")))
            }));
        }
        found.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        let more = (found.len() > MOST_LINES)
            .then(|| format!("And {} more lines.", found.len() - MOST_LINES));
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
