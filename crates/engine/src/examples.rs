//! Examples that are saved under a name: a file each, under `examples/`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use geoloupe_core::{api::SavedExamples, category_name, listed, plural, words};
use geoloupe_detector::{LearnedExamples, subject_of};
use serde::{Deserialize, Serialize};

use crate::{
    Engine,
    error::{Error, Result},
    files::{Readers, write_atomically},
};

const MAX_NAME_LETTERS: usize = 80;

/// A file of saved examples.
#[derive(Serialize)]
struct Named<'a> {
    name: &'a str,
    #[serde(flatten)]
    lesson: &'a LearnedExamples,
}

/// The member of [`Named`] that files of format 1 lack.
#[derive(Deserialize)]
struct Name {
    name: String,
}

impl Engine {
    /// Those that these words name. "Find my silos" prefers "my silos" to "silos".
    pub(crate) fn saved_examples(&self, query: &str) -> Result<Option<LearnedExamples>> {
        let Some(subject) = subject_of(query) else { return Ok(None) };
        let mut files = self.examples_files();
        // A file's name is singular, and "points" is a noun where "point" is not.
        let is_subject = |name: &str| subject_of(name).as_ref() == Some(&subject);
        files.retain(|path| is_subject(stem(path)) || is_subject(&plural(stem(path))));
        let said = words(query);
        let is_said = |path: &&PathBuf| words(stem(path)).iter().all(|word| said.contains(word));
        let best = files.iter().filter(is_said).max_by_key(|path| stem(path).len());
        let best = best.or(files.iter().find(|path| stem(path) == subject));
        match (best, &files[..]) {
            (Some(path), _) | (None, [path]) => read(path).map(Some),
            (None, []) => Ok(None),
            (None, _) => {
                let names: Vec<_> =
                    files.iter().map(|path| format!("“{}”", name_of(path))).collect();
                Err(Error::refused(format!(
                    "several saved examples could be meant. Search for {}",
                    listed(&names, "or")
                )))
            }
        }
    }

    /// Refuses a name that would not find them. Gives the name of any that it would replace.
    pub fn examples_replaced_by(&self, name: &str) -> Result<Option<String>> {
        if subject_of(name).is_none() || name.trim().chars().count() > MAX_NAME_LETTERS {
            return Err(Error::refused(format!(
                "give the examples a name that says what they are, such as “storage tanks”, in up to {MAX_NAME_LETTERS} characters"
            )));
        }
        Ok(Some(self.examples_file(name)).filter(|path| path.exists()).map(|path| name_of(&path)))
    }

    /// Replaces any whose name differs only in case, punctuation or number.
    pub fn save_examples(&self, name: &str, lesson: &LearnedExamples) -> Result<SavedExamples> {
        self.examples_replaced_by(name)?;
        let name = name.trim();
        fs::create_dir_all(self.examples_folder())
            .map_err(Error::failed_to("save the examples"))?;
        let bytes = serde_json::to_vec(&Named { name, lesson })?;
        write_atomically(&self.examples_file(name), &bytes, Readers::Usual)?;
        Ok(SavedExamples { name: name.to_owned(), count: lesson.count() })
    }

    /// Deletes the examples that are saved under a name.
    pub fn forget_examples(&self, name: &str) -> Result<()> {
        // Format 1 filed examples under the thing that their name speaks of.
        let unnamed = subject_of(name).map(|subject| self.examples_file(&subject));
        let unnamed = unnamed.filter(|path| typed_name(path).is_none());
        let path =
            [self.examples_file(name)].into_iter().chain(unnamed).find(|path| path.is_file());
        let path =
            path.ok_or_else(|| Error::NotFound(format!("no examples are saved as {name}")))?;
        fs::remove_file(path).map_err(Error::failed_to("forget the examples"))
    }

    /// By name. A damaged file is listed too, with no examples, so that it can be forgotten.
    pub fn list_examples(&self) -> Vec<SavedExamples> {
        let describe = |path: PathBuf| SavedExamples {
            name: name_of(&path),
            count: read(&path).map_or(0, |lesson| lesson.count()),
        };
        self.examples_files().into_iter().map(describe).collect()
    }

    fn examples_folder(&self) -> PathBuf {
        self.config.data_dir.join("examples")
    }

    fn examples_files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.examples_folder()).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths.sort();
        paths
    }

    /// A category has only letters, digits and underscores, so it is safe as a file's name.
    fn examples_file(&self, name: &str) -> PathBuf {
        self.examples_folder().join(format!("{}.json", category_name(&name.trim().to_lowercase())))
    }
}

fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

fn typed_name(path: &Path) -> Option<String> {
    serde_json::from_slice(&fs::read(path).ok()?).ok().map(|Name { name }| name)
}

fn name_of(path: &Path) -> String {
    typed_name(path).unwrap_or_else(|| plural(stem(path)))
}

fn read(path: &Path) -> Result<LearnedExamples> {
    let bytes = fs::read(path).map_err(Error::failed_to("read the saved examples"))?;
    LearnedExamples::read(&bytes).map_err(|cause| {
        Error::refused(format!(
            "the examples in {} cannot be used: {cause}. Save them again",
            path.display()
        ))
    })
}
