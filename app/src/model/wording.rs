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
    })
}
