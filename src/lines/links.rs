//! Links each edge pixel to the next one along its edge.
//!
//! No pixel has two links in or out, so the links form paths and loops that do not depend on the
//! order of tracing. Masks of one bit a pixel then tell where the long ones begin.

use crate::raster::{EdgeMap, NOT_EDGE};
use fearless_simd::{Level, dispatch, mask8x64, prelude::*, u8x16, u8x64, u64x8};
use std::ops::Range;

/// The steps to the eight neighbours. Those that share a side come first, and are preferred.
pub const STEPS: [(isize, isize); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
/// The link of a pixel that has none.
pub const END: u8 = 8;
/// Rows of the edge map above and below a band: enough to decide every link that crosses a seam.
pub const MARGIN: usize = 4;
/// By how many sectors the gradient may turn from one pixel to the next.
const MAX_TURN: u8 = 2;
/// Words that keep a shifted vector load inside a mask.
const SLACK: usize = 16;

/// For each step and sector: the step's rank times 8 plus its index, or 255 if it leads off the edge.
const RANKS: [[u8; 16]; 8] = {
    let mut ranks = [[255; 16]; 8];
    let mut index = 0;
    while index < 128 {
        let (step, sector) = (index / 16, index % 16);
        // In 32nds of a turn. The edge runs a quarter turn on from the gradient.
        let heading = step % 4 * 8 + step / 4 * 4;
        let apart = (2 * sector + 9 + 32 - heading) % 32;
        let apart = if apart > 16 { 32 - apart } else { apart };
        if apart <= 5 {
            ranks[step][sector] = ((apart + step / 4 * 8) * 8 + step) as u8;
        }
        index += 1;
    }
    ranks
};

/// The links of one band. Positions are those of the edge map.
#[derive(Default)]
pub struct Links {
    /// An index into [`STEPS`] or [`END`]; always `END` outside the band's own rows.
    pub next: Vec<u8>,
    /// For each step, the pixels that take it.
    pub taking: [Vec<u64>; 8],
    /// The pixels that a link leads to.
    pub entered: Vec<u64>,
    /// The pixels from which enough links follow, or whose path leaves the band.
    pub long: Vec<u64>,
    spare: [Vec<u64>; 8],
}

impl Links {
    /// Links the pixels of `map`, and marks those that are followed by `min_links` more.
    pub fn fill(&mut self, level: Level, map: &EdgeMap, min_links: usize) {
        let words = map.sectors.len() / 64;
        self.next.resize(map.sectors.len(), END);
        for mask in
            self.taking.iter_mut().chain(&mut self.spare).chain([&mut self.entered, &mut self.long])
        {
            mask.resize(words + SLACK, 0);
        }
        let row = map.stride / 64;
        let inner = |margin: usize| margin * row..words - margin * row;
        dispatch!(level, simd => {
            self.choose(simd, map, inner(2));
            self.settle_rivals(simd, row, inner(3));
            self.measure(simd, row, inner(MARGIN), min_links);
        });
    }

    /// Each pixel chooses its best neighbour ahead that has a like gradient.
    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, map: &EdgeMap, words: Range<usize>) {
        let none = u8x64::splat(simd, 255);
        for word in words {
            let at = word * 64;
            let own = u8x64::from_slice(simd, &map.sectors[at..at + 64]);
            let is_edge = (own & NOT_EDGE).simd_eq(0);
            let mut best = none;
            if is_edge.any_true() {
                let (sector, lowest) = (own >> 4, own - MAX_TURN * 16);
                for (ranks, (dx, dy)) in RANKS.iter().zip(STEPS) {
                    let from = at.wrapping_add_signed(dy * map.stride as isize + dx);
                    let other = u8x64::from_slice(simd, &map.sectors[from..from + 64]);
                    let alike =
                        (other - lowest).simd_le(MAX_TURN * 32) & (other & NOT_EDGE).simd_eq(0);
                    let table = u8x64::block_splat(u8x16::load_array_ref(simd, ranks));
                    best = alike.select(best.min(table.swizzle_dyn_within_blocks(sector)), best);
                }
            }
            let step = (is_edge & best.simd_lt(none)).select(best & 7, u8x64::splat(simd, END));
            step.store_slice(&mut self.next[at..at + 64]);
            for (index, taking) in self.taking.iter_mut().enumerate() {
                taking[word] = step.simd_eq(index as u8).to_bitmask();
            }
        }
    }

    /// Of the pixels that chose the same neighbour, only the first in [`STEPS`] keeps its link.
    #[inline(always)]
    fn settle_rivals<S: Simd>(&mut self, simd: S, row: usize, words: Range<usize>) {
        for word in words.clone().step_by(8) {
            let mut entered = u64x8::splat(simd, 0);
            for (index, (dx, dy)) in STEPS.into_iter().enumerate() {
                let arriving = shifted(simd, &self.taking[index], word, row, (-dx, -dy));
                (arriving & !entered).store_slice(&mut self.spare[index][word..word + 8]);
                entered |= arriving;
            }
            entered.store_slice(&mut self.entered[word..word + 8]);
        }
        for word in words.step_by(8) {
            for (index, step) in STEPS.into_iter().enumerate() {
                let won = shifted(simd, &self.spare[index], word, row, step);
                won.store_slice(&mut self.taking[index][word..word + 8]);
            }
        }
    }

    /// Each round keeps the pixels whose link leads to one that the round before kept.
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, row: usize, words: Range<usize>, min_links: usize) {
        self.long.fill(u64::MAX);
        self.spare[0].fill(u64::MAX);
        for round in 0..min_links.max(1) {
            for word in words.clone().step_by(8) {
                let mut long = u64x8::splat(simd, 0);
                for (taking, step) in self.taking.iter().zip(STEPS) {
                    long |= u64x8::from_slice(simd, &taking[word..word + 8])
                        & shifted(simd, &self.long, word, row, step);
                }
                long.store_slice(&mut self.spare[0][word..word + 8]);
            }
            self.spare[0][words.end..words.end + 8].fill(u64::MAX);
            std::mem::swap(&mut self.long, &mut self.spare[0]);
            if round == 0 {
                for word in words.clone() {
                    let next = &mut self.next[word * 64..word * 64 + 64];
                    let linked = mask8x64::from_bitmask(simd, self.long[word]);
                    linked
                        .select(u8x64::from_slice(simd, next), u8x64::splat(simd, END))
                        .store_slice(next);
                }
            }
        }
        self.next[..words.start * 64].fill(END);
        self.next[words.end * 64..].fill(END);
    }
}

/// For the 512 pixels from `word` on, the bits of their neighbours one `step` away.
#[inline(always)]
fn shifted<S: Simd>(
    simd: S,
    mask: &[u64],
    word: usize,
    row: usize,
    step: (isize, isize),
) -> u64x8<S> {
    let at = word.wrapping_add_signed(step.1 * row as isize);
    let bits = u64x8::from_slice(simd, &mask[at..at + 8]);
    match step.0 {
        0 => bits,
        1 => (bits >> 1) | (u64x8::from_slice(simd, &mask[at + 1..at + 9]) << 63),
        _ => (bits << 1) | (u64x8::from_slice(simd, &mask[at - 1..at + 7]) >> 63),
    }
}
