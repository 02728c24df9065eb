//! The controls that the side panel's views share. Each one shows and changes a setting.

use leptos::prelude::*;

use super::widgets::aria;
use crate::settings::Setting;

/// A button with a word on it. With `is_on`, it shows whether it is pressed.
pub fn button(
    title: &'static str,
    is_on: Option<Box<dyn Fn() -> bool + Send>>,
    run: Box<dyn Fn()>,
) -> AnyView {
    let pressed = move || is_on.as_ref().map(|is_on| aria(is_on()));
    view! { <button class="plain" aria-pressed=pressed on:click=move |_| run()>{title}</button> }.into_any()
}

pub fn switch(setting: Setting, title: &'static str) -> AnyView {
    button(title, Some(Box::new(move || setting.is_on())), Box::new(move || setting.toggle()))
}

fn group(class: &'static str, label: &'static str, parts: Vec<AnyView>) -> AnyView {
    view! { <div class=class role="group" aria-label=label>{parts}</div> }.into_any()
}

fn option(setting: Setting, value: &'static str, title: &'static str) -> AnyView {
    button(title, Some(Box::new(move || setting.is(value))), Box::new(move || setting.set(value)))
}

/// One of a few values, each given with its title.
pub fn choice(setting: Setting, label: &'static str, options: &[(&'static str, &'static str)]) -> AnyView {
    group("choice", label, options.iter().map(|&(value, title)| option(setting, value, title)).collect())
}

/// A line of controls, which wraps.
pub fn bar(label: &'static str, controls: Vec<AnyView>) -> AnyView {
    group("controls", label, controls)
}

/// A setting's value, a title, and what makes the view.
pub type Page = (&'static str, &'static str, fn() -> AnyView);

/// The views of one tab, of which one is shown.
pub fn pages(setting: Setting, pages: &'static [Page]) -> AnyView {
    let options = pages.iter().map(|&(value, title, _)| option(setting, value, title)).collect();
    let shown =
        move || pages.iter().find(|page| setting.is(page.0)).or(pages.first()).map(|page| untrack(page.2));
    (group("choice pages", "Views", options), shown).into_any()
}
