//! What geometry and appearance say about a candidate, from 32 places round its outline.

use super::closings::Candidate;
use super::lanes::{Colours, Floats, LANES, log2, sum};
use super::pyramid::Pyramid;
use super::sides::Form;
use super::strokes::{Colour, colour_distance};
use crate::geometry::{Point, Polygon, point};
use crate::raster::ColourPlane;
use fearless_simd::{Level, dispatch, prelude::*};

/// In the order of `Cues::values`.
pub const NAMES: [&str; 24] = [
    "contrast",
    "faint",
    "alignment",
    "centring",
    "sharpness",
    "evenness",
    "cleanness",
    "runs_on",
    "rim_belongs",
    "surround_differs",
    "mottle",
    "core_differs",
    "hue_differs",
    "large",
    "tiny",
    "tiny_and_unclean",
    "elongation",
    "roundness",
    "off_centre",
    "border_share",
    "on_border",
    "coverage",
    "tails",
    "link_cost",
];

#[derive(Clone, Copy)]
pub struct Cues {
    pub values: [f32; NAMES.len()],
    /// The mean inside.
    pub colour: Colour,
    /// From 0 to 1: whether a sharp edge runs all the way round, with calm outside it.
    pub cleanness: f32,
    /// The share of the outline that has an edge.
    pub evenness: f32,
}

/// Regions are judged where the shape's radius is about this many pixels, so texture averages out.
const REGION_RADIUS: f64 = 4.0;
/// Added to differences of colour, so that noise does not count as contrast.
const NOISE: f32 = 2.0;
const PLACES: usize = 2 * LANES;

/// From 0 for a clean shape, which needs no other evidence, to 1.
#[inline(always)]
pub fn doubt(cleanness: f32) -> f32 {
    (1.0 - 2.5 * cleanness).max(0.0)
}

pub fn measure(pyramid: &Pyramid, candidate: &Candidate) -> Cues {
    dispatch!(Level::new(), simd => measure_with(simd, pyramid, candidate))
}

#[inline(always)]
fn measure_with<S: Simd>(
    simd: S,
    pyramid: &Pyramid,
    Candidate { polygon, closing, .. }: &Candidate,
) -> Cues {
    let (area, perimeter, centre) = (polygon.area(), polygon.perimeter(), polygon.centroid());
    let (radius, frame) = (2.0 * area / perimeter, &pyramid.levels[0]);
    let outline = Outline::new(simd, polygon, perimeter, frame);
    let (fine, coarse) = (pyramid.edge_level(radius), pyramid.level_for(radius, REGION_RADIUS));
    let ([contrast, alignment, centring, sharpness, evenness, cleanness], strength) =
        outline.edge_cues(simd, &pyramid.levels[fine], fine);
    let ([rim, surround, mottle, core, hue], colour) =
        outline.region_cues(simd, &pyramid.levels[coarse], coarse, centre, radius);
    let size = ((area / frame.pixels.len() as f64) as f32).log2();
    let tiny = (area as f32 / 1000.0).log2().min(0.0);
    let form = Form::of(polygon, centre, area);
    let middle = point(centre.x / frame.width as f64 - 0.5, centre.y / frame.height as f64 - 0.5);
    let values = [
        contrast,
        // Below about eight levels, an edge may be only a slope of light.
        (3.3 - contrast).max(0.0),
        alignment,
        centring,
        sharpness,
        evenness.powi(4),
        cleanness,
        runs_on(simd, &pyramid.levels[fine], fine, polygon, area, strength),
        rim,
        surround,
        mottle,
        core,
        hue,
        // Between a 32nd of the picture and 1000 pixels of the first level, size says nothing.
        size.max(-5.0),
        tiny,
        tiny * doubt(cleanness),
        form.elongation as f32,
        // Boxes and triangles get 0, ellipses 0.3.
        (form.roundness as f32 - 0.7).max(0.0),
        middle.length() as f32,
        1.0 - outline.count / PLACES as f32,
        f32::from(outline.count < PLACES as f32),
        closing.coverage as f32,
        closing.tails as f32,
        closing.link_cost as f32,
    ];
    Cues { values, colour, cleanness, evenness }
}

/// Sixteen places on an outline, with their inward normals.
#[derive(Clone, Copy)]
struct Places<S: Simd> {
    x: Floats<S>,
    y: Floats<S>,
    nx: Floats<S>,
    ny: Floats<S>,
    /// 0 on the picture's border, where there is nothing to measure, and else 1.
    weight: Floats<S>,
}

impl<S: Simd> Places<S> {
    #[inline(always)]
    fn on_level(self, level: usize) -> Self {
        let scale = 1.0 / (1 << level) as f32;
        Self { x: (self.x + 0.5) * scale - 0.5, y: (self.y + 0.5) * scale - 0.5, ..self }
    }

    #[inline(always)]
    fn inwards(&self, simd: S, plane: &ColourPlane, distance: f32) -> Colours<S> {
        Colours::at(simd, plane, self.x + self.nx * distance, self.y + self.ny * distance)
    }
}

struct Outline<S: Simd> {
    halves: [Places<S>; 2],
    /// Of the places that are not on the border; at least 1.
    count: f32,
}

impl<S: Simd> Outline<S> {
    #[inline(always)]
    fn new(simd: S, polygon: &Polygon, perimeter: f64, frame: &ColourPlane) -> Self {
        let zero = Floats::splat(simd, 0.0);
        let mut halves = [Places { x: zero, y: zero, nx: zero, ny: zero, weight: zero }; 2];
        let steps = Floats::from_fn(simd, |i| i as f32 + 0.5);
        let (spacing, mut from) = (perimeter as f32 / PLACES as f32, 0.0);
        for edge in polygon.edges() {
            let ray = edge.ray();
            let (dx, dy) = (ray.unit.x as f32, ray.unit.y as f32);
            for (half, places) in halves.iter_mut().enumerate() {
                let along = (steps + (half * LANES) as f32) * spacing - from;
                let reached = along.simd_ge(0.0);
                places.x = reached.select(along * dx + ray.start.x as f32, places.x);
                places.y = reached.select(along * dy + ray.start.y as f32, places.y);
                places.nx = reached.select(zero - dy, places.nx);
                places.ny = reached.select(zero + dx, places.ny);
            }
            from += ray.length as f32;
        }
        let (right, bottom) = (zero + (frame.width - 1) as f32, zero + (frame.height - 1) as f32);
        for Places { x, y, weight, .. } in &mut halves {
            *weight =
                x.min(*y).min(right - *x).min(bottom - *y).simd_gt(0.0).select(zero + 1.0, zero);
        }
        Self { halves, count: sum(halves[0].weight + halves[1].weight).max(1.0) }
    }

    /// The cues of the edge, which may be a step or a thin line, and its mean strength.
    #[inline(always)]
    fn edge_cues(&self, simd: S, plane: &ColourPlane, level: usize) -> ([f32; 6], f32) {
        let zero = Floats::splat(simd, 0.0);
        let (mut totals, mut edges) = ([zero; 6], [zero; 2]);
        for (places, edge) in self.halves.iter().zip(&mut edges) {
            let places = places.on_level(level);
            let mut c = [Colours([zero; 3]); 7];
            for (colour, distance) in c.iter_mut().zip([-3.5, -2.0, -1.0, 0.0, 1.0, 2.0, 3.5]) {
                *colour = places.inwards(simd, plane, distance);
            }
            let centred = c[2].distance(c[4]);
            *edge = centred.max(c[1].distance(c[3])).max(c[3].distance(c[5]));
            let tangent = Places { nx: places.ny, ny: -places.nx, ..places };
            let along =
                tangent.inwards(simd, plane, 1.5).distance(tangent.inwards(simd, plane, -1.5));
            let floor = *edge + NOISE;
            let terms = [
                log2(floor),
                // The colour changes across the outline, not along it.
                *edge / (floor + along),
                // The edge lies on the outline, not beside it.
                centred / floor,
                // The change is over within two pixels: inside, and outside.
                *edge / (floor + c[5].distance(c[6])),
                *edge / (floor + c[0].distance(c[1])),
                *edge,
            ];
            for (total, term) in totals.iter_mut().zip(terms) {
                *total += term * places.weight;
            }
        }
        let mut means = [0.0; 6];
        for (mean, total) in means.iter_mut().zip(totals) {
            *mean = sum(total) / self.count;
        }
        let [contrast, alignment, centring, sharpness, calm_outside, strength] = means;
        // The share of the outline whose edge is at least half as strong as its mean.
        let mut evenness = 0.0;
        for (places, edge) in self.halves.iter().zip(edges) {
            let share = (edge * (1.0 / (0.5 * strength + 1.0))).min(1.0);
            evenness += sum(share * share * places.weight) / self.count;
        }
        let cleanness = (evenness * alignment * calm_outside).powi(2);
        ([contrast, alignment, centring, sharpness, evenness, cleanness], strength)
    }

    /// The cues of the inside against its surround, and the inside's mean colour.
    #[inline(always)]
    fn region_cues(
        &self,
        simd: S,
        plane: &ColourPlane,
        level: usize,
        centre: Point,
        radius: f64,
    ) -> ([f32; 5], Colour) {
        let scale = 1.0 / f64::from(1 << level);
        let (centre, radius) = (centre.rescaled(point(scale, scale)), (radius * scale) as f32);
        let (near, far) = ((0.2 * radius).max(1.5), (0.6 * radius).max(3.0));
        let zero = Floats::splat(simd, 0.0);
        let black = Colours([zero; 3]);
        let (mut rims, mut middles, mut cores, mut outsides) =
            ([black; 2], [black; 2], [black; 2], [black; 2]);
        for (half, places) in self.halves.iter().enumerate() {
            let places = places.on_level(level);
            let spokes = Places {
                nx: -places.x + centre.x as f32,
                ny: -places.y + centre.y as f32,
                ..places
            };
            rims[half] = places.inwards(simd, plane, near);
            middles[half] = spokes.inwards(simd, plane, 0.4);
            cores[half] = spokes.inwards(simd, plane, 0.72);
            outsides[half] = places.inwards(simd, plane, -near);
        }
        let distant = self.halves[1].on_level(level).inwards(simd, plane, -far);
        let weights = [self.halves[0].weight, self.halves[1].weight];
        let (rim, each) = (rims[0].plus(rims[1]), 1.0 / PLACES as f32);
        let colour =
            rim.plus(middles[0]).plus(middles[1]).plus(cores[0]).plus(cores[1]).total(each / 3.0);
        let around = outsides[0]
            .times(weights[0])
            .plus(outsides[1].times(weights[1]))
            .total(1.0 / self.count);

        let (mean, mut spread, mut stray) = (Colours::splat(simd, colour), zero, zero);
        for half in 0..2 {
            let own = rims[half].distance(mean);
            spread += own + middles[half].distance(mean) + cores[half].distance(mean);
            stray += own / (own + rims[half].distance(outsides[half]) + NOISE) * weights[half];
        }
        let samples = [middles[0], rims[1], cores[1]];
        let [close, distant, within] = nearest_colours(samples, [outsides[0], distant]);
        let usual = sum(within) / LANES as f32 + 2.0 * NOISE;
        let level_of = |difference: f32| (difference + NOISE).log2();
        let cues = [
            // The rim is more like the inside than like what lies across the outline.
            1.0 - sum(stray) / self.count,
            // The colours round the shape occur nowhere in it.
            sum(close / (close + usual) * weights[0] + distant / (distant + usual) * weights[1])
                / self.count,
            level_of(sum(spread) * each / 3.0),
            level_of(colour_distance(colour, rim.total(each))),
            level_of(colour_distance([0.0, colour[1], colour[2]], [0.0, around[1], around[2]])),
        ];
        (cues, colour)
    }
}

/// For each of the `others`, the distance to the nearest of all `samples`; and then for each of the
/// first samples, the distance to the nearest other one of those.
#[inline(always)]
fn nearest_colours<S: Simd>(
    mut samples: [Colours<S>; 3],
    others: [Colours<S>; 2],
) -> [Floats<S>; 3] {
    let first = samples[0];
    let mut least = [first.0[0] * 0.0 + f32::MAX; 3];
    for turn in 0..LANES {
        for sample in &samples {
            for (least, other) in least.iter_mut().zip(others) {
                *least = least.min(sample.minus(other).square());
            }
        }
        if turn > 0 {
            least[2] = least[2].min(samples[0].minus(first).square());
        }
        for sample in &mut samples {
            for channel in &mut sample.0 {
                *channel = channel.rotate_elements_left::<1>();
            }
        }
    }
    [least[0].sqrt(), least[1].sqrt(), least[2].sqrt()]
}

/// How strongly edges carry on past the first four sharp corners, as they do within a grid.
#[inline(always)]
fn runs_on<S: Simd>(
    simd: S,
    plane: &ColourPlane,
    level: usize,
    polygon: &Polygon,
    area: f64,
    strength: f32,
) -> f32 {
    let (mut columns, mut count) = ([[0.0; LANES]; 4], 0);
    let pixel = f64::from(1 << level);
    let shortest = (9.0 * pixel * pixel).max(0.04 * area);
    let sides = polygon.edges().filter(|edge| edge.vector().square() > shortest);
    let mut before = sides.clone().last().unwrap_or_default().ray();
    for side in sides.map(|side| side.ray()) {
        if before.unit.dot(side.unit) < 0.6 && count < LANES {
            for (corner, heading) in [(before.end(), before.unit), (side.start, -side.unit)] {
                for p in [4.0, 7.0].map(|distance| corner + heading * (distance * pixel)) {
                    for (column, value) in columns.iter_mut().zip([p.x, p.y, -heading.y, heading.x])
                    {
                        column[count] = value as f32;
                    }
                    count += 1;
                }
            }
        }
        before = side;
    }
    let (x, y) = (Floats::load_array(simd, columns[0]), Floats::load_array(simd, columns[1]));
    let (nx, ny) = (Floats::load_array(simd, columns[2]), Floats::load_array(simd, columns[3]));
    let places = Places { x, y, nx, ny, weight: nx * nx + ny * ny }.on_level(level);
    let (left, middle, right) = (
        places.inwards(simd, plane, -1.5),
        places.inwards(simd, plane, 0.0),
        places.inwards(simd, plane, 1.5),
    );
    let edge = left.distance(right).max(middle.distance(left)).max(middle.distance(right));
    sum((edge * (1.0 / (0.7 * strength + NOISE))).min(1.0) * places.weight) / LANES as f32
}
