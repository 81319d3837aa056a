//! Equivalence of polygons (Estrada and Jepson, section 6).

use crate::geometry::{Bounds, Grid, Polygon};

/// Whether every vertex of each lies within `distance` of an edge of the other.
pub fn equivalent(a: &Polygon, b: &Polygon, distance: f64) -> bool {
    let near = |a: &Polygon, b: &Polygon| a.vertices().iter().all(|&p| b.touches(p, distance));
    near(a, b) && near(b, a)
}

/// Of `ranked` items, best first, those that are not equivalent to a better one that is kept.
pub fn distinct<T>(ranked: Vec<T>, polygon: impl Fn(&T) -> &Polygon, distance: f64) -> Vec<T> {
    // Equivalent polygons have nearly the same box.
    let bounds: Vec<Bounds> = ranked.iter().map(|item| polygon(item).bounds()).collect();
    let grid = Grid::of_points(bounds.iter().map(|b| b.low), 2.0 * distance.max(1.0));
    let mut kept = vec![true; ranked.len()];
    for (index, item) in ranked.iter().enumerate() {
        if kept[index] {
            grid.near(bounds[index].low, distance, |other| {
                let apart = bounds[other].high - bounds[index].high;
                if (other > index) & kept[other] & (apart.x.abs().max(apart.y.abs()) <= distance) {
                    kept[other] = !equivalent(polygon(item), polygon(&ranked[other]), distance);
                }
            });
        }
    }
    ranked.into_iter().zip(kept).filter_map(|(item, kept)| kept.then_some(item)).collect()
}
