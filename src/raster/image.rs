//! Borrowed photos and owned planes.

use super::Source;

/// A photo of 8-bit pixels without row padding: grey, or three colours with red and blue in either
/// order and perhaps an unused fourth byte.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub(crate) data: &'a [u8],
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) channels: usize,
}

impl<'a> Image<'a> {
    /// Coordinates of edge pixels are packed into 24 bits.
    pub const MAX_SIDE: usize = 1 << 23;

    /// `None` unless `data` holds exactly `width` by `height` pixels of 1, 3 or 4 bytes.
    pub fn new(data: &'a [u8], width: usize, height: usize, channels: usize) -> Option<Self> {
        let sides = [width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side));
        (sides && matches!(channels, 1 | 3 | 4) && data.len() == width * height * channels)
            .then_some(Self { data, width, height, channels })
    }

    #[inline(always)]
    pub(crate) fn row(&self, y: usize) -> &'a [u8] {
        let bytes = self.width * self.channels;
        &self.data[y * bytes..][..bytes]
    }
}

/// Brightness that treats red and blue alike, so that RGB and BGR agree.
#[inline(always)]
pub(crate) fn grey(red: u8, green: u8, blue: u8) -> u8 {
    ((u16::from(red) + 2 * u16::from(green) + u16::from(blue) + 2) >> 2) as u8
}

#[inline(always)]
fn grey_row<const CHANNELS: usize>(pixels: &[u8], out: &mut [u8]) {
    for (out, pixel) in out.iter_mut().zip(pixels.as_chunks::<CHANNELS>().0) {
        *out = grey(pixel[0], pixel[1], pixel[2]);
    }
}

impl Source for Image<'_> {
    fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    fn gains(&self) -> &[i16] {
        &[1]
    }

    #[inline(always)]
    fn read_row(&self, _channel: usize, y: usize, out: &mut [u8]) {
        match self.channels {
            1 => out.copy_from_slice(self.row(y)),
            3 => grey_row::<3>(self.row(y), out),
            _ => grey_row::<4>(self.row(y), out),
        }
    }
}

/// One channel of a picture.
#[derive(Clone)]
pub struct Plane {
    pub data: Vec<u8>,
    pub width: usize,
    pub height: usize,
}

impl Plane {
    pub fn image(&self) -> Image<'_> {
        Image { data: &self.data, width: self.width, height: self.height, channels: 1 }
    }
}
