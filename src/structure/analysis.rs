//! The whole hierarchy of groups, from segments to the paper's three features.

use super::corners::corners;
use super::u_junctions::u_junctions;
use super::{Circuit, Corner, Edge, ParallelGroup, UJunction, circuits, parallels};
use crate::convex::oriented;
use crate::geometry::{Point, Ray};
use crate::lines::{DetectOptions, FoldOptions, Line, detect_segments, fold_lines};
use crate::raster::{Image, Plane, Source, fitted_size};
use std::sync::OnceLock;

/// The paper's Table 2. Angles are in degrees and lengths in pixels.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject), pyo3(from_item_all))]
pub struct Thresholds {
    /// δe
    pub edge_strength: f64,
    /// δa
    pub angle: f64,
    /// δn
    pub neighbourhood: f64,
    /// δc
    pub cotermination_angle: f64,
    /// δl
    pub length: f64,
    /// δla
    pub l_angle: f64,
    /// δua
    pub u_angle: f64,
    /// δpg1
    pub length_ratio: f64,
    /// δpg2
    pub distance_ratio: f64,
    /// δpg3
    pub overlap: f64,
    /// δspga
    pub axis_angle: f64,
    /// δQ
    pub compactness: f64,
    /// δcv
    pub cavities: f64,
    /// δne
    pub max_edges: usize,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            edge_strength: 0.1,
            angle: 5.0,
            neighbourhood: 5.0,
            cotermination_angle: 30.0,
            length: 10.0,
            l_angle: 30.0,
            u_angle: 30.0,
            length_ratio: 0.5,
            distance_ratio: 2.5,
            overlap: 0.5,
            axis_angle: 30.0,
            compactness: 2.25,
            cavities: 0.33,
            max_edges: 20,
        }
    }
}

/// Junctions, groups and polygons name their lines by index into `lines`.
pub struct Structure {
    /// What the analysis began with.
    pub segments: Vec<Line>,
    /// The retained lines.
    pub lines: Vec<Line>,
    pub corners: Vec<Corner>,
    pub u_junctions: Vec<UJunction>,
    pub parallel_groups: Vec<ParallelGroup>,
    pub vertices: Vec<Point>,
    pub edges: Vec<Edge>,
    pub polygons: Vec<Circuit>,
    /// How many strong segments went into each folded line.
    parts: Vec<u32>,
    thresholds: Thresholds,
    clusters: OnceLock<Vec<Option<usize>>>,
}

/// The size with a photo's proportions and the area of a square of `side` pixels. A fixed area,
/// unlike a fixed long side, keeps the number of lines from telling the proportions.
pub fn working_size((width, height): (usize, usize), side: usize) -> (usize, usize) {
    let long = side as f64 * (width.max(height) as f64 / width.min(height) as f64).sqrt();
    fitted_size((width, height), (long.round() as usize).min(side * side).min(Image::MAX_SIDE))
}

/// The structure of a photo brought to `size`, in the pixels of that size.
pub fn analyze_photo(
    image: &Image,
    size: (usize, usize),
    thresholds: &Thresholds,
    threads: usize,
) -> Structure {
    let plane = (size != image.size()).then(|| Plane::grey(image, size, threads));
    // Less than δl, so that two pieces can still fold into a retained line.
    let detect = DetectOptions {
        min_length: (0.8 * thresholds.length).max(3.0),
        min_gradient: 2.0,
        tolerance: 0.8,
    };
    let segments = detect_segments(&plane.as_ref().map_or(*image, Plane::image), &detect, threads);
    analyze_lines(segments, thresholds)
}

/// ```
/// use convexgroups::geometry::{point, ring};
/// use convexgroups::{lines::Line, structure::{Thresholds, analyze_lines}};
/// let window = [point(0., 0.), point(40., 0.), point(40., 60.), point(0., 60.)];
/// let lines = ring(&window).map(|segment| Line { segment, strength: 1.0 }).collect();
/// assert_eq!(analyze_lines(lines, &Thresholds::default()).features(), [1.0; 3]);
/// ```
pub fn analyze_lines(segments: Vec<Line>, thresholds: &Thresholds) -> Structure {
    // Equation 1.
    let least =
        thresholds.edge_strength * segments.iter().map(|line| line.strength).fold(0.0, f64::max);
    let mut strong = segments.clone();
    strong.retain(|line| line.strength > least);
    let reach = thresholds.neighbourhood;
    let folded = fold_lines(
        &strong,
        &FoldOptions { max_angle: thresholds.angle, max_offset: reach, max_gap: reach },
    );
    // Equation 6.
    let lines: Vec<Line> =
        folded.lines.into_iter().filter(|line| line.segment.length() > thresholds.length).collect();

    let both_ways = oriented(lines.iter().map(|line| line.segment));
    let rays: Vec<Ray> = both_ways.iter().step_by(2).copied().collect();
    let corners = corners(&both_ways, thresholds);
    let (vertices, edges) = circuits::graph(lines.len(), &corners);
    let mut structure = Structure {
        u_junctions: u_junctions(&both_ways, &corners, thresholds),
        clusters: OnceLock::new(),
        thresholds: *thresholds,
        parallel_groups: Vec::new(),
        polygons: circuits::polygons(&vertices, &edges, thresholds),
        parts: folded.parts,
        segments,
        lines,
        corners,
        vertices,
        edges,
    };
    // Every line of a U is in an L.
    structure.parallel_groups = parallels::groups(&rays, &structure.in_corners(true), thresholds);
    structure
}

impl Structure {
    /// For each line that has a parallel, its cluster of orientations. No feature needs them.
    pub fn clusters(&self) -> &[Option<usize>] {
        self.clusters.get_or_init(|| {
            let rays: Vec<Ray> = self.lines.iter().map(|line| line.segment.ray()).collect();
            parallels::clusters(&rays, &self.thresholds)
        })
    }

    fn marked(&self, lines: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut marks = vec![false; self.lines.len()];
        lines.for_each(|line| marks[line] = true);
        marks
    }

    /// For each line, whether it is in a cotermination, or with `only_l` in an L junction.
    pub fn in_corners(&self, only_l: bool) -> Vec<bool> {
        let corners = self.corners.iter().filter(|corner| corner.is_l || !only_l);
        self.marked(corners.flat_map(|corner| corner.ends.map(|end| end.line())))
    }

    pub fn in_u_junctions(&self) -> Vec<bool> {
        self.marked(self.u_junctions.iter().flat_map(|junction| junction.lines))
    }

    fn groups(&self, only_significant: bool) -> impl Iterator<Item = &Vec<usize>> {
        let groups = self
            .parallel_groups
            .iter()
            .filter(move |group| group.is_significant || !only_significant);
        groups.map(|group| &group.lines).chain(self.polygons.iter().map(|polygon| &polygon.lines))
    }

    /// For each line, whether it is in a parallel group or a polygon.
    pub fn in_groups(&self, only_significant: bool) -> Vec<bool> {
        self.marked(self.groups(only_significant).flatten().copied())
    }

    /// For each of the three features, the lines that count towards it.
    pub fn memberships(&self) -> [Vec<bool>; 3] {
        [self.in_corners(true), self.in_u_junctions(), self.in_groups(true)]
    }

    /// Equations 28 to 30; zero if no line is retained.
    pub fn features(&self) -> [f64; 3] {
        self.memberships().map(|marks| count(marks) as f64 / self.lines.len().max(1) as f64)
    }

    /// The paper's Table 1, and the number of fundamental circuits.
    pub fn counts(&self) -> [(&'static str, usize); 21] {
        let strong = self.parts.iter().sum::<u32>() as usize;
        let merged = || self.parts.iter().filter(|&&parts| parts > 1);
        [
            ("all_lines", self.segments.len()),
            ("weak_lines", self.segments.len() - strong),
            ("strong_lines", strong),
            ("lines_extended", merged().sum::<u32>() as usize),
            ("lines_obtained_by_extension", merged().count()),
            ("lines_after_extension", self.parts.len()),
            ("short_lines", self.parts.len() - self.lines.len()),
            ("retained_lines", self.lines.len()),
            ("coterminations", self.corners.len()),
            ("l_junctions", self.corners.iter().filter(|corner| corner.is_l).count()),
            ("u_junctions", self.u_junctions.len()),
            ("lines_in_coterminations", count(self.in_corners(false))),
            ("lines_in_l_junctions", count(self.in_corners(true))),
            ("lines_in_u_junctions", count(self.in_u_junctions())),
            ("parallel_lines", self.clusters().iter().flatten().count()),
            (
                "parallel_clusters",
                self.clusters().iter().flatten().max().map_or(0, |last| last + 1),
            ),
            ("parallel_groups_and_polygons", self.groups(false).count()),
            ("significant_groups_and_polygons", self.groups(true).count()),
            ("lines_in_groups_and_polygons", count(self.in_groups(false))),
            ("lines_in_significant_groups_and_polygons", count(self.in_groups(true))),
            ("circuits", self.edges.iter().filter(|edge| !edge.in_tree).count()),
        ]
    }
}

fn count(marks: Vec<bool>) -> usize {
    marks.into_iter().filter(|&mark| mark).count()
}
