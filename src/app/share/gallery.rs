//! The gallery of examples.

use leptos::prelude::*;

use crate::library::{self, Example};
use crate::state::attempt;
use crate::ui::widgets::entry;

pub fn cards() -> AnyView {
    let card = |example: Example| {
        let is_open = library::source() == Some(example.address());
        let content = view! {
            // A browser starts to fetch as soon as it has the address, so `loading` comes first.
            <img loading="lazy" alt="" src=format!("assets/thumbnails/{}.webp", example.file) />
            <span>{example.title.clone()}<small>{example.about.clone()}</small></span>
        };
        entry(content.into_any(), is_open, move || attempt(library::open_example(example.clone())))
    };
    view! { <div class="gallery">{library::examples().into_iter().map(card).collect_view()}</div> }.into_any()
}
