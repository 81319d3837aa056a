//! Burns, Hanson and Riseman's straight line detector, on edges thinned to one pixel.
//!
//! The picture is read once, in bands that threads share. The lines are those that one band would
//! give, and memory follows the band, not the picture.

use super::Line;
use super::chains::{Chains, Seams, trace};
use super::fit::Fitter;
use super::links::{Links, MARGIN};
use super::regions::Regions;
use crate::parallel;
use crate::raster::{EdgeMap, GRADIENT_UNIT, Source};
use fearless_simd::Level;
use std::cell::RefCell;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject), pyo3(from_item_all))]
pub struct DetectOptions {
    /// In pixels.
    pub min_length: f64,
    /// The gradient that an edge pixel must exceed, in grey levels a pixel.
    pub min_gradient: f64,
    /// How far an edge may stray from its segment, in pixels.
    pub tolerance: f64,
}

impl Default for DetectOptions {
    fn default() -> Self {
        Self { min_length: 12.0, min_gradient: 4.0, tolerance: 1.1 }
    }
}

/// A band's buffers should stay near a core's own cache.
const BAND_PIXELS: usize = 160_000;
/// With fewer rows, too much of the work is margins and seams.
const MIN_BAND_ROWS: usize = 96;
/// Longer paths are cheaper to trace and drop than to rule out with masks.
const MAX_MASKED_LINKS: usize = 8;

#[derive(Default)]
struct Scratch {
    map: EdgeMap,
    links: Links,
    chains: Chains,
    regions: Regions,
    fitter: Fitter,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// The straight edges of a picture.
///
/// ```
/// use convexgroups::{lines::{DetectOptions, detect_segments}, raster::Image};
/// let pixels: Vec<u8> = (0..40 * 30).map(|i| if i % 40 < 20 { 30 } else { 200 }).collect();
/// let image = Image::new(&pixels, 40, 30, 1).unwrap();
/// let lines = detect_segments(&image, &DetectOptions::default(), 1);
/// assert_eq!(lines.len(), 1);
/// assert!((lines[0].segment.start.x - 19.5).abs() < 0.1);
/// ```
pub fn detect_segments(source: &impl Source, options: &DetectOptions, threads: usize) -> Vec<Line> {
    let (width, height) = source.size();
    let bands = height.div_ceil((BAND_PIXELS / width.max(64)).max(MIN_BAND_ROWS));
    detect_in_bands(Level::new(), source, options, height.div_ceil(bands), threads)
}

fn detect_in_bands(
    level: Level,
    source: &impl Source,
    options: &DetectOptions,
    band_rows: usize,
    threads: usize,
) -> Vec<Line> {
    let (width, height) = source.size();
    if width < 3 || height < 3 {
        return Vec::new();
    }
    let threshold = (options.min_gradient * GRADIENT_UNIT) as i16;
    // A diagonal needs the fewest pixels for its length.
    let min_edgels =
        ((options.min_length * std::f64::consts::FRAC_1_SQRT_2).ceil() as usize).max(3);
    let bands = height.div_ceil(band_rows);
    let lines_of = |gather: &mut dyn FnMut(&mut EdgeMap, &mut Links, &mut Chains)| {
        SCRATCH.with_borrow_mut(|Scratch { map, links, chains, regions, fitter }| {
            chains.clear();
            gather(map, links, chains);
            fitter.lines(level, chains, regions, options)
        })
    };

    let (mut lines, pieces): (Vec<_>, Vec<_>) = parallel::map(threads, bands, |band| {
        let rows = band * band_rows..height.min((band + 1) * band_rows);
        let mut pieces = Default::default();
        let lines = lines_of(&mut |map, links, chains| {
            let margin = MARGIN as isize;
            map.fill(
                level,
                source,
                rows.start as isize - margin..rows.end as isize + margin,
                threshold,
            );
            links.fill(level, map, (min_edgels - 1).min(MAX_MASKED_LINKS));
            pieces = trace(map, links, rows.clone(), min_edgels, chains);
        });
        (lines, pieces)
    })
    .into_iter()
    .unzip();

    let seams = Seams::new(pieces, band_rows);
    let (paths, passed): (Vec<_>, Vec<_>) = parallel::map(threads, bands, |band| {
        let mut passed = Vec::new();
        let lines = lines_of(&mut |_, _, chains| {
            seams.join_paths(band, min_edgels, chains, |sequel| passed.push(sequel));
        });
        (lines, passed)
    })
    .into_iter()
    .unzip();
    lines.extend(paths);
    lines.push(lines_of(&mut |_, _, chains| {
        seams.join_loops(passed.iter().flatten().copied(), min_edgels, chains);
    }));
    drop(seams);
    // Each part is freed as it is copied, which keeps the peak near the size of the result.
    let mut all = Vec::with_capacity(lines.iter().map(Vec::len).sum());
    lines.into_iter().for_each(|part| all.extend(part));
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::Image;
    use crate::testing::{blobs, for_seeds};

    #[test]
    fn bands_threads_and_instruction_sets_change_nothing() {
        for_seeds(40, |rng| {
            let (width, height) = (rng.usize(40..200), rng.usize(40..120));
            let data = blobs(rng, width, height);
            let image = Image::new(&data, width, height, 1).unwrap();
            let options = DetectOptions { min_length: 3.0 + 9.0 * rng.f64(), ..Default::default() };
            let sorted = |level, rows, threads| {
                let lines = detect_in_bands(level, &image, &options, rows, threads);
                let mut lines: Vec<String> = lines.iter().map(|line| format!("{line:?}")).collect();
                lines.sort();
                lines
            };
            let whole = sorted(Level::baseline(), height, 1);
            assert!(!whole.is_empty());
            assert_eq!(whole, sorted(Level::new(), rng.usize(1..40), 3));
        });
    }
}
