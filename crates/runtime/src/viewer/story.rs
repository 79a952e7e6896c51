//! A run as its followers are told it. They share one, so that a large card is held once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use countersign_journal::{Event, Run, RunEntry, RunId};

use crate::view::Presenter;
use crate::{Result, Update, lock};

pub(crate) type SharedStory = Arc<tokio::sync::Mutex<Story>>;

/// The stories that someone on this node follows.
#[derive(Default)]
pub(crate) struct Stories(Mutex<HashMap<RunId, Weak<tokio::sync::Mutex<Story>>>>);

impl Stories {
    pub fn of(&self, run: RunId) -> SharedStory {
        let mut stories = lock(&self.0);
        if let Some(story) = stories.get(&run).and_then(Weak::upgrade) {
            return story;
        }
        stories.retain(|_, story| story.strong_count() > 0);
        let story = SharedStory::default();
        stories.insert(run, Arc::downgrade(&story));
        story
    }
}

#[derive(Default)]
pub(crate) struct Story {
    /// As far as it has been read.
    pub run: Option<Run>,
    /// Each with its entry's number, in order.
    steps: Vec<(u64, Step)>,
}

#[derive(Clone)]
pub(super) enum Step {
    Told(Arc<Update>),
    /// It waits for a sub-agent's request. What is shown of that depends on who follows.
    Suspended,
    Ended,
}

impl Story {
    /// Of a run that has only its first entry.
    pub fn begun(run: Run) -> Self {
        let started = Update::Started { message: run.start.message.clone() };
        Self { steps: vec![(run.sequence, Step::Told(Arc::new(started)))], run: Some(run) }
    }

    /// Of the last entry that has been read.
    pub fn sequence(&self) -> u64 {
        self.run.as_ref().map_or(0, |run| run.sequence)
    }

    pub fn add(&mut self, presenter: Presenter<'_>, entry: RunEntry) -> Result<()> {
        let Some(run) = &mut self.run else {
            *self = Self::begun(Run::begin(entry)?);
            return Ok(());
        };
        let ends = matches!(entry.event, Event::Ended(_));
        let step = match Update::apply(presenter, run, entry)? {
            Some(update) => Step::Told(Arc::new(update)),
            None if ends => Step::Ended,
            None if run.suspended().is_some() => Step::Suspended,
            None => return Ok(()),
        };
        self.steps.push((run.sequence, step));
        Ok(())
    }

    pub(super) fn after(&self, sequence: u64) -> &[(u64, Step)] {
        &self.steps[self.steps.partition_point(|(number, _)| *number <= sequence)..]
    }

    /// For a story that nobody else can come to follow.
    pub fn forget_steps(&mut self) {
        self.steps.clear();
    }
}
