//! Fields with a `# @param` comment, which a control or `--set` rewrites.

use std::ops::Range;

use super::comments::{self, Comment};
use crate::document::Document;
use crate::edit::inspect::rgb;
use crate::edit::{self, Declined, Outcome, Source, number, numbers};
use crate::scene::{Located, Path, Scene, Step};
use crate::schema::{Element, Field, Kind, Scalar};
use crate::syntax::{Node, Value, did_you_mean, quote};

const TAG: &str = "@param";
const SWITCH_NONE: i32 = -1;
const SWITCH_ALL: i32 = -3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    /// On or off: a Switch, or a field that is true or false.
    Existence,
    /// Between a least and a greatest value.
    Continuous(f32, f32),
    Discrete(f32, f32),
    /// A colour.
    Material,
}

/// One comment and its field. Several may have the same name, and then they are set together.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub control: Control,
    pub path: Path,
    pub at: Located,
    pub field: Field,
    /// Which of the field's numbers it stands for.
    pub numbers: Range<usize>,
    comment: Comment,
}

#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub list: Vec<Parameter>,
    /// The name in each comment that makes no parameter, and a message with its position and cause.
    pub faults: Vec<(String, String)>,
}

impl Parameters {
    pub fn of(document: &mut Document) -> Self {
        let (scene, mut found) = (document.scene(), Self::default());
        for comment in comments::tagged(document, TAG) {
            match read(document, &scene, &comment) {
                Ok(parameter) => found.list.push(parameter),
                Err(cause) => {
                    let name = comment.words.split_whitespace().next().unwrap_or_default();
                    found.faults.push((name.into(), comment.fault(document, &cause)));
                }
            }
        }
        found
    }

    /// The first of each name.
    pub fn distinct(&self) -> impl Iterator<Item = &Parameter> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.list.iter().filter(move |parameter| seen.insert(&parameter.name))
    }

    pub fn on(&self, at: &Located, field: Field) -> Option<&Parameter> {
        self.list.iter().find(|parameter| parameter.field == field && same_place(&parameter.at, at))
    }

    /// All that have a name. An unknown name is an error that lists the known ones.
    pub fn named(&self, name: &str) -> Result<Vec<&Parameter>, Declined> {
        if let Some((_, fault)) = self.faults.iter().find(|fault| fault.0 == name) {
            return Err(Declined(fault.clone()));
        }
        let found: Vec<&Parameter> = self.list.iter().filter(|parameter| parameter.name == name).collect();
        if !found.is_empty() {
            return Ok(found);
        }
        let names: Vec<&str> = self.distinct().map(|parameter| &*parameter.name).collect();
        let hint = did_you_mean(name, names.iter().copied()).unwrap_or_else(|| match names.is_empty() {
            true => "the scene has no `# @param` comments".into(),
            false => format!("the scene has {}", names.join(", ")),
        });
        Err(Declined(format!("there is no parameter {}; {hint}", quote(name))))
    }

    /// Gives a parameter a value that is spelt as on the command line.
    pub fn set(&self, document: &Document, name: &str, value: &str) -> Outcome {
        let set = |parameter: &Parameter| parameter.set(document, &parameter.parse(value)?);
        Ok(self.named(name)?.into_iter().map(set).collect::<Result<Vec<_>, _>>()?.concat())
    }
}

/// Gives parameters values that are spelt as on the command line, by editing the document's text.
pub fn assign(document: &mut Document, values: &[(String, String)]) -> Result<(), Declined> {
    for (name, value) in values {
        let edits = Parameters::of(document).set(document, name, value)?;
        edit::apply(document, &edits);
    }
    Ok(())
}

pub(super) fn same_place(a: &Located, b: &Located) -> bool {
    a.start == b.start && a.file == b.file
}

impl Parameter {
    /// Its numbers in a state of its node. On is 1 and off is 0.
    pub fn values(&self, node: &Node) -> Vec<f32> {
        match (self.control, node.value(self.field)) {
            (Control::Existence, _) => {
                let off = if self.field == Field::whichChild { SWITCH_NONE } else { 0 };
                vec![f32::from(node.int(self.field) != off)]
            }
            (_, Value::Ints(ints)) => {
                ints.get(self.numbers.clone()).unwrap_or_default().iter().map(|&int| int as f32).collect()
            }
            _ => node.floats(self.field).get(self.numbers.clone()).unwrap_or_default().into(),
        }
    }

    pub fn parse(&self, text: &str) -> Result<Vec<f32>, Declined> {
        let (text, count) = (text.trim(), self.numbers.len());
        let within = |least: f32, greatest: f32| {
            let parts = text.split([',', ' ']).filter(|part| !part.is_empty());
            let values: Vec<f32> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
            (values.len() == count && values.iter().all(|value| (least..=greatest).contains(value)))
                .then_some(values)
        };
        let values = match self.control {
            Control::Existence => {
                let words = ["off", "on", "false", "true", "no", "yes", "0", "1"];
                let index = words.iter().position(|word| word.eq_ignore_ascii_case(text));
                index.map(|index| vec![(index % 2) as f32])
            }
            Control::Continuous(least, greatest) => within(least, greatest),
            Control::Discrete(least, greatest) => {
                within(least, greatest).filter(|values| values.iter().all(|value| value.fract() == 0.0))
            }
            Control::Material => rgb(text, self.at.node.floats(self.field))
                .filter(|_| text.len() == 7)
                .map(Vec::from)
                .or_else(|| within(0.0, 1.0)),
        };
        values.ok_or_else(|| Declined(format!("{} takes {}, not {}", self.name, self.takes(), quote(text))))
    }

    /// What [`parse`](Self::parse) accepts, in words.
    pub fn takes(&self) -> String {
        let count = self.numbers.len();
        let span = |noun: &str, least: f32, greatest: f32| match (count, number(least), number(greatest)) {
            (1, least, greatest) => format!("a {noun} from {least} to {greatest}"),
            (_, least, greatest) => format!("{count} {noun}s from {least} to {greatest} with commas between"),
        };
        match self.control {
            Control::Existence => "on or off".into(),
            Control::Continuous(least, greatest) => span("number", least, greatest),
            Control::Discrete(least, greatest) => span("whole number", least, greatest),
            Control::Material => "a colour, as R,G,B from 0 to 1 or as #rrggbb".into(),
        }
    }

    pub fn set(&self, document: &Document, values: &[f32]) -> Outcome {
        let (at, field, on) = (&self.at, self.field, values.first() != Some(&0.0));
        match (self.control, at.node.value(field)) {
            (Control::Existence, _) if self.values(&at.node) == values => Ok(Vec::new()),
            (Control::Existence, _) if field == Field::whichChild => {
                let shown = if at.node.children.len() == 1 { 0 } else { SWITCH_ALL };
                edit::set_ints(document, at, field, &[if on { shown } else { SWITCH_NONE }])
            }
            (Control::Existence, _) => {
                edit::set_value(document, at, field, if on { "TRUE" } else { "FALSE" })
            }
            (_, Value::Ints(old)) => {
                let mut ints = old.to_vec();
                ints.iter_mut()
                    .skip(self.numbers.start)
                    .zip(values)
                    .for_each(|(old, &new)| *old = new as i32);
                edit::set_ints(document, at, field, &ints)
            }
            _ => edit::set_floats_from(document, at, field, self.numbers.start, values),
        }
    }
}

/// The field whose value ends last before a comment, and where it ends.
fn field_before(scene: &Scene, comment: &Comment) -> Option<(Path, Located, Field, usize)> {
    let (mut path, mut at, hash) = (comment.path.clone(), comment.at.clone(), comment.span.start);
    loop {
        let entries = at.node.entries.iter().filter(|_| at.file == comment.file);
        let values = entries.filter(|entry| !matches!(entry.value, Value::Nodes(_)));
        let entry =
            values.map(|entry| (at.start + entry.end as usize, entry.field)).rfind(|end| end.0 <= hash);
        let parts = Step::all(&at.node).filter_map(|(step, child)| {
            let (file, origin) = at.origin(step.field.is_none());
            (*file == comment.file).then(|| (origin + child.span().end, step))
        });
        match (entry, parts.filter(|part| part.0 <= hash).max_by_key(|part| part.0)) {
            (entry, Some((end, step))) if entry.is_none_or(|entry| entry.0 < end) => {
                at = scene.descend(&at, &step).filter(|at| at.usage.is_none())?;
                path.0.push(step);
            }
            (entry, _) => return entry.map(|(end, field)| (path, at, field, end)),
        }
    }
}

fn read(document: &Document, scene: &Scene, comment: &Comment) -> Result<Parameter, String> {
    let source = Source::of(document, &comment.file).map_err(|declined| declined.0)?;
    let (path, at, field, _) = field_before(scene, comment)
        .filter(|found| !source.slice(found.3..comment.span.start).contains(['\n', '\r']))
        .ok_or("@param must follow a field's value, on the same line")?;
    let mut words = comment.words.split_whitespace();
    let name =
        words.next().filter(|name| is_name(name)).ok_or("@param needs a name, which starts with a letter")?;
    let (control, numbers) = control(&at.node, field, words)?;
    Ok(Parameter { name: name.into(), control, path, at, field, numbers, comment: comment.clone() })
}

fn is_name(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

/// What the words after the name make of a field.
fn control<'a>(
    node: &Node,
    field: Field,
    words: impl Iterator<Item = &'a str>,
) -> Result<(Control, Range<usize>), String> {
    let name = node.field_name(field);
    let unfit = || format!("{name} holds no single number, vector, rotation or colour");
    let element = node.field_type(field).ok_or_else(unfit)?.element;
    let count = match node.value(field) {
        Value::Floats(values) => values.len(),
        Value::Ints(values) if !matches!(element, Element::Enum | Element::BitMask | Element::Image) => {
            values.len()
        }
        _ => 0,
    };
    if count != element.arity() || count > 4 {
        return Err(unfit());
    }
    let (mut limits, mut whole) = (Vec::new(), element.scalar() == Scalar::Int);
    let mut numbers = if element == Element::Rotation { 3..4 } else { 0..count };
    for word in words {
        match (word.parse::<f32>(), ["x", "y", "z"].iter().position(|axis| *axis == word)) {
            (Ok(limit), _) if limit.is_finite() => limits.push(limit),
            (_, Some(axis)) if axis < count && count > 1 => numbers = axis..axis + 1,
            _ if word == "int" => whole = true,
            _ => {
                return Err(format!(
                    "expected a number, `int`, or a vector's axis, but found {}",
                    quote(word)
                ));
            }
        }
    }
    let control = match limits[..] {
        _ if element == Element::Bool => Control::Existence,
        _ if element == Element::Color && numbers.len() == 3 => Control::Material,
        [] if field == Field::whichChild => Control::Existence,
        [least, greatest] if least > greatest => return Err("the least value must come first".into()),
        [least, greatest] if whole => Control::Discrete(least.ceil(), greatest.floor()),
        [least, greatest] => Control::Continuous(least, greatest),
        _ => return Err(format!("{name} needs a least and a greatest value after the parameter's name")),
    };
    Ok((control, numbers))
}

/// The fields of a node that could become parameters, the written ones first.
pub fn candidates(node: &Node) -> Vec<Field> {
    let fields = node.kind.spec().fields.iter().filter(|spec| node.kind.field(spec.field).is_some());
    let fit =
        |&field: &Field| !is_connected(node, field) && control(node, field, ["0", "1"].into_iter()).is_ok();
    let (written, rest): (Vec<_>, Vec<_>) =
        fields.map(|spec| spec.field).filter(fit).partition(|&field| node.has(field));
    [written, rest].concat()
}

pub(super) fn is_connected(node: &Node, field: Field) -> bool {
    node.entries.iter().any(|entry| entry.field == field && matches!(entry.value, Value::Connection(_)))
}

/// Limits that hold the field's value and leave room to play.
fn likely_limits(node: &Node, field: Field) -> Option<[f32; 2]> {
    let element = node.field_type(field)?.element;
    let floats = node.floats(field);
    let largest = |values: &[f32]| values.iter().fold(0f32, |largest, value| largest.max(value.abs()));
    let is_angle = element == Element::Rotation || field == Field::angle;
    let is_fraction = matches!(node.kind, Kind::Material | Kind::VRMLMaterial)
        || matches!(field, Field::intensity | Field::value);
    Some(match element {
        Element::Bool | Element::Color => return None,
        _ if field == Field::whichChild && (node.children.len() < 2 || node.int(field) < 0) => return None,
        _ if field == Field::whichChild => {
            [0.0, (node.children.len() as f32 - 1.0).max(node.int(field) as f32)]
        }
        _ if element.scalar() == Scalar::Int => {
            let value = node.int(field) as f32;
            [value.min(1.0), (value * 2.0).max(10.0)]
        }
        _ if is_angle => {
            let reach = floats.last()?.abs().max(3.15);
            [-reach, reach]
        }
        _ if is_fraction && (0.0..=1.0).contains(&node.float(field)) => [0.0, 1.0],
        _ => {
            let reach = (largest(floats) * 2.0).ceil().max(1.0);
            let is_size = floats.iter().all(|&value| value > 0.0) && field != Field::translation;
            [if is_size { 0.0 } else { -reach }, reach]
        }
    })
}

/// Makes a field a parameter. One that is a parameter already keeps its name and gets the new limits.
pub fn declare(document: &mut Document, at: &Located, field: Field, limits: Option<[f32; 2]>) -> Outcome {
    let parameters = Parameters::of(document);
    let (source, node) = (Source::around(document, at)?, &at.node);
    let limits =
        limits.or_else(|| likely_limits(node, field)).map_or(String::new(), |limits| numbers(&limits));
    control(node, field, limits.split_whitespace()).map_err(|cause| Declined(cause + "."))?;
    let comment = |name: &str| format!("# {TAG} {name} {limits}").trim_end().to_string();
    if let Some(old) = parameters.on(at, field) {
        let options =
            old.comment.words.split_whitespace().skip(1).filter(|word| word.parse::<f32>().is_err());
        let text = options.fold(comment(&old.name), |text, word| text + " " + word);
        return Ok(vec![source.edit(old.comment.span.clone(), text)]);
    }
    let field_name = node.field_name(field);
    let stem = node.name.as_deref().map(str::to_lowercase).filter(|name| is_name(name));
    let stem = stem.unwrap_or_else(|| field_name.into());
    let taken = |name: &String| parameters.list.iter().any(|parameter| parameter.name == *name);
    let names = [stem.clone()].into_iter().chain((2..).map(|count| format!("{stem}{count}")));
    let comment = comment(&names.into_iter().find(|name| !taken(name)).unwrap_or_default());

    let indent = |start: usize| match source.starts_line(start) {
        true => source.indent(start).to_string(),
        false => [source.indent(at.start), source.indent_unit()].concat(),
    };
    let Some(entry) = node.entries.iter().rfind(|entry| entry.field == field) else {
        let default = node.kind.field(field).map_or("", |spec| spec.default_text);
        let (start, inner) = (source.body(at)?.start, indent(at.span().end));
        let (start, tail) =
            source.line_rest(start).map_or((start, source.new_line(&inner)), |end| (end, "".into()));
        let text = format!("{}{field_name} {default}  {comment}{tail}", source.new_line(&inner));
        return Ok(vec![source.edit(start..source.after_blanks(start), text)]);
    };
    let end = at.start + entry.end as usize;
    let rest = source.slice(end..source.text.len()).split(['\n', '\r']).next().unwrap_or_default();
    if rest.chars().all(|c| "}~ \t".contains(c)) {
        return Ok(vec![source.edit(end + rest.trim_end().len()..end + rest.len(), format!("  {comment}"))]);
    }
    let end =
        end + if rest.trim_start().starts_with('~') { rest.find('~').map_or(0, |at| at + 1) } else { 0 };
    let tail = source.new_line(&indent(at.start + entry.start as usize));
    Ok(vec![source.edit(end..source.after_blanks(end), format!("  {comment}{tail}"))])
}
