//! A moving scene's next frame, without its next traversal.
//!
//! Where only Rotors, Pendulums and Shuttles follow the clock, time changes matrices and nothing else. The
//! traversal notes each matrix product that it makes below such a node, and what it draws there. A later
//! frame makes the same products in the same order, so it equals a traversal to the last bit.

use std::rc::Rc;

use glam::{Affine3, Affine3A, Vec3};

use super::shapes::{scale_of, scaled};
use super::transforms::Step;
use super::walker::Walker;
use super::{Camera, Fragment, Item};
use crate::schema::Kind;
use crate::syntax::{Flags, Node};

/// The most joints and parts that are noted. A larger scene is traversed for each frame.
const MAX_NOTED: usize = 1 << 20;

/// The number of a joint, from 1. With [`STILL`], the matrix is the same at all times.
pub(super) type JointNumber = u32;
pub(super) const STILL: JointNumber = 0;

enum Joint {
    Fixed(Affine3),
    After(JointNumber, Step),
}

enum Part {
    /// With the scale that a primitive adds to its matrix.
    Item(Item, Option<Vec3>),
    /// With whether it is copied into the root.
    Fragment(Rc<Fragment>, bool),
}

#[derive(Default)]
pub(super) struct Rig {
    joints: Vec<Joint>,
    parts: Vec<(JointNumber, Part)>,
    /// As the traversal met it, before it is focused on the scene.
    pub camera: Option<Camera>,
    /// How many items the root has.
    pub items: usize,
}

impl Rig {
    /// The root fragment.
    pub fn at(&self, time: f64) -> Fragment {
        let mut matrices = Vec::with_capacity(self.joints.len() + 1);
        matrices.push(Affine3A::IDENTITY);
        for joint in &self.joints {
            matrices.push(match joint {
                Joint::Fixed(matrix) => (*matrix).into(),
                Joint::After(parent, step) => step.after(matrices[*parent as usize], time),
            });
        }
        let mut root = Fragment { items: Vec::with_capacity(self.items), ..Fragment::default() };
        for (joint, part) in &self.parts {
            let matrix = matrices[*joint as usize];
            match part {
                Part::Item(item, scale) => root.add(Item { matrix: scaled(matrix, *scale), ..item.clone() }),
                Part::Fragment(inner, is_copied) => root.place(inner, matrix, *is_copied),
            }
        }
        root
    }

    fn add(&mut self, joint: Joint) -> JointNumber {
        self.joints.push(joint);
        self.joints.len() as JointNumber
    }
}

impl Walker<'_> {
    /// Multiplies the state's matrix.
    #[inline]
    pub fn take_step(&mut self, step: Step) {
        if self.rig.is_some() {
            self.note_step(step);
        }
        self.state.matrix = step.after(self.state.matrix, self.moment.time);
    }

    /// Gives up the rig at a node that makes more than matrices depend on the time.
    #[inline(never)]
    pub fn check_rig(&mut self, node: &Node, written: &Rc<Node>) {
        let is_carried = node.flags.contains(Flags::HAS_ANCHOR) && self.state.joint != STILL;
        let moves_inside = node.flags.contains(Flags::HAS_CLOCK) && self.has_own_fragment(node, written);
        if is_carried || moves_inside || node.kind.spec().behaviour == Kind::Blinker {
            self.rig = None;
        }
    }

    #[inline(never)]
    fn note_step(&mut self, step: Step) {
        if !matches!(step, Step::Move(_)) && self.state.joint == STILL {
            return;
        }
        match self.joint() {
            Some((rig, parent)) => self.state.joint = rig.add(Joint::After(parent, step)),
            None => self.rig = None,
        }
    }

    #[inline(never)]
    pub fn note_item(&mut self, node: &Node, item: &Item) {
        if let Some((rig, joint)) = self.joint() {
            rig.parts.push((joint, Part::Item(item.clone(), scale_of(node))));
        }
    }

    #[inline(never)]
    pub fn note_fragment(&mut self, inner: &Rc<Fragment>, is_copied: bool) {
        if let Some((rig, joint)) = self.joint() {
            rig.parts.push((joint, Part::Fragment(inner.clone(), is_copied)));
        }
    }

    /// The joint that stands for the state's matrix, unless a fragment other than the root is being built.
    fn joint(&mut self) -> Option<(&mut Rig, JointNumber)> {
        self.rig.take_if(|rig| rig.joints.len() + rig.parts.len() >= MAX_NOTED);
        let rig = self.rig.as_mut().filter(|_| self.outer.is_empty())?;
        let joint = match self.state.joint {
            STILL => rig.add(Joint::Fixed(self.state.matrix.into())),
            joint => joint,
        };
        Some((rig, joint))
    }
}
