//! The bars that ask for missing files, and for leave to use the network.

use ivlab::document::Need;
use leptos::prelude::*;

use super::widgets::{counted, labelled};
use crate::state::{attempt, doc};
use crate::{commands, resources, update};

fn missing(remote: bool) -> Vec<String> {
    let missing = doc().missing().into_iter();
    missing.filter(|file| file.kind != Need::Font && file.remote == remote).map(|file| file.name).collect()
}

pub fn bars() -> impl IntoView {
    let (local, remote) = (update::derived(|| missing(false)), update::derived(|| missing(true)));
    // The addresses that the user has answered for, while they are being fetched or after a refusal.
    let answered = RwSignal::new(Vec::new());
    let ask_for_files = move || {
        let names = Some(local.get()).filter(|names| !names.is_empty())?;
        let advice =
            if names.len() == 1 { " is missing. Drop it here." } else { " are missing. Drop them here." };
        Some(view! {
            <div class="request" role="group" aria-label="Missing files">
                <span class="grow"><strong>{names.join(", ")}</strong>{advice}</span>
                {labelled(&commands::ADD)}
            </div>
        })
    };
    let ask_for_consent = move || {
        let urls =
            Some(remote.get()).filter(|urls| !urls.is_empty() && answered.with(|known| known != urls))?;
        let question = format!("This scene asks for {} from the network: ", counted(urls.len(), "file"));
        let agree = move |_| {
            let urls = remote.get_untracked();
            answered.set(urls.clone());
            attempt(async move {
                let outcome = resources::fetch_agreed(urls).await;
                answered.set(Vec::new());
                outcome
            });
        };
        Some(view! {
            <div class="request" role="group" aria-label="Files on the network">
                <span class="grow">{question}<strong>{urls.join(", ")}</strong></span>
                <button on:click=move |_| answered.set(remote.get_untracked())>"Not now"</button>
                <button class="primary" on:click=agree>"Fetch"</button>
            </div>
        })
    };
    (ask_for_files, ask_for_consent)
}
