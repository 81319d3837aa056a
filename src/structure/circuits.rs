//! The cotermination graph, its maximal spanning forest, and the fundamental circuits that are
//! polygons (section 2.12).

use super::sets::Sets;
use super::{Corner, Thresholds};
use crate::geometry::{Point, Polygon, Segment, ring, signed_area};

/// A line whose ends lie at two different places where lines end together.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub line: usize,
    pub vertices: [usize; 2],
    /// The sum of its vertices' degrees.
    pub weight: usize,
    /// Each edge that is not in the forest closes one fundamental circuit.
    pub in_tree: bool,
}

#[derive(Clone, Debug)]
pub struct Circuit {
    pub corners: Vec<Point>,
    pub lines: Vec<usize>,
}

/// The vertices and the edges, for `lines` lines.
pub fn graph(lines: usize, corners: &[Corner]) -> (Vec<Point>, Vec<Edge>) {
    let mut places = Sets::new(2 * lines);
    for corner in corners {
        places.join(corner.ends[0].0, corner.ends[1].0);
    }
    let (mut vertex_of, mut sums) = (vec![None; 2 * lines], Vec::new());
    for corner in corners {
        let vertex = *vertex_of[places.find(corner.ends[0].0)].get_or_insert(sums.len());
        sums.resize(sums.len().max(vertex + 1), (Point::default(), 0.0));
        sums[vertex] = (sums[vertex].0 + corner.at, sums[vertex].1 + 1.0);
    }
    let (mut degrees, mut edges) = (vec![0; sums.len()], Vec::new());
    for line in 0..lines {
        if let [Some(a), Some(b)] = [0, 1].map(|end| vertex_of[places.find(2 * line + end)])
            && a != b
        {
            degrees[a] += 1;
            degrees[b] += 1;
            edges.push(Edge { line, vertices: [a, b], weight: 0, in_tree: false });
        }
    }
    edges
        .iter_mut()
        .for_each(|edge| edge.weight = degrees[edge.vertices[0]] + degrees[edge.vertices[1]]);
    // Kruskal's algorithm, heaviest first.
    edges.sort_by_key(|edge| !edge.weight);
    let mut trees = Sets::new(sums.len());
    edges.iter_mut().for_each(|edge| edge.in_tree = trees.join(edge.vertices[0], edge.vertices[1]));
    (sums.into_iter().map(|(sum, count)| sum * (1.0 / count)).collect(), edges)
}

/// A vertex's way towards the root of its tree.
#[derive(Clone, Copy, Default)]
struct Branch {
    parent: usize,
    line: usize,
    depth: usize,
}

fn rooted(vertices: usize, edges: &[Edge]) -> Vec<Branch> {
    let both_ways = |&Edge { vertices: [a, b], line, .. }: &Edge| [(a, b, line), (b, a, line)];
    let mut arcs: Vec<_> = edges.iter().filter(|edge| edge.in_tree).flat_map(both_ways).collect();
    arcs.sort_unstable();
    let (mut branches, mut pending) = (vec![Branch::default(); vertices], Vec::new());
    for root in 0..vertices {
        if branches[root].depth == 0 {
            branches[root].depth = 1;
            pending.push(root);
        }
        while let Some(parent) = pending.pop() {
            for &(_, child, line) in arcs[arcs.partition_point(|arc| arc.0 < parent)..]
                .iter()
                .take_while(|arc| arc.0 == parent)
            {
                if branches[child].depth == 0 {
                    branches[child] = Branch { parent, line, depth: branches[parent].depth + 1 };
                    pending.push(child);
                }
            }
        }
    }
    branches
}

/// The fundamental circuits that pass the four tests.
pub fn polygons(vertices: &[Point], edges: &[Edge], thresholds: &Thresholds) -> Vec<Circuit> {
    let branches = rooted(vertices.len(), edges);
    let circuit = |edge: &Edge| {
        let (mut paths, mut tops, mut lines) =
            ([Vec::new(), Vec::new()], edge.vertices, vec![edge.line]);
        while tops[0] != tops[1] {
            // Test (d), made on the way so that long circuits cost nothing.
            if lines.len() >= thresholds.max_edges {
                return None;
            }
            let deeper = usize::from(branches[tops[1]].depth > branches[tops[0]].depth);
            paths[deeper].push(vertices[tops[deeper]]);
            lines.push(branches[tops[deeper]].line);
            tops[deeper] = branches[tops[deeper]].parent;
        }
        let [mut corners, back] = paths;
        corners.push(vertices[tops[0]]);
        corners.extend(back.iter().rev());
        if signed_area(&corners) < 0.0 {
            corners.reverse();
        }
        let first = (0..corners.len()).min_by(|&a, &b| {
            (corners[a].x + corners[a].y).total_cmp(&(corners[b].x + corners[b].y))
        })?;
        corners.rotate_left(first);
        is_polygon(&corners, thresholds).then_some(Circuit { corners, lines })
    };
    edges.iter().filter(|edge| !edge.in_tree).filter_map(circuit).collect()
}

/// Tests (a) to (c): simple, compact, and with few cavities.
fn is_polygon(corners: &[Point], thresholds: &Thresholds) -> bool {
    let Some(hull) = Polygon::hull(corners.to_vec()) else { return false };
    let is_simple =
        ring(corners).enumerate().all(|(i, a)| ring(corners).take(i).all(|b| !a.crosses(b)));
    let perimeter: f64 = ring(corners).map(Segment::length).sum();
    let is_compact = perimeter.powi(2) * hull.area()
        <= thresholds.compactness * hull.perimeter().powi(2) * signed_area(corners);
    let on_hull = corners.iter().filter(|&&corner| hull.touches(corner, 1e-6)).count();
    is_simple
        && is_compact
        && (corners.len() - on_hull) as f64 <= thresholds.cavities * on_hull as f64
}
