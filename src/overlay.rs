//! Lines, arrows, ghosts and labels in world space, to be drawn with a scene.

use std::f32::consts::TAU;
use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3, Affine3A, Quat, Vec3};
use rustc_hash::FxHashMap;

use crate::geometry::{Aabb, Mesh, Rgba, Topology};
use crate::traverse::{Fragment, Item, Look, Material, Picking, Placement, Sides};

/// The number of segments in a whole circle.
const ROUND: f32 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub color: Rgba,
    /// Of lines and points, in CSS pixels.
    pub width: f32,
    /// Whether it shows through the scene. Such things cover each other in the order of drawing.
    pub on_top: bool,
    pub dashed: bool,
}

impl Pen {
    /// Solid, and hidden by what lies in front.
    pub const fn new(color: Rgba, width: f32) -> Self {
        Self { color, width, on_top: false, dashed: false }
    }

    #[must_use]
    pub const fn on_top(self) -> Self {
        Self { on_top: true, ..self }
    }

    #[must_use]
    pub const fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    #[must_use]
    pub const fn opacity(mut self, opacity: u8) -> Self {
        self.color[3] = opacity;
        self
    }

    fn look(self, lit: bool) -> Rc<Look> {
        Rc::new(Look {
            lit,
            sides: Sides::LitFromBoth,
            stroke: self.width,
            line_pattern: if self.dashed { 0x0f0f } else { u16::MAX },
            on_top: self.on_top,
            picking: Picking::Never,
            ..Look::default()
        })
    }

    /// It glows a little, so that it keeps its colour where the headlight grazes it or is off.
    fn material(self) -> Material {
        Material {
            diffuse: self.color,
            emissive: self.color.map(|channel| channel / 3),
            ..Material::default()
        }
    }
}

/// Text that is pinned to a point of the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub at: Vec3,
    pub text: String,
    pub color: Rgba,
}

#[derive(Default)]
pub struct Overlay {
    fragment: Fragment,
    /// The pen of the last call, whose look the next one can share.
    last: Option<(Pen, Rc<Look>)>,
    pub labels: Vec<Label>,
    /// What to show in place of the scene.
    pub scene: Option<Rc<Fragment>>,
}

/// The twelve edges of a box, as pairs of indices into [`Aabb::corners`].
pub const BOX_EDGES: [u32; 24] = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];

/// Points along a turn of `from` by `angle` about `axis`, which runs through `center`.
pub fn arc(center: Vec3, axis: Vec3, from: Vec3, angle: f32) -> Vec<Vec3> {
    let steps = (angle.abs() / TAU * ROUND).ceil().clamp(1.0, 4.0 * ROUND);
    let axis = axis.normalize_or(Vec3::Z);
    let point = |step| center + Quat::from_axis_angle(axis, angle * step as f32 / steps) * (from - center);
    (0..=steps as u32).map(point).collect()
}

/// Points around a circle. The last one repeats the first.
pub fn circle(center: Vec3, normal: Vec3, radius: f32) -> Vec<Vec3> {
    arc(center, normal, center + normal.normalize_or(Vec3::Z).any_orthonormal_vector() * radius, TAU)
}

impl Overlay {
    /// Any mesh, unlit. Its own colours, if it has some, replace the pen's.
    pub fn mesh(&mut self, pen: Pen, mesh: Rc<Mesh>, matrix: Affine3A) {
        if mesh.indices.is_empty() || !mesh.bounds.size().is_finite() || !matrix.is_finite() {
            return;
        }
        self.last.take_if(|last| last.0 != pen);
        let look = self.last.get_or_insert_with(|| (pen, pen.look(false))).1.clone();
        let Fragment { items, bounds, instances, triangles, .. } = &mut self.fragment;
        *bounds = bounds.union(mesh.bounds.transformed(&matrix));
        *triangles += mesh.triangle_count() as u64;
        items.push(Item { matrix: matrix.into(), material: pen.material(), mesh, look, ordinal: *instances });
        *instances = instances.saturating_add(1);
    }

    fn unindexed(&mut self, pen: Pen, topology: Topology, points: &[Vec3]) {
        let indices = (0..(points.len() - points.len() % topology.corners()) as u32).collect();
        self.mesh(pen, Rc::new(Mesh::new(topology, points.to_vec(), indices)), Affine3A::IDENTITY);
    }

    pub fn points(&mut self, pen: Pen, points: &[Vec3]) {
        self.unindexed(pen, Topology::Points, points);
    }

    /// One line for each two points. Many lines cost least in one call.
    pub fn lines(&mut self, pen: Pen, ends: &[Vec3]) {
        self.unindexed(pen, Topology::Lines, ends);
    }

    /// One filled triangle for each three points.
    pub fn triangles(&mut self, pen: Pen, corners: &[Vec3]) {
        self.unindexed(pen, Topology::Triangles, corners);
    }

    /// A line through all the points, such as those of [`arc`].
    pub fn path(&mut self, pen: Pen, points: &[Vec3]) {
        self.lines(pen, &points.windows(2).flatten().copied().collect::<Vec<_>>());
    }

    pub fn circle(&mut self, pen: Pen, center: Vec3, normal: Vec3, radius: f32) {
        self.path(pen, &circle(center, normal, radius));
    }

    /// The head is a cone of the length `head`, in world units, but at most half the arrow.
    pub fn arrow(&mut self, pen: Pen, from: Vec3, to: Vec3, head: f32) {
        let Some(along) = (to - from).try_normalize() else { return };
        let head = head.min(from.distance(to) / 2.0);
        let neck = to - along * head;
        self.lines(pen, &[from, neck]);
        let rim: Vec<_> = circle(neck, along, head * 0.33).into_iter().step_by(4).collect();
        let cone: Vec<_> = rim.windows(2).flat_map(|edge| [edge[0], edge[1], to]).collect();
        self.triangles(pen, &cone);
    }

    /// The edges of a box in the space that `matrix` leads from.
    pub fn cuboid(&mut self, pen: Pen, bounds: &Aabb, matrix: &Affine3A) {
        let corners = bounds.corners().map(|corner| Vec3::from(matrix.transform_point3a(corner)));
        self.lines(pen, &BOX_EDGES.map(|corner| corners[corner as usize]));
    }

    /// Some instances of `root` again, moved by `matrix` and shaded in the pen's colour and opacity.
    pub fn ghost(&mut self, pen: Pen, root: &Rc<Fragment>, ordinals: &Range<u32>, matrix: Affine3A) {
        let (look, material) = (pen.look(true), pen.material());
        let mut repaint = |item: &Item, items: &mut Vec<Item>| {
            items.extend((!item.look.billboard).then(|| Item {
                material,
                look: look.clone(),
                ..item.clone()
            }));
        };
        self.place(root.part(ordinals).restyled(&mut repaint, &mut FxHashMap::default()), matrix);
    }

    /// A fragment as it stands.
    pub fn place(&mut self, fragment: Rc<Fragment>, matrix: Affine3A) {
        self.fragment.append(fragment, &matrix);
    }

    pub fn label(&mut self, at: Vec3, text: impl Into<String>, color: Rgba) {
        self.labels.push(Label { at, text: text.into(), color });
    }

    /// What to give a view as its overlay, if anything was drawn.
    pub fn finish(self) -> Option<Rc<Fragment>> {
        (self.fragment.instances > 0).then(|| Rc::new(self.fragment))
    }
}

impl Fragment {
    /// Places a fragment after all that is there.
    fn append(&mut self, fragment: Rc<Self>, matrix: &Affine3A) {
        let ordinal = self.instances;
        self.bounds = self.bounds.union(fragment.bounds.transformed(matrix));
        self.instances = ordinal.saturating_add(fragment.instances);
        self.triangles += fragment.triangles;
        self.billboards |= fragment.billboards;
        self.placements.push(Placement { matrix: Affine3::from(*matrix), fragment, ordinal });
    }

    /// Some of the instances alone, numbered anew. Fragments that lie whole among them are shared.
    pub fn part(self: &Rc<Self>, ordinals: &Range<u32>) -> Rc<Self> {
        let part = std::cell::RefCell::new(Self::default());
        let whole = |fragment: &Rc<Self>, matrix: &Affine3A| {
            part.borrow_mut().append(fragment.clone(), matrix);
            true
        };
        self.each_of(ordinals, whole, |item, outer, _| {
            let part = &mut *part.borrow_mut();
            let matrix = (*outer * Affine3A::from(item.matrix)).into();
            part.items.push(Item { matrix, ordinal: part.instances, ..item.clone() });
            part.bounds = part.bounds.union(item.bounds(outer));
            part.instances += 1;
            part.triangles += item.mesh.triangle_count() as u64;
            part.billboards |= item.look.billboard;
        });
        Rc::new(part.into_inner())
    }

    /// A copy in which `replace` puts any number of items for each one. `done` has the copies that
    /// are made already, by the address of their originals, so that what is shared stays shared.
    pub fn restyled(
        self: &Rc<Self>,
        replace: &mut dyn FnMut(&Item, &mut Vec<Item>),
        done: &mut FxHashMap<*const Self, (Rc<Self>, Rc<Self>)>,
    ) -> Rc<Self> {
        if let Some((_, copy)) = done.get(&Rc::as_ptr(self)) {
            return copy.clone();
        }
        let mut items = Vec::with_capacity(self.items.len());
        self.items.iter().for_each(|item| replace(item, &mut items));
        let placements = (self.placements.iter())
            .map(|placed| Placement { fragment: placed.fragment.restyled(replace, done), ..*placed })
            .collect();
        let copy = Rc::new(Self { items, placements, ..**self });
        done.insert(Rc::as_ptr(self), (self.clone(), copy.clone()));
        copy
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Document;

    const PEN: Pen = Pen::new([255, 0, 0, 128], 2.0);

    #[test]
    fn a_ghost_holds_only_its_instances() {
        let text =
            "#Inventor V2.1 ascii\nCube {} Translation { translation 5 0 0 } Cube {} Sphere { radius 9 }";
        let root = Document::from_text("a.iv", text).picture().root.clone();
        let mut overlay = Overlay::default();
        overlay.ghost(PEN, &root, &(1..2), Affine3A::from_translation(Vec3::Y));
        let ghost = overlay.finish().unwrap();
        assert_eq!(ghost.bounds, Aabb::of([Vec3::new(4.0, 0.0, -1.0), Vec3::new(6.0, 2.0, 1.0)]));
        assert_eq!(ghost.placements[0].fragment.items[0].material.diffuse, PEN.color);
    }

    #[test]
    fn what_has_no_place_is_left_out() {
        let mut overlay = Overlay::default();
        overlay.arrow(PEN, Vec3::ONE, Vec3::ONE, 1.0);
        overlay.cuboid(PEN, &Aabb::EMPTY, &Affine3A::IDENTITY);
        overlay.path(PEN, &[Vec3::ZERO]);
        assert!(overlay.finish().is_none());
    }
}
