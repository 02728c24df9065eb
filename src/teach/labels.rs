//! Keeps the labels over a picture from covering each other.

use glam::Vec2;

/// The pixels that stay free between two labels.
const GAP: f32 = 1.0;
/// Up and down come first, since labels are wider than they are tall.
const DIRECTIONS: [[f32; 2]; 8] =
    [[0., 1.], [0., -1.], [-1., 0.], [1., 0.], [-1., 1.], [1., 1.], [-1., -1.], [1., -1.]];

/// In pixels, with Y down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub corner: Vec2,
    pub size: Vec2,
}

impl Area {
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.corner + self.size + GAP).cmpgt(other.corner).all()
            && (other.corner + other.size + GAP).cmpgt(self.corner).all()
    }
}

/// How far to move each label so that it is clear of the others and inside a picture of the size `room`.
/// One that finds no place near its point gets `None`, since further off it would name something else.
pub fn spread(labels: &[Area], room: Vec2) -> Vec<Option<Vec2>> {
    // Names are placed before single letters and numbers, and may go further. Otherwise the last comes
    // first, since a view adds what is selected after the rest.
    let is_name = |label: &Area| label.size.x > 2.0 * label.size.y;
    let mut order: Vec<usize> = (0..labels.len()).rev().collect();
    order.sort_by_key(|&index| !is_name(&labels[index]));
    let (mut placed, mut shifts) = (Vec::<Area>::new(), vec![None; labels.len()]);
    for index in order {
        let label = labels[index];
        let (step, rings) = (((label.size.y + GAP) / 4.0).ceil(), if is_name(&label) { 12 } else { 5 });
        let reach = Vec2::splat(step * rings as f32);
        let inside = |corner: Vec2| corner.min(room - label.size).max(Vec2::ZERO);
        let home = inside(label.corner);
        let around = Area { corner: home - reach, size: label.size + 2.0 * reach };
        let near: Vec<&Area> = placed.iter().filter(|other| other.overlaps(&around)).collect();
        let ring = |ring: usize| DIRECTIONS.map(|way| Vec2::from(way) * step * ring as f32);
        let offsets = [Vec2::ZERO].into_iter().chain((1..=rings).flat_map(ring));
        let mut places = offsets.map(|offset| Area { corner: inside(home + offset), ..label });
        let free = places.find(|place| !near.iter().any(|other| other.overlaps(place)));
        shifts[index] = free.map(|place| place.corner - label.corner);
        placed.extend(free);
    }
    shifts
}
