//! The ways in which models write a box.

use std::{fmt, str::FromStr};

use geoloupe_core::{Rect, Size, Unit};
use serde::Deserialize;
use serde_json::{Value, json};

/// How a model writes a box. The origin is the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BoxFormat {
    /// `{x, y, width, height}` from 0 to 1.
    Normalized,
    /// `[x1, y1, x2, y2]` in pixels of the image sent.
    Pixels,
    /// `[x1, y1, x2, y2]` from 0 to 1000.
    Xyxy1000,
    /// `[y1, x1, y2, x2]` from 0 to 1000.
    Yxyx1000,
}

/// A box as a model wrote it: two corners, on an unknown scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Written {
    corners: [f64; 4],
    /// Whether its members were named, which leaves no doubt about their order.
    is_named: bool,
}

impl Written {
    pub(crate) fn of(value: &Value) -> Option<Self> {
        let named = |names: [&str; 4]| four(names.iter().map(|name| &value[name]));
        let sized = named(["x", "y", "width", "height"]).or_else(|| named(["x", "y", "w", "h"]));
        let corners = sized.map(|[x, y, width, height]| [x, y, x + width, y + height]);
        let corners = corners
            .or_else(|| named(["x1", "y1", "x2", "y2"]))
            .or_else(|| named(["xmin", "ymin", "xmax", "ymax"]));
        match (corners, value) {
            (Some(corners), _) => Some(Self { corners, is_named: true }),
            (_, Value::Array(items)) if items.len() == 1 => Self::of(&items[0]),
            (_, Value::Array(items)) => {
                Some(Self { corners: four(items.iter())?, is_named: false })
            }
            (_, Value::String(text)) => Self::of(
                &text
                    .trim_matches(['[', ']', ' '])
                    .split(',')
                    .filter(|_| text.contains(','))
                    .collect(),
            ),
            _ => None,
        }
    }
}

fn four<'a>(values: impl Iterator<Item = &'a Value>) -> Option<[f64; 4]> {
    values.map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// A number, also when it is written as a string.
pub(crate) fn number(value: &Value) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
        .filter(|number| number.is_finite())
}

impl BoxFormat {
    pub(crate) const ALL: [Self; 4] =
        [Self::Normalized, Self::Pixels, Self::Xyxy1000, Self::Yxyx1000];

    /// None if the numbers are not on this scale, or miss the image.
    pub(crate) fn read(self, written: Written, size: Size) -> Option<Rect<Unit>> {
        let Written { corners, is_named } = written;
        let are_fractions = corners.iter().all(|value| value.abs() <= 1.5);
        let [a, b, c, d] = corners;
        let [x1, y1, x2, y2] =
            if self == Self::Yxyx1000 && !is_named { [b, a, d, c] } else { corners };
        let (width, height, overshoot) = match self {
            _ if are_fractions && (is_named || self == Self::Normalized) => (1.0, 1.0, 0.5),
            _ if are_fractions => return None,
            Self::Normalized => return None,
            Self::Pixels => (size.width.into(), size.height.into(), 0.05),
            Self::Xyxy1000 | Self::Yxyx1000 => (1000.0, 1000.0, 0.05),
        };
        let rect = Rect::between(x1 / width, y1 / height, x2 / width, y2 / height);
        // A point still marks something.
        let least = 1.0 / f64::from(size.width.max(size.height));
        let rect = Rect::around(rect.centre(), rect.width.max(least), rect.height.max(least));
        Rect::WHOLE
            .grown(overshoot, overshoot)
            .contains(rect)
            .then(|| rect.intersection(Rect::WHOLE))?
    }

    /// A box as the model should write it.
    pub(crate) fn write(self, rect: Rect<Unit>, size: Size) -> Value {
        let corners = |width: f64, height: f64| {
            [rect.x * width, rect.y * height, rect.right() * width, rect.bottom() * height]
                .map(|value| value.round() as i64)
        };
        let [x, y, width, height] = rect.to_array().map(|value| geoloupe_core::rounded(value, 3));
        let [x1, y1, x2, y2] = corners(1e3, 1e3);
        match self {
            Self::Normalized => json!({ "x": x, "y": y, "width": width, "height": height }),
            Self::Pixels => json!(corners(size.width.into(), size.height.into())),
            Self::Xyxy1000 => json!([x1, y1, x2, y2]),
            Self::Yxyx1000 => json!([y1, x1, y2, x2]),
        }
    }

    pub(crate) fn explain(self, Size { width, height }: Size) -> String {
        match self {
            Self::Normalized => "x, y, width and height as fractions of this image from 0 to 1, where x and y are the box's top left".to_owned(),
            Self::Pixels => format!("[x1, y1, x2, y2] in pixels of this {width}x{height} image"),
            Self::Xyxy1000 => "[x1, y1, x2, y2], each scaled from 0 to 1000".to_owned(),
            Self::Yxyx1000 => "[ymin, xmin, ymax, xmax], each scaled from 0 to 1000".to_owned(),
        }
    }
}

impl fmt::Display for BoxFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for BoxFormat {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::ALL
            .into_iter()
            .find(|format| format.to_string() == text)
            .ok_or("use normalized, pixels, xyxy1000 or yxyx1000")
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::{BoxFormat::*, *};

    const SIZE: Size = Size { width: 800, height: 400 };

    fn read(format: BoxFormat, value: &Value) -> Option<[f64; 4]> {
        let rect = format.read(Written::of(value)?, SIZE)?;
        Some(rect.to_array().map(|value| geoloupe_core::rounded(value, 6)))
    }

    #[rstest]
    #[case::normalized(Normalized, json!({"x": 0.25, "y": 0.5, "width": 0.25, "height": 0.1}))]
    #[case::strings(Normalized, json!({"x": "0.25", "y": " 0.5", "width": "0.25", "height": "0.1"}))]
    #[case::pixels(Pixels, json!([200, 200, 400, 240]))]
    #[case::swapped_corners(Pixels, json!([400, 240, 200, 200]))]
    #[case::in_a_string(Xyxy1000, json!("[250, 500, 500, 600]"))]
    #[case::y_first(Yxyx1000, json!([500, 250, 600, 500]))]
    #[case::named_fractions(Yxyx1000, json!({"x": 0.25, "y": 0.5, "width": 0.25, "height": 0.1}))]
    fn every_spelling_gives_the_same_box(#[case] format: BoxFormat, #[case] value: Value) {
        assert_eq!(read(format, &value), Some([0.25, 0.5, 0.25, 0.1]));
        assert_eq!(
            read(format, &format.write([0.25, 0.5, 0.25, 0.1].into(), SIZE)),
            Some([0.25, 0.5, 0.25, 0.1])
        );
    }

    #[rstest]
    #[case(Normalized, json!({"x": 250, "y": 500, "width": 250, "height": 100}))]
    #[case(Pixels, json!([250, 500, 500, 600]))]
    #[case(Xyxy1000, json!([0.25, 0.5, 0.5, 0.6]))]
    #[case(Normalized, json!("left"))]
    fn the_wrong_scale_is_not_clamped(#[case] format: BoxFormat, #[case] value: Value) {
        assert_eq!(read(format, &value), None);
    }
}
