use ivlab::document::Document;
use ivlab::edit::Outcome;
use ivlab::edit::model::solids::{Operands, Operation, Solid};
use ivlab::edit::paint::{DIFFUSE, Paint};
use proptest::prelude::*;

use super::{assert_close, measure, path_to, perform, seeded};
use crate::support::{instances, open, replace, text};

const CUBES: &str = "DEF Part Separator {\n  Cube { }\n  Translation { translation 1 1 1 }\n  Cube { width 2 }  # @param w 1 9\n}";

fn combine(document: &mut Document, needle: &str, operation: Operation) -> Outcome {
    let path = path_to(document, needle);
    Operands::near(document, &path).unwrap().combine(document, operation)?.0.run(document)
}

fn combined(body: &str, operation: Operation) -> Document {
    let mut document = open(body);
    perform(&mut document, |document| combine(document, "DEF Part", operation));
    document
}

fn refresh(document: &mut Document) -> usize {
    let mut count = 0;
    while let Some(solid) = Solid::next_stale(document) {
        perform(document, |document| solid.update(document, solid.operation, false)?.run(document));
        count += 1;
    }
    count
}

#[test]
fn two_cubes_give_their_known_measures() {
    for (operation, area, volume) in [
        (Operation::Union, 42.0, 15.0),
        (Operation::Intersection, 6.0, 1.0),
        (Operation::Difference, 24.0, 7.0),
    ] {
        let mut document = combined(CUBES, operation);
        let found = measure(&mut document);
        assert!(found.is_watertight && Solid::next_stale(&mut document).is_none());
        assert_close(found.area, area, 1e-6);
        assert_close(found.volume, volume, 1e-6);
    }
}

#[test]
fn painting_leaves_a_generated_result_alone() {
    let mut document =
        combined(&CUBES.replace("  Translation", "  BaseColor { rgb 1 0 0 } Translation"), Operation::Union);
    let face = path_to(&mut document, "IndexedFaceSet");
    let paint = Paint::of(&mut document, &face).unwrap();
    assert!(!paint.is_inherited(&mut document));
    assert!(paint.brush(&mut document, &face, DIFFUSE).is_err_and(|reason| reason.0.contains("operands")));
}

#[test]
fn faces_that_coincide_and_mirrored_or_inherited_shapes_are_handled() {
    let tetrahedron = "Coordinate3 { point [ 0 0 0, 3 0 0, 0 3 0, 0 0 3 ] }";
    let faces = "IndexedFaceSet { coordIndex [ 0,2,1,-1, 0,1,3,-1, 0,3,2,-1, 1,2,3,-1 ] }";
    for (lead, operands, operation, volume) in [
        ("", "Cube { } Cube { }", Operation::Union, 8.0),
        ("", "Cube { } Cube { width 1 depth 1 }", Operation::Difference, 6.0),
        ("", "Cube { } Translation { translation 2 0 0 } Cube { }", Operation::Union, 16.0),
        ("", "Cube { } Scale { scaleFactor -0.5 0.5 0.5 } Cube { }", Operation::Difference, 7.0),
        (tetrahedron, &format!("Cube {{ }} {faces}"), Operation::Intersection, 1.0),
    ] {
        let found = measure(&mut combined(&format!("{lead} DEF Part Separator {{ {operands} }}"), operation));
        assert!(found.is_watertight, "{operands}");
        assert_close(found.volume, volume, 1e-6);
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn volumes_add_up(
        shapes in [0..4usize, 0..4],
        [x, y, z, angle] in [-0.5..0.5f32, -0.5..0.5, 0.3..0.7, 0.0..3.0],
    ) {
        let [a, b] = shapes.map(|index| ["Cube { }", "Sphere { }", "Cone { }", "Cylinder { }"][index]);
        let b = format!("Transform {{ translation {x} {y} {z} rotation 1 2 3 {angle} }} {b}");
        let detail = "Complexity { value 0.3 }";
        let [union, common, rest] = [Operation::Union, Operation::Intersection, Operation::Difference].map(|operation| {
            let found = measure(&mut combined(&format!("{detail} DEF Part Separator {{ {a} {b} }}"), operation));
            assert!(found.is_watertight);
            found.volume
        });
        let [a, b] = [a, &b].map(|shape| measure(&mut open(&format!("{detail} {shape}"))).volume);
        assert_close(union + common, a + b, 1e-4);
        assert_close(rest + common, a, 1e-4);
    }
}

#[test]
fn a_tree_follows_a_change_to_a_leaf_and_keeps_colours() {
    let cutter = "BaseColor { rgb 1 0 0 } Translation { translation -1 -1 -1 } Cube { }";
    let mut document = combined(&format!("DEF Whole Separator {{\n{CUBES}\n{cutter}\n}}"), Operation::Union);
    perform(&mut document, |document| combine(document, "DEF Whole", Operation::Difference));
    assert_close(measure(&mut document).volume, 14.0, 1e-6);
    assert!(instances(&mut document)[0].mesh.colors.contains(&[255, 0, 0, 255]));
    assert_eq!(refresh(&mut document), 0);
    replace(&mut document, "width 2", "width 1");
    assert_eq!(refresh(&mut document), 2);
    assert_close(measure(&mut document).volume, 10.5, 1e-6);

    let mut formatted = Document::from_text("a.iv", ivlab::syntax::format(text(&document)).unwrap());
    assert_eq!(refresh(&mut formatted), 0);
    let before = text(&document).to_string();
    for (index, show, shapes) in [(0, true, 3), (1, false, 1)] {
        let solid = Solid::all(&mut document).remove(index).unwrap();
        perform(&mut document, |document| solid.show_operands(document, show));
        assert_eq!((document.info().instances, refresh(&mut document)), (shapes, 0));
    }
    assert_eq!(text(&document), before);
}

#[test]
fn a_result_that_was_changed_by_hand_is_kept() {
    let mut document = combined(CUBES, Operation::Union);
    replace(&mut document, "creaseAngle 0.5", "creaseAngle 2");
    let solid = Solid::all(&mut document).remove(0).unwrap();
    assert!(solid.update(&mut document, Operation::Difference, false).err().unwrap().0.contains("by hand"));
}

#[test]
fn what_cannot_be_combined_is_explained() {
    for (second, cause) in [
        ("DEF Cup Cylinder { parts (SIDES | BOTTOM) }", "Cup on line 3 is an open mesh"),
        ("Coordinate3 { point [ 0 0 0, 1 1 1 ] } LineSet { }", "no inside"),
        ("Translation { translation 9 0 0 } Cube { }", "The intersection of these shapes is empty."),
        ("PointLight { } Cube { }", "A light or a camera"),
        ("Array { numElements1 1000 Cube { } }", "the limits"),
    ] {
        let mut document = open(&format!("DEF Part Separator {{ Cube {{ }}\n{second} }}"));
        let reason = combine(&mut document, "DEF Part", Operation::Intersection).unwrap_err().0;
        assert!(reason.contains(cause), "{reason}");
    }
}

#[cfg(feature = "cli")]
#[test]
fn a_solid_follows_a_parameter_on_the_command_line() {
    let document = combined(CUBES, Operation::Union);
    let (status, output, _) = crate::cli::run(std::path::Path::new("."), "info - --set w=8", text(&document));
    assert!(status == 0 && output.contains("-3 -1 -1 to 5 2 2"), "{output}");
}
