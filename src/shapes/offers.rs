//! What it costs an outline in a photo to pass from one line to another.
//!
//! This differs from the paper's affinities in three ways. Gaps are weighed against the segments'
//! lengths, so one setting serves every scale. A tail costs little, so a long line can bound
//! several shapes. And the colour inside should carry on round the corner.

use super::strokes::Strokes;
use crate::convex::{COLLINEAR, Junction};
use crate::geometry::Ray;
use fearless_simd::{Level, dispatch, f32x4, mask32x4, prelude::*};

/// A gap in a straight line counts as this much of one at a corner.
const STRAIGHT_EASE: f64 = 0.55;
/// The same for a gap in an arc.
const ARC_EASE: f32 = 0.5;
/// What stands in for the change of colour at the picture's border.
const BORDER_MISMATCH: f32 = 0.5;
/// Of a link.
const MAX_COST: f32 = 1.8;
/// For each lane, which of two lines are reversed.
const WAYS: [(usize, usize); 4] = [(0, 0), (1, 1), (0, 1), (1, 0)];

/// How far beyond its end a line of this length may be carried on.
#[inline(always)]
pub fn longest_gap(length: f64) -> f64 {
    4.5 + 0.8 * length
}

#[derive(Clone, Copy, Default)]
pub struct Offer {
    pub from: u32,
    pub to: u32,
    pub cost: f32,
}

pub struct Offers<'a> {
    strokes: &'a Strokes,
    rays: &'a [Ray],
    found: Vec<Offer>,
}

/// The four [`WAYS`] in which two lines can follow each other.
struct Meeting<S: Simd> {
    /// Whether the first line leads.
    forwards: mask32x4<S>,
    /// How far the junction lies beyond each line's end; negative for a tail.
    gaps: [f32x4<S>; 2],
    /// A cost on top; infinite for a way that is no junction.
    extra: f32x4<S>,
}

impl<'a> Offers<'a> {
    pub fn new(strokes: &'a Strokes, rays: &'a [Ray]) -> Self {
        Self { strokes, rays, found: Vec::with_capacity(8 * rays.len()) }
    }

    /// Offers each way in which `line` and one of the `others` can follow each other with a turn to
    /// the right. Only the others may be sides of the border.
    pub fn pairs(&mut self, others: &[usize], line: usize) {
        let mut count = self.found.len();
        self.found.resize(count + WAYS.len() * others.len(), Offer::default());
        dispatch!(Level::new(), simd => for &other in others {
            let (a, b) = (2 * other, 2 * line);
            let meeting = if self.rays[a].unit.cross(self.rays[b].unit).abs() < COLLINEAR {
                self.in_line(simd, a, b)
            } else {
                at_corner(simd, &self.rays[a], &self.rays[b])
            };
            let (costs, forwards) = (self.costs(simd, a, b, &meeting), meeting.forwards.to_bitmask());
            for (lane, ((i, j), cost)) in WAYS.into_iter().zip(costs.to_array()).enumerate() {
                let (first, second) = ((a + i) as u32, (b + j) as u32);
                let from = std::hint::select_unpredictable(forwards >> lane & 1 != 0, first, second);
                self.found[count] = Offer { from, to: first + second - from, cost };
                count += usize::from(cost < MAX_COST);
            }
        });
        self.found.truncate(count);
    }

    /// All offers, with those round the corners of the picture.
    pub fn with_border(mut self) -> Vec<Offer> {
        let side = |index: usize| 2 * (self.strokes.border + index % 4) as u32;
        self.found.extend((0..4).map(|i| Offer { from: side(i), to: side(i + 1), cost: 0.5 }));
        self.found
    }

    /// For lines that are nearly parallel: only the two ways that keep their direction.
    #[inline(always)]
    fn in_line<S: Simd>(&self, simd: S, a: usize, b: usize) -> Meeting<S> {
        let is_opposed = self.rays[a].unit.dot(self.rays[b].unit) < 0.0;
        let (first, second) = (&self.rays[a], &self.rays[b + usize::from(is_opposed)]);
        let leads = first.along(second.middle()) > 0.5 * first.length;
        let (from, to) = std::hint::select_unpredictable(leads, (first, second), (second, first));
        let Junction { exit, entry, offset, .. } = Junction::between(from, to);
        let gap = exit - from.length - entry;
        let fits = (offset < 1.2 + 0.03 * gap)
            & (gap > -0.5 * first.length)
            & (gap > -0.5 * second.length);
        // The gap is shared in proportion to the lengths, not in halves.
        let share = gap * if gap > 0.0 { STRAIGHT_EASE } else { 1.0 } / (from.length + to.length);
        let possible = u64::from(fits) * if is_opposed { 0b1100 } else { 0b0011 };
        Meeting {
            forwards: mask32x4::from_bitmask(simd, if leads { 0b0101 } else { 0b1010 }),
            gaps: [
                f32x4::splat(simd, (share * first.length) as f32),
                f32x4::splat(simd, (share * second.length) as f32),
            ],
            extra: mask32x4::from_bitmask(simd, possible)
                .select(f32x4::splat(simd, 0.3 * offset as f32), f32x4::splat(simd, f32::INFINITY)),
        }
    }

    #[inline(always)]
    fn costs<S: Simd>(&self, simd: S, a: usize, b: usize, meeting: &Meeting<S>) -> f32x4<S> {
        let zero = f32x4::splat(simd, 0.0);
        let lengths = [self.rays[a].length, self.rays[b].length];
        let (mut cost, mut open, mut used) = (meeting.extra, zero, [zero; 2]);
        for ((&gap, length), used) in meeting.gaps.iter().zip(lengths).zip(&mut used) {
            let tail = gap.min(0.0);
            let fits = gap.simd_lt(longest_gap(length) as f32)
                & (gap + length as f32).simd_gt((0.5 * length as f32).min(5.0));
            cost = fits.select(cost + tail * 0.4 / (tail - 4.0), zero + f32::INFINITY);
            (open, *used) = (open + gap.max(0.0), tail + length as f32);
        }
        let mismatch = if a >= 2 * self.strokes.border {
            // The border has only one side.
            f32x4::load_array(
                simd,
                [BORDER_MISMATCH, f32::INFINITY, BORDER_MISMATCH, f32::INFINITY],
            )
        } else {
            let (own, other) = (&self.strokes.insides[a..a + 2], &self.strokes.insides[b..b + 2]);
            let mut square = zero;
            for channel in 0..3 {
                let step = f32x4::from_fn(simd, |lane| own[WAYS[lane].0][channel])
                    - f32x4::from_fn(simd, |lane| other[WAYS[lane].1][channel]);
                square += step * step;
            }
            // The ways that differ by one reversal set each side against the other's opposite.
            let (change, swapped) = (square.sqrt(), square.sqrt().rotate_elements_left::<2>());
            change / (change + (swapped + change.reverse()) * 0.5 + 4.0)
        };
        // The last term favours moving on to a long line.
        cost + open / (2.0 + ((lengths[0] * lengths[1]) as f32).sqrt())
            + mismatch * 0.65
            + (zero + 0.63) / meeting.forwards.select(used[1], used[0])
    }
}

#[inline(always)]
fn at_corner<S: Simd>(simd: S, a: &Ray, b: &Ray) -> Meeting<S> {
    let turns_right = a.unit.cross(b.unit) > 0.0;
    let forwards = mask32x4::from_bitmask(simd, if turns_right { 0b0011 } else { 0b1100 });
    let (on_a, on_b) = (a.crossing(b), b.crossing(a));
    // A line that leads is left at its end, unless it is reversed.
    let gaps = [
        gap(simd, forwards ^ mask32x4::from_bitmask(simd, 0b1010), on_a, a.length),
        gap(simd, forwards ^ mask32x4::from_bitmask(simd, 0b1001), on_b, b.length),
    ];
    // Equal gaps and a gentle turn are an arc that goes on behind something.
    let cosines = f32x4::load_array(simd, [1.0, 1.0, -1.0, -1.0]) * a.unit.dot(b.unit) as f32;
    let is_arc = gaps[0].min(gaps[1]).simd_gt(gaps[0].max(gaps[1]) * 0.5) & cosines.simd_gt(0.2);
    let ease = is_arc.select(f32x4::splat(simd, ARC_EASE), f32x4::splat(simd, 1.0));
    Meeting { forwards, gaps: [gaps[0] * ease, gaps[1] * ease], extra: f32x4::splat(simd, 0.0) }
}

#[inline(always)]
fn gap<S: Simd>(simd: S, at_end: mask32x4<S>, crossing: f64, length: f64) -> f32x4<S> {
    at_end.select(
        f32x4::splat(simd, (crossing - length) as f32),
        f32x4::splat(simd, -crossing as f32),
    )
}
