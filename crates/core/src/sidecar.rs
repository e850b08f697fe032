//! The names of the small files that place an image: world files, `.prj` and `.aux.xml`.

const AUXILIARY: &str = ".aux.xml";

/// Whether a file's name is that of a sidecar.
pub fn is_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let extension = name.rsplit_once('.').unwrap_or_default().1;
    name.ends_with(AUXILIARY) || extension.ends_with('w') || ["wld", "prj"].contains(&extension)
}

/// Whether the file called `name` could place the one called `image`.
pub fn belongs_to(name: &str, image: &str) -> bool {
    let stem = |name: &'_ str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    name.eq_ignore_ascii_case(&format!("{image}{AUXILIARY}"))
        || (is_name(name) && stem(name) == stem(image))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_an_images_own_sidecars_belong_to_it() {
        let belongs = |name| super::belongs_to(name, "a.b.JPG");
        assert_eq!(["a.b.jgw", "a.b.PRJ", "a.b.JPG.aux.xml"].map(belongs), [true; 3]);
        assert_eq!(["a.jgw", "a.b.c.prj", "a.b.png.aux.xml", "a.b.csv"].map(belongs), [false; 4]);
    }
}
