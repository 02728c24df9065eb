//! NURBS nodes and the profiles that trim them.

use std::f64::consts::PI;

use ivlab::document::Document;
use ivlab::traverse::Sides;

const CORNERS: &str = "Coordinate3 { point [ 0 0 0, 2 0 0, 0 2 0, 2 2 0 ] }";
const PATCH: &str = "numUControlPoints 2 numVControlPoints 2 uKnotVector [0,0,1,1] vKnotVector [0,0,1,1]";
const OUTLINE: &str = "ProfileCoordinate2 { point [ 0 0, 1 0, 1 1, 0 1 ] }";

fn open(scene: &str) -> Document {
    Document::from_text("scene.iv", format!("#Inventor V2.1 ascii\n{scene}"))
}

#[track_caller]
fn assert_area(scene: &str, expected: f64) {
    let mut document = open(scene);
    assert_eq!(document.diagnostics(), []);
    let area = document.info().area;
    assert!((area - expected).abs() < 1e-3, "the area is {area}, not {expected}");
}

#[test]
fn a_curve_on_weighted_points_is_an_exact_arc() {
    let points = "Coordinate4 { point [ 3 0 0 1, 2.12132 2.12132 0 0.707107, 0 3 0 1 ] }";
    let fields = "numControlPoints 3 knotVector [0,0,0,1,1,1]";
    for (shape, start) in
        [("NurbsCurve {", glam::Vec3::X), ("IndexedNurbsCurve { coordIndex [2,1,0]", glam::Vec3::Y)]
    {
        let list = open(&format!("{points} {shape} {fields} }}")).draw_list();
        let positions = &list.root.items[0].mesh.positions;
        assert_eq!(positions[0], start * 3.0);
        assert!(positions.len() > 8 && positions.iter().all(|point| (point.length() - 3.0).abs() < 1e-4));
    }
}

#[test]
fn surfaces_take_their_points_in_order_or_by_index() {
    assert_area(&format!("{CORNERS} NurbsSurface {{ {PATCH} }}"), 4.0);
    assert_area(&format!("{CORNERS} IndexedNurbsSurface {{ {PATCH} coordIndex [0,1,2,2] }}"), 2.0);
}

#[test]
fn profiles_are_joined_replaced_and_scoped() {
    let area = |profiles: &str, expected| {
        assert_area(&format!("{CORNERS} {OUTLINE} {profiles} NurbsSurface {{ {PATCH} }}"), expected);
    };
    area("LinearProfile { index [0,1] } LinearProfile { index [1,2,0] linkage ADD_TO_CURRENT }", 2.0);
    area("LinearProfile { index [0,1,2,3,0] } LinearProfile { index [0,1,3,0] }", 2.0);
    area("Separator { LinearProfile { index [0,1,2,0] } }", 4.0);
    // A quarter of the unit circle, clockwise, on coordinates that the outline does not share.
    area(
        "Complexity { value 1 } LinearProfile { index [0,1,2,3,0] }
         ProfileCoordinate3 { point [ 0.1 0.6 1, 0.424264 0.424264 0.707107, 0.6 0.1 1, 0.1 0.1 1 ] }
         NurbsProfile { index [0,1,2] knotVector [0,0,0,1,1,1] linkage START_NEW }
         LinearProfile { index [2,3,0] linkage ADD_TO_CURRENT }",
        4.0 - PI / 4.0,
    );
}

#[test]
fn a_texture_surface_gives_the_texture_coordinates() {
    let scene = format!(
        "{CORNERS} TextureCoordinate2 {{ point [ 0 0, 6 0, 0 6, 6 6 ] }} Texture2 {{ image 1 1 1 0xff }}
         NurbsSurface {{ {PATCH} {} }}",
        PATCH.replace('U', "S").replace("VC", "TC").replace("uK", "sK").replace("vK", "tK")
    );
    let list = open(&scene).draw_list();
    let mesh = &list.root.items[0].mesh;
    assert_eq!(mesh.uvs.len(), mesh.positions.len());
    assert!(
        mesh.positions.iter().zip(&mesh.uvs).all(|(point, uv)| uv.distance(point.truncate() * 3.0) < 1e-5)
    );
}

#[test]
fn faults_are_reported_on_the_line_that_has_them() {
    let patch = format!("NurbsSurface {{ {PATCH} }}");
    for (scene, words) in [
        ("NurbsCurve { numControlPoints 3\nknotVector [0,1] }".into(), "need from 5 to 6 knots"),
        ("NurbsCurve { numControlPoints 2 knotVector [0,1,\n0,1] }".into(), "never decrease"),
        ("NurbsCurve { knotVector [0,0,1,2,3,4,4]\nnumControlPoints 5 }".into(), "there are only 4"),
        ("IndexedNurbsCurve { numControlPoints 2 coordIndex [0,\n9] }".into(), "index 9 is out of range"),
        (format!("NurbsSurface {{ {PATCH}\nvKnotVector [0,1] }}"), "V knots"),
        (format!("{OUTLINE} LinearProfile {{ index [0,1,\n4] }} {patch}"), "4 profile coordinates"),
        (
            format!("{OUTLINE} NurbsProfile {{ index [0,1,2]\nknotVector [0] }} {patch}"),
            "profile is left out",
        ),
    ] {
        let diagnostics = open(&format!("{CORNERS} {scene}")).diagnostics();
        assert!(
            diagnostics.iter().any(|found| found.line == 3 && found.message.contains(words)),
            "{diagnostics:?}"
        );
    }
}

#[test]
fn solid_hints_hide_the_back_unless_they_would_hide_the_front() {
    for (ordering, sides) in [("COUNTERCLOCKWISE", Sides::FrontOnly), ("CLOCKWISE", Sides::LitFromBoth)] {
        let hints = format!("ShapeHints {{ vertexOrdering {ordering} shapeType SOLID }}");
        let list = open(&format!("{hints} {CORNERS} NurbsSurface {{ {PATCH} }}")).draw_list();
        assert_eq!(list.root.items[0].look.sides, sides);
    }
}
