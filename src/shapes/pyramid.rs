//! A photo at the working size and at its halvings.

use super::probe::Probing;
use super::refine::View;
use crate::geometry::{Point, point};
use crate::raster::{ColourPlane, Image, Source, fitted_size};

/// The first level's long side, unless small shapes are asked for.
const WORKING_SIDE: f64 = 512.0;
/// A level whose short side is less is not halved again.
const TOP_SIDE: usize = 32;
/// Edges are judged where a shape's radius is this many pixels, to twice as many.
const EDGE_RADIUS: f64 = 16.0;

/// Thumbnails are enlarged to this, so that their shapes have sides of several pixels.
const LEAST_SIDE: usize = 160;
/// The area, in pixels of the working size, of the smallest shapes that are found reliably.
const SMALLEST_AREA: f64 = 100.0;
/// Bounds the time and memory that a small `min_area` can cost.
const MOST_PIXELS: f64 = 16e6;

pub struct Pyramid {
    /// Finest first.
    pub levels: Vec<ColourPlane>,
    /// The photo's size over that of the first level.
    pub to_photo: Point,
}

impl Pyramid {
    /// Fine enough for shapes of `min_area` pixels of the photo, if that is given.
    pub fn new(image: &Image, min_area: Option<f64>, threads: usize) -> Self {
        let (width, height) = image.size();
        let (long, pixels) = (width.max(height), (width * height) as f64);
        // A strip or panorama gets as many pixels as a photo of two to one.
        let usual = (WORKING_SIDE / long as f64).max(WORKING_SIDE / (2.0 * pixels).sqrt());
        let wanted = min_area.map_or(0.0, |area| {
            (SMALLEST_AREA / area).sqrt().min(2.0).min((MOST_PIXELS / pixels).sqrt())
        });
        let long = ((usual.min(1.0).max(wanted) * long as f64).round() as usize).max(LEAST_SIDE);
        let size = fitted_size((width, height), long.min(Image::MAX_SIDE));
        let mut levels = vec![ColourPlane::new(image, size, threads)];
        while let Some(top) = levels.last().filter(|top| top.width.min(top.height) >= TOP_SIDE) {
            levels.push(top.halved());
        }
        Self {
            levels,
            to_photo: point(width as f64 / size.0 as f64, height as f64 / size.1 as f64),
        }
    }

    /// The level at which `length` pixels of the first level are `pixels` to twice as many.
    #[inline]
    pub fn level_for(&self, length: f64, pixels: f64) -> usize {
        (((length / pixels).max(1.0) as usize).ilog2() as usize).min(self.levels.len() - 1)
    }

    /// The level on which to judge the edges of a shape of this radius. Beyond the third, thin
    /// lines would be lost.
    #[inline]
    pub fn edge_level(&self, radius: f64) -> usize {
        self.level_for(radius, EDGE_RADIUS).min(2)
    }

    pub fn view(&self, level: usize) -> View<'_, ColourPlane> {
        let scale = 1.0 / f64::from(1 << level);
        View {
            picture: &self.levels[level],
            scale: point(scale, scale),
            probing: Probing { step: 1.0, batches: 1 },
        }
    }
}
