//! Makes a workspace of what a user hands over: loose files, folders and archives.

use std::cmp::Reverse;

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::{Error, File, MAX_BYTES, archive};
pub use crate::scene::base_name;

/// Unpacks archives, leaves out what file managers hide, and takes off a folder that holds everything.
pub fn gather(given: Vec<File<'static>>) -> Result<Vec<File<'static>>, Error> {
    let mut files: Vec<File> = Vec::new();
    for file in given {
        if archive::is_zip(&file.bytes) {
            let used: usize = files.iter().map(|file| file.bytes.len()).sum();
            files.extend(archive::unpack(&file.bytes, MAX_BYTES.saturating_sub(used))?);
        } else {
            files.push(file);
        }
    }
    let is_hidden = |part: &str| part == "__MACOSX" || part.starts_with('.') && !matches!(part, "." | "..");
    if files.len() > 1 {
        files.retain(|file| !file.name.split('/').any(is_hidden));
    }
    while let Some(length) = shared_folder(&files) {
        files.iter_mut().for_each(|file| drop(file.name.drain(..length)));
    }
    Ok(files)
}

/// The length of the first folder in the names, with its slash, if they all have the same one.
fn shared_folder(files: &[File]) -> Option<usize> {
    let first = &files.first()?.name;
    let folder = &first[..=first.find('/')?];
    files.iter().all(|file| file.name.starts_with(folder)).then_some(folder.len())
}

/// Which of the `given` names best supplies a missing file: the one whose path ends most like it.
pub fn supplier<'a>(missing: &str, given: impl Iterator<Item = &'a str>) -> Option<usize> {
    let likeness = |name: &str| {
        let parts = name.rsplit('/').zip(missing.rsplit(['/', '\\']));
        parts.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
    };
    let (index, best) = given.map(likeness).enumerate().min_by_key(|&(_, parts)| Reverse(parts))?;
    (best > 0).then_some(index)
}

/// The likeliest file to draw, among names with their texts: one with a header, that no other includes,
/// that includes the most, and that lies highest. It is a guess, so nothing is parsed for it.
pub fn choose_main<'a>(texts: &[(&'a str, &str)]) -> Option<&'a str> {
    if let [(only, _)] = texts {
        return Some(only);
    }
    let includes: Vec<_> = texts.iter().map(|(_, text)| included_names(text)).collect();
    let included: FxHashSet<_> = includes.iter().flatten().collect();
    let ranked = texts.iter().zip(&includes).map(|(&(name, text), includes)| {
        let has_header = text.starts_with("#Inventor") || text.starts_with("#VRML");
        let is_part = included.contains(&base_name(name));
        (
            !has_header && includes.is_empty(),
            is_part,
            Reverse(includes.len()),
            name.matches('/').count(),
            name,
        )
    });
    ranked.min().map(|(.., name)| name)
}

fn included_names(text: &str) -> Vec<&str> {
    let after = |keyword: &'static str| {
        memmem::find_iter(text.as_bytes(), keyword).map(move |at| &text[at + keyword.len()..])
    };
    let names = after("File").chain(after("WWWInline")).filter_map(|rest| {
        let value = rest.trim_start().strip_prefix('{')?.trim_start().strip_prefix("name")?.trim_start();
        match value.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => value.split(|c: char| c == '}' || c.is_whitespace()).next(),
        }
    });
    names.map(base_name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_archive_of_a_folder_becomes_its_files() {
        let names = ["robot/arm.iv", "robot/parts/hand.iv", "robot/.DS_Store", "__MACOSX/robot/._arm.iv"];
        let packed = archive::pack(&names.map(|name| File::new(name, b"x"))).unwrap();
        let gathered = gather(vec![File::new("misnamed.iv", packed)]).unwrap();
        assert_eq!(gathered, [File::new("arm.iv", b"x"), File::new("parts/hand.iv", b"x")]);
    }

    #[test]
    fn the_main_file_is_the_one_that_includes_the_others() {
        let texts = [
            ("README", "Open the robot."),
            ("arm.iv", "#Inventor V2.1 ascii\nFile { name hand.iv } File { name \"hand.iv\" }"),
            ("hand.iv", "#Inventor V2.1 ascii\nCube {}"),
            ("scenes/robot.iv", "#Inventor V2.1 ascii\nFile {\n name \"../arm.iv\" }"),
        ];
        assert_eq!(choose_main(&texts), Some("scenes/robot.iv"));
        assert_eq!(choose_main(&[texts[0], texts[2]]), Some("hand.iv"));
        assert_eq!(choose_main(&[]), None);
    }

    #[test]
    fn a_missing_file_is_supplied_by_the_closest_name() {
        let given = ["right/hand.iv", "left/Hand.iv", "foot.iv"];
        assert_eq!(supplier("parts/left/hand.iv", given.into_iter()), Some(1));
        assert_eq!(supplier("hand.iv", given.into_iter()), Some(0));
        assert_eq!(supplier("head.iv", given.into_iter()), None);
    }
}
