//! Where one oriented segment hands over to the next, and the graph of such junctions.

use crate::geometry::{Point, Ray};

/// The sine of the turn below which noise moves the lines' crossing too far to be of use.
const COLLINEAR: f64 = 0.25;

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
        let collinear = (a.unit.cross(b.unit).abs() < COLLINEAR) & (a.unit.dot(b.unit) > 0.0);
        let (middle, crossing) = (a.end().midpoint(b.start), a.at(a.crossing(b)));
        let at = Point {
            x: if collinear { middle.x } else { crossing.x },
            y: if collinear { middle.y } else { crossing.y },
        };
        let offset =
            0.5 * (a.across(at) + b.across(at)).abs().max((a.across(at) - b.across(at)).abs());
        Self { at, exit: a.along(at), entry: b.along(at), offset }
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
    use crate::geometry::point;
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
