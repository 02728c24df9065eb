//! Cuts a lesson's Markdown into steps, scenes and text.

use std::collections::BTreeMap;

use super::markdown::{Piece, Reader};
use super::{Block, FORMAT, Lesson, Link, MAX_STEPS, MAX_TEXT, Problem, Step, keys, plain};
use crate::syntax::{self, did_you_mean, quote};

const HEADER: &str = "#Inventor V2.1 ascii\n\n";
const MAX_PROBLEMS: usize = 100;

pub(super) fn workspace(files: Vec<(String, Vec<u8>)>) -> Option<Lesson> {
    let file = Lesson::find(files.iter().map(|file| file.0.as_str()))?.to_owned();
    let files: BTreeMap<_, _> = files.into_iter().collect();
    Some(match syntax::import(files.get(&file)?.clone()) {
        Ok(imported) => lesson(&file, &imported.text, files),
        Err(error) => Lesson {
            file,
            problems: vec![Problem { line: 1, message: error.to_string() }],
            ..Lesson::default()
        },
    })
}

pub(super) fn lesson(file: &str, text: &str, files: BTreeMap<String, Vec<u8>>) -> Lesson {
    let folder = crate::scene::folder(file);
    let others = files.into_iter().filter(|other| other.0 != file);
    let files = others.filter_map(|(name, bytes)| Some((name.strip_prefix(folder)?.into(), bytes))).collect();
    let mut lesson = Lesson { file: file.into(), ..Lesson::default() };
    match front_matter(text.trim_start_matches('\u{feff}')) {
        Ok((text, first_line)) => {
            let scenes = lesson.read_pieces(Reader::new(text, first_line, &files), &files);
            lesson.files = files;
            lesson.files.extend(scenes);
            lesson.connect();
        }
        Err(problem) => lesson.problems.push(problem),
    }
    lesson.problems.sort();
    lesson.problems.truncate(MAX_PROBLEMS);
    lesson
}

/// The text after the lines between `---` at the top, and its first line. Of their keys only `format`
/// is ours: a site generator may want others.
fn front_matter(text: &str) -> Result<(&str, usize), Problem> {
    if text.len() > MAX_TEXT {
        let message = format!("the lesson's text is over the limit of {} MB", MAX_TEXT >> 20);
        return Err(Problem { line: 1, message });
    }
    let mut lines = text.split_inclusive('\n').zip(1..);
    let Some((first, _)) = lines.next().filter(|line| line.0.trim_end() == "---") else {
        return Ok((text, 1));
    };
    let mut used = first.len();
    for (words, line) in lines {
        used += words.len();
        if words.trim_end() == "---" {
            return Ok((&text[used..], line + 1));
        }
        let message = match words.strip_prefix("format:").map(|value| value.trim().parse::<u32>()) {
            None | Some(Ok(1..=FORMAT)) => continue,
            Some(Ok(2..)) => format!("this lesson needs a newer ivlab: this one reads format {FORMAT}"),
            Some(_) => format!("expected `format: {FORMAT}`"),
        };
        return Err(Problem { line, message });
    }
    Err(Problem { line: 1, message: "the `---` at the top has no `---` to close it".into() })
}

/// A title in small letters, with `-` between the words.
fn slug(title: &str) -> String {
    let title = title.to_lowercase().replace(['\'', '’'], "");
    title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

impl Lesson {
    fn complain(&mut self, line: usize, message: impl Into<String>) {
        self.problems.push(Problem { line, message: message.into() });
    }

    /// Gives the files of the `scene` blocks.
    fn read_pieces(
        &mut self,
        mut reader: Reader,
        files: &BTreeMap<String, Vec<u8>>,
    ) -> BTreeMap<String, Vec<u8>> {
        let (mut scenes, mut has_block) = (BTreeMap::new(), false);
        while let Some(Piece { line, info, block }) = reader.next() {
            match block {
                Block::Heading(1, words) if self.title.is_empty() => self.title = plain(&words),
                Block::Heading(1, _) => {
                    self.complain(line, "a lesson has one `#` title; a step starts with `##`")
                }
                Block::Heading(2, _) if self.steps.len() == MAX_STEPS => {
                    self.complain(line, format!("a lesson has at most {MAX_STEPS} steps"));
                    break;
                }
                Block::Heading(2, words) => {
                    self.steps.push(Step { title: plain(&words), line, ..Step::default() });
                    has_block = false;
                }
                Block::Code { language, text } if language == "scene" => {
                    let name = info.strip_prefix("scene").unwrap_or_default().trim();
                    if name.is_empty() {
                        self.complain(line, "a `scene` block needs a name, as in `scene boat.iv`");
                    } else if files.contains_key(name) || scenes.contains_key(name) {
                        self.complain(line, format!("there is a file {} already", quote(name)));
                    } else {
                        let has_header = text.starts_with("#Inventor") || text.starts_with("#VRML");
                        let header = if has_header { "" } else { HEADER };
                        self.scene_lines.insert(name.into(), line as isize - header.lines().count() as isize);
                        scenes.insert(name.to_owned(), [header, &text].concat().into_bytes());
                    }
                }
                Block::Code { language, text } if language == "step" || language == "exercise" => {
                    match self.steps.last_mut() {
                        None => self.complain(line, "this block needs a `## Title` before it"),
                        Some(_) if has_block => {
                            self.complain(
                                line,
                                "this step has a block already; start another with `## Title`",
                            );
                        }
                        Some(step) => {
                            self.problems.extend(keys::read(
                                step,
                                language == "exercise",
                                &text,
                                line,
                                files,
                                &mut self.missing,
                            ));
                        }
                    }
                    has_block = true;
                }
                block => self.steps.last_mut().map_or(&mut self.summary, |step| &mut step.body).push(block),
            }
            let links = std::mem::take(&mut reader.links);
            self.steps.last_mut().into_iter().for_each(|step| step.links.extend_from_slice(&links));
        }
        self.problems.append(&mut reader.problems);
        self.missing.append(&mut reader.missing);
        scenes
    }

    /// Gives each step its id and its scene, and looks for what the steps name.
    fn connect(&mut self) {
        if self.title.is_empty() {
            self.complain(1, "the lesson needs a title, as in `# Pivots`");
        }
        if self.steps.is_empty() {
            self.complain(1, "the lesson needs a step, which starts with `## Title`");
        }
        let (mut ids, mut scene) = (Vec::new(), None);
        for step in &mut self.steps {
            if ids.contains(&step.id) {
                self.problems
                    .push(step.problem("id", format!("another step has the id {}", quote(&step.id))));
            }
            let stem = [step.id.clone(), slug(&step.title)].into_iter().find(|stem| !stem.is_empty());
            let stem = stem.unwrap_or_else(|| "step".into());
            let mut names = [stem.clone()].into_iter().chain((2..).map(|count| format!("{stem}-{count}")));
            step.id = names.find(|name| !ids.contains(name)).unwrap_or_default();
            ids.push(step.id.clone());

            let key = if step.exercise.is_some() { "start" } else { "scene" };
            let of_exercise = step.exercise.iter().flat_map(|exercise| {
                [("target", &exercise.target)]
                    .into_iter()
                    .chain(exercise.files.iter().map(|name| ("files", name)))
            });
            for (key, name) in step.view.scene.iter().map(|name| (key, name)).chain(of_exercise) {
                self.missing.extend((!self.files.contains_key(name)).then(|| name.clone()));
                if !self.files.contains_key(name) && self.problems.len() < MAX_PROBLEMS {
                    let message =
                        unknown("the lesson has no file", name, self.files.keys().map(String::as_str));
                    self.problems.push(step.problem(key, message));
                }
            }
            scene = step.view.scene.take().or(scene);
            step.view.scene.clone_from(&scene);
            if scene.is_none() && (step.exercise.is_some() || step.view.select.is_some()) {
                self.problems
                    .push(step.problem(key, format!("this step needs a scene, as in `{key}: boat.iv`")));
            }
        }
        for (line, link) in self.steps.iter().flat_map(|step| &step.links) {
            if let Link::Step(id) = link
                && !ids.contains(id)
                && self.problems.len() < MAX_PROBLEMS
            {
                let message = unknown("there is no step", id, ids.iter().map(String::as_str));
                self.problems.push(Problem { line: *line, message });
            }
        }
    }
}

/// A message that ends in a word that is not known, and the likeliest of those that are.
pub(super) fn unknown<'a>(start: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let hint = did_you_mean(word, known).map(|hint| format!("; {hint}")).unwrap_or_default();
    format!("{start} {}{hint}", quote(word))
}
