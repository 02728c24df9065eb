//! The links to the open scene, and the file that stands in for one.

use ivlab::exchange::format::stem;
use ivlab::exchange::{Manifest, bundle, link};
use leptos::prelude::*;

use crate::clock::clock;
use crate::state::complain;
use crate::{host, library, settings, workspace};

/// In a short link's fragment, what comes before the view.
pub const VIEW: &str = "view=";

/// What a link records besides the files.
pub fn manifest() -> Manifest {
    Manifest {
        view: crate::lesson::with_mark(settings::shared()),
        clock: clock().playback(),
        ..workspace::manifest()
    }
}

/// The page's address without its query, since a forced back end may not exist where a link is opened.
pub fn page() -> String {
    location().origin().unwrap_or_default() + &location().pathname().unwrap_or_default()
}

/// For an example or a hosted scene that is unchanged: its address, and the view.
pub fn short() -> Option<String> {
    let Some(source) = library::source() else { return Some(page() + &crate::lesson::short_address()?) };
    let joint = if source.contains('#') { '&' } else { '#' };
    Some(format!("{}{source}{joint}{VIEW}{}", page(), link::encode(&manifest(), &[]).ok()?))
}

/// Refuses a link that would not open.
pub fn usable(url: String) -> Result<String, String> {
    if url.len() > link::BROWSER_LENGTH {
        return Err(format!(
            "This scene's link has {} characters, which is more than browsers open.",
            url.len()
        ));
    }
    Ok(url)
}

pub fn download_with_view() {
    let manifest = manifest();
    match workspace::with_files(|files| bundle::pack(&manifest, files)) {
        Ok(packed) => host::download(&format!("{}.zip", stem(&manifest.main)), &packed),
        Err(cause) => complain(cause),
    }
}
