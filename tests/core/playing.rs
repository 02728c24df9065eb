//! Playing a scene gives, frame by frame, exactly what a fresh read gives at that time.

use ivlab::document::Document;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

const START: &str = "Switch {
  DEF link Separator { Translation { translation 0 1 0 } Cube { width 0.4 } }
  DEF many Separator { Array { numElements1 9 Cone { } } }
  DEF mill Separator { Rotor { rotation 0 1 0 0.2 } Cube { } }
  DEF turn Rotor { rotation 1 0 0 -0.5 speed 0.2 }
}";

/// These change only matrices as time passes.
const PLAIN: &[&str] = &[
    "Rotor { rotation 1 2 3 0.1 speed 0.37 }",
    "Pendulum { rotation0 1 0 0 1 rotation1 0 1 0 2 speed 0.3 }",
    "Shuttle { translation1 1 2 3 speed 0.21 }",
    "USE turn",
    "Translation { translation 1 2 0 }",
    "Transform { rotation 0 1 1 1 scaleFactor 1 -2 0.5 center 1 0 0 }",
    "Units { units FEET }",
    "Material { diffuseColor 1 0 0 }",
    "Cube { height 3 }",
    "Sphere { }",
    "USE link",
    "USE many",
    "ShapeKit { transform Transform { translation 0 0 1 } }",
];

const OTHERS: &[&str] = &[
    "USE mill",
    "PointLight { }",
    "PerspectiveCamera { }",
    "ClipPlane { }",
    "ResetTransform { }",
    "AntiSquish { }",
    "SurroundScale { numNodesUpToContainer 1 numNodesUpToReset 0 }",
    "Blinker { speed 0.4 Cube { } Cone { } }",
    "LOD { range 3 Cube { } Sphere { } }",
    "LightKit { transform Transform { translation 0 2 1 } }",
    "Translation { translation = ComposeVec3f { x = ElapsedTime { } . timeOut } . vector }",
];

const GROUPS: &[&str] = &["Separator {", "Group {", "TransformSeparator {", "Array { numElements2 2"];

fn scene(leaf: impl Strategy<Value = &'static str> + 'static) -> impl Strategy<Value = String> {
    let row =
        |part: BoxedStrategy<String>| prop::collection::vec(part, 1..6).prop_map(|parts| parts.join("\n"));
    let node = leaf.prop_map(String::from).prop_recursive(3, 30, 5, move |inner| {
        (prop::sample::select(GROUPS), row(inner)).prop_map(|(head, inside)| format!("{head} {inside} }}"))
    });
    row(node.boxed()).prop_map(|nodes| format!("{START}\n{nodes}\nCone {{ }}"))
}

/// All of a frame, with every bit of its numbers.
fn frame(document: &mut Document, time: f64) -> String {
    document.set_time(time);
    let items: Vec<_> = instances(document)
        .into_iter()
        .map(|item| (item.ordinal, item.matrix, item.material, item.mesh.indices.len(), item.look))
        .collect();
    let picture = document.picture();
    format!("{items:?} {:?} {:?} {:?}", picture.camera, picture.root.bounds, document.info())
}

fn check_frames(text: &str) -> Result<(), TestCaseError> {
    let mut document = open(text);
    for time in [0.0, 0.7, 1.9, 0.7] {
        prop_assert_eq!(frame(&mut document, time), frame(&mut open(text), time));
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn plain_motion_needs_no_traversal_and_equals_one(text in scene(prop::sample::select(PLAIN))) {
        // Inside an Array, a Separator that moves is built once for all its copies.
        if !text[START.len()..].contains("Array") {
            let drawing = open(&text).traverse(|traversal, cache| traversal.draw(cache)).unwrap().unwrap();
            prop_assert!(drawing.at(1.0).is_some());
        }
        check_frames(&text)?;
    }

    #[test]
    fn any_moving_scene_equals_a_fresh_read(
        text in scene(prop_oneof![5 => prop::sample::select(PLAIN), 1 => prop::sample::select(OTHERS)]),
    ) {
        check_frames(&text)?;
    }
}

#[test]
fn an_edit_while_playing_reaches_the_next_frames() {
    let text = "Rotor { rotation 0 0 1 0.1 speed 0.25 } Translation { translation 2 0 0 } Cube { }";
    let mut document = open(text);
    frame(&mut document, 0.0);
    frame(&mut document, 1.0);
    replace(&mut document, "0.25", "0.5");
    assert_eq!(frame(&mut document, 1.5), frame(&mut open(&text.replace("0.25", "0.5")), 1.5));
}
