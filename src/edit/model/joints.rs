//! The rotations that move a node, as joints that can be set one by one or solved together.

use std::ops::Range;

use glam::{Affine3A, DAffine3, Vec3};

use super::alone;
use super::keyframes::{Tracks, present_value};
use super::parameters::{Control, Parameters, is_connected, same_place};
use crate::document::Document;
use crate::edit::{Outcome, number, round};
use crate::geometry::linkage::{Goal, Link, Linkage};
use crate::scene::{Located, Path, Scene, Step};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Node, Value};
use crate::traverse::{Observer, State, Visit, local_matrix};

/// Of a longer chain, the rotations nearest to its end count as joints.
pub const MAX_JOINTS: usize = 64;

#[derive(Clone, Debug)]
pub struct Joint {
    pub title: String,
    pub path: Path,
    pub at: Located,
    pub field: Field,
    pub angle: f32,
    /// Those of its parameter.
    pub limits: Option<[f32; 2]>,
    /// Whether the solver may turn it. In a chain that has rotations with names, the others are taken to
    /// be parts of the shapes, and start locked.
    pub is_free: bool,
    parameter: Option<String>,
    /// The field's numbers, of which the last is the angle.
    value: Vec<f32>,
}

/// From the root outwards.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    pub joints: Vec<Joint>,
    linkage: Linkage,
}

/// A transform that is in force, with the world's matrix before and after it.
struct Placed {
    before: Affine3A,
    after: Affine3A,
    /// `None` if it depends on the matrix before it, which then has no say in what follows.
    local: Option<Affine3A>,
    /// Only for a node that may be a joint.
    path: Option<Path>,
}

/// Keeps the transforms in force, up to the end of a path.
struct Gatherer<'a> {
    goal: &'a Path,
    time: f64,
    /// For each node that the traversal is in: the step to it, its matrix, and the length of `placed`.
    open: Vec<(Step, Affine3A, usize)>,
    placed: Vec<Placed>,
    end: Option<Affine3A>,
}

impl Gatherer<'_> {
    fn is_on_path(&self) -> bool {
        self.open.len() <= self.goal.0.len()
            && self.open.iter().zip(&self.goal.0).all(|(open, step)| open.0 == *step)
    }

    fn is_there(&self) -> bool {
        self.open.len() == self.goal.0.len() && self.is_on_path()
    }
}

fn lets_state_out(node: &Node) -> bool {
    use Kind::*;
    matches!(node.kind.spec().behaviour, Group | Switch | Blinker | File | LOD | LevelOfDetail | PathSwitch)
}

fn is_transform(node: &Node) -> bool {
    node.kind.spec().category == Category::Transformation
}

/// The field that holds a rotation node's angle.
fn angle_field(node: &Node) -> Option<Field> {
    let field = match node.kind.spec().behaviour {
        Kind::RotationXYZ => Field::angle,
        Kind::Rotation => Field::rotation,
        Kind::Transform if node.has(Field::rotation) => Field::rotation,
        _ => return None,
    };
    (!node.is_ignored(field)).then_some(field)
}

impl Observer for Gatherer<'_> {
    fn may_skip(&mut self, parent: &Node, indices: Range<usize>, _: Range<u32>) -> bool {
        let next = self.goal.0.get(self.open.len()).filter(|_| self.is_on_path());
        let siblings = parent.children.get(indices.clone()).unwrap_or_default();
        next.is_none_or(|step| !indices.contains(&(step.index as usize)))
            && siblings
                .iter()
                .all(|child| !lets_state_out(child.node.target()) && !is_transform(child.node.target()))
    }

    fn enter(&mut self, visit: &Visit, state: &State) -> bool {
        if visit.copy > 0 && visit.index == 0 {
            self.placed.truncate(self.open.last().map_or(0, |open| open.2));
        }
        self.open.push((visit.step(), state.matrix, self.placed.len()));
        self.end = (self.is_there() && !is_transform(visit.node)).then_some(state.matrix);
        self.end.is_none()
    }

    fn leave(&mut self, visit: &Visit, state: &State) -> bool {
        let (node, is_there, is_past) = (visit.node, self.is_there(), self.is_on_path());
        let path = angle_field(node).map(|_| Path(self.open.iter().map(|open| open.0.clone()).collect()));
        let Some((_, before, count)) = self.open.pop() else { return false };
        match node.kind {
            // Its scale shows as a gap between its neighbours.
            Kind::Units => {}
            Kind::ResetTransform | Kind::AntiSquish | Kind::SurroundScale => {
                self.placed.push(Placed { before, after: state.matrix, local: None, path });
            }
            _ if is_transform(node) => {
                self.placed.push(Placed {
                    before,
                    after: state.matrix,
                    local: Some(local_matrix(node, self.time)),
                    path,
                });
            }
            _ if lets_state_out(node) => {}
            _ => self.placed.truncate(count),
        }
        self.end = is_there.then_some(state.matrix);
        !is_past
    }
}

/// Where the chain of a node ends: the path to the first node that it does not include, and the middle of
/// what is drawn from there on. A group's chain includes the transforms at its start.
fn end_of(document: &mut Document, scene: &Scene, path: &Path) -> Option<(Path, Vec3)> {
    let node = scene.locate(path)?.node;
    let is_lead = |node: &Node| is_transform(node) || node.kind.spec().category == Category::Property;
    let is_plain =
        matches!(node.kind.spec().behaviour, Kind::Separator | Kind::Group | Kind::TransformSeparator);
    let count = node.children.len();
    let (path, drawn) = match node.children.iter().position(|child| !is_lead(child.node.target())) {
        _ if !is_plain || count == 0 => (path.clone(), vec![node]),
        first => {
            let first = first.unwrap_or(count - 1);
            (path.join(Step::new(&node, None, first)), alone::children(&node, first..count))
        }
    };
    let bounds = alone::draw(document, &alone::inherited(scene, &path), &drawn).bounds;
    Some((path, if bounds.is_empty() { Vec3::ZERO } else { bounds.center().into() }))
}

fn precise(matrix: Affine3A) -> DAffine3 {
    DAffine3::from_cols_array(&matrix.to_cols_array().map(f64::from))
}

impl Chain {
    /// `None` for a node that the traversal does not reach.
    pub fn to(document: &mut Document, path: &Path) -> Option<Self> {
        let scene = document.scene();
        let (goal, end) = end_of(document, &scene, path)?;
        let mut gatherer =
            Gatherer { goal: &goal, time: document.time(), open: Vec::new(), placed: Vec::new(), end: None };
        document.traverse(|traversal, cache| traversal.observe(cache, &mut gatherer));
        let (last, mut placed) = (gatherer.end?, gatherer.placed);
        placed
            .iter_mut()
            .rev()
            .filter(|each| each.path.is_some())
            .skip(MAX_JOINTS)
            .for_each(|each| each.path = None);
        placed.push(Placed { before: last, after: last, local: Some(Affine3A::IDENTITY), path: None });

        let (parameters, tracks) = (Parameters::of(document), Tracks::of(document));
        // `fixed` is the product of what has come since the last joint.
        let (mut chain, mut fixed, mut world) = (Self::default(), DAffine3::IDENTITY, Affine3A::IDENTITY);
        for each in placed {
            // An Array moves its copies with no node to show for it.
            let gap = if each.before == world {
                DAffine3::IDENTITY
            } else {
                precise(world).inverse() * precise(each.before)
            };
            (fixed, world) = (fixed * gap, each.after);
            if !gap.is_finite() {
                (chain, fixed) = (Self::default(), precise(each.before));
            }
            let Some(local) = each.local.map(precise) else {
                (chain, fixed) = (Self::default(), precise(each.after));
                continue;
            };
            let joint = each.path.and_then(|path| chain.add(document, path, &parameters, &tracks));
            fixed = match joint {
                Some((pivot, axis, angle)) => {
                    let (before, axis) =
                        (DAffine3::from_translation(pivot.as_dvec3()), axis.as_dvec3().normalize());
                    chain.linkage.links.push(Link { before: fixed * before, axis, angle });
                    (before * DAffine3::from_axis_angle(axis, chain.joints[angle].angle.into())).inverse()
                        * local
                }
                None => fixed * local,
            };
        }
        chain.linkage.end = fixed.transform_point3(end.as_dvec3());
        let is_named = |joint: &Joint| joint.at.node.name.is_some();
        let any_named = chain.joints.iter().any(is_named);
        chain
            .joints
            .iter_mut()
            .for_each(|joint| joint.is_free = !any_named || is_named(joint) || joint.limits.is_some());
        Some(chain)
    }

    /// Gives a rotation's pivot, its axis and the index of its joint, unless an engine drives it.
    fn add(
        &mut self,
        document: &mut Document,
        path: Path,
        parameters: &Parameters,
        tracks: &Tracks,
    ) -> Option<(Vec3, Vec3, usize)> {
        let (scene, moment) = (document.scene(), document.moment());
        let at = scene.locate(&path)?;
        let (field, now) = (angle_field(&at.node)?, moment.node(&at.node));
        let value = present_value(document, &at, field);
        let (axis, angle) = match value[..] {
            [x, y, z, angle] => (Vec3::new(x, y, z).try_normalize()?, angle),
            _ => (Vec3::AXES[now.int(Field::axis).clamp(0, 2) as usize], *value.first()?),
        };
        let offset = |field| {
            if now.kind.field(field).is_none() || now.is_ignored(field) {
                Vec3::ZERO
            } else {
                now.vec3(field)
            }
        };
        let pivot = offset(Field::translation) + offset(Field::center);

        let parameter = parameters.on(&at, field).filter(|parameter| parameter.numbers.end == value.len());
        let limits = parameter.and_then(|parameter| match parameter.control {
            Control::Continuous(least, greatest) => Some([least, greatest]),
            _ => None,
        });
        let parameter = parameter.filter(|_| limits.is_some()).map(|parameter| parameter.name.clone());
        let follows = |joint: &Joint| {
            at.node.entries.iter().any(|entry| match &entry.value {
                Value::Connection(from) if entry.field == field => {
                    scene.source(&from.source.node).id == joint.at.node.id
                        && *from.output == *now.field_name(joint.field)
                }
                _ => false,
            })
        };
        let is_same = |joint: &Joint| {
            same_place(&joint.at, &at)
                || follows(joint)
                || parameter.is_some() && joint.parameter == parameter && joint.angle == angle
        };
        if let Some(index) = self.joints.iter().position(is_same) {
            return Some((pivot, axis, index));
        }
        if is_connected(&at.node, field) && tracks.on(&at, field).is_none() {
            return None;
        }
        let line = document.text(&at.file)?.line_column(at.start).0;
        let title =
            at.node.name.as_deref().map(Into::into).or(parameter.clone()).unwrap_or(format!("Line {line}"));
        self.joints.push(Joint { title, path, at, field, angle, limits, is_free: true, parameter, value });
        Some((pivot, axis, self.joints.len() - 1))
    }

    fn angles(&self) -> Vec<f64> {
        self.joints.iter().map(|joint| joint.angle.into()).collect()
    }

    /// In world space: each place where a free joint turns, and then the end.
    pub fn points(&self) -> Vec<Vec3> {
        let shown = self.linkage.links.iter().map(|link| self.joints[link.angle].is_free).chain([true]);
        let points = self.linkage.points(&self.angles()).into_iter().zip(shown);
        points.filter(|(_, is_shown)| *is_shown).map(|(point, _)| point.as_vec3()).collect()
    }

    pub fn end(&self) -> Vec3 {
        self.linkage.end_at(&self.angles()).as_vec3()
    }

    pub fn length(&self) -> f32 {
        self.points().windows(2).map(|pair| pair[0].distance(pair[1])).sum()
    }

    /// Turns the free joints so that the end comes as near to a point as it can. `slack` is zero, or the
    /// direction of a line through the point on which any place will do.
    pub fn reach(&self, document: &mut Document, point: Vec3, slack: Vec3) -> Outcome {
        if !self.joints.iter().any(|joint| joint.is_free) {
            return Err("No joint is free to turn.".into());
        }
        let limits = |joint: &Joint| if joint.is_free { joint.limits } else { Some([joint.angle; 2]) };
        let limits: Vec<_> =
            self.joints.iter().map(|joint| limits(joint).map(|ends| ends.map(f64::from))).collect();
        let goal = Goal { point: point.as_dvec3(), slack: slack.as_dvec3().normalize_or_zero() };
        let angles = self.linkage.solve(&self.angles(), &limits, goal);
        let free = angles.iter().enumerate().filter(|(index, _)| self.joints[*index].is_free);
        self.turn(document, &free.map(|(index, &angle)| (index, round(angle as f32, 4))).collect::<Vec<_>>())
    }

    /// Reaches for the middle of another node, and gives that point too. The joints that would move the
    /// node as well stay as they are.
    pub fn reach_for(&self, document: &mut Document, target: &Path) -> Option<(Outcome, Vec3)> {
        let (other, mut chain) = (Self::to(document, target)?, self.clone());
        for joint in &mut chain.joints {
            joint.is_free &= !other.joints.iter().any(|shared| same_place(&shared.at, &joint.at));
        }
        Some((chain.reach(document, other.end(), Vec3::ZERO), other.end()))
    }

    /// Writes the angles of some joints, each given with its index, and keeps them within their limits.
    pub fn turn(&self, document: &mut Document, angles: &[(usize, f32)]) -> Outcome {
        let (parameters, tracks, mut edits) = (Parameters::of(document), Tracks::of(document), Vec::new());
        let mut written = Vec::new();
        for &(index, angle) in angles {
            let joint = self.joints.get(index).ok_or("That joint is no longer there.")?;
            let angle = joint.limits.map_or(angle, |[least, greatest]| angle.max(least).min(greatest));
            edits.extend(match &joint.parameter {
                Some(name) if written.contains(&name) => continue,
                Some(name) => {
                    written.push(name);
                    tracks.pose_parameter(document, &parameters, name, &number(angle))?
                }
                None => {
                    let value = [&joint.value[..joint.value.len() - 1], &[angle]].concat();
                    tracks.pose(document, &joint.at, joint.field, &value)?
                }
            });
        }
        Ok(edits)
    }
}
