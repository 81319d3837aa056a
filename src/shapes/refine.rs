//! Moves an outline onto the edges in a picture, side by side.

use super::lanes::Picture;
use super::probe::{self, Fit, Probing};
use crate::geometry::{Point, Polygon, Segment, point};

/// With less support than this, a side stays where it was.
pub const MIN_SUPPORT: f64 = 0.2;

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

    pub fn sides<'a>(&self, polygon: &'a Polygon) -> impl Iterator<Item = Segment> + 'a {
        let scale = self.scale;
        polygon.edges().map(move |side| side.map(|p| p.rescaled(scale)))
    }

    pub fn on_border(&self, side: Segment) -> bool {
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
    pub fn joined(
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
}
