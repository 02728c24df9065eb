//! Saving back to the files that were opened. web/keep/disk.ts holds the browser's handles to them.

use ivlab::exchange::File;
use ivlab::exchange::arrange::base_name;
use js_sys::Promise;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::recovery::fingerprint;
use crate::state::{attempt, doc, inform, open_file, publish, singleton};
use crate::{autosave, host, workspace};

#[wasm_bindgen(js_namespace = ivlabHost)]
extern "C" {
    #[wasm_bindgen(js_name = watchLinks)]
    fn watch_links(report: JsValue);
    #[wasm_bindgen(js_name = isOffered)]
    fn is_offered(path: &str) -> bool;
    #[wasm_bindgen(js_name = linkFile)]
    fn link_file(name: &str, path: Option<&str>);
    #[wasm_bindgen(js_name = hasChangedOnDisk)]
    fn has_changed_on_disk(name: &str) -> Promise;
    #[wasm_bindgen(js_name = writeToDisk)]
    fn write_to_disk(name: &str, bytes: &[u8]) -> Promise;
}

#[derive(Default)]
struct Disk {
    /// The files that can be saved back.
    linked: RwSignal<Vec<String>>,
    /// Those of them that have changed since they were opened or saved.
    changed: RwSignal<Vec<String>>,
}

singleton!(fn disk() -> Disk = Disk::default());

pub fn watch() {
    let report = |linked: Vec<String>, changed: Vec<String>| {
        publish(disk().linked, linked);
        publish(disk().changed, changed);
    };
    watch_links(Closure::<dyn Fn(Vec<String>, Vec<String>)>::new(report).into_js_value());
}

/// Whether a file has changes that the one on disk lacks.
pub fn has_changes(name: &str) -> bool {
    disk().changed.with(|changed| changed.iter().any(|each| each == name))
}

/// The path and the fingerprint of each of the given files that the browser has a handle to.
pub struct Offer(Vec<(String, String)>);

impl Offer {
    pub fn of(given: &[File]) -> Self {
        let offered = given.iter().filter(|file| is_offered(&file.name));
        Self(offered.map(|file| (file.name.clone(), fingerprint(&file.bytes))).collect())
    }

    /// For each file that is about to join the workspace, the path that it may be saved to.
    /// What came out of an archive or a converter has other bytes than any file on disk, and gets none.
    pub fn paths(&self, files: &[File]) -> Vec<Option<String>> {
        let place = |file: &File| {
            let ending = format!("/{}", file.name);
            let named = self.0.iter().filter(|(path, _)| *path == file.name || path.ends_with(&ending));
            let (path, print) = named.min_by_key(|(path, _)| path.len())?;
            (*print == fingerprint(&file.bytes)).then(|| path.clone())
        };
        files.iter().map(place).collect()
    }
}

/// Ties a file of the workspace to a path of the last offer. A binary file's text must not replace it.
pub fn link(name: &str, path: Option<&str>) {
    let is_text = doc().encoding(name).is_some_and(|encoding| !encoding.binary);
    link_file(name, path.filter(|_| is_text));
}

/// Says whether the file was written.
async fn save_back(name: &str) -> Result<bool, JsValue> {
    let scene = autosave::id();
    let question = format!("{name} has changed on disk since it was opened here. Replace it with this text?");
    if JsFuture::from(has_changed_on_disk(name)).await?.is_truthy() && !host::confirm(&question) {
        return Ok(false);
    }
    let bytes = doc().bytes(name).filter(|_| autosave::id() == scene).map(|bytes| bytes.into_owned());
    let Some(bytes) = bytes else { return Ok(false) };
    JsFuture::from(write_to_disk(name, &bytes)).await.map(|_| true)
}

/// Writes back each changed file that came from disk. The open file is downloaded if it did not.
pub fn save() {
    let open = open_file();
    let (is_linked, changed) =
        (disk().linked.get_untracked().contains(&open), disk().changed.get_untracked());
    if !is_linked {
        workspace::download_file();
    } else if changed.is_empty() {
        inform(format!("{} has no changes to save.", base_name(&open)));
    }
    attempt(async move {
        let mut written = Vec::new();
        for name in changed {
            let failure =
                |error| format!("{name} is not saved. {} You can download it instead.", host::reason(error));
            if save_back(&name).await.map_err(failure)? {
                written.push(name);
            }
        }
        if !written.is_empty() {
            inform(format!("Saved {}.", written.join(", ")));
        }
        let linked = disk().linked.get_untracked();
        let is_on_disk = |name: &String| linked.contains(name) || !workspace::is_text(name);
        if disk().changed.with_untracked(Vec::is_empty) && workspace::names().iter().all(is_on_disk) {
            autosave::dismiss_risk();
        }
        Ok(())
    });
}
