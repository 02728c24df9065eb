//! Each drawn shape with its place in the world, for programs that use the library.

use glam::Mat4;

use super::{Document, Path};
use crate::syntax::Node;
use crate::traverse::{Item, Observer, State, Visit};

/// One instance of a shape. A node that is used four times gives four.
#[derive(Clone, Copy, Debug)]
pub struct Shape<'a> {
    pub node: &'a Node,
    /// The way from the root, which [`Document::select`] takes.
    pub path: &'a Path,
    /// The `DEF` names on that way, outermost first, with the shape's own.
    pub names: &'a [String],
    /// From the shape's coordinates to the world's, for column vectors.
    pub world_matrix: Mat4,
}

struct Lister<F> {
    path: Path,
    names: Vec<String>,
    report: F,
}

impl<F: FnMut(Shape)> Observer for Lister<F> {
    fn enter(&mut self, visit: &Visit, _: &State) -> bool {
        self.path.0.push(visit.step());
        self.names.extend(visit.node.name.as_deref().map(String::from));
        true
    }

    fn shape(&mut self, node: &Node, state: &State, _: &Item, _: u32) {
        (self.report)(Shape {
            node,
            path: &self.path,
            names: &self.names,
            world_matrix: state.matrix.into(),
        });
    }

    fn leave(&mut self, visit: &Visit, _: &State) -> bool {
        self.path.0.pop();
        self.names.pop_if(|_| visit.node.name.is_some());
        true
    }
}

impl Document {
    /// Calls `report` for each shape that is drawn at the present [`time`](Self::time), in traversal order.
    pub fn for_each_shape(&mut self, report: impl FnMut(Shape)) {
        let mut lister = Lister { path: Path::default(), names: Vec::new(), report };
        self.traverse(|traversal, cache| traversal.observe(cache, &mut lister));
    }
}
