//! Opens a scene from the disk, with the files that it names.

use std::collections::HashSet;
use std::io::Read;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use ivlab::document::Document;
use ivlab::exchange::File;
use ivlab::syntax::MAX_TEXT;

use crate::foreign::Input;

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
    if path == Path::new("-") {
        "<stdin>".into()
    } else {
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    let limit = MAX_TEXT as u64 + 1;
    let mut bytes = Vec::new();
    let read = if path == Path::new("-") {
        std::io::stdin().take(limit).read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|file| match file.metadata()?.len() {
            len if len >= limit => {
                Err(std::io::Error::other(format!("it is over the limit of {} MB", MAX_TEXT >> 20)))
            }
            len => {
                bytes.reserve_exact(len as usize + 1);
                file.take(limit).read_to_end(&mut bytes)
            }
        })
    };
    read.map(|_| bytes).map_err(|error| format!("cannot read {}: {error}", name_of(path)))
}

pub fn open(path: &Path, document: Document) -> Result<Document, String> {
    open_files(Input::read(path, path)?.files, document)
}

/// The first file is the scene.
pub fn open_files(files: Vec<File>, document: Document) -> Result<Document, String> {
    let mut document = document.without_translation();
    let name = files.first().map(|file| file.name.clone()).unwrap_or_default();
    for File { name, bytes } in files {
        document.insert(&name, bytes.into_owned()).map_err(|error| format!("{name}: {error}"))?;
    }
    if document.text(&name).is_none() {
        return Err(format!("{name} is an image, not a scene"));
    }
    let mut tried = HashSet::new();
    loop {
        let missing = document.scene().missing.clone().into_iter().filter(|missing| !missing.remote);
        let on_disk = missing
            .filter_map(|missing| missing.candidates.into_iter().find(|name| Path::new(name).is_file()));
        let found: Vec<String> = on_disk.filter(|name| tried.insert(name.clone())).collect();
        if found.is_empty() {
            return Ok(document);
        }
        for name in found {
            let inserted = read(Path::new(&name))
                .and_then(|bytes| document.insert(&name, bytes).map_err(|error| format!("{name}: {error}")));
            if let Err(message) = inserted {
                super::report::failure(&message);
            }
        }
    }
}
