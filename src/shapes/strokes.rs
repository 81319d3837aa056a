//! The lines of one pyramid level that a shape's outline may use.

use crate::geometry::{Ray, Segment, point, ring};
use crate::lines::{DetectOptions, FoldOptions, Line, detect_segments, fold_lines};
use crate::raster::ColourPlane;

/// How many lines a level keeps, for each pixel of its side.
const LINES_PER_SIDE: f64 = 3.0;

pub type Colour = [f32; 3];

#[inline(always)]
pub fn colour_distance(a: Colour, b: Colour) -> f32 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2)).sqrt()
}

/// Lines, longest first, and then the four sides of the picture's border.
pub struct Strokes {
    pub segments: Vec<Segment>,
    /// For each oriented segment, the colour on its right.
    pub insides: Vec<Colour>,
    /// The index of the first side of the border.
    pub border: usize,
}

impl Strokes {
    pub fn find(plane: &ColourPlane, level: usize) -> Self {
        let texture = typical_gradient(plane);
        let detect = DetectOptions {
            // On the first level of a textured photo, the shortest lines are mostly grain.
            min_length: if level == 0 && texture > 1.0 { 3.6 } else { 3.0 },
            min_gradient: texture.clamp(1.0, 4.0),
            tolerance: 0.9,
        };
        let mut lines = detect_segments(plane, &detect, 1);
        // Texture would make the work unbounded, so only the most salient lines take part.
        let room = (LINES_PER_SIDE * work_size(plane)) as usize;
        if lines.len() > room {
            let salience = |line: &Line| line.segment.vector().square() * line.strength;
            lines.select_nth_unstable_by_key(room, |line| !salience(line).to_bits());
            lines.truncate(room);
        }
        // Tighter than the paper's, which would join the two sides of a thin line.
        let fold = FoldOptions { max_angle: 6.0, max_offset: 1.0, max_gap: 4.0 };
        let mut segments: Vec<Segment> =
            fold_lines(&lines, &fold).lines.iter().map(|line| line.segment).collect();
        segments.sort_by_cached_key(|segment| !segment.vector().square().to_bits());

        let border = segments.len();
        let (right, bottom) = (plane.width as f64 - 0.5, plane.height as f64 - 0.5);
        segments.extend(ring(&[
            point(-0.5, -0.5),
            point(right, -0.5),
            point(right, bottom),
            point(-0.5, bottom),
        ]));
        let insides =
            segments.iter().flat_map(|segment| side_colours(plane, &segment.ray())).collect();
        Self { segments, insides, border }
    }
}

/// What a level's budgets grow with: its side, so that coarse levels get more than their share of
/// pixels, and its area once it is finer than usual.
pub fn work_size(plane: &ColourPlane) -> f64 {
    let pixels = plane.pixels.len() as f64;
    pixels.sqrt().max(pixels / 500.0)
}

/// The median gradient, in grey levels a pixel, on a sparse lattice.
fn typical_gradient(plane: &ColourPlane) -> f64 {
    let (pixels, width) = (&plane.pixels, plane.width);
    let step = |i: usize, by: usize| (pixels[i] as u8).abs_diff(pixels[i + by] as u8) as u16;
    let lattice = (0..pixels.len().saturating_sub(2 * width)).step_by((pixels.len() / 500) | 1);
    let mut steps: Vec<u16> = lattice.map(|i| step(i, 2) + step(i, 2 * width)).chain([0]).collect();
    let middle = steps.len() / 2;
    f64::from(*steps.select_nth_unstable(middle).1) / 3.0
}

/// The mean colours just to the right and to the left of a line.
fn side_colours(plane: &ColourPlane, ray: &Ray) -> [Colour; 2] {
    [1.6, -1.6].map(|side| {
        let [a, b, c] = [0.2, 0.5, 0.8]
            .map(|share| plane.nearest(ray.at(share * ray.length) + ray.unit.right() * side));
        [0, 1, 2].map(|channel| (a[channel] + b[channel] + c[channel]) * (1.0 / 3.0))
    })
}
