//! The list of results: its order and its totals.

use geoloupe_core::{Change, Filter, Review};
use indexmap::IndexMap;

use super::{Finds, Item};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Doubtful,
    Confident,
    Largest,
    Smallest,
    Category,
    Review,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Total {
    pub count: usize,
    pub area_m2: f64,
}

/// What lacks the measure comes last.
pub fn arrange(finds: &Finds, filter: &Filter, sort: Sort) -> Vec<Item> {
    let mut items: Vec<_> =
        finds.values().filter(|item| filter.allows(&item.properties)).cloned().collect();
    let rank =
        |value: Option<f64>, sign: f64| value.map_or(i64::MAX, |value| (value * sign * 1e3) as i64);
    match sort {
        // The answer comes first, and in its own order where it is a ranking.
        Sort::Doubtful => items.sort_by_cached_key(|item| {
            let find = &item.properties;
            (
                find.set_aside.is_some(),
                find.change == Some(Change::Same),
                find.rank,
                rank(find.confidence, 1.0),
            )
        }),
        Sort::Confident => items.sort_by_cached_key(|item| rank(item.properties.confidence, -1.0)),
        Sort::Smallest => items.sort_by_cached_key(|item| rank(item.properties.area_m2, 1.0)),
        Sort::Largest => items.sort_by_cached_key(|item| rank(item.properties.area_m2, -1.0)),
        Sort::Category => items.sort_by(|a, b| a.properties.category.cmp(&b.properties.category)),
        Sort::Review => items.sort_by_cached_key(|item| item.properties.review as u8),
    }
    items
}

/// By category. A rejected feature keeps its category listed, and is not counted.
pub fn totals<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<(String, Total)> {
    let mut totals = IndexMap::<&str, Total>::new();
    for item in items {
        let total = totals.entry(&item.properties.category).or_default();
        if item.properties.review != Review::Rejected {
            total.count += 1;
            total.area_m2 += item.properties.area_m2.unwrap_or(0.0);
        }
    }
    totals.sort_keys();
    totals.into_iter().map(|(category, total)| (category.to_owned(), total)).collect()
}

pub fn area_text(square_metres: f64) -> String {
    match square_metres {
        ..10.0 => format!("{square_metres:.1} m²"),
        ..100_000.0 => format!("{square_metres:.0} m²"),
        _ => format!("{:.2} km²", square_metres / 1e6),
    }
}

#[cfg(test)]
mod tests {
    use geoloupe_core::Feature;

    use super::{super::fold::tests::feature, *};

    fn finds() -> Finds {
        let all = [
            ("a", "pool", 0.9, Some(30.0)),
            ("b", "car", 0.6, None),
            ("c", "pool", 0.7, Some(50.0)),
        ];
        let item = |(id, category, confidence, area): (&str, _, _, _)| {
            (
                id.to_owned(),
                serde_json::from_value::<Feature>(feature(id, category, confidence, area))
                    .unwrap()
                    .into(),
            )
        };
        all.map(item).into()
    }

    fn order(filter: &Filter, sort: Sort) -> String {
        arrange(&finds(), filter, sort).iter().map(|item| item.id.as_str()).collect()
    }

    #[test]
    fn sorts_and_filters() {
        let everything = Filter::default();
        assert_eq!(
            [Sort::Doubtful, Sort::Largest, Sort::Smallest].map(|sort| order(&everything, sort)),
            ["bca", "cab", "acb"]
        );
        assert_eq!(order(&Filter { min_area: Some(40.0), ..everything }, Sort::Doubtful), "c");
    }

    #[test]
    fn totals_leave_out_what_is_rejected() {
        let mut finds = finds();
        let mut rejected = Feature::clone(&finds["c"]);
        rejected.properties.review = Review::Rejected;
        finds["c"] = rejected.into();
        assert_eq!(
            totals(finds.values())[1],
            ("pool".to_owned(), Total { count: 1, area_m2: 30.0 })
        );
    }
}
