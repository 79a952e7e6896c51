//! How much a node takes on. Past a limit it refuses at once, and queues nothing.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::METRICS;
use crate::{Error, Result, Runtime, lock};

/// Arguments come back within replies, which must stay shallow enough for any client to parse.
const MOST_LEVELS: usize = 32;

/// Each is counted on one node.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// For each user. A second's worth may come at once.
    pub requests_per_second: NonZeroU32,
    /// Under way at once. A run that waits for a person does not count.
    pub runs_per_user: NonZeroU32,
    pub runs_per_node: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        let most = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MAX);
        Self {
            requests_per_second: most(10_000),
            runs_per_user: most(1_000),
            runs_per_node: most(4_000),
        }
    }
}

/// Nothing was done, and the same request may succeed shortly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("You have sent too many requests: the limit is {0} a second. Try again shortly.")]
    Rate(NonZeroU32),
    #[error("You have too many runs under way: the limit is {0}. Wait for one, or stop one.")]
    UserRuns(NonZeroU32),
    #[error("This server has too many runs under way: the limit is {0}. Try again shortly.")]
    NodeRuns(NonZeroU32),
    #[error("This server is shutting down. Try again shortly.")]
    Closing,
}

impl Refusal {
    fn counted(self) -> Error {
        match self {
            Self::Rate(_) => METRICS.refusals.add("rate"),
            Self::UserRuns(_) => METRICS.refusals.add("user-runs"),
            Self::NodeRuns(_) => METRICS.refusals.add("node-runs"),
            Self::Closing => {}
        }
        self.into()
    }
}

/// Only configured users get here, which bounds it.
#[derive(Default)]
pub(crate) struct Admission(Mutex<Loads>);

#[derive(Default)]
struct Loads {
    users: HashMap<Arc<str>, Load>,
    runs: u32,
}

#[derive(Default)]
struct Load {
    runs: u32,
    /// When the requests so far would be through, had they come at the limit's pace.
    paid_until: Option<Instant>,
}

impl Loads {
    fn of(&mut self, user: &Arc<str>) -> &mut Load {
        self.users.entry(user.clone()).or_default()
    }
}

/// One run's share of the limits, given back on drop.
pub(crate) struct Seat {
    admission: Arc<Admission>,
    user: Arc<str>,
    /// With this one: the user's, and everyone's.
    taken: (u32, u32),
}

impl Admission {
    /// Never refused: a sub-agent, a decision or a takeover goes on with work already accepted.
    pub fn seat(self: &Arc<Self>, user: &str) -> Seat {
        let (user, mut loads) = (Arc::from(user), lock(&self.0));
        let load = loads.of(&user);
        load.runs += 1;
        let own = load.runs;
        loads.runs += 1;
        Seat { admission: self.clone(), user, taken: (own, loads.runs) }
    }

    fn pace(&self, user: &str, per_second: NonZeroU32, now: Instant) -> Result<(), Refusal> {
        const SECOND: Duration = Duration::from_secs(1);
        let mut loads = lock(&self.0);
        let load = loads.of(&user.into());
        let paid_until = load.paid_until.map_or(now, |it| it.max(now)) + SECOND / per_second.get();
        if paid_until > now + SECOND {
            return Err(Refusal::Rate(per_second));
        }
        load.paid_until = Some(paid_until);
        Ok(())
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut loads = lock(&self.admission.0);
        loads.runs -= 1;
        loads.of(&self.user).runs -= 1;
    }
}

impl Runtime {
    /// Room for a new run, to be held until its driver has a seat of its own.
    pub(crate) fn room_for(&self, user: &str) -> Result<Seat> {
        let Limits { runs_per_user, runs_per_node, .. } = self.0.options.limits;
        let seat = self.0.admission.seat(user);
        let refusal = match seat.taken {
            _ if self.is_closing() => Refusal::Closing,
            (own, _) if own > runs_per_user.get() => Refusal::UserRuns(runs_per_user),
            (_, all) if all > runs_per_node.get() => Refusal::NodeRuns(runs_per_node),
            _ => return Ok(seat),
        };
        Err(refusal.counted())
    }

    /// Counts one request of a user who has shown who they are.
    pub(crate) fn pace(&self, user: &str) -> Result<()> {
        let per_second = self.0.options.limits.requests_per_second;
        self.0.admission.pace(user, per_second, Instant::now()).map_err(Refusal::counted)
    }
}

pub(crate) fn check_nesting(json: &str) -> Result<()> {
    let (mut levels, mut is_quoted, mut bytes) = (0_usize, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' => drop(bytes.next()),
            _ if is_quoted => {}
            b'[' | b'{' if levels == MOST_LEVELS => {
                let limit =
                    format!("The arguments are nested more than {MOST_LEVELS} levels deep.");
                return Err(Error::Invalid(limit));
            }
            b'[' | b'{' => levels += 1,
            b']' | b'}' => levels = levels.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_brackets_outside_text_nest() {
        let nested = |levels, text| "[".repeat(levels) + text + &"]".repeat(levels);
        let texts = [nested(32, r#""[\"{""#), nested(31, "[], {}"), nested(32, r#""\\", {}"#)];
        assert_eq!(texts.map(|text| check_nesting(&text).is_ok()), [true, true, false]);
    }

    #[test]
    fn a_seconds_worth_passes_at_once_and_then_one_for_each_interval() {
        let (admission, start) = (Admission::default(), Instant::now());
        let passed = |user, milliseconds| {
            let (limit, now) =
                (NonZeroU32::new(4).unwrap(), start + Duration::from_millis(milliseconds));
            (0..10).filter(|_| admission.pace(user, limit, now).is_ok()).count()
        };
        let asked = [("ana", 0), ("ana", 249), ("maria", 249), ("ana", 250), ("ana", 60_000)];
        assert_eq!(asked.map(|(user, at)| passed(user, at)), [4, 0, 4, 1, 4]);
    }
}
