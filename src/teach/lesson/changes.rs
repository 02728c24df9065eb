//! The rule `change`: which differences between the start and the student's text are allowed.

use std::fmt;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::read::unknown;
use super::rules::{Breach, is_a, kind_name, kind_named, listed};
use super::written::Written;
use crate::schema::{Element, Field, Kind};
use crate::syntax::{Node, Value, quote};

/// How many pairs of nodes are compared when their order is free.
const MAX_PAIRS: usize = 2_000_000;

#[derive(Clone, Debug, PartialEq)]
enum Leave {
    Angles,
    Order,
    /// Nodes of this type may also come and go.
    Type(Kind),
    Field(Field),
    FieldOfType(Kind, Field),
    /// In the start's node of this name and in all that is written inside it: one field, or any.
    Named(String, Option<Field>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Allowed(Vec<Leave>);

/// The nodes that are not free to come and go.
struct Fixed<'a> {
    all: &'a [Written],
    /// Indices into `all`, each with the number of such nodes around it.
    kept: Vec<(usize, usize)>,
    /// The place in `kept` of each node, by its id. A `USE` is known by it, whatever the name.
    places: FxHashMap<u64, usize>,
}

impl<'a> Fixed<'a> {
    fn new(all: &'a [Written], allowed: &Allowed) -> Self {
        let (mut kept, mut places, mut depths) = (Vec::new(), FxHashMap::default(), Vec::<usize>::new());
        for (index, Written { node, parent, .. }) in all.iter().enumerate() {
            let frees = |kind| is_a(node.kind, kind) || is_a(node.target().kind, kind);
            let is_free = allowed.0.iter().any(|leave| matches!(leave, &Leave::Type(kind) if frees(kind)));
            let depth = parent.map_or(0, |parent| depths[parent]);
            depths.push(depth + usize::from(!is_free));
            if !is_free {
                places.insert(node.id, kept.len());
                kept.push((index, depth));
            }
        }
        Self { all, kept, places }
    }

    fn node(&self, place: usize) -> &'a std::rc::Rc<Node> {
        &self.all[self.kept[place].0].node
    }

    fn label(&self, place: usize) -> String {
        let node = self.node(place);
        match (&node.name, node.kind) {
            (Some(name), Kind::Use) => quote(&format!("USE {name}")),
            (Some(name), _) => quote(name),
            (None, _) => quote(node.type_name()),
        }
    }

    fn breach(&self, place: usize, words: &str) -> Option<Breach> {
        Some((
            format!("Your {} {words}.", self.label(place)),
            Some(Written::path(self.all, self.kept[place].0)),
        ))
    }
}

impl Allowed {
    pub fn parse(words: &[&str]) -> Result<Self, String> {
        let leave = |&word: &&str| {
            let Some((owner, name)) = word.split_once('.') else {
                return Ok(match (word, kind_named(word), Field::named(word)) {
                    ("angles", ..) => Leave::Angles,
                    ("order", ..) => Leave::Order,
                    (_, Some(kind), _) => Leave::Type(kind),
                    (_, _, Some(field)) => Leave::Field(field),
                    _ => Leave::Named(word.into(), None),
                });
            };
            match kind_named(owner) {
                Some(kind) => {
                    kind.field_named(name).map(|spec| Leave::FieldOfType(kind, spec.field)).ok_or_else(|| {
                        let fields = kind.spec().fields.iter().map(|spec| spec.name);
                        unknown(&format!("{} has no field", quote(owner)), name, fields)
                    })
                }
                None => Field::named(name)
                    .map(|field| Leave::Named(owner.into(), Some(field)))
                    .ok_or_else(|| format!("there is no field {}", quote(name))),
            }
        };
        words.iter().map(leave).collect::<Result<_, _>>().map(Self)
    }

    pub fn extend(&mut self, more: &Self) {
        self.0.extend_from_slice(&more.0);
    }

    /// A message for the teacher, if a word is no type, no field and no name in the start.
    pub fn unknown_name(&self, start: &[Written]) -> Option<String> {
        let names = || start.iter().filter_map(|written| written.node.name.as_deref());
        self.0.iter().find_map(|leave| match leave {
            Leave::Named(name, _) if names().all(|other| other != name) => {
                let known =
                    names().take(1000).chain(Kind::all().map(|spec| spec.name)).chain(["angles", "order"]);
                Some(unknown("there is no type, field or node of the start called", name, known))
            }
            _ => None,
        })
    }

    pub fn breach(&self, start: &[Written], own: &[Written]) -> Option<Breach> {
        let (start, own) = (Fixed::new(start, self), Fixed::new(own, self));
        let gone = |place| Some((format!("The start's {} is gone.", start.label(place)), None));
        let is_like = |old: usize, new: usize| {
            let (old, new) = (start.node(old), own.node(new));
            old.kind == new.kind && old.target().type_name() == new.target().type_name()
        };
        let changed = |old: usize, new: usize| self.changed_field(&start, old, own.node(new));
        let differs = |new: usize, field: &str| {
            own.breach(new, &format!("has another {} than in the start", quote(field)))
        };

        if self.0.contains(&Leave::Order) {
            // Searching from the end of a reversed list is quick while most nodes have stayed in order.
            let (mut left, mut pairs): (Vec<usize>, usize) = ((0..own.kept.len()).rev().collect(), 0);
            let mut lost = None;
            for old in 0..start.kept.len() {
                let twin = left.iter().rposition(|&new| is_like(old, new) && changed(old, new).is_none());
                pairs += left.len() - twin.unwrap_or(0);
                match twin {
                    Some(index) => _ = left.remove(index),
                    None => lost = lost.or(Some(old)),
                }
                if pairs > MAX_PAIRS {
                    return Some(("Too much has changed to tell.".into(), None));
                }
            }
            return match (lost, left.iter().rfind(|&&new| lost.is_none_or(|old| is_like(old, new)))) {
                (Some(old), Some(&new)) => differs(new, changed(old, new).unwrap_or_default()),
                (Some(old), None) => gone(old),
                (None, Some(&new)) => own.breach(new, "is not in the start"),
                (None, None) => None,
            };
        }
        for place in 0..start.kept.len().max(own.kept.len()) {
            let target = |fixed: &Fixed| fixed.places.get(&fixed.node(place).target().id).copied();
            let is_there = place < start.kept.len().min(own.kept.len())
                && is_like(place, place)
                && start.kept[place].1 == own.kept[place].1
                && (start.node(place).kind != Kind::Use || target(&start) == target(&own));
            match (is_there.then(|| changed(place, place)), own.kept.len().cmp(&start.kept.len())) {
                (Some(None), _) => {}
                (Some(Some(field)), std::cmp::Ordering::Equal) => return differs(place, field),
                (None, std::cmp::Ordering::Equal) => {
                    return own.breach(place, "is not in this place in the start");
                }
                (_, std::cmp::Ordering::Less) => return gone(place),
                (_, std::cmp::Ordering::Greater) => return own.breach(place, "is not in the start"),
            }
        }
        None
    }

    /// The first field in which a node differs from one of the start without leave.
    fn changed_field<'a>(&self, start: &Fixed<'a>, place: usize, new: &'a Node) -> Option<&'a str> {
        let old: &Node = start.node(place);
        let is_free = |field: Field| {
            self.0.iter().any(|leave| match leave {
                Leave::Angles => field == Field::angle || is_same_axis(old, new, field),
                Leave::Field(free) => *free == field,
                Leave::FieldOfType(kind, free) => *free == field && is_a(old.kind, *kind),
                Leave::Named(name, free) => {
                    let mut around = Written::lineage(start.all, start.kept[place].0);
                    free.is_none_or(|free| free == field)
                        && around.any(|at| at.node.name.as_deref() == Some(name))
                }
                Leave::Order | Leave::Type(_) => false,
            })
        };
        let mut fields =
            [old, new].into_iter().flat_map(|node| node.entries.iter().map(move |entry| (node, entry.field)));
        let found = fields.find(|&(_, field)| !is_same_value(old, new, field) && !is_free(field));
        found.map(|(node, field)| node.field_name(field))
    }
}

/// A rotation that the start leaves out may get any axis.
fn is_same_axis(old: &Node, new: &Node, field: Field) -> bool {
    let axis = |node: &Node| Vec3::from(node.array(field)).normalize_or_zero();
    old.field_type(field).is_some_and(|ty| ty.element == Element::Rotation && !ty.many)
        && (!old.has(field) || !new.has(field) || axis(old).cross(axis(new)).length() < 1e-3)
}

/// A default may be written or left out. Nodes in a field are compared in their own turn.
fn is_same_value(old: &Node, new: &Node, field: Field) -> bool {
    let output = |node: &Node| {
        node.entries.iter().rev().filter(|entry| entry.field == field).find_map(|entry| match &entry.value {
            Value::Connection(connection) => Some(connection.output.clone()),
            _ => None,
        })
    };
    let is_same = match (old.value(field), new.value(field)) {
        (Value::Floats(a), Value::Floats(b)) => {
            let is_near = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-4 * a.abs().max(b.abs()).max(1e-2);
            a.len() == b.len() && a.iter().zip(b.iter()).all(is_near)
        }
        (Value::Nodes(_), _) | (_, Value::Nodes(_)) => true,
        (a, b) => a == b,
    };
    is_same && old.is_ignored(field) == new.is_ignored(field) && output(old) == output(new)
}

impl fmt::Display for Allowed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |field: &Field| quote(field.as_str().unwrap_or_default());
        let words = self.0.iter().map(|leave| match leave {
            Leave::Angles => "angles".into(),
            Leave::Order => "the order of the nodes".into(),
            Leave::Type(kind) => format!("{} nodes", kind_name(*kind)),
            Leave::Field(field) => format!("{} fields", name(field)),
            Leave::FieldOfType(kind, field) => format!("the {} of {} nodes", name(field), kind_name(*kind)),
            Leave::Named(node, Some(field)) => format!("the {} of {}", name(field), quote(node)),
            Leave::Named(node, None) => format!("the fields of {}", quote(node)),
        });
        out.write_str(&listed(words.collect(), "and"))
    }
}
