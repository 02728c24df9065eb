//! Where results go.

use std::io::Write;
use std::path::Path;

/// Writes to standard output. A reader that has gone, as `head` does, is no failure.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), String> {
    match std::io::stdout().lock().write_all(bytes.as_ref()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}"))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), String> {
    print(serde_json::to_string(value).map_err(|error| error.to_string())? + "\n")
}

/// Writes a file whole or not at all. `-` is standard output.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    if path == Path::new("-") {
        return print(bytes);
    }
    let replace = || {
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let old = target.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return std::fs::write(path, bytes);
        }
        let folder =
            target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Creating it in the ordinary way gives it the ordinary permissions.
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.persist(target).map(drop).map_err(|error| error.error)
    };
    replace().map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// Refuses an output that is the input itself.
pub fn spare_input(input: &Path, output: &Path) -> Result<(), String> {
    match (input.canonicalize(), output.canonicalize()) {
        (Ok(a), Ok(b)) if a == b => {
            Err(format!("{} is the input; give the output another name", output.display()))
        }
        _ => Ok(()),
    }
}
