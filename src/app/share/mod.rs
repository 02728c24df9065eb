//! How scenes reach other people, and come from them.

mod code;
pub mod dialog;
pub mod embed;
pub mod gallery;
pub mod hosted;
pub mod links;
pub mod picture;

use leptos::prelude::location;
use web_sys::UrlSearchParams;

/// A value in the query of the page's address.
pub fn parameter(name: &str) -> Option<String> {
    UrlSearchParams::new_with_str(&location().search().ok()?).ok()?.get(name)
}
