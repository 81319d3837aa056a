//! Points and axis-aligned boxes.

use super::{greater, lesser};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::ops::{Add, Mul, Neg, Sub};

/// A position or a displacement, with y down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[inline]
pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// Positive when `other` points to the right of `self` on screen.
    #[inline]
    pub fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    /// A quarter turn clockwise on screen: from a polygon's edge towards its inside.
    #[inline]
    pub fn right(self) -> Self {
        point(-self.y, self.x)
    }

    #[inline]
    pub fn square(self) -> f64 {
        self.dot(self)
    }

    /// Not `hypot`, which is slow and guards against sizes that coordinates never reach.
    #[inline]
    pub fn length(self) -> f64 {
        self.square().sqrt()
    }

    #[inline]
    pub fn distance(self, other: Self) -> f64 {
        (self - other).length()
    }

    /// Length one, or zero for zero.
    #[inline]
    pub fn unit(self) -> Self {
        self * (1.0 / self.length().max(1e-150))
    }

    #[inline]
    pub fn midpoint(self, other: Self) -> Self {
        (self + other) * 0.5
    }

    /// The angle from this direction to another, clockwise on screen, to within 0.002 radians.
    #[inline]
    pub fn turn_to(self, other: Self) -> f64 {
        let (sine, cosine) = (self.cross(other), self.dot(other));
        let ratio = lesser(sine.abs(), cosine.abs()) / greater(sine.abs(), cosine.abs());
        let octant = ratio * (FRAC_PI_4 + (1.0 - ratio) * (0.2447 + 0.0663 * ratio));
        let quadrant = if sine.abs() > cosine.abs() { FRAC_PI_2 - octant } else { octant };
        (if cosine < 0.0 { PI - quadrant } else { quadrant }).copysign(sine)
    }

    /// The same place in a picture that is `factor` times as large along each axis.
    #[inline]
    pub fn rescaled(self, factor: Self) -> Self {
        point((self.x + 0.5) * factor.x - 0.5, (self.y + 0.5) * factor.y - 0.5)
    }

    /// The unit vector along the major axis of a scatter with these central second moments.
    #[inline]
    pub fn major_axis(xx: f64, xy: f64, yy: f64) -> Self {
        let doubled = point(xx - yy, 2.0 * xy);
        let radius = doubled.length();
        let axis = if doubled.x >= 0.0 {
            point(doubled.x + radius, doubled.y)
        } else {
            point(doubled.y, radius - doubled.x)
        };
        axis.unit()
    }
}

impl Add for Point {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Neg for Point {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        point(-self.x, -self.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: Point,
    pub high: Point,
}

impl Bounds {
    /// Of no points, a box that contains nothing.
    #[inline]
    pub fn of(points: impl IntoIterator<Item = Point>) -> Self {
        let far = point(f64::MAX, f64::MAX);
        points.into_iter().fold(Self { low: far, high: -far }, |Self { low, high }, p| Self {
            low: point(lesser(p.x, low.x), lesser(p.y, low.y)),
            high: point(greater(p.x, high.x), greater(p.y, high.y)),
        })
    }

    #[inline]
    pub fn size(self) -> Point {
        self.high - self.low
    }

    #[inline]
    pub fn grown(self, by: f64) -> Self {
        Self { low: self.low - point(by, by), high: self.high + point(by, by) }
    }

    #[inline]
    pub fn contains(self, p: Point) -> bool {
        (p.x >= self.low.x) & (p.x <= self.high.x) & (p.y >= self.low.y) & (p.y <= self.high.y)
    }

    /// The area that two boxes share.
    #[inline]
    pub fn overlap(self, other: Self) -> f64 {
        let width = self.high.x.min(other.high.x) - self.low.x.max(other.low.x);
        let height = self.high.y.min(other.high.y) - self.low.y.max(other.low.y);
        width.max(0.0) * height.max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_agree_with_trigonometry() {
        for angle in (-314..=314).map(|step| f64::from(step) / 100.0) {
            let turned = point((1.0 + angle).cos(), (1.0 + angle).sin());
            assert!((point(1f64.cos(), 1f64.sin()).turn_to(turned) - angle).abs() < 0.002);
        }
    }
}
