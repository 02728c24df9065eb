use glam::{Vec3, vec3};
use ivlab::document::Document;
use ivlab::geometry::newell;
use ivlab::teach::mesh::anatomy::newell_terms;
use ivlab::teach::mesh::{List, MeshView, Options};
use ivlab::traverse::Camera;
use proptest::prelude::*;

use super::{assert_says, point, seeded, select, shown};
use crate::support::{open, replace};

const PYRAMID: &str = "Coordinate3 { point [ -1 0 1, 1 0 1, 1 0 -1, -1 0 -1, 0 1 0 ] }
    IndexedFaceSet { coordIndex [ 0, 1, 4, -1, 1, 2, 4, -1, 2, 3, 4, -1, 3, 0, 4, -1, 3, 2, 1, 0 ] }";

fn lines(document: &mut Document, list: List, clicked: Option<Vec3>) -> Vec<String> {
    let (mut view, camera) = (MeshView::default(), Camera::looking_at(vec3(0.0, 0.5, 9.0), Vec3::ZERO));
    view.clicked = clicked;
    let options = Options { list, winding: true, ..Options::default() };
    let (mut lines, overlay) = shown(|sheet| view.show(document, &camera, options, sheet));
    lines.extend(overlay.labels.iter().map(|label| format!("label {}", label.text)));
    lines
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_terms_that_are_shown_add_up_to_the_normal(corners in prop::collection::vec(point(3.0), 3..9)) {
        let sum: Vec3 = newell_terms(&corners).into_iter().sum();
        prop_assert!(sum.abs_diff_eq(newell(corners.into_iter()), 1e-3));
    }
}

#[test]
fn the_lists_have_the_numbers_of_the_text() {
    let mut document = open(PYRAMID);
    let faces = lines(&mut document, List::Faces, None);
    assert_says(
        &faces,
        &["5 vertices", "8 edges", "5 faces", "0 | 0 1 4 | 0 0.707 0.707", "4 | 3 2 1 0 | 0 -1 0"],
    );
    assert_says(&faces, &["1 shows its front", "4 show their back"]);
    assert_says(&lines(&mut document, List::Vertices, None), &["4 | 0 1 0 | 0 1 2 3"]);
    assert_says(&lines(&mut document, List::Edges, None), &["0 | 0 1 | 0 4"]);
}

#[test]
fn a_click_finds_its_entry_through_a_mirror() {
    let mut document = open(&format!("Scale {{ scaleFactor -2 2 2 }} {PYRAMID}"));
    let clicked = Some(vec3(-1.6, 0.4, 1.5));
    assert_says(
        &lines(&mut document, List::Faces, clicked),
        &["label 1", "Edge 1 → 2 | 0 | 4 | 0", "Sum of 3 edges | 2 | 2 | 0", "1 shows its front"],
    );
    assert_says(&lines(&mut document, List::Vertices, clicked), &["label 1"]);
}

#[test]
fn wrong_winding_is_flagged() {
    let mut document = open(PYRAMID);
    let is_flagged = |document: &mut Document| {
        lines(document, List::Faces, None).iter().any(|line| line.contains("wound"))
    };
    assert!(!is_flagged(&mut document));
    replace(&mut document, "0, 1, 4", "1, 0, 4");
    assert_says(
        &lines(&mut document, List::Edges, None),
        &["Edges between faces that are wound opposite ways: 0 1 2", "0 ⚠ | 0 1 | 0 4"],
    );
    let mut document = open(&format!("ShapeHints {{ vertexOrdering CLOCKWISE }} {PYRAMID}"));
    assert_says(
        &lines(&mut document, List::Faces, None),
        &["The solid is inside out: every face is wound to face inwards."],
    );
}

#[test]
fn given_normals_that_disagree_are_flagged() {
    let normals =
        "Normal { vector [ 0 1 1, 1 1 0, 0 1 -1, -1 -1 0, 0 -1 0 ] } NormalBinding { value PER_FACE }";
    let mut document = open(&format!("{normals} {PYRAMID}"));
    assert_says(
        &lines(&mut document, List::Normals, None),
        &["Faces whose given normals disagree with Newell's: 3", "3 ⚠ | -1 -1 0 | 3", "4 | 0 -1 0 | 4"],
    );
    assert_says(
        &lines(&mut document, List::Faces, Some(vec3(-0.5, 0.5, 0.0))),
        &["Given normal 3, 90° off | -1 | -1 | 0"],
    );

    let smooth = "vertex [ 0 0 0, 1 0 0, 0 1 0 ] normal [ -1 -1 1, 1 0 1, 0 0 -1 ] normalBinding PER_VERTEX";
    let mut document = open(&format!("FaceSet {{ vertexProperty VertexProperty {{ {smooth} }} }}"));
    assert_says(&lines(&mut document, List::Normals, None), &["0 | -1 -1 1 | 0", "2 ⚠ | 0 0 -1 | 0"]);
}

#[test]
fn a_primitive_shares_its_corners() {
    let mut document = open("Sphere {} Cube { width 4 } Cylinder {}");
    select(&mut document, "Cube");
    assert_says(
        &lines(&mut document, List::Vertices, None),
        &["8 vertices", "12 edges", "6 faces", "0 | -2 -1 1 | 0 2 5"],
    );
    for ordinal in 0..3 {
        let (anatomy, _) = MeshView::default().read(&mut document, ordinal).unwrap();
        assert_eq!(anatomy.vertices.len() + anatomy.faces.len(), anatomy.edges.len() + 2);
        assert!(!anatomy.is_inside_out);
    }
}

#[test]
fn a_nurbs_shape_has_a_control_net() {
    let mut document = open(
        "Coordinate4 { point [ 0 0 0 1, 2 0 0 2, 2 0 0 1, 0 1 0 1, 1 1 1 1, 2 1 0 1 ] }
        NurbsSurface { numUControlPoints 3 numVControlPoints 2 uKnotVector [ 0, 0, 0, 1, 1, 1 ] vKnotVector [ 0, 0, 1, 1 ] }",
    );
    assert_says(
        &lines(&mut document, List::Net, None),
        &["The control net has 3 × 2 points. The mesh is computed from it.", "1 | 1 0 0 | 2"],
    );
}
