//! The view that compares four bounding volumes around one part.

use std::f32::consts::PI;

use glam::{Affine3A, Vec3};

use super::pieces::Pieces;
use super::{Subject, drawn, times};
use crate::document::Document;
use crate::geometry::Aabb;
use crate::geometry::spatial::{Ball, Hull, OrientedBox};
use crate::overlay::circle;
use crate::teach::sheet::{Action, Ink, Row, Sheet, count, edges, short};

pub struct Volumes {
    pub aligned: Aabb,
    pub oriented: OrientedBox,
    pub ball: Ball,
    pub hull: Hull,
}

impl Volumes {
    pub fn around(points: &[Vec3]) -> Self {
        let hull = Hull::new(points);
        let (oriented, ball) = (OrientedBox::around(&hull), Ball::around(&hull.vertices));
        Self { aligned: Aabb::of(points.iter().copied()), oriented, ball, hull }
    }

    /// Their volumes in the order of the fields. Around something flat, their areas.
    pub fn measures(&self) -> [f32; 4] {
        let radius = self.ball.radius;
        let of_box = |bounds: &Aabb| {
            let size = bounds.size();
            let largest_side = (size.x * size.y).max(size.y * size.z).max(size.z * size.x);
            if self.hull.is_flat { largest_side } else { size.element_product() }
        };
        let (ball, hull) = match self.hull.is_flat {
            true => (PI * radius * radius, self.hull.area()),
            false => (PI * radius.powi(3) * 4.0 / 3.0, self.hull.volume()),
        };
        [of_box(&self.aligned), of_box(&self.oriented.bounds), ball, hull]
    }
}

/// `chosen` is the one volume to draw, from 1, or 0 for all.
pub fn show(document: &mut Document, chosen: usize, sheet: &mut Sheet) {
    let subject = Subject::selected(document);
    let (pieces, mut points) = (Pieces::new(&drawn(document), &subject.ordinals, 80_000, 4000), Vec::new());
    pieces.pieces.iter().for_each(|piece| piece.corners(&mut points));
    let volumes = Volumes::around(&points);
    let Volumes { aligned, oriented, ball, hull } = &volumes;

    let latitudes = [-0.866_f32, -0.5, 0.0, 0.5, 0.866].map(|y| (Vec3::Y * y, Vec3::Y, (1.0 - y * y).sqrt()));
    let meridians = [Vec3::X, Vec3::Z].map(|normal| (Vec3::ZERO, normal, 1.0));
    let mut globe = Vec::new();
    for (offset, normal, radius) in latitudes.into_iter().chain(meridians) {
        globe.extend(
            circle(ball.center + offset * ball.radius, normal, radius * ball.radius).windows(2).flatten(),
        );
    }
    let kinds = [
        ("Axis-aligned box", Ink::Blue, 6, edges(&[*aligned], &Affine3A::IDENTITY)),
        ("Oriented box", Ink::Rose, 9, edges(&[oriented.bounds], &oriented.frame)),
        ("Sphere", Ink::Violet, 4, globe),
        ("Convex hull", Ink::Teal, 3 * hull.vertices.len(), hull.creases().into_flattened()),
    ];
    let (measures, mut rows) = (volumes.measures(), Vec::new());
    for (index, (name, ink, numbers, ends)) in kinds.into_iter().enumerate() {
        let cells = [name, &short(&[measures[index]]), &times(measures[index], measures[3]), &count(numbers)];
        let is_alone = chosen == index + 1;
        rows.push(
            Row::new(ink, &cells).leading_to(Action::Choose(if is_alone { 0 } else { index + 1 }), is_alone),
        );
        if is_alone || !(1..=4).contains(&chosen) {
            // The two boxes often coincide, and then each must show.
            let pen = sheet.pen(ink, [3.5, 3.5, 2.0, if ends.len() > 200 { 1.0 } else { 2.0 }][index]);
            sheet.lines(if index == 1 && !is_alone { pen.dashed() } else { pen }, &ends);
            if index == 3 {
                let skin: Vec<Vec3> = (0..hull.triangles.len()).flat_map(|face| hull.corners(face)).collect();
                sheet.overlay.triangles(sheet.pen(ink, 1.0).opacity(40), &skin);
            }
        }
    }
    sheet.headline(Ink::Plain, &subject.name);
    pieces.caution(sheet);
    sheet.table(
        if hull.is_flat { "Bound|>Area|>To hull|>Numbers" } else { "Bound|>Volume|>To hull|>Numbers" },
        rows,
    );
    sheet.note(
        "A tighter bound takes more numbers to store and to test. Select a part to bound it, and click a row to \
         see that bound alone.",
    );
}
