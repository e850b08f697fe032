//! Running the binary in a folder of its own, offline and with no key.

use std::{collections::HashMap, fs, path::PathBuf, process::Stdio};

use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;

pub struct Sandbox(TempDir);

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split at spaces, except between single quotes.
    pub fn command(&self, line: &str) -> Command {
        let words = line.split('\'').enumerate().flat_map(|(index, part)| {
            if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
        });
        let mut command = Command::new(env!("CARGO_BIN_EXE_geoloupe"));
        command
            .args(words)
            .current_dir(self.0.path())
            .env_clear()
            .stdin(Stdio::null())
            .kill_on_drop(true);
        command.env("GEOLOUPE_OFFLINE", "1").env("GEOLOUPE_DATA_DIR", self.path("data"));
        // So that no test finds nets in the home folder.
        command.env("HF_HOME", self.path("hf"));
        command
    }

    pub async fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line)).await
    }

    /// Each flag that a command's help defines, with its short form, value, variable and default.
    pub async fn flags_of(&self, command: &str) -> HashMap<String, Vec<String>> {
        let help = self.run(&format!("{command} --help")).await.stdout;
        // A definition begins in the first seven columns. Its further lines begin later.
        let joined = help.split("\nExample").next().unwrap().replace("\n       ", " ");
        let definition = |line: &str| {
            let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
            let mut words = line.split(' ').peekable();
            let short = words.next_if(|word| word.starts_with('-') && word.ends_with(','));
            let long = words.next().filter(|word| word.starts_with("--"))?;
            let value = words.next().filter(|word| word.starts_with('<')).map(|_| "takes a value");
            let notes = line.split('[').filter_map(|note| Some(note.split_once(']')?.0));
            let facts = short.into_iter().chain(value).chain(notes);
            let facts = facts.map(|fact| fact.split('=').next().unwrap().trim_end_matches(','));
            Some((long.to_owned(), facts.map(str::to_owned).collect()))
        };
        joined.lines().filter_map(definition).collect()
    }

    /// What GDAL makes of a vector file.
    pub async fn ogrinfo(&self, name: &str) -> String {
        let run = Run::of(
            Command::new("ogrinfo")
                .env("OSM_USE_CUSTOM_INDEXING", "NO")
                .arg("-al")
                .arg(self.path(name)),
        )
        .await;
        assert!(run.code == 0 && run.stderr.is_empty(), "{}", run.stderr);
        run.stdout
    }

    /// Runs one of GDAL's tools, to make a file as it really writes them.
    pub async fn gdal(&self, line: &str) {
        let (tool, arguments) = line.split_once(' ').unwrap();
        let run =
            Run::of(Command::new(tool).args(arguments.split(' ')).current_dir(self.0.path())).await;
        assert_eq!(run.code, 0, "{}", run.stderr);
    }
}

impl Run {
    pub async fn of(command: &mut Command) -> Self {
        let output = command.output().await.unwrap_or_else(|error| {
            panic!("{command:?}: {error}. scripts/test installs what tests need")
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// The output, of a run that must have ended with this status.
    #[track_caller]
    pub fn json(&self, code: i32) -> Value {
        assert_eq!(self.code, code, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_succeeds(&self, message: &str) {
        assert_eq!(self.code, 0, "{}", self.stderr);
        super::assert_has(&self.stderr, message);
    }

    #[track_caller]
    pub fn assert_fails(&self, code: i32, cause: &str) {
        assert_eq!(self.code, code, "{}", self.stderr);
        super::assert_has(&self.stderr, cause);
    }
}
