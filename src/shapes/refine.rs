//! Moves an outline onto the edges in a picture, side by side.

use super::lanes::Picture;
use super::probe::{self, Fit, Probing};
use super::strokes::{Colour, colour_distance};
use crate::geometry::{Point, Polygon, Segment, point};

/// With less support than this, a side stays where it was.
const MIN_SUPPORT: f64 = 0.2;

/// A picture, and its size relative to the one that outlines are given in.
pub struct View<'a, P> {
    pub picture: &'a P,
    pub scale: Point,
    pub probing: Probing,
}

pub struct Refined {
    pub polygon: Polygon,
    /// The share of the outline that lies on an edge.
    pub support: f64,
    /// The same for its worst side.
    pub least_support: f64,
    /// How far the sides bow outwards, over their length.
    pub bow: f64,
}

impl<P: Picture> View<'_, P> {
    /// With `curves`, a side that bows outwards becomes several; without, the corners keep their number.
    pub fn refine(&self, polygon: &Polygon, curves: bool) -> Option<Refined> {
        let mut fits = Vec::with_capacity(2 * polygon.vertices().len());
        for side in self.sides(polygon) {
            self.follow(side, if curves { 2 } else { 0 }, &mut fits);
        }
        let length: f64 = fits.iter().map(|fit| fit.line.length()).sum();
        let support = fits.iter().map(|fit| fit.support * fit.line.length()).sum::<f64>() / length;
        let least_support = fits.iter().map(|fit| fit.support).fold(1.0, f64::min);
        let bow = fits.iter().map(|fit| fit.bow).sum::<f64>() / length;
        Some(Refined {
            polygon: self.joined(fits.iter().map(|fit| fit.line), curves)?,
            support,
            least_support,
            bow,
        })
    }

    fn sides<'a>(&self, polygon: &'a Polygon) -> impl Iterator<Item = Segment> + 'a {
        let scale = self.scale;
        polygon.edges().map(move |side| side.map(|p| p.rescaled(scale)))
    }

    fn on_border(&self, side: Segment) -> bool {
        let (width, height) = self.picture.size();
        let outside = |a: f64, b: f64, size: usize| a.max(b) < 0.0 || a.min(b) > size as f64 - 1.0;
        outside(side.start.x, side.end.x, width) || outside(side.start.y, side.end.y, height)
    }

    fn follow(&self, side: Segment, splits: u32, fits: &mut Vec<Fit>) {
        let unmoved = |support| Fit { line: side, bow: 0.0, support, change: [0.0; 3] };
        let (length, step) = (side.length(), f64::from(self.probing.step));
        if self.on_border(side) || length < 1.5 * step {
            return fits.push(unmoved(0.8));
        }
        let fit = probe::fit(self.picture, side, self.probing, None);
        if fit.support < MIN_SUPPORT {
            fits.push(unmoved(fit.support));
        } else if splits > 0 && length > 6.0 * step && fit.bow > (0.5 * step).max(0.02 * length) {
            let outwards = -side.vector().unit().right() * fit.bow;
            let (chord, top) = (
                fit.line.map(|p| p - outwards * (2.0 / 3.0)),
                fit.line.middle() + outwards * (1.0 / 3.0),
            );
            self.follow(Segment::new(chord.start, top), splits - 1, fits);
            self.follow(Segment::new(top, chord.end), splits - 1, fits);
        } else {
            fits.push(fit);
        }
    }

    /// The polygon whose sides lie on `lines`.
    fn joined(
        &self,
        lines: impl DoubleEndedIterator<Item = Segment> + Clone,
        curves: bool,
    ) -> Option<Polygon> {
        let mut before = lines.clone().next_back()?.ray();
        let back = point(1.0 / self.scale.x, 1.0 / self.scale.y);
        let corners = lines.map(|line| {
            let (a, b) = (std::mem::replace(&mut before, line.ray()), line.ray());
            let (between, crossing) = (a.end().midpoint(b.start), a.at(a.crossing(&b)));
            // Lines that nearly continue each other may cross anywhere.
            let limit = if curves {
                0.35 * a.length.min(b.length) + 0.5 * f64::from(self.probing.step)
            } else {
                a.length.max(b.length)
            };
            (if crossing.distance(between) < limit { crossing } else { between }).rescaled(back)
        });
        Polygon::hull(corners.collect())
    }

    /// If the outline runs along one edge of a drawn line at most `widest` pixels wide, the line's middle.
    pub fn centre_line(&self, polygon: &Polygon, widest: f64, curves: bool) -> Option<Polygon> {
        const STEPS: usize = 12;
        let sides: Vec<Segment> = self.sides(polygon).collect();
        let spacing = widest * self.scale.x / (STEPS - 3) as f64;
        let offsets: [f64; 2 * STEPS + 1] =
            std::array::from_fn(|i| (i as f64 - STEPS as f64) * spacing);
        let perimeter: f64 =
            sides.iter().filter(|&&side| !self.on_border(side)).map(|side| side.length()).sum();
        let (mut widths, mut plain) = (Vec::with_capacity(sides.len()), 0.0);
        for &side in &sides {
            let width = stroke_width(&probe::profile(self.picture, side, offsets))
                .filter(|_| !self.on_border(side));
            if width.is_none() && !self.on_border(side) {
                plain += side.length();
            }
            if plain > 0.3 * perimeter {
                return None;
            }
            widths.push(width.map(|steps| steps * spacing));
        }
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
}

/// The signed width, in samples, of a stroke that has one edge at the middle of `profile`: a band
/// of one colour beyond which the colour comes most of the way back.
fn stroke_width<const N: usize>(profile: &[Colour; N]) -> Option<f64> {
    let middle = (N / 2) as isize;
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
