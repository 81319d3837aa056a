//! Convex groups of segments: Estrada and Jepson's search, and Jacobs' as its baseline.
//!
//! Segment `i` takes part as two oriented ones, `2 * i` and its reverse `2 * i + 1`, so that every
//! polygon can run clockwise.

mod affinity;
mod budget;
mod cost;
mod coverage;
mod equivalence;
mod grouping;
mod junction;
mod search;

pub use affinity::{AffinityOptions, normalised_affinities};
pub use coverage::{CoverageOptions, group_by_coverage};
pub use grouping::{GroupOptions, group_segments};
pub use junction::{COLLINEAR, Graph, Junction, Link};
pub use search::{Guide, Search, Step, Tolerance};

use crate::geometry::{Polygon, Ray, Segment};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// A convex polygon and the segments that support it.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub polygon: Polygon,
    /// From 0 to 1; higher is better.
    pub score: f64,
    /// The share of the outline that has evidence.
    pub coverage: f64,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// Segments added to a chain.
    pub nodes: u64,
    /// Closed chains, variants of one shape included.
    pub found: u64,
    /// Shapes that differ.
    pub distinct: u64,
    /// Whether some search stopped at its budget.
    pub cut_short: bool,
}

impl std::ops::AddAssign for Stats {
    fn add_assign(&mut self, other: Self) {
        self.nodes += other.nodes;
        self.found += other.found;
        self.cut_short |= other.cut_short;
    }
}

/// Both orientations of each segment.
pub fn oriented(segments: impl IntoIterator<Item = Segment>) -> Vec<Ray> {
    segments.into_iter().flat_map(|s| [s.ray(), s.reversed().ray()]).collect()
}

/// Without repeats, and without segments too short to have a direction.
fn usable(segments: &[Segment]) -> Vec<Segment> {
    let mut seen = FxHashSet::with_capacity_and_hasher(segments.len(), FxBuildHasher);
    let key = |segment: &Segment| {
        let [a, b] = segment.ends().map(|p| [(p.x + 0.0).to_bits(), (p.y + 0.0).to_bits()]);
        [a.min(b), a.max(b)]
    };
    segments.iter().filter(|s| s.length() > 1e-6 && seen.insert(key(s))).copied().collect()
}
