//! One document under all of its numbers. Posting gives it a new number under the same key, and
//! making an order or an invoice gives it a successor with a new key too.
//!
//! The links are read from the writes themselves, so they are as sound as the chain, and hold for
//! what was stored before anything followed them.

use std::collections::{BTreeSet, HashSet};

use countersign_journal::{Intent, Operation, Run, RunId, Stored, WriteId};

use crate::{Result, Store};

/// Only a journal or a master record is written to by more, and those keep their number. Following
/// their links would mean reading all of those runs for each page of a search.
const MOST_RUNS_FOLLOWED: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Document {
    /// The numbers that it has had, as far as writes tell.
    pub numbers: BTreeSet<String>,
    /// The writes to it and to its lines, under any of those.
    pub writes: HashSet<WriteId>,
    pub(super) runs: BTreeSet<RunId>,
}

/// What one write says about which records are the same document.
struct Mention {
    run: RunId,
    write: WriteId,
    /// The record's own, and that of the document that an action made from it.
    keys: Vec<String>,
    numbers: Vec<String>,
    /// The key and the number of its header, if it is a line.
    header: Option<(String, String)>,
}

impl Store {
    /// The document that has or had this number or key. Links go by keys, so an order that merely
    /// shares its number with some quote is not taken for it.
    pub async fn document(&self, name: &str) -> Result<Document> {
        let name = name.trim().to_uppercase();
        let mut mentions = Vec::new();
        let mut read = HashSet::new();
        let mut asked = HashSet::new();
        let mut names = vec![name.clone()];
        let mut keys = HashSet::new();
        while !names.is_empty() {
            for name in names {
                let runs = self.runs_naming(&name, MOST_RUNS_FOLLOWED + 1).await?;
                asked.insert(name);
                let followed = if runs.len() > MOST_RUNS_FOLLOWED { Vec::new() } else { runs };
                for run in followed.into_iter().filter(|run| read.insert(*run)) {
                    mentions.extend(self.run(run).await?.iter().flat_map(|it| mentioned(&it.run)));
                }
            }
            keys = keys_of(&name, &mentions);
            let own = mentions.iter().filter(|it| it.keys.iter().any(|key| keys.contains(key)));
            let known: HashSet<&String> = own.flat_map(|it| &it.numbers).chain(&keys).collect();
            names = known.into_iter().filter(|it| !asked.contains(*it)).cloned().collect();
        }

        let mut document = Document::default();
        for mention in mentions {
            let is_own = mention.keys.iter().any(|key| keys.contains(key));
            if is_own || mention.header.is_some_and(|(key, _)| keys.contains(&key)) {
                document.runs.insert(mention.run);
                document.writes.insert(mention.write);
                document.numbers.extend(mention.numbers.into_iter().filter(|_| is_own));
            }
        }
        Ok(document)
    }
}

/// The keys of the records that go by `name`, and of all that are made from them or they from.
fn keys_of(name: &String, mentions: &[Mention]) -> HashSet<String> {
    let mut keys = HashSet::new();
    for mention in mentions {
        if mention.keys.contains(name) || mention.numbers.contains(name) {
            keys.extend(mention.keys.iter().cloned());
        }
        let header = mention.header.iter().filter(|(_, number)| number == name);
        keys.extend(header.map(|(key, _)| key.clone()));
    }
    loop {
        let known = keys.len();
        for mention in mentions {
            if mention.keys.iter().any(|key| keys.contains(key)) {
                keys.extend(mention.keys.iter().cloned());
            }
        }
        if keys.len() == known {
            return keys;
        }
    }
}

fn mentioned(run: &Run) -> impl Iterator<Item = Mention> {
    run.writes().filter_map(|write| {
        let intent = write.intent.as_ref()?;
        let stored = &write.outcome.as_ref()?.stored;
        let first = stored.first()?;
        // After a create, the other records are its lines.
        let is_action = matches!(intent.plan.operation, Operation::Action(_));
        let records = if is_action { &stored[..] } else { &stored[..1] };
        let numbers = records.iter().flat_map(|it| &it.number).chain(number_before(intent, first));
        let header_key = Vec::from_iter(intent.plan.parent.values().map(String::as_str)).join(" ");
        let header_number = first.parent_number.as_ref().filter(|_| !header_key.is_empty());
        Some(Mention {
            run: run.id,
            write: intent.id,
            keys: records.iter().map(|it| it.key.to_uppercase()).collect(),
            numbers: numbers.map(|it| it.to_uppercase()).collect(),
            header: header_number.map(|it| (header_key.to_uppercase(), it.to_uppercase())),
        })
    })
}

/// An outcome that release 0.1.0 stored has no former number, but its intent has the old values.
fn number_before<'a>(intent: &'a Intent, record: &'a Stored) -> Option<&'a String> {
    record.former_number.as_ref().or_else(|| {
        let (field, _) = record.values.iter().find(|it| Some(it.1) == record.number.as_ref())?;
        intent.before.get(field).filter(|number| !number.is_empty())
    })
}
