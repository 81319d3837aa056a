//! Wholes that are tiled by their parts, such as a grid or a wall of prints.
//!
//! The whole and each part are shapes. A union of some of the parts has equally good edges, so no
//! cue of its own can tell that it is none.

use super::footprint::Footprint;
use super::ranking::Ranked;
use crate::geometry::Grid;

/// The share of a shape's area that its parts must fill.
const FILLED: f32 = 0.85;

/// Only shapes with an edge on this share of their outline take part.
const CLOSED: f32 = 0.88;
/// Log odds: how far a union may lead the whole that it is part of, and how low a tile may be.
const LEAD: f32 = 4.0;
const FLOOR: f32 = -7.0;

/// Raises the parts that tile a whole, and lowers the unions of such parts. `ranked` is best first.
pub fn settle(ranked: &mut [Ranked]) {
    let mut members: Vec<&mut Ranked> =
        ranked.iter_mut().filter(|r| r.merit > FLOOR && r.cues.evenness > CLOSED).collect();
    let footprints: Vec<Footprint> =
        members.iter().map(|member| Footprint::new(member.polygon())).collect();
    let grid = Grid::of_points(footprints.iter().map(|footprint| footprint.centre), 32.0);
    let mut by_area: Vec<usize> = (0..members.len()).collect();
    by_area.sort_by(|&a, &b| footprints[a].area.total_cmp(&footprints[b].area));

    // Small ones first, so that a shape is known to be tiled before it could serve as a tile.
    let (mut tiles, mut within) =
        (vec![Vec::new(); members.len()], vec![Vec::new(); members.len()]);
    for &index in &by_area {
        let whole = &footprints[index];
        grid.near(whole.centre, whole.radius(), |other| {
            if footprints[other].area < FILLED * whole.area
                && footprints[other].shared_with(whole).is_some()
            {
                within[index].push(other);
            }
        });
        within[index].sort_unstable();
        let (mut chosen, mut area): (Vec<usize>, f32) = (Vec::new(), 0.0);
        let holds = |a: usize, b: usize| members[a].polygon().contains(footprints[b].centre);
        for &piece in within[index].iter().filter(|&&piece| tiles[piece].is_empty()) {
            if area < whole.area
                && chosen.iter().all(|&tile| !holds(tile, piece) && !holds(piece, tile))
            {
                chosen.push(piece);
                area += footprints[piece].area;
            }
        }
        if (FILLED..2.0 - FILLED).contains(&(area / whole.area)) {
            tiles[index] = chosen;
        }
    }

    for &index in by_area.iter().rev().filter(|&&index| !tiles[index].is_empty()) {
        let merit = members[index].merit;
        let unions = within[index].iter().copied().filter(|&part| !tiles[part].is_empty());
        let best = unions.clone().map(|union| members[union].merit).fold(merit, f32::max);
        if merit > 0.0 && best < merit + LEAD {
            members[index].merit = best;
            unions.for_each(|union| members[union].merit = members[union].merit.min(0.0) - 2.0);
            for &tile in &tiles[index] {
                let own = members[tile].merit;
                members[tile].merit = own.max(1.0 + 0.1 * (own - 1.0));
            }
        }
    }
}
