//! Calls the jobs of `ivlab::jobs`, which run in a worker.

use ivlab::exchange::{File, Output};
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::host::{self, NamedBytes};
use crate::{resources, workspace};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ivlabHost, js_name = runJob)]
    fn run_job(name: &str, options: &str, files: Vec<NamedBytes>) -> Promise;

    type Answer;
    #[wasm_bindgen(method, getter)]
    fn files(this: &Answer) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn messages(this: &Answer) -> Vec<String>;
}

fn copied(files: &[File]) -> Vec<NamedBytes> {
    files.iter().map(|file| host::named_bytes(&file.name, &file.bytes)).collect()
}

async fn send(name: &str, options: &str, files: Vec<NamedBytes>) -> Result<Output, String> {
    let answer = JsFuture::from(run_job(name, options, files)).await;
    let answer: Answer = answer.map_err(host::reason)?.unchecked_into();
    Ok(Output { files: host::take_files(answer.files()), messages: answer.messages() })
}

/// Runs a job on some files. `options` is JSON.
pub async fn run(name: &str, options: &str, files: &[File<'_>]) -> Result<Output, String> {
    send(name, options, copied(files)).await
}

/// Runs a job on the drawn scene's files, of which the main one comes first, and on its fonts.
pub async fn run_on_scene(name: &str, options: &str) -> Result<Output, String> {
    let own = |(name, bytes): &(String, Vec<u8>)| host::named_bytes(name, bytes);
    let previewed = crate::state::doc().preview_files().map(|files| files.iter().map(own).collect());
    let mut files = previewed.unwrap_or_else(|| workspace::with_files(copied));
    files.extend(copied(&resources::font_files().await?));
    send(name, options, files).await
}
