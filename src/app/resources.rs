//! Files that a scene asks for and that are fetched: the page's own fonts, and, once the user
//! agrees, files on the network.

use std::cell::RefCell;
use std::collections::BTreeSet;

use ivlab::document::Need;
use ivlab::exchange::{File, MAX_BYTES};
use wasm_bindgen_futures::JsFuture;

use crate::state::{complain, doc, singleton};
use crate::{autosave, host, update, viewer, workspace};

// The fonts that have been fetched for this document, with or without success.
singleton!(fn fonts() -> RefCell<BTreeSet<String>> = RefCell::default());

pub fn forget_fonts() {
    fonts().take();
}

pub async fn fetch(url: &str) -> Result<Vec<u8>, String> {
    let bytes = JsFuture::from(host::fetch_bytes(url, MAX_BYTES)).await;
    bytes
        .map(host::take_bytes)
        .map_err(|error| format!("{url} could not be fetched: {}", host::reason(error)))
}

/// Supplies the fonts that the scene lacks, and says whether there were any.
pub async fn fetch_fonts() -> bool {
    let mut wanted = doc().missing();
    wanted.retain(|missing| missing.kind == Need::Font && !fonts().borrow().contains(&missing.name));
    for font in &wanted {
        let bytes = fetch(&format!("assets/{}", font.name)).await;
        if fonts().borrow_mut().insert(font.name.clone()) {
            let inserted = bytes.and_then(|bytes| workspace::insert(&mut doc(), &font.name, bytes));
            inserted.unwrap_or_else(complain);
        }
    }
    !wanted.is_empty()
}

/// The fonts that the scene has asked for, which the browser's cache holds by now.
pub async fn font_files() -> Result<Vec<File<'static>>, String> {
    let (names, mut files) = (fonts().borrow().clone(), Vec::new());
    for name in names {
        files.push(File::new(&name, fetch(&format!("assets/{name}")).await?));
    }
    Ok(files)
}

/// Fetches addresses that the user has seen and agreed to. What they refer to in turn is asked about anew.
pub async fn fetch_agreed(urls: Vec<String>) -> Result<(), String> {
    let mut outcome = Ok(());
    for url in urls {
        let bytes = fetch(&url).await;
        if !doc().missing().iter().any(|missing| missing.name == url) {
            continue;
        }
        let bytes = bytes
            .map_err(|why| format!("{why} Its server may be down, or may not allow other sites (CORS)."));
        let inserted = bytes.and_then(|bytes| workspace::insert(&mut doc(), &url, bytes));
        if inserted.is_ok() {
            viewer::files_arrived();
            update::changed();
            autosave::files_changed();
        }
        outcome = outcome.and(inserted);
    }
    outcome
}
