//! Whether to send a failed request again, and when.

use std::time::Duration;

use countersign_outbound::retry::{LONGEST_PAUSE, backoff};

use super::Call;
use crate::Cause;

const FIRST_PAUSE: Duration = Duration::from_millis(250);

/// How many retries a failure is worth, and how long their pauses may take in all.
struct Budget(u32, Duration);

/// A server that takes no connection is plainly down.
const UNREACHABLE: Budget = Budget(2, Duration::from_secs(5));
const READ: Budget = Budget(3, Duration::from_secs(5));
/// The server was there a moment ago, and giving up throws away the pages before.
const LATER_PAGE: Budget = Budget(5, Duration::from_secs(10));
/// Throttling passes by itself, so it is worth about half a minute's wait, or what BC asks for.
const THROTTLED: Budget = Budget(7, Duration::MAX);

/// The retries of one request. Those for throttling are counted apart, so that a busy server does
/// not use up the few for a failure.
#[derive(Default)]
pub struct Retries {
    throttled: Spent,
    failed: Spent,
}

#[derive(Default)]
struct Spent {
    retries: u32,
    paused: Duration,
}

impl Retries {
    /// The pause before the next attempt, if there is to be one. `asked` is the server's wish.
    pub fn pause(
        &mut self,
        call: &Call,
        error: &Cause,
        asked: Option<Duration>,
    ) -> Option<Duration> {
        let (Budget(most, longest), spent) = match error {
            // BC throttles before it does anything, so this holds for writes too.
            Cause::Refused(refusal) if refusal.is_throttling() => (THROTTLED, &mut self.throttled),
            _ if !call.repeatable || !may_pass(error) => return None,
            _ if call.is_later_page => (LATER_PAGE, &mut self.failed),
            Cause::Unreachable { .. } => (UNREACHABLE, &mut self.failed),
            _ => (READ, &mut self.failed),
        };
        let pause = asked.unwrap_or_else(|| backoff(FIRST_PAUSE, spent.retries));
        spent.retries += 1;
        spent.paused = spent.paused.saturating_add(pause);
        let is_within = spent.retries <= most && spent.paused <= longest;
        (is_within && pause <= LONGEST_PAUSE).then_some(pause)
    }
}

fn may_pass(error: &Cause) -> bool {
    match error {
        Cause::Unreachable { .. } | Cause::Lost { .. } | Cause::NotData { .. } => true,
        Cause::Refused(refusal) => refusal.is_failure(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use countersign_outbound::retry::after;

    use super::*;
    use crate::Refusal;

    fn pauses(call: &Call, status: u16, retry_after: &str) -> Vec<u128> {
        let asked = after(retry_after, "2027-01-02T08:00:00Z".parse().unwrap());
        let error = Refusal::parse(status, "").into();
        let mut retries = Retries::default();
        iter::from_fn(|| retries.pause(call, &error, asked)).map(|it| it.as_millis()).collect()
    }

    #[test]
    fn the_pause_is_the_one_that_the_server_asks_for_or_else_doubles() {
        let read = Call::get(String::new());
        assert_eq!(pauses(&read, 429, "3"), [3000; 7]);
        assert_eq!(pauses(&read, 429, "Sat, 02 Jan 2027 08:00:07 GMT"), [7000; 7]);
        assert!(pauses(&read, 429, "121").is_empty());
        assert!(matches!(pauses(&read, 503, "soon")[..], [187..=250, 375..=500, 750..=1000]));
    }

    #[test]
    fn a_server_that_is_down_is_reported_within_seconds_whatever_pause_it_asks_for() {
        let (first, later) = (Call::get(String::new()), Call::follow(String::new()));
        assert_eq!(pauses(&first, 503, "3"), [3000]);
        assert_eq!(pauses(&later, 503, "3"), [3000; 3]);
        assert!(pauses(&later, 503, "60").is_empty());
    }
}
