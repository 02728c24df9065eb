//! The traversal itself: depth first, left to right, one behaviour for each type of node.

use std::ops::Range;
use std::rc::Rc;

use glam::Affine3A;

use super::fragments::{Draft, Subtree};
use super::rig::Rig;
use super::shapes::Context;
use super::state::{Slot, State};
use super::transforms::Step;
use super::{Cache, Camera, Fault, Item, Options, local_matrix, properties, transforms};
use crate::scene::{Moment, Motion};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Child, Flags, Node};

/// Recording a fault is worth this many visits of plain nodes.
const FAULT_WORK: u64 = 16;

/// Watches a traversal. The state that it sees is in world space.
pub trait Observer {
    /// Whether to pass over siblings whose result is cached, given their indices in their parent and
    /// the ordinals of their instances. Neither they nor anything below them is then reported.
    fn may_skip(&mut self, _parent: &Node, _indices: Range<usize>, _ordinals: Range<u32>) -> bool {
        false
    }

    /// Returns false to end the traversal.
    fn enter(&mut self, visit: &Visit, state: &State) -> bool;

    /// Comes for each shape that draws something, with the state that its mesh is made from.
    fn shape(&mut self, _node: &Node, _state: &State, _item: &Item, _ordinal: u32) {}

    /// Comes after the node's effect, and after a Separator has restored the state. Returns false to
    /// end the traversal.
    fn leave(&mut self, visit: &Visit, state: &State) -> bool;

    /// Comes last in a traversal that ran to its end, with the number of instances.
    fn end(&mut self, _instances: u32, _state: &State) {}

    /// Comes between `enter` and `leave` of a node that draws. The item is in world space.
    fn drew(&mut self, _item: &super::Item) {}
}

/// One node on one path.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub parent: &'a Node,
    /// `None` for one of the parent's children.
    pub field: Option<Field>,
    pub index: usize,
    /// Which copy, when the parent is an Array or a MultipleCopy.
    pub copy: u32,
    /// Seen through a `USE`, and with its connections' values.
    pub node: &'a Node,
    /// The number of instances that have been drawn so far.
    pub ordinal: u32,
}

/// Why a traversal ended early.
#[derive(Clone, Debug)]
pub(super) enum Halt {
    Stopped,
    Paused,
    Refused(Fault),
}

pub(super) type Flow = Result<(), Box<Halt>>;

pub(super) struct Walker<'a> {
    pub context: Context<'a>,
    pub moment: &'a Moment,
    pub options: &'a Options<'a>,
    pub cache: &'a mut Cache,
    pub observer: Option<&'a mut dyn Observer>,
    pub state: State<'a>,
    /// The fragment that is being built, and those around it.
    pub draft: Draft,
    pub outer: Vec<Draft>,
    /// What the next frames are made from, for as long as that can be.
    pub rig: Option<Rig>,
    pub ordinal: u32,
    /// The nodes that were visited, the nodes that the cache stood in for, and the items stored.
    pub steps: u64,
    pub skipped: u64,
    pub stored: usize,
    /// What counts against the budget, and when that is next looked at.
    pub work: u64,
    pub next_check: u64,
    /// The work that it took to get back to where the last attempt paused.
    pub redone: u64,
    /// How many different faults the draft had when they were last counted.
    pub faults_kept: usize,
    /// Stands for the time and for all that connections can read.
    pub instant: u64,
    /// Whether this is a side trip for the bounds of a subtree.
    pub measuring: bool,
    /// What a ShapeKit draws until it is given a shape.
    pub default_shape: &'a Node,
    pub camera: Option<Camera>,
    pub sky: Vec<glam::Vec4>,
    pub view_dependent: bool,
    /// Whether a `USE` or a repeating group leads here, so that the subtree may come again.
    pub shared: bool,
    /// The nodes around the current one. Kept only along branches with anchored nodes, which ask.
    pub ancestors: Vec<&'a Node>,
}

impl<'a> Walker<'a> {
    /// Visits one child, or one node in a field.
    #[inline]
    pub fn visit(
        &mut self,
        parent: &'a Node,
        field: Option<Field>,
        index: usize,
        copy: u32,
        written: &'a Rc<Node>,
    ) -> Flow {
        let node: &'a Node = self.moment.node(written.target());
        self.steps += 1;
        // Each reading of a field searches the node's entries, of which a text can repeat any number.
        self.spend(node, 1 + node.entries.len() / 8)?;
        let place = Visit { parent, field, index, copy, node, ordinal: self.ordinal };
        if self.rig.is_some() {
            self.check_rig(node, written);
        }
        if self.has_own_fragment(node, written) {
            return self.subtree(Subtree::Node(place, written));
        }
        self.observed(place)
    }

    #[inline]
    pub fn observed(&mut self, place: Visit<'a>) -> Flow {
        if self.observer.is_none() {
            return self.node(place.node);
        }
        let stopped = |go_on: bool| if go_on { Ok(()) } else { Err(Box::new(Halt::Stopped)) };
        stopped(self.observer.as_mut().is_none_or(|observer| observer.enter(&place, &self.state)))?;
        self.node(place.node)?;
        let place = Visit { ordinal: self.ordinal, ..place };
        stopped(self.observer.as_mut().is_none_or(|observer| observer.leave(&place, &self.state)))
    }

    #[inline]
    fn node(&mut self, node: &'a Node) -> Flow {
        let spec = node.kind.spec();
        match spec.category {
            _ if spec.inert && spec.category != Category::Grouping => {}
            _ if spec.vrml && !matches!(spec.category, Category::Light | Category::Camera) => {
                return self.vrml(node);
            }
            Category::Shape => return self.shape(node),
            Category::Grouping | Category::Kit | Category::Other => {
                let anchored = node.flags.contains(Flags::HAS_ANCHOR);
                self.ancestors.extend(anchored.then_some(node));
                self.group(node)?;
                self.ancestors.pop_if(|_| anchored);
            }
            _ => return self.change_state(node),
        }
        Ok(())
    }

    /// A browser's stack is small, so what does not recurse stays out of the frames that do.
    #[inline(never)]
    fn change_state(&mut self, node: &'a Node) -> Flow {
        match node.kind.spec().category {
            Category::Transformation => return self.transform(node),
            Category::Property => properties::apply(node, &mut self.state),
            Category::Light if node.bool(Field::on) => self.state.gather(Slot::Lights, node, false),
            Category::Camera => {
                self.camera = self.camera.or_else(|| Camera::of_node(node, &self.state.matrix))
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn transform(&mut self, node: &'a Node) -> Flow {
        match node.kind {
            Kind::Translation => self.take_step(Step::Shift(transforms::shift(node))),
            Kind::ResetTransform if node.int(Field::whatToReset) & 1 != 0 => {
                self.state.matrix = Affine3A::IDENTITY;
            }
            Kind::AntiSquish => {
                self.state.matrix = transforms::unsquished(self.state.matrix, node.choice(Field::sizing));
            }
            _ if matches!(node.kind.spec().behaviour, Kind::Rotor | Kind::Pendulum | Kind::Shuttle) => {
                self.take_step(Step::Move(Motion::of(node)));
            }
            _ => {
                let factor = self.factor(node)?;
                self.take_step(Step::Times(factor));
            }
        }
        Ok(())
    }

    #[inline]
    fn factor(&mut self, node: &'a Node) -> Result<Affine3A, Box<Halt>> {
        Ok(match node.kind {
            Kind::SurroundScale => self.surround(node)?,
            Kind::Units => {
                let ratio = transforms::metres(node.int(Field::units))
                    / transforms::metres(self.state.int(Slot::Units));
                self.state.set(Slot::Units, node, Field::units);
                Affine3A::from_scale(glam::Vec3::splat(ratio))
            }
            _ => local_matrix(node, self.moment.time),
        })
    }

    #[inline(never)]
    pub fn shape(&mut self, node: &'a Node) -> Flow {
        let own = node.node(Field::vertexProperty).map(|own| &**self.moment.node(own));
        let saved = own.filter(|own| own.kind == Kind::VertexProperty).map(|own| {
            let saved = self.state.save();
            properties::apply(own, &mut self.state);
            saved
        });
        let known = self.draft.faults.len();
        let item = self.cache.shapes.item(node, &self.state, &self.context, &mut self.draft.faults);
        self.work += FAULT_WORK * (self.draft.faults.len() - known) as u64;
        if let (Some(observer), Some(item)) = (&mut self.observer, &item) {
            observer.shape(node, &self.state, item, self.ordinal);
        }
        if let Some(saved) = saved {
            self.state.restore(&saved);
        }
        let Some(item) = item else {
            return if self.cache.shapes.is_spent { Err(self.too_many_corners(node)) } else { Ok(()) };
        };
        let large = item.mesh.indices.len() > 512;
        self.add_item(node, item)?;
        if large { self.maybe_pause() } else { Ok(()) }
    }

    /// Runs `inside`, and then puts the state back as a Separator does.
    #[inline]
    pub fn separated(&mut self, inside: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let saved = self.state.save();
        inside(self)?;
        self.state.restore(&saved);
        Ok(())
    }

    #[inline]
    pub fn each_child(&mut self, parent: &'a Node, indices: Range<usize>, copy: u32) -> Flow {
        let children: &'a [Child] = parent.children.get(indices.clone()).unwrap_or_default();
        children
            .iter()
            .zip(indices)
            .try_for_each(|(child, index)| self.visit(parent, None, index, copy, &child.node))
    }

    pub fn field(&mut self, parent: &'a Node, field: Field) -> Flow {
        parent
            .nodes(field)
            .iter()
            .enumerate()
            .try_for_each(|(index, part)| self.visit(parent, Some(field), index, 0, &part.node))
    }
}
