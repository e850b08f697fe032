//! The words that choose among the changes between two dates: "new pools", "demolished houses".

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Condition, Question, Reading, Subject};
use crate::{Change, query::Vocabulary};

const NEW: &str = "newly (?:built|added|installed|constructed|dug|planted)|brand new|newly|newer|new|added|\
    appeared|(?:been |were |was )(?:built|installed|constructed|planted)|(?:built|installed|constructed|planted)(?: since| after| between)|\
    neue[nrs]?|neu|nouve(?:aux?|lles?)|nuev[oa]s?|nuov[oaie]|nieuwe?|nov[oa]s";
const GONE: &str = "no longer (?:there|exists?|standing|present)|(?:torn|pulled|knocked|cut) down|filled in|gone|demolished|\
    removed|disappeared|vanished|destroyed|felled|razed|lost|abgerissene?n?|démolie?s?|disparue?s?|demolid[oa]s?";
const SAME: &str = "unchanged|still (?:there|standing)|(?:not|n't) changed";
const EITHER: &str = "changed|changes?(?: in| to| of)?|differences?(?: in)?";
const DATE: &str = r"(?:january|february|march|april|may|june|july|august|september|october|november|december|[0-9]{1,2})?[ ./]*(?:19|20)[0-9]{2}(?:-[0-9]{2}){0,2}";

/// A query's words about change, and the rest of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangeWords {
    /// The query without them.
    pub rest: String,
    /// Words such as "since 2020", which the imagery decides and not the query.
    pub period: Option<String>,
    /// The kinds that each word asks for, with the rest of the query after it.
    chosen: Vec<(Vec<Change>, String)>,
}

impl ChangeWords {
    /// Takes them out of a query.
    pub fn of(query: &str) -> Self {
        #[expect(clippy::expect_used, reason = "the pattern is constant")]
        static WORDS: LazyLock<Regex> = LazyLock::new(|| {
            let period = format!(
                "(?:since|after|seit|depuis|desde) (?:{DATE}|then|last year|the last (?:survey|flight))|\
                 (?:between|from) {DATE} (?:and|to) {DATE}|between the (?:two )?(?:dates|images)"
            );
            let pattern = format!(
                "(?i)(?:^|[ ,(])(?:(?<period>{period})|(?:(?:that |which )?(?:are|is|have|has|have been|has been|were|was) )?\
                 (?:(?<same>{SAME})|(?<new>{NEW})|(?<gone>{GONE})|(?<either>{EITHER}))(?<date> {DATE})?)(?<end>$|[ ,.?!)])"
            );
            Regex::new(&pattern).expect("a valid pattern")
        });
        let mut words = Self::default();
        let mut rest = query;
        let mut ends = Vec::new();
        while let Some(found) = WORDS.captures(rest) {
            let (Some(whole), Some(end)) = (found.get(0), found.name("end")) else { break };
            words.rest.push_str(&rest[..whole.start()]);
            let kinds = [
                ("new", &[Change::New][..]),
                ("gone", &[Change::Gone]),
                ("same", &[Change::Same]),
                ("either", &[Change::New, Change::Gone]),
            ];
            if let Some((_, kinds)) = kinds.into_iter().find(|(name, _)| found.name(name).is_some())
            {
                ends.push((kinds.to_vec(), words.rest.len()));
            }
            let period = found.name("period").or(found.name("date"));
            words.period = words.period.or(period.map(|period| period.as_str().trim().to_owned()));
            rest = &rest[end.start()..];
        }
        words.rest.push_str(rest);
        words.chosen =
            ends.into_iter().map(|(kinds, end)| (kinds, words.rest[end..].to_owned())).collect();
        // "New or demolished buildings" leaves its conjunction behind.
        let trimmed = words.rest.trim_start_matches([' ', ',']);
        let trimmed =
            ["and ", "or "].iter().fold(trimmed, |text, word| text.trim_start_matches(word));
        words.rest = trimmed.trim().to_owned();
        words
    }

    /// Whether any word chooses a kind of change.
    pub fn choose(&self) -> bool {
        !self.chosen.is_empty()
    }

    /// Adds the conditions. A word holds for the next thing that is named and the subjects after
    /// that; with none after it, for all subjects.
    pub fn apply(&self, question: &mut Question, vocabulary: &Vocabulary) {
        let next_thing = |after: &str| {
            Reading::of(after, None, vocabulary)
                .named
                .into_iter()
                .next()
                .map(|(category, _)| category)
        };
        let chosen: Vec<_> =
            self.chosen.iter().map(|(kinds, after)| (kinds, next_thing(after))).collect();
        let for_thing = |category: Option<&String>| -> Vec<Change> {
            let named = chosen.iter().filter(|(_, thing)| thing.as_ref() == category);
            named.flat_map(|(kinds, _)| kinds.iter().copied()).collect()
        };
        let is_in_question = |thing: &String| question.categories().contains(&thing.as_str());
        let loose = chosen.iter().filter(|(_, thing)| !thing.as_ref().is_some_and(is_in_question));
        let mut carried: Vec<Change> = loose.flat_map(|(kinds, _)| kinds.iter().copied()).collect();
        for subject in &mut question.subjects {
            let kinds = subject
                .category
                .as_ref()
                .map(|category| for_thing(Some(category)))
                .unwrap_or_default();
            if !kinds.is_empty() {
                carried = kinds;
            }
            subject.ask_for(carried.clone());
            for condition in &mut subject.conditions {
                let Condition::Related { any_of, .. } = condition else { continue };
                for other in any_of {
                    other.ask_for(for_thing(other.category.as_ref()));
                }
            }
        }
    }
}

impl Question {
    /// As it stands for one date.
    pub fn without_changes(mut self) -> Self {
        fn forget(subject: &mut Subject) {
            subject.conditions.retain(|condition| !matches!(condition, Condition::Change(_)));
            for condition in &mut subject.conditions {
                if let Condition::Related { any_of, .. } = condition {
                    any_of.iter_mut().for_each(forget);
                }
            }
        }
        self.subjects.iter_mut().for_each(forget);
        self
    }
}

impl Subject {
    fn ask_for(&mut self, mut kinds: Vec<Change>) {
        kinds.sort();
        kinds.dedup();
        if !kinds.is_empty() {
            self.conditions.retain(|condition| !matches!(condition, Condition::Change(_)));
            self.conditions.insert(0, Condition::Change(kinds));
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn read(query: &str) -> String {
        let vocabulary = Vocabulary::of_those(|_| true);
        let words = ChangeWords::of(query);
        let Reading { mut question, unknown, .. } = Reading::of(&words.rest, None, &vocabulary);
        assert_eq!(unknown, [""; 0], "{}", words.rest);
        words.apply(&mut question, &vocabulary);
        question.query()
    }

    #[rstest]
    #[case("Which pools are new since 2020?", "new swimming pools")]
    #[case("pools built since March 2019", "new swimming pools")]
    #[case("houses that have been demolished", "gone buildings")]
    #[case("new and demolished buildings", "new or gone buildings")]
    #[case("new pools and solar panels", "new swimming pools, and new solar panels")]
    #[case("new pools and demolished houses", "new swimming pools, and gone buildings")]
    #[case("houses with newly installed solar panels", "buildings with new solar panels")]
    #[case("how many buildings changed between 2018 and 2024", "new or gone buildings")]
    #[case("unchanged trees", "unchanged trees")]
    #[case("neue Gebäude", "new buildings")]
    #[case("pools", "swimming pools")]
    fn a_word_of_change_holds_for_its_thing(#[case] query: &str, #[case] expected: &str) {
        assert_eq!(read(query), expected);
        assert_eq!(read(expected), expected);
    }
}
