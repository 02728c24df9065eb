//! Exports and imports, which jobs do.

use ivlab::exchange::File;
use ivlab::exchange::format::{Export, Format, ending};
use leptos::prelude::*;

use crate::state::{Notice, app, doc, inform};
use crate::{host, jobs};

pub const EXPORTS: [(Format, &str); 5] = [
    (Format::Gltf, "For Blender and the web, with animation"),
    (Format::Obj, "Meshes, materials and textures, in a zip archive"),
    (Format::Stl, "Triangles alone, for 3D printing"),
    (Format::Vrml97, "For VRML and X3D viewers"),
    (Format::Vrml1, "For older VRML viewers"),
];

/// Shows a remark until it is dismissed or replaced.
fn announce(text: String) {
    app().notice.set(Some(Notice { text, is_error: false }));
}

pub async fn export(format: Format) -> Result<(), String> {
    announce(format!("Exporting {}…", format.title()));
    let options = host::json(&(Export { format, duration: None }, doc().time()));
    let output = jobs::run_on_scene("export", &options).await?;
    for file in &output.files {
        host::download(&file.name, &file.bytes);
        let text = format!("Exported {}. {}", file.name, output.messages.join(" "));
        if output.messages.is_empty() { inform(text) } else { announce(text) }
    }
    Ok(())
}

/// Hands files to `open`, with those of other formats turned into Inventor. Where they come along with
/// an Inventor or VRML scene, they are left out instead, unless the user is `adding` them.
pub async fn import(
    mut files: Vec<File<'static>>,
    adding: bool,
    open: impl FnOnce(Vec<File<'static>>) -> Result<(), String>,
) -> Result<(), String> {
    let is_foreign = |file: &File| Format::of_foreign(&file.name, &file.bytes).is_some();
    if !files.iter().any(is_foreign) {
        return open(files);
    }
    let is_scene = |file: &File| matches!(&*ending(&file.name), "iv" | "wrl") && !is_foreign(file);
    if !adding && files.iter().any(is_scene) {
        files.retain(|file| !is_foreign(file));
        return open(files)
            .inspect(|()| inform("Files in other formats are left out. Add files… imports them."));
    }
    announce("Importing…".into());
    let output = jobs::run("import", "", &std::mem::take(&mut files)).await?;
    app().notice.set(None);
    open(output.files)?;
    if !output.messages.is_empty() {
        announce(output.messages.join(" "));
    }
    Ok(())
}
