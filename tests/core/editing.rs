//! Any sequence of edits gives what a fresh read gives, and costs only what it touches.

use std::rc::Rc;

use ivlab::document::Document;
use ivlab::syntax::{Change, Tree};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

const MIXED: &str = r#"#Inventor V2.1 ascii
# A comment with { and "
Switch { DEF leg Separator { Scale { scaleFactor 1 2 1 } Cube { } } }
DEF body Separator {
  Material { diffuseColor [ 1 0 0, 0 1 0 ] transparency 0.25 ~ }
  MaterialBinding { value PER_FACE }
  Coordinate3 { point [ 0 0 0, 1 0 0, 1 1 0, 0 1 0, 0 0 1 ] }
  IndexedFaceSet { coordIndex [ 0, 1, 2, -1, 0, 2, 3, 4, -1 ] }
  DEF hip Transform { translation 1 2 3 rotation 0 1 0 0.5 }
  USE leg
  Group { PointLight { } RotationXYZ { axis Z angle 0.3 } USE leg }
  Info { string "a } \" b" }
}
Gearbox { fields [ SFFloat ratio, SFNode alternateRep ] ratio 2 alternateRep USE leg }
Translation { translation 0 0 0 = USE hip . translation }
Array { numElements1 3 Separator { USE body Cylinder { parts (SIDES | TOP) } } }
ShapeKit { shape Sphere { radius 2 } transform USE hip }
File { name "part.iv" }
"#;

const PIECES: &[&str] = &[
    "",
    "",
    "{",
    "}",
    "[",
    "]",
    "\"",
    "#",
    "\n",
    "\r",
    " ",
    ",",
    "-",
    ".",
    "7",
    "0.5 ",
    "-1, ",
    "~",
    "=",
    "(",
    "é",
    "😀",
    "\u{a0}",
    "x",
    "DEF leg ",
    "DEF a ",
    "USE leg ",
    "USE a ",
    "USE body",
    "Separator { ",
    "Cone { } ",
    "Material { diffuseColor 0 0 1 } ",
    "Translation { translation 1 0 0 }\n",
    "ShapeHints { creaseAngle 1 } ",
    "Foo { bar 1 } ",
    "nan ",
    "\\",
];

const MIXED_VRML: &str = r#"#VRML V2.0 utf8
EXTERNPROTO Far [ field SFFloat size ] [ "none.wrl#Far" ]
PROTO leg [ field SFVec3f at 0 1 0 field MFNode more [ Shape { geometry Cone { } } ] eventIn SFFloat go ] {
  DEF body Transform { translation IS at children IS more }
  DEF a ScalarInterpolator { set_fraction IS go key [ 0 1 ] keyValue [ 0 1 ] }
  DEF hip PositionInterpolator { key [ 0, 1 ] keyValue [ 0 0 0, 4 0 0 ] }
  ROUTE a.value_changed TO hip.set_fraction ROUTE hip.value_changed TO body.translation
}
DEF body Transform { scale 1 2 1 children [
  DEF a Shape { appearance Appearance { material DEF paint Material { diffuseColor 1 0 0 } }
    geometry IndexedFaceSet { coord Coordinate { point [ 0 0 0, 1 0 0, 1 1 0 ] } coordIndex [ 0 1 2 ] } },
  DEF leg leg { at 1 2 3 more [ USE a Shape { geometry Box { size 1 2 3 } } ] } leg { }
  Switch { whichChoice 1 choice [ PointLight { } USE a] } Inline { url "part.iv" } Cube { width 3 }
] }
PROTO Ball [ field SFFloat r 1 ] { Shape { geometry Sphere { radius IS r } } } Ball { r 2 } Ball { }
Billboard { children USE body } Far { size 2 }
Script { field SFNode it USE a eventOut SFColor out url "javascript: }" }
DEF clock TimeSensor { loop TRUE startTime -0.25 }
DEF blend ColorInterpolator { key [ 0 1 ] keyValue [ 1 0 0, 0 0 1 ] }
ROUTE clock.fraction_changed TO leg.go
ROUTE clock.fraction_changed TO blend.set_fraction
ROUTE blend.value_changed TO paint.diffuseColor
"#;

const VRML_PIECES: &[&str] = &[
    " IS at ",
    " IS ",
    " ROUTE ",
    " TO ",
    " PROTO ",
    " children [ ",
    " leg { at 5 0 0 } ",
    " PROTO leg [ ] { Shape { geometry Sphere { } } } ",
    " ROUTE blend.value_changed TO body.scale ",
    " field SFFloat x 1 ",
    " Group { children ",
    " NULL ",
];

/// A wide group and long lists, so that runs of siblings and marks in lists come into play.
fn large() -> String {
    let points: String = (0..1500).map(|i| format!("{} {} {}.5,\n", i % 7, i % 11, i % 3)).collect();
    let faces: String = (0..1400).map(|i| format!("{i}, {}, {}, -1,\n", i + 1, i + 30)).collect();
    let parts: String = (0..400)
        .map(|i| format!("Separator {{ Translation {{ translation {} 1 0 }} USE leg }}\n", i * i))
        .collect();
    format!(
        "{HEADER}DEF leg Separator {{ Cube {{ }} }}\n{parts}Coordinate3 {{ point [ {points} ] }}\nIndexedFaceSet {{ coordIndex [ {faces} ] }}\n"
    )
}

fn workspace(text: &str) -> Document {
    let mut document = Document::from_text("scene.iv", text);
    document.insert_text("part.iv", format!("{HEADER}Rotation {{ rotation 1 0 0 1 }} Cone {{ }}"));
    document
}

/// An edit is a place, a length to delete, a piece to insert, and whether to take it back afterwards.
fn check_edits(start: &str, edits: &[(f64, usize, &str, bool)]) -> Result<(), TestCaseError> {
    let mut document = workspace(start);
    let check = |document: &mut Document, offset: usize| {
        let path = document.path_at("scene.iv", offset);
        document.select(path.clone());
        prop_assert_eq!(document.selection().map(|selection| selection.path), path);
        let mut fresh = workspace(text(document));
        prop_assert!(document.tree("scene.iv") == fresh.tree("scene.iv"), "the trees differ");
        prop_assert_eq!(document.diagnostics(), fresh.diagnostics());
        prop_assert_eq!(document.info(), fresh.info());
        let count = document.row_count();
        prop_assert_eq!(document.rows(0..count).len(), count);
        let drawn = |document: &mut Document| -> Vec<_> {
            instances(document)
                .into_iter()
                .map(|item| (item.matrix, item.material, item.look, item.mesh))
                .collect()
        };
        let (shown, same) = (drawn(document), drawn(&mut fresh));
        prop_assert!(document.is_holding() || shown == same, "the pictures differ");
        Ok(())
    };
    check(&mut document, 0)?;
    for &(place, deleted, insert, undo) in edits {
        let at = (place * text(&document).len() as f64) as usize;
        let range = document.text("scene.iv").unwrap().clamp(at..at + deleted);
        let removed = text(&document)[range.clone()].to_owned();
        document.edit("scene.iv", range.clone(), insert);
        check(&mut document, range.start)?;
        if undo {
            document.edit("scene.iv", range.start..range.start + insert.len(), &removed);
            check(&mut document, range.start)?;
        }
    }
    Ok(())
}

fn edits(
    count: usize,
    pieces: Vec<&'static str>,
) -> impl Strategy<Value = Vec<(f64, usize, &'static str, bool)>> {
    let deleted = prop_oneof![4 => Just(0usize), 3 => 1..4usize, 1 => 4..60usize];
    prop::collection::vec((0.0..1.0, deleted, prop::sample::select(pieces), any::<bool>()), 1..count)
}

/// `PROPTEST_CASES` raises the number of cases for a longer search.
fn config(cases: u32) -> ProptestConfig {
    let cases =
        if std::env::var_os("PROPTEST_CASES").is_some() { ProptestConfig::default().cases } else { cases };
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn edits_give_the_same_as_a_fresh_read(edits in edits(14, PIECES.into())) {
        check_edits(MIXED, &edits)?;
    }

    #[test]
    fn edits_of_vrml97_give_the_same_as_a_fresh_read(edits in edits(14, [PIECES, VRML_PIECES].concat())) {
        check_edits(MIXED_VRML, &edits)?;
    }
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn edits_of_a_large_scene_give_the_same_as_a_fresh_read(edits in edits(8, PIECES.into())) {
        check_edits(&large(), &edits)?;
    }
}

#[test]
fn a_reparse_shares_the_nodes_that_a_brace_moved_to_another_level() {
    let before = format!("{HEADER}Separator {{ Cube {{ }} }} Separator {{ Cone {{ }} }}");
    let old = Tree::parse(&before);
    let after = before.replacen("Separator", "Group { Separator", 1);
    let new = old.reparse(&after, &Change::new(HEADER.len()..HEADER.len(), "Group { ".len()));
    let moved = &new.root.children[0].node.children;
    assert_eq!(moved.len(), 2);
    assert!(moved.iter().zip(&old.root.children).all(|(new, old)| Rc::ptr_eq(&new.node, &old.node)));
}

#[test]
fn moving_or_painting_a_mesh_does_not_rebuild_it() {
    let mut document = open(
        "Rotor { } Translation { translation 1 0 0 } Material { diffuseColor 1 0 0 }
         Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0 ] } IndexedFaceSet { coordIndex [ 0 1 2 ] }",
    );
    let mesh = instances(&mut document)[0].mesh.clone();
    replace(&mut document, "translation 1", "translation 2");
    replace(&mut document, "Color 1 0", "Color 0 1");
    document.set_time(0.25);
    let item = instances(&mut document).remove(0);
    assert!(Rc::ptr_eq(&item.mesh, &mesh));
    assert_eq!(item.material.diffuse, [0, 255, 0, 255]);
    assert_near(item.matrix.translation.to_array(), [0.0, 2.0, 0.0]);
}

#[test]
fn an_edit_in_a_wide_group_rebuilds_one_fragment() {
    let part = |i: i32| {
        format!("Transform {{ translation {} 1 0 children Shape {{ geometry Box {{ }} }} }}\n", i * i)
    };
    let list =
        format!("#VRML V2.0 utf8\nGroup {{ children [ {} ] }}", (0..400).map(part).collect::<String>());
    for (text, depth) in [(large(), 0), (list, 1)] {
        let mut document = open(&text);
        let runs = |document: &mut Document| {
            (0..depth).fold(document.picture().root.clone(), |outer, _| outer.placements[0].fragment.clone())
        };
        let before = runs(&mut document);
        replace(&mut document, "translation 40000 ", "translation 40001 ");
        let after = runs(&mut document);
        let pairs = before.placements.iter().zip(&after.placements);
        assert!(before.placements.len() > 1);
        assert_eq!(pairs.filter(|(old, new)| !Rc::ptr_eq(&old.fragment, &new.fragment)).count(), 1);
    }
}

#[test]
fn a_load_in_slices_gives_the_same_as_one_in_one_piece() {
    let points = "0.125 0.25 0.5, 1.5 0 0, 0 1.5 0,\n".repeat(50_000);
    let parts = "Separator { Translation { translation 1 2 3 } Cube { } }\n".repeat(30_000);
    let text = format!("{HEADER}Separator {{ Coordinate3 {{ point [ {points} ] }} PointSet {{ }} {parts} }}");
    let (mut sliced, mut whole) = (open(&text), open(&text));
    let progress: Vec<f32> = std::iter::from_fn(|| sliced.work(&|| false)).collect();
    assert!(progress.len() > 4 && progress.is_sorted(), "{progress:?}");
    assert!(sliced.tree("scene.iv") == whole.tree("scene.iv"));
    assert_eq!((sliced.info(), sliced.diagnostics()), (whole.info(), vec![]));
}

const TWO: &str = "Separator { Material { diffuseColor 1 0 0 } DEF a Cube { } }\nSeparator { Translation { translation 5 0 0 } USE a }\n";

fn look(document: &mut Document) -> Vec<([u8; 4], f32)> {
    instances(document).iter().map(|item| (item.material.diffuse, item.matrix.translation.x)).collect()
}

#[test]
fn broken_text_keeps_its_last_good_look_while_the_rest_follows_the_keys() {
    let (red, grey) = ([255, 0, 0, 255], [204, 204, 204, 255]);
    for (good, broken) in
        [("1 0 0", "1 0 "), ("{ } }", "{ } "), ("Material {", "Material { \""), ("USE a", "USE ab")]
    {
        let mut document = open(TWO);
        replace(&mut document, good, broken);
        assert_eq!(look(&mut document), [(red, 0.0), (grey, 5.0)], "{broken}");
        assert_eq!(document.info(), open(text(&document)).info());
        assert!(messages(&mut document)[0].contains("error"));

        replace(&mut document, "translation 5", "translation 6");
        assert_eq!(look(&mut document), [(red, 0.0), (grey, 6.0)], "{broken}");
        replace(&mut document, broken, good);
        assert!(!document.is_holding());
    }
}

#[test]
fn one_of_two_damaged_places_comes_back_to_life_when_it_is_mended() {
    let mut document = open(TWO);
    replace(&mut document, "1 0 0", "1 0 x");
    replace(&mut document, "translation 5", "translation -");
    replace(&mut document, "translation -", "translation -2");
    assert_eq!(look(&mut document), [([255, 0, 0, 255], 0.0), ([204, 204, 204, 255], -2.0)]);
}
