//! The open view of the side panel and each view's settings, which travel in the share link.

use std::cell::RefCell;
use std::collections::BTreeMap;

use ivlab::document::{Bookmark, Path};
use ivlab::teach::bounds::collisions;
use ivlab::teach::graph;
use leptos::prelude::*;

use crate::state::{app, doc, publish, singleton};
use crate::ui::side;
use crate::{autosave, host, viewer};

/// The key of the open tab.
const TAB: &str = "tab";
/// The keys of the selection and the bookmarks, which are what many views are about.
const SELECTION: &str = "selection";
const BOOKMARKS: &str = "bookmarks";

#[derive(Default)]
struct Store {
    /// Only those that differ from their defaults.
    values: RefCell<BTreeMap<String, String>>,
    triggers: RefCell<BTreeMap<&'static str, ArcTrigger>>,
}

singleton!(fn store() -> Store = Store::default());

/// Keys and values are part of the link format, so keep their meaning. A link may hold any value.
#[derive(Clone, Copy)]
pub struct Setting {
    key: &'static str,
    default: &'static str,
}

impl Setting {
    /// The key starts with the view's name, as in `chain.vectors`. A switch is `on` or `off`.
    pub const fn new(key: &'static str, default: &'static str) -> Self {
        Self { key, default }
    }

    fn trigger(self) -> ArcTrigger {
        store().triggers.borrow_mut().entry(self.key).or_default().clone()
    }

    /// A view or an effect that calls this runs again when the value changes.
    pub fn get(self) -> String {
        if leptos::reactive::graph::Observer::get().is_some() {
            self.trigger().track();
        }
        store().values.borrow().get(self.key).map_or(self.default, String::as_str).to_owned()
    }

    pub fn is(self, value: &str) -> bool {
        self.get() == value
    }

    pub fn is_on(self) -> bool {
        self.is("on")
    }

    /// Always finite.
    pub fn number(self) -> f32 {
        let parse = |text: &str| fast_float2::parse::<f32, _>(text).ok().filter(|number| number.is_finite());
        parse(&self.get()).or_else(|| parse(self.default)).unwrap_or_default()
    }

    /// Also asks for a frame, since overlays depend on settings.
    pub fn set(self, value: &str) {
        if untrack(|| self.is(value)) {
            return;
        }
        match value == self.default {
            true => store().values.borrow_mut().remove(self.key),
            false => store().values.borrow_mut().insert(self.key.into(), value.into()),
        };
        self.trigger().notify();
        viewer::request_frame();
        autosave::view_changed();
    }

    pub fn toggle(self) {
        self.set(if untrack(|| self.is_on()) { "off" } else { "on" });
    }
}

/// Gives the setting with a key a value, or else its default.
pub fn assign(key: &str, value: Option<&String>) {
    let old = match value {
        Some(value) => store().values.borrow_mut().insert(key.into(), value.clone()),
        None => store().values.borrow_mut().remove(key),
    };
    if old.as_ref() != value {
        store().triggers.borrow().get(key).inspect(|trigger| trigger.notify());
    }
}

/// What to store with the scene. With the panel closed, there is nothing.
pub fn stored() -> BTreeMap<String, String> {
    if app().side.get_untracked().is_some() { current() } else { BTreeMap::new() }
}

fn current() -> BTreeMap<String, String> {
    let mut values = store().values.borrow().clone();
    values.extend(app().side.get_untracked().map(|tab| (TAB.into(), tab.into())));
    let document = doc();
    values.extend(document.selected().map(|path| (SELECTION.into(), host::json(path))));
    let marks: Vec<_> = document.bookmarks.iter().map(|mark| (mark.tag, &mark.path, mark.number)).collect();
    values.extend((!marks.is_empty()).then(|| (BOOKMARKS.into(), host::json(&marks))));
    values
}

/// The reader's preferences that a link turns on for a visit, by their keys.
fn guides() -> [(&'static str, RwSignal<bool>); 2] {
    [("grid", app().grid.value), ("axes", app().axes.value)]
}

/// What a link carries: all that is set, whether the panel is open or not.
pub fn shared() -> BTreeMap<String, String> {
    let mut values = current();
    let shown = guides().into_iter().filter(|(_, is_on)| is_on.get_untracked());
    values.extend(shown.map(|(key, _)| (key.into(), "on".into())));
    values
}

/// Takes on a stored scene's view. A scene without one leaves the panel as it is.
pub fn restore(values: &BTreeMap<String, String>) {
    if values.is_empty() {
        return;
    }
    let mut settings = values.clone();
    settings.retain(|key, _| ![TAB, SELECTION, BOOKMARKS].contains(&&**key));
    for (key, is_on) in guides() {
        if settings.remove(key).is_some() {
            publish(is_on, true);
        }
    }
    store().values.replace(settings);
    store().triggers.borrow().values().for_each(Notify::notify);
    let json = |key| values.get(key).map_or(&[][..], String::as_bytes);
    doc().select(serde_json::from_slice(json(SELECTION)).ok());
    let marks: Vec<(String, Path, usize)> = serde_json::from_slice(json(BOOKMARKS)).unwrap_or_default();
    let known = |(tag, path, number): (String, Path, usize)| {
        let mut tags = collisions::PARTS.into_iter().chain([graph::FOLD, crate::teach::STEPPER]);
        Some(Bookmark { tag: tags.find(|known| *known == tag)?, path, number })
    };
    doc().bookmarks = marks.into_iter().filter_map(known).collect();
    match values.get(TAB) {
        Some(tab) => side::open(tab),
        None => publish(app().side, None),
    }
}
