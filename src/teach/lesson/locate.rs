//! Finds the node that a lesson names, as in `Boat[2]/Mast/Cylinder`.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::read::unknown;
use crate::document::Document;
use crate::scene::{Path, Step};
use crate::schema::{Field, Kind};
use crate::syntax::{Node, quote};

/// A few lines of `USE` can stand for billions of paths.
const MAX_VISITS: usize = 200_000;

/// The path to a node, or why there is none. Where a node has several paths, those that the traversal
/// takes are counted, and only if there are too few of them the others too, as below a closed Switch.
pub fn locate(document: &mut Document, node: &str) -> Result<Path, String> {
    let (mut path, mut at) = (Path::default(), document.scene().root.clone());
    for part in node.split('/').map(str::trim) {
        let (word, count) = match part.strip_suffix(']').and_then(|part| part.split_once('[')) {
            Some((word, count)) => (word, count.parse().ok().filter(|&count| count > 0)),
            None => (part, Some(1)),
        };
        let count = count.ok_or_else(|| format!("expected a number from 1 in {}", quote(part)))?;
        let mut search = Search { word, left: count, hidden: false, visits: 0, names: FxHashSet::default() };
        let mut found = search.below(&at, &mut path.0);
        if found.is_none() {
            (search.left, search.hidden, search.visits) = (count, true, 0);
            found = search.below(&at, &mut path.0);
        }
        at = found.ok_or_else(|| match count - search.left {
            0 => {
                let mut names: Vec<&str> = search.names.iter().map(|name| &**name).collect();
                names.sort_unstable();
                let start =
                    if path.0.is_empty() { "the scene has no node" } else { "there is no such node below:" };
                unknown(start, word, names)
            }
            met => format!("there is no {}, since the count ends at {met}", quote(part)),
        })?;
    }
    Ok(path)
}

struct Search<'a> {
    word: &'a str,
    /// How many more nodes must fit.
    left: usize,
    /// Whether to go where the traversal does not.
    hidden: bool,
    visits: usize,
    names: FxHashSet<Rc<str>>,
}

impl Search<'_> {
    /// On success, `steps` has grown by the way to the node.
    fn below(&mut self, parent: &Node, steps: &mut Vec<Step>) -> Option<Rc<Node>> {
        let which = (parent.kind == Kind::Switch && !self.hidden).then(|| parent.int(Field::whichChild));
        for (step, child) in Step::all(parent) {
            self.visits += 1;
            if self.visits > MAX_VISITS {
                return None;
            }
            // Below -1 a Switch shows all its children, or leaves the choice to another.
            if which.is_some_and(|which| which >= -1 && step.field.is_none() && step.index as i32 != which) {
                continue;
            }
            let node = child.node.target();
            steps.push(step);
            self.names.extend(node.name.clone());
            if node.name.as_deref() == Some(self.word) || node.type_name() == self.word {
                self.left -= 1;
                if self.left == 0 {
                    return Some(node.clone());
                }
            }
            if let Some(found) = self.below(node, steps) {
                return Some(found);
            }
            steps.pop();
        }
        None
    }
}
