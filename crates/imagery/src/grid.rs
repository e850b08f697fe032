use geoloupe_core::{Bbox, Feature, LonLat, Mercator, Pixel, Point, Rect, Scale};

use crate::{Georef, georef::rim};

/// A source's pixels, with whatever is known of their place and scale.
#[derive(Clone, Debug)]
pub struct Grid {
    extent: Rect<Pixel>,
    georef: Option<Georef>,
    /// Longitudes are kept near this one, so that they run on across the antimeridian.
    centre_lon: f64,
    /// For an image with no position.
    given_scale: Option<Scale>,
}

impl Grid {
    /// Pixels with a place on Earth. None if their middle has none.
    pub(crate) fn placed(extent: Rect<Pixel>, georef: Georef) -> Option<Self> {
        let centre = georef.place(extent.centre()).filter(|centre| centre.lat.abs() <= 90.0)?;
        let grid = Self { extent, georef: Some(georef), centre_lon: centre.lon, given_scale: None };
        grid.scale_at(extent.centre()).is_some().then_some(grid)
    }

    /// An upright Web Mercator grid, whose pixel `(0, 0)` is at `corner`, with `world` pixels
    /// around the equator.
    pub fn mercator(extent: Rect<Pixel>, corner: Point<Mercator>, world: f64) -> Self {
        let centre_lon = (corner.x + extent.centre().x / world) * 360.0 - 180.0;
        Self {
            extent,
            georef: Some(Georef::mercator(corner, world)),
            centre_lon,
            given_scale: None,
        }
    }

    /// A Web Mercator grid with `centre` in its middle.
    pub(crate) fn centred(extent: Rect<Pixel>, centre: LonLat, world: f64) -> Self {
        let middle = centre.to_mercator();
        let half = extent.centre();
        let corner = Point::new(middle.x - half.x / world, middle.y - half.y / world);
        Self::mercator(extent, corner, world)
    }

    /// Pixels with no position, and perhaps a scale.
    pub(crate) fn unplaced(extent: Rect<Pixel>, metres_per_pixel: Option<f64>) -> Self {
        Self {
            extent,
            georef: None,
            centre_lon: 0.0,
            given_scale: metres_per_pixel.map(Scale::square),
        }
    }

    /// All the pixels.
    pub fn extent(&self) -> Rect<Pixel> {
        self.extent
    }

    /// Whether it has a position.
    pub fn is_placed(&self) -> bool {
        self.georef.is_some()
    }

    /// Where a pixel is. Longitudes may pass ±180.
    pub fn place(&self, pixel: Point<Pixel>) -> Option<LonLat> {
        let georef = self.georef.as_ref()?;
        let place = georef.place(pixel)?;
        Some(if self.goes_round() { place } else { place.near(self.centre_lon) })
    }

    /// The pixel at a place.
    pub fn locate(&self, place: LonLat) -> Option<Point<Pixel>> {
        let place = if self.goes_round() { place } else { place.near(self.centre_lon) };
        self.georef.as_ref()?.locate(place)
    }

    /// A world grid runs past ±180, so that a window can cross the antimeridian.
    fn goes_round(&self) -> bool {
        self.extent.x < 0.0 && self.centre_lon.abs() < 1e-9
    }

    /// Ground metres per pixel at a pixel.
    pub fn scale_at(&self, pixel: Point<Pixel>) -> Option<Scale> {
        let Some(georef) = &self.georef else { return self.given_scale };
        let span = |x: f64, y: f64| {
            let end = |sign: f64| georef.place(Point::new(pixel.x + sign * x, pixel.y + sign * y));
            Some(end(-0.5)?.distance(end(0.5)?)).filter(|metres| *metres > 0.0)
        };
        Some(Scale { x: span(1.0, 0.0)?, y: span(0.0, 1.0)? })
    }

    /// The mean of that scale, in the middle.
    pub fn metres_per_pixel(&self) -> Option<f64> {
        self.scale_at(self.extent.centre()).map(Scale::mean)
    }

    /// The corners of a window, clockwise from its top left.
    pub fn footprint(&self, window: Rect<Pixel>) -> Option<[LonLat; 4]> {
        let [a, b, c, d] = window.corners().map(|corner| self.place(corner));
        Some([a?, b?, c?, d?])
    }

    /// The box around a window.
    pub fn bbox_of(&self, window: Rect<Pixel>) -> Option<Bbox> {
        Bbox::enclosing(rim(window).filter_map(|pixel| self.place(pixel)))
    }

    /// The box around all the pixels.
    pub fn bbox(&self) -> Option<Bbox> {
        self.bbox_of(self.extent)
    }

    /// The pixels around a feature.
    pub fn bounds_of(&self, feature: &Feature) -> Option<Rect<Pixel>> {
        let placed = feature.bbox.and_then(|[west, south, east, north]| {
            let east = LonLat::new(east, 0.0).near(west).lon;
            let corners = [[west, north], [east, north], [east, south], [west, south]];
            Rect::enclosing(corners.into_iter().filter_map(|corner| self.locate(corner.into())))
        });
        feature.properties.pixel_box.map(Rect::from).or(placed)
    }

    /// Where a pixel of this grid lies on another.
    pub(crate) fn carry(&self, pixel: Point<Pixel>, onto: &Self) -> Option<Point<Pixel>> {
        self.georef.as_ref()?.carry(pixel, onto.georef.as_ref()?, onto.centre_lon)
    }

    /// The box on another grid around a window of this one.
    pub(crate) fn carry_window(&self, window: Rect<Pixel>, onto: &Self) -> Option<Rect<Pixel>> {
        self.georef.as_ref()?.carry_window(window, onto.georef.as_ref()?, onto.centre_lon)
    }

    /// The same lattice of pixels over another extent.
    pub(crate) fn with_extent(&self, extent: Rect<Pixel>) -> Self {
        Self { extent, ..self.clone() }
    }
}
