//! The modules use each other only in the order that docs/architecture.md gives.

use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn each_module_uses_only_those_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with("| `src/`"))
        .skip(2)
        .take_while(|line| line.starts_with('|'));
    let layers: Vec<&str> =
        rows.map(|row| row.split('`').nth(1).unwrap()).take_while(|&name| name != "app").collect();
    assert!(layers.len() >= 10, "{layers:?}");
    for (index, layer) in layers.iter().enumerate() {
        let inventor = if *layer == "geometry" { &layers[..1] } else { &[] };
        for file in sources(&root.join("src").join(layer)) {
            let source = std::fs::read_to_string(&file).unwrap();
            for forbidden in layers[index + 1..]
                .iter()
                .chain(inventor)
                .map(|name| format!("crate::{name}"))
                .chain(["web_sys".into(), "leptos".into()])
            {
                assert!(!source.contains(&forbidden), "{} uses {forbidden}", file.display());
            }
        }
    }
}
