//! What changed between the sample town's two dates.

use geoloupe_imagery::{Planted, Town};
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    column, features,
    model::{Model, reply, says},
    numbers,
    server::Server,
    town::{BLOCK, hits},
};

const DATES: &str = "--imagery sample --before sample-before";

fn count(result: &Value, change: &str) -> usize {
    features(result).iter().filter(|find| find["properties"]["change"] == change).count()
}

#[rstest]
#[case("pools", "swimming_pool")]
#[case("solar panels", "solar_panel")]
#[tokio::test]
async fn only_what_the_earlier_town_lacks_is_new(#[case] things: &str, #[case] category: &str) {
    let result = Sandbox::new().run(&format!("search 'new {things}' {DATES}")).await.json(0);
    let (town, earlier) = (Town::at(Town::HOME), Town::at(Town::HOME).earlier());
    let was_there = |thing: &Planted| {
        let is_same =
            |old: &Planted| old.category == category && thing.bounds().holds(old.bounds().centre());
        earlier.planted().iter().any(is_same)
    };
    let of_kind = town.planted().iter().filter(|thing| thing.category == category);
    let (hits, _) = hits(&town, category, &result);
    let outcomes: Vec<_> = of_kind.map(was_there).zip(hits).collect();
    assert!(outcomes.iter().all(|(was_there, hits)| !was_there || *hits == 0), "{outcomes:?}");
    let new = outcomes.iter().filter(|(was_there, _)| !was_there);
    assert!(
        new.clone().filter(|(_, hits)| *hits > 0).count() * 5 >= new.count() * 4,
        "{outcomes:?}"
    );
    assert!(count(&result, "new") > 1 && count(&result, "new") == features(&result).len());
    let offset: [f64; 2] = numbers(&result["search"]["before"]["offset_m"]);
    assert!((offset[0].hypot(offset[1]) - 1.66).abs() < 0.4, "{offset:?}");
}

#[tokio::test]
async fn nothing_changes_between_a_date_and_itself() {
    let result =
        Sandbox::new().run(&format!("search buildings {BLOCK} --before sample")).await.json(0);
    assert!(count(&result, "same") > 3);
    assert_eq!(count(&result, "same"), features(&result).len());
}

#[tokio::test]
async fn a_word_of_change_asks_for_the_second_date() {
    Sandbox::new().run("search 'new pools' --imagery sample").await.assert_fails(2, "--before");
}

#[tokio::test]
async fn totals_exports_and_thumbnails_carry_the_change() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "").await;
    let request = json!({ "query": "pools", "source": "sample", "before": "sample-before" });
    let (route, result) = server.search(&request).await;
    assert!(count(&result, "new") > 0 && count(&result, "same") > 0);
    assert_eq!(result["search"]["totals"][0]["change"]["new"], count(&result, "new"));
    let new = server.get(&format!("{route}/export?change=new")).await;
    assert_eq!(column(&new, "change"), json!(vec!["new"; count(&result, "new")]));
    let table = server.bytes(&format!("{route}/export?format=csv")).await;
    assert_has(String::from_utf8(table).unwrap().lines().next().unwrap(), "change");
    let thumbnail =
        format!("{route}/features/{}/thumbnail", features(&new)[0]["id"].as_str().unwrap());
    assert_ne!(
        server.bytes(&thumbnail).await,
        server.bytes(&format!("{thumbnail}?before=true")).await
    );
}

#[rstest]
#[tokio::test]
async fn a_model_that_sees_both_dates_has_the_last_word(#[values(true, false)] confirms: bool) {
    let model = Model::new(move |call| {
        let is_picked =
            call.prompt.contains("contact sheet") || (confirms && call.prompt.contains("pairs of"));
        let marks: Vec<_> = (1..=if call.prompt.contains("pairs of") { 2 } else { 17 }).collect();
        let all =
            json!({ "name": "Pool", "category": "swimming_pool", "marks": marks, "boxes": [] });
        says(&reply(is_picked.then_some(all).as_slice(), &[]))
    })
    .await;
    let line = format!("search pools {DATES} --analyst hybrid {}", model.flags());
    let run = Sandbox::new().run(&line).await;
    let result: Value = serde_json::from_str(&run.stdout).unwrap();
    assert!(model.calls().iter().any(|call| call.prompt.contains("pairs of")));
    assert_eq!(count(&result, "new") > 0, confirms, "{}", result["search"]);
    assert_eq!(result["search"]["calls"], model.calls().len());
}
