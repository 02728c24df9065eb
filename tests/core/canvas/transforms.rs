//! Which transform a handle changes, and what it writes there.

use ivlab::edit::gizmo::{Snap, handle_at};

use super::*;
use crate::support::{assert_near, instances};

fn moved(scene: &str) -> String {
    typed(scene, Tool::Move, Axes::Parent, "Move along X", "2")
}

fn turned(scene: &str, axis: &str) -> String {
    typed(scene, Tool::Rotate, Axes::Parent, &format!("Rotate about {axis}"), "90")
}

#[test]
fn a_move_changes_one_number_of_the_transform_that_is_there() {
    for (before, after) in [
        (
            "Separator { Translation { translation 1.0  +2 3e0 } # up\n ^Cube { } }",
            "Separator { Translation { translation 3  +2 3e0 } # up\n Cube { } }",
        ),
        (
            "^Separator { Transform { } Cube { } Cone { } }",
            "Separator { Transform { translation 2 0 0 } Cube { } Cone { } }",
        ),
        (
            "Separator { Transform { } Separator { ^Cube { } } }",
            "Separator { Transform { translation 2 0 0 } Separator { Cube { } } }",
        ),
        (
            "Translation { } ^Translation { } Cube { } Cone { }",
            "Translation { } Translation { translation 2 0 0 } Cube { } Cone { }",
        ),
        (
            "ShapeKit { transform Transform { } shape ^Cone { } }",
            "ShapeKit { transform Transform { translation 2 0 0 } shape Cone { } }",
        ),
        (
            "MatrixTransform { matrix 1 0 0 0  0 1 0 0  0 0 1 0  1 0 0 1 } ^Cube { }",
            "MatrixTransform { matrix 1 0 0 0  0 1 0 0  0 0 1 0  3 0 0 1 } Cube { }",
        ),
    ] {
        assert_eq!(moved(before), after);
    }
}

#[test]
fn a_transform_is_added_only_where_none_serves() {
    for (before, after) in [
        ("Separator {\n  ^Cube { }\n}", "Separator {\n  Transform { translation 2 0 0 }\n  Cube { }\n}"),
        ("Scale { } ^Cube { }", "Translation { translation 2 0 0 }\nScale { } Cube { }"),
        ("Shuttle { } ^Cube { }", "Translation { translation 2 0 0 }\nShuttle { } Cube { }"),
        (
            "^Separator { PerspectiveCamera { } PointLight { } Cube { } }",
            "Separator { PerspectiveCamera { } Transform { translation 2 0 0 } PointLight { } Cube { } }",
        ),
        (
            "Separator {\n\tTranslation { }\n\t^Cube { # big\n\t\twidth 3\n\t}\n\tCone { }\n}",
            "Separator {\n\tTranslation { }\n\tSeparator {\n\t\tTransform { translation 2 0 0 }\n\t\tCube { # big\n\t\t\twidth 3\n\t\t}\n\t}\n\tCone { }\n}",
        ),
        (
            "DEF a Separator { Transform { } Cube { } }\n^USE a\nCone { }",
            "DEF a Separator { Transform { } Cube { } }\nSeparator {\n  Transform { translation 2 0 0 }\n  USE a\n}\nCone { }",
        ),
    ] {
        assert_eq!(moved(before), after);
    }
}

#[test]
fn siblings_keep_their_place_and_their_colour() {
    for scene in [
        "Translation { translation 1 0 0 } ^Cube { } Cone { }",
        "Group { Translation { translation 1 0 0 } ^Cube { } } Cone { }",
        "^Group { BaseColor { rgb 1 0 0 } Cube { } } Cone { }",
        "Switch { whichChild 1 Sphere { } ^Cube { } } Cone { }",
        "Separator { Translation { } Separator { ^Cube { } } Cone { } }",
    ] {
        let (before, after) = (instances(&mut select(scene).0), instances(&mut open(&moved(scene))));
        assert_eq!(after[0].matrix.translation, before[0].matrix.translation + Vec3::X * 2.0, "{scene}");
        assert_eq!((after[1].matrix, after[1].material), (before[1].matrix, before[1].material), "{scene}");
    }
}

#[test]
fn the_selection_stays_on_its_node_when_one_is_added() {
    for scene in ["^Cube { }", "^Cube { } Cone { }", "Scale { } Separator { ^Cube { } }"] {
        let (mut document, _) = select(scene);
        let (mut drag, _) = grab(&mut document, &sight(), Tool::Move, Axes::World, "Move along X").unwrap();
        let edits = drag.enter(&document, "1").unwrap();
        apply(&mut document, &edits);
        assert_eq!(
            document.scene().locate(&drag.take_selection().unwrap()).unwrap().node.type_name(),
            "Cube"
        );
    }
}

#[test]
fn each_kind_of_axes_has_its_own_x() {
    let scene = "Scale { scaleFactor 2 2 2 } RotationXYZ { axis Y angle 3.14159265 } Cone { }\n\
                 Transform { rotation 0 0 1 1.57079633 } ^Cube { }";
    for (axes, translation) in [(Axes::Local, "0 2 0"), (Axes::Parent, "2 0 0"), (Axes::World, "-1 0 0")] {
        let after = typed(scene, Tool::Move, axes, "Move along X", "2");
        assert!(after.contains(&format!("translation {translation} ")), "{after}");
    }
    let after = typed("Transform { } ^Cube { }", Tool::Move, Axes::Parent, "Move in XZ", "1.5, -2");
    assert_eq!(after, "Transform { translation 1.5 0 -2 } Cube { }");
}

#[test]
fn a_rotation_keeps_its_type_and_its_axis() {
    for (before, axis, after) in [
        ("RotationXYZ { axis Z angle 1 } ^Cube { }", "Z", "RotationXYZ { axis Z angle 2.570796 } Cube { }"),
        (
            "RotationXYZ { axis Y } RotationXYZ { axis X angle 1 } ^Cube { }",
            "Y",
            "RotationXYZ { axis Y angle 1.570796 } RotationXYZ { axis X angle 1 } Cube { }",
        ),
        (
            "RotationXYZ { axis Z } ^Cube { }",
            "X",
            "RotationXYZ { axis X angle 1.570796 }\nRotationXYZ { axis Z } Cube { }",
        ),
        (
            "Rotation { rotation 0 -2 0  1 } ^Cube { }",
            "Y",
            "Rotation { rotation 0 -2 0  -0.570796 } Cube { }",
        ),
        ("Transform { } ^Cube { }", "X", "Transform { rotation 1 0 0 1.570796 } Cube { }"),
        (
            "Rotation { rotation 1 0 0 1.57079633 } ^Cube { }",
            "Z",
            "Rotation { rotation 0.57735 0.57735 0.57735 2.094395 } Cube { }",
        ),
        (
            "Translation { } Scale { } ^Cube { }",
            "Y",
            "Translation { } Rotation { rotation 0 1 0 1.570796 } Scale { } Cube { }",
        ),
    ] {
        assert_eq!(turned(before, axis), after);
    }
    let matrix = turned("MatrixTransform { matrix 2 0 0 0  0 1 0 0  0 0 1 0  1 0 0 1 } ^Cube { }", "Z");
    assert_eq!(matrix, "MatrixTransform { matrix 0 2 0 0  -1 0 0 0  0 0 1 0  1 0 0 1 } Cube { }");
}

#[test]
fn a_shape_far_from_its_origin_turns_about_its_middle() {
    let after = turned("Coordinate3 { point [ 4 0 0, 5 0 0, 5 1 0 ] } ^FaceSet { }", "Z");
    assert!(after.contains("Transform { center 4.5 0.5 0 rotation 0 0 1 1.570796 }"), "{after}");
}

#[test]
fn a_scale_changes_its_factor_or_adds_a_node_for_other_axes() {
    let scaled = |scene, axes, name| typed(scene, Tool::Scale, axes, name, "2");
    assert_eq!(
        scaled("Scale { scaleFactor 1.0 3 1.0 } ^Cube { }", Axes::Local, "Scale along Y"),
        "Scale { scaleFactor 1.0 6 1.0 } Cube { }"
    );
    assert_eq!(
        scaled("Scale { scaleFactor 1 1 0 } ^Cube { }", Axes::Local, "Scale along Z"),
        "Scale { scaleFactor 1 1 1 } Cube { }"
    );
    assert_eq!(
        scaled("Transform { center 1 0 0 } ^Cube { }", Axes::World, "Scale evenly"),
        "Transform { center 1 0 0 scaleFactor 2 2 2 } Cube { }"
    );
    let tilted = "Transform { rotation 0 0 1 0.5 } ^Cube { }";
    assert_eq!(
        scaled(tilted, Axes::Parent, "Scale along X"),
        "Scale { scaleFactor 2 1 1 }\nTransform { rotation 0 0 1 0.5 } Cube { }"
    );

    let scene = "Rotation { rotation 0 0 1 0.5 } Cone { } ^Cube { }";
    let [before, after] = [scene.replace('^', ""), scaled(scene, Axes::World, "Scale along X")]
        .map(|body| instances(&mut open(&body))[1].matrix);
    assert_near(
        after.to_cols_array(),
        (glam::Affine3::from_scale(Vec3::new(2.0, 1.0, 1.0)) * before).to_cols_array(),
    );
}

#[test]
fn moving_the_pivot_keeps_the_picture() {
    let scene = "Transform { translation 1 0 0 rotation 1 2 3 0.7 scaleFactor 2 -1 0 } ^Cube { }";
    let after = typed(scene, Tool::Pivot, Axes::Local, "Move the pivot along X", "0.5");
    assert!(after.contains("center 0.5 0 0"), "{after}");
    let [before, after] =
        [scene.replace('^', ""), after].map(|body| instances(&mut open(&body))[0].matrix.to_cols_array());
    assert_near(after, before);
}

#[test]
fn a_tab_leaves_the_opposite_side_in_place() {
    let after = typed(
        "Transform { translation 1 0 0 } ^Cube { }",
        Tool::TabBox,
        Axes::Local,
        "Stretch the +X side",
        "2",
    );
    assert_eq!(after, "Transform { translation 2 0 0 scaleFactor 2 1 1 } Cube { }");
    let after = typed("^Cube { }", Tool::TabBox, Axes::Local, "Scale from the far corner", "0.5");
    assert_eq!(after, "Transform { translation 0.5 0.5 0.5 scaleFactor 0.5 0.5 0.5 }\nCube { }");
}

#[test]
fn the_trackball_and_the_jack_write_into_one_transform() {
    let scene = "Transform { } ^Cube { }";
    for (tool, name, amount, field) in [
        (Tool::Trackball, "Rotate about Y", "45", "rotation 0 1 0 0.785398"),
        (Tool::Jack, "Scale evenly", "3", "scaleFactor 3 3 3"),
        (Tool::Jack, "Move along Y", "1", "translation 0 1 0"),
        (Tool::Jack, "Move in XZ", "1 2", "translation 1 0 2"),
    ] {
        assert_eq!(
            typed(scene, tool, Axes::Local, name, amount),
            format!("Transform {{ {field} }} Cube {{ }}")
        );
    }
}

#[test]
fn a_gesture_declines_with_the_reason() {
    for (scene, reason) in [
        ("Translation { translation = ComposeVec3f { }.vector } ^Cube { }", "translation is connected"),
        ("Translation { translation 1 0 0 ~ } ^Cube { }", "translation is ignored"),
        ("Separator { ^Cube { }\nCone { height } }", "Fix line 3 of scene.iv first"),
        ("^Group { Translation { translation 1 0 0 } Cube { } } Cone { }", "carry on to the nodes after it"),
        ("Switch { ^Cube { } }", "not drawn"),
        ("^Material { } Cube { }", "Material has no handles"),
    ] {
        assert!(moved(scene).contains(reason), "{}", moved(scene));
    }
    assert_eq!(
        typed("^Cube { }", Tool::Move, Axes::Parent, "Move along X", "nan"),
        "Type one number, such as 1.5."
    );
    let flat = "Scale { scaleFactor 1 1 0 } Cone { } ^Cube { }";
    assert_eq!(typed(flat, Tool::Move, Axes::World, "Move along Z", "1"), "no such handle");
}

#[test]
fn a_drag_is_rounded_and_snaps_and_comes_back_to_the_same_bytes() {
    let scene = "#Inventor V2.1 ascii\r\nTransform { # é\r\n  translation 0.130 0 0\r\n}\r\n^Cube { }\r\n";
    for (tool, name, free, snapped) in [
        (Tool::Move, "Move along X", "translation 1.", "translation 1 0 0\r\n"),
        (Tool::Rotate, "Rotate about Y", "\r\n  rotation 0 1 0 0.", "rotation 0 1 0 0.523599\r\n"),
        (Tool::Scale, "Scale along X", "\r\n  scaleFactor 1.", "scaleFactor 1.5 1 1\r\n"),
    ] {
        let (mut document, _) = select(scene);
        let (mut drag, pressed) = grab(&mut document, &sight(), tool, Axes::Parent, name).unwrap();
        let mut to = |by: Vec2, snap| {
            let outcome = drag.follow(&document, pressed + by, snap);
            finish(&mut document, outcome).unwrap()
        };
        let after = to(Vec2::new(40.0, 10.0), None);
        assert!(
            after.contains(free)
                && after.split_whitespace().all(|word| !word.contains('.') || word.len() <= 5),
            "{after}"
        );
        let after = to(Vec2::new(40.0, 10.0), Some(Snap { distance: 0.5, degrees: 30.0, factor: 0.5 }));
        assert!(after.contains(snapped), "{after}");
        assert_eq!(to(Vec2::ZERO, None), scene.replace('^', ""));
    }
}

#[test]
fn a_drag_stops_when_its_text_is_changed_under_it() {
    let (mut document, _) = select("Translation { } ^Cube { }");
    let (mut drag, _) = grab(&mut document, &sight(), Tool::Move, Axes::Parent, "Move along X").unwrap();
    crate::support::replace(&mut document, "Translation", "Cone { } Translation");
    assert_eq!(drag.enter(&document, "1"), Err("The text has changed meanwhile.".into()));
}

#[test]
fn each_handle_is_found_where_it_is_drawn() {
    let (mut document, path) = select("^Cube { }");
    let rig = Rig::of(&mut document, &path).unwrap();
    for tool in [Tool::Move, Tool::Scale, Tool::Pivot] {
        let handles = rig.handles(tool, Axes::Parent, &sight());
        assert!(handles.len() >= 4 && handle_at(&handles, Vec2::ZERO).is_none());
        for (index, handle) in handles.iter().enumerate() {
            assert_eq!(handle_at(&handles, spot(handle)), Some(index), "{}", handle.name);
        }
    }
}
