//! Points, segments, convex polygons and the spatial grid.

mod grid;
mod point;
mod polygon;
mod segment;
mod sieve;

pub use grid::{Grid, Marks};
pub use point::{Bounds, Point, greater, lesser, point};
pub use polygon::{Polygon, ring, signed_area};
pub use segment::{Ray, Segment};
pub use sieve::{Sieve, Span, slant};
