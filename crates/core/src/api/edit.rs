//! A person's change to a feature, and what it expects to replace.

use serde::{Deserialize, Serialize};

use crate::{Feature, Review, category_name, display_name};

/// Stored positions are rounded: degrees to 8 decimals, and pixels to 2.
const DEGREE_SLACK: f64 = 1e-7;
const PIXEL_SLACK: f64 = 0.02;

/// A change to a feature. What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Edit {
    pub review: Option<Review>,
    pub name: Option<String>,
    pub category: Option<String>,
    pub description: Option<String>,
    /// `[lon, lat]`, or `[x, y]` on an image with no position.
    pub position: Option<[f64; 2]>,
    /// A polygon, in the coordinates of `position`. An empty one leaves only the point.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub outline: Option<geojson::Geometry>,
    /// The values that it replaces. If someone has changed one of them since, it is refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<EditableValues>,
}

/// Some or all of the members of a feature that a person can change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct EditableValues {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 2]>,
}

impl EditableValues {
    /// All of them, as the feature has them.
    pub fn of(feature: &Feature) -> Self {
        Self {
            review: Some(feature.properties.review),
            name: Some(feature.properties.name.clone()),
            category: Some(feature.properties.category.clone()),
            description: Some(feature.properties.description.clone()),
            position: feature.position(),
        }
    }

    /// The values as they would be stored after an edit.
    pub fn after(self, edit: &Edit) -> Self {
        let trimmed = |text: &Option<String>| text.as_deref().map(|text| text.trim().to_owned());
        let category = edit.category.as_deref().map(category_name);
        // A name that only repeats the category follows it.
        let follows = self.name == self.category.as_deref().map(display_name);
        let following = category.as_deref().filter(|_| follows).map(display_name);
        Self {
            review: edit.review.or(self.review),
            name: trimmed(&edit.name).or(following).or(self.name),
            category: category.or(self.category),
            description: trimmed(&edit.description).or(self.description),
            position: edit.position.or(self.position),
        }
    }

    /// Only those members that `other` has too.
    pub fn among(self, other: &Self) -> Self {
        Self {
            review: other.review.and(self.review),
            name: other.name.as_ref().and(self.name),
            category: other.category.as_ref().and(self.category),
            description: other.description.as_ref().and(self.description),
            position: other.position.and(self.position),
        }
    }

    /// What the feature has in place of the first of these values that it lacks, in words.
    pub fn difference_in(&self, feature: &Feature) -> Option<String> {
        let now = &feature.properties;
        let differs =
            |value: &Option<String>, now: &str| value.as_deref().is_some_and(|value| value != now);
        let slack = if feature.geometry.is_some() { DEGREE_SLACK } else { PIXEL_SLACK };
        let has_moved =
            |([x, y], [now_x, now_y]): ([f64; 2], [f64; 2])| (x - now_x).hypot(y - now_y) > slack;
        if self.review.is_some_and(|review| review != now.review) {
            Some(format!("is now {}", now.review.word()))
        } else if differs(&self.category, &now.category) {
            Some(format!("now has the category “{}”", now.category))
        } else if differs(&self.name, &now.name) {
            Some(format!("is now called “{}”", now.name))
        } else if differs(&self.description, &now.description) {
            Some("has another description".to_owned())
        } else {
            self.position
                .zip(feature.position())
                .is_some_and(has_moved)
                .then(|| "has moved".to_owned())
        }
    }
}

impl Edit {
    /// The edit that sets `values`, if the feature still has the `expected` ones.
    pub fn replacing(expected: EditableValues, values: EditableValues) -> Self {
        let EditableValues { review, name, category, description, position } = values;
        Self {
            review,
            name,
            category,
            description,
            position,
            outline: None,
            expect: Some(expected),
        }
    }

    /// The edit that accepts a feature, unless someone has rejected it.
    pub fn acceptance() -> Self {
        let verdict = |review| EditableValues { review: Some(review), ..EditableValues::default() };
        Self::replacing(verdict(Review::Pending), verdict(Review::Accepted))
    }

    /// Why it must not be made: someone else's change, in words.
    ///
    /// An edit that has been made already is no conflict, so it is safe to send twice.
    pub fn conflict(&self, feature: &Feature) -> Option<String> {
        let expected = self.expect.as_ref()?;
        let difference = expected.difference_in(feature)?;
        expected.clone().after(self).difference_in(feature).map(|_| difference)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Finder, Properties};

    #[test]
    fn only_another_persons_verdict_is_a_conflict() {
        let verdict = |review| EditableValues { review: Some(review), ..EditableValues::default() };
        let accept = Edit::replacing(verdict(Review::Pending), verdict(Review::Accepted));
        let conflict = |review| {
            let properties = Properties { review, ..Properties::new(Finder::Vision, "boat") };
            let id = String::new();
            accept.conflict(&Feature { id, bbox: None, geometry: None, properties, outline: None })
        };
        assert_eq!(
            [Review::Pending, Review::Accepted, Review::Rejected].map(conflict),
            [None, None, Some("is now rejected".to_owned())]
        );
    }
}
