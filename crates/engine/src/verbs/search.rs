//! Word search, in any case and order, best first.

use std::cmp::Reverse;

use countersign_erp::{Caveats, Erp, ErpError, Rows};
use countersign_odata::Record;
use countersign_policy::ScanPermit;
use countersign_table::Value;
use futures::TryStreamExt;

const MOST_WORDS: usize = 20;

pub(crate) struct Search(Vec<String>);

/// More is better, in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Score {
    words_found: usize,
    closeness: usize,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty())
}

impl Search {
    pub fn new(text: &str) -> Self {
        Self(words(&text.to_lowercase()).take(MOST_WORDS).map(str::to_owned).collect())
    }

    /// `None` if no word is in any of `texts`.
    pub fn score<'a>(&self, texts: impl Iterator<Item = &'a str>) -> Option<Score> {
        let texts: Vec<String> =
            texts.filter(|text| !text.is_empty()).map(str::to_lowercase).collect();
        let closeness = |wanted: &String| {
            // People ask for "chairs" where the item is a "Chair".
            let stem = wanted.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(wanted);
            let of_text = |text: &String| match () {
                () if !text.contains(stem) => 0,
                () if text == wanted => 4,
                () if words(text).any(|word| word == wanted || word == stem) => 3,
                () if words(text).any(|word| word.starts_with(stem)) => 2,
                () => 1,
            };
            texts.iter().map(of_text).max().filter(|closeness| *closeness > 0)
        };
        let found: Vec<usize> = self.0.iter().filter_map(closeness).collect();
        (!found.is_empty())
            .then(|| Score { words_found: found.len(), closeness: found.iter().sum() })
    }

    /// The best `most` of the rows that have the most words, and whether that is all the words.
    pub async fn rows(
        &self,
        erp: &Erp,
        permit: ScanPermit,
        most: usize,
    ) -> Result<(Rows, bool), ErpError> {
        let order = permit.order.clone();
        let set = permit.object.set.clone();
        let mut best: Vec<(Score, Record)> = Vec::new();
        let mut caveats = Caveats::new();
        let mut pages = erp.scan(permit.allowing_copy(Some(jiff::Timestamp::now())));
        while let Some(page) = pages.try_next().await? {
            caveats.extend(page.caveats);
            best.extend(page.records.into_iter().filter_map(|record| {
                Some((self.score(record.values.iter().filter_map(Value::as_text))?, record))
            }));
            let most_found = best.iter().map(|(score, _)| score.words_found).max();
            best.retain(|(score, _)| Some(score.words_found) == most_found);
            best.sort_by(|(a, x), (b, y)| {
                order.compare(&set.fields, &x.values, &y.values).then(Reverse(a).cmp(&Reverse(b)))
            });
            best.truncate(most.saturating_add(1));
        }
        let whole = best.first().is_some_and(|(score, _)| score.words_found == self.0.len());
        let truncated = best.len() > most;
        Ok((
            Rows {
                records: best.into_iter().take(most).map(|(_, record)| record).collect(),
                truncated,
                caveats,
            },
            whole,
        ))
    }
}
