//! Text from Windows editors, slides and countries with decimal commas reads as the clean text does, or
//! gets a message that names the cause and one fix that mends it everywhere.

mod commas;

use ivlab::document::Document;
use ivlab::edit::{self, assist};
use ivlab::syntax::Slip;

use crate::support::*;

const INVENTOR: &str = r#"#Inventor V2.1 ascii
# The comment keeps its “quotes”, its 0,5 and its – dash
DEF body Separator {
  Material { diffuseColor 0.8 0.25 0.25 transparency [ 0.5, 0.25 ] }
  DEF hip Transform { translation -1.5 2 -0.25 rotation 0 1 0 -1.5e-1 }
  Coordinate3 { point [ 0 0 0, 1.5 -1 0, 1 10.5 0, -2.5 1 0 ] }
  IndexedFaceSet { coordIndex [ 0, 1, 2, -1, 0, 2, 3, -1 ] }
  DrawStyle { style FILLED }
  Cylinder { radius 0.5 parts ( SIDES | TOP ) }
  Info { string "it’s a {scene}" }
  Text2 { string [ "one two", "style" ] justification CENTER }
  Rotor { on FALSE }
}
Translation { translation = USE hip . translation }
USE body
"#;

const VRML97: &str = r#"#VRML V2.0 utf8
PROTO Leg [ field SFVec3f at 0 -1.5 0 exposedField SFFloat size 0.5 field MFVec3f corners [ ] ] {
  Transform { translation IS at children [
    Shape { geometry Sphere { radius IS size } }
    Shape { appearance NULL geometry IndexedFaceSet { solid FALSE coord Coordinate { point IS corners } coordIndex [ 0 1 2 -1 ] } }
  ] }
}
WorldInfo { title "a b" info [ "c", "d e" ] }
DEF body Transform { scale 1.5 -2 10 children [
  DEF leg Leg { at 1.5 -2.5 3 size 1.25 corners [ 0 0 0, 1.5 0 0, 0 1.5 -1.5 ] }
  USE leg
] }
DEF clock TimeSensor { loop TRUE startTime -0.25 }
DEF way PositionInterpolator { key [ 0 0.5 1 ] keyValue [ 0 0 0 1.5 0.5 0 -2.5 0 1 ] }
ROUTE clock.fraction_changed TO way.set_fraction
ROUTE way.value_changed TO body.set_translation
"#;

fn read(text: &str) -> Document {
    Document::from_text("scene.iv", text)
}

/// Where `old` stands outside comments and strings.
fn places(clean: &str, old: &str) -> Vec<usize> {
    let is_code = |&at: &usize| {
        let line = clean[..at].rsplit('\n').next().unwrap();
        !clean[at - line.len()..].starts_with('#') && line.matches('"').count().is_multiple_of(2)
    };
    clean.match_indices(old).map(|found| found.0).filter(is_code).collect()
}

/// The text with each change alone, and then with all. A change is an offset, a length and new text.
fn spoilt(clean: &str, changes: &[(usize, usize, String)]) -> Vec<String> {
    let with = |changes: &[(usize, usize, String)]| {
        let mut text = clean.to_owned();
        changes.iter().rev().for_each(|(at, len, new)| text.replace_range(*at..at + len, new));
        text
    };
    assert!(!changes.is_empty());
    changes.chunks(1).chain([changes]).map(with).collect()
}

fn swapped(clean: &str, old: &str, new: &str) -> Vec<String> {
    spoilt(clean, &places(clean, old).into_iter().map(|at| (at, old.len(), new.into())).collect::<Vec<_>>())
}

/// Fails with each text that does not name the slip, or that its one fix does not make the clean one.
#[track_caller]
fn assert_mended(clean: &str, slip: Slip, texts: Vec<String>) {
    assert_eq!(messages(&mut read(clean)), [""; 0]);
    let fault = |text: &String| {
        let mut document = read(text);
        let found = document.diagnostics();
        let told = found.iter().find(|found| found.hint.as_deref().and_then(Slip::told_by) == Some(slip));
        let edits = told.and_then(|problem| assist::repair(&mut document, problem).ok());
        let fixed = edit::apply_to_text(text, &edits.unwrap_or_default());
        let line = fixed.lines().zip(clean.lines()).find(|(fixed, clean)| fixed != clean)?.0;
        Some(format!("{line}  =>  {:?}", messages(&mut document).first()))
    };
    let faults: Vec<String> = texts.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn odd_spaces_and_line_ends_read_as_plain_ones() {
    for clean in [INVENTOR, VRML97] {
        let spaces = ["\u{a0}", "\u{202f}", "\u{3000}", " \u{200b}", "\u{feff} ", "\u{2060}\u{200e} ", "\t"];
        let spaces = spaces.map(|space| clean.replace(' ', space));
        let ends =
            ["\r\n", "\r", "\r\r\n", "\u{b}", "\u{2028}", "\n\u{feff}"].map(|end| clean.replace('\n', end));
        let heads = [format!("\u{feff}\u{200b}{clean}\u{1a}"), clean[..15].to_lowercase() + &clean[15..]];
        for text in spaces.iter().chain(&ends).chain(&heads) {
            let mut document = read(text);
            assert_eq!(messages(&mut document), [""; 0], "{text:?}");
            assert_eq!(document.info(), read(clean).info(), "{text:?}");
        }
    }
}

#[test]
fn typographic_dashes_are_named_and_mended() {
    for (clean, dash) in [INVENTOR, VRML97]
        .into_iter()
        .flat_map(|clean| ["−", "–", "– ", "\u{f796}"].map(|dash| (clean, dash)))
    {
        assert_mended(clean, Slip::Dashes, swapped(clean, "-", dash));
    }
    let sum = format!("{HEADER}Cube {{ width = Calculator {{ expression \"oa = 3 - a\" }} . oa }}");
    assert_mended(&sum, Slip::Dashes, vec![sum.replace('-', "–")]);
}

#[test]
fn typographic_quotes_are_named_and_mended() {
    let pairs = [
        ["“", "”"],
        ["„", "“"],
        ["«", "»"],
        ["\"", "”"],
        ["“", "\""],
        ["‘", "’"],
        ["'", "'"],
        ["\u{f793}", "\u{f794}"],
    ];
    for (clean, pair) in [INVENTOR, VRML97].into_iter().flat_map(|clean| pairs.map(|pair| (clean, pair))) {
        let quotes: Vec<usize> = clean.match_indices('"').map(|found| found.0).collect();
        let curled = |ends: &[usize]| {
            (ends[0], ends[1] + 1 - ends[0], [pair[0], &clean[ends[0] + 1..ends[1]], pair[1]].concat())
        };
        assert_mended(clean, Slip::Quotes, spoilt(clean, &quotes.chunks(2).map(curled).collect::<Vec<_>>()));
    }
}

#[test]
fn bullets_and_invisible_characters_inside_words_and_numbers_are_named_and_mended() {
    for clean in [INVENTOR, VRML97] {
        assert_mended(clean, Slip::Bullets, swapped(clean, "DEF", "• DEF"));
        for (whole, cut) in [
            ("10", "1\u{200b}0"),
            (".5", ".\u{feff}5"),
            ("Transform", "Trans\u{ad}form"),
            ("radius", "rad\u{200b}ius"),
        ] {
            assert_mended(clean, Slip::Invisible, swapped(clean, whole, cut));
        }
    }
}

#[test]
fn wrong_letter_case_is_named_and_mended() {
    let capital = |word: &str| word[..1].to_uppercase() + &word[1..].to_lowercase();
    for clean in [INVENTOR, VRML97] {
        let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let starts = places(clean, "")
            .into_iter()
            .filter(|&at| clean[at..].starts_with(char::is_alphabetic) && !clean[..at].ends_with(is_letter));
        // A name is right in whatever way it is first written.
        let gives_name = |at: &usize| {
            ["DEF ", "PROTO ", "Vec3f ", "Float "].iter().any(|word| clean[..*at].ends_with(word))
        };
        let words: Vec<(usize, &str)> = starts
            .filter(|at| !gives_name(at))
            .map(|at| (at, clean[at..].split(|c| !is_letter(c)).next().unwrap()))
            .collect();
        for change in [str::to_lowercase, str::to_uppercase, capital] {
            let changes = words.iter().filter(|(_, word)| change(word) != *word);
            let changes: Vec<_> = changes.map(|&(at, word)| (at, word.len(), change(word))).collect();
            assert_mended(clean, Slip::Case, spoilt(clean, &changes));
        }
    }
}

#[test]
fn the_comments_of_other_languages_are_named_and_mended() {
    let clean =
        format!("{INVENTOR}Cube {{ }} # a cube, “here”; (1, 2)\nInfo {{ string //host/a;b }} # the end\n");
    let block = clean.replace("# the end", "/* the end */");
    assert_mended(&clean, Slip::Comments, vec![clean.replace("} #", "} //"), block]);
    let lines = "#Inventor V2.1 ascii\n# one\n# two\nCube { }\n";
    assert_mended(lines, Slip::Comments, vec![lines.replace("# one\n# two\n", "/* one\n two */")]);
    assert_eq!(
        messages(&mut open("// a cube here")),
        ["2:1 error: `//` starts no comment in a scene; start it with `#`"]
    );
}

#[test]
fn the_punctuation_of_other_languages_is_named_and_mended() {
    for clean in [INVENTOR, VRML97] {
        for (old, new) in [("1.5 0 0,", "(1.5 0 0),"), ("1.5 -1 0,", "(1.5 -1 0),"), (" FALSE", " = FALSE")]
            .into_iter()
            .chain([
                ("radius 0.5", "radius=0.5;"),
                ("radius 0.5", "radius: 0.5"),
                ("1.5 -2 10", "= (1.5 -2 10);"),
            ])
            .filter(|(old, _)| clean.contains(old))
        {
            assert_mended(clean, Slip::Punctuation, swapped(clean, old, new));
        }
    }
    // A connection that is still being typed keeps its own message.
    assert!(messages(&mut open("Sphere { radius = Elaps }"))[0].contains("an engine or a `USE`"));
}

#[test]
fn sums_and_degrees_are_named_and_worked_out() {
    let scene = |value: &str| format!("{INVENTOR}Rotation {{ rotation 0 1 -2 {value} }}\n");
    for (sum, value) in [
        ("0.2 + 1.5", "1.7"),
        ("0.2+1.5", "1.7"),
        ("1 - 2*3 / 4", "-0.5"),
        ("90°", "1.5707964"),
        ("-90deg", "-1.5707964"),
        ("-π/2", "-1.5707964"),
        ("pi", "3.1415927"),
        ("2pi-1", "5.2831855"),
        ("50%", "0.5"),
    ] {
        assert_mended(&scene(value), Slip::Sums, vec![scene(sum)]);
    }
    for part in ["(1 + 2) * 3 + 4", "1 + 2^3", "0,5 + 1", "1 + 0,5", "−1 + 2", "sqrt(2)/2", "1/0", "1e3*2"]
    {
        let worked: Vec<_> = Slip::Sums.mends(&scene(part)).into_iter().map(|mend| mend.1).collect();
        assert_eq!(worked, if part.starts_with('(') { vec!["3"] } else { vec![] }, "{part}");
    }
}

#[test]
fn a_terminal_s_colour_codes_are_named_and_mended() {
    for clean in [INVENTOR, VRML97] {
        assert_mended(clean, Slip::Codes, swapped(clean, "Transform", "\x1b[1;32mTransform\x1b[0m"));
    }
}

#[test]
fn the_suffixes_of_numbers_are_named_and_mended() {
    for clean in [INVENTOR, VRML97] {
        for (old, new) in [(".5 ", ".5f "), (".25", ".25F"), ("-1 ]", "-1L ]")] {
            assert_mended(clean, Slip::Suffixes, swapped(clean, old, new));
        }
    }
    let kept = "DEF 2f Text2 { string 3D } PackedColor { rgba 0xff00001f } # 1.5f";
    assert_eq!(Slip::Suffixes.mends(kept), []);
    assert!(messages(&mut open("Sphere { radius 2cm }"))[0].contains("a number has no unit"));
}

#[test]
fn colours_in_other_spellings_are_named_and_mended() {
    let places = [
        "#Inventor V2.1 ascii\nMaterial { diffuseColor @ } Cube { }\n",
        "#Inventor V2.1 ascii\nMaterial {\n  emissiveColor @\n  shininess 1\n}\nPointLight { color @\n}\n",
        "#Inventor V2.1 ascii\nBaseColor { rgb [ @, 0 0 1, @ ] }\n",
        "#Inventor V2.1 ascii\nBaseColor { rgb [\n  @,\n  @\n] }\n",
        "#VRML V2.0 utf8\nPROTO P [ field SFColor c @ ] { Group { } } Background { skyColor [ @ ] }\n",
    ];
    for (spelling, numbers) in [
        ("red", "1 0 0"),
        ("\"Orange\"", "1 0.5 0"),
        ("#ff8000", "1 0.502 0"),
        ("\"#FF8000\"", "1 0.502 0"),
        ("#03f", "0 0.2 1"),
        ("0x00ff33", "0 1 0.2"),
        ("00ff0f", "0 1 0.059"),
        ("rgb(255, 51, 0)", "1 0.2 0"),
    ] {
        for place in places {
            assert_mended(&place.replace('@', numbers), Slip::Colors, vec![place.replace('@', spelling)]);
        }
    }
    assert_eq!(
        messages(&mut open("Material { diffuseColor #ff0000 }")),
        ["2:25 error: `#ff0000` is no colour that a scene knows; it comes to `1 0 0`; \
          a colour is three numbers from 0 to 1, for red, green and blue"]
    );
    assert!(
        messages(&mut open("BaseColor { rgb teal }"))[0]
            .ends_with("give red, green and blue, each from 0 to 1")
    );
    assert!(messages(&mut open("Material { diffuseColor 1 0 0 1 }"))[0].contains("`transparency`"));
    // These are comments, as they are to Coin3D.
    info(
        "BaseColor { rgb #ff0000\n 1 0 0 } BaseColor { rgb [ #100\n 1 0 0, #101\n ] } PointLight { color 2 2 2 }",
    );
}

#[test]
fn a_name_with_spaces_or_quotes_is_named_and_mended_with_its_uses() {
    for (written, right) in
        [("Left Arm", "Left_Arm"), ("\"Left Arm\"", "Left_Arm"), ("arm no. 2", "arm_no_2")]
    {
        for (clean, name) in [(INVENTOR, "body"), (VRML97, "body"), (VRML97, "leg"), (VRML97, "way")] {
            // A ROUTE stands apart from its node, and is mended with it.
            assert_mended(&clean.replace(name, right), Slip::Names, vec![clean.replace(name, written)]);
        }
    }
    let mut document = open("DEF Red Cube Separator { Cube { } }");
    let message =
        "`Red Cube` cannot be a name; make it `Red_Cube`; a name is one word, without spaces or quotes";
    assert_eq!(
        (messages(&mut document), document.info().area),
        (vec![format!("2:5 error: {message}")], 24.0)
    );
    assert!(messages(&mut open("DEF Left Arm\nSeparator { }"))[0].contains("`Left_Arm`"));
    assert!(messages(&mut open("DEF arm Sep\nCube { }"))[0].contains("`arm` names nothing"));
    for braceless in ["DEF up Translation 0 1 0 Cube { }", "DEF box Cube\nSphere { }"] {
        assert!(messages(&mut open(braceless))[1].contains("needs braces"), "{braceless}");
    }
}

#[test]
fn typing_a_slip_key_by_key_always_equals_a_fresh_read() {
    let typed = "DEF é ü Group { Material { diffuseColor #ff0000 ambientColor [ \"red\", #0f0 ] } } USE \"é\" \
        LOD { range [1,5] center 0 1,5 Cube { width 1f } Cone { } Cone { } } BaseColor { rgb rgb(1, 2, 3) }";
    let mut document = open("\nCube { }");
    for (at, key) in typed.char_indices() {
        document.edit("scene.iv", HEADER.len() + at..HEADER.len() + at, &key.to_string());
        let (found, text) = (document.diagnostics(), text(&document).to_owned());
        assert_eq!(found, read(&text).diagnostics(), "{text}");
        let fixed = |problem| Some(edit::apply_to_text(&text, &assist::repair(&mut document, problem).ok()?));
        assert!(found.iter().filter_map(fixed).all(|fixed| fixed != text), "{text}");
    }
}

#[test]
fn a_beginner_s_guesses_lead_to_the_right_text_fix_by_fix() {
    for (guess, right) in [
        ("Sphere { 2 }", "Sphere { radius 2 }"),
        ("Translation 0 1.7 0 Cube", "Translation { translation 0 1.7 0 } Cube { }"),
        ("RotationXYZ axis Z angle 1", "RotationXYZ { axis Z angle 1 }"),
        (
            "Translation { Translation = (0, 0.2 + 1.5, −1); } // up",
            "Translation { translation 0, 1.7, -1 } # up",
        ),
        ("Material { color red }", "Material { diffuseColor 1 0 0 }"),
        ("Material { specularColor 255 51 0 }", "Material { specularColor 1 0.2 0 }"),
        ("PointLight { color 255 255 0 }", "PointLight { color 1 1 0 }"),
        ("Scale { scaleFactor (1.0f, 1.0f/4.0f, 2.f) }", "Scale { scaleFactor 1.0, 0.25, 2. }"),
        ("Material { color 1 0 0 }", "Material { diffuseColor 1 0 0 }"),
        ("RotationXYZ { angle −π/2 }", "RotationXYZ { angle -1.5707964 }"),
    ] {
        let mut text = format!("#Inventor V2.1 ascii\n{guess}");
        for _ in 0..6 {
            let mut document = read(&text);
            let problems = document.diagnostics();
            let edits = problems.iter().find_map(|problem| assist::repair(&mut document, problem).ok());
            text = edit::apply_to_text(&text, &edits.unwrap_or_default());
        }
        assert_eq!(text.lines().nth(1), Some(right));
    }
    let hint = "a value needs a field's name before it; its fields are width, height, depth";
    assert_eq!(
        messages(&mut open("Cube { 1 2 3 }")),
        [format!("2:8 error: expected a field, found `1`; {hint}")]
    );
    assert_eq!(messages(&mut open("def Roof Cone { }")).len(), 1);
}

#[test]
fn formats_that_are_not_plain_text_are_named() {
    let clean = format!("{HEADER}Cube {{ }}\n");
    let wide =
        |unit: fn(u16) -> [u8; 2]| String::from_utf8(clean.encode_utf16().flat_map(unit).collect()).unwrap();
    assert_mended(&clean, Slip::Zeros, vec![wide(u16::to_le_bytes), wide(u16::to_be_bytes)]);
    assert!(messages(&mut read("{\\rtf1\\ansi Cube \\{ \\} }"))[0].contains("rich text"));
}

#[cfg(feature = "cli")]
#[test]
fn a_file_on_the_disk_is_found_in_any_letter_case() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("Parts")).unwrap();
    std::fs::write(folder.path().join("Parts/arm.IV"), format!("{HEADER}Cube {{ }}")).unwrap();
    std::fs::write(folder.path().join("a.iv"), format!("{HEADER}File {{ name \"parts\\Arm.iv\" }}")).unwrap();
    let mut document = Document::open(folder.path().join("a.iv")).unwrap();
    assert_eq!((document.info().area, document.diagnostics()), (24.0, vec![]));
}
