//! What a scene draws, as a list of parts in world space.

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::gauge::Budget;
use super::moments::Moments;
use crate::document::Document;
use crate::geometry::{Aabb, Mesh, Topology};
use crate::schema::{Field, Kind};
use crate::syntax::Node;
use crate::traverse::{Item, Look, Material, Observer, Options, Slot, State, Traversal, Visit, parts_of};

/// The most shapes that a scene may draw and still be checked.
pub const MAX_PARTS: usize = 20_000;
const JOINTS: usize = 6;
const MAX_VISITS: usize = 500_000;
/// Beyond this, the square of an area is no longer a number.
const FARTHEST: f32 = 1e9;
/// A billboard is measured in pixels, and each counts as this much of the world.
const PIXEL: f32 = 0.01;

/// A primitive that stands for its exact shape, wherever its facets fall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    Sphere,
    /// Both with their `parts`.
    Cone(i32),
    Cylinder(i32),
}

#[derive(Clone)]
pub struct Part {
    pub ordinal: u32,
    pub kind: Kind,
    /// The nearest `DEF` name on its path.
    pub name: Option<Rc<str>>,
    /// Whether the node of that name draws nothing else.
    pub is_all_of_name: bool,
    pub mesh: Rc<Mesh>,
    /// The vertices that the mesh uses.
    points: Rc<[Vec3]>,
    pub matrix: Affine3A,
    pub material: Material,
    pub look: Rc<Look>,
    pub round: Option<Round>,
    /// Tight.
    pub bounds: Aabb,
    /// How far it is from the farthest pivot on its path: what a rounded angle is multiplied by.
    pub lever: f32,
    /// The last pivots on its path, the outermost first.
    pub joints: [Vec3; JOINTS],
    moments: OnceCell<Box<Moments>>,
}

impl Part {
    /// Along its own axes, in world units.
    pub fn extents(&self) -> Vec3A {
        let axes = self.matrix.matrix3;
        Vec3A::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()) * self.mesh.bounds.size()
    }

    pub fn size(&self) -> f32 {
        self.extents().element_sum() / 3.0
    }

    pub fn moments(&self, budget: &Budget) -> &Moments {
        self.moments.get_or_init(|| {
            budget.spend(self.mesh.indices.len() * 2);
            Box::new(Moments::of(self))
        })
    }

    /// Whether it lies where lengths can be worked out. One that does not matches nothing.
    pub fn is_sound(&self) -> bool {
        self.matrix.is_finite()
            && self.bounds.min.abs().max(self.bounds.max.abs()).cmplt(Vec3A::splat(FARTHEST)).all()
    }

    #[must_use]
    pub fn moved(&self, motion: Affine3A, budget: &Budget) -> Self {
        let matrix = motion * self.matrix;
        budget.spend(self.points.len());
        let bounds = Aabb::of(self.points.iter().map(|&point| matrix.transform_point3(point)));
        Self { matrix, bounds, moments: OnceCell::new(), ..self.clone() }
    }

    /// The vertices of each triangle. A line or a point repeats its last.
    pub fn facets(&self) -> impl Iterator<Item = [u32; 3]> {
        let count = self.mesh.topology.corners();
        let facets = self.mesh.indices.chunks_exact(count);
        facets.map(move |indices| std::array::from_fn(|corner| indices[corner.min(count - 1)]))
    }

    pub fn corners(&self, facet: [u32; 3]) -> [Vec3A; 3] {
        facet.map(|index| self.matrix.transform_point3a(self.mesh.positions[index as usize].into()))
    }
}

/// One use of a node that draws something.
pub struct Usage {
    /// The same for all uses of one node, of one file, or of the children of one Array.
    pub source: u64,
    pub kind: Kind,
    pub name: Option<Rc<str>>,
    pub ordinals: Range<u32>,
}

#[derive(Default)]
pub struct Drawn {
    /// By rising ordinal.
    pub parts: Vec<Part>,
    pub usages: Vec<Usage>,
}

impl Drawn {
    /// At the document's time, and whoever looks at it. `None` for a scene that is too large.
    pub fn of(document: &mut Document, budget: &Budget) -> Option<Self> {
        let (drawn, frames, points, pose) = Default::default();
        let mut recorder = Recorder { drawn, frames, points, pose, visits: 0, budget, is_whole: false };
        document.traverse(|traversal, cache| {
            let options = Options { viewer: None, ..traversal.options };
            Traversal { options, ..*traversal }.observe(cache, &mut recorder);
        })?;
        recorder.is_whole.then_some(recorder.drawn)
    }

    pub fn bounds(&self) -> Aabb {
        self.parts.iter().filter(|part| part.is_sound()).fold(Aabb::EMPTY, |all, part| all.union(part.bounds))
    }

    /// The indices of the parts that have these ordinals.
    pub fn among(&self, ordinals: &Range<u32>) -> Range<usize> {
        let before = |ordinal| self.parts.partition_point(|part| part.ordinal < ordinal);
        before(ordinals.start)..before(ordinals.end)
    }
}

#[derive(Clone, Copy, Default)]
struct Pose {
    matrix: Affine3A,
    /// Around the points about which the axes have been turned so far.
    pivots: Aabb,
    joints: [Vec3; JOINTS],
}

impl Pose {
    fn turn_about(&mut self, pivot: Vec3) {
        self.pivots = self.pivots.with(pivot.into());
        self.joints.rotate_left(1);
        self.joints[JOINTS - 1] = pivot;
    }
}

/// A node that the traversal is in.
struct Frame {
    pose: Pose,
    name: Option<Rc<str>>,
    first: u32,
    /// The copy that an Array or a MultipleCopy is at, and the index of its usage.
    copy: Option<(u32, usize)>,
}

struct Recorder<'a> {
    drawn: Drawn,
    frames: Vec<Frame>,
    points: FxHashMap<*const Mesh, Rc<[Vec3]>>,
    pose: Pose,
    visits: usize,
    budget: &'a Budget,
    is_whole: bool,
}

impl Observer for Recorder<'_> {
    fn enter(&mut self, visit: &Visit, state: &State) -> bool {
        let directions = |axes: Mat3A| {
            Mat3A::from_cols(axes.x_axis.normalize_or_zero(), axes.y_axis.normalize_or_zero(), Vec3A::Z)
        };
        if !directions(state.matrix.matrix3).abs_diff_eq(directions(self.pose.matrix.matrix3), 1e-5) {
            self.pose.turn_about(state.matrix.translation.into());
        }
        self.pose.matrix = state.matrix;
        let name = visit.node.name.clone().or_else(|| self.frames.last()?.name.clone());
        self.frames.push(Frame { pose: self.pose, name, first: visit.ordinal, copy: None });
        if visit.node.has(Field::center) && visit.node.has(Field::rotation) {
            let center = visit.node.vec3(Field::translation) + visit.node.vec3(Field::center);
            self.pose.turn_about(state.matrix.transform_point3(center));
        }
        self.visits += 1;
        self.visits <= MAX_VISITS && self.budget.spend(20)
    }

    fn shape(&mut self, node: &Node, state: &State, item: &Item, ordinal: u32) {
        let mesh = &item.mesh;
        let is_invisible = item.material.diffuse[3] == 0 && mesh.colors.is_empty();
        if is_invisible || mesh.indices.is_empty() {
            return;
        }
        let points = self.points.entry(Rc::as_ptr(mesh)).or_insert_with(|| {
            self.budget.spend(mesh.indices.len() + mesh.positions.len());
            let mut seen = vec![false; mesh.positions.len()];
            let used =
                mesh.indices.iter().filter(|&&index| !std::mem::replace(&mut seen[index as usize], true));
            used.map(|&index| mesh.positions[index as usize]).collect()
        });
        let mut matrix = Affine3A::from(item.matrix);
        if item.look.billboard {
            matrix.matrix3 = Mat3A::IDENTITY * PIXEL;
        }
        let is_smooth = state.float(Slot::Complexity) >= 0.5
            && mesh.topology == Topology::Triangles
            && mesh.surface.is_none();
        let round = match node.kind {
            Kind::Sphere | Kind::VRMLSphere => Some(Round::Sphere),
            Kind::Cone | Kind::VRMLCone => Some(Round::Cone(parts_of(node) & 3)),
            Kind::Cylinder | Kind::VRMLCylinder => Some(Round::Cylinder(parts_of(node) & 7)),
            _ => None,
        };
        let part = Part {
            ordinal,
            kind: node.kind,
            name: self.frames.last().and_then(|frame| frame.name.clone()),
            mesh: mesh.clone(),
            points: points.clone(),
            matrix,
            material: item.material,
            look: item.look.clone(),
            round: round.filter(|_| is_smooth),
            bounds: Aabb::EMPTY,
            lever: 0.0,
            joints: self.pose.joints,
            is_all_of_name: false,
            moments: OnceCell::new(),
        };
        let mut part = part.moved(Affine3A::IDENTITY, self.budget);
        let (Aabb { min, max }, center) = (self.pose.pivots, part.bounds.center());
        if !self.pose.pivots.is_empty() {
            part.lever = (center - min).abs().max((center - max).abs()).length();
        }
        self.budget.spend(100);
        self.drawn.parts.push(part);
    }

    fn leave(&mut self, visit: &Visit, state: &State) -> bool {
        let Some(frame) = self.frames.pop() else { return false };
        if state.matrix == frame.pose.matrix {
            self.pose = frame.pose;
        }
        let (node, ordinals, usages) = (visit.node, frame.first..visit.ordinal, &mut self.drawn.usages);
        if !ordinals.is_empty() {
            if let Some(part) =
                self.drawn.parts.last_mut().filter(|part| ordinals == (part.ordinal..part.ordinal + 1))
            {
                part.is_all_of_name |= node.name.is_some();
            }
            let source = match (node.kind, node.included()) {
                (Kind::Instance, _) => FxBuildHasher.hash_one(node.type_name()),
                (Kind::File | Kind::WWWInline | Kind::VRMLInline, Some(file)) => FxBuildHasher.hash_one(file),
                _ => node.id,
            };
            usages.push(Usage {
                source,
                kind: node.kind,
                name: node.name.clone(),
                ordinals: ordinals.clone(),
            });
            let kind = visit.parent.kind;
            if let (Kind::Array | Kind::MultipleCopy, Some(parent)) = (kind, self.frames.last_mut()) {
                match parent.copy {
                    Some((copy, index)) if copy == visit.copy => usages[index].ordinals.end = ordinals.end,
                    _ => {
                        parent.copy = Some((visit.copy, usages.len()));
                        usages.push(Usage { source: !visit.parent.id, kind, name: None, ordinals });
                    }
                }
            }
        }
        self.drawn.parts.len() <= MAX_PARTS
    }

    fn end(&mut self, _: u32, _: &State) {
        self.is_whole = true;
    }
}
