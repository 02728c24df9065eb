//! The material in force at the selection, and changes to it.

use glam::Vec3;

use super::model::solids::Solid;
use super::rewrite::Rewriter;
use super::scope::{Addition, add, is_last, is_separator, require_sound, wrap};
use super::structure::{Revised, Revision};
use super::{Declined, Outcome, Place, numbers, round};
use crate::document::Document;
use crate::scene::{Located, Path, Scene, Step};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Node, NodeId};
use crate::traverse::{Observer, State, Visit, material, slots_of};

/// The parts of a material, in the order of a Material's fields. The first four are colours.
pub const PARTS: [&str; 6] = ["Ambient", "Diffuse", "Specular", "Emissive", "Shininess", "Transparency"];
pub const DIFFUSE: usize = 1;
/// The most values of a list that are copied into a new Material.
const MAX_COPIED: usize = 256;

/// What a shape is drawn with, what a property node leaves in force, or a light's colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Paint {
    /// By part. A part that is one number has it three times.
    pub values: [Vec3; 6],
    /// By part, how many values there are. A shape may have one for each face or vertex.
    pub counts: [usize; 6],
    /// Which value of each list is meant. A shorter list gives its last.
    entry: usize,
    /// By part, the numbers of a list that is short enough to be copied.
    lists: [Vec<f32>; 6],
    /// A light has only its colour, which stands in the diffuse part.
    pub is_light: bool,
    /// What a new Material would be for: the selected group if it can have one, or else the shape.
    subject: Path,
    is_shape: bool,
    /// Whether the subject is only the first shape of what is selected.
    is_partial: bool,
    /// The generated result that the shape is a part of.
    solid: Option<Path>,
    /// The node and the field from which each part comes.
    sources: [Option<(Path, Field)>; 6],
}

/// Notes the paths of the nodes that the traversal meets on its way to the end of one path.
struct Witness<'a> {
    goal: &'a [Step],
    steps: Vec<Step>,
    wanted: [Option<(NodeId, Field)>; 6],
    found: [Option<(Path, Field)>; 6],
}

impl Observer for Witness<'_> {
    fn may_skip(&mut self, _: &Node, indices: std::ops::Range<usize>, _: std::ops::Range<u32>) -> bool {
        !self.goal.starts_with(&self.steps)
            || self.goal.get(self.steps.len()).is_none_or(|step| !indices.contains(&(step.index as usize)))
    }

    fn enter(&mut self, visit: &Visit, _: &State) -> bool {
        self.steps.push(visit.step());
        for (wanted, found) in self.wanted.iter().zip(&mut self.found) {
            if let Some((_, field)) = wanted.filter(|wanted| wanted.0 == visit.node.id) {
                *found = Some((Path(self.steps.clone()), field));
            }
        }
        self.steps != self.goal
    }

    fn leave(&mut self, _: &Visit, _: &State) -> bool {
        self.steps.pop().is_some()
    }
}

impl Paint {
    /// For a group, it is that of its first shape.
    pub fn of(document: &mut Document, selected: &Path) -> Option<Self> {
        Self::of_entry(document, selected, 0)
    }

    /// With the value of each list that `entry` counts to, from 0.
    pub fn of_entry(document: &mut Document, selected: &Path, entry: usize) -> Option<Self> {
        let (mut counts, mut lists) = ([1; 6], <[Vec<f32>; 6]>::default());
        let node = document.scene().locate(selected)?.node;
        let spec = node.kind.spec();
        let (mut values, mut sources) = <([Vec3; 6], [Option<(Path, Field)>; 6])>::default();
        if spec.category == Category::Light {
            values[DIFFUSE] = document.moment().node(&node).vec3(Field::color);
            sources[DIFFUSE] = Some((selected.clone(), Field::color));
            return Some(Self {
                values,
                is_light: true,
                subject: selected.clone(),
                is_shape: false,
                is_partial: false,
                solid: None,
                sources,
                counts,
                entry,
                lists,
            });
        }
        let is_shape = !matches!(spec.behaviour, Kind::Material | Kind::BaseColor | Kind::VRMLMaterial);
        let (shape, sources) = document.traverse(|traversal, cache| {
            let ordinals = traversal.instance(cache, selected)?.ordinals;
            let subject = match is_shape {
                true => traversal.path_of(cache, ordinals.clone().next()?)?,
                false => selected.clone(),
            };
            let mut wanted = [None; 6];
            traversal.follow(cache, &subject, |_, state, _| {
                for (part, &(slot, _)) in slots_of(Kind::Material).iter().enumerate() {
                    wanted[part] = state.source(slot).map(|(node, field)| (node.id, field));
                    let (list, width) = (state.floats(slot), width(part));
                    counts[part] = (list.len() / width).max(1);
                    values[part] = value(state, &list[entry.min(counts[part] - 1) * width..], part < 4);
                    if (2..=MAX_COPIED).contains(&counts[part]) {
                        lists[part] = list.to_vec();
                    }
                }
            });
            let mut witness = Witness { goal: &subject.0, steps: Vec::new(), wanted, found: sources };
            traversal.observe(cache, &mut witness);
            let Witness { found, .. } = witness;
            Some((subject, found))
        })??;
        let scene = document.scene();
        let is_switched = scene.trail(&shape).iter().any(|at| at.node.kind == Kind::Switch);
        let solid = is_switched.then(|| Solid::around(document, &shape)).flatten();
        let solid = solid.map(|solid| solid.result.path).filter(|result| shape.0.starts_with(&result.0));
        // A group that is wrapped in a Separator would no longer pass its state on.
        let is_closed = is_separator(&node) || is_last(&scene, selected, false);
        let inherits_all = sources.iter().flatten().all(|(path, _)| !path.0.starts_with(&selected.0));
        let subject = if is_closed && inherits_all && !spec.vrml { selected.clone() } else { shape };
        let is_partial = subject != *selected;
        Some(Self {
            values,
            counts,
            entry,
            lists,
            is_light: false,
            subject,
            is_shape,
            is_partial,
            solid,
            sources,
        })
    }

    /// Whether a part would be written into a solid's result, which is made anew from its operands.
    pub fn is_generated(&self, part: usize) -> bool {
        let is_within = |path: &Path, result: &Path| path.0.starts_with(&result.0);
        self.solid
            .as_ref()
            .is_some_and(|result| is_within(self.source(part).unwrap_or(&self.subject), result))
    }

    /// The node from which a part comes, unless it has its default.
    pub fn source(&self, part: usize) -> Option<&Path> {
        self.sources[part].as_ref().map(|source| &source.0)
    }

    /// Whether it would make a difference to give the shape a Material of its own.
    pub fn is_inherited(&self, document: &mut Document) -> bool {
        let scene = document.scene();
        let is_own = |path: &Path| {
            let at = scene.locate(path);
            let is_shared = at.is_some_and(|at| scene.shared.contains_key(&at.node.id));
            let between = path.0.last().zip(self.subject.0.last()).map_or(0..0, |(a, b)| a.index..b.index);
            let parent = path.parent().and_then(|above| scene.locate(&above));
            let siblings = parent
                .iter()
                .flat_map(|parent| parent.node.children.get(between.start as usize..between.end as usize));
            let draws_between = siblings.flatten().any(|child| super::scope::is_placed(child.node.target()));
            path.parent() == self.subject.parent()
                && !is_shared
                && !draws_between
                && is_last(&scene, &self.subject, false)
        };
        let may_have_one = self.is_shape && !self.is_partial && !self.is_in_solid() && !self.is_vrml(&scene);
        may_have_one && self.source(DIFFUSE).is_some_and(|path| !is_own(path))
    }

    fn is_in_solid(&self) -> bool {
        self.solid.as_ref().is_some_and(|result| self.subject.0.starts_with(&result.0))
    }

    fn is_vrml(&self, scene: &Scene) -> bool {
        scene.locate(&self.subject).is_some_and(|at| at.node.kind.spec().vrml)
    }

    /// A Material with these values.
    fn text(&self) -> String {
        let fields = slots_of(Kind::Material).iter().enumerate().filter_map(|(part, &(_, field))| {
            let values = match self.counts[part] {
                1 => numbers(&self.values[part].as_ref()[..width(part)]),
                _ => format!(
                    "[ {} ]",
                    self.lists[part].chunks(width(part)).map(numbers).collect::<Vec<_>>().join(", ")
                ),
            };
            let spec = Kind::Material.field(field)?;
            (values != spec.default_text).then(|| format!("{} {values} ", spec.name))
        });
        format!("Material {{ {}}}", fields.collect::<String>())
    }

    fn addition(&self, document: &mut Document, selected: &Path) -> Result<Addition, Declined> {
        require_sound(document)?;
        if self.is_vrml(&document.scene()) {
            return Err("Give this Shape an Appearance with a Material first.".into());
        }
        if self.counts.iter().any(|&count| count > MAX_COPIED) {
            return Err("This shape has a long list of colours, so write its Material in the text.".into());
        }
        if !self.is_shape || is_last(&document.scene(), &self.subject, false) {
            add(document, &self.subject, Place::Before, &self.text(), selected)
        } else {
            let mut addition = wrap(document, &self.subject, Kind::Separator, &self.text(), selected)?;
            if *selected != self.subject {
                addition.selected = selected.clone();
            }
            Ok(addition)
        }
    }

    /// Gives the shape a Material of its own, with which it looks the same.
    pub fn detach(&self, document: &mut Document, selected: &Path) -> Revised {
        self.addition(document, selected)
            .map(|addition| Revision { edits: vec![addition.edit], selection: Some(addition.selected) })
    }

    /// Starts to change a part: where it is written, or else in a new Material for the shape alone.
    pub fn brush(&self, document: &mut Document, selected: &Path, part: usize) -> Result<Brush, Declined> {
        if self.is_generated(part) {
            return Err("A solid takes its colours from its operands. Show them, and paint one.".into());
        }
        let scene = document.scene();
        let source =
            self.sources[part].as_ref().and_then(|(path, field)| Some((scene.locate(path)?, *field)));
        let (rewriter, field) = match source {
            Some((at, field)) if is_packed(&at, field) => {
                return Err(Declined(format!(
                    "This colour is packed into {}. Change it there.",
                    at.node.field_name(field)
                )));
            }
            Some((at, field)) => (Rewriter::existing(document, &at, &[field])?, field),
            None => {
                let addition = self.addition(document, selected)?;
                (Rewriter::added(document, addition)?, slots_of(Kind::Material)[part].1)
            }
        };
        let count = if field == Field::ambientIntensity { 1 } else { width(part) };
        Ok(Brush { rewriter, field, count, start: self.entry.min(self.counts[part] - 1) * count })
    }
}

fn is_packed(at: &Located, field: Field) -> bool {
    !at.node.ints(field).is_empty()
}

/// How many numbers one value of a part has.
fn width(part: usize) -> usize {
    if part < 4 { 3 } else { 1 }
}

fn value(state: &State, numbers: &[f32], is_color: bool) -> Vec3 {
    let [r, g, b, opacity] = material(state).diffuse.map(|byte| round(f32::from(byte) / 255.0, 3));
    match *numbers {
        [r, g, b, ..] if is_color => Vec3::new(r, g, b),
        [number, ..] => Vec3::splat(number),
        [] if is_color => Vec3::new(r, g, b),
        [] => Vec3::splat(round(1.0 - opacity, 3)),
    }
}

/// Changes one part of a material again and again, as a slider does.
pub struct Brush {
    rewriter: Rewriter,
    field: Field,
    count: usize,
    /// Where its numbers start in the field.
    start: usize,
}

impl Brush {
    /// The edits must be applied before the next call.
    pub fn set(&mut self, document: &Document, value: Vec3) -> Outcome {
        let value = if self.count == 1 { Vec3::splat(value.max_element()) } else { value };
        let mut all = self.rewriter.node().floats(self.field).to_vec();
        all.resize(all.len().max(self.start + self.count), 0.0);
        for (old, new) in all[self.start..]
            .iter_mut()
            .zip(&value.as_ref()[..self.count])
            .filter(|(old, new)| **old != **new)
        {
            *old = round(new.clamp(0.0, 1.0), 3);
        }
        self.rewriter.write(document, &vec![(self.field, all)])
    }

    /// What to select after the edits that added a Material. It is given once.
    pub fn take_selection(&mut self) -> Option<Path> {
        self.rewriter.take_selection()
    }
}

/// The colour and opacity of a ball under the headlight, at a share of its radius from its middle.
pub fn preview(values: &[Vec3; 6], share: f32) -> [f32; 4] {
    let [ambient, diffuse, specular, emissive, shininess, transparency] = *values;
    let facing = (1.0 - share * share).max(1e-12).sqrt();
    let color = emissive + ambient * 0.2 + diffuse * facing + specular * facing.powf(128.0 * shininess.x);
    color.clamp(Vec3::ZERO, Vec3::ONE).extend(1.0 - transparency.x).into()
}

/// Hue, saturation and value, each from 0 to 1.
pub fn to_hsv(color: Vec3) -> Vec3 {
    let (top, range) = (color.max_position(), color.max_element() - color.min_element());
    if range <= 0.0 {
        return Vec3::Z * color.x;
    }
    let sixths = 2.0 * top as f32 + (color[(top + 1) % 3] - color[(top + 2) % 3]) / range;
    Vec3::new((sixths / 6.0).rem_euclid(1.0), range / color[top], color[top])
}

pub fn from_hsv(hsv: Vec3) -> Vec3 {
    let sixths = (Vec3::new(5.0, 3.0, 1.0) + hsv.x * 6.0) % 6.0;
    hsv.z * (1.0 - hsv.y * sixths.min(4.0 - sixths).clamp(Vec3::ZERO, Vec3::ONE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hue_saturation_and_value_lead_back_to_the_colour() {
        assert!(to_hsv(Vec3::new(0.0, 0.5, 0.5)).abs_diff_eq(Vec3::new(0.5, 1.0, 0.5), 1e-6));
        for step in 0..125 {
            let color = Vec3::new((step % 5) as f32, (step / 5 % 5) as f32, (step / 25) as f32) / 4.0;
            assert!(from_hsv(to_hsv(color)).abs_diff_eq(color, 1e-5), "{color}");
        }
    }
}
