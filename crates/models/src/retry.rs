//! Whether to send a failed request again, and when.

use std::time::Duration;

use countersign_outbound::retry::{LONGEST_PAUSE, after, backoff, seconds};
use jiff::Timestamp;
use reqwest::header::HeaderMap;

use crate::fault::Fault;

const RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// The pause before the next attempt, if there is to be one.
pub fn pause(fault: &Fault, headers: &HeaderMap, retries: u32, now: Timestamp) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let worthwhile = header("x-should-retry").and_then(|value| value.parse().ok());
    if retries >= RETRIES || !worthwhile.unwrap_or(fault.kind.is_passing()) {
        return None;
    }
    let asked = header("retry-after-ms")
        .and_then(|value| Some(seconds(value)? / 1000))
        .or_else(|| header("retry-after").and_then(|value| after(value, now)))
        .or(fault.wait);
    Some(asked.unwrap_or_else(|| backoff(FIRST_PAUSE, retries)))
        .filter(|pause| *pause <= LONGEST_PAUSE)
}

#[cfg(test)]
mod tests {
    use reqwest::StatusCode;

    use super::*;

    fn after_429(headers: &[(&'static str, &str)], body: &str, retries: u32) -> Option<u128> {
        let fault = Fault::refused(StatusCode::TOO_MANY_REQUESTS, body.as_bytes());
        let headers = headers.iter().map(|(k, v)| (k.parse().unwrap(), v.parse().unwrap()));
        let now = "2027-01-02T08:00:00Z".parse().unwrap();
        pause(&fault, &headers.collect(), retries, now).map(|pause| pause.as_millis())
    }

    #[test]
    fn the_pause_is_the_one_that_the_provider_asks_for() {
        let asked = |headers| after_429(headers, "", 0);
        assert_eq!(asked(&[("retry-after-ms", "20"), ("retry-after", "3")]), Some(20));
        assert_eq!(asked(&[("retry-after", "1.5")]), Some(1500));
        assert_eq!(asked(&[("retry-after", "Sat, 02 Jan 2027 08:00:07 GMT")]), Some(7000));
        assert_eq!(asked(&[("retry-after", "Sat, 02 Jan 2027 07:00:00 GMT")]), Some(0));
        assert_eq!(asked(&[("retry-after", "121")]), None);
        assert_eq!(asked(&[("x-should-retry", "false")]), None);
        let gemini = r#"{"error": {"details": [{}, {"retryDelay": "34.4s"}]}}"#;
        assert_eq!(after_429(&[], gemini, 0), Some(34_400));
    }

    #[test]
    fn otherwise_the_pause_doubles_and_there_are_two() {
        let nonsense = [("retry-after", "-1")];
        assert!(matches!(after_429(&nonsense, "", 0), Some(375..=500)));
        assert!(matches!(after_429(&nonsense, "", 1), Some(750..=1000)));
        assert_eq!(after_429(&nonsense, "", 2), None);
    }
}
