use std::fmt;

/// A remedy that ends a warning or an error, and that each front end may word for its own users.
///
/// Reports hold plain text, in the command line's words, which `Display` gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// Allow more model calls.
    RaiseBudget,
    /// Sweep all of the area closely.
    SweepThoroughly,
    /// Have the vision model look, although the area is large.
    InsistOnModel,
    /// Say how large the image's pixels are.
    GiveScale,
    /// Say which coordinate system the image is in.
    GiveCrs,
    /// Check the address of the model's server.
    CheckBaseUrl,
    /// Check the model's name, and its server's address.
    CheckModel,
    /// Let the model write more, or think less.
    RaiseTokenLimit,
    /// Let the model write less.
    LowerTokenLimit,
    /// Wait longer for the model.
    RaiseTimeout,
    /// Say which bands are red, green and blue.
    GiveBands,
    /// Choose one layer of a file.
    ChooseLayer,
    /// Say which columns of a table hold the position.
    PickColumns,
    /// Give imagery of an earlier date.
    GiveEarlierDate,
    /// Set the budget of model calls to the number that follows.
    GiveBudget,
    /// Name no analyst where there are examples.
    LetExamplesChoose,
    /// Say which ground to search.
    GiveArea,
    /// Send the model smaller images.
    LowerImageSide,
    /// Send the model fewer requests at once.
    LowerConcurrency,
    /// Find out how the model writes its boxes.
    CheckBoxFormat,
    /// Let the server reach the host that follows.
    AllowHost,
    /// Let the server reach a host that was named before.
    TrustHost,
    /// Name a folder that holds the net for examples.
    GiveExampleModel,
}

impl Advice {
    /// Every piece of advice.
    pub const ALL: [Self; 23] = [
        Self::RaiseBudget,
        Self::SweepThoroughly,
        Self::InsistOnModel,
        Self::GiveScale,
        Self::GiveCrs,
        Self::CheckBaseUrl,
        Self::CheckModel,
        Self::RaiseTokenLimit,
        Self::LowerTokenLimit,
        Self::RaiseTimeout,
        Self::GiveBands,
        Self::ChooseLayer,
        Self::PickColumns,
        Self::GiveEarlierDate,
        Self::GiveBudget,
        Self::LetExamplesChoose,
        Self::GiveArea,
        Self::LowerImageSide,
        Self::LowerConcurrency,
        Self::CheckBoxFormat,
        Self::AllowHost,
        Self::TrustHost,
        Self::GiveExampleModel,
    ];

    /// The advice, for someone at the command line.
    pub const fn for_command_line(self) -> &'static str {
        match self {
            Self::RaiseBudget => "Raise --max-calls",
            Self::SweepThoroughly => "use --thorough",
            Self::InsistOnModel => "Use --analyst vision to insist",
            Self::GiveScale => "Give the real one with --gsd, or “Place it” on the page",
            Self::GiveCrs => "Use --crs EPSG:N",
            Self::CheckBaseUrl => "Check --base-url",
            Self::CheckModel => "Check --model and --base-url",
            Self::RaiseTokenLimit => "Raise --max-tokens, or lower --reasoning-effort",
            Self::LowerTokenLimit => "Lower --max-tokens",
            Self::RaiseTimeout => "Raise --model-timeout",
            Self::GiveBands => "Give red, green and blue with --bands, such as --bands 3,2,1",
            Self::ChooseLayer => "Choose one with --layer",
            Self::PickColumns => {
                "Name the columns with --known-columns X,Y, and any grid with --known-crs EPSG:N"
            }
            Self::GiveEarlierDate => "Give the earlier imagery with --before",
            Self::GiveBudget => "Give --max-calls",
            Self::LetExamplesChoose => "Use --analyst auto with --like",
            Self::GiveArea => "give --bbox or --area",
            Self::LowerImageSide => "lower --image-side",
            Self::LowerConcurrency => "lower --concurrency",
            Self::CheckBoxFormat => "`geoloupe doctor` says which --box-format it uses",
            Self::AllowHost => "Start it with --allow-host",
            Self::TrustHost => "If you trust it, give --allow-host",
            Self::GiveExampleModel => "give --example-model FOLDER",
        }
    }

    /// A message, with each piece of advice in it put into a front end's own words.
    pub fn reword(message: &str, wording: impl Fn(Self) -> &'static str) -> String {
        let reworded =
            |text: String, advice: Self| text.replace(advice.for_command_line(), wording(advice));
        Self::ALL.into_iter().fold(message.to_owned(), reworded)
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.for_command_line())
    }
}
