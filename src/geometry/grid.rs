//! A spatial index of segments and points.

use super::{Bounds, Buckets, Point, Segment, greater, lesser, rounded};

/// Square cells that list the segments passing through them.
///
/// A query visits every segment within its reach, some others, and some more than once. The table
/// wraps round, so its size follows the number of segments however far apart they lie.
///
/// ```
/// use convexgroups::geometry::{Grid, Segment, point};
/// let grid = Grid::new(&[Segment::new(point(0., 0.), point(90., 0.))], 8.0);
/// let mut found = Vec::new();
/// grid.near(point(50., 3.), 4.0, |index| found.push(index));
/// assert!(found.contains(&0));
/// ```
pub struct Grid {
    layout: Layout,
    cells: Buckets<u32>,
}

struct Layout {
    origin: Point,
    per_pixel: f64,
    /// Powers of two.
    columns: i64,
    rows: i64,
}

impl Layout {
    /// Column and row.
    #[inline(always)]
    fn cell(&self, p: Point) -> (i64, i64) {
        let p = (p - self.origin) * self.per_pixel;
        (rounded(p.x), rounded(p.y))
    }

    #[inline(always)]
    fn index(&self, (column, row): (i64, i64)) -> usize {
        ((row & (self.rows - 1)) * self.columns + (column & (self.columns - 1))) as usize
    }

    /// Calls `visit(first, last)` for runs of cells that cover all within `reach` of `segment`.
    #[inline(always)]
    fn spans(&self, segment: Segment, reach: f64, mut visit: impl FnMut(usize, usize)) {
        let segment = segment.map(|p| (p - self.origin) * self.per_pixel);
        let Bounds { low, high } = segment.bounds();
        let reach = lesser(reach * self.per_pixel, 1e15);
        let (first_row, mut last_row) = (rounded(low.y - reach), rounded(high.y + reach));
        let (mut left, mut right) = (low.x, high.x);
        let wraps = last_row - first_row >= self.rows;
        let slanted = (right - left > 2.0) & (high.y - low.y > 2.0) & !wraps;
        if wraps {
            last_row = first_row + self.rows - 1;
        }
        for row in first_row..last_row + 1 {
            if slanted {
                let slope = segment.vector().x / segment.vector().y;
                let x = |y: f64| {
                    segment.start.x + (lesser(greater(y, low.y), high.y) - segment.start.y) * slope
                };
                let upper = x(row as f64 - 0.5 - reach);
                let lower = x(row as f64 + 0.5 + reach);
                (left, right) = (lesser(upper, lower), greater(upper, lower));
            }
            let (first, last) = (rounded(left - reach), rounded(right + reach));
            let count = (last - first).min(self.columns - 1);
            let (base, first) =
                ((row & (self.rows - 1)) * self.columns, first & (self.columns - 1));
            // A run that wraps round has two parts.
            let (mut first, mut last) = (first, first + count);
            while last >= 0 {
                visit((base + first) as usize, (base + last.min(self.columns - 1)) as usize);
                (first, last) = (0, last - self.columns);
            }
        }
    }
}

impl Grid {
    /// Cells are `cell` pixels wide, or wider if the segments are very long.
    pub fn new(segments: &[Segment], cell: f64) -> Self {
        let bounds = Bounds::of(segments.iter().flat_map(|s| s.ends()));
        let extent = |s: &Segment| s.vector().x.abs() + s.vector().y.abs();
        let total: f64 = segments.iter().map(extent).sum();
        let cell = cell.max(total / (16 * segments.len() + 1) as f64).max(1e-3);
        let span =
            |size: f64| (((size / cell).clamp(0.0, 1e9) as u64 + 2).next_power_of_two()) as i64;
        let (mut columns, mut rows) = (span(bounds.size().x), span(bounds.size().y));
        let room = 8 * (segments.len() as i64 + (total / cell) as i64) + 256;
        while columns * rows > room {
            *(if columns > rows { &mut columns } else { &mut rows }) /= 2;
        }
        // Coordinates are rounded, so the origin is the middle of the first cell.
        let origin =
            if segments.is_empty() { Point::default() } else { bounds.grown(-0.49 * cell).low };
        let layout = Layout { origin, per_pixel: 1.0 / cell, columns, rows };

        let mut placed: Vec<(u32, u32)> = Vec::with_capacity(3 * segments.len());
        for (index, &segment) in segments.iter().enumerate() {
            let cells = segment.ends().map(|end| layout.cell(end));
            if cells[0] == cells[1] {
                placed.push((layout.index(cells[0]) as u32, index as u32));
                continue;
            }
            layout.spans(segment, 0.0, |first, last| {
                (first..last + 1).for_each(|cell| placed.push((cell as u32, index as u32)));
            });
        }
        Self { layout, cells: Buckets::new((columns * rows) as usize, placed.iter().copied()) }
    }

    pub fn of_points(points: impl IntoIterator<Item = Point>, cell: f64) -> Self {
        Self::new(&points.into_iter().map(Segment::dot).collect::<Vec<_>>(), cell)
    }

    /// The segments' indices, cell by cell. Data stored in this order can be read in runs.
    pub fn entries(&self) -> &[u32] {
        &self.cells.items
    }

    /// Visits the runs of [`Self::entries`] that hold the segments within `reach` of `segment`.
    #[inline(always)]
    pub fn runs(
        &self,
        segment: Segment,
        reach: f64,
        mut visit: impl FnMut(std::ops::Range<usize>),
    ) {
        self.layout.spans(
            segment,
            reach,
            #[inline(always)]
            |first, last| {
                visit(self.cells.firsts[first] as usize..self.cells.firsts[last + 1] as usize);
            },
        );
    }

    /// Visits the segments within `reach` of `segment`, measured along each axis.
    #[inline]
    pub fn along(&self, segment: Segment, reach: f64, mut visit: impl FnMut(usize)) {
        self.runs(segment, reach, |run| {
            self.entries()[run].iter().for_each(|&i| visit(i as usize))
        });
    }

    /// Visits the segments within `reach` of `p`, measured along each axis. Points come once.
    #[inline]
    pub fn near(&self, p: Point, reach: f64, visit: impl FnMut(usize)) {
        self.along(Segment::dot(p), reach, visit);
    }
}

/// A set of indices that empties in constant time.
pub struct Marks {
    stamps: Vec<u32>,
    current: u32,
}

impl Marks {
    pub fn new(count: usize) -> Self {
        Self { stamps: vec![0; count], current: 1 }
    }

    pub fn clear(&mut self) {
        self.current += 1;
    }

    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.stamps[index] == self.current
    }

    /// Whether the index is new.
    #[inline]
    pub fn insert(&mut self, index: usize) -> bool {
        std::mem::replace(&mut self.stamps[index], self.current) != self.current
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{are_within, for_seeds, random_segments};

    #[test]
    fn a_query_misses_nothing_that_all_pairs_finds() {
        for_seeds(60, |rng| {
            let (side, longest) = (10f64.powi(rng.i32(1..6)), 10f64.powi(rng.i32(0..4)));
            let segments = random_segments(rng, 80, side, longest);
            let grid = Grid::new(&segments, 1.0 + 20.0 * rng.f64());
            let reach = side * 0.1 * rng.f64();
            for query in random_segments(rng, 20, side, side) {
                let mut found = vec![false; segments.len()];
                grid.along(query, reach, |i| found[i] = true);
                for (segment, found) in segments.iter().zip(found) {
                    assert!(found || !are_within(query, *segment, reach));
                }
            }
        });
    }

    #[test]
    fn points_come_once_however_wide_the_query() {
        for_seeds(20, |rng| {
            let points = random_segments(rng, 50, 1e4, 1.0);
            let mut visits = [0; 50];
            let grid = Grid::of_points(points.iter().map(|s| s.start), 5.0);
            grid.near(points[0].start, 1e5, |i| visits[i] += 1);
            assert_eq!(visits, [1; 50]);
        });
    }
}
