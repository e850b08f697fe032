//! The names of the small files that go with an image: its position, its mask and its overviews.

/// These follow the whole name of their image, as in `ortho.tif.msk`.
const ENDINGS: [&str; 3] = [".aux.xml", ".msk", ".ovr"];
/// The extensions of images that come with world files. Other names end in `w` too, as `.ecw` does.
const IMAGES: [&str; 13] =
    ["tif", "tiff", "png", "jpg", "jpeg", "webp", "jp2", "j2k", "jpx", "gif", "bmp", "ecw", "sid"];

/// The extensions that the world file of an image with this lower-case extension may have.
pub fn world_extensions(image: &str) -> [String; 3] {
    let short = image.chars().take(1).chain(image.chars().last()).chain(['w']).collect();
    [short, format!("{image}w"), "wld".to_owned()]
}

fn extension(name: &str) -> String {
    name.rsplit_once('.').unwrap_or_default().1.to_lowercase()
}

/// A name's stem, and all that follows it: `a.b.tif.msk` is `a.b` and `.tif.msk`.
pub fn split(name: &str) -> (&str, &str) {
    let lower = name.to_ascii_lowercase();
    let image = ENDINGS.iter().find_map(|ending| lower.strip_suffix(ending)).unwrap_or(&lower);
    name.split_at(image.rfind('.').unwrap_or(image.len()))
}

/// Whether a file's name is that of a sidecar.
pub fn is_name(name: &str) -> bool {
    let extension = extension(name);
    // ArcGIS adds an x to the world file of an image that it has moved.
    let world = extension.strip_suffix('x').unwrap_or(&extension).to_owned();
    ENDINGS.iter().any(|ending| name.to_lowercase().ends_with(ending))
        || ["prj", "tab"].contains(&extension.as_str())
        || IMAGES.iter().any(|image| world_extensions(image).contains(&world))
}

/// Whether the file called `name` could go with the one called `image`.
pub fn belongs_to(name: &str, image: &str) -> bool {
    let stem = |name: &'_ str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    let is_world_file = world_extensions(&extension(image)).contains(&extension(name));
    ENDINGS.iter().any(|ending| name.eq_ignore_ascii_case(&format!("{image}{ending}")))
        || ((is_world_file || is_name(name)) && stem(name) == stem(image))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_image_whose_name_ends_in_w_is_no_world_file() {
        assert_eq!(["a.ecw", "a.RAW", "a.arw"].map(super::is_name), [false; 3]);
        assert_eq!(["a.TFW", "a.pngw", "a.j2w", "a.wld"].map(super::is_name), [true; 4]);
    }

    #[test]
    fn only_an_images_own_sidecars_belong_to_it() {
        let belongs = |name| super::belongs_to(name, "a.b.JPG");
        assert_eq!(["a.b.jgw", "a.b.PRJ", "a.b.JPG.aux.xml"].map(belongs), [true; 3]);
        assert_eq!(["a.jgw", "a.b.c.prj", "a.b.png.aux.xml", "a.b.csv"].map(belongs), [false; 4]);
    }
}
