//! The scenes that are saved in this browser.

use ivlab::exchange::Manifest;
use serde::Deserialize;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use crate::autosave::{self, Origin};
use crate::{host, workspace};

#[derive(Clone, PartialEq, Deserialize)]
pub struct SavedScene {
    pub id: String,
    /// In milliseconds since 1970.
    pub updated: f64,
    manifest: String,
}

impl SavedScene {
    pub fn manifest(&self) -> Result<Manifest, String> {
        Manifest::from_json(self.manifest.as_bytes()).map_err(|cause| cause.to_string())
    }

    pub fn title(&self) -> String {
        self.manifest().map_or_else(|_| "A scene that cannot be read".into(), |manifest| manifest.main)
    }
}

/// The latest first.
pub async fn saved_scenes() -> Result<Vec<SavedScene>, String> {
    let list = host::list_scenes().await.map_err(storage_failure)?;
    serde_json::from_str(&list.as_string().unwrap_or_default()).map_err(|cause| cause.to_string())
}

fn storage_failure(error: JsValue) -> String {
    format!("The scenes saved in this browser cannot be reached. {}", host::reason(error))
}

pub async fn open_saved(scene: SavedScene) -> Result<(), String> {
    let manifest = scene.manifest()?;
    let files = host::take_files(host::read_scene(&scene.id).await.map_err(storage_failure)?);
    let origin = if scene.id == autosave::OPENED {
        Origin::Opened
    } else if JsFuture::from(host::claim_scene(&scene.id)).await.is_ok_and(|claimed| claimed.is_truthy()) {
        Origin::Own(scene.id)
    } else {
        // Another tab is working on it, so a change here makes a copy.
        Origin::Template
    };
    workspace::open_stored(&manifest, files, origin)
}

pub async fn delete_saved(scene: &SavedScene) -> Result<(), String> {
    if !host::confirm(&format!("Delete {} from this browser?", scene.title())) {
        return Ok(());
    }
    host::delete_scene(&scene.id).await.map_err(host::reason)
}

/// Opens the scene that this tab had before a reload, or else the latest. Says whether there is one.
pub async fn restore() -> Result<bool, String> {
    if autosave::is_disabled() {
        return Ok(false);
    }
    let scenes = saved_scenes().await?;
    let claimed = host::claimed_scene().ok().flatten();
    let scene = scenes.iter().find(|scene| Some(&scene.id) == claimed.as_ref()).or(scenes.first());
    match scene {
        Some(scene) => open_saved(scene.clone()).await.map(|()| true),
        None => Ok(false),
    }
}
