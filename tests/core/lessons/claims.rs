//! What the steps say of their scenes, and what comes of the changes that they invite.

use std::fs;

use ivlab::document::Document;
use ivlab::edit::{self, structure};
use ivlab::teach::chain::Chain;
use ivlab::teach::lesson::locate;

use super::{DATA, read};
use crate::support::text;

/// A line of claims.json.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Claim {
    /// `LESSON#STEP`.
    step: String,
    /// Text of the scene, and what the reader types in its place.
    #[serde(default)]
    edits: Vec<(String, String)>,
    /// A node, and where its origin is in the world.
    origin: Option<(String, [f32; 3])>,
    /// How many motions the selected node's chain has.
    motions: Option<usize>,
    instances: Option<u64>,
    triangles: Option<u64>,
}

fn open(step: &str) -> Document {
    let (lesson, id) = step.split_once('#').unwrap();
    let lesson = read(lesson);
    lesson.open(lesson.step(id).unwrap_or_else(|| panic!("there is no {step}"))).unwrap()
}

fn replace(document: &mut Document, old: &str, new: &str) {
    let (main, start) = (document.main().to_owned(), text(document).find(old).expect(old));
    assert!(document.edit(&main, start..start + old.len(), new));
}

#[test]
fn places_and_counts_are_as_the_steps_say() {
    let claims: Vec<Claim> =
        serde_json::from_slice(&fs::read(format!("{DATA}/claims.json")).unwrap()).unwrap();
    for Claim { step, edits, origin, motions, instances, triangles } in claims {
        let mut document = open(&step);
        edits.iter().for_each(|(old, new)| replace(&mut document, old, new));
        assert_eq!(document.diagnostics(), [], "{step}");
        if let Some((node, expected)) = origin {
            let path = locate(&mut document, &node).unwrap();
            let found = Chain::of(&mut document, &path).unwrap().world.translation;
            assert!(found.abs_diff_eq(expected.into(), 1e-3), "{step}: {node} is at {found}");
        }
        if let Some(expected) = motions {
            let path = document.selected().cloned().unwrap();
            assert_eq!(Chain::of(&mut document, &path).unwrap().motions().count(), expected, "{step}");
        }
        let root = document.picture().root.clone();
        assert!(
            instances.is_none_or(|count| count == u64::from(root.instances)),
            "{step}: {}",
            root.instances
        );
        assert!(triangles.is_none_or(|count| count == root.triangles), "{step}: {}", root.triangles);
    }
}

#[test]
fn making_the_worn_wheel_unique_copies_a_wheel_an_axle_and_a_wagon() {
    let mut document = open("symmetry#copy-the-path");
    let written = |document: &Document| {
        ["Cylinder", "Separator", "Cube"].map(|kind| text(document).matches(kind).count())
    };
    let ([cylinders, groups, cubes], wheel) = (written(&document), document.selected().cloned().unwrap());
    let edits = structure::make_unique(&mut document, &wheel).unwrap().edits;
    edit::apply(&mut document, &edits);
    assert_eq!(written(&document), [cylinders + 1, groups + 2, cubes]);
}
