//! What a vision model's calls cost in money.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Tokens;

/// A prompt with a 1024 px image, and a reply with a dozen finds and a little thinking.
const USUAL_CALL: Tokens = Tokens { input: 2000, output: 800 };

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Prices {
    /// Of prompts and images.
    pub input: f64,
    /// Of replies and thinking.
    pub output: f64,
}

impl Prices {
    /// For a hosted model whose prices the user has not given.
    pub const ASSUMED: Self = Self { input: 3.0, output: 15.0 };

    /// Whether neither is negative or absurd.
    pub fn are_plausible(self) -> bool {
        [self.input, self.output].iter().all(|price| (0.0..=10_000.0).contains(price))
    }

    /// The cost of calls in dollars. Where their tokens were not counted, the usual ones are assumed.
    pub fn cost(self, calls: u32, tokens: Tokens) -> f64 {
        let (times, tokens) =
            if tokens == Tokens::default() { (calls, USUAL_CALL) } else { (1, tokens) };
        let each = tokens.input as f64 * self.input + tokens.output as f64 * self.output;
        crate::rounded(f64::from(times) * each / 1e6, 4)
    }

    /// That cost for people, such as `about $0.12`.
    pub fn cost_in_words(self, calls: u32, tokens: Tokens) -> String {
        let cost = self.cost(calls, tokens);
        let amount =
            if cost < 0.005 { "under $0.01".to_owned() } else { format!("about ${cost:.2}") };
        if self == Self::ASSUMED { amount + " at assumed prices" } else { amount }
    }
}

/// Calls that are yet to be made, with their cost if prices are known.
pub fn priced_calls(calls: u32, noun: &str, prices: Option<Prices>) -> String {
    let count = crate::counted(calls as usize, noun);
    match prices {
        Some(prices) => format!("{count} ({})", prices.cost_in_words(calls, Tokens::default())),
        None => count,
    }
}

impl FromStr for Prices {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let (input, output) = text.split_once(',')?;
            Some(Self { input: input.trim().parse().ok()?, output: output.trim().parse().ok()? })
        };
        read()
            .filter(|prices| prices.are_plausible())
            .ok_or("give the dollars for a million tokens in and for a million out, such as 2.5,15")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counted_tokens_are_priced_and_uncounted_ones_assumed() {
        let prices: Prices = "2, 10".parse().unwrap();
        assert_eq!(prices.cost_in_words(3, Tokens { input: 50_000, output: 2000 }), "about $0.12");
        assert_eq!(priced_calls(10, "call", Some(prices)), "10 calls (about $0.12)");
        assert!("-1,2".parse::<Prices>().is_err());
    }
}
