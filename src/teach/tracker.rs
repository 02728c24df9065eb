//! Watches a traversal, and knows at each node which transforms and properties are in force.
//!
//! The matrices are the traversal's own. Where one changes for a reason that is not known here, the
//! change becomes a factor all the same, so the product always agrees with the picture.

use std::ops::Range;

use glam::Affine3A;

use super::listing::{self, Listing};
use super::motion::{self, Motion, Part};
use crate::geometry::Rgba;
use crate::scene::Path;
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Node, NodeId};
use crate::traverse::{Slot, State, Visit, local_matrix, material};

/// What a group puts back when it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Nothing,
    Matrix,
    Everything,
}

/// Whether the traversal goes into a node.
pub(super) fn is_group(node: &Node) -> bool {
    let spec = node.kind.spec();
    match spec.category {
        Category::Grouping => true,
        Category::Kit | Category::Other => {
            !spec.inert && !node.kind.is_statement() && node.kind != Kind::VRMLWorldInfo
        }
        // VRML97's geometries hold their coordinates and colours.
        Category::Shape => spec.vrml && node.parts().next().is_some(),
        _ => false,
    }
}

pub(super) fn scope_of(node: &Node) -> Scope {
    match node.kind.spec().behaviour {
        Kind::TransformSeparator | Kind::CameraKit | Kind::LightKit => Scope::Matrix,
        Kind::Separator | Kind::Annotation | Kind::WWWInline | Kind::Array | Kind::MultipleCopy => {
            Scope::Everything
        }
        Kind::SceneKit | Kind::SeparatorKit | Kind::ShapeKit | Kind::WrapperKit | Kind::Dragger => {
            Scope::Everything
        }
        Kind::Instance | Kind::VRMLAppearance => Scope::Nothing,
        _ if node.kind.spec().vrml => Scope::Everything,
        Kind::Unknown if !node.has(Field::alternateRep) => Scope::Everything,
        _ => Scope::Nothing,
    }
}

/// A change of the matrix that is still in force.
#[derive(Clone, Debug)]
pub(super) struct Move {
    pub path: Path,
    pub parts: Vec<Part>,
    /// The traversal's matrix afterwards.
    pub after: Affine3A,
    /// Whether the moves before it no longer count.
    pub restarts: bool,
    /// Whether a group makes it, as an Array does for each copy.
    pub of_group: bool,
    /// The first instance that it moves.
    pub first: u32,
}

/// A property or a light that has not been popped, though a later one may have replaced it.
pub(super) struct Property {
    pub path: Path,
    pub node: NodeId,
    pub kind: Kind,
    pub color: Option<Rgba>,
    pub first: u32,
}

/// A node that has been entered and not left, with the state as it found it.
#[derive(Clone, Copy)]
pub(super) struct Open {
    pub scope: Scope,
    pub moves: usize,
    properties: usize,
    pub matrix: Affine3A,
    pub color: Rgba,
    pub first: u32,
    /// The copy of its children that is being traversed.
    copy: u32,
    /// Whether the listing has to save more than the matrix.
    saves_attributes: bool,
}

pub(super) struct Tracker<'a> {
    target: &'a Path,
    /// How many steps of `path` are the target's.
    pub matched: usize,
    pub path: Path,
    pub open: Vec<Open>,
    pub moves: Vec<Move>,
    pub properties: Vec<Property>,
    /// The fewest moves that there have been since this was set.
    pub fewest_moves: usize,
    pub listing: Listing,
    time: f64,
    /// The number of instances that the listing accounts for.
    drawn: u32,
}

/// Numbers that have overflowed are the same as themselves here.
fn same(a: &Affine3A, b: &Affine3A) -> bool {
    a == b || !(a.is_finite() || b.is_finite())
}

impl<'a> Tracker<'a> {
    pub fn new(target: &'a Path, time: f64) -> Self {
        let (path, open, moves, properties, listing) = Default::default();
        Self { target, matched: 0, path, open, moves, properties, fewest_moves: 0, listing, time, drawn: 0 }
    }

    pub fn is_at_target(&self) -> bool {
        self.matched == self.target.0.len() && self.matched == self.path.0.len()
    }

    /// Whether the target lies elsewhere than in these children of the open node.
    pub fn is_beside(&self, indices: &Range<usize>) -> bool {
        let depth = self.path.0.len();
        depth > self.matched
            || self.target.0.get(depth).is_none_or(|step| !indices.contains(&(step.index as usize)))
    }

    pub fn matrix(&self) -> Affine3A {
        self.moves.last().map_or(Affine3A::IDENTITY, |last| last.after)
    }

    pub fn enter(&mut self, visit: &Visit, state: &State) {
        if let Some(parent) = self.open.last_mut().filter(|parent| parent.copy != visit.copy) {
            parent.copy = visit.copy;
            let parent = *parent;
            self.restore(&parent);
            self.push(&parent, visit.parent);
        }
        if !same(&self.matrix(), &state.matrix) {
            self.add_move(visit.parent, visit.ordinal, state.matrix, true);
        }
        let depth = self.path.0.len();
        if self.matched == depth && self.target.0.get(depth).is_some_and(|step| visit.takes(step)) {
            self.matched += 1;
        }
        self.path.0.push(visit.step());
        let is_kit_shape = visit.parent.kind.spec().category == Category::Kit
            && matches!(visit.field, Some(Field::shape | Field::icon));
        let scope = match is_group(visit.node) {
            true if is_kit_shape => Scope::Everything,
            true => scope_of(visit.node),
            false => Scope::Nothing,
        };
        let open = Open {
            scope,
            moves: self.moves.len(),
            properties: self.properties.len(),
            matrix: state.matrix,
            color: if scope == Scope::Nothing { Rgba::default() } else { material(state).diffuse },
            first: visit.ordinal,
            copy: 0,
            saves_attributes: scope == Scope::Everything && listing::sets_attributes(visit.node),
        };
        if is_group(visit.node) {
            self.push(&open, visit.node);
        }
        if visit.node.kind == Kind::VRMLTransform {
            self.add_move(
                visit.node,
                visit.ordinal,
                state.matrix * local_matrix(visit.node, self.time),
                true,
            );
        }
        self.open.push(open);
        self.drawn = visit.ordinal;
    }

    /// Takes the node's effect into account. The node stays open until [`close`](Self::close).
    pub fn leave(&mut self, visit: &Visit, state: &State) {
        let (Some(&open), node) = (self.open.last(), visit.node) else { return };
        let category = node.kind.spec().category;
        if std::mem::replace(&mut self.drawn, visit.ordinal) < visit.ordinal {
            self.listing.draw(node);
        } else if category == Category::Transformation {
            self.add_move(node, visit.ordinal, state.matrix, false);
        } else if !is_group(node) {
            self.listing.set(node, state);
        }
        if matches!(category, Category::Property | Category::Light) {
            let path = self.path.clone();
            let paints = state.node(Slot::Diffuse).is_some_and(|source| source.id == node.id);
            let color = paints.then(|| material(state).diffuse);
            self.properties.push(Property {
                path,
                node: node.id,
                kind: node.kind,
                color,
                first: visit.ordinal,
            });
        }
        if open.scope != Scope::Nothing {
            self.restore(&open);
        } else if is_group(node) {
            self.listing.remark("end of ", node);
        }
        if !same(&self.matrix(), &state.matrix) {
            self.add_move(node, visit.ordinal, state.matrix, true);
        }
    }

    pub fn close(&mut self) {
        self.open.pop();
        self.path.0.pop();
        self.matched = self.matched.min(self.path.0.len());
    }

    fn push(&mut self, open: &Open, node: &Node) {
        match open.scope {
            Scope::Nothing => self.listing.remark("", node),
            _ => self.listing.push(node, open.saves_attributes),
        }
    }

    fn restore(&mut self, open: &Open) {
        self.moves.truncate(open.moves);
        self.fewest_moves = self.fewest_moves.min(open.moves);
        if open.scope == Scope::Everything {
            self.properties.truncate(open.properties);
        }
        self.listing.pop(open.saves_attributes);
    }

    fn add_move(&mut self, node: &Node, first: u32, after: Affine3A, of_group: bool) {
        let before = self.matrix();
        let resets = node.kind == Kind::ResetTransform && after == Affine3A::IDENTITY;
        let is_own = !resets && same(&(before * local_matrix(node, self.time)), &after);
        let restarts = !is_own && (resets || motion::is_singular(&before));
        let parts = match (is_own, restarts) {
            (true, _) => motion::parts_of(node, self.time),
            _ if resets => Vec::new(),
            (_, true) => vec![Motion::of(after).into()],
            _ => vec![Motion::of(before.inverse() * after).into()],
        };
        self.listing.multiply(node, &parts, restarts);
        self.moves.push(Move { path: self.path.clone(), parts, after, restarts, of_group, first });
    }
}
