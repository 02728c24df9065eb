//! The draw list: what a traversal found, in a form that shares what the scene shares.
//!
//! Instances are numbered from 0 in traversal order. That number, the *ordinal*, is all that an
//! instance keeps of its path, and the instances below any node form one range of ordinals.

use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3, Affine3A};

use super::{Camera, Look, Material};
use crate::geometry::{Aabb, Mesh};

#[derive(Clone, Debug, Default)]
pub struct DrawList {
    /// In world space.
    pub root: Rc<Fragment>,
    /// The first camera that the traversal met, in world space.
    pub camera: Option<Camera>,
    /// The colours behind the scene, each with its angle from straight up, which rises. Empty for none.
    pub sky: Vec<glam::Vec4>,
    /// Whether another time gives another list.
    pub animated: bool,
    /// Whether another camera gives another list, as levels of detail do.
    pub view_dependent: bool,
}

/// What one subtree draws, in that subtree's own space. A fragment never changes, and one that an
/// edit did not touch is the same allocation in the next draw list; so are meshes and looks.
#[derive(Debug, Default)]
pub struct Fragment {
    /// By rising ordinal.
    pub items: Vec<Item>,
    /// By rising ordinal. One fragment may be placed many times, here and elsewhere.
    pub placements: Vec<Placement>,
    /// Around the items and the placements. Not tight.
    pub bounds: Aabb,
    /// The number of instances, those of the placements included.
    pub instances: u32,
    pub triangles: u64,
    /// Whether any instance is a billboard, which reaches beyond the point that `bounds` holds of it.
    pub billboards: bool,
}

/// One shape.
#[derive(Clone, Debug)]
pub struct Item {
    /// From the mesh's space to the fragment's. May mirror, shear or be singular.
    pub matrix: Affine3,
    pub material: Material,
    /// Never empty.
    pub mesh: Rc<Mesh>,
    pub look: Rc<Look>,
    /// Counted from the start of the fragment.
    pub ordinal: u32,
}

/// One use of a fragment inside another.
#[derive(Clone, Debug)]
pub struct Placement {
    /// From the placed fragment's space to the outer one's.
    pub matrix: Affine3,
    pub fragment: Rc<Fragment>,
    /// Of its first instance, counted from the start of the outer fragment.
    pub ordinal: u32,
}

impl Item {
    /// The box around the item, in the space that `outer` maps its fragment to.
    pub fn bounds(&self, outer: &Affine3A) -> Aabb {
        let matrix = *outer * Affine3A::from(self.matrix);
        if self.look.billboard {
            Aabb::EMPTY.with(matrix.translation)
        } else {
            self.mesh.bounds.transformed(&matrix)
        }
    }

    /// What Inventor takes for the item's middle, in the same space as [`Self::bounds`].
    pub fn center(&self, outer: &Affine3A) -> glam::Vec3A {
        match self.mesh.center {
            Some(center) => outer.transform_point3a(self.matrix.transform_point3(center).into()),
            None => self.bounds(outer).center(),
        }
    }
}

/// Building.
impl Fragment {
    #[inline]
    pub(super) fn add(&mut self, item: Item) {
        self.billboards |= item.look.billboard;
        self.triangles += item.mesh.triangle_count() as u64;
        self.bounds = grown(self.bounds, item.bounds(&Affine3A::IDENTITY));
        self.items.push(Item { ordinal: self.instances, ..item });
        self.instances += 1;
    }

    /// Adds a placement of `inner`, or with `is_copied` its own items and placements.
    #[inline]
    pub(super) fn place(&mut self, inner: &Rc<Self>, matrix: Affine3A, is_copied: bool) {
        let first = self.instances;
        if is_copied {
            let moved = |inner: Affine3| (matrix * Affine3A::from(inner)).into();
            self.items.extend(inner.items.iter().map(|item| Item {
                matrix: moved(item.matrix),
                ordinal: first + item.ordinal,
                ..item.clone()
            }));
            self.placements.extend(inner.placements.iter().map(|placed| Placement {
                matrix: moved(placed.matrix),
                fragment: placed.fragment.clone(),
                ordinal: first + placed.ordinal,
            }));
        } else {
            self.placements.push(Placement {
                matrix: matrix.into(),
                fragment: inner.clone(),
                ordinal: first,
            });
        }
        self.instances += inner.instances;
        self.triangles += inner.triangles;
        self.billboards |= inner.billboards;
        self.bounds = grown(self.bounds, inner.bounds.transformed(&matrix));
    }
}

/// A box that has overflowed is left out, so that one wild transform does not hide the rest.
#[inline]
fn grown(bounds: Aabb, by: Aabb) -> Aabb {
    if by.size().is_finite() { bounds.union(by) } else { bounds }
}

impl Fragment {
    /// Calls `visit` with this fragment and then each placed one, with its matrix and first ordinal.
    /// Where `visit` returns false, the placements of that fragment are left out.
    pub fn walk(
        self: &Rc<Self>,
        matrix: Affine3A,
        first: u32,
        visit: &mut impl FnMut(&Rc<Fragment>, &Affine3A, u32) -> bool,
    ) {
        if visit(self, &matrix, first) {
            for placed in &self.placements {
                placed.fragment.walk(matrix * Affine3A::from(placed.matrix), first + placed.ordinal, visit);
            }
        }
    }

    /// Calls `visit` with each item among `ordinals`, the matrix of its fragment, and its ordinal.
    /// A fragment that lies whole among them is first offered to `whole`, and left out if that takes it.
    pub fn each_of(
        self: &Rc<Self>,
        ordinals: &Range<u32>,
        mut whole: impl FnMut(&Rc<Fragment>, &Affine3A) -> bool,
        mut visit: impl FnMut(&Item, &Affine3A, u32),
    ) {
        self.walk(Affine3A::IDENTITY, 0, &mut |fragment, matrix, first| {
            let end = first + fragment.instances;
            let inside = ordinals.start <= first && end <= ordinals.end;
            if end <= ordinals.start || first >= ordinals.end || (inside && whole(fragment, matrix)) {
                return false;
            }
            let from = fragment.items.partition_point(|item| first + item.ordinal < ordinals.start);
            for item in fragment.items[from..].iter().take_while(|item| first + item.ordinal < ordinals.end) {
                visit(item, matrix, first + item.ordinal);
            }
            true
        });
    }

    /// The mean of the centres of the instances, which Inventor takes for the centre of a subtree.
    pub fn mean_center(self: &Rc<Self>) -> glam::Vec3 {
        let mut sum = glam::Vec3A::ZERO;
        self.each_of(&(0..self.instances), |_, _| false, |item, matrix, _| sum += item.center(matrix));
        (sum / self.instances as f32).into()
    }

    /// A box around some of the instances. Not tight.
    pub fn bounds_of(self: &Rc<Self>, ordinals: &Range<u32>) -> Aabb {
        let bounds = std::cell::Cell::new(Aabb::EMPTY);
        let add = |more: Aabb| bounds.set(bounds.get().union(more));
        let whole = |fragment: &Rc<Self>, matrix: &Affine3A| {
            add(fragment.bounds.transformed(matrix));
            true
        };
        self.each_of(ordinals, whole, |item, matrix, _| add(item.bounds(matrix)));
        bounds.get()
    }
}
