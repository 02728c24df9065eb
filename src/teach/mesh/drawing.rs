//! The mesh view's part of the picture, and the way back from a click to an entry.

use std::rc::Rc;

use glam::{Affine3A, Vec3};

use super::{List, Options, Placed};
use crate::geometry::{Aabb, Polygons, Topology, newell};
use crate::overlay::Pen;
use crate::teach::bounds::trees::eye_of;
use crate::teach::sheet::{Ink, Sheet, count, ring};
use crate::traverse::Camera;

/// The most faces that get arrows, and the most entries that get numbers.
const ARROWS: usize = 1200;
const NUMBERS: usize = 100;

fn mean(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len() as f32
}

fn distance_to_segment(point: Vec3, from: Vec3, to: Vec3) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}

/// Adds the three lines of an arrow, whose head opens along `across`.
fn dart(from: Vec3, to: Vec3, head: f32, across: Vec3, ends: &mut Vec<Vec3>) {
    let (neck, barb) = (to + (from - to).clamp_length_max(head), across.normalize_or_zero() * head * 0.4);
    ends.extend([from, to, to, neck + barb, to, neck - barb]);
}

impl Placed<'_> {
    pub fn control_point(&self, index: usize) -> Vec3 {
        let point = self.anatomy.listing.net.as_ref().map(|net| net.points[index]).unwrap_or_default();
        if point.w == 0.0 { point.truncate() } else { point.truncate() / point.w }
    }

    fn world(&self, point: u32) -> Vec3 {
        self.matrix.transform_point3(self.anatomy.point(point))
    }

    fn corners(&self, face: usize) -> Vec<Vec3> {
        self.anatomy.listing.faces[face].iter().map(|corner| self.world(corner[0])).collect()
    }

    /// Normals move by the cofactors, which a singular matrix has too. A mirror keeps the outside outside.
    fn direction(&self, normal: Vec3) -> Vec3 {
        let glam::Mat3A { x_axis: x, y_axis: y, z_axis: z } = self.matrix.matrix3;
        let moved = Vec3::from(y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z);
        (if self.matrix.matrix3.determinant() < 0.0 { -moved } else { moved }).normalize_or_zero()
    }

    /// The points of an entry, in the world. A given normal has none.
    fn places(&self, index: usize) -> Vec<Vec3> {
        match self.list {
            List::Vertices => vec![self.world(self.anatomy.vertices[index].0)],
            List::Edges => self.anatomy.edges[index].ends.map(|end| self.world(end)).to_vec(),
            List::Normals if self.has_normals() => Vec::new(),
            List::Faces | List::Normals => self.corners(index),
            List::Net => vec![self.matrix.transform_point3(self.control_point(index))],
        }
    }

    fn distance(&self, point: Vec3, corners: &[Vec3]) -> f32 {
        let sides = || (0..corners.len()).map(|at| (corners[at], corners[(at + 1) % corners.len()]));
        let normal = newell(corners.iter().copied()).normalize_or_zero();
        let turn = |(from, to): (Vec3, Vec3)| {
            let [from, to] = [from, to].map(|end| end - point - normal * normal.dot(end - point));
            from.cross(to).dot(normal).atan2(from.dot(to))
        };
        let has_inside = self.anatomy.listing.topology == Topology::Triangles && normal != Vec3::ZERO;
        if has_inside && sides().map(turn).sum::<f32>().abs() > 3.0 {
            return (point - mean(corners)).dot(normal).abs();
        }
        sides().map(|(from, to)| distance_to_segment(point, from, to)).fold(f32::INFINITY, f32::min)
    }

    /// The entry that is nearest to a point of the world.
    pub fn nearest(&self, point: Vec3) -> Option<usize> {
        let least = |count: usize, distance: &dyn Fn(usize) -> f32| {
            (0..count)
                .map(|index| (index, distance(index)))
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map(|best| best.0)
        };
        if self.list != List::Normals || !self.has_normals() {
            return least(self.len(), &|index| self.distance(point, &self.places(index)));
        }
        let face = Placed { list: List::Faces, ..*self }.nearest(point)?;
        let corners = &self.anatomy.listing.faces[face];
        least(corners.len(), &|at| point.distance(self.world(corners[at][0])))
            .map(|at| corners[at][1] as usize)
    }

    fn fill(&self, pen: Pen, faces: &[usize], sheet: &mut Sheet) {
        let (mut points, mut corners) = (Vec::new(), Vec::new());
        for &face in faces.iter().filter(|_| self.anatomy.listing.topology == Topology::Triangles) {
            let first = points.len() as i32;
            points.extend(self.corners(face));
            corners.extend((first..points.len() as i32).chain([-1]));
        }
        let polygons = Polygons { points: points.into(), corners: corners.into(), ..Polygons::default() };
        sheet.overlay.mesh(pen, Rc::new(polygons.mesh(Topology::Triangles)), Affine3A::IDENTITY);
    }

    /// Adds arrows just inside a face, in the order of its corners.
    fn winding(&self, face: usize, ends: &mut Vec<Vec3>) {
        let corners = self.corners(face);
        let (middle, normal) = (mean(&corners), newell(corners.iter().copied()));
        for at in 0..corners.len() {
            let [from, to] = [at, (at + 1) % corners.len()].map(|corner| middle.lerp(corners[corner], 0.72));
            let head = from.distance(to).min(from.midpoint(to).distance(middle) * 2.0) * 0.16;
            dart(from.lerp(to, 0.12), from.lerp(to, 0.88), head, normal.cross(to - from), ends);
        }
    }

    /// Draws the normals of some faces. With `only`, it is that one of the given normals alone.
    fn normals(
        &self,
        faces: &[usize],
        only: Option<usize>,
        (length, view): (f32, Vec3),
        width: f32,
        sheet: &mut Sheet,
    ) {
        let mut ends: [Vec<Vec3>; 3] = Default::default();
        let mut add = |kind: usize, from: Vec3, normal: Vec3, length: f32| {
            let way = self.direction(normal);
            dart(from, from + way * length, length * 0.2, way.cross(view), &mut ends[kind]);
        };
        for &face in faces.iter().filter(|&&face| !self.anatomy.listing.faces[face].is_empty()) {
            let own = &self.anatomy.faces[face];
            if only.is_none() && own.normal != Vec3::ZERO {
                add(0, mean(&self.corners(face)), own.normal, length);
            }
            for &[point, normal] in &self.anatomy.listing.faces[face] {
                let given = self.anatomy.listing.normals.get(normal as usize);
                if let Some(&given) = given.filter(|_| only.is_none_or(|only| only == normal as usize)) {
                    let is_wrong = own.disagreeing.iter().any(|wrong| wrong.0 == normal);
                    add(
                        1 + usize::from(is_wrong),
                        self.world(point),
                        given,
                        length * if is_wrong { 1.0 } else { 0.6 },
                    );
                }
            }
        }
        for (ends, ink) in ends.iter().zip([Ink::Good, Ink::Blue, Ink::Bad]) {
            // What is current or wrong must show, even if it points into the shape.
            let pen = sheet.pen(ink, width);
            if width > 3.0 { sheet.overlay.lines(pen.on_top(), ends) } else { sheet.lines(pen, ends) }
        }
    }

    fn net(&self, sheet: &mut Sheet) {
        let Some(net) = &self.anatomy.listing.net else { return };
        let place = |index| self.matrix.transform_point3(self.control_point(index));
        let (points, mut ends): (Vec<Vec3>, _) = ((0..net.points.len()).map(place).collect(), Vec::new());
        for (index, &point) in points.iter().enumerate() {
            let before = [(index % net.columns > 0).then(|| index - 1), index.checked_sub(net.columns)];
            before.into_iter().flatten().for_each(|other| ends.extend([points[other], point]));
        }
        sheet.lines(sheet.pen(Ink::Violet, 2.5), &ends);
        sheet.overlay.points(sheet.pen(Ink::Violet, 9.0).on_top(), &points);
        let rows = net.points.len() / net.columns;
        sheet.note(&format!(
            "The control net has {} × {rows} points. The mesh is computed from it.",
            net.columns
        ));
    }

    pub fn draw(&self, camera: &Camera, options: Options, sheet: &mut Sheet) {
        let (anatomy, eye) = (self.anatomy, eye_of(camera));
        let all: Vec<usize> = (0..anatomy.faces.len()).collect();
        let is_back = |face: usize| {
            let first =
                anatomy.listing.faces[face].first().map_or(Vec3::ZERO, |corner| self.world(corner[0]));
            self.direction(anatomy.faces[face].normal).dot(eye.truncate() - first * eye.w) < 0.0
        };
        let (back, front): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&face| is_back(face));
        let is_fine = anatomy.edges.len() > 300;
        let width = if is_fine { 1.0 } else { 2.0 };

        if options.winding && anatomy.listing.topology == Topology::Triangles {
            sheet.figures(&[
                (Ink::Teal, front.len(), "shows its front|show their front"),
                (Ink::Rose, back.len(), "shows its back|show their back"),
            ]);
            for (faces, ink) in [(&back, Ink::Rose), (&front, Ink::Teal)] {
                self.fill(sheet.pen(ink, 1.0).opacity(215), faces, sheet);
                let mut ends = Vec::new();
                faces.iter().filter(|&&face| face < ARROWS).for_each(|&face| self.winding(face, &mut ends));
                sheet.overlay.lines(sheet.pen(Ink::Paper, width), &ends);
            }
        }
        let mut ends: [Vec<Vec3>; 2] = Default::default();
        for (index, edge) in anatomy.edges.iter().enumerate() {
            ends[usize::from(anatomy.is_miswound(index))].extend(edge.ends.map(|end| self.world(end)));
        }
        let pen = sheet.pen(Ink::Plain, width);
        if is_fine {
            sheet.overlay.lines(pen.opacity(150), &ends[0])
        } else {
            sheet.lines(pen, &ends[0])
        }
        sheet.lines(sheet.pen(Ink::Bad, 4.0), &ends[1]);
        let points: Vec<Vec3> = anatomy.vertices.iter().map(|vertex| self.world(vertex.0)).collect();
        if self.list == List::Vertices {
            sheet.overlay.points(sheet.pen(Ink::Plain, width * 4.0), &points);
        }
        self.net(sheet);

        let size = Aabb::of(points).size().length();
        let scale = |share: f32| (size * share, camera.forward());
        if options.normals {
            let share = (0.5 / (all.len() as f32).sqrt()).clamp(0.04, 0.2);
            self.normals(&all[..all.len().min(ARROWS)], None, scale(share), width * 1.25, sheet);
        }
        let is_wrong = |face: &usize| !anatomy.faces[*face].disagreeing.is_empty();
        let wrong: Vec<usize> = all.iter().copied().filter(is_wrong).take(NUMBERS).collect();
        self.normals(&wrong, None, scale(if is_fine { 0.05 } else { 0.19 }), 3.5, sheet);
        if all.len() > ARROWS && (options.normals || options.winding) {
            sheet.caution(&format!("Only the first {} faces have arrows.", count(ARROWS)));
        }

        let number = |index: usize| {
            if self.list == List::Vertices { anatomy.vertices[index].0 as usize } else { index }
        };
        if options.numbers && self.len() <= NUMBERS {
            for index in (0..self.len()).filter(|&index| Some(index) != self.current) {
                let is_hidden =
                    matches!(self.list, List::Faces | List::Normals) && index < all.len() && is_back(index);
                if !is_hidden || front.is_empty() {
                    sheet.label(mean(&self.places(index)), &number(index).to_string(), Ink::Plain);
                }
            }
        } else if options.numbers {
            sheet.note("There are too many to number in the picture. Click the shape or a row to see one.");
        }

        let Some(current) = self.current else { return };
        // The selected shape has the selection's colour already, so its entry needs another.
        let veil = sheet.pen(Ink::Paper, 1.0).on_top().opacity(170);
        let (pen, places, mut outline) =
            (sheet.pen(Ink::Rose, 6.0).on_top(), self.places(current), Vec::new());
        match self.list {
            List::Normals if self.has_normals() => {
                let users: Vec<usize> =
                    self.faces_with_normal(current).into_iter().map(|face| face as usize).collect();
                self.fill(veil, &users, sheet);
                self.normals(&users[..users.len().min(ARROWS)], Some(current), scale(0.3), 4.0, sheet);
            }
            List::Faces | List::Normals => {
                self.fill(veil, &[current], sheet);
                ring(&places, &mut outline);
                if anatomy.listing.topology == Topology::Triangles {
                    self.winding(current, &mut outline);
                } else {
                    outline.truncate(outline.len().saturating_sub(2));
                }
                sheet.overlay.lines(Pen { width: 3.0, ..pen }, &outline);
                self.normals(&[current], None, scale(0.2), 4.0, sheet);
                for (corner, &place) in anatomy.listing.faces[current].iter().zip(&places).take(16) {
                    sheet.label(place, &format!("v{}", corner[0]), Ink::Plain);
                }
            }
            _ => {
                sheet.overlay.lines(pen, &places);
                sheet.overlay.points(Pen { width: 14.0, ..pen }, &places);
            }
        }
        sheet.label(mean(&places), &number(current).to_string(), Ink::Rose);
    }
}
