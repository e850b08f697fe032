//! Which servers are alive. Each holds a lock, which the system releases however it dies.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use geoloupe_engine::names::new_id;

pub(super) struct Runners {
    pub(super) this_runner: String,
    folder: PathBuf,
    _lock: File,
}

impl Runners {
    pub(super) fn join(data: &Path) -> io::Result<Self> {
        let folder = data.join("runners");
        let this_runner = new_id();
        fs::create_dir_all(&folder)?;
        for entry in fs::read_dir(&folder)?.flatten().filter(|entry| !is_locked(&entry.path())) {
            fs::remove_file(entry.path())?;
        }
        let lock = File::create(folder.join(&this_runner))?;
        lock.lock()?;
        Ok(Self { this_runner, folder, _lock: lock })
    }

    pub(super) fn is_alive(&self, runner: &str) -> bool {
        runner == self.this_runner || is_locked(&self.folder.join(runner))
    }
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| file.try_lock().is_err())
}
