//! The map, kept in step with the state.

use std::{collections::HashMap, time::Duration};

use geo::{Coord, MapCoords, MultiPolygon};
use geojson::Geometry;
use geoloupe_core::{
    LonLat, Point, Review,
    api::{SourceInfo, stage},
    polygons,
};
use leptos::{html, prelude::*};
use serde_json::json;

use super::card::Card;
use crate::{
    actions::circle,
    api::problem,
    glue::{MapView, callback},
    model::{Item, drawing, shapes, sources, zones},
    state::{State, Tool},
};

#[component]
pub fn Map() -> impl IntoView {
    let state = State::get();
    let container = NodeRef::<html::Div>::new();
    Effect::new(move |_| {
        let report = callback(move |json: String| {
            drop(serde_json::from_str(&json).map(|event| state.on_map_event(event)));
        });
        match MapView::new(&*container.get()?, &report) {
            Ok(map) => state.map.canvas.set(Some(map)),
            Err(_) => state.problem.set(Some(problem("this browser cannot draw the map, which needs WebGL 2. Turn on hardware acceleration, or use another browser"))),
        }
        state.attempt(async move {
            state.start().await?;
            document().body().map(|body| body.set_attribute("data-ready", ""));
            Ok(())
        });
        Some(())
    });
    let draw = move |paint: fn(State, &MapView)| {
        Effect::new(move |_| state.map.canvas.get().map(|map| paint(state, &map)))
    };
    draw(imagery);
    draw(sketch);
    draw(selection);
    draw(looks);
    draw(zone_shapes);
    draw(swipe);
    draw(shape_editing);
    draw(coverage);
    draw(|state, map| map.show_finds(!state.map.hides_finds.get(), state.map.outlines.get()));
    draw(|state, map| {
        let tool = state.map.tool.get();
        let drags = matches!(tool, Tool::Rectangle | Tool::Example | Tool::Lasso);
        map.set_drawing(tool != Tool::Select, drags || (tool == Tool::Add && state.can_outline()));
    });
    let drawn = StoredValue::new(HashMap::new());
    let draw_finds = move || {
        state.with_map(|map| {
            drawn.update_value(|drawn| {
                *drawn = untrack(|| finds(state, map, std::mem::take(drawn)));
            });
        });
    };
    Effect::new(move |_| {
        state.map.canvas.track();
        state.open.search_id.track();
        state.layers.track();
        state.open.shown.with(|_| ());
        // After the next frame, so that the list never waits for the map.
        request_animation_frame(move || set_timeout(draw_finds, Duration::ZERO));
    });
    view! {
        <div class="map" class:staged=move || state.is_on_stage() node_ref=container></div>
        <Card />
    }
}

fn imagery(state: State, map: &MapView) {
    let all = state.map.sources.read();
    let source = state.map.source.get();
    let is_beneath = |other: &&SourceInfo| {
        other.id == sources::WORLD && !state.is_on_stage() && source.as_ref() != Some(other)
    };
    let layer =
        |source: &SourceInfo| json!({ "source": source, "bounds": sources::extent(source) });
    map.set_imagery(
        &json!(
            all.iter().find(is_beneath).into_iter().chain(&source).map(layer).collect::<Vec<_>>()
        )
        .to_string(),
    );
}

/// The area to search, or as much of it as is drawn; the examples; and the pin.
fn sketch(state: State, map: &MapView) {
    let mut corners = state.map.sketch.get();
    let clicked: Vec<_> = corners
        .iter()
        .map(|corner| drawing::geometry(&geo::Point::new(corner.lon, corner.lat)))
        .collect();
    match (corners.first().copied(), state.map.tool.get()) {
        (Some(first), Tool::Rectangle | Tool::Example | Tool::Add) => {
            corners = drawing::rectangle(first, state.map.pointer.get().unwrap_or(first));
        }
        (Some(_), _) => corners.extend(state.map.pointer.get()),
        (None, _) => {}
    }
    let shape = if corners.is_empty() {
        state.next.area.get().filter(|_| !state.is_on_stage())
    } else {
        Some(drawing::geometry(drawing::polygon(&corners).exterior()))
    };
    let pin = state.map.pin.get().filter(|_| state.open.selected.read().is_none());
    let pin = pin.map(|pin| circle(pin.at, pin.radius_m, 48));
    let marks =
        state.next.examples.get().into_iter().map(|example| example.corners().to_vec()).chain(pin);
    let marks = marks.map(|corners| drawing::geometry(&drawing::polygon(&corners)));
    let shapes = shape.into_iter().chain(clicked).chain(marks).chain(missed(state));
    map.set_overlay(
        "area",
        &drawing::collection(shapes.map(|shape| drawing::tagged(&shape, "area"))),
    );
}

/// The clicks on a missed object, and its outline so far.
fn missed(state: State) -> Vec<Geometry> {
    let is_on_stage = state.is_on_stage();
    let on_map = move |Coord { x, y }| {
        let staged = LonLat::from_mercator(stage::place(Point::new(x, y)));
        if is_on_stage { Coord { x: staged.lon, y: staged.lat } } else { Coord { x, y } }
    };
    let marks = state.map.marks.get();
    let clicks = marks.inside.into_iter().chain(marks.outside);
    let clicks = clicks.map(|at| drawing::geometry(&geo::Point::from(on_map(at.into()))));
    let outline = state.map.outlined.read().as_ref().and_then(|one| polygons(&one.outline));
    clicks.chain(outline.map(|shape| drawing::geometry(&shape.map_coords(on_map)))).collect()
}

fn selection(state: State, map: &MapView) {
    let selected = state.selection().filter(|_| state.map.tool.get() != Tool::Reshape);
    let outlines =
        selected.into_iter().chain(state.picked_items()).filter_map(|item| drawing::outline(&item));
    map.set_overlay(
        "selected",
        &drawing::collection(outlines.map(|outline| drawing::tagged(&outline, "selected"))),
    );
}

fn shape_editing(state: State, map: &MapView) {
    let ring = || shapes::main_ring(polygons(untrack(|| state.selection())?.outline.as_ref()?)?);
    match state.map.tool.get() {
        Tool::Reshape => {
            map.edit_shape("select", &json!(ring().as_ref().map(drawing::geometry)).to_string());
        }
        Tool::Draw => map.edit_shape("polygon", ""),
        Tool::Split => map.edit_shape("linestring", ""),
        _ => map.edit_shape("", ""),
    }
}

/// It waits for the search to end, when the offset between the dates is known.
fn swipe(state: State, map: &MapView) {
    let search =
        state.open.search_id.get().filter(|_| state.has_two_dates() && !state.is_running());
    let tiles =
        search.map(|id| format!("/api/searches/{id}/before/{{z}}/{{x}}/{{y}}")).unwrap_or_default();
    let max_zoom = state.map.source.read().as_ref().map_or(20, |source| source.max_zoom);
    map.set_swipe(&tiles, max_zoom, state.map.swipe.get());
}

fn coverage(state: State, map: &MapView) {
    let boxes = state
        .coverage()
        .into_iter()
        .map(|bbox| drawing::geometry(&drawing::polygon(&bbox.corners())));
    map.set_overlay(
        "coverage",
        &drawing::collection(boxes.map(|shape| drawing::tagged(&shape, "coverage"))),
    );
}

/// Those of the open search, or else those of the next.
fn zone_shapes(state: State, map: &MapView) {
    let drawn = if let Some((shapes, field)) = &*state.open.zones.read() {
        let shade = |measure| {
            let search = state.open.search.read();
            Some(zones::shaded(
                shapes,
                field,
                &zones::values(&search.as_ref()?.report.totals, measure),
            ))
        };
        state
            .open
            .zone_shading
            .get()
            .and_then(shade)
            .unwrap_or_else(|| zones::shaded(shapes, field, &HashMap::new()))
    } else {
        state
            .next
            .zones
            .read()
            .as_ref()
            .map_or_else(|| drawing::collection([]), |info| info.zones.to_string())
    };
    map.set_overlay("zones", &drawn);
}

fn looks(state: State, map: &MapView) {
    let progress = state.open.progress.read();
    let area = state.open.searched_area.read().as_ref().and_then(polygons);
    map.set_overlay("regions", &drawing::regions(&progress, state.is_running()));
    let search = state.open.search.read();
    let search = search.as_ref().filter(|_| state.map.shading.get());
    let seen = search.and_then(|search| drawing::seen(search, &progress, area.as_ref()));
    let overlay = |name, shape: Option<MultiPolygon>| {
        let tagged = shape.map(|shape| drawing::tagged(&drawing::geometry(&shape), name));
        map.set_overlay(name, &drawing::collection(tagged));
    };
    overlay("unseen", seen.as_ref().map(|(seen, lon)| drawing::rest_of_world(seen, *lon)));
    // It lies under the imagery, and so shows only where that has no data.
    overlay("no-data", seen.map(|(seen, _)| seen));
}

/// Sends only what differs from what is drawn, and gives what is drawn now, by version.
fn finds(
    state: State,
    map: &MapView,
    mut drawn: HashMap<usize, (String, Item)>,
) -> HashMap<usize, (String, Item)> {
    let open = state.open.search_id.get().unwrap_or_default();
    let shown = state.open.shown.read();
    let layers = state.layers.read();
    let others = layers.iter().filter(|layer| layer.id != open);
    let others = others.flat_map(|layer| layer.finds.values().map(|item| (&layer.id, item)));
    let others = others.filter(|(_, item)| item.properties.review != Review::Rejected);
    let mut now = HashMap::with_capacity(drawn.len());
    let mut changed = Vec::new();
    for (search, item) in shown.iter().map(|item| (&open, item)).chain(others) {
        let entry = drawn.remove(&item.version()).unwrap_or_else(|| {
            let key = format!("{search}/{}", item.id);
            changed.push((key.clone(), item));
            (key, item.clone())
        });
        now.insert(item.version(), entry);
    }
    let mut gone: HashMap<_, _> = drawn.into_values().collect();
    let mut added = Vec::new();
    let mut reviewed = Vec::new();
    for (key, item) in changed {
        if gone.get(&key).is_some_and(|before| drawing::are_alike_but_for_review(before, item)) {
            gone.remove(&key);
            reviewed.push((key, item.properties.review));
        } else {
            added.push(drawing::find(&key, state.colour_of(&item.properties), item));
        }
    }
    if !(added.is_empty() && gone.is_empty() && reviewed.is_empty()) {
        map.update_finds(&format!(
            r#"{{"remove":{},"add":[{}],"reviewed":{}}}"#,
            json!(gone.keys().collect::<Vec<_>>()),
            added.join(","),
            serde_json::to_string(&reviewed).unwrap_or_default()
        ));
    }
    now
}
