//! Finds the lesson that the command line names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use include_dir::{Dir, include_dir};
use ivlab::document::Document;
use ivlab::exchange::archive;
use ivlab::syntax;
use ivlab::teach::lesson::Lesson;

use super::submission::{Files, links};
use crate::open;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/lessons");

pub fn open(path: &Path) -> Result<Lesson, String> {
    let name = open::name_of(path);
    if path.is_dir() {
        let entries = path.read_dir().map_err(|error| format!("cannot read {name}: {error}"))?;
        let names: Vec<String> =
            entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
        return match Lesson::find(names.iter().map(String::as_str)) {
            Some(file) => on_disk(&path.join(file)),
            None => built_in(&name).ok_or(format!("{name} holds no lesson.md")),
        };
    }
    if !path.exists() && path != Path::new("-") {
        if let Some((_, link)) = links(&name).first() {
            return in_memory(Files::of_link(link)?);
        }
        let names: Vec<_> = BUILT_IN.dirs().map(|folder| folder.path().to_string_lossy()).collect();
        return built_in(&name).ok_or_else(|| {
            format!("there is no file {name}, and the built-in lessons are {}", names.join(", "))
        });
    }
    if Lesson::find([name.as_str()]).is_some() {
        return on_disk(path);
    }
    let bytes = open::read(path)?;
    if archive::is_zip(&bytes) {
        return in_memory(Files::of_archive(&bytes)?);
    }
    if let Some((_, link)) = links(&String::from_utf8_lossy(&bytes)).first() {
        return in_memory(Files::of_link(link)?);
    }
    let target = open::open_files(vec![ivlab::exchange::File::new(name, bytes)], Document::new())?;
    let files = target.names().filter_map(|name| Some((name.to_owned(), target.bytes(name)?.into_owned())));
    Ok(Lesson::matching(target.main(), files.collect()))
}

fn built_in(name: &str) -> Option<Lesson> {
    let (mut folders, mut files) = (vec![BUILT_IN.get_dir(name)?], Vec::new());
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        files.extend(folder.files().map(|file| (open::name_of(file.path()), file.contents().to_vec())));
    }
    Lesson::from_files(files)
}

/// A workspace without a lesson is a scene to match.
fn in_memory(files: Files) -> Result<Lesson, String> {
    let list = || files.by_name.clone().into_iter().collect();
    Lesson::from_files(list()).map_or_else(|| Ok(Lesson::matching(files.main()?, list())), Ok)
}

/// Reads only the files that the lesson names, since its folder may hold a whole course.
fn on_disk(path: &Path) -> Result<Lesson, String> {
    let name = open::name_of(path);
    let text = syntax::import(open::read(path)?).map_err(|error| format!("{name}: {error}"))?.text;
    let (mut files, mut tried) = (BTreeMap::new(), BTreeSet::new());
    loop {
        let (mut lesson, count) = (Lesson::read("", &text, files.clone()), files.len());
        for wanted in lesson.wanted().into_iter().filter(|wanted| tried.insert(wanted.clone())) {
            let is_below = Path::new(&wanted).components().all(|part| matches!(part, Component::Normal(_)));
            let place = path.with_file_name(&wanted);
            if is_below && place.is_file() {
                files.insert(wanted, open::read(&place)?);
            }
        }
        if files.len() == count {
            lesson.file = name;
            return Ok(lesson);
        }
    }
}
