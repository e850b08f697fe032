//! What versions 0.1 and 0.2 offered. Later releases may add to the files in `released/`, and change none.

#[path = "released/exports.rs"]
mod exports;
#[path = "released/exports_0_2.rs"]
mod exports_0_2;

use std::{fs, path::Path};

use geoloupe_core::Event;
use reqwest::Method;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{assert_has, binary::Sandbox, features, root, server::Server};

fn released(name: &str) -> String {
    fs::read_to_string(root().join("tests/released").join(name)).unwrap()
}

/// Members may have been added.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(members)) => {
            for (name, then) in members {
                assert_holds(&now[name], then, &format!("{place}.{name}"));
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then, place));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// Whether a schema, or one that it is made of, has this member or allows this value.
fn offers(schema: &Value, name: &str) -> bool {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    let members = schema["properties"].as_object().into_iter().flatten();
    let mut inner = list("allOf").chain(list("oneOf")).chain(members.map(|(_, part)| part));
    !schema["properties"][name].is_null()
        || list("enum").any(|value| value == name)
        || inner.any(|part| offers(part, name))
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let to = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &to);
        } else {
            fs::copy(entry.path(), to).unwrap();
        }
    }
}

/// What a program written against the earlier OpenAPI document relies on.
fn assert_compatible(now: &Value, then: &Value, place: &str) {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let Some(members) = then.as_object() else { return assert_eq!(now, then, "{place}") };
    assert!(now.is_object(), "{place} is gone");
    if then["required"] != true {
        assert_eq!(list(&now["required"]), list(&then["required"]), "{place}.required");
    }
    for (name, then) in members {
        let now = &now[name];
        let place = format!("{place}.{name}");
        match (name.as_str(), then) {
            ("description" | "summary" | "version", Value::String(_)) => {}
            ("enum", Value::Array(values)) => {
                assert!(values.iter().all(|value| list(now).contains(value)), "{place}");
            }
            ("parameters", Value::Array(parameters)) => {
                let (same, added): (Vec<_>, Vec<_>) = list(now)
                    .into_iter()
                    .partition(|now| parameters.iter().any(|then| then["name"] == now["name"]));
                assert!(added.iter().all(|parameter| parameter["required"] != true), "{place}");
                assert_eq!(same.len(), parameters.len(), "{place}");
                same.iter()
                    .zip(parameters)
                    .for_each(|(now, then)| assert_compatible(now, then, &place));
            }
            (_, Value::Array(items)) => {
                for (index, then) in items.iter().enumerate() {
                    assert_compatible(&now[index], then, &place);
                }
            }
            _ => assert_compatible(now, then, &place),
        }
    }
}

#[rstest]
#[tokio::test]
async fn every_flag_and_variable_is_still_there(
    #[values("flags.txt", "flags-0.2.txt")] file: &str,
) {
    let sandbox = Sandbox::new();
    for block in released(file).split("\n\n") {
        let (command, names) = block.split_once('\n').unwrap();
        let offered = sandbox.flags_of(command).await;
        for name in names.split_whitespace() {
            let is_named = |fact: &String| fact.trim_start_matches("env: ") == name;
            assert!(
                offered.keys().chain(offered.values().flatten()).any(is_named),
                "{command} {name}"
            );
        }
    }
}

#[tokio::test]
async fn every_route_and_member_is_still_there() {
    let sandbox = Sandbox::new();
    let document = Server::start(&sandbox, "").await.get("/openapi.json").await;
    for line in released("routes.txt").lines() {
        let [method, path, ref names @ ..] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let operation = &document["paths"][path][method];
        assert!(operation.is_object(), "{line}");
        for name in names {
            assert_has(&operation["parameters"], &format!("\"name\":\"{name}\""));
        }
    }
    for line in released("members.txt").lines() {
        let (schema, names) = line.split_once(' ').unwrap();
        for name in names.split(' ') {
            assert!(offers(&document["components"]["schemas"][schema], name), "{schema} {name}");
        }
    }
}

#[tokio::test]
async fn every_flag_keeps_its_variable_and_its_default() {
    let sandbox = Sandbox::new();
    for command in ["serve", "search", "worker", "eval", "doctor"] {
        let offered = sandbox.flags_of(command).await;
        for line in released("arguments.txt").lines().filter(|line| line.starts_with(command)) {
            let mut facts = line[command.len() + 1..].split(" | ");
            let now =
                offered.get(facts.next().unwrap()).unwrap_or_else(|| panic!("{line} is gone"));
            assert!(facts.all(|fact| now.iter().any(|now| now == fact)), "{line}: {now:?}");
            let takes_value = now.iter().any(|fact| fact == "takes a value");
            assert_eq!(takes_value, line.contains("takes a value"), "{line}");
        }
    }
}

#[rstest]
#[tokio::test]
async fn the_openapi_document_has_only_grown(
    #[values("openapi.json", "openapi-0.2.json")] file: &str,
) {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "").await;
    let then = serde_json::from_str(&released(file)).unwrap();
    assert_compatible(&server.get("/openapi.json").await, &then, "openapi");
    // The help states this default in words, so only a request shows the real one.
    let request = json!({ "query": "pools", "source": "sample" });
    assert_eq!(server.send(Method::POST, "/estimates", &request).await.1["max_calls"], 20);
}

#[test]
fn every_event_keeps_its_members() {
    let events: Value = serde_json::from_str(&released("events.json")).unwrap();
    for (name, then) in events.as_object().unwrap() {
        let (written, now) = Event::from_wire(name, &then.to_string()).unwrap().to_wire().unwrap();
        assert_eq!(written, *name);
        assert_holds(&now, then, name);
    }
}

#[tokio::test]
async fn a_result_keeps_its_properties_and_columns() {
    let sandbox = Sandbox::new();
    let line = "search pools --imagery sample";
    let result = sandbox.run(line).await.json(0);
    let properties = &features(&result)[0]["properties"];
    for name in ["name", "description", "category", "reasoning", "source", "review"] {
        assert!(properties[name].is_string(), "{name}");
    }
    assert!(["confidence", "pass", "area_m2"].iter().all(|name| properties[name].is_number()));
    let table = sandbox.run(&format!("{line} --format csv")).await.stdout;
    assert!(table.starts_with(released("columns.csv").trim_end()), "{table}");
}

#[rstest]
#[tokio::test]
async fn a_released_data_folder_opens_whole(#[values("data-1", "data-2")] folder: &str) {
    let sandbox = Sandbox::new();
    copy(&root().join("tests/released").join(folder), &sandbox.path("data"));
    let server = Server::start(&sandbox, "").await;
    let answers: Value = serde_json::from_str(&released(&format!("{folder}.json"))).unwrap();
    for (route, then) in answers.as_object().unwrap() {
        assert_holds(&server.get(route).await, then, route);
    }
    for search in answers["/searches"].as_array().unwrap() {
        let route = format!("/searches/{}", search["id"].as_str().unwrap());
        assert_eq!(
            server.events_until(&route, 0, "done").await.last().unwrap().2["status"],
            search["status"]
        );
        let feature = server.get(&format!("{route}/features")).await[0]["id"].clone();
        assert!(
            !server
                .bytes(&format!("{route}/features/{}/thumbnail", feature.as_str().unwrap()))
                .await
                .is_empty()
        );
    }
}

/// It holds an upload that was placed wider than the world, a search from before its image was
/// placed, and a search that was stopped after 3 of 15 cells of 100 m.
#[tokio::test]
async fn what_format_1_could_get_wrong_is_mended() {
    let sandbox = Sandbox::new();
    copy(&root().join("tests/released/data-1-flawed"), &sandbox.path("data"));
    let server = Server::start(&sandbox, "").await;
    let sources = server.get("/sources").await;
    let too_wide = sources.as_array().unwrap().iter().find(|source| source["name"] == "shot.png");
    let route = format!("/sources/{}", too_wide.unwrap()["id"].as_str().unwrap());
    let closer = json!({ "view": { "centre": [130.803_479, 32.816_267], "zoom": 19 } });
    assert_eq!(server.send(Method::PATCH, &route, &closer).await.0, 200);

    let searches = server.get("/searches").await;
    let [stopped, stranded] =
        [0, 1].map(|index| format!("/searches/{}", searches[index]["id"].as_str().unwrap()));
    let boats = server.get(&format!("{stranded}/features")).await;
    assert_eq!(boats[0]["geometry"]["coordinates"], json!([2.2945, 48.8584]));
    assert_eq!(boats[1]["properties"]["review"], "rejected");

    // Its other cells would be searched by other nets, so it keeps its finds and says why.
    server.send(Method::POST, &format!("{stopped}/resume"), &Value::Null).await;
    assert_has(&server.get(&format!("{stopped}?wait=300")).await["warnings"], "the weights");
    assert_eq!(features(&server.get(&format!("{stopped}/export")).await).len(), 4);
    let (status, refusal) =
        server.send(Method::POST, &format!("{stopped}/rerank"), &json!({})).await;
    assert_eq!(status, 422, "{refusal}");
    assert_eq!(features(&server.get(&format!("{stopped}/export")).await).len(), 4);
}
