//! `find_tools`: for an agent with more tools than its prompt describes.

use schemars::JsonSchema;
use serde::Deserialize;

use super::search::Search;
use super::{Context, Effect, Failure, Offer, Verb};
use crate::prompt::MOST_DESCRIBED;
use crate::prompt::tools;

pub(super) struct FindTools;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    text: String,
}

impl Verb for FindTools {
    type Arguments = Arguments;

    const NAME: &'static str = "find_tools";
    const DESCRIPTION: &'static str = "Find tools by what they are for.";

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.tools > MOST_DESCRIBED
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let gate = context.gate();
        let search = Search::new(&arguments.text);
        let mut found: Vec<_> = gate
            .usable()
            .filter_map(|entry| {
                let texts =
                    [&entry.name, entry.settings.object(&entry.name), &entry.settings.usage];
                Some((search.score(texts.into_iter())?, entry))
            })
            .collect();
        found.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        let lines: Vec<String> =
            found.iter().take(MOST_FOUND).map(|(_, entry)| tools::in_brief(gate, entry)).collect();
        Ok(if lines.is_empty() {
            "No tool matches. Try other words.".into()
        } else {
            lines.join("\n").into()
        })
    }
}

const MOST_FOUND: usize = 10;
