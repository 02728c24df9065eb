//! How far a student has come in each lesson, as the page keeps it. Their own texts are saved scenes.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Lesson, Step};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    version: u32,
    /// By a built-in lesson's name, or by [`Lesson::key_among`].
    #[serde(default)]
    pub lessons: BTreeMap<String, Record>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub title: String,
    /// How the lesson's text starts.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub about: String,
    /// The id of the step that was open last.
    pub step: String,
    /// The ids of the lesson's exercises, when it was last opened.
    pub exercises: Vec<String>,
    pub solved: BTreeSet<String>,
    /// Whether the last step has been open.
    pub read: bool,
    /// For a lesson that its writer is trying out, the saved scene to go back to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<String>,
}

impl Default for Progress {
    fn default() -> Self {
        Self { version: VERSION, lessons: BTreeMap::new() }
    }
}

impl Progress {
    /// `None` for what a newer version wrote, which must then not be written over.
    pub fn from_json(json: &str) -> Option<Self> {
        let version =
            serde_json::from_str::<serde_json::Value>(json).ok().and_then(|all| all["version"].as_u64());
        (version <= Some(VERSION.into())).then(|| serde_json::from_str(json).unwrap_or_default())
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

impl Record {
    pub fn visit(&mut self, lesson: &Lesson, step: &Step) {
        self.title.clone_from(&lesson.title);
        self.about = lesson.opening();
        self.step.clone_from(&step.id);
        self.exercises = lesson.exercises().map(|step| step.id.clone()).collect();
        self.read |= lesson.steps.last().is_some_and(|last| last.id == step.id);
    }

    /// How many of the lesson's exercises are solved. One that the lesson no longer has does not count.
    pub fn count(&self) -> usize {
        self.exercises.iter().filter(|id| self.solved.contains(*id)).count()
    }

    /// A lesson without exercises is done once it has been read.
    pub fn is_done(&self) -> bool {
        if self.exercises.is_empty() { self.read } else { self.count() == self.exercises.len() }
    }
}

/// Stored progress and saved scenes hold these, so they must never change.
pub(super) fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> u32 {
    let mut crc = flate2::Crc::new();
    parts.into_iter().for_each(|part| crc.update(part));
    crc.sum()
}

impl Lesson {
    /// What the first lesson of its title is known by, if it is not built in. It follows from the title
    /// alone, and [`key_among`](Self::key_among) tells namesakes apart.
    pub fn key(&self) -> String {
        format!("shared-{:08x}", digest([self.title.as_bytes()]))
    }

    /// Tells a step's scene from an earlier edition of it, for which work may have been saved.
    pub fn edition(&self, step: &Step) -> u32 {
        digest(step.view.scene.as_ref().and_then(|scene| self.files.get(scene)).map(Vec::as_slice))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FROZEN: &str = concat!(
        r#"{"version":1,"lessons":{"pivots":{"title":"Pivots","step":"door","exercises":["door","lid"],"#,
        r#""solved":["door","gone"],"read":false}}}"#
    );

    #[test]
    fn progress_of_version_1_still_reads() {
        let progress = Progress::from_json(FROZEN).unwrap();
        let mut record = progress.lessons["pivots"].clone();
        assert_eq!((&*record.step, record.count(), record.is_done()), ("door", 1, false));
        assert_eq!(progress.to_json(), FROZEN);
        record.solved.insert("lid".into());
        assert!(record.is_done());
    }

    #[test]
    fn damage_starts_afresh_and_a_newer_version_is_left_alone() {
        assert_eq!(Progress::from_json("{\"vers"), Some(Progress::default()));
        assert_eq!(Progress::from_json(r#"{"version":2,"lessons":[]}"#), None);
    }

    #[test]
    fn keys_and_editions_are_frozen() {
        let lesson = Lesson::read(
            "lesson.md",
            "# 123456789\n## One\n```step\nscene: a.iv\n```\n",
            [("a.iv".into(), b"123456789".to_vec())],
        );
        assert_eq!(lesson.key(), "shared-cbf43926");
        assert_eq!(lesson.edition(&lesson.steps[0]), 0xcbf4_3926);
    }
}
