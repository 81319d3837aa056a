//! NumPy arrays to the core's types and back.

use crate::convex::{Group, Stats};
use crate::geometry::{Point, Polygon, Segment, point};
use crate::lines::Line;
use crate::raster::Image;
use numpy::ndarray::Array2;
use numpy::{PyArray1, PyArray2, PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Height, width and channels.
pub type Pixels<'py> = PyReadonlyArray3<'py, u8>;
pub type Rows<'py> = PyReadonlyArray2<'py, f64>;
pub type Table<'py> = Bound<'py, PyArray2<f64>>;
/// Where each item's run of rows begins, and one entry more.
pub type Offsets<'py> = Bound<'py, PyArray1<i64>>;

pub fn image<'a>(pixels: &'a Pixels) -> PyResult<Image<'a>> {
    let shape = pixels.shape();
    // `as_slice` alone would accept Fortran order and scramble the rows.
    let data = pixels.as_slice().ok().filter(|_| pixels.is_c_contiguous());
    data.and_then(|data| Image::new(data, shape[1], shape[0], shape[2]))
        .ok_or_else(|| PyValueError::new_err(format!("unusable pixels of shape {shape:?}")))
}

pub fn rows<'a, const N: usize>(table: &'a Rows) -> PyResult<&'a [[f64; N]]> {
    let data = table.as_slice().ok().filter(|_| table.is_c_contiguous() && table.shape()[1] == N);
    data.map(|data| data.as_chunks().0)
        .ok_or_else(|| PyValueError::new_err(format!("expected contiguous rows of {N} numbers")))
}

pub fn lines(table: &Rows) -> PyResult<Vec<Line>> {
    let line = |&[x1, y1, x2, y2, strength]: &[f64; 5]| Line {
        segment: Segment::new(point(x1, y1), point(x2, y2)),
        strength,
    };
    Ok(rows(table)?.iter().map(line).collect())
}

pub fn segments(table: &Rows) -> PyResult<Vec<Segment>> {
    Ok(lines(table)?.iter().map(|line| line.segment).collect())
}

pub fn table<const N: usize>(
    py: Python<'_>,
    rows: impl IntoIterator<Item = [f64; N]>,
) -> Table<'_> {
    let rows: Vec<[f64; N]> = rows.into_iter().collect();
    let array = Array2::from_shape_vec((rows.len(), N), rows.into_flattened());
    PyArray2::from_owned_array(py, array.expect("the shape is the data's"))
}

pub fn line_table(py: Python<'_>, lines: Vec<Line>) -> Table<'_> {
    table(
        py,
        lines.into_iter().map(|Line { segment: Segment { start, end }, strength }| {
            [start.x, start.y, end.x, end.y, strength]
        }),
    )
}

pub fn point_table<'a>(py: Python<'_>, points: impl IntoIterator<Item = &'a Point>) -> Table<'_> {
    table(py, points.into_iter().map(|p| [p.x, p.y]))
}

pub fn offsets(py: Python<'_>, counts: impl Iterator<Item = usize>) -> Offsets<'_> {
    let ends = counts.scan(0, |sum, count| {
        *sum += count as i64;
        Some(*sum)
    });
    PyArray1::from_iter(py, [0].into_iter().chain(ends))
}

/// Vertices and their offsets, segments and theirs, a row of score, coverage and "on the border"
/// for each group, and the search's statistics.
pub type GroupArrays<'py> =
    (Table<'py>, Offsets<'py>, Table<'py>, Offsets<'py>, Table<'py>, (u64, u64, u64, bool));

pub fn groups<'a>(
    py: Python<'_>,
    groups: impl Iterator<Item = (&'a Group, bool)> + Clone,
    stats: Stats,
) -> GroupArrays<'_> {
    let each = || groups.clone().map(|(group, _)| group);
    (
        point_table(py, each().flat_map(|group| group.polygon.vertices())),
        offsets(py, each().map(|group| group.polygon.vertices().len())),
        table(
            py,
            each()
                .flat_map(|group| &group.segments)
                .map(|s| [s.start.x, s.start.y, s.end.x, s.end.y]),
        ),
        offsets(py, each().map(|group| group.segments.len())),
        table(
            py,
            groups
                .clone()
                .map(|(group, on_border)| [group.score, group.coverage, f64::from(on_border)]),
        ),
        (stats.nodes, stats.found, stats.distinct, !stats.cut_short),
    )
}

pub fn polygon(points: &[[f64; 2]]) -> PyResult<Polygon> {
    Polygon::hull(points.iter().map(|&[x, y]| point(x, y)).collect())
        .ok_or_else(|| PyValueError::new_err("the vertices must be finite and enclose an area"))
}
