//! Seeded inputs for the tests.

use crate::geometry::{Point, Segment, point};
use fastrand::Rng;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Checks a property on the same `cases` random generators in every run.
pub fn for_seeds(cases: u32, check: impl Fn(&mut Rng)) {
    let rng_seed = RngSeed::Fixed(1);
    let config = Config {
        cases,
        rng_seed,
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    };
    let property = |seed| {
        check(&mut Rng::with_seed(seed));
        Ok(())
    };
    TestRunner::new(config).run(&any::<u64>(), property).unwrap();
}

pub fn random_point(rng: &mut Rng, side: f64) -> Point {
    point(rng.f64(), rng.f64()) * side
}

pub fn random_segments(rng: &mut Rng, count: usize, side: f64, longest: f64) -> Vec<Segment> {
    let mut one = || {
        let (start, angle) = (random_point(rng, side), rng.f64() * std::f64::consts::TAU);
        let length = longest * (0.1 + 0.9 * rng.f64());
        Segment::new(start, start + point(angle.cos(), angle.sin()) * length)
    };
    (0..count).map(|_| one()).collect()
}

pub fn segment(x1: f64, y1: f64, x2: f64, y2: f64) -> Segment {
    Segment::new(point(x1, y1), point(x2, y2))
}

/// Grey blobs and noise, with edges of every direction and length.
pub fn blobs(rng: &mut Rng, width: usize, height: usize) -> Vec<u8> {
    let side = width.max(height) as f64;
    let discs: Vec<_> =
        (0..12).map(|_| (random_point(rng, side), side * 0.3 * rng.f64(), rng.u8(..230))).collect();
    let mut shade = |i: usize| {
        let p = point((i % width) as f64, (i / width) as f64);
        discs.iter().find(|d| d.0.distance(p) < d.1).map_or(90, |d| d.2) + rng.u8(..25)
    };
    (0..width * height).map(&mut shade).collect()
}

pub fn are_within(a: Segment, b: Segment, reach: f64) -> bool {
    let ends_near =
        |a: Segment, b: Segment| b.ends().iter().any(|&p| a.square_distance(p) <= reach * reach);
    ends_near(a, b) || ends_near(b, a) || a.crosses(b)
}
