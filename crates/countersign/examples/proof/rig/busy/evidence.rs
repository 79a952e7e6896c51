//! What is known of the day apart from the books: what arrived when, what broke when, and what
//! the journal says of each call.

use std::collections::HashMap;

use countersign::journal::{CallState, CallStatus, Run, RunId};
use jiff::Timestamp;

use super::super::outage::Period;
use super::super::tap::Arrival;
use super::case::{Ask, marks_in};

pub struct Evidence<'a> {
    pub arrivals: &'a [Arrival],
    pub outages: Vec<Period>,
    /// When a server was killed or paused or the database restarted, in order.
    breaks: &'a [Timestamp],
    runs: HashMap<RunId, &'a Run>,
    /// The places in `arrivals` of the requests that name each mark.
    by_mark: HashMap<&'a str, Vec<usize>>,
}

/// A write that a run set out to send.
pub struct Report<'a> {
    pub mark: &'a str,
    pub status: CallStatus,
    /// Even if it has been settled since.
    pub was_unknown: bool,
    pub at: Timestamp,
}

impl<'a> Evidence<'a> {
    pub fn new(
        arrivals: &'a [Arrival],
        outages: Vec<Period>,
        breaks: &'a [Timestamp],
        runs: &[&'a Run],
    ) -> Self {
        let mut by_mark: HashMap<_, Vec<_>> = HashMap::new();
        for (place, arrival) in arrivals.iter().enumerate() {
            marks_in(&arrival.text).for_each(|mark| by_mark.entry(mark).or_default().push(place));
        }
        let runs = runs.iter().map(|run| (run.id, *run)).collect();
        Self { arrivals, outages, breaks, runs, by_mark }
    }

    /// The places in `arrivals` of the requests that named it.
    pub fn requests(&self, mark: &str) -> &[usize] {
        self.by_mark.get(mark).map_or(&[], Vec::as_slice)
    }

    pub fn times(&self, mark: &str) -> impl DoubleEndedIterator<Item = Timestamp> {
        self.requests(mark).iter().map(|place| self.arrivals[*place].at)
    }

    /// Equal for two moments with no kill, pause or restart between them.
    pub fn stretch(&self, at: Timestamp) -> usize {
        self.breaks.partition_point(|broke| *broke < at)
    }

    pub fn run(&self, ask: &Ask) -> Option<&'a Run> {
        self.runs.get(&ask.call?.0).copied()
    }

    pub fn call(&self, ask: &Ask) -> Option<&'a CallState> {
        self.run(ask)?.call(ask.call?.1)
    }

    pub fn reports<'b>(&self, ask: &'b Ask) -> Vec<Report<'b>> {
        let writes = self.call(ask).into_iter().flat_map(|call| &call.writes);
        let reports = writes.filter_map(|write| {
            let values = &write.intent.as_ref()?.plan.draft.values;
            let mark = match &ask.marks[..] {
                [only] => only,
                marks => marks.iter().find(|mark| values.get("description") == Some(mark))?,
            };
            let was_unknown = write.outcome.iter().any(|it| it.status == CallStatus::Unknown);
            Some(Report { mark, status: write.status(), was_unknown, at: write.at })
        });
        reports.collect()
    }

    /// Whether Business Central was away at some time between the two.
    pub fn was_away(&self, from: Timestamp, until: Timestamp) -> bool {
        self.outages.iter().any(|outage| outage.from <= until && from <= outage.until)
    }
}
