//! The weights that bring one row or column of pixels to another length.

use fearless_simd::{prelude::*, u8x16, u8x32, u16x16};

/// For each output position, the first input and `taps` weights that sum to 256.
pub struct Filter {
    pub firsts: Vec<usize>,
    pub weights: Vec<u16>,
    pub taps: usize,
}

impl Filter {
    pub fn new(from: usize, to: usize) -> Self {
        let step = from as f64 / to as f64;
        let width = step.max(1.0);
        let taps =
            (if from.is_multiple_of(to) { from / to } else { width.ceil() as usize + 1 }).min(from);
        let (mut firsts, mut weights) = (Vec::with_capacity(to), Vec::with_capacity(to * taps));
        for out in 0..to {
            let low = ((out as f64 + 0.5) * step - 0.5 * width).clamp(0.0, from as f64 - width);
            let first = ((low + 1e-9) as usize).min(from - taps);
            // Rounding the running sum keeps the total exact.
            let mut before = 0;
            weights.extend((1..=taps).map(|tap| {
                let sum = ((((first + tap) as f64 - low) / width).min(1.0) * 256.0 + 0.5) as u16;
                sum - std::mem::replace(&mut before, sum)
            }));
            firsts.push(first);
        }
        Self { firsts, weights, taps }
    }

    /// Filters a row of 16-bit samples. A pixel's channels go through one 64-bit multiplication,
    /// and come out in the high byte of each quarter.
    #[inline(always)]
    pub fn apply(&self, row: &[[u8; 2]], channels: usize, out: &mut [u64]) {
        for ((out, &first), weights) in
            out.iter_mut().zip(&self.firsts).zip(self.weights.chunks_exact(self.taps))
        {
            let pixels = row[first * channels..].windows(4).step_by(channels);
            *out = pixels.zip(weights).fold(0x0080_0080_0080_0080, |sum, (pixel, &weight)| {
                let bytes = pixel.as_flattened().try_into().expect("eight bytes");
                sum + u64::from_le_bytes(bytes) * u64::from(weight)
            });
        }
    }
}

/// Outputs at a time.
pub const BLOCK: usize = 16;

/// A filter as byte shuffles, which is several times faster. It needs the first inputs of any eight
/// outputs to lie within sixteen bytes, so it halves a picture at most.
pub struct Shuffles {
    /// For each block: where its halves' inputs begin, and each output's place there, twice over.
    blocks: Vec<([usize; 2], [u8; 2 * BLOCK])>,
    /// For each block and tap.
    weights: Vec<[u16; BLOCK]>,
    taps: usize,
}

impl Shuffles {
    pub fn new(Filter { firsts, weights: plain, taps }: &Filter) -> Option<Self> {
        let (mut blocks, mut weights) = (Vec::new(), Vec::new());
        for from in (0..firsts.len()).step_by(BLOCK) {
            let output = |lane: usize| (from + lane).min(firsts.len() - 1);
            let place = |lane: usize| firsts[output(lane)] - firsts[output(lane / 8 * 8)];
            if place(7).max(place(15)) >= 16 {
                return None;
            }
            let places = std::array::from_fn(|byte| place(byte / 2) as u8);
            blocks.push(([0, 8].map(|lane| firsts[output(lane)]), places));
            weights.extend(
                (0..*taps).map(|tap| std::array::from_fn(|lane| plain[output(lane) * taps + tap])),
            );
        }
        Some(Self { blocks, weights, taps: *taps })
    }

    /// Filters one channel. Both rows need a [`BLOCK`] of padding.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, row: &[u8], out: &mut [u8]) {
        // Constants unroll the usual cases.
        match self.taps {
            2 => self.apply_with(simd, 2, row, out),
            3 => self.apply_with(simd, 3, row, out),
            taps => self.apply_with(simd, taps, row, out),
        }
    }

    #[inline(always)]
    fn apply_with<S: Simd>(&self, simd: S, taps: usize, row: &[u8], out: &mut [u8]) {
        let blocks = self.blocks.iter().zip(self.weights.chunks_exact(taps));
        for (((firsts, places), weights), out) in blocks.zip(out.as_chunks_mut().0) {
            let (places, mut sum) = (u8x32::load_array_ref(simd, places), u16x16::splat(simd, 128));
            let (low, high) = (&row[firsts[0]..][..15 + taps], &row[firsts[1]..][..15 + taps]);
            for (tap, weights) in weights.iter().enumerate() {
                let low = u8x16::from_slice(simd, &low[tap..][..16]);
                let high = u8x16::from_slice(simd, &high[tap..][..16]);
                let doubled: u16x16<S> =
                    low.combine(high).swizzle_dyn_within_blocks(places).bitcast();
                sum += (doubled & 255) * u16x16::load_array_ref(simd, weights);
            }
            let (low, high) = (sum >> 8).split();
            low.relaxed_narrow(high).store_array(out);
        }
    }
}
