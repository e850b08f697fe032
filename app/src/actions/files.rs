//! Files that are dropped, pasted or picked: imagery and areas.

use geo::BoundingRect;
use geoloupe_core::{
    Bbox,
    api::{Placement, SourceInfo},
    polygons, sidecar,
};
use gloo_net::http::Method;
use leptos::prelude::*;
use web_sys::{File, FileList};

use crate::{
    api::{self, Answer, problem},
    glue::{callback, text_of, upload},
    state::{Register, State},
};

const AREAS: [&str; 6] = ["geojson", "json", "kml", "kmz", "gpkg", "zip"];
const TABLES: [&str; 3] = ["csv", "tsv", "txt"];
const SHAPEFILE_PARTS: [&str; 4] = ["shp", "shx", "dbf", "cpg"];

fn extension(file: &File) -> String {
    file.name().rsplit('.').next().unwrap_or_default().to_lowercase()
}

fn is_sidecar(file: &File) -> bool {
    sidecar::is_name(&file.name())
}

impl State {
    pub fn take_files(self, list: Option<FileList>) {
        let files: Vec<_> = list
            .into_iter()
            .flat_map(|list| (0..list.length()).filter_map(move |index| list.get(index)))
            .collect();
        if files.is_empty() {
            return;
        }
        self.problem.set(None);
        self.attempt(async move {
            if files.iter().any(|file| SHAPEFILE_PARTS.contains(&extension(file).as_str())) {
                return Err(problem("zip the Shapefile's files together, and drop the zip"));
            }
            if files.iter().all(is_sidecar) {
                return Err(problem("drop the image together with its world file and .prj"));
            }
            for file in files.iter().filter(|file| !is_sidecar(file)) {
                if AREAS.contains(&extension(file).as_str()) {
                    self.take_area(file.clone()).await?;
                } else if TABLES.contains(&extension(file).as_str()) {
                    self.take_register(file.clone()).await?;
                } else {
                    let name = file.name();
                    let sidecars =
                        files.iter().filter(|other| sidecar::belongs_to(&other.name(), &name));
                    self.take_image(sidecars.chain([file]).cloned().collect()).await?;
                }
            }
            Ok(())
        });
    }

    async fn take_area(self, file: File) -> Answer<()> {
        let mut area: geojson::Geometry = api::post_file("/api/areas", file).await?;
        self.warn_of(
            area.foreign_members.take().as_ref().and_then(|members| members.get("warning")),
        );
        let bounds = polygons(&area).and_then(|shape| shape.bounding_rect());
        if let Some(bbox) = bounds.map(Bbox::from) {
            self.jump(bbox.centre(), None, Some(bbox));
        }
        self.area.set(Some(area));
        Ok(())
    }

    pub async fn take_register(self, file: File) -> Answer<()> {
        let name = file.name();
        let records: serde_json::Value = api::post_file("/api/registers", file).await?;
        self.warn_of(records.get("warning"));
        self.announcement.set(format!("The next search is compared with {name}"));
        self.register.set(Some(Register { name, records: records.into() }));
        Ok(())
    }

    fn warn_of(self, warning: Option<&serde_json::Value>) {
        self.problem.set(warning.and_then(serde_json::Value::as_str).map(problem));
    }

    async fn take_image(self, files: Vec<File>) -> Answer<()> {
        self.uploading.set(Some(0.0));
        let answer = text_of(upload(
            "/api/sources",
            files,
            &callback(move |share| self.uploading.set(Some(share))),
        ))
        .await;
        self.uploading.set(None);
        self.show_source(api::parse(&answer)?).await
    }

    pub async fn place_image(self, id: &str, placement: Placement) -> Answer<()> {
        self.show_source(api::send(Method::PATCH, &format!("/api/sources/{id}"), &placement).await?)
            .await
    }

    pub async fn remove_image(self, id: String) -> Answer<()> {
        api::delete::<()>(&format!("/api/sources/{id}")).await?;
        self.chosen_source.set(None);
        self.sources.write().retain(|source| source.id != id);
        Ok(())
    }

    async fn show_source(self, source: SourceInfo) -> Answer<()> {
        self.sources.set(api::get("/api/sources").await?);
        Self::push_address(None);
        self.close_search();
        self.area.set(None);
        self.examples.set(Vec::new());
        self.announcement.set(format!("{} is on the map", source.name));
        self.visit(&source);
        self.chosen_source.set(Some(source.id));
        Ok(())
    }
}
