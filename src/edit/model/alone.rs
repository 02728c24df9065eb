//! Draws some children of a group in their own space, whether or not the scene shows them.

use std::ops::Range;
use std::rc::Rc;

use crate::document::Document;
use crate::scene::{Path, Scene};
use crate::schema::{Category, Kind};
use crate::syntax::{Child, Node};
use crate::traverse::Fragment;

pub(super) fn children(group: &Node, indices: Range<usize>) -> Vec<Rc<Node>> {
    group.children.get(indices).unwrap_or_default().iter().map(|child| child.node.clone()).collect()
}

/// The property nodes that come before the end of a path and are still in force there.
pub(super) fn inherited(scene: &Scene, path: &Path) -> Vec<Rc<Node>> {
    let (mut found, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    let parents = [scene.top()].into_iter().chain(scene.trail(path));
    let mut pending = Vec::new();
    for (parent, step) in parents.zip(&path.0) {
        if step.field.is_none() && parent.node.kind != Kind::Switch {
            pending.extend(children(&parent.node, 0..step.index as usize));
        }
    }
    // From the end backwards, so that a node that comes several times counts where it comes last.
    while let Some(written) = pending.pop() {
        let node = written.target();
        let count = node.children.len();
        match node.kind {
            _ if !seen.insert(node.id) => {}
            Kind::Group | Kind::File | Kind::TransformSeparator => pending.extend(children(node, 0..count)),
            Kind::Switch => pending.extend(match node.int(crate::schema::Field::whichChild) {
                -3 => children(node, 0..count),
                which => usize::try_from(which).map_or(Vec::new(), |index| children(node, index..index + 1)),
            }),
            kind if kind.spec().category == Category::Property => found.push(node.clone()),
            _ => {}
        }
    }
    found.reverse();
    found
}

pub(super) fn draw(document: &mut Document, inherited: &[Rc<Node>], nodes: &[Rc<Node>]) -> Rc<Fragment> {
    let children = inherited.iter().chain(nodes).map(|node| Child { start: 0, node: node.clone() }).collect();
    let group = Node { children, ..Node::draft(Kind::Group) }.finish();
    document
        .traverse(|traversal, cache| traversal.draw_node(&group, cache).list.root.clone())
        .unwrap_or_default()
}

/// The number of triangles that the node at the end of a path draws.
pub fn triangles(document: &mut Document, path: &Path) -> u64 {
    let scene = document.scene();
    scene.locate(path).map_or(0, |at| draw(document, &inherited(&scene, path), &[at.node]).triangles)
}
