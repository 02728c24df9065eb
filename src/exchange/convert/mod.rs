//! Scenes in other formats. Both ways lead through a `Model`, a DAG of plain meshes:
//! an export captures one from the traversal, and an import writes one as Inventor text.

mod capture;
mod gltf;
mod loss;
mod model;
mod morph;
mod motion;
mod obj;
mod obj_lines;
mod picture;
mod plain;
mod split;
mod stl;
mod text;

use super::format::{Export, Format, stem};
use super::{File, Output};
use crate::document::Document;
use text::Dialect;

/// Gives the bytes of a file that another one names, by a path from that one's folder.
pub type Neighbours<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

/// Writes the scene as it is at the document's time. The first file is `name`, and any others lie beside it.
pub fn export(document: &mut Document, name: &str, options: Export) -> Result<Output, String> {
    let Export { format, duration } = options;
    let mut model = motion::capture(document, if format == Format::Gltf { duration } else { Some(0.0) })?;
    if !matches!(format, Format::Gltf | Format::Stl) {
        model.sharpen_pictures();
    }
    let mut files = Vec::new();
    let bytes = match format {
        Format::Gltf => gltf::write(&model)?,
        Format::Obj => obj::write(&model, stem(name), &mut files)?,
        Format::Stl => stl::write(&model)?,
        Format::Vrml97 => text::write(&model, Dialect::Vrml97, "")?,
        Format::Vrml1 => text::write(&model, Dialect::Vrml1, "")?,
    };
    files.insert(0, File::new(name, bytes));
    model.note_losses_of(format);
    let mut messages = Vec::from_iter(loss::sentence(&format!("The {} file", format.title()), &model.losses));
    messages.append(&mut model.remarks);
    Ok(Output { files, messages })
}

/// Turns a file into Inventor text, which comes first and is called `name`, and the images that it names.
pub fn import(format: Format, source: &File, name: &str, neighbours: Neighbours) -> Result<Output, String> {
    let mut model = match format {
        _ if source.bytes.trim_ascii().is_empty() => Err("it is empty".into()),
        Format::Gltf => gltf::read(&source.bytes, neighbours),
        Format::Obj => obj::read(&source.bytes, neighbours),
        Format::Stl => stl::read(&source.bytes),
        Format::Vrml97 | Format::Vrml1 => Err("it opens as it is, with no import".into()),
    }
    .and_then(|model| {
        if model.summary(&model.root).shapes > 0 { Ok(model) } else { Err("it has no geometry".into()) }
    })
    .map_err(|cause| format!("{} cannot be read as {}: {cause}", source.name, format.title()))?;
    let mut files = vec![File::new(name, text::write(&model, Dialect::Inventor, stem(name))?)];
    for (index, picture) in model.pictures.iter().enumerate() {
        files.extend(picture.file(stem(name), index)?);
    }
    let subject = format!("The scene from {}", source.name);
    let mut messages = Vec::from_iter(loss::sentence(&subject, &model.losses));
    messages.append(&mut model.remarks);
    Ok(Output { files, messages })
}
