//! The zones that the next search is totalled by.

use geo::BoundingRect;
use geoloupe_core::{Bbox, api::ZonesInfo};
use leptos::prelude::*;
use web_sys::File;

use crate::{
    api::{self, Answer, escaped},
    state::State,
};

pub(super) async fn read_zones(files: &[File], field: Option<&str>) -> Answer<ZonesInfo> {
    let field = field.map(|field| format!("?field={}", escaped(field))).unwrap_or_default();
    api::post_files(&format!("/api/zones{field}"), files).await
}

impl State {
    /// Reads a file and its companions as zones, named by `field` or by a likely one.
    pub async fn take_zones(self, files: Vec<File>, field: Option<String>) -> Answer<()> {
        let info = read_zones(&files, field.as_deref()).await?;
        self.use_zones(files, info);
        Ok(())
    }

    pub(super) fn use_zones(self, files: Vec<File>, info: ZonesInfo) {
        info.warnings.iter().for_each(|text| self.warn_of(Some(text)));
        let shapes = serde_json::from_value::<geojson::GeoJson>(info.zones.clone()).ok();
        let bounds =
            shapes.and_then(|shapes| geo::Geometry::<f64>::try_from(shapes).ok()?.bounding_rect());
        if let Some(bbox) = bounds.map(Bbox::from) {
            self.jump(bbox.centre(), None, Some(bbox));
        }
        self.announcement.set(format!(
            "The next search is totalled by {}",
            files.first().map(File::name).unwrap_or_default()
        ));
        self.next.zones.set(Some(info));
        self.zones_files.set(files);
    }
}
