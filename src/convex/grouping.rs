//! Estrada and Jepson's convex grouping, from segments to ranked polygons.

use super::affinity::convex_links;
use super::cost::{Costs, Model};
use super::equivalence::{distinct, equivalent};
use super::{
    AffinityOptions, Group, Guide, Link, Search, Stats, Step, Tolerance, budget, oriented, usable,
};
use crate::geometry::{Bounds, Grid, Marks, Point, Polygon, Segment};
use crate::parallel;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject), pyo3(from_item_all))]
pub struct GroupOptions {
    pub affinity: AffinityOptions,
    /// τ times K.
    pub threshold: f64,
    /// What τ gains at each node.
    pub threshold_step: f64,
    /// How far a chain may turn the wrong way, in radians.
    pub angle_tolerance: f64,
    /// How near counts as on a vertex or an outline, in pixels.
    pub tolerance: f64,
    /// The distance within which two polygons are equivalent, in pixels.
    pub equivalence: f64,
    /// Whether to drop a chain at a segment that a polygon from the same start covers.
    pub prune: bool,
    pub costs: Costs,
    /// `None` allows a million nodes, and 2,000 more for each segment.
    pub max_nodes: Option<u64>,
}

impl Default for GroupOptions {
    fn default() -> Self {
        Self {
            affinity: AffinityOptions::default(),
            threshold: 1.5,
            threshold_step: 1e-6,
            angle_tolerance: 0.2,
            tolerance: 4.0,
            equivalence: 8.0,
            prune: true,
            costs: Costs::default(),
            max_nodes: None,
        }
    }
}

/// The saving, in powers of ε, that gets a score of one half: that of a perfect quadrilateral.
const HALF_SCORE: f64 = 8.0;

/// The convex groups among `segments`, most probable first.
///
/// ```
/// use convexgroups::convex::{GroupOptions, group_segments};
/// use convexgroups::geometry::{point, ring};
/// let corners = [point(0., 0.), point(90., 0.), point(40., 70.)];
/// let (groups, _) = group_segments(&ring(&corners).collect::<Vec<_>>(), &GroupOptions::default(), 1);
/// assert!((groups[0].polygon.area() - 3150.0).abs() < 1e-6);
/// ```
pub fn group_segments(
    segments: &[Segment],
    options: &GroupOptions,
    threads: usize,
) -> (Vec<Group>, Stats) {
    let segments = usable(segments);
    let threshold = options.threshold / options.affinity.k as f64;
    let tolerance = Tolerance { angle: options.angle_tolerance, distance: 0.5 * options.tolerance };
    let graph = convex_links(
        oriented(segments.iter().copied()),
        &options.affinity,
        threshold,
        tolerance,
        threads,
    );
    let search = Search { graph: &graph, tolerance };
    let mut has_entry = vec![false; graph.rays.len()];
    graph.links.iter().for_each(|link| has_entry[link.to as usize] = true);

    let max_nodes = options.max_nodes.unwrap_or(1_000_000 + 2_000 * segments.len() as u64);
    let (found, mut stats) =
        budget::share(graph.rays.len(), max_nodes, threads, Vec::new, |chain, start, max_nodes| {
            let mut guide =
                Collector { options, search: &search, threshold, closed: Vec::new(), found: 0 };
            // No chain can close on a segment that no link leads to.
            let (nodes, cut_short) = if has_entry[start] {
                search.run(start, max_nodes, chain, &mut guide)
            } else {
                (1, false)
            };
            (guide.closed, Stats { nodes, found: guide.found, distinct: 0, cut_short })
        });

    let mut seen = FxHashSet::default();
    let closed: Vec<Closed> =
        found.into_iter().flatten().filter(|c| seen.insert(c.members.clone())).collect();
    let grid = Grid::new(&segments, 24.0);
    let savings = parallel::map_with(
        threads,
        closed.len(),
        || Marks::new(segments.len()),
        |seen, index| {
            Model::new(&closed[index].polygon, &options.costs, options.tolerance).full_saving(
                &graph.rays,
                &grid,
                seen,
            )
        },
    );
    let mut ranked: Vec<(Closed, f64)> =
        closed.into_iter().zip(savings).filter(|(_, saving)| *saving >= 0.0).collect();
    // Savings are often equal, so coverage decides. Rounding keeps the order under a shift.
    ranked
        .iter_mut()
        .for_each(|(closed, saving)| *saving += (closed.coverage * 999.0).round() / 1000.0);
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let group = |(closed, merit): (Closed, f64)| Group {
        polygon: closed.polygon,
        score: merit / (merit + HALF_SCORE),
        coverage: closed.coverage,
        segments: closed
            .members
            .iter()
            .map(|&member| graph.rays[member as usize].segment())
            .collect(),
    };
    let groups: Vec<Group> =
        distinct(ranked, |r| &r.0.polygon, options.equivalence).into_iter().map(group).collect();
    stats.distinct = groups.len() as u64;
    (groups, stats)
}

struct Closed {
    polygon: Polygon,
    bounds: Bounds,
    /// Oriented segments in order round the outline, from the lowest index.
    members: Vec<u32>,
    coverage: f64,
}

/// The search control of section 5, for one start.
struct Collector<'a> {
    options: &'a GroupOptions,
    search: &'a Search<'a>,
    threshold: f64,
    closed: Vec<Closed>,
    found: u64,
}

impl Collector<'_> {
    fn covers(&self, closed: &Closed, member: u32) -> bool {
        let ray = &self.search.graph.rays[member as usize];
        let points = [ray.start, ray.end(), ray.middle()];
        closed.members.contains(&member)
            || points.iter().all(|&p| closed.bounds.contains(p))
                && points.iter().all(|&p| closed.polygon.touches(p, self.options.tolerance))
    }

    fn close(&self, chain: &[Step], link: &Link) -> Option<Closed> {
        let mut corners: Vec<Point> = chain.iter().map(|step| step.link.junction.at).collect();
        corners[0] = link.junction.at;
        let polygon = Polygon::hull(corners)?.simplified(self.options.tolerance / 3.0);
        // What is narrower than the tolerance is a doubled line, not a shape.
        if 2.0 * polygon.area() < 0.5 * self.options.tolerance * polygon.perimeter() {
            return None;
        }
        let last = self.search.extended(chain, link);
        let covered = last.covered
            + self.search.ray(&chain[0]).within(link.junction.entry, chain[1].link.junction.exit);
        let mut members: Vec<u32> = chain.iter().map(|step| step.link.to).collect();
        let lowest = (0..members.len()).min_by_key(|&i| members[i])?;
        members.rotate_left(lowest);
        let bounds = polygon.bounds().grown(self.options.tolerance);
        Some(Closed { polygon, bounds, members, coverage: covered / (covered + last.gaps) })
    }

    fn boundary_saving(&self, closed: &Closed) -> f64 {
        let lines =
            closed.members.iter().map(|&member| self.search.graph.rays[member as usize].segment());
        Model::new(&closed.polygon, &self.options.costs, self.options.tolerance)
            .boundary_saving(lines)
    }

    fn keep_better(&mut self, new: Closed) {
        let twin = self
            .closed
            .iter()
            .position(|old| equivalent(&old.polygon, &new.polygon, self.options.equivalence));
        match twin {
            None => self.closed.push(new),
            Some(twin) if self.boundary_saving(&new) > self.boundary_saving(&self.closed[twin]) => {
                self.closed[twin] = new
            }
            Some(_) => {}
        }
    }
}

impl Guide for Collector<'_> {
    fn allows(&mut self, _chain: &[Step], link: &Link) -> bool {
        f64::from(link.affinity) > self.threshold
            && !(self.options.prune
                && self.closed.iter().any(|closed| self.covers(closed, link.to)))
    }

    fn arrive(&mut self, search: &Search, chain: &[Step]) -> bool {
        self.threshold += self.options.threshold_step;
        let links = search.graph.links_from(chain[chain.len() - 1].link.to as usize);
        let closing = links.iter().find(|link| link.to == chain[0].link.to);
        let closing = closing
            .filter(|link| f64::from(link.affinity) > self.threshold && search.closes(chain, link));
        let Some(closed) = closing.and_then(|link| self.close(chain, link)) else { return true };
        self.found += 1;
        self.keep_better(closed);
        false
    }
}
