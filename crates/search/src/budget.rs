//! The whole search's allowance of model requests.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use async_trait::async_trait;
use geoloupe_core::Tokens;
use parking_lot::Mutex;

/// Counts requests and tokens, and never lets the requests pass the limit.
pub struct Budget {
    account: Mutex<Account>,
    gate: Option<Arc<dyn CallGate>>,
}

/// Authorises model requests against the budget of the whole search. A worker asks its coordinator,
/// which records each request on disk before it is sent.
#[async_trait]
pub trait CallGate: Send + Sync {
    /// Whether one more request may be sent. If so, it is counted.
    async fn grant(&self) -> bool;
}

#[async_trait]
impl CallGate for Budget {
    async fn grant(&self) -> bool {
        self.unpromised().take().await
    }
}

#[derive(Debug)]
struct Account {
    /// Neither made nor promised.
    spare: u32,
    made: u32,
    tokens: Tokens,
}

/// One look's share: a request that is promised to it, and whatever is spare for retries.
pub struct Calls<'a> {
    budget: &'a Budget,
    is_promised: AtomicBool,
}

impl Budget {
    /// Allows this many requests.
    pub fn new(limit: u32) -> Self {
        Self::under(None, limit, 0)
    }

    /// A budget of which some requests are spent already, and whose others `gate` must grant.
    pub(crate) fn under(gate: Option<Arc<dyn CallGate>>, limit: u32, made: u32) -> Self {
        let spare = limit.saturating_sub(made);
        Self { account: Mutex::new(Account { spare, made, tokens: Tokens::default() }), gate }
    }

    /// Sets one request aside, so that who gets the last does not depend on timing.
    pub fn promise(&self) -> Option<Calls<'_>> {
        let mut account = self.account.lock();
        account.spare = account.spare.checked_sub(1)?;
        Some(Calls { budget: self, is_promised: true.into() })
    }

    /// A share with nothing set aside.
    pub(crate) fn unpromised(&self) -> Calls<'_> {
        Calls { budget: self, is_promised: false.into() }
    }

    pub(crate) fn spare(&self) -> u32 {
        self.account.lock().spare
    }

    /// Requests made, and their tokens.
    pub fn used(&self) -> (u32, Tokens) {
        let account = self.account.lock();
        (account.made, account.tokens)
    }
}

impl Calls<'_> {
    /// Whether one more request may be sent. If so, it is counted.
    pub async fn take(&self) -> bool {
        if !self.is_promised.swap(false, Ordering::Relaxed) {
            let mut account = self.budget.account.lock();
            let Some(spare) = account.spare.checked_sub(1) else { return false };
            account.spare = spare;
        }
        let is_granted = match &self.budget.gate {
            Some(gate) => gate.grant().await,
            None => true,
        };
        self.budget.account.lock().made += u32::from(is_granted);
        is_granted
    }

    /// Adds what a request used.
    pub fn count(&self, used: Tokens) {
        let tokens = &mut self.budget.account.lock().tokens;
        tokens.input = tokens.input.saturating_add(used.input);
        tokens.output = tokens.output.saturating_add(used.output);
    }
}

impl Drop for Calls<'_> {
    fn drop(&mut self) {
        if *self.is_promised.get_mut() {
            self.budget.account.lock().spare += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_retry_never_takes_another_looks_request() {
        let budget = Budget::new(3);
        let first = budget.promise().unwrap();
        let second = budget.promise().unwrap();
        assert_eq!(
            [
                first.take().now_or_never().unwrap(),
                first.take().now_or_never().unwrap(),
                first.take().now_or_never().unwrap()
            ],
            [true, true, false]
        );
        assert!(second.take().now_or_never().unwrap());
        assert_eq!(budget.used().0, 3);
    }

    #[test]
    fn an_unused_promise_comes_back() {
        let budget = Budget::new(1);
        drop(budget.promise());
        assert!(budget.promise().is_some());
    }
}
