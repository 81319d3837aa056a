//! Line segments.

use super::{Bounds, Point, greater, lesser, point};

/// A segment from `start` to `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Segment {
    pub start: Point,
    pub end: Point,
}

impl Segment {
    #[inline]
    pub const fn new(start: Point, end: Point) -> Self {
        Self { start, end }
    }

    /// One of no length.
    #[inline]
    pub const fn dot(at: Point) -> Self {
        Self::new(at, at)
    }

    #[inline]
    pub fn vector(self) -> Point {
        self.end - self.start
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.vector().length()
    }

    #[inline]
    pub fn middle(self) -> Point {
        self.start.midpoint(self.end)
    }

    #[inline]
    pub fn ends(self) -> [Point; 2] {
        [self.start, self.end]
    }

    #[inline]
    pub fn bounds(self) -> Bounds {
        let (a, b) = (self.start, self.end);
        Bounds {
            low: point(lesser(a.x, b.x), lesser(a.y, b.y)),
            high: point(greater(a.x, b.x), greater(a.y, b.y)),
        }
    }

    #[inline]
    pub fn reversed(self) -> Self {
        Self::new(self.end, self.start)
    }

    #[inline]
    pub fn map(self, change: impl Fn(Point) -> Point) -> Self {
        Self::new(change(self.start), change(self.end))
    }

    /// The squared distance from `p` to the nearest point of the segment.
    #[inline]
    pub fn square_distance(self, p: Point) -> f64 {
        let (along, offset) = (self.vector(), p - self.start);
        let share = (offset.dot(along) / along.square().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (offset - along * share).square()
    }

    /// Whether each passes strictly from one side of the other to the other side.
    pub fn crosses(self, other: Self) -> bool {
        let straddles = |a: Self, b: Self| {
            a.vector().cross(b.start - a.start) * a.vector().cross(b.end - a.start) < 0.0
        };
        straddles(self, other) && straddles(other, self)
    }

    #[inline]
    pub fn ray(self) -> Ray {
        let length = self.length();
        Ray { start: self.start, unit: self.vector() * (1.0 / length.max(1e-150)), length }
    }
}

/// A segment prepared for measuring along and across it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ray {
    pub start: Point,
    pub unit: Point,
    pub length: f64,
}

impl Ray {
    #[inline]
    pub fn at(&self, distance: f64) -> Point {
        self.start + self.unit * distance
    }

    #[inline]
    pub fn end(&self) -> Point {
        self.at(self.length)
    }

    #[inline]
    pub fn middle(&self) -> Point {
        self.at(0.5 * self.length)
    }

    #[inline]
    pub fn segment(&self) -> Segment {
        Segment::new(self.start, self.end())
    }

    /// How far from the start the projection of `p` lies.
    #[inline]
    pub fn along(&self, p: Point) -> f64 {
        self.unit.dot(p - self.start)
    }

    /// How far to the right of the line `p` lies: positive inside a polygon.
    #[inline]
    pub fn across(&self, p: Point) -> f64 {
        self.unit.cross(p - self.start)
    }

    /// The interval that `other` projects onto, lower end first.
    #[inline]
    pub fn shadow(&self, other: Segment) -> (f64, f64) {
        let (a, b) = (self.along(other.start), self.along(other.end));
        (lesser(a, b), greater(a, b))
    }

    /// The length of this segment that `other` projects onto; negative for a gap between them.
    #[inline]
    pub fn overlap(&self, other: Segment) -> f64 {
        let (low, high) = self.shadow(other);
        lesser(high, self.length) - greater(low, 0.0)
    }

    /// How much of the segment lies between two distances from its start.
    #[inline]
    pub fn within(&self, from: f64, to: f64) -> f64 {
        greater(lesser(to, self.length) - greater(from, 0.0), 0.0)
    }

    /// How far from the start the other line crosses this one. Not finite for parallel lines.
    #[inline]
    pub fn crossing(&self, other: &Self) -> f64 {
        (other.start - self.start).cross(other.unit) / self.unit.cross(other.unit)
    }
}
