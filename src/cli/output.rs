//! Where results go. Every output passes through here, so none is left half written, replaces an
//! input, or sends a terminal anything but text.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;
use tempfile::TempPath;

use crate::{interruption, report};

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

fn inputs() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Notes an input, which no output may then be under any name. `-` is standard input.
pub fn protect(input: &Path) {
    inputs().insert(input.into());
}

/// What tells an ordinary file from all others. `-` stands for `stream`.
fn identity(path: &Path, stream: fn() -> io::Result<Handle>) -> Option<Handle> {
    if path == Path::new("-") {
        return stream().ok().filter(|handle| handle.as_file().metadata().is_ok_and(|file| file.is_file()));
    }
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

/// Whether writing to `output` would write to `file`, which is an ordinary one.
pub fn leads_to(output: &Path, file: &Path) -> bool {
    identity(output, Handle::stdout).is_some_and(|output| Some(output) == identity(file, Handle::stdin))
}

fn spare_inputs(path: &Path) -> Result<(), String> {
    match inputs().iter().any(|input| leads_to(path, input)) {
        true => Err(format!("{} is the input; give the output another name", title(path))),
        false => Ok(()),
    }
}

fn title(path: &Path) -> String {
    if path == Path::new("-") { "the output".into() } else { path.display().to_string() }
}

/// Writes to standard output.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), String> {
    write(Path::new("-"), bytes.as_ref())
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), String> {
    print(json(value)?)
}

/// Characters that could steer a terminal are written as escapes, which mean the same in JSON.
pub fn json(value: &impl serde::Serialize) -> Result<String, String> {
    let mut json = String::new();
    for c in serde_json::to_string(value).map_err(|error| error.to_string())?.chars() {
        if report::is_printable(c) { json.push(c) } else { json += &format!("\\u{:04x}", u32::from(c)) }
    }
    Ok(json + "\n")
}

/// Writes a file whole or not at all. `-` is standard output.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    write_together(&[(path, bytes)])
}

/// Writes files that belong together. None takes its place until all are on the disk.
pub fn write_together(files: &[(&Path, &[u8])]) -> Result<(), String> {
    let failure = |path: &Path, error: io::Error| format!("cannot write {}: {error}", title(path));
    files.iter().try_for_each(|(path, _)| spare_inputs(path))?;
    let (streams, files): (Vec<_>, Vec<_>) = files.iter().copied().partition(|(path, _)| is_stream(path));
    let mut drafts = Vec::new();
    for (path, bytes) in files {
        let target = through_links(path);
        drafts.push((draft(&target, bytes).map_err(|error| failure(path, error))?, target));
    }
    for (path, bytes) in streams {
        let sent = match is_stdout(path) {
            true => send(io::stdout().lock(), bytes),
            false => std::fs::File::options().write(true).open(path).and_then(|file| send(file, bytes)),
        };
        sent.map_err(|error| failure(path, error))?;
    }
    let _all_or_none = (!drafts.is_empty()).then(interruption::drafts);
    for (draft, target) in drafts {
        draft.persist(&target).map_err(|error| failure(&target, error.error))?;
    }
    Ok(())
}

/// Where standard output goes to a file, `/dev/stdout` names that file, whose start must not be lost.
fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout"].map(Path::new).contains(&path) || leads_to(Path::new("-"), path)
}

/// Whether the path is written to as it is, since it is no file that could be replaced.
fn is_stream(path: &Path) -> bool {
    is_stdout(path) || path.metadata().is_ok_and(|old| !old.is_file())
}

/// A reader that has gone, as `head` does, is no failure.
fn send(mut stream: impl Write + IsTerminal, bytes: &[u8]) -> io::Result<()> {
    let sent = if !stream.is_terminal() {
        stream.write_all(bytes)
    } else if bytes.contains(&0) {
        Err(io::Error::other("it is not text for a terminal; send it to a file"))
    } else {
        stream.write_all(report::printable_lines(&String::from_utf8_lossy(bytes)).as_bytes())
    };
    match sent.and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        sent => sent,
    }
}

/// The file that a path leads to, which need not exist yet.
fn through_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| link.read_link().ok().map(|target| link.with_file_name(target));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
}

/// The folder that a file is in.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes a file beside `target`, which is deleted again unless it takes that one's place.
fn draft(target: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let permissions = target.metadata().ok().map(|old| old.permissions());
    if permissions.as_ref().is_some_and(|old| old.readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    // Creating it in the ordinary way gives it the ordinary permissions.
    let create = |path: &Path| {
        let mut drafts = interruption::drafts();
        std::fs::File::create_new(path).inspect(|_| drafts.push(path.into()))
    };
    let (mut file, path) =
        tempfile::Builder::new().prefix(".ivlab-").make_in(folder_of(target), create)?.into_parts();
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    file.write_all(bytes)?;
    // A network disk may report only now that it is full.
    file.sync_all()?;
    Ok(path)
}
