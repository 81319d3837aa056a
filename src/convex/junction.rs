//! Where one oriented segment hands over to the next, and the graph of such junctions.

use crate::geometry::{Point, Ray, point};

/// The sine of the turn below which noise moves the lines' crossing too far to be of use.
pub const COLLINEAR: f64 = 0.25;

#[derive(Clone, Copy, Debug, Default)]
pub struct Junction {
    /// The lines' crossing, or the middle of the gap if they nearly continue each other.
    pub at: Point,
    /// How far along the first segment it lies: short of its length leaves a tail.
    pub exit: f64,
    /// How far along the second: negative leaves a gap.
    pub entry: f64,
    /// How far it lies off the two lines.
    pub offset: f64,
}

impl Junction {
    /// Free of branches, so that loops over it vectorise. Not finite for opposite directions.
    #[inline(always)]
    pub fn between(a: &Ray, b: &Ray) -> Self {
        let (sine, gap) = (a.unit.cross(b.unit), b.start - a.end());
        let collinear = (sine.abs() < COLLINEAR) & (a.unit.dot(b.unit) > 0.0);
        let pick = |in_line: f64, at_corner: f64| if collinear { in_line } else { at_corner };
        let (off_a, off_b, per_sine) = (gap.cross(a.unit), gap.cross(b.unit), 1.0 / sine);
        let beyond = pick(0.5 * gap.dot(a.unit), off_b * per_sine);
        let onward =
            point(pick(0.5 * gap.x, beyond * a.unit.x), pick(0.5 * gap.y, beyond * a.unit.y));
        Self {
            at: a.end() + onward,
            exit: a.length + beyond,
            entry: pick(-0.5 * gap.dot(b.unit), off_a * per_sine),
            offset: pick(0.25 * (off_a.abs() + off_b.abs()), 0.0),
        }
    }
}

/// A junction that a search may follow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Link {
    pub to: u32,
    pub affinity: f32,
    pub turn: f64,
    pub junction: Junction,
}

/// Oriented segments, each with its links, best first.
pub struct Graph {
    pub rays: Vec<Ray>,
    /// Where each segment's run of `links` begins, and one entry more.
    pub firsts: Vec<u32>,
    pub links: Vec<Link>,
}

impl Graph {
    #[inline]
    pub fn links_from(&self, oriented: usize) -> &[Link] {
        &self.links[self.firsts[oriented] as usize..self.firsts[oriented + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::segment;

    #[test]
    fn a_corner_meets_at_the_crossing_and_a_continuation_in_the_gap() {
        let first = segment(0., 0., 10., 0.).ray();
        let corner = Junction::between(&first, &segment(14., -3., 14., 9.).ray());
        assert_eq!((corner.at, corner.exit, corner.entry), (point(14., 0.), 14.0, 3.0));
        let gap = Junction::between(&first, &segment(16., 2., 30., 2.).ray());
        assert_eq!((gap.at, gap.entry, gap.offset), (point(13., 1.), -3.0, 1.0));
    }
}
