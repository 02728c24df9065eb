//! The facets of some parts, with a tree that finds those near a point.

use glam::{Vec3A, Vec4};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::gauge::Budget;
use super::part::Part;
use crate::geometry::Topology;

/// The most samples along one side of a facet.
const MAX_ROW: f32 = 64.0;

/// A triangle, a line or a point, in world space.
pub struct Facet<'a> {
    pub part: &'a Part,
    /// The place of its part in the list that the surface was made of.
    pub owner: usize,
    indices: [u32; 3],
    corners: [Vec3A; 3],
}

/// A point of a facet, by the weights of its corners.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub facet: &'a Facet<'a>,
    weights: Vec3A,
}

impl<'a> Facet<'a> {
    /// Those with no area are left out, unless the part has no others.
    pub fn all(part: &'a Part, owner: usize, budget: &Budget) -> Vec<Self> {
        if !budget.spend(part.mesh.indices.len() * 2) {
            return Vec::new();
        }
        let facet = |indices| Self { part, owner, indices, corners: part.corners(indices) };
        let mut facets: Vec<Self> = part.facets().map(facet).collect();
        let has_area = |facet: &Self| {
            let [a, b, c] = facet.corners;
            (b - a).cross(c - a).length() > 1e-6 * a.distance_squared(b).max(a.distance_squared(c))
        };
        if facets.iter().any(has_area) {
            facets.retain(has_area);
        }
        facets
    }

    pub fn first(part: &'a Part) -> Option<Self> {
        part.facets().next().map(|indices| Self { part, owner: 0, indices, corners: part.corners(indices) })
    }

    pub fn corner(&'a self) -> Spot<'a> {
        Spot { facet: self, weights: Vec3A::X }
    }

    /// Its corners, and points inside that are about `spacing` apart.
    pub fn samples(&'a self, spacing: f32) -> impl Iterator<Item = Spot<'a>> {
        let opposite =
            |corner: usize| self.corners[(corner + 1) % 3].distance(self.corners[(corner + 2) % 3]);
        let apex = Vec3A::from([0, 1, 2].map(opposite)).max_position();
        let [top, left, right] = [0, 1, 2].map(|corner| Vec3A::AXES[(apex + corner) % 3]);
        let ([a, b, c], base) = (self.corners, opposite(apex));
        let shares = move |length: f32| {
            let count = ((length / spacing).ceil().min(MAX_ROW) as usize).max(1);
            (0..count).map(move |index| (index as f32 + 0.5) / count as f32)
        };
        let height = if base > 0.0 { (b - a).cross(c - a).length() / base } else { 0.0 };
        let inside = shares(height).flat_map(move |up| {
            shares(base * (1.0 - up)).map(move |along| left.lerp(right, along).lerp(top, up))
        });
        inside.chain(Vec3A::AXES).map(move |weights| Spot { facet: self, weights })
    }

    fn nearest(&'a self, point: Vec3A) -> Spot<'a> {
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let areas =
            Vec3A::new(b.cross(c - b).dot(normal), c.cross(a - c).dot(normal), a.cross(b - a).dot(normal));
        if areas.min_element() >= 0.0 && areas.element_sum() > 0.0 {
            return Spot { facet: self, weights: areas / areas.element_sum() };
        }
        let on_edge = |from: usize| {
            let (start, end) = ([a, b, c][from], [a, b, c][(from + 1) % 3]);
            let length = start.distance_squared(end);
            let share = if length > 0.0 { (start.dot(start - end) / length).clamp(0.0, 1.0) } else { 0.0 };
            (
                start.lerp(end, share).length_squared(),
                Vec3A::AXES[from].lerp(Vec3A::AXES[(from + 1) % 3], share),
            )
        };
        let edges = [0, 1, 2].map(on_edge);
        Spot { facet: self, weights: edges[Vec3A::from(edges.map(|edge| edge.0)).min_position()].1 }
    }

    /// The way that its front looks. A mirrored solid still shows its outside.
    pub fn front(&self) -> Vec3A {
        let [a, b, c] = self.corners;
        let normal = (b - a).cross(c - a).normalize_or_zero();
        if self.part.matrix.matrix3.determinant() < 0.0 { -normal } else { normal }
    }

    /// The shading normals at its corners.
    pub fn normals(&self) -> [Vec3A; 3] {
        let (mesh, axes) = (&self.part.mesh, self.part.matrix.matrix3);
        if mesh.normals.is_empty() || mesh.topology != Topology::Triangles {
            return [self.front(); 3];
        }
        // The cofactors serve where a matrix has no inverse.
        let (x, y, z) = (axes.x_axis, axes.y_axis, axes.z_axis);
        let sign = if axes.determinant() < 0.0 { -1.0 } else { 1.0 };
        self.indices.map(|index| {
            let normal = mesh.normals[index as usize] * sign;
            (y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z).normalize_or(self.front())
        })
    }
}

impl Spot<'_> {
    pub fn blend(&self, [a, b, c]: [Vec3A; 3]) -> Vec3A {
        a + (b - a) * self.weights.y + (c - a) * self.weights.z
    }

    pub fn point(&self) -> Vec3A {
        self.blend(self.facet.corners)
    }

    /// The diffuse colour and the opacity, from 0 to 1.
    pub fn color(&self) -> Vec4 {
        let part = self.facet.part;
        let [a, b, c] = self.facet.indices.map(|index| {
            Vec4::from(part.mesh.colors.get(index as usize).unwrap_or(&part.material.diffuse).map(f32::from))
        });
        (a * self.weights.x + b * self.weights.y + c * self.weights.z) / 255.0
    }
}

pub struct Surface<'a> {
    pub facets: Vec<Facet<'a>>,
    tree: RTree<GeomWithData<Rectangle<[f32; 3]>, usize>>,
}

impl<'a> Surface<'a> {
    /// The parts must be sound.
    pub fn new(parts: impl IntoIterator<Item = &'a Part>, budget: &Budget) -> Self {
        let parts = parts.into_iter().enumerate();
        let mut facets: Vec<_> = parts.flat_map(|(owner, part)| Facet::all(part, owner, budget)).collect();
        facets.retain(|facet| facet.corners.iter().all(|corner| corner.is_finite()) && budget.spend(40));
        let boxed = |(index, Facet { corners: [a, b, c], .. }): (usize, &Facet)| {
            GeomWithData::new(
                Rectangle::from_corners(a.min(*b).min(*c).into(), a.max(*b).max(*c).into()),
                index,
            )
        };
        Self { tree: RTree::bulk_load(facets.iter().enumerate().map(boxed).collect()), facets }
    }

    /// The nearest spot of each facet whose box comes within `reach` of a point, with that facet's index.
    /// `likely` is tried first, which mostly saves the search, since samples come in order.
    pub fn near(
        &'a self,
        point: Vec3A,
        reach: f32,
        likely: usize,
        budget: &'a Budget,
    ) -> impl Iterator<Item = (usize, Spot<'a>)> {
        let around = AABB::from_corners((point - reach).into(), (point + reach).into());
        let others = std::iter::once(around).flat_map(move |around| {
            budget.spend(20);
            self.tree.locate_in_envelope_intersecting(&around).map(|entry| entry.data)
        });
        let indices = std::iter::once(likely).chain(others).take_while(|_| budget.spend(5));
        indices.filter_map(move |index| Some((index, self.facets.get(index)?.nearest(point))))
    }
}
