//! Where scenes come from: the page's address and the examples.

use std::cell::{Cell, RefCell};

use ivlab::exchange::{Error, File, Manifest, hosted, link};
use leptos::prelude::*;
use serde::Deserialize;

use crate::autosave::{self, Origin};
use crate::clock::clock;
use crate::share::{self, embed, links};
use crate::state::{complain, singleton};
use crate::{lesson, resources, saved, update, visits, workspace};

const EXAMPLES: &str = include_str!("../../assets/examples/index.json");
/// The first example, which is part of the page so that the first picture needs no fetch.
const START_SCENE: &str = include_str!("../../assets/examples/desk-lamp.iv");
const NEW_SCENE: &str =
    "#Inventor V2.1 ascii\n\nSeparator {\n  Material { diffuseColor 0.2 0.45 0.85 }\n  Cube { }\n}\n";
const HEADER: &str = "#Inventor V2.1 ascii\n";
const EXAMPLE_PREFIX: &str = "example=";

#[derive(Clone, Deserialize)]
pub struct Example {
    pub file: String,
    pub title: String,
    pub about: String,
}

impl Example {
    pub fn address(&self) -> String {
        format!("#{EXAMPLE_PREFIX}{}", self.file)
    }
}

// Whether the page's address may name a scene, which is slow to ask on every keystroke.
singleton!(fn names_scene() -> Cell<bool> = Cell::new(false));
singleton!(fn open_source() -> RefCell<Option<String>> = RefCell::default());

/// The query or fragment that opens the open scene, if that is an example or a hosted one, and unchanged.
pub fn source() -> Option<String> {
    open_source().borrow().clone()
}

pub fn forget_source() {
    open_source().take();
}

/// Opens what the address names, or else the user's last scene, or else the first example.
pub async fn start() {
    // The user's own scene is newer than a link to it that the Share button left in the address.
    let is_own_link = visits::entry().is_some_and(|entry| entry.is_own_link);
    let from_address = if is_own_link { Ok(false) } else { open_address().await };
    // An address that failed stays until the first change, so that a reload tries it again.
    names_scene().set(from_address.is_ok());
    let restored = match from_address {
        Ok(true) => Ok(true),
        // Another scene in its place would pass for the one that the host page meant.
        Err(_) if embed::is_on() => {
            workspace::open_text("scene.iv", Origin::Template, || HEADER.into());
            Ok(true)
        }
        _ if crate::served::is_served() => crate::served::start().await.map(|()| true),
        _ if embed::is_on() => Ok(false),
        _ => saved::restore().await,
    };
    if restored != Ok(true) {
        open_first_example();
    }
    if let Err(reason) = from_address.and(restored) {
        complain(reason);
    }
    lesson::settle().await;
    names_scene().set(true);
    clock().autoplay();
    visits::watch();
    update::settle().await;
}

fn open_first_example() {
    let name = examples().first().map(|example| example.file.clone()).unwrap_or_default();
    workspace::open_text(&name, Origin::Template, || START_SCENE.into());
}

/// Opens what the browser's history has come to. A new address has no `entry` yet.
pub async fn follow_history(entry: Option<visits::Entry>) -> Result<(), String> {
    names_scene().set(true);
    let id = entry.as_ref().and_then(|entry| entry.scene.as_ref());
    let scenes = if id.is_some() { saved::saved_scenes().await.unwrap_or_default() } else { Vec::new() };
    if let Some(scene) = scenes.into_iter().find(|scene| Some(&scene.id) == id) {
        saved::open_saved(scene).await?;
        if crate::served::is_served() {
            crate::served::resume().await?;
        }
    } else if !open_address().await? {
        match entry {
            None => return Ok(()),
            Some(_) if crate::served::is_served() => crate::served::open().await?,
            Some(_) => open_first_example(),
        }
    }
    lesson::settle().await;
    clock().autoplay();
    Ok(())
}

/// Says whether the address names a scene.
async fn open_address() -> Result<bool, String> {
    names_scene().set(true);
    let fragment = location_hash().unwrap_or_default();
    // A short link names a scene, and holds only a view of it.
    let (name, view) =
        fragment.split_once(links::VIEW).map_or((&*fragment, None), |(name, view)| (name, Some(view)));
    let view =
        || view.map(|view| Ok(link::decode(view)?.0)).transpose().map_err(|cause: Error| cause.to_string());
    if let Some(file) = name.strip_prefix(EXAMPLE_PREFIX) {
        let file = file.trim_end_matches(|last: char| last.is_ascii_punctuation());
        let example = examples().into_iter().find(|example| example.file == file);
        fetch_example(&example.ok_or_else(|| format!("There is no example named {file}."))?, view()?).await?;
    } else if let Some(address) = name.strip_prefix(lesson::PREFIX) {
        lesson::open_address(address).await?;
    } else if link::is_link(&fragment) {
        let (manifest, files) = link::decode(&fragment).map_err(|cause| cause.to_string())?;
        workspace::open_stored(&manifest, files, Origin::Address)?;
    } else if let Some(address) = share::parameter("src") {
        let url = share::hosted::open(&address, view()?).await?;
        open_source().replace(Some(hosted::query(&url)));
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Gives the address another fragment, with its `#`, or none. That takes the place of any `?src=`.
pub fn set_address(fragment: &str, is_own_link: bool) {
    // An embed keeps the address that its host page gave it, to start again from.
    if embed::is_on() {
        return;
    }
    let Ok(url) = web_sys::Url::new(&location().href().unwrap_or_default()) else { return };
    url.search_params().delete("src");
    url.set_hash(fragment);
    visits::write(Some(&url.href()), is_own_link);
    names_scene().set(!fragment.is_empty());
}

/// Takes a link out of the address, once it no longer describes the open scene.
pub fn clear_address() {
    forget_source();
    if names_scene().get() {
        set_address("", false);
    }
}

fn fragment() -> Result<String, String> {
    let manifest = links::manifest();
    let encode = || workspace::with_files(|files| link::encode(&manifest, files));
    let fragment = lesson::whole_fragment().unwrap_or_else(encode);
    fragment.map_err(|cause| format!("This scene does not fit in a link, so download it instead. {cause}"))
}

/// The link leaves out the query, since a forced back end may not exist where the link is opened.
pub fn share_url() -> Result<String, String> {
    Ok(format!("{}#{}", links::page(), fragment()?))
}

/// Makes the link, and puts it in the page's address too, unless that names the scene already.
pub fn share() -> Result<String, String> {
    let url = share_url()?;
    if source().is_none() {
        set_address(&url[url.find('#').unwrap_or(0)..], autosave::is_own());
    }
    Ok(url)
}

pub fn new_scene() {
    workspace::open_text("scene.iv", Origin::Template, || NEW_SCENE.into());
}

pub fn examples() -> Vec<Example> {
    serde_json::from_str(EXAMPLES).unwrap_or_default()
}

async fn fetch_example(example: &Example, view: Option<Manifest>) -> Result<(), String> {
    let bytes = resources::fetch(&format!("assets/examples/{}", example.file)).await?;
    let manifest = Manifest { main: example.file.clone(), ..view.unwrap_or_default() };
    workspace::open_stored(&manifest, vec![File::new(&example.file, bytes)], Origin::Address)?;
    open_source().replace(Some(example.address()));
    Ok(())
}

pub async fn open_example(example: Example) -> Result<(), String> {
    let is_open = source() == Some(example.address());
    fetch_example(&example, None).await?;
    if !is_open {
        visits::push();
    }
    set_address(&example.address(), false);
    clock().autoplay();
    Ok(())
}
