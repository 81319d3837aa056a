//! Polygons as a label image.

use crate::geometry::Polygon;

/// Polygon `i` has the label `i + 1`, and the background 0. Smaller ones lie on top.
pub fn label_polygons(polygons: &[Polygon], width: usize, height: usize) -> Vec<i32> {
    let mut labels = vec![0; width * height];
    let mut order: Vec<usize> = (0..polygons.len()).collect();
    order.sort_by_cached_key(|&index| !polygons[index].area().to_bits());
    for index in order {
        fill(&mut labels, width.max(1), &polygons[index], index as i32 + 1);
    }
    labels
}

/// Writes `label` to the pixels whose centres lie in `polygon`. A centre exactly on a left or top
/// side is inside, and on the others outside, so that polygons which touch share no pixel.
fn fill(labels: &mut [i32], width: usize, polygon: &Polygon, label: i32) {
    let bounds = polygon.bounds();
    let rows = labels.chunks_exact_mut(width).enumerate();
    for (y, row) in rows.take(bounds.high.y.ceil() as usize).skip(bounds.low.y.ceil() as usize) {
        let (y, mut left, mut right) = (y as f64, f64::MAX, f64::MIN);
        for edge in polygon.edges().filter(|edge| (edge.start.y <= y) != (edge.end.y <= y)) {
            let x = edge.start.x + (y - edge.start.y) * edge.vector().x / edge.vector().y;
            (left, right) = (left.min(x), right.max(x));
        }
        let end = (right.ceil() as usize).min(width);
        row[(left.ceil() as usize).min(end)..end].fill(label);
    }
}
