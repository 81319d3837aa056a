//! Burns' line-support regions along chains of edge pixels.
//!
//! A region is a run of pixels whose gradients fall in one of eight buckets. There are two sets of
//! buckets, half a bucket apart, and each pixel votes for the longer of its two regions.

use super::chains::Chains;
use fearless_simd::{prelude::*, u32x8};
use std::hint::select_unpredictable;

/// Buffers that are kept from call to call, and may be longer than what they hold.
#[derive(Default)]
pub struct Regions {
    /// The pixels where a region begins: the index, and below it a bit for each set of buckets.
    borders: Vec<u32>,
    /// For each border, the first pixel of the two regions that follow it.
    firsts: Vec<[u32; 2]>,
    cuts: Vec<u32>,
}

/// The first `count` entries, with whatever they held before.
#[inline(always)]
pub fn room<T: Clone + Default>(buffer: &mut Vec<T>, count: usize) -> &mut [T] {
    if buffer.len() < count {
        buffer.resize(count, T::default());
    }
    &mut buffer[..count]
}

impl Regions {
    /// Where the regions that won end, last first.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, chains: &Chains) -> &[u32] {
        let borders = self.find_borders(simd, chains);
        let cuts = self.vote(borders);
        &self.cuts[..cuts]
    }

    /// Fills `borders`, the end of all chains included, and returns their number.
    #[inline(always)]
    fn find_borders<S: Simd>(&mut self, simd: S, chains: &Chains) -> usize {
        let (edgels, pixels) = (&chains.edgels[..], chains.edgels.len());
        let borders = room(&mut self.borders, pixels + 8);
        let pairs = edgels.iter().zip(edgels.iter().skip(1));
        for (i, ((before, edgel), border)) in pairs.zip(&mut borders[1..]).enumerate() {
            let (a, b) = (u32::from(before.pixel().sector()), u32::from(edgel.pixel().sector()));
            let begins =
                u32::from((a ^ b) & 14 != 0) | u32::from(((a + 1) ^ (b + 1)) & 14 != 0) << 1;
            *border = (i as u32 + 1) << 2 | begins;
        }
        borders[pixels..].fill(0);
        for &end in [0].iter().chain(&chains.ends) {
            borders[end] = (end as u32) << 2 | 3;
        }
        let mut count = 0;
        for first in (0..pixels + 1).step_by(8) {
            let all = u32x8::from_slice(simd, &borders[first..][..8]);
            let begins = (all & 3).simd_ne(0);
            all.compress(begins).store_slice(&mut borders[count..][..8]);
            count += begins.to_bitmask().count_ones() as usize;
        }
        count
    }

    /// Fills `cuts` from `count` borders, and returns their number. No branch depends on the picture.
    #[inline(always)]
    fn vote(&mut self, count: usize) -> usize {
        let borders = &self.borders[..count];
        let pick = |border: u32, known: [u32; 2]| {
            [0, 1].map(|set| select_unpredictable(border >> set & 1 != 0, border >> 2, known[set]))
        };
        let (firsts, mut first) = (room(&mut self.firsts, count - 1), [0; 2]);
        for (&border, firsts) in borders.iter().zip(&mut *firsts) {
            first = pick(border, first);
            *firsts = first;
        }
        let cuts = room(&mut self.cuts, count);
        let (mut end, mut after, mut found) = ([0; 2], u32::MAX, 0);
        for (&border, first) in borders[1..].iter().zip(&*firsts).rev() {
            end = pick(border, end);
            let second_wins = end[1] - first[1] >= end[0] - first[0];
            let region = select_unpredictable(second_wins, 2 * first[1] + 1, 2 * first[0]);
            cuts[found] = border >> 2;
            found += usize::from(region != after);
            after = region;
        }
        found
    }
}
