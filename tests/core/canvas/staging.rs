//! Cameras, lights and materials.

use ivlab::edit::gizmo::lamps;
use ivlab::edit::paint::{DIFFUSE, Paint};
use ivlab::edit::staging::{add_light, viewpoints, write_camera};
use ivlab::edit::structure::Revision;
use ivlab::edit::travel::other_lens;
use ivlab::schema::Kind;

use super::*;
use crate::support::{instances, messages};

fn with_view(scene: &str, view: &Camera) -> String {
    let mut document = open(scene);
    let outcome = write_camera(&mut document, view);
    finish(&mut document, outcome).unwrap()
}

#[test]
fn all_cameras_are_listed_in_world_space() {
    let scene = "Translation { translation 1 0 0 } DEF Front PerspectiveCamera { }\nSwitch { OrthographicCamera { position 0 5 0 } }";
    let found: Vec<_> =
        viewpoints(&mut open(scene)).into_iter().map(|view| (view.title, view.camera.position)).collect();
    assert_eq!(
        found,
        [
            ("Front".into(), Vec3::new(1.0, 0.0, 1.0)),
            ("OrthographicCamera, line 3".into(), Vec3::new(1.0, 5.0, 0.0))
        ]
    );
}

#[test]
fn a_view_becomes_a_new_camera_or_the_one_that_is_there() {
    let view = Camera::looking_at(Vec3::X * 9.0, Vec3::ZERO);
    assert_eq!(
        with_view("Separator {\n  Cube { }\n}", &view),
        "Separator {\n  PerspectiveCamera {\n    position 9 0 0\n    orientation 0 1 0 1.5708\n    nearDistance 4\n    \
         farDistance 20\n    focalDistance 9\n    heightAngle 0.785398\n  }\n  Cube { }\n}"
    );
    assert_eq!(
        with_view(
            "DEF Eye PerspectiveCamera { position 1 0.0 0 heightAngle 1 } Cube { }",
            &other_lens(&view)
        ),
        "DEF Eye OrthographicCamera { position 9 0.0 0 height 7.456 orientation 0 1 0 1.5708 nearDistance 4 \
         farDistance 20 focalDistance 9 } Cube { }"
    );
}

#[test]
fn a_written_camera_shows_the_same_view_under_any_transform() {
    for view in [sight().camera, other_lens(&sight().camera)] {
        for camera in
            ["PerspectiveCamera { }", "OrthographicCamera {}", "PerspectiveCamera {\n  heightAngle 1\n}"]
        {
            let scene = format!(
                "TransformSeparator {{ Transform {{ translation 1 2 3 rotation 1 1 0 2 scaleFactor 2 2 2 }} {camera} }} Cube {{ }}"
            );
            let mut document = open(&with_view(&scene, &view));
            assert_eq!(messages(&mut document), [""; 0]);
            let written = Sight { camera: document.picture().camera.unwrap(), ..sight() };
            let wanted = Sight { camera: view, ..sight() };
            assert!(written.pixel(Vec3::ONE).unwrap().distance(wanted.pixel(Vec3::ONE).unwrap()) < 0.5);
        }
    }
}

#[test]
fn a_new_light_follows_the_camera_and_shines_at_the_target() {
    let view = Camera::looking_at(Vec3::Z * 12.0, Vec3::ZERO);
    for (kind, fields) in [
        (Kind::PointLight, "location -2 2.4 3"),
        (Kind::DirectionalLight, "direction 0.46 -0.55 -0.69"),
        (Kind::SpotLight, "location -2 2.4 3  direction 0.46 -0.55 -0.69  cutOffAngle 0.5"),
    ] {
        let mut document = open("Separator {\n  PerspectiveCamera { position 0 0 5 }\n  Sphere { }\n}");
        let Revision { edits, selection } = add_light(&mut document, kind, &view).unwrap();
        let expected = format!(
            "Separator {{\n  PerspectiveCamera {{ position 0 0 5 }}\n  {} {{ {fields}  intensity 0.6 }}\n  Sphere {{ }}\n}}",
            kind.name()
        );
        assert_eq!(finish(&mut document, Ok(edits)).unwrap(), expected);
        assert_eq!(
            lamps(&mut document).into_iter().map(|lamp| (lamp.path, lamp.kind)).collect::<Vec<_>>(),
            [(selection.unwrap(), kind)]
        );
    }
}

#[test]
fn a_light_is_moved_and_its_cone_is_set() {
    let entered = |scene, name, amount| typed(scene, Tool::Move, Axes::World, name, amount);
    assert_eq!(
        entered(
            "Scale { scaleFactor 2 2 2 } ^PointLight { location 0 1.0 0 } Sphere { }",
            "Move along X",
            "3"
        ),
        "Scale { scaleFactor 2 2 2 } PointLight { location 1.5 1.0 0 } Sphere { }"
    );
    assert_eq!(
        entered("^SpotLight { } Sphere { }", "Set the cone's angle", "30"),
        "SpotLight { cutOffAngle 0.523599 } Sphere { }"
    );
}

#[test]
fn a_lights_handle_stays_under_the_pointer() {
    for (scene, name) in [
        (
            "Rotation { rotation 1 2 3 1 } ^DirectionalLight { direction 0 -3 0 } Sphere { }",
            "Swing the light",
        ),
        ("^SpotLight { location 0 0 0 direction -1 -2 -1 } Sphere { }", "Aim the light"),
        ("^PointLight { } Sphere { }", "Move freely"),
    ] {
        let (mut document, _) = select(scene);
        let (mut drag, pressed) = grab(&mut document, &sight(), Tool::Move, Axes::World, name).unwrap();
        let pointer = pressed.lerp(sight().size / 2.0, 0.3) + Vec2::X * 20.0;
        let outcome = drag.follow(&document, pointer, None);
        finish(&mut document, outcome).unwrap();
        let (_, now) = grab(&mut document, &sight(), Tool::Move, Axes::World, name).unwrap();
        assert!(now.distance(pointer) < 1.0, "{name}: {now} is not {pointer}");
    }
}

fn painted(scene: &str, part: usize, value: [f32; 3]) -> String {
    let (mut document, path) = select(scene);
    let brush = Paint::of(&mut document, &path).unwrap().brush(&mut document, &path, part);
    let outcome = brush.and_then(|mut brush| brush.set(&document, value.into()));
    finish(&mut document, outcome).unwrap_or_else(|reason| reason.0)
}

#[test]
fn a_colour_is_changed_where_it_is_written() {
    for (before, after) in [
        (
            "Material { diffuseColor 1.0 1 1 } Separator { ^Cube { } }",
            "Material { diffuseColor 1.0 0.5 0 } Separator { Cube { } }",
        ),
        (
            "Material { } BaseColor { rgb [ 0 0 0, 1 1 1 ] } ^Cube { }",
            "Material { } BaseColor { rgb [ 1 0.5 0, 1 1 1 ] } Cube { }",
        ),
        ("^Separator { Material { } Cube { } }", "Separator { Material { diffuseColor 1 0.5 0 } Cube { } }"),
        ("^PointLight { } Cube { }", "PointLight { color 1 0.5 0 } Cube { }"),
        ("^Cube { }\nCone { }", "Separator {\n  Material { diffuseColor 1 0.5 0 }\n  Cube { }\n}\nCone { }"),
        ("PackedColor { } ^Cube { }", "This colour is packed into orderedRGBA. Change it there."),
    ] {
        assert_eq!(painted(before, DIFFUSE, [1.0, 0.5, 0.0]), after);
    }
    assert_eq!(
        painted("BaseColor { rgb 1 0 0 } ^Cube { }", 5, [0.25; 3]),
        "BaseColor { rgb 1 0 0 } Material { diffuseColor 1 0 0 transparency 0.25 } Cube { }"
    );
}

#[test]
fn each_colour_of_a_list_can_be_changed_and_none_is_dropped() {
    let (mut document, path) = select("BaseColor { rgb [ 0 0 0, 1 1 1, 0 1 0 ] } ^Cube { }");
    let paint = Paint::of_entry(&mut document, &path, 2).unwrap();
    assert_eq!((paint.counts[DIFFUSE], paint.values[DIFFUSE]), (3, Vec3::Y));
    let outcome = paint.brush(&mut document, &path, DIFFUSE).unwrap().set(&document, Vec3::X);
    assert_eq!(finish(&mut document, outcome).unwrap(), "BaseColor { rgb [ 0 0 0, 1 1 1, 1 0 0 ] } Cube { }");
    assert_eq!(
        painted("BaseColor { rgb [ 1 0 0, 0 0 1 ] } ^Cube { }", 5, [0.25; 3]),
        "BaseColor { rgb [ 1 0 0, 0 0 1 ] } Material { diffuseColor [ 1 0 0, 0 0 1 ] transparency 0.25 } Cube { }"
    );
}

#[test]
fn a_group_gets_one_material_for_all_its_shapes() {
    let (mut document, path) = select("BaseColor { rgb 0 1 0 } ^Separator { Cube { } Cone { } } Sphere { }");
    let Revision { edits, selection } =
        Paint::of(&mut document, &path).unwrap().detach(&mut document, &path).unwrap();
    finish(&mut document, Ok(edits)).unwrap();
    let (path, green, red) = (selection.unwrap(), [0, 255, 0, 255], [255, 0, 0, 255]);
    let paint = Paint::of(&mut document, &path).unwrap();
    assert!(!paint.is_inherited(&mut document));
    let outcome = paint.brush(&mut document, &path, DIFFUSE).unwrap().set(&document, Vec3::X);
    finish(&mut document, outcome).unwrap();
    let colors: Vec<_> = instances(&mut document).iter().map(|item| item.material.diffuse).collect();
    assert_eq!(colors, [red, red, green]);
}

#[test]
fn a_shape_looks_the_same_with_a_material_of_its_own() {
    let (mut document, path) =
        select("Material { specularColor 1 1 0 shininess 0.7 } BaseColor { rgb 0 1 0 } ^Cube { } Cone { }");
    let materials =
        |document: &mut Document| instances(document).iter().map(|item| item.material).collect::<Vec<_>>();
    let (before, paint) = (materials(&mut document), Paint::of(&mut document, &path).unwrap());
    assert!(paint.is_inherited(&mut document));
    let Revision { edits, selection } = paint.detach(&mut document, &path).unwrap();
    finish(&mut document, Ok(edits)).unwrap();
    assert_eq!(materials(&mut document), before);
    assert!(!Paint::of(&mut document, &selection.unwrap()).unwrap().is_inherited(&mut document));
}
