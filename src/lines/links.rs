//! Links each edge pixel to the next one along its edge.
//!
//! No pixel has two links in or out, so the links form paths and loops that do not depend on the
//! order of tracing. Masks of one bit a pixel then tell where the long ones begin.

use crate::raster::{EdgeMap, NOT_EDGE};
use fearless_simd::{Level, dispatch, i8x64, mask8x64, prelude::*, u8x16, u8x64, u16x32};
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
    /// For each step, the pixels that it leads to.
    pub arriving: [Vec<u64>; 8],
    /// The pixels that a link leads to.
    entered: Vec<u64>,
    /// The pixels from which enough links follow, or whose path leaves the band.
    long: Vec<u64>,
    /// For each step, the pixels that would take it; scratch once rivals are settled.
    chosen: [Vec<u64>; 8],
    spare: Vec<u64>,
}

impl Links {
    /// Links the pixels of `map`, and marks those that are followed by `min_links` more.
    pub fn fill(&mut self, level: Level, map: &EdgeMap, min_links: usize) {
        let words = map.sectors.len() / 64;
        self.next.resize(map.sectors.len(), END);
        let single = [&mut self.entered, &mut self.long, &mut self.spare];
        for mask in self.chosen.iter_mut().chain(&mut self.arriving).chain(single) {
            mask.resize(words, 0);
        }
        let row = map.stride / 64;
        let inner = |margin: usize| margin * row..words - margin * row;
        dispatch!(level, simd => {
            self.choose(simd, map, inner(2));
            self.settle_rivals(row, inner(3));
            self.measure(simd, row, inner(MARGIN), min_links);
        });
    }

    /// The first pixels of the long paths that begin in `words`.
    pub fn path_starts(&self, words: Range<usize>) -> Vec<u32> {
        let (mut starts, mut count) = (Vec::new(), 0);
        for (word, (long, entered)) in
            words.clone().zip(self.long[words.clone()].iter().zip(&self.entered[words]))
        {
            if starts.len() < count + 65 {
                starts.resize(2 * count + 1024, 0);
            }
            // Few words hold more than two, so the first two are taken without a branch.
            let mut bits = long & !entered;
            loop {
                for _ in 0..2 {
                    starts[count] = word as u32 * 64 + bits.trailing_zeros();
                    count += usize::from(bits != 0);
                    bits &= bits.wrapping_sub(1);
                }
                if bits == 0 {
                    break;
                }
            }
        }
        starts.truncate(count);
        starts
    }

    /// The first long pixel in `words` whose link is still there.
    pub fn first_linked(&self, words: Range<usize>) -> Option<usize> {
        dispatch!(Level::new(), simd => {
            let steps = self.next.as_chunks::<64>().0[words.clone()].iter();
            for (word, (steps, long)) in words.clone().zip(steps.zip(&self.long[words])) {
                let bits = long & u8x64::load_array_ref(simd, steps).simd_ne(END).to_bitmask();
                if bits != 0 {
                    return Some(word * 64 + bits.trailing_zeros() as usize);
                }
            }
            None
        })
    }

    /// Each pixel chooses its best neighbour ahead that has a like gradient.
    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, map: &EdgeMap, words: Range<usize>) {
        let none = u8x64::splat(simd, 255);
        let mut chosen = self.chosen.each_mut().map(|mask| &mut mask[..words.end]);
        for word in words {
            let at = word * 64;
            let own = u8x64::from_slice(simd, &map.sectors[at..at + 64]);
            let is_edge = (own & NOT_EDGE).simd_eq(0);
            let mut best = none;
            if is_edge.any_true() {
                let (sector, lift) = (own & 15, u8x64::splat(simd, 16 + MAX_TURN) - (own & 15));
                let around = &map.sectors[at - map.stride - 1..][..2 * map.stride + 66];
                for (ranks, (dx, dy)) in RANKS.iter().zip(STEPS) {
                    let from = (dy + 1) as usize * map.stride + (dx + 1) as usize;
                    let other = u8x64::from_slice(simd, &around[from..][..64]);
                    let turn: i8x64<S> = ((other + lift) & (NOT_EDGE | 15)).bitcast();
                    let unlike = turn.simd_gt(2 * MAX_TURN as i8).select(none, !none);
                    let table = u8x64::block_splat(u8x16::load_array_ref(simd, ranks));
                    best = best.min(table.swizzle_dyn_within_blocks(sector) | unlike);
                }
            }
            let step = (is_edge & best.simd_lt(none)).select(best & 7, u8x64::splat(simd, END));
            step.store_slice(&mut self.next[at..at + 64]);
            // Four masks of the step's bits cost less than one for each step.
            let bits: u16x32<S> = step.bitcast();
            let mut planes = [0; 4];
            for (bit, plane) in planes.iter_mut().enumerate() {
                *plane = (bits << (7 - bit as u32)).bitcast::<i8x64<S>>().simd_lt(0).to_bitmask();
            }
            for (index, chosen) in chosen.iter_mut().enumerate() {
                let like =
                    |bit: usize| if index >> bit & 1 == 1 { planes[bit] } else { !planes[bit] };
                chosen[word] = like(0) & like(1) & like(2) & like(3);
            }
        }
    }

    /// Of the pixels that chose the same neighbour, only the first in [`STEPS`] keeps its link.
    #[inline(always)]
    fn settle_rivals(&mut self, row: usize, words: Range<usize>) {
        let entered = &mut self.entered[words.clone()];
        entered.fill(0);
        for ((chosen, arriving), (dx, dy)) in self.chosen.iter().zip(&mut self.arriving).zip(STEPS)
        {
            let first = words.start.wrapping_add_signed(-dy * row as isize) - usize::from(dx > 0);
            let shift = (-dx & 63) as u32;
            let sources = chosen[first..].iter().zip(&chosen[first + 1..]);
            for ((arriving, entered), (low, high)) in
                arriving[words.clone()].iter_mut().zip(&mut *entered).zip(sources)
            {
                *arriving = (low >> shift | high << 1 << (63 - shift)) & !*entered;
                *entered |= *arriving;
            }
        }
    }

    /// Each round keeps the pixels whose link leads to one that the round before kept.
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, row: usize, words: Range<usize>, min_links: usize) {
        self.long.fill(u64::MAX);
        self.spare.fill(u64::MAX);
        self.step_back(row, words.clone());
        self.chosen[2][words.clone()].copy_from_slice(&self.long[words.clone()]);
        for _ in 1..min_links {
            self.step_back(row, words.clone());
        }
        // Last, so that tracing finds the links in the cache.
        for word in words.clone() {
            let next = &mut self.next[word * 64..word * 64 + 64];
            let linked = mask8x64::from_bitmask(simd, self.chosen[2][word]);
            linked.select(u8x64::from_slice(simd, next), u8x64::splat(simd, END)).store_slice(next);
        }
        self.next[..words.start * 64].fill(END);
        self.next[words.end * 64..].fill(END);
    }

    /// Moves each bit of `long` back along the link that leads to it: up or down first, then aside.
    #[inline(always)]
    fn step_back(&mut self, row: usize, Range { start, end }: Range<usize>) {
        let count = end - start;
        let [rightwards, leftwards, ..] = &mut self.chosen;
        let long = &self.long[start - row..];
        let (above, here, below) =
            (&long[..count], &long[row..][..count], &long[2 * row..][..count]);
        let arriving = |step: usize| {
            &self.arriving[step][start.wrapping_add_signed(STEPS[step].1 * row as isize)..][..count]
        };
        for (out, [up, level, down]) in
            [(&mut *rightwards, [7, 0, 4]), (&mut *leftwards, [6, 2, 5])]
        {
            let (out, up, level, down) =
                (&mut out[start..][..count], arriving(up), arriving(level), arriving(down));
            for i in 0..count {
                out[i] = up[i] & above[i] | level[i] & here[i] | down[i] & below[i];
            }
        }
        let (right, left) = (&rightwards[start..][..=count], &leftwards[start - 1..][..=count]);
        let (out, up, down) = (&mut self.spare[start..][..count], arriving(3), arriving(1));
        for i in 0..count {
            let aside = right[i] >> 1 | right[i + 1] << 63 | left[i + 1] << 1 | left[i] >> 63;
            out[i] = up[i] & above[i] | aside | down[i] & below[i];
        }
        std::mem::swap(&mut self.long, &mut self.spare);
    }
}
