//! Holds the chains that close on one level, and picks those worth a look at the pixels.
//!
//! A grid or a facade closes tens of thousands of chains, so nothing here allocates for one.

use crate::geometry::{Bounds, Point, Polygon, Segment, point};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::ops::Range;

/// Below this, an outline is not kept even if there is room.
const LEAST_PROMISE: f64 = -12.0;
/// The coarseness of a signature, as a share of the outline's size.
const SIGNATURE_CELL: f64 = 0.1;

/// What the search knows of a closed chain. Lengths are in pixels of its level.
#[derive(Clone, Copy)]
pub struct Closing {
    pub area: f64,
    pub perimeter: f64,
    /// The share of the outline that segments cover.
    pub coverage: f64,
    /// How far the segments run on past the corners, from 0 to 1.
    pub tails: f64,
    /// The mean over its junctions.
    pub link_cost: f64,
    pub on_border: bool,
}

impl Closing {
    /// A rough merit from geometry alone, near zero for a flawless small shape.
    fn promise(&self) -> f64 {
        let log2 = |value: f64| value.to_bits() as f64 / (1_u64 << 52) as f64 - 1023.0;
        18.0 * (self.coverage - 1.0) - 6.0 * self.tails - 2.0 * self.link_cost
            + 0.6 * log2(self.area / 100.0)
            + 3.0 * log2(16.0 * self.area / (self.perimeter * self.perimeter))
            - 3.0 * f64::from(self.on_border)
    }
}

/// A closed chain, in the coordinates of the pyramid's first level.
#[derive(Clone)]
pub struct Candidate {
    pub polygon: Polygon,
    pub segments: Vec<Segment>,
    pub closing: Closing,
    /// The level whose pixels the outline is exact to.
    pub level: usize,
}

struct Entry {
    closing: Closing,
    promise: f64,
    corners: Range<usize>,
    segments: Range<usize>,
}

pub struct Closings {
    pub offered: u64,
    entries: Vec<Entry>,
    corners: Vec<Point>,
    segments: Vec<Segment>,
    /// From an outline's signature to its entry.
    known: FxHashMap<u64, usize>,
}

impl Closings {
    /// With room for about `count` outlines.
    pub fn with_capacity(count: usize) -> Self {
        Self {
            offered: 0,
            entries: Vec::with_capacity(count),
            corners: Vec::with_capacity(8 * count),
            segments: Vec::with_capacity(8 * count),
            known: FxHashMap::with_capacity_and_hasher(count, FxBuildHasher),
        }
    }

    /// Keeps an outline, unless it has little promise or a better one is nearly the same.
    #[inline]
    pub fn offer(
        &mut self,
        closing: Closing,
        corners: &[Point],
        segments: impl Iterator<Item = Segment>,
    ) {
        self.offered += 1;
        let promise = closing.promise();
        if promise < LEAST_PROMISE {
            return;
        }
        let slot =
            *self.known.entry(signature(corners, closing.area)).or_insert(self.entries.len());
        if self.entries.get(slot).is_some_and(|known| known.promise >= promise) {
            return;
        }
        let before = (self.corners.len(), self.segments.len());
        self.corners.extend_from_slice(corners);
        self.segments.extend(segments);
        let entry = Entry {
            closing,
            promise,
            corners: before.0..self.corners.len(),
            segments: before.1..self.segments.len(),
        };
        match self.entries.get_mut(slot) {
            Some(known) => *known = entry,
            None => self.entries.push(entry),
        }
    }

    /// The `room` most promising, and every flawless one, however many there are.
    pub fn best(mut self, room: usize, level: usize) -> Vec<Candidate> {
        let mut promises: Vec<f64> = self.entries.iter().map(|entry| entry.promise).collect();
        if promises.len() > room {
            let least = *promises.select_nth_unstable_by(room, |a, b| b.total_cmp(a)).1;
            let flawless = |c: &Closing| c.coverage > 0.8 && c.tails < 0.03 && c.link_cost < 0.45;
            self.entries.retain(|entry| entry.promise >= least || flawless(&entry.closing));
        }
        let scale = f64::from(1 << level);
        let to_first = |p: &Point| p.rescaled(point(scale, scale));
        let candidate = |entry: &Entry| {
            let polygon =
                Polygon::hull(self.corners[entry.corners.clone()].iter().map(to_first).collect())?;
            let segments = self.segments[entry.segments.clone()]
                .iter()
                .map(|s| s.map(|p| to_first(&p)))
                .collect();
            Some(Candidate { polygon, segments, closing: entry.closing, level })
        };
        self.entries.iter().filter_map(candidate).collect()
    }
}

/// A hash of an outline's area and box, coarse enough that close variants often share it.
fn signature(corners: &[Point], area: f64) -> u64 {
    // The exponent and first bits of a float are a cheap logarithm.
    let size_class = area.to_bits() >> 50;
    let per_cell = 1.0 / (SIGNATURE_CELL * f64::from_bits(size_class << 50).sqrt());
    let Bounds { low, high } = Bounds::of(corners.iter().copied());
    let mix = |hash: u64, value: f64| {
        (hash ^ (value * per_cell) as i64 as u64)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(23)
    };
    [low.x, low.y, high.x, high.y].into_iter().fold(size_class, mix)
}
