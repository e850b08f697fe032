//! Answers worked out from finds whose places are known.
#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use geoloupe_core::{
    Coverage, EARTH_CIRCUMFERENCE_M, Feature, Filter, Finder, Properties, Report, Review, SetAside,
    Status,
    answer::{self, Inquiry},
    query::Vocabulary,
    question::Reading,
    summary,
};
use rstest::rstest;
use serde_json::json;

/// Metres east and north of a place at latitude 60°, where a degree east is half as long.
fn find(id: &str, category: &str, [x, y, width, height]: [f64; 4]) -> Feature {
    let degree = EARTH_CIRCUMFERENCE_M / 360.0;
    let at =
        |east: f64, north: f64| [10.0 + (x + east) * 2.0 / degree, 60.0 + (y + north) / degree];
    let ring = [at(0.0, 0.0), at(width, 0.0), at(width, height), at(0.0, height), at(0.0, 0.0)];
    let area_m2 = (category != "tree").then_some(width * height);
    serde_json::from_value(json!({
        "type": "Feature", "id": id,
        "geometry": { "type": "Point", "coordinates": at(width / 2.0, height / 2.0) },
        "outline": { "type": "Polygon", "coordinates": [ring] },
        "properties": Properties { area_m2, ..Properties::new(Finder::Builtin, category) },
    }))
    .unwrap()
}

fn street() -> Vec<Feature> {
    vec![
        find("villa", "building", [0.0, 0.0, 20.0, 10.0]),
        find("cottage", "building", [100.0, 0.0, 10.0, 10.0]),
        find("shed", "building", [100.0, 24.0, 3.0, 3.0]),
        find("south", "solar_panel", [1.0, 1.0, 8.0, 5.0]),
        find("north", "solar_panel", [10.0, 7.0, 5.0, 2.0]),
        find("field", "solar_panel", [114.0, 0.0, 10.0, 10.0]),
        find("pool", "swimming_pool", [100.0, 18.0, 8.0, 4.0]),
        find("close", "tree", [24.5, 0.0, 4.0, 4.0]),
        find("far", "tree", [0.0, 15.5, 4.0, 4.0]),
    ]
}

fn ask(query: &str, finds: &mut [Feature]) -> Report {
    let question = Reading::of(query, None, &Vocabulary::of_those(|_| true)).question;
    let sought = finds.iter().map(|find| find.properties.category.clone()).collect();
    let inquiry =
        Inquiry { question, sought, kwp_per_m2: 0.2, area_km2: Some(0.005), metres_per_pixel: 0.2 };
    let mut report = Report {
        status: Status::Complete,
        coverage: Coverage { share: 1.0, ..Coverage::default() },
        summary: "Found 9 things. A street.".to_owned(),
        inquiry: Some(Box::new(inquiry)),
        ..Report::default()
    };
    answer::apply(&mut report, finds);
    report
}

fn ids(finds: &[Feature], set_aside: Option<SetAside>) -> String {
    let finds = finds.iter().filter(|find| find.properties.set_aside == set_aside);
    finds.map(|find| find.id.as_str()).collect::<Vec<_>>().join(" ")
}

#[rstest]
#[case(
    "houses with solar",
    "villa",
    "1 of 3 buildings (33.3%) has solar panels: 50 m², about 10 kWp. The panels form 2 arrays. Power assumes 0.2 kWp"
)]
#[case("houses without solar", "cottage shed", "2 of 3 buildings (66.7%) have no solar panels.")]
#[case(
    "houses with a pool",
    "cottage",
    "1 of 3 buildings (33.3%) has swimming pools: 32 m². Each swimming pool counts for the nearest building within 20 m."
)]
#[case("houses with pools or panels", "villa cottage", "2 of 3 buildings")]
#[case(
    "what share of roofs over 50 m2 have solar",
    "villa",
    "1 of the 2 buildings that are larger than 50 m² (50%) has solar panels"
)]
#[case("panels on houses without a pool", "south north", "2 of 3 solar arrays")]
#[case("panels on houses with a pool", "", "0 of 3 solar arrays")]
#[case("houses with pools and panels", "", "0 of 3 buildings (0%)")]
#[case(
    "solar panels on roofs",
    "south north",
    "2 of 3 solar arrays (66.7%) are on buildings: 50 m², about 10 kWp."
)]
#[case(
    "solar panels on the ground",
    "field",
    "1 of 3 solar arrays (33.3%) is not on buildings: 100 m², about 20 kWp."
)]
#[case("trees within 5 m of buildings", "close", "1 of 2 trees (50%) is within 5 m of buildings.")]
#[case("buildings more than 50 m from other buildings", "villa", "1 of 3 buildings")]
#[case("solar panels over 7 kW", "south field", "2 of 3 solar arrays")]
#[case("roofs with over 9 kW of solar", "villa", "1 of 3 buildings")]
#[case("the biggest roof", "villa", "The largest of 3 buildings covers 200 m².")]
#[case(
    "the 2 smallest buildings",
    "cottage shed",
    "The 2 smallest of 3 buildings cover from 9 to 100 m² each, and 109 m² in all."
)]
#[case(
    "the largest roof without solar",
    "cottage",
    "The largest of the 2 buildings that have no solar panels covers 100 m²."
)]
#[case(
    "does the biggest building have solar?",
    "villa",
    "Yes, the largest of 3 buildings has solar panels: 50 m², about 10 kWp."
)]
#[case(
    "does the biggest building have a pool?",
    "",
    "No, the largest of 3 buildings is not one that has swimming pools."
)]
#[case(
    "how many of the 2 smallest houses have a pool?",
    "cottage",
    "1 of the 2 smallest of 3 buildings has swimming pools: 32 m²."
)]
#[case("is the largest car red?", "", "None can be ranked, since there are 0 vehicles.")]
#[case(
    "total solar panel area",
    "south north field",
    "Found 3 solar arrays: 150 m², about 30 kWp."
)]
#[case(
    "tree count per hectare",
    "close far",
    "Found 2 trees. That is 4 per hectare, or 400 per km², over the 0.5 ha searched."
)]
#[case("total tree area", "close far", "Found 2 trees. They have boxes rather than outlines")]
#[case(
    "percentage covered by buildings",
    "villa cottage shed",
    "Found 3 buildings: 309 m². They cover 6.2% of the 0.5 ha searched."
)]
#[case("pools", "pool", "Found 1 swimming pool.")]
fn a_question_picks_its_finds_and_leads_with_its_answer(
    #[case] query: &str,
    #[case] chosen: &str,
    #[case] start: &str,
) {
    let mut finds = street();
    let report = ask(query, &mut finds);
    assert_eq!(ids(&finds, None), chosen);
    assert!(
        report.summary.starts_with(start) && report.summary.ends_with(". A street."),
        "{}",
        report.summary
    );
}

#[test]
fn a_roof_sums_its_arrays_and_follows_their_reviews() {
    let mut finds = street();
    let mut report = ask("houses with solar", &mut finds);
    let roof = json!(finds[0].properties);
    assert_eq!(
        json!([roof["solar_panel_count"], roof["solar_panel_area_m2"], roof["kwp"]]),
        json!([2, 50.0, 10.0])
    );
    assert_eq!(ids(&finds, Some(SetAside::Related)), "south north");
    let total = json!([{ "zone": null, "category": "building", "count": 1, "area_m2": 200.0, "kwp": 10.0, "of": 3, "share": 0.333_333 }]);
    assert_eq!(json!(report.totals), total);

    for index in [3, 4] {
        finds[index].properties.review = Review::Rejected;
        answer::apply(&mut report, &mut finds);
        report.summary = summary::restated(
            &report,
            finds.iter().map(|find| &find.properties),
            &Filter::default(),
        );
    }
    assert_eq!(
        report.summary,
        "0 of 3 buildings (0%) have solar panels. This is after review: 2 rejected. A street."
    );
    assert_eq!(finds[0].properties.kwp, None);
}

#[test]
fn an_image_with_no_position_is_joined_by_its_pixel_boxes() {
    let unplaced = |(id, category, pixels): (&str, &str, [f64; 4])| {
        let properties =
            Properties { pixel_box: Some(pixels), ..Properties::new(Finder::Vision, category) };
        Feature { id: id.to_owned(), bbox: None, geometry: None, outline: None, properties }
    };
    let mut finds = [
        ("a", "house", [0.0, 0.0, 50.0, 50.0]),
        ("b", "house", [200.0, 0.0, 50.0, 50.0]),
        ("c", "solar_array", [210.0, 10.0, 10.0, 10.0]),
    ]
    .map(unplaced);
    ask("buildings with solar panels", &mut finds);
    assert_eq!(ids(&finds, None), "b");
}
