//! The bars that stay for as long as changes cannot be saved, or a scene is held back from being read.

use leptos::prelude::*;

use super::controls::button;
use super::icons;
use super::widgets::icon;
use crate::{autosave, recovery, workspace};

fn download() {
    if workspace::names().len() > 1 {
        workspace::download_all()
    } else {
        workspace::download_file()
    }
    autosave::dismiss_risk();
}

fn bar(heading: &'static str, text: String, more: Option<AnyView>) -> AnyView {
    view! {
        <div class="keeping" role="alert">
            {icon(icons::WARNING, "warning")}
            <p class="grow"><strong>{heading}</strong>{text}</p>
            {button("Download", None, Box::new(download))}
            {more}
        </div>
    }
    .into_any()
}

pub fn bars() -> impl IntoView {
    let unsaved = || {
        let text = format!(" {} Download the scene to keep it.", autosave::failure()?);
        Some(bar("Your changes cannot be saved in this browser.", text, None))
    };
    let held = || {
        let again = button("Try again", None, Box::new(recovery::try_again));
        let heading = "This scene brought the page down last time, so it is open as text only. ";
        Some(bar(heading, recovery::reason()?, Some(again)))
    };
    (unsaved, held)
}
