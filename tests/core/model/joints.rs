use glam::Vec3;
use ivlab::document::Document;
use ivlab::edit::model::joints::Chain;
use proptest::prelude::*;

use super::{path_to, perform, seeded};
use crate::support::{assert_near, open, text};

const TIP: &str = "DEF Tip Sphere { radius 0.1 }";
const BONE: &str = "Translation { translation 1 0 0 }";

fn chain(document: &mut Document) -> Chain {
    let path = path_to(document, "DEF Tip");
    Chain::to(document, &path).unwrap()
}

/// Where the traversal puts the tip.
fn tip(document: &mut Document) -> Vec3 {
    let path = path_to(document, "DEF Tip");
    document.instance(&path).unwrap().matrix.translation.into()
}

fn reach(document: &mut Document, goal: Vec3) -> Vec3 {
    let chain = chain(document);
    perform(document, |document| chain.reach(document, goal, Vec3::ZERO));
    tip(document)
}

fn two_bones() -> Document {
    open(&format!("RotationXYZ {{ axis Z }} {BONE} RotationXYZ {{ axis Z }} {BONE} {TIP}"))
}

/// A kind of node, a direction, a length, and two poses as fractions of the limits.
type Part = (u8, [f32; 3], f32, [f32; 2]);

fn scene(parent: &str, parts: &[Part], pose: usize) -> Document {
    let mut body = parent.to_string();
    for (index, &(kind, [x, y, z], length, poses)) in parts.iter().enumerate() {
        let (angle, axis) = (poses[pose], ["X", "Y", "Z"][(z.abs() * 2.99) as usize]);
        body += &match kind {
            _ if index == 0 => format!("DEF J RotationXYZ {{ axis {axis} angle {} }}", angle * 3.0),
            0 => format!("DEF K RotationXYZ {{ axis {axis} angle {angle} }} # @param p{index} -1 1\n"),
            1 => format!("DEF K Rotation {{ rotation {x} {y} {z} {} }}", angle * 3.0),
            2 => format!(
                "DEF K Transform {{ rotation {z} {x} {y} {angle} center 0.2 0 0.1 scaleFactor 1.2 0.8 1 }}"
            ),
            3 => "USE J".into(),
            _ => "Separator { Rotation { rotation 1 0 0 1 } Cube { } }".into(),
        };
        body += &format!(
            " Group {{ Translation {{ translation {} {length} {} }} }} Separator {{ ",
            x / 2.0,
            y / 2.0
        );
    }
    open(&format!("{body} {TIP} {}", "} ".repeat(parts.len())))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn reachable_targets_are_reached_to_a_thousandth_of_the_length(
        parent in prop::sample::select(vec![
            "",
            "Transform { translation 5 1 2  rotation 1 2 3 1  scaleFactor 3 0.5 -2 } ",
            "Scale { scaleFactor 0.5 0.5 0 } ",
            "Scale { scaleFactor 0.001 0.001 0.001 } ",
        ]),
        parts in prop::collection::vec(
            (0..5u8, [-1.0..1.0f32, -1.0..1.0, -1.0..1.0], 0.3..2.0f32, [-1.0..1.0f32, -1.0..1.0]),
            1..7,
        ),
    ) {
        let (mut document, goal) = (scene(parent, &parts, 0), tip(&mut scene(parent, &parts, 1)));
        let length = chain(&mut document).length();
        prop_assert!(chain(&mut document).end().distance(tip(&mut document)) <= length * 1e-4);
        let miss = reach(&mut document, goal).distance(goal);
        prop_assert!(miss <= length * 1e-3, "{miss} of {length} in {}", text(&document));
        let within = |angle: f32, [least, greatest]: [f32; 2]| (least..=greatest).contains(&angle);
        prop_assert!(chain(&mut document).joints.iter().all(|joint| joint.limits.is_none_or(|ends| within(joint.angle, ends))));
    }
}

#[test]
fn a_straight_arm_folds_and_points_at_what_it_cannot_reach() {
    assert!(reach(&mut two_bones(), Vec3::X).abs_diff_eq(Vec3::X, 1e-3));
    assert!(reach(&mut two_bones(), Vec3::new(-30.0, 0.0, 0.0)).abs_diff_eq(Vec3::X * -2.0, 0.01));
    assert!(reach(&mut two_bones(), Vec3::new(3.0, 4.0, 9.0)).abs_diff_eq(Vec3::new(1.2, 1.6, 0.0), 0.01));
    assert_eq!(reach(&mut two_bones(), Vec3::NAN), Vec3::X * 2.0);
}

#[test]
fn limits_hold_when_the_target_lies_beyond_them() {
    let mut document = open(&format!("RotationXYZ {{ axis Z angle 0 }} # @param a -0.5 0.5\n{BONE} {TIP}"));
    reach(&mut document, Vec3::Y);
    assert!(text(&document).contains("angle 0.5 }"));
}

#[test]
fn a_drag_follows_the_line_of_sight() {
    let (mut document, sight) = (two_bones(), Vec3::new(0.6, 0.0, 0.8));
    let (chain, goal) = (chain(&mut document), Vec3::new(0.5, 1.0, 0.0));
    perform(&mut document, |document| chain.reach(document, goal + sight, sight));
    assert!(tip(&mut document).abs_diff_eq(goal, 0.01));
}

#[test]
fn the_chain_agrees_with_the_traversal_through_odd_nodes() {
    let turn = "RotationXYZ { axis Z angle 0.4 }";
    for (lead, joints) in [
        (format!("{turn} {BONE} ResetTransform {{ }}"), 1),
        (format!("{turn} Units {{ units FEET }} {BONE}"), 2),
        (format!("TransformSeparator {{ {turn} }} Switch {{ {turn} }} Switch {{ whichChild 0 {turn} }}"), 2),
        (format!("Array {{ numElements1 2 {turn} }} Rotor {{ rotation 0 1 0 1 }}"), 1),
        ("RotationXYZ { angle = Calculator { expression \"oa = 1\" } . oa }".into(), 1),
        (format!("DEF A {turn} {BONE} RotationXYZ {{ axis Y angle = USE A . angle }} {BONE}"), 2),
    ] {
        let mut document = open(&format!("{lead} {turn} {BONE} {TIP}"));
        let before = chain(&mut document);
        assert_eq!(before.joints.len(), joints, "{lead}");
        assert_near(before.end().to_array(), tip(&mut document).to_array());
    }
    let mut document = open(&format!("{turn} Array {{ numElements1 3 {turn} {BONE} {TIP} }}"));
    let mut path = path_to(&mut document, "DEF Tip");
    path.0[1].copy = 2;
    let (found, expected) = (Chain::to(&mut document, &path).unwrap(), document.instance(&path).unwrap());
    assert_near(found.end().to_array(), expected.matrix.translation.to_array());
}

#[test]
fn the_boat_grasps_the_coin() {
    let mut document = Document::from_text("boat.iv", include_str!("../../../assets/examples/boat.iv"));
    let (grasper, coin) = (path_to(&mut document, "DEF Grasper"), path_to(&mut document, "DEF Coin"));
    let arm = Chain::to(&mut document, &grasper).unwrap();
    assert_eq!(
        arm.joints.iter().map(|joint| &*joint.title).collect::<Vec<_>>(),
        ["Shoulder", "Elbow", "Wrist"]
    );
    let (edits, target) = arm.reach_for(&mut document, &coin).unwrap();
    perform(&mut document, |_| edits);
    assert_near(target.to_array(), [2.3, 0.7, 0.0]);
    assert!(Chain::to(&mut document, &grasper).unwrap().end().distance(target) < arm.length() * 1e-3);
}

#[test]
fn a_joint_that_would_move_the_target_stays() {
    let turn = "RotationXYZ { axis Z angle 0.25 }";
    let target = "Separator { Translation { translation 1 1 0 } Cone { } }";
    let mut document = open(&format!("{turn} {target} {BONE} RotationXYZ {{ axis Z }} {BONE} {TIP}"));
    let (arm, cone) = (chain(&mut document), path_to(&mut document, "Cone"));
    let (edits, point) = arm.reach_for(&mut document, &cone).unwrap();
    perform(&mut document, |_| edits);
    assert!(text(&document).contains(turn) && tip(&mut document).abs_diff_eq(point, 1e-3));
}
