//! Heavy work that takes files and options, and gives files and messages.
//!
//! The page runs these in a second wasm module, which a worker loads on first use. Code that only a
//! job reaches is therefore no part of the first download.

use std::cell::RefCell;

use serde::de::DeserializeOwned;

use crate::document::Document;
pub use crate::exchange::Output;
use crate::exchange::format::{Export, Format, stem};
use crate::exchange::{File, archive, arrange, convert};
use crate::syntax::Severity;

/// Runs the job with this name. `options` is JSON, and an error is a message for the user.
pub fn run(name: &str, options: &str, files: Vec<File>) -> Result<Output, String> {
    match name {
        "export" => export(parse(options)?, files),
        "import" => import(files),
        "model" => {
            let text = parse::<crate::edit::model::Job>(options)?.run()?;
            Ok(Output { files: vec![File::new("result.iv", text.into_bytes())], messages: Vec::new() })
        }
        _ => Err(format!("There is no job named {name}. Reload the page to update.")),
    }
}

/// Gives one file, which is a zip archive where the format has several.
fn export((options, time): (Export, f64), files: Vec<File>) -> Result<Output, String> {
    let mut document = open(files)?;
    document.set_time(time);
    let refusal = |cause: &str| format!("Nothing is exported: {cause}.");
    if document.diagnostics().iter().any(|found| found.severity == Severity::Error) {
        return Err(refusal("the scene has errors"));
    }
    let stem = stem(document.main()).to_owned();
    let name = format!("{stem}.{}", options.format.ending());
    let mut output = convert::export(&mut document, &name, options).map_err(|cause| refusal(&cause))?;
    if output.files.len() > 1 {
        let packed = archive::pack(&output.files).map_err(|cause| cause.to_string())?;
        output.files = vec![File::new(format!("{stem}.zip"), packed)];
    }
    Ok(output)
}

/// Gives Inventor files for those in other formats, and leaves out the files that those have used up.
fn import(files: Vec<File>) -> Result<Output, String> {
    let (mut output, used) = (Output::default(), RefCell::new(vec![false; files.len()]));
    for (index, file) in files.iter().enumerate() {
        let Some(format) = Format::of_foreign(&file.name, &file.bytes) else { continue };
        let folder = crate::scene::folder(&file.name);
        let neighbour = |name: &str| {
            let found = arrange::supplier(&format!("{folder}{name}"), files.iter().map(|file| &*file.name))?;
            used.borrow_mut()[found] = true;
            Some(files[found].bytes.to_vec())
        };
        used.borrow_mut()[index] = true;
        // Files of several formats often share one stem.
        let plain = format!("{}.iv", stem(&file.name));
        let path = format!("{folder}{plain}");
        let is_taken = |other: &File| other.name == path && other.name != file.name;
        let is_taken = files.iter().any(is_taken) || output.files.iter().any(is_taken);
        let name = if is_taken { format!("{}.iv", arrange::base_name(&file.name)) } else { plain };
        let made = convert::import(format, file, &name, &neighbour).map_err(|cause| cause + ".")?;
        output.files.extend(
            made.files.into_iter().map(|file| File { name: format!("{folder}{}", file.name), ..file }),
        );
        output.messages.extend(made.messages);
    }
    let others = files.into_iter().zip(used.into_inner()).filter(|(_, used)| !used);
    output.files.splice(0..0, others.map(|(file, _)| File::new(file.name, file.bytes.into_owned())));
    Ok(output)
}

fn parse<T: DeserializeOwned>(options: &str) -> Result<T, String> {
    serde_json::from_str(options).map_err(|cause| format!("The job's options are wrong: {cause}."))
}

/// A document of the files, fonts included, whose main scene is the first.
fn open(files: Vec<File>) -> Result<Document, String> {
    let mut document = Document::new();
    for File { name, bytes } in files {
        let inserted = document.insert(&name, bytes.into_owned());
        inserted.map_err(|cause| format!("{name} cannot be opened: {cause}"))?;
    }
    Ok(document)
}
