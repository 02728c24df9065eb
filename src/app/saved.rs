//! The scenes that are saved in this browser, and their earlier versions.

use ivlab::document::Document;
use ivlab::exchange::Manifest;
use ivlab::exchange::history::{self, Edit, Version};
use js_sys::{Array, Promise};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::autosave::{self, Origin};
use crate::state::inform;
use crate::{host, workspace};

#[wasm_bindgen(js_namespace = ivlabHost)]
extern "C" {
    #[wasm_bindgen(js_name = listScenes)]
    fn list_scenes() -> Promise;
    #[wasm_bindgen(js_name = listVersions)]
    fn list_versions(id: &str) -> Promise;
    #[wasm_bindgen(js_name = readScene)]
    fn read_scene(id: &str, serial: Option<u32>) -> Promise;
    #[wasm_bindgen(js_name = readThumbnail)]
    fn read_thumbnail(id: &str) -> Promise;
    #[wasm_bindgen(js_name = renameScene)]
    fn rename_scene(id: &str, title: &str) -> Promise;
    #[wasm_bindgen(js_name = duplicateScene)]
    fn duplicate_scene(id: &str, copy: &str, title: &str) -> Promise;
    #[wasm_bindgen(js_name = deleteScene)]
    fn delete_scene(id: &str) -> Promise;
    #[wasm_bindgen(js_name = askToPersist)]
    fn ask_to_persist() -> Promise;
    fn claim(id: &str) -> Promise;
    #[wasm_bindgen(js_name = lastScene, catch)]
    fn last_scene() -> Result<Option<String>, JsValue>;
}

// What web/keep/shelf.ts reads.
#[wasm_bindgen]
extern "C" {
    type Reading;
    #[wasm_bindgen(method, getter)]
    fn manifests(this: &Reading) -> Vec<String>;
    #[wasm_bindgen(method, getter)]
    fn files(this: &Reading) -> Array;
    #[wasm_bindgen(method, getter)]
    fn edits(this: &Reading) -> Array;

    type StoredFile;
    #[wasm_bindgen(method, getter)]
    fn name(this: &StoredFile) -> String;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &StoredFile) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn encoding(this: &StoredFile) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn original(this: &StoredFile) -> Option<Vec<u8>>;

    type StoredEdit;
    #[wasm_bindgen(method, getter)]
    fn file(this: &StoredEdit) -> String;
    #[wasm_bindgen(method, getter = from)]
    fn start(this: &StoredEdit) -> usize;
    #[wasm_bindgen(method, getter)]
    fn to(this: &StoredEdit) -> usize;
    #[wasm_bindgen(method, getter)]
    fn insert(this: &StoredEdit) -> String;
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct SavedScene {
    pub id: String,
    /// In milliseconds since 1970.
    pub updated: f64,
    /// Whether it is a file that was opened and never changed.
    pub opened: bool,
    manifest: String,
    title: Option<String>,
}

fn manifest_of(json: &str) -> Result<Manifest, String> {
    Manifest::from_json(json.as_bytes()).map_err(|cause| cause.to_string())
}

impl SavedScene {
    pub fn manifest(&self) -> Result<Manifest, String> {
        manifest_of(&self.manifest)
    }

    /// The name that the user gave it, or else its lesson's, or else its main file's.
    pub fn title(&self) -> String {
        let main = || {
            self.manifest().ok().map(|manifest| crate::lesson::name_in(&manifest).unwrap_or(manifest.main))
        };
        self.title.clone().or_else(main).unwrap_or_else(|| "A scene that cannot be read".into())
    }

    pub fn is_open(&self) -> bool {
        autosave::id().as_ref() == Some(&self.id)
    }
}

/// Waits for the database. `failure` is a sentence on what could not be done.
async fn answer(request: Promise, failure: &str) -> Result<JsValue, String> {
    JsFuture::from(request).await.map_err(|error| format!("{failure} {}", host::reason(error)))
}

async fn list<T: DeserializeOwned>(request: Promise) -> Result<Vec<T>, String> {
    let json = answer(request, "The scenes saved in this browser cannot be reached.").await?;
    serde_json::from_str(&json.as_string().unwrap_or_default()).map_err(|cause| cause.to_string())
}

/// The latest first.
pub async fn saved_scenes() -> Result<Vec<SavedScene>, String> {
    list(list_scenes()).await
}

/// The oldest first.
pub async fn versions(scene: &SavedScene) -> Result<Vec<Version>, String> {
    list(list_versions(&scene.id)).await
}

/// As a data URL.
pub async fn thumbnail(id: &str) -> Option<String> {
    JsFuture::from(read_thumbnail(id)).await.ok()?.as_string()
}

/// Asks the browser to keep the scenes even when it runs short of space, and tells whether it will.
pub async fn persist() -> bool {
    JsFuture::from(ask_to_persist()).await.is_ok_and(|granted| granted.is_truthy())
}

/// A scene as it was, or with no `serial` as it is. Nothing of it is parsed.
pub struct Content {
    pub manifest: Manifest,
    pub document: Document,
    stored: JsValue,
}

pub async fn read(scene: &SavedScene, serial: Option<u32>) -> Result<Content, String> {
    let failure = format!("{} cannot be read.", scene.title());
    let stored: Reading = answer(read_scene(&scene.id, serial), &failure).await?.unchecked_into();
    let mut all_edits: Vec<_> = (stored.edits().into_iter().map(StoredEdit::unchecked_from_js))
        .map(|edit| (edit.file(), Edit { range: edit.start()..edit.to(), insert: edit.insert() }))
        .collect();
    let mut document = Document::new();
    for file in stored.files().into_iter().map(StoredFile::unchecked_from_js) {
        let (name, bytes) = (file.name(), host::take_bytes(file.bytes()));
        let Some(encoding) = file.encoding() else {
            workspace::insert(&mut document, &name, bytes)?;
            continue;
        };
        let text = String::from_utf8(bytes).map_err(|_| format!("{failure} {name} is damaged."))?;
        let encoding = serde_json::from_str(&encoding).map_err(|cause| format!("{failure} {cause}"))?;
        let edits: Vec<_> = all_edits.extract_if(.., |edit| edit.0 == name).map(|edit| edit.1).collect();
        match edits.is_empty() {
            true => document.insert_stored(&name, text, encoding, file.original()),
            false => document.insert_stored(&name, history::replay(&text, &edits), encoding, None),
        }
    }
    let manifests: Result<Vec<_>, _> = stored.manifests().iter().map(|json| manifest_of(json)).collect();
    let manifest = manifests?.into_iter().find(|manifest| document.text(&manifest.main).is_some());
    let manifest = manifest.ok_or_else(|| format!("{failure} It lacks its main file."))?;
    Ok(Content { manifest, document, stored: stored.into() })
}

async fn is_free(scene: &SavedScene) -> bool {
    JsFuture::from(claim(&scene.id)).await.is_ok_and(|claimed| claimed.is_truthy())
}

pub async fn open_saved(scene: SavedScene) -> Result<(), String> {
    if scene.is_open() {
        return Ok(());
    }
    autosave::may_leave()?;
    if !is_free(&scene).await {
        open_copy(&scene, None).await?;
        if !scene.opened {
            inform("This scene is open in another tab, so your changes here will go to a copy.");
        }
        return Ok(());
    }
    // Only now is it certain that no other tab adds to the journal.
    let Content { manifest, document, stored } = read(&scene, None).await?;
    // A tab that has just closed may have changed a file that the list still shows as only opened.
    let is_own = !scene.opened || stored.unchecked_ref::<Reading>().edits().length() > 0;
    workspace::replace(&manifest, Origin::Saved { id: scene.id, is_own, stored }, || document)
}

/// Opens a version to look at. It becomes a scene of its own if it is changed.
pub async fn open_copy(scene: &SavedScene, serial: Option<u32>) -> Result<(), String> {
    let Content { manifest, document, .. } = read(scene, serial).await?;
    let origin = if serial.is_some() { Origin::Template } else { Origin::CopyOf(scene.id.clone()) };
    workspace::replace(&manifest, origin, || document)
}

/// Takes a scene back to a version. What it was until now becomes a version in turn.
pub async fn restore_version(scene: &SavedScene, serial: u32) -> Result<(), String> {
    autosave::may_leave()?;
    if !is_free(scene).await {
        return Err(format!("{} is open in another tab. Restore it there, or open a copy.", scene.title()));
    }
    let stored = read(scene, None).await?.stored;
    let Content { manifest, document, .. } = read(scene, Some(serial)).await?;
    workspace::replace(&manifest, Origin::Saved { id: scene.id.clone(), is_own: true, stored }, || document)?;
    autosave::restored();
    inform("The version is restored. What you had before is in the scene's history.");
    Ok(())
}

pub async fn rename(scene: &SavedScene, title: &str) -> Result<(), String> {
    answer(rename_scene(&scene.id, title), "The scene keeps its name.").await.map(drop)
}

pub async fn duplicate(scene: &SavedScene) -> Result<(), String> {
    let request = duplicate_scene(&scene.id, &autosave::new_id(), &format!("Copy of {}", scene.title()));
    answer(request, "The scene could not be duplicated.").await.map(drop)
}

pub async fn delete_saved(scene: &SavedScene) -> Result<(), String> {
    if !host::confirm(&format!("Delete {} and its earlier versions from this browser?", scene.title())) {
        return Ok(());
    }
    answer(delete_scene(&scene.id), "The scene is not deleted.").await.map(drop)
}

/// Opens the scene that this tab had before a reload, or else the latest. Says whether there is one.
pub async fn restore() -> Result<bool, String> {
    reopen(true).await
}

/// Like [`restore`], but a tab that had no saved scene gets none.
pub async fn restore_this_tabs() -> Result<bool, String> {
    reopen(false).await
}

async fn reopen(or_latest: bool) -> Result<bool, String> {
    if autosave::is_disabled() {
        return Ok(false);
    }
    let scenes = saved_scenes().await?;
    let last = last_scene().ok().flatten();
    let own = scenes.iter().find(|scene| Some(&scene.id) == last.as_ref());
    match own.or(scenes.first().filter(|_| or_latest)) {
        Some(scene) => open_saved(scene.clone()).await.map(|()| true),
        None => Ok(false),
    }
}
