//! Edge pixels: the maxima of the gradient across an edge, with direction and sub-pixel position.
//!
//! One sweep over rings of a few rows blurs, differentiates and thins, in 16-bit lanes.

use fearless_simd::{Level, dispatch, i16x32, prelude::*, u8x32, u16x32};
use std::ops::Range;

/// Rows of one or more channels. The channel with the steepest gradient decides each pixel.
pub trait Source: Sync {
    /// Width and height.
    fn size(&self) -> (usize, usize);
    /// Each channel's weight: 1 for the first, 1 or 2 for the others.
    fn gains(&self) -> &[i16];
    fn read_row(&self, channel: usize, y: usize, out: &mut [u8]);
}

/// The middle weight of the blur `[1, BLUR, 1]` before Sobel's operator: σ is 0.63.
const BLUR: i16 = 3;
/// The gradient's magnitude on a slope of one grey level a pixel.
pub const GRADIENT_UNIT: f64 = (2 * (BLUR + 2) * (BLUR + 2)) as f64;
/// The sector byte of a pixel that is no edge.
pub const NOT_EDGE: u8 = 64;
const LANES: usize = 32;

/// What is known of an edge pixel: 8 bits of strength, 4 of sector and 4 of position.
#[derive(Clone, Copy)]
pub struct EdgePixel(pub u16);

impl EdgePixel {
    /// The gradient in grey levels a pixel for one step of [`Self::strength`].
    pub const STRENGTH_STEP: f64 = 32.0 / GRADIENT_UNIT;

    #[inline(always)]
    pub fn strength(self) -> u16 {
        self.0 >> 8
    }

    /// The gradient's direction in 16ths of a turn, clockwise on screen from +x.
    #[inline(always)]
    pub fn sector(self) -> u16 {
        (self.0 >> 4) & 15
    }

    /// From the pixel's centre to the edge, in 32nds of a pixel, along the gradient's main axis.
    #[inline(always)]
    pub fn offset(self) -> (i32, i32) {
        let shift = 2 * i32::from(self.0 & 15) - 15;
        if (self.sector() + 2) & 4 == 0 { (shift, 0) } else { (0, shift) }
    }
}

/// The edge pixels of a band of rows. Buffers are kept for the next band.
#[derive(Default)]
pub struct EdgeMap {
    /// A multiple of 64 above the width, so that a column that is no edge parts the rows.
    pub stride: usize,
    /// The sector, or [`NOT_EDGE`].
    pub sectors: Vec<u8>,
    /// [`EdgePixel`]s; meaningless where there is no edge.
    pub pixels: Vec<u16>,
    /// How many vectors cover the width.
    blocks: usize,
    padded_row: Vec<u8>,
    /// For each channel and the last five rows: the row smoothed, and differentiated.
    filtered: Vec<Lanes>,
    /// For the last three rows.
    magnitudes: Vec<i16>,
    directions: Vec<Lanes>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([i16; LANES]);

impl EdgeMap {
    /// Finds the edges in `rows`, which may reach past the picture. The outermost pixels of the
    /// picture are never edges, and neither are those whose magnitude is not above `threshold`.
    pub fn fill(&mut self, level: Level, source: &impl Source, rows: Range<isize>, threshold: i16) {
        let stride = (source.size().0 + 1).next_multiple_of(64);
        (self.stride, self.blocks) = (stride, source.size().0.div_ceil(LANES));
        self.sectors.resize(rows.len() * stride, 0);
        self.pixels.resize(rows.len() * stride, 0);
        self.padded_row.resize(stride + 4, 0);
        self.filtered.resize(source.gains().len() * 10 * self.blocks, Lanes::default());
        self.magnitudes.resize(3 * stride + 2, 0);
        self.directions.resize(3 * self.blocks, Lanes::default());
        dispatch!(level, simd => self.sweep(simd, source, rows, threshold));
    }

    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        source: &impl Source,
        rows: Range<isize>,
        threshold: i16,
    ) {
        let (width, height) = source.size();
        let stride = self.stride;
        self.sectors.fill(NOT_EDGE);
        let (first, end) = (rows.start.max(1), rows.end.min(height as isize - 1));
        for (step, y) in (first - 3..end + 3).enumerate() {
            for channel in 0..source.gains().len() {
                let row = &mut self.padded_row;
                source.read_row(
                    channel,
                    y.clamp(0, height as isize - 1) as usize,
                    &mut row[2..width + 2],
                );
                let (left, right) = (row[2], row[width + 1]);
                row[..2].fill(left);
                row[width + 2..width + 4].fill(right);
                self.filter_row(simd, channel * 5 + step % 5);
            }
            if step >= 4 {
                self.differentiate(simd, source.gains(), step);
            }
            if step >= 6 {
                let out = (y - 3 - rows.start) as usize * stride;
                self.thin(simd, step, out, threshold);
                self.sectors[out] = NOT_EDGE;
                self.sectors[out + width - 1..out + stride].fill(NOT_EDGE);
            }
        }
    }

    #[inline(always)]
    fn filter_row<S: Simd>(&mut self, simd: S, slot: usize) {
        let blocks = self.blocks;
        let (smoothed, sloped) =
            self.filtered[2 * slot * blocks..][..2 * blocks].split_at_mut(blocks);
        let windows = self.padded_row.windows(LANES + 4).step_by(LANES);
        for ((window, smoothed), sloped) in windows.zip(smoothed).zip(sloped) {
            let taps = [
                widened(simd, window, 0),
                widened(simd, window, 1),
                widened(simd, window, 2),
                widened(simd, window, 3),
                widened(simd, window, 4),
            ];
            smooth(taps).store_array(&mut smoothed.0);
            slope(taps).store_array(&mut sloped.0);
        }
    }

    #[inline(always)]
    fn differentiate<S: Simd>(&mut self, simd: S, gains: &[i16], step: usize) {
        let (stride, blocks) = (self.stride, self.blocks);
        let magnitudes = self.magnitudes[1 + step % 3 * stride..][..stride].as_chunks_mut().0;
        let directions = &mut self.directions[step % 3 * blocks..][..blocks];
        for (channel, &gain) in gains.iter().enumerate() {
            let (mut smoothed, mut sloped): ([&[Lanes]; 5], [&[Lanes]; 5]) = Default::default();
            let ring = &self.filtered[10 * channel * blocks..];
            for (k, slot) in [1, 2, 3, 4, 0, 1, 2, 3, 4][step % 5..][..5].iter().enumerate() {
                (smoothed[k], sloped[k]) = ring[2 * slot * blocks..][..2 * blocks].split_at(blocks);
            }
            for block in 0..blocks {
                let gx = smooth(column(simd, &sloped, block));
                let gy = slope(column(simd, &smoothed, block));
                let (ax, ay) = (gx.abs() >> 2, gy.abs() >> 2);
                // Within 3% of the Euclidean length.
                let (long, short) = (ax.max(ay), ax.min(ay));
                let mut magnitude = long.max(long - (long >> 3) + (short >> 1));
                let mut sector = sector(simd, gx, gy, ax, ay);
                if channel > 0 {
                    let best = i16x32::load_array_ref(simd, &magnitudes[block]);
                    let known = i16x32::load_array_ref(simd, &directions[block].0);
                    sector = (magnitude * gain).simd_gt(best).select(sector, known);
                    magnitude = best.max(magnitude * gain);
                }
                magnitude.store_array(&mut magnitudes[block]);
                sector.store_array(&mut directions[block].0);
            }
        }
    }

    /// Keeps the maxima of the row before the one that was differentiated last.
    #[inline(always)]
    fn thin<S: Simd>(&mut self, simd: S, step: usize, out: usize, threshold: i16) {
        let (stride, blocks) = (self.stride, self.blocks);
        let row = |age: usize| &self.magnitudes[(step + 3 - age) % 3 * stride..][..stride + 2];
        let (above, middle, below) = (row(2), row(1), row(0));
        let directions = &self.directions[(step + 2) % 3 * blocks..][..blocks];
        let sectors = self.sectors[out..][..stride].as_chunks_mut::<LANES>().0;
        let pixels = self.pixels[out..][..stride].as_chunks_mut::<LANES>().0;
        let zero = i16x32::splat(simd, 0);
        for (block, direction) in directions.iter().enumerate() {
            let x = block * LANES;
            let magnitude = load(simd, middle, x + 1);
            if magnitude.simd_le(threshold).all_true() {
                continue;
            }
            let sector = i16x32::load_array_ref(simd, &direction.0);
            let sideways = ((sector + 32) & 64).simd_eq(zero);
            let rise = magnitude - sideways.select(load(simd, middle, x), load(simd, above, x + 1));
            let fall =
                magnitude - sideways.select(load(simd, middle, x + 2), load(simd, below, x + 1));
            let is_edge = rise.simd_gt(zero) & fall.simd_ge(zero) & magnitude.simd_gt(threshold);

            // A parabola through the three peaks at rise / (rise + fall) - 1/2: four bits of it.
            let (mut rest, whole, mut position) = (rise, rise + fall, zero);
            for bit in [8, 4, 2, 1] {
                let set = (rest + rest).simd_ge(whole);
                rest = set.select(rest + rest - whole, rest + rest);
                position = set.select(position + bit, position);
            }
            let strength = ((magnitude + 16) >> 5).min(255);
            ((strength << 8) | sector | position)
                .bitcast::<u16x32<S>>()
                .store_array(&mut pixels[block]);
            let code: u16x32<S> = is_edge.select(sector >> 4, zero + i16::from(NOT_EDGE)).bitcast();
            let (low, high) = code.split();
            low.relaxed_narrow(high).store_array(&mut sectors[block]);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &[i16], x: usize) -> i16x32<S> {
    i16x32::from_slice(simd, &row[x..x + LANES])
}

#[inline(always)]
fn widened<S: Simd>(simd: S, row: &[u8], x: usize) -> i16x32<S> {
    let (low, high) = u8x32::from_slice(simd, &row[x..x + LANES]).widen();
    low.combine(high).bitcast()
}

#[inline(always)]
fn column<S: Simd>(simd: S, rows: &[&[Lanes]; 5], block: usize) -> [i16x32<S>; 5] {
    let mut taps = [i16x32::splat(simd, 0); 5];
    for (tap, row) in taps.iter_mut().zip(rows) {
        *tap = i16x32::load_array_ref(simd, &row[block].0);
    }
    taps
}

/// The blur, then `[1, 2, 1]`.
#[inline(always)]
fn smooth<S: Simd>([a, b, c, d, e]: [i16x32<S>; 5]) -> i16x32<S> {
    a + e + (b + d) * (BLUR + 2) + c * (2 * BLUR + 2)
}

/// The blur, then `[-1, 0, 1]`.
#[inline(always)]
fn slope<S: Simd>([a, b, _, d, e]: [i16x32<S>; 5]) -> i16x32<S> {
    e - a + (d - b) * BLUR
}

/// 16 times the gradient's sector. A slope of 2 in 5 stands for 22.5°.
#[inline(always)]
fn sector<S: Simd>(
    simd: S,
    gx: i16x32<S>,
    gy: i16x32<S>,
    ax: i16x32<S>,
    ay: i16x32<S>,
) -> i16x32<S> {
    let mut sector = i16x32::splat(simd, 0);
    for steeper in [(ay * 5).simd_gt(ax + ax), ay.simd_gt(ax), (ay + ay).simd_gt(ax * 5)] {
        sector = steeper.select(sector + 16, sector);
    }
    sector ^ ((gx >> 15) & 0x70) ^ ((gy >> 15) & 0xF0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::Image;
    use crate::testing::{blobs, for_seeds};

    /// Magnitude and sector of one pixel, from the 5 by 5 kernels and `atan2`.
    fn plain_gradient(image: &Image, x: isize, y: isize) -> (i32, i32) {
        let blur = i32::from(BLUR);
        let (smooth, slope) = ([1, blur + 2, 2 * blur + 2, blur + 2, 1], [-1, -blur, 0, blur, 1]);
        let (mut gx, mut gy) = (0, 0);
        for (i, j) in (0..25).map(|k| (k % 5, k / 5)) {
            let row = image.row((y + j as isize - 2).clamp(0, image.height as isize - 1) as usize);
            let value =
                i32::from(row[(x + i as isize - 2).clamp(0, image.width as isize - 1) as usize]);
            gx += value * slope[i] * smooth[j];
            gy += value * smooth[i] * slope[j];
        }
        let (long, short) = (gx.abs().max(gy.abs()) / 4, gx.abs().min(gy.abs()) / 4);
        let degrees = f64::from(gy).atan2(f64::from(gx)).to_degrees().rem_euclid(360.0);
        (long.max(long - long / 8 + short / 2), degrees as i32)
    }

    #[test]
    fn simd_agrees_with_the_scalar_definition() {
        for_seeds(30, |rng| {
            let (width, height) = (rng.usize(1..140), rng.usize(1..20));
            let data = blobs(rng, width, height);
            let image = Image::new(&data, width, height, 1).unwrap();
            for level in [Level::new(), Level::baseline()] {
                let mut map = EdgeMap::default();
                map.fill(level, &image, 0..height as isize, 100);
                for (x, y) in (0..width * height).map(|i| (i % width, i / width)) {
                    let at = |dx, dy| plain_gradient(&image, x as isize + dx, y as isize + dy);
                    let (magnitude, degrees) = at(0, 0);
                    let is_edge = map.sectors[y * map.stride + x] & NOT_EDGE == 0;
                    if x == 0 || y == 0 || x == width - 1 || y == height - 1 || magnitude <= 100 {
                        assert!(!is_edge);
                    } else if (degrees % 90 - 45).abs() > 1 {
                        let (dx, dy) = if (degrees + 45) % 180 < 90 { (1, 0) } else { (0, 1) };
                        let (rise, fall) = (magnitude - at(-dx, -dy).0, magnitude - at(dx, dy).0);
                        assert_eq!(is_edge, rise > 0 && fall >= 0);
                        if is_edge {
                            let pixel = EdgePixel(map.pixels[y * map.stride + x]);
                            let peak = f64::from(rise) / f64::from(rise + fall) - 0.5;
                            let offset = f64::from(pixel.offset().0 + pixel.offset().1) / 32.0;
                            let centre = 22.5 * f64::from(pixel.sector()) + 11.25;
                            assert!((offset - peak).abs() <= 1.001 / 32.0);
                            assert!((centre - f64::from(degrees)).abs() < 14.0);
                        }
                    }
                }
            }
        });
    }
}
