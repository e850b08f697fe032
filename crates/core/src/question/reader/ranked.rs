//! Telling "does the largest roof have panels?" from "the largest roof with panels".
//!
//! Both have the same conditions. In the first, the rank comes before the one that is asked.

use crate::question::tokens::{Meaning, Token, Word};

const VERBS: [&str; 7] = ["do", "does", "did", "is", "are", "has", "have"];
/// With one of these, "is the largest" asks for the thing itself: "where is the largest pool?"
const QUESTION_WORDS: [&str; 6] = ["what", "which", "where", "how", "how big", "how large"];

/// The tokens that name the ranked things, if the rest ask something about them.
pub(super) fn ranked_part(tokens: &[Token]) -> Option<&[Token]> {
    let is_rank = |token: &Token| {
        matches!(token.meaning, Meaning::Word(Word::Largest | Word::Smallest | Word::Top))
    };
    let rank = tokens.iter().position(is_rank).filter(|rank| asks_about(&tokens[..*rank]))?;
    let is_thing = |at: &usize| matches!(tokens[*at].meaning, Meaning::Thing(_));
    let first = (rank..tokens.len()).find(is_thing)?;
    let is_main_verb = |at: &usize| {
        VERBS.contains(&tokens[*at].text.as_str())
            && !["that", "which"].contains(&tokens[at - 1].text.as_str())
    };
    // "Is the largest house with a pool red?" has its only verb in front.
    let last_noun = || (first..tokens.len() - 1).rfind(is_thing).map(|at| at + 1);
    let end = (first + 1..tokens.len()).find(is_main_verb).or_else(last_noun)?;
    Some(&tokens[..end])
}

/// Whether the words before a rank are like "does the" or "how many of the ten".
fn asks_about(opening: &[Token]) -> bool {
    let is_said =
        |token: &&Token| token.text != "the" && !matches!(token.meaning, Meaning::Number(_));
    let words: Vec<_> = opening.iter().filter(is_said).collect();
    match words[..] {
        [.., part, of] if of.text == "of" => {
            part.text == "any"
                || matches!(part.meaning, Meaning::Word(Word::Asking | Word::Pronoun | Word::Share))
        }
        [.., last] if ["whether", "if"].contains(&last.text.as_str()) => true,
        [.., last] => {
            VERBS.contains(&last.text.as_str())
                && !words.iter().any(|word| QUESTION_WORDS.contains(&word.text.as_str()))
        }
        [] => false,
    }
}
