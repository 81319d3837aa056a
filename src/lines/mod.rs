//! Straight lines: Burns' detector, and Iqbal and Aggarwal's folding.

mod chains;
mod detect;
mod fit;
mod fold;
mod links;
mod regions;

pub use detect::{DetectOptions, detect_segments};
pub use fold::{FoldOptions, Folded, fold_lines};

use crate::geometry::Segment;

/// A segment with the evidence behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// As detected, the darker side lies on its right on screen.
    pub segment: Segment,
    /// The mean gradient along it, in grey levels a pixel.
    pub strength: f64,
}
