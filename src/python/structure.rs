//! The structure branch's part of the extension.

use super::convert::{self, Pixels, Rows};
use crate::geometry::{Point, point};
use crate::lines::Line;
use crate::structure::{self, Structure, Thresholds};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

/// `full` is the size of the photo, of which `pixels` may be a reduced copy. Unless `whole`, the
/// result holds only the features and statistics.
#[pyfunction]
pub fn analyze_photo<'py>(
    py: Python<'py>,
    pixels: Pixels,
    full: (usize, usize),
    working_side: usize,
    thresholds: Thresholds,
    whole: bool,
    threads: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let image = convert::image(&pixels)?;
    let (size, mut statistics) = (structure::working_size(full, working_side), Vec::new());
    let found = py.detach(|| {
        let found = structure::analyze_photo(&image, size, &thresholds, threads);
        structure::statistics(&found, size, &mut |_, value| statistics.push(value));
        found
    });
    let scale = point(full.0 as f64 / size.0 as f64, full.1 as f64 / size.1 as f64);
    let out = if whole { arrays(py, &found, scale)? } else { features(py, &found)? };
    out.set_item("statistics", PyArray1::from_vec(py, statistics))?;
    Ok(out)
}

#[pyfunction]
pub fn statistic_names() -> Vec<String> {
    let (nothing, mut names) =
        (structure::analyze_lines(Vec::new(), &Thresholds::default()), Vec::new());
    structure::statistics(&nothing, (1, 1), &mut |name, _| names.push(name.to_string()));
    names
}

#[pyfunction]
pub fn analyze_lines<'py>(
    py: Python<'py>,
    lines: Rows,
    thresholds: Thresholds,
) -> PyResult<Bound<'py, PyDict>> {
    let lines = convert::lines(&lines)?;
    arrays(py, &py.detach(|| structure::analyze_lines(lines, &thresholds)), point(1.0, 1.0))
}

fn indices(py: Python<'_>, values: impl IntoIterator<Item = usize>) -> Bound<'_, PyArray1<i64>> {
    PyArray1::from_iter(py, values.into_iter().map(|value| value as i64))
}

fn features<'py>(py: Python<'py>, found: &Structure) -> PyResult<Bound<'py, PyDict>> {
    [("features", PyArray1::from_slice(py, &found.features()))].into_py_dict(py)
}

/// Rows of indices are flat, and runs come with their offsets.
fn arrays<'py>(py: Python<'py>, found: &Structure, scale: Point) -> PyResult<Bound<'py, PyDict>> {
    let to_photo = |p: Point| if scale == point(1.0, 1.0) { p } else { p.rescaled(scale) };
    let lines = |lines: &[Line]| {
        convert::line_table(
            py,
            lines
                .iter()
                .map(|line| Line { segment: line.segment.map(to_photo), ..*line })
                .collect(),
        )
    };
    let points = |points: &mut dyn Iterator<Item = Point>| {
        convert::table(py, points.map(to_photo).map(|p| [p.x, p.y]))
    };
    let Structure { corners, parallel_groups: groups, polygons, edges, .. } = found;
    let clusters = py.detach(|| found.clusters());
    let out = features(py, found)?;
    out.set_item("counts", found.counts())?;
    out.set_item("segments", lines(&found.segments))?;
    out.set_item("lines", lines(&found.lines))?;
    out.set_item(
        "corner_lines",
        indices(py, corners.iter().flat_map(|corner| corner.ends.map(|end| end.line()))),
    )?;
    out.set_item("corner_points", points(&mut corners.iter().map(|corner| corner.at)))?;
    out.set_item("is_l", PyArray1::from_iter(py, corners.iter().map(|corner| corner.is_l)))?;
    out.set_item(
        "u_lines",
        indices(py, found.u_junctions.iter().flat_map(|junction| junction.lines)),
    )?;
    out.set_item(
        "clusters",
        PyArray1::from_iter(py, clusters.iter().map(|cluster| cluster.map_or(-1, |c| c as i64))),
    )?;
    out.set_item(
        "group_lines",
        indices(py, groups.iter().flat_map(|group| group.lines.iter().copied())),
    )?;
    out.set_item(
        "group_offsets",
        convert::offsets(py, groups.iter().map(|group| group.lines.len())),
    )?;
    out.set_item(
        "is_significant",
        PyArray1::from_iter(py, groups.iter().map(|group| group.is_significant)),
    )?;
    out.set_item("vertices", points(&mut found.vertices.iter().copied()))?;
    out.set_item(
        "edges",
        indices(
            py,
            edges.iter().flat_map(|edge| {
                [edge.vertices[0], edge.vertices[1], edge.line, edge.weight, edge.in_tree.into()]
            }),
        ),
    )?;
    out.set_item(
        "polygon_corners",
        points(&mut polygons.iter().flat_map(|polygon| polygon.corners.iter().copied())),
    )?;
    out.set_item(
        "polygon_offsets",
        convert::offsets(py, polygons.iter().map(|polygon| polygon.corners.len())),
    )?;
    Ok(out)
}
