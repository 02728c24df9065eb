//! CSG trees in the text. A solid is a Switch whose first child holds the operands and whose second,
//! which it shows, holds the result.

use std::ops::Range;
use std::rc::Rc;

use flate2::Crc;
use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::alone;
use super::block::{Block, Header, need_inventor, nested};
use super::job::{Job, Order};
use crate::document::Document;
use crate::edit::nodes::{GONE, holds_children, sound};
use crate::edit::{self, Declined, Outcome, Source};
pub use crate::geometry::solids::Operation;
use crate::geometry::solids::{Operand, Shell};
use crate::scene::{Located, Path, Step};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Flags, Node, NodeId, Value};
use crate::traverse::Item;

const TAG: &str = "@solid";
/// The key of the operands' checksum.
const FROM: &str = "from";
pub const MAX_TRIANGLES: u64 = 200_000;
pub const MAX_SHAPES: u32 = 200;
/// The most children, drawn or not, among which operands are looked for.
const MAX_CHILDREN: usize = 600;

pub const OPERATIONS: [(Operation, &str); 3] = [
    (Operation::Union, "union"),
    (Operation::Intersection, "intersection"),
    (Operation::Difference, "difference"),
];

/// Some children of a group, with the properties that they inherit.
pub struct Operands {
    /// To their group.
    pub path: Path,
    group: Located,
    indices: Range<usize>,
    inherited: Vec<Rc<Node>>,
}

fn may_draw(node: &Rc<Node>) -> bool {
    let node = node.target();
    matches!(node.kind.spec().category, Category::Shape | Category::Grouping | Category::Kit)
        || node.is_link()
}

impl Operands {
    fn new(document: &mut Document, path: &Path, indices: Range<usize>) -> Option<Self> {
        let scene = document.scene();
        let group = scene.locate(path)?;
        let inherited = alone::inherited(&scene, &path.join(Step::new(&group.node, None, indices.start)));
        Some(Self { path: path.clone(), group, indices, inherited })
    }

    /// The children of the nearest group, at the end of a path or around it, that has two or more to draw.
    pub fn near(document: &mut Document, path: &Path) -> Option<Self> {
        let scene = document.scene();
        let groups: Vec<Located> = [scene.top()].into_iter().chain(scene.trail(path)).collect();
        groups.iter().enumerate().rev().find_map(|(depth, Located { node, .. })| {
            let shows_all = matches!(node.kind, Kind::Root | Kind::Group | Kind::TransformSeparator)
                || node.kind.spec().behaviour == Kind::Separator;
            let first = node.children.iter().position(|child| may_draw(&child.node))?;
            let last = node.children.iter().rposition(|child| may_draw(&child.node))?;
            let fits = shows_all && holds_children(node.kind) && first < last;
            fits.then(|| Self::new(document, &Path(path.0[..depth].into()), first..last + 1)).flatten()
        })
    }

    fn nodes(&self) -> Vec<Rc<Node>> {
        alone::children(&self.group.node, self.indices.clone())
    }

    /// The name of each child that may draw something, and the path to it.
    pub fn list(&self) -> Vec<(String, Path)> {
        let children = self.indices.clone().zip(self.nodes()).filter(|(_, node)| may_draw(node));
        let describe = |(index, node): (usize, Rc<Node>)| {
            let name = node.name.as_deref().unwrap_or(node.type_name());
            (name.into(), self.path.join(Step::new(&self.group.node, None, index)))
        };
        children.map(describe).collect()
    }

    /// Stands for all that the operands' shapes depend on, wherever that is written.
    pub(crate) fn checksum(&self) -> String {
        let (mut crc, mut known) = (Crc::new(), FxHashMap::default());
        self.inherited.iter().chain(&self.nodes()).for_each(|node| crc.update(&content(node, &mut known)));
        format!("{:08x}", crc.sum())
    }

    fn job(&self, document: &mut Document, operation: Operation) -> Result<Job, Declined> {
        let nodes = self.nodes();
        let whole = alone::draw(document, &self.inherited, &nodes);
        if whole.triangles > MAX_TRIANGLES || whole.instances > MAX_SHAPES || nodes.len() > MAX_CHILDREN {
            return Err(Declined(format!(
                "These are {} nodes with {} shapes and {} triangles, and the limits for one solid are \
                 {MAX_CHILDREN}, {MAX_SHAPES} and {MAX_TRIANGLES}.",
                nodes.len(),
                whole.instances,
                whole.triangles
            )));
        }
        let (scene, mut operands, mut start) = (document.scene(), Vec::new(), 0);
        for (name, path) in self.list() {
            let count = path.0.last().map_or(0, |step| step.index as usize + 1 - self.indices.start);
            let end = alone::draw(document, &self.inherited, &nodes[..count]).instances;
            let (file, site) = scene.locate(&path).ok_or(GONE)?.site();
            let name = format!("{name} on line {}", Source::of(document, &file)?.line(site.start));
            let mut shells = Vec::new();
            whole.each_of(&(start..end), |_, _| false, |item, outer, _| shells.push(shell(item, outer)));
            if shells.iter().any(|shell| shell.corners.is_empty()) {
                return Err(Declined(format!(
                    "{name} holds lines, points or flat text, which have no inside."
                )));
            }
            // A solid that came out empty still takes part, while a group of properties does not.
            if !shells.is_empty() || holds_switch(&nodes[count - 1]) {
                operands.push(Operand { name, shells });
            }
            start = end;
        }
        let mut color = [0; 4];
        let probe = alone::draw(document, &self.inherited, &[Node::draft(Kind::Cube).finish()]);
        probe.each_of(&(0..1), |_, _| false, |item, _, _| color = item.material.diffuse);
        Ok(Job::Combine(operation, operands, color))
    }

    fn header(&self, operation: Operation) -> Header {
        let name = OPERATIONS.iter().find(|each| each.0 == operation).map_or("", |each| each.1);
        Header { name: name.into(), values: vec![(FROM.into(), self.checksum())] }
    }

    /// Puts a solid in the place of the operands, and tells the path that it will have.
    pub fn combine(&self, document: &mut Document, operation: Operation) -> Result<(Order, Path), Declined> {
        need_inventor(document, &self.group.file)?;
        let source = Source::around(document, &self.group)?;
        sound(&source, &self.group)?;
        let mut lights = false;
        for node in self.nodes() {
            node.each_with(Flags::HAS_ANCHOR, 0, &mut |node, _| {
                lights |= matches!(node.kind.spec().category, Category::Light | Category::Camera);
            });
        }
        if lights {
            return Err("A light or a camera stands among these shapes. Move it before them first.".into());
        }
        let written = &self.group.node.children[self.indices.clone()];
        let (first, last) = written.first().zip(written.last()).ok_or(GONE)?;
        let (start, end) = (self.group.start + first.span().start, self.group.start + last.span().end);
        // A comment on the last line, such as a parameter's, stays with its node.
        let span = start..source.line_rest(end).unwrap_or(end);
        let (indent, file) = (source.indent(start).to_string(), self.group.file.clone());
        let operands =
            format!("Separator {{\n  {}\n}}", source.indented(&source.dedented(span.clone()), "  "));
        let operands = format!("Switch {{\n  whichChild 1\n  {}", source.indented(&operands, "  "));
        let (job, header) = (self.job(document, operation)?, self.header(operation));
        let finish = move |document: &mut Document, body: &str| {
            if body.is_empty() {
                return Err(Declined(format!("The {} of these shapes is empty.", header.name)));
            }
            let result = nested("Separator", &header.over(TAG, body)).replace('\n', "\n  ");
            let source = Source::of(document, &file)?;
            Ok(vec![source.edit(span, source.indented(&format!("{operands}\n  {result}\n}}"), &indent))])
        };
        let path = self.path.join(Step::new(&self.group.node, None, self.indices.start));
        Ok((Order::new(document, job, Box::new(finish)), path))
    }
}

fn holds_switch(node: &Rc<Node>) -> bool {
    let node = node.target();
    node.kind == Kind::Switch || node.children.iter().any(|child| child.node.kind == Kind::Switch)
}

fn shell(item: &Item, outer: &Affine3A) -> Shell {
    let (matrix, mesh) = (*outer * Affine3A::from(item.matrix), item.mesh.solid());
    let count = if item.look.billboard { 0 } else { mesh.triangle_count() };
    let mut corners = mesh.indices[..count * 3].to_vec();
    if matrix.matrix3.determinant() < 0.0 {
        corners.reverse();
    }
    let color =
        |face: &[u32]| item.mesh.colors.get(face[0] as usize).copied().unwrap_or(item.material.diffuse);
    let points = mesh.positions.iter().map(|&point| matrix.transform_point3(point).into()).collect();
    Shell { points, colors: corners.chunks(3).map(color).collect(), corners }
}

/// A checksum of a node's types and values, which names and layout do not change.
fn content(node: &Rc<Node>, known: &mut FxHashMap<NodeId, [u8; 4]>) -> [u8; 4] {
    let node = node.target();
    if let Some(&sum) = known.get(&node.id) {
        return sum;
    }
    let mut crc = Crc::new();
    crc.update(node.type_name().as_bytes());
    for entry in &node.entries {
        crc.update(node.field_name(entry.field).as_bytes());
        crc.update(&[entry.ignored.into()]);
        match &entry.value {
            Value::Floats(values) => crc.update(bytemuck::cast_slice(values)),
            Value::Ints(values) => crc.update(bytemuck::cast_slice(values)),
            Value::Texts(texts) => crc.update(texts.join("\n").as_bytes()),
            Value::Connection(connection) => crc.update(connection.output.as_bytes()),
            Value::Nodes(_) | Value::None => {}
        }
        entry.value.nodes().iter().for_each(|part| crc.update(&content(&part.node, known)));
    }
    node.children.iter().for_each(|child| crc.update(&content(&child.node, known)));
    *known.entry(node.id).or_insert(crc.sum().to_le_bytes())
}

pub struct Solid {
    /// To the Switch.
    pub path: Path,
    switch: Located,
    pub operation: Operation,
    pub operands: Operands,
    pub result: Block,
}

impl Solid {
    /// The inner ones come before those that they are operands of. An error tells of a faulty comment.
    pub fn all(document: &mut Document) -> Vec<Result<Self, String>> {
        Block::all(document, TAG).into_iter().map(|(_, block)| Self::read(document, block?)).collect()
    }

    fn read(document: &mut Document, result: Block) -> Result<Self, String> {
        let line = Source::of(document, &result.at.file).map_or(0, |source| source.line(result.at.start));
        let fault = |cause: &str| format!("{}:{line}: {cause}", result.at.file);
        let operation = OPERATIONS.iter().find(|each| each.1 == result.header.name);
        let operation = operation.ok_or_else(|| fault("expected union, intersection or difference"))?.0;
        let path = result.path.parent().unwrap_or_default();
        let is_second = result.path.0.last().is_some_and(|step| step.index == 1);
        let switch = document.scene().locate(&path).filter(|at| at.node.kind == Kind::Switch && is_second);
        let operands = switch.as_ref().and_then(|switch| {
            let count = switch.node.children.first()?.node.target().children.len();
            Operands::new(document, &path.join(Step::new(&switch.node, None, 0)), 0..count)
        });
        let (switch, operands) =
            switch.zip(operands).ok_or_else(|| fault("a solid must be the second child of a Switch"))?;
        Ok(Self { path, switch, operation, operands, result })
    }

    /// The innermost one that a path leads through, or else one in the group at its end.
    pub fn around(document: &mut Document, path: &Path) -> Option<Self> {
        let (trail, mut all) = (document.scene().trail(path), Self::all(document));
        let children = trail.last().map_or(&[][..], |at| &at.node.children);
        let sole = children.iter().rfind(|child| may_draw(&child.node)).map(|child| child.node.target().id);
        let mut ids = sole.into_iter().chain(trail.iter().rev().map(|at| at.node.id));
        let is =
            |id, solid: &Result<Self, String>| solid.as_ref().is_ok_and(|solid| solid.switch.node.id == id);
        let index = ids.find_map(|id| all.iter().position(|solid| is(id, solid)))?;
        all.swap_remove(index).ok()
    }

    /// Its name, or else its line.
    pub fn title(&self, document: &Document) -> String {
        let line = Source::of(document, &self.switch.file).map_or(0, |source| source.line(self.switch.start));
        self.switch.node.name.as_deref().map_or(format!("Solid on line {line}"), Into::into)
    }

    /// Whether the operands have changed since the result was made.
    pub fn is_stale(&self) -> bool {
        self.result.header.get(FROM) != Some(&self.operands.checksum())
    }

    /// The first that needs an update and can have one. Updating until there is none brings a whole tree
    /// up to date.
    pub fn next_stale(document: &mut Document) -> Option<Self> {
        let all: Vec<Self> = Self::all(document).into_iter().flatten().collect();
        let open: Vec<Path> =
            all.iter().filter(|solid| solid.shows_operands()).map(|solid| solid.path.clone()).collect();
        let holds_open = |solid: &Self| open.iter().any(|path| path.0.starts_with(&solid.operands.path.0));
        all.into_iter().find(|solid| !holds_open(solid) && solid.is_stale())
    }

    /// Works the result out anew. Changes that were made to it by hand are lost only with `discard`.
    pub fn update(
        &self,
        document: &mut Document,
        operation: Operation,
        discard: bool,
    ) -> Result<Order, Declined> {
        self.result.guard(document, discard)?;
        sound(&Source::of(document, &self.operands.group.file)?, &self.operands.group)?;
        let (job, header) = (self.operands.job(document, operation)?, self.operands.header(operation));
        let result = self.result.clone();
        let finish =
            move |document: &mut Document, body: &str| result.replace(document, &header.over(TAG, body));
        Ok(Order::new(document, job, Box::new(finish)))
    }

    pub fn shows_operands(&self) -> bool {
        self.switch.node.int(Field::whichChild) == 0
    }

    /// The solids around this one open with it, and those inside close with it.
    pub fn show_operands(&self, document: &mut Document, show: bool) -> Outcome {
        let mut edits = Vec::new();
        for other in Self::all(document).into_iter().flatten() {
            let (outer, inner) = if show { (&other.path, &self.path) } else { (&self.path, &other.path) };
            if inner.0.starts_with(&outer.0) {
                edits.extend(edit::set_ints(
                    document,
                    &other.switch,
                    Field::whichChild,
                    &[i32::from(!show)],
                )?);
            }
        }
        Ok(edits)
    }
}
