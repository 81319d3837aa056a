//! The junction graph for photos: which lines may meet, and the best links of each.

use super::offers::{Offer, Offers};
use super::strokes::Strokes;
use crate::convex::{COLLINEAR, Graph, Junction, Link, oriented};
use crate::geometry::{Buckets, Marks, Point, Ray, Segment, Sieve, Span};

/// In pixels of the level.
const CELL: f64 = 96.0;
/// How far beside each other two lines may lie and still continue each other, in pixels.
const ASIDE: f64 = 3.5;
/// With fewer lines than this, a level can afford more links for each.
const SPARSE_LINES: usize = 200;

/// A link's `affinity` is minus its cost.
pub fn graph(strokes: &Strokes) -> Graph {
    let rays = oriented(strokes.segments.iter().copied());
    // Two lines can only meet where both, carried on as far as they may be, pass through one cell.
    let extension = |ray: &Ray| 5.0 + ray.length + ray.length.min(4.0);
    let carried_on =
        |ray: &Ray| Segment::new(ray.at(-extension(ray)), ray.at(ray.length + extension(ray)));
    let extended: Vec<Segment> = rays.iter().step_by(2).map(carried_on).collect();
    // Each pair is met once, from the shorter line, so the sieve passes only earlier lines and the
    // border.
    let rank =
        |index: usize| (255 * index).checked_div(strokes.border).map_or(0, |rank| rank as u8);
    let sieve = Sieve::new(&extended, CELL, |i| [if i < strokes.border { rank(i) } else { 0 }]);
    let middles: Vec<Middle> =
        rays.iter().step_by(2).map(|ray| Middle::new(ray, extension(ray))).collect();
    let mut offers = Offers::new(strokes, &rays);
    let (mut seen, mut near) = (Marks::new(extended.len()), vec![0; extended.len() + 1]);
    for (index, &segment) in extended[..strokes.border].iter().enumerate() {
        let (own, mut count) = (&middles[index], 0);
        seen.clear();
        sieve.along(segment, ASIDE, [Span::new(0, rank(index).into())], |other| {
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
        offers.pairs(&near[..meeting], index);
    }
    let offers = offers.with_border();
    best(rays, &offers, strokes.border < SPARSE_LINES)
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
        let slack = if sine < COLLINEAR { ASIDE } else { 0.0 };
        (other.unit.cross(apart).abs() < self.reach * sine + slack)
            & (self.unit.cross(apart).abs() < other.reach * sine + slack)
    }
}

/// The cheapest few of the offers from each oriented segment; more for long ones.
fn best(rays: Vec<Ray>, offers: &[Offer], is_sparse: bool) -> Graph {
    let keyed =
        offers.iter().map(|o| (o.from, u64::from(o.cost.to_bits()) << 32 | u64::from(o.to)));
    let mut sorted = Buckets::new(rays.len(), keyed);
    let fewest = if is_sparse { 4.0 } else { 2.0 };
    let (mut firsts, mut links) = (vec![0], Vec::with_capacity(3 * rays.len()));
    for (from, ends) in rays.iter().zip(sorted.firsts.windows(2)) {
        let own = &mut sorted.items[ends[0] as usize..ends[1] as usize];
        own.sort_unstable();
        for &key in own.iter().take((fewest + 0.1 * from.length) as usize) {
            let (to, cost) = (key as u32, f32::from_bits((key >> 32) as u32));
            let next = &rays[to as usize];
            links.push(Link {
                to,
                affinity: -cost,
                turn: from.unit.turn_to(next.unit),
                junction: Junction::between(from, next),
            });
        }
        firsts.push(links.len() as u32);
    }
    Graph { rays, firsts, links }
}
