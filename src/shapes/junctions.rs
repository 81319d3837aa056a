//! The junction graph for photos.
//!
//! It differs from the paper's affinities in three ways. Gaps are weighed against the segments'
//! lengths, so one setting serves every scale. A tail costs little, so a long line can bound
//! several shapes. And the colour inside should carry on round the corner.

use super::strokes::{Strokes, colour_distance};
use crate::convex::{Graph, Junction, Link, oriented};
use crate::geometry::{Marks, Point, Ray, Segment, Sieve, Span};

/// A gap in a straight line counts as this much of one at a corner.
const STRAIGHT_EASE: f64 = 0.55;
/// The same for a gap in an arc.
const ARC_EASE: f64 = 0.5;
/// What stands in for the change of colour at the picture's border.
const BORDER_MISMATCH: f64 = 0.5;
const CELL: f64 = 96.0;
/// Of a link.
const MAX_COST: f64 = 1.8;
/// With fewer lines than this, a level can afford more links for each.
const SPARSE_LINES: usize = 200;

/// How far beyond its end a line of this length may be carried on.
#[inline(always)]
pub fn longest_gap(length: f64) -> f64 {
    4.5 + 0.8 * length
}

/// A link's `affinity` is minus its cost.
pub fn graph(strokes: &Strokes) -> Graph {
    let rays = oriented(strokes.segments.iter().copied());
    // Two lines can only meet where both, carried on as far as they may be, pass through one cell.
    let extension = |ray: &Ray| 5.0 + ray.length + ray.length.min(4.0);
    let carried_on =
        |ray: &Ray| Segment::new(ray.at(-extension(ray)), ray.at(ray.length + extension(ray)));
    let extended: Vec<Segment> = rays.iter().step_by(2).map(carried_on).collect();
    // Each pair is met once, from the shorter line or with the border.
    let rank = |index: usize| {
        (1 + 250 * index / strokes.border.max(1)) as u8 * u8::from(index < strokes.border)
    };
    let sieve = Sieve::new(&extended, CELL, |index| [rank(index.min(strokes.border))]);
    let middles: Vec<Middle> =
        rays.iter().step_by(2).map(|ray| Middle::new(ray, extension(ray))).collect();
    let mut offers = Offers { strokes, rays: &rays, found: Vec::with_capacity(8 * rays.len()) };
    let (mut seen, mut near) = (Marks::new(extended.len()), vec![0; extended.len() + 1]);
    for (index, &segment) in extended[..strokes.border].iter().enumerate() {
        let (own, mut count) = (&middles[index], 0);
        seen.clear();
        sieve.along(segment, 2.0, [Span::new(0, rank(index).into())], |other| {
            near[count] = other;
            count +=
                usize::from(((other < index) | (other >= strokes.border)) & seen.insert(other));
        });
        let mut meeting = 0;
        for place in 0..count {
            let other = near[place];
            near[meeting] = other;
            meeting += usize::from(own.may_meet(&middles[other]));
        }
        near[..meeting].iter().for_each(|&other| offers.pair(2 * other, 2 * index));
    }
    for side in 0..4 {
        offers.found.push(Offer {
            from: 2 * (strokes.border + side) as u32,
            to: 2 * (strokes.border + (side + 1) % 4) as u32,
            cost: 0.5,
        });
    }
    let (firsts, links) = offers.best();
    Graph { rays, firsts, links }
}

/// A line by its middle, and how far from there it may be carried.
struct Middle {
    at: Point,
    unit: Point,
    reach: f64,
}

impl Middle {
    fn new(ray: &Ray, extension: f64) -> Self {
        Self { at: ray.middle(), unit: ray.unit, reach: 0.5 * ray.length + extension }
    }

    /// Whether each reaches the other's line, or nearly lies on it.
    #[inline(always)]
    fn may_meet(&self, other: &Self) -> bool {
        let (sine, apart) = (self.unit.cross(other.unit).abs(), other.at - self.at);
        let slack = if sine < 0.25 { 3.5 } else { 0.0 };
        (other.unit.cross(apart).abs() < self.reach * sine + slack)
            & (self.unit.cross(apart).abs() < other.reach * sine + slack)
    }
}

#[derive(Clone, Copy, Default)]
struct Offer {
    from: u32,
    to: u32,
    cost: f32,
}

struct Offers<'a> {
    strokes: &'a Strokes,
    rays: &'a [Ray],
    found: Vec<Offer>,
}

impl Offers<'_> {
    /// Offers each way in which two lines can follow each other with a turn to the right.
    #[inline]
    fn pair(&mut self, a: usize, b: usize) {
        let (first, second) = (&self.rays[a], &self.rays[b]);
        let sine = first.unit.cross(second.unit);
        if sine.abs() < 0.25 {
            let b = b + usize::from(first.unit.dot(second.unit) < 0.0);
            let (a, b) =
                if first.along(second.middle()) > 0.5 * first.length { (a, b) } else { (b, a) };
            let (first, second) = (&self.rays[a], &self.rays[b]);
            let Junction { exit, entry, offset, .. } = Junction::between(first, second);
            let (beyond, before) = (exit - first.length, -entry);
            // The gap is shared in proportion to the lengths, not in halves.
            let share = first.length / (first.length + second.length);
            let gap = beyond + before;
            if offset < 1.2 + 0.03 * gap && gap > -0.5 * first.length.min(second.length) {
                let gap = if gap > 0.0 { gap * STRAIGHT_EASE } else { gap };
                let (beyond, before, extra) = (gap * share, gap * (1.0 - share), 0.3 * offset);
                self.offer(a, b, beyond, before, extra);
                self.offer(b ^ 1, a ^ 1, before, beyond, extra);
            }
            return;
        }
        let (on_first, on_second) = (first.crossing(second), second.crossing(first));
        // How far the crossing lies beyond each end, for each orientation of each line.
        let beyond =
            [[on_first - first.length, -on_first], [on_second - second.length, -on_second]];
        for (i, j) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
            let (from, to, beyond, before) = if (sine > 0.0) == (i == j) {
                (a + i, b + j, beyond[0][i], beyond[1][1 - j])
            } else {
                (b + j, a + i, beyond[1][j], beyond[0][1 - i])
            };
            // Equal gaps and a gentle turn are an arc that goes on behind something.
            let is_arc = (beyond.min(before) > 0.5 * beyond.max(before))
                & (self.rays[from].unit.dot(self.rays[to].unit) > 0.2);
            let ease = if is_arc { ARC_EASE } else { 1.0 };
            self.offer(from, to, beyond * ease, before * ease, 0.0);
        }
    }

    /// `beyond` and `before` are the gaps after the first line and before the second, or tails.
    #[inline(always)]
    fn offer(&mut self, from: usize, to: usize, beyond: f64, before: f64, extra: f64) {
        let (a, b) = (self.rays[from].length, self.rays[to].length);
        let fits = |gap: f64, length: f64| {
            (gap < longest_gap(length)) & (length + gap > (0.5 * length).min(5.0))
        };
        if !(fits(beyond, a) & fits(before, b)) {
            return;
        }
        let border = 2 * self.strokes.border;
        let mismatch = if from.max(to) >= border {
            if from.max(to) % 2 == 1 {
                return;
            }
            BORDER_MISMATCH
        } else {
            let inside = &self.strokes.insides;
            let change = colour_distance(inside[from], inside[to]);
            let crossed = colour_distance(inside[from], inside[to ^ 1])
                + colour_distance(inside[from ^ 1], inside[to]);
            f64::from(change / (change + 0.5 * crossed + 4.0))
        };
        let gap = (beyond.max(0.0) + before.max(0.0)) / (2.0 + (a * b).sqrt());
        let tail = |gap: f64| gap.min(0.0) / (gap.min(0.0) - 4.0);
        // The last but one term favours moving on to a long line.
        let cost = gap
            + 0.4 * (tail(beyond) + tail(before))
            + 0.65 * mismatch
            + 0.63 / (b + before.min(0.0))
            + extra;
        if cost < MAX_COST {
            self.found.push(Offer { from: from as u32, to: to as u32, cost: cost as f32 });
        }
    }

    /// The cheapest few links of each oriented segment; more for long ones.
    fn best(&self) -> (Vec<u32>, Vec<Link>) {
        let mut ends = vec![0; self.rays.len() + 1];
        self.found.iter().for_each(|offer| ends[offer.from as usize + 1] += 1);
        (1..ends.len()).for_each(|i| ends[i] += ends[i - 1]);
        let mut sorted = vec![0_u64; self.found.len()];
        for offer in &self.found {
            let place = &mut ends[offer.from as usize];
            sorted[*place] = u64::from(offer.cost.to_bits()) << 32 | u64::from(offer.to);
            *place += 1;
        }
        let fewest = if self.strokes.border < SPARSE_LINES { 4.0 } else { 2.0 };
        let (mut firsts, mut links, mut first) =
            (vec![0], Vec::with_capacity(3 * self.rays.len()), 0);
        for (from, end) in self.rays.iter().zip(ends) {
            let own = &mut sorted[std::mem::replace(&mut first, end)..end];
            own.sort_unstable();
            for &key in own.iter().take((fewest + 0.1 * from.length) as usize) {
                let (to, cost) = (key as u32, f32::from_bits((key >> 32) as u32));
                let next = &self.rays[to as usize];
                links.push(Link {
                    to,
                    affinity: -cost,
                    turn: from.unit.turn_to(next.unit),
                    junction: Junction::between(from, next),
                });
            }
            firsts.push(links.len() as u32);
        }
        (firsts, links)
    }
}
