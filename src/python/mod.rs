//! The `convexgroups._core` extension. It only converts: arguments are checked in Python.

mod convert;
mod structure;

use crate::convex::{self, AffinityOptions, CoverageOptions, GroupOptions};
use crate::geometry::{Polygon, point, ring};
use crate::lines::{self, DetectOptions, FoldOptions};
use crate::raster::label_polygons;
use crate::shapes::{self, FindOptions, Weights};
use convert::{GroupArrays, Offsets, Pixels, Rows, Table};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use std::collections::HashMap;

#[pymodule(name = "_core")]
mod core {
    use super::*;

    #[pymodule_export]
    use super::structure::{analyze_lines, analyze_photo, statistic_names};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    #[pyfunction]
    fn detect_segments<'py>(
        py: Python<'py>,
        pixels: Pixels,
        options: DetectOptions,
        threads: usize,
    ) -> PyResult<Table<'py>> {
        let image = convert::image(&pixels)?;
        Ok(convert::line_table(py, py.detach(|| lines::detect_segments(&image, &options, threads))))
    }

    #[pyfunction]
    fn fold_lines<'py>(py: Python<'py>, lines: Rows, options: FoldOptions) -> PyResult<Table<'py>> {
        let lines = convert::lines(&lines)?;
        Ok(convert::line_table(py, py.detach(|| lines::fold_lines(&lines, &options).lines)))
    }

    #[pyfunction]
    fn normalised_affinities<'py>(
        py: Python<'py>,
        lines: Rows,
        options: AffinityOptions,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let segments = convert::segments(&lines)?;
        Ok(PyArray1::from_vec(
            py,
            py.detach(|| convex::normalised_affinities(&segments, &options, threads)),
        ))
    }

    #[pyfunction]
    fn group_segments<'py>(
        py: Python<'py>,
        lines: Rows,
        options: GroupOptions,
        threads: usize,
    ) -> PyResult<GroupArrays<'py>> {
        let segments = convert::segments(&lines)?;
        let (groups, stats) = py.detach(|| convex::group_segments(&segments, &options, threads));
        Ok(convert::groups(py, groups.iter().map(|group| (group, false)), stats))
    }

    #[pyfunction]
    fn group_by_coverage<'py>(
        py: Python<'py>,
        lines: Rows,
        options: CoverageOptions,
        threads: usize,
    ) -> PyResult<GroupArrays<'py>> {
        let segments = convert::segments(&lines)?;
        let (groups, stats) = py.detach(|| convex::group_by_coverage(&segments, &options, threads));
        Ok(convert::groups(py, groups.iter().map(|group| (group, false)), stats))
    }

    #[pyfunction]
    fn find_groups<'py>(
        py: Python<'py>,
        pixels: Pixels,
        mask: Option<Pixels>,
        options: FindOptions,
        threads: usize,
    ) -> PyResult<GroupArrays<'py>> {
        let (image, mask) =
            (convert::image(&pixels)?, mask.as_ref().map(convert::image).transpose()?);
        let (shapes, stats) =
            py.detach(|| shapes::find_groups(&image, mask.as_ref(), &options, threads));
        Ok(convert::groups(py, shapes.iter().map(|shape| (&shape.group, shape.on_border)), stats))
    }

    #[pyfunction]
    fn training_examples<'py>(
        py: Python<'py>,
        pixels: Pixels,
        weights: Weights,
        second_round: bool,
    ) -> PyResult<(Table<'py>, Offsets<'py>, Bound<'py, PyArray1<f32>>)> {
        let image = convert::image(&pixels)?;
        let examples = py.detach(|| shapes::training_examples(&image, &weights, second_round));
        let outlines = || examples.iter().map(|(polygon, _)| polygon.vertices());
        let cues =
            PyArray1::from_iter(py, examples.iter().flat_map(|(_, cues)| cues.iter().copied()));
        Ok((
            convert::point_table(py, outlines().flatten()),
            convert::offsets(py, outlines().map(<[_]>::len)),
            cues,
        ))
    }

    #[pyfunction]
    fn cue_names() -> HashMap<&'static str, Vec<&'static str>> {
        shapes::cue_names().into_iter().collect()
    }

    #[pyfunction]
    fn convex_hull<'py>(py: Python<'py>, points: Rows) -> PyResult<Table<'py>> {
        Ok(convert::point_table(py, convert::polygon(convert::rows(&points)?)?.vertices()))
    }

    #[pyfunction]
    fn clipped<'py>(
        py: Python<'py>,
        points: Rows,
        width: f64,
        height: f64,
    ) -> PyResult<Table<'py>> {
        let frame = [point(0.0, 0.0), point(width, 0.0), point(width, height), point(0.0, height)];
        let inside = convert::polygon(convert::rows(&points)?)?.clipped(ring(&frame));
        Ok(convert::point_table(py, inside.iter().flat_map(Polygon::vertices)))
    }

    #[pyfunction]
    fn label_image<'py>(
        py: Python<'py>,
        vertices: Rows,
        offsets: PyReadonlyArray1<i64>,
        width: usize,
        height: usize,
    ) -> PyResult<Bound<'py, PyArray2<i32>>> {
        let points = convert::rows(&vertices)?;
        let outline = |span: &[i64]| {
            convert::polygon(points.get(span[0] as usize..span[1] as usize).unwrap_or(&[]))
        };
        let polygons = offsets.as_slice()?.windows(2).map(outline).collect::<PyResult<Vec<_>>>()?;
        PyArray1::from_vec(py, py.detach(|| label_polygons(&polygons, width, height)))
            .reshape([height, width])
    }
}
