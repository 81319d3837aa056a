//! Line folding and extension (Iqbal and Aggarwal, section 2.6).
//!
//! Segments that lie in a strip round a base segment and follow on from each other become one
//! line, until nothing more merges. Longer segments serve as the base first.

use super::Line;
use crate::geometry::{Point, Ray, Segment, Sieve, Span, slant};

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject), pyo3(from_item_all))]
pub struct FoldOptions {
    /// δa, in degrees.
    pub max_angle: f64,
    /// δn of equation 3: half the strip's width, in pixels.
    pub max_offset: f64,
    /// δn of equation 4: the gap between two ends, in pixels.
    pub max_gap: f64,
}

impl Default for FoldOptions {
    fn default() -> Self {
        Self { max_angle: 5.0, max_offset: 5.0, max_gap: 5.0 }
    }
}

pub struct Folded {
    pub lines: Vec<Line>,
    /// How many segments went into each line.
    pub parts: Vec<u32>,
}

/// Folds `lines`, dropping those of no length. A line runs the way that its base did.
///
/// ```
/// use convexgroups::{geometry::{Segment, point}, lines::{FoldOptions, Line, fold_lines}};
/// let line = |a, b| Line { segment: Segment::new(point(a, 0.), point(b, 0.)), strength: 1.0 };
/// let folded = fold_lines(&[line(0., 20.), line(23., 40.)], &FoldOptions::default());
/// assert_eq!(folded.lines, [line(0., 40.)]);
/// ```
pub fn fold_lines(lines: &[Line], options: &FoldOptions) -> Folded {
    let mut lines = lines.to_vec();
    lines.retain(|line| line.segment.vector().square() > 0.0);
    let rays: Vec<Ray> = lines.iter().map(|line| line.segment.ray()).collect();
    let mut folder = Folder {
        options,
        max_angle: options.max_angle.min(90.0).to_radians(),
        max_sine: options.max_angle.min(90.0).to_radians().sin(),
        slants: rays.iter().map(|ray| slant(ray.unit)).collect(),
        parts: vec![1; lines.len()],
        rays,
        lines,
    };
    let mut bases: Vec<usize> = (0..folder.lines.len()).collect();
    let mut places = Places { given: folder.sieve(&bases), grown: Vec::new(), of_grown: None };
    loop {
        let changed = folder.round(&places, bases);
        if changed.is_empty() {
            let Folder { mut lines, mut parts, .. } = folder;
            let mut each = parts.iter();
            lines.retain(|_| each.next() != Some(&0));
            parts.retain(|&parts| parts > 0);
            return Folded { lines, parts };
        }
        places.grown.extend(&changed);
        places.grown.sort_unstable();
        places.grown.dedup();
        places.of_grown = Some(folder.sieve(&places.grown));
        bases = Vec::new();
        for index in changed {
            let (segment, slants) = (folder.lines[index].segment, folder.slants_near(index));
            places.along(segment, folder.reach_of_base(), slants, |other| {
                if (other != index) & (folder.parts[other] > 0) {
                    for (base, member) in [(index, other), (other, index)] {
                        bases.extend(folder.in_strip(&folder.rays[base], member).then_some(base));
                    }
                }
            });
        }
    }
}

/// Where the lines are. Few of them grow, so only those are placed again after a round.
struct Places {
    given: Sieve<1>,
    grown: Vec<usize>,
    of_grown: Option<Sieve<1>>,
}

impl Places {
    #[inline]
    fn along(&self, segment: Segment, reach: f64, slants: Span, mut visit: impl FnMut(usize)) {
        self.given.along(segment, reach, [slants], &mut visit);
        if let Some(sieve) = &self.of_grown {
            sieve.along(segment, reach, [slants], |place| visit(self.grown[place]));
        }
    }
}

struct Folder<'a> {
    options: &'a FoldOptions,
    /// In radians.
    max_angle: f64,
    max_sine: f64,
    lines: Vec<Line>,
    rays: Vec<Ray>,
    slants: Vec<u8>,
    /// Zero once a line has gone into another.
    parts: Vec<u32>,
}

impl Folder<'_> {
    /// Two members of a strip can overlap from its opposite sides.
    fn reach(&self) -> f64 {
        self.options.max_gap.max(2.0 * self.options.max_offset)
    }

    fn reach_of_base(&self) -> f64 {
        self.options.max_gap.max(self.options.max_offset)
    }

    fn sieve(&self, indices: &[usize]) -> Sieve<1> {
        let segments: Vec<Segment> = indices.iter().map(|&i| self.lines[i].segment).collect();
        Sieve::new(&segments, 48.0 + self.reach(), |place| [self.slants[indices[place]]])
    }

    fn slants_near(&self, index: usize) -> Span {
        Span::of_slants(self.slants[index], self.max_angle)
    }

    /// Equations 2 and 3.
    #[inline]
    fn in_strip(&self, base: &Ray, index: usize) -> bool {
        let Segment { start, end } = self.lines[index].segment;
        (base.unit.cross(self.rays[index].unit).abs() < self.max_sine)
            & (base.across(start).abs() < self.options.max_offset)
            & (base.across(end).abs() < self.options.max_offset)
    }

    /// Equations 4 and 5.
    fn follows_on(&self, member: usize, index: usize) -> bool {
        let (a, b) = (self.lines[member].segment, self.lines[index].segment);
        let near =
            |p: Point| b.ends().iter().any(|&q| (p - q).square() < self.options.max_gap.powi(2));
        self.rays[member].overlap(b) > 0.0 || near(a.start) || near(a.end)
    }

    /// Gives each base its turn, and returns the lines that grew.
    fn round(&mut self, places: &Places, bases: Vec<usize>) -> Vec<usize> {
        let longest_first =
            |i: usize| u64::from(!(self.rays[i].length as f32).to_bits()) << 32 | i as u64;
        let mut order: Vec<u64> = bases.into_iter().map(longest_first).collect();
        order.sort_unstable();
        order.dedup();
        let mut taken: Vec<bool> = self.parts.iter().map(|&parts| parts == 0).collect();
        let (mut changed, mut members) = (Vec::new(), Vec::new());
        for base in order.into_iter().map(|key| key as u32 as usize) {
            if std::mem::replace(&mut taken[base], true) {
                continue;
            }
            members.clear();
            members.push(base);
            // Searching round the strip's ends, not round each member, keeps heaps of repeats linear.
            let ray = self.rays[base];
            let (mut covered, mut next) = ((f64::MAX, f64::MIN), 0);
            while let Some(&member) = members.get(next) {
                next += 1;
                let (low, high) = ray.shadow(self.lines[member].segment);
                if next > 32 && low >= covered.0 && high <= covered.1 {
                    continue;
                }
                covered = (low.min(covered.0), high.max(covered.1));
                let reach = if next == 1 { self.reach_of_base() } else { self.reach() };
                places.along(self.lines[member].segment, reach, self.slants_near(base), |other| {
                    if !taken[other] && self.in_strip(&ray, other) && self.follows_on(member, other)
                    {
                        taken[other] = true;
                        members.push(other);
                    }
                });
            }
            if members.len() == 1 {
                taken[base] = false;
            } else {
                self.merge(&mut members);
                changed.push(base);
            }
        }
        changed
    }

    /// Replaces the first member by the representative of all.
    fn merge(&mut self, members: &mut [usize]) {
        let base = members[0];
        members.sort_unstable();
        let heading = self.rays[base].unit;
        let (mut centre, mut direction, mut strength, mut total) =
            (Point::default(), Point::default(), 0.0, 0.0);
        for &member in &*members {
            let (Line { segment, strength: own }, length) =
                (self.lines[member], self.rays[member].length);
            centre = centre + segment.middle() * length;
            direction = direction + segment.vector() * 1f64.copysign(heading.dot(segment.vector()));
            strength += own * length;
            total += length;
        }
        let axis = Ray { start: centre * (1.0 / total), unit: direction.unit(), length: 0.0 };
        let (mut low, mut high, mut parts) = (0.0_f64, 0.0_f64, 0);
        for &member in &*members {
            let shadow = axis.shadow(self.lines[member].segment);
            (low, high) = (low.min(shadow.0), high.max(shadow.1));
            parts += std::mem::take(&mut self.parts[member]);
        }
        let segment = Segment::new(axis.at(low), axis.at(high));
        self.lines[base] = Line { segment, strength: strength / total };
        (self.rays[base], self.parts[base]) = (segment.ray(), parts);
        self.slants[base] = slant(axis.unit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_seeds, random_segments, segment};

    fn fold(segments: &[Segment]) -> Folded {
        let lines: Vec<Line> =
            segments.iter().map(|&segment| Line { segment, strength: 1.0 }).collect();
        fold_lines(&lines, &FoldOptions::default())
    }

    #[test]
    fn each_threshold_holds_on_both_sides() {
        let count = |other| fold(&[segment(0., 0., 100., 0.), other]).lines.len();
        let slanted = |degrees: f64| segment(50., 0., 90., 40.0 * degrees.to_radians().tan());
        assert_eq!([count(slanted(4.9)), count(slanted(5.1))], [1, 2]);
        assert_eq!([4.9, 5.1].map(|y| count(segment(20., y, 60., y))), [1, 2]);
        assert_eq!([104.9, 105.1].map(|x| count(segment(130., 0., x, 0.))), [1, 2]);
    }

    #[test]
    fn the_representative_is_weighted_by_length() {
        let folded = fold(&[segment(0., 0., 30., 0.), segment(35., 4., 25., 4.)]);
        assert_eq!((folded.lines[0].segment, folded.parts[0]), (segment(0., 1., 35., 1.), 2));
    }

    #[test]
    fn all_pairs_find_nothing_more_to_merge() {
        for_seeds(30, |rng| {
            let folded = fold(&random_segments(rng, 400, 200.0, 50.0));
            assert_eq!(folded.parts.iter().sum::<u32>(), 400);
            assert!(folded.lines.len() < 400);
            for (a, b) in folded.lines.iter().flat_map(|a| folded.lines.iter().map(move |b| (a, b)))
            {
                let (base, other) = (a.segment.ray(), b.segment);
                let angle = base.unit.cross(other.vector().unit()).abs().asin().to_degrees();
                let in_strip = other.ends().iter().all(|&p| base.across(p).abs() < 5.0);
                let near = |p: &Point| other.ends().iter().any(|q| q.distance(*p) < 5.0);
                let joined = base.overlap(other) > 0.0 || a.segment.ends().iter().any(near);
                assert!(a == b || !(angle < 5.0 && in_strip && joined));
            }
        });
    }
}
