//! An unfinished search's cells, as files in a folder of its own under `cells/`.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use geoloupe_search::{CellResult, Journal, Turn};

use crate::{
    error::{Error, Result},
    files::{Readers, remove_stale, replace, write_atomically},
};

/// Nobody deletes the folder of a command that is never run again.
const KEEP_COMMANDS: Duration = Duration::from_hours(30 * 24);
const COMMAND: &str = "command-";
const EARLIER_DATE: &str = "-before";

/// Whose progress it is.
#[derive(Clone, Debug)]
pub enum CheckpointKey {
    /// Any command with the same spec and imagery takes it up, unless it is to start afresh.
    ForCommand {
        /// Whether to discard what an earlier run has stored.
        fresh: bool,
    },
    /// The server's search with this id.
    ForSearch(String),
}

impl CheckpointKey {
    pub(crate) fn of_earlier_date(&self) -> Self {
        match self {
            Self::ForSearch(id) => Self::ForSearch(format!("{id}{EARLIER_DATE}")),
            Self::ForCommand { .. } => self.clone(),
        }
    }
}

/// The finished cells of one search, and its count of model requests.
pub struct CellFolder {
    folder: PathBuf,
    /// Locked, and a byte longer for each model request.
    calls: File,
}

impl CellFolder {
    /// `key` stands for the spec, the cells and the imagery.
    pub(crate) fn open(data: &Path, checkpoint: &CheckpointKey, key: &str) -> Result<Self> {
        let name = match checkpoint {
            CheckpointKey::ForCommand { .. } => format!("{COMMAND}{key}"),
            CheckpointKey::ForSearch(id) => id.clone(),
        };
        remove_stale(&data.join("cells"), |name| name.starts_with(COMMAND), KEEP_COMMANDS);
        let folder = data.join("cells").join(name);
        let unusable = Error::failed_to(format!("use {}", folder.display()));
        let cells = Self::lock(folder).map_err(&unusable)?;
        if matches!(checkpoint, CheckpointKey::ForCommand { fresh: true }) {
            cells.empty().map_err(&unusable)?;
        }
        match fs::read_to_string(cells.folder.join("key")) {
            Ok(stored) if stored != key => Err(changed()),
            Ok(_) => Ok(cells),
            Err(_) => write_atomically(&cells.folder.join("key"), key.as_bytes(), Readers::Usual)
                .map(|()| cells),
        }
    }

    /// Refuses to search in one piece what an earlier run had cut into cells.
    pub(crate) fn expect_none(data: &Path, checkpoint: &CheckpointKey) -> Result<()> {
        let CheckpointKey::ForSearch(id) = checkpoint else { return Ok(()) };
        if data.join("cells").join(id).join("key").exists() { Err(changed()) } else { Ok(()) }
    }

    /// What a search follows up, where format 1 kept it.
    pub fn thread(data: &Path, id: &str) -> Option<Vec<Turn>> {
        serde_json::from_slice(&fs::read(data.join("cells").join(id).join("thread")).ok()?).ok()
    }

    /// Deletes the stored cells of the server's search with this id.
    pub fn remove(data: &Path, id: &str) {
        for name in [id, &format!("{id}{EARLIER_DATE}")] {
            fs::remove_dir_all(data.join("cells").join(name)).ok();
        }
    }

    /// Once the result is safe elsewhere, so that the same command searches afresh.
    pub fn discard(&self) {
        fs::remove_dir_all(&self.folder).ok();
    }

    /// How many cells are stored.
    pub(crate) fn count(&self) -> usize {
        self.cell_files().count()
    }

    fn lock(folder: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        let calls = File::options().create(true).append(true).open(folder.join("calls"))?;
        calls.try_lock().map_err(|_| io::Error::other("the same search is running already"))?;
        Ok(Self { folder, calls })
    }

    fn empty(&self) -> io::Result<()> {
        self.cell_files().try_for_each(fs::remove_file)?;
        self.calls.set_len(0)
    }

    fn cell_files(&self) -> impl Iterator<Item = PathBuf> {
        let paths =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "json"))
    }

    fn path(&self, number: usize) -> PathBuf {
        self.folder.join(format!("{number}.json"))
    }
}

fn changed() -> Error {
    Error::Conflict(
        "the imagery, the weights, the model or the size of its cells has changed since it began"
            .to_owned(),
    )
}

impl Journal for CellFolder {
    fn read(&self, number: usize) -> Option<CellResult> {
        serde_json::from_slice(&fs::read(self.path(number)).ok()?).ok()
    }

    fn keep(&self, number: usize, result: &CellResult) -> std::result::Result<(), String> {
        let bytes = serde_json::to_vec(result).map_err(|error| error.to_string())?;
        // Only the kind, so that one warning stands for all the cells.
        replace(&self.path(number), &bytes, Readers::Usual)
            .map_err(|error| error.kind().to_string())
    }

    fn calls(&self) -> u32 {
        self.calls.metadata().map_or(0, |metadata| metadata.len() as u32)
    }

    fn count_call(&self) -> std::result::Result<(), String> {
        (&self.calls).write_all(b".").map_err(|error| error.to_string())
    }
}
