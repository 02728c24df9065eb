//! Paths: an instance is the way from the root to a node.

use std::ops::Range;
use std::rc::Rc;

use super::Scene;
use crate::schema::{Field, Kind};
use crate::syntax::{Child, Node, Value};

/// A `USE` takes no step of its own: the step to it leads to the node that it names.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(transparent)]
pub struct Path(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Step {
    /// `None` for a group's children. A connection's source comes after the field's own nodes.
    pub field: Option<String>,
    pub index: u32,
    /// Which copy, below an Array or a MultipleCopy.
    #[serde(default, skip_serializing_if = "is_first")]
    pub copy: u32,
}

fn is_first(copy: &u32) -> bool {
    *copy == 0
}

impl Step {
    pub fn new(parent: &Node, field: Option<Field>, index: usize) -> Self {
        Self { field: field.map(|field| parent.field_name(field).into()), index: index as u32, copy: 0 }
    }

    /// Every step that leads on from a node, fields first.
    pub fn all(parent: &Node) -> impl Iterator<Item = (Self, &Child)> {
        let children =
            parent.children.iter().enumerate().map(|(index, child)| (Self::new(parent, None, index), child));
        Self::into_fields(parent).into_iter().chain(children)
    }

    /// The steps into a node's fields.
    pub fn into_fields(parent: &Node) -> Vec<(Self, &Child)> {
        let mut steps: Vec<(Self, &Child)> = Vec::new();
        for entry in &parent.entries {
            let counts = matches!(entry.value, Value::Connection(_))
                || parent.entry(entry.field).is_some_and(|last| std::ptr::eq(last, entry));
            let nodes = entry.value.nodes().iter().filter(|_| counts);
            let name = Some(parent.field_name(entry.field));
            let first = steps.iter().filter(|step| step.0.field.as_deref() == name).count();
            steps.extend(
                nodes
                    .enumerate()
                    .map(|(index, node)| (Self::new(parent, Some(entry.field), first + index), node)),
            );
        }
        steps
    }

    pub fn follow<'a>(&self, parent: &'a Node) -> Option<&'a Child> {
        match self.field {
            None => parent.children.get(self.index as usize),
            Some(_) => Self::into_fields(parent)
                .into_iter()
                .find(|(step, _)| step.leads_as(self))
                .map(|found| found.1),
        }
    }

    /// Whether both lead to the same node, whichever copy of it.
    pub fn leads_as(&self, other: &Self) -> bool {
        self.index == other.index && self.field == other.field
    }
}

impl Path {
    #[must_use]
    pub fn join(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    pub fn parent(&self) -> Option<Self> {
        self.0.split_last().map(|(_, steps)| Self(steps.to_vec()))
    }

    /// Whether both end at the same row of the tree, whichever copies they go through.
    pub fn leads_as(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|(a, b)| a.leads_as(b))
    }
}

/// A node and where it is written.
#[derive(Clone, Debug)]
pub struct Located {
    /// Never a `USE`, unless that names nothing.
    pub node: Rc<Node>,
    pub file: Rc<str>,
    pub start: usize,
    /// The `USE` through which the last step came.
    pub usage: Option<(Rc<str>, Range<usize>)>,
}

impl Located {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.node.len as usize
    }

    /// Where the last step stands in its parent: the `USE`, or the node itself.
    pub fn site(&self) -> (Rc<str>, Range<usize>) {
        self.usage.clone().unwrap_or_else(|| (self.file.clone(), self.span()))
    }

    /// The file and the offset from which the offsets of the children, or of the fields, count.
    pub fn origin(&self, of_children: bool) -> (&Rc<str>, usize) {
        self.node.included().filter(|_| of_children).map_or((&self.file, self.start), |file| (file, 0))
    }
}

impl Scene {
    pub fn top(&self) -> Located {
        Located { node: self.root.clone(), file: self.main.clone(), start: 0, usage: None }
    }

    pub fn descend(&self, parent: &Located, step: &Step) -> Option<Located> {
        Some(self.place(parent, step.follow(&parent.node)?, step.field.is_none()))
    }

    fn place(&self, parent: &Located, child: &Child, is_child: bool) -> Located {
        let (file, origin) = parent.origin(is_child);
        let here = Located {
            node: child.node.clone(),
            file: file.clone(),
            start: origin + child.start as usize,
            usage: None,
        };
        let target = child.node.target();
        match self.shared.get(&target.id).filter(|_| child.node.kind == Kind::Use) {
            Some(def) => Located {
                node: target.clone(),
                file: def.file.clone(),
                start: def.start,
                usage: Some(here.site()),
            },
            None => here,
        }
    }

    /// The node after each step, as far as the path leads.
    pub fn trail(&self, path: &Path) -> Vec<Located> {
        let descend = |at: &mut Located, step| {
            *at = self.descend(at, step)?;
            Some(at.clone())
        };
        path.0.iter().scan(self.top(), descend).collect()
    }

    pub fn locate(&self, path: &Path) -> Option<Located> {
        path.0.iter().try_fold(self.top(), |at, step| self.descend(&at, step))
    }

    /// Goes on from `path`, which ends at `at`, to the innermost node that is written around an
    /// offset of `file`.
    pub fn narrow(&self, mut path: Path, mut at: Located, file: &str, offset: usize) -> Path {
        loop {
            let around = |step: &Step, child: &Child| {
                let (origin_file, origin) = at.origin(step.field.is_none());
                **origin_file == *file
                    && (origin + child.span().start..=origin + child.span().end).contains(&offset)
            };
            let origin = at.origin(true).1;
            let index = at
                .node
                .children
                .partition_point(|child| origin + child.start as usize <= offset)
                .saturating_sub(1);
            let child = at.node.children.get(index).map(|child| (Step::new(&at.node, None, index), child));
            let found = child
                .into_iter()
                .chain(Step::into_fields(&at.node))
                .find(|(step, child)| around(step, child));
            let Some((step, child)) = found else { return path };
            let next = self.place(&at, child, step.field.is_none());
            path.0.push(step);
            if next.usage.is_some() {
                return path;
            }
            at = next;
        }
    }

    /// The path to the first node that includes `file`, which is empty for the main file.
    pub fn path_to_file(&self, file: &str) -> Option<Path> {
        fn search(node: &Node, file: &str, seen: &mut rustc_hash::FxHashSet<u64>) -> Option<Vec<Step>> {
            if node.included().is_some_and(|name| **name == *file) {
                return Some(Vec::new());
            }
            let open = node.flags.contains(crate::syntax::Flags::HAS_REFERENCE)
                && node.kind != Kind::Use
                && seen.insert(node.id);
            Step::all(node).take_while(|_| open).find_map(|(step, child)| {
                search(&child.node, file, seen).map(|steps| [step].into_iter().chain(steps).collect())
            })
        }
        if *self.main == *file {
            Some(Path::default())
        } else {
            search(&self.root, file, &mut Default::default()).map(Path)
        }
    }
}
