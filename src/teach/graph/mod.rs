//! The graph view: a scene as a DAG, as the tree that it unfolds to, and as a flat table.

mod layout;
mod svg;
pub mod table;

use rustc_hash::FxHashMap;

pub use self::layout::Layout;
use super::level;
use crate::document::{Bookmark, Document, detail};
use crate::scene::{Path, Scene, Step};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Node, NodeId};

/// The tag of the bookmarks that say how many of a node's children are shown.
pub const FOLD: &str = "graph.fold";
/// Nodes open level by level until there are this many boxes, and no more than `MOST` are drawn.
const FIRST: usize = 64;
const MOST: usize = 500;
/// How many children a wide group shows at first, and how many more at each click.
const WIDTH: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Whether a shared node is drawn once for each path to it.
    pub unfolded: bool,
    /// Whether to leave out all but groups and shapes.
    pub parts_only: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Vertex {
    /// The first path that was found to it.
    pub path: Path,
    pub title: String,
    pub subtitle: String,
    pub category: Category,
    pub level: usize,
    /// How many places in the text name it, its `DEF` included.
    pub uses: u32,
    /// How many of its children are drawn, and how many it has.
    pub shown: usize,
    pub children: usize,
    /// Whether it stands for the children of the node at `path` that are not drawn.
    pub is_rest: bool,
    pub is_selected: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// One for each time that the parent holds the child.
    pub steps: Vec<Step>,
    pub is_selected: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// The first is the file, which is drawn only if it holds more than one node.
    pub vertices: Vec<Vertex>,
    /// Those of one parent are in the order of its children.
    pub edges: Vec<Edge>,
    selected: Path,
}

fn is_part(node: &Node) -> bool {
    matches!(
        node.kind.spec().category,
        Category::Grouping | Category::Kit | Category::Other | Category::Shape
    )
}

fn vertex(scene: &Scene, node: &Node, path: Path) -> Vertex {
    let category = node.kind.spec().category;
    let (title, mut subtitle) = match &node.name {
        _ if path.0.is_empty() => (scene.main.to_string(), "file".into()),
        Some(name) => (name.to_string(), node.type_name().into()),
        None => (node.type_name().into(), detail(node)),
    };
    if node.kind == Kind::Array {
        let counts =
            [Field::numElements1, Field::numElements2, Field::numElements3].map(|field| node.int(field));
        subtitle = format!("{} × {} × {} copies", counts[0], counts[1], counts[2]);
    }
    Vertex {
        level: level::of(path.0.len(), matches!(category, Category::Grouping | Category::Kit)),
        uses: scene.shared.get(&node.id).map_or(1, |shared| shared.uses + 1),
        path,
        title,
        subtitle,
        category,
        shown: 0,
        children: 0,
        is_rest: false,
        is_selected: false,
    }
}

impl Graph {
    pub fn new(document: &mut Document, options: Options) -> Self {
        let (scene, selected) = (document.scene(), document.selected().cloned().unwrap_or_default());
        let way: Vec<NodeId> =
            [scene.root.id].into_iter().chain(scene.trail(&selected).iter().map(|at| at.node.id)).collect();
        let folds: Vec<(&Bookmark, Option<NodeId>)> =
            (document.bookmarks.iter().filter(|mark| mark.tag == FOLD))
                .map(|mark| (mark, scene.locate(&mark.path).map(|at| at.node.id)))
                .collect();
        let mut graph = Self {
            vertices: vec![vertex(&scene, &scene.root, Path::default())],
            edges: Vec::new(),
            selected,
        };
        let (mut nodes, mut known) = (vec![Some(&*scene.root)], FxHashMap::<NodeId, usize>::default());
        let mut from = 0;
        while let Some(&entry) = nodes.get(from) {
            from += 1;
            let (Some(node), from) = (entry, from - 1) else { continue };
            let path = graph.vertices[from].path.clone();
            let leads_there = |depth: &usize| {
                !options.unfolded
                    || graph
                        .selected
                        .0
                        .get(..*depth)
                        .is_some_and(|start| path.leads_as(&Path(start.to_vec())))
            };
            let depth = way.iter().position(|&id| id == node.id).filter(leads_there);
            graph.vertices[from].is_selected = depth == Some(graph.selected.0.len()) && from > 0;
            let onward = depth.and_then(|depth| graph.selected.0.get(depth)).cloned();
            let is_onward = |step: &Step| onward.as_ref().is_some_and(|onward| onward.leads_as(step));
            let children = || {
                Step::all(node).filter(|(step, child)| {
                    !options.parts_only || is_part(child.node.target()) || is_onward(step)
                })
            };

            let (count, drawn) = (children().count(), graph.vertices.len());
            let is_own = |(mark, id): &&(&Bookmark, Option<NodeId>)| {
                if options.unfolded { mark.path == path } else { *id == Some(node.id) }
            };
            let usual = if count <= 2 * WIDTH { count } else { WIDTH };
            let wanted = match folds.iter().rfind(is_own) {
                Some((mark, _)) => mark.number,
                None if drawn + usual <= FIRST || onward.is_some() => usual,
                None => 0,
            };
            let (wanted, first_edge, mut shown) =
                (wanted.min(MOST.saturating_sub(drawn)), graph.edges.len(), 0);
            let looked_at = if onward.is_some() { count } else { wanted };
            for (_, (step, child)) in children()
                .take(looked_at)
                .enumerate()
                .filter(|(at, child)| *at < wanted || is_onward(&child.0))
            {
                let child = &**child.node.target();
                let to = if options.unfolded {
                    nodes.len()
                } else {
                    *known.entry(child.id).or_insert(nodes.len())
                };
                if to == nodes.len() {
                    nodes.push(Some(child));
                    graph.vertices.push(vertex(&scene, child, path.join(step.clone())));
                }
                if graph.edges[first_edge..].iter().all(|edge| edge.to != to) {
                    graph.edges.push(Edge { from, to, steps: Vec::new(), is_selected: false });
                }
                if let Some(edge) = graph.edges[first_edge..].iter_mut().find(|edge| edge.to == to) {
                    edge.is_selected |= is_onward(&step);
                    edge.steps.push(step);
                }
                shown += 1;
            }
            (graph.vertices[from].shown, graph.vertices[from].children) = (shown, count);
            if 0 < shown && shown < count {
                let (title, subtitle) =
                    (format!("{} more", super::sheet::count(count - shown)), String::new());
                let rest = Vertex {
                    title,
                    subtitle,
                    is_rest: true,
                    is_selected: false,
                    uses: 1,
                    ..graph.vertices[from].clone()
                };
                graph.edges.push(Edge { from, to: nodes.len(), steps: Vec::new(), is_selected: false });
                graph.vertices.push(rest);
                nodes.push(None);
            }
        }
        graph
    }

    /// Whether some node is folded, or shows only some of its children.
    pub fn is_partial(&self) -> bool {
        self.vertices.iter().any(|vertex| vertex.shown < vertex.children)
    }

    /// Whether there is no room to open more.
    pub fn is_full(&self) -> bool {
        self.vertices.len() >= MOST
    }

    /// The path that a click on a vertex selects. Each further click takes the next way to it.
    pub fn next_path(&self, vertex: usize) -> Option<Path> {
        let mut paths = Vec::new();
        self.paths_to(vertex, &mut Vec::new(), &mut paths);
        paths.sort_unstable();
        let next =
            paths.iter().position(|path| path.leads_as(&self.selected)).map(|at| (at + 1) % paths.len());
        // Coming from elsewhere, the nearest way is the one that leaves the selection last.
        let common =
            |path: &Path| path.0.iter().zip(&self.selected.0).take_while(|(a, b)| a.leads_as(b)).count();
        next.map(|at| &paths[at]).or_else(|| paths.iter().rev().max_by_key(|path| common(path))).cloned()
    }

    fn paths_to(&self, vertex: usize, rest: &mut Vec<Step>, paths: &mut Vec<Path>) {
        if vertex == 0 {
            return paths.push(Path(rest.iter().rev().cloned().collect()));
        }
        for edge in self.edges.iter().filter(|edge| edge.to == vertex) {
            for step in &edge.steps {
                if paths.len() < FIRST {
                    rest.push(step.clone());
                    self.paths_to(edge.from, rest, paths);
                    rest.pop();
                }
            }
        }
    }

    /// Opens or folds a vertex. One that stands for the rest of a group shows more of that.
    pub fn toggle(&self, document: &mut Document, vertex: usize) {
        let Some(Vertex { path, shown, children, is_rest, .. }) = self.vertices.get(vertex) else { return };
        let number = match (is_rest, shown) {
            (true, _) => shown + 2 * WIDTH,
            (false, 0) if *children <= 2 * WIDTH => 2 * WIDTH,
            (false, 0) => WIDTH,
            _ => 0,
        };
        // The way to the selection is always open, so folding it selects the folded node.
        if number == 0 && self.edges.iter().any(|edge| edge.from == vertex && edge.is_selected) {
            document.select(self.next_path(vertex));
        }
        document.bookmarks.retain(|mark| mark.tag != FOLD || mark.path != *path);
        document.bookmarks.push(Bookmark { tag: FOLD, path: path.clone(), number });
    }
}
