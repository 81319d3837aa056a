//! Each stage on one thread, on drawn scenes of two sizes.

use convexgroups::convex::{self, AffinityOptions, CoverageOptions, GroupOptions};
use convexgroups::geometry::Segment;
use convexgroups::lines::{DetectOptions, FoldOptions, detect_segments, fold_lines};
use convexgroups::raster::{ColourPlane, Image, fitted_size};
use convexgroups::shapes::{FindOptions, Weights, cue_names, find_groups};
use convexgroups::structure::{self, Thresholds, working_size};
use criterion::{Criterion, criterion_group, criterion_main};
use std::hint::black_box;

/// Overlapping boxes and ellipses at all angles, as dense at any size, with sensor noise.
fn scene(width: usize, height: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut pixels = vec![[128_u8; 3]; width * height];
    for _ in 0..width * height / 800 {
        let (x, y, reach) = (rng.usize(..width), rng.usize(..height), rng.usize(8..48));
        let ((sine, cosine), is_round) = ((rng.f64() * 3.2).sin_cos(), rng.bool());
        let colour = [(); 3].map(|()| rng.u8(8..248));
        for row in y.saturating_sub(reach)..height.min(y + reach) {
            for column in x.saturating_sub(reach)..width.min(x + reach) {
                let (dx, dy) = (column as f64 - x as f64, row as f64 - y as f64);
                let (u, v) = (1.3 * (dx * cosine + dy * sine), 2.0 * (dy * cosine - dx * sine));
                if (if is_round { u.hypot(v) } else { u.abs().max(v.abs()) }) < reach as f64 {
                    pixels[row * width + column] = colour;
                }
            }
        }
    }
    pixels.as_flattened().iter().map(|value| value - 4 + rng.u8(..9)).collect()
}

fn find_options() -> FindOptions {
    let fitted = include_str!("../python/convexgroups/fitted/ranking.json");
    let fitted: serde_json::Value = serde_json::from_str(fitted).unwrap();
    let [screening, scoring] = cue_names().map(|(round, cues)| {
        let weight = |cue: &&str| fitted[round][cue].as_f64().unwrap() as f32;
        cues.iter().chain(&["bias"]).map(weight).collect()
    });
    FindOptions {
        sides: None,
        min_score: 0.5,
        min_area: None,
        max_area: None,
        limit: None,
        border: true,
        outermost: false,
        weights: Weights { screening, scoring },
    }
}

fn stages(criterion: &mut Criterion) {
    for size in [(640, 480), (2000, 1500)] {
        let pixels = scene(size.0, size.1);
        let image = Image::new(&pixels, size.0, size.1, 3).unwrap();
        let lines = detect_segments(&image, &DetectOptions::default(), 1);
        let segments: Vec<Segment> = lines.iter().map(|line| line.segment).collect();
        let (finding, thresholds) = (find_options(), Thresholds::default());
        let analysed = structure::analyze_lines(lines.clone(), &thresholds);

        let mut group = criterion.benchmark_group(format!("{}x{}", size.0, size.1));
        group.sample_size(10);
        macro_rules! stage {
            ($name:literal, $work:expr) => {
                group.bench_function($name, |bencher| bencher.iter(|| black_box($work)))
            };
        }
        stage!("resize", ColourPlane::new(&image, fitted_size(size, 512), 1));
        stage!("detect_segments", detect_segments(&image, &DetectOptions::default(), 1));
        stage!("fold_lines", fold_lines(&lines, &FoldOptions::default()));
        stage!(
            "affinities",
            convex::normalised_affinities(&segments, &AffinityOptions::default(), 1)
        );
        stage!("group_segments", convex::group_segments(&segments, &GroupOptions::default(), 1));
        stage!(
            "group_by_coverage",
            convex::group_by_coverage(&segments, &CoverageOptions::default(), 1)
        );
        stage!("find_groups", find_groups(&image, None, &finding, 1));
        stage!("analyze_lines", structure::analyze_lines(lines.clone(), &thresholds));
        stage!(
            "analyze_photo",
            structure::analyze_photo(&image, working_size(size, 448), &thresholds, 1)
        );
        stage!(
            "statistics",
            structure::statistics(&analysed, size, &mut |_, value| _ = black_box(value))
        );
    }
}

criterion_group!(benches, stages);
criterion_main!(benches);
