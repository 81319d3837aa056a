//! Parallel lines, their clusters and parallel groups (sections 2.10 and 2.11).

use super::Thresholds;
use super::sets::Sets;
use crate::geometry::{Buckets, Point, Ray, Segment, Sieve, Span, greater, lesser, point, slant};
use std::f64::consts::PI;

#[derive(Clone, Debug)]
pub struct ParallelGroup {
    pub lines: Vec<usize>,
    pub is_significant: bool,
}

/// For each line that has a parallel (equation 15), its cluster: the longest line left over
/// gathers all those within δa of it. A line whose parallels are all taken joins the nearest.
pub fn clusters(lines: &[Ray], thresholds: &Thresholds) -> Vec<Option<usize>> {
    let angle = |unit: Point| unit.y.atan2(unit.x).rem_euclid(PI) % PI;
    let mut order: Vec<(f64, usize)> =
        lines.iter().map(|line| angle(line.unit).abs()).zip(0..).collect();
    order.sort_unstable_by_key(|&(angle, index)| (angle.to_bits(), index));
    let (count, limit) = (order.len(), thresholds.angle.to_radians());
    let apart = |a: usize, b: usize| {
        let difference = (order[a].0 - order[b].0).abs();
        difference.min(PI - difference)
    };
    let mut bases: Vec<usize> = (0..count).collect();
    bases.sort_by_cached_key(|&place| !lines[order[place].1].length.to_bits());
    let (mut clusters, mut next) = (vec![None; count], 0);
    for base in bases {
        let nearest = [1, count - 1]
            .map(|step| (base + step) % count)
            .into_iter()
            .min_by(|&a, &b| apart(base, a).total_cmp(&apart(base, b)));
        let Some(nearest) =
            nearest.filter(|&nearest| nearest != base && apart(base, nearest) < limit)
        else {
            continue;
        };
        if clusters[order[base].1].is_some() {
            continue;
        }
        let mut gathered = false;
        for step in [1, count - 1] {
            let mut place = (base + step) % count;
            while place != base && apart(base, place) < limit && clusters[order[place].1].is_none()
            {
                (clusters[order[place].1], gathered) = (Some(next), true);
                place = (place + step) % count;
            }
        }
        clusters[order[base].1] = if gathered { Some(next) } else { clusters[order[nearest].1] };
        next += usize::from(gathered);
    }
    clusters
}

/// Equations 16 to 20, for parallel lines.
fn are_grouped(longer: &Ray, shorter: &Ray, thresholds: &Thresholds) -> bool {
    let overlaps_on = |axis: Point| {
        let axis = Ray { start: longer.start, unit: axis, length: 0.0 };
        let (a, b) = (axis.shadow(longer.segment()), axis.shadow(shorter.segment()));
        // A line square to the axis projects to a point, which overlaps nothing.
        lesser(a.1, b.1) - greater(a.0, b.0) > thresholds.overlap * (b.1 - b.0) + 1e-9
    };
    let reach = thresholds.distance_ratio * 0.5 * (longer.length + shorter.length);
    // Each test is a toss-up, so making all of them is quicker than branching.
    (shorter.length > thresholds.length_ratio * longer.length)
        & (longer.middle().distance(shorter.middle()) < reach)
        & (overlaps_on(longer.unit) | overlaps_on(point(0.0, 1.0)) | overlaps_on(point(1.0, 0.0)))
}

/// Sixteen steps for each doubling: a float's exponent and first bits.
fn length_class(length: f64) -> i64 {
    (length.to_bits() >> 48) as i64
}

/// The connected sets of grouped lines. `in_junction` tells which lines are in an L or a U.
pub fn groups(lines: &[Ray], in_junction: &[bool], thresholds: &Thresholds) -> Vec<ParallelGroup> {
    let mean_length = lines.iter().map(|line| line.length).sum::<f64>() / lines.len().max(1) as f64;
    let slants: Vec<u8> = lines.iter().map(|line| slant(line.unit)).collect();
    // Within a cell, parallels then lie side by side.
    let order: Vec<u32> =
        Buckets::new(256, slants.iter().map(|&slant| u32::from(slant)).zip(0..)).items;
    let middles: Vec<Segment> =
        order.iter().map(|&i| Segment::dot(lines[i as usize].middle())).collect();
    let sieve = Sieve::new(&middles, (4.0 * mean_length).max(1e-3), |entry| {
        let index = order[entry] as usize;
        [slants[index], length_class(lines[index].length) as u8]
    });
    let placed: Vec<usize> =
        sieve.entries().iter().map(|&entry| order[entry as usize] as usize).collect();
    let angle = thresholds.angle.to_radians();
    let (most_sine, mut sets) = (angle.sin(), Sets::new(lines.len()));
    // All lines from a place up to its `skip` are in one set. Without this, a dense family of long
    // lines would be quadratic.
    let mut skip: Vec<usize> = (1..=lines.len()).collect();
    for &index in &placed {
        let (line, mut streak) = (&lines[index], usize::MAX..usize::MAX);
        let shortest = thresholds.length_ratio.min(1.0) * line.length;
        let tags = [
            Span::of_slants(slants[index], angle),
            Span::new(length_class(shortest), length_class(line.length)),
        ];
        sieve.places(
            Segment::dot(line.middle()),
            thresholds.distance_ratio * line.length,
            tags,
            |place| {
                let (other, ray) = (placed[place], &lines[placed[place]]);
                let is_joined = sets.find(index) == sets.find(other)
                    || (line.unit.cross(ray.unit).abs() < most_sine)
                        & (ray.length <= line.length)
                        & are_grouped(line, ray, thresholds)
                        && sets.join(index, other);
                if !is_joined {
                    return place + 1;
                }
                streak = if place == streak.end { streak.start } else { place }..skip[place];
                skip[streak.start] = streak.end;
                streak.end
            },
        );
    }

    let roots: Vec<u32> = (0..lines.len()).map(|index| sets.find(index) as u32).collect();
    let members = Buckets::new(lines.len(), roots.into_iter().zip(0..));
    let most_slant = thresholds.axis_angle.to_radians().sin();
    let group = |members: &[u32]| {
        let members: Vec<usize> = members.iter().map(|&member| member as usize).collect();
        // Equations 21 and 22.
        let near_axis = |&i: &usize| lines[i].unit.x.abs().min(lines[i].unit.y.abs()) < most_slant;
        ParallelGroup {
            is_significant: members.iter().any(|&i| in_junction[i])
                && members.iter().any(near_axis),
            lines: members,
        }
    };
    members.runs().filter(|members| members.len() > 1).map(group).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_seeds, random_segments};

    #[test]
    fn groups_agree_with_all_pairs() {
        for_seeds(30, |rng| {
            let thresholds = Thresholds { angle: 40.0 * rng.f64(), ..Thresholds::default() };
            let lines: Vec<Ray> =
                random_segments(rng, 200, 300.0, 60.0).iter().map(|s| s.ray()).collect();
            let mut sets = Sets::new(lines.len());
            for (i, j) in (0..200 * 200).map(|k| (k / 200, k % 200)) {
                let (a, b) = (&lines[i], &lines[j]);
                let angle = a.unit.cross(b.unit).abs().asin().to_degrees();
                if angle < thresholds.angle
                    && b.length <= a.length
                    && are_grouped(a, b, &thresholds)
                {
                    sets.join(i, j);
                }
            }
            let mut found: Vec<usize> = (0..200).collect();
            for group in groups(&lines, &[false; 200], &thresholds) {
                group.lines.iter().for_each(|&line| found[line] = group.lines[0]);
            }
            assert_eq!(found, (0..200).map(|i| sets.find(i)).collect::<Vec<_>>());
        });
    }
}
