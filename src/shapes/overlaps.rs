//! Thins out ranked polygons that overlap, so that one shape appears once.

use super::ranking::{Ranked, sort};
use crate::geometry::{Bounds, Grid, Polygon};

/// The intersection over union above which two outlines are one shape.
const VARIANT: f64 = 0.8;
/// From this intersection over union on, the worse of two outlines is marked down.
const RIVAL: f64 = 0.5;

/// The areas of an earlier polygon, of a later one, and of what they share.
#[derive(Clone, Copy)]
pub struct Overlap {
    earlier: f64,
    later: f64,
    shared: f64,
}

impl Overlap {
    fn over_union(self) -> f64 {
        self.shared / (self.earlier + self.later - self.shared)
    }

    pub fn is_variant(self) -> bool {
        self.over_union() > VARIANT
    }

    pub fn holds_later(self) -> bool {
        self.shared > 0.85 * self.later
    }
}

/// Drops the variants of each shape, and marks down what overlaps a better shape by half or more.
pub fn one_each(mut ranked: Vec<Ranked>) -> Vec<Ranked> {
    let mut doubts = vec![0.0_f64; ranked.len()];
    let polygons: Vec<&Polygon> = ranked.iter().map(Ranked::polygon).collect();
    let kept = sweep(
        &polygons,
        |overlap| overlap.over_union() > RIVAL,
        |better, worse, overlap| {
            // One frame in the middle of another is no rival to it.
            let apart = polygons[better].centroid().distance(polygons[worse].centroid());
            let nests = overlap.shared > 0.98 * overlap.earlier.min(overlap.later)
                && apart < 0.25 * (overlap.earlier.sqrt() - overlap.later.sqrt()).abs();
            let doubt = (overlap.over_union() - RIVAL) * if nests { 3.0 } else { 10.0 };
            doubts[worse] = doubts[worse].max(doubt);
            overlap.is_variant()
        },
    );
    ranked.iter_mut().zip(doubts).for_each(|(ranked, doubt)| ranked.merit -= doubt as f32);
    let mut kept = kept.into_iter();
    ranked.retain(|_| kept.next() == Some(true));
    sort(&mut ranked);
    ranked
}

/// Drops each item that an earlier one, if it is kept, `hides`.
pub fn thin_out<T>(
    items: &mut Vec<T>,
    polygon: impl Fn(&T) -> &Polygon,
    hides: fn(Overlap) -> bool,
) {
    let polygons: Vec<&Polygon> = items.iter().map(polygon).collect();
    let mut kept = sweep(&polygons, hides, |_, _, overlap| hides(overlap)).into_iter();
    items.retain(|_| kept.next() == Some(true));
}

/// Sets each polygon that is kept against the later ones whose overlap with it may `matter`, and
/// returns which are kept.
fn sweep(
    polygons: &[&Polygon],
    matters: impl Fn(Overlap) -> bool,
    mut hides: impl FnMut(usize, usize, Overlap) -> bool,
) -> Vec<bool> {
    let extents: Vec<(Bounds, f64)> =
        polygons.iter().map(|polygon| (polygon.bounds(), polygon.area())).collect();
    let centre = |bounds: &Bounds| bounds.low.midpoint(bounds.high);
    let grid = Grid::of_points(extents.iter().map(|extent| centre(&extent.0)), 32.0);
    let mut kept = vec![true; polygons.len()];
    for (index, &(bounds, earlier)) in extents.iter().enumerate() {
        if kept[index] {
            grid.near(centre(&bounds), 0.5 * bounds.size().x.max(bounds.size().y), |other| {
                let (other_bounds, later) = extents[other];
                let at_most = Overlap {
                    earlier,
                    later,
                    shared: bounds.overlap(other_bounds).min(earlier).min(later),
                };
                if (other > index) & kept[other] && matters(at_most) {
                    kept[other] = !hides(
                        index,
                        other,
                        Overlap { shared: polygons[index].overlap(polygons[other]), ..at_most },
                    );
                }
            });
        }
    }
    kept
}
