//! Heavy work that takes files and options, and gives files and messages.
//!
//! The page runs these in a second wasm module, which a worker loads on first use. Code that only a
//! job reaches is therefore no part of the first download.

use serde::de::DeserializeOwned;

use crate::document::Document;
use crate::exchange::File;

#[derive(Debug, Default)]
pub struct Output {
    pub files: Vec<File<'static>>,
    /// Whole sentences for the user.
    pub messages: Vec<String>,
}

/// Runs the job with this name. `options` is JSON, and an error is a message for the user.
pub fn run(name: &str, options: &str, files: Vec<File>) -> Result<Output, String> {
    match name {
        "info" => {
            let mut document = open(files)?;
            document.set_time(parse(options)?);
            let info = serde_json::to_vec(&document.info()).map_err(|cause| cause.to_string())?;
            Ok(Output { files: vec![File::new("info.json", info)], messages: Vec::new() })
        }
        _ => Err(format!("There is no job named {name}. Reload the page to update.")),
    }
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
