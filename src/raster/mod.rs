//! Pixels and the SIMD kernels that read them.

mod colour;
mod edges;
mod filter;
mod image;
mod labels;
mod resize;

pub use colour::{CHROMA_GAIN, ColourPlane, unpack};
pub use edges::{EdgeMap, EdgePixel, GRADIENT_UNIT, NOT_EDGE, Source};
pub use image::{Image, Plane};
pub use labels::label_polygons;
pub use resize::fitted_size;
