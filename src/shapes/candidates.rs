//! Candidate outlines from one pyramid level: the convex search, guided for photos.

use super::closings::Candidate;
use super::closings::{Closing, Closings};
use super::junctions::graph;
use super::offers::longest_gap;
use super::strokes::{Strokes, work_size};
use crate::convex::{Guide, Junction, Link, Search, Stats, Step, Tolerance};
use crate::geometry::{Point, Segment, greater, lesser, signed_area};
use crate::raster::ColourPlane;
use std::f64::consts::{PI, TAU};

/// The nodes that any start may use.
const BASE_NODES: f64 = 30.0;
/// A level's node budget, for each pixel of its side.
const LEVEL_NODES: f64 = 40.0;
/// Most starts end long before their allowance, so more is promised than the budget holds.
const OVERBOOKING: f64 = 3.0;
/// Arrivals within this many pixels of each other are at one place.
const SAME_PLACE: f32 = 8.0;
/// How often one start may arrive at one place.
const MAX_VISITS: u32 = 2;
/// An open chain's gaps, over the length of its lines.
const MAX_GAP_SHARE: f64 = 0.6;
/// Of a closed chain.
const MIN_COVERAGE: f64 = 0.55;
/// In pixels of the level; the level below sees smaller shapes better.
const MIN_AREA: f64 = 40.0;
/// In pixels of the level. What is thinner is a line.
const MIN_RADIUS: f64 = 1.8;

/// The most promising closed chains of `plane`, which is the pyramid's `level`.
pub fn candidates(plane: &ColourPlane, level: usize) -> (Vec<Candidate>, Stats) {
    let strokes = Strokes::find(plane, level);
    let graph = graph(&strokes);
    let search = Search { graph: &graph, tolerance: Tolerance { angle: 0.25, distance: 1.5 } };
    let mut collector = Collector {
        search: &search,
        border: 2 * strokes.border as u32,
        visits: vec![Visits { start: u32::MAX, entry: 0.0, count: 0 }; graph.rays.len()],
        corners: Vec::new(),
        closings: Closings::with_capacity(graph.rays.len()),
    };
    let (mut stats, mut chain) = (Stats::default(), Vec::new());
    // Long lines bound more shapes, so they get more of the level's budget.
    let allowance =
        |start: usize| BASE_NODES + if level == 0 { 2.0 } else { 3.0 } * graph.rays[start].length;
    let starts = 0..2 * strokes.border;
    let mut wanted: f64 = starts.clone().map(allowance).sum();
    let budget = LEVEL_NODES * work_size(plane);
    // Short lines go first, since they leave most of their share to the others.
    for start in starts.rev() {
        let share = (OVERBOOKING * (budget - stats.nodes as f64) / wanted).clamp(0.1, 1.0);
        let (nodes, cut_short) =
            search.run(start, (share * allowance(start)) as u64, &mut chain, &mut collector);
        stats += Stats { nodes, cut_short: cut_short && share < 1.0, ..Stats::default() };
        wanted -= allowance(start);
    }
    stats.found = collector.closings.offered;
    let room = 150.0 + 0.65 * work_size(plane);
    (collector.closings.best(room as usize, level), stats)
}

/// The latest arrivals at a segment. More of them at one place would only lead to variants, so
/// limiting them does the job of the paper's pruning by covered edges.
#[derive(Clone, Copy)]
struct Visits {
    start: u32,
    entry: f32,
    count: u32,
}

impl Visits {
    /// How many came from the same start to the same place as `link`.
    #[inline]
    fn like(&self, start: u32, link: &Link) -> u32 {
        let same = (self.start == start)
            & ((self.entry - greater(link.junction.entry, 0.0) as f32).abs() < SAME_PLACE);
        self.count * u32::from(same)
    }
}

struct Collector<'a> {
    search: &'a Search<'a>,
    /// The first oriented segment of the picture's border.
    border: u32,
    /// For each oriented segment.
    visits: Vec<Visits>,
    corners: Vec<Point>,
    closings: Closings,
}

impl Guide for Collector<'_> {
    #[inline]
    fn allows(&mut self, chain: &[Step], link: &Link) -> bool {
        let start = chain[0].link.to;
        // A chain starts at its longest line, so each outline is searched from one start only.
        let fresh = (link.to / 2 > start / 2)
            & (self.visits[link.to as usize].like(start, link) < MAX_VISITS);
        // A chain may have a poor junction, but not poor ones throughout.
        let cost = -(chain[chain.len() - 1].affinity + link.affinity);
        fresh & (f64::from(cost) < 1.5 + 0.6 * f64::from(chain.len() as u32))
    }

    #[inline]
    fn arrive(&mut self, search: &Search, chain: &[Step]) -> bool {
        let (start, last) = (chain[0].link.to, &chain[chain.len() - 1]);
        if last.link.to < self.border {
            let visits = &mut self.visits[last.link.to as usize];
            *visits = Visits {
                start,
                entry: greater(last.link.junction.entry, 0.0) as f32,
                count: visits.like(start, &last.link) + 1,
            };
        }
        let (first, length) = (search.ray(&chain[0]).length, search.ray(last).length);
        if last.gaps > MAX_GAP_SHARE * (first + last.covered + length) {
            return false;
        }
        if chain.len() >= 3 && last.turn > PI - 0.4 {
            self.close(chain);
        }
        true
    }
}

impl Collector<'_> {
    /// Closes the chain at the corner of its last and first lines, or else by a chord.
    fn close(&mut self, chain: &[Step]) {
        let (step, search) = (&chain[chain.len() - 1], self.search);
        let (first, last) = (search.ray(&chain[0]), search.ray(step));
        let link = Link {
            turn: TAU - step.turn,
            junction: Junction::between(last, first),
            ..chain[0].link
        };
        let (mut exit, mut entry) = (link.junction.exit, link.junction.entry);
        let meets = (link.turn < PI - 0.25)
            & (exit - last.length < longest_gap(last.length))
            & (-entry < longest_gap(first.length))
            & (link.junction.offset < 2.0)
            && search.closes(chain, &link);
        let mut gaps = step.gaps + greater(exit - last.length, 0.0) + greater(-entry, 0.0);
        if !meets {
            let convex = lesser(first.across(last.end()), last.across(first.start))
                > -search.tolerance.distance;
            if !convex || step.link.to >= self.border {
                return;
            }
            (exit, entry, gaps) = (last.length, 0.0, step.gaps + last.end().distance(first.start));
        }
        let covered = step.covered
            + last.within(step.link.junction.entry, exit)
            + first.within(entry, chain[1].link.junction.exit);
        let coverage = covered / (covered + gaps);
        if coverage < MIN_COVERAGE {
            return;
        }
        self.corners.clear();
        self.corners.extend(chain[1..].iter().map(|step| step.link.junction.at));
        if meets {
            self.corners.push(link.junction.at);
        } else {
            self.corners.extend([last.end(), first.start]);
        }
        let area = signed_area(&self.corners);
        if area < MIN_AREA || 2.0 * area < MIN_RADIUS * (covered + gaps) {
            return;
        }
        let used = |index: usize| {
            let ray = search.ray(&chain[index]);
            let from = if index == 0 { entry } else { chain[index].link.junction.entry };
            let to = chain.get(index + 1).map_or(exit, |next| next.link.junction.exit);
            (ray, greater(from, 0.0), lesser(to, ray.length))
        };
        let own = || (0..chain.len()).filter(|&index| chain[index].link.to < self.border).map(used);
        let per_length = 1.0 / (0.3 * area.sqrt());
        let tails: f64 = own()
            .map(|(ray, from, to)| {
                lesser(from * per_length, 1.0) + lesser((ray.length - to) * per_length, 1.0)
            })
            .sum();
        let closing = Closing {
            area,
            perimeter: covered + gaps,
            coverage,
            tails: (tails / 8.0).min(1.0),
            link_cost: f64::from(-step.affinity) / (chain.len() - 1) as f64,
            on_border: own().count() < chain.len(),
        };
        let segments = own()
            .filter(|(_, from, to)| to > from)
            .map(|(ray, from, to)| Segment::new(ray.at(from), ray.at(to)));
        self.closings.offer(closing, &self.corners, segments);
    }
}
