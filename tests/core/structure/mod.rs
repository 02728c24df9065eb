//! The graph, mesh and bounds views, and the geometry below them.

mod bounds;
mod graph;
mod mesh;
mod spatial;

use glam::Vec3;
use ivlab::document::{Document, Path};
use ivlab::overlay::Overlay;
use ivlab::teach::sheet::{Block, Sheet};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

fn point(reach: f32) -> impl Strategy<Value = Vec3> + Clone {
    prop::array::uniform3(-reach..reach).prop_map(Vec3::from)
}

/// Nested groups of turned and scaled shapes, with a shared one among them.
fn scene() -> impl Strategy<Value = String> {
    let shape = prop::sample::select(vec![
        "Cube {}",
        "Cone { height 3 }",
        "Sphere {}",
        "Cube { depth 0.1 }",
        "USE pair",
    ]);
    let nested = shape.prop_map(String::from).prop_recursive(3, 24, 5, |inner| {
        let placed = (point(3.0), point(1.0), 0.0..3.0, point(0.5), prop::collection::vec(inner, 1..5));
        placed.prop_map(|(by, axis, angle, scale, children)| {
            let [by, axis, scale] = [by, axis, scale + 1.0].map(|vector| ivlab::edit::numbers(&vector.to_array()));
            let children = children.join("\n");
            format!("Separator {{ Transform {{ translation {by} rotation {axis} {angle} scaleFactor {scale} }}\n{children} }}")
        })
    });
    let start =
        "Complexity { value 0.2 } DEF pair Separator { Cube {} Translation { translation 0 3 0 } Cone {} }";
    prop::collection::vec(nested, 1..4).prop_map(move |parts| format!("{start}\n{}", parts.join("\n")))
}

/// `8^levels` small cubes, in shared groups of eight.
fn nest(levels: usize) -> String {
    (0..levels).fold("Cube {}".into(), |inner, level| {
        let place = |corner: usize| {
            let [x, y, z] = [1, 2, 4].map(|bit| if corner & bit == 0 { -1 } else { 1 });
            let node =
                if corner == 0 { format!("DEF level{level} {inner}") } else { format!("USE level{level}") };
            format!(
                "Separator {{ Transform {{ translation {x} {y} {z} scaleFactor 0.45 0.45 0.45 }} {node} }}"
            )
        };
        format!("Separator {{ {} }}", (0..8).map(place).collect::<Vec<_>>().join("\n"))
    })
}

/// Selects the node that is written at the first `words`.
fn select(document: &mut Document, words: &str) -> Path {
    let offset = support::text(document).find(words).unwrap();
    document.select(None);
    let path = document.path_at("scene.iv", offset + 1).unwrap();
    document.select(Some(path.clone()));
    path
}

/// What a view says, with a line for each note, figure and row, and what it draws.
fn shown(view: impl FnOnce(&mut Sheet)) -> (Vec<String>, Overlay) {
    let mut overlay = Overlay::default();
    let mut sheet = Sheet { blocks: Vec::new(), overlay: &mut overlay, color: &|_| [0, 0, 0, 255] };
    view(&mut sheet);
    (sheet.blocks.into_iter().flat_map(lines).collect(), overlay)
}

fn lines(block: Block) -> Vec<String> {
    match block {
        Block::Headline(_, text) | Block::Note(_, text) | Block::Pager(text, _) => vec![text],
        Block::Figures(figures) => figures.iter().map(|(_, value, name)| format!("{value} {name}")).collect(),
        Block::Card(blocks) => blocks.into_iter().flat_map(lines).collect(),
        Block::Table(_, rows) => rows.iter().map(|row| row.cells.join(" | ")).collect(),
    }
}

#[track_caller]
fn assert_says(lines: &[String], expected: &[&str]) {
    for line in expected {
        assert!(lines.iter().any(|own| own == line), "{line:?} is not among {lines:#?}");
    }
}

/// Whether a segment passes through a triangle, by the signs of volumes.
fn pierces([from, to]: [Vec3; 2], [a, b, c]: [Vec3; 3]) -> bool {
    let volume = |corners: [Vec3; 4]| {
        let [a, b, c, d] = corners.map(|corner| corner.as_dvec3());
        (b - a).cross(c - a).dot(d - a)
    };
    let turns = [[a, b], [b, c], [c, a]].map(|[start, end]| volume([from, to, start, end]));
    volume([a, b, c, from]) * volume([a, b, c, to]) < 0.0
        && (turns.iter().all(|&turn| turn > 0.0) || turns.iter().all(|&turn| turn < 0.0))
}

/// Two triangles in general position meet where an edge of one passes through the other.
fn cross(first: [Vec3; 3], second: [Vec3; 3]) -> bool {
    let through =
        |[a, b, c]: [Vec3; 3], other| [[a, b], [b, c], [c, a]].into_iter().any(|edge| pierces(edge, other));
    through(first, second) || through(second, first)
}
