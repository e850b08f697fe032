//! The server's messages, in words for someone who has a page and no command line.

use geoloupe_core::Advice;

pub fn for_page(message: &str) -> String {
    Advice::reword(message, |advice| match advice {
        Advice::RaiseBudget => "Raise the budget in the model settings",
        Advice::SweepThoroughly => "choose “Thorough”",
        Advice::InsistOnModel => "Choose “Vision model” under “Who looks” to insist",
        Advice::GiveScale => "Give the real one with “Place it…”",
        Advice::GiveCrs => "Drop it again with a .prj file that names its coordinate system",
        Advice::CheckBaseUrl => "Check the base URL in the model settings",
        Advice::CheckModel => "Check the model's name and base URL in the model settings",
        Advice::RaiseTokenLimit => "In the model settings, allow more tokens or less thinking",
        Advice::LowerTokenLimit => "Allow fewer tokens in the model settings",
        Advice::RaiseTimeout => "Raise the time limit in the model settings",
        Advice::GiveBands => "Give red, green and blue under “Imagery…”",
        Advice::ChooseLayer => "To use one alone, choose it by name",
        Advice::PickColumns => "Pick the columns",
        Advice::GiveEarlierDate => "Choose the earlier imagery under “Compare with”",
        Advice::GiveBudget => "Set the budget in the model settings to",
        Advice::LetExamplesChoose => "Choose “Automatic” under “Who looks”, or clear the examples",
        Advice::GiveArea => "draw one",
        Advice::LowerImageSide => "have the server send smaller images",
        Advice::LowerConcurrency => "have the server send fewer requests at once",
        Advice::CheckBoxFormat => "“Test” in the model settings says which box format it uses",
        Advice::AllowHost => "Ask whoever runs it to allow",
        Advice::TrustHost => "Whoever runs this server can allow it",
        Advice::GiveExampleModel => "have the server use that folder",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_advice_names_a_flag_on_the_page() {
        for advice in Advice::ALL {
            assert!(!for_page(&advice.to_string()).contains("--"), "{advice}");
        }
    }
}
