//! Joins the ends of each ROUTE.
//!
//! A ROUTE comes after the node that it changes, and that node must say so before it is linked into
//! its parent. So the names that ROUTEs lead to are gathered first.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Names, Pass};
use crate::scene::Route;
use crate::schema::{Field, FieldSpec, FieldType, Kind, Role};
use crate::syntax::{Flags, Node, Note, quote};

#[derive(Default)]
pub(super) struct Pending<'a> {
    targets: FxHashSet<&'a str>,
    /// Each ROUTE, its offset, and the `DEF`s at its ends.
    found: Vec<(&'a Node, usize, [usize; 2])>,
}

impl Pending<'_> {
    #[inline]
    pub fn may_reach(&self, node: &Node) -> bool {
        !self.targets.is_empty() && node.name.as_deref().is_some_and(|name| self.targets.contains(name))
    }
}

fn gather_targets<'a>(node: &'a Node, targets: &mut FxHashSet<&'a str>) {
    match node.kind {
        Kind::ROUTE => _ = targets.insert(node.text(Field::toNode)),
        Kind::PROTO => {}
        _ if node.flags.contains(Flags::HAS_REFERENCE) => {
            node.parts().for_each(|part| gather_targets(&part.node, targets))
        }
        _ => {}
    }
}

impl<'a> Names<'a> {
    /// Gets ready to link the children of a root or a PROTO, and tells which branches to walk.
    pub(super) fn prepare(&mut self, top: &'a Node) -> Flags {
        let mut wanted = Flags::HAS_CONNECTION | Flags::HAS_REFERENCE;
        if top.flags.contains(Flags::HAS_REFERENCE) {
            top.children.iter().for_each(|child| gather_targets(&child.node, &mut self.routes.targets));
        }
        if top.flags.contains(Flags::HAS_USE) || !self.routes.targets.is_empty() {
            wanted |= Flags::HAS_USE | Flags::HAS_DEF;
        }
        wanted
    }
}

/// The field behind an event's name: `set_scale` and `scale_changed` both stand for `scale`.
pub(super) fn field_of_event(name: &str) -> &str {
    name.strip_prefix("set_").or(name.strip_suffix("_changed")).unwrap_or(name)
}

/// The output or field of a standard type that an event's name stands for.
pub(super) fn event(kind: Kind, name: &str) -> Option<&'static FieldSpec> {
    let fields = kind.spec().fields;
    let exact = fields.iter().find(|spec| spec.name == name);
    exact.or_else(|| fields.iter().find(|spec| field_of_event(spec.name) == field_of_event(name)))
}

/// `None` when the node has no such event, and `Some(None)` when nothing is known of its type.
fn event_type(node: &Node, name: &str, sends: bool) -> Option<Option<FieldType>> {
    let declared = |name: &str| node.declarations().iter().find(|declared| *declared.name == *name);
    if let Some(declared) = declared(name).or_else(|| declared(field_of_event(name))) {
        return (sends || !declared.output).then_some(Some(declared.ty));
    }
    match event(node.kind, name) {
        Some(spec) => (sends || spec.role != Role::Output).then_some(Some(spec.ty)),
        None if matches!(name, "addChildren" | "removeChildren") => node.kind.child_field().map(|_| None),
        None => {
            matches!(node.kind, Kind::Instance | Kind::Unknown).then_some(None).filter(|_| !node.is_link())
        }
    }
}

fn span(route: &Node, start: usize, field: Field) -> Range<usize> {
    let own = route.entry(field).map_or(0..0, |entry| entry.span());
    start + own.start..start + own.end
}

impl<'a> Pass<'a> {
    pub(super) fn route(&mut self, route: &'a Node, start: usize, names: &mut Names<'a>) {
        if route.flags.contains(Flags::HAS_ERROR) {
            return;
        }
        let ends = [Field::fromNode, Field::toNode].map(|field| {
            let found = names.latest.get(route.text(field)).copied();
            if found.is_none() {
                let advice = "a `DEF` must come before its ROUTE, and in the same file or PROTO";
                self.unnamed(route.text(field), span(route, start, field), names, advice);
            }
            found
        });
        if let [Some(from), Some(to)] = ends {
            names.routes.found.push((route, start, [from, to]));
        }
    }

    pub(super) fn join_routes(&mut self, names: &Names) {
        for &(route, start, ends) in &names.routes.found {
            let [Some(from), Some(to)] = ends.map(|end| names.defs[end].node.as_ref()) else { continue };
            let (output, input) = (route.text(Field::fromField), route.text(Field::toField));
            let sent = self.end_type(from, output, true, span(route, start, Field::fromField));
            let taken = self.end_type(to, input, false, span(route, start, Field::toField));
            let (Some(sent), Some(taken)) = (sent, taken) else { continue };
            if sent.element.scalar() != taken.element.scalar()
                || sent.element.arity() != taken.element.arity()
            {
                let message = format!("this ROUTE leads from {sent} to {taken}, so it does nothing");
                self.note(Note::warning(start..start + route.len as usize, message));
                continue;
            }
            // Sensors and Scripts never send anything, and what only they would start stays still.
            for (from, output) in self.behind(from, output).into_iter().filter(|end| !end.0.kind.spec().inert)
            {
                for (to, input) in self.behind(to, input).into_iter().filter(|end| end.1.role != Role::Output)
                {
                    self.protos.spent += 1;
                    if !self.protos.is_exhausted() {
                        self.scene.routes.push(Route {
                            from: from.clone(),
                            output: output.name,
                            to,
                            field: input.field,
                        });
                    }
                }
            }
        }
    }

    fn end_type(&mut self, node: &Node, name: &str, sends: bool, span: Range<usize>) -> Option<FieldType> {
        event_type(node, name, sends).unwrap_or_else(|| {
            let listed = node.kind.spec().fields.iter().map(|spec| spec.name);
            let known = listed.chain(node.declarations().iter().map(|declared| &*declared.name));
            let forms =
                known.flat_map(|field| [field.into(), format!("set_{field}"), format!("{field}_changed")]);
            let forms: Vec<String> = forms.filter(|form| form != name).collect();
            let hint = self.guess(name, forms.iter().map(String::as_str));
            let verb = if sends { "sends" } else { "takes" };
            let message = format!("{} {verb} no event {}", node.type_name(), quote(name));
            self.note(Note::warning(span, message).maybe_hint(hint));
            None
        })
    }

    /// The fields of standard nodes that an event stands for, which for an instance are in its body.
    fn behind(&self, node: &Rc<Node>, name: &str) -> Vec<(Rc<Node>, &'static FieldSpec)> {
        let Some(ports) = self.protos.ports.get(&node.id) else {
            return event(node.kind, name).map(|spec| (node.clone(), spec)).into_iter().collect();
        };
        let exact = node.declarations().iter().any(|declared| *declared.name == *name);
        let name = if exact { name } else { field_of_event(name) };
        let bound = ports.iter().filter(|port| *port.0.name == *name);
        bound.flat_map(|(binding, inner)| self.behind(inner, &binding.field)).collect()
    }
}
