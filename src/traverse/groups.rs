//! The nodes that hold others: which of them each visits, and what state it lets out.

use glam::{Affine3A, Vec2, Vec3};

use super::budget::refusal;
use super::state::Slot;
use super::transforms::Step;
use super::walker::{Flow, Halt, Walker};
use super::{Camera, MAX_INSTANCES, local_matrix, transforms};
use crate::geometry::Aabb;
use crate::scene::blinker_child;
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Flags, Node};

const SWITCH_INHERIT: i32 = -2;
const SWITCH_ALL: i32 = -3;

/// The parts of kits that only hold other parts, which the file writes as fields of their own too.
const KIT_SCAFFOLDING: [Field; 5] = [
    Field::topSeparator,
    Field::transformGroup,
    Field::iconSeparator,
    Field::shapeSeparator,
    Field::geomSeparator,
];

/// Whether a node leaves the state as it found it.
#[inline]
pub fn keeps_state_in(node: &Node) -> bool {
    let spec = node.kind.spec();
    spec.category == Category::Shape
        || matches!(spec.behaviour, Kind::Separator | Kind::Annotation | Kind::WWWInline)
        || (spec.vrml && super::vrml::keeps_state_in(node))
}

impl<'a> Walker<'a> {
    #[inline]
    pub fn group(&mut self, node: &'a Node) -> Flow {
        match node.kind.spec().behaviour {
            Kind::Separator => self.separated(|walker| walker.children(node, 0)),
            Kind::Root | Kind::Group | Kind::File => self.children(node, 0),
            _ => self.unusual_group(node),
        }
    }

    #[inline(never)]
    fn unusual_group(&mut self, node: &'a Node) -> Flow {
        match node.kind.spec().behaviour {
            Kind::Switch => self.switch(
                node,
                if node.is_ignored(Field::whichChild) { -1 } else { node.int(Field::whichChild) },
            ),
            Kind::Blinker => self.switch(node, blinker_child(node, self.moment.time)),
            Kind::TransformSeparator => {
                let pose = (self.state.matrix, self.state.joint);
                self.children(node, 0)?;
                (self.state.matrix, self.state.joint) = pose;
                Ok(())
            }
            Kind::Annotation => self.separated(|walker| {
                walker.state.set_number(Slot::OnTop, node, 1);
                walker.children(node, 0)
            }),
            Kind::WWWInline if node.is_link() => self.separated(|walker| walker.children(node, 0)),
            Kind::WWWInline => self.separated(|walker| walker.field(node, Field::alternateRep)),
            Kind::Array | Kind::MultipleCopy => self.copies(node),
            Kind::LOD | Kind::LevelOfDetail => {
                let level = if node.kind == Kind::LOD {
                    self.level_by_distance(node)
                } else {
                    self.level_by_area(node)?
                };
                let level = level.min(node.children.len().saturating_sub(1));
                self.each_child(node, level..level + 1, 0)
            }
            Kind::PathSwitch if self.is_below(node) => self.children(node, 0),
            Kind::Path => self.field(node, Field::head),
            Kind::Unknown if node.has(Field::alternateRep) => self.field(node, Field::alternateRep),
            // With its fields described, the node is some program's own, and only that knows what it does.
            Kind::Unknown if !node.is_described() && !node.flags.contains(Flags::DESCRIBED) => {
                self.separated(|walker| walker.children(node, 0))
            }
            Kind::Dragger => self.separated(|walker| {
                walker.take_step(Step::Times(local_matrix(node, 0.0)));
                walker.shape(node)
            }),
            Kind::SceneKit | Kind::SeparatorKit | Kind::ShapeKit | Kind::WrapperKit => {
                self.separated(|walker| walker.kit(node))
            }
            _ if node.kind.spec().category == Category::Kit => {
                let pose = (self.state.matrix, self.state.joint);
                self.kit(node)?;
                if matches!(node.kind, Kind::CameraKit | Kind::LightKit) {
                    (self.state.matrix, self.state.joint) = pose;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn switch(&mut self, node: &'a Node, mut which: i32) -> Flow {
        if which == SWITCH_INHERIT {
            which = self.state.number(Slot::Switch).unwrap_or(-1);
            which = if which >= 0 { which % node.children.len().max(1) as i32 } else { which };
        } else {
            self.state.set_number(Slot::Switch, node, which);
        }
        match usize::try_from(which) {
            Ok(index) => self.each_child(node, index..index + 1, 0),
            Err(_) if which == SWITCH_ALL => self.children(node, 0),
            Err(_) => Ok(()),
        }
    }

    /// The parts, in the order of the kit's catalogue. The child kits come last, and inherit all but
    /// what concerns the kit's own geometry alone.
    fn kit(&mut self, node: &'a Node) -> Flow {
        let mut own = None;
        self.spend(node, node.kind.spec().fields.len())?;
        for part in node.kind.spec().fields.iter().map(|spec| spec.field) {
            if matches!(part, Field::localTransform | Field::icon) {
                own = Some(self.state.save());
            }
            match part {
                Field::shape if !node.has(part) => self.shape(self.default_shape)?,
                _ if part == Field::childList || KIT_SCAFFOLDING.contains(&part) => {}
                _ => self.field(node, part)?,
            }
        }
        if let Some(saved) = own {
            self.state.restore(&saved);
        }
        self.field(node, Field::childList)
    }

    fn copies(&mut self, node: &'a Node) -> Flow {
        let counts = [Field::numElements1, Field::numElements2, Field::numElements3]
            .map(|field| node.int(field).max(0) as u64);
        let steps =
            [Field::separation1, Field::separation2, Field::separation3].map(|field| node.vec3(field));
        let matrices = node.list::<[f32; 16]>(Field::matrix);
        let total = if node.kind == Kind::Array {
            counts.into_iter().fold(1, u64::saturating_mul)
        } else {
            matrices.len() as u64
        };
        if total > u64::from(MAX_INSTANCES) {
            let message = format!(
                "this makes {total} copies, and the limit is {} million instances",
                MAX_INSTANCES / 1_000_000
            );
            return Err(refusal(node, message));
        }
        let origin = node.int(Field::origin) as f32 / 2.0;
        let shared = std::mem::replace(&mut self.shared, true);
        for copy in 0..if node.children.is_empty() { 0 } else { total } {
            self.spend(node, 1)?;
            let matrix =
                matrices.get(copy as usize).map(|&matrix| transforms::affine(matrix)).unwrap_or_else(|| {
                    let place =
                        [copy % counts[0], copy / counts[0] % counts[1], copy / counts[0] / counts[1]];
                    Affine3A::from_translation(
                        (0..3)
                            .map(|axis| {
                                steps[axis] * (place[axis] as f32 - origin * (counts[axis] - 1) as f32)
                            })
                            .sum(),
                    )
                });
            self.separated(|walker| {
                walker.state.set_number(Slot::Switch, node, copy as i32);
                walker.take_step(Step::Times(matrix));
                walker.children(node, copy as u32)
            })?;
        }
        self.shared = shared;
        Ok(())
    }

    /// The viewer, or else the file's camera as a picture of the command line's default size has it.
    pub fn viewer(&mut self) -> Option<(Camera, Vec2)> {
        self.view_dependent = true;
        self.options.viewer.or(self.camera.map(|camera| (camera, Vec2::new(800.0, 600.0))))
    }

    pub fn level_by_distance(&mut self, node: &Node) -> usize {
        let eye = self.viewer().map_or(Vec3::ZERO, |(camera, _)| camera.position);
        let distance = self.state.matrix.transform_point3(node.vec3(Field::center)).distance(eye);
        self.work += 2 + node.children.len() as u64 / 8;
        node.floats(Field::range)
            .iter()
            .take(node.children.len())
            .take_while(|&&range| distance >= range)
            .count()
    }

    fn level_by_area(&mut self, node: &'a Node) -> Result<usize, Box<Halt>> {
        let complexity = self.state.float(Slot::Complexity);
        if complexity <= 0.0 || self.state.choice(Slot::ComplexityType) == "BOUNDING_BOX" {
            return Ok(usize::MAX);
        }
        let Some((camera, size)) = self.viewer().filter(|_| complexity < 1.0 && !self.measuring) else {
            return Ok(0);
        };
        let bounds = self.measure(|walker| walker.children(node, 0))?;
        let on_screen = bounds.corners().map(|corner| {
            camera.project(self.state.matrix.transform_point3a(corner).into(), size.x / size.y)
        });
        if bounds.is_empty() || on_screen.contains(&None) {
            return Ok(0);
        }
        let extent =
            Aabb::of(on_screen.into_iter().flatten().map(|point| (point * size / 2.0).extend(0.0))).size();
        let area = extent.x * extent.y * (complexity + 0.5);
        Ok(node
            .floats(Field::screenArea)
            .iter()
            .take(node.children.len())
            .take_while(|&&least| area <= least)
            .count())
    }

    /// Whether the nodes around a PathSwitch end as its path does.
    fn is_below(&self, node: &Node) -> bool {
        let Some(path) = node.node(Field::path) else { return false };
        let head = path.node(Field::head).map(|head| &**head);
        let mut indices = path.ints(Field::index).iter();
        let chain: Vec<&Node> =
            std::iter::successors(head, |at| Some(at.children.get(*indices.next()? as usize)?.node.target()))
                .collect();
        let around = self.ancestors.iter().rev().skip(1);
        chain.len() <= around.len() && chain.iter().rev().zip(around).all(|(a, b)| a.id == b.id)
    }

    /// The matrix that fits the box from -1 to 1 around what an ancestor draws after this node's branch.
    pub fn surround(&mut self, node: &Node) -> Result<Affine3A, Box<Halt>> {
        let up = |field| {
            self.ancestors.len().checked_sub(usize::try_from(node.int(field)).ok().filter(|&up| up > 0)?)
        };
        let Some(container) = up(Field::numNodesUpToContainer).filter(|_| !self.measuring) else {
            return Ok(Affine3A::IDENTITY);
        };
        let reset = up(Field::numNodesUpToReset).filter(|&reset| reset > container);
        let (group, branch) = (self.ancestors[container], reset.map(|_| self.ancestors[container + 1].id));
        let first = group
            .children
            .iter()
            .position(|child| Some(child.node.target().id) == branch)
            .map_or(0, |index| index + 1);
        let bounds = self.measure(|walker| walker.each_child(group, first..group.children.len(), 0))?;
        let half = (bounds.size() / 2.0).max(glam::Vec3A::splat(bounds.size().max_element() * 0.025));
        Ok(match bounds.is_empty() {
            true => Affine3A::IDENTITY,
            false => Affine3A::from_translation(bounds.center().into()) * Affine3A::from_scale(half.into()),
        })
    }
}
