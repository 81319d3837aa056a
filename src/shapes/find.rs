//! From a photo to its ranked shapes.

use super::overlaps::{Overlap, one_each, thin_out};
use super::probe::Probing;
use super::pyramid::Pyramid;
use super::ranking::{Ranked, Weights, score, screen, sort, with_sides};
use super::refine::View;
use super::sides::sharpened;
use super::tiling;
use crate::convex::{Group, Stats};
use crate::geometry::{Bounds, Point, Polygon, point, ring};
use crate::parallel;
use crate::raster::{Image, Source};

/// Shapes that score less keep the outline of their pyramid level, which saves most of the work.
const POLISH_SCORE: f64 = 0.1;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject), pyo3(from_item_all))]
pub struct FindOptions {
    /// Only polygons with this many corners.
    pub sides: Option<usize>,
    pub min_score: f64,
    /// In pixels of the photo. A small value also makes the search finer.
    pub min_area: Option<f64>,
    pub max_area: Option<f64>,
    pub limit: Option<usize>,
    /// Whether the photo's border may close a shape.
    pub border: bool,
    /// Whether to leave out shapes that lie within another result.
    pub outermost: bool,
    pub weights: Weights,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub group: Group,
    /// Whether the photo's border is part of the outline.
    pub on_border: bool,
}

/// The convex shapes in `image`, best first. With a `mask` of one channel and the same size, only
/// those that lie where it is not zero.
pub fn find_groups(
    image: &Image,
    mask: Option<&Image>,
    options: &FindOptions,
    threads: usize,
) -> (Vec<Shape>, Stats) {
    let pyramid = Pyramid::new(image, options.min_area, threads);
    let areas = |slack: f64| {
        options.min_area.unwrap_or(0.0) / slack..=options.max_area.unwrap_or(f64::MAX) * slack
    };
    let wanted = |polygon: &Polygon| {
        areas(1.5).contains(&(polygon.area() * pyramid.to_photo.x * pyramid.to_photo.y))
            && mask.is_none_or(|mask| lies_in(mask, polygon, pyramid.to_photo))
    };
    let (screened, mut stats) = screen(&pyramid, &options.weights, wanted, threads);
    let mut ranked = score(&pyramid, &screened, &options.weights, threads);
    if let Some(sides) = options.sides {
        ranked = with_sides(&pyramid, ranked, sides, &options.weights);
    }
    let mut ranked = one_each(ranked);
    tiling::settle(&mut ranked);
    sort(&mut ranked);
    stats.distinct = ranked.len() as u64;
    ranked.retain(|ranked| ranked.score() >= options.min_score);

    let finished = parallel::map(threads, ranked.len(), |index| {
        finish(image, &pyramid, &ranked[index], options.sides)
    });
    let mut shapes: Vec<Shape> = finished.into_iter().flatten().collect();
    // Refining can bring two outlines onto the same edges.
    thin_out(&mut shapes, |shape| &shape.group.polygon, Overlap::is_variant);
    shapes.retain(|shape| {
        areas(1.0).contains(&shape.group.polygon.area()) && (options.border || !shape.on_border)
    });
    if options.outermost {
        shapes.sort_by(|a, b| b.group.polygon.area().total_cmp(&a.group.polygon.area()));
        thin_out(&mut shapes, |shape| &shape.group.polygon, Overlap::holds_later);
        shapes.sort_by(|a, b| b.group.score.total_cmp(&a.group.score));
    }
    shapes.truncate(options.limit.unwrap_or(usize::MAX));
    (shapes, stats)
}

/// Whether the mask covers the centre and points just within the outline.
fn lies_in(mask: &Image, polygon: &Polygon, to_photo: Point) -> bool {
    let (centre, (width, height)) = (polygon.centroid(), mask.size());
    let covers = |p: Point| {
        let p = (centre + (p - centre) * 0.85).rescaled(to_photo);
        mask.row(((p.y + 0.5) as usize).min(height - 1))[((p.x + 0.5) as usize).min(width - 1)] != 0
    };
    covers(centre) && polygon.edges().all(|edge| covers(edge.start) && covers(edge.middle()))
}

/// Follows an outline down the pyramid to the photo's own pixels.
fn finish(
    image: &Image,
    pyramid: &Pyramid,
    ranked: &Ranked,
    sides: Option<usize>,
) -> Option<Shape> {
    let (candidate, score, curves) = (&ranked.candidate, ranked.score(), sides.is_none());
    let mut polygon = candidate.polygon.clone();
    let mut accept = |step: &dyn Fn(&Polygon) -> Option<Polygon>| {
        if let Some(next) =
            step(&polygon).filter(|next| sides.is_none_or(|sides| next.vertices().len() == sides))
        {
            polygon = next;
        }
    };
    if score >= POLISH_SCORE {
        let tidy = |polygon: Polygon, pixel: f64| {
            if curves { sharpened(polygon.simplified(0.3 * pixel), 1.5 * pixel) } else { polygon }
        };
        for level in (0..candidate.level).rev() {
            accept(&|polygon| {
                Some(tidy(
                    pyramid.view(level).refine(polygon, curves)?.polygon,
                    f64::from(1 << level),
                ))
            });
        }
        let reduction = pyramid.to_photo.x;
        let step = (reduction / 3.0).round().max(1.0) as f32;
        let batches = if candidate.polygon.perimeter() * reduction > 400.0 { 4 } else { 1 };
        let photo =
            View { picture: image, scale: pyramid.to_photo, probing: Probing { step, batches } };
        accept(&|polygon| {
            Some(tidy(photo.refine(polygon, curves)?.polygon, f64::from(step) / reduction))
        });
        accept(&|polygon| {
            let radius = 2.0 * polygon.area() / polygon.perimeter();
            let widest = (0.14 * radius).clamp(6.0, 16.0).min(0.5 * radius);
            let hairline = || (step > 1.0).then(|| photo.hairline(polygon, curves)).flatten();
            photo.centre_line(polygon, widest, curves).or_else(hairline)
        });
    }

    let to_photo = |p: Point| p.rescaled(pyramid.to_photo);
    let (right, bottom) = (image.width as f64 - 0.5, image.height as f64 - 0.5);
    let frame = [point(-0.5, -0.5), point(right, -0.5), point(right, bottom), point(-0.5, bottom)];
    let mut polygon = polygon.map(to_photo)?;
    let on_border = polygon.edges().any(|edge| {
        ring(&frame).any(|side| edge.ends().iter().all(|&p| side.ray().across(p) < 0.5))
    }) || !polygon
        .vertices()
        .iter()
        .all(|&p| Bounds::of(frame).grown(pyramid.to_photo.x).contains(p));
    // Where sides meet outside the photo, the corner that was asked for is there too.
    if curves && !polygon.vertices().iter().all(|&p| Bounds::of(frame).contains(p)) {
        polygon = polygon.clipped(ring(&frame))?;
    }
    let segments = candidate.segments.iter().map(|segment| segment.map(to_photo)).collect();
    Some(Shape {
        group: Group { polygon, score, coverage: candidate.closing.coverage, segments },
        on_border,
    })
}
