//! The `key: value` lines of a `step` or `exercise` block.

use std::collections::BTreeMap;

use glam::{Vec3, vec3};

use super::markdown::Reader;
use super::read::unknown;
use super::{Aspects, Block, Exercise, Inline, MAX_CASES, Problem, Rule, Step, View, Viewpoint, rules};
use crate::syntax::quote;
use crate::teach::bounds::collisions;

const OF_STEPS: [&str; 9] = ["scene", "select", "camera", "time", "set", "tab", "stepper", "collide", "id"];
const OF_EXERCISES: [&str; 8] = ["start", "target", "files", "hint", "tolerance", "check", "times", "try"];
const REPEATABLE: [&str; 5] = ["set", "files", "hint", "check", "try"];
const MAX_LINES: usize = 200;
const MAX_LINE: usize = 2000;
/// Of `files`, and of the parameters in `set`.
const MAX_ITEMS: usize = 32;

const TABS: &str = "Inspect Matrices Steps Graph Mesh Bounds Model Scene";
const SWITCH: &str = "on off";
/// The page's settings that a step may give, each with its values. None stands for a number.
pub const SETTINGS: &[(&str, &str)] = &[
    ("matrices.page", "chain readings change frames"),
    ("matrices.vectors", "columns rows"),
    ("matrices.angles", "degrees radians"),
    ("matrices.size", "4 3"),
    ("chain.entries", "numbers symbols"),
    ("chain.partial", "object world off"),
    ("chain.open", SWITCH),
    ("readings.reading", "post turtle both"),
    ("readings.progress", ""),
    ("insert.kind", "move turn scale"),
    ("insert.level", ""),
    ("insert.axis", "0 1 2"),
    ("insert.turn-axis", "0 1 2"),
    ("insert.distance", ""),
    ("insert.degrees", ""),
    ("insert.factor", ""),
    ("frames.axes", SWITCH),
    ("frames.pivots", SWITCH),
    ("steps.page", "stepper why"),
    ("stepper.speed", ""),
    ("graph.page", "dag tree table"),
    ("graph.all", SWITCH),
    ("graph.fit", SWITCH),
    ("mesh.list", "faces vertices edges normals net"),
    ("mesh.numbers", SWITCH),
    ("mesh.winding", SWITCH),
    ("mesh.normals", SWITCH),
    ("bounds.page", "boxes volumes culling collisions trees"),
    ("boxes.level", ""),
    ("boxes.nested", SWITCH),
    ("volumes.only", ""),
    ("cull.turn", ""),
    ("cull.angle", ""),
    ("cull.far", ""),
    ("trees.kind", "octree quadtree bsp"),
    ("trees.depth", ""),
    ("trees.capacity", ""),
    ("trees.plane", "xz xy yz"),
    ("trees.painted", ""),
    ("model.page", "parameters shapes joints keys solids"),
    ("scene.page", "facts files keys"),
    ("canvas.tool", "select move rotate scale pivot trackball tab-box jack"),
    ("canvas.style", "as-is wireframe hidden-line points boxes"),
    ("canvas.headlight", SWITCH),
    ("canvas.snap", SWITCH),
];

const SIDES: [(&str, Vec3); 7] = [
    ("front", Vec3::Z),
    ("back", Vec3::NEG_Z),
    ("left", Vec3::NEG_X),
    ("right", Vec3::X),
    ("top", Vec3::Y),
    ("bottom", Vec3::NEG_Y),
    ("corner", vec3(0.6, 0.5, 1.0)),
];

/// Fills a step from the block whose fence is at the line `fence`.
pub(super) fn read(
    step: &mut Step,
    is_exercise: bool,
    text: &str,
    fence: usize,
    files: &BTreeMap<String, Vec<u8>>,
    missing: &mut Vec<String>,
) -> Vec<Problem> {
    let (mut problems, mut exercise) = (Vec::new(), Exercise::default());
    let lines = text.lines().map(str::trim).zip(fence + 1..);
    for (count, (words, line)) in
        lines.filter(|line| !line.0.is_empty() && !line.0.starts_with('#')).enumerate()
    {
        if count == MAX_LINES || words.len() > MAX_LINE {
            let message = format!("a block has at most {MAX_LINES} lines, each of at most {MAX_LINE} bytes");
            problems.push(Problem { line, message });
            break;
        }
        let Some((key, value)) = words.split_once(':').map(|(key, value)| (key.trim(), value.trim())) else {
            problems
                .push(Problem { line, message: format!("expected `key: value`, found {}", quote(words)) });
            continue;
        };
        let is_rule = rules::KEYS.contains(&key);
        let of_exercise = is_rule || OF_EXERCISES.contains(&key);
        let is_new = *step.key_lines.entry(key.into()).or_insert(line) == line;
        let done = match key {
            _ if value.is_empty() => Err(format!("{} needs a value", quote(key))),
            _ if !is_new && !is_rule && !REPEATABLE.contains(&key) => {
                Err(format!("{} stands twice", quote(key)))
            }
            _ if of_exercise && !is_exercise => Err(format!("`{key}` belongs in an `exercise` block")),
            "scene" if is_exercise => Err("an exercise names its scene with `start`".into()),
            "id" if !value.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) => {
                Err("an id is made of letters, digits and `-`".into())
            }
            "id" => {
                step.id = value.into();
                Ok(())
            }
            "hint" => {
                let mut reader = Reader::new(value, line, files);
                exercise.hints.push(match reader.next().map(|piece| piece.block) {
                    Some(Block::Paragraph(inlines)) => inlines,
                    _ => vec![Inline::Text(value.into())],
                });
                problems.append(&mut reader.problems);
                missing.append(&mut reader.missing);
                step.links.append(&mut reader.links);
                Ok(())
            }
            _ if is_rule => Rule::parse(key, value, line).map(|rule| rule.add_to(&mut exercise.rules)),
            _ if of_exercise && key != "start" => exercise.take(key, value),
            _ => step.view.take(key, value),
        };
        problems.extend(done.err().map(|message| Problem { line, message }));
        if exercise.files.len().max(step.view.set.len()) > MAX_ITEMS {
            exercise.files.truncate(MAX_ITEMS);
            step.view.set.truncate(MAX_ITEMS);
            problems.push(Problem { line, message: format!("`{key}` takes at most {MAX_ITEMS} names") });
        }
    }
    if exercise.times.len().max(1) * (exercise.tries.len() + 1) > MAX_CASES {
        let message = format!("`times` and `try` make more than {MAX_CASES} cases together");
        problems.push(step.problem(if exercise.times.is_empty() { "try" } else { "times" }, message));
    } else if is_exercise && exercise.target.is_empty() {
        let message = "an exercise needs a target, as in `target: done.iv`".into();
        problems.push(Problem { line: fence, message });
    } else if is_exercise {
        step.exercise = Some(exercise);
    }
    problems
}

/// The items of a list with spaces or commas between them.
pub(super) fn items(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| c == ',' || c.is_whitespace()).filter(|item| !item.is_empty())
}

fn number(word: &str) -> Result<f64, String> {
    let number = word.parse().ok().filter(|number: &f64| number.abs() < 1e12);
    number.ok_or_else(|| format!("expected a number, found {}", quote(word)))
}

fn choice(value: &str, choices: &'static str) -> Result<&'static str, String> {
    let found = choices.split(' ').find(|choice| choice.eq_ignore_ascii_case(value));
    found.ok_or_else(|| format!("expected one of {}, found {}", choices.replace(' ', ", "), quote(value)))
}

fn file(name: &str) -> String {
    name.trim_start_matches("./").into()
}

/// `a=1 b=1,0,0`, with any spaces and commas between.
fn assignments(value: &str) -> Result<Vec<(String, String)>, String> {
    let tight = value.split('=').map(str::trim).collect::<Vec<_>>().join("=");
    let mut found: Vec<(String, String)> = Vec::new();
    for item in items(&tight) {
        match (item.split_once('='), found.last_mut()) {
            (Some((name, value)), _) if !name.is_empty() && !value.is_empty() => {
                found.push((name.into(), value.into()));
            }
            (None, Some(last)) => last.1 += &format!(",{item}"),
            _ => {
                return Err(format!("expected a name and a value, as in `elbow=0.3`, found {}", quote(item)));
            }
        }
    }
    Ok(found)
}

fn viewpoint(value: &str) -> Option<Viewpoint> {
    let mut words: Vec<&str> = items(value).collect();
    let flat = words.pop_if(|last| *last == "flat").is_some();
    let point = |words: [&str; 3]| {
        let [x, y, z] = words.map(|word| number(word).ok());
        Some(vec3(x? as f32, y? as f32, z? as f32))
    };
    let (eye, target) = match words[..] {
        [side] => (SIDES.iter().find(|known| known.0 == side)?.1, None),
        [x, y, z, "to", u, v, w] => (point([x, y, z])?, Some(point([u, v, w])?)),
        _ => return None,
    };
    (eye.distance(target.unwrap_or_default()) > 0.0).then_some(Viewpoint { eye, target, flat })
}

impl View {
    fn take(&mut self, key: &str, value: &str) -> Result<(), String> {
        match key {
            "scene" | "start" => self.scene = Some(file(value)),
            "select" => self.select = Some(value.into()),
            "camera" => {
                let form =
                    "a camera is two different points, as in `4 3 8 to 0 1 0`, or a side, such as `front`";
                self.camera = Some(viewpoint(value).ok_or(form)?);
            }
            "time" if value == "play" => self.play = true,
            "time" => self.time = number(value)?,
            "set" => self.set.extend(assignments(value)?),
            "tab" => self.tab = Some(choice(value, TABS)?.into()),
            "stepper" => self.marks.push(("stepper", value.into())),
            "collide" if items(value).count() != 2 => return Err("`collide` takes two nodes".into()),
            "collide" => self.marks.extend(collisions::PARTS.into_iter().zip(items(value).map(Into::into))),
            _ => {
                let Some((_, choices)) = SETTINGS.iter().find(|setting| setting.0 == key) else {
                    let keys = OF_STEPS.into_iter().chain(OF_EXERCISES).chain(rules::KEYS);
                    return Err(unknown(
                        "there is no key",
                        key,
                        keys.chain(SETTINGS.iter().map(|known| known.0)),
                    ));
                };
                let value =
                    if choices.is_empty() { number(value).map(|_| value) } else { choice(value, choices) };
                self.settings.insert(key.into(), value?.into());
            }
        }
        Ok(())
    }
}

impl Exercise {
    fn take(&mut self, key: &str, value: &str) -> Result<(), String> {
        match key {
            "target" => self.target = file(value),
            "files" => self.files.extend(items(value).map(file)),
            "times" => self.times = items(value).map(number).collect::<Result<_, _>>()?,
            "try" => self.tries.push(assignments(value)?),
            "tolerance" => {
                let percent = value.strip_suffix('%').and_then(|percent| number(percent.trim()).ok());
                let percent = percent.filter(|percent| (0.01..=50.0).contains(percent));
                self.tolerance = percent.ok_or("a tolerance lies between `0.01%` and `50%`")? as f32 / 100.0;
            }
            _ => {
                for aspect in items(value) {
                    self.aspects |= match choice(aspect, "colors colours materials normals facing lights")? {
                        "materials" => Aspects::MATERIALS | Aspects::COLORS,
                        "normals" => Aspects::NORMALS,
                        "facing" => Aspects::FACING,
                        "lights" => Aspects::LIGHTS,
                        _ => Aspects::COLORS,
                    };
                }
            }
        }
        Ok(())
    }
}
