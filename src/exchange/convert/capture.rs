//! Watches one traversal, and builds the tree of parts that it draws.
//!
//! An Inventor transform acts on the siblings after it, where a part's matrix acts on its children.
//! So a transform joins the matrix of its group if nothing is drawn before it, and else those of the
//! parts after it. One that has a name or moves becomes a part, which holds what follows it.

use std::hash::BuildHasher;
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::loss;
use super::model::{Content, MAX_LIGHTS, Model, Part, light_pose};
use super::morph::Changes;
use super::plain::Shapes;
use crate::edit::tidy;
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Flags, Node};
use crate::traverse::{Camera, Item, Light, Look, Observer, State, Visit, local_matrix};

/// From this depth on, transforms become no parts of their own.
const MAX_NESTING: usize = 200;
const MOVING: Flags = Flags::HAS_CLOCK.union(Flags::HAS_CONNECTION);

/// What lasts from one moment of an animation to the next.
#[derive(Default)]
pub struct Recording {
    pub model: Model,
    pub animated: bool,
    /// How many nodes the traversals have visited.
    pub visits: u64,
    /// The seconds after which each node that repeats by itself does so.
    pub periods: Vec<f64>,
    pub changes: Changes,
    shapes: Shapes,
    /// By the hash of its path, each shape as it first looked.
    first_looks: FxHashMap<u64, (Item, Option<Content>)>,
    moments: usize,
}

/// A part that is still taking children.
#[derive(Default)]
struct Frame {
    name: Option<Rc<str>>,
    slot: u64,
    matrix: Affine3A,
    /// From the matrix in force to the frame's own space.
    pending: Affine3A,
    /// The frame's own space, and the matrix in force, in the world.
    origin: Affine3A,
    world: Affine3A,
    parts: Vec<Part>,
    /// Whether it stands for a transform, not for a group.
    is_joint: bool,
    moves: bool,
    /// Whether it hangs from the root, because its parent's space is flat and does not contain it.
    is_absolute: bool,
}

/// A node that has been entered.
#[derive(Clone, Default)]
struct Entered {
    /// That of a shape, which has no frame to hold it.
    name: Option<Rc<str>>,
    slot: u64,
    path: u64,
    has_frame: bool,
}

pub struct Capture<'a> {
    recording: &'a mut Recording,
    time: f64,
    frames: Vec<Frame>,
    entered: Vec<Entered>,
    absolute: Vec<Part>,
    cameras: Vec<(Option<Rc<str>>, Camera)>,
    lights: Vec<Light>,
    /// Whether the traversal has run to its end, which one past a limit does not.
    pub is_whole: bool,
}

/// Whether two matrices differ by no more than the noise of arithmetic.
pub fn is_near(a: &Affine3A, b: &Affine3A) -> bool {
    let size =
        |matrix: &Affine3A| (matrix.x_axis.abs() + matrix.y_axis.abs() + matrix.z_axis.abs()).max_element();
    let reach = size(a).max(a.translation.abs().max_element());
    a.matrix3.abs_diff_eq(b.matrix3, size(a) * 1e-5) && a.translation.abs_diff_eq(b.translation, reach * 2e-6)
}

/// The matrix that leads from the space `to` to the space `from`, unless that one is flat.
fn relative(from: &Affine3A, to: &Affine3A) -> Option<Affine3A> {
    let local = (from.as_daffine3().inverse() * to.as_daffine3()).as_affine3a();
    is_near(to, &(*from * local)).then_some(local)
}

fn period(node: &Node) -> Option<f64> {
    let seconds = match node.kind {
        Kind::Rotor | Kind::Pendulum | Kind::Shuttle | Kind::Blinker if node.bool(Field::on) => {
            1.0 / f64::from(node.float(Field::speed)).abs()
        }
        _ => node.float(node.field_named("cycleInterval")?).into(),
    };
    (seconds.is_finite() && seconds > 0.0).then_some(seconds)
}

impl<'a> Capture<'a> {
    pub fn new(recording: &'a mut Recording, time: f64) -> Self {
        let (absolute, cameras, lights) = Default::default();
        let (frames, entered) = (vec![Frame::default()], vec![Entered::default()]);
        Self { recording, time, frames, entered, absolute, cameras, lights, is_whole: false }
    }

    /// The parts at the root. Only the first moment adds cameras and lights to the model.
    pub fn finish(mut self) -> Vec<Part> {
        self.close_joints();
        let Frame { matrix, parts, .. } = std::mem::take(self.top());
        let model = &mut self.recording.model;
        if self.recording.moments == 0 {
            model.cameras = self.cameras.iter().map(|(_, camera)| *camera).collect();
            model.lights = self.lights.clone();
        }
        self.recording.moments += 1;
        let cameras = self.cameras.into_iter().zip(0..model.cameras.len()).map(|((name, camera), index)| {
            let pose = Affine3A::from_rotation_translation(camera.orientation, camera.position);
            Part::new(name, pose, Content::Camera(index))
        });
        let lights = self.lights.iter().zip(0..model.lights.len());
        let lights = lights.map(|(light, index)| Part::new(None, light_pose(light), Content::Light(index)));
        let fixtures =
            cameras.chain(lights).map(|part| Part { slot: FxBuildHasher.hash_one(part.content), ..part });
        let parts = parts.into_iter().map(|part| Part { matrix: matrix * part.matrix, ..part });
        fixtures.chain(parts).chain(self.absolute).filter(|part| part.matrix.is_finite()).collect()
    }

    fn top(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    fn attach(&mut self, mut part: Part) {
        let frame = self.top();
        part.matrix = frame.pending * part.matrix;
        frame.parts.extend(part.matrix.is_finite().then_some(part));
    }

    /// Ends the innermost frame, and gives the matrix that its inside has come to.
    fn close(&mut self) -> Affine3A {
        let Some(Frame { name, slot, matrix, pending, parts, moves, is_absolute, .. }) = self.frames.pop()
        else {
            return Affine3A::IDENTITY;
        };
        let part = match &parts[..] {
            [] => return matrix * pending,
            [only] if !moves && (name.is_none() || only.name.is_none()) => {
                Part::new(name.or_else(|| only.name.clone()), matrix * only.matrix, only.content)
            }
            _ => Part::new(name, matrix, self.recording.model.group(&parts)),
        };
        let part = Part { slot, ..part };
        if is_absolute {
            self.absolute.push(part)
        } else {
            self.attach(part)
        }
        matrix * pending
    }

    fn close_joints(&mut self) -> Affine3A {
        let mut inside = Affine3A::IDENTITY;
        while self.top().is_joint {
            inside = self.close() * inside;
        }
        inside
    }

    /// Follows a change of the matrix in force to `world`, which `local` is expected to explain.
    fn transform(&mut self, local: Affine3A, world: Affine3A, joint: Option<(&Node, u64)>) {
        let has_room = self.frames.len() < MAX_NESTING;
        let frame = self.top();
        if !is_near(&world, &(frame.world * local)) {
            return self.jump(world);
        }
        if let Some((node, slot)) = joint.filter(|_| has_room) {
            let (name, moves) = (node.name.clone(), node.flags.intersects(MOVING));
            let joint = Frame { name, slot, matrix: local, origin: world, world, moves, ..Frame::default() };
            return self.frames.push(Frame { is_joint: true, ..joint });
        }
        if frame.parts.is_empty() && !frame.is_joint {
            (frame.matrix, frame.pending, frame.origin) =
                (frame.matrix * frame.pending * local, Affine3A::IDENTITY, world);
        } else {
            frame.pending *= local;
        }
        frame.world = world;
    }

    /// Follows a change that no transform explains, as a ResetTransform or an Array's next copy is.
    fn jump(&mut self, world: Affine3A) {
        self.close_joints();
        let path = self.entered.last().map_or(0, |entered| entered.path);
        let frame = self.top();
        match relative(&frame.origin, &world) {
            Some(pending) => (frame.pending, frame.world) = (pending, world),
            None => {
                let joint = Frame { slot: path, matrix: world, origin: world, world, ..Frame::default() };
                self.frames.push(Frame { is_joint: true, is_absolute: true, ..joint });
            }
        }
    }

    /// One bit for each light that reaches a look.
    fn lights_of(&mut self, look: &Look) -> u32 {
        let mut bits = 0;
        for light in &look.lights {
            let index = self.lights.iter().position(|known| known == light).unwrap_or(self.lights.len());
            if index == MAX_LIGHTS {
                self.recording.model.losses.insert(loss::MORE_LIGHTS);
                continue;
            }
            self.lights.extend((index == self.lights.len()).then_some(light));
            bits |= 1 << index;
        }
        bits
    }

    fn content(&mut self, item: &Item, path: u64) -> Option<Content> {
        let lights = self.lights_of(&item.look);
        let Recording { model, shapes, first_looks, animated, changes, moments, .. } = &mut *self.recording;
        if !*animated {
            return shapes.content(item, lights, model);
        }
        let (first, content) =
            first_looks.entry(path).or_insert_with(|| (item.clone(), shapes.content(item, lights, model)));
        let same_mesh = Rc::ptr_eq(&first.mesh, &item.mesh) || first.mesh == item.mesh;
        let same_texture = Rc::ptr_eq(&first.look, &item.look) || first.look.texture == item.look.texture;
        if let (false, Some(Content::Shape { geometry, .. })) = (same_mesh, *content) {
            changes.record(geometry, &first.mesh, *moments, &item.mesh);
        }
        if !(same_texture && first.material == item.material) {
            model.losses.insert(loss::CHANGING_LOOKS);
        }
        *content
    }
}

impl Observer for Capture<'_> {
    fn enter(&mut self, visit: &Visit, state: &State) -> bool {
        let (node, world) = (visit.node, state.matrix);
        let outer = self.entered.last().cloned().unwrap_or_default();
        let step = (visit.field.map(|field| visit.parent.field_name(field)), visit.index, visit.copy);
        let slot = FxBuildHasher.hash_one((step, if outer.has_frame { 0 } else { outer.slot }));
        let category = node.kind.spec().category;
        let has_frame = matches!(category, Category::Grouping | Category::Kit | Category::Other);
        let name = (category == Category::Shape).then(|| outer.name.or_else(|| node.name.clone())).flatten();
        self.entered.push(Entered {
            name,
            slot,
            path: FxBuildHasher.hash_one((outer.path, step)),
            has_frame,
        });
        self.recording.visits += 1;
        if self.recording.animated && self.recording.moments == 0 {
            self.recording.periods.extend(period(node));
        }
        // Some groups apply a matrix of their own to their children.
        if self.top().world != world {
            self.transform(local_matrix(visit.parent, self.time), world, None);
        }
        if has_frame {
            let (name, moves) = (node.name.clone(), node.flags.intersects(MOVING));
            self.frames.push(Frame { name, slot, origin: world, world, moves, ..Frame::default() });
        } else if category == Category::Camera {
            self.cameras.extend(Camera::of_node(node, &world).map(|camera| (node.name.clone(), camera)));
        }
        true
    }

    fn leave(&mut self, visit: &Visit, state: &State) -> bool {
        let (node, world) = (visit.node, state.matrix);
        let Entered { slot, has_frame, .. } = self.entered.last().cloned().unwrap_or_default();
        let moves = node.flags.intersects(MOVING);
        // Another slot than that of the part which the group itself has become.
        let joint = (node, slot.rotate_left(1));
        if has_frame {
            let joints = self.close_joints();
            let leaked = self.close() * joints;
            if self.top().world != world || moves && matches!(node.kind, Kind::Group | Kind::Switch) {
                self.transform(leaked, world, moves.then_some(joint));
            }
        } else if node.kind.spec().category == Category::Transformation {
            self.transform(
                local_matrix(node, self.time),
                world,
                (moves || node.name.is_some()).then_some(joint),
            );
        }
        self.entered.pop();
        true
    }

    fn end(&mut self, _: u32, _: &State) {
        self.is_whole = true;
    }

    fn drew(&mut self, item: &Item) {
        let Some(entered) = self.entered.last_mut() else { return };
        let Entered { name, slot, path, .. } = entered.clone();
        // A node may draw more than once.
        (entered.slot, entered.path) = (slot.wrapping_add(1), path.wrapping_add(1));
        let Some(content) = self.content(item, path) else { return };
        // The basic shapes are meshes of one size, scaled along their own axes.
        let (drawn, world) = (Affine3A::from(item.matrix), self.top().world);
        let scale = Vec3::from([0, 1, 2].map(|axis| {
            let (scaled, plain) = (drawn.matrix3.col(axis).as_dvec3(), world.matrix3.col(axis).as_dvec3());
            let ratio = (scaled.dot(plain) / plain.length_squared()) as f32;
            if scaled == plain || !ratio.is_finite() { 1.0 } else { tidy([ratio])[0] }
        }));
        let mut matrix = Affine3A::from_scale(scale);
        if !is_near(&drawn, &(world * matrix)) {
            self.jump(drawn);
            matrix = Affine3A::IDENTITY;
        }
        self.attach(Part { slot, ..Part::new(name, matrix, content) });
    }
}
