//! The rows of the tree. Only the open rows are stored, and any other is worked out when it is shown.

use std::collections::{BTreeSet, btree_set};
use std::iter::Peekable;
use std::ops::Range;
use std::rc::Rc;

use super::{Diagnostic, Document};
use crate::scene::{Located, Path, Scene, Step};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Node, Severity, Value};

/// A new scene opens level by level, as far as this many rows allow.
const FIRST_ROWS: usize = 36;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub path: Path,
    /// 0 at the top.
    pub depth: usize,
    pub type_name: String,
    pub name: Option<String>,
    /// The parent's field that holds the node.
    pub field: Option<String>,
    pub is_use: bool,
    /// How many `USE`s name the node.
    pub uses: u32,
    /// A few words on the node's values.
    pub detail: String,
    pub category: Category,
    pub expandable: bool,
    pub expanded: bool,
    pub selected: bool,
    /// The worst diagnostic in the node's text.
    pub severity: Option<Severity>,
    /// Whether a Switch around it keeps it from being drawn.
    pub hidden: bool,
    /// Among its siblings, from 1, and their number.
    pub position: usize,
    pub siblings: usize,
}

#[derive(Default)]
pub(super) struct Outline {
    /// `None` until the first rows have been chosen.
    open: Option<BTreeSet<Path>>,
    layout: Option<Rc<Branch>>,
}

/// An open row.
struct Branch {
    at: Located,
    path: Path,
    /// The steps into the node's fields, whose rows come before the children's.
    fields: Vec<Step>,
    /// The open rows directly below, by their position.
    open: Vec<(usize, Branch)>,
    /// The number of rows below.
    rows: usize,
}

impl Outline {
    pub fn invalidate(&mut self) {
        self.layout = None;
    }

    pub fn carry_over(&mut self, follow: impl Fn(&Path) -> Option<Path>) {
        self.open = self.open.as_ref().map(|open| open.iter().filter_map(follow).collect());
        self.invalidate();
    }
}

fn width(node: &Node) -> usize {
    Step::into_fields(node).len() + node.children.len()
}

/// A row stands for all the copies that an Array makes of it.
fn row_path(path: &Path) -> Path {
    Path(path.0.iter().map(|step| Step { copy: 0, ..step.clone() }).collect())
}

fn first_rows(scene: &Scene) -> BTreeSet<Path> {
    let (mut open, mut rows) = (BTreeSet::new(), width(&scene.root));
    let mut pending = std::collections::VecDeque::from([(Path::default(), &scene.root)]);
    while let Some((path, node)) = pending.pop_front() {
        for (step, child) in Step::all(node).take(FIRST_ROWS) {
            let below = child.node.children.len();
            // An only row is opened however wide it is, or the tree would show nothing.
            if below > 0
                && !matches!(child.node.kind, Kind::Use | Kind::Instance | Kind::PROTO)
                && (rows + below <= FIRST_ROWS || width(node) == 1 && rows < FIRST_ROWS)
            {
                rows += below;
                open.insert(path.join(step.clone()));
                pending.push_back((path.join(step), &child.node));
            }
        }
    }
    open
}

impl Branch {
    /// Takes the paths below `path` from the front of `open`, which is in order.
    fn new(scene: &Scene, at: Located, path: Path, open: &mut Peekable<btree_set::Iter<Path>>) -> Self {
        let fields = Step::into_fields(&at.node).into_iter().map(|(step, _)| step).collect();
        let mut branch = Self { at, path, fields, open: Vec::new(), rows: 0 };
        while let Some(path) = open.next_if(|other| other.0.starts_with(&branch.path.0)) {
            // A row whose parent is closed stays open, unseen.
            if let [step] = &path.0[branch.path.0.len()..]
                && let Some((position, at)) = branch.position(step).zip(scene.descend(&branch.at, step))
            {
                branch.open.push((position, Self::new(scene, at, path.clone(), open)));
            }
        }
        branch.open.sort_by_key(|child| child.0);
        branch.rows = branch.width() + branch.open.iter().map(|child| child.1.rows).sum::<usize>();
        branch
    }

    fn width(&self) -> usize {
        self.fields.len() + self.at.node.children.len()
    }

    fn position(&self, step: &Step) -> Option<usize> {
        match step.field {
            None => Some(self.fields.len() + step.index as usize).filter(|&position| position < self.width()),
            Some(_) => self.fields.iter().position(|field| field.leads_as(step)),
        }
    }

    fn step(&self, position: usize) -> Step {
        self.fields
            .get(position)
            .cloned()
            .unwrap_or_else(|| Step::new(&self.at.node, None, position - self.fields.len()))
    }

    /// The open rows from this one down to the parent of row `index`, each with the position taken in it.
    fn find(&self, mut index: usize) -> Vec<(&Self, usize)> {
        let (mut chain, mut branch) = (Vec::new(), self);
        'levels: loop {
            for (position, child) in &branch.open {
                if index <= *position {
                    break;
                }
                if index <= position + child.rows {
                    chain.push((branch, *position));
                    (index, branch) = (index - position - 1, child);
                    continue 'levels;
                }
                index -= child.rows;
            }
            chain.push((branch, index));
            return chain;
        }
    }

    fn index_of(&self, steps: &[Step]) -> Option<usize> {
        let (step, rest) = steps.split_first()?;
        let position = self.position(step)?;
        let before = position
            + self
                .open
                .iter()
                .take_while(|child| child.0 < position)
                .map(|child| child.1.rows)
                .sum::<usize>();
        if rest.is_empty() {
            return Some(before);
        }
        Some(before + 1 + self.open.iter().find(|child| child.0 == position)?.1.index_of(rest)?)
    }

    fn hides(&self, position: usize) -> bool {
        let node = &self.at.node;
        let chosen = || node.members().nth(usize::try_from(node.int(Field::whichChoice)).ok()?);
        let which = match node.kind {
            Kind::VRMLSwitch => chosen().map_or(-1, |member| member.0 as i32),
            _ => node.int(Field::whichChild),
        };
        let fixed = matches!(node.kind, Kind::Switch | Kind::VRMLSwitch)
            && !self.at.node.flags.contains(crate::syntax::Flags::CONNECTED);
        fixed
            && which >= -1
            && position.checked_sub(self.fields.len()).is_some_and(|index| index as i64 != i64::from(which))
    }
}

impl Document {
    fn open_rows(&mut self) -> &mut BTreeSet<Path> {
        let scene = self.scene();
        self.outline.open.get_or_insert_with(|| first_rows(&scene))
    }

    fn layout(&mut self) -> Rc<Branch> {
        let scene = self.scene();
        let layout = self.outline.layout.take();
        let layout = layout.unwrap_or_else(|| {
            Rc::new(Branch::new(
                &scene,
                scene.top(),
                Path::default(),
                &mut self.open_rows().iter().peekable(),
            ))
        });
        self.outline.layout.insert(layout).clone()
    }

    pub fn row_count(&mut self) -> usize {
        self.layout().rows
    }

    pub fn rows(&mut self, range: Range<usize>) -> Vec<Row> {
        let (scene, layout, diagnostics) = (self.scene(), self.layout(), self.diagnostics());
        let row = |index| {
            let chain = layout.find(index);
            let &(parent, position) = chain.last()?;
            let step = parent.step(position);
            let at = scene.descend(&parent.at, &step)?;
            let path = parent.path.join(step.clone());
            let expandable = width(&at.node) > 0;
            Some(Row {
                depth: chain.len() - 1,
                type_name: if at.node.kind == Kind::Use { "USE" } else { at.node.type_name() }.into(),
                name: at.node.name.as_deref().map(Into::into),
                field: step.field,
                is_use: at.usage.is_some() || at.node.kind == Kind::Use,
                uses: scene.shared.get(&at.node.id).map_or(0, |shared| shared.uses),
                detail: detail(&at.node),
                category: at.node.kind.spec().category,
                expandable,
                expanded: expandable && parent.open.iter().any(|child| child.0 == position),
                selected: self.selected.as_ref().is_some_and(|selected| selected.leads_as(&path)),
                severity: severity(&at, &diagnostics),
                hidden: chain.iter().any(|(branch, position)| branch.hides(*position)),
                position: position + 1,
                siblings: parent.width(),
                path,
            })
        };
        (range.start..range.end.min(layout.rows)).filter_map(row).collect()
    }

    pub fn set_expanded(&mut self, path: &Path, expanded: bool) {
        let open = self.open_rows();
        if if expanded { open.insert(row_path(path)) } else { open.remove(&row_path(path)) } {
            self.outline.invalidate();
        }
    }

    /// Opens the rows above a path, and gives the index of its own.
    pub fn reveal(&mut self, path: &Path) -> Option<usize> {
        if let Some(index) = self.layout().index_of(&path.0) {
            return Some(index);
        }
        for above in std::iter::successors(path.parent(), Path::parent).filter(|above| !above.0.is_empty()) {
            self.set_expanded(&above, true);
        }
        self.layout().index_of(&path.0)
    }
}

fn severity(at: &Located, diagnostics: &[Diagnostic]) -> Option<Severity> {
    let (file, span) = at.site();
    let inside = |found: &&Diagnostic| {
        (*found.file == *file && span.contains(&found.span.start))
            || (at.node.kind != Kind::Instance
                && at.node.included().is_some_and(|included| *found.file == **included))
    };
    diagnostics.iter().filter(inside).map(|found| found.severity).max()
}

/// The value of a node's first field, or the length of its list.
pub fn detail(node: &Node) -> String {
    if node.kind == Kind::ROUTE {
        let [from, output, to, input] =
            [Field::fromNode, Field::fromField, Field::toNode, Field::toField].map(|field| node.text(field));
        return format!("{from}.{output} → {to}.{input}");
    }
    let Some(entry) =
        node.entries.iter().find(|entry| entry.value.nodes().is_empty() && entry.value != Value::None)
    else {
        return String::new();
    };
    let (name, ty) = (node.field_name(entry.field), node.field_type(entry.field));
    let arity = ty.map_or(1, |ty| ty.element.arity());
    let short = |number: &f32| format!("{}", (f64::from(*number) * 1000.0).round() / 1000.0 + 0.0);
    match &entry.value {
        Value::Texts(texts) => texts.first().map(|text| text.chars().take(40).collect()).unwrap_or_default(),
        Value::Floats(values) if values.len() <= arity.min(4) => {
            let numbers = values.iter().map(short).collect::<Vec<_>>().join(" ");
            if node.kind.spec().fields.len() > 1 { format!("{name} {numbers}") } else { numbers }
        }
        Value::Floats(values) if values.len() == arity => String::new(),
        Value::Floats(values) => format!("{name} × {}", values.len() / arity),
        Value::Ints(_) if node.kind == Kind::RotationXYZ => {
            format!("{} {}", node.choice(Field::axis), short(&node.float(Field::angle)))
        }
        Value::Ints(_) if !node.choice(entry.field).is_empty() => node.choice(entry.field).into(),
        Value::Ints(values) if values.len() == 1 => format!("{name} {}", values[0]),
        Value::Ints(values) => format!("{name} × {}", values.len() / arity),
        _ => String::new(),
    }
}
