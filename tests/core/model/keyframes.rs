use glam::Vec3;
use ivlab::document::Document;
use ivlab::edit::model::joints::Chain;
use ivlab::edit::model::keyframes::{Timeline, Tracks, present_value};
use ivlab::edit::model::parameters::Parameters;
use ivlab::schema::Field;

use super::{path_to, perform};
use crate::support::{assert_near, open, replace, text};

fn key(document: &mut Document, field: Field, time: f64, value: &[f32]) {
    let path = path_to(document, "DEF It");
    let at = document.scene().locate(&path).unwrap();
    document.set_time(time);
    perform(document, |document| Tracks::of(document).set_key(document, &at, field, value));
}

fn value(document: &mut Document, field: Field, time: f64) -> Vec<f32> {
    let path = path_to(document, "DEF It");
    let at = document.scene().locate(&path).unwrap();
    document.set_time(time);
    present_value(document, &at, field)
}

fn widths() -> Document {
    let mut document = open("DEF It Cube { }");
    for (time, width) in [(1.0, 2.0), (3.0, 9.0), (2.0, 6.0), (3.0, 1.0)] {
        key(&mut document, Field::width, time, &[width]);
    }
    document
}

#[test]
fn in_betweens_are_eased_or_linear_and_loop_or_hold() {
    let mut document = widths();
    let samples = |document: &mut Document| {
        [0.0, 1.25, 2.0, 2.5, 4.0, 6.0].map(|time| value(document, Field::width, time)[0])
    };
    assert_near(samples(&mut document), [2.0, 2.625, 6.0, 3.5, 1.0, 6.0]);
    let timeline = Timeline { length: 3.0, looping: false, eased: false };
    perform(&mut document, |document| Tracks::of(document).set_timeline(document, timeline));
    assert_near(samples(&mut document), [2.0, 3.0, 6.0, 3.5, 1.0, 1.0]);
    let short = Tracks::of(&mut document).set_timeline(&document, Timeline { length: 2.0, ..timeline });
    assert!(short.unwrap_err().0.contains("from 3 to"));
}

#[test]
fn rotations_take_the_shortest_arc_unless_limits_forbid_it() {
    for (body, field, axis, middle) in [
        ("DEF It RotationXYZ { }", Field::angle, &[][..], -1.0),
        ("DEF It Rotation { }", Field::rotation, &[0.0, 1.0, 0.0], -1.0),
        ("DEF It RotationXYZ { angle 0 } # @param a -3 3", Field::angle, &[], 1.0),
    ] {
        let mut document = open(body);
        key(&mut document, field, 0.0, &[axis, &[2.5]].concat());
        key(&mut document, field, 2.0, &[axis, &[-2.5]].concat());
        assert_near([value(&mut document, field, 1.0).pop().unwrap().cos()], [middle]);
    }
}

#[test]
fn keys_can_be_changed_after_a_reload_and_removed_without_a_trace() {
    let mut document = Document::from_text("a.iv", ivlab::syntax::format(text(&widths())).unwrap());
    assert_eq!(Tracks::of(&mut document).times(), [1.0, 2.0, 3.0]);
    perform(&mut document, |document| Tracks::of(document).list[0].move_key(document, 1.0, 3.5));
    assert_near(value(&mut document, Field::width, 3.5), [2.0]);

    let body = "DEF It Material { diffuseColor 1 0 0 } # @param paint";
    let mut document = open(body);
    key(&mut document, Field::diffuseColor, 0.0, &[1.0, 0.0, 0.0]);
    document.set_time(2.0);
    let all = Parameters::of(&mut document);
    perform(&mut document, |document| Tracks::of(document).pose_parameter(document, &all, "paint", "0,0,1"));
    assert_near(value(&mut document, Field::diffuseColor, 1.0), [0.5, 0.0, 0.5]);
    for time in [0.0, 2.0] {
        perform(&mut document, |document| Tracks::of(document).list[0].remove_key(document, time));
    }
    assert_eq!(text(&document), text(&open(body)));
}

#[test]
fn engines_that_were_changed_by_hand_are_left_alone() {
    let mut document = widths();
    replace(&mut document, "ElapsedTime { }", "ElapsedTime { speed 2 }");
    let track = Tracks::of(&mut document).list.remove(0);
    assert!(track.remove_key(&document, 1.0).unwrap_err().0.contains("changed by hand"));
    perform(&mut document, |document| track.write(document, &track.keys, track.timeline, true));
    assert_eq!(text(&document), text(&widths()));
    replace(&mut document, "times=1,2,3", "times=1,2");
    assert!(Tracks::of(&mut document).faults[0].ends_with("there are 2 times, but 3 values"));
}

#[test]
fn solving_a_keyed_chain_sets_keys() {
    let mut document =
        open("DEF It Rotation { rotation 0 0 -1 0 } Translation { translation 1 0 0 } Cone { }");
    key(&mut document, Field::rotation, 0.0, &[0.0, 0.0, -1.0, 0.0]);
    document.set_time(2.0);
    let path = path_to(&mut document, "Cone");
    let chain = Chain::to(&mut document, &path).unwrap();
    perform(&mut document, |document| chain.reach(document, Vec3::Y, Vec3::ZERO));
    assert_near(value(&mut document, Field::rotation, 1.0), [0.0, 0.0, -1.0, -std::f32::consts::FRAC_PI_4]);
}
