//! Expands the instances of PROTOs.
//!
//! A PROTO's body is linked once for each instance, and becomes that instance's children, as a
//! file's nodes become a File's. Only the nodes with an `IS`, and those above them, are copied; the
//! rest is shared by all instances. A PROTO sees only those before it, so none can hold itself.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::routes::event;
use super::{Definition, Names, Pass, recast};
use crate::scene::files::Need;
use crate::schema::{Element, Field, FieldType, Kind, Role, Scalar};
use crate::syntax::{Binding, Child, Declaration, Entry, Flags, Node, NodeId, Note, Value, quote};

/// The most nodes that the instances in one scene may copy.
const MAX_EXPANDED: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Protos<'a> {
    /// The PROTOs at the top of each file, for EXTERNPROTOs to choose from.
    exported: FxHashMap<Rc<str>, Visible<'a>>,
    /// For each instance that a ROUTE may name, the nodes of its body that have an `IS`.
    pub ports: FxHashMap<NodeId, Vec<(&'a Binding, Rc<Node>)>>,
    pub spent: usize,
    /// How often another file has been asked for.
    pub fetches: usize,
    pub refused: bool,
}

/// The latest PROTO, which leads on to the earlier ones.
type Visible<'a> = Option<Rc<Proto<'a>>>;

struct Proto<'a> {
    name: &'a str,
    /// `None` for an EXTERNPROTO whose file is missing.
    body: Option<Rc<Body<'a>>>,
    earlier: Visible<'a>,
    /// Stands for this PROTO and all that it and the earlier ones are made from.
    stamp: u64,
}

struct Body<'a> {
    node: &'a Node,
    file: Rc<str>,
    start: usize,
    /// One for each of the node's declarations.
    defaults: Vec<Value>,
    /// Those that hold no node.
    plain_defaults: Rc<[(Field, Value)]>,
    visible: Visible<'a>,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    visible: Visible<'a>,
    /// In a body, the PROTO's fields with this instance's values.
    interface: Option<(&'a [Declaration], Vec<Value>)>,
    /// In the body of an instance that a ROUTE may name.
    ports: Option<Vec<(&'a Binding, Rc<Node>)>>,
    /// Whether a ROUTE may lead to that instance.
    routed: bool,
}

/// A long chain is taken apart link by link, since dropping it whole would need as deep a stack.
impl Drop for Proto<'_> {
    fn drop(&mut self) {
        self.body = None;
        while let Some(mut earlier) = self.earlier.take().and_then(Rc::into_inner) {
            self.earlier = earlier.earlier.take();
        }
    }
}

impl<'a> Protos<'a> {
    pub fn export(&mut self, file: &Rc<str>, scope: &Scope<'a>) {
        self.exported.insert(file.clone(), scope.visible.clone());
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent > MAX_EXPANDED
    }
}

fn each<'p, 'a>(visible: &'p Visible<'a>) -> impl Iterator<Item = &'p Proto<'a>> {
    std::iter::successors(visible.as_deref(), |proto| proto.earlier.as_deref())
}

fn stamp(visible: &Visible) -> u64 {
    visible.as_ref().map_or(0, |proto| proto.stamp)
}

fn hash(value: impl Hash) -> u64 {
    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(value)
}

/// A value that was read by its looks, as one of type `ty`.
fn coerce(value: &Value, ty: FieldType) -> Option<Value> {
    let arity = ty.element.arity();
    let fits = |count: usize| match ty.element {
        Element::Image => count >= arity,
        _ if ty.many => count.is_multiple_of(arity),
        _ => count == arity,
    };
    match (value, ty.element.scalar()) {
        (Value::Floats(floats), Scalar::Float) => fits(floats.len()).then(|| value.clone()),
        (Value::Ints(ints), Scalar::Int) => fits(ints.len()).then(|| value.clone()),
        (Value::Texts(_), Scalar::Text) | (Value::Nodes(_), Scalar::Node) => Some(value.clone()),
        (Value::Texts(_), _) if matches!(ty.element, Element::Enum | Element::BitMask) => Some(value.clone()),
        (Value::Floats(floats), Scalar::Int) => (fits(floats.len())
            && floats.iter().all(|float| float.fract() == 0.0))
        .then(|| Value::Ints(floats.iter().map(|&float| float as i32).collect::<Vec<_>>().into())),
        (Value::Ints(ints), Scalar::Float) => fits(ints.len())
            .then(|| Value::Floats(ints.iter().map(|&int| int as f32).collect::<Vec<_>>().into())),
        (Value::Floats(floats), Scalar::Text) if floats.is_empty() => Some(Value::Texts(Rc::new([]))),
        (Value::Floats(floats), Scalar::Node) if floats.is_empty() => Some(Value::Nodes(Box::default())),
        _ => None,
    }
}

impl<'a> Pass<'a> {
    pub(super) fn statement(&mut self, node: &'a Node, start: usize, wanted: Flags, names: &mut Names<'a>) {
        if node.kind == Kind::ROUTE {
            return self.route(node, start, names);
        }
        let Some(name) = node.name.as_deref() else { return };
        let body = match node.kind {
            Kind::PROTO => self.define(node, start, wanted, &names.scope.visible),
            _ => self.external(node, start),
        };
        let earlier = names.scope.visible.take();
        let made_from =
            body.as_ref().map(|body| (body.node.id, &body.file, body.start, stamp(&body.visible)));
        let stamp = hash((name, made_from, stamp(&earlier)));
        names.scope.visible = Some(Rc::new(Proto { name, body, earlier, stamp }));
    }

    fn define(
        &mut self,
        node: &'a Node,
        start: usize,
        wanted: Flags,
        visible: &Visible<'a>,
    ) -> Option<Rc<Body<'a>>> {
        let file = self.includers.last()?.clone();
        let mut names = Names::default();
        names.scope.visible = visible.clone();
        let mut default = |declared: &Declaration| {
            let Some(entry) = node.entry(declared.field) else { return Value::None };
            let mut value = entry.value.clone();
            for (slot, part) in value.nodes_mut().iter_mut().zip(entry.value.nodes()) {
                slot.node = self.node(&part.node, start + part.start as usize, wanted, &mut names, false);
            }
            self.lend(&value, start);
            value
        };
        let defaults: Vec<Value> = node.declarations().iter().map(&mut default).collect();
        let fields = node.declarations().iter().map(|declared| declared.field);
        let plain_defaults = fields.zip(defaults.clone()).filter(|pair| pair.1.nodes().is_empty()).collect();
        self.close(names, &file);
        Some(Rc::new(Body { node, file, start, defaults, plain_defaults, visible: visible.clone() }))
    }

    fn external(&mut self, node: &Node, start: usize) -> Option<Rc<Body<'a>>> {
        let span = node.entry(Field::address)?.span();
        let span = start + span.start..start + span.end;
        let address = self.first_found(node.texts(Field::address), Need::Scene)?;
        let (written, name) = address.rsplit_once('#').unwrap_or((address, ""));
        let (file, _) = self.fetch(written, Need::Scene, span.clone())?;
        let exported = self.protos.exported.get(&file)?.clone();
        let mut protos = each(&exported);
        let own = |proto: &&Proto| proto.body.as_ref().is_some_and(|body| body.file == file);
        let found =
            if name.is_empty() { protos.filter(own).last() } else { protos.find(|proto| proto.name == name) };
        let Some(body) = found.map(|proto| proto.body.clone()) else {
            let which = if name.is_empty() { String::new() } else { format!(" named {}", quote(name)) };
            self.note(Note::warning(span, format!("{} has no PROTO{which}", quote(written))));
            return None;
        };
        body
    }

    /// Records where the nodes of a value are written, since an `IS` shows them in another place.
    fn lend(&mut self, value: &Value, start: usize) {
        let Some(file) = self.includers.last() else { return };
        for part in value.nodes().iter().filter(|part| part.node.kind != Kind::Use) {
            let definition = Definition { file: file.clone(), start: start + part.start as usize, uses: 0 };
            self.scene.shared.entry(part.node.id).or_insert(definition);
        }
    }

    /// As [`adapt`](Self::adapt), but a plain instance that the last pass expanded is taken over
    /// whole, so that a keystroke costs little in a file with thousands of them.
    pub(super) fn adapted(
        &mut self,
        written: &'a Node,
        linked: &Node,
        start: usize,
        names: &mut Names<'a>,
    ) -> Rc<Node> {
        if self.salt != 0 || written.name.is_some() || written.height > 1 {
            return self.adapt(written, linked, start, names);
        }
        // What is kept is a holder of the instance, whose length is what the expansion cost.
        let key = hash((linked.id, stamp(&names.scope.visible), self.depth));
        let affordable = |holder: &&Rc<Node>| self.protos.spent + holder.len as usize <= MAX_EXPANDED;
        if let Some(holder) = self.old_copies.get(&key).filter(affordable) {
            self.protos.spent += holder.len as usize;
            self.copies.insert(key, holder.clone());
            return holder.target().clone();
        }
        let effects = |pass: &Self| (pass.noted, pass.protos.fetches);
        let (before, spent) = (effects(self), self.protos.spent);
        let node = self.adapt(written, linked, start, names);
        let stands_alone = !node.flags.intersects(Flags::HAS_USE | Flags::HAS_CONNECTION);
        if stands_alone && effects(self) == before && !self.protos.is_exhausted() {
            let (len, children) =
                ((self.protos.spent - spent) as u32, [Child { start: 0, node: node.clone() }].into());
            self.copies.insert(key, Node { len, children, ..Node::draft(Kind::Use) }.finish());
        }
        node
    }

    /// Gives a node whose parts are linked the values of its `IS`s, its PROTO's body, and the mark
    /// of a ROUTE's target.
    fn adapt(&mut self, written: &'a Node, linked: &Node, start: usize, names: &mut Names<'a>) -> Rc<Node> {
        let bound = !written.bindings().is_empty();
        let mut node = linked.redraft();
        let routed = names.routes.may_reach(written) || (bound && names.scope.routed);
        let mut sources = Vec::new();
        for binding in written.bindings() {
            self.bind(&mut node, binding, start, &names.scope, &mut sources);
        }
        let mut ports = None;
        if node.kind == Kind::Instance {
            let named = written.name.is_some() || (bound && names.scope.ports.is_some());
            let scope = Scope { ports: named.then(Vec::new), routed, ..Scope::default() };
            ports = self.expand(&mut node, written.id, start, &names.scope.visible, scope, &mut sources);
        } else if bound
            && !node.is_link()
            && let Some((file, root)) = self.reference(&node, start)
        {
            node.extra.get_or_insert_default().included = Some(file);
            node.children = root.map(|root| root.children.clone()).unwrap_or_default();
        }
        node.flags.set(Flags::ROUTED, routed && node.kind != Kind::Instance);

        // The key stands for all that went into the copy, so the last pass's can stand for it.
        sources.extend(node.children.iter().flat_map(|child| [child.node.target().id, child.start.into()]));
        let key = hash((linked.id, self.salt, routed, node.kind, node.included(), sources));
        let node = self.old_copies.get(&key).cloned().unwrap_or_else(|| node.finish());
        self.copies.insert(key, node.clone());
        self.protos.ports.extend(ports.map(|ports| (node.id, ports)));
        if let Some(ports) = &mut names.scope.ports {
            ports.extend(written.bindings().iter().map(|binding| (binding, node.clone())));
        }
        node
    }

    /// Gives one field the value that its `IS` names. The ids of any nodes in that go to `sources`.
    fn bind(
        &mut self,
        node: &mut Node,
        binding: &Binding,
        start: usize,
        scope: &Scope,
        sources: &mut Vec<u64>,
    ) {
        let span = start + binding.start as usize..start + binding.end as usize;
        let Some((declarations, values)) = &scope.interface else {
            return self.note(Note::error(span, "`IS` belongs in the body of a PROTO"));
        };
        let Some(index) = declarations.iter().position(|declared| declared.name == binding.name) else {
            let hint = self.guess(&binding.name, declarations.iter().map(|declared| &*declared.name));
            let message = format!("the PROTO has no field {}", quote(&binding.name));
            return self.note(Note::error(span, message).maybe_hint(hint));
        };
        let (from, spec) = (declarations[index].ty, event(node.kind, &binding.field));
        let (field, ty) = match (node.field_named(&binding.field), spec) {
            (_, Some(spec)) => (spec.field, spec.ty),
            (Some(field), _) => (field, from),
            _ if node.kind == Kind::Instance => {
                let declared = &mut node.extra.get_or_insert_default().declarations;
                let field = Field::named(&binding.field).unwrap_or(Field::declared(declared.len()));
                declared.push(Declaration { field, name: binding.field.clone(), ty: from, output: false });
                (field, from)
            }
            _ if matches!(&*binding.field, "addChildren" | "removeChildren") => return,
            _ => {
                let hint = self.guess(&binding.field, node.kind.spec().fields.iter().map(|spec| spec.name));
                let message = format!("{} has no field {}", node.type_name(), quote(&binding.field));
                return self.note(Note::warning(span, message).maybe_hint(hint));
            }
        };
        let sets = spec.is_none_or(|spec| spec.role != Role::Output && *spec.name == *binding.field);
        if !sets || matches!(values[index], Value::None) {
            return;
        }
        let Some(mut value) = coerce(&values[index], ty) else {
            let message =
                format!("{} is {from}, and {} takes {ty}", quote(&binding.name), quote(&binding.field));
            return self.note(Note::warning(span, message));
        };
        // Each node comes in as if by a `USE` that stands where the `IS` does.
        self.protos.spent += value.nodes().len();
        for part in value.nodes_mut() {
            let target = part.node.target().clone();
            if self.protos.is_exhausted() || self.too_deep(&target, span.clone()) {
                return;
            }
            sources.push(target.id);
            let usage = Node {
                name: Some((*binding.name).into()),
                len: binding.end - binding.start,
                children: [Child { start: 0, node: target }].into(),
                ..Node::draft(Kind::Use)
            };
            *part = Child { start: binding.start, node: usage.finish() };
        }
        if node.kind.child_field() == Some(field) {
            let mut children = [&node.children, value.nodes()].concat();
            children.sort_by_key(|child| child.start);
            node.children = children.into();
        } else {
            let (start, end) = (binding.start, binding.end);
            let entry = Entry {
                field,
                ignored: false,
                start,
                value_start: start + binding.field.len() as u32,
                end,
                value,
            };
            node.entries = std::mem::take(&mut node.entries).into_iter().chain([entry]).collect();
        }
    }

    /// Links the body of the node's PROTO, and makes it the node's children. Gives the body's ports.
    fn expand(
        &mut self,
        node: &mut Node,
        id: NodeId,
        start: usize,
        visible: &Visible<'a>,
        mut scope: Scope<'a>,
        sources: &mut Vec<u64>,
    ) -> Option<Vec<(&'a Binding, Rc<Node>)>> {
        let head = start..start + if node.name.is_some() { "DEF".len() } else { node.type_name().len() };
        let Some(proto) = each(visible).find(|proto| proto.name == node.type_name()) else {
            match Kind::named(node.type_name()) {
                Some(kind) => self.borrow_type(node, kind, start),
                None => {
                    let standard = Kind::all().filter(|ty| ty.vrml).map(|ty| ty.kind.vrml_name());
                    let hint =
                        self.guess(node.type_name(), each(visible).map(|proto| proto.name).chain(standard));
                    let note = Note::warning(head, format!("unknown node type {}", quote(node.type_name())));
                    self.note(note.hint(hint.unwrap_or("a PROTO must come before its instances".into())));
                }
            }
            return None;
        };
        let body = proto.body.clone()?;
        self.protos.spent += 1;
        if self.protos.is_exhausted() {
            if !std::mem::replace(&mut self.protos.refused, true) {
                let message = "the PROTOs expand to more than a million nodes, which is the limit";
                self.note(Note::error(head, message).hint("`DEF` and `USE` repeat a node at no cost"));
            }
            return None;
        }
        if self.too_deep(body.node, head) {
            return None;
        }
        let declarations = body.node.declarations();
        let mut values = body.defaults.clone();
        self.take_values(node, start, declarations.iter().map(|own| (&*own.name, own.field, own.ty)));
        for (value, declared) in values.iter_mut().zip(declarations) {
            if let Some(entry) = node.entry(declared.field) {
                self.lend(&entry.value, start);
                *value = entry.value.clone();
            }
        }
        (scope.visible, scope.interface) = (body.visible.clone(), Some((declarations, values)));

        let mut names = Names { scope, ..Names::default() };
        let wanted = names.prepare(body.node);
        let outer = self.salt;
        self.salt = hash((outer, id, body.node.id)) | 1 << 63;
        sources.push(self.salt);
        self.includers.push(body.file.clone());
        self.depth += 1;
        let link = |child: &'a Child| {
            let start = body.start + child.start as usize;
            Child { start: start as u32, node: self.node(&child.node, start, wanted, &mut names, false) }
        };
        node.children = body.node.children.iter().map(link).collect();
        let ports = names.scope.ports.take();
        self.close(names, &body.file);
        self.depth -= 1;
        self.includers.pop();
        self.salt = outer;

        let extra = node.extra.get_or_insert_default();
        (extra.included, extra.declarations) = (Some(body.file.clone()), declarations.to_vec());
        extra.defaults = Some(body.plain_defaults.clone());
        ports
    }

    /// Gives each field of an instance the id and the type that `known` has for its name, and
    /// drops the rest.
    fn take_values<'k>(
        &mut self,
        node: &mut Node,
        start: usize,
        known: impl Iterator<Item = (&'k str, Field, FieldType)> + Clone,
    ) {
        let mut entries = std::mem::take(&mut node.entries).into_vec();
        entries.retain_mut(|entry| {
            let (name, span) =
                (node.field_name(entry.field), start + entry.start as usize..start + entry.end as usize);
            let fault = match known
                .clone()
                .find(|own| own.0 == name)
                .map(|(_, field, ty)| (field, ty, coerce(&entry.value, ty)))
            {
                _ if matches!(entry.value, Value::None) => return false,
                Some((field, _, Some(value))) => {
                    (entry.field, entry.value) = (field, value);
                    return true;
                }
                Some((_, ty, None)) => {
                    Note::error(span, format!("{} takes a value of type {ty}", quote(name)))
                }
                None => Note::warning(span, format!("{} has no field {}", node.type_name(), quote(name)))
                    .maybe_hint(self.guess(name, known.clone().map(|field| field.0))),
            };
            self.note(fault);
            false
        });
        node.entries = entries.into();
    }

    /// Coin3D reads Inventor's types in a VRML97 file, and some programs write them there.
    fn borrow_type(&mut self, node: &mut Node, kind: Kind, start: usize) {
        let fields = kind.spec().fields.iter().filter(|spec| spec.role != Role::Output);
        self.take_values(node, start, fields.map(|spec| (spec.name, spec.field, spec.ty)));
        node.extra.get_or_insert_default().declarations.clear();
        recast(node, kind);
    }
}
