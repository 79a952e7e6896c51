//! Whether to send a failed request again, and when.

use std::time::Duration;

use countersign_outbound::retry::{LONGEST_PAUSE, backoff};

use crate::Cause;

const RETRIES: u32 = 2;
/// Throttling passes by itself, so it is worth about half a minute's wait.
const RETRIES_WHEN_THROTTLED: u32 = 7;
const FIRST_PAUSE: Duration = Duration::from_millis(250);

/// The pause before the next attempt, if there is to be one.
pub fn pause(
    error: &Cause,
    repeatable: bool,
    asked: Option<Duration>,
    retries: u32,
) -> Option<Duration> {
    let most = match error {
        // BC throttles before it does anything, so this holds for writes too.
        Cause::Refused(refusal) if refusal.status == 429 => RETRIES_WHEN_THROTTLED,
        Cause::Refused(refusal) if repeatable && matches!(refusal.status, 502..=504) => RETRIES,
        Cause::Unreachable { .. } | Cause::Lost { .. } if repeatable => RETRIES,
        _ => 0,
    };
    let pause = asked.unwrap_or_else(|| backoff(FIRST_PAUSE, retries));
    (retries < most && pause <= LONGEST_PAUSE).then_some(pause)
}

#[cfg(test)]
mod tests {
    use countersign_outbound::retry::after;

    use super::*;
    use crate::Refusal;

    #[test]
    fn the_pause_is_the_one_that_the_server_asks_for_or_else_doubles() {
        let throttled = Refusal::parse(429, "").into();
        let now = "2027-01-02T08:00:00Z".parse().unwrap();
        let wait = |header, retries| {
            pause(&throttled, true, after(header, now), retries).map(|pause| pause.as_millis())
        };
        assert_eq!(wait("3", 0), Some(3000));
        assert_eq!(wait("Sat, 02 Jan 2027 08:00:07 GMT", 0), Some(7000));
        assert_eq!(wait("121", 0), None);
        assert!(matches!(wait("soon", 2), Some(750..=1000)));
        assert_eq!(wait("0", RETRIES_WHEN_THROTTLED), None);
    }
}
