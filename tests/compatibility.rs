//! What version 0.1 offered. Later releases may add to the files in `released/`, and change none.

use std::{fs, path::Path};

use serde_json::Value;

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
    let mut inner = list("allOf").chain(list("oneOf")).chain(members.map(|(_, own)| own));
    !schema["properties"][name].is_null()
        || list("enum").any(|value| value == name)
        || inner.any(|own| offers(own, name))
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

#[tokio::test]
async fn every_flag_and_variable_is_still_there() {
    let sandbox = Sandbox::new();
    for block in released("flags.txt").split("\n\n") {
        let (command, names) = block.split_once('\n').unwrap();
        let offered = sandbox.flags_of(command).await;
        for name in names.split_whitespace() {
            assert!(offered.iter().any(|own| own == name), "{command} {name}");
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
async fn a_result_keeps_its_properties_and_columns() {
    let (sandbox, line) = (Sandbox::new(), "search pools --imagery sample");
    let result = sandbox.run(line).await.json(0);
    let properties = &features(&result)[0]["properties"];
    for name in ["name", "description", "category", "reasoning", "source", "review"] {
        assert!(properties[name].is_string(), "{name}");
    }
    assert!(["confidence", "pass", "area_m2"].iter().all(|name| properties[name].is_number()));
    let table = sandbox.run(&format!("{line} --format csv")).await.stdout;
    assert!(table.starts_with(released("columns.csv").trim_end()), "{table}");
}

#[tokio::test]
async fn a_data_folder_of_format_1_opens_whole() {
    let sandbox = Sandbox::new();
    copy(&root().join("tests/released/data-1"), &sandbox.path("data"));
    let server = Server::start(&sandbox, "").await;
    let answers: Value = serde_json::from_str(&released("data-1.json")).unwrap();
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
