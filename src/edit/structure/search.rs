//! Finds nodes by name or type.

use rustc_hash::FxHashSet;

use crate::document::Document;
use crate::scene::{Path, Scene, Step};
use crate::schema::Kind;
use crate::syntax::{Node, NodeId};

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub path: Path,
    /// As in `DEF wheel Cylinder`, or `USE wheel`.
    pub title: String,
    /// The nearest name around it, and its line.
    pub place: String,
}

/// The paths to the first `limit` nodes that pass a test. A `USE` is tested but not entered.
pub(super) fn find(scene: &Scene, test: &dyn Fn(&Node) -> bool, limit: usize) -> Vec<Path> {
    let (steps, files, found) = Default::default();
    let mut finder = Finder { test, limit, steps, files, found };
    finder.within(&scene.root);
    finder.found
}

struct Finder<'a> {
    test: &'a dyn Fn(&Node) -> bool,
    limit: usize,
    steps: Vec<Step>,
    /// The files that have been searched, by their first nodes.
    files: FxHashSet<NodeId>,
    found: Vec<Path>,
}

impl Finder<'_> {
    fn within(&mut self, node: &Node) {
        let again = node.is_link()
            && node
                .children
                .first()
                .is_some_and(|first| node.kind == Kind::Use || !self.files.insert(first.node.id));
        for (step, child) in Step::all(node).take_while(|_| !again) {
            if self.found.len() >= self.limit {
                return;
            }
            self.steps.push(step);
            if (self.test)(&child.node) {
                self.found.push(Path(self.steps.clone()));
            }
            if child.node.height > 1 {
                self.within(&child.node);
            }
            self.steps.pop();
        }
    }
}

/// The first `limit` nodes whose name or type holds `query`, in any letter case.
pub fn search(document: &mut Document, query: &str, limit: usize) -> Vec<Found> {
    let (scene, query) = (document.scene(), query.trim().as_bytes());
    let holds = |text: &str| {
        query.is_empty() || text.as_bytes().windows(query.len()).any(|part| part.eq_ignore_ascii_case(query))
    };
    let test =
        |node: &Node| node.name.as_deref().is_some_and(holds) || !query.is_empty() && holds(node.type_name());
    let describe = |path: Path| {
        let trail = scene.trail(&path);
        let (at, above) = trail.split_last()?;
        let title = match (&at.node.name, at.usage.is_some() || at.node.kind == Kind::Use) {
            (Some(name), true) => format!("USE {name}"),
            (Some(name), false) => format!("DEF {name} {}", at.node.type_name()),
            (None, _) => at.node.type_name().into(),
        };
        let (file, span) = at.site();
        let line = document.text(&file)?.line_column(span.start).0;
        let owner =
            above.iter().rev().find_map(|at| at.node.name.as_ref()).map(|name| format!("in {name}, "));
        let file = if file == scene.main { "line ".into() } else { format!("{file}:") };
        Some(Found { path, title, place: format!("{}{file}{line}", owner.unwrap_or_default()) })
    };
    find(&scene, &test, limit).into_iter().filter_map(describe).collect()
}
