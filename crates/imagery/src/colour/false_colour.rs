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
    // Bare ground is a bluish green in false colour. Leaves are a yellowish one.
    let leafy =
        share(|[red, green, blue, _]| *green > red + 4.0 && *blue < 0.8 * green && *green > 30.0);
    crimson > 0.06 && leafy < crimson / 8.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn red_plants_on_greenish_ground_are_false_colour_and_red_roofs_among_lawns_are_not() {
        let scene = |ground| [vec![[170, 50, 60, 255]; 15], vec![ground; 85]].concat();
        assert!(looks_like_false_colour(&scene([80, 95, 88, 255])));
        assert!(!looks_like_false_colour(&scene([80, 110, 55, 255])));
    }
}
