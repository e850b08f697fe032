//! Files that are dropped, pasted or picked: imagery, areas and registers.

use geo::BoundingRect;
use geoloupe_core::{
    Bbox,
    api::{Placement, RegisterInfo, SourceInfo},
    listed, polygons, sidecar,
};
use gloo_net::http::Method;
use leptos::prelude::*;
use web_sys::{File, FileList};

use super::zones::read_zones;
use crate::{
    api::{self, Answer, escaped, problem},
    glue::{callback, text_of, upload},
    state::State,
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
            let mut unused: Vec<_> =
                files.iter().filter(|file| is_sidecar(file)).map(File::name).collect();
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
                    unused.retain(|other| !sidecar::belongs_to(other, &name));
                }
            }
            if !unused.is_empty() {
                self.warn_of(Some(&format!(
                    "not used, since no image has the same name: {}",
                    listed(&unused, "and")
                )));
            }
            Ok(())
        });
    }

    /// Several named polygons are zones, which are also the area.
    async fn take_area(self, file: File) -> Answer<()> {
        if let Ok(info) = read_zones(file.clone(), None).await
            && info.field.is_some()
            && info.zones["features"].as_array().is_some_and(|zones| zones.len() > 1)
        {
            self.next.area.set(None);
            self.use_zones(file, info);
            return Ok(());
        }
        let mut area: geojson::Geometry = api::post_file("/api/areas", file).await?;
        let members = area.foreign_members.take().unwrap_or_default();
        self.warn_of(members.get("warning").and_then(serde_json::Value::as_str));
        let bounds = polygons(&area).and_then(|shape| shape.bounding_rect());
        if let Some(bbox) = bounds.map(Bbox::from) {
            self.jump(bbox.centre(), None, Some(bbox));
        }
        self.next.area.set(Some(area));
        Ok(())
    }

    pub async fn take_register(self, file: File) -> Answer<()> {
        let route = format!("/api/registers?features=false&name={}", escaped(&file.name()));
        let register: RegisterInfo = api::post_file(&route, file).await?;
        self.warn_of(register.warning.as_deref());
        self.announcement.set(format!("The next search is compared with {}", register.name));
        self.next.register.set(Some(register));
        Ok(())
    }

    pub fn remove_register(self) {
        self.next.register.set(None);
        self.next.draft.write().known_within = None;
    }

    /// Adds to any warning of the files that came with this one.
    pub(super) fn warn_of(self, warning: Option<&str>) {
        let Some(warning) = warning else { return };
        let earlier = self
            .problem
            .get_untracked()
            .map(|earlier| earlier.detail.trim_end_matches('.').to_owned() + "; ");
        self.problem.set(Some(problem(earlier.unwrap_or_default() + warning)));
    }

    async fn take_image(self, files: Vec<File>) -> Answer<()> {
        self.map.uploading.set(Some(0.0));
        let answer = text_of(upload(
            "/api/sources",
            files,
            &callback(move |share| self.map.uploading.set(Some(share))),
        ))
        .await;
        self.map.uploading.set(None);
        self.show_source(api::parse(&answer)?).await
    }

    pub async fn place_image(self, id: &str, placement: Placement) -> Answer<()> {
        let open = self.open.search.get_untracked().filter(|search| search.source == id);
        self.show_source(
            api::send(Method::PATCH, &format!("/api/sources/{id}"), &placement).await?,
        )
        .await?;
        if let Some(search) = open {
            self.reopen(search.id);
        }
        Ok(())
    }

    pub async fn load_sources(self) -> Answer<()> {
        let sources: Vec<SourceInfo> = api::get("/api/sources").await?;
        if *self.map.sources.read_untracked() != sources {
            self.map.sources.set(sources);
        }
        Ok(())
    }

    pub async fn remove_image(self, id: String) -> Answer<()> {
        api::delete::<()>(&format!("/api/sources/{id}")).await?;
        self.map.chosen_source.set(None);
        self.map.sources.write().retain(|source| source.id != id);
        Ok(())
    }

    async fn show_source(self, source: SourceInfo) -> Answer<()> {
        self.load_sources().await?;
        Self::push_address(None);
        self.close_search();
        self.next.area.set(None);
        self.next.examples.set(Vec::new());
        self.announcement.set(format!("{} is on the map", source.name));
        self.visit(&source);
        self.map.chosen_source.set(Some(source.id));
        Ok(())
    }
}
