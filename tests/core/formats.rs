//! The formatter, the writers and the binary reader.

use ivlab::document::Document;
use ivlab::syntax::{self, Severity, Tree, binary, format};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const HEADER: &str = "#Inventor V2.1 ascii";

/// One of each thing that a file can hold, with a space between any two tokens.
const PIECES: &[&str] = &[
    "Cube { }",
    "DEF a-1 Cone { parts ( SIDES | BOTTOM ) height 1e-7 ~ bottomRadius ~ } USE a-1",
    "Separator { renderCaching OFF Group { Sphere { radius .1 } } }",
    "Coordinate3 { point [ 0 0 0 , 1.5 -2 3e20 , 0.333333 0.25 100000 , 0.1 0.2 0.3 , 7 8 9 , 10 11 12 , 1 2 3 , ] }",
    "IndexedFaceSet { coordIndex [ 0 , 1 , 2 , -1 , 2 3 4 -1 ] vertexProperty VertexProperty { orderedRGBA 0xff0080ff } }",
    "Text2 { string [ \"a#b\" , \"\\\"é\\\\\" ] justification CENTER } Label { label bare/word.x }",
    "Texture2 { image 2 2 3 0xff0000 255 0 0x10 } MatrixTransform { matrix 1 0 0 0 0 1 0 0 0 0 1 0 4 5 6 1 }",
    "Sphere { radius 2 = DEF t ElapsedTime { speed 3 } . timeOut } Cube { width = USE t . timeOut }",
    "Cube { depth = Gate { type MFFloat input [ 1 , 2 ] trigger = TimeCounter { } . syncOut } . output }",
    "Cube { depth = GlobalField { type SFTime realTime 0.5 } . realTime }",
    "Gadget { fields [ SFFloat size , SFBitMask sides , MFNode bits ] size 2 sides ( A | B ) bits [ Cube { } , Cone { } ] Cube { } }",
    "Cube { depth = Pump { inputs [ SFBool on ] on TRUE outputs [ SFFloat flow ] } . flow }",
    "ShapeKit { shape Cube { } appearance NULL } TrackballDragger { rotator Sphere { } }",
    "PathSwitch { path Path { Group { Cube { } } 1 0 } }",
    "Cube { colour 1 0 0 width 3 }",
];

fn meaning(text: &str) -> String {
    syntax::write(HEADER, &Tree::parse(text).root)
}

fn comments(text: &str) -> Vec<&str> {
    text.split(['\n', '\r']).filter_map(|line| Some(line.split_once("# ")?.1)).collect()
}

fn scene() -> impl Strategy<Value = String> {
    let gap = prop_oneof![12 => Just(" "), 3 => Just("\n"), 1 => Just("\n\n\n\t"), 1 => Just(" # @\n"), 1 => Just("\n\n# @\n")];
    let pieces = prop::collection::vec(prop::sample::select(PIECES), 1..5);
    (pieces, prop::collection::vec(gap, 200), prop::sample::select(&["\n", "\r\n", "\r"][..])).prop_map(
        |(pieces, gaps, end)| {
            let words = pieces.iter().flat_map(|piece| piece.split(' ')).zip(gaps.iter().cycle()).enumerate();
            let body: String = words
                .map(|(index, (word, gap))| word.to_owned() + &gap.replace('@', &format!("{{note {index}")))
                .collect();
            format!("{HEADER}\n{body}").replace('\n', end)
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn formatting_keeps_meaning_comments_and_line_ends_and_is_idempotent(text in scene()) {
        let formatted = format(&text).unwrap();
        prop_assert_eq!(meaning(&formatted), meaning(&text));
        prop_assert_eq!(comments(&formatted), comments(&text));
        prop_assert_eq!(['\r', '\n'].map(|end| formatted.contains(end)), ['\r', '\n'].map(|end| text.contains(end)));
        prop_assert_eq!(format(&formatted).unwrap(), formatted);
    }

    #[test]
    fn both_writers_are_read_back_as_the_same_scene(text in scene()) {
        let ascii = meaning(&text);
        prop_assert_eq!(&meaning(&ascii), &ascii);
        let imported = syntax::import(binary::write(&Tree::parse(&text).root)).unwrap();
        prop_assert!(imported.encoding.binary);
        prop_assert_eq!(imported.text, ascii);
    }

    #[test]
    fn any_damage_to_a_binary_file_is_survived(text in scene(), place: prop::sample::Index, byte: u8) {
        let mut bytes = binary::write(&Tree::parse(&text).root);
        let place = 24 + place.index(bytes.len() - 24);
        bytes[place] = byte;
        let mut document = Document::unshaded();
        document.insert("damaged.iv", bytes).unwrap();
        document.diagnostics();
        prop_assert!(document.text("damaged.iv").unwrap().as_str().starts_with(HEADER));
    }

    #[test]
    fn floats_survive_both_writers(value in prop::num::f32::NORMAL | prop::num::f32::SUBNORMAL) {
        let tree = Tree::parse(&format!("Sphere {{ radius {value:e} }}"));
        let back = Tree::parse(&syntax::import(binary::write(&tree.root)).unwrap().text);
        prop_assert_eq!(back.root.children[0].node.float(ivlab::schema::Field::radius), value);
    }
}

#[test]
fn the_layout_is_a_careful_persons() {
    let text = "#Inventor V2.1 ascii\n\n\nSeparator{ # top\n\nCube{\nwidth 1\nheight 2}\n\n\n# mesh\n\
                Coordinate3{point[0 0 0 1 1 1 # far\n2 2 2,]}IndexedFaceSet{coordIndex[0 1 2 -1 # one\n2 1 0 -1]}\n\n}";
    let expected = "#Inventor V2.1 ascii\n\nSeparator { # top\n  Cube { width 1  height 2 }\n\n  # mesh\n  Coordinate3 {\n    \
                    point [\n      0 0 0,\n      1 1 1, # far\n      2 2 2\n    ]\n  }\n  IndexedFaceSet {\n    coordIndex [\n      \
                    0, 1, 2, -1, # one\n      2, 1, 0, -1\n    ]\n  }\n}\n";
    assert_eq!(format(text).unwrap(), expected);
    assert_eq!(format("Cube { width }").unwrap_err().severity, Severity::Error);
}

/// A binary file from words: a whole number, one with a point, or else a string.
fn assemble(version: &str, words: &str) -> Vec<u8> {
    let mut bytes = format!("#Inventor V{version} binary  \n").into_bytes();
    for word in words.split_whitespace() {
        match (word.parse::<u32>(), word.parse::<f32>()) {
            (Ok(number), _) => bytes.extend(number.to_be_bytes()),
            (_, Ok(number)) => bytes.extend(number.to_be_bytes()),
            _ => {
                bytes.extend((word.len() as u32).to_be_bytes());
                bytes.extend(word.bytes().chain([0; 3]).take(word.len().next_multiple_of(4)));
            }
        }
    }
    bytes
}

fn translated(bytes: Vec<u8>) -> String {
    syntax::import(bytes).unwrap().text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_version_has_its_own_binary_layout() {
    let body = "ascii Separator { Group { Sphere { radius 0.5 ~ } } }";
    let v21 = assemble("2.1", "Separator 2 0 1 Group 2 0 1 Sphere 0 1 radius 0.5 1");
    assert_eq!(translated(v21), format!("#Inventor V2.1 {body}"));
    let v20 = assemble("2.0", "Separator 0 1 Group 1 Sphere 1 radius 0.5 1");
    assert_eq!(translated(v20), format!("#Inventor V2.0 {body}"));
    let v10 = assemble("1.0", "Separator 1 Group 1 Sphere 1 radius 0.5 1 4294967295 4294967295");
    assert_eq!(translated(v10), format!("#Inventor V1.0 {body}"));
    for flags in ["0", ""] {
        let gate = assemble("2.1", &format!("Gate 1 type MFInt32 {flags} 1 input 1 7 0"));
        assert!(translated(gate).ends_with("Gate { type \"MFInt32\" input 7 }"));
    }
    let described = assemble("2.0", "Gadget fields 1 SFLong size 1 size 7 0 Texture2 1 image 1 1 1 255 0");
    assert!(
        translated(described)
            .ends_with("Gadget { fields [ SFInt32 size ] size 7 } Texture2 { image 1 1 1 0xff }")
    );
}

#[test]
fn an_image_may_or_may_not_fill_its_last_word() {
    for pixels in [&[1, 2, 3][..], &[1, 2, 3, 0]] {
        let bytes =
            [&assemble("2.1", "Texture2 0 1 image 1 1 3"), pixels, &assemble("2.1", "0 Cube 0 0")[24..]]
                .concat();
        assert!(translated(bytes).ends_with("ascii Texture2 { image 1 1 3 0x010203 } Cube { }"));
    }
    let odd = binary::write(&Tree::parse("Texture2 { image 1 1 1 0x40 }").root);
    assert!(translated(odd).ends_with("image 1 1 4 0x404040ff }"));
}

#[test]
fn damage_is_an_error_with_its_offset_and_what_precedes_it_is_drawn() {
    for (words, message) in [
        ("Separator 2 0 2 Cube 0 0", "byte 68: it is cut short"),
        (
            "Cube 0 0 Normal 0 1 vector 4000000000",
            "byte 72: a count of 4000000000 needs more than the 0 bytes",
        ),
        ("Cube 0 0 Texture2 0 1 image 60000 60000 4", "byte 72: an image does not fit"),
        ("Cube 0 0 Font 0 1 girth 1.0 0", "byte 56: Font has no field girth"),
    ] {
        for mut document in [Document::new(), Document::new().without_translation()] {
            document.insert("cut.iv", assemble("2.1", words)).unwrap();
            assert_eq!(document.info().triangles, 12);
            let found = document.diagnostics();
            assert_eq!((found.len(), found[0].severity), (1, Severity::Error));
            assert!(found[0].message.contains(message), "{}", found[0].message);
        }
    }
}

#[test]
fn a_binary_file_is_translated_only_when_a_diagnostic_needs_a_place() {
    let open = |words| {
        let mut document = Document::new().without_translation();
        document.insert("scene.iv", assemble("2.1", words)).unwrap();
        let lines: Vec<usize> = document.diagnostics().iter().map(|found| found.line).collect();
        (lines, document.info().triangles, document.text("scene.iv").unwrap().as_str().is_empty())
    };
    assert_eq!(open("DEF a Cube 0 0 USE a"), (vec![], 24, true));
    assert_eq!(open("DEF a Cube 0 0 USE b"), (vec![4], 12, false));
}

#[test]
fn older_dialects_are_restated_in_inventor_21() {
    let restated = |text: &str| {
        let portable = syntax::portable(&Tree::parse(text).root, false, &|_| Vec::new());
        (translated(syntax::write("", &portable.root).into_bytes()), portable.losses.len())
    };
    let old = "#Inventor V1.0 ascii\nShapeHints { hints (SOLID | ORDERED) } DEF 1.x PackedColor { rgba 0xff0000cc }";
    let new = "ShapeHints { shapeType SOLID vertexOrdering COUNTERCLOCKWISE faceType UNKNOWN_FACE_TYPE } \
               DEF _1_2Ex PackedColor { orderedRGBA 0xcc0000ff }";
    assert_eq!(restated(old), (new.into(), 0));
    let smooth = "ShapeHints { vertexOrdering ~ shapeType ~ faceType ~ creaseAngle 0.5 } ShapeHints { creaseAngle 0.5 }";
    assert_eq!(restated("#VRML V1.0 ascii\nShapeHints { }"), (smooth.into(), 0));
    let awkward = restated("Info { string \"a\\\"\nb\\\\\" }").0;
    assert_eq!(awkward, "Info { string \"a\\\" b\\ \" }");
    let unknown = "Plain { Cube { } } Own { fields [ ] Cube { } }";
    assert_eq!(restated(unknown), ("Separator { Cube { } } Own { fields [ ] Cube { } }".into(), 1));
    assert_eq!(Document::from_text("scene.iv", unknown).info().triangles, 12);
    let added = "Texture2 { model REPLACE enableCompressedTexture FALSE } PolygonOffset { units 2 }";
    assert_eq!(
        restated(added),
        ("Texture2 { model DECAL } PolygonOffset { fields [ SFFloat units ] units 2 }".into(), 1)
    );
}

#[test]
fn extension_nodes_become_standard_ones_for_a_binary_file() {
    let text = "DEF g Gadget { fields [ SFNode alternateRep, SFFloat size ] alternateRep Cone { } DEF inner Cube { } }
                Ball { fields [ MFString isA, SFFloat radius, SFFloat bounce ] isA Sphere radius 3 bounce 1 }
                Cube { width 4 = USE g . size } USE inner";
    let portable =
        syntax::portable(&Document::from_text("scene.iv", text).scene().root, true, &|_| Vec::new());
    let expected = "#Inventor V2.1 ascii DEF g Switch { whichChild 0 Cone { } DEF inner Cube { } } \
                    Sphere { radius 3 } Cube { width 4 } USE inner";
    assert_eq!((translated(binary::write(&portable.root)), portable.losses.len()), (expected.into(), 3));
}

#[cfg(feature = "cli")]
#[test]
fn convert_keeps_names_of_files_and_values_of_connections_and_spares_its_input() {
    let folder = tempfile::tempdir().unwrap();
    let ivlab = |args: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ivlab"));
        let output = command.args(args.split(' ')).current_dir(&folder).output().unwrap();
        (output.status.code().unwrap(), translated(output.stdout))
    };
    let scene = "File{name \"parts/arm.iv\"}Sphere{radius=Cube{}.width}";
    std::fs::create_dir_all(folder.path().join("in/parts")).unwrap();
    for (name, nodes) in
        [("in/main.iv", scene), ("in/parts/arm.iv", "Cube { }"), ("bad.iv", "Cube { width }")]
    {
        std::fs::write(folder.path().join(name), format!("{HEADER}\n{nodes}")).unwrap();
    }
    assert_eq!(ivlab("convert in/main.iv -o out.iv --binary").0, 0);
    let expected =
        format!("{HEADER} File {{ name \"in/parts/arm.iv\" }} Sphere {{ radius 2 = Cube {{ }} . width }}");
    assert_eq!(ivlab("fmt out.iv"), (0, expected));
    assert_eq!(ivlab("info out.iv"), ivlab("info in/main.iv"));
    for refused in [
        "convert in/main.iv -o in/main.iv",
        "convert in/main.iv -o in/parts/arm.iv",
        "convert bad.iv -o out.iv",
        "fmt bad.iv",
    ] {
        assert_eq!(ivlab(refused), (1, String::new()), "{refused}");
    }
    assert_eq!(ivlab("convert in/main.iv -o out.png").0, 2);
    assert_eq!(ivlab("info out.iv"), ivlab("info in/main.iv"));
}
