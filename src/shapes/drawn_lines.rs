//! Moves an outline that runs beside a drawn line to that line's middle.

use super::lanes::Picture;
use super::probe;
use super::refine::{MIN_SUPPORT, View};
use super::strokes::{Colour, colour_distance};
use crate::geometry::{Polygon, Segment};

/// A profile's samples on each side of the outline.
const STEPS: usize = 12;
/// The mean colours on lines parallel to a side, from the outside in.
type Profile = [Colour; 2 * STEPS + 1];

impl<P: Picture> View<'_, P> {
    /// If the outline runs along one edge of a drawn line at most `widest` pixels wide, the line's middle.
    pub fn centre_line(&self, polygon: &Polygon, widest: f64, curves: bool) -> Option<Polygon> {
        let sides: Vec<Segment> = self.sides(polygon).collect();
        let spacing = widest * self.scale.x / (STEPS - 3) as f64;
        let widths = self.measured(&sides, spacing, stroke_width)?;
        let mut sizes: Vec<f64> = widths.iter().flatten().copied().collect();
        sizes.sort_by(f64::total_cmp);
        let usual = *sizes.get(sizes.len() / 2)?;
        // A line of one or two samples could lie to either side, so it needs a closer look.
        if usual.abs() < 2.0 * spacing && spacing > 1.0 {
            return self.centre_line(polygon, 0.4 * widest, curves);
        }
        let middles = sides.iter().zip(widths).map(|(&side, width)| {
            if self.on_border(side) || side.length() < 1.5 {
                return side;
            }
            let shift = side.vector().unit().right() * width.unwrap_or(usual);
            let (near, guess) =
                (probe::fit(self.picture, side, self.probing, None), side.map(|p| p + shift));
            let far = probe::fit(self.picture, guess, self.probing, Some(near.change.map(|c| -c)));
            let (near, far) = if near.support.min(far.support) > MIN_SUPPORT {
                (near.line, far.line)
            } else {
                (side, guess)
            };
            Segment::new(near.start.midpoint(far.start), near.end.midpoint(far.end))
        });
        self.joined(middles.collect::<Vec<_>>().into_iter(), curves)
    }

    /// The same for a line that is thinner than a probe's step, whose edge is found a step away.
    pub fn hairline(&self, polygon: &Polygon, curves: bool) -> Option<Polygon> {
        let sides: Vec<Segment> = self.sides(polygon).collect();
        let shifts = self.measured(&sides, 0.2 * f64::from(self.probing.step), spike)?;
        let middles = sides.iter().zip(shifts).map(|(side, shift)| {
            side.map(|p| p + side.vector().unit().right() * shift.unwrap_or(0.0))
        });
        self.joined(middles, curves)
    }

    /// What `measure` finds across each side, in pixels, if it does on most of the outline.
    fn measured(
        &self,
        sides: &[Segment],
        spacing: f64,
        measure: fn(&Profile) -> Option<f64>,
    ) -> Option<Vec<Option<f64>>> {
        let offsets = std::array::from_fn(|i| (i as f64 - STEPS as f64) * spacing);
        let perimeter: f64 =
            sides.iter().filter(|&&side| !self.on_border(side)).map(|side| side.length()).sum();
        let mut plain = 0.0;
        let across = |&side: &Segment| {
            if self.on_border(side) {
                return Some(None);
            }
            let samples = measure(&probe::profile(self.picture, side, offsets));
            plain += if samples.is_none() { side.length() } else { 0.0 };
            (plain <= 0.3 * perimeter).then_some(samples.map(|samples| samples * spacing))
        };
        sides.iter().map(across).collect()
    }
}

/// How many samples from the middle of `profile` a line lies that has one ground on both sides.
fn spike(profile: &Profile) -> Option<f64> {
    let (outside, inside) = (profile[0], profile[2 * STEPS]);
    let inks = profile.map(|c| colour_distance(c, outside).min(colour_distance(c, inside)));
    let depth = inks.into_iter().fold(0.0, f32::max);
    let weights = inks.map(|ink| f64::from(ink - 0.5 * depth).max(0.0));
    let moment: f64 = weights.iter().zip(0_u8..).map(|(weight, i)| weight * f64::from(i)).sum();
    (depth > 8.0 && colour_distance(outside, inside) < 0.3 * depth)
        .then(|| moment / weights.iter().sum::<f64>() - STEPS as f64)
}

/// The signed width, in samples, of a stroke that has one edge at the middle of `profile`: a band
/// of one colour beyond which the colour comes most of the way back.
fn stroke_width(profile: &Profile) -> Option<f64> {
    let middle = STEPS as isize;
    let towards = |direction: isize| {
        let at = |steps: isize| profile[(middle + direction * steps) as usize];
        let ground = at(-3);
        let (mut depth, mut ink) = (0.0, ground);
        for steps in 0..=middle - 2 {
            let distance = colour_distance(at(steps), ground);
            if distance > depth {
                (depth, ink) = (distance, at(steps));
            }
            let back = colour_distance(at(steps), ink).min(depth - distance);
            if depth > 8.0 && back > 0.35 * depth {
                // A wide band must come all the way back, or it is a frame with two outlines.
                let needed = if steps <= 4 { 0.45 } else { 0.2 };
                let is_edge = colour_distance(at(1), ground).max(colour_distance(at(2), ground))
                    > 0.5 * depth
                    || steps <= 2;
                let returns = colour_distance(at(steps + 2), ground) < needed * depth;
                return (is_edge && returns)
                    .then_some((depth, direction as f64 * (steps as f64 - 0.3)));
            }
        }
        None
    };
    [1, -1]
        .into_iter()
        .filter_map(towards)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, width)| width)
}
