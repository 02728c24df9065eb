use glam::Vec3;
use ivlab::document::Document;
use ivlab::edit::{self, assist};

use super::with_cursor;
use crate::support::{HEADER, messages, open, text};

const FILE: &str = "scene.iv";

fn offered(body: &str) -> Vec<String> {
    let (mut document, offset) = with_cursor(body);
    let options = assist::completions(&mut document, FILE, offset).map(|found| found.1).unwrap_or_default();
    options.into_iter().map(|option| option.label).collect()
}

#[test]
fn completion_offers_what_fits_the_place() {
    assert_eq!(offered("Cube { width 1 he‸ }"), ["height", "depth"]);
    assert_eq!(offered("DrawStyle { style L‸ }"), ["FILLED", "LINES", "POINTS", "INVISIBLE"]);
    assert_eq!(offered("Cone { parts (SIDES | ‸) }"), ["SIDES", "BOTTOM", "ALL"]);
    assert_eq!(offered("Rotor { on ‸"), ["TRUE", "FALSE"]);
    assert_eq!(offered("DEF a Cube { } DEF b Group { DEF c Cone { } USE ‸ } DEF d Cube { }"), ["c", "a"]);
    assert_eq!(offered("Cube { width = ElapsedTime { } . ‸ }"), ["timeOut"]);
    for body in [
        "Sph‸",
        "Group { Cube { } S‸ }",
        "Group { DEF a S‸ }",
        "DEF a Cube { } USE a\nS‸\nCone { }",
        "DEF a S‸\nCone { }",
        "Group { DEF a sph‸\nCone { } }",
        "DEF a S‸ Cone { }",
    ] {
        assert!(offered(body).contains(&"Sphere".into()), "{body}");
    }
    for body in ["Cube { } # Sph‸", "Text2 { string \"a S‸\" }", "DEF a‸", "Cube { width 1‸ }"] {
        assert_eq!(offered(body), [""; 0], "{body}");
    }
}

#[test]
fn every_snippet_reads_without_an_error_as_it_stands() {
    let (mut document, offset) = with_cursor("‸");
    for option in assist::completions(&mut document, FILE, offset).unwrap().1 {
        let mut pieces = option.snippet.split("${");
        let start = pieces.next().unwrap().to_owned();
        let filled = pieces.fold(start, |all, piece| {
            all + &piece
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .trim_start_matches(':')
                .replacen('}', "", 1)
        });
        if !matches!(&*option.label, "DEF" | "USE" | "Path") {
            assert!(!messages(&mut open(&filled)).concat().contains("error"), "{filled}");
        }
    }
}

#[test]
fn help_tells_defaults_and_uses() {
    let help = |body| {
        let (mut document, offset) = with_cursor(body);
        assist::help(&mut document, FILE, offset).map(|help| (help.title, help.text, help.rows))
    };
    assert_eq!(help("Sp‸here { }").unwrap().2, [("radius".into(), "1".into())]);
    assert_eq!(help("Cube { wi‸dth 5 }").unwrap().2[1], ("default".into(), "2".into()));
    assert_eq!(help("DEF a Cube { }\nUSE a USE ‸a").unwrap().1, "Named on line 2, with 2 USE in this file.");
    assert_eq!(help("Cube { width ‸5 }"), None);
    let (mut document, offset) = with_cursor("DEF a Cube { } DEF a Cone { } USE ‸a");
    assert_eq!(
        assist::uses(&mut document, FILE, offset),
        [HEADER.len() + 19..HEADER.len() + 20, offset..offset + 1]
    );
}

#[test]
fn swatches_degrees_and_folds_are_those_in_sight() {
    let colors = "0 0 1,\n".repeat(3000);
    let (mut document, offset) = with_cursor(&format!(
        "Material {{ diffuseColor [ {colors}1 ‸0 0 ] }} Rotation {{ rotation 0 1 0 1.5708 }}"
    ));
    let end = text(&document).len();
    let found = assist::adornments(&mut document, FILE, &(offset..end));
    assert_eq!(
        (found.swatches, found.degrees),
        (vec![(offset - 2, "#ff0000".into())], vec![(end - 2, "90°".into())])
    );
    assert_eq!(
        found.folds.iter().map(|fold| &text(&document)[fold.clone()]).collect::<Vec<_>>(),
        [" rotation 0 1 0 1.5708 "]
    );
    assert_eq!(
        assist::huge_lists(&mut document, FILE).iter().map(|list| list.len()).collect::<Vec<_>>(),
        [colors.len() + 7]
    );
    let edits = assist::set_color(&mut document, FILE, offset - 2, "#ff8000").unwrap();
    assert!(edit::apply_to_text(text(&document), &edits).contains("\n1 0.5 0 ]"));
}

#[test]
fn a_nudge_steps_by_the_digits_that_are_written() {
    let nudged = |body, steps| {
        let (mut document, offset) = with_cursor(body);
        assist::Nudge::at(&mut document, FILE, offset).map(|found| found.0.after(steps))
    };
    for (body, steps, expected) in [
        ("Cube { width 2‸ }", 3, "2.3"),
        ("Cube { width ‸0.25 }", -15, "0.10"),
        ("Cube { width ‸0.1 }", -2, "-0.1"),
        ("Cube { width ‸250 }", 1, "251"),
        ("Cube { width ‸0.003 }", 1, "0.004"),
        ("RotationXYZ { angle ‸1.5708 }", 1, "1.5808"),
        ("BaseColor { rgb 0 ‸0.9 0 }", 50, "1.00"),
        ("Switch { whichChild ‸-1 }", 2, "1"),
    ] {
        assert_eq!(nudged(body, steps).as_deref(), Some(expected), "{body}");
    }
    assert_eq!(
        [nudged("Cube { wid‸th 2 }", 1), nudged("PackedColor { orderedRGBA ‸0xff }", 1)],
        [None, None]
    );
}

#[test]
fn the_cursor_finds_its_face_and_its_vertex_in_the_world() {
    let mesh = "Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0, 0 0 1 ] } Translation { translation 5 0 0 } IndexedFaceSet { coordIndex [ 0 1 2 -1 1 3 2 -1 ] }";
    let lit = |body: String| {
        let (mut document, offset) = with_cursor(&body);
        assist::spotlight(&mut document, FILE, offset).unwrap()
    };
    let face = lit(mesh.replace("1 3 2", "1 ‸3 2"));
    assert_eq!(face.corners.iter().map(|corner| corner.0).collect::<Vec<_>>(), [1, 3, 2]);
    assert_eq!(face.vertex, Some((3, Vec3::new(5.0, 0.0, 1.0))));
    assert_eq!(lit(mesh.replace("0 1 0,", "0 1‸ 0,")).vertex, Some((2, Vec3::new(5.0, 1.0, 0.0))));
    let own = lit(
        "IndexedLineSet { vertexProperty VertexProperty { vertex [ 0 0 0, 0 7 0 ] } coordIndex [ 0, 1‸ ] }"
            .into(),
    );
    assert_eq!((own.vertex, own.closed), (Some((1, Vec3::Y * 7.0)), false));
}

/// The text after the first quick fix.
fn fixed(source: &str) -> String {
    let fixes = assist::fixes_at(&mut Document::from_text(FILE, source), FILE, &(0..source.len()));
    edit::apply_to_text(source, &fixes.first().unwrap_or_else(|| panic!("no fix for {source}")).edits)
}

#[test]
fn each_quick_fix_leaves_a_clean_file() {
    assert_eq!(fixed("Cube { }"), format!("{HEADER}Cube {{ }}"));
    for (broken, mended) in [
        ("Cubee { }", "Cube { }"),
        ("separator { }", "Separator { }"),
        ("Cube { Width 1 }", "Cube { width 1 }"),
        ("Rotor { on true }", "Rotor { on TRUE }"),
        ("Cone { parts (SIDES | BOTOM) }", "Cone { parts (SIDES | BOTTOM) }"),
        ("DEF wheel Cube { } USE Wheel", "DEF wheel Cube { } USE wheel"),
        ("def a Cube { }", "DEF a Cube { }"),
        ("Group { Cube }", "Group { Cube { } }"),
        ("Cube { }\n}\n", "Cube { }\n"),
        ("Cube { width 1\nCone { }", "Cube { width 1 }\nCone { }"),
        ("Group {\n  Cube { }\n", "Group {\n  Cube { }\n}\n"),
        ("Group {\nCube { }\nCone { }\n", "Group {\nCube { }\nCone { }\n}\n"),
        (
            "Group {\n  Group {\n    Cube { } # c\n  Cone { }\n}\n",
            "Group {\n  Group {\n    Cube { } # c\n  }\n  Cone { }\n}\n",
        ),
        ("Coordinate3 { point [ 0 0 0 }", "Coordinate3 { point [ 0 0 0 ] }"),
        ("Text2 { string “it’s” }", "Text2 { string \"it’s\" }"),
        ("Translation { translation −1 0 –2 } # a – b", "Translation { translation -1 0 -2 } # a – b"),
        ("Translation { translation 0,5 1,25 2 }", "Translation { translation 0.5 1.25 2 }"),
        ("Sphere { radius 0,5 }", "Sphere { radius 0.5 }"),
        ("Coordinate3 { point [ 0,5 1 2, 3 4,5 6 ] }", "Coordinate3 { point [ 0.5 1 2, 3 4.5 6 ] }"),
        ("Rotation { rotation 0 1 0 90 }", "Rotation { rotation 0 1 0 1.5708 }"),
        ("BaseColor { rgb 255 51 0 }", "BaseColor { rgb 1 0.2 0 }"),
    ] {
        assert_eq!(fixed(&format!("{HEADER}{broken}")), format!("{HEADER}{mended}"));
        assert_eq!(messages(&mut open(mended)), [""; 0]);
    }
}

#[test]
fn hints_tell_of_classic_mistakes_and_are_no_diagnostics() {
    let hints = |body: &str| {
        let mut document = open(body);
        assert_eq!(messages(&mut document), [""; 0]);
        let all = 0..text(&document).len();
        assist::hints(&mut document, FILE, &all)
            .into_iter()
            .map(|hint| format!("{}: {}", &text(&document)[hint.span], hint.message))
            .collect::<String>()
    };
    let points = "Coordinate3 { point [ 0 0 0, 2 0 0, 1 0.5 0, 1 2 0 ] }";
    let two = format!("{points} IndexedFaceSet {{ coordIndex [ 0 1 2 -1 0 2 3 -1 ] }}");
    assert!(hints("RotationXYZ { angle 45 }").starts_with("45: This looks like degrees"));
    assert!(
        hints(&format!("MaterialBinding {{ value PER_FACE }} {two}"))
            .contains("asks for 2 colours here, but only 1 is given")
    );
    assert!(
        hints(&format!("Normal {{ vector [ 0 0 1, 0 0 1 ] }} {two}"))
            .contains("asks for 4 normals here, but only 2 are given")
    );
    let indexed = two.replace("coordIndex", "materialIndex [ 0 5 ] coordIndex");
    assert!(
        hints(&format!("MaterialBinding {{ value PER_FACE_INDEXED }} {indexed}"))
            .contains("asks for 6 colours")
    );
    let dart = format!("{points} IndexedFaceSet {{ coordIndex [ 0 1 3 -1 0 1 2 3 -1 ] }}");
    assert!(hints(&dart).starts_with("0 1 2 3: This face is concave."));
    for body in [dart.clone(), format!("ShapeHints {{ creaseAngle 1 }} {dart}")] {
        let mended = fixed(&format!("{HEADER}{body}"));
        assert_eq!((hints(&mended), mended.matches("ShapeHints").count()), (String::new(), 1));
    }
    assert_eq!(hints(&format!("RotationXYZ {{ angle 6.28 }} {two}")), "");
}
