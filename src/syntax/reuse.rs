//! Finds the nodes and lists of the old tree that an edit has spared.
//!
//! A node with no error reads the same wherever its text stands, so the parser starts from the top
//! each time and takes such nodes over whole. That holds even when a brace has moved them to
//! another level.

use std::rc::Rc;

use super::{Change, Node, Value};

pub(super) struct Reuse<'a> {
    pub change: &'a Change,
    /// The old nodes around the last position asked for, outermost first.
    levels: Vec<Level<'a>>,
}

struct Level<'a> {
    node: &'a Node,
    start: usize,
    /// The parts that are still to come, with their offsets, last first.
    parts: Vec<(usize, &'a Rc<Node>)>,
}

impl<'a> Level<'a> {
    fn new(node: &'a Node, start: usize) -> Self {
        let mut parts: Vec<_> = node.parts().map(|part| (start + part.start as usize, &part.node)).collect();
        parts.reverse();
        parts.sort_by_key(|part| std::cmp::Reverse(part.0));
        Self { node, start, parts }
    }
}

impl<'a> Reuse<'a> {
    pub fn new(root: &'a Node, change: &'a Change) -> Self {
        Self { change, levels: vec![Level::new(root, 0)] }
    }

    /// Moves to an old position, which must not precede the last, and gives the node that starts there.
    fn seek(&mut self, pos: usize) -> Option<&'a Rc<Node>> {
        while self.levels.len() > 1
            && self.levels.last().is_some_and(|top| top.start + top.node.len as usize <= pos)
        {
            self.levels.pop();
        }
        loop {
            let top = self.levels.last_mut()?;
            let &(start, node) = top.parts.last()?;
            if start >= pos {
                return (start == pos).then_some(node);
            }
            top.parts.pop();
            if pos < start + node.len as usize {
                self.levels.push(Level::new(node, start));
            }
        }
    }

    /// The old node whose whole text now starts at `pos`.
    #[inline]
    pub fn node(&mut self, pos: usize) -> Option<&'a Rc<Node>> {
        let start = self.change.backward(pos)?;
        self.seek(start).filter(|node| self.change.spares(start..start + node.len as usize))
    }

    /// The old value that started where `pos` now is, and its old offset.
    pub fn value(&mut self, pos: usize) -> Option<(&'a Value, usize)> {
        let start = self.change.backward(pos)?;
        self.seek(start);
        let top = self.levels.last()?;
        let entry = top.node.entries.iter().find(|entry| top.start + entry.value_start as usize == start)?;
        Some((&entry.value, start))
    }
}
