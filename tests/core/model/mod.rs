//! The modelling tools.

mod generators;
mod joints;
mod keyframes;
mod parameters;
#[cfg(feature = "solids")]
mod solids;
#[cfg(feature = "solids")]
mod stored;

use std::collections::HashMap;

use glam::{Affine3A, DVec3};
use ivlab::document::{Document, Path};
use ivlab::edit::{self, Outcome};

use crate::support::text;

/// The innermost node around the first place where `needle` stands.
fn path_to(document: &mut Document, needle: &str) -> Path {
    let (file, offset) = (document.main().to_string(), text(document).find(needle).unwrap());
    document.select(None);
    document.path_at(&file, offset + 1).unwrap()
}

/// Makes the edits of a gesture, which must leave a text with nothing wrong in it.
#[track_caller]
fn perform(document: &mut Document, gesture: impl FnOnce(&mut Document) -> Outcome) {
    let edits = gesture(document).unwrap();
    edit::apply(document, &edits);
    assert_eq!(document.diagnostics(), [], "{}", text(document));
}

/// What a scene draws, in world space, judged by the places of the corners alone.
#[derive(Debug, Default)]
struct Measures {
    triangles: usize,
    area: f64,
    /// Positive if the faces look outwards.
    volume: f64,
    /// Whether each edge is used exactly once in each direction.
    is_watertight: bool,
    corners: Vec<[DVec3; 3]>,
}

fn measure(document: &mut Document) -> Measures {
    let (root, mut found) = (document.draw_list().root.clone(), Measures::default());
    root.each_of(
        &(0..root.instances),
        |_, _| false,
        |item, outer, _| {
            let matrix = *outer * Affine3A::from(item.matrix);
            let placed =
                |corners: [glam::Vec3; 3]| corners.map(|corner| matrix.transform_point3(corner).as_dvec3());
            found.corners.extend(item.mesh.triangles().map(placed));
        },
    );
    let mut edges = HashMap::new();
    for &[a, b, c] in &found.corners {
        found.area += (b - a).cross(c - a).length() / 2.0;
        found.volume += a.dot(b.cross(c)) / 6.0;
        let [a, b, c] = [a, b, c].map(|corner| (corner + 0.0).to_array().map(f64::to_bits));
        [(a, b), (b, c), (c, a)].into_iter().for_each(|edge| *edges.entry(edge).or_insert(0) += 1);
    }
    let is_watertight = edges.iter().all(|(&(a, b), &count)| count == 1 && edges.contains_key(&(b, a)));
    Measures { triangles: found.corners.len(), is_watertight, ..found }
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() <= tolerance, "{found} is not {expected}");
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
