//! Pictures in an opponent colour space (YCoCg), one word a pixel, for sampling and pyramids.

use super::image::grey;
use super::resize::resized;
use super::{Image, Source};
use crate::geometry::Point;
use fearless_simd::{Level, dispatch};

/// Colour differences are stored halved, to fit a byte.
pub const CHROMA_GAIN: i16 = 2;
const NEUTRAL: u32 = 0x0080_8000;

/// Brightness in the lowest byte, then red against blue, then green against both.
#[inline(always)]
fn pack(red: u8, green: u8, blue: u8) -> u32 {
    let (r, g, b) = (i32::from(red), i32::from(green), i32::from(blue));
    // Division rounds towards zero, so swapping red and blue only changes the sign.
    let (orange, green_part) = ((r - b) / 2 + 128, (2 * g - r - b) / 4 + 128);
    u32::from(grey(red, green, blue)) | (orange as u32) << 8 | (green_part as u32) << 16
}

/// A pixel's three channels, scaled so that equal steps matter about equally.
#[inline(always)]
pub fn unpack(pixel: u32) -> [f32; 3] {
    let channel = |index: u32| (pixel >> (8 * index) & 255) as i32 as f32;
    [channel(0), channel(1) * f32::from(CHROMA_GAIN), channel(2) * f32::from(CHROMA_GAIN)]
}

#[derive(Clone)]
pub struct ColourPlane {
    pub pixels: Vec<u32>,
    pub width: usize,
    pub height: usize,
    is_grey: bool,
}

impl ColourPlane {
    /// The photo at `size`. The result is exactly the same for RGB and BGR.
    pub fn new(image: &Image, size: (usize, usize), threads: usize) -> Self {
        let mut pixels = resized(image, size, threads, pack);
        let is_grey =
            pixels.chunks(256).all(|run| run.iter().fold(0, |any, p| any | (p ^ NEUTRAL)) < 256);
        let orange = |pixel: &u32| i64::from(pixel >> 8 & 255) - 128;
        // The first pixel with a clear tint decides which way round red and blue are.
        let tinted = |least: i64| pixels.iter().map(orange).find(|o| o.abs() >= least);
        if !is_grey && tinted(4).or_else(|| tinted(1)).is_some_and(|o| o < 0) {
            dispatch!(Level::new(), _simd => for pixel in &mut pixels {
                *pixel = (*pixel ^ 0xFF00) + 0x100;
            });
        }
        Self { pixels, width: size.0, height: size.1, is_grey }
    }

    /// Means of two by two pixels. An odd last row or column is left out.
    pub fn halved(&self) -> Self {
        let (width, height) = (self.width / 2, self.height / 2);
        let mut pixels = vec![0; width * height];
        dispatch!(Level::new(), _simd => {
            for (out, rows) in pixels.chunks_exact_mut(width).zip(self.pixels.chunks_exact(2 * self.width)) {
                let (upper, lower) = rows.split_at(self.width);
                for ((out, &[a, b]), &[c, d]) in out.iter_mut().zip(upper.as_chunks().0).zip(lower.as_chunks().0) {
                    let mean = |mask: u32, half: u32| ((a & mask) + (b & mask) + (c & mask) + (d & mask) + half) >> 2 & mask;
                    *out = mean(0xFF_00FF, 0x02_0002) | mean(0xFF00, 0x200);
                }
            }
        });
        Self { pixels, width, height, is_grey: self.is_grey }
    }

    /// The colour of the pixel nearest to `p`.
    #[inline(always)]
    pub fn nearest(&self, p: Point) -> [f32; 3] {
        let index =
            |value: f64, size: usize| ((value + 0.5) as i32).clamp(0, size as i32 - 1) as usize;
        unpack(self.pixels[index(p.y, self.height) * self.width + index(p.x, self.width)])
    }
}

impl Source for ColourPlane {
    fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    fn gains(&self) -> &[i16] {
        if self.is_grey { &[1] } else { &[1, CHROMA_GAIN, CHROMA_GAIN] }
    }

    #[inline(always)]
    fn read_row(&self, channel: usize, y: usize, out: &mut [u8]) {
        for (out, pixel) in out.iter_mut().zip(&self.pixels[y * self.width..]) {
            *out = (pixel >> (8 * channel)) as u8;
        }
    }
}
