//! The report's map: the imagery under outlines that stay sharp in print.

use std::fmt::Write;

use geoloupe_core::{Feature, LonLat, Palette, Point, Properties, counted};
use geoloupe_imagery::jpeg_data_url;
use geoloupe_search::Scope;
use html_escape::encode_text;
use image::RgbaImage;

use crate::{Result, outlined::rings};

/// The drawing's width in its own units. A find of fewer than `LEAST_LENGTH` gets a dot as well.
const WIDTH: f64 = 1000.0;
const LEAST_LENGTH: f64 = 5.0;

pub(super) fn map(scope: &Scope, image: &RgbaImage, features: &[Feature]) -> Result<String> {
    let (grid, window) = (scope.source.grid(), scope.window);
    let height = WIDTH * f64::from(image.height()) / f64::from(image.width());
    let mut palette = Palette::default();
    let mut legend: Vec<(&Properties, &str, usize)> = Vec::new();
    let mut shapes = String::new();
    // Large things first, so that a panel lies over its roof.
    let mut features: Vec<_> = features.iter().collect();
    features.sort_by(|a, b| {
        b.properties.area_m2.unwrap_or(0.0).total_cmp(&a.properties.area_m2.unwrap_or(0.0))
    });
    for feature in features {
        let find = &feature.properties;
        let colour = palette.colour_of(find);
        match legend
            .iter_mut()
            .find(|(other, ..)| (other.change, &other.category) == (find.change, &find.category))
        {
            Some((.., count)) => *count += 1,
            None => legend.push((find, colour, 1)),
        }
        let on_map = |at: Point<_>| {
            [(at.x - window.x) / window.width * WIDTH, (at.y - window.y) / window.height * height]
        };
        let mut path = String::new();
        for ring in rings(grid, feature) {
            let corners: Vec<_> =
                ring.into_iter().map(on_map).map(|[x, y]| format!("{x:.1} {y:.1}")).collect();
            write!(path, "M{}Z", corners.join(" ")).ok();
        }
        write!(shapes, r#"<path d="{path}" color="{colour}"/>"#).ok();
        if let Some(bounds) = grid
            .bounds_of(feature)
            .filter(|bounds| bounds.width.max(bounds.height) / window.width * WIDTH < LEAST_LENGTH)
        {
            let [x, y] = on_map(bounds.centre());
            write!(shapes, r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{colour}"/>"#).ok();
        }
    }
    legend.sort_by_key(|(find, ..)| (find.change, find.category.clone()));
    let entry = |(find, colour, count): (&Properties, &str, usize)| {
        let change =
            find.change.map(|change| format!(", {}", change.adjective())).unwrap_or_default();
        let swatch = format!(
            r#"<svg viewBox="0 0 12 12"><circle cx="6" cy="6" r="5" fill="{colour}"/></svg>"#
        );
        format!("<li>{swatch}{}{change}</li>", encode_text(&counted(count, &find.category)))
    };
    Ok(format!(
        r#"<svg class="map" viewBox="0 0 {WIDTH} {height:.1}" role="img" aria-label="The searched area, with each find outlined"><image href="{}" width="{WIDTH}" height="{height:.1}"/><g class="finds">{shapes}</g>{}{}</svg><ul class="legend">{}</ul>"#,
        jpeg_data_url(image)?,
        scale_bar(scope, height).unwrap_or_default(),
        north_arrow(scope).unwrap_or_default(),
        legend.into_iter().map(entry).collect::<String>()
    ))
}

fn scale_bar(scope: &Scope, height: f64) -> Option<String> {
    let across = scope.window.width * scope.scale?.x;
    let power = 10_f64.powf((across / 5.0).log10().floor());
    let metres = [5.0, 2.0, 1.0]
        .map(|step| step * power)
        .into_iter()
        .find(|metres| *metres <= across / 5.0)?;
    let label =
        if metres < 1000.0 { format!("{metres} m") } else { format!("{} km", metres / 1000.0) };
    let length = metres / across * WIDTH;
    Some(format!(
        r#"<g class="aid" transform="translate(14 {:.0})"><rect width="{:.0}" height="36" rx="4"/><path d="M10 22v6h{length:.1}v-6"/><text x="10" y="17">{label}</text></g>"#,
        height - 50.0,
        length + 20.0
    ))
}

/// A grid's north is seldom quite true north.
fn north_arrow(scope: &Scope) -> Option<String> {
    let (grid, centre, scale) = (scope.source.grid(), scope.window.centre(), scope.scale?);
    let place = grid.place(centre)?;
    let north = grid.locate(LonLat::new(place.lon, place.lat + 1e-4))?;
    let degrees =
        ((north.x - centre.x) * scale.x).atan2((centre.y - north.y) * scale.y).to_degrees();
    Some(format!(
        r#"<g class="aid" transform="translate(964 36) rotate({degrees:.1})"><rect x="-22" y="-22" width="44" height="44" rx="22"/><path d="M0 16V0M-5 6 0 0l5 6"/><text y="-4" text-anchor="middle">N</text></g>"#
    ))
}
