use ivlab::document::Document;
use ivlab::edit::structure::{self as gesture, instance_count};
use ivlab::edit::{self, Place};
use ivlab::schema::Kind;

use super::{after, path, revised};
use crate::support::{open, text};

const TRUCK: &str = "\
DEF axle Separator {
  DEF wheel Separator {
    Scale { }
    Cylinder { }
  }
  Translation { translation 3 0 0 }
  USE wheel
}
USE axle
USE axle
";

#[test]
fn a_property_is_added_before_the_shapes_and_a_shape_after_them() {
    let add = |at: &[u32], kind| {
        revised("Group { Scale { } Cube { } }", |document| {
            let (at, place) = gesture::place_for(document, &path(at), kind);
            gesture::add(document, &at, place, kind)
        })
    };
    assert_eq!(add(&[0], Kind::Material), "Group { Scale { } Material { } Cube { } }");
    assert_eq!(add(&[0, 1], Kind::Material), "Group { Scale { } Material { } Cube { } }");
    assert_eq!(add(&[0], Kind::Cone), "Group { Scale { } Cube { } Cone { } }");
}

#[test]
fn a_deleted_def_moves_to_its_first_use() {
    let delete =
        |body, at: &[u32], count| revised(body, |document| gesture::delete(document, &path(at), count));
    assert_eq!(
        delete("Group {\n  DEF a Cube {\n    width 1\n  }\n}\nUSE a\nUSE a\n", &[0], 1),
        "DEF a Cube {\n  width 1\n}\nUSE a\n"
    );
    assert_eq!(delete("Cube { } Cone { } Sphere { }", &[0], 2), "Sphere { }");
    assert_eq!(
        delete("DEF a Cube { } DEF g Group { DEF a Cone { } } USE a", &[1], 1),
        "DEF a Cube { } DEF a Cone { }"
    );
    assert!(delete("Group { Cube { width } }", &[0], 1).starts_with("declined: Fix line 2"));
    assert_eq!(delete("Cone { }\nCube { width }", &[0], 1), "Cube { width }");
}

#[test]
fn a_duplicate_gets_new_names_and_shares_what_it_uses() {
    let body = "DEF m Material { }\nDEF arm Group { USE m DEF hand Cube { } USE hand }\nUSE hand\n";
    assert_eq!(
        revised(body, |document| gesture::duplicate(document, &path(&[1]))),
        body.replace("}\nUSE hand\n", "}\nDEF arm2 Group { USE m DEF hand2 Cube { } USE hand2 }\nUSE hand\n")
    );
}

#[test]
fn a_group_lets_out_what_its_nodes_did() {
    let group = |body, count| revised(body, |document| gesture::group(document, &path(&[0]), count));
    assert_eq!(group("Cube { } # One.\nCone { }\n", 1), "Separator {\n  Cube { } # One.\n}\nCone { }\n");
    assert_eq!(group("Scale { }\nCube { }\nCone { }", 2), "Group {\n  Scale { }\n  Cube { }\n}\nCone { }");
}

#[test]
fn a_rename_follows_the_node_and_not_the_word() {
    let rename = |body, index, name| {
        after(body, |document| {
            let at = document.scene().locate(&path(&[index])).unwrap();
            gesture::rename(document, &at, name)
        })
    };
    let body = "DEF a Cube { } USE a DEF a Cone { } USE a Sphere { } # a";
    assert_eq!(rename(body, 1, "box"), "DEF box Cube { } USE box DEF a Cone { } USE a Sphere { } # a");
    assert_eq!(rename("Cube { }", 0, "box"), "DEF box Cube { }");
    assert_eq!(rename("DEF box Cube { }", 0, ""), "Cube { }");
    assert_eq!(
        rename("DEF t ElapsedTime { } Cube { width = USE t.timeOut }", 0, "u"),
        "DEF u ElapsedTime { } Cube { width = USE u.timeOut }"
    );
    for (index, name) in [(4, "a"), (4, "2b"), (4, "a b"), (4, "USE"), (0, "")] {
        assert!(rename(body, index, name).starts_with("declined"), "{name}");
    }
}

#[test]
fn a_move_keeps_def_before_use() {
    let shift = |body, from: &[u32], to: &[u32], place| {
        revised(body, |document| gesture::move_node(document, &path(from), &path(to), place, false))
    };
    assert_eq!(
        shift("DEF a Cube { }\nCone { }\nUSE a\n", &[2], &[0], Place::Before),
        "DEF a Cube { }\nUSE a\nCone { }\n"
    );
    assert_eq!(
        shift("DEF a Cube { }\nUSE a\nGroup {\n}\n", &[0], &[2], Place::Last),
        "DEF a Cube { }\nGroup {\n  USE a\n}\n"
    );
    assert_eq!(
        shift("DEF a Cube { }\nUSE a\nDEF a Cone { }\n", &[1], &[2], Place::After),
        "DEF a2 Cube { }\nDEF a Cone { }\nUSE a2\n"
    );
    assert_eq!(
        shift("Cone { }\n# Box.\nCube { } # Big.\n", &[1], &[0], Place::Before),
        "# Box.\nCube { } # Big.\nCone { }\n"
    );
    assert_eq!(shift(TRUCK, &[1], &[0, 0], Place::Last), "declined: A node cannot go inside itself.");
}

#[test]
fn a_move_that_keeps_the_pose_takes_a_transform_and_the_material_along() {
    let body = "Separator {\n  Translation { translation 1 0 0 }\n  BaseColor { rgb 1 0 0 }\n  Cube { }\n}\nSeparator {\n  Scale { scaleFactor 2 2 2 }\n}\n";
    let keep = |body: &str| {
        revised(body, |document| gesture::move_node(document, &path(&[0, 2]), &path(&[1]), Place::Last, true))
    };
    let moved = "  Separator {\n    BaseColor { rgb 1 0 0 }\n    Transform { translation 0.5 0 0 scaleFactor 0.5 0.5 0.5 }\n    Cube { }\n  }\n";
    assert_eq!(
        keep(body),
        body.replace("  Cube { }\n", "").replace("2 2 2 }\n", &format!("2 2 2 }}\n{moved}"))
    );
    assert!(keep(&body.replace("2 2 2", "2 2 0")).starts_with("declined: That place is scaled flat"));
}

#[test]
fn a_paste_is_a_copy_or_an_instance() {
    let body = "DEF m Material { }\nGroup { USE m Cube { } }\n";
    let paste =
        |how: fn(&mut Document, &gesture::Clip, &ivlab::document::Path, Place) -> gesture::Revised, place| {
            revised(body, |document| {
                let clip = gesture::copy(document, &path(&[1]))?;
                assert_eq!(clip.text, "Group { DEF m Material { } Cube { } }");
                how(document, &clip, &path(&[1]), place)
            })
        };
    assert_eq!(paste(gesture::paste_copy, Place::After), format!("{body}Group {{ USE m Cube {{ }} }}\n"));
    for place in [Place::Before, Place::After] {
        assert_eq!(
            paste(gesture::paste_instance, place),
            "DEF m Material { }\nDEF part Group { USE m Cube { } }\nUSE part\n"
        );
    }
    assert_eq!(paste(gesture::paste_instance, Place::Last), "declined: A node cannot go inside itself.");
    let clip = gesture::copy(&mut open(body), &path(&[1])).unwrap();
    let elsewhere =
        revised("DEF m Cone { }\n", |document| gesture::paste_copy(document, &clip, &path(&[]), Place::Last));
    assert_eq!(elsewhere, "DEF m Cone { }\nGroup { DEF m2 Material { } Cube { } }\n");
}

#[test]
fn hiding_and_isolating_are_undone_to_the_byte() {
    let mut document = open(TRUCK);
    let (before, original) = (document.info().instances, text(&document).to_owned());
    let hidden = gesture::toggle_hidden(&mut document, &path(&[1])).unwrap();
    edit::apply(&mut document, &hidden.edits);
    assert!(text(&document).ends_with("DEF hidden Switch { USE axle }\nUSE axle\n"));
    assert_eq!((before, document.info().instances), (6, 4));
    let shown = gesture::toggle_hidden(&mut document, &hidden.selection.unwrap()).unwrap();
    edit::apply(&mut document, &shown.edits);
    assert_eq!((text(&document), shown.selection), (&*original, Some(path(&[1]))));

    let isolated = gesture::isolate(&mut document, &path(&[2, 2, 1])).unwrap();
    edit::apply(&mut document, &isolated.edits);
    assert_eq!((document.info().instances, isolated.selection), (1, Some(path(&[1, 2, 1]))));
    let edits = gesture::show_all(&mut document).unwrap();
    edit::apply(&mut document, &edits);
    assert_eq!(text(&document), original);
}

#[test]
fn search_finds_names_and_types() {
    let found = |query| {
        gesture::search(&mut open(TRUCK), query, 9)
            .into_iter()
            .map(|found| format!("{}; {}", found.title, found.place))
            .collect::<Vec<_>>()
    };
    assert_eq!(found("WHEE"), ["DEF wheel Separator; in axle, line 3", "USE wheel; in axle, line 8"]);
    assert_eq!(found("cyl"), ["Cylinder; in wheel, line 5"]);
}

#[test]
fn instances_are_counted_through_uses_arrays_and_switches() {
    assert_eq!(instance_count(&mut open(TRUCK), &path(&[1, 2, 1])), 6);
    let mut document = open("Switch { DEF a Cube { } } Array { numElements1 4 USE a } USE a Cone { }");
    assert_eq!([&[0, 0][..], &[3]].map(|at| instance_count(&mut document, &path(at))), [5, 1]);
}

#[test]
fn one_flat_tyre_copies_its_wheel_and_its_axle() {
    let unique = |at: &[u32]| revised(TRUCK, |document| gesture::make_unique(document, &path(at)));
    let expected = "\
DEF axle Separator {
  DEF wheel Separator {
    Scale { }
    DEF wheel_cylinder Cylinder { }
  }
  DEF axle_translation Translation { translation 3 0 0 }
  USE wheel
}
DEF axle2 Separator {
  USE wheel
  USE axle_translation
  DEF wheel2 Separator {
    Scale { }
    USE wheel_cylinder
  }
}
USE axle
";
    assert_eq!(unique(&[1, 2, 0]), expected);
    let mut first = open(&unique(&[0, 0, 0]));
    assert_eq!(
        [&[0, 0, 0], &[0, 2, 0], &[0, 0, 1]].map(|at| instance_count(&mut first, &path(at))),
        [1, 5, 6]
    );
    assert_eq!(
        revised("Cube { }", |document| gesture::make_unique(document, &path(&[0]))),
        "declined: This node has only one instance already."
    );
}

#[test]
fn a_file_that_is_included_twice_cannot_be_made_unique() {
    let mut document = open("File { name \"a.iv\" } File { name \"a.iv\" }");
    document.insert_text("a.iv", "#Inventor V2.1 ascii\nCube { }".into());
    assert_eq!(instance_count(&mut document, &path(&[1, 0])), 2);
    assert!(
        gesture::make_unique(&mut document, &path(&[1, 0]))
            .unwrap_err()
            .0
            .contains("included more than once")
    );
}

#[test]
fn extract_joins_equal_nodes_and_keeps_their_comments() {
    let extract =
        |body, index| after(body, |document| Ok(gesture::extract(document, &path(&[index]), "leg")?.0.edits));
    assert_eq!(
        extract("Group { Cube { width 1 } }\nCube { width 2 }\nDEF b Cube { width 1.0 # thin\n}\nUSE b\n", 2),
        "Group { DEF leg Cube { width 1 } }\nCube { width 2 }\n# thin\nUSE leg\nUSE leg\n"
    );
    assert_eq!(extract("Odd { a 1 } Odd { a 2 }", 0), "DEF leg Odd { a 1 } Odd { a 2 }");
}

#[test]
fn a_def_in_a_field_outlives_the_field() {
    let body = "FaceSet { vertexProperty DEF v VertexProperty { } } LineSet { vertexProperty USE v }";
    assert_eq!(
        revised(body, |document| {
            let shape = document.scene().locate(&path(&[0])).unwrap().node;
            let (step, _) = ivlab::scene::Step::all(&shape).next().unwrap();
            gesture::delete(document, &path(&[0]).join(step), 1)
        }),
        "FaceSet { } LineSet { vertexProperty DEF v VertexProperty { } }"
    );
}
