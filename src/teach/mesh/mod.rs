//! The mesh view: the selected shape's lists, linked to the picture.

pub mod anatomy;
mod drawing;
mod lists;

use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3A, Vec3};

use self::anatomy::Anatomy;
use super::bounds::{drawn, name_of};
use super::sheet::{Ink, PAGE, Sheet, count};
use crate::document::Document;
use crate::geometry::Mesh;
use crate::syntax::{Node, NodeId};
use crate::traverse::{Camera, Item, Listing, Observer, State, Visit};

/// The most faces that are listed.
const FACES: usize = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum List {
    Vertices,
    Edges,
    #[default]
    Faces,
    Normals,
    /// The control points of a NURBS shape. For any other, its vertices.
    Net,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub list: List,
    /// What to draw beside the edges.
    pub numbers: bool,
    pub winding: bool,
    pub normals: bool,
}

#[derive(Default)]
pub struct MeshView {
    /// Kept for as long as the shape and its mesh are the same.
    shape: Option<(NodeId, Rc<Mesh>, Rc<Anatomy>)>,
    /// The shape and the list that `current` and `page` are about.
    subject: (u32, List),
    pub current: Option<usize>,
    pub page: usize,
    /// A point of the world, whose nearest entry is to become the current one.
    pub clicked: Option<Vec3>,
}

/// Finds the shape with one ordinal.
struct Reader<'a> {
    view: &'a mut MeshView,
    ordinal: u32,
    matrix: Option<Affine3A>,
}

impl Observer for Reader<'_> {
    fn may_skip(&mut self, _: &Node, _: Range<usize>, ordinals: Range<u32>) -> bool {
        !ordinals.contains(&self.ordinal)
    }

    fn enter(&mut self, _: &Visit, _: &State) -> bool {
        true
    }

    fn shape(&mut self, node: &Node, state: &State, item: &Item, ordinal: u32) {
        if ordinal == self.ordinal && !item.look.billboard {
            self.matrix = Some(state.matrix);
            let kept = &mut self.view.shape;
            if !kept.as_ref().is_some_and(|(id, mesh, _)| *id == node.id && Rc::ptr_eq(mesh, &item.mesh)) {
                let anatomy = Anatomy::new(Listing::new(node, state, item, FACES));
                *kept = Some((node.id, item.mesh.clone(), Rc::new(anatomy)));
            }
        }
    }

    fn leave(&mut self, visit: &Visit, _: &State) -> bool {
        visit.ordinal <= self.ordinal
    }
}

/// A shape where it stands, and the entry of one list that is being looked at.
struct Placed<'a> {
    anatomy: &'a Anatomy,
    matrix: Affine3A,
    list: List,
    current: Option<usize>,
}

impl MeshView {
    /// The shape with an ordinal, and its world matrix.
    pub fn read(&mut self, document: &mut Document, ordinal: u32) -> Option<(Rc<Anatomy>, Affine3A)> {
        let mut reader = Reader { view: self, ordinal, matrix: None };
        document.traverse(|traversal, cache| traversal.observe(cache, &mut reader));
        let matrix = reader.matrix?;
        Some((self.shape.as_ref()?.2.clone(), matrix))
    }

    /// Shows the first shape at or after the selection, which for a Coordinate3 is the one that uses it.
    pub fn show(&mut self, document: &mut Document, camera: &Camera, options: Options, sheet: &mut Sheet) {
        let selected = document.selected().cloned().unwrap_or_default();
        let instance = document.traverse(|traversal, cache| traversal.instance(cache, &selected)).flatten();
        let ordinals = instance.map_or(0..0, |instance| instance.ordinals);
        let is_shape =
            |at: crate::scene::Located| at.node.kind.spec().category == crate::schema::Category::Shape;
        let is_blank = ordinals.is_empty() && document.scene().locate(&selected).is_some_and(is_shape);
        let ordinal = ordinals.start.min(drawn(document).instances.saturating_sub(1));
        let Some((anatomy, matrix)) = self.read(document, ordinal).filter(|_| !is_blank) else {
            return sheet.note("There is no mesh here. Click a shape in the picture.");
        };
        let list = if options.list == List::Net && anatomy.listing.net.is_none() {
            List::Vertices
        } else {
            options.list
        };
        if std::mem::replace(&mut self.subject, (ordinal, list)) != (ordinal, list) {
            (self.current, self.page) = (None, 0);
        }
        let mut placed = Placed { anatomy: &anatomy, matrix, list, current: None };
        if let Some(point) = self.clicked.take() {
            self.current = placed.nearest(point);
            self.page = self.current.unwrap_or(0) / PAGE;
        }
        placed.current = self.current.filter(|&current| current < placed.len());

        let path = document.traverse(|traversal, cache| traversal.path_of(cache, ordinal)).flatten();
        sheet.headline(Ink::Plain, &name_of(&document.scene(), &path.unwrap_or_default()));
        if anatomy.listing.total > FACES {
            let (listed, total) = (count(FACES), count(anatomy.listing.total));
            sheet.caution(&format!("Only the first {listed} faces of {total} are listed and checked."));
        }
        placed.summarize(sheet);
        placed.draw(camera, options, sheet);
        placed.tabulate(self.page, sheet);
        placed.explain(sheet);
    }
}
