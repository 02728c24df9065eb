//! One selection in the text, the tree and the picture.

use glam::{Vec2, Vec3};
use ivlab::document::{Document, Path};
use ivlab::syntax::Severity;
use ivlab::traverse::Camera;

use crate::support::*;

const CAR: &str = "Switch { DEF wheel Separator { Cube { } } }
Separator { Translation { translation -3 0 0 } USE wheel }
Separator { Translation { translation 3 0 0 } USE wheel }
";

fn indices(path: &Path) -> Vec<u32> {
    path.0.iter().map(|step| step.index).collect()
}

/// Selects what is seen at a point of the world, from the front.
fn click(document: &mut Document, x: f32, y: f32) -> Option<Vec<u32>> {
    let camera = Camera::looking_at(Vec3::Z * 30.0, Vec3::ZERO);
    let hit = document.pick(&camera, camera.project(Vec3::new(x, y, 0.0), 1.0).unwrap(), Vec2::splat(600.0));
    document.select(hit.map(|hit| hit.path));
    document.selected().map(indices)
}

fn put_cursor(document: &mut Document, before: &str) -> Vec<u32> {
    let path = document.path_at("scene.iv", text(document).find(before).unwrap());
    document.select(path);
    indices(document.selected().unwrap())
}

#[test]
fn a_click_selects_one_instance_of_a_shared_node() {
    let mut document = open(CAR);
    assert_eq!(click(&mut document, 0.0, 0.0), None);
    assert_eq!(click(&mut document, 3.0, 0.0), Some(vec![2, 1, 0]));
    let selection = document.selection().unwrap();
    assert_eq!(
        (&text(&document)[selection.span], selection.ordinals, selection.world_matrix.translation.x),
        ("Cube { }", 1..2, 3.0)
    );
    assert_eq!(selection.use_span.unwrap().1.start, text(&document).rfind("USE").unwrap());
    let row = document.reveal(&selection.path).unwrap();
    let rows = document.rows(row - 1..row + 1);
    assert_eq!(
        (rows[0].is_use, rows[0].uses, rows[0].name.as_deref(), rows[1].selected, rows[1].depth),
        (true, 2, Some("wheel"), true, 2)
    );
}

#[test]
fn the_cursor_in_a_definition_stays_with_the_selected_instance_or_finds_a_drawn_one() {
    let mut document = open(CAR);
    assert_eq!(put_cursor(&mut document, "Cube"), [1, 1, 0]);
    click(&mut document, 3.0, 0.0);
    assert_eq!(put_cursor(&mut document, "DEF wheel"), [2, 1]);
    assert_eq!(put_cursor(&mut document, "translation -3"), [1, 0]);
    assert_eq!(document.selection().unwrap().world_matrix.translation.x, -3.0);
}

#[test]
fn the_selection_and_the_open_rows_survive_edits() {
    let mut document = open(CAR);
    click(&mut document, 3.0, 0.0);
    let path = document.selected().unwrap().clone();
    let row = document.reveal(&path).unwrap();
    replace(&mut document, "Switch", "Info { } Switch");
    replace(&mut document, "Cube", "Cone");
    assert_eq!(indices(document.selected().unwrap()), [3, 1, 0]);
    assert!(document.rows(row + 1..row + 2)[0].selected);

    let reformatted = text(&document).replace("{ ", "{\n  ");
    document.edit("scene.iv", 0..usize::MAX, &reformatted);
    assert_eq!(document.selection().unwrap().type_name, "Cone");
    replace(&mut document, "Cone {\n  }", "");
    assert_eq!(document.selection(), None);
}

#[test]
fn the_picture_of_broken_text_can_still_be_clicked() {
    let mut document = open(CAR);
    replace(&mut document, "Separator { Translation", "Group { Separator { Translation");
    assert_eq!(click(&mut document, 3.0, 0.0), Some(vec![1, 1, 1, 0]));
    assert_eq!(document.selection().unwrap().ordinals, 1..2);
    assert!(
        document
            .rows(0..20)
            .iter()
            .any(|row| row.type_name == "Group" && row.severity == Some(Severity::Error))
    );
}

#[test]
fn flat_mirrored_and_thin_things_are_picked() {
    let solid = "ShapeHints { vertexOrdering COUNTERCLOCKWISE shapeType SOLID }";
    for shape in [
        "Scale { scaleFactor 1 1 0 } Cube { }",
        "Scale { scaleFactor -1 1 1 } Cube { }",
        "Coordinate3 { point [ -1 0.1 0, 1 0.1 0 ] } LineSet { }",
    ] {
        assert!(click(&mut open(&format!("{solid} {shape}")), 0.2, 0.0).is_some(), "{shape}");
    }
    assert_eq!(click(&mut open("Cube { } Cube { width 3 } Cube { depth 1 }"), 0.0, 0.1), Some(vec![1]));
    assert_eq!(
        click(&mut open("Cube { } PickStyle { style UNPICKABLE } Cube { depth 5 }"), 0.0, 0.1),
        Some(vec![0])
    );
}

#[test]
fn every_instance_leads_to_its_path_and_back() {
    let wide = "Separator { Translation { translation 1 0 0 } USE pair }\n".repeat(300);
    let mut document = open(&format!(
        "DEF pair Separator {{ Cube {{ }} Array {{ numElements1 2 Cone {{ }} }} }} {wide} ShapeKit {{ shape Cube {{ }} }}"
    ));
    let items = instances(&mut document);
    assert_eq!(items.len(), 904);
    for item in items.iter().step_by(43) {
        let found = document.traverse(|traversal, cache| {
            let path = traversal.path_of(cache, item.ordinal)?;
            traversal.instance(cache, &path)
        });
        let instance = found.flatten().unwrap();
        assert_eq!(
            (instance.ordinals, instance.matrix),
            (item.ordinal..item.ordinal + 1, item.matrix.into())
        );
    }
}
