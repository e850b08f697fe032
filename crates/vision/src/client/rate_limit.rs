//! Waiting out a provider's rate limit, which holds for all requests to it.

use std::{sync::LazyLock, time::Duration};

use http::HeaderMap;
use parking_lot::Mutex;
use regex_lite::Regex;
use tokio::time::Instant;

/// Limits are mostly by the minute. A longer wait is reported rather than sat out.
const LONGEST_WAIT: Duration = Duration::from_secs(65);
/// How often one request waits as long as it is told to.
const MOST_STATED_WAITS: usize = 6;
/// The waits where the server names none.
const GUESSED_WAITS: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(10)];

/// The moment before which nothing is sent.
#[derive(Default)]
pub(super) struct Pause(Mutex<Option<Instant>>);

impl Pause {
    /// Says whether this begins a pause, rather than prolongs one.
    pub(super) fn extend(&self, wait: Duration) -> bool {
        let now = Instant::now();
        let mut until = self.0.lock();
        let is_new = until.is_none_or(|until| until <= now);
        *until = (*until).max(Some(now + wait));
        is_new
    }

    pub(super) async fn sit_out(&self) {
        let pending = || self.0.lock().filter(|until| *until > Instant::now());
        while let Some(until) = pending() {
            tokio::time::sleep_until(until).await;
        }
    }
}

/// How long to wait after `waits` earlier ones, or None to give up.
pub(super) fn next_wait(stated: Option<Duration>, waits: usize) -> Option<Duration> {
    match stated {
        Some(wait) => (wait <= LONGEST_WAIT && waits < MOST_STATED_WAITS).then_some(wait),
        None => GUESSED_WAITS.get(waits).copied(),
    }
}

/// The wait that a refusal asks for, in a header or in its body.
pub(super) fn stated_wait(headers: &HeaderMap, body: &str) -> Option<Duration> {
    static IN_BODY: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?i)(?:retry_?delay"\s*:\s*"|(?:retry|try again) (?:in|after) )(?:(\d+)h)?(?:(\d+)m)??(\d+(?:\.\d+)?) ?(ms|s)"#).ok()
    });
    let seconds = |seconds: f64| Duration::try_from_secs_f64(seconds).ok();
    let in_milliseconds =
        || seconds(headers.get("retry-after-ms")?.to_str().ok()?.parse::<f64>().ok()? / 1e3);
    let in_body = || {
        let parts = IN_BODY.as_ref()?.captures(body)?;
        let number = |at| parts.get(at).and_then(|part| part.as_str().parse().ok()).unwrap_or(0.0);
        let unit = if parts[4].eq_ignore_ascii_case("ms") { 1e-3 } else { 1.0 };
        seconds(number(1) * 3600.0 + number(2) * 60.0 + number(3) * unit)
    };
    in_milliseconds().or_else(|| geoloupe_net::retry_after(headers)).or_else(in_body)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(r#"{"details": [{"retryDelay": "41s"}]}"#, Some(41_000))]
    #[case("Please retry in 41.35s.", Some(41_350))]
    #[case("Please try again in 820ms.", Some(820))]
    #[case("Please try again in 7m12s.", Some(432_000))]
    #[case("Retry after 20 seconds", Some(20_000))]
    #[case("Resource exhausted", None)]
    fn a_wait_is_read_from_the_body(#[case] body: &str, #[case] milliseconds: Option<u128>) {
        let wait = stated_wait(&HeaderMap::new(), body);
        assert_eq!(wait.map(|wait| wait.as_millis()), milliseconds);
    }
}
