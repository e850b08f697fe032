use std::time::{Duration, SystemTime};

use reqwest::header::{HeaderMap, RETRY_AFTER};

/// Tries at one request, the first included.
const MAX_TRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(250);
/// Someone is watching the search, so a longer wait is reported instead of sat out.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// How long to wait after `tries` failures, or `None` to give up.
pub fn backoff(tries: u32, headers: Option<&HeaderMap>) -> Option<Duration> {
    if tries >= MAX_TRIES {
        return None;
    }
    let asked = headers.and_then(retry_after).unwrap_or_default();
    let backoff = FIRST_WAIT * 2_u32.pow(tries.saturating_sub(1));
    // Jitter keeps concurrent requests from coming back together.
    (asked <= LONGEST_WAIT).then(|| asked.max(backoff) + backoff.mul_f64(fastrand::f64()))
}

/// The wait that a `Retry-After` header asks for.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(value: &str) -> Option<Duration> {
        backoff(1, Some(&HeaderMap::from_iter([(RETRY_AFTER, value.parse().unwrap())])))
    }

    #[test]
    fn obeys_retry_after_up_to_the_cap() {
        assert_eq!(after("2").unwrap().as_secs(), 2);
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(20));
        assert!(after(&date).unwrap() > Duration::from_secs(10));
        assert_eq!(after("3600"), None);
        assert!(after("soon").unwrap() < Duration::from_secs(1));
    }

    #[test]
    fn gives_up_after_the_last_try() {
        assert!(backoff(MAX_TRIES - 1, None).is_some());
        assert_eq!(backoff(MAX_TRIES, None), None);
    }
}
