//! The two ways to read one chain of matrices.

use std::ops::Range;
use std::rc::Rc;

use glam::Affine3A;

use super::chain::Chain;
use super::motion::{self, Motion};
use crate::overlay::Overlay;
use crate::traverse::Fragment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// From the object outwards. Each motion is multiplied on the outside, and uses the world's axes.
    CommandPost,
    /// From the world inwards. Each motion is multiplied on the inside, and uses the object's own axes.
    Turtle,
}

impl Reading {
    /// When a motion has its turn, counted from 0, given its index among `count`.
    pub fn turn_of(self, index: usize, count: usize) -> usize {
        match self {
            Self::CommandPost => count.saturating_sub(index + 1),
            Self::Turtle => index,
        }
    }

    /// The chain's motions as far as they have been made. `progress` counts motions, from 0.
    fn so_far(self, chain: &Chain, progress: f32) -> impl Iterator<Item = Motion> {
        let count = chain.motions().count();
        let amount = move |index| (progress - self.turn_of(index, count) as f32).clamp(0.0, 1.0);
        chain.motions().enumerate().map(move |(index, motion)| motion.partly(amount(index)))
    }

    /// Where the object stands.
    pub fn pose(self, chain: &Chain, progress: f32) -> Affine3A {
        motion::product(self.so_far(chain, progress))
    }

    /// The whole scene with the chain's transforms only partly made, so that each one takes along all
    /// that it moves in the real scene. `object` is [`Chain::object`].
    pub fn assembly(
        self,
        chain: &Chain,
        progress: f32,
        root: &Rc<Fragment>,
        object: &Rc<Fragment>,
    ) -> Rc<Fragment> {
        let (mut scene, mut outer, mut after) = (Overlay::default(), 0..root.instances, Vec::new());
        let (mut motions, mut pose, mut shift) =
            (self.so_far(chain, progress), Affine3A::IDENTITY, Affine3A::IDENTITY);
        let place = |scene: &mut Overlay, ordinals: Range<u32>, shift: Affine3A| {
            if !ordinals.is_empty() && shift.is_finite() {
                scene.place(root.part(&ordinals), shift);
            }
        };
        // What each factor moves lies within what the one before it moves.
        let ranges = chain.factors.iter().map(|factor| (&factor.moves, factor.parts.len()));
        for (index, (inner, parts)) in ranges.chain([(&chain.ordinals, 0)]).enumerate() {
            place(&mut scene, outer.start..inner.start, shift);
            after.push((inner.end..outer.end, shift));
            pose *= motion::product(motions.by_ref().take(parts));
            (outer, shift) = (inner.clone(), pose * chain.undone(index + 1));
        }
        if object.instances > 0 && pose.is_finite() {
            scene.place(object.clone(), pose);
        }
        after.into_iter().rev().for_each(|(ordinals, shift)| place(&mut scene, ordinals, shift));
        scene.finish().unwrap_or_default()
    }
}
