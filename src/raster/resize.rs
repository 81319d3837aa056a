//! Resizing: area means when reducing, linear interpolation when enlarging.

use super::image::grey;
use super::{Image, Plane};
use crate::parallel;
use fearless_simd::{Level, dispatch};

/// Width and height in the same proportion, with `long_side` pixels on the long side.
pub fn fitted_size((width, height): (usize, usize), long_side: usize) -> (usize, usize) {
    let scaled = |side: usize| {
        ((side * long_side) as f64 / width.max(height) as f64).round().max(1.0) as usize
    };
    (scaled(width), scaled(height))
}

/// For each output position, the first input and `taps` weights that sum to 256.
struct Filter {
    firsts: Vec<usize>,
    weights: Vec<u16>,
    taps: usize,
}

impl Filter {
    fn new(from: usize, to: usize) -> Self {
        let step = from as f64 / to as f64;
        let width = step.max(1.0);
        let taps =
            (if from.is_multiple_of(to) { from / to } else { width.ceil() as usize + 1 }).min(from);
        let (mut firsts, mut weights) = (Vec::with_capacity(to), Vec::with_capacity(to * taps));
        for out in 0..to {
            let low = ((out as f64 + 0.5) * step - 0.5 * width).clamp(0.0, from as f64 - width);
            let first = ((low + 1e-9) as usize).min(from - taps);
            // Rounding the running sum keeps the total exact.
            let before = |tap: usize| {
                ((((first + tap) as f64 - low) / width).clamp(0.0, 1.0) * 256.0 + 0.5) as u16
            };
            weights.extend((0..taps).map(|tap| before(tap + 1) - before(tap)));
            firsts.push(first);
        }
        Self { firsts, weights, taps }
    }

    /// Filters a row of 16-bit samples. A pixel's channels go through one 64-bit multiplication.
    #[inline(always)]
    fn apply(&self, taps: usize, row: &[[u8; 2]], channels: usize, out: &mut [u64]) {
        for ((out, &first), weights) in
            out.iter_mut().zip(&self.firsts).zip(self.weights.chunks_exact(taps))
        {
            let window = row[first * channels..][..(taps - 1) * channels + 4].as_flattened();
            let pixel = |tap: usize| {
                u64::from_le_bytes(
                    window[2 * tap * channels..][..8].try_into().expect("eight bytes"),
                )
            };
            *out = (0..taps)
                .fold(0x0080_0080_0080_0080, |sum, tap| sum + pixel(tap) * u64::from(weights[tap]));
        }
    }
}

/// The picture at another size, with `convert` applied to each pixel's red, green and blue.
pub(super) fn resized<T: Copy + Send>(
    image: &Image,
    (width, height): (usize, usize),
    threads: usize,
    convert: impl Fn(u8, u8, u8) -> T + Sync,
) -> Vec<T> {
    let bands = if image.data.len() > 1 << 20 { threads.min(height) } else { 1 };
    let filters = ((width, height) != (image.width, image.height))
        .then(|| (Filter::new(image.width, width), Filter::new(image.height, height)));
    let mut parts = parallel::map(threads, bands, |band| {
        let rows = band * height / bands..(band + 1) * height / bands;
        let mut out = Vec::with_capacity(rows.len() * width);
        dispatch!(Level::new(), _simd => match &filters {
            Some((across, down)) => resize_rows(image, across, down, rows, &convert, &mut out),
            None => {
                let row_bytes = width * image.channels;
                convert_all(&image.data[rows.start * row_bytes..rows.end * row_bytes], image.channels, &convert, &mut out);
            }
        });
        out
    });
    if bands == 1 { parts.remove(0) } else { parts.concat() }
}

#[inline(always)]
fn convert_all<T: Copy>(
    data: &[u8],
    channels: usize,
    convert: impl Fn(u8, u8, u8) -> T,
    out: &mut Vec<T>,
) {
    out.resize(data.len() / channels, convert(0, 0, 0));
    let out = out.iter_mut();
    match channels {
        1 => out.zip(data).for_each(|(out, &v)| *out = convert(v, v, v)),
        3 => out.zip(data.as_chunks::<3>().0).for_each(|(out, p)| *out = convert(p[0], p[1], p[2])),
        _ => out.zip(data.as_chunks::<4>().0).for_each(|(out, p)| *out = convert(p[0], p[1], p[2])),
    }
}

#[inline(always)]
fn resize_rows<T: Copy>(
    image: &Image,
    across: &Filter,
    down: &Filter,
    rows: std::ops::Range<usize>,
    convert: impl Fn(u8, u8, u8) -> T,
    out: &mut Vec<T>,
) {
    let (channels, width) = (image.channels, across.firsts.len());
    let mut sums = vec![0_u16; image.width * channels];
    let (mut row, mut pixels) = (vec![[0; 2]; sums.len() + 4], vec![0; width]);
    for y in rows {
        sums.fill(128);
        for (tap, &weight) in down.weights[y * down.taps..][..down.taps].iter().enumerate() {
            if weight > 0 {
                for (sum, &value) in sums.iter_mut().zip(image.row(down.firsts[y] + tap)) {
                    *sum += u16::from(value) * weight;
                }
            }
        }
        for (sample, sum) in row.iter_mut().zip(&sums) {
            *sample = (sum >> 8).to_le_bytes();
        }
        // Constants unroll the usual cases.
        match (across.taps, channels) {
            (2, 1) => across.apply(2, &row, 1, &mut pixels),
            (2, 3) => across.apply(2, &row, 3, &mut pixels),
            (3, 1) => across.apply(3, &row, 1, &mut pixels),
            (3, 3) => across.apply(3, &row, 3, &mut pixels),
            (taps, _) => across.apply(taps, &row, channels, &mut pixels),
        }
        let (lane, done) = (if channels == 1 { 0 } else { 16 }, out.len());
        out.resize(done + width, convert(0, 0, 0));
        for (out, p) in out[done..].iter_mut().zip(&pixels) {
            *out = convert((p >> 8) as u8, (p >> (8 + lane)) as u8, (p >> (8 + 2 * lane)) as u8);
        }
    }
}

impl Plane {
    /// The photo's brightness at another size.
    pub fn grey(image: &Image, (width, height): (usize, usize), threads: usize) -> Self {
        Self { data: resized(image, (width, height), threads, grey), width, height }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::for_seeds;

    #[test]
    fn reducing_gives_the_mean_over_each_pixels_area() {
        for_seeds(60, |rng| {
            let (width, height, channels) =
                (rng.usize(1..40), rng.usize(1..40), [1, 3, 4][rng.usize(..3)]);
            let size = (rng.usize(1..=width), rng.usize(1..=height));
            let data: Vec<u8> = (0..width * height * channels).map(|_| rng.u8(..)).collect();
            let image = Image::new(&data, width, height, channels).unwrap();
            let share = |i: usize, out: usize, from: usize, to: usize| {
                ((i + 1) * to).min((out + 1) * from).saturating_sub((i * to).max(out * from)) as f64
                    / from as f64
            };
            for (out, blue) in resized(&image, size, 1, |_, _, blue| blue).into_iter().enumerate() {
                let weight = |i| {
                    share(i % width, out % size.0, width, size.0)
                        * share(i / width, out / size.0, height, size.1)
                };
                let mean: f64 = (0..width * height)
                    .map(|i| weight(i) * f64::from(data[i * channels + 2.min(channels - 1)]))
                    .sum();
                assert!((mean - f64::from(blue)).abs() < 3.0);
            }
        });
    }

    #[test]
    fn enlarging_interpolates() {
        let image = Image::new(&[0, 200], 2, 1, 1).unwrap();
        assert_eq!(Plane::grey(&image, (4, 1), 1).data, [0, 50, 150, 200]);
    }
}
