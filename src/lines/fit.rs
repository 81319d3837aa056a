//! The lines through chains of edge pixels. Regions that noise has parted are joined, and those
//! that stray from straight are split.

use super::chains::Chains;
use super::regions::{Regions, room};
use super::{DetectOptions, Line};
use crate::geometry::{Point, Segment, point};
use crate::raster::EdgePixel;
use fearless_simd::{Level, dispatch, f64x4, i32x4, prelude::*};
use std::ops::Range;

/// Positions are whole numbers of this many parts of a pixel.
const PARTS: i32 = 32;
/// The pixels that a line's sums take at a time.
const LANES: usize = 4;

/// The edge pixels in columns, which are kept from call to call.
#[derive(Default)]
pub struct Fitter {
    x: Vec<i32>,
    y: Vec<i32>,
    strength: Vec<i32>,
}

impl Fitter {
    pub fn lines(
        &mut self,
        level: Level,
        chains: &Chains,
        regions: &mut Regions,
        options: &DetectOptions,
    ) -> Vec<Line> {
        dispatch!(level, simd => {
            self.unpack(chains);
            let spans = self.join(chains, regions.find(simd, chains), options);
            self.split(simd, &spans, options)
        })
    }

    #[inline(always)]
    fn unpack(&mut self, chains: &Chains) {
        let (edgels, count) = (&chains.edgels[..], chains.edgels.len());
        let (x, y) = (room(&mut self.x, count + LANES), room(&mut self.y, count + LANES));
        let strength = room(&mut self.strength, count + LANES);
        for (((edgel, x), y), strength) in edgels.iter().zip(x).zip(y).zip(strength) {
            let (dx, dy) = edgel.pixel().offset();
            (*x, *y) = (edgel.x() * PARTS + dx, edgel.y() * PARTS + dy);
            *strength = i32::from(edgel.pixel().strength());
        }
    }

    /// Grows spans region by region while their joints stay near their chords, and keeps the long.
    #[inline(always)]
    fn join(&self, chains: &Chains, cuts: &[u32], options: &DetectOptions) -> Vec<Range<usize>> {
        let tolerance = (options.tolerance * f64::from(PARTS)) as f32;
        let (mut spans, mut count) = (vec![0..0; cuts.len() + 1], 0);
        let (mut start, mut joint, mut chain) = (0, 0, 0);
        for end in cuts.iter().rev().map(|&cut| cut as usize) {
            let chord = self.chord(start..end);
            let bends = |i| self.stray(chord, i).powi(2) > tolerance * tolerance * chord.square;
            if (joint > start) & (bends(joint) | bends((start + end) / 2)) {
                spans[count] = start..joint;
                count += usize::from(self.is_long(start..joint, options));
                start = joint;
            }
            joint = end;
            if end == chains.ends[chain] {
                spans[count] = start..end;
                count += usize::from(self.is_long(start..end, options));
                (start, chain) = (end, chain + 1);
            }
        }
        spans.truncate(count);
        spans
    }

    #[inline(always)]
    fn is_long(&self, span: Range<usize>, options: &DetectOptions) -> bool {
        let shortest = ((options.min_length - 1.0).max(1.0) * f64::from(PARTS)) as f32;
        self.chord(span).square >= shortest * shortest
    }

    #[inline(always)]
    fn chord(&self, span: Range<usize>) -> Chord {
        let (x, y) = (self.x[span.start], self.y[span.start]);
        let (dx, dy) = ((self.x[span.end - 1] - x) as f32, (self.y[span.end - 1] - y) as f32);
        Chord { x, y, dx, dy, square: dx * dx + dy * dy }
    }

    /// A pixel's distance from the chord, times the chord's length.
    #[inline(always)]
    fn stray(&self, chord: Chord, i: usize) -> f32 {
        ((self.x[i] - chord.x) as f32 * chord.dy - (self.y[i] - chord.y) as f32 * chord.dx).abs()
    }

    /// The spans' lines. A span is cut at its farthest pixel for as long as it is not straight.
    #[inline(always)]
    fn split<S: Simd>(
        &self,
        simd: S,
        spans: &[Range<usize>],
        options: &DetectOptions,
    ) -> Vec<Line> {
        // Fitting all before judging any lets the divisions and roots of several overlap.
        let mut fits = Vec::with_capacity(spans.len());
        for span in spans {
            fits.push(self.line(simd, span.clone()));
        }
        let (mut lines, mut pending) = (Vec::with_capacity(spans.len()), Vec::new());
        for whole in spans.iter().cloned().zip(fits) {
            let mut current = Some(whole);
            while let Some((span, (line, spread))) = current.take().or_else(|| pending.pop()) {
                // An arc's spread about its best line is 0.3 of its height above the chord.
                if spread > (0.35 * options.tolerance).powi(2) && span.len() >= 6 {
                    let farthest = self.farthest(span.clone());
                    for part in [farthest..span.end, span.start..farthest] {
                        if self.is_long(part.clone(), options) {
                            pending.push((part.clone(), self.line(simd, part)));
                        }
                    }
                } else if line.segment.vector().square() >= options.min_length.powi(2) {
                    lines.push(line);
                }
            }
        }
        lines
    }

    /// The inner pixel that strays most from the chord.
    #[inline(always)]
    fn farthest(&self, span: Range<usize>) -> usize {
        let chord = self.chord(span.clone());
        let key = |i: usize| u64::from(self.stray(chord, i).to_bits()) << 32 | i as u64;
        (span.start + 1..span.end - 1).map(key).fold(0, u64::max) as u32 as usize
    }

    /// Of x and y from an origin, of their squares, of their product, and of the strength.
    #[inline(always)]
    fn sums<S: Simd>(
        &self,
        simd: S,
        span: Range<usize>,
        x0: i32,
        y0: i32,
    ) -> ([f64; 2], [f64; 2], f64, f64) {
        let mut totals = [f64x4::splat(simd, 0.0); 6];
        for first in span.clone().step_by(LANES) {
            let within = i32x4::load_array(simd, [0, 1, 2, 3]).simd_lt((span.end - first) as i32);
            let mut values = [totals[0]; 3];
            let columns = [(&self.x, x0), (&self.y, y0), (&self.strength, 0)];
            for (value, (column, origin)) in values.iter_mut().zip(columns) {
                let own = i32x4::from_slice(simd, &column[first..][..LANES]) - origin;
                let [a, b, c, d] = within.select(own, i32x4::splat(simd, 0)).to_array();
                *value = f64x4::load_array(simd, [a.into(), b.into(), c.into(), d.into()]);
            }
            let [x, y, strength] = values;
            for (total, term) in totals.iter_mut().zip([x, y, x * x, y * y, x * y, strength]) {
                *total += term;
            }
        }
        let [x, y, xx, yy, xy, strength] = totals;
        (
            [x.reduce_sum(), y.reduce_sum()],
            [xx.reduce_sum(), yy.reduce_sum()],
            xy.reduce_sum(),
            strength.reduce_sum(),
        )
    }

    /// The least-squares line through a span, and the mean squared distance from it.
    #[inline(always)]
    fn line<S: Simd>(&self, simd: S, span: Range<usize>) -> (Line, f64) {
        // The end pixels feel the corner, so they set the extent but not the direction.
        let trim = (span.len() / 6).min(2);
        let inner = span.start + trim..span.end - trim;
        let (x0, y0) = (self.x[span.start], self.y[span.start]);
        let (sum, squares, xy, strength) = self.sums(simd, inner.clone(), x0, y0);
        let share = 1.0 / inner.len() as f64;
        let mean = point(sum[0], sum[1]) * share;
        let (xx, yy) = (squares[0] * share - mean.x * mean.x, squares[1] * share - mean.y * mean.y);
        let xy = xy * share - mean.x * mean.y;
        let last =
            point(f64::from(self.x[span.end - 1] - x0), f64::from(self.y[span.end - 1] - y0));
        let axis = Point::major_axis(xx, xy, yy);
        let axis = axis * 1f64.copysign(axis.dot(last));
        let spread = xx * axis.y * axis.y - 2.0 * xy * axis.x * axis.y + yy * axis.x * axis.x;

        let (pixel, half) = (1.0 / f64::from(PARTS), f64::from(PARTS / 2));
        let centre = point(f64::from(x0), f64::from(y0)) + mean;
        let at = |distance: f64| (centre + axis * distance) * pixel;
        let segment = Segment::new(at(-axis.dot(mean) - half), at(axis.dot(last - mean) + half));
        let strength = strength * share * EdgePixel::STRENGTH_STEP;
        (Line { segment, strength }, spread * pixel * pixel)
    }
}

/// From a span's first pixel to its last.
#[derive(Clone, Copy)]
struct Chord {
    x: i32,
    y: i32,
    dx: f32,
    dy: f32,
    square: f32,
}
