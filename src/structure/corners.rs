//! Coterminations and L junctions (sections 2.7 and 2.8).

use super::Thresholds;
use crate::geometry::{Point, Ray, Segment, Sieve, Span, slant};

/// One end of a line: twice the line's index for its start, and one more for its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct End(pub usize);

impl End {
    pub fn line(self) -> usize {
        self.0 / 2
    }

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    /// The line, seen from this end. `rays` holds both orientations of each line.
    pub fn ray(self, rays: &[Ray]) -> &Ray {
        &rays[self.0]
    }
}

/// Two lines that end together.
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub ends: [End; 2],
    /// Where the lines cross.
    pub at: Point,
    pub is_l: bool,
}

pub fn corners(rays: &[Ray], thresholds: &Thresholds) -> Vec<Corner> {
    let reach = thresholds.neighbourhood;
    let least_sine = (thresholds.cotermination_angle.to_radians().sin() - 1e-12).max(1e-9);
    let most_cosine = thresholds.l_angle.to_radians().sin();
    let ends: Vec<Segment> = rays.iter().map(|ray| Segment::dot(ray.start)).collect();
    let slants: Vec<u8> = rays.iter().step_by(2).map(|ray| slant(ray.unit)).collect();
    let sieve = Sieve::new(&ends, 48.0 + reach, |end| [slants[end / 2]]);
    let from_square = (90.0 - thresholds.cotermination_angle).to_radians();
    let mut found = Vec::new();
    for (first, a) in rays.iter().enumerate() {
        let known = found.len();
        let across = Span::of_slants(slants[first / 2].wrapping_add(128), from_square);
        sieve.along(ends[first], reach, [across], |second| {
            let b = &rays[second];
            let apart = b.start - a.start;
            // Equations 7 and 8.
            let meets = (apart.x.abs().max(apart.y.abs()) <= reach)
                & (a.unit.cross(b.unit).abs() >= least_sine);
            if meets & (second / 2 > first / 2) {
                // Short lines may be near at two pairs of ends, but meet only at the nearest.
                let gap = |(i, j): (usize, usize)| ((rays[i].start - rays[j].start).square(), i, j);
                let rivals = [(first ^ 1, second), (first, second ^ 1), (first ^ 1, second ^ 1)];
                if rivals.iter().all(|&pair| gap((first, second)) < gap(pair)) {
                    // Equations 9 and 10.
                    let is_l =
                        apart.square() < reach * reach && a.unit.dot(b.unit).abs() < most_cosine;
                    found.push(Corner {
                        ends: [End(first), End(second)],
                        at: a.at(a.crossing(b)),
                        is_l,
                    });
                }
            }
        });
        found[known..].sort_unstable_by_key(|corner| corner.ends[1].0);
    }
    found
}
