//! Which of a file's layers are read, and which of its fields names its shapes.

use std::cell::RefCell;

use geoloupe_core::{Advice, listed};

use crate::LayerChoice;

/// Words in the name of a field that holds a place's name, in several languages. Likeliest first.
const NAME_WORDS: [&str; 12] = [
    "name", "nazev", "název", "nom", "naam", "名", "district", "zone", "ward", "parcel", "label",
    "title",
];
/// More distinct fields than this are not listed.
const MAX_FIELDS: usize = 200;

/// Chooses the field, and remembers what there was to choose from.
#[derive(Default)]
pub(super) struct Naming<'a> {
    /// Whether a name is better than an id, as it is for a zone.
    pub(super) prefers_names: bool,
    /// The field that the user chose.
    pub(super) wanted: Option<&'a str>,
    pub(super) fields: RefCell<Vec<String>>,
    pub(super) chosen: RefCell<Option<String>>,
    pub(super) layers: LayerChoice,
    /// What the user should know. Each reads on from the name of the file.
    pub(super) notes: RefCell<Vec<String>>,
}

impl Naming<'_> {
    /// The layers to read: those that the user named, or else all, with a note if they are several.
    pub(super) fn layers(&self, all: &[String]) -> Vec<String> {
        let chosen = self.layers.choose("", all);
        if chosen.is_empty() && all.len() > 1 {
            self.note(format!(
                "has the layers {}, and all were used. {}",
                listed(all, "and"),
                Advice::ChooseLayer
            ));
        }
        if chosen.is_empty() { all.to_vec() } else { chosen }
    }

    pub(super) fn note(&self, note: String) {
        self.notes.borrow_mut().push(note);
    }

    /// The best of these fields.
    pub(super) fn field<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        if !self.prefers_names && self.wanted.is_none() {
            return id_field(names);
        }
        let names: Vec<_> = names.into_iter().collect();
        let mut fields = self.fields.borrow_mut();
        for name in &names {
            if fields.len() < MAX_FIELDS && fields.iter().all(|listed| listed != name) {
                fields.push((*name).to_owned());
            }
        }
        let find = |fits: &dyn Fn(&str) -> bool| {
            names.iter().copied().find(|name| fits(&name.to_lowercase()))
        };
        let likely =
            |word: &&str| find(&|name| name == *word).or_else(|| find(&|name| name.contains(word)));
        let field = match self.wanted {
            Some(wanted) => find(&|name| name.trim() == wanted.trim().to_lowercase()),
            None => NAME_WORDS.iter().find_map(likely).or_else(|| id_field(names.iter().copied())),
        }?;
        self.chosen.borrow_mut().get_or_insert_with(|| field.to_owned());
        Some(field)
    }
}

/// The field that best names a record, among these.
pub(super) fn id_field<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let rank = |index: usize, name: &str| {
        let name = name.trim().to_lowercase();
        let is_id = name.ends_with("_id") || name.ends_with(" id") || name.starts_with("id_");
        let is_key = index == 0 && sounds_like_a_key(&name);
        let usual = [
            "id",
            "*",
            "ref",
            "reference",
            "identifier",
            "number",
            "no",
            "first",
            "name",
            "address",
        ];
        usual.iter().position(|usual| match *usual {
            "*" => is_id,
            "first" => is_key,
            usual => usual == name,
        })
    };
    let ranked =
        names.into_iter().enumerate().filter_map(|(index, name)| Some((rank(index, name)?, name)));
    ranked.min_by_key(|ranked| ranked.0).map(|ranked| ranked.1)
}

/// As `OBJECTID`, `IDBASE`, `MaStR-Nr. der Einheit` and `設備ID` do. A GeoPackage's `fid` only counts rows.
fn sounds_like_a_key(name: &str) -> bool {
    let is_word = |word: &str| ["nr", "no", "num", "code", "kod", "key"].contains(&word);
    name != "fid"
        && (name.starts_with("id")
            || name.ends_with("id")
            || ["nummer", "numero", "número", "numéro", "number", "番号", "编号"]
                .iter()
                .any(|word| name.contains(word))
            || name.split(|letter: char| !letter.is_alphabetic()).any(is_word))
}
