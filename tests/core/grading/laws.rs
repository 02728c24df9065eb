//! Laws of the check, on random scenes.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3};
use ivlab::edit::numbers;
use ivlab::teach::lesson::Flaw;
use proptest::prelude::*;

use super::{checker, said};
use crate::model::seeded;
use crate::support::open;

#[derive(Clone, Debug)]
struct Piece {
    kind: usize,
    place: Vec3,
    axis: Vec3,
    angle: f32,
    scale: Vec3,
    /// For the rewriting: a turn of the shape onto itself, and a way to write the transform.
    spin: f32,
    style: usize,
}

fn vector(range: std::ops::Range<f32>) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(range).prop_map(Vec3::from)
}

fn pieces() -> impl Strategy<Value = Vec<Piece>> {
    let numbers = (vector(-20.0..20.0), vector(0.1..1.0), -3f32..3.0, vector(0.2..2.0), 0f32..6.0);
    let piece =
        (0..4usize, numbers, 0..3usize).prop_map(|(kind, (place, axis, angle, scale, spin), style)| Piece {
            kind,
            place,
            axis,
            angle,
            scale,
            spin,
            style,
        });
    prop::collection::vec(piece, 1..6)
}

const SHAPES: [&str; 4] = ["Cube", "Sphere", "Cylinder", "Cone"];

fn plain(pieces: &[Piece]) -> String {
    let text = |(index, piece): (usize, &Piece)| {
        let [place, axis, scale] =
            [piece.place, piece.axis, piece.scale].map(|vector| numbers(&vector.to_array()));
        format!(
            "Separator {{ Transform {{ translation {place} rotation {axis} {} scaleFactor {scale} }} DEF P{index} {} {{}} }}\n",
            piece.angle, SHAPES[piece.kind]
        )
    };
    pieces.iter().enumerate().map(text).collect()
}

/// The same picture: backwards, nested, with other nodes and no names, spun, and with rounded angles.
fn rewritten(pieces: &[Piece]) -> String {
    let wrap = |inner: String, piece: &Piece| {
        let [place, axis, scale] =
            [piece.place, piece.axis, piece.scale].map(|vector| numbers(&vector.to_array()));
        let turn = Quat::from_axis_angle(piece.axis.normalize(), piece.angle);
        let matrix =
            glam::Mat4::from(Affine3A::from_scale_rotation_translation(piece.scale, turn, piece.place));
        let transform = match piece.style {
            0 => format!("MatrixTransform {{ matrix {} }}", numbers(&matrix.to_cols_array())),
            1 => format!(
                "Transform {{ translation {place} rotation {axis} {:.2} scaleFactor {scale} }}",
                piece.angle
            ),
            _ => format!(
                "Translation {{ translation {place} }} Rotation {{ rotation {axis} {} }} Scale {{ scaleFactor {scale} }}",
                piece.angle
            ),
        };
        let spin = match piece.kind {
            0 => format!("1 0 0 {}", piece.spin.floor() * FRAC_PI_2),
            1 => format!("{axis} {}", piece.spin),
            _ => format!("0 1 0 {}", piece.spin),
        };
        format!(
            "Group {{ Separator {{ {transform} Rotation {{ rotation {spin} }} {} {{}} }}\n{inner} }}",
            SHAPES[piece.kind]
        )
    };
    pieces.iter().fold(String::new(), wrap)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_rewriting_that_keeps_the_picture_passes(pieces in pieces()) {
        let verdict = checker("check: materials normals facing", "", &plain(&pieces)).check(&mut open(&rewritten(&pieces)));
        prop_assert_eq!(said(&verdict), "");
        prop_assert_eq!(verdict.matched, pieces.len());
    }

    #[test]
    fn a_moved_part_fails_and_is_the_one_named(pieces in pieces(), which: prop::sample::Index, axis in 0..3usize) {
        let (mut moved, which) = (pieces.clone(), which.index(pieces.len()));
        moved[which].place[axis] += 0.5;
        let mut student = open(&rewritten(&moved));
        let verdict = checker("", "", &plain(&pieces)).check(&mut student);
        let expected = format!("The part that should be `P{which}` is 0.5 too far along +{}.", ["x", "y", "z"][axis]);
        prop_assert_eq!(said(&verdict), expected);
        prop_assert_eq!(&verdict.unmatched, &[which as u32]);
        let selected = student.instance(verdict.findings[0].path.as_ref().unwrap()).unwrap();
        prop_assert_eq!(selected.ordinals.start as usize, pieces.len() - 1 - which);
    }

    #[test]
    fn a_part_too_few_or_too_many_fails(pieces in pieces(), which: prop::sample::Index) {
        let (mut checker, which) = (checker("", "", &plain(&pieces)), which.index(pieces.len()));
        let (mut fewer, mut more) = (pieces.clone(), pieces.clone());
        more.push(fewer.remove(which));
        prop_assert_eq!(said(&checker.check(&mut open(&rewritten(&fewer)))), format!("`P{which}` is missing."));
        let flaws: Vec<_> = checker.check(&mut open(&rewritten(&more))).findings.iter().map(|found| found.flaw).collect();
        prop_assert_eq!(flaws, [Flaw::Surplus]);
    }

    #[test]
    fn a_part_of_another_size_fails(pieces in pieces(), which: prop::sample::Index, axis in 0..3usize) {
        let (mut grown, which) = (pieces.clone(), which.index(pieces.len()));
        grown[which].scale[axis] *= 1.3;
        let verdict = checker("", "", &plain(&pieces)).check(&mut open(&rewritten(&grown)));
        prop_assert_eq!(verdict.unmatched, [which as u32]);
    }
}
