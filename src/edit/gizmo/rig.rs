//! Finds the transforms that place the selection and nothing else.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3A, Mat3, Vec3};

use super::Lamp;
use crate::document::Document;
use crate::edit::scope::{child, is_last, is_placed, is_separator, require_sound};
use crate::edit::sight::undo;
use crate::edit::{Declined, Place};
use crate::geometry::Aabb;
use crate::scene::{Located, Path, Scene, Step};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Flags, Node};
use crate::traverse::{Fragment, local_matrix};

const UNSEEN: &str = "The selection is not drawn, so it has no place to be dragged from.";

pub(super) struct Link {
    pub path: Path,
    pub at: Located,
    /// With the present values of its connections.
    pub node: Rc<Node>,
    pub matrix: Affine3A,
}

/// Where the first transform goes.
pub(super) enum Opening {
    Beside(Path, Place),
    /// Into a new group of this type, with the node.
    Wrap(Path, Kind),
}

pub struct Rig {
    pub(super) selected: Path,
    /// From the outermost inwards. After them comes *object space*.
    pub(super) links: Vec<Link>,
    /// The first of the links that stand in the innermost group.
    pub(super) near: usize,
    /// The link that is itself the selection.
    pub(super) preferred: Option<usize>,
    pub(super) opening: Opening,
    /// The matrix in force before the links.
    pub(super) outer: Affine3A,
    /// Of what the links place, in object space.
    pub(super) bounds: Aabb,
    /// When the selection is a light, it is the one link.
    pub(super) lamp: Option<Lamp>,
}

/// Whether the node's matrix follows from its fields alone.
fn is_plain_transform(node: &Node) -> bool {
    node.kind.spec().category == Category::Transformation
        && !matches!(node.kind, Kind::ResetTransform | Kind::AntiSquish | Kind::SurroundScale | Kind::Units)
}

/// The indices of the transforms among some children, as far as the first that draws or that does
/// more than multiply the matrix, whose index comes second.
fn run(
    group: &Node,
    indices: &mut dyn Iterator<Item = usize>,
    past_lights: bool,
) -> (Vec<usize>, Option<usize>) {
    let mut found = Vec::new();
    for index in indices {
        let node = group.children[index].node.target();
        match node.kind.spec().category {
            _ if is_plain_transform(node) => found.push(index),
            Category::Light | Category::Camera if past_lights && found.is_empty() => {}
            category if category == Category::Transformation || is_placed(node) => {
                return (found, Some(index));
            }
            _ => {}
        }
    }
    (found, None)
}

/// The transforms before a node that reach it alone, from the outermost inwards.
fn exclusive(scene: &Scene, path: &Path) -> Vec<Path> {
    let (mut links, mut path) = (Vec::new(), path.clone());
    while let (Some(step), Some(above)) = (path.0.last(), path.parent())
        && is_last(scene, &path, true)
        && let Some(parent) = scene.locate(&above)
    {
        let (found, barrier) = run(&parent.node, &mut (0..step.index as usize).rev(), false);
        links.extend(found.into_iter().map(|index| child(&above, index)));
        if barrier.is_some() {
            break;
        }
        path = above;
    }
    links.reverse();
    links
}

/// The transforms next to a selected one. They all reach the same nodes.
fn neighbours(scene: &Scene, path: &Path) -> Vec<Path> {
    let above = path.parent().unwrap_or_default();
    let is_list = |parent: &Located| {
        is_separator(&parent.node)
            || matches!(
                parent.node.kind.spec().behaviour,
                Kind::Root | Kind::Group | Kind::TransformSeparator
            )
    };
    match (path.0.last(), scene.locate(&above).filter(is_list)) {
        (Some(Step { field: None, index, .. }), Some(parent)) => {
            let (before, _) = run(&parent.node, &mut (0..*index as usize).rev(), false);
            let (after, _) = run(&parent.node, &mut (*index as usize..parent.node.children.len()), false);
            before.into_iter().rev().chain(after).map(|index| child(&above, index)).collect()
        }
        _ => vec![path.clone()],
    }
}

/// The transforms that place a node, and where the first would go.
fn chain(scene: &Scene, path: &Path, at: &Located) -> (Vec<Path>, Opening) {
    let mut links = exclusive(scene, path);
    let (node, is_last) = (&at.node, is_last(scene, path, true));
    let behaviour = node.kind.spec().behaviour;
    let holds_in = is_separator(node) || behaviour == Kind::TransformSeparator;
    // What a USE names belongs to its other instances too.
    if at.usage.is_none() && (holds_in || behaviour == Kind::Group && is_last) {
        let (found, first) = run(node, &mut (0..node.children.len()), true);
        let first = first.filter(|&first| is_placed(node.children[first].node.target()));
        if let Some(first) = first {
            // A new transform takes the group's lights along, but not its camera.
            let category = |index: usize| node.children[index].node.target().kind.spec().category;
            let after_camera = (0..first).rev().take_while(|&index| category(index) != Category::Camera);
            let first =
                after_camera.filter(|&index| category(index) == Category::Light).last().unwrap_or(first);
            links.extend(found.into_iter().map(|index| child(path, index)));
            return (links, Opening::Beside(child(path, first), Place::Before));
        }
    }
    if at.usage.is_none()
        && node.kind.spec().category == Category::Kit
        && node.node(Field::transform).is_some()
    {
        links = vec![path.join(Step::new(node, Some(Field::transform), 0))];
    }
    let keeps_all_in = is_separator(node) || node.kind.spec().category == Category::Shape;
    let group = if keeps_all_in { Kind::Separator } else { Kind::TransformSeparator };
    (
        links,
        if is_last {
            Opening::Beside(path.clone(), Place::Before)
        } else {
            Opening::Wrap(path.clone(), group)
        },
    )
}

/// In VRML97 a Transform is a group: the node itself, or the nearest one around it that holds no other.
fn vrml_chain(scene: &Scene, path: &Path) -> (Vec<Path>, Opening) {
    let trail = scene.trail(path);
    let last = trail.len().saturating_sub(1);
    let holds_one = |at: &Located| {
        matches!(at.node.kind, Kind::VRMLTransform | Kind::VRMLGroup | Kind::VRMLAnchor | Kind::VRMLCollision)
            && at.node.members().count() == 1
    };
    let mut own = (0..trail.len()).rev().take_while(|&depth| depth == last || holds_one(&trail[depth]));
    let serves = |&depth: &usize| {
        trail[depth].node.kind == Kind::VRMLTransform && (depth < last || trail[depth].usage.is_none())
    };
    let link = own.find(serves).map(|depth| Path(path.0[..=depth].to_vec()));
    (link.into_iter().collect(), Opening::Wrap(path.clone(), Kind::VRMLTransform))
}

/// The matrices as the traversal enters and leaves a node, and the instances between.
fn passage(document: &mut Document, path: &Path) -> Option<([Affine3A; 2], Range<u32>)> {
    let mut found = None;
    document.traverse(|traversal, cache| {
        traversal.follow(cache, path, |visit, state, _| {
            let (matrices, ordinals) = found.get_or_insert(([state.matrix; 2], visit.ordinal..visit.ordinal));
            (matrices[1], ordinals.end) = (state.matrix, visit.ordinal);
        });
    });
    found
}

/// The box around some instances, in the space that `frame` leads from.
fn bounds_in(root: &Rc<Fragment>, ordinals: &Range<u32>, frame: &Affine3A) -> Aabb {
    let back = Affine3A::from_mat3(undo(&frame.matrix3.into()))
        * Affine3A::from_translation(-Vec3::from(frame.translation));
    let bounds = Cell::new(Aabb::EMPTY);
    let whole = |fragment: &Rc<Fragment>, matrix: &Affine3A| {
        // A turned fragment's own box is loose, which would show around a few shapes.
        let is_large = fragment.instances > 500;
        if is_large {
            bounds.set(bounds.get().union(fragment.bounds.transformed(&(back * *matrix))));
        }
        is_large
    };
    root.each_of(ordinals, whole, |item, matrix, _| {
        bounds.set(bounds.get().union(item.bounds(&(back * *matrix))))
    });
    bounds.get()
}

impl Rig {
    pub fn of(document: &mut Document, selected: &Path) -> Result<Self, Declined> {
        require_sound(document)?;
        let (scene, moment, time) = (document.scene(), document.moment(), document.time());
        let link = |path: Path| {
            let at = scene.locate(&path)?;
            let node = moment.node(&at.node).clone();
            Some(Link { matrix: local_matrix(&node, time), node, path, at })
        };
        let mut path = selected.clone();
        let mut at = scene.locate(&path).filter(|_| !path.0.is_empty()).ok_or("Nothing is selected.")?;
        let is_transform = is_plain_transform(&at.node);
        let is_light = at.node.kind.spec().category == Category::Light;
        if !is_transform && !is_light {
            // A kit, a VRML97 Shape and an instance of a PROTO are each placed as a whole.
            let instance = scene.trail(&path).iter().position(|at| at.node.kind == Kind::Instance);
            path.0.truncate(instance.map_or(usize::MAX, |depth| depth + 1));
            while path.0.pop_if(|step| step.field.is_some()).is_some() {}
            at = scene.locate(&path).ok_or(UNSEEN)?;
            if !is_placed(&at.node) || at.node.kind.spec().category == Category::Camera {
                let name = at.node.type_name();
                return Err(Declined(format!(
                    "{name} has no handles. Select a shape, a group, a transform or a light."
                )));
            }
        }
        let (paths, opening) = match (is_transform, is_light) {
            (true, _) => (neighbours(&scene, &path), Opening::Beside(path.clone(), Place::Before)),
            (_, true) => (vec![path.clone()], Opening::Beside(path.clone(), Place::Before)),
            _ if at.node.flags.contains(Flags::VRML97) => vrml_chain(&scene, &path),
            _ => chain(&scene, &path, &at),
        };
        let ([entered, left], mut ordinals) = passage(document, &path).ok_or(UNSEEN)?;
        if matches!(opening, Opening::Wrap(..)) && entered != left {
            return Err(
                "This group's transforms carry on to the nodes after it. Select one of those transforms."
                    .into(),
            );
        }
        let outer = match paths.first() {
            Some(first) => passage(document, first).ok_or(UNSEEN)?.0[0],
            None => entered,
        };
        let root = document.picture().root.clone();
        if is_transform {
            let group = path.parent().and_then(|above| passage(document, &above));
            ordinals.end = group.map_or(root.instances, |(_, around)| around.end);
        }
        let depth = paths.last().map_or(0, |last| last.0.len());
        let mut rig = Self {
            near: paths.iter().position(|link| link.0.len() == depth).unwrap_or(0),
            preferred: paths.iter().position(|link| link == selected),
            links: paths.into_iter().map(link).collect::<Option<_>>().ok_or(UNSEEN)?,
            lamp: is_light.then(|| Lamp::new(path, moment.node(&at.node), outer, &root.bounds)),
            selected: selected.clone(),
            bounds: Aabb::EMPTY,
            opening,
            outer,
        };
        rig.bounds = bounds_in(&root, &ordinals, &rig.before(rig.links.len()));
        Ok(rig)
    }

    /// The product of some links.
    pub(super) fn product(&self, links: Range<usize>) -> Affine3A {
        self.links
            .get(links)
            .unwrap_or_default()
            .iter()
            .fold(Affine3A::IDENTITY, |all, link| all * link.matrix)
    }

    /// From the space before a link to the world.
    pub(super) fn before(&self, position: usize) -> Affine3A {
        self.outer * self.product(0..position)
    }

    /// From object space to the space before a link.
    pub(super) fn inner(&self, position: usize) -> Affine3A {
        self.product(position..self.links.len())
    }

    /// The directions of the object's axes in the space before a link. A flattened one is made up.
    pub(super) fn object_axes(&self, position: usize) -> Mat3 {
        unit_columns(self.inner(position).matrix3.into())
    }

    /// Where handles sit in object space: at the origin, unless that is far from what is drawn.
    pub(super) fn handhold(&self) -> Vec3 {
        let own = self.links.last().map_or(Vec3::ZERO, |link| link.node.vec3(Field::center));
        let is_near = self.bounds.center().length() <= self.bounds.size().length();
        if own != Vec3::ZERO || self.bounds.is_empty() || is_near { own } else { self.bounds.center().into() }
    }
}

pub(super) fn unit_columns(matrix: Mat3) -> Mat3 {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let across = matrix.col((axis + 1) % 3).cross(matrix.col((axis + 2) % 3));
        matrix.col(axis).try_normalize().or(across.try_normalize()).unwrap_or(Vec3::AXES[axis])
    });
    Mat3::from_cols(x, y, z)
}
