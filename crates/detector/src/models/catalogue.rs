//! The table of downloadable nets.

/// One net on Hugging Face, at the one revision that the embedded graphs fit.
#[derive(Debug, PartialEq, Eq)]
pub struct PublishedModel {
    /// As `geoloupe models download` takes it.
    pub name: &'static str,
    /// Its name on Hugging Face.
    pub repository: &'static str,
    /// What needs it, as a phrase.
    pub purpose: &'static str,
    /// The SPDX name of its licence.
    pub licence: &'static str,
    pub(crate) revision: &'static str,
    /// The weights come first.
    pub(crate) files: &'static [PublishedFile],
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct PublishedFile {
    pub(crate) name: &'static str,
    pub(crate) bytes: u64,
    pub(crate) sha256: &'static str,
}

const WEIGHTS: &str = "model.safetensors";

/// Scores imagery against words.
pub static SIGLIP: PublishedModel = PublishedModel {
    name: "siglip",
    repository: "google/siglip-base-patch16-224",
    purpose: "searching by words",
    licence: "Apache-2.0",
    revision: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    files: &[
        PublishedFile {
            name: WEIGHTS,
            bytes: 812_672_320,
            sha256: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
        },
        PublishedFile {
            name: "tokenizer.json",
            bytes: 2_399_357,
            sha256: "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
        },
    ],
};

/// Outlines what a point or a box marks.
pub static SAM: PublishedModel = PublishedModel {
    name: "sam",
    repository: "facebook/sam2.1-hiera-tiny",
    purpose: "outlining, and searching by words",
    licence: "Apache-2.0",
    revision: "de431c4043854a71d8101e17995dfe596bf101a5",
    files: &[PublishedFile {
        name: WEIGHTS,
        bytes: 155_908_064,
        sha256: "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
    }],
};

/// Describes patches, so that they can be compared with examples.
pub static DINOV2: PublishedModel = PublishedModel {
    name: "dinov2",
    repository: "facebook/dinov2-small",
    purpose: "finding by example",
    licence: "Apache-2.0",
    revision: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    files: &[PublishedFile {
        name: WEIGHTS,
        bytes: 88_249_960,
        sha256: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    }],
};

/// Every downloadable net.
pub static MODELS: [&PublishedModel; 3] = [&SIGLIP, &SAM, &DINOV2];

impl PublishedModel {
    /// By its short name or its name on Hugging Face, in any case.
    pub fn named(name: &str) -> Option<&'static Self> {
        MODELS.into_iter().find(|model| {
            [model.name, model.repository].iter().any(|one| one.eq_ignore_ascii_case(name.trim()))
        })
    }

    /// The size of all of its files.
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }
}
