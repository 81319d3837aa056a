//! Strictly convex polygons.

use super::{Bounds, Point, Segment};

/// The edges of a closed ring of points.
#[inline]
pub fn ring(points: &[Point]) -> impl Iterator<Item = Segment> + Clone + '_ {
    let following = move |i: usize| points[if i + 1 == points.len() { 0 } else { i + 1 }];
    points.iter().enumerate().map(move |(i, &start)| Segment::new(start, following(i)))
}

/// The area of a simple ring: positive if it runs clockwise on screen.
pub fn signed_area(points: &[Point]) -> f64 {
    let Some(&origin) = points.first() else { return 0.0 };
    0.5 * points.windows(2).map(|pair| (pair[0] - origin).cross(pair[1] - origin)).sum::<f64>()
}

/// A strictly convex polygon. Its vertices run clockwise on screen from the least `x + y`.
///
/// ```
/// use convexgroups::geometry::{Polygon, point};
/// let corners = [point(4., 3.), point(0., 0.), point(2., 1.), point(4., 0.), point(0., 3.)];
/// let polygon = Polygon::hull(corners.to_vec()).unwrap();
/// assert_eq!((polygon.vertices()[1], polygon.area()), (point(4., 0.), 12.0));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon(Vec<Point>);

/// Twice the area, in square pixels, below which three points count as one line.
const FLAT: f64 = 1e-6;

impl Polygon {
    /// The convex hull, or `None` if it has no area or a point is not finite.
    pub fn hull(mut points: Vec<Point>) -> Option<Self> {
        if points.len() < 3 || !points.iter().all(|p| p.square().is_finite()) {
            return None;
        }
        if !is_convex(&points) {
            points = monotone_chain(points);
        }
        (points.len() >= 3).then(|| Self::from_any_start(points))
    }

    fn from_any_start(mut points: Vec<Point>) -> Self {
        let key = |i: &usize| (points[*i].x + points[*i].y, points[*i].y);
        let first = (0..points.len()).reduce(|a, b| if key(&b) < key(&a) { b } else { a });
        points.rotate_left(first.unwrap_or(0));
        Self(points)
    }

    #[inline]
    pub fn vertices(&self) -> &[Point] {
        &self.0
    }

    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = Segment> + Clone + '_ {
        ring(&self.0)
    }

    pub fn area(&self) -> f64 {
        signed_area(&self.0)
    }

    pub fn perimeter(&self) -> f64 {
        self.edges().map(Segment::length).sum()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.0.iter().copied())
    }

    pub fn centroid(&self) -> Point {
        let origin = self.0[0];
        let moment = self.0.windows(2).fold(Point::default(), |sum, pair| {
            let (a, b) = (pair[0] - origin, pair[1] - origin);
            sum + (a + b) * a.cross(b)
        });
        origin + moment * (1.0 / (6.0 * self.area()))
    }

    pub fn contains(&self, p: Point) -> bool {
        self.edges().all(|edge| edge.vector().cross(p - edge.start) >= 0.0)
    }

    /// Whether `p` lies within `tolerance` of the outline.
    pub fn touches(&self, p: Point, tolerance: f64) -> bool {
        self.edges().any(|edge| edge.square_distance(p) <= tolerance * tolerance)
    }

    pub fn map(&self, change: impl Fn(Point) -> Point) -> Option<Self> {
        Self::hull(self.0.iter().map(|&p| change(p)).collect())
    }

    /// Without the vertices that keep the outline within `tolerance` of all the original ones.
    pub fn simplified(self, tolerance: f64) -> Self {
        let (points, count) = (&self.0, self.0.len());
        let wrap = |i: usize| if i >= count { i - count } else { i };
        // The squared error of a chord from one original vertex to another.
        let error = |from: usize, to: usize| {
            let chord = points[to] - points[from];
            let (mut worst, mut i) = (0.0_f64, wrap(from + 1));
            while i != to {
                worst = worst.max(chord.cross(points[i] - points[from]).abs());
                i = wrap(i + 1);
            }
            worst * worst / chord.square()
        };
        let limit = tolerance * tolerance;
        if (0..count).all(|i| error(i, wrap(i + 2)) > limit) {
            return self;
        }
        let mut kept: Vec<(usize, f64)> =
            (0..count).map(|i| (i, error(wrap(i + count - 1), wrap(i + 1)))).collect();
        while kept.len() > 3 {
            let least = (1..kept.len()).fold(0, |a, b| if kept[b].1 < kept[a].1 { b } else { a });
            if kept[least].1 > limit {
                break;
            }
            kept.remove(least);
            let n = kept.len();
            for k in [(least + n - 1) % n, least % n] {
                kept[k].1 = error(kept[(k + n - 1) % n].0, kept[(k + 1) % n].0);
            }
        }
        Self::from_any_start(kept.iter().map(|&(i, _)| points[i]).collect())
    }

    /// The part that lies to the right of all the `lines`.
    pub fn clipped(&self, lines: impl IntoIterator<Item = Segment>) -> Option<Self> {
        Self::hull(clip(&self.0, lines))
    }

    /// The area that two polygons share.
    pub fn overlap(&self, other: &Self) -> f64 {
        signed_area(&clip(&self.0, other.edges()))
    }
}

/// Whether the ring turns right at every point and goes round only once.
fn is_convex(points: &[Point]) -> bool {
    let mut before = points[0] - points[points.len() - 1];
    let mut rounds = 0;
    for edge in ring(points).map(Segment::vector) {
        if before.cross(edge) <= FLAT {
            return false;
        }
        rounds += usize::from((before.y < 0.0) & (edge.y >= 0.0));
        before = edge;
    }
    rounds == 1
}

fn monotone_chain(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull: Vec<Point> = Vec::with_capacity(points.len() + 1);
    for _ in 0..2 {
        let floor = hull.len() + 2;
        for &p in &points {
            while let [.., a, b] = hull[..]
                && hull.len() >= floor
                && (b - a).cross(p - b) <= 0.0
            {
                hull.pop();
            }
            hull.push(p);
        }
        hull.pop();
        points.reverse();
    }
    // Only now: on a side that is vertical but for rounding, the sorted order is not the true one.
    let mut i = 0;
    while hull.len() >= 3 && i < hull.len() {
        let n = hull.len();
        if (hull[i] - hull[(i + n - 1) % n]).cross(hull[(i + 1) % n] - hull[i]) <= FLAT {
            hull.remove(i);
            i = i.saturating_sub(1);
        } else {
            i += 1;
        }
    }
    hull
}

/// Sutherland and Hodgman's clipping of a convex ring.
fn clip(points: &[Point], lines: impl IntoIterator<Item = Segment>) -> Vec<Point> {
    let room = 2 * points.len() + 16;
    let (mut current, mut next) = (Vec::with_capacity(room), Vec::with_capacity(room));
    current.extend_from_slice(points);
    for line in lines {
        let depth = |p: Point| line.vector().cross(p - line.start);
        let Some(&last) = current.last() else { break };
        let (mut before, mut was) = (last, depth(last));
        next.clear();
        for &p in &current {
            let is = depth(p);
            if (was >= 0.0) != (is >= 0.0) {
                next.push(before + (p - before) * (was / (was - is)));
            }
            if is >= 0.0 {
                next.push(p);
            }
            (before, was) = (p, is);
        }
        std::mem::swap(&mut current, &mut next);
    }
    current
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::point;
    use crate::testing::{for_seeds, random_point};

    fn random_polygon(rng: &mut fastrand::Rng) -> Polygon {
        Polygon::hull((0..12).map(|_| random_point(rng, 40.0)).collect()).unwrap()
    }

    #[test]
    fn hull_is_convex_and_holds_every_point() {
        for_seeds(200, |rng| {
            // A coarse lattice gives many repeated and collinear points.
            let mut lattice = || f64::from(rng.u8(0..6)) + 1e-13 * rng.f64();
            let points: Vec<Point> = (0..9).map(|_| point(lattice(), lattice())).collect();
            let hull = Polygon::hull(points.clone()).unwrap();
            assert!(is_convex(hull.vertices()));
            assert!(points.iter().all(|&p| hull.contains(p) || hull.touches(p, 1e-6)));
        });
    }

    #[test]
    fn a_line_has_no_hull() {
        assert_eq!(Polygon::hull(vec![point(0., 0.), point(1., 1.), point(3., 3.)]), None);
    }

    #[test]
    fn overlap_and_centroid_agree_with_counting_points() {
        for_seeds(10, |rng| {
            let (a, b) = (random_polygon(rng), random_polygon(rng));
            let lattice = (0..160 * 160).map(|i| point((i % 160) as f64, (i / 160) as f64) * 0.25);
            let inside: Vec<Point> = lattice.filter(|&p| a.contains(p)).collect();
            let shared = inside.iter().filter(|&&p| b.contains(p)).count() as f64 / 16.0;
            let sum = inside.iter().fold(Point::default(), |sum, &p| sum + p);
            assert!((a.overlap(&b) - shared).abs() < 3.0);
            assert!(a.centroid().distance(sum * (1.0 / inside.len() as f64)) < 0.1);
        });
    }

    #[test]
    fn simplifying_keeps_every_vertex_within_the_tolerance() {
        for_seeds(100, |rng| {
            let polygon = random_polygon(rng);
            let simple = polygon.clone().simplified(1.5);
            assert!(polygon.vertices().iter().all(|&p| simple.touches(p, 2.2)));
        });
    }
}
