//! What the hierarchy of groups says of a photo beyond the paper's three features.
//!
//! All are shares, or lengths relative to the frame, and none changes under a mirror. Square roots
//! even out their spread.

use super::Structure;
use crate::geometry::{Point, point};
use crate::lines::Line;
use std::f64::consts::PI;
use std::fmt::Arguments;

/// Lengths are measured as if the frame were a square of this side.
const FRAME: f64 = 256.0;
/// Added to each total length, so that a few stray lines make no large share.
const PRIOR: f64 = 30.0;
const DIRECTIONS: [&str; 4] = ["upright", "level", "sloping", "oblique"];
const BANDS: [&str; 3] = ["top", "middle", "bottom"];
const CELLS: usize = 6;
const BINS: usize = 60;

type Sink<'a> = &'a mut dyn FnMut(Arguments, f64);

/// From 0 at `from` to 1 at `to`. Soft classes keep a small change of the photo small.
#[inline]
fn ramp(value: f64, from: f64, to: f64) -> f64 {
    ((value - from) * (1.0 / (to - from))).clamp(0.0, 1.0)
}

/// A line as the statistics see it.
struct Stroke {
    length: f64,
    strength: f64,
    unit: Point,
    /// Of its middle, from -0.5 to 0.5.
    place: Point,
    directions: [f64; 4],
    bands: [f64; 3],
    long: f64,
}

impl Stroke {
    fn new(line: &Line, size: Point) -> Self {
        let ray = line.segment.ray();
        let (cosine, sine) = (ray.unit.x.abs(), ray.unit.y.abs());
        let length = ray.length * FRAME / (size.x * size.y).sqrt();
        let middle = ray.middle();
        let place = point((middle.x + 0.5) / size.x - 0.5, (middle.y + 0.5) / size.y - 0.5);
        let (top, bottom) = (ramp(place.y, -0.05, -0.3), ramp(place.y, 0.05, 0.3));
        Self {
            length,
            strength: line.strength,
            unit: ray.unit,
            place,
            bands: [top, 1.0 - top - bottom, bottom],
            // The limits are the sines of 3, 5, 12, 22, 25 and 35 degrees.
            directions: [
                ramp(cosine, 0.208, 0.052),
                ramp(sine, 0.208, 0.052),
                ramp(sine, 0.087, 0.208) * ramp(sine, 0.574, 0.423),
                ramp(sine, 0.423, 0.574) * ramp(cosine, 0.208, 0.375),
            ],
            long: ramp(length, 8.0, 20.0),
        }
    }
}

/// For each of the values that `weights` gives a stroke, its sum weighted by length.
#[inline]
fn sums<const N: usize>(strokes: &[Stroke], weights: impl Fn(&Stroke) -> [f64; N]) -> [f64; N] {
    let mut totals = [0.0; N];
    for stroke in strokes {
        totals
            .iter_mut()
            .zip(weights(stroke))
            .for_each(|(total, weight)| *total += stroke.length * weight);
    }
    totals
}

/// Gives `out` the name and value of each statistic, for a photo of `size` pixels.
pub fn statistics(structure: &Structure, size: (usize, usize), out: Sink) {
    let size = point(size.0 as f64, size.1 as f64);
    let strokes =
        |lines: &[Line]| lines.iter().map(|line| Stroke::new(line, size)).collect::<Vec<_>>();
    let all = strokes(&structure.segments);
    let [length] = sums(&all, |_| [1.0]);
    out(format_args!("density"), length.sqrt());
    layout(&all, length + PRIOR, out);
    contrast(&all, length + PRIOR, out);
    order(&all, length + PRIOR, out);
    grouping(structure, &strokes(&structure.lines), length + PRIOR, out);
}

/// Which lines lie where.
fn layout(strokes: &[Stroke], total: f64, out: Sink) {
    let mut table = [[[0.0; 2]; BANDS.len()]; DIRECTIONS.len()];
    for stroke in strokes {
        let by_band = stroke
            .bands
            .map(|band| [1.0 - stroke.long, stroke.long].map(|share| share * band * stroke.length));
        for (row, direction) in table.iter_mut().zip(stroke.directions) {
            for (sum, length) in row.as_flattened_mut().iter_mut().zip(by_band.as_flattened()) {
                *sum += direction * length;
            }
        }
    }
    for (direction, row) in DIRECTIONS.iter().zip(table) {
        out(format_args!("{direction}"), (row.as_flattened().iter().sum::<f64>() / total).sqrt());
        for (band, [short, long]) in BANDS.iter().zip(row) {
            out(format_args!("short_{direction}_{band}"), short.sqrt());
            out(format_args!("long_{direction}_{band}"), long.sqrt());
        }
    }
    let [long, very_long, top, bottom, aside, upright, upright_aside, converging] =
        sums(strokes, |s| {
            let ([top, _, bottom], [upright, _, sloping, oblique]) = (s.bands, s.directions);
            let outwards = (s.unit.x * s.unit.y * s.place.x * s.place.y).signum();
            let aside = s.place.x.abs() - 0.25;
            [
                s.long,
                ramp(s.length, 20.0, 50.0),
                top,
                bottom,
                aside,
                upright,
                upright * aside,
                s.long * (sloping + oblique) * outwards,
            ]
        });
    for (name, length) in
        [("long", long), ("very_long", very_long), ("top", top), ("bottom", bottom)]
    {
        out(format_args!("{name}"), (length / total).sqrt());
    }
    out(format_args!("aside"), aside / total);
    out(format_args!("upright_aside"), upright_aside / (upright + PRIOR));
    out(format_args!("converging"), converging / total);
}

/// How strong the edges are, and which way up. A skyline is dark below.
fn contrast(strokes: &[Stroke], total: f64, out: Sink) {
    let [sum, square, long, long_sum] =
        sums(strokes, |s| [s.strength, s.strength.powi(2), s.long, s.long * s.strength]);
    let mean = (sum + 3.0 * PRIOR) / total;
    let relative = |sum: f64, length: f64| ((sum / mean + PRIOR) / (length + PRIOR)).ln();
    out(format_args!("strength"), mean.ln());
    out(format_args!("strength_spread"), (square / total / mean.powi(2)).ln_1p());
    out(format_args!("strength_long"), relative(long_sum, long));
    let lengths = sums(strokes, |s| s.bands);
    let strengths = sums(strokes, |s| s.bands.map(|band| band * s.strength));
    let dark_below = sums(strokes, |s| s.bands.map(|band| band * s.strength * s.unit.x));
    for (i, band) in BANDS.iter().enumerate() {
        out(format_args!("strength_{band}"), relative(strengths[i], lengths[i]));
        out(format_args!("dark_below_{band}"), dark_below[i] / (strengths[i] + PRIOR * mean));
    }
}

/// How few directions the lines take, in the whole frame and in each cell of it.
fn order(strokes: &[Stroke], total: f64, out: Sink) {
    #[derive(Clone, Copy, Default)]
    struct Cell {
        length: f64,
        upright: f64,
        level: f64,
        /// At four times the angle, where the sides of a box all agree.
        heading: Point,
    }
    let (mut cells, mut bins) = ([Cell::default(); CELLS * CELLS], [0.0; BINS]);
    let doubled = |p: Point| point(p.x * p.x - p.y * p.y, 2.0 * p.x * p.y);
    for stroke in strokes {
        let step = |place: f64| (((place + 0.5) * CELLS as f64) as u32 as usize).min(CELLS - 1);
        let cell = &mut cells[step(stroke.place.y) * CELLS + step(stroke.place.x)];
        cell.length += stroke.length;
        cell.upright += stroke.length * stroke.directions[0];
        cell.level += stroke.length * (stroke.directions[1] + 0.5 * stroke.directions[2]);
        cell.heading = cell.heading + doubled(doubled(stroke.unit)) * stroke.length;
        let turn = point(1.0, 0.0).turn_to(stroke.unit) / PI + 1.0;
        bins[(turn * BINS as f64 + 0.5) as u32 as usize % BINS] += stroke.length;
    }
    let smooth: [f64; BINS] = std::array::from_fn(|i| {
        bins[i] + 0.5 * (bins[(i + 1) % BINS] + bins[(i + BINS - 1) % BINS]) + 2.0
    });
    let whole: f64 = smooth.iter().sum();
    let divergence = |count: &f64| count / whole * (count * BINS as f64 / whole).ln();
    let over_cells = |value: fn(&Cell) -> f64| cells.iter().map(value).sum::<f64>();
    out(format_args!("concentration"), smooth.iter().map(divergence).sum());
    out(
        format_args!("occupied"),
        over_cells(|c| 1.0 - (-c.length / 15.0).exp()) / cells.len() as f64,
    );
    out(format_args!("square"), over_cells(|c| c.heading.length()) / total);
    out(
        format_args!("upright_and_level"),
        (over_cells(|c| (c.upright * c.level).sqrt()) / total).sqrt(),
    );
}

/// How much of the retained `lines` the junctions and groups take in.
fn grouping(structure: &Structure, lines: &[Stroke], total: f64, out: Sink) {
    let [retained] = sums(lines, |_| [1.0]);
    out(format_args!("retained"), (retained / total).sqrt());
    for (name, marks) in
        ["l_junctions", "u_junctions", "groups_and_polygons"].iter().zip(structure.memberships())
    {
        let (mut count, mut length, mut upright) = (0.0, 0.0, 0.0);
        for (line, _) in lines.iter().zip(marks).filter(|(_, mark)| *mark) {
            (count, length, upright) =
                (count + 1.0, length + line.length, upright + line.length * line.directions[0]);
        }
        out(format_args!("{name}"), (count / (lines.len() + 3) as f64).sqrt());
        out(format_args!("{name}_by_length"), (length / (retained + PRIOR)).sqrt());
        out(format_args!("{name}_upright"), (upright / (retained + PRIOR)).sqrt());
    }
    let ls = || structure.corners.iter().filter(|corner| corner.is_l);
    let standing = ls()
        .map(|corner| corner.ends.map(|end| lines[end.line()].directions[0]))
        .map(|[a, b]| a.max(b));
    out(format_args!("standing_corners"), standing.sum::<f64>().sqrt());
    out(
        format_args!("right_corners"),
        (ls().count() + 2) as f64 / (structure.corners.len() + 4) as f64,
    );
}
