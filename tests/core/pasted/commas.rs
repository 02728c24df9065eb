//! Commas that may be decimal ones, and commas that only separate numbers.

use ivlab::schema::Field;
use ivlab::syntax::Severity;

use super::*;

#[test]
fn decimal_commas_are_named_and_mended() {
    for clean in [INVENTOR, VRML97] {
        // A writer of decimal commas puts them into all the numbers of a field.
        let commas = |line: &str| {
            let digit_follows = |at: &usize| line.as_bytes()[at + 1].is_ascii_digit();
            let mut text = line.to_owned();
            places(line, ".")
                .into_iter()
                .filter(digit_follows)
                .for_each(|at| text.replace_range(at..=at, ","));
            text
        };
        let lines = clean.lines().map(|line| (clean.find(line).unwrap(), line.len(), commas(line)));
        let changes: Vec<_> = lines.filter(|(at, len, new)| clean[*at..at + len] != *new).collect();
        assert_mended(clean, Slip::Commas, spoilt(clean, &changes));
    }
    let late = format!("Coordinate3 {{ point [ {}0.5 0.5 0.5 ] }}", "1 2 3, ".repeat(3000));
    for body in [
        &late,
        "Material { transparency [ 0.5 ] shininess [ 0.05 ] }",
        "Material { diffuseColor [ 0.8 0.2 0.2 ] }",
        "LOD { range [ 2.5, 10.5 ] }",
        "TextureCoordinate2 { point [ 0.5 0.5, 1.5 0.5 ] }",
        "TextureCoordinate2 { point [ 0.5 0.25 ] }",
        "Coordinate3 { point [ 0.5, 1.5, 2.5, 1, 2, 3 ] }",
        "Coordinate3 { point [ 0 0 0.5, 0 0 1.5, 0 0 2.5 ] }",
        "Translation { translation 0.5,1.5,2.5 }",
        "MatrixTransform { matrix 1 0 0 0  0 1 0 0  0 0 1 0  0.5 0 0 1 }",
    ] {
        assert_mended(
            &format!("{HEADER}{body}"),
            Slip::Commas,
            vec![format!("{HEADER}{}", body.replace('.', ","))],
        );
    }
    let typed = format!("{HEADER}Coordinate3 {{ point [ 0.25 0 0, 1.5 2.5 0, 1.5 0 0 ] }}");
    assert_mended(&typed, Slip::Commas, vec![typed.replace(".5", ",5")]);
}

#[test]
fn a_decimal_comma_that_makes_the_count_fit_gets_a_warning_and_keeps_both_numbers() {
    for (body, pair, field, values) in [
        ("Translation { translation 0 1,5 }", "1,5", Field::translation, &[0.0, 1.0, 5.0][..]),
        ("Translation { translation -1,5, 2 }", "-1,5", Field::translation, &[-1.0, 5.0, 2.0]),
        ("Translation { translation 0.5 1,25 }", "1,25", Field::translation, &[0.5, 1.0, 25.0]),
        ("Rotation { rotation 0 1 1,57 }", "1,57", Field::rotation, &[0.0, 1.0, 1.0, 57.0]),
        ("Material { diffuseColor 1 0,5 }", "0,5", Field::diffuseColor, &[1.0, 0.0, 5.0]),
        ("Texture2Transform { translation 0,05 }", "0,05", Field::translation, &[0.0, 5.0]),
        ("Coordinate3 { point 0 1,5 }", "1,5", Field::point, &[0.0, 1.0, 5.0]),
        ("Coordinate3 { point [ 0 1,5 ] }", "1,5", Field::point, &[0.0, 1.0, 5.0]),
        ("Coordinate3 { point [ 0 0 0, 1.5 2,5 ] }", "2,5", Field::point, &[0.0, 0.0, 0.0, 1.5, 2.0, 5.0]),
        ("LOD { range [1,5] Cube { } Cone { } }", "1,5", Field::range, &[1.0, 5.0]),
        ("AsciiText { width [1,5] }", "1,5", Field::width, &[1.0, 5.0]),
    ] {
        let mut document = open(body);
        let [found] = &document.diagnostics()[..] else { panic!("{body}: {:?}", messages(&mut document)) };
        assert_eq!((found.severity, &text(&document)[found.span.clone()]), (Severity::Warning, pair));
        assert_eq!(found.message, format!("`{pair}` is read as two numbers"));
        assert_eq!(document.scene().root.children[0].node.floats(field), values);
        let edits = assist::repair(&mut document, found).unwrap();
        let mended = text(&document).replace(pair, &pair.replace(',', "."));
        assert_eq!(edit::apply_to_text(text(&document), &edits), mended);
    }
}

#[test]
fn commas_that_only_separate_numbers_get_no_message() {
    for body in [
        "Coordinate3 { point [ 0,0,0, 1,0,0, 1,1,0 ] }",
        "Coordinate3 { point [0,0,0,1,0,0,1,\n1,0] }",
        "Coordinate3 { point [ 0 0 0,1 0 0,1 1 0,5 5 5 ] }",
        "Coordinate3 { point [ 0,-1,0, -1,2,-3 ] }",
        "TextureCoordinate2 { point [ 0,0 1,0 1,1 0,1 ] } TextureCoordinate2 { point [ 0,0, 4,0, 4,4 ] }",
        "NurbsProfile { knotVector [ 0,0, 1,1 ] } NurbsProfile { knotVector [ 0,0,0, 1,2,3,3,3 ] }",
        "LOD { range [ 10,50 ] } Material { transparency [ 0,0.5 ] }",
        "Translation { translation 1,2,3 } Translation { translation 0,-1,5 } Scale { scaleFactor 1, 2, 3 }",
        "Rotation { rotation 0,1,0 1 } Rotation { rotation 0 1 0,1.57 } Rotation { rotation 0 1 0, 3 }",
        "Texture2Transform { scaleFactor 2,4 } MatrixTransform { matrix 1,0,0,0 0,1,0,0 0,0,1,0 1,5,0,1 }",
        "LOD { range [1,5] Cube { } Cone { } Sphere { } } Material { transparency [0,1] }",
        "Coordinate3 { point [0 0 0,1 0 0,1 1 0] } IndexedFaceSet { coordIndex [0,1,2,-1] }",
        "#VRML V2.0 utf8\nScalarInterpolator { key [0,1] keyValue [0,5] }",
        "#VRML V2.0 utf8\nPROTO P [ field SFVec3f at 0 0 0 field MFVec3f all [ ] ] { Group { } } P { at 1,2,3 all [ 0 0 0,1 2 3 ] }",
    ] {
        assert_eq!(messages(&mut open(body)), [""; 0], "{body}");
    }
}
