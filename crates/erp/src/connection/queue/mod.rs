//! Whose request goes next. It has no clock, and does no waiting.
//!
//! Requests wait in lanes, one for each user and [`Class`], and the lanes take turns. What has
//! been given cannot be taken back, so some of each limit is kept from those who have had most.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

pub const WINDOW: Duration = Duration::from_secs(5 * 60);
/// A scan goes after this many other requests have passed it.
const MOST_PASSES: u32 = 8;
/// A user may spend this many times what is left of the window's allowance. So one who is alone
/// gets 95% of it, the next 95% of the rest, and so on.
const TIMES_THE_REST: usize = 19;
/// That is 90%, which leaves the user some for an approval.
const TIMES_THE_REST_FOR_SCANS: usize = 9;
/// Scans of all users together leave one part in this many of the allowance.
const PART_KEPT_FROM_SCANS: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Class {
    /// A write, or a read that judges one or reads it back.
    Write,
    /// A read of few rows.
    Lookup,
    /// A read that may keep the server busy for long.
    Scan,
}

#[derive(Debug, Clone, Copy)]
pub struct Capacity {
    pub concurrent: usize,
    /// How many of those may be scans.
    pub scans: usize,
    pub per_window: Option<usize>,
}

type LaneId = (Arc<str>, Class);

/// A request's place, from when it joins until it leaves.
#[derive(Debug)]
pub struct Ticket {
    lane: LaneId,
    number: u64,
}

/// `T` stands for a request that waits.
#[derive(Debug)]
pub struct Queue<T> {
    lanes: HashMap<LaneId, Lane<T>>,
    /// The requests of the last window, oldest first, and their count by user.
    started: VecDeque<(Instant, Arc<str>)>,
    spent: HashMap<Arc<str>, usize>,
    /// How many requests have gone ahead of waiting scans since the last scan went.
    passes: u32,
    /// Numbers tickets and turns, in the order that they were given.
    counter: u64,
}

#[derive(Debug)]
struct Lane<T> {
    waiting: BTreeMap<u64, T>,
    running: usize,
    /// When it last had a turn, or else opened.
    since: u64,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        let (lanes, started, spent) = Default::default();
        Self { lanes, started, spent, passes: 0, counter: 0 }
    }
}

impl<T> Queue<T> {
    pub fn join(&mut self, user: &str, class: Class, request: T) -> Ticket {
        self.counter += 1;
        let ticket = Ticket { lane: (user.into(), class), number: self.counter };
        let empty = Lane { waiting: BTreeMap::new(), running: 0, since: self.counter };
        let lane = self.lanes.entry(ticket.lane.clone()).or_insert(empty);
        lane.waiting.insert(ticket.number, request);
        ticket
    }

    /// The request has ended, or no longer waits.
    pub fn leave(&mut self, ticket: &Ticket) {
        let Some(lane) = self.lanes.get_mut(&ticket.lane) else { return };
        if lane.waiting.remove(&ticket.number).is_none() {
            lane.running -= 1;
        }
        if lane.running == 0 && lane.waiting.is_empty() {
            self.lanes.remove(&ticket.lane);
        }
    }

    /// Starts the request whose turn it is, if there is room for one.
    pub fn admit(&mut self, capacity: Capacity, now: Instant) -> Option<T> {
        self.forget_before(now);
        if self.lanes.values().map(|lane| lane.running).sum::<usize>() >= capacity.concurrent {
            return None;
        }
        let scans = || self.lanes.iter().filter(|((_, class), _)| *class == Class::Scan);
        let has_place_for_scan = scans().map(|(_, it)| it.running).sum::<usize>() < capacity.scans;
        let is_scan_waiting = has_place_for_scan && scans().any(|(_, it)| !it.waiting.is_empty());
        let is_scan_due = self.passes >= MOST_PASSES;
        let ready = self.lanes.iter().filter(|((user, class), lane)| {
            let is_scan = *class == Class::Scan;
            !lane.waiting.is_empty()
                && (has_place_for_scan || !is_scan)
                && self.may_spend(user, is_scan && !is_scan_due, capacity)
        });
        let (id, _) = ready.min_by_key(|((_, class), lane)| {
            let gives_way = (*class == Class::Scan) != is_scan_due;
            (gives_way, lane.running, lane.since)
        })?;

        let id = id.clone();
        self.passes = match id.1 {
            Class::Scan => 0,
            Class::Write | Class::Lookup => self.passes.saturating_add(is_scan_waiting.into()),
        };
        if capacity.per_window.is_some() {
            self.started.push_back((now, id.0.clone()));
            *self.spent.entry(id.0.clone()).or_default() += 1;
        }
        self.counter += 1;
        let lane = self.lanes.get_mut(&id)?;
        lane.running += 1;
        lane.since = self.counter;
        lane.waiting.pop_first().map(|(_, request)| request)
    }

    /// When the allowance next grows.
    pub fn reopens(&self) -> Option<Instant> {
        self.started.front().map(|(oldest, _)| *oldest + WINDOW)
    }

    fn may_spend(&self, user: &str, as_scan: bool, capacity: Capacity) -> bool {
        let Some(allowance) = capacity.per_window else { return true };
        let rest = allowance.saturating_sub(self.started.len());
        let spent = self.spent.get(user).copied().unwrap_or(0);
        if as_scan {
            spent < rest * TIMES_THE_REST_FOR_SCANS && rest > allowance / PART_KEPT_FROM_SCANS
        } else {
            spent < rest * TIMES_THE_REST
        }
    }

    fn forget_before(&mut self, now: Instant) {
        while let Some((_, user)) = self.started.pop_front_if(|(at, _)| *at + WINDOW <= now) {
            self.spent.entry(user).and_modify(|spent| *spent -= 1);
        }
    }
}

#[cfg(test)]
mod tests;
