use ivlab::document::Document;
use ivlab::edit::model::parameters::{self, Control, Parameters};
use ivlab::schema::Field;

use super::{path_to, perform};
use crate::support::{HEADER, assert_near, open, text};

const SCENE: &str = "\
Material { diffuseColor 1 0 0 }  # @param paint
RotationXYZ { axis Z  angle 0.50 } # @param elbow -1.5 1.5
Transform {
  rotation 0 1 0  0  # @param turn -1 1
  translation 1 2 3  # @param lift 0 9 y
}
Switch { whichChild -1  # @param hat
  Cone { } Cube { }
}
Array { numElements1 2  # @param count 1 5
  Sphere { }
}
";

fn set(document: &mut Document, name: &str, value: &str) {
    perform(document, |document| Parameters::of(document).set(document, name, value));
}

fn refusal(body: &str, name: &str, value: &str) -> String {
    let mut document = open(body);
    Parameters::of(&mut document).set(&document, name, value).unwrap_err().0
}

fn controls(document: &mut Document) -> Vec<(String, Control)> {
    Parameters::of(document).list.into_iter().map(|each| (each.name, each.control)).collect()
}

#[test]
fn each_kind_rewrites_its_own_value_and_nothing_else() {
    let mut document = open(SCENE);
    let mut expected = format!("{HEADER}{SCENE}");
    for (name, value, old, new) in [
        ("paint", "#0080ff", "Color 1 0 0", "Color 0 0.5 1"),
        ("paint", "0,1,0", "0 0.5 1", "0 1 0"),
        ("elbow", "-1.5", "0.50", "-1.5"),
        ("turn", "0.25", "0 1 0  0 ", "0 1 0  0.25 "),
        ("lift", "7", "1 2 3", "1 7 3"),
        ("hat", "on", "whichChild -1", "whichChild -3"),
        ("count", "4", "Elements1 2", "Elements1 4"),
    ] {
        set(&mut document, name, value);
        expected = expected.replacen(old, new, 1);
        assert_eq!(text(&document), expected);
    }
    assert_eq!(document.info().instances, 6);
}

#[test]
fn formatting_keeps_each_comment_with_its_field() {
    let fields = |document: &mut Document| -> Vec<_> {
        Parameters::of(document).list.into_iter().map(|each| (each.name, each.field, each.path)).collect()
    };
    let mut document = open(SCENE);
    let formatted = ivlab::syntax::format(text(&document)).unwrap();
    assert_eq!(fields(&mut Document::from_text("a.iv", formatted)), fields(&mut document));
}

#[test]
fn one_parameter_drives_fields_by_its_name_and_through_connections() {
    let mut document = open(
        "DEF A Cube { width 1 } # @param size 0 9\n\
         Cube { height 1 } # @param size 0 9\n\
         Cube { depth = Calculator { a = USE A . width  b 2  # @param times 1 4 int\n\
           expression \"oa = a * b\" } . oa }",
    );
    set(&mut document, "size", "4");
    set(&mut document, "times", "3");
    assert_near(document.info().bounds.unwrap().max, [2.0, 2.0, 6.0]);
}

#[test]
fn a_wrong_name_value_or_comment_is_explained() {
    assert_eq!(refusal(SCENE, "elbow", "2"), "elbow takes a number from -1.5 to 1.5, not `2`");
    assert_eq!(refusal(SCENE, "elbow", "nan"), "elbow takes a number from -1.5 to 1.5, not `nan`");
    assert_eq!(refusal(SCENE, "count", "2.5"), "count takes a whole number from 1 to 5, not `2.5`");
    assert_eq!(refusal(SCENE, "hat", "2"), "hat takes on or off, not `2`");
    assert!(refusal(SCENE, "paint", "2,0,0").contains("a colour"));
    assert!(refusal(SCENE, "elbo", "0").contains("`elbow`"));
    assert!(refusal(SCENE, "zzz", "0").ends_with("paint, elbow, turn, lift, hat, count"));
    assert!(refusal("Cube { width 1 } # @param w", "w", "1").contains(":18: width needs a least"));
    assert!(refusal("Cube { width 1 } # @param w 2 1", "w", "1").contains("must come first"));
    assert!(refusal("Cube { width 1 }\n# @param w 0 1", "w", "1").contains("on the same line"));
    assert!(refusal("Info { string \"\" } # @param w 0 1", "w", "1").contains("holds no single number"));
}

#[test]
fn strings_and_lines_that_are_commented_out_hold_no_parameters() {
    let body = "Info { string \"# @param a 0 1\" }\n# Cube { width 1 } # @param b 0 1\nCube { width 1 } # @params\n\
                Text3 { string \"#1\" spacing 1 } # @param c 0 2";
    assert_eq!(controls(&mut open(body)), [("c".into(), Control::Continuous(0.0, 2.0))]);
    assert_eq!(Parameters::of(&mut open(body)).faults, []);
}

#[test]
fn every_candidate_becomes_a_parameter_in_any_layout() {
    for body in [
        "Cube { width 1  height 3 }",
        "Separator { Cube{width 1 ~ height 3} Cone { } } # A remark\r\n",
        "Transform {\n  rotation 0 1 0  4  # A remark\n}\nCube { }",
        "DEF Hat Switch { Cube { } }",
        "Material {\n}\nCube { }",
    ] {
        let mut document = open(body);
        let before = document.info();
        let path = path_to(&mut document, body.strip_prefix("Separator { ").unwrap_or(body));
        let fields = parameters::candidates(&document.scene().locate(&path).unwrap().node);
        assert!(!fields.is_empty());
        for &field in &fields {
            let at = document.scene().locate(&path).unwrap();
            perform(&mut document, |document| parameters::declare(document, &at, field, None));
        }
        let (found, at) = (Parameters::of(&mut document), document.scene().locate(&path).unwrap());
        assert!(fields.iter().all(|&field| found.on(&at, field).is_some()), "{}", text(&document));
        assert_eq!((found.distinct().count(), document.info()), (fields.len(), before));
        assert_eq!(text(&document).contains("# A remark"), body.contains("# A remark"));
    }
}

#[test]
fn new_limits_replace_the_old_ones() {
    let mut document = open("DEF Elbow RotationXYZ { angle 0.5 }");
    for limits in [None, Some([-1.0, 2.0])] {
        let path = path_to(&mut document, "angle");
        let at = document.scene().locate(&path).unwrap();
        perform(&mut document, |document| parameters::declare(document, &at, Field::angle, limits));
    }
    assert!(text(&document).ends_with("{ angle 0.5 }  # @param elbow -1 2"));
}

#[cfg(feature = "cli")]
#[test]
fn the_command_line_sets_parameters() {
    let scene = format!("{HEADER}Cube {{ width 1 }} # @param w 0 9");
    let run = |args| crate::cli::run(std::path::Path::new("."), args, &scene);
    assert!(run("info - --set w=2 --set w=8").1.contains("-4 -1 -1 to 4 1 1"));
    assert!(run("convert - -o - --set w=8").1.contains("width 8"));
    assert_eq!(crate::cli::run(std::path::Path::new("."), "convert - -o - --set w", "").0, 2);
    for args in ["info - --set w=10", "render - -o - --set h=1"] {
        let (status, output, errors) = run(args);
        assert!(status == 2 && output.is_empty() && errors.contains("--set"), "{errors}");
    }
}
