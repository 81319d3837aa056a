//! Follows links into chains of edge pixels, and joins the chains that cross between bands.

use super::links::{END, Links, MARGIN, STEPS};
use crate::bits::set_bits;
use crate::raster::{EdgeMap, EdgePixel};
use std::ops::Range;

/// An edge pixel in a chain: 24 bits of y, 24 of x and the [`EdgePixel`]. It sorts in reading order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edgel(u64);

impl Edgel {
    #[inline(always)]
    const fn packed(x: isize, y: isize) -> u64 {
        (((y as i64) << 40) + ((x as i64) << 16)) as u64
    }

    #[inline(always)]
    pub fn x(self) -> i32 {
        (self.0 >> 16) as i32 & 0xFF_FFFF
    }

    #[inline(always)]
    pub fn y(self) -> i32 {
        (self.0 >> 40) as i32
    }

    #[inline(always)]
    pub fn pixel(self) -> EdgePixel {
        EdgePixel(self.0 as u16)
    }
}

/// Chains, end to end in one list.
#[derive(Default)]
pub struct Chains {
    pub edgels: Vec<Edgel>,
    /// Where each chain ends.
    pub ends: Vec<usize>,
}

impl Chains {
    pub fn clear(&mut self) {
        self.edgels.clear();
        self.ends.clear();
    }

    fn span(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
    }

    fn open_from(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Ends the chain being built, or drops it if it is short. A loop, whose last edgel repeats
    /// its first, is opened at a corner, wherever its tracing began.
    fn finish(&mut self, min_edgels: usize) {
        let from = self.open_from();
        if self.edgels.len() > from + 1 && self.edgels.last() == Some(&self.edgels[from]) {
            self.edgels.pop();
            let chain = &mut self.edgels[from..];
            let top = *chain.iter().min().expect("a loop has pixels");
            let far =
                |e: Edgel| i64::from(e.x() - top.x()).pow(2) + i64::from(e.y() - top.y()).pow(2);
            let corner = (0..chain.len()).max_by_key(|&i| (far(chain[i]), chain[i]));
            chain.rotate_left(corner.unwrap_or(0));
        }
        if self.edgels.len() - from >= min_edgels {
            self.ends.push(self.edgels.len());
        } else {
            self.edgels.truncate(from);
        }
    }
}

/// The pieces of chain in one band that go on in another. A piece that leaves the band ends with
/// the first edgel of the next piece.
#[derive(Default)]
pub struct Pieces {
    /// Those that begin a chain.
    heads: Chains,
    /// Those that enter from another band.
    sequels: Chains,
}

/// Traces the band of `rows` into `whole` chains of at least `min_edgels`, and pieces.
pub fn trace(
    map: &EdgeMap,
    links: &mut Links,
    rows: Range<usize>,
    min_edgels: usize,
    whole: &mut Chains,
) -> Pieces {
    let (stride, row_words) = (map.stride, map.stride / 64);
    let moves = STEPS.map(|(dx, dy)| (dy * stride as isize + dx, Edgel::packed(dx, dy)));
    // Uses up the links that it follows.
    let follow = |mut at: usize, next: &mut [u8], out: &mut Vec<Edgel>| {
        let pixels = &map.pixels[..next.len()];
        let (x, row) = (at as u32 % stride as u32, at as u32 / stride as u32);
        let mut place = Edgel::packed(x as isize, (rows.start + row as usize - MARGIN) as isize);
        loop {
            out.push(Edgel(place | u64::from(pixels[at])));
            let Some(&(jump, shift)) =
                moves.get(usize::from(std::mem::replace(&mut next[at], END)))
            else {
                return;
            };
            (at, place) = (at.wrapping_add_signed(jump), place.wrapping_add(shift));
        }
    };

    let mut pieces = Pieces::default();
    for (row, inwards) in [(MARGIN, 1), (MARGIN + rows.len() - 1, -1)] {
        let words = row * row_words..(row + 1) * row_words;
        for (mask, _) in links.arriving.iter().zip(STEPS).filter(|(_, step)| step.1 == inwards) {
            for word in words.clone() {
                for bit in set_bits(mask[word]) {
                    follow(word * 64 + bit, &mut links.next, &mut pieces.sequels.edgels);
                    pieces.sequels.finish(1);
                }
            }
        }
    }
    let mut words = MARGIN * row_words..(MARGIN + rows.len()) * row_words;
    for start in links.path_starts(words.clone()) {
        follow(start as usize, &mut links.next, &mut whole.edgels);
        if whole.edgels.last().is_some_and(|last| rows.contains(&(last.y() as usize))) {
            whole.finish(min_edgels);
        } else {
            pieces.heads.edgels.extend(whole.edgels.drain(whole.open_from()..));
            pieces.heads.finish(1);
        }
    }
    // Whatever is long and still linked lies on a loop.
    while let Some(start) = links.first_linked(words.clone()) {
        follow(start, &mut links.next, &mut whole.edgels);
        whole.finish(min_edgels);
        words.start = start / 64;
    }
    pieces
}

/// The pieces of all bands, ready to be joined.
pub struct Seams {
    bands: Vec<Pieces>,
    band_rows: usize,
    /// For each band, its sequels' first edgels in order, with their indices.
    entries: Vec<Vec<(Edgel, usize)>>,
}

impl Seams {
    pub fn new(bands: Vec<Pieces>, band_rows: usize) -> Self {
        let entries_of = |Pieces { sequels, .. }: &Pieces| {
            let mut entries: Vec<_> = (0..sequels.ends.len())
                .map(|i| (sequels.edgels[sequels.span(i).start], i))
                .collect();
            entries.sort_unstable();
            entries
        };
        Self { entries: bands.iter().map(entries_of).collect(), bands, band_rows }
    }

    /// The band and index of the sequel to a piece of `band` that ends with `last`.
    fn sequel(&self, band: usize, last: Edgel) -> Option<(usize, usize)> {
        let other = Some(last.y() as usize / self.band_rows).filter(|&other| other != band)?;
        let entries = &self.entries[other];
        Some((other, entries[entries.binary_search_by_key(&last, |entry| entry.0).ok()?].1))
    }

    /// Joins the chains that begin in `band`. `passed` is told each sequel that they use.
    pub fn join_paths(
        &self,
        band: usize,
        min_edgels: usize,
        out: &mut Chains,
        mut passed: impl FnMut((usize, usize)),
    ) {
        let heads = &self.bands[band].heads;
        for head in 0..heads.ends.len() {
            out.edgels.extend_from_slice(&heads.edgels[heads.span(head)]);
            self.extend(band, out, |sequel| {
                passed(sequel);
                true
            });
            out.finish(min_edgels);
        }
    }

    /// Joins the sequels that no path has `passed`: they lie on loops.
    pub fn join_loops(
        &self,
        passed: impl Iterator<Item = (usize, usize)>,
        min_edgels: usize,
        out: &mut Chains,
    ) {
        let mut used: Vec<Vec<bool>> = self.entries.iter().map(|e| vec![false; e.len()]).collect();
        passed.for_each(|(band, index)| used[band][index] = true);
        for (band, Pieces { sequels, .. }) in self.bands.iter().enumerate() {
            for index in 0..sequels.ends.len() {
                if !std::mem::replace(&mut used[band][index], true) {
                    out.edgels.extend_from_slice(&sequels.edgels[sequels.span(index)]);
                    self.extend(band, out, |(band, index)| {
                        !std::mem::replace(&mut used[band][index], true)
                    });
                    out.finish(min_edgels);
                }
            }
        }
    }

    fn extend(
        &self,
        mut band: usize,
        out: &mut Chains,
        mut take: impl FnMut((usize, usize)) -> bool,
    ) {
        while let Some(sequel) = out.edgels.last().and_then(|&last| self.sequel(band, last))
            && take(sequel)
        {
            band = sequel.0;
            let sequels = &self.bands[band].sequels;
            out.edgels.extend_from_slice(&sequels.edgels[sequels.span(sequel.1)][1..]);
        }
    }
}
