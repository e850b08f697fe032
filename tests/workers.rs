//! Many machines, with a real NATS server on loopback.

use std::{fs, net::TcpListener, process::Stdio};

use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::support::{
    assert_has,
    binary::{Run, Sandbox},
    cells::{CELLS, SEARCH, mend, model, unbroken, write_scene},
    dead_address, features, nets,
    server::Server,
    until,
};

struct Nats {
    port: u16,
    process: Child,
}

impl Nats {
    async fn start(sandbox: &Sandbox, flags: &str) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        Self::on(sandbox, port, flags).await
    }

    async fn on(sandbox: &Sandbox, port: u16, flags: &str) -> Self {
        let line = format!("-js -a 127.0.0.1 -p {port} -sd nats {flags}");
        let mut command = Command::new("nats-server");
        command.args(line.split_whitespace()).current_dir(sandbox.path("")).stderr(Stdio::null());
        let process = command.kill_on_drop(true).spawn().unwrap();
        until(|| std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
        Self { port, process }
    }

    fn flag(&self) -> String {
        format!("--nats nats://127.0.0.1:{}", self.port)
    }
}

/// Its log is `NAME.log`.
async fn worker(sandbox: &Sandbox, name: &str, flags: &str) -> Child {
    let log = fs::File::create(sandbox.path(&format!("{name}.log"))).unwrap();
    let mut command = sandbox.command(&format!("worker --name {name} {flags}"));
    let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
    let line = BufReader::new(process.stdout.take().unwrap()).lines().next_line().await.unwrap();
    assert!(line.is_some(), "{}", sandbox.read(&format!("{name}.log")));
    process
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_killed_workers_cell_goes_to_another() {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    let expected = unbroken(&sandbox).await;
    let nats = Nats::start(&sandbox, "").await;
    let (sound, _) = model(usize::MAX, false).await;
    let (hanging, _) = model(2, true).await;
    let flags = format!("{} --imagery scene.tif", nats.flag());
    let mut doomed = worker(&sandbox, "doomed", &format!("{flags} {}", hanging.flags())).await;
    let line = format!("{SEARCH} {} {}", nats.flag(), sound.flags());
    let (run, _other) = tokio::join!(sandbox.run(&line), async {
        until(|| hanging.calls().len() == 2).await;
        let other = worker(&sandbox, "other", &format!("{flags} {}", sound.flags())).await;
        until(|| !sound.calls().is_empty()).await;
        doomed.kill().await.unwrap();
        other
    });
    let result = run.json(0);
    assert_eq!(result["features"], expected);
    assert_eq!(result["search"]["calls"], sound.calls().len() + 2);
}

#[rstest::rstest]
#[case::with_its_store(false)]
#[case::having_lost_it(true)]
#[tokio::test]
#[ignore = "needs nats-server"]
async fn the_broker_may_restart_while_a_worker_dies(#[case] loses_store: bool) {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    let expected = unbroken(&sandbox).await;
    let mut nats = Nats::start(&sandbox, "").await;
    let (model, limit) = model(5, true).await;
    let flags = format!("{} {}", nats.flag(), model.flags());
    let with_imagery = format!("{flags} --imagery scene.tif");
    let mut first = worker(&sandbox, "first", &with_imagery).await;
    let line = format!("{SEARCH} {flags}");
    let (run, _both) = tokio::join!(sandbox.run(&line), async {
        until(|| model.calls().len() == 5).await;
        nats.process.kill().await.unwrap();
        first.kill().await.unwrap();
        if loses_store {
            fs::remove_dir_all(sandbox.path("nats")).unwrap();
        }
        mend(&limit);
        let nats = Nats::on(&sandbox, nats.port, "").await;
        (worker(&sandbox, "second", &with_imagery).await, nats)
    });
    assert_eq!(run.json(0)["features"], expected);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn workers_outlive_the_broker_and_give_a_server_the_same_features_as_one_machine() {
    let sandbox = Sandbox::new();
    let alone =
        sandbox.run("search 'pools and trees' --imagery sample --cell-size 90").await.json(0);
    let mut nats = Nats::start(&sandbox, "").await;
    let _workers =
        [worker(&sandbox, "a", &nats.flag()).await, worker(&sandbox, "b", &nats.flag()).await];
    let server = Server::start(&sandbox, &format!("--cell-size 90 {}", nats.flag())).await;
    let route = server.begin(&json!({ "query": "pools and trees", "source": "sample" })).await;
    server.events_until(&route, 0, "feature").await;
    nats.process.kill().await.unwrap();
    let _nats = Nats::on(&sandbox, nats.port, "").await;

    assert_eq!(server.get(&format!("{route}?wait=300")).await["status"], "complete");
    assert!(features(&alone).len() > 50);
    assert_eq!(server.get(&format!("{route}/export")).await["features"], alone["features"]);
    for log in ["a.log", "b.log"] {
        assert_has(&sandbox.read(log), "a cell ended");
    }
}

#[rstest::rstest]
#[case("", "does not have the imagery scene.tif")]
#[case("--imagery other.tif", "its imagery differs from scene.tif")]
#[case("--imagery scene.tif --weights own.json", "it has other weights")]
#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_worker_that_would_answer_differently_says_so(#[case] flags: &str, #[case] cause: &str) {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    write_scene(&sandbox, "other.tif", 9);
    let net = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/detector/weights/tree.onnx");
    let heads = json!([{ "category": "tree", "kind": "centres" }]);
    sandbox.write(
        "own.json",
        json!({ "nets": [{ "file": net, "gsd_m": 0.5, "heads": heads }] }).to_string(),
    );
    let nats = Nats::start(&sandbox, "").await;
    let _worker = worker(&sandbox, "odd", &format!("{} {flags}", nats.flag())).await;
    let line = format!("search trees --imagery scene.tif --cell-size 100 {}", nats.flag());
    let run = sandbox.run(&line).await;
    run.assert_fails(1, cause);
    assert_has(&run.stderr, "The worker odd cannot help");
    assert_has(&sandbox.read("odd.log"), cause);
}

#[tokio::test]
#[ignore = "needs nats-server and openssl"]
async fn a_password_and_tls_are_used_and_no_job_holds_a_key() {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    let line = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=nats \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    let made = Run::of(
        Command::new("openssl").args(line.split_whitespace()).current_dir(sandbox.path("")),
    )
    .await;
    assert_eq!(made.code, 0, "{}", made.stderr);
    let flags = "--tls --tlscert cert.pem --tlskey key.pem --user me --pass p@ss -V -l trace.log";
    let nats = Nats::start(&sandbox, flags).await;
    let (model, _) = model(usize::MAX, false).await;
    let signed = |password| {
        format!(
            "--nats tls://me:{password}@127.0.0.1:{} --nats-ca cert.pem {}",
            nats.port,
            model.flags()
        )
    };

    let refused = sandbox.run(&format!("worker {}", signed("SECRET"))).await;
    refused.assert_fails(1, "authorization");
    assert!(!refused.stderr.contains("SECRET"));
    let _worker =
        worker(&sandbox, "own", &format!("{} --imagery scene.tif", signed("p%40ss"))).await;
    let mut search = sandbox.command(&format!("{SEARCH} {}", signed("p%40ss")));
    let result = Run::of(search.env("GEOLOUPE_API_KEY", "sk-SECRET")).await.json(0);
    assert_eq!(features(&result).len(), CELLS);
    let trace = sandbox.read("trace.log");
    assert_has(&trace, "fingerprint");
    assert!(!trace.contains("sk-SECRET") && !trace.contains(&model.url));
}

#[tokio::test]
async fn a_broker_that_is_absent_or_out_of_reach_is_named() {
    let sandbox = Sandbox::new();
    sandbox.run("worker").await.assert_fails(2, "give --nats URL");
    sandbox.run("worker --nats nats://queue.invalid").await.assert_fails(2, "--offline");
    let (_socket, address) = dead_address();
    let run = sandbox.run(&format!("worker --nats nats://{address}")).await;
    run.assert_fails(1, "cannot connect to the NATS server");
}

#[tokio::test]
#[ignore = "needs nats-server and the nets"]
async fn a_worker_finds_by_words_what_one_machine_does_on_an_account_with_limits() {
    let sandbox = Sandbox::new();
    // As hosted accounts are set up.
    let account = "jetstream { max_file: 1GB, max_bytes_required: true }, users: [{ user: u }]";
    sandbox.write("nats.conf", format!("accounts {{ A {{ {account} }} }}\nno_auth_user: u"));
    let nats = Nats::start(&sandbox, "-c nats.conf").await;
    let _worker = worker(&sandbox, "a", &format!("{} {}", nats.flag(), nets::flags())).await;
    let line = format!(
        "search pools --analyst text --imagery sample --bbox -29.9999,34.9992,-29.9991,34.9996 --cell-size 50 {}",
        nets::flags()
    );
    let alone = sandbox.run(&line).await.json(0);
    let shared = sandbox.run(&format!("{line} {}", nats.flag())).await.json(0);
    assert!(features(&alone).len() >= 3);
    assert_eq!(shared["features"], alone["features"]);
    assert_has(&sandbox.read("a.log"), "cell");
}
