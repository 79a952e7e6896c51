//! How long to wait before a request is sent again. Whether to send it is the caller's decision.

use std::time::Duration;

use jiff::Timestamp;

/// A server that asks for more gets no retry, because a person is waiting.
pub const LONGEST_PAUSE: Duration = Duration::from_secs(120);

/// Reads `Retry-After`, which holds seconds or a date. Some servers send a fraction of a second.
pub fn after(header: &str, now: Timestamp) -> Option<Duration> {
    seconds(header).or_else(|| {
        let then = jiff::fmt::rfc2822::parse(header).ok()?.timestamp();
        Some(then.duration_since(now).try_into().unwrap_or_default())
    })
}

/// Reads a number of seconds, such as `3` or `1.5`.
pub fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

/// `first`, doubled for each retry so far. Up to a quarter is taken off at random, so that
/// requests that failed together do not come back together.
pub fn backoff(first: Duration, retries: u32) -> Duration {
    let longest = first.saturating_mul(2_u32.saturating_pow(retries));
    longest - longest / 1000 * fastrand::u32(..=250)
}
