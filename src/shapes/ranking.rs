//! Ranks candidates in two rounds, each a weighted sum of cues.
//!
//! The first round screens the closed chains. The best are moved onto the edges, measured again
//! and set against each other for the second, whose sum is the log odds of the score.

use super::candidates::candidates;
use super::closings::Candidate;
use super::cues::{self, Cues};
use super::footprint::Footprint;
use super::pyramid::Pyramid;
use super::{context, sides};
use crate::convex::Stats;
use crate::geometry::{Grid, Polygon};
use crate::parallel;
use crate::raster::Image;

/// Each side of a polygon that was asked for by its sides needs this much edge.
const MIN_SIDE_SUPPORT: f64 = 0.3;
/// Log odds by which a shape is clearly better than a variant of it.
const CLEAR_LEAD: f32 = 4.0;
/// How many shapes reach the second round, in a picture of the usual working size.
const SHORTLIST: f64 = 300.0;
/// Candidates that differ by less than this share of their area are variants.
const SIMILAR: f32 = 0.15;

/// For each round, a weight for each of its [`cue_names`] and then the bias.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject), pyo3(from_item_all))]
pub struct Weights {
    pub screening: Vec<f32>,
    pub scoring: Vec<f32>,
}

pub fn cue_names() -> [(&'static str, Vec<&'static str>); 2] {
    let scoring = [&cues::NAMES[..], &["support", "variants"], &context::NAMES].concat();
    [("screening", cues::NAMES.to_vec()), ("scoring", scoring)]
}

fn weighted(weights: &[f32], cues: &[f32]) -> f32 {
    weights.iter().zip(cues).map(|(weight, cue)| weight * cue).sum::<f32>()
        + weights.last().unwrap_or(&0.0)
}

pub struct Ranked {
    pub candidate: Candidate,
    /// Log odds.
    pub merit: f32,
    pub cues: Cues,
    /// All that the second round weighs; empty before it.
    evidence: Vec<f32>,
}

impl Ranked {
    fn new(pyramid: &Pyramid, candidate: Candidate, weights: &Weights) -> Self {
        let cues = cues::measure(pyramid, &candidate);
        Self {
            candidate,
            merit: weighted(&weights.screening, &cues.values),
            cues,
            evidence: Vec::new(),
        }
    }

    pub fn polygon(&self) -> &Polygon {
        &self.candidate.polygon
    }

    pub fn score(&self) -> f64 {
        1.0 / (1.0 + (-f64::from(self.merit)).exp())
    }

    /// The shape as a polygon of `count` sides, if it is one, judged again as that.
    fn with_sides(mut self, pyramid: &Pyramid, count: usize, weights: &Weights) -> Option<Self> {
        let (fitted, overlap) = sides::with_sides(self.polygon(), count)?;
        let refined = pyramid.view(self.candidate.level).refine(&fitted, false)?;
        // A coarse level sees any curve as a polygon, and a chord may cut a corner off another.
        let curved = (0.3 / count as f64).min(0.06);
        if refined.polygon.vertices().len() != count
            || refined.bow > curved
            || refined.least_support < MIN_SIDE_SUPPORT
        {
            return None;
        }
        self.candidate.polygon = refined.polygon;
        let again = Self::new(pyramid, self.candidate, weights);
        let change = again.merit - weighted(&weights.screening, &self.cues.values);
        let misfit = (0.98 - overlap as f32).max(0.0);
        Some(Self { merit: self.merit + 0.7 * change - 30.0 * misfit, ..again })
    }
}

/// Those of the `ranked` shapes that are polygons of `count` sides, as such, best first.
pub fn with_sides(
    pyramid: &Pyramid,
    ranked: Vec<Ranked>,
    count: usize,
    weights: &Weights,
) -> Vec<Ranked> {
    // A poor variant of a clear shape does not get to decide how many sides that has.
    let leaders: Vec<(Footprint, f32)> =
        ranked.iter().take(64).map(|r| (Footprint::new(r.polygon()), r.merit)).collect();
    let is_poor_variant = |shape: &Ranked| {
        let own = Footprint::new(shape.polygon());
        leaders.iter().any(|(leader, merit)| {
            *merit > shape.merit + CLEAR_LEAD && leader.difference(&own) < 0.2
        })
    };
    let fit = |shape: Ranked| {
        if is_poor_variant(&shape) { None } else { shape.with_sides(pyramid, count, weights) }
    };
    let mut fitted: Vec<Ranked> = ranked.into_iter().filter_map(fit).collect();
    sort(&mut fitted);
    fitted
}

pub fn sort(ranked: &mut [Ranked]) {
    ranked.sort_by_cached_key(|ranked| (ranked.merit * -1e5) as i32);
}

/// The candidates of all levels for which `wanted` holds, best first.
pub fn screen(
    pyramid: &Pyramid,
    weights: &Weights,
    wanted: impl Fn(&Polygon) -> bool + Sync,
    threads: usize,
) -> (Vec<Ranked>, Stats) {
    let levels = parallel::map(threads, pyramid.levels.len(), |level| {
        let (found, stats) = candidates(&pyramid.levels[level], level);
        let found = found.into_iter().filter(|candidate| wanted(&candidate.polygon));
        (found.map(|candidate| Ranked::new(pyramid, candidate, weights)).collect::<Vec<_>>(), stats)
    });
    let (mut all, mut stats) =
        (Vec::with_capacity(levels.iter().map(|level| level.0.len()).sum()), Stats::default());
    for (found, own) in levels {
        all.extend(found);
        stats += own;
    }
    sort(&mut all);
    (all, stats)
}

/// The best of the screened candidates, snapped and scored, best first.
pub fn score(
    pyramid: &Pyramid,
    screened: &[Ranked],
    weights: &Weights,
    threads: usize,
) -> Vec<Ranked> {
    // However many good shapes a photo holds, all of them go on.
    let likely = screened.partition_point(|ranked| ranked.merit > 0.0);
    let room = (SHORTLIST * (pyramid.levels[0].pixels.len() as f64 / 3e5).max(1.0)) as usize;
    let considered = &screened[..screened.len().min(likely + 4 * room)];
    let footprints: Vec<_> =
        considered.iter().map(|ranked| Footprint::new(ranked.polygon())).collect();
    let mut shortlist = varied(&footprints, SIMILAR);
    shortlist.truncate(shortlist.partition_point(|&(index, _)| index < likely).max(room));

    let snapped = parallel::map(threads, shortlist.len(), |place| {
        let (index, variants) = shortlist[place];
        let (candidate, support) = snap(pyramid, &screened[index].candidate)?;
        let mut ranked = Ranked::new(pyramid, candidate, weights);
        ranked.evidence.reserve(weights.scoring.len());
        ranked
            .evidence
            .extend(ranked.cues.values.into_iter().chain([support as f32, (variants as f32).ln()]));
        Some(ranked)
    });
    let mut snapped: Vec<Ranked> = snapped.into_iter().flatten().collect();
    sort(&mut snapped);
    let mut footprints: Vec<_> =
        snapped.iter().map(|ranked| Footprint::new(ranked.polygon())).collect();
    let distinct = varied(&footprints, CLOSE);
    for (place, &(index, _)) in distinct.iter().enumerate() {
        snapped.swap(place, index);
        footprints.swap(place, index);
    }
    snapped.truncate(distinct.len());

    let contexts = context::measure(&snapped, &footprints[..distinct.len()]);
    for (ranked, context) in snapped.iter_mut().zip(contexts) {
        ranked.evidence.extend(context);
        ranked.merit = weighted(&weights.scoring, &ranked.evidence);
    }
    sort(&mut snapped);
    snapped
}

/// Outlines that differ by less than this share of their area have snapped to the same edges.
const CLOSE: f32 = 0.05;
/// This many of the very best keep their close variants, for the second round to choose among.
const FAVOURED: usize = 12;

/// The indices of the shapes that differ by `least` from every better one taken, and how many
/// variants each stands for.
fn varied(footprints: &[Footprint], least: f32) -> Vec<(usize, u32)> {
    let grid = Grid::of_points(footprints.iter().map(|footprint| footprint.centre), 8.0);
    let (mut free, mut taken) = (vec![true; footprints.len()], Vec::new());
    for (index, footprint) in footprints.iter().enumerate() {
        if std::mem::take(&mut free[index]) {
            let (least, mut variants) = (if taken.len() < FAVOURED { CLOSE } else { least }, 1);
            grid.near(footprint.centre, f64::from(least) * footprint.radius(), |other| {
                let same = free[other] && footprint.difference(&footprints[other]) < least;
                free[other] &= !same;
                variants += u32::from(same);
            });
            taken.push((index, variants));
        }
    }
    taken
}

/// The candidate moved onto the edges at a level that suits its size, and their support for it.
fn snap(pyramid: &Pyramid, candidate: &Candidate) -> Option<(Candidate, f64)> {
    let radius = 2.0 * candidate.polygon.area() / candidate.polygon.perimeter();
    let (level, pixel) = (pyramid.edge_level(radius), f64::from(1 << candidate.level));
    let mut polygon =
        sides::sharpened(candidate.polygon.clone().simplified(0.75 * pixel), 1.2 * pixel);
    for coarser in (level + 1..candidate.level).rev() {
        polygon = pyramid.view(coarser).refine(&polygon, true)?.polygon;
    }
    let refined = pyramid.view(level).refine(&polygon, true)?;
    Some((
        Candidate {
            polygon: refined.polygon,
            level,
            segments: candidate.segments.clone(),
            ..*candidate
        },
        refined.support,
    ))
}

/// The outlines and cues that one of the two rounds sees, for fitting the weights.
pub fn training_examples(
    image: &Image,
    weights: &Weights,
    second_round: bool,
) -> Vec<(Polygon, Vec<f32>)> {
    let pyramid = Pyramid::new(image, None, 1);
    let (mut ranked, _) = screen(&pyramid, weights, |_| true, 1);
    if second_round {
        ranked = score(&pyramid, &ranked, weights, 1);
    }
    let example = |ranked: Ranked| {
        let outline = ranked.polygon().map(|p| p.rescaled(pyramid.to_photo))?;
        Some((outline, if second_round { ranked.evidence } else { ranked.cues.values.to_vec() }))
    };
    ranked.into_iter().filter_map(example).collect()
}
