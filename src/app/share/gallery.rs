//! The gallery of examples.

use leptos::prelude::*;

use crate::library;
use crate::state::attempt;
use crate::ui::widgets::entry;

pub fn cards() -> AnyView {
    let entries = library::examples().into_iter().map(|example| {
        let content = view! { <span>{example.title.clone()}<small>{example.about.clone()}</small></span> };
        entry(content.into_any(), false, move || attempt(library::open_example(example.clone())))
    });
    entries.collect_view().into_any()
}
