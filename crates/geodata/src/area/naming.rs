//! Which of a file's fields names its shapes.

use std::cell::RefCell;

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
}

impl Naming<'_> {
    /// The best of these fields.
    pub(super) fn field<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        if !self.prefers_names {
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
    let rank = |name: &str| {
        let name = name.trim().to_lowercase();
        let is_id = name.ends_with("_id") || name.ends_with(" id") || name.starts_with("id_");
        let usual = ["id", "", "ref", "reference", "identifier", "number", "no", "name", "address"];
        usual.iter().position(|usual| if usual.is_empty() { is_id } else { *usual == name })
    };
    names
        .into_iter()
        .filter_map(|name| Some((rank(name)?, name)))
        .min_by_key(|ranked| ranked.0)
        .map(|ranked| ranked.1)
}
