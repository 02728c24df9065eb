//! The same gestures write VRML97 into VRML97.

use ivlab::edit::paint::{DIFFUSE, Paint};
use ivlab::edit::staging::{add_light, viewpoints, write_camera};
use ivlab::schema::Kind;

use super::*;
use crate::support::messages;

const VRML: &str = "#VRML V2.0 utf8\n";

fn entered(body: &str, tool: Tool, name: &str) -> String {
    let after = typed(&format!("{VRML}{body}"), tool, Axes::Parent, name, "2");
    assert!(!after.starts_with(VRML) || messages(&mut open(&after)).is_empty(), "{after}");
    after.replace(VRML, "")
}

#[test]
fn the_transform_around_a_shape_serves() {
    let shape = "Shape { geometry ^Box { } }";
    for (before, tool, name, after) in [
        (
            "Transform { translation 1 0 0 children [ S ] }",
            Tool::Move,
            "Move along X",
            "Transform { translation 3 0 0 children [ S ] }",
        ),
        (
            "Transform { children S scale 1 1 3 }",
            Tool::Scale,
            "Scale along Z",
            "Transform { children S scale 1 1 6 }",
        ),
        (
            "Transform { children [ S ] }",
            Tool::Rotate,
            "Rotate about Y",
            "Transform { rotation 0 1 0 0.034907 children [ S ] }",
        ),
        ("S", Tool::Move, "Move along X", "Transform {\n  translation 2 0 0\n  children [\n    S\n  ]\n}"),
        (
            "Transform { children [\n  S\n  Group { }\n] }",
            Tool::Move,
            "Move along X",
            "Transform { children [\n  Transform {\n    translation 2 0 0\n    children [\n      S\n    ]\n  }\n  Group { }\n] }",
        ),
    ] {
        assert_eq!(
            entered(&before.replace('S', shape), tool, name),
            after.replace('S', &shape.replace('^', ""))
        );
    }
}

#[test]
fn an_instance_of_a_proto_moves_as_a_whole() {
    let after = entered(
        "PROTO Part [ ] { Transform { children Shape { geometry Box { } } } }\n^Part { }",
        Tool::Move,
        "Move along X",
    );
    assert!(
        after.ends_with("} } }\nTransform {\n  translation 2 0 0\n  children [\n    Part { }\n  ]\n}"),
        "{after}"
    );
}

#[test]
fn a_routed_field_declines() {
    let scene = "DEF T ^Transform { children Shape { geometry Box { } } }\n\
                 DEF P PositionInterpolator { key 0 keyValue 0 0 0 }\nROUTE P.value_changed TO T.set_translation";
    assert!(entered(scene, Tool::Move, "Move along X").contains("translation is connected"));
    assert!(
        entered(scene, Tool::Scale, "Scale evenly").starts_with("DEF T Transform { scale 2 2 2 children")
    );
}

#[test]
fn views_lights_and_colours_are_written_as_vrml() {
    let (mut document, path) = select(&format!(
        "{VRML}^Shape {{ appearance Appearance {{ material Material {{ }} }} geometry Box {{ }} }}\n"
    ));
    let mut brush = Paint::of(&mut document, &path).unwrap().brush(&mut document, &path, DIFFUSE).unwrap();
    let outcome = brush.set(&document, Vec3::X);
    assert!(finish(&mut document, outcome).unwrap().contains("Material { diffuseColor 1 0 0 }"));
    let view = Camera::looking_at(Vec3::X * 9.0, Vec3::ZERO);
    let outcome = add_light(&mut document, Kind::SpotLight, &view).map(|revision| revision.edits);
    finish(&mut document, outcome).unwrap();
    let outcome = write_camera(&mut document, &view);
    let expected =
        "Viewpoint {\n  position 9 0 0\n  orientation 0 1 0 1.5708\n  fieldOfView 0.785398\n}\nSpotLight {";
    let after = finish(&mut document, outcome).unwrap();
    assert!(after.starts_with(&format!("{VRML}{expected}")), "{after}");
    assert_eq!(messages(&mut document), [""; 0]);
    assert!(viewpoints(&mut document)[0].camera.target().length() < 1e-3);
}
