//! Builds the draw list, and reuses the fragments of subtrees that have not changed.
//!
//! A subtree gets a fragment of its own if it is large or shared, keeps its state in, and holds
//! nothing that depends on where in the world it stands. So do runs of such siblings in a wide group.
//! How a scene is cut into fragments depends on its text alone, never on the edits that led to it.

use std::ops::Range;
use std::rc::Rc;

use glam::Affine3A;

use super::budget::refusal;
use super::groups::keeps_state_in;
use super::rig::STILL;
use super::state::{Saved, mix};
use super::walker::{Flow, Halt, Visit, Walker};
use super::{Fault, Fragment, Item, MAX_INSTANCES};
use crate::geometry::Aabb;
use crate::schema::Kind;
use crate::syntax::{Flags, Node};

/// The number of nodes from which a subtree is worth a fragment.
const HEAVY: u32 = 48;
/// The number of children from which a group is cut into runs, and the bounds on a run's length.
const WIDE: usize = 256;
const RUN: Range<usize> = 32..WIDE;
/// A fragment with up to this many instances is copied into its parent.
const TINY: u32 = 4;
/// Inside a shared subtree, so is one with up to this many, until the parent is full. That keeps
/// both the items and the placements of a deep nest near the square root of its instances.
const SMALL: u32 = 512;
const FULL: usize = 8192;
/// The most items and placements that one traversal may store.
const MAX_STORED: usize = 5_000_000;
/// A look or a mesh that no other item shares takes about the room of this many items.
const OWN_PARTS: usize = 8;
/// Making and keeping a fragment is worth this many visits.
const FRAGMENT_WORK: usize = 24;

/// The most work that a traversal may have done again after a pause, and still pause once more.
const MAX_REDONE: u64 = 250_000;

/// A fragment with all that its making found.
#[derive(Default)]
pub(super) struct Built {
    pub fragment: Rc<Fragment>,
    pub faults: Vec<Fault>,
    /// The results that went into this one, which stay cached for as long as it does.
    pub parts: Vec<Rc<Built>>,
    pub has_faults: bool,
}

#[derive(Default)]
pub(super) struct Draft {
    pub fragment: Fragment,
    pub faults: Vec<Fault>,
    pub parts: Vec<Rc<Built>>,
}

impl Draft {
    pub fn finish(mut self) -> Rc<Built> {
        self.fragment.items.shrink_to_fit();
        self.parts.sort_unstable_by_key(Rc::as_ptr);
        self.parts.dedup_by_key(|part| Rc::as_ptr(part));
        self.parts.shrink_to_fit();
        self.faults.dedup();
        let has_faults = !self.faults.is_empty() || self.parts.iter().any(|part| part.has_faults);
        Rc::new(Built {
            fragment: Rc::new(self.fragment),
            faults: self.faults,
            parts: self.parts,
            has_faults,
        })
    }
}

pub(super) enum Subtree<'a> {
    /// With the node as it is written, which may be a `USE`.
    Node(Visit<'a>, &'a Rc<Node>),
    /// Siblings: their parent, their indices and the copy.
    Run(&'a Node, Range<usize>, u32),
}

/// A subtree that has to be traversed, with its key in the cache.
struct Uncached<'a> {
    node: &'a Node,
    key: u64,
    shared: bool,
}

const MOVING: Flags = Flags::HAS_CLOCK.union(Flags::HAS_CONNECTION);

impl<'a> Walker<'a> {
    #[inline]
    pub fn has_own_fragment(&self, node: &Node, written: &Rc<Node>) -> bool {
        !node.children.is_empty() && self.is_worth_caching(written)
    }

    #[inline]
    fn is_worth_caching(&self, written: &Rc<Node>) -> bool {
        let node = written.target();
        let repeats = written.kind == Kind::Use
            || (self.shared
                && (node.name.is_some() || node.weight > 8 || node.flags.contains(Flags::HAS_USE)));
        (repeats || (node.weight >= HEAVY && !node.flags.intersects(MOVING)) || node.is_link())
            && keeps_state_in(node)
            && !node.flags.contains(Flags::HAS_ANCHOR)
    }

    #[inline]
    pub fn children(&mut self, parent: &'a Node, copy: u32) -> Flow {
        let count = parent.children.len();
        if count >= WIDE {
            return self.runs(parent, copy);
        }
        if parent.kind != Kind::File {
            return self.each_child(parent, 0..count, copy);
        }
        let shared = std::mem::replace(&mut self.shared, true);
        self.each_child(parent, 0..count, copy)?;
        self.shared = shared;
        Ok(())
    }

    /// Runs end after children whose length has a certain hash, so an insertion moves few ends.
    #[inline(never)]
    fn runs(&mut self, parent: &'a Node, copy: u32) -> Flow {
        self.spend(parent, parent.children.len())?;
        let mut start = 0;
        for (index, child) in parent.children.iter().enumerate() {
            let node = child.node.target();
            let fits = child.node.weight < HEAVY
                && keeps_state_in(node)
                && !node.flags.intersects(MOVING | Flags::HAS_ANCHOR);
            let len = index + 1 - start;
            if !fits {
                self.run(parent, start..index, copy)?;
                self.each_child(parent, index..index + 1, copy)?;
            } else if len >= RUN.end || (len >= RUN.start && mix(child.node.len.into(), 0).is_multiple_of(16))
            {
                self.run(parent, start..index + 1, copy)?;
            } else {
                continue;
            }
            start = index + 1;
        }
        self.run(parent, start..parent.children.len(), copy)
    }

    fn run(&mut self, parent: &'a Node, indices: Range<usize>, copy: u32) -> Flow {
        if indices.len() < RUN.start {
            self.each_child(parent, indices, copy)
        } else {
            self.subtree(Subtree::Run(parent, indices, copy))
        }
    }

    pub fn subtree(&mut self, subtree: Subtree<'a>) -> Flow {
        let Some(Uncached { node, key, shared }) = self.take_cached(&subtree)? else { return Ok(()) };
        if self.observer.is_some() {
            return self.traverse(&subtree, shared);
        }
        let (built, slots) = self.build(|walker| walker.traverse(&subtree, shared))?;
        self.keep(node, key, slots, built)
    }

    /// Deals with a subtree from the cache, if it can. This and its like are not inlined, since a
    /// browser's stack is small and their callers recurse.
    #[inline(never)]
    fn take_cached(&mut self, subtree: &Subtree<'a>) -> Result<Option<Uncached<'a>>, Box<Halt>> {
        let (node, indices, key, weight, shared) = match subtree {
            Subtree::Node(place, written) => {
                let node = written.target();
                let key = if node.flags.intersects(MOVING) { mix(node.id, self.instant) } else { node.id };
                (
                    place.node,
                    place.index..place.index + 1,
                    key,
                    written.weight,
                    self.shared || written.kind == Kind::Use,
                )
            }
            Subtree::Run(parent, indices, _) => {
                let add = |(key, weight), child: &crate::syntax::Child| {
                    (mix(key, child.node.id), weight + child.node.weight)
                };
                let (key, weight) = parent.children[indices.clone()].iter().fold((0, 0), add);
                (*parent, indices.clone(), key, weight, self.shared)
            }
        };
        let key = mix(key, u64::from(shared) * 2 + u64::from(self.context.shaded));
        let cached = self.cache.fragments.get(key, &self.state).map(|found| found.0);
        let uncached = Some(Uncached { node, key, shared });
        let Some(built) = cached else { return Ok(uncached) };
        if let Some(observer) = &mut self.observer {
            let (Subtree::Node(Visit { parent, .. }, _) | Subtree::Run(parent, ..)) = subtree;
            let end = self.ordinal.saturating_add(built.fragment.instances);
            if !observer.may_skip(parent, indices, self.ordinal..end) {
                return Ok(uncached);
            }
            self.ordinal = end;
        } else {
            self.skipped += u64::from(weight);
            self.add_fragment(node, built)?;
        }
        Ok(None)
    }

    #[inline(never)]
    fn keep(&mut self, node: &Node, key: u64, slots: u64, built: Rc<Built>) -> Flow {
        self.cache.fragments.insert(key, slots, &self.state, &built, ());
        self.add_fragment(node, built)?;
        self.spend(node, FRAGMENT_WORK)
    }

    fn traverse(&mut self, subtree: &Subtree<'a>, shared: bool) -> Flow {
        let outer = std::mem::replace(&mut self.shared, shared);
        match subtree {
            Subtree::Node(place, _) => self.observed(*place)?,
            Subtree::Run(parent, indices, copy) => self.each_child(parent, indices.clone(), *copy)?,
        }
        self.shared = outer;
        Ok(())
    }

    /// Runs `inside` into a new fragment, in the current object space. Also gives the slots it inherited.
    fn build(&mut self, inside: impl FnOnce(&mut Self) -> Flow) -> Result<(Rc<Built>, u64), Box<Halt>> {
        let before = self.begin_fragment();
        inside(self)?;
        Ok(self.end_fragment(&before))
    }

    #[inline(never)]
    fn begin_fragment(&mut self) -> (Saved, u32, u64) {
        let saved = self.state.save();
        self.outer.push(std::mem::take(&mut self.draft));
        (self.state.matrix, self.state.joint) = (Affine3A::IDENTITY, STILL);
        (saved, self.ordinal, self.state.begin_subtree())
    }

    #[inline(never)]
    fn end_fragment(&mut self, (saved, ordinal, reads): &(Saved, u32, u64)) -> (Rc<Built>, u64) {
        self.state.restore(saved);
        self.ordinal = *ordinal;
        let draft = std::mem::replace(&mut self.draft, self.outer.pop().unwrap_or_default());
        (draft.finish(), self.state.end_subtree(*reads))
    }

    /// The box around what `inside` draws, in the current object space.
    pub fn measure(&mut self, inside: impl FnOnce(&mut Self) -> Flow) -> Result<Aabb, Box<Halt>> {
        let observer = self.observer.take();
        self.measuring = true;
        let built = self.build(inside);
        (self.observer, self.measuring) = (observer, false);
        let (built, _) = built?;
        // Holding it keeps its meshes cached for the next time.
        self.draft.parts.push(built.clone());
        Ok(built.fragment.bounds)
    }

    /// Counts instances that are about to be added, and what it takes to store them.
    #[inline]
    fn count(&mut self, node: &Node, instances: u32, stored: usize) -> Flow {
        self.ordinal = self.ordinal.saturating_add(instances);
        self.stored += stored;
        let too_many = self.draft.fragment.instances + instances > MAX_INSTANCES;
        if !too_many && self.stored <= MAX_STORED {
            return Ok(());
        }
        let message = match too_many {
            true => format!(
                "the scene has more than {} million instances, which is the limit",
                MAX_INSTANCES / 1_000_000
            ),
            false => format!(
                "the scene has more than {} million instances that share no Separator, which is the limit",
                MAX_STORED / 1_000_000
            ),
        };
        Err(refusal(node, message))
    }

    #[inline]
    pub fn add_item(&mut self, node: &Node, item: Item) -> Flow {
        let is_new = Rc::strong_count(&item.look) == 1 || Rc::strong_count(&item.mesh) == 1;
        let room = if is_new { OWN_PARTS } else { 1 };
        self.count(node, 1, if self.observer.is_some() { 0 } else { room })?;
        if let Some(observer) = &mut self.observer {
            observer.drew(&item);
        } else {
            if self.rig.is_some() {
                self.note_item(node, &item);
            }
            let fragment = &mut self.draft.fragment;
            if fragment.items.len() == fragment.items.capacity() && fragment.items.len() >= MAX_STORED / 5 {
                // Growing a list of millions in steps would leave as much memory behind as it needs.
                fragment.items.reserve_exact(MAX_STORED.saturating_sub(fragment.items.len()));
            }
            fragment.add(item);
        }
        Ok(())
    }

    fn add_fragment(&mut self, node: &Node, built: Rc<Built>) -> Flow {
        let inner = &built.fragment;
        let inline = inner.instances <= TINY
            || (self.shared && inner.instances <= SMALL && self.draft.fragment.items.len() < FULL);
        self.count(node, inner.instances, if inline { inner.items.len() } else { 1 })?;
        if self.rig.is_some() {
            self.note_fragment(inner, inline);
        }
        self.draft.fragment.place(inner, self.state.matrix, inline);
        if self.draft.parts.last().is_none_or(|last| !Rc::ptr_eq(last, &built)) {
            self.draft.parts.push(built);
        }
        Ok(())
    }

    /// Gives up for now if the caller's time is over. What is built stays cached, so the next
    /// attempt gets back here quickly; where it does not, it runs to the end.
    pub fn maybe_pause(&mut self) -> Flow {
        let Some(keep_going) = self.options.keep_going else { return Ok(()) };
        let done = self.steps + self.skipped;
        if done <= self.cache.paused_at {
            self.redone = self.work;
            return Ok(());
        }
        if self.redone < MAX_REDONE && !keep_going() {
            self.cache.paused_at = done;
            return Err(Box::new(Halt::Paused));
        }
        Ok(())
    }
}
