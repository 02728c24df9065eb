//! Counts the instances of a node, detaches one of them, and joins equal nodes into one.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::counts_children;
use super::names::Names;
use super::rewrite::{Piece, Swap, swap_in};
use super::search::find;
use super::{Revised, Revision, revised};
use crate::document::Document;
use crate::edit::nodes::GONE;
use crate::edit::{Declined, Source};
use crate::scene::{Located, Path};
use crate::schema::{Field, Kind};
use crate::syntax::{Child, Flags, Lexer, Node, NodeId, Token, Value};

/// The children and the nodes in fields, but not the sources of connections.
fn held(node: &Node) -> impl Iterator<Item = &Child> {
    let in_fields = node.entries.iter().filter(|entry| matches!(entry.value, Value::Nodes(_)));
    // An instance's nodes count where its body takes them in.
    in_fields
        .filter(|_| node.kind != Kind::Instance)
        .flat_map(|entry| entry.value.nodes())
        .chain(&node.children)
}

struct Counter {
    goal: NodeId,
    /// Whether to count as the picture does: with an Array's copies, and without what a Switch hides.
    drawn: bool,
    /// The only nodes without a `USE` or a file in them that lead to the goal, if those are known.
    way: Option<FxHashSet<NodeId>>,
    known: FxHashMap<NodeId, u64>,
}

impl Counter {
    fn count(&mut self, node: &Rc<Node>) -> u64 {
        let node = node.target();
        let links = node.flags.intersects(Flags::HAS_USE | Flags::HAS_REFERENCE);
        if node.id == self.goal
            || node.height == 1
            || !links && self.way.as_ref().is_some_and(|way| !way.contains(&node.id))
        {
            return u64::from(node.id == self.goal);
        } else if let Some(&count) = self.known.get(&node.id) {
            return count;
        }
        let which = node.int(if node.kind == Kind::Switch { Field::whichChild } else { Field::whichChoice });
        let count = if self.drawn
            && matches!(node.kind, Kind::Switch | Kind::VRMLSwitch)
            && which >= -1
            && !node.flags.contains(Flags::CONNECTED)
        {
            node.children.get(which as usize).map_or(0, |child| self.count(&child.node))
        } else {
            held(node).fold(0u64, |sum, child| sum.saturating_add(self.count(&child.node)))
        };
        let count = count.saturating_mul(if self.drawn { copies(node) } else { 1 });
        self.known.insert(node.id, count);
        count
    }
}

fn copies(node: &Node) -> u64 {
    match node.kind {
        Kind::Array => [Field::numElements1, Field::numElements2, Field::numElements3]
            .iter()
            .fold(1, |product, &field| product.saturating_mul(node.int(field).max(0) as u64)),
        Kind::MultipleCopy => node.floats(Field::matrix).len() as u64 / 16,
        _ => 1,
    }
}

/// The number of ways from one node down to another.
pub(super) fn count_paths(from: &Rc<Node>, goal: NodeId) -> u64 {
    Counter { goal, drawn: false, way: None, known: FxHashMap::default() }.count(from)
}

/// How many times the traversal comes to the node at the end of a path, by any path.
pub fn instance_count(document: &mut Document, path: &Path) -> u64 {
    let scene = document.scene();
    let Some(at) = scene.locate(path) else { return 0 };
    let is_single = |at: &Located| {
        !scene.shared.contains_key(&at.node.id) && !at.node.is_link() && !counts_children(at.node.kind)
    };
    if scene.trail(path).iter().all(is_single) {
        return 1;
    }
    // The nodes around it in the text.
    let top = scene.path_to_file(&at.file).and_then(|top| Some((scene.locate(&top)?, top)));
    let written = top.map(|(top, path)| scene.narrow(path, top, &at.file, at.start + 1)).unwrap_or_default();
    let way = scene.trail(&written).iter().map(|at| at.node.id).chain([scene.root.id]).collect();
    Counter { goal: at.node.id, drawn: true, way: Some(way), known: FxHashMap::default() }.count(&scene.root)
}

/// The node's name, or else one made from its type.
pub fn suggested_name(node: &Node) -> String {
    match (&node.name, node.kind) {
        (Some(name), _) => name.to_string(),
        (_, Kind::Separator | Kind::Group | Kind::VRMLGroup | Kind::VRMLTransform) => "part".into(),
        _ => node.type_name().to_ascii_lowercase(),
    }
}

/// Gives one instance a node of its own, by copying each shared node on its path. What hangs beside
/// the path stays shared, and is named for the purpose.
pub fn make_unique(document: &mut Document, path: &Path) -> Revised {
    let scene = document.scene();
    let trail = scene.trail(path);
    let last = trail.last().filter(|_| trail.len() == path.0.len()).ok_or(GONE)?;
    let is_shared =
        |at: &Located| scene.shared.contains_key(&at.node.id) && count_paths(&scene.root, at.node.id) > 1;
    if trail.iter().any(|at| at.node.kind == Kind::Instance && at.node.id != last.node.id) {
        return Err("This node belongs to a PROTO. Give the PROTO a field for what is to differ.".into());
    }
    let included = trail.iter().rfind(|at| at.file != last.file).map(|at| at.node.id);
    let includers = |node: &Node| node.included() == Some(&last.file);
    if included.is_some_and(|id| count_paths(&scene.root, id) > 1 || find(&scene, &includers, 2).len() > 1) {
        return Err(
            "This node comes from a file that is included more than once. Paste a copy of it instead.".into(),
        );
    }
    let Some(top) = trail.iter().position(is_shared) else {
        return Err(match trail.iter().find(|at| at.node.id != last.node.id && copies(&at.node) > 1) {
            Some(at) => Declined(format!(
                "One copy of the {} around it cannot be changed alone.",
                at.node.type_name()
            )),
            None => "This node has only one instance already.".into(),
        });
    };
    let (file, site) = trail[top].site();
    let mut names = Names::of_sound(document, &file)?;
    let mut piece = Piece::Copy { span: last.span(), deep: false, swaps: Vec::new() };
    for depth in (top..trail.len() - 1).rev() {
        let (at, onward) = (&trail[depth], trail[depth + 1].site().1);
        let owner = trail[..=depth].iter().rev().find_map(|at| at.node.name.clone()).unwrap_or_default();
        let mut swaps: Vec<Swap> = vec![(onward.clone(), vec![piece])];
        for child in held(&at.node) {
            let span = at.start + child.span().start..at.start + child.span().end;
            if span != onward {
                names.christen(
                    span.clone(),
                    child.node.kind,
                    &format!("{owner}_{}", suggested_name(&child.node)),
                );
                swaps.push((span.clone(), vec![Piece::Same(span)]));
            }
        }
        swaps.sort_by_key(|swap| swap.0.start);
        piece = Piece::Copy { span: at.span(), deep: false, swaps };
    }
    revised(swap_in(Source::of(document, &file)?, &names, &[(site, vec![piece])])?, path.clone())
}

/// Whether two nodes mean the same, whatever their names and layout. `equal` has pairs that do.
fn same(a: &Rc<Node>, b: &Rc<Node>, equal: &mut FxHashSet<(NodeId, NodeId)>) -> bool {
    let (a, b) = (a.target(), b.target());
    if a.id == b.id || equal.contains(&(a.id, b.id)) {
        return true;
    }
    // What was not understood may differ, and so may the nodes that two loops lead back to.
    let clear = |node: &Node| {
        node.notes().is_empty()
            && node.bindings().is_empty()
            && node.kind != Kind::Use
            && !node.kind.is_statement()
            && !node.flags.contains(Flags::ROUTED)
    };
    let alike = clear(a)
        && clear(b)
        && (a.kind, a.entries.len(), a.children.len()) == (b.kind, b.entries.len(), b.children.len())
        && a.declarations() == b.declarations()
        && a.entries.iter().zip(&b.entries).all(|(a, b)| {
            (a.field, a.ignored) == (b.field, b.ignored)
                && match (&a.value, &b.value) {
                    (Value::Nodes(a), Value::Nodes(b)) => {
                        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(&a.node, &b.node, equal))
                    }
                    (Value::Connection(a), Value::Connection(b)) => {
                        a.output == b.output && same(&a.source.node, &b.source.node, equal)
                    }
                    (a, b) => a == b,
                }
        })
        && a.children.iter().zip(&b.children).all(|(a, b)| same(&a.node, &b.node, equal));
    equal.extend(alike.then_some((a.id, b.id)));
    alike
}

/// Collects the spans of the nodes written in `node` that mean the same as `model`.
fn twins(
    node: &Node,
    start: usize,
    model: &Rc<Node>,
    equal: &mut FxHashSet<(NodeId, NodeId)>,
    found: &mut Vec<Range<usize>>,
) {
    for child in held(node)
        .filter(|child| !node.is_link() && child.node.kind != Kind::Use && !child.node.kind.is_statement())
    {
        let start = start + child.start as usize;
        if same(&child.node, model, equal) {
            found.push(start..start + child.node.len as usize);
        } else {
            twins(&child.node, start, model, equal, found);
        }
    }
}

fn comments(text: &str) -> Vec<&str> {
    let mut lexer = Lexer::at(text, 0);
    let tokens = std::iter::from_fn(|| Some(lexer.token_or_comment()).filter(|token| token.0 != Token::End));
    tokens.filter(|token| token.0 == Token::Comment).map(|token| &text[token.1]).collect()
}

/// Makes one shared node, called `name`, of this node and all in its file that are equal to it.
/// Also tells how many became a `USE`.
pub fn extract(document: &mut Document, path: &Path, name: &str) -> Result<(Revision, usize), Declined> {
    let scene = document.scene();
    let at = scene.locate(path).ok_or(GONE)?;
    let mut names = Names::of_sound(document, &at.file)?;
    let top = scene.path_to_file(&at.file).and_then(|path| scene.locate(&path)).ok_or(GONE)?;
    let root = Node { children: top.node.children.clone(), ..Node::draft(Kind::Root) };
    let mut spans = Vec::new();
    twins(&root, 0, &at.node, &mut FxHashSet::default(), &mut spans);
    spans.sort_by_key(|span| span.start);
    let (first, others) =
        spans.split_first().ok_or("Only a group's child or a field's node can be shared.")?;
    if !spans.iter().any(|span| names.starting_at(span.start).is_some_and(|mark| *mark.name == *name)) {
        names.check(name)?;
    }
    let source = Source::of(document, &at.file)?;
    let kept = comments(source.slice(first.clone()));
    let swap = |span: &Range<usize>| {
        let lost = comments(source.slice(span.clone())).into_iter().filter(|comment| !kept.contains(comment));
        (
            span.clone(),
            lost.map(|comment| Piece::Text(comment.into())).chain([Piece::Same(first.clone())]).collect(),
        )
    };
    let swaps: Vec<Swap> = others.iter().map(swap).collect();
    names.merge(&spans, at.node.kind, name);
    let mut edits = swap_in(source, &names, &swaps)?;
    edits.extend(names.in_routes(first.start).map(|span| source.edit(span, name)));
    Ok((revised(edits, path.clone())?, others.len()))
}
