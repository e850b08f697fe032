//! Examples that are saved under a name: a file each, under `examples/`.

use std::{fs, path::PathBuf};

use geoloupe_core::{api::SavedExamples, plural};
use geoloupe_detector::{Lesson, subject_of};

use super::Engine;
use crate::{
    error::{Error, Result},
    files::{Readers, write_atomically},
};

impl Engine {
    /// Those that these words name.
    pub(super) fn saved_examples(&self, words: &str) -> Result<Option<Lesson>> {
        let Some(path) = self.examples_file(words).filter(|path| path.is_file()) else {
            return Ok(None);
        };
        let bytes = fs::read(&path).map_err(Error::failed_to("read the saved examples"))?;
        Lesson::read(&bytes).map(Some).map_err(|cause| {
            Error::refused(format!(
                "the examples in {} cannot be used: {cause}. Save them again",
                path.display()
            ))
        })
    }

    /// Refuses a name that would not find them.
    pub fn examples_path(&self, name: &str) -> Result<PathBuf> {
        self.examples_file(name).ok_or_else(|| {
            Error::refused(
                "give the examples a name that says what they are, such as “storage tanks”",
            )
        })
    }

    /// Replaces any of the same name.
    pub fn save_examples(&self, name: &str, lesson: &Lesson) -> Result<SavedExamples> {
        let path = self.examples_path(name)?;
        fs::create_dir_all(self.examples_folder())
            .map_err(Error::failed_to("save the examples"))?;
        write_atomically(&path, &serde_json::to_vec(lesson)?, Readers::Usual)?;
        Ok(SavedExamples {
            name: plural(&subject_of(name).unwrap_or_default()),
            count: lesson.count(),
        })
    }

    pub fn forget_examples(&self, name: &str) -> Result<()> {
        let removed = self.examples_file(name).and_then(|path| fs::remove_file(path).ok());
        removed.ok_or_else(|| Error::NotFound(format!("no examples are saved as {name}")))
    }

    /// By name.
    pub fn list_examples(&self) -> Vec<SavedExamples> {
        let read = |path: PathBuf| {
            let count = Lesson::read(&fs::read(&path).ok()?).ok()?.count();
            Some(SavedExamples { name: plural(path.file_stem()?.to_str()?), count })
        };
        let entries = fs::read_dir(self.examples_folder()).into_iter().flatten().flatten();
        let mut all: Vec<_> = entries.filter_map(|entry| read(entry.path())).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    fn examples_folder(&self) -> PathBuf {
        self.options.data_dir().join("examples")
    }

    /// A category has only letters, digits and underscores, so it is safe as a file's name.
    fn examples_file(&self, words: &str) -> Option<PathBuf> {
        Some(self.examples_folder().join(format!("{}.json", subject_of(words)?)))
    }
}
