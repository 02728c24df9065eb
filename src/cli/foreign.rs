//! Files in other formats, on their way from and to the disk.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use ivlab::document::Document;
use ivlab::exchange::arrange::base_name;
use ivlab::exchange::format::{Export, Format};
use ivlab::exchange::{File, Output, convert};

use crate::{Outcome, open, output, report};

pub struct Input {
    /// The scene as Inventor or VRML, and then the images that an import has made for it.
    pub files: Vec<File<'static>>,
    /// The files that an import has read.
    pub imported_from: Vec<PathBuf>,
}

impl Input {
    /// Reads a file, and imports it if need be. What an import makes is named as if it lay at `place`.
    pub fn read(path: &Path, place: &Path) -> Result<Self, String> {
        let source = File::new(open::name_of(path), open::read(path)?);
        let Some(format) = Format::of_foreign(&source.name, &source.bytes) else {
            return Ok(Self { files: vec![source], imported_from: Vec::new() });
        };
        let read = RefCell::new(vec![path.to_owned()]);
        let neighbour = |name: &str| {
            // A path that was made on another computer often names a file that now lies beside the model.
            let mut places = [name, base_name(name)].into_iter().map(|name| path.with_file_name(name));
            let found = places.find(|place| place.is_file())?;
            read.borrow_mut().push(found.clone());
            open::read(&found).inspect_err(|message| report::failure(message)).ok()
        };
        let made = convert::import(format, &source, base_name(&open::name_of(place)), &neighbour)?;
        Ok(Self { files: delivered(made, place), imported_from: read.into_inner() })
    }
}

/// Prints the messages, and gives the files with the folder of `place` in their names.
fn delivered(Output { mut files, messages }: Output, place: &Path) -> Vec<File<'static>> {
    messages.iter().for_each(|message| report::failure(&format!("warning: {message}")));
    files.iter_mut().for_each(|file| file.name = open::name_of(&place.with_file_name(&file.name)));
    files
}

pub fn export(document: &mut Document, path: &Path, options: Export) -> Outcome {
    let made = convert::export(document, base_name(&open::name_of(path)), options);
    let made = made.map_err(|cause| format!("{} is not written: {cause}", path.display()))?;
    write(path, &delivered(made, path)).map(|()| true)
}

/// Writes the first file to `path`, and the others under their own names.
pub fn write(path: &Path, files: &[File]) -> Result<(), String> {
    let Some((main, others)) = files.split_first() else { return Ok(()) };
    if path == Path::new("-") && !others.is_empty() {
        return Err("the scene has textures, which cannot go to standard output; name a file".into());
    }
    let is_new = |file: &&File| {
        !(Path::new(&file.name).is_file() && std::fs::read(&file.name).is_ok_and(|old| old == *file.bytes))
    };
    let mut targets: Vec<_> =
        others.iter().filter(is_new).map(|file| (Path::new(&file.name), &*file.bytes)).collect();
    targets.push((path, &main.bytes));
    output::write_together(&targets)
}
