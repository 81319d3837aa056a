//! Resizing: area means when reducing, linear interpolation when enlarging.

use super::filter::{BLOCK, Filter, Shuffles};
use super::image::grey;
use super::{Image, Plane};
use crate::parallel;
use fearless_simd::{Level, Simd, dispatch};
use std::ops::Range;

/// Width and height in the same proportion, with `long_side` pixels on the long side.
pub fn fitted_size((width, height): (usize, usize), long_side: usize) -> (usize, usize) {
    let scaled = |side: usize| {
        ((side * long_side) as f64 / width.max(height) as f64).round().max(1.0) as usize
    };
    (scaled(width), scaled(height))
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
        let mut out = vec![convert(0, 0, 0); rows.len() * width];
        dispatch!(Level::new(), simd => match &filters {
            Some((across, down)) => match Shuffles::new(across) {
                Some(across) => resize_slightly(simd, image, &across, down, rows, &convert, &mut out),
                None => reduce(image, across, down, rows, &convert, &mut out),
            },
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
    out: &mut [T],
) {
    let out = out.iter_mut();
    match channels {
        1 => out.zip(data).for_each(|(out, &v)| *out = convert(v, v, v)),
        3 => out.zip(data.as_chunks::<3>().0).for_each(|(out, p)| *out = convert(p[0], p[1], p[2])),
        _ => out.zip(data.as_chunks::<4>().0).for_each(|(out, p)| *out = convert(p[0], p[1], p[2])),
    }
}

/// Row `y` of the picture resized vertically, in the high bytes of `sums`.
#[inline(always)]
fn blend_rows(image: &Image, down: &Filter, y: usize, sums: &mut [u16]) {
    let weights = &down.weights[y * down.taps..][..down.taps];
    for (sum, &value) in sums.iter_mut().zip(image.row(down.firsts[y])) {
        *sum = 128 + u16::from(value) * weights[0];
    }
    for (tap, &weight) in weights.iter().enumerate().skip(1) {
        if weight > 0 {
            for (sum, &value) in sums.iter_mut().zip(image.row(down.firsts[y] + tap)) {
                *sum += u16::from(value) * weight;
            }
        }
    }
}

#[inline(always)]
fn reduce<T: Copy>(
    image: &Image,
    across: &Filter,
    down: &Filter,
    rows: Range<usize>,
    convert: impl Fn(u8, u8, u8) -> T,
    out: &mut [T],
) {
    let (channels, width) = (image.channels, across.firsts.len());
    let mut sums = vec![0; image.width * channels];
    let (mut row, mut pixels) = (vec![[0; 2]; sums.len() + 4], vec![0; width]);
    let lane = if channels == 1 { 0 } else { 16 };
    for (y, out) in rows.zip(out.chunks_exact_mut(width)) {
        blend_rows(image, down, y, &mut sums);
        for (sample, sum) in row.iter_mut().zip(&sums) {
            *sample = (sum >> 8).to_le_bytes();
        }
        across.apply(&row, channels, &mut pixels);
        for (out, p) in out.iter_mut().zip(&pixels) {
            *out = convert((p >> 8) as u8, (p >> (8 + lane)) as u8, (p >> (8 + 2 * lane)) as u8);
        }
    }
}

/// Gives what [`reduce`] would, a channel at a time.
#[inline(always)]
fn resize_slightly<S: Simd, T: Copy>(
    simd: S,
    image: &Image,
    across: &Shuffles,
    down: &Filter,
    rows: Range<usize>,
    convert: impl Fn(u8, u8, u8) -> T,
    out: &mut [T],
) {
    let (width, colours) = (out.len() / rows.len(), image.channels.min(3));
    let mut sums = vec![0; image.width * image.channels];
    let [mut given, mut resized] =
        [image.width, width].map(|length| [(); 3].map(|()| vec![0; length + BLOCK]));
    for (y, out) in rows.zip(out.chunks_exact_mut(width)) {
        blend_rows(image, down, y, &mut sums);
        match image.channels {
            1 => given[0].iter_mut().zip(&sums).for_each(|(grey, sum)| *grey = (sum >> 8) as u8),
            3 => separate::<3>(&sums, &mut given),
            _ => separate::<4>(&sums, &mut given),
        }
        for (given, resized) in given.iter().zip(&mut resized).take(colours) {
            across.apply(simd, given, resized);
        }
        let [red, green, blue] = [0, 1, 2].map(|colour| &resized[colour % colours]);
        for (((out, &red), &green), &blue) in out.iter_mut().zip(red).zip(green).zip(blue) {
            *out = convert(red, green, blue);
        }
    }
}

/// The high bytes of `sums`, by colour.
#[inline(always)]
fn separate<const CHANNELS: usize>(sums: &[u16], [red, green, blue]: &mut [Vec<u8>; 3]) {
    let pixels = sums.as_chunks::<CHANNELS>().0.iter();
    for (((pixel, red), green), blue) in pixels.zip(red).zip(green).zip(blue) {
        [*red, *green, *blue] = [0, 1, 2].map(|colour| (pixel[colour] >> 8) as u8);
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
    fn shuffles_give_exactly_what_the_plain_filter_gives() {
        for_seeds(60, |rng| {
            let (width, height, channels) =
                (rng.usize(1..90), rng.usize(1..9), [1, 3, 4][rng.usize(..3)]);
            let size = (rng.usize(width.div_ceil(2)..3 * width), rng.usize(1..9));
            let data: Vec<u8> = (0..width * height * channels).map(|_| rng.u8(..)).collect();
            let image = Image::new(&data, width, height, channels).unwrap();
            let (across, down) = (Filter::new(width, size.0), Filter::new(height, size.1));
            let (mut plain, colour) = (vec![[0; 3]; size.0 * size.1], |r, g, b| [r, g, b]);
            reduce(&image, &across, &down, 0..size.1, colour, &mut plain);
            assert!(Shuffles::new(&across).is_some());
            assert_eq!(resized(&image, size, 1, colour), plain);
        });
    }

    #[test]
    fn enlarging_interpolates() {
        let image = Image::new(&[0, 200], 2, 1, 1).unwrap();
        assert_eq!(Plane::grey(&image, (4, 1), 1).data, [0, 50, 150, 200]);
    }
}
