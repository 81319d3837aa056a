//! Points, segments, convex polygons and the spatial grid.

mod buckets;
mod grid;
mod point;
mod polygon;
mod segment;
mod sieve;

pub use buckets::Buckets;
pub use grid::{Grid, Marks};
pub use point::{Bounds, Point, greater, lesser, point, rounded};
pub use polygon::{Polygon, ring, signed_area};
pub use segment::{Ray, Segment};
pub use sieve::{Sieve, Span, bearing, slant};
