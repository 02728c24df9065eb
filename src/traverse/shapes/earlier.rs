//! Remembers the mesh that each long list of corners last gave, so that an edit can revise it.

use std::any::Any;
use std::rc::{Rc, Weak};

use crate::geometry::{Mesh, Polygons, Recipe};
use crate::schema::Field;
use crate::syntax::{Node, Numbers, Value};

/// What a mesh is made from, apart from the values at its points.
pub(super) struct Making {
    /// An edit elsewhere leaves a list of numbers the same allocation, even in a new node.
    corners: Weak<dyn Any>,
    recipe: Recipe,
}

impl Making {
    pub fn of(shape: &Node, polygons: &Polygons) -> Option<Self> {
        let recipe = polygons.recipe()?;
        let Value::Ints(Numbers::Shared(list)) = shape.value(Field::coordIndex) else { return None };
        let list: Rc<dyn Any> = list;
        let as_written = std::ptr::eq(&*polygons.corners, shape.ints(Field::coordIndex));
        as_written.then(|| Self { corners: Rc::downgrade(&list), recipe })
    }

    fn equals(&self, other: &Self) -> bool {
        self.corners.ptr_eq(&other.corners) && self.recipe == other.recipe
    }
}

#[derive(Default)]
pub(super) struct Earlier(Vec<(Making, Weak<Mesh>)>);

impl Earlier {
    pub fn revise(&self, making: &Making, polygons: &Polygons) -> Option<Mesh> {
        polygons.revise(&self.0.iter().find(|known| known.0.equals(making))?.1.upgrade()?)
    }

    pub fn remember(&mut self, making: Making, mesh: &Rc<Mesh>) {
        self.0.retain(|known| known.1.strong_count() > 0 && !known.0.equals(&making));
        self.0.push((making, Rc::downgrade(mesh)));
    }
}
