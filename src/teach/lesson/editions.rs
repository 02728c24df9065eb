//! Tells a corrected edition of a lesson from another lesson that has the same title.

use std::collections::BTreeSet;

use super::progress::{Record, digest};
use super::{Block, Inline, Lesson, Step, plain};

/// The share of their words that two texts must have in common for one to be a correction of the other.
const ALIKE: f32 = 0.7;
/// In characters.
const MAX_OPENING: usize = 80;

/// The distinct words and numbers of a text.
struct Words(BTreeSet<u32>);

impl Words {
    fn of(text: &str) -> Self {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '.').map(|word| word.trim_matches('.'));
        Self(words.filter(|word| !word.is_empty()).map(|word| digest([word.as_bytes()])).collect())
    }

    fn is_like(&self, other: &Self) -> bool {
        2.0 * self.0.intersection(&other.0).count() as f32 >= ALIKE * (self.0.len() + other.0.len()) as f32
    }
}

fn prose(blocks: &[Block]) -> String {
    let cells = |row: &[Vec<Inline>]| row.iter().map(|cell| plain(cell) + " ").collect::<String>();
    let words = |block: &Block| match block {
        Block::Heading(_, inlines) | Block::Paragraph(inlines) => plain(inlines),
        Block::List { items, .. } => items.iter().map(|item| prose(item)).collect(),
        Block::Code { text, .. } => text.clone(),
        Block::Quote(blocks) => prose(blocks),
        Block::Table { head, rows, .. } => rows.iter().chain([head]).map(|row| cells(row)).collect(),
        Block::Rule => String::new(),
    };
    blocks.iter().map(|block| words(block) + " ").collect()
}

/// What a step is recognised by.
struct Traits {
    text: Words,
    scene: Words,
    /// Its words, and its checksum.
    target: Option<(Words, u32)>,
}

impl Traits {
    fn is_like(&self, other: &Self) -> bool {
        let (text, scene) = (self.text.is_like(&other.text), self.scene.is_like(&other.scene));
        match (&self.target, &other.target) {
            (None, None) => text && scene,
            (Some(own), Some(other)) if own.1 == other.1 => text || scene,
            (Some(own), Some(other)) => text && scene && own.0.is_like(&other.0),
            _ => false,
        }
    }
}

impl Lesson {
    /// A scene's words, without its comments and its layout.
    fn bare_scene(&self, name: Option<&String>) -> String {
        let bytes = name.and_then(|name| self.files.get(name)).map_or(&[][..], Vec::as_slice);
        let text = String::from_utf8_lossy(bytes);
        let lines = text.lines().filter_map(|line| line.split('#').next());
        lines.flat_map(str::split_whitespace).flat_map(|word| [word, " "]).collect()
    }

    fn bare_target(&self, step: &Step) -> Option<String> {
        Some(self.bare_scene(Some(&step.exercise.as_ref()?.target)))
    }

    fn traits(&self) -> Vec<Traits> {
        let traits = |step: &Step| Traits {
            text: Words::of(&format!("{} {}", step.title, prose(&step.body))),
            scene: Words::of(&self.bare_scene(step.view.scene.as_ref())),
            target: self.bare_target(step).map(|text| (Words::of(&text), digest([text.as_bytes()]))),
        };
        self.steps.iter().map(traits).collect()
    }

    /// The first words of its summary and its steps, by which a reader can tell it from a namesake.
    pub(super) fn opening(&self) -> String {
        let steps = self.steps.iter().take(3).map(|step| format!("{}: {}", step.title, prose(&step.body)));
        let text: String = [prose(&self.summary)].into_iter().chain(steps).collect();
        match text.char_indices().nth(MAX_OPENING) {
            Some((end, _)) => format!("{}…", text[..end].trim_end()),
            None => text.trim_end().into(),
        }
    }

    /// Whether both have one title, and most exercises of the shorter are in the other, perhaps corrected.
    /// Where either has no exercise, the steps decide.
    pub fn is_edition_of(&self, other: &Self) -> bool {
        let mut both = [self.traits(), other.traits()];
        if self.exercises().next().is_some() && other.exercises().next().is_some() {
            both.iter_mut().for_each(|steps| steps.retain(|step| step.target.is_some()));
        }
        both.sort_by_key(Vec::len);
        let [fewer, more] = &both;
        let kept = fewer.iter().filter(|step| more.iter().any(|other| step.is_like(other))).count();
        self.title == other.title && 2 * kept > fewer.len()
    }

    /// The key to keep a lesson under, beside the `namesakes` that are kept already under theirs. That is
    /// the key of its earlier edition, or else a new one, which starts with [`key`](Self::key).
    pub fn key_among(&self, namesakes: &[(&str, &Self)]) -> String {
        let same = namesakes.iter().find(|(_, kept)| *kept == self);
        if let Some((key, _)) = same.or_else(|| namesakes.iter().find(|(_, kept)| self.is_edition_of(kept))) {
            return (*key).into();
        }
        // Answers carry the key to other browsers, where a mere count could name another lesson.
        let texts: Vec<_> = self.steps.iter().map(|step| prose(&step.body)).collect();
        let sum = digest(texts.iter().map(String::as_bytes).chain(self.files.values().map(Vec::as_slice)));
        let further = (0..).map(|count| format!("{}-{:08x}", self.key(), sum.wrapping_add(count)));
        let mut keys = [self.key()].into_iter().chain(further);
        keys.find(|key| namesakes.iter().all(|kept| kept.0 != key)).unwrap_or_default()
    }
}

impl Record {
    /// Takes the ticks from one edition to the next. A tick follows an exercise that is renamed, and has to
    /// be earned again where the target is another.
    pub fn carry_over(&mut self, old: &Lesson, new: &Lesson) {
        let solved = old.exercises().filter(|step| self.solved.contains(&step.id));
        let solved: Vec<_> = solved.map(|step| (&step.id, old.bare_target(step))).collect();
        for step in new.exercises() {
            let target = new.bare_target(step);
            let is_it =
                |id: &String| *id == step.id || old.step(&step.id).is_none() && new.step(id).is_none();
            if solved.iter().any(|(id, earlier)| *earlier == target && is_it(id)) {
                self.solved.insert(step.id.clone());
            } else if old.step(&step.id).is_some() {
                self.solved.remove(&step.id);
            }
        }
    }
}
