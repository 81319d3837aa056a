//! Points, segments, convex polygons and spatial indexes.

mod buckets;
mod grid;
mod numbers;
mod point;
mod polygon;
mod segment;
mod sieve;

pub use buckets::Buckets;
pub use grid::{Grid, Marks};
pub use numbers::{greater, lesser, rounded};
pub use point::{Bounds, Point, point};
pub use polygon::{Polygon, ring, signed_area};
pub use segment::{Ray, Segment};
pub use sieve::{Sieve, Span, bearing, slant};
