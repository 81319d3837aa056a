//! Numbers and colours at a fixed number of sample points, for arithmetic that vectorises.

use crate::raster::{CHROMA_GAIN, ColourPlane, Image, Source};
use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

pub const LANES: usize = 16;
pub type Floats<S> = f32x16<S>;

/// Adds in a fixed order, so that every instruction set rounds alike.
#[inline(always)]
pub fn sum<S: Simd>(values: Floats<S>) -> f32 {
    let (a, b) = values.split();
    let (a, b) = (a + b).split();
    let v = (a + b).to_array();
    (v[0] + v[2]) + (v[1] + v[3])
}

/// The base 2 logarithm of a positive number, to within 0.09.
#[inline(always)]
pub fn log2<S: Simd>(values: Floats<S>) -> Floats<S> {
    values.bitcast::<i32x16<S>>().to_float::<Floats<S>>() * (1.0 / 8_388_608.0) - 127.0
}

#[derive(Clone, Copy)]
pub struct Colours<S: Simd>(pub [Floats<S>; 3]);

impl<S: Simd> Colours<S> {
    /// The pixels nearest to the points.
    #[inline(always)]
    pub fn at(simd: S, picture: &impl Picture, x: Floats<S>, y: Floats<S>) -> Self {
        let (width, height) = picture.size();
        let column = (x + 0.5).max(0.0).min((width - 1) as f32).to_int();
        picture.fetch(simd, column, (y + 0.5).max(0.0).min((height - 1) as f32).to_int())
    }

    #[inline(always)]
    pub fn splat(simd: S, colour: [f32; 3]) -> Self {
        Self([
            Floats::splat(simd, colour[0]),
            Floats::splat(simd, colour[1]),
            Floats::splat(simd, colour[2]),
        ])
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }

    #[inline(always)]
    pub fn times(self, factor: Floats<S>) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline(always)]
    pub fn square(self) -> Floats<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> Floats<S> {
        self.square().sqrt()
    }

    #[inline(always)]
    pub fn distance(self, other: Self) -> Floats<S> {
        self.minus(other).length()
    }

    /// The sum over the sample points, times `factor`.
    #[inline(always)]
    pub fn total(self, factor: f32) -> [f32; 3] {
        [sum(self.0[0]) * factor, sum(self.0[1]) * factor, sum(self.0[2]) * factor]
    }
}

/// Pixels that can be read at scattered places.
pub trait Picture: Source {
    fn fetch<S: Simd>(&self, simd: S, column: i32x16<S>, row: i32x16<S>) -> Colours<S>;
}

impl Picture for ColourPlane {
    #[inline(always)]
    fn fetch<S: Simd>(&self, simd: S, column: i32x16<S>, row: i32x16<S>) -> Colours<S> {
        let mut pixels = [0; LANES];
        for (pixel, index) in pixels.iter_mut().zip((row * self.width as i32 + column).to_array()) {
            *pixel = self.pixels[index as u32 as usize];
        }
        let [grey, orange, green] = bytes(simd, pixels);
        let gain = f32::from(CHROMA_GAIN);
        Colours([grey, (orange - 128.0) * gain, (green - 128.0) * gain])
    }
}

impl Picture for Image<'_> {
    #[inline(always)]
    fn fetch<S: Simd>(&self, simd: S, column: i32x16<S>, row: i32x16<S>) -> Colours<S> {
        let mut pixels = [0; LANES];
        for ((pixel, x), y) in pixels.iter_mut().zip(column.to_array()).zip(row.to_array()) {
            let at = (y as usize * self.width + x as usize) * self.channels;
            *pixel = if self.channels == 1 {
                u32::from(self.data[at]) * 0x01_0101
            } else {
                let colour = &self.data[at..at + 3];
                u32::from_le_bytes([colour[0], colour[1], colour[2], 0])
            };
        }
        let [red, green, blue] = bytes(simd, pixels);
        Colours([(red + blue + green + green) * 0.25, red - blue, green - (red + blue) * 0.5])
    }
}

#[inline(always)]
fn bytes<S: Simd>(simd: S, pixels: [u32; LANES]) -> [Floats<S>; 3] {
    let pixels: i32x16<S> = u32x16::load_array(simd, pixels).bitcast();
    [(pixels & 255).to_float(), ((pixels >> 8) & 255).to_float(), (pixels >> 16).to_float()]
}
