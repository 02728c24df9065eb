//! The page's side of `ivlab view`: it opens the scene that the server has, and follows its changes.

use std::cell::RefCell;
use std::pin::Pin;
use std::time::Duration;

use ivlab::exchange::mirror::{LISTING_ADDRESS, Listing, Mirror, file_address};
use ivlab::exchange::{File, Manifest};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::autosave::{self, Origin};
use crate::clock::clock;
use crate::state::{attempt, doc, inform, open_file, publish, singleton};
use crate::{editing, host, resources, saved, update, viewer, workspace};

const PAUSE: Duration = Duration::from_millis(150);
/// After this many questions in a row without an answer, the server has gone.
const MAX_SILENCE: u32 = 4;

#[derive(Default)]
struct Served {
    /// `None` while another scene is open.
    mirror: RefCell<Option<Mirror>>,
    /// The listing that the mirror was last brought up to.
    listing: RefCell<Listing>,
    /// What the bar says, and the title of its button if it has one.
    news: RwSignal<Option<(String, Option<&'static str>)>>,
}

singleton!(fn served() -> Served = Served::default());

pub fn is_served() -> bool {
    matches!(document().query_selector("meta[name=ivlab-view]"), Ok(Some(_)))
}

/// To be called when another scene takes the open one's place.
pub fn leave_scene() {
    served().mirror.take();
}

/// Opens the server's scene, or after a reload the user's version of it. The box keeps this code out of
/// the first download.
#[inline(never)]
pub fn start() -> Pin<Box<dyn Future<Output = Result<(), String>>>> {
    Box::pin(async {
        let is_restored = saved::restore_this_tabs().await == Ok(true) && autosave::is_own();
        if is_restored && resume().await? {
            return Ok(());
        }
        open().await
    })
}

/// Follows the disk again if the open scene is the user's version of the server's, and tells whether it is.
pub async fn resume() -> Result<bool, String> {
    let is_same = fetch_listing().await?.main == workspace::main_file();
    served().mirror.replace(is_same.then(Mirror::default));
    served().listing.take();
    Ok(is_same)
}

async fn fetch_listing() -> Result<Listing, String> {
    serde_json::from_slice(&resources::fetch(LISTING_ADDRESS).await?).map_err(|cause| cause.to_string())
}

/// The server keeps only the latest revisions, so this fails where one has been overtaken.
async fn fetch_files(wanted: Vec<(String, u64)>) -> Result<Vec<File<'static>>, String> {
    let mut files = Vec::new();
    for (name, revision) in wanted {
        files.push(File::new(name, resources::fetch(&file_address(revision)).await?));
    }
    Ok(files)
}

/// Puts the files on the disk in the open scene's place, which is saved first if the user has changed it.
pub async fn open() -> Result<(), String> {
    let (listing, files) = loop {
        let listing = fetch_listing().await?;
        match fetch_files(Mirror::default().wanted(&listing)).await {
            Ok(files) => break (listing, files),
            Err(reason) if fetch_listing().await? == listing => return Err(reason),
            Err(_) => {}
        }
    };
    let is_same_scene = served().mirror.borrow().is_some();
    let is_kept = is_same_scene && untrack(autosave::failure).is_none();
    let view = if is_same_scene { workspace::manifest() } else { Manifest::default() };
    workspace::open_stored(&Manifest { main: listing.main.clone(), ..view }, files, Origin::Template)?;
    served().mirror.replace(Some(Mirror::of(&doc(), &listing)));
    served().listing.replace(listing);
    clock().autoplay();
    if is_kept {
        inform("Your version is kept in My scenes.");
    }
    Ok(())
}

/// Asks the server for changes until it has gone.
#[inline(never)]
pub fn watch() {
    ask(0);
}

fn ask(silence: u32) {
    spawn_local(async move {
        let silence = match fetch_listing().await {
            Ok(listing) => {
                follow(&listing).await;
                publish(served().news, news(&listing));
                0
            }
            Err(_) => silence + 1,
        };
        if silence < MAX_SILENCE {
            set_timeout(move || ask(silence), PAUSE);
        } else {
            let text = "ivlab view has stopped, so this page no longer follows the disk.";
            served().news.set(Some((text.into(), None)));
        }
    });
}

/// What cannot be done now is done after the next question.
async fn follow(listing: &Listing) {
    let wanted = || served().mirror.borrow().as_ref().map(|mirror| mirror.wanted(listing));
    let before = served().listing.borrow().clone();
    let Some(asked) = wanted().filter(|_| before != *listing) else { return };
    let Ok(files) = fetch_files(asked).await else { return };
    if update::is_busy() || editing::in_gesture() || *served().listing.borrow() != before {
        return;
    }
    let changed = match &mut *served().mirror.borrow_mut() {
        Some(mirror) => mirror.update(&mut doc(), listing, files),
        None => return,
    };
    served().listing.replace(listing.clone());
    if changed.is_empty() {
        return;
    }
    changed.iter().for_each(|name| host::editor().reread(name));
    if !workspace::is_text(&open_file()) {
        workspace::show(&workspace::main_file());
    }
    // A program that had drawn nothing so far has given the camera nothing to look at.
    if viewer::is_empty() {
        viewer::files_arrived();
    }
    update::changed();
    autosave::files_reread();
}

fn news(listing: &Listing) -> Option<(String, Option<&'static str>)> {
    let Some(behind) = served().mirror.borrow().as_ref().map(Mirror::behind) else {
        return Some((format!("ivlab view has {} from the disk.", listing.main), Some("Show it")));
    };
    if !behind.is_empty() {
        let text = format!("The disk has another version of {}. Yours is shown.", behind.join(", "));
        return Some((text, Some("Load from the disk")));
    }
    listing.trouble.as_ref().map(|why| (format!("The scene stays as it last was: {why}."), None))
}

/// The bar above the text, while there is something to say.
#[inline(never)]
pub fn bar() -> AnyView {
    let bar = || {
        let (text, title) = served().news.get()?;
        let action = title
            .map(|title| view! { <button class="primary" on:click=|_| attempt(open())>{title}</button> });
        Some(view! {
            <div class="request" role="status" aria-label="ivlab view"><span class="grow">{text}</span>{action}</div>
        })
    };
    bar.into_any()
}
