//! Reads a scene, and lists each shape that it draws with its world matrix.
//!
//!     cargo run --no-default-features --example world_matrices -- assets/examples/robot-arm.iv

use std::error::Error;
use std::io::Write;

use ivlab::{Document, Shape};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: world_matrices FILE")?;
    let mut document = Document::open(path)?;
    for found in document.diagnostics() {
        eprintln!("{}:{}:{}: {:?}", found.file.escape_debug(), found.line, found.column, found.message);
    }
    Ok(std::io::stdout().write_all(listing(&mut document).as_bytes())?)
}

pub fn listing(document: &mut Document) -> String {
    let mut text = String::new();
    document.for_each_shape(|Shape { node, names, world_matrix, .. }| {
        let title = [names, &[node.type_name().to_owned()]].concat().join(" / ");
        text += &format!("{}\n", title.escape_debug());
        for row in 0..4 {
            let [x, y, z, w] = world_matrix.row(row).to_array();
            text += &format!("{x:9.3}{y:9.3}{z:9.3}{w:9.3}\n");
        }
    });
    text
}
