//! Rules of structure: what an exercise demands of the text, beyond what it draws.

use std::fmt;

use super::changes::Allowed;
use super::keys::items;
use super::read::unknown;
use super::written::Written;
use crate::scene::Path;
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Node, quote};

pub(super) const KEYS: [&str; 6] = ["reuse", "change", "require", "forbid", "max", "min"];

/// Shows as a sentence for the student.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub(super) demand: Demand,
    pub(super) line: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Demand {
    Reuse(String),
    Change(Allowed),
    Require(Vec<Kind>),
    Forbid(Vec<Kind>),
    Max(usize, Counted),
    Min(usize, Counted),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Counted {
    Type(Kind),
    Nodes,
    Shapes,
    Transforms,
    Triangles,
    Points,
}

const PLURALS: [(&str, Counted); 5] = [
    ("nodes", Counted::Nodes),
    ("shapes", Counted::Shapes),
    ("transforms", Counted::Transforms),
    ("triangles", Counted::Triangles),
    ("points", Counted::Points),
];

/// What is wrong, as a sentence, and the student's node that it is about.
pub(super) type Breach = (String, Option<Path>);

pub(super) fn kind_named(word: &str) -> Option<Kind> {
    if word == "USE" { Some(Kind::Use) } else { Kind::named(word).or_else(|| Kind::vrml_named(word)) }
}

pub(super) fn kind_name(kind: Kind) -> String {
    quote(if kind == Kind::Use { "USE" } else { kind.vrml_name() })
}

/// A manipulator counts as the node that it stands for, and VRML97's type as Inventor's of that name.
pub(super) fn is_a(own: Kind, kind: Kind) -> bool {
    own.spec().behaviour == kind || own.vrml_name() == kind.vrml_name()
}

/// `a`, `a or b`, `a, b or c`.
pub(super) fn listed(mut words: Vec<String>, last_link: &str) -> String {
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} {last_link} {last}", words.join(", ")) }
}

fn kind(word: &str) -> Result<Kind, String> {
    let known = || Kind::all().map(|spec| spec.name).chain(["USE"]);
    kind_named(word).ok_or_else(|| unknown("there is no node type", word, known()))
}

impl Counted {
    /// How many a node adds.
    fn in_node(self, node: &Node) -> usize {
        let category = node.kind.spec().category;
        match self {
            Self::Type(kind) => is_a(node.kind, kind).into(),
            Self::Nodes => (node.kind != Kind::Use && !node.kind.is_statement()).into(),
            Self::Shapes => (category == Category::Shape && node.kind != Kind::VRMLShape).into(),
            Self::Transforms => {
                (category == Category::Transformation || node.kind == Kind::VRMLTransform).into()
            }
            Self::Triangles => 0,
            Self::Points => match node.kind {
                Kind::Coordinate3 | Kind::VRMLCoordinate => node.floats(Field::point).len() / 3,
                Kind::Coordinate4 => node.floats(Field::point).len() / 4,
                Kind::VertexProperty => node.floats(Field::vertex).len() / 3,
                _ => 0,
            },
        }
    }

    fn words(self, count: usize) -> String {
        let plural = PLURALS.iter().find(|plural| plural.1 == self).map_or("nodes", |plural| plural.0);
        let noun = if count == 1 { plural.trim_end_matches('s') } else { plural };
        match self {
            Self::Type(kind) => format!("{count} {} {noun}", kind_name(kind)),
            _ => format!("{count} {noun}"),
        }
    }
}

impl Rule {
    pub(super) fn parse(key: &str, value: &str, line: usize) -> Result<Self, String> {
        let words: Vec<&str> = items(value).collect();
        let kinds =
            || words.iter().filter(|word| **word != "or").map(|word| kind(word)).collect::<Result<_, _>>();
        let bound = || {
            let form = || format!("expected a number and what is counted, as in `{key}: 1 Cube`");
            let [count, word] = words[..] else { return Err(form()) };
            let plural =
                PLURALS.iter().find(|plural| [plural.0, plural.0.trim_end_matches('s')].contains(&word));
            let counted = plural.map_or_else(|| kind(word).map(Counted::Type), |plural| Ok(plural.1))?;
            Ok((count.parse().map_err(|_| form())?, counted))
        };
        let demand = match key {
            _ if words.iter().all(|word| *word == "or") => return Err(format!("`{key}` needs a value")),
            "reuse" if words.len() > 1 => return Err("`reuse` takes one name; write a line for each".into()),
            "reuse" => Demand::Reuse(words[0].into()),
            "change" => Demand::Change(Allowed::parse(&words)?),
            "require" if words.len() != 2 * words.iter().filter(|word| **word == "or").count() + 1 => {
                return Err("`require` takes one type, or several with `or` between them".into());
            }
            "require" => Demand::Require(kinds()?),
            "forbid" => Demand::Forbid(kinds()?),
            "max" => bound().map(|(count, counted)| Demand::Max(count, counted))?,
            _ => bound().map(|(count, counted)| Demand::Min(count, counted))?,
        };
        Ok(Self { demand, line })
    }

    /// All `change` lines make one rule.
    pub(super) fn add_to(self, rules: &mut Vec<Self>) {
        for rule in rules.iter_mut() {
            if let (Demand::Change(allowed), Demand::Change(more)) = (&mut rule.demand, &self.demand) {
                return allowed.extend(more);
            }
        }
        rules.push(self);
    }

    /// For every rule but `reuse`. `draws` tells whether a node of a type draws anything.
    pub(super) fn breach(
        &self,
        start: &[Written],
        own: &[Written],
        draws: &dyn Fn(Kind) -> bool,
        triangles: usize,
    ) -> Option<Breach> {
        let find = |kinds: &[Kind]| {
            let found = own.iter().enumerate();
            found
                .filter(|(_, at)| kinds.iter().any(|&kind| is_a(at.node.kind, kind)))
                .map(|found| found.0)
                .collect()
        };
        let count = |counted: Counted| match counted {
            Counted::Triangles => triangles,
            _ => own.iter().map(|written| counted.in_node(&written.node)).sum(),
        };
        match &self.demand {
            Demand::Reuse(_) => None,
            Demand::Change(allowed) => allowed.breach(start, own),
            Demand::Require(kinds) => {
                let found: Vec<usize> = find(kinds);
                let is_idle = |&index: &usize| {
                    let kind = own[index].node.kind;
                    kind != Kind::Use
                        && matches!(kind.spec().category, Category::Grouping | Category::Shape)
                        && !draws(kind)
                };
                // An empty group would keep the rule's letter only.
                found.iter().all(is_idle).then(|| match found.first() {
                    Some(&index) => ("This one draws nothing.".into(), Some(Written::path(own, index))),
                    None => ("The scene has none.".into(), None),
                })
            }
            Demand::Forbid(kinds) => {
                let found: Vec<usize> = find(kinds);
                let &index = found.first()?;
                Some((format!("The scene has {}.", found.len()), Some(Written::path(own, index))))
            }
            &Demand::Max(most, counted) => (count(counted) > most).then(|| {
                let last = own.iter().rposition(|written| counted.in_node(&written.node) > 0);
                (format!("The scene has {}.", count(counted)), last.map(|index| Written::path(own, index)))
            }),
            &Demand::Min(least, counted) => {
                (count(counted) < least).then(|| (format!("The scene has {}.", count(counted)), None))
            }
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let either = |kinds: &[Kind]| listed(kinds.iter().map(|&kind| kind_name(kind)).collect(), "or");
        match &self.demand {
            Demand::Reuse(name) => write!(out, "Write {} once, and use it wherever it appears.", quote(name)),
            Demand::Change(allowed) => write!(out, "Change only {allowed}."),
            Demand::Require(kinds) => write!(out, "Use {}.", either(kinds)),
            Demand::Forbid(kinds) => write!(out, "Do not use {}.", either(kinds)),
            Demand::Max(count, counted) => write!(out, "Use at most {}.", counted.words(*count)),
            Demand::Min(count, counted) => write!(out, "Use at least {}.", counted.words(*count)),
        }
    }
}
