//! Recent headlines, from GDELT.

use std::time::Duration;

use crate::{LookupError, Lookups, lookup::short_text};

const HEADLINES: usize = 5;
/// GDELT is often this slow.
const PATIENCE: Duration = Duration::from_secs(15);

impl Lookups {
    /// The last week's headlines that name the first part of `place`.
    pub async fn headlines(&self, place: &str) -> Result<Vec<String>, LookupError> {
        let mut url = self.news_url.clone().ok_or(LookupError::Off)?;
        // Only letters go in, so that a name cannot be read as GDELT's operators.
        let town =
            place.split(',').next().unwrap_or(place).replace(|c: char| !c.is_alphanumeric(), " ");
        let query = if town.contains(' ') { format!("\"{town}\"") } else { town };
        let fixed =
            [("mode", "artlist"), ("format", "json"), ("maxrecords", "10"), ("timespan", "1w")];
        url.query_pairs_mut().append_pair("query", &query).extend_pairs(fixed);
        let answer = self.json(&url, Duration::from_hours(6), PATIENCE).await?;
        let articles = answer["articles"].as_array().into_iter().flatten();
        Ok(articles.filter_map(|article| short_text(&article["title"])).take(HEADLINES).collect())
    }
}
