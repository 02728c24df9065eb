//! Why an instance is where it is, and why it looks as it does.

use std::ops::Range;

use super::origin::Origin;
use super::tracker::Tracker;
use crate::document::Document;
use crate::geometry::Rgba;
use crate::scene::Path;
use crate::schema::Field;
use crate::traverse::{MAX_LIGHTS, Slot, State, material, slots_of};

/// How many of the colours that later ones have replaced are listed.
const MAX_REPLACED: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Color,
    Light,
    Coordinates,
    Other,
}

/// A property or a light that reaches a node.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub origin: Origin,
    pub topic: Topic,
    /// False when a later node has replaced all that it set.
    pub is_in_force: bool,
    /// The diffuse colour that it set, if it set one.
    pub color: Option<Rgba>,
    /// The number of instances that were drawn before it.
    pub first: u32,
}

/// The state at a node, apart from the matrix.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Appearance {
    /// In the order of the traversal.
    pub causes: Vec<Cause>,
    pub color: Rgba,
    /// The number of coordinates.
    pub points: usize,
}

fn topic(slot: Slot) -> Topic {
    match slot {
        Slot::Ambient | Slot::Diffuse | Slot::Specular | Slot::Emissive | Slot::Shininess => Topic::Color,
        Slot::Transparency | Slot::MaterialBinding | Slot::Texture => Topic::Color,
        Slot::Lights | Slot::LightModel | Slot::Environment => Topic::Light,
        Slot::Coordinates => Topic::Coordinates,
        _ => Topic::Other,
    }
}

impl Appearance {
    /// The causes have only their paths until they are [`named`](Self::named).
    pub(super) fn of(tracker: &Tracker, state: &State) -> Self {
        let mut sources = Vec::new();
        for slot in Slot::all() {
            match slot {
                Slot::Lights | Slot::ClipPlanes | Slot::Profiles | Slot::TextureTransforms => sources.extend(
                    state.gathered(slot).iter().take(MAX_LIGHTS).map(|member| (member.node.id, slot)),
                ),
                _ => sources.extend(state.node(slot).map(|node| (node.id, slot))),
            }
        }
        let (mut causes, mut replaced) = (Vec::new(), 0);
        for property in tracker.properties.iter().rev() {
            let in_force =
                sources.iter().position(|source| source.0 == property.node).map(|at| sources.remove(at).1);
            // A light that is used twice shines twice, but other nodes count only where they came last.
            sources.retain(|source| source.0 != property.node || source.1 == Slot::Lights);
            let usual = || {
                slots_of(property.kind)
                    .first()
                    .map(|set| set.0)
                    .filter(|&slot| topic(slot) == Topic::Color && replaced < MAX_REPLACED)
            };
            let Some(slot) = in_force.or_else(usual) else { continue };
            replaced += usize::from(in_force.is_none());
            let origin = Origin { path: property.path.clone(), ..Origin::default() };
            causes.push(Cause {
                origin,
                topic: topic(slot),
                is_in_force: in_force.is_some(),
                color: property.color,
                first: property.first,
            });
        }
        causes.reverse();
        let arity =
            state.node(Slot::Coordinates).filter(|node| node.kind == crate::schema::Kind::Coordinate4);
        let points = state.floats(Slot::Coordinates).len() / arity.map_or(3, |_| 4);
        Self { causes, color: material(state).diffuse, points }
    }

    pub(super) fn named(mut self, document: &mut Document) -> Self {
        for cause in &mut self.causes {
            cause.origin = Origin::of(document, &cause.origin.path);
        }
        self
    }

    pub fn in_force(&self, topic: Topic) -> impl DoubleEndedIterator<Item = &Cause> {
        self.causes.iter().filter(move |cause| cause.is_in_force && cause.topic == topic)
    }
}

/// How a node's effect comes to an instance.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub words: String,
    /// Whether it comes out of an earlier sibling group, or has served earlier siblings first.
    pub leaks: bool,
}

/// `earlier` holds the instances that were drawn between the node and the one at `target`.
pub fn route(document: &mut Document, origin: &Origin, target: &Path, earlier: Range<u32>) -> Route {
    let (level, steps) = (origin.level_in(target), &origin.path.0);
    let mut around = |depth: usize| Origin::of(document, &Path(steps[..depth.min(steps.len())].to_vec()));
    let is_sibling = level + 1 >= target.0.len();
    let (words, leaks) = if origin.path == *target {
        ("this node".into(), false)
    } else if target.0.starts_with(steps) {
        ("a group around it".into(), false)
    } else if let Some(field) = steps.get(level).and_then(|step| step.field.as_ref()) {
        (format!("in the {field} field of {}", around(level).title), false)
    } else if steps.len() > level + 1 {
        let group = around(level + 1);
        match group.title == group.type_name {
            true => (format!("leaks out of the {} on line {}", group.title, group.line), true),
            false => (format!("leaks out of the {} {}", group.type_name, group.title), true),
        }
    } else if is_sibling && !earlier.is_empty() {
        let shapes = if earlier.len() == 1 {
            "an earlier shape".into()
        } else {
            format!("{} earlier shapes", earlier.len())
        };
        (format!("left over from {shapes}"), true)
    } else if is_sibling {
        ("an earlier sibling".into(), false)
    } else if level == 0 {
        ("inherited from the top level".into(), false)
    } else {
        (format!("inherited from {}", around(level).title), false)
    };
    Route { words, leaks }
}

/// Whether a shape brings colours of its own, which win over any material.
pub fn has_own_colors(document: &mut Document, path: &Path) -> bool {
    let at = document.scene().locate(path);
    at.is_some_and(|at| {
        at.node.node(Field::vertexProperty).is_some_and(|own| !own.ints(Field::orderedRGBA).is_empty())
    })
}
