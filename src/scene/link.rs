//! Joins each `USE` to its `DEF`, and each File to its nodes.
//!
//! A `USE` takes the latest `DEF` before it in its own file: as in Coin3D, names cross no file's
//! border. Only the branches that hold a name or a reference are walked.

mod includes;
mod protos;
mod routes;
mod unknown;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::unknown::{recast, stand_in};
use super::files::{Content, Files};
use super::{Definition, Scene, engines};
use crate::schema::{Kind, Role};
use crate::syntax::{Child, Flags, MAX_DEPTH, Node, NodeId, Note, Value, did_you_mean, quote};

/// Past this many faults in one scene, no more time goes into guessing what was meant.
const MAX_HINTS: usize = 20;
/// The most warnings, and the most errors, that are kept.
const MAX_NOTES: usize = 1000;
/// A connection's source that is taller than this is joined as a loop's is, outside the DAG, so
/// that a chain of connections can be of any length.
const MAX_SOURCE_HEIGHT: u16 = 64;

/// Remembers its last result, so that a linked node keeps its id for as long as its content stays.
#[derive(Clone, Default)]
pub struct Linker {
    copies: FxHashMap<NodeId, Rc<Node>>,
}

struct Pass<'a> {
    files: &'a dyn Files,
    scene: Scene,
    old_copies: &'a FxHashMap<NodeId, Rc<Node>>,
    copies: FxHashMap<NodeId, Rc<Node>>,
    /// The files that are being linked, outermost first.
    includers: Vec<Rc<str>>,
    roots: FxHashMap<Rc<str>, Rc<Node>>,
    /// The names in the scene's list of missing files.
    missed: FxHashSet<String>,
    /// The linked parts of the nodes that are being linked.
    parts: Vec<Rc<Node>>,
    depth: usize,
    /// How many warnings and errors there have been.
    noted: [usize; 2],
    protos: protos::Protos<'a>,
    /// Tells the copies that one instance of a PROTO makes from another's. Zero outside any.
    salt: u64,
}

/// The names of one file, or of one instance of a PROTO.
#[derive(Default)]
struct Names<'a> {
    latest: FxHashMap<&'a str, usize>,
    defs: Vec<Def>,
    loops: Vec<(NodeId, usize)>,
    scope: protos::Scope<'a>,
    routes: routes::Pending<'a>,
}

struct Def {
    /// `None` until the node has ended.
    node: Option<Rc<Node>>,
    start: usize,
    uses: u32,
}

impl Linker {
    pub fn link(&mut self, files: &dyn Files, main: &str) -> Scene {
        let (shared, connected, images, missing, notes, loops, routes) = Default::default();
        let root = Node::draft(Kind::Root).finish();
        let scene = Scene {
            root,
            main: main.into(),
            shared,
            connected,
            images,
            files: vec![],
            size: 0,
            missing,
            sought: vec![],
            notes,
            loops,
            routes,
        };
        let (includers, roots, missed, parts, protos) = Default::default();
        let copies = FxHashMap::with_capacity_and_hasher(self.copies.len(), Default::default());
        let mut pass = Pass {
            files,
            scene,
            old_copies: &self.copies,
            copies,
            includers,
            roots,
            missed,
            parts,
            depth: 0,
            noted: [0; 2],
            protos,
            salt: 0,
        };
        if let Some(Content::Scene(tree)) = files.get(main) {
            pass.scene.root = pass.file(main.into(), &tree.root);
            // The instances that fitted are an arbitrary part of the scene, and very slow to draw.
            if pass.protos.refused {
                (pass.scene.root, pass.scene.connected, pass.scene.routes) =
                    (tree.root.clone(), vec![], vec![]);
            }
        }
        let Pass { scene, copies, .. } = { pass };
        self.copies = copies;
        scene
    }
}

impl<'a> Pass<'a> {
    fn file(&mut self, name: Rc<str>, root: &'a Rc<Node>) -> Rc<Node> {
        self.scene.files.push(name.clone());
        self.scene.size += u64::from(root.len);
        self.includers.push(name.clone());
        let salt = std::mem::take(&mut self.salt);
        let mut names = Names::default();
        let wanted = names.prepare(root);
        let linked = self.node(root, 0, wanted, &mut names, false);
        self.protos.export(&name, &names.scope);
        self.close(names, &name);
        self.salt = salt;
        self.includers.pop();
        self.roots.insert(name, linked.clone());
        linked
    }

    /// Does what has to wait until all the nodes that share some names have ended.
    fn close(&mut self, names: Names, file: &Rc<str>) {
        self.join_routes(&names);
        for (id, index) in names.loops {
            self.scene.loops.extend(names.defs[index].node.clone().map(|node| (id, node)));
        }
        for Def { node, start, uses } in names.defs.into_iter().filter(|def| def.uses > 0) {
            // A PROTO's body is linked once for each instance, so its `USE`s would count many times.
            let uses = if self.salt == 0 { uses } else { 0 };
            self.scene
                .shared
                .extend(node.map(|node| (node.id, Definition { file: file.clone(), start, uses })));
        }
    }

    fn note(&mut self, note: Note) {
        let count = &mut self.noted[note.severity as usize];
        *count += 1;
        if *count <= MAX_NOTES {
            self.scene.notes.extend(self.includers.last().map(|file| (file.clone(), note)));
        }
    }

    fn node(
        &mut self,
        node: &'a Rc<Node>,
        start: usize,
        wanted: Flags,
        names: &mut Names<'a>,
        source: bool,
    ) -> Rc<Node> {
        if !node.flags.intersects(wanted) {
            return node.clone();
        }
        self.protos.spent += usize::from(self.salt != 0);
        if node.kind == Kind::Use {
            return self.usage(node, start, names, source);
        }
        if node.kind.is_statement() {
            self.statement(node, start, wanted, names);
            return node.clone();
        }
        let def = node.name.as_deref().map(|name| {
            names.latest.insert(name, names.defs.len());
            names.defs.push(Def { node: None, start, uses: 0 });
            names.defs.len() - 1
        });

        let first = self.parts.len();
        self.parts.extend(node.parts().map(|part| part.node.clone()));
        let in_fields = self.parts.len() - first - node.children.len();
        self.depth += 1;
        if in_fields == 0 {
            for (index, child) in
                node.children.iter().enumerate().filter(|(_, child)| child.node.flags.intersects(wanted))
            {
                self.parts[first + index] =
                    self.node(&child.node, start + child.start as usize, wanted, names, false);
            }
        } else {
            for (index, part, source) in parts_in_text_order(node) {
                self.parts[first + index] =
                    self.node(&part.node, start + part.start as usize, wanted, names, source);
            }
        }
        let (included, children) = self.reference(node, start).unzip();
        self.depth -= 1;
        let mut linked = self.copy(node, first, included, children.flatten());
        self.parts.truncate(first);
        if node.kind == Kind::Instance || !node.bindings().is_empty() || names.routes.may_reach(node) {
            linked = self.adapted(node, &linked, start, names);
        }

        if node.kind == Kind::Calculator {
            engines::expression_notes(node, start).into_iter().for_each(|note| self.note(note));
        }
        if linked.flags.contains(Flags::CONNECTED) {
            self.check_connections(&linked, start);
            self.scene.connected.push(linked.clone());
        }
        if let Some(index) = def {
            names.defs[index].node = Some(linked.clone());
        }
        linked
    }

    /// The node with the linked parts from `first` on, or the last pass's copy if that is the same.
    fn copy(
        &mut self,
        node: &Rc<Node>,
        first: usize,
        included: Option<Rc<str>>,
        root: Option<Rc<Node>>,
    ) -> Rc<Node> {
        let parts = &self.parts[first..];
        let same = |other: &Node| {
            let children = |root: &Rc<Node>| {
                root.children.len() == other.children.len()
                    && root
                        .children
                        .iter()
                        .zip(&other.children)
                        .all(|(a, b)| a.start == b.start && Rc::ptr_eq(&a.node, &b.node))
            };
            other.included() == included.as_ref()
                && other.parts().zip(parts).all(|(old, new)| Rc::ptr_eq(&old.node, new))
                && root.as_ref().is_none_or(children)
        };
        let stand_in = stand_in(node);
        if stand_in.is_none() && same(node) {
            return node.clone();
        }
        let copy =
            self.old_copies.get(&(node.id ^ self.salt)).filter(|old| same(old)).cloned().unwrap_or_else(
                || {
                    let mut copy = node.redraft();
                    let slots = copy
                        .entries
                        .iter_mut()
                        .flat_map(|entry| entry.value.nodes_mut())
                        .chain(&mut copy.children);
                    slots.zip(parts).for_each(|(slot, part)| slot.node = part.clone());
                    if included.is_some() {
                        copy.extra.get_or_insert_default().included = included;
                        copy.children = root.map(|root| root.children.clone()).unwrap_or_default();
                    }
                    if let Some(kind) = stand_in {
                        recast(&mut copy, kind);
                    }
                    copy.finish()
                },
            );
        self.copies.insert(node.id ^ self.salt, copy.clone());
        copy
    }

    fn usage(&mut self, node: &Rc<Node>, start: usize, names: &mut Names, source: bool) -> Rc<Node> {
        let Some(name) = node.name.as_deref() else { return node.clone() };
        let span = start..start + node.len as usize;
        let Some(&index) = names.latest.get(name) else {
            self.unnamed(name, span, names, "a `DEF` must come before its `USE`, and in the same file");
            return node.clone();
        };
        let def = &mut names.defs[index];
        def.uses += 1;
        let Some(target) = &def.node else {
            if source {
                names.loops.push((node.id, index));
            } else {
                let note =
                    Note::error(span, format!("{} is used inside itself, which makes a cycle", quote(name)));
                self.note(note.hint("move the `USE` out of the node, or give the node another name"));
            }
            return node.clone();
        };
        if source && target.height > MAX_SOURCE_HEIGHT {
            names.loops.push((node.id, index));
            return node.clone();
        }
        if self.too_deep(target, span) {
            return node.clone();
        }
        let old = self.old_copies.get(&(node.id ^ self.salt)).filter(|old| Rc::ptr_eq(old.target(), target));
        let copy = old.cloned().unwrap_or_else(|| {
            Node { children: [Child { start: 0, node: target.clone() }].into(), ..node.redraft() }.finish()
        });
        self.copies.insert(node.id ^ self.salt, copy.clone());
        copy
    }

    fn unnamed(&mut self, name: &str, span: Range<usize>, names: &Names, advice: &str) {
        let hint = self.guess(name, names.latest.keys().copied()).unwrap_or(advice.into());
        self.note(Note::error(span, format!("nothing is named {} here", quote(name))).hint(hint));
    }

    fn guess<'k>(&self, word: &str, known: impl Iterator<Item = &'k str>) -> Option<String> {
        let mut known: Vec<&str> = known.take_while(|_| self.scene.notes.len() < MAX_HINTS).collect();
        known.sort_unstable();
        did_you_mean(word, known)
    }

    fn too_deep(&mut self, target: &Node, span: Range<usize>) -> bool {
        let too_deep = self.depth + usize::from(target.height) > MAX_DEPTH + 1;
        if too_deep {
            self.note(Note::error(span, format!("this nests nodes more than {MAX_DEPTH} deep")));
        }
        too_deep
    }

    fn check_connections(&mut self, node: &Node, start: usize) {
        for entry in &node.entries {
            let Value::Connection(connection) = &entry.value else { continue };
            let (source, output) = (connection.source.node.target(), &*connection.output);
            if let Some(message) = engines::mismatch(source, output, node, entry.field) {
                let end = start + entry.end as usize;
                self.note(Note::warning(end - output.len()..end, message));
            }
            let unknown = matches!(source.kind, Kind::Use | Kind::Unknown);
            if !unknown && source.field_named(output).is_none() && source.kind.output_named(output).is_none()
            {
                let fields = source.kind.spec().fields.iter();
                let outputs: Vec<&str> =
                    fields.clone().filter(|spec| spec.role == Role::Output).map(|spec| spec.name).collect();
                let listing =
                    (!outputs.is_empty()).then(|| format!("its outputs are {}", outputs.join(", ")));
                let end = start + entry.end as usize;
                let note = Note::error(
                    end - output.len()..end,
                    format!("{} has no output or field {}", source.type_name(), quote(output)),
                );
                self.note(note.maybe_hint(did_you_mean(output, fields.map(|spec| spec.name)).or(listing)));
            }
        }
    }
}

/// Each part with its index in [`Node::parts`], and whether it is the source of a connection.
fn parts_in_text_order(node: &Node) -> Vec<(usize, &Child, bool)> {
    let sources = node
        .entries
        .iter()
        .flat_map(|entry| entry.value.nodes().iter().map(|_| matches!(entry.value, Value::Connection(_))));
    let marked = node.parts().zip(sources.chain(std::iter::repeat(false)));
    let mut parts: Vec<_> = marked.enumerate().map(|(index, (part, source))| (index, part, source)).collect();
    parts.sort_by_key(|part| part.1.start);
    parts
}
