//! The point that is dragged stays under the pointer, whatever the parents' matrix.

use glam::{Affine3A, Mat3, Quat};
use ivlab::edit::numbers;
use ivlab::edit::sight::undo;
use ivlab::traverse::Lens;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::support::instances;

fn rotation() -> impl Strategy<Value = String> {
    (prop::array::uniform3(0.1f32..1.0), -3f32..3.0)
        .prop_map(|([x, y, z], angle)| numbers(&[x, -y, z, angle]))
}

/// Turned, stretched, sheared, mirrored and often flattened.
fn parents() -> impl Strategy<Value = String> {
    let factor = || prop_oneof![3 => 0.4f32..2.0, 1 => -2f32..-0.4];
    let scale = (factor(), factor(), prop_oneof![2 => factor(), 1 => Just(0.0)]);
    (rotation(), rotation(), scale).prop_map(|(outer, inner, (x, y, z))| {
        format!("Transform {{ translation 0.5 -1 0 rotation {outer} scaleFactor {x} {y} {z} }} Rotation {{ rotation {inner} }}")
    })
}

fn matrices(document: &mut Document) -> [Affine3A; 2] {
    let items = instances(document);
    [0, 1].map(|index| items[index].matrix.into())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_dragged_point_stays_under_the_pointer(
        parents in parents(),
        own in rotation(),
        gesture in 0..6,
        axes in prop::sample::select(&[Axes::Local, Axes::Parent, Axes::World][..]),
        axis in 0..3usize,
        amount in 0.3f32..1.4,
        orthographic: bool,
    ) {
        // The cone shows the parents' matrix, and must never move.
        let (mut document, _) = select(&format!("{parents} Cone {{ }} Transform {{ rotation {own} scaleFactor 1 2 0.5 }} ^Cube {{ }}"));
        let mut sight = sight();
        if orthographic {
            sight.camera.lens = Lens::Orthographic { height: 12.0 };
        }
        let [parent, _] = matrices(&mut document);
        let (linear, origin) = (Mat3::from(parent.matrix3), Vec3::from(parent.translation));
        let turn = document.scene().root.children[3].node.rotation(ivlab::schema::Field::rotation);
        let direction = |axis: usize| match axes {
            Axes::Local => turn * Vec3::AXES[axis],
            Axes::Parent => Vec3::AXES[axis],
            Axes::World => undo(&linear) * Vec3::AXES[axis],
        };
        let (i, j) = [(1, 2), (0, 2), (0, 1)][axis];
        let [a, b, c] = [axis, i, j].map(|axis| ["X", "Y", "Z"][axis]);
        let (tool, name) = match gesture {
            0 => (Tool::Move, format!("Move along {a}")),
            1 => (Tool::Move, format!("Move in {b}{c}")),
            2 => (Tool::Move, "Move freely".into()),
            3 => (Tool::Rotate, format!("Rotate about {a}")),
            4 => (Tool::Scale, format!("Scale along {a}")),
            _ => (Tool::Trackball, "Roll the ball".into()),
        };
        let grabbed = grab(&mut document, &sight, tool, axes, &name);
        prop_assume!(grabbed.is_ok());
        let (mut drag, pressed) = grabbed.unwrap();

        // Where the pressed point is in the parents' space, and where it is to go.
        let in_plane = |u: Vec3, v: Vec3| {
            let (across, size) = ((linear * u).cross(linear * v), (linear * u).length_squared() + (linear * v).length_squared());
            let found = sight.on_plane(pressed, origin, linear * u, linear * v)?;
            (across.dot(sight.to_eye(origin)).abs() > 0.1 * size).then(|| u * found.x + v * found.y)
        };
        let on_axis = || Some(direction(axis) * sight.on_line(pressed, origin, linear * direction(axis))?);
        let way = match gesture {
            0 => on_axis().map(|held| (held, held - direction(axis) * amount)),
            1 => in_plane(direction(i), direction(j)).map(|held| (held, held + direction(i) * amount - direction(j))),
            2 => Some((Vec3::ZERO, Vec3::new(amount, -0.5, 0.3))),
            3 => {
                let normal = if axes == Axes::World { linear.row(axis).normalize() } else { direction(axis) };
                let (u, v) = normal.any_orthonormal_pair();
                in_plane(u, v).map(|held| (held, Quat::from_axis_angle(normal, 2.0 * amount) * held))
            }
            4 => on_axis().map(|held| (held, held * amount)),
            _ => {
                let path = document.selected().unwrap().clone();
                let rim = Rig::of(&mut document, &path).unwrap().handles(tool, axes, &sight).swap_remove(0).area[0];
                let facing = (linear.inverse() * sight.to_eye(origin)).normalize();
                let (u, v) = facing.any_orthonormal_pair();
                let radius = sight.on_plane(rim, origin, linear * u, linear * v).unwrap().length();
                let held = facing * radius;
                orthographic.then(|| (held, Quat::from_axis_angle(u, amount / 2.0) * held))
            }
        };
        prop_assume!(way.is_some());
        let (held, goal) = way.unwrap();
        let pointer = sight.pixel(parent.transform_point3(goal)).unwrap();
        let edits = drag.follow(&document, pointer, None).unwrap();
        apply(&mut document, &edits);

        let [sibling, cube] = matrices(&mut document);
        let of_cube = turn.inverse() * held / Vec3::new(1.0, 2.0, 0.5);
        let seen = sight.pixel(cube.transform_point3(of_cube)).unwrap();
        prop_assert!(seen.distance(pointer) < 1.0, "{name}: {seen} is not {pointer} in {}", body(&document));
        prop_assert_eq!(sibling, parent);
    }
}

#[test]
fn a_ring_that_is_seen_edge_on_still_turns_with_the_pointer() {
    let (mut document, _) = select("RotationXYZ { axis Y } ^Cube { }");
    let front = Sight { camera: Camera::looking_at(Vec3::Z * 9.0, Vec3::ZERO), ..sight() };
    let (mut drag, pressed) =
        grab(&mut document, &front, Tool::Rotate, Axes::Parent, "Rotate about Y").unwrap();
    let outcome = drag.follow(&document, pressed + Vec2::X * 36.0, None);
    assert_eq!(finish(&mut document, outcome).unwrap(), "RotationXYZ { axis Y angle 0.5 } Cube { }");
}

#[test]
fn a_turn_counts_on_past_a_whole_circle() {
    let (mut document, _) = select("RotationXYZ { axis Z } ^Cube { }");
    let front = Sight { camera: Camera::looking_at(Vec3::Z * 9.0, Vec3::ZERO), ..sight() };
    let (mut drag, pressed) =
        grab(&mut document, &front, Tool::Rotate, Axes::Parent, "Rotate about Z").unwrap();
    for radians in 1..=7 {
        let pointer = front.size / 2.0 + Vec2::from_angle(-radians as f32).rotate(pressed - front.size / 2.0);
        let edits = drag.follow(&document, pointer, None).unwrap();
        apply(&mut document, &edits);
    }
    assert_eq!(body(&document), "RotationXYZ { axis Z angle 7 } Cube { }");
}
