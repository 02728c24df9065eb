//! Opens a scene from the disk, with the files that it names.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Document;
use crate::syntax::MAX_TEXT;

/// What [`Document::read_named_files`] did.
#[derive(Debug, Default)]
pub struct Search {
    /// Each place where a file was looked for, whether or not one was there.
    pub places: BTreeSet<PathBuf>,
    /// A message for each file that is there and cannot be read.
    pub failures: Vec<String>,
}

/// The bytes of a file, unless there are more than a scene may have.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_TEXT as u64 {
        return Err(io::Error::other(format!("it is over the limit of {} MB", MAX_TEXT >> 20)));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    // A pipe states no size. One byte past the limit is enough for the reader to refuse it.
    file.take(MAX_TEXT as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The name that a file has in a document and its diagnostics: its path, with `/` between the parts.
pub fn file_name(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Reads a file that a scene names, which may be anything on the disk. `None` if nothing is there.
fn read_named(path: &Path) -> Option<io::Result<Vec<u8>>> {
    let metadata = path.metadata().ok()?;
    Some(match metadata.len() {
        // Opening a pipe or a device could wait for ever.
        _ if !metadata.is_file() => Err(io::Error::other("it is not an ordinary file")),
        // So could reading one of the files under /proc, which claim to be empty.
        0 => Ok(Vec::new()),
        _ => read_file(path),
    })
}

/// The file whose path differs from `path` only in letter case, which Windows and macOS take for the same.
fn in_any_case(path: &Path) -> Option<PathBuf> {
    if path.as_os_str().is_empty() || path.exists() {
        return Some(path.into());
    }
    let (folder, name) = (in_any_case(path.parent()?)?, path.file_name()?);
    let entries = Path::new(".").join(&folder).read_dir().ok()?;
    let alike =
        entries.flatten().map(|entry| entry.file_name()).filter(|other| other.eq_ignore_ascii_case(name));
    Some(folder.join(alike.min()?))
}

/// The disk.
impl Document {
    /// Reads an Inventor or VRML file, with the scenes and textures that it names.
    ///
    /// Only a file that cannot be read at all is an error. Faults in its text, and named files that are
    /// missing, are [`diagnostics`](Self::diagnostics). Nothing is fetched from the network.
    ///
    /// ```
    /// let mut boat = ivlab::Document::open("assets/examples/boat.iv")?;
    /// assert!(boat.diagnostics().is_empty());
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let (mut document, name) = (Self::new(), file_name(path.as_ref()));
        let invalid = |cause: String| io::Error::new(io::ErrorKind::InvalidData, cause);
        document.insert(&name, read_file(path.as_ref())?).map_err(|cause| invalid(cause.0))?;
        if document.text(&name).is_none() {
            return Err(invalid("it is an image, not a scene".into()));
        }
        document.read_named_files(Path::new(""));
        Ok(document)
    }

    /// Adds the files that the scene names, and those that they name. The document's names are taken
    /// as paths from `folder`.
    pub fn read_named_files(&mut self, folder: &Path) -> Search {
        let mut search = Search::default();
        loop {
            let mut has_grown = false;
            for candidates in self.scene().sought.clone() {
                for name in candidates {
                    // Another node of this round may have brought it.
                    if self.files.contains(&name) {
                        break;
                    }
                    let path = folder.join(&name);
                    let is_new = search.places.insert(path.clone());
                    let Some(path) = is_new.then(|| in_any_case(&path)).flatten() else { continue };
                    let Some(read) = read_named(&path) else { continue };
                    search.places.insert(path);
                    match read.and_then(|bytes| self.insert(&name, bytes).map_err(io::Error::other)) {
                        Ok(()) => {
                            has_grown = true;
                            break;
                        }
                        Err(cause) => search.failures.push(format!("cannot read {name}: {cause}")),
                    }
                }
            }
            if !has_grown {
                return search;
            }
        }
    }
}
