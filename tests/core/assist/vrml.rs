//! The same gestures in VRML97, whose children stand in lists, and whose ROUTEs name nodes.

use ivlab::document::Document;
use ivlab::edit::structure::{self as gesture, Revised};
use ivlab::edit::{self, Place, assist};
use ivlab::schema::{Field, Kind};

use super::{after, path, revised, with_cursor};
use crate::support::{assert_near, instances, messages, open};

const HEADER: &str = "#VRML V2.0 utf8\n";

/// Also checks that the result reads without a word of complaint.
#[track_caller]
fn result(body: &str, gesture: impl FnOnce(&mut Document) -> Revised) -> String {
    let text = revised(&format!("{HEADER}{body}"), gesture);
    if text.starts_with(HEADER) {
        assert_eq!(messages(&mut open(&text)), [""; 0], "{text}");
    }
    text.replace(HEADER, "")
}

#[test]
fn a_child_goes_into_the_list_whatever_form_that_has() {
    let add =
        |body| result(body, |document| gesture::add(document, &path(&[0]), Place::Last, Kind::VRMLShape));
    assert_eq!(add("Group { }"), "Group { children [\n  Shape { }\n] }");
    assert_eq!(add("Group { children [ ] }"), "Group { children [\n  Shape { }\n] }");
    assert_eq!(add("Group { children Group { } }"), "Group { children [ Group { } Shape { } ] }");
    assert_eq!(add("Group { children [ Group { } ] }"), "Group { children [ Group { } Shape { } ] }");
    let moved = after(&format!("{HEADER}Transform {{\n  children [\n    Shape {{ }}\n  ]\n}}"), |document| {
        let at = document.scene().locate(&path(&[0])).unwrap();
        edit::set_floats(document, &at, Field::translation, &[1.0, 0.0, 0.0])
    });
    assert!(moved.contains("Transform {\n  translation 1 0 0\n  children ["), "{moved}");
}

#[test]
fn a_lone_child_can_be_deleted_moved_grouped_and_hidden() {
    let (body, at) = ("Group { children DEF a Shape { } } USE a", path(&[0, 0]));
    assert_eq!(
        result(body, |document| gesture::delete(document, &at, 1)),
        "Group { children [ ] } DEF a Shape { }"
    );
    assert_eq!(
        result(body, |document| gesture::move_node(document, &at, &path(&[1]), Place::After, false)),
        "Group { children [ ] } DEF a Shape { } USE a"
    );
    assert_eq!(
        result(body, |document| gesture::group(document, &at, 1)),
        "Group { children Transform { children [ DEF a Shape { } ] } } USE a"
    );
    let hidden = result(body, |document| gesture::toggle_hidden(document, &at));
    assert_eq!(hidden, "Group { children DEF hidden Switch { choice [ DEF a Shape { } ] } } USE a");
    assert_eq!(result(&hidden, |document| gesture::toggle_hidden(document, &at)), body);
}

#[test]
fn routes_and_protos_keep_their_nodes() {
    let body = "PROTO P [ ] { DEF a Group { } } P { } DEF a Transform { } DEF b Transform { } ROUTE a.scale TO b.scale";
    let renamed = after(&format!("{HEADER}{body}"), |document| {
        let at = document.scene().locate(&path(&[2])).unwrap();
        gesture::rename(document, &at, "c")
    });
    assert!(renamed.ends_with(&result(body, |document| Ok(gesture::extract(document, &path(&[2]), "c")?.0))));
    assert!(
        renamed.ends_with(&body.replace("a Transform", "c Transform").replace("a.scale", "c.scale")),
        "{renamed}"
    );
    assert_eq!(
        result(body, |document| gesture::delete(document, &path(&[2]), 1)),
        "declined: The ROUTE on line 2 names a, and would lose it."
    );
    assert!(
        result(body, |document| gesture::move_node(document, &path(&[1]), &path(&[0]), Place::Before, false))
            .starts_with("declined: A PROTO")
    );
    assert!(
        result(body, |document| gesture::delete(document, &path(&[1, 0]), 1))
            .starts_with("declined: The nodes of P")
    );
}

#[test]
fn completion_speaks_the_dialect_of_the_file() {
    let offers = |body: &str, label: &str| {
        let (mut document, offset) = with_cursor(&format!("{HEADER}{body}"));
        assist::completions(&mut document, "scene.iv", offset)
            .unwrap()
            .1
            .iter()
            .any(|option| option.label == label)
    };
    assert!(offers("DEF clock TimeSensor { } ROUTE ‸", "clock"));
    assert!(offers("DEF clock TimeSensor { } ROUTE clock.‸", "fraction_changed"));
    assert!(offers("Group { children [ Shape { } S‸ ] }", "Shape") && offers("Shape { geometry B‸ }", "Box"));
    assert!(
        offers("Transform { sc‸ }", "scale")
            && !offers("Transform { S‸ }", "Shape")
            && !offers("S‸", "Separator")
    );
}

#[test]
fn a_moved_node_keeps_its_pose() {
    let scene =
        "Transform { translation 4 0 0 children Shape { geometry Box { } } } Transform { scale 2 2 2 }";
    let moved = result(scene, |document| {
        gesture::move_node(document, &path(&[0, 0]), &path(&[1]), Place::First, true)
    });
    assert!(moved.contains("translation 2 0 0 scale 0.5 0.5 0.5\n"), "{moved}");
    let item = instances(&mut open(&format!("{HEADER}{moved}"))).remove(0);
    assert_near([item.matrix.translation.x, item.matrix.x_axis.x], [4.0, 1.0]);
}

#[test]
fn inventors_nodes_and_stray_parts_are_declined() {
    let inserted =
        after(HEADER, |document| edit::insert_node(document, &path(&[]), Place::Last, "Rotor { }"));
    assert!(inserted.starts_with("declined: This needs Inventor's Rotor"), "{inserted}");
    let pasted = result("Shape { geometry Box { } }", |document| {
        let geometry = document.path_at("scene.iv", HEADER.len() + "Shape { geometry B".len()).unwrap();
        let clip = gesture::copy(document, &geometry)?;
        gesture::paste_copy(document, &clip, &path(&[]), Place::Last)
    });
    assert_eq!(pasted, "declined: Box belongs in a field, not among a group's children.");
    let bound = "PROTO P [ field MFNode what Fog { } ] { Group { children IS what } } P { }";
    let deleted = result(bound, |document| gesture::delete(document, &path(&[1, 0, 0]), 1));
    assert!(deleted.starts_with("declined: These nodes come from the instance's what"), "{deleted}");
}

#[test]
fn a_cell_of_an_instance_starts_from_its_protos_default() {
    let body = "PROTO P [ field SFVec3f at 4 5 6 ] { Transform { translation IS at } } P { }";
    let typed = after(&format!("{HEADER}{body}"), |document| {
        let at = document.scene().locate(&path(&[1])).unwrap();
        edit::inspect::set_cell(document, &at, at.node.field_named("at").unwrap(), 1, "9")
    });
    assert!(typed.ends_with("P { at 4 9 6 }"), "{typed}");
}
