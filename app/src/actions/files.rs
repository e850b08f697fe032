//! Files that are dropped, pasted or picked: imagery, areas and registers.

use geo::BoundingRect;
use geoloupe_core::{Bbox, listed, polygons, sidecar};
use leptos::prelude::*;
use web_sys::{File, FileList};

use super::zones::read_zones;
use crate::{
    api::{self, Answer, problem},
    state::State,
};

const AREAS: [&str; 7] = ["geojson", "json", "kml", "kmz", "gpkg", "zip", "shp"];
const TABLES: [&str; 6] = ["csv", "tsv", "txt", "xlsx", "xls", "ods"];
const COMPANIONS: [&str; 5] = ["shx", "dbf", "cpg", "gpkg-wal", "gpkg-shm"];

fn extension(file: &File) -> String {
    file.name().rsplit('.').next().unwrap_or_default().to_lowercase()
}

fn is_in(list: &[&str], file: &File) -> bool {
    list.contains(&extension(file).as_str())
}

/// Whether it is nothing without another file.
fn is_companion(file: &File) -> bool {
    sidecar::is_name(&file.name()) || is_in(&COMPANIONS, file)
}

/// A file, and then those among `all` that go with it.
fn with_companions(file: &File, all: &[File]) -> Vec<File> {
    let name = file.name();
    let belongs = |other: &&File| match extension(file).as_str() {
        "vrt" => *other != file && !is_in(&AREAS, other) && !is_in(&TABLES, other),
        "shp" | "gpkg" => {
            is_companion(other) && sidecar::split(&other.name()).0 == sidecar::split(&name).0
        }
        _ => !is_in(&AREAS, file) && sidecar::belongs_to(&other.name(), &name),
    };
    [file].into_iter().chain(all.iter().filter(belongs)).cloned().collect()
}

pub fn files_in(list: Option<FileList>) -> Vec<File> {
    list.into_iter()
        .flat_map(|list| (0..list.length()).filter_map(move |index| list.get(index)))
        .collect()
}

impl State {
    /// One that fails does not stop the others.
    pub fn take_files(self, list: Option<FileList>) {
        let files = files_in(list);
        if files.is_empty() {
            return;
        }
        self.problem.set(None);
        self.attempt(async move {
            if files.iter().any(|file| is_in(&COMPANIONS, file)) && files.iter().all(is_companion) {
                return Err(problem("drop a Shapefile's files together with its .shp file"));
            }
            if files.iter().all(is_companion) {
                return Err(problem("drop the image together with its world file and .prj"));
            }
            let mut leading: Vec<_> = files.iter().filter(|file| !is_companion(file)).collect();
            // Showing an image clears the area, so images come first, and a mosaic before its sheets.
            leading.sort_by_key(|file| {
                (is_in(&AREAS, file) || is_in(&TABLES, file), extension(file) != "vrt")
            });
            let mut unused = files.clone();
            let mut faults = Vec::new();
            for file in leading {
                if !unused.contains(file) {
                    continue;
                }
                let group = with_companions(file, &files);
                unused.retain(|other| !group.contains(other));
                if let Err(fault) = self.take_group(file, group).await {
                    let is_named = files.len() == 1 || fault.detail.contains(&file.name());
                    faults.push(if is_named {
                        fault.detail
                    } else {
                        format!("{}: {}", file.name(), fault.detail)
                    });
                }
            }
            let unused: Vec<_> = unused.iter().map(File::name).collect();
            faults.extend((!unused.is_empty()).then(|| {
                format!("not used, since no image has the same name: {}", listed(&unused, "and"))
            }));
            for fault in &faults {
                self.warn_of(Some(fault));
            }
            Ok(())
        });
    }

    async fn take_group(self, first: &File, group: Vec<File>) -> Answer<()> {
        if is_in(&TABLES, first) {
            return self.take_register(group).await;
        }
        if !is_in(&AREAS, first) {
            return self.take_image(group).await;
        }
        let has_no_polygon =
            |fault: &geoloupe_core::api::Problem| fault.detail.contains("holds no polygon");
        // A GeoPackage may hold imagery, and be far larger than any area.
        if extension(first) == "gpkg" && first.size() > f64::from(32 << 20) {
            return self.take_image(group).await;
        }
        let Err(fault) = self.take_area(group.clone()).await else { return Ok(()) };
        if has_no_polygon(&fault) && self.take_register(group.clone()).await.is_ok() {
            return Ok(());
        }
        if extension(first) == "gpkg" && self.take_image(vec![first.clone()]).await.is_ok() {
            return Ok(());
        }
        Err(fault)
    }

    /// Several named polygons are zones, which are also the area.
    async fn take_area(self, files: Vec<File>) -> Answer<()> {
        if let Ok(info) = read_zones(&files, None).await
            && info.field.is_some()
            && info.zones["features"].as_array().is_some_and(|zones| zones.len() > 1)
        {
            self.next.area.set(None);
            self.use_zones(files, info);
            return Ok(());
        }
        let mut area: geojson::Geometry = api::post_files("/api/areas", &files).await?;
        let members = area.foreign_members.take().unwrap_or_default();
        self.warn_of(members.get("warning").and_then(serde_json::Value::as_str));
        let bounds = polygons(&area).and_then(|shape| shape.bounding_rect());
        if let Some(bbox) = bounds.map(Bbox::from) {
            self.jump(bbox.centre(), None, Some(bbox));
        }
        self.next.area.set(Some(area));
        Ok(())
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
}
