//! A quick stand-in for a convex polygon: how far it reaches in each of sixteen directions.

use crate::geometry::{Point, Polygon, point};

const DIRECTIONS: usize = 16;
const COSINES: [f32; DIRECTIONS + 4] = {
    let (a, b, c) = (0.923_879_5, std::f32::consts::FRAC_1_SQRT_2, 0.382_683_43);
    [0., c, b, a, 1., a, b, c, 0., -c, -b, -a, -1., -a, -b, -c, 0., c, b, a]
};

#[derive(Clone)]
pub struct Footprint {
    reach: [f32; DIRECTIONS],
    /// The length of outline that faces each way.
    facing: [f32; DIRECTIONS],
    pub centre: Point,
    pub area: f32,
    pub perimeter: f32,
}

#[inline(always)]
fn total(term: impl Fn(usize) -> f32) -> f32 {
    let halves: [f32; 8] = std::array::from_fn(|i| term(i) + term(i + 8));
    let quarters: [f32; 4] = std::array::from_fn(|i| halves[i] + halves[i + 4]);
    (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
}

impl Footprint {
    pub fn new(polygon: &Polygon) -> Self {
        let (mut reach, mut facing) = ([f32::MIN; DIRECTIONS], [0.0; DIRECTIONS]);
        for edge in polygon.edges() {
            let (x, y) = (edge.start.x as f32, edge.start.y as f32);
            for (i, reach) in reach.iter_mut().enumerate() {
                let own = x * COSINES[i + 4] + y * COSINES[i];
                *reach = if own > *reach { own } else { *reach };
            }
            let turns = point(0.0, 1.0).turn_to(edge.vector()) / std::f64::consts::TAU;
            facing[((turns + 1.0) * DIRECTIONS as f64 + 0.5) as usize % DIRECTIONS] +=
                edge.length() as f32;
        }
        let centre = point(f64::from(reach[0] - reach[8]), f64::from(reach[4] - reach[12])) * 0.5;
        Self { reach, facing, centre, area: polygon.area() as f32, perimeter: total(|i| facing[i]) }
    }

    /// Half the longer side of its box.
    pub fn radius(&self) -> f64 {
        f64::from(0.5 * (self.reach[0] + self.reach[8]).max(self.reach[4] + self.reach[12]))
    }

    /// About the area that only one of two similar shapes covers, over their mean area.
    #[inline]
    pub fn difference(&self, other: &Self) -> f32 {
        total(|i| (self.reach[i] - other.reach[i]).abs() * (self.facing[i] + other.facing[i]))
            / (self.area + other.area)
    }

    /// The same, if their centres coincided.
    #[inline]
    pub fn difference_in_form(&self, other: &Self) -> f32 {
        let (x, y) =
            ((other.centre.x - self.centre.x) as f32, (other.centre.y - self.centre.y) as f32);
        let apart =
            |i: usize| (self.reach[i] + x * COSINES[i + 4] + y * COSINES[i] - other.reach[i]).abs();
        total(|i| apart(i) * (self.facing[i] + other.facing[i])) / (self.area + other.area)
    }

    /// If it lies within `whole`, the share of its outline that is also the whole's.
    #[inline]
    pub fn shared_with(&self, whole: &Self) -> Option<f32> {
        let slack = 1.0 + 0.04 * self.area.sqrt();
        let margin = |i: usize| whole.reach[i] - self.reach[i];
        (total(|i| f32::from(margin(i) < -1.5 * slack)) == 0.0).then(|| {
            total(|i| if margin(i) < slack { self.facing[i] } else { 0.0 }) / self.perimeter
        })
    }
}
