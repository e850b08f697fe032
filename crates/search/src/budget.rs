//! The whole search's allowance of model requests.

use std::sync::{
    Mutex, MutexGuard, PoisonError,
    atomic::{AtomicBool, Ordering},
};

use geoloupe_core::Tokens;

/// Counts requests and tokens, and never lets the requests pass the limit.
#[derive(Debug)]
pub struct Budget(Mutex<Account>);

#[derive(Debug)]
struct Account {
    /// Neither made nor promised.
    spare: u32,
    made: u32,
    tokens: Tokens,
}

/// One look's share: a request that is promised to it, and whatever is spare for retries.
#[derive(Debug)]
pub struct Calls<'a> {
    budget: &'a Budget,
    is_promised: AtomicBool,
}

impl Budget {
    /// Allows this many requests.
    pub fn new(limit: u32) -> Self {
        Self(Mutex::new(Account { spare: limit, made: 0, tokens: Tokens::default() }))
    }

    /// Sets one request aside, so that who gets the last does not depend on timing.
    pub fn promise(&self) -> Option<Calls<'_>> {
        let mut account = self.account();
        account.spare = account.spare.checked_sub(1)?;
        Some(Calls { budget: self, is_promised: true.into() })
    }

    /// A share with nothing set aside.
    pub(crate) fn unpromised(&self) -> Calls<'_> {
        Calls { budget: self, is_promised: false.into() }
    }

    pub(crate) fn spare(&self) -> u32 {
        self.account().spare
    }

    /// Requests made, and their tokens.
    pub fn used(&self) -> (u32, Tokens) {
        let account = self.account();
        (account.made, account.tokens)
    }

    fn account(&self) -> MutexGuard<'_, Account> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Calls<'_> {
    /// Whether one more request may be sent. If so, it is counted.
    pub fn take(&self) -> bool {
        let mut account = self.budget.account();
        if !self.is_promised.swap(false, Ordering::Relaxed) {
            let Some(spare) = account.spare.checked_sub(1) else { return false };
            account.spare = spare;
        }
        account.made += 1;
        true
    }

    /// Adds what a request used.
    pub fn count(&self, used: Tokens) {
        let tokens = &mut self.budget.account().tokens;
        tokens.input = tokens.input.saturating_add(used.input);
        tokens.output = tokens.output.saturating_add(used.output);
    }
}

impl Drop for Calls<'_> {
    fn drop(&mut self) {
        if *self.is_promised.get_mut() {
            self.budget.account().spare += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retry_never_takes_another_looks_request() {
        let budget = Budget::new(3);
        let (first, second) = (budget.promise().unwrap(), budget.promise().unwrap());
        assert_eq!([first.take(), first.take(), first.take()], [true, true, false]);
        assert!(second.take());
        assert_eq!(budget.used().0, 3);
    }

    #[test]
    fn an_unused_promise_comes_back() {
        let budget = Budget::new(1);
        drop(budget.promise());
        assert!(budget.promise().is_some());
    }
}
