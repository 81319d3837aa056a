//! Evidence of man-made structure, by Iqbal and Aggarwal's perceptual grouping.

mod analysis;
mod circuits;
mod corners;
mod parallels;
mod sets;
mod statistics;
mod u_junctions;

pub use analysis::{Structure, Thresholds, analyze_lines, analyze_photo, working_size};
pub use circuits::{Circuit, Edge};
pub use corners::{Corner, End};
pub use parallels::ParallelGroup;
pub use statistics::statistics;
pub use u_junctions::UJunction;
