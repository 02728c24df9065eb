use ivlab::edit::inspect::{self, Control};
use ivlab::schema::{Field, Kind, Role};

use super::{after, path};
use crate::support::{messages, open};

fn typed(body: &str, field: Field, cell: usize, words: &str) -> String {
    after(body, |document| {
        let at = document.scene().locate(&path(&[0])).unwrap();
        inspect::set_cell(document, &at, field, cell, words)
    })
}

#[test]
fn each_kind_of_cell_writes_its_value() {
    assert_eq!(typed("Transform { }", Field::translation, 1, "2.5"), "Transform { translation 0 2.5 0 }");
    assert_eq!(typed("RotationXYZ { }", Field::angle, 0, "90°"), "RotationXYZ { angle 1.5708 }");
    assert_eq!(typed("RotationXYZ { axis X }", Field::axis, 0, "Z"), "RotationXYZ { axis Z }");
    assert_eq!(typed("Cylinder { }", Field::parts, 1, "FALSE"), "Cylinder { parts (SIDES | BOTTOM) }");
    assert_eq!(typed("Rotor { }", Field::on, 0, "FALSE"), "Rotor { on FALSE }");
    assert_eq!(typed("Switch { Cube { } }", Field::whichChild, 0, "0"), "Switch { whichChild 0 Cube { } }");
    assert_eq!(typed("Text2 { }", Field::string, 0, "a \"} b"), "Text2 { string \"a \\\"} b\" }");
    assert_eq!(typed("BaseColor { rgb .801 0 0 }", Field::rgb, 3, "#cc8000"), "BaseColor { rgb .801 0.5 0 }");
    assert_eq!(typed("FaceSet { }", Field::numVertices, 0, "3, 4"), "FaceSet { numVertices [ 3, 4 ] }");
}

#[test]
fn what_is_no_value_stays_out_of_the_text() {
    for words in ["wide", "", "1 2", "1e99", "90°"] {
        assert!(typed("Cube { }", Field::width, 0, words).starts_with("declined"), "{words}");
    }
    for words in ["[ 1", "[ 1 ] } Cube {", "[ 1 ] # x", "1.5", "[ 1 ] ~"] {
        assert!(typed("FaceSet { }", Field::numVertices, 0, words).starts_with("declined"), "{words}");
    }
}

#[test]
fn every_field_of_every_type_has_a_row_and_takes_a_number() {
    for ty in Kind::all().filter(|ty| ty.kind != Kind::Path && Kind::named(ty.name) == Some(ty.kind)) {
        let mut document = open(&format!("{} {{ }}", ty.name));
        let at = document.scene().locate(&path(&[0])).unwrap();
        let rows = inspect::field_rows(&document, &at);
        assert_eq!(
            rows.len(),
            at.node
                .kind
                .spec()
                .fields
                .iter()
                .filter(|spec| spec.role == Role::Plain && Some(spec.field) != ty.kind.child_field())
                .count(),
            "{}",
            ty.name
        );
        for row in rows.iter().filter(|row| matches!(row.control, Control::Numbers | Control::Color)) {
            let mut changed = open(&typed(&format!("{} {{ }}", ty.name), row.field, 0, "7"));
            let at = changed.scene().locate(&path(&[0])).unwrap();
            assert!(
                inspect::field_rows(&changed, &at)
                    .iter()
                    .any(|new| new.field == row.field && new.cells[0] == "7"),
                "{}.{}",
                ty.name,
                row.name
            );
            assert!(!messages(&mut changed).concat().contains("error"), "{}.{}", ty.name, row.name);
        }
    }
}

#[test]
fn a_field_can_be_ignored_and_heeded_again() {
    let set = |body, ignored| {
        after(body, |document| {
            let at = document.scene().locate(&path(&[0])).unwrap();
            inspect::set_ignored(document, &at, Field::shininess, ignored)
        })
    };
    for (plain, ignored) in [
        ("Material { shininess 1 }", "Material { shininess 1 ~ }"),
        ("Material { }", "Material { shininess ~ }"),
    ] {
        assert_eq!((&*set(plain, true), &*set(ignored, false)), (ignored, plain));
    }
}

#[test]
fn inherited_values_name_their_sources_on_each_path() {
    let mut document = open(
        "Group { DEF red BaseColor { rgb 1 0 0 } }\nDEF box Cube { }\nSeparator { DrawStyle { } }\nPointLight { }\nBaseColor { rgb 0 0 1 }\nUSE box\nSwitch { USE box }",
    );
    let mut rows = |at: &[u32]| {
        let rows = inspect::inherited(&mut document, &path(at))?.into_iter();
        Some(
            rows.map(|row| (format!("{} {} from {}", row.name, row.value, row.origin), row.source))
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(rows(&[1]).unwrap(), [("diffuseColor 1 0 0 from red, line 2".into(), Some(path(&[0, 0])))]);
    assert_eq!(
        rows(&[5]).unwrap(),
        [
            ("diffuseColor 0 0 1 from BaseColor, line 6".into(), Some(path(&[4]))),
            ("light PointLight from PointLight, line 5".into(), Some(path(&[3])))
        ]
    );
    assert_eq!(rows(&[0, 0]).unwrap(), [("diffuseColor 0.8 0.8 0.8 from default".into(), None)]);
    assert_eq!(rows(&[6, 0]), None);
}
