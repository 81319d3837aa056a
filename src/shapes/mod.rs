//! The convex shapes in a photo: candidates from each level of a colour pyramid, two rounds of
//! ranking, and refinement on the photo's own pixels.

mod candidates;
mod closings;
mod context;
mod cues;
mod drawn_lines;
mod find;
mod footprint;
mod junctions;
mod lanes;
mod offers;
mod overlaps;
mod probe;
mod pyramid;
mod ranking;
mod refine;
mod sides;
mod strokes;
mod tiling;

pub use find::{FindOptions, Shape, find_groups};
pub use ranking::{Weights, cue_names, training_examples};
