//! "My scenes": the dialog with the scenes that are saved in this browser.

mod history;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::{Event, HtmlInputElement, KeyboardEvent, MouseEvent};

use super::icons;
use super::widgets::{aria, icon, icon_button};
use crate::saved::{self, SavedScene};
use crate::state::singleton;
use crate::{autosave, host};

#[wasm_bindgen]
extern "C" {
    type DialogElement;
    #[wasm_bindgen(method, js_name = showModal)]
    fn show_modal(this: &DialogElement);
    #[wasm_bindgen(method)]
    fn close(this: &DialogElement);
}

const ID: &str = "my-scenes";

#[derive(Default)]
struct Dialog {
    is_open: RwSignal<bool>,
    scenes: RwSignal<Option<Vec<SavedScene>>>,
    /// The scene whose versions are shown in place of the list.
    history: RwSignal<Option<SavedScene>>,
    /// The page's own notices would lie behind the dialog.
    error: RwSignal<Option<String>>,
    is_persistent: RwSignal<bool>,
}

singleton!(fn dialog() -> Dialog = Dialog::default());

pub fn button() -> AnyView {
    view! {
        <button aria-label="My scenes" title="My scenes" aria-haspopup="dialog" on:click=|_| open()>
            {icon(icons::CLOCK, "")}
            <span class="label">"My scenes"</span>
        </button>
    }
    .into_any()
}

pub fn open() {
    if autosave::is_disabled() {
        return;
    }
    autosave::save();
    autosave::take_thumbnail();
    dialog().scenes.set(None);
    dialog().history.set(None);
    dialog().is_open.set(true);
    change(async { Ok(()) });
    spawn_local(async { dialog().is_persistent.set(saved::persist().await) });
}

fn close() {
    if let Some(element) = document().get_element_by_id(ID) {
        element.unchecked_into::<DialogElement>().close();
    }
}

fn run(task: impl Future<Output = Result<(), String>> + 'static) {
    spawn_local(async { dialog().error.set(task.await.err()) });
}

/// Runs a task, and then lists the scenes anew.
fn change(task: impl Future<Output = Result<(), String>> + 'static) {
    run(async {
        let outcome = task.await;
        dialog().scenes.set(Some(saved::saved_scenes().await?));
        outcome
    });
}

/// Runs a task that opens a scene, and makes way for it.
fn leave_with(task: impl Future<Output = Result<(), String>> + 'static) {
    run(async { task.await.map(|()| close()) });
}

pub fn view() -> Option<AnyView> {
    if !dialog().is_open.get() {
        return None;
    }
    Effect::new(|| host::element(ID).unchecked_into::<DialogElement>().show_modal());
    // The dialog itself is hit only where its backdrop is.
    let click = |event: MouseEvent| {
        if event.target() == event.current_target() {
            close();
        }
    };
    let content = || dialog().history.get().map_or_else(list, history::page);
    let error = || dialog().error.get().map(|error| view! { <p class="error" role="alert">{error}</p> });
    let dialog = view! {
        <dialog
            id=ID
            class="scenes"
            aria-label="My scenes"
            on:close=|_: Event| dialog().is_open.set(false)
            on:click=click
            on:keydown=|event| event.stop_propagation()
        >
            <div>{content}{error}</div>
        </dialog>
    };
    Some(dialog.into_any())
}

fn heading(title: String, back: Option<AnyView>) -> AnyView {
    let close = icon_button(icons::CLOSE, "Close".into(), close);
    view! { <header>{back}<h2 class="grow clipped">{title}</h2>{close}</header> }.into_any()
}

fn list() -> AnyView {
    let rows = || {
        dialog().scenes.get().map(|scenes| match scenes.is_empty() {
            true => vec![
                view! { <li class="muted empty">"A scene appears here with your first change."</li> }
                    .into_any(),
            ],
            false => scenes.into_iter().map(row).collect(),
        })
    };
    let note = || match dialog().is_persistent.get() {
        true => "They are kept in this browser only, until you clear its site data.",
        false => "They are kept in this browser only, which may clear them when it runs short of space.",
    };
    view! {
        {heading("My scenes".into(), None)}
        <ul>{rows}</ul>
        <p class="muted">{note}" Download what you must not lose."</p>
    }
    .into_any()
}

fn name_field(scene: StoredValue<SavedScene>, is_renaming: RwSignal<bool>) -> AnyView {
    let field = NodeRef::<leptos::html::Input>::new();
    field.on_load(|field: HtmlInputElement| {
        request_animation_frame(move || {
            let _ = field.focus();
            field.select();
        });
    });
    let finish = move |title: String| {
        if is_renaming.try_get_untracked() != Some(true) {
            return;
        }
        is_renaming.set(false);
        let scene = scene.get_value();
        if !title.trim().is_empty() && title != scene.title() {
            change(async move { saved::rename(&scene, title.trim()).await });
        }
    };
    let key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "Enter" => finish(event_target_value(&event)),
            "Escape" => finish(String::new()),
            _ => return,
        }
        event.prevent_default();
    };
    view! {
        <input
            type="text"
            class="grow"
            aria-label="Name of the scene"
            maxlength="200"
            node_ref=field
            prop:value=scene.get_value().title()
            on:keydown=key
            on:change=move |event| finish(event_target_value(&event))
        />
    }
    .into_any()
}

fn row(scene: SavedScene) -> AnyView {
    let (title, is_open) = (scene.title(), scene.is_open());
    let of_lesson = scene.manifest().ok().filter(|manifest| crate::lesson::name_in(manifest).is_some());
    let about = format!(
        "{}{} {}{}",
        of_lesson.map(|manifest| manifest.main + " · ").unwrap_or_default(),
        if scene.opened { "Opened" } else { "Edited" },
        host::describe_time(scene.updated),
        if is_open { " · open now" } else { "" }
    );
    let (picture, is_renaming, id) = (RwSignal::new(None), RwSignal::new(false), scene.id.clone());
    spawn_local(async move { _ = picture.try_set(saved::thumbnail(&id).await) });
    let scene = StoredValue::new(scene);
    let tool = |path, verb: &str, act: Box<dyn Fn(SavedScene)>| {
        icon_button(path, format!("{verb} {title}"), move || act(scene.get_value()))
    };
    let delete = |scene| change(async move { saved::delete_saved(&scene).await });
    let tools = vec![
        tool(icons::CLOCK, "History of", Box::new(|scene| dialog().history.set(Some(scene)))),
        tool(icons::PENCIL, "Rename", Box::new(move |_| is_renaming.set(true))),
        tool(
            icons::COPY,
            "Duplicate",
            Box::new(|scene| change(async move { saved::duplicate(&scene).await })),
        ),
        match is_open {
            true => view! { <span class="gap" /> }.into_any(),
            false => tool(icons::TRASH, "Delete", Box::new(delete)),
        },
    ];
    let thumbnail = move || match picture.get() {
        Some(url) => view! { <img alt="" src=url /> }.into_any(),
        None => icon(icons::CUBE, "muted"),
    };
    view! {
        <li class="pair">
            <button
                class="scene"
                hidden=move || is_renaming.get()
                aria-current=aria(is_open)
                on:click=move |_| leave_with(saved::open_saved(scene.get_value()))
            >
                <span class="thumbnail">{thumbnail}</span>
                <span class="grow"><strong class="clipped">{title.clone()}</strong><small>{about}</small></span>
            </button>
            {move || is_renaming.get().then(|| name_field(scene, is_renaming))}
            {tools}
        </li>
    }
    .into_any()
}
