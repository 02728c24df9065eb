//! "My scenes".

use leptos::prelude::*;

use super::icons;
use super::toolbar::two_lines;
use super::widgets::{entry, icon_button, menu};
use crate::saved::{self, SavedScene};
use crate::state::attempt;
use crate::{autosave, host};

pub fn button() -> AnyView {
    menu("My scenes", icons::CLOCK, "", saved_scenes)
}

fn saved_scenes() -> AnyView {
    let scenes = RwSignal::new(None::<Vec<SavedScene>>);
    let list = move || async move {
        scenes.try_set(Some(saved::saved_scenes().await?));
        Ok(())
    };
    autosave::save();
    attempt(list());
    let row = move |scene: SavedScene| {
        let is_current = autosave::id().as_ref() == Some(&scene.id);
        let verb = if scene.id == autosave::OPENED { "Opened" } else { "Edited" };
        let content = two_lines(scene.title(), format!("{verb} {}", host::describe_time(scene.updated)));
        let label = format!("Delete {}", scene.title());
        let scene = StoredValue::new(scene);
        let open = move || {
            if !is_current {
                attempt(saved::open_saved(scene.get_value()));
            }
        };
        let delete = move || {
            let scene = scene.get_value();
            attempt(async move { saved::delete_saved(&scene).await.and(list().await) });
        };
        view! {
            <div class="pair">
                {entry(content, is_current, open)}
                {(!is_current).then(|| icon_button(icons::TRASH, label, delete))}
            </div>
        }
    };
    view! {
        {move || scenes.get().unwrap_or_default().into_iter().map(row).collect_view()}
        <p class="muted">"Every scene that you change is kept here, in this browser only."</p>
    }
    .into_any()
}
