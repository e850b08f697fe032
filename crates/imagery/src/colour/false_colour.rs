//! Noticing colour-infrared imagery, in which plants are red.

use crate::Patch;

/// Whether much is crimson and next to nothing is green. Tiles and soil are orange, not crimson.
pub(crate) fn looks_like_false_colour(pixels: &[[u8; 4]]) -> bool {
    let seen = pixels.iter().filter(|pixel| pixel[3] >= Patch::VALID);
    let seen: Vec<[f32; 4]> = seen.map(|pixel| pixel.map(f32::from)).collect();
    let share = |fits: fn(&&[f32; 4]) -> bool| {
        seen.iter().filter(fits).count() as f32 / seen.len().max(1) as f32
    };
    let crimson = share(|[red, green, blue, _]| {
        *red > 1.25 * green.max(*blue) + 10.0 && *blue > 0.85 * green && *green > 15.0
    });
    let green = share(|[red, green, blue, _]| *green > red.max(*blue) + 6.0);
    crimson > 0.06 && green < crimson / 20.0
}
