//! Holds the other tables to what a sound entry says of them.

use std::collections::HashSet;

use countersign_journal::{
    Administration, AdministrationEntry, Entry, Event, File, FileId, RunEntry, Settlement,
};

use super::Problem;
use super::links::Sound;
use crate::sql::{sql, storable};
use crate::{Digest, Result, Store, StoreError, writes};

const REMEMBERED: usize = 4096;

pub(super) struct References<'a> {
    store: &'a Store,
    /// Prefixes, and files by id, that were judged lately. Many entries name the same one.
    judged: HashSet<(Option<FileId>, String)>,
    pub latest_configuration: u64,
}

impl<'a> References<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, judged: HashSet::new(), latest_configuration: 0 }
    }

    pub async fn check(&mut self, sound: &Sound) -> Result<Vec<Problem>> {
        let position = sound.head.position;
        Ok(match Entry::read(&sound.sealed.payload) {
            Ok(Entry::Run(entry)) => self.run(sound, &entry).await?,
            Ok(Entry::Administration(entry)) => {
                Vec::from_iter(self.administration(position, &entry).await?)
            }
            Err(cause) => vec![Problem::Unreadable { position, cause: cause.to_string() }],
        })
    }

    async fn run(&mut self, sound: &Sound, entry: &RunEntry) -> Result<Vec<Problem>> {
        let position = sound.head.position;
        let mut problems = Vec::new();
        if !is_listed(sound, entry) || !self.has_documents(entry).await? {
            problems.push(Problem::Misfiled { position });
        }
        if let Event::Started(start) = &entry.event
            && let Some(digest) = &start.prefix
            && self.is_new(None, digest)
            && !has_digest(readable(self.store.prefix_body(digest).await)?, digest)
        {
            problems.push(Problem::Prefix { position, digest: digest.clone() });
        }
        for file in files(&entry.event) {
            if self.is_new(Some(file.id), &file.digest) {
                let stored = readable(self.store.file(file.id).await)?;
                if !has_digest(stored.map(|it| it.bytes), &file.digest) {
                    problems.push(Problem::File { position, file: file.id });
                }
            }
        }
        // Its files and lookups may have been erased, along with it, since it was read.
        if !problems.is_empty() && self.store.entries_as_stored(entry.run, 0).await?.is_empty() {
            problems.clear();
        }
        Ok(problems)
    }

    async fn administration(
        &mut self,
        position: i64,
        entry: &AdministrationEntry,
    ) -> Result<Option<Problem>> {
        let Administration::Configured { version, digest, difference } = &entry.event else {
            return Ok(None);
        };
        self.latest_configuration = self.latest_configuration.max(*version);
        let stored = readable(self.store.configuration(Some(*version)).await)?.filter(|it| {
            it.author == storable(&entry.user) && it.at == entry.at && it.difference == *difference
        });
        let holds = has_digest(stored.map(|it| it.body), digest);
        Ok((!holds).then_some(Problem::Configuration { position, version: *version }))
    }

    async fn has_documents(&self, entry: &RunEntry) -> Result<bool> {
        let outcome = match &entry.event {
            Event::Outcome(outcome) => outcome,
            Event::Settled(Settlement { outcome: Some(outcome), .. }) => &**outcome,
            _ => return Ok(true),
        };
        for document in writes::documents(outcome) {
            let query = sql!(
                "SELECT run FROM documents WHERE document = $1 AND run = $2",
                document,
                entry.run
            );
            if self.store.readers.rows(query).await?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_new(&mut self, file: Option<FileId>, digest: &str) -> bool {
        if self.judged.len() >= REMEMBERED {
            self.judged.clear();
        }
        self.judged.insert((file, digest.to_owned()))
    }
}

/// Whether a filter of the trail would find the entry's run by what the entry says.
fn is_listed(sound: &Sound, entry: &RunEntry) -> bool {
    let starts = matches!(entry.event, Event::Started(_));
    let Some(listing) = &sound.listing else { return false };
    let begins_alike = || {
        listing.started == sound.sealed.at
            && listing.user == storable(&entry.context.user)
            && listing.agent == storable(&entry.context.agent)
    };
    listing.selected && sound.sealed.at <= listing.updated && (!starts || begins_alike())
}

pub(crate) fn files(event: &Event) -> Vec<&File> {
    match event {
        Event::Started(start) => start.files.iter().collect(),
        Event::Result(result) => result.files.iter().collect(),
        Event::Requested(approval) => {
            approval.plans.iter().flat_map(|it| &it.attachments).collect()
        }
        Event::Intent(intent) => intent.plan.attachments.iter().collect(),
        Event::Turn(_)
        | Event::Reached(_)
        | Event::Doubted(_)
        | Event::Refused(_)
        | Event::Recovered
        | Event::Spent(_)
        | Event::Summarised(_)
        | Event::Forwarded(_)
        | Event::Decided(_)
        | Event::Outcome(_)
        | Event::Postponed(_)
        | Event::Retried { .. }
        | Event::Settled(_)
        | Event::Ended(_) => Vec::new(),
    }
}

fn has_digest(content: Option<impl AsRef<[u8]>>, digest: &str) -> bool {
    content.is_some_and(|content| Digest::of(content).to_string() == digest)
}

/// A row that can no longer be read is a finding, and no reason to stop looking.
fn readable<T>(found: Result<Option<T>>) -> Result<Option<T>> {
    match found {
        Err(StoreError::Damaged(_)) => Ok(None),
        other => other,
    }
}
