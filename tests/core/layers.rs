//! The boundaries that docs/architecture.md states.

use std::path::{Path, PathBuf};

const SHELLS: [&str; 3] = ["app", "cli", "worker"];

/// Crates and parts of `std`, with the only places in `src` that may use them.
const CONFINED: [(&[&str], &[&str]); 6] = [
    (&["leptos", "web_sys", "js_sys"], &["app"]),
    (&["wasm_bindgen"], &["app", "worker"]),
    (&["clap", "tiny_http", "annotate_snippets", "TcpListener", "TcpStream"], &["cli"]),
    (&["wgpu"], &["render", "app"]),
    (&["manifold_rust"], &["geometry"]),
    (&["fs", "process"], &["cli", "document/disk.rs"]),
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|ending| ending == "rs").then(|| path.into())),
    }
}

/// Each source file's path from `src`, and its code without comments and unit tests.
fn files() -> Vec<(PathBuf, String)> {
    let code = |file: &Path| {
        let text = std::fs::read_to_string(file).unwrap();
        let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
    };
    let src = root().join("src");
    sources(&src).into_iter().map(|file| (file.strip_prefix(&src).unwrap().into(), code(&file))).collect()
}

fn module_of(file: &Path) -> &str {
    file.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs")
}

/// The library's modules, in the order of the page's table.
fn layers() -> Vec<String> {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| `src/`")).skip(2);
    rows.map(|row| row.split('`').nth(1).unwrap().to_owned()).take_while(|name| name != "app").collect()
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The names that follow `prefix`: one, or the first of each path in braces.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let first_word = |text: &'a str| text.trim_start().split(|c| !is_word(c)).next().unwrap();
    let mut names = Vec::new();
    for (at, _) in code.match_indices(prefix).filter(|(at, _)| !code[..*at].ends_with(is_word)) {
        let rest = &code[at + prefix.len()..];
        names.push(first_word(rest));
        let mut depth = 0;
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (..=0, _) => break,
                (1, '{' | ',') => names.push(first_word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

#[test]
fn paths_are_found_inside_braces() {
    let code = "use crate::{a::{x, y}, b}; crate::c::d(); mycrate::e";
    assert_eq!(names_after(code, "crate::"), ["", "a", "b", "c"]);
}

#[test]
fn each_module_is_in_the_table_and_uses_only_those_above_it() {
    let layers = layers();
    for (file, code) in files() {
        let module = module_of(&file);
        if module == "lib" || SHELLS.contains(&module) {
            // A shell is a crate of its own, which could reach another only by naming its files.
            assert!(!code.contains("#[path"), "{} names another file", file.display());
            continue;
        }
        let index = layers.iter().position(|layer| layer == module);
        let index = index.unwrap_or_else(|| panic!("the table lacks {module}"));
        let allowed = match module {
            "geometry" => &layers[index..=index],
            _ => &layers[..=index],
        };
        // As many `super`s as the file is deep lead to the crate's root too.
        let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
        let climbed = names_after(&code, &"super::".repeat(depth)).into_iter();
        let climbed = climbed.filter(|name| layers.iter().any(|layer| layer == name));
        for used in names_after(&code, "crate::").into_iter().chain(climbed).filter(|name| !name.is_empty()) {
            assert!(allowed.iter().any(|layer| layer == used), "{} uses {used}", file.display());
        }
    }
}

#[test]
fn the_browser_the_gpu_and_the_disk_stay_where_they_belong() {
    for (file, code) in files() {
        for (names, places) in CONFINED {
            let is_used = |name: &&&str| {
                names_after(&code, "std::").contains(*name)
                    || !names_after(&code, &format!("{name}::")).is_empty()
            };
            let used = names.iter().find(is_used);
            let belongs = places.iter().any(|place| file.starts_with(place));
            assert!(used.is_none() || belongs, "{} uses {used:?}", file.display());
        }
    }
}
