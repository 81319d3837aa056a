//! U junctions: two L junctions that face each other (section 2.9).

use super::{Corner, End, Thresholds};
use crate::geometry::{Point, Ray, Segment, Sieve, Span, bearing};

#[derive(Clone, Copy, Debug)]
pub struct UJunction {
    /// An arm, the base line of each L, and the other arm. The bases may be one line.
    pub lines: [usize; 4],
}

/// An L junction with one of its lines taken as the base of a U.
struct Half {
    base: End,
    arm: End,
    /// Midway between the two lines' inner ends.
    corner: Point,
}

pub fn u_junctions(rays: &[Ray], corners: &[Corner], thresholds: &Thresholds) -> Vec<UJunction> {
    let halves_of = |&Corner { ends: [a, b], .. }: &Corner| {
        let corner = a.ray(rays).start.midpoint(b.ray(rays).start);
        [Half { base: a, arm: b, corner }, Half { base: b, arm: a, corner }]
    };
    let halves: Vec<Half> =
        corners.iter().filter(|corner| corner.is_l).flat_map(halves_of).collect();
    let (least_cosine, gap) =
        (thresholds.u_angle.to_radians().cos(), 2.0 * thresholds.neighbourhood);
    let angle = thresholds.u_angle.to_radians();
    let bearings: Vec<[u8; 2]> = halves
        .iter()
        .map(|half| [half.arm, half.base].map(|end| bearing(end.ray(rays).unit)))
        .collect();
    let places: Vec<Segment> = halves.iter().map(|half| Segment::dot(half.corner)).collect();
    let sieve = Sieve::new(&places, 96.0, |index| bearings[index]);

    let mut pairs = Vec::new();
    // For each L, the shortest join without a common line.
    let mut shortest = vec![(f64::INFINITY, 0, 0); halves.len() / 2];
    for (i, a) in halves.iter().enumerate() {
        let base = a.base.ray(rays);
        // Each pair is met from its longer base, whose length thus bounds the join.
        let reach = (2.0 * base.length + 2.0 * gap) / least_cosine.max(0.1);
        let radius = reach * (1.25 - least_cosine).sqrt().max(0.5);
        // The other arm points the same way, and the other base back.
        let tags = [
            Span::of_bearings(bearings[i][0], angle),
            Span::of_bearings(bearings[i][1].wrapping_add(128), 2.0 * angle),
        ];
        sieve.along(Segment::dot(base.at(0.5 * reach)), radius, tags, |j| {
            let (b, join) = (&halves[j], halves[j].corner - a.corner);
            let other = b.base.ray(rays);
            let arms_agree = a.arm.ray(rays).unit.dot(b.arm.ray(rays).unit) > least_cosine;
            if !arms_agree || a.arm.line() == b.arm.line() {
                return;
            }
            if b.base == a.base.opposite() {
                pairs.extend((i < j).then_some((i, j)));
            } else if (other.length, j) < (base.length, i) && a.base.line() != b.base.line() {
                let length = join.length();
                // Equations 11 and 12, then 13 and 14.
                let facing = base.unit.dot(join).min(-other.unit.dot(join)) > least_cosine * length;
                if facing
                    && (base.end().distance(other.end()) < gap
                        || other.overlap(base.segment()) > 0.0)
                {
                    for l in [i / 2, j / 2] {
                        if (length, i.min(j), i.max(j)) < shortest[l] {
                            shortest[l] = (length, i.min(j), i.max(j));
                        }
                    }
                }
            }
        });
    }
    pairs.extend(shortest.into_iter().filter(|join| join.0.is_finite()).map(|(_, i, j)| (i, j)));
    pairs.sort_unstable();
    pairs.dedup();
    let junction = |(i, j): (usize, usize)| UJunction {
        lines: [halves[i].arm, halves[i].base, halves[j].base, halves[j].arm].map(End::line),
    };
    pairs.into_iter().map(junction).collect()
}
