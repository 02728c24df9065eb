//! The playground: a thin shell of Leptos panels and browser plumbing around a `Document`.
//!
//! A change goes to the document, `update` draws it at once, and the panels follow a task later.

mod actions;
mod assist;
mod autosave;
mod bridge;
mod canvas;
mod clock;
mod commands;
mod device;
mod disk;
mod editing;
mod formats;
mod host;
mod jobs;
mod layers;
mod lesson;
mod library;
mod memory;
mod model;
mod pointer;
mod recovery;
mod resources;
mod saved;
mod screen;
mod selection;
mod served;
mod settings;
mod share;
mod state;
mod teach;
mod ui;
mod update;
mod viewer;
mod visits;
mod warm_up;
mod workspace;

use leptos::task::spawn_local;

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        host::show_crash(&panic.to_string());
    }));
    ui::mount();
    spawn_local(async {
        // The database opens while the GPU starts.
        let guarded = recovery::start();
        let backend = viewer::start().await;
        guarded.await;
        disk::watch();
        library::start().await;
        if served::is_served() {
            served::watch();
        }
        workspace::watch_drops();
        autosave::watch_page();
        commands::watch_keys();
        host::start_scripting(bridge::Core, backend);
        ui::offline::start();
        warm_up::run().await;
    });
}
