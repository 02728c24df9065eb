//! What the reader accepts, and what it says about the rest.

use ivlab::document::Document;
use ivlab::schema::Field;
use ivlab::syntax::{self, Highlight, Tree};
use proptest::prelude::*;

use crate::support::*;

#[track_caller]
fn check(body: &str, expected: &[&str]) {
    assert_eq!(messages(&mut open(body)), expected);
}

#[test]
fn diagnostics_give_the_place_the_cause_and_a_hint() {
    check(
        "Material { difuseColor 1 0 0 }",
        &["2:12 warning: Material has no field `difuseColor`; did you mean `diffuseColor`?"],
    );
    check(
        "sphere { }",
        &["2:1 warning: unknown node type `sphere`; did you mean `Sphere`? Upper and lower case differ"],
    );
    check(
        "DEF wheel Cube { } USE wheels",
        &["2:20 error: nothing is named `wheels` here; did you mean `wheel`?"],
    );
    check(
        "DrawStyle { style LINE }",
        &["2:19 error: `LINE` is not a value of this field; did you mean `LINES`?"],
    );
    check("Scale { scaleFactor 1 2 }", &["2:25 error: expected number 3 of 3, found `}`"]);
    check(
        "Cube { width −2 }",
        &["2:14 error: expected a number, found `−`; this is a typographic dash; type a plain `-`"],
    );
    check(
        "Cube { width 0,5 }",
        &[
            "2:16 error: `width` has too many numbers; write decimals with a point, as in `0.5`: a comma separates numbers",
        ],
    );
    check(
        "Coordinate3 { point [ 0,5 1,5 2,5 ] }",
        &[
            "2:23 error: the numbers in this list seem to have decimal commas; write decimals with a point, as in `0.5`: a comma separates numbers",
        ],
    );
    check(
        "Coordinate3 { point [ 0 0 0, 1 1 ] }",
        &["2:34 error: this list has 5 numbers, which is not a multiple of 3"],
    );
    check("Coordinate3 { point [ 0 0 0 }", &["2:21 error: this `[` is never closed; end the list with `]`"]);
    check("Info { string \"oops }\nCube { }", &["2:15 error: this string is never closed; end it with `\"`"]);
    check("Cube { } }", &["2:10 warning: this `}` closes nothing; remove it"]);
    check("Cube { width nan }", &["2:14 warning: `nan` is not a finite number, and is read as 0"]);
    check("Cube", &["2:1 error: `Cube` needs braces; write `Cube { }`"]);
    check(
        "Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0 ] }\nIndexedFaceSet { coordIndex [ 0, 1, 3 ] }",
        &["3:37 warning: index 3 is out of range: there are only 3 coordinates, and they count from 0"],
    );
}

#[test]
fn the_indentation_tells_which_brace_is_never_closed() {
    let unclosed =
        |at: &str| format!("{at} error: this `{{` is never closed; add a `}}` where the node ends");
    check(
        "Separator {\n  Separator {\n    Cube { }\n  Separator {\n    Cone { }\n  }\n}\n",
        &[&unclosed("3:13")],
    );
    check("Separator {\n  Separator {\n    Cone { height 3\n  }\n  Cube { }\n}\n", &[&unclosed("4:10")]);
    check("Separator {\n  Separator {\n    Cube { }\n  }\n", &[&unclosed("2:11")]);
}

#[test]
fn a_leaf_without_its_brace_does_not_swallow_its_siblings() {
    let mut document = open("Separator { Translation { translation 3 0 0 Cube { } } Cube { }");
    assert_eq!(messages(&mut document).len(), 1);
    assert_eq!(document.info().centroid, Some([1.5, 0.0, 0.0]));
}

#[test]
fn a_use_inside_its_own_definition_is_an_error() {
    let mut document = open("DEF a Cube { }\nDEF a Separator { Cone { } USE a }");
    assert!(messages(&mut document)[0].starts_with("3:28 error: `a` is used inside itself"));
    assert_eq!(document.info().instances, 2);
}

#[test]
fn an_unknown_type_is_reported_once_and_its_fields_are_kept() {
    let node = "Gear { fields [ SFFloat ratio, MFString maker, SFEnum mode ] ratio 2.5 maker [ \"a } b\", c ] mode FAST }\n";
    let mut document = open(&node.repeat(3));
    assert_eq!(messages(&mut document).len(), 1);
    let gear = document.scene().root.children[2].node.clone();
    let field = |name| gear.field_named(name).unwrap();
    assert_eq!(
        (gear.float(field("ratio")), gear.texts(field("maker")), gear.text(field("mode"))),
        (2.5, vec!["a } b", "c"], "FAST")
    );
}

#[test]
fn every_form_of_value_is_read() {
    let tree = Tree::parse(
        "#Inventor V2.1 ascii
        PackedColor { orderedRGBA [ 0xff8000ff, 010, 4294967295, +7, 3.0, ] }
        Coordinate3 { point [ +1 .5e1 2. -0.25,1E-1,3 # a comment ]
        ] }
        Texture2 { image 2 1 3 0xff0000 255 wrapS CLAMP filename \"C:\\maps\\a \\\"b\\\".png\" }
        Cylinder { parts ( TOP|BOTTOM ) }
        Rotor { on FALSE speed 1 speed 2 }",
    );
    assert_eq!(tree.error_count(), 0);
    let node = |index: usize| &tree.root.children[index].node;
    assert_eq!(node(0).ints(Field::orderedRGBA), [0xff8000ffu32 as i32, 8, -1, 7, 3]);
    assert_eq!(node(1).floats(Field::point), [1.0, 5.0, 2.0, -0.25, 0.1, 3.0]);
    assert_eq!(
        (node(2).ints(Field::image), node(2).choice(Field::wrapS)),
        (&[2, 1, 3, 0xff0000, 255][..], "CLAMP")
    );
    assert_eq!(node(2).text(Field::filename), "C:\\maps\\a \"b\".png");
    assert_eq!(
        (node(3).int(Field::parts), node(4).bool(Field::on), node(4).float(Field::speed)),
        (6, false, 2.0)
    );
}

#[test]
fn files_as_people_save_them_read_as_the_clean_one_and_are_saved_unchanged() {
    let clean = format!("{HEADER}# Größe\nCone {{ height 3 }}\n");
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(unit).collect::<Vec<u8>>()
    };
    let gzip = syntax::export(&clean, syntax::Encoding { gzip: true, ..Default::default() });
    let texts = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\n\n{clean}"),
        clean.replace("t 3", "t\u{a0}3"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gzip,
    ]) {
        let mut document = Document::new();
        document.insert("a.iv", bytes.clone()).unwrap();
        assert_eq!((document.info(), document.diagnostics()), (info(&clean), vec![]));
        assert_eq!(document.bytes("a.iv").unwrap(), bytes);
    }
}

#[test]
fn undecodable_bytes_get_a_warning_and_survive_an_edit() {
    let mut document = Document::new();
    document
        .insert("scene.iv", b"#Inventor V2.1 ascii\n\n# Gr\xf6\xdfe\nCone { height 3 }".to_vec())
        .unwrap();
    assert!(messages(&mut document)[0].starts_with("3:5 warning: byte 0xF6 on this line is not UTF-8"));
    replace(&mut document, "3", "4");
    assert_eq!(
        *document.bytes("scene.iv").unwrap(),
        *b"#Inventor V2.1 ascii\n\n# Gr\xf6\xdfe\nCone { height 4 }"
    );
}

#[test]
fn highlighting_tells_the_kinds_of_word_apart() {
    use Highlight::*;
    let text = "DEF a-1 Font { name \"x # y\" size -1e-3 family SANS } # done";
    let kinds: Vec<_> = syntax::highlight(text, 0..text.len()).into_iter().map(|(_, kind)| kind).collect();
    assert_eq!(kinds, [Keyword, Name, Type, Field, String, Field, Number, Field, Constant, Comment]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_bytes_come_back_as_they_were(bytes in prop::collection::vec(prop::sample::select(&b"a\r\n\x80\x9e\xef\xc3\xa9\xf0"[..]), 0..24)) {
        let imported = syntax::import(&bytes[..]).unwrap();
        prop_assert_eq!(syntax::export(&imported.text, imported.encoding), bytes);
    }
}
