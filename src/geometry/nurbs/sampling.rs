//! Chooses where to sample, so that a mesh stays near its curve or surface with few vertices.

use glam::{DVec3, DVec4};

use super::basis::{Basis, project};

/// How many steps across a span are taken to measure its bend.
const PROBES: usize = 8;
/// The most steps in one direction, unless there are more spans than this.
const MAX_STEPS: f64 = 384.0;

/// The part of a span between two neighbouring samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub span: usize,
    pub from: f64,
    pub to: f64,
    /// How many knots before this step are repeated enough to make a sharp corner.
    pub creases: usize,
}

/// How far a mesh may stray: from 2% of the control points' extent down to 0.005%.
pub(super) fn tolerance(points: &[DVec4], complexity: f32) -> f64 {
    let (min, max) = points.iter().fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), &point| {
        (min.min(project(point)), max.max(project(point)))
    });
    let complexity = if complexity > 0.0 { complexity.min(1.0) } else { 0.0 };
    (min.distance(max) * 0.02 * 0.0025_f64.powf(complexity.into())).max(f64::MIN_POSITIVE)
}

/// Divides the domain of `basis` for `rows` curves side by side, whose control points are
/// `point(row, index)`. A surface is a blend of its rows, so it bends about as much as they do.
pub(super) fn steps(
    basis: &Basis,
    rows: usize,
    point: impl Fn(usize, usize) -> DVec4,
    tolerance: f64,
    at_least: f64,
) -> Vec<Step> {
    let at_least = (at_least / basis.spans.len() as f64).max(basis.degree.min(2) as f64);
    let wanted = |&span: &usize| (stray(basis, span, rows, &point) / tolerance).sqrt().max(at_least);
    let wanted: Vec<f64> = basis.spans.iter().map(|span| wanted(span).min(MAX_STEPS)).collect();
    let scale = (MAX_STEPS / wanted.iter().sum::<f64>()).min(1.0);
    let mut steps: Vec<Step> = Vec::new();
    for (&span, wanted) in basis.spans.iter().zip(wanted) {
        let creases =
            steps.last().map_or(0, |last| last.creases + usize::from(span - last.span >= basis.degree));
        let count = (wanted * scale).ceil();
        let at = |i: usize| basis.along(span, i as f64 / count);
        steps.extend((0..count as usize).map(|i| Step { span, from: at(i), to: at(i + 1), creases }));
    }
    steps
}

/// How far one step across `span` would stray. With `n` steps it is this over `n` squared.
fn stray(basis: &Basis, span: usize, rows: usize, point: &impl Fn(usize, usize) -> DVec4) -> f64 {
    let blends: [_; PROBES + 1] =
        std::array::from_fn(|i| basis.blend(span, basis.along(span, i as f64 / PROBES as f64)));
    let mut worst: f64 = 0.0;
    let mut last_chord: Option<DVec3> = None;
    for row in 0..rows {
        let probes = blends.each_ref().map(|blend| project(basis.mix(blend, |i| point(row, i)).0));
        for three in probes.windows(3) {
            let bend = (three[0] - 2.0 * three[1] + three[2]).length();
            worst = worst.max(bend * (PROBES * PROBES) as f64 / 8.0);
        }
        // Straight rows that are not parallel still make a twisted surface.
        let chord = probes[PROBES] - probes[0];
        worst = worst.max(last_chord.replace(chord).map_or(0.0, |last| last.distance(chord) / 4.0));
    }
    worst
}
