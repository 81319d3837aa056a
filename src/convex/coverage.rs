//! Jacobs' exhaustive search for convex groups, the baseline of Estrada and Jepson.
//!
//! It finds every convex cycle of oriented segments with `L / (L + G) >= k`, for lengths L and
//! gaps G. Some rotation of such a cycle keeps that share on every prefix, which bounds each gap.

use super::equivalence::distinct;
use super::{Group, Stats, budget, oriented, usable};
use crate::geometry::{Grid, Polygon, Ray, Segment};
use std::f64::consts::TAU;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject), pyo3(from_item_all))]
pub struct CoverageOptions {
    pub min_coverage: f64,
    pub max_nodes: u64,
    /// How far a segment may reach outside another's line, in pixels.
    pub tolerance: f64,
    /// How far a chain may turn the wrong way, in radians.
    pub angle_tolerance: f64,
    /// The distance within which two polygons are equivalent, in pixels.
    pub equivalence: f64,
}

impl Default for CoverageOptions {
    fn default() -> Self {
        Self {
            min_coverage: 0.9,
            max_nodes: 10_000_000,
            tolerance: 1.5,
            angle_tolerance: 0.2,
            equivalence: 8.0,
        }
    }
}

impl CoverageOptions {
    fn mutually_convex(&self, a: &Ray, b: &Ray) -> bool {
        let inside = |a: &Ray, b: &Ray| a.across(b.start).min(a.across(b.end())) >= -self.tolerance;
        inside(a, b) & inside(b, a)
    }

    /// The turn from one segment of a cycle to the next. Going back along a line is a whole turn.
    fn turn(&self, a: &Ray, b: &Ray) -> f64 {
        let turn = a.unit.turn_to(b.unit);
        let backwards = turn < self.angle_tolerance && a.along(b.middle()) <= 0.5 * a.length;
        if turn < -self.angle_tolerance || backwards { turn + TAU } else { turn }
    }

    /// What the length of `a` leaves over for gaps, after the gap from it to `b`.
    fn slack(&self, a: &Ray, b: &Ray) -> f64 {
        self.allowance(a) - a.end().distance(b.start)
    }

    fn allowance(&self, ray: &Ray) -> f64 {
        ray.length * (1.0 - self.min_coverage) / self.min_coverage
    }
}

/// One start's groups are thinned whenever they outnumber this, so memory stays small.
const THIN_AT: usize = 1024;

/// The distinct convex groups with at least the given coverage, best covered first.
pub fn group_by_coverage(
    segments: &[Segment],
    options: &CoverageOptions,
    threads: usize,
) -> (Vec<Group>, Stats) {
    let cycles = Cycles::new(oriented(usable(segments)), options);
    let thinned = |mut groups: Vec<Group>| {
        groups.sort_by(|a, b| b.coverage.total_cmp(&a.coverage));
        distinct(groups, |group| &group.polygon, options.equivalence)
    };
    let (found, mut stats) = budget::share(
        cycles.rays.len(),
        options.max_nodes,
        threads,
        || (),
        |(), start, max_nodes| {
            let (mut groups, mut room) = (Vec::new(), THIN_AT);
            let stats = cycles.search(start, max_nodes, |cycle| {
                groups.extend(cycles.group(cycle, options.tolerance));
                if groups.len() > room {
                    groups = thinned(std::mem::take(&mut groups));
                    room = THIN_AT + 2 * groups.len();
                }
            });
            (thinned(groups), stats)
        },
    );
    let groups = thinned(found.into_iter().flatten().collect());
    stats.distinct = groups.len() as u64;
    (groups, stats)
}

struct Cycles<'a> {
    rays: Vec<Ray>,
    starts: Grid,
    options: &'a CoverageOptions,
}

/// A segment that may come next, with the state of the chain if it does.
struct Branch {
    depth: usize,
    index: usize,
    slack: f64,
    turn: f64,
}

impl<'a> Cycles<'a> {
    fn new(rays: Vec<Ray>, options: &'a CoverageOptions) -> Self {
        Self { starts: Grid::of_points(rays.iter().map(|ray| ray.start), 12.0), rays, options }
    }

    fn search(&self, start: usize, max_nodes: u64, mut emit: impl FnMut(&[usize])) -> Stats {
        let options = self.options;
        let (mut stats, mut chain) = (Stats::default(), Vec::new());
        let mut branches = vec![Branch { depth: 0, index: start, slack: 0.0, turn: 0.0 }];
        while let Some(Branch { depth, index, slack, turn }) = branches.pop() {
            if stats.nodes >= max_nodes {
                return Stats { cut_short: true, ..stats };
            }
            stats.nodes += 1;
            chain.truncate(depth);
            chain.push(index);
            let (last, first) = (&self.rays[index], &self.rays[start]);
            let once_round = (turn + options.turn(last, first) - TAU).abs() < 1.0;
            if depth >= 2
                && once_round
                && slack + options.slack(last, first) >= 0.0
                && self.is_first_rotation(&chain)
            {
                stats.found += 1;
                emit(&chain);
            }
            let known = branches.len();
            self.starts.near(last.end(), slack + options.allowance(last), |index| {
                let next = &self.rays[index];
                let fits = |&old: &usize| {
                    old / 2 != index / 2 && options.mutually_convex(&self.rays[old], next)
                };
                let slack = slack + options.slack(last, next);
                if slack >= 0.0 && chain.iter().rev().all(fits) {
                    let turn = turn + options.turn(last, next);
                    if turn <= TAU + 2.0 * options.angle_tolerance {
                        branches.push(Branch { depth: depth + 1, index, slack, turn });
                    }
                }
            });
            // The nearest is taken first.
            branches[known..].sort_by(|a, b| a.slack.total_cmp(&b.slack));
        }
        stats
    }

    /// Whether no rotation from a lower index keeps the coverage on every prefix too.
    fn is_first_rotation(&self, cycle: &[usize]) -> bool {
        let ray = |i: usize| &self.rays[cycle[i % cycle.len()]];
        !(1..cycle.len()).filter(|&from| cycle[from] < cycle[0]).any(|from| {
            let mut slack = 0.0;
            (from..from + cycle.len()).all(|i| {
                slack += self.options.slack(ray(i), ray(i + 1));
                slack >= 0.0
            })
        })
    }

    fn group(&self, cycle: &[usize], tolerance: f64) -> Option<Group> {
        let segments: Vec<Segment> =
            cycle.iter().map(|&index| self.rays[index].segment()).collect();
        let ends: Vec<_> = segments.iter().flat_map(|segment| segment.ends()).collect();
        let outline: f64 = crate::geometry::ring(&ends).map(Segment::length).sum();
        let coverage = (segments.iter().map(|s| s.length()).sum::<f64>() / outline).min(1.0);
        let polygon = Polygon::hull(ends)?.simplified(0.5 * tolerance);
        Some(Group { polygon, score: coverage, coverage, segments })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{point, ring};
    use crate::testing::{for_seeds, random_segments};
    use std::collections::BTreeSet;

    /// Every cycle whose ends, in order, are the corners of their hull, from its lowest index.
    fn brute_force(
        rays: &[Ray],
        coverage: f64,
        chain: &mut Vec<usize>,
        found: &mut BTreeSet<Vec<usize>>,
    ) {
        if chain.len() >= 3 {
            let ends: Vec<_> = chain.iter().flat_map(|&i| rays[i].segment().ends()).collect();
            let hull = Polygon::hull(ends.clone()).unwrap();
            if !ring(&ends).all(|side| hull.edges().any(|edge| edge == side)) {
                return;
            }
            if chain.iter().map(|&i| rays[i].length).sum::<f64>() >= coverage * hull.perimeter() {
                found.insert(chain.clone());
            }
        }
        for next in chain.first().map_or(0, |&first| first)..rays.len() {
            if chain.iter().all(|old| old / 2 != next / 2) {
                chain.push(next);
                brute_force(rays, coverage, chain, found);
                chain.pop();
            }
        }
    }

    #[test]
    fn the_search_finds_each_cycle_of_brute_force_once() {
        for_seeds(25, |rng| {
            let mut segments = random_segments(rng, 4, 100.0, 70.0);
            let mut on_circle = |turns: f64| {
                let angle = (turns + 0.03 * rng.f64()) * TAU;
                point(50.0, 50.0) + point(angle.cos(), angle.sin()) * (50.0 + rng.f64())
            };
            segments.extend(
                (0..7)
                    .map(|i| f64::from(i) / 7.0)
                    .map(|t| Segment::new(on_circle(t), on_circle(t + 0.1))),
            );
            let options = CoverageOptions {
                min_coverage: 0.5,
                tolerance: 0.0,
                angle_tolerance: 0.0,
                ..Default::default()
            };
            let cycles = Cycles::new(oriented(segments), &options);
            let (mut expected, mut found) = (BTreeSet::new(), BTreeSet::new());
            brute_force(&cycles.rays, 0.5, &mut Vec::new(), &mut expected);
            for start in 0..cycles.rays.len() {
                cycles.search(start, u64::MAX, |cycle| {
                    let mut cycle = cycle.to_vec();
                    let lowest = (0..cycle.len()).min_by_key(|&i| cycle[i]).unwrap();
                    cycle.rotate_left(lowest);
                    assert!(found.insert(cycle));
                });
            }
            assert!(expected.len() > 1);
            assert_eq!(found, expected);
        });
    }
}
