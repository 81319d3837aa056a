//! Fits a line to the edge that lies near one side of an outline.
//!
//! Probes cross the side along pixel rows or columns, so no value is interpolated. Each finds the
//! steepest change of colour, and a robust fit goes through what they find.

use super::lanes::{Colours, Floats, LANES, Picture, sum};
use super::strokes::{Colour, colour_distance};
use crate::geometry::{Point, Segment, point};
use fearless_simd::{Level, dispatch, prelude::*};

/// How much a change of colour counts if it is not the one looked for.
const OTHER_CHANGE: f32 = 0.35;
/// How strongly a probe prefers edges near the side.
const PULL: f32 = 0.12;

/// A probe looks this many steps to either side.
const REACH: usize = 3;
const TAPS: usize = 2 * REACH + 5;
const MAX_BATCHES: usize = 4;

#[derive(Clone, Copy)]
pub struct Probing {
    /// The whole number of pixels between a probe's samples.
    pub step: f32,
    /// Probes in sixteens, at most 4.
    pub batches: usize,
}

#[derive(Clone, Copy)]
pub struct Fit {
    /// The side, moved onto the edge.
    pub line: Segment,
    /// How far the edge bows outwards from its chord, in pixels.
    pub bow: f64,
    /// The share of probes that found the edge on the line.
    pub support: f64,
    /// The mean change of colour towards the inside.
    pub change: Colour,
}

/// `change` names the edge to look for; without it, the one nearest to the side is taken.
pub fn fit(picture: &impl Picture, side: Segment, probing: Probing, change: Option<Colour>) -> Fit {
    dispatch!(Level::new(), simd => fit_with(simd, picture, side, probing, change))
}

#[inline(always)]
fn fit_with<S: Simd>(
    simd: S,
    picture: &impl Picture,
    side: Segment,
    Probing { step, batches }: Probing,
    mut change: Option<Colour>,
) -> Fit {
    let (ray, middle) = (side.ray(), side.middle());
    // u runs along the side's main axis and v across it.
    let upright = ray.unit.y.abs() > ray.unit.x.abs();
    let swap = |p: Point| if upright { point(p.y, p.x) } else { p };
    let (centre, half) = (swap(middle), swap(side.vector() * 0.5));
    let inwards = swap(ray.unit.right()).y.signum() as f32 * step;
    // Probes keep clear of the corners, where the next side's edge would mislead them.
    let span = (1.0 - 3.0 * f64::from(step) / ray.length).clamp(0.6, 0.96) as f32;
    let zero = Floats::splat(simd, 0.0);
    let lanes = Floats::from_fn(simd, |i| i as f32);
    // Staggered starts keep a sharp edge from hiding between the samples of every probe.
    let stagger = Floats::from_fn(simd, |i| (i % step as usize) as f32) - 0.5 * (step - 1.0);

    let mut found = [[zero; 3]; MAX_BATCHES];
    for (batch, found) in found[..batches].iter_mut().enumerate() {
        let nominal = ((lanes * batches as f32 + (batch as f32 + 0.5))
            * (2.0 / (LANES * batches) as f32)
            - 1.0)
            * span;
        let u = (nominal * half.x as f32 + (centre.x as f32 + 0.5)).floor();
        let place = (u - centre.x as f32) * (1.0 / half.x as f32);
        let exact = place * half.y as f32 + centre.y as f32;
        let v = (exact + stagger + 0.5).floor();
        let mut colours = [Colours([zero; 3]); TAPS];
        for (tap, colour) in colours.iter_mut().enumerate() {
            let v = v + (tap as f32 - (TAPS / 2) as f32) * inwards;
            *colour = if upright {
                Colours::at(simd, picture, v, u)
            } else {
                Colours::at(simd, picture, u, v)
            };
        }
        let wanted = *change.get_or_insert(nearest_change(&colours));
        let (peak, height) = steepest(
            &colours,
            Colours::splat(simd, wanted.map(|c| c / (colour_distance(wanted, [0.0; 3]) + 1e-3))),
        );
        *found = [place, peak + (v - exact) * (1.0 / inwards), height];
    }

    let ([shift, tilt, curve], support) = robust_curve(simd, &found[..batches]);
    // A curve's best line lies a third of the way from its middle to its chord.
    let moved = |end: f32| {
        let across = swap(point(0.0, f64::from((shift + end * tilt + curve / 3.0) * inwards)));
        ray.unit.right() * ray.unit.right().dot(across)
    };
    Fit {
        line: Segment::new(side.start + moved(-1.0), side.end + moved(1.0)),
        bow: f64::from(curve * step) * swap(ray.unit).x.abs(),
        support: f64::from(support),
        change: change.unwrap_or_default(),
    }
}

/// The strongest mean change of colour at or next to the side.
#[inline(always)]
fn nearest_change<S: Simd>(colours: &[Colours<S>; TAPS]) -> Colour {
    let (mut best, mut most) = ([0.0; 3], 0.0);
    for (tap, favour) in [(TAPS / 2, 1.0), (TAPS / 2 - 1, 0.7), (TAPS / 2 + 1, 0.7)] {
        let change = colours[tap + 1].minus(colours[tap - 1]).total(1.0 / LANES as f32);
        let size = colour_distance(change, [0.0; 3]) * favour;
        if size > most {
            (best, most) = (change, size);
        }
    }
    best
}

/// Where along each probe the colour changes most, in steps inwards, and by how much.
#[inline(always)]
fn steepest<S: Simd>(
    colours: &[Colours<S>; TAPS],
    direction: Colours<S>,
) -> (Floats<S>, Floats<S>) {
    let zero = direction.0[0] * 0.0;
    let mut slopes = [zero; TAPS - 2];
    for (tap, slope) in slopes.iter_mut().enumerate() {
        let change = colours[tap + 2].minus(colours[tap]);
        // The background may differ along a side, so other changes count too, but less.
        *slope = change.dot(direction).max(change.length() * OTHER_CHANGE);
    }
    let (mut merit, mut place, mut height, mut rise, mut fall) = (zero, zero, zero, zero, zero);
    for tap in 1..TAPS - 3 {
        let offset = tap as f32 - (REACH + 1) as f32;
        let (slope, up, down) =
            (slopes[tap], slopes[tap] - slopes[tap - 1], slopes[tap] - slopes[tap + 1]);
        let own = slope * (1.0 / (1.0 + PULL * offset * offset));
        let better = own.simd_gt(merit) & up.simd_ge(0.0) & down.simd_ge(0.0);
        merit = better.select(own, merit);
        place = better.select(zero + offset, place);
        height = better.select(slope, height);
        rise = better.select(up, rise);
        fall = better.select(down, fall);
    }
    (place + (rise + 1e-3) / (rise + fall + 2e-3) - 0.5, height)
}

/// The parabola through probes given as place (-1 to 1), offset and strength, by reweighted least
/// squares; and the share of probes near it.
#[inline(always)]
fn robust_curve<S: Simd>(simd: S, probes: &[[Floats<S>; 3]]) -> ([f32; 3], f32) {
    let zero = Floats::splat(simd, 0.0);
    let each = 1.0 / (LANES * probes.len()) as f32;
    let mut typical = 0.0;
    for probe in probes {
        typical += sum(probe[2]) * each;
    }
    let (mut curve, mut support) = ([0.0_f32; 3], 0.0);
    for (round, width) in [4.0_f32, 2.0, 1.0].into_iter().enumerate() {
        let mut sums = [zero; 8];
        for &[t, offset, height] in probes {
            let error = (offset - (t * curve[2] + curve[1]) * t - curve[0]) * (1.0 / width);
            let near = (zero + 1.0 - error * error).max(0.0);
            let weight = near * near * (height * (1.0 / (typical + 1.0))).min(1.0);
            let (wt, wtt) = (weight * t, weight * t * t);
            for (total, term) in sums.iter_mut().zip([
                weight,
                wt,
                wtt,
                wtt * t,
                wtt * t * t,
                weight * offset,
                wt * offset,
                wtt * offset,
            ]) {
                *total += term;
            }
        }
        let mut s = [0.0; 8];
        for (s, total) in s.iter_mut().zip(sums) {
            *s = sum(total) * each;
        }
        support = s[0];
        // The ridge terms leave a side without evidence where it was, and straight.
        let ridge = if round == 2 { 1e-3 } else { 1e-2 };
        let (a, b, c, d, e, f) = (s[0] + ridge, s[1], s[2], s[2] + ridge, s[3], s[4] + 3.0 * ridge);
        let minors = [
            d * f - e * e,
            c * e - b * f,
            b * e - c * d,
            a * f - c * c,
            b * c - a * e,
            a * d - b * b,
        ];
        let scale = 1.0 / (a * minors[0] + b * minors[1] + c * minors[2]);
        let solve = |row: [usize; 3]| {
            (minors[row[0]] * s[5] + minors[row[1]] * s[6] + minors[row[2]] * s[7]) * scale
        };
        curve = [solve([0, 1, 2]), solve([1, 3, 4]), solve([2, 4, 5])];
    }
    (curve, support)
}

/// The mean colours on lines parallel to `side`, at each of `offsets` pixels inwards.
pub fn profile<const N: usize>(
    picture: &impl Picture,
    side: Segment,
    offsets: [f64; N],
) -> [Colour; N] {
    dispatch!(Level::new(), simd => {
        let share = Floats::from_fn(simd, |i| 0.1 + 0.8 * i as f32 / (LANES - 1) as f32);
        let (along, inwards) = (side.vector(), side.vector().unit().right());
        let mut colours = [[0.0; 3]; N];
        for (colour, offset) in colours.iter_mut().zip(offsets) {
            let start = side.start + inwards * offset;
            let (x, y) = (share * along.x as f32 + start.x as f32, share * along.y as f32 + start.y as f32);
            *colour = Colours::at(simd, picture, x, y).total(1.0 / LANES as f32);
        }
        colours
    })
}
