//! Lessons: Markdown plus scenes, with exercises that are checked by outcome.
//!
//! `docs/writing-lessons.md` gives the format. All here is plain data in and out:
//!
//! ```
//! use ivlab::teach::lesson::{Checker, Lesson};
//!
//! let text = "# Boxes\n## Widen it\n```exercise\nstart: a.iv\ntarget: b.iv\n```\n\
//!             ```scene a.iv\nCube {}\n```\n```scene b.iv\nCube { width 4 }\n```";
//! let lesson = Lesson::read("lesson.md", text, []);
//! let step = &lesson.steps[0];
//! let mut checker = Checker::new(&lesson, step).unwrap();
//! assert!(!checker.check(&mut lesson.open(step).unwrap()).passed());
//! ```

mod changes;
mod check;
pub mod draft;
mod editions;
mod ghost;
mod keys;
mod locate;
mod markdown;
pub mod progress;
mod read;
mod rules;
mod scenes;
mod written;

use std::collections::BTreeMap;
use std::fmt;

use glam::Vec3;

pub use check::{Case, Checker, Finding, Flaw, MAX_PARTS, MAX_SUBMISSION, Verdict};
pub use ghost::unfilled;
pub use keys::SETTINGS;
pub use locate::locate;
pub use markdown::{Align, Block, Inline, Link, plain};
pub use rules::Rule;
pub use scenes::{assemble, supply};

/// The newest version of the format.
pub const FORMAT: u32 = 1;
/// The most bytes that a lesson's Markdown may have, with the scenes inside it.
pub const MAX_TEXT: usize = 4 << 20;
/// The most steps that a lesson may have.
pub const MAX_STEPS: usize = 200;
/// The most combinations of a time and parameter values that an exercise may ask for.
pub const MAX_CASES: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    /// The name of the Markdown file, which problems refer to.
    pub file: String,
    pub title: String,
    /// What stands before the first step.
    pub summary: Vec<Block>,
    pub steps: Vec<Step>,
    /// What reading found wrong, by line. [`Lesson::verify`] also tries the scenes.
    pub problems: Vec<Problem>,
    /// Scenes and pictures, those of `scene` blocks too, by their names as seen from the Markdown file.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The scenes and pictures that the text names and [`files`](Self::files) lacks.
    pub missing: Vec<String>,
    /// For each `scene` block, what to add to a line of its file to get that of the Markdown.
    scene_lines: BTreeMap<String, isize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// No other step of the lesson has it.
    pub id: String,
    pub title: String,
    /// Of its heading, from 1.
    pub line: usize,
    pub body: Vec<Block>,
    pub view: View,
    pub exercise: Option<Exercise>,
    /// The line of each key in its block, for messages.
    key_lines: BTreeMap<String, usize>,
    /// The links in its text and its hints, each with its line.
    links: Vec<(usize, Link)>,
}

/// What a step shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// A key of [`Lesson::files`]: its own scene, that of the step before, or an exercise's start.
    pub scene: Option<String>,
    /// A node, as [`locate`] takes it.
    pub select: Option<String>,
    pub camera: Option<Viewpoint>,
    /// In seconds.
    pub time: f64,
    /// Whether the clock runs.
    pub play: bool,
    /// Parameters and their values.
    pub set: Vec<(String, String)>,
    /// The title of a tab of the side panel.
    pub tab: Option<String>,
    /// By the keys that share links use.
    pub settings: BTreeMap<String, String>,
    /// The tags of bookmarks, each with a node.
    pub marks: Vec<(&'static str, String)>,
}

/// A camera that may depend on the scene's size. [`Viewpoint::camera`] works it out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// Without a target, only the direction in which the eye lies.
    pub eye: Vec3,
    pub target: Option<Vec3>,
    /// Orthographic.
    pub flat: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exercise {
    /// A key of [`Lesson::files`]. The start is the step's [`View::scene`].
    pub target: String,
    /// What the student gets besides the start and what that includes.
    pub files: Vec<String>,
    pub hints: Vec<Vec<Inline>>,
    /// As a share of a part's size.
    pub tolerance: f32,
    pub aspects: Aspects,
    /// Empty for the step's own time.
    pub times: Vec<f64>,
    /// Sets of parameter values to compare at, besides the scenes as they are written.
    pub tries: Vec<Vec<(String, String)>>,
    /// Each shows as a sentence for the student.
    pub rules: Vec<Rule>,
}

impl Default for Exercise {
    fn default() -> Self {
        let (target, files, hints, aspects, times, tries, rules) = Default::default();
        Self { target, files, hints, tolerance: 0.02, aspects, times, tries, rules }
    }
}

bitflags::bitflags! {
    /// What must match besides the surfaces.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Aspects: u8 {
        const COLORS = 1;
        const MATERIALS = 2;
        const NORMALS = 4;
        const FACING = 8;
        const LIGHTS = 16;
    }
}

/// A mistake in a lesson.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// In the Markdown file, from 1.
    pub line: usize,
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Problem {}

impl Lesson {
    /// The file that makes a workspace a lesson, if there is one.
    pub fn find<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        let names: Vec<&str> = names.into_iter().collect();
        let fits = |name: &&str| {
            let base = crate::scene::base_name(name).to_ascii_lowercase();
            base == "lesson.md" || base.ends_with(".lesson.md") || (names.len() == 1 && base.ends_with(".md"))
        };
        names.iter().copied().filter(fits).min_by_key(|name| (name.matches('/').count(), *name))
    }

    /// Reads `text`, which is that of the workspace's `file`. `files` are the workspace's files, of which
    /// those in the Markdown file's folder and below are kept. What is wrong is left out and listed in
    /// [`problems`](Self::problems), so a half-written lesson can be shown. No scene is parsed.
    pub fn read(file: &str, text: &str, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        read::lesson(file, text, files.into_iter().collect())
    }

    /// The same from all the files of a workspace. `None` if it is no lesson.
    pub fn from_files(files: Vec<(String, Vec<u8>)>) -> Option<Self> {
        read::workspace(files)
    }

    /// A lesson whose one exercise is to match the scene `target`, which is among `files`, from nothing.
    pub fn matching(target: &str, files: Vec<(String, Vec<u8>)>) -> Self {
        let exercise = Some(Exercise { target: target.into(), ..Exercise::default() });
        let step = Step { id: target.into(), title: target.into(), line: 1, exercise, ..Step::default() };
        Self { file: target.into(), steps: vec![step], files: files.into_iter().collect(), ..Self::default() }
    }

    pub fn step(&self, id: &str) -> Option<&Step> {
        self.steps.iter().find(|step| step.id == id)
    }

    /// The steps that are exercises.
    pub fn exercises(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.exercise.is_some())
    }
}
