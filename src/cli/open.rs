//! Opens what the command line names: a scene, a file to import, or standard input.

use std::io::Read;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use ivlab::document::{self, Document, Search};
use ivlab::exchange::File;
use ivlab::syntax::MAX_TEXT;

use crate::foreign::Input;
use crate::{output, report};

/// The scene that a command works on.
#[derive(clap::Args)]
pub struct SceneArgs {
    /// The scene, or `-` for standard input
    pub file: PathBuf,
    /// The time on the animation clock, in seconds
    #[arg(long, value_name = "T", default_value = "0", allow_hyphen_values = true, value_parser = finite::<f64>)]
    pub time: f64,
    #[command(flatten)]
    set: crate::set::SetArgs,
}

impl SceneArgs {
    /// The process ends soon, and freeing a large scene node by node would only delay that.
    pub fn open(&self, document: Document) -> Result<ManuallyDrop<Document>, String> {
        let mut document = open(&self.file, document)?;
        self.set.apply(&mut document)?;
        document.set_time(self.time);
        Ok(ManuallyDrop::new(document))
    }
}

pub fn finite<T: std::str::FromStr + Into<f64> + Copy>(text: &str) -> Result<T, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|&number: &T| number.into().is_finite())
        .ok_or(format!("`{text}` is not a number"))
}

/// The name under which a file appears in diagnostics.
pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".into() } else { document::file_name(path) }
}

/// From here on, no output can replace the file.
pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    output::protect(path);
    let read = if path == Path::new("-") {
        let mut bytes = Vec::new();
        std::io::stdin().take(MAX_TEXT as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    } else {
        crate::memory::prepare_for(path.metadata().map_or(0, |metadata| metadata.len()));
        document::read_file(path)
    };
    read.map_err(|error| format!("cannot read {}: {error}", name_of(path)))
}

pub fn open(path: &Path, document: Document) -> Result<Document, String> {
    open_files(Input::read(path, path)?.files, document)
}

/// The first file is the scene.
pub fn open_files(files: Vec<File>, document: Document) -> Result<Document, String> {
    let (document, Search { places, failures }) = open_in(Path::new(""), files, document)?;
    places.iter().for_each(|place| output::protect(place));
    failures.iter().for_each(|message| report::failure(message));
    Ok(document)
}

/// The first file is the scene, and the files' names are paths from `folder`.
pub fn open_in(folder: &Path, files: Vec<File>, document: Document) -> Result<(Document, Search), String> {
    let mut document = document.without_translation();
    let name = files.first().map(|file| file.name.clone()).unwrap_or_default();
    for File { name, bytes } in files {
        document.insert(&name, bytes.into_owned()).map_err(|error| format!("{name}: {error}"))?;
    }
    if document.text(&name).is_none() {
        return Err(format!("{name} is an image, not a scene"));
    }
    let search = document.read_named_files(folder);
    Ok((document, search))
}
