//! Gathering what a model is told of the place. No look-up can fail a search.

use geoloupe_context::{Extract, OsmSource};
use geoloupe_core::api::SourceKind;
use geoloupe_geodata::decode_text;
use geoloupe_search::Search;

use crate::{
    Config, Engine,
    error::{Error, Result},
    files::read_within,
};

const MAX_EXTRACT_BYTES: u64 = 256 << 20;

pub(crate) fn osm_source(config: &Config) -> Result<OsmSource> {
    let Some(path) = &config.osm_file else {
        return Ok(OsmSource::Overpass(config.overpass_url.clone()));
    };
    let refuse =
        |cause| Error::refused(format!("the OpenStreetMap extract {} {cause}", path.display()));
    let bytes = read_within(path, MAX_EXTRACT_BYTES)?;
    Ok(OsmSource::Extract(Extract::read(&decode_text(&bytes)).map_err(refuse)?.into()))
}

impl Engine {
    pub(crate) async fn add_context(&self, search: &mut Search) {
        let about = search.scope.source.about();
        let has_reader = search.analyst.model().is_some() || search.narrator.is_some();
        let is_real = about.kind != SourceKind::Synthetic;
        let Some(centre) = search.scope.centre().filter(|_| has_reader && is_real) else { return };
        let context = &mut search.context;
        context.imagery_date.clone_from(&about.date);
        context.local_time = geoloupe_context::local_time(centre, jiff::Timestamp::now());
        let skipped = |error: &_| tracing::debug!(%error, "a look-up gave nothing");
        context.place = self.lookups.place_name(centre).await.inspect_err(skipped).ok();
        if self.lookups.news_url.is_none() {
            return;
        }
        let news = match &context.place {
            Some(place) => self.lookups.headlines(place).await.map_err(|error| error.to_string()),
            None => Err("the place has no name to look for".to_owned()),
        };
        match news {
            Ok(news) => context.news = news,
            Err(cause) => search.warnings.push(format!("The model was given no news: {cause}.")),
        }
    }
}
