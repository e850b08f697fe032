//! The manual's commands work, and what it says of the code is true.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use tokio::process::Command;

use crate::support::{
    assert_has,
    binary::{Run, Sandbox},
    features, root,
    server::Server,
};

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root().join("README.md")])
        .collect()
}

/// The lines of a page's shell blocks, without their comments.
fn commands(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap().replace("\\\n", " ");
    let blocks =
        text.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines());
    blocks.map(|line| line.split(" #").next().unwrap().trim().replace('"', "'")).collect()
}

#[tokio::test]
async fn the_readmes_commands_run() {
    let sandbox = Sandbox::new();
    let mut ran = 0;
    for line in commands(&root().join("README.md")) {
        match line.split_once(' ').unwrap_or((&line, "")) {
            ("geoloupe", "serve") => {
                assert_eq!(Server::start(&sandbox, "").await.get("/health").await["status"], "ok");
            }
            ("geoloupe", rest) => {
                sandbox.run(rest).await.assert_succeeds("Found");
                assert!(sandbox.read(rest.rsplit(' ').next().unwrap()).lines().count() > 5);
                ran += 1;
            }
            // These build the program, which a test cannot do from within a build.
            ("cargo" | "rustup", _) => {}
            (script, _) => assert!(root().join(script).is_file(), "{script}"),
        }
    }
    assert!(ran > 0);
}

#[tokio::test]
async fn every_flag_in_the_manual_exists() {
    let sandbox = Sandbox::new();
    for line in pages().iter().flat_map(|page| commands(page)) {
        let Some(rest) = line.strip_prefix("geoloupe ") else { continue };
        let offered = sandbox.flags_of(rest.split(' ').next().unwrap()).await;
        for flag in rest.split(' ').filter(|word| word.starts_with("--")) {
            assert!(offered.contains_key(flag), "{flag} in: {line}");
        }
    }
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        heading
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric() && c != ' ', "")
            .trim()
            .replace(' ', "-")
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, part) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_part = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == part)
            };
            assert!(
                target.exists() && (part.is_empty() || has_part()),
                "{link} in {}",
                page.display()
            );
        }
    }
}

#[test]
fn crates_depend_only_as_the_architecture_page_says() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let crates = fs::read_dir(root().join("crates"))
        .unwrap()
        .map(|entry| format!("crates/{}", entry.unwrap().file_name().display()));
    for path in crates.chain(["app".to_owned()]) {
        let row = page.lines().find(|line| line.starts_with(&format!("| `{path}` |"))).unwrap();
        let mut said: Vec<_> = row
            .rsplit('|')
            .nth(1)
            .unwrap()
            .split([',', ' '])
            .filter(|name| !name.is_empty())
            .collect();
        said.sort_unstable();
        let manifest = fs::read_to_string(root().join(&path).join("Cargo.toml")).unwrap();
        let used: Vec<_> = manifest
            .lines()
            .filter_map(|line| line.strip_prefix("geoloupe-")?.split(['.', ' ']).next())
            .collect();
        assert_eq!(used, said, "{path}");
    }
}

#[tokio::test]
#[ignore = "needs curl, jq and Python"]
async fn the_examples_for_programs_run() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "--token secret").await;
    let run = async |program: &str, file: &str| {
        let mut command = Command::new(program);
        command.arg(root().join("docs/examples").join(file)).env("no_proxy", "127.0.0.1");
        Run::of(command.env("GEOLOUPE_URL", &server.url).env("GEOLOUPE_TOKEN", "secret")).await
    };
    let python = run("python3", "search.py").await;
    let curl = run("bash", "search.sh").await;
    let count = features(&python.json(0)).len();
    assert_has(&python.stderr, "a pool at [-");
    curl.assert_succeeds(&format!("Found {count} swimming pools"));
    assert_eq!(curl.stdout.lines().count(), count + 1);
}

#[tokio::test]
async fn the_openapi_document_is_whole() {
    let sandbox = Sandbox::new();
    let document = Server::start(&sandbox, "").await.get("/openapi.json").await;
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
    let mut ids = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for operation in methods.as_object().unwrap().values() {
            let parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
            let in_path = parameters.iter().filter(|parameter: &&Value| parameter["in"] == "path");
            assert_eq!(in_path.count(), path.matches('{').count(), "{path}");
            assert!(
                operation["summary"].is_string() && !ids.contains(&&operation["operationId"]),
                "{path}"
            );
            ids.push(&operation["operationId"]);
        }
    }
    assert!(document["components"]["schemas"]["SearchRequest"]["properties"]["like"].is_object());
}
