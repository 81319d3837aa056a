//! Quicker stand-ins for methods of `f64`, for inner loops.

/// One instruction on x86, where `min` takes three to pass over NaN. Given NaN, it returns `b`.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// As [`lesser`], for `max`.
#[inline(always)]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The nearest whole number, of a value within ±2⁵¹. A cast takes six instructions to saturate.
///
/// ```
/// use convexgroups::geometry::rounded;
/// assert_eq!([-1e15, -2.6, -0.4, 2.6].map(rounded), [-1_000_000_000_000_000, -3, 0, 3]);
/// ```
#[inline(always)]
pub fn rounded(value: f64) -> i64 {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    ((value + SHIFT).to_bits() as i64).wrapping_sub(SHIFT.to_bits() as i64)
}
