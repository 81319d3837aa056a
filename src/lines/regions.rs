//! Burns' line-support regions along chains of edge pixels, and the line through each.
//!
//! A region is a run of pixels whose gradients fall in one of eight buckets. There are two sets of
//! buckets, half a bucket apart, and each pixel votes for the longer of its two regions. Regions
//! that noise has parted are then joined, and those that stray from straight are split.

use super::chains::Chains;
use super::{DetectOptions, Line};
use crate::geometry::{Point, Segment, point};
use crate::raster::EdgePixel;
use fearless_simd::{Level, dispatch};
use std::ops::Range;

/// Positions are whole numbers of this many parts of a pixel.
const PARTS: i32 = 32;

/// Buffers with an entry for each edge pixel.
#[derive(Default)]
pub struct Regions {
    x: Vec<i32>,
    y: Vec<i32>,
    strength: Vec<i32>,
    /// Bit 0 or 1 is set where a region of the first or second set of buckets begins.
    begins: Vec<u8>,
    /// The first pixel of each of its two regions.
    firsts: Vec<[u32; 2]>,
    /// Where the regions that won begin, last first.
    cuts: Vec<u32>,
}

impl Regions {
    /// Appends the lines of `chains` to `out`.
    pub fn fit(
        &mut self,
        level: Level,
        chains: &Chains,
        options: &DetectOptions,
        out: &mut Vec<Line>,
    ) {
        dispatch!(level, _simd => {
            self.unpack(chains);
            let cuts = self.vote();
            self.join(chains, cuts, options, out);
        });
    }

    #[inline(always)]
    fn unpack(&mut self, chains: &Chains) {
        let (edgels, count) = (&chains.edgels[..], chains.edgels.len());
        for values in [&mut self.x, &mut self.y, &mut self.strength] {
            values.resize(count, 0);
        }
        self.begins.resize(count + 1, 0);
        for (((edgel, x), y), strength) in
            edgels.iter().zip(&mut self.x).zip(&mut self.y).zip(&mut self.strength)
        {
            let (dx, dy) = edgel.pixel().offset();
            (*x, *y) = (edgel.x() * PARTS + dx, edgel.y() * PARTS + dy);
            *strength = i32::from(edgel.pixel().strength());
        }
        for ((before, edgel), begins) in
            edgels.iter().zip(edgels.iter().skip(1)).zip(&mut self.begins[1..])
        {
            let (a, b) = (before.pixel().sector(), edgel.pixel().sector());
            *begins = u8::from((a ^ b) & 14 != 0) | u8::from(((a + 1) ^ (b + 1)) & 14 != 0) << 1;
        }
        self.begins[0] = 3;
        for &end in &chains.ends {
            self.begins[end] = 3;
        }
    }

    /// Fills `cuts` and returns their number. No branch depends on the picture.
    #[inline(always)]
    fn vote(&mut self) -> usize {
        let count = self.x.len();
        self.firsts.resize(count, [0; 2]);
        self.cuts.resize(count + 1, 0);
        let pick = |begins: u8, here: u32, known: [u32; 2]| {
            [0, 1].map(|set| {
                std::hint::select_unpredictable(begins >> set & 1 != 0, here, known[set])
            })
        };
        let mut first = [0; 2];
        for (i, (&begins, firsts)) in self.begins.iter().zip(&mut self.firsts).enumerate() {
            first = pick(begins, i as u32, first);
            *firsts = first;
        }
        let (mut end, mut after, mut cuts) = ([0; 2], u32::MAX, 0);
        for (i, (&begins, first)) in self.begins[1..].iter().zip(&self.firsts).enumerate().rev() {
            end = pick(begins, i as u32 + 1, end);
            let second_wins = end[1] - first[1] >= end[0] - first[0];
            let region =
                std::hint::select_unpredictable(second_wins, 2 * first[1] + 1, 2 * first[0]);
            self.cuts[cuts] = i as u32 + 1;
            cuts += usize::from(region != after);
            after = region;
        }
        cuts
    }

    /// Grows a span region by region while its joints stay near its chord.
    #[inline(always)]
    fn join(&self, chains: &Chains, cuts: usize, options: &DetectOptions, out: &mut Vec<Line>) {
        let tolerance = (options.tolerance * f64::from(PARTS)) as f32;
        let mut chain_ends = chains.ends.iter().copied();
        let mut chain_end = chain_ends.next();
        let (mut start, mut joint) = (0, 0);
        let mut pending = Vec::new();
        for end in self.cuts[..cuts].iter().rev().map(|&cut| cut as usize) {
            let chord = self.chord(start..end);
            let bend = self.stray(chord, joint).max(self.stray(chord, (start + end) / 2));
            if (joint > start) & (bend * bend > tolerance * tolerance * chord.square) {
                self.split(start..joint, options, &mut pending, out);
                start = joint;
            }
            joint = end;
            if Some(end) == chain_end {
                self.split(start..end, options, &mut pending, out);
                (start, chain_end) = (end, chain_ends.next());
            }
        }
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

    /// Emits the span, cut at its farthest pixel for as long as it is not straight.
    #[inline(always)]
    fn split(
        &self,
        span: Range<usize>,
        options: &DetectOptions,
        pending: &mut Vec<Range<usize>>,
        out: &mut Vec<Line>,
    ) {
        let mut current = Some(span);
        while let Some(span) = current.take().or_else(|| pending.pop()) {
            let chord = self.chord(span.clone());
            let shortest = ((options.min_length - 1.0).max(1.0) * f64::from(PARTS)) as f32;
            if chord.square < shortest * shortest {
                continue;
            }
            let (line, spread) = self.line(span.clone());
            // An arc's spread about its best line is 0.3 of its height above the chord.
            if spread > (0.35 * options.tolerance).powi(2) && span.len() >= 6 {
                let inner = span.start + 1..span.end - 1;
                let farthest =
                    inner.max_by_key(|&i| self.stray(chord, i).to_bits()).unwrap_or(span.start + 1);
                pending.push(farthest..span.end);
                current = Some(span.start..farthest);
            } else if line.segment.vector().square() >= options.min_length.powi(2) {
                out.push(line);
            }
        }
    }

    /// The least-squares line through a span, and the mean squared distance from it.
    #[inline(always)]
    fn line(&self, span: Range<usize>) -> (Line, f64) {
        // The end pixels feel the corner, so they set the extent but not the direction.
        let trim = (span.len() / 6).min(2);
        let inner = span.start + trim..span.end - trim;
        let (x0, y0) = (self.x[span.start], self.y[span.start]);
        let (mut sum, mut squares, mut xy, mut strength) = ([0.0; 2], [0.0; 2], 0.0, 0);
        for ((&x, &y), &s) in self.x[inner.clone()]
            .iter()
            .zip(&self.y[inner.clone()])
            .zip(&self.strength[inner.clone()])
        {
            let (x, y) = (f64::from(x - x0), f64::from(y - y0));
            sum = [sum[0] + x, sum[1] + y];
            squares = [squares[0] + x * x, squares[1] + y * y];
            xy += x * y;
            strength += i64::from(s);
        }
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
        let strength = strength as f64 * share * EdgePixel::STRENGTH_STEP;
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
