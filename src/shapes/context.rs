//! What the other shapes of a photo say about each one.

use super::cues::doubt;
use super::footprint::Footprint;
use super::ranking::Ranked;
use super::strokes::colour_distance;
use crate::geometry::Grid;

pub const NAMES: [&str; 9] = [
    "part_of_better",
    "part_of_likely",
    "has_better_part",
    "holds_better",
    "rival",
    "copies",
    "kin",
    "odd_size",
    "outshone",
];

/// Likeness is measured against this many of the best shapes.
const PEERS: usize = 64;
/// The usual size is the median of this many of the best.
const LEADERS: usize = 7;
/// A shape within another is a part of it if they share this much of its outline.
const SHARED: f32 = 0.2;

#[derive(Clone, Copy, Default)]
struct Relations {
    /// By how much a whole that it is part of leads it, from 0 to 1.
    part_of_better: f32,
    /// The belief in that whole.
    part_of_likely: f32,
    has_better_part: f32,
    /// About how many better shapes lie within it.
    holds_better: f32,
    /// Its overlap with a better shape.
    rival: f32,
}

/// The cues of `shapes`, which come best first.
pub fn measure(shapes: &[Ranked], footprints: &[Footprint]) -> Vec<[f32; NAMES.len()]> {
    let beliefs: Vec<f32> =
        shapes.iter().map(|shape| 1.0 / (1.0 + (-0.5 * shape.merit).exp())).collect();
    let mut areas: Vec<f32> =
        footprints.iter().take(LEADERS).map(|footprint| footprint.area).collect();
    areas.sort_by(f32::total_cmp);
    let cues = |(index, r): (usize, Relations)| {
        let (shape, own) = (&shapes[index], &footprints[index]);
        // Shapes elsewhere with the same outline, and those of about the same size and colour.
        let (mut copies, mut kin) = (0.0_f32, 0.0_f32);
        for ((other, footprint), belief) in shapes.iter().zip(footprints).zip(&beliefs).take(PEERS)
        {
            let (smaller, larger) = (own.area.min(footprint.area), own.area.max(footprint.area));
            if (2.0 * smaller > larger)
                & ((own.centre - footprint.centre).square() > 0.6 * f64::from(own.area))
            {
                let alike =
                    (1.0 - colour_distance(shape.cues.colour, other.cues.colour) / 50.0).max(0.0);
                copies += belief * (1.0 - own.difference_in_form(footprint) / 0.3).max(0.0);
                kin += belief * alike * (2.0 * smaller / larger - 1.0);
            }
        }
        let doubt = doubt(shape.cues.cleanness);
        [
            r.part_of_better,
            r.part_of_likely,
            r.has_better_part,
            (1.0 + r.holds_better).ln() * doubt,
            r.rival,
            (1.0 + 2.0 * copies).ln(),
            (1.0 + kin).ln(),
            (own.area / areas[areas.len() / 2]).ln().abs().min(2.5) * doubt,
            r.part_of_better * shape.merit.clamp(0.0, 8.0),
        ]
    };
    relations(shapes, footprints, &beliefs).into_iter().enumerate().map(cues).collect()
}

fn relations(shapes: &[Ranked], footprints: &[Footprint], beliefs: &[f32]) -> Vec<Relations> {
    let grid = Grid::of_points(footprints.iter().map(|footprint| footprint.centre), 24.0);
    let mut all = vec![Relations::default(); shapes.len()];
    let raise = |value: &mut f32, to: f32| *value = value.max(to);
    for (index, whole) in footprints.iter().enumerate() {
        grid.near(whole.centre, whole.radius(), |other| {
            let part = &footprints[other];
            if (other > index) & (4.0 * part.area > whole.area) {
                raise(
                    &mut all[other].rival,
                    (1.0 - part.difference(whole)).min(0.7) * beliefs[index],
                );
            }
            if part.area < 0.8 * whole.area
                && let Some(shared) = part.shared_with(whole)
            {
                if (other < index) & (part.area < 0.5 * whole.area) {
                    all[index].holds_better += beliefs[other].powi(4);
                }
                if shared > SHARED {
                    let lead =
                        (0.25 * (shapes[index].merit - shapes[other].merit)).clamp(-1.0, 1.0);
                    raise(&mut all[other].part_of_better, lead);
                    raise(&mut all[other].part_of_likely, beliefs[index]);
                    raise(&mut all[index].has_better_part, -lead);
                }
            }
        });
    }
    all
}
