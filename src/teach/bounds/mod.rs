//! Bounding volumes and what they are for: culling, collisions and trees of space.
//!
//! Each view bounds its work, and says so where it shows less than everything.

pub mod collisions;
pub mod culling;
pub mod levels;
pub mod pieces;
pub mod survey;
pub mod trees;
pub mod volumes;

use std::ops::Range;
use std::rc::Rc;

use super::sheet::title;
use crate::document::Document;
use crate::geometry::Aabb;
use crate::scene::Path;
use crate::traverse::Fragment;

/// What the traversal draws. While an edit has broken the text, the picture shows something else.
pub fn drawn(document: &mut Document) -> Rc<Fragment> {
    if document.is_holding() { document.draw_list() } else { document.picture() }.root.clone()
}

/// Some shapes that belong together.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub path: Path,
    pub name: String,
    pub ordinals: Range<u32>,
}

impl Subject {
    /// The node at a path, or the nearest around it that draws something, or else the whole scene.
    pub fn at(document: &mut Document, path: Option<&Path>) -> Self {
        let scene = document.scene();
        for path in std::iter::successors(path.cloned(), Path::parent).filter(|path| !path.0.is_empty()) {
            let instance = document.traverse(|traversal, cache| traversal.instance(cache, &path)).flatten();
            if let Some(instance) = instance.filter(|instance| !instance.ordinals.is_empty()) {
                return Self { name: name_of(&scene, &path), path, ordinals: instance.ordinals };
            }
        }
        Self { path: Path::default(), name: "The whole scene".into(), ordinals: 0..drawn(document).instances }
    }

    pub fn selected(document: &mut Document) -> Self {
        let path = document.selected().cloned();
        Self::at(document, path.as_ref())
    }
}

/// A node's name. One without is known by its type and the nearest name around it.
pub fn name_of(scene: &crate::scene::Scene, path: &Path) -> String {
    let trail = scene.trail(path);
    let Some((last, around)) = trail.split_last() else { return String::new() };
    match around.iter().rev().find_map(|at| at.node.name.as_deref()).filter(|_| last.node.name.is_none()) {
        Some(outer) => format!("{} in {outer}", title(&last.node)),
        None => title(&last.node).into(),
    }
}

/// The name of the shape with an ordinal.
fn shape_name(document: &mut Document, ordinal: u32) -> String {
    let path = document.traverse(|traversal, cache| traversal.path_of(cache, ordinal)).flatten();
    name_of(&document.scene(), &path.unwrap_or_default())
}

/// Whether a box is neither empty nor overflowed.
fn is_sound(bounds: &Aabb) -> bool {
    bounds.size().is_finite() && !bounds.is_empty()
}

/// A box's volume, or its area or length if `like` is flat or thin.
fn extent(bounds: &Aabb, like: &Aabb) -> f32 {
    let counts = like.size().cmpgt(glam::Vec3A::splat(like.size().max_element() * 1e-4));
    glam::Vec3A::select(counts, bounds.size(), glam::Vec3A::ONE).element_product()
}

/// How many times one measure holds another.
fn times(more: f32, less: f32) -> String {
    let ratio = more / less;
    if ratio.is_finite() { format!("×{}", crate::edit::round(ratio, 2)) } else { "–".into() }
}
