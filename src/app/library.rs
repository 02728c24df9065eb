//! Where scenes come from: the page's address and the examples.

use std::cell::Cell;

use ivlab::exchange::{File, Manifest, link};
use leptos::prelude::*;
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::autosave::{self, Origin};
use crate::clock::clock;
use crate::state::{attempt, complain, singleton};
use crate::{resources, saved, update, workspace};

const EXAMPLES: &str = include_str!("../../assets/examples/index.json");
/// The first example, which is part of the page so that the first picture needs no fetch.
const START_SCENE: &str = include_str!("../../assets/examples/desk-lamp.iv");
const NEW_SCENE: &str =
    "#Inventor V2.1 ascii\n\nSeparator {\n  Material { diffuseColor 0.2 0.45 0.85 }\n  Cube { }\n}\n";
const EXAMPLE_PREFIX: &str = "example=";

#[derive(Clone, Deserialize)]
pub struct Example {
    pub file: String,
    pub title: String,
    pub about: String,
}

// Whether the page's address has a fragment, which is slow to ask on every keystroke.
singleton!(fn has_fragment() -> Cell<bool> = Cell::new(false));

/// Opens what the address names, or else the user's last scene, or else the first example.
pub async fn start() {
    // The user's own scene is newer than a link to it that the Share button left in the address.
    let is_own_link =
        window().history().and_then(|history| history.state()).is_ok_and(|state| state.is_truthy());
    has_fragment().set(true);
    let from_address = if is_own_link { Ok(false) } else { open_address().await };
    let restored = match from_address {
        Ok(true) => Ok(true),
        _ if crate::served::is_served() => crate::served::start().await.map(|()| true),
        _ => saved::restore().await,
    };
    if restored != Ok(true) {
        let name = examples().first().map(|example| example.file.clone()).unwrap_or_default();
        workspace::open_text(&name, Origin::Template, || START_SCENE.into());
    }
    if let Err(reason) = from_address.and(restored) {
        complain(reason);
    }
    clock().autoplay();
    window_event_listener(leptos::ev::hashchange, |_| {
        attempt(async { open_address().await.map(|opened| opened.then(|| clock().autoplay())).map(drop) });
    });
    update::settle().await;
}

/// Says whether the address names a scene.
async fn open_address() -> Result<bool, String> {
    has_fragment().set(true);
    let fragment = location_hash().unwrap_or_default();
    if let Some(file) = fragment.strip_prefix(EXAMPLE_PREFIX) {
        let example = examples().into_iter().find(|example| example.file == file);
        fetch_example(&example.ok_or_else(|| format!("There is no example named {file}."))?).await?;
    } else if link::is_link(&fragment) {
        let (manifest, files) = link::decode(&fragment).map_err(|cause| cause.to_string())?;
        workspace::open_stored(&manifest, files, Origin::Address)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn set_address(url: &str, is_own_link: bool) {
    // An address that the browser refuses as too long leaves the old one, which does no harm.
    let state = JsValue::from_bool(is_own_link);
    let _ = window().history().and_then(|history| history.replace_state_with_url(&state, "", Some(url)));
    has_fragment().set(url.contains('#'));
}

/// Takes a link out of the address, once it no longer describes the open scene.
pub fn clear_address() {
    if has_fragment().get() {
        set_address(
            &(location().pathname().unwrap_or_default() + &location().search().unwrap_or_default()),
            false,
        );
    }
}

fn fragment() -> Result<String, String> {
    let manifest = workspace::manifest();
    let fragment = workspace::with_files(|files| link::encode(&manifest, files));
    fragment.map_err(|cause| format!("This scene does not fit in a link, so download it instead. {cause}"))
}

/// The link leaves out the query, since a forced back end may not exist where the link is opened.
pub fn share_url() -> Result<String, String> {
    let (origin, path) = (location().origin().unwrap_or_default(), location().pathname().unwrap_or_default());
    Ok(format!("{origin}{path}#{}", fragment()?))
}

/// Makes the link, and puts it in the page's address too.
pub fn share() -> Result<String, String> {
    let url = share_url()?;
    set_address(&url[url.find('#').unwrap_or(0)..], autosave::is_own());
    Ok(url)
}

pub fn new_scene() {
    workspace::open_text("scene.iv", Origin::Template, || NEW_SCENE.into());
}

pub fn examples() -> Vec<Example> {
    serde_json::from_str(EXAMPLES).unwrap_or_default()
}

async fn fetch_example(example: &Example) -> Result<(), String> {
    let bytes = resources::fetch(&format!("assets/examples/{}", example.file)).await?;
    let files = vec![File::new(&example.file, bytes)];
    workspace::open_stored(
        &Manifest { main: example.file.clone(), ..Manifest::default() },
        files,
        Origin::Address,
    )
}

pub async fn open_example(example: Example) -> Result<(), String> {
    fetch_example(&example).await?;
    set_address(&format!("#{EXAMPLE_PREFIX}{}", example.file), false);
    clock().autoplay();
    Ok(())
}
