//! From a step to the scene and the view that it names.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::check::setting;
use super::{Checker, Lesson, Link, Problem, Step, View, Viewpoint, locate};
use crate::document::{Bookmark, Diagnostic, Document};
use crate::edit::model::parameters;
use crate::geometry::Aabb;
use crate::syntax::{Severity, quote};
use crate::traverse::{Camera, Lens};

/// In one step. Each is a search of its scene.
const MAX_LINKS_TRIED: usize = 100;

impl Viewpoint {
    /// `bounds` is around what should be in view, and `aspect` is the canvas's width over its height.
    pub fn camera(&self, bounds: &Aabb, aspect: f32) -> Camera {
        let mut camera = Camera::looking_at(self.eye, self.target.unwrap_or(Vec3::ZERO));
        if self.flat {
            camera.lens = Lens::Orthographic { height: camera.height_at(camera.focal_distance) };
        }
        if self.target.is_some() { camera } else { camera.framing(bounds, aspect) }
    }
}

impl View {
    /// Sets a document's clock, selection and bookmarks. Gives the nodes that it does not have.
    pub fn point_at(&self, document: &mut Document) -> Vec<&str> {
        document.set_time(self.time);
        let mut lost = Vec::new();
        document.select(None);
        document.bookmarks.clear();
        let marks = self.marks.iter().map(|(tag, node)| (Some(*tag), node));
        for (tag, node) in self.select.iter().map(|node| (None, node)).chain(marks) {
            match (locate(document, node), tag) {
                (Ok(path), Some(tag)) => document.bookmarks.push(Bookmark { tag, path, number: 0 }),
                (Ok(path), None) => document.select(Some(path)),
                (Err(_), _) => lost.push(node.as_str()),
            }
        }
        lost
    }
}

impl Step {
    /// A problem at the line of one of the step's keys, or else at its heading.
    pub(super) fn problem(&self, key: &str, message: String) -> Problem {
        Problem { line: self.key_lines.get(key).copied().unwrap_or(self.line), message }
    }
}

/// A document with `main` and those of `files` that it includes, however deeply.
pub fn assemble(main: &str, files: &BTreeMap<String, Vec<u8>>) -> Result<Document, String> {
    let mut document = Document::new();
    let bytes = files.get(main).ok_or_else(|| format!("there is no file {}", quote(main)))?;
    document.insert(main, bytes.clone()).map_err(|error| format!("{main}: {error}"))?;
    if document.main() != main {
        return Err(format!("{main} is a picture, not a scene"));
    }
    supply(&mut document, files);
    Ok(document)
}

/// Gives a document those of `files` that it asks for.
pub fn supply(document: &mut Document, files: &BTreeMap<String, Vec<u8>>) {
    let base = |name: &str| crate::scene::base_name(name).to_ascii_lowercase();
    let mut tried = rustc_hash::FxHashSet::default();
    loop {
        let before = tried.len();
        for candidates in &document.scene().sought {
            let exact = candidates.iter().find_map(|name| files.get_key_value(name));
            let is_namesake = |name: &str| candidates.first().is_some_and(|first| base(first) == base(name));
            let has_none = || !document.names().any(is_namesake);
            let found =
                exact.or_else(|| files.iter().find(|file| is_namesake(file.0)).filter(|_| has_none()));
            if let Some((name, bytes)) = found.filter(|file| document.names().all(|name| name != file.0))
                && tried.insert(name)
            {
                // A file that cannot be read stays missing, which the scene's diagnostics report.
                _ = document.insert(name, bytes.clone());
            }
        }
        if tried.len() == before {
            return;
        }
    }
}

impl Lesson {
    /// What the student works on in a step: its scene, which is the main file, and the files that go with
    /// it, with the step's parameter values, time, selection and bookmarks. A target is not among them.
    pub fn open(&self, step: &Step) -> Result<Document, Problem> {
        let key = if step.exercise.is_some() { "start" } else { "scene" };
        let scene = step.view.scene.as_deref();
        let scene = scene.ok_or_else(|| step.problem(key, "this step has no scene".into()))?;
        let mut document = assemble(scene, &self.files).map_err(|cause| step.problem(key, cause))?;
        for name in step.exercise.iter().flat_map(|exercise| &exercise.files) {
            // A scene comes with what it includes.
            let included = assemble(name, &self.files).unwrap_or_default();
            for name in included.names().chain([name.as_str()]) {
                if let Some(bytes) = self.files.get(name).filter(|_| document.bytes(name).is_none()) {
                    let inserted = document.insert(name, bytes.clone());
                    inserted.map_err(|error| step.problem("files", format!("{name}: {error}")))?;
                }
            }
        }
        parameters::assign(&mut document, &step.view.set).map_err(|cause| step.problem("set", cause.0))?;
        step.view.point_at(&mut document);
        Ok(document)
    }

    /// The names under which its text and its scenes look for files that it does not have. Whoever can
    /// fetch them does so and reads the lesson again, until no more come.
    pub fn wanted(&self) -> BTreeSet<String> {
        let exercises = self.steps.iter().flat_map(|step| &step.exercise);
        let named = exercises.flat_map(|exercise| exercise.files.iter().chain([&exercise.target]));
        let scenes: BTreeSet<_> = self.steps.iter().flat_map(|step| &step.view.scene).chain(named).collect();
        let mut wanted: BTreeSet<String> = self.missing.iter().cloned().collect();
        for scene in scenes {
            if let Ok(mut document) = assemble(scene, &self.files) {
                wanted.extend(document.scene().sought.iter().flatten().cloned());
            }
        }
        wanted.retain(|name| !self.files.contains_key(name));
        wanted
    }

    /// All of [`problems`](Self::problems), and what trying each step finds: errors in scenes, nodes and
    /// parameters that are not there, a target that breaks its own rules, a start that passes already.
    pub fn verify(&self) -> Vec<Problem> {
        let mut problems = self.problems.clone();
        for step in &self.steps {
            if step.view.scene.as_ref().is_some_and(|scene| self.files.contains_key(scene)) {
                self.verify_step(step, &mut problems).unwrap_or_else(|problem| problems.push(problem));
            }
        }
        problems.sort();
        problems.dedup();
        problems
    }

    fn verify_step(&self, step: &Step, problems: &mut Vec<Problem>) -> Result<(), Problem> {
        let mut document = self.open(step)?;
        if let Some(scene) = step.view.scene.as_ref().filter(|_| !step.view.set.is_empty())
            && let Ok(mut written) = assemble(scene, &self.files)
            && let Err(cause) = setting::assign(&mut written, &step.view.set)
        {
            problems.push(step.problem("set", cause.into_words()));
        }
        // An exercise may start from a broken scene, which the student is to mend.
        if step.key_lines.contains_key("scene") {
            problems.extend(self.scene_problem(step, "scene", &mut document));
        }
        let marked = step.view.marks.iter().map(|(tag, node)| (tag.split('.').next().unwrap_or(tag), node));
        for (key, node) in step.view.select.iter().map(|node| ("select", node)).chain(marked) {
            problems.extend(locate(&mut document, node).err().map(|cause| step.problem(key, cause)));
        }
        for (line, link) in step.links.iter().take(MAX_LINKS_TRIED) {
            if let Link::Node(node) = link {
                problems.extend(
                    locate(&mut document, node).err().map(|message| Problem { line: *line, message }),
                );
            }
        }
        if step.exercise.is_some() {
            let mut checker = Checker::new(self, step)?;
            if let Some(finding) = checker.check_target().findings.first() {
                let message = format!("the target fails its own exercise: {}", finding.message);
                problems.push(step.problem("target", message));
            }
            if checker.check(&mut document).passed() {
                problems.push(step.problem("start", "the start passes the exercise as it is".into()));
            }
        }
        Ok(())
    }

    /// The first error of the scene that a step's key names. In a `scene` block it is at its own line.
    pub(super) fn scene_problem(&self, step: &Step, key: &str, document: &mut Document) -> Option<Problem> {
        let Diagnostic { file, line, column, message, .. } = first_error(document)?;
        Some(match self.scene_lines.get(&file) {
            Some(&offset) => Problem { line: line.saturating_add_signed(offset).max(1), message },
            None => step.problem(key, format!("{file}:{line}:{column}: {message}")),
        })
    }
}

pub(super) fn first_error(document: &mut Document) -> Option<Diagnostic> {
    document.diagnostics().into_iter().find(|diagnostic| diagnostic.severity == Severity::Error)
}
