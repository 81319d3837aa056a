//! Polygons with a given number of sides.

use crate::geometry::{Point, Polygon, Segment};

/// Roundness and elongation, which no change of viewpoint alters much.
pub struct Form {
    /// 0 for any triangle, 0.72 for any parallelogram and 1 for any ellipse.
    pub roundness: f64,
    /// The logarithm of length over width.
    pub elongation: f64,
}

impl Form {
    #[inline]
    pub fn of(polygon: &Polygon, centre: Point, area: f64) -> Self {
        let (mut xx, mut xy, mut yy) = (0.0, 0.0, 0.0);
        let each = 1.0 / (12.0 * area);
        for edge in polygon.edges() {
            let (a, b) = (edge.start - centre, edge.end - centre);
            let weight = a.cross(b) * each;
            xx += weight * (a.x * a.x + a.x * b.x + b.x * b.x);
            yy += weight * (a.y * a.y + a.y * b.y + b.y * b.y);
            xy += weight * (a.x * a.y + 0.5 * (a.x * b.y + a.y * b.x) + b.x * b.y);
        }
        let determinant = (xx * yy - xy * xy).max(1e-12);
        let (triangle, ellipse) = (108.0, 16.0 * std::f64::consts::PI.powi(2));
        Self {
            roundness: (area * area / determinant - triangle) / (ellipse - triangle),
            elongation: (0.5 * (xx + yy) / determinant.sqrt()).max(1.0).acosh(),
        }
    }
}

/// The polygon of `sides` sides that `polygon` shows, perhaps with blunt or hidden corners,
/// and the two polygons' intersection over union.
pub fn with_sides(polygon: &Polygon, sides: usize) -> Option<(Polygon, f64)> {
    let mut corners = polygon.vertices().to_vec();
    while corners.len() > sides {
        cheapest_removal(&corners).apply(&mut corners);
    }
    let fitted = Polygon::hull(corners).filter(|fitted| fitted.vertices().len() == sides)?;
    let (area, shared) = (fitted.area(), fitted.overlap(polygon));
    let overlap = shared / (area + polygon.area() - shared);
    // A side whose loss changes next to nothing is not a side.
    let all_needed = sides == 3
        || cheapest_removal(fitted.vertices()).change > 0.6 * area / (sides * sides) as f64;
    let roundness = |p: &Polygon| Form::of(p, p.centroid(), p.area()).roundness;
    let (own, angular) = (roundness(polygon), roundness(&fitted));
    let nearer_an_ellipse = own - angular > 0.55 * (1.0 - angular);
    let least_overlap = 1.0 - (2.0 / (sides * sides) as f64).clamp(0.03, 0.125);
    (overlap >= least_overlap && all_needed && !nearer_an_ellipse).then_some((fitted, overlap))
}

/// Without the short sides that blur leaves in place of corners at most `depth` pixels away.
pub fn sharpened(polygon: Polygon, depth: f64) -> Polygon {
    let mut corners = polygon.vertices().to_vec();
    while corners.len() > 3 {
        let blunt = |index: usize| {
            let [before, side, after] = sides_round(&corners, index);
            let corner = corner_of(before, after)?;
            let is_short = 3.0 * side.length() < before.length().min(after.length());
            (is_short && side.square_distance(corner) < depth * depth).then_some(Removal {
                index,
                corner: Some(corner),
                change: 0.0,
            })
        };
        let Some(removal) = (0..corners.len()).find_map(blunt) else { break };
        removal.apply(&mut corners);
    }
    Polygon::hull(corners).unwrap_or(polygon)
}

/// Takes away the vertex at `index`, or with `corner` the side that starts there.
struct Removal {
    index: usize,
    corner: Option<Point>,
    /// The area gained or lost.
    change: f64,
}

impl Removal {
    fn apply(&self, corners: &mut Vec<Point>) {
        let next = (self.index + 1) % corners.len();
        corners[next] = self.corner.unwrap_or(corners[next]);
        corners.remove(self.index);
    }
}

fn sides_round(corners: &[Point], index: usize) -> [Segment; 3] {
    let corner = |i: usize| corners[(index + corners.len() + i - 1) % corners.len()];
    [0, 1, 2].map(|i| Segment::new(corner(i), corner(i + 1)))
}

/// Where two sides would meet, if they converge.
fn corner_of(before: Segment, after: Segment) -> Option<Point> {
    let (a, b) = (before.ray(), after.ray());
    (a.unit.cross(b.unit) > 1e-3).then(|| a.at(a.crossing(&b)))
}

fn cheapest_removal(corners: &[Point]) -> Removal {
    let options = (0..corners.len()).flat_map(|index| {
        let [before, side, after] = sides_round(corners, index);
        // Cutting a vertex off tilts a side, so it counts double against carrying sides on.
        let cut =
            Removal { index, corner: None, change: before.vector().cross(side.vector()).abs() };
        let extend = |corner: Point| Removal {
            index,
            corner: Some(corner),
            change: 0.5 * side.vector().cross(corner - side.start).abs(),
        };
        [Some(cut), corner_of(before, after).map(extend)]
    });
    options.flatten().min_by(|a, b| a.change.total_cmp(&b.change)).expect("a polygon has corners")
}
