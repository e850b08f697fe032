//! The engine's messages, in words for an assistant that has these tools and no command line.

use geoloupe_core::{Advice, api::Remedy, listed};
use geoloupe_engine::Error;

pub(super) fn for_assistant(message: &str) -> String {
    Advice::reword(message, |advice| match advice {
        Advice::RaiseBudget => "Raise `max_calls`",
        Advice::GiveBudget => "Set `max_calls` to",
        Advice::SweepThoroughly => "search with the `hybrid` analyst",
        Advice::InsistOnModel => "Set `analyst` to `vision` to insist",
        Advice::GiveEarlierDate => "Give the earlier imagery as `before`",
        Advice::GiveArea => "give `bbox` or `area`",
        Advice::LetExamplesChoose => "Leave `analyst` out",
        Advice::PickColumns => "Call its columns `lon` and `lat`",
        Advice::GiveScale => "Ask the user to place the image on the page",
        Advice::GiveCrs => "Ask the user to give its coordinate system",
        Advice::GiveBands => "Ask the user to choose its bands",
        Advice::ChooseLayer => "Ask the user to choose one",
        Advice::CheckBaseUrl | Advice::CheckModel => "Ask the user to check the model's settings",
        Advice::RaiseTokenLimit => "Ask the user to allow the model more tokens",
        Advice::LowerTokenLimit => "Ask the user to allow the model fewer tokens",
        Advice::RaiseTimeout => "Ask the user to allow the model more time",
        Advice::LowerImageSide => "ask the user to have smaller images sent",
        Advice::LowerConcurrency => "ask the user to have fewer requests sent at once",
        Advice::CheckBoxFormat => "Write boxes as the prompt says",
        Advice::AllowHost => "Ask the user to allow",
        Advice::TrustHost => "The user can allow it",
        Advice::GiveExampleModel => "have the user start geoloupe with that folder",
    })
}

/// The cause of an error, and what the assistant can do about it.
pub(super) fn explained(error: &Error) -> String {
    let Error::Refused(refusal) = error else { return for_assistant(&error.to_string()) };
    let way = |remedy: &Remedy| match remedy {
        Remedy::MarkExample => "ask the user to mark an example on the page",
        Remedy::ConnectModel => "look yourself, with `analyst` set to `vision` or `hybrid`",
        Remedy::DownloadTextModels | Remedy::DownloadOutlineModel => {
            "ask the user to fetch the nets with `geoloupe models download`"
        }
    };
    let plain = refusal.suggestion.as_ref().map(|_| "search for `suggested_query`");
    let ways: Vec<_> =
        plain.into_iter().chain(refusal.remedies.iter().map(way)).map(str::to_owned).collect();
    let cause = for_assistant(&refusal.cause);
    if ways.is_empty() { cause } else { format!("{cause}. You can {}", listed(&ways, "or")) }
}
