//! The places of labels over the picture.

use glam::{Vec2, vec2};
use ivlab::teach::labels::{Area, spread};
use proptest::prelude::*;

const ROOM: Vec2 = vec2(300.0, 200.0);

#[test]
fn a_label_with_room_stays_and_a_name_goes_before_a_letter() {
    let area = |x, width| Area { corner: vec2(x, 100.0), size: vec2(width, 19.0) };
    let shifts = spread(&[area(100.0, 16.0), area(90.0, 60.0), area(200.0, 16.0)], ROOM);
    assert_eq!(shifts, [Some(vec2(0.0, 20.0)), Some(Vec2::ZERO), Some(Vec2::ZERO)]);
}

proptest! {
    #![proptest_config(crate::model::seeded(64))]

    #[test]
    fn no_two_labels_overlap_or_leave_the_picture(
        all in prop::collection::vec((-9..290i16, -9..190i16, 10..90i16), 1..60),
    ) {
        let area = |(x, y, width): (i16, i16, i16)| {
            Area { corner: vec2(x.into(), y.into()), size: vec2(width.into(), 16.0) }
        };
        let labels: Vec<Area> = all.into_iter().map(area).collect();
        let moved = |(label, shift): (&Area, Option<Vec2>)| {
            Some(Area { corner: label.corner + shift?, ..*label })
        };
        let placed: Vec<Area> = labels.iter().zip(spread(&labels, ROOM)).filter_map(moved).collect();
        prop_assert!(!placed.is_empty());
        for (index, label) in placed.iter().enumerate() {
            prop_assert!(label.corner.min_element() >= 0.0 && (label.corner + label.size).cmple(ROOM).all());
            prop_assert!(!placed[..index].iter().any(|other| other.overlaps(label)));
        }
    }
}
