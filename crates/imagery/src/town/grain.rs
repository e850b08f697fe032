//! Mottling and haze, which make flat shapes look photographed.

use image::RgbaImage;

/// Wavelength in metres, and strength, of each layer of mottling.
const LAYERS: [(f32, f32); 5] =
    [(17.0, 0.05), (4.3, 0.05), (1.3, 0.05), (0.45, 0.06), (0.16, 0.05)];
const HAZE: [f32; 3] = [14.0, 15.0, 18.0];

/// Mottles an image of `window`, in metres. The pattern is fixed to the ground.
pub(super) fn photograph(image: &mut RgbaImage, [left, top, width, height]: [f32; 4]) {
    let step = (width / image.width() as f32, height / image.height() as f32);
    // Layers finer than a pixel would only alias.
    let visible = LAYERS.iter().take_while(|(wavelength, _)| *wavelength > step.0).count();
    for (column, row, pixel) in image.enumerate_pixels_mut() {
        if pixel[3] == 0 {
            continue;
        }
        let x = left + (column as f32 + 0.5) * step.0;
        let y = top + (row as f32 + 0.5) * step.1;
        let layers = LAYERS[..visible].iter();
        let mottle: f32 = layers.map(|(size, strength)| strength * noise(x / size, y / size)).sum();
        let [red, green, blue, _] = pixel.0.map(f32::from);
        // Plants are patchier than paving, and dry towards yellow.
        let leafiness = ((green - blue.max(red - 8.0)) / 14.0).clamp(0.0, 1.0);
        let light = 0.92 * (1.0 + mottle * (0.55 + 1.2 * leafiness));
        let dryness = leafiness * mottle * 90.0;
        let channels = [red * light + dryness, green * light, blue * light];
        for ((to, value), haze) in pixel.0.iter_mut().zip(channels).zip(HAZE) {
            *to = (value + haze) as u8;
        }
    }
}

/// Smooth value noise from -1 to 1.
fn noise(x: f32, y: f32) -> f32 {
    // Turned, so that the lattice does not line up with the pixels. The offset keeps it positive.
    let (x, y) = (0.8 * x - 0.6 * y + 4096.0, 0.6 * x + 0.8 * y + 4096.0);
    let column = x as u32;
    let row = y as u32;
    let ease = |t: f32| t * t * (3.0 - 2.0 * t);
    let across = ease(x - column as f32);
    let down = ease(y - row as f32);
    let along =
        |row| lattice(column, row) * (1.0 - across) + lattice(column.wrapping_add(1), row) * across;
    along(row) * (1.0 - down) + along(row.wrapping_add(1)) * down
}

fn lattice(column: u32, row: u32) -> f32 {
    let mixed = column.wrapping_mul(0x9E37_79B1) ^ row.wrapping_mul(0x85EB_CA77);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0xC2B2_AE3D);
    (mixed >> 16) as f32 / 32768.0 - 1.0
}
