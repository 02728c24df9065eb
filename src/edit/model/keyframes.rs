//! Keyframes, as standard engines that are connected to a field and that can be read back.

use glam::Quat;

use super::block::{Header, checksum, need_inventor, nested};
use super::comments::{self, Comment};
use super::parameters::{Parameters, is_connected, same_place};
use crate::document::Document;
use crate::edit::{self, Declined, Outcome, Source, number, numbers, round};
use crate::scene::{Located, Path, Scene};
use crate::schema::{Element, Field};
use crate::syntax::{Node, Value, axis_angle};

const TAG: &str = "@keys";
pub const MAX_KEYS: usize = 200;
/// In seconds.
pub const MAX_LENGTH: f32 = 3600.0;

/// What all the tracks of a scene have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timeline {
    /// In seconds.
    pub length: f32,
    pub looping: bool,
    /// Whether motion slows down at each key.
    pub eased: bool,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { length: 4.0, looping: true, eased: true }
    }
}

impl Timeline {
    /// The place on the timeline at a time of the clock. Keys lie on hundredths of a second.
    pub fn place(&self, time: f64) -> f32 {
        let time = round(time as f32, 2).max(0.0);
        round(if self.looping && time > self.length { time % self.length } else { time.min(self.length) }, 2)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub time: f32,
    pub value: Vec<f32>,
}

/// The keys of one field.
#[derive(Clone, Debug)]
pub struct Track {
    pub path: Path,
    pub at: Located,
    pub field: Field,
    /// By rising time, and never empty.
    pub keys: Vec<Key>,
    pub timeline: Timeline,
    /// Whether the engines are no longer what these keys would write.
    pub is_changed_by_hand: bool,
    engine: Located,
}

#[derive(Clone, Debug, Default)]
pub struct Tracks {
    pub list: Vec<Track>,
    /// For each comment that makes no track, a message with its position and cause.
    pub faults: Vec<String>,
}

/// The end of the names of the engine and the field type that blend a field's values.
fn blend(node: &Node, field: Field) -> Option<&'static str> {
    let element = node.field_type(field)?.element;
    match element {
        _ if node.floats(field).len() != element.arity() || node.is_ignored(field) => None,
        Element::Float => Some("Float"),
        Element::Vec2f => Some("Vec2f"),
        Element::Vec3f | Element::Color => Some("Vec3f"),
        Element::Rotation => Some("Rotation"),
        _ => None,
    }
}

/// The fields of a node that could get a track, the written ones first.
pub fn candidates(node: &Node) -> Vec<Field> {
    let mut fields = super::parameters::candidates(node);
    fields.retain(|&field| blend(node, field).is_some());
    fields
}

/// One Interpolate engine blends every pair of neighbouring keys, and SelectOne picks the present pair.
fn engines(blend: &str, keys: &[Key], timeline: Timeline) -> String {
    let (length, looping) = (number(timeline.length), if timeline.looping { "on" } else { "off" });
    let times: Vec<String> = keys.iter().map(|key| number(key.time)).collect();
    let mut steps = vec![if timeline.looping {
        format!("ta = a > {length} ? fmod(a, {length}) : a")
    } else {
        "ta = a".into()
    }];
    steps.extend(times.windows(2).enumerate().map(|(index, pair)| {
        let choice = if index == 0 { String::new() } else { format!("ta < {} ? tA : ", pair[0]) };
        format!("tA = {choice}vec3f({index}, {}, {})", pair[0], pair[1])
    }));
    let alpha = if timeline.eased { "oa = tc * tc * (3 - 2 * tc)" } else { "oa = tc" };
    let ending =
        ["tb = (ta - tA[1]) / (tA[2] - tA[1])", "tc = tb < 0 ? 0 : (tb > 1 ? 1 : tb)", alpha, "ob = tA[0]"];
    steps.extend(
        if keys.len() > 1 { &ending[..] } else { &["oa = 0", "ob = 0"] }.iter().map(|&step| step.into()),
    );

    let pairs = (keys.len() - 1).max(1);
    let list = |field: &str, items: Vec<String>| match items.join(", ") {
        line if line.len() < 36 => format!("{field} [ {line} ]"),
        _ => format!("{field} [\n  {}\n]", items.join(",\n  ")),
    };
    let values = |keys: &[Key]| keys.iter().map(|key| numbers(&key.value)).collect();
    let steps = list("expression", steps.iter().map(|step| edit::quoted(step)).collect());
    let clock =
        nested("alpha = DEF KeyClock Calculator", &format!("a = ElapsedTime {{ }} . timeOut\n{steps}"));
    let inputs =
        [list("input0", values(&keys[..pairs])), list("input1", values(&keys[keys.len() - pairs..]))];
    let blender =
        nested(&format!("input = Interpolate{blend}"), &format!("{}\n{clock} . oa", inputs.join("\n")));
    let values = [("length", length), ("loop", looping.into()), ("times", times.join(","))];
    let name = if timeline.eased { "eased" } else { "linear" }.into();
    let header = Header { name, values: values.map(|(key, value)| (key.into(), value)).into() }.write(TAG);
    nested(
        "SelectOne",
        &format!("{header}\ntype \"MF{blend}\"\n{blender} . output\nindex = USE KeyClock . ob"),
    )
}

fn read(document: &Document, scene: &Scene, comment: &Comment) -> Result<Track, String> {
    let source = Source::of(document, &comment.file).map_err(|declined| declined.0)?;
    let (header, _) = Header::read(&source, comment)?;
    let owner = || {
        let path = comment.path.parent()?;
        let at = scene.locate(&path)?;
        let field = at.node.field_named(comment.path.0.last()?.field.as_deref()?)?;
        let entries = comment.at.node.entries.iter();
        let blender =
            entries.filter(|entry| entry.field == Field::input).find_map(|entry| entry.value.nodes().first());
        Some((blend(&at.node, field)?, blender?.node.clone(), path, at, field))
    };
    let (blend, blender, path, at, field) =
        owner().ok_or("@keys must stand inside the engines that it describes")?;
    let times = header.get("times").unwrap_or_default().split(',').map(|time| time.parse::<f32>().ok());
    let times =
        times.collect::<Option<Vec<_>>>().filter(|times| times.is_sorted_by(|a, b| a < b) && times[0] >= 0.0);
    let times = times.ok_or("the times must be numbers that rise from 0")?;
    let length = header.get("length").and_then(|length| length.parse().ok());
    let length =
        length.filter(|length| (0.01..=MAX_LENGTH).contains(length)).ok_or("the length must be seconds")?;
    let timeline =
        Timeline { length, looping: header.get("loop") == Some("on"), eased: header.name == "eased" };

    let arity = at.node.floats(field).len();
    let mut values: Vec<&[f32]> = blender.floats(Field::input0).chunks_exact(arity).collect();
    values.extend(blender.floats(Field::input1).chunks_exact(arity).next_back().filter(|_| times.len() > 1));
    if values.len() != times.len() {
        return Err(format!("there are {} times, but {} values", times.len(), values.len()));
    }
    let keys: Vec<Key> =
        times.into_iter().zip(values).map(|(time, value)| Key { time, value: value.into() }).collect();
    let is_changed_by_hand =
        checksum(&engines(blend, &keys, timeline)) != checksum(source.slice(comment.at.span()));
    Ok(Track { path, at, field, keys, timeline, is_changed_by_hand, engine: comment.at.clone() })
}

impl Track {
    /// Writes other keys, or with none takes the engines away. Changes by hand are lost only with `discard`.
    pub fn write(&self, document: &Document, keys: &[Key], timeline: Timeline, discard: bool) -> Outcome {
        let (source, span) = (Source::around(document, &self.at)?, self.engine.span());
        if self.is_changed_by_hand && !discard {
            let line = source.line(span.start);
            return Err(Declined(format!(
                "The engines on line {line} were changed by hand, and are left as they are."
            )));
        }
        if keys.len() > MAX_KEYS {
            return Err(Declined(format!("A field can have at most {MAX_KEYS} keys.")));
        }
        if !keys.is_empty() {
            let text = engines(blend(&self.at.node, self.field).unwrap_or_default(), keys, timeline);
            return Ok(vec![source.edit(span.clone(), source.indented(&text, source.indent(span.start)))]);
        }
        let is_connection = |value: &Value| matches!(value, Value::Connection(_));
        let mut entries = self.at.node.entries.iter().filter(|entry| entry.field == self.field);
        match (self.at.node.entry(self.field), entries.rfind(|entry| is_connection(&entry.value))) {
            (Some(value), Some(connection))
                if source.slice(self.at.start + value.end as usize..span.start).trim() == "=" =>
            {
                Ok(vec![
                    source.edit(
                        self.at.start + value.end as usize..self.at.start + connection.end as usize,
                        "",
                    ),
                ])
            }
            _ => edit::remove_field(document, &self.at, self.field),
        }
    }

    pub fn remove_key(&self, document: &Document, time: f32) -> Outcome {
        let keys: Vec<Key> = self.keys.iter().filter(|key| key.time != time).cloned().collect();
        if keys.len() == self.keys.len() {
            Ok(Vec::new())
        } else {
            self.write(document, &keys, self.timeline, false)
        }
    }

    /// A key that is at `to` already gives way.
    pub fn move_key(&self, document: &Document, from: f32, to: f32) -> Outcome {
        let Some(key) = self.keys.iter().find(|key| key.time == from) else { return Ok(Vec::new()) };
        let others: Vec<Key> = self.keys.iter().filter(|key| key.time != from).cloned().collect();
        self.write(document, &with_key(&others, Key { time: to, ..key.clone() }), self.timeline, false)
    }
}

fn with_key(keys: &[Key], key: Key) -> Vec<Key> {
    let (before, after) = keys.split_at(keys.partition_point(|old| old.time < key.time));
    let after = &after[usize::from(after.first().is_some_and(|old| old.time == key.time))..];
    [before, &[key], after].concat()
}

/// A field's numbers at the present time. A blended rotation is given about the axis that is written, if
/// it turns about that.
pub fn present_value(document: &mut Document, at: &Located, field: Field) -> Vec<f32> {
    let moment = document.moment();
    let now = moment.node(&at.node);
    if !is_connected(&at.node, field) {
        return now.floats(field).into();
    }
    if blend(&at.node, field) == Some("Rotation") {
        let (written, turn): ([f32; 4], Quat) = (at.node.array(field), axis_angle(now.array(field)));
        let (axis, turn) =
            (glam::Vec3::from_slice(&written).normalize_or_zero(), if turn.w < 0.0 { -turn } else { turn });
        if axis != glam::Vec3::ZERO && turn.xyz().cross(axis).length() < 1e-4 {
            return [&written[..3], &[round(2.0 * turn.xyz().dot(axis).atan2(turn.w), 4)]].concat();
        }
    }
    now.floats(field).iter().map(|&value| round(value, 4)).collect()
}

impl Tracks {
    pub fn of(document: &mut Document) -> Self {
        let (scene, mut found) = (document.scene(), Self::default());
        for comment in comments::tagged(document, TAG) {
            match read(document, &scene, &comment) {
                Ok(track) => found.list.push(track),
                Err(cause) => found.faults.push(comment.fault(document, &cause)),
            }
        }
        found
    }

    pub fn on(&self, at: &Located, field: Field) -> Option<&Track> {
        self.list.iter().find(|track| track.field == field && same_place(&track.at, at))
    }

    pub fn timeline(&self) -> Timeline {
        self.list.first().map(|track| track.timeline).unwrap_or_default()
    }

    /// The times at which any track has a key, in order.
    pub fn times(&self) -> Vec<f32> {
        let mut times: Vec<f32> =
            self.list.iter().flat_map(|track| &track.keys).map(|key| key.time).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    }

    /// Joins the edits that a gesture makes for each track.
    pub fn each(&self, gesture: &mut dyn FnMut(&Track) -> Outcome) -> Outcome {
        Ok(self.list.iter().map(gesture).collect::<Result<Vec<_>, _>>()?.concat())
    }

    pub fn set_timeline(&self, document: &Document, timeline: Timeline) -> Outcome {
        let least = self.times().pop().unwrap_or(0.0).max(0.01);
        if !(least..=MAX_LENGTH).contains(&timeline.length) {
            return Err(Declined(format!("The length must be from {least} to {MAX_LENGTH} seconds.")));
        }
        self.each(&mut |track| track.write(document, &track.keys, timeline, false))
    }

    /// Gives a field a key at the present time, and a track if it has none.
    pub fn set_key(&self, document: &mut Document, at: &Located, field: Field, value: &[f32]) -> Outcome {
        need_inventor(document, &at.file)?;
        let name = at.node.field_name(field);
        let blend = blend(&at.node, field).filter(|_| value.len() == at.node.floats(field).len());
        let blend = blend.filter(|_| value.iter().all(|part| part.is_finite()));
        let blend = blend.ok_or_else(|| Declined(format!("That is no value that {name} can blend.")))?;
        let timeline = self.on(at, field).map_or(self.timeline(), |track| track.timeline);
        let key = Key { time: timeline.place(document.time()), value: value.into() };
        let Some(track) = self.on(at, field) else {
            let text = format!("{} = {} . output", numbers(value), engines(blend, &[key], timeline));
            return edit::set_value(document, at, field, &text);
        };
        let mut keys = with_key(&track.keys, key);
        // An angle takes the short way round, unless it has limits, which that way might pass.
        if field == Field::angle && Parameters::of(document).on(at, field).is_none() {
            for index in 1..keys.len() {
                // A little over a full turn, so that half a turn that was rounded up keeps its direction.
                let turns = ((keys[index].value[0] - keys[index - 1].value[0]) / 6.2842).round();
                if turns != 0.0 {
                    keys[index].value[0] = round(keys[index].value[0] - turns * std::f32::consts::TAU, 4);
                }
            }
        }
        track.write(document, &keys, timeline, false)
    }

    /// Gives a field a value: as a key if it has a track, and otherwise plainly.
    pub fn pose(&self, document: &mut Document, at: &Located, field: Field, value: &[f32]) -> Outcome {
        match self.on(at, field) {
            Some(_) => self.set_key(document, at, field, value),
            None => edit::set_floats(document, at, field, value),
        }
    }

    /// Like [`Parameters::set`], but a field with a track gets a key.
    pub fn pose_parameter(
        &self,
        document: &mut Document,
        all: &Parameters,
        name: &str,
        value: &str,
    ) -> Outcome {
        let mut edits = Vec::new();
        for parameter in all.named(name)? {
            let (values, at, field) = (parameter.parse(value)?, &parameter.at, parameter.field);
            edits.extend(match self.on(at, field) {
                Some(_) => {
                    let mut whole = present_value(document, at, field);
                    whole
                        .iter_mut()
                        .skip(parameter.numbers.start)
                        .zip(values)
                        .for_each(|(old, new)| *old = new);
                    self.set_key(document, at, field, &whole)?
                }
                None => parameter.set(document, &values)?,
            });
        }
        Ok(edits)
    }
}
