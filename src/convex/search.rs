//! The depth-first search for convex chains (Estrada and Jepson, section 4).
//!
//! The search keeps chains convex and counts nodes. A [`Guide`] decides which links are worth
//! following and collects the chains that close.

use super::{Graph, Link};
use crate::geometry::{Ray, greater};
use std::f64::consts::TAU;

/// How far a chain of noisy segments may be from convex.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// Radians.
    pub angle: f64,
    /// Pixels.
    pub distance: f64,
}

/// One segment of a chain.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    /// The link that led here; at the start only `to` has a meaning.
    pub link: Link,
    /// Since the start.
    pub turn: f64,
    /// The length of outline since the first junction that segments cover, and that they do not.
    pub covered: f64,
    pub gaps: f64,
    /// The sum over the links so far.
    pub affinity: f32,
    greatest_turn: f64,
    /// The links from here that are still to be tried.
    untried: (u32, u32),
}

pub trait Guide {
    /// Whether a chain may take `link`, if it stays convex.
    fn allows(&mut self, chain: &[Step], link: &Link) -> bool;
    /// Sees each new chain, and says whether to extend it.
    fn arrive(&mut self, search: &Search, chain: &[Step]) -> bool;
}

pub struct Search<'a> {
    pub graph: &'a Graph,
    pub tolerance: Tolerance,
}

impl Search<'_> {
    /// Searches the chains that begin with `start`, using `chain` as its stack. Returns the number
    /// of nodes, and whether it stopped at `max_nodes`.
    pub fn run(
        &self,
        start: usize,
        max_nodes: u64,
        chain: &mut Vec<Step>,
        guide: &mut impl Guide,
    ) -> (u64, bool) {
        let untried = |from: usize| (self.graph.firsts[from], self.graph.firsts[from + 1]);
        let link = Link { to: start as u32, ..Link::default() };
        chain.clear();
        chain.push(Step { link, untried: untried(start), ..Step::default() });
        let mut nodes = 1;
        while let Some(last) = chain.last_mut() {
            if last.untried.0 == last.untried.1 {
                chain.pop();
                continue;
            }
            let link = &self.graph.links[last.untried.0 as usize];
            last.untried.0 += 1;
            if !guide.allows(chain, link) || !self.stays_convex(chain, link) {
                continue;
            }
            if nodes >= max_nodes {
                return (nodes, true);
            }
            nodes += 1;
            chain.push(Step { untried: untried(link.to as usize), ..self.extended(chain, link) });
            if !guide.arrive(self, chain) {
                chain.pop();
            }
        }
        (nodes, false)
    }

    #[inline]
    pub fn ray(&self, step: &Step) -> &Ray {
        &self.graph.rays[step.link.to as usize]
    }

    /// The step that `link` would add.
    #[inline]
    pub fn extended(&self, chain: &[Step], link: &Link) -> Step {
        let last = &chain[chain.len() - 1];
        let (length, junction) = (self.ray(last).length, &link.junction);
        let used = self.ray(last).within(last.link.junction.entry, junction.exit);
        let turn = last.turn + link.turn;
        Step {
            link: *link,
            turn,
            covered: last.covered + if chain.len() > 1 { used } else { 0.0 },
            gaps: last.gaps + greater(junction.exit - length, 0.0) + greater(-junction.entry, 0.0),
            greatest_turn: greater(last.greatest_turn, turn),
            affinity: last.affinity + link.affinity,
            untried: (0, 0),
        }
    }

    /// Whether the outline moves on, keeps turning right, and lies within the start's line.
    #[inline]
    fn goes_on(&self, chain: &[Step], link: &Link) -> bool {
        let (first, last) = (self.ray(&chain[0]), &chain[chain.len() - 1]);
        let turn = last.turn + link.turn;
        // An error in a line's direction grows with the distance from it.
        let far = (first.along(link.junction.at) - 0.5 * first.length).abs();
        let Tolerance { angle, distance } = self.tolerance;
        let depth =
            (first.across(link.junction.at) + distance) * greater(first.length * angle, 1.0);
        (link.junction.exit > last.link.junction.entry)
            & (turn >= last.greatest_turn - angle)
            & (turn <= TAU + angle)
            & (depth >= -distance * angle * far)
    }

    #[inline]
    fn stays_convex(&self, chain: &[Step], link: &Link) -> bool {
        // The first junction must stay on the inner side of the new segment, or the chain spirals.
        let encloses = chain.get(1).is_none_or(|second| {
            let (new, corner) = (&self.graph.rays[link.to as usize], second.link.junction.at);
            new.across(corner)
                >= -self.tolerance.distance - self.tolerance.angle * new.along(corner).abs()
        });
        self.goes_on(chain, link) & encloses
            && chain.iter().rev().all(|step| step.link.to / 2 != link.to / 2)
    }

    /// Whether `link`, which leads back to the start, closes the chain after one whole turn.
    #[inline]
    pub fn closes(&self, chain: &[Step], link: &Link) -> bool {
        chain.len() >= 3
            && self.goes_on(chain, link)
            && link.junction.entry < chain[1].link.junction.exit
            && chain[chain.len() - 1].turn + link.turn > 0.5 * TAU
    }
}
