//! Qualitative probabilities (Estrada and Jepson, section 6): what a picture's lines cost, in
//! powers of ε, given a polygon. Lower is more probable.

use crate::geometry::{Grid, Marks, Point, Polygon, Ray, Segment};

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject), pyo3(from_item_all))]
pub struct Costs {
    pub vertex: f64,
    pub free_line: f64,
    /// An end of a line on the outline, away from a vertex.
    pub boundary_break: f64,
    pub tail: f64,
    pub ending_line: f64,
    pub split_line: f64,
    pub crossing_line: f64,
}

impl Default for Costs {
    fn default() -> Self {
        Self {
            vertex: 2.0,
            free_line: 4.0,
            boundary_break: 1.0,
            tail: 3.0,
            ending_line: 3.0,
            split_line: 6.0,
            crossing_line: 8.0,
        }
    }
}

/// The sine of the angle within which a line can lie along an edge.
const ALONG: f64 = 0.35;

/// A polygon as an explanation of lines.
pub struct Model<'a> {
    polygon: &'a Polygon,
    edges: Vec<Ray>,
    costs: &'a Costs,
    /// In pixels: how near counts as "on".
    tolerance: f64,
}

impl<'a> Model<'a> {
    pub fn new(polygon: &'a Polygon, costs: &'a Costs, tolerance: f64) -> Self {
        Self { polygon, edges: polygon.edges().map(Segment::ray).collect(), costs, tolerance }
    }

    /// How much cheaper the outline's own `lines` are with the polygon than without (Figure 5).
    pub fn boundary_saving(&self, lines: impl Iterator<Item = Segment>) -> f64 {
        self.saving(lines.map(|line| self.boundary_cost(line)))
    }

    /// The same for all of a picture's `lines` (Figure 6). Below zero, the total is more than 4n.
    pub fn full_saving(&self, lines: &[Ray], grid: &Grid, seen: &mut Marks) -> f64 {
        let mut costs = Vec::with_capacity(64);
        seen.clear();
        for edge in &self.edges {
            grid.along(edge.segment(), self.tolerance, |index| {
                let line = &lines[2 * index];
                let (a, b) = (edge.across(line.start), edge.across(line.end()));
                let near = (a.min(b) <= self.tolerance) & (a.max(b) >= -self.tolerance);
                if near && seen.insert(index) {
                    costs.push(self.cost(line));
                }
            });
        }
        self.saving(costs.into_iter())
    }

    fn saving(&self, costs: impl Iterator<Item = f64>) -> f64 {
        costs.map(|cost| self.costs.free_line - cost).sum::<f64>()
            - self.costs.vertex * self.edges.len() as f64
    }

    fn cost(&self, line: &Ray) -> f64 {
        if self.lies_along(line) {
            return self.boundary_cost(line.segment());
        }
        let depths = line.segment().ends().map(|p| self.depth(p));
        let on = depths.map(|depth| depth.abs() <= self.tolerance);
        let outside = depths.iter().filter(|&&depth| depth < -self.tolerance).count();
        let inside = depths.iter().any(|&depth| depth > self.tolerance);
        let passes_in = outside > 0 && (inside || self.passes_through(line));
        match (passes_in, outside) {
            (true, 2) => self.costs.crossing_line,
            (true, _) => self.costs.split_line,
            _ if on[0] || on[1] => self.costs.ending_line,
            _ => self.costs.free_line,
        }
    }

    /// Positive inside.
    fn depth(&self, p: Point) -> f64 {
        let depth = self.edges.iter().map(|edge| edge.across(p)).fold(f64::MAX, f64::min);
        // Beyond a corner, a point can be near both sides' lines and still far from the outline.
        if (-self.tolerance..0.0).contains(&depth) && !self.polygon.touches(p, self.tolerance) {
            f64::MIN
        } else {
            depth
        }
    }

    /// Whether part of the line lies deeper inside than the tolerance.
    fn passes_through(&self, line: &Ray) -> bool {
        let (mut from, mut to) = (0.0, line.length);
        for edge in &self.edges {
            let (depth, rate) =
                (edge.across(line.start) - self.tolerance, edge.unit.cross(line.unit));
            if rate >= 0.0 {
                from = f64::max(from, -depth / (rate + f64::MIN_POSITIVE));
            } else {
                to = to.min(-depth / rate);
            }
        }
        from < to
    }

    /// Whether the line runs along an edge, for half of the length of the shorter of them.
    pub fn lies_along(&self, line: &Ray) -> bool {
        self.edges.iter().any(|edge| {
            edge.unit.cross(line.unit).abs() < ALONG && {
                let (low, high) = line.shadow(edge.segment());
                let (low, high) = (low.max(0.0), high.min(line.length));
                high - low >= 0.5 * line.length.min(edge.length)
                    && [low, high]
                        .iter()
                        .all(|&at| edge.across(line.at(at)).abs() <= self.tolerance)
            }
        })
    }

    fn boundary_cost(&self, line: Segment) -> f64 {
        let end_cost = |p: Point| {
            if self.polygon.vertices().iter().any(|&v| (v - p).square() <= self.tolerance.powi(2)) {
                0.0
            } else if self.depth(p) >= -self.tolerance {
                self.costs.boundary_break
            } else {
                self.costs.tail
            }
        };
        end_cost(line.start) + end_cost(line.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::convex::oriented;
    use crate::geometry::point;
    use crate::testing::segment;

    /// The power of ε that `lines` cost, given a square of side 100.
    fn likelihood(lines: &[Segment]) -> f64 {
        let square =
            Polygon::hull(vec![point(0., 0.), point(100., 0.), point(100., 100.), point(0., 100.)]);
        let (rays, grid) = (oriented(lines.iter().copied()), Grid::new(lines, 16.0));
        let saving = Model::new(&square.unwrap(), &Costs::default(), 2.0).full_saving(
            &rays,
            &grid,
            &mut Marks::new(lines.len()),
        );
        4.0 * lines.len() as f64 - 8.0 - saving
    }

    #[test]
    fn figure_five() {
        let top = |spans: &[(f64, f64)]| {
            likelihood(&spans.iter().map(|s| segment(s.0, 0., s.1, 0.)).collect::<Vec<_>>())
        };
        assert_eq!(top(&[(0., 100.)]), 0.0);
        assert_eq!(top(&[(0., 70.)]), 1.0);
        assert_eq!(top(&[(0., 30.), (50., 80.)]), 3.0);
        assert_eq!(top(&[(0., 30.), (50., 130.)]), 5.0);
    }

    #[test]
    fn figure_six() {
        let cases = [
            (segment(120., 10., 150., 60.), 4.0), // outside
            (segment(20., 30., 60., 70.), 4.0),   // painted inside
            (segment(95., -20., 130., 20.), 4.0), // passes a corner
            (segment(50., 50., 99., 60.), 3.0),   // ends on the boundary from inside
            (segment(50., -30., 60., 1.), 3.0),   // hidden behind the polygon
            (segment(80., 50., 130., 60.), 6.0),
            (segment(-20., 40., 130., 60.), 8.0),
        ];
        for (line, cost) in cases {
            assert_eq!(likelihood(&[line]), cost, "{line:?}");
        }
    }
}
