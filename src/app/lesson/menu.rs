//! The toolbar's list of lessons.

use ivlab::teach::lesson::progress::Record;
use leptos::prelude::*;

use super::prose::{element, live, words};
use super::{shelf, source, study, writer};
use crate::state::attempt;
use crate::ui::icons;
use crate::ui::widgets::{command_entry, entry, icon, icon_button};
use crate::{commands, host};

pub fn content() -> AnyView {
    attempt(shelf::fetch_entries());
    shelf::refresh_progress();
    let mut writing = vec![command_entry(&commands::NEW_LESSON)];
    if source().is_some() {
        let title = vec![icon(icons::COPY, "muted"), words("span", "grow", "Edit a copy of this lesson")];
        writing.push(entry(title.into_any(), false, writer::edit_copy));
    }
    element(
        "div",
        "lessons",
        vec![element("div", "lectures", vec![live(groups)]), element("div", "pair", writing)],
    )
}

fn groups() -> Vec<AnyView> {
    let mut groups: Vec<(String, Vec<AnyView>)> = Vec::new();
    let shared = shelf::progress().get().lessons.into_iter();
    let shared = shared.filter(|(key, _)| !shelf::is_built_in(key) && key != shelf::TRIAL);
    let shared: Vec<_> = shared.collect();
    // Only lessons with one title need more words to tell them apart.
    let about = |record: &Record| match shared.iter().filter(|other| other.1.title == record.title).count() {
        1 => String::new(),
        _ => record.about.clone(),
    };
    let shared: Vec<_> = shared
        .iter()
        .map(|(key, record)| shared_row(key.clone(), record.title.clone(), about(record)))
        .collect();
    if !shared.is_empty() {
        groups.push(("From links and files".into(), shared));
    }
    for entry in shelf::entries().get() {
        let row = row(entry.id, entry.title, entry.about);
        match groups.iter_mut().find(|group| group.0 == entry.lecture) {
            Some(group) => group.1.push(row),
            None => groups.push((entry.lecture, vec![row])),
        }
    }
    let group = |(title, rows): (String, Vec<AnyView>)| {
        element("div", "lecture-group", [words("h2", "", title)].into_iter().chain(rows).collect())
    };
    groups.into_iter().map(group).collect()
}

fn row(key: String, title: String, about: String) -> AnyView {
    let is_current = source().is_some_and(|source| source.key == key);
    let text = element("span", "grow", vec![title.into_any(), words("small", "", about)]);
    let parts = vec![text, tick(shelf::record(&key))];
    entry(parts.into_any(), is_current, move || study::open(key.clone(), None))
}

fn shared_row(key: String, title: String, about: String) -> AnyView {
    let row = row(key.clone(), title.clone(), about);
    if source().is_some_and(|source| source.key == key) {
        return row;
    }
    let label = format!("Remove {title}");
    let remove = move || {
        let key = key.clone();
        if host::confirm(&format!("Remove {title} from this list? Your answers stay in My scenes.")) {
            attempt(async move { shelf::forget(&key).await });
        }
    };
    element("div", "pair", vec![row, icon_button(icons::TRASH, label, remove)])
}

fn tick(record: Option<Record>) -> AnyView {
    let parts = match record {
        Some(record) if record.is_done() => vec![icon(icons::CHECK, ""), "Done".into_any()],
        Some(record) if record.count() > 0 => {
            vec![format!("{} of {}", record.count(), record.exercises.len()).into_any()]
        }
        Some(_) => vec![words("span", "muted", "Begun")],
        None => Vec::new(),
    };
    element("span", "tick", parts)
}
