//! Points, segments, convex polygons and the spatial grid.

mod grid;
mod point;
mod polygon;
mod segment;

pub use grid::{Grid, Marks};
pub use point::{Bounds, Point, point};
pub use polygon::{Polygon, ring, signed_area};
pub use segment::{Ray, Segment};
