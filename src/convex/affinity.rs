//! The affinity of a junction, normalised over a segment's best K (Estrada and Jepson, section 4).

use super::{Graph, Junction, Link, Tolerance, oriented, usable};
use crate::bits::set_bits;
use crate::geometry::{Grid, Ray, Segment, point};
use crate::parallel;
use fearless_simd::{Level, dispatch, f64x8, prelude::*};

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject), pyo3(from_item_all))]
pub struct AffinityOptions {
    pub sigma_gap: f64,
    pub sigma_tail: f64,
    /// k_u.
    pub k_uncertainty: f64,
    /// The width of the uncertainty cone at a segment's end, in pixels.
    pub cone_width: f64,
    pub kappa: f64,
    pub k: usize,
}

impl Default for AffinityOptions {
    fn default() -> Self {
        Self {
            sigma_gap: 20.0,
            sigma_tail: 10.0,
            k_uncertainty: 15.0,
            cone_width: 1.5,
            kappa: 0.25,
            k: 20,
        }
    }
}

/// A geometric affinity below `exp(-NEGLIGIBLE)`, a hundredth of κ, counts as zero. This bounds
/// the distance at which two segments can matter to each other.
const NEGLIGIBLE: f64 = 6.0;
/// With more segment ends than this in reach, a smaller circle is tried first.
const CROWD: usize = 600;

impl AffinityOptions {
    /// Minus the logarithm of equation 2, or infinity if the junction belongs to the other ends.
    #[inline(always)]
    fn exponent(&self, a: &Ray, b: &Ray, cones: [f64; 2]) -> f64 {
        let junction = Junction::between(a, b);
        let (gap, tail) = (0.5 / self.sigma_gap.powi(2), 0.5 / self.sigma_tail.powi(2));
        let factors = |beyond: f64, length: f64, cone: f64| {
            let square = beyond * beyond + junction.offset * junction.offset;
            square * (if beyond > 0.0 { gap } else { tail })
                + (cone * (beyond + 0.5 * length)).powi(2)
        };
        let sum = factors(junction.exit - a.length, a.length, cones[0])
            + factors(-junction.entry, b.length, cones[1]);
        if (junction.exit > 0.5 * a.length) & (junction.entry < 0.5 * b.length) {
            sum
        } else {
            f64::INFINITY
        }
    }

    /// The cone's width over k_u, for each pixel from the segment's middle.
    fn cone(&self, ray: &Ray) -> f64 {
        self.cone_width / (0.5 * ray.length * self.k_uncertainty)
    }

    /// How far apart the ends of a junction with this exponent can be.
    fn reach(&self, exponent: f64) -> f64 {
        2.0 * self.sigma_gap.max(self.sigma_tail) * exponent.sqrt()
    }
}

/// The oriented segments by their starts, in columns that follow the grid's order.
struct Neighbours<'a> {
    options: &'a AffinityOptions,
    rays: &'a [Ray],
    grid: Grid,
    /// Start x and y, direction x and y, length, cone.
    columns: [Vec<f64>; 6],
}

/// Columns are read in whole vectors of this many, which spares a slow scalar tail.
const LANES: usize = 4;

impl<'a> Neighbours<'a> {
    fn new(rays: &'a [Ray], options: &'a AffinityOptions) -> Self {
        let cell = (options.reach(NEGLIGIBLE) / 2.5).min(64.0);
        let grid = Grid::of_points(rays.iter().map(|ray| ray.start), cell);
        let columns = std::array::from_fn(|column| {
            let value = |r: &Ray| {
                [r.start.x, r.start.y, r.unit.x, r.unit.y, r.length, options.cone(r)][column]
            };
            grid.entries().iter().map(|&i| value(&rays[i as usize])).chain([0.0; LANES]).collect()
        });
        Self { options, rays, grid, columns }
    }

    /// Leaves in `best` the geometric affinities and targets of up to K junctions, in no order,
    /// and returns the factor that normalises total affinities.
    fn best(&self, from: usize, best: &mut Vec<(f64, u32)>) -> f64 {
        let options = self.options;
        let end = self.rays[from].end();
        let crowd = |reach: f64| {
            let mut count = 0;
            self.grid.runs(Segment::dot(end), reach, |run| count += run.len());
            count
        };
        let full = options.reach(NEGLIGIBLE);
        let mut reach = full;
        while reach > 8.0 && crowd(reach) > CROWD {
            reach /= 2.0;
        }
        loop {
            dispatch!(Level::new(), simd => self.gather(simd, from, reach, best));
            let mut worst = NEGLIGIBLE;
            if best.len() > options.k {
                worst = best.select_nth_unstable_by_key(options.k - 1, |j| j.0.to_bits()).1.0;
                best.truncate(options.k);
            }
            if reach >= options.reach(worst) {
                break;
            }
            reach = options.reach(worst).min(2.0 * reach);
        }
        best.iter_mut().for_each(|junction| junction.0 = (-junction.0).exp());
        // Junctions out of reach have the affinity κ.
        let total = best.iter().map(|j| j.0).sum::<f64>() + options.k as f64 * options.kappa;
        1.0 / total.max(f64::MIN_POSITIVE)
    }

    /// Leaves in `found` the exponents and targets of the junctions that are not negligible.
    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, from: usize, reach: f64, found: &mut Vec<(f64, u32)>) {
        let (options, ray) = (*self.options, self.rays[from]);
        let (cone, mut exponents) = (options.cone(&ray), [0.0; 64]);
        found.clear();
        self.grid.runs(
            Segment::dot(ray.end()),
            reach,
            #[inline(always)]
            |run| {
                for first in run.clone().step_by(exponents.len()) {
                    let count = (run.end - first).min(exponents.len());
                    let padded = count.next_multiple_of(LANES);
                    let column = |c: usize| &self.columns[c][first..][..padded];
                    let (x, y, dx, dy, length, cones) =
                        (column(0), column(1), column(2), column(3), column(4), column(5));
                    let out = &mut exponents[..padded];
                    for i in 0..padded {
                        let other = Ray {
                            start: point(x[i], y[i]),
                            unit: point(dx[i], dy[i]),
                            length: length[i],
                        };
                        out[i] = options.exponent(&ray, &other, [cone, cones[i]]);
                    }
                    let mut hits = 0;
                    for (i, some) in exponents.as_chunks::<8>().0.iter().enumerate() {
                        let matters = f64x8::load_array_ref(simd, some).simd_lt(NEGLIGIBLE);
                        hits |= matters.to_bitmask() << (8 * i);
                    }
                    for i in set_bits(hits & u64::MAX >> (64 - count)) {
                        let to = self.grid.entries()[first + i];
                        if to as usize / 2 != from / 2 {
                            found.push((exponents[i], to));
                        }
                    }
                }
            },
        );
    }
}

/// For each end of each distinct segment, K normalised affinities that sum to 1, best first.
pub fn normalised_affinities(
    segments: &[Segment],
    options: &AffinityOptions,
    threads: usize,
) -> Vec<f64> {
    let rays = oriented(usable(segments));
    let neighbours = Neighbours::new(&rays, options);
    let row = |best: &mut Vec<_>, from| {
        let factor = neighbours.best(from, best);
        best.resize(options.k, (0.0, 0));
        best.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        best.iter().map(|j| (j.0 + options.kappa) * factor).collect::<Vec<_>>()
    };
    parallel::map_with(threads, rays.len(), Vec::new, row).concat()
}

/// The links whose normalised affinity is above `threshold` and that a convex outline can take.
pub fn convex_links(
    rays: Vec<Ray>,
    options: &AffinityOptions,
    threshold: f64,
    tolerance: Tolerance,
    threads: usize,
) -> Graph {
    const BATCH: usize = 64;
    let neighbours = Neighbours::new(&rays, options);
    let batches =
        parallel::map_with(threads, rays.len().div_ceil(BATCH), Vec::new, |best, batch| {
            let (mut counts, mut links) = (Vec::with_capacity(BATCH), Vec::new());
            for from in batch * BATCH..rays.len().min((batch + 1) * BATCH) {
                let (factor, first) = (neighbours.best(from, best), links.len());
                for &(geometric, to) in
                    best.iter().filter(|j| (j.0 + options.kappa) * factor > threshold)
                {
                    let (a, b) = (&rays[from], &rays[to as usize]);
                    let (turn, junction) = (a.unit.turn_to(b.unit), Junction::between(a, b));
                    if turn >= -tolerance.angle && junction.offset <= tolerance.distance {
                        links.push(Link {
                            to,
                            affinity: ((geometric + options.kappa) * factor) as f32,
                            turn,
                            junction,
                        });
                    }
                }
                links[first..].sort_unstable_by(|a, b| {
                    b.affinity.total_cmp(&a.affinity).then(a.to.cmp(&b.to))
                });
                counts.push((links.len() - first) as u32);
            }
            (counts, links)
        });
    let (mut firsts, mut links) = (vec![0], Vec::new());
    for (counts, batch) in batches {
        counts.into_iter().for_each(|count| firsts.push(firsts[firsts.len() - 1] + count));
        links.extend(batch);
    }
    Graph { rays, firsts, links }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_seeds, random_segments, segment};

    #[test]
    fn a_gap_and_a_tail_follow_equations_one_to_three() {
        // A gap of 10 after 40 pixels, then a tail of 5 before 30.
        let pair = [segment(0., 0., 40., 0.), segment(50., -5., 50., 25.)];
        let distance = (-100.0_f64 / 800.0).exp() * (-25.0_f64 / 200.0).exp();
        let widths: [f64; 2] = [1.5 * 30.0 / 20.0, 1.5 * 10.0 / 15.0];
        let geometric = distance * widths.map(|w| (-w * w / 225.0).exp()).iter().product::<f64>();
        let found = normalised_affinities(&pair, &AffinityOptions::default(), 1);
        assert!((found[0] - (geometric + 0.25) / (geometric + 5.0)).abs() < 1e-12);
        assert!((found[1] - 0.25 / (geometric + 5.0)).abs() < 1e-12);
    }

    #[test]
    fn the_grid_agrees_with_all_pairs() {
        for_seeds(8, |rng| {
            let side = 60.0 + 700.0 * rng.f64().powi(2);
            let segments = random_segments(rng, 400, side, 40.0);
            let options = AffinityOptions::default();
            let rays = oriented(segments.iter().copied());
            let found = normalised_affinities(&segments, &options, 2);
            for (from, (a, row)) in rays.iter().zip(found.chunks(20)).enumerate() {
                let others = rays.iter().enumerate().filter(|(to, _)| to / 2 != from / 2);
                let mut all: Vec<f64> = others
                    .map(|(_, b)| options.exponent(a, b, [options.cone(a), options.cone(b)]))
                    .map(|e| 0.25 + if e < NEGLIGIBLE { (-e).exp() } else { 0.0 })
                    .collect();
                all.sort_by(|a, b| b.total_cmp(a));
                let total: f64 = all[..20].iter().sum();
                assert!(row.iter().zip(all).all(|(got, want)| (got - want / total).abs() < 1e-12));
            }
        });
    }
}
