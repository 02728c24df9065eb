use ivlab::edit::{self, Place};
use ivlab::schema::Field;

use super::{after, path};

fn set(body: &str, field: Field, values: &[f32]) -> String {
    after(body, |document| {
        let at = document.scene().locate(&path(&[0])).unwrap();
        edit::set_floats(document, &at, field, values)
    })
}

#[test]
fn only_the_numbers_that_change_are_touched() {
    let moved = |body| set(body, Field::translation, &[1.0, 2.5, 3.0]);
    assert_eq!(
        moved("Transform { translation 1.00 # x\n 2 +3e0 }"),
        "Transform { translation 1.00 # x\n 2.5 +3e0 }"
    );
    assert_eq!(moved("Transform { translation 1-2 3 }"), "Transform { translation 1 2.5 3 }");
    assert_eq!(moved("Transform { translation nan 2 3 }"), "Transform { translation 1 2.5 3 }");
    assert_eq!(set("Cube {}", Field::width, &[2.0]), "Cube {}");
    assert_eq!(
        set("BaseColor { rgb 1 0 0 }", Field::rgb, &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0]),
        "BaseColor { rgb [ 1 0 0, 0 1 0 ] }"
    );
}

#[test]
fn a_new_field_follows_the_layout() {
    let wide = |body| set(body, Field::width, &[3.0]);
    assert_eq!(wide("Cube {}"), "Cube { width 3 }");
    assert_eq!(wide("Cube { depth 1 ~ }"), "Cube { depth 1 ~ width 3 }");
    assert_eq!(wide("Cube {\n\tdepth 1 # thin\n}"), "Cube {\n\tdepth 1 # thin\n\twidth 3\n}");
    assert_eq!(
        wide("#Inventor V2.1 ascii\r\nCube {\r\n}"),
        "#Inventor V2.1 ascii\r\nCube {\r\n  width 3\r\n}"
    );
}

#[test]
fn a_broken_or_connected_field_is_left_alone() {
    assert_eq!(
        set("Cube { depth }", Field::width, &[3.0]),
        "declined: Fix line 2 of scene.iv first: expected a number, found `}`."
    );
    assert!(
        set("Cube { width = ElapsedTime {} . timeOut }", Field::width, &[3.0])
            .starts_with("declined: width is connected")
    );
    assert!(set("Cube { }", Field::width, &[f32::NAN]).starts_with("declined"));
}

#[test]
fn a_removed_field_takes_its_line_and_leaves_its_comment() {
    let remove = |body| {
        after(body, |document| {
            let at = document.scene().locate(&path(&[0])).unwrap();
            edit::remove_field(document, &at, Field::width)
        })
    };
    assert_eq!(remove("Cube { width 1 ~ depth 2 }"), "Cube { depth 2 }");
    assert_eq!(remove("Cube {\n  width 1\n  depth 2\n}"), "Cube {\n  depth 2\n}");
    assert_eq!(remove("Cube {\n  width 1 # why\n}"), "Cube {\n  # why\n}");
    assert_eq!(remove("Cube { width 1 = ElapsedTime { } . timeOut }"), "Cube { }");
}

#[test]
fn a_new_node_is_indented_as_its_neighbours_are() {
    let insert = |body, at: &[u32], place| {
        after(body, |document| edit::insert_node(document, &path(at), place, "Cone {\n  height 1\n}"))
    };
    let body = "Group {\n    # A box.\n    Cube { } # Here.\n}\n";
    let cone = "    Cone {\n      height 1\n    }\n";
    assert_eq!(
        insert(body, &[0, 0], Place::Before),
        format!("Group {{\n{cone}    # A box.\n    Cube {{ }} # Here.\n}}\n")
    );
    assert_eq!(
        insert(body, &[0], Place::Last),
        format!("Group {{\n    # A box.\n    Cube {{ }} # Here.\n{cone}}}\n")
    );
    assert_eq!(insert("Group { }", &[0], Place::First), "Group {\n  Cone {\n    height 1\n  }\n}");
    assert_eq!(insert("", &[], Place::Last), "Cone {\n  height 1\n}\n");
    assert_eq!(insert("Cube { }", &[0], Place::Last), "declined: Cube holds no children.");
}
