//! Convex shapes and man-made structure in photos, by grouping line segments.
//!
//! Points are `(x, y)` with y down and pixel centres at integers. No result depends on the number
//! of threads. Each of `geometry`, `raster`, `lines`, `convex`, `shapes` and `structure` uses only
//! those before it.

mod bits;
pub mod convex;
pub mod geometry;
pub mod lines;
pub mod parallel;
#[cfg(feature = "python")]
mod python;
pub mod raster;
pub mod shapes;
pub mod structure;
#[cfg(test)]
mod testing;
