//! A grid that also rules segments out by their boxes and by small tags, 64 at a time.
//!
//! Each quantity is a byte that wraps round, so far segments may pass, but no near one fails.

use super::{Bounds, Grid, Point, Segment, point, rounded};
use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use std::f64::consts::TAU;

const LANES: usize = 64;
/// The steps of a coordinate in one cell.
const STEPS: f64 = 32.0;

/// The bytes from `low` to `low + width`, wrapping round.
#[derive(Clone, Copy)]
pub struct Span {
    low: u8,
    width: u8,
}

impl Span {
    #[inline(always)]
    pub fn new(low: i64, high: i64) -> Self {
        Self { low: low as u8, width: (high - low).min(255) as u8 }
    }

    /// The [`bearing`]s of all directions within `angle` radians of one that has `bearing`.
    #[inline(always)]
    pub fn of_bearings(bearing: u8, angle: f64) -> Self {
        // Rounding costs a step, and the error of the angles less than another.
        let spread = rounded(angle * (256.0 / TAU)) + 2;
        Self::new(i64::from(bearing) - spread, i64::from(bearing) + spread)
    }

    /// The same for [`slant`]s.
    #[inline(always)]
    pub fn of_slants(slant: u8, angle: f64) -> Self {
        Self::of_bearings(slant, 2.0 * angle)
    }
}

/// A direction as a tag, in 256ths of a turn.
#[inline]
pub fn bearing(direction: Point) -> u8 {
    rounded(point(1.0, 0.0).turn_to(direction) * (256.0 / TAU)) as u8
}

/// A line's orientation as a tag: the bearing of twice its angle.
#[inline]
pub fn slant(Point { x, y }: Point) -> u8 {
    bearing(point(x * x - y * y, 2.0 * x * y))
}

/// ```
/// use convexgroups::geometry::{Sieve, Span, point, ring};
/// let sides: Vec<_> = ring(&[point(0., 0.), point(90., 0.), point(0., 90.)]).collect();
/// let sieve = Sieve::new(&sides, 200.0, |index| [index as u8]);
/// let mut found = Vec::new();
/// sieve.along(sides[0], 1.0, [Span::new(1, 1)], |index| found.push(index));
/// assert_eq!(found, [1]);
/// ```
pub struct Sieve<const TAGS: usize> {
    grid: Grid,
    level: Level,
    per_pixel: f64,
    /// Columns in the order of the grid's entries: the low ends and the widths of the boxes along
    /// x and y, and then the tags.
    bytes: Vec<u8>,
}

impl<const TAGS: usize> Sieve<TAGS> {
    /// Cells work best with a few dozen segments in each.
    pub fn new(segments: &[Segment], cell: f64, tags: impl Fn(usize) -> [u8; TAGS]) -> Self {
        let (grid, per_pixel) = (Grid::new(segments, cell), STEPS / cell);
        let column = grid.entries().len() + LANES;
        let mut bytes = vec![0; (4 + TAGS) * column];
        for (place, &index) in grid.entries().iter().enumerate() {
            let [x, y] = spans(segments[index as usize], 0.0, per_pixel);
            let mut set = |row: usize, byte: u8| bytes[row * column + place] = byte;
            [x.low, x.width, y.low, y.width].into_iter().enumerate().for_each(|(i, b)| set(i, b));
            tags(index as usize).into_iter().enumerate().for_each(|(i, tag)| set(4 + i, tag));
        }
        Self { grid, level: Level::new(), per_pixel, bytes }
    }

    /// The index of the segment at each place.
    pub fn entries(&self) -> &[u32] {
        self.grid.entries()
    }

    /// Visits the segments within `reach` of `segment`, measured along each axis, whose tags lie in
    /// `tags`; also some others, and some more than once.
    #[inline]
    pub fn along(
        &self,
        segment: Segment,
        reach: f64,
        tags: [Span; TAGS],
        mut visit: impl FnMut(usize),
    ) {
        self.places(segment, reach, tags, |place| {
            visit(self.entries()[place] as usize);
            place + 1
        });
    }

    /// The same by places in [`Self::entries`]. `visit` returns the later place to go on from.
    #[inline]
    pub fn places(
        &self,
        segment: Segment,
        reach: f64,
        tags: [Span; TAGS],
        mut visit: impl FnMut(usize) -> usize,
    ) {
        dispatch!(self.level, simd => {
            let sides = spans(segment, reach, self.per_pixel);
            self.grid.runs(segment, reach, #[inline(always)] |run| {
                let mut first = run.start;
                while first < run.end {
                    let mut next = run.end.min(first + LANES);
                    let mut hits =
                        self.passing(simd, first, sides, tags) & u64::MAX >> (first + LANES - next);
                    while hits != 0 {
                        let resume = visit(first + hits.trailing_zeros() as usize);
                        hits &= u64::MAX << 1 << (resume - first - 1).min(LANES - 1);
                        next = next.max(resume);
                    }
                    first = next;
                }
            });
        });
    }

    /// A bit for each of the places from `first` on.
    #[inline(always)]
    fn passing<S: Simd>(&self, simd: S, first: usize, sides: [Span; 2], tags: [Span; TAGS]) -> u64 {
        // By how much the worst quantity misses.
        let mut miss = u8x64::splat(simd, 0);
        for (axis, Span { low, width }) in sides.into_iter().enumerate() {
            let apart =
                u8x64::splat(simd, low.wrapping_add(width)) - self.load(simd, 2 * axis, first);
            miss |=
                apart.saturating_sub(self.load(simd, 2 * axis + 1, first).saturating_add(width));
        }
        for (tag, Span { low, width }) in tags.into_iter().enumerate() {
            miss |= (self.load(simd, 4 + tag, first) - low).saturating_sub(width);
        }
        miss.simd_eq(0).to_bitmask()
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, column: usize, first: usize) -> u8x64<S> {
        let at = column * (self.entries().len() + LANES) + first;
        u8x64::from_slice(simd, &self.bytes[at..][..LANES])
    }
}

/// A segment's box, grown by `reach`, along x and y.
#[inline(always)]
fn spans(segment: Segment, reach: f64, per_pixel: f64) -> [Span; 2] {
    let Bounds { low, high } = segment.bounds().grown(reach);
    let (low, high) = (low * per_pixel, high * per_pixel);
    [Span::new(rounded(low.x), rounded(high.x)), Span::new(rounded(low.y), rounded(high.y))]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{are_within, for_seeds, random_segments};

    #[test]
    fn a_query_misses_no_near_parallel_and_passes_few_others() {
        for_seeds(60, |rng| {
            let (mut wanted, mut passed) = (0, 0);
            let side = 10f64.powi(rng.i32(1..6));
            let segments = random_segments(rng, 300, side, 0.1 * side);
            let slant_of = |segment: Segment| slant(segment.ray().unit);
            let cell = side * (0.01 + 0.3 * rng.f64());
            let sieve = Sieve::new(&segments, cell, |i| [slant_of(segments[i])]);
            let (reach, angle) = (0.1 * side * rng.f64(), rng.f64());
            for query in random_segments(rng, 20, side, 0.2 * side) {
                let mut found = vec![false; segments.len()];
                let slants = Span::of_slants(slant_of(query), angle);
                sieve.along(query, reach, [slants], |i| found[i] = true);
                for (&segment, found) in segments.iter().zip(found) {
                    let is_wanted = are_within(query, segment, reach)
                        && query.ray().unit.cross(segment.ray().unit).abs() <= angle.sin();
                    assert!(found || !is_wanted);
                    (wanted, passed) = (wanted + u32::from(is_wanted), passed + u32::from(found));
                }
            }
            assert!(passed < 3 * wanted + 40);
        });
    }
}
