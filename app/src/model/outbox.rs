//! Changes that wait to be stored, and what the features will be once they are.

use std::collections::{HashMap, VecDeque};

use geoloupe_core::{
    Feature,
    api::{Edit, EditableValues},
};
use serde::{Deserialize, Serialize};

/// One request to the server. Each is safe to send twice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Edit(Vec<(String, Edit)>),
    /// The feature's id comes from the key of its [`Unsaved`].
    Add(Box<Edit>),
    Remove(String),
}

impl Change {
    /// The id of the feature that it edits, if there is just one.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Edit(edits) if edits.len() == 1 => Some(&edits[0].0),
            _ => None,
        }
    }

    /// Drops the edits of these features.
    pub fn leave_out(&mut self, ids: &HashMap<String, String>) {
        if let Self::Edit(edits) = self {
            edits.retain(|(id, _)| !ids.contains_key(id));
        }
    }
}

/// A change that the server has not confirmed. The browser keeps it as JSON across reloads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unsaved {
    /// Unique, and sorts in the order in which the changes were made.
    pub key: String,
    pub search: String,
    pub change: Change,
}

pub type Outbox = VecDeque<Unsaved>;

/// The edits that wait for each feature of one search.
pub struct WaitingEdits<'a>(HashMap<&'a str, Vec<&'a Edit>>);

impl<'a> WaitingEdits<'a> {
    pub fn new(outbox: &'a Outbox, search: &str) -> Self {
        let mut by_feature = HashMap::<_, Vec<_>>::new();
        for unsaved in outbox.iter().filter(|unsaved| unsaved.search == search) {
            if let Change::Edit(edits) = &unsaved.change {
                for (id, edit) in edits {
                    by_feature.entry(id.as_str()).or_default().push(edit);
                }
            }
        }
        Self(by_feature)
    }

    /// The feature's values once they are stored.
    pub fn applied_to(&self, feature: &Feature) -> EditableValues {
        let edits = self.0.get(feature.id.as_str()).into_iter().flatten();
        edits.fold(EditableValues::of(feature), |values, edit| values.after(edit))
    }
}

/// The edit with what it expects to replace, and the edit that undoes it. None if it changes nothing.
pub fn with_undo(edit: &Edit, before: EditableValues) -> Option<(Edit, Edit)> {
    let after = Some(before.clone().after(edit)).filter(|after| *after != before)?;
    let touched = EditableValues {
        review: edit.review,
        // A name may follow its category.
        name: edit.name.clone().or_else(|| edit.category.clone()),
        category: edit.category.clone(),
        description: edit.description.clone(),
        position: edit.position,
    };
    let before = before.among(&touched);
    let undo = Edit::replacing(after.among(&touched), before.clone());
    Some((Edit { expect: Some(before), ..edit.clone() }, undo))
}

#[cfg(test)]
mod tests {
    use geoloupe_core::Review;

    use super::{super::fold::tests::feature, *};

    #[test]
    fn an_edit_expects_what_the_edits_before_it_will_leave() {
        let car: Feature = serde_json::from_value(feature("a", "car", 0.5, None)).unwrap();
        let verdict = |review| Edit { review: Some(review), ..Edit::default() };
        let change = Change::Edit(vec![("a".to_owned(), verdict(Review::Accepted))]);
        let outbox = [Unsaved { key: String::new(), search: "s".to_owned(), change }].into();
        let values = |search| WaitingEdits::new(&outbox, search).applied_to(&car);

        let (reject, undo) = with_undo(&verdict(Review::Rejected), values("s")).unwrap();
        assert_eq!(reject.expect.unwrap().review, Some(Review::Accepted));
        assert_eq!(undo.review, Some(Review::Accepted));
        assert_eq!(undo.expect.unwrap().review, Some(Review::Rejected));
        assert_eq!(with_undo(&verdict(Review::Accepted), values("s")), None);
        assert_eq!(values("another").review, Some(Review::Pending));
    }
}
