//! The photographs and scans that a model is shown, and where in its history.

use countersign_journal::{CallId, File, Message, Picture, Refusal, Run, RunId};

use super::Driver;
use crate::Result;

pub(super) struct Showing<'a> {
    run: RunId,
    /// It follows the results of this call's round, or else the run's message.
    call: Option<CallId>,
    file: &'a File,
    is_refused: bool,
    /// The model has replied since.
    is_seen: bool,
}

/// `runs` are those whose messages the model is sent. A picture that it has before it comes no second time.
pub(super) fn showings<'a>(runs: &[&'a Run]) -> Vec<Showing<'a>> {
    let mut all: Vec<Showing<'a>> = Vec::new();
    for run in runs {
        let show = |all: &mut Vec<Showing<'a>>, call, file: &'a File| {
            if all.iter().all(|it| it.is_refused || it.file.id != file.id) {
                all.push(Showing { run: run.id, call, file, is_refused: false, is_seen: false });
            }
        };
        let own =
            run.start.files.iter().filter(|it| run.start.assignment.pictures.contains(&it.id));
        own.for_each(|file| show(&mut all, None, file));
        let first = run.summary.as_ref().map_or(0, |it| it.from_round);
        for at in 0..=run.rounds.len() {
            for (_, refusal) in run.refusals.iter().filter(|(rounds, _)| *rounds == at) {
                all.iter_mut().for_each(|it| it.is_refused |= refusal.files.contains(it.file));
            }
            let Some(round) = run.rounds.get(at) else { break };
            all.iter_mut().for_each(|it| it.is_seen = true);
            let results =
                round.calls.iter().filter_map(|it| it.result.as_ref()).filter(|_| at >= first);
            let last = round.turn.calls.last().map(|call| call.id);
            results.flat_map(|it| &it.pictures).for_each(|file| show(&mut all, last, file));
        }
    }
    all
}

/// A provider does not say which picture it refused, so it is those that no model has taken yet, or
/// else all. `None` if none is left.
pub(super) fn refusal(showings: &[Showing<'_>], cause: &str) -> Option<Refusal> {
    let shown = || showings.iter().filter(|it| !it.is_refused);
    let are_all_seen = shown().all(|it| it.is_seen);
    let files =
        Vec::from_iter(shown().filter(|it| are_all_seen || !it.is_seen).map(|it| it.file.clone()));
    (!files.is_empty()).then(|| Refusal { files, cause: cause.to_owned() })
}

pub(super) fn is_any_shown(showings: &[Showing<'_>]) -> bool {
    showings.iter().any(|it| !it.is_refused)
}

/// The messages of `runs`, with each picture in its place.
pub(super) fn history<'a>(
    runs: &[&'a Run],
    showings: &[Showing<'_>],
    pictures: &'a [Picture],
) -> Vec<Message<'a>> {
    let mut history = Vec::new();
    for run in runs {
        let shown = |call| {
            let own = showings
                .iter()
                .zip(pictures)
                .filter(move |(it, _)| (it.run, it.call) == (run.id, call));
            own.map(|(_, picture)| Message::Picture(picture))
        };
        let mut messages = run.messages();
        history.extend(messages.by_ref().take(1 + usize::from(run.summary.is_some())));
        history.extend(shown(None));
        for message in messages {
            history.push(message);
            if let Message::Result { call, .. } = message {
                history.extend(shown(Some(call.id)));
            }
        }
    }
    history
}

impl Driver {
    /// One for each. Of a refused one, there is only the name.
    pub(super) async fn pictures(&self, showings: &[Showing<'_>]) -> Result<Vec<Picture>> {
        let mut pictures = Vec::new();
        for Showing { file, is_refused, .. } in showings {
            pictures.push(match is_refused {
                true => Picture::withheld(&file.name),
                false => self.engine.files.picture(file).await?,
            });
        }
        Ok(pictures)
    }
}
