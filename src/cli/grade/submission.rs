//! Reads what students hand in. A submission is one file, archive, link or folder, and has no other
//! files: nothing that a scene names is ever looked for on the disk.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ivlab::document::Document;
use ivlab::exchange::arrange::{base_name, choose_main, gather};
use ivlab::exchange::format::ending;
use ivlab::exchange::{Error, File, archive, bundle, link};
use ivlab::syntax::{self, quote};
use ivlab::teach::lesson::{Checker, assemble};

use super::table::{self, Line, sender};
use crate::{open, output};

/// For all the files of one submission, unpacked.
const MAX_BYTES: usize = link::MAX_BYTES;
const MAX_FILES: usize = 1000;
const SCENE_ENDINGS: [&str; 5] = ["iv", "wrl", "wrz", "vrml", "gz"];
const REPORT_ENDINGS: [&str; 6] = ["pdf", "doc", "docx", "odt", "rtf", "pages"];

pub struct Submission {
    pub name: String,
    pub files: Result<Files, String>,
}

pub struct Files {
    pub by_name: BTreeMap<String, Vec<u8>>,
    /// The file that is drawn, where the submission says so.
    stated: Option<String>,
}

impl Files {
    fn new(files: Vec<File>, stated: Option<String>) -> Result<Self, String> {
        if files.len() > MAX_FILES {
            return Err(format!("It has more than {MAX_FILES} files."));
        }
        let mut room = MAX_BYTES as u64;
        for file in &files {
            // What is not gzip ends this at once, with all the room left.
            let mut inflated = flate2::read::MultiGzDecoder::new(&*file.bytes).take(room + 1);
            _ = io::copy(&mut inflated, &mut io::sink());
            room = inflated.limit().checked_sub(1).ok_or(Error::TooLarge(MAX_BYTES).to_string())?;
        }
        Ok(Self { by_name: files.into_iter().map(|file| (file.name, file.bytes.into())).collect(), stated })
    }

    pub fn of_link(fragment: &str) -> Result<Self, String> {
        let (manifest, files) = link::decode(fragment).map_err(|error| error.to_string())?;
        Self::new(files, Some(manifest.main))
    }

    pub fn of_archive(bytes: &[u8]) -> Result<Self, String> {
        Self::of_many(archive::unpack(bytes, MAX_BYTES).map_err(|error| error.to_string())?)
    }

    fn of_many(mut files: Vec<File<'static>>) -> Result<Self, String> {
        // An archive inside would be unpacked to the page's far higher limit.
        files.retain(|file| !archive::is_zip(&file.bytes) && !is_report(file));
        let mut files = gather(files).map_err(|error| error.to_string())?;
        let stated = bundle::take_manifest(&mut files).map(|manifest| manifest.main);
        Self::new(files, stated)
    }

    fn stated(&self) -> Option<&str> {
        self.stated.as_deref().filter(|name| self.by_name.contains_key(*name))
    }

    fn scenes(&self) -> Vec<&str> {
        let is_scene = |(name, bytes): &(&String, &Vec<u8>)| {
            SCENE_ENDINGS.contains(&&*ending(name)) || has_header(bytes)
        };
        self.by_name.iter().filter(is_scene).map(|file| file.0.as_str()).collect()
    }

    /// The likeliest of `scenes` to be drawn, or of all files if there is none.
    fn likeliest(&self, scenes: &[&str]) -> Result<&str, String> {
        let files = self.by_name.iter().filter(|file| scenes.is_empty() || scenes.contains(&&**file.0));
        let texts = files.map(|(name, bytes)| (name.as_str(), str::from_utf8(bytes).unwrap_or("#Inventor")));
        choose_main(&texts.collect::<Vec<_>>()).ok_or("It holds no scene.".into())
    }

    /// The file that is drawn: the stated one, or the likeliest.
    pub fn main(&self) -> Result<&str, String> {
        self.stated().map_or_else(|| self.likeliest(&self.scenes()), Ok)
    }

    /// The answer, with the files that the exercise hands out. Where another scene could as well be the
    /// answer, a guess might give a wrong grade, so none is made.
    pub fn open(&self, checker: &Checker) -> Result<Document, String> {
        let mut scenes = self.scenes();
        if scenes.iter().any(|name| !checker.hands_out(name)) {
            scenes.retain(|name| !checker.hands_out(name));
        }
        let is_namesake = |name: &&String| Some(base_name(name)) == checker.start().map(base_name);
        let namesake = self.by_name.keys().filter(is_namesake).min_by_key(|name| name.len());
        let main = self.stated().or(namesake.map(String::as_str));
        let main = main.map_or_else(|| self.likeliest(&scenes), Ok)?;
        if self.by_name[main].is_empty() {
            return Err(format!("{} is empty.", quote(main)));
        }
        let mut document = assemble(main, &self.by_name)?;
        checker.hand_out(&mut document);
        // The start's name settles it among the scenes in its folder, but not against another student's.
        let folder = namesake.map(|name| ivlab::scene::folder(name));
        let is_settled = |name: &str| folder.is_some_and(|folder| name.starts_with(folder));
        scenes.retain(|name| !is_settled(name) && document.names().all(|used| used != *name));
        if let Some(rival) = scenes.first().filter(|_| self.stated().is_none()) {
            return Err(format!(
                "It holds several scenes, such as {} and {}, and does not say which is the answer. \
                 Unpack it if it is an archive, and grade its files or folders one by one.",
                quote(main),
                quote(rival)
            ));
        }
        Ok(document)
    }
}

fn has_header(bytes: &[u8]) -> bool {
    bytes.starts_with(b"#Inventor") || bytes.starts_with(b"#VRML")
}

fn is_report(file: &File) -> bool {
    REPORT_ENDINGS.contains(&&*ending(&file.name)) && !has_header(&file.bytes)
}

/// The share links in a text, each with its line. A scene has none, whatever its comments hold.
pub fn links(text: &str) -> Vec<(usize, &str)> {
    let (mut found, mut line) = (Vec::new(), 1);
    if has_header(text.as_bytes()) {
        return found;
    }
    for (piece, is_first) in text.split('#').zip([true].into_iter().chain(std::iter::repeat(false))) {
        // Mail may have broken a link into lines. What follows a whole link is not read.
        let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.%\r\n".contains(c));
        let fragment = piece[..end.unwrap_or(piece.len())].trim_end();
        if !is_first && link::is_link(fragment) && fragment.get(2..3) == Some(".") && fragment.len() > 10 {
            found.push((line, fragment));
        }
        line += piece.matches('\n').count();
    }
    found
}

/// Calls `visit` with each submission that an argument stands for, one at a time. Old grades are none.
pub fn each(path: &Path, output: &Path, visit: &mut dyn FnMut(Submission)) {
    let name = open::name_of(path);
    if let Some((_, link)) = links(&name).first().filter(|_| !path.exists()) {
        return visit(Submission { files: Files::of_link(link), name });
    }
    if !path.is_dir() {
        return of_file(name, path, visit);
    }
    let entries = match entries(path) {
        Ok(entries) if entries.is_empty() => Err("The folder is empty.".into()),
        other => other,
    };
    for (path, kind) in entries.unwrap_or_else(|cause| {
        visit(Submission { name, files: Err(cause) });
        Vec::new()
    }) {
        let name = open::name_of(&path);
        if kind.is_dir() {
            of_folder(name, &path, visit);
        } else if !kind.is_file() {
            visit(Submission {
                name,
                files: Err("It is a symbolic link or a device, and is not read.".into()),
            });
        } else if !(output::leads_to(output, &path) && holds_grades(&path)) {
            of_file(name, &path, visit);
        }
    }
}

/// Whether a file is an earlier output, or empty. Any other is a submission, and is not to be replaced.
fn holds_grades(path: &Path) -> bool {
    let starts = [&b"file,result,"[..], b"[{\"file\":"];
    ivlab::document::read_file(path).is_ok_and(|bytes| {
        let text = bytes.strip_prefix(super::BYTE_ORDER_MARK).unwrap_or(&bytes);
        bytes.is_empty() || starts.iter().any(|start| text.starts_with(start))
    })
}

/// Sorts as people do: `s2` before `s10`, and `ann` before `Bob`.
fn natural_order(path: &Path) -> Vec<u8> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    // No name is longer than this, so all numbers get the same length.
    let zeros = |run: &[u8]| if run[0].is_ascii_digit() { 255usize.saturating_sub(run.len()) } else { 0 };
    runs.flat_map(|run| std::iter::repeat_n(b'0', zeros(run)).chain(run.iter().copied())).collect()
}

/// By name, and without what file managers hide. A symbolic link is not followed.
fn entries(folder: &Path) -> Result<Vec<(PathBuf, std::fs::FileType)>, String> {
    let list = || -> io::Result<Vec<_>> {
        folder
            .read_dir()?
            .map(|entry| entry.and_then(|entry| Ok((entry.path(), entry.file_type()?))))
            .collect()
    };
    let mut entries = list().map_err(|error| format!("cannot read {}: {error}", open::name_of(folder)))?;
    let is_hidden =
        |name: &str| name.starts_with('.') || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name);
    entries.retain(|(path, _)| !is_hidden(&path.file_name().unwrap_or_default().to_string_lossy()));
    entries.sort_by_cached_key(|(path, _)| (natural_order(path), path.clone()));
    Ok(entries)
}

fn read(path: &Path, room: usize) -> Result<Vec<u8>, String> {
    match path.metadata().is_ok_and(|file| file.len() > room as u64) {
        true => Err(Error::TooLarge(MAX_BYTES).to_string()),
        false => open::read(path),
    }
}

fn of_file(name: String, path: &Path, visit: &mut dyn FnMut(Submission)) {
    match read(path, MAX_BYTES) {
        Ok(bytes) => of_bytes(name.clone(), File::new(base_name(&name), bytes), visit),
        Err(cause) => visit(Submission { name, files: Err(cause) }),
    }
}

fn of_bytes(name: String, file: File<'static>, visit: &mut dyn FnMut(Submission)) {
    if is_report(&file) {
        let cause = format!("{} is a document, not a scene.", quote(&file.name));
        return visit(Submission { name, files: Err(cause) });
    }
    if archive::is_zip(&file.bytes) {
        return visit(Submission { name, files: Files::of_archive(&file.bytes) });
    }
    let imported = (!syntax::is_packed(&file.bytes)).then(|| syntax::import(&*file.bytes).ok()).flatten();
    let text = imported.as_ref().map_or("", |imported| &imported.text);
    let found = links(text);
    if !found.is_empty()
        && found.len() <= MAX_FILES
        && let Some(lines) = table::lines(&ending(&file.name), text, MAX_FILES)
    {
        return of_table(name, &lines, visit);
    }
    match &found[..] {
        [] => visit(Submission { name, files: Files::new(vec![file], None) }),
        [(_, link)] => visit(Submission { name, files: Files::of_link(link) }),
        many if many.len() > MAX_FILES => {
            visit(Submission { name, files: Err(format!("It has more than {MAX_FILES} links.")) });
        }
        many => {
            let mut lines = text.lines().zip(1..);
            for on_line in many.chunk_by(|a, b| a.0 == b.0) {
                let Some((words, line)) = lines.find(|line| line.1 == on_line[0].0) else { break };
                let name = format!("{name}:{line}{}", sender(words.split([',', ';', '\t'])));
                for (_, link) in on_line {
                    visit(Submission { name: name.clone(), files: Files::of_link(link) });
                }
            }
        }
    }
}

fn of_table(name: String, lines: &[Line], visit: &mut dyn FnMut(Submission)) {
    if lines.len() > MAX_FILES {
        return visit(Submission { name, files: Err(format!("It has more than {MAX_FILES} lines.")) });
    }
    for Line { number, cells } in lines {
        let name = format!("{name}:{number}{}", sender(cells.iter().map(String::as_str)));
        let found: Vec<_> = cells.iter().flat_map(|cell| links(cell)).collect();
        for (_, link) in &found {
            visit(Submission { name: name.clone(), files: Files::of_link(link) });
        }
        if found.is_empty() {
            visit(Submission { name, files: Err("This line holds no share link.".into()) });
        }
    }
}

fn of_folder(name: String, folder: &Path, visit: &mut dyn FnMut(Submission)) {
    let read_all = || {
        let (mut pending, mut files, mut room, mut count) =
            (vec![folder.to_owned()], Vec::new(), MAX_BYTES, 0);
        while let Some(inner) = pending.pop() {
            for (path, kind) in entries(&inner)? {
                count += 1;
                if count > MAX_FILES {
                    return Err(format!("It has more than {MAX_FILES} files."));
                } else if kind.is_dir() {
                    pending.push(path);
                } else if kind.is_file() {
                    let bytes = read(&path, room)?;
                    room = room.saturating_sub(bytes.len());
                    files.push(File::new(open::name_of(path.strip_prefix(folder).unwrap_or(&path)), bytes));
                }
            }
        }
        // A report beside the answer does not make it one of several files.
        if !files.iter().all(is_report) {
            files.retain(|file| !is_report(file));
        }
        Ok(files)
    };
    match read_all() {
        // Course systems give each student a folder, even for one archive or link.
        Ok(mut files) if files.len() == 1 => of_bytes(name, files.remove(0), visit),
        files => visit(Submission { name, files: files.and_then(Files::of_many) }),
    }
}
