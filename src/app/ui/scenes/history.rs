//! A scene's earlier versions, each with a look at how it differs from the scene as it is.

use ivlab::exchange::history::{self, Excerpt, Reason, Version};
use leptos::prelude::*;

use super::{dialog, heading, leave_with, run};
use crate::host;
use crate::saved::{self, SavedScene};
use crate::ui::controls::button;
use crate::ui::icons;
use crate::ui::widgets::{aria, icon_button};

#[derive(Clone)]
struct Preview {
    caption: String,
    excerpt: Excerpt,
}

/// Shows the first file that differs, and begins with the one that was in the editor.
async fn preview(scene: &SavedScene, serial: u32) -> Result<Preview, String> {
    let (then, now) = (saved::read(scene, Some(serial)).await?, saved::read(scene, None).await?.document);
    let open = then.manifest.open.as_deref().unwrap_or(&then.manifest.main);
    let compare = |name: &str| {
        let present = now.text(name).map(|text| text.as_str());
        let excerpt = history::excerpt(then.document.text(name)?.as_str(), present.unwrap_or_default());
        let caption = match (present, excerpt.line) {
            (None, _) => format!("{name} is no longer in the scene."),
            (_, None) => "The text is the same as now.".into(),
            (_, Some(line)) if excerpt.changed.is_empty() => {
                format!("{name} has more lines now, from line {line}.")
            }
            (_, Some(line)) => format!("{name} differs from now in the marked lines, from line {line}."),
        };
        Some(Preview { caption, excerpt })
    };
    let mut previews = [open].into_iter().chain(then.document.names()).filter_map(compare);
    let found = previews.find(|preview| preview.excerpt.line.is_some());
    found.or_else(|| compare(open)).ok_or_else(|| "This version has no text.".into())
}

fn describe(reason: Reason) -> &'static str {
    match reason {
        Reason::Opened => "As it was opened",
        Reason::Deletion => "Before a large deletion",
        Reason::Files => "Before its files changed",
        Reason::Restore => "Before a restore",
        Reason::Time => "While editing",
    }
}

pub fn page(scene: SavedScene) -> AnyView {
    let versions = RwSignal::new(None::<Vec<Version>>);
    let (chosen, shown) = (RwSignal::new(None), RwSignal::new(None::<Preview>));
    let title = format!("History of {}", scene.title());
    let stored = StoredValue::new(scene.clone());
    let choose = move |serial: u32| {
        let Some(scene) = stored.try_get_value() else { return };
        chosen.set(Some(serial));
        run(async move {
            let preview = preview(&scene, serial).await?;
            if chosen.try_get_untracked() == Some(Some(serial)) {
                shown.set(Some(preview));
            }
            Ok(())
        });
    };
    run(async move {
        let all = saved::versions(&scene).await?;
        all.last().into_iter().for_each(|latest| choose(latest.serial));
        versions.try_set(Some(all));
        Ok(())
    });
    let row = move |version: Version| {
        let serial = version.serial;
        let row = view! {
            <li>
                <button class="scene" aria-current=move || aria(chosen.get() == Some(serial)) on:click=move |_| choose(serial)>
                    <span><strong>{describe(version.reason)}</strong><small>{host::describe_time(version.time)}</small></span>
                </button>
            </li>
        };
        row.into_any()
    };
    let rows = move || {
        versions.get().map(|versions| match versions.is_empty() {
            true => {
                vec![view! { <li class="muted empty">"There is no earlier version yet."</li> }.into_any()]
            }
            false => versions.into_iter().rev().map(row).collect(),
        })
    };
    let action = move |title, restores: bool| {
        let act = move || {
            let (scene, Some(serial)) = (stored.get_value(), chosen.get_untracked()) else { return };
            leave_with(async move {
                match restores {
                    true => saved::restore_version(&scene, serial).await,
                    false => saved::open_copy(&scene, Some(serial)).await,
                }
            });
        };
        button(title, None, Box::new(act))
    };
    let details = move || {
        let Preview { caption, excerpt } = shown.get()?;
        Some(view! {
            <section aria-label="Preview">
                <p class="muted">{caption}</p>
                <pre tabindex="0">{excerpt.before}<mark>{excerpt.changed}</mark>{excerpt.after}</pre>
                <div class="pair">{action("Open as a copy", false)}{action("Restore", true)}</div>
            </section>
        })
    };
    let back = icon_button(icons::TO_PARENT, "Back to my scenes".into(), || dialog().history.set(None));
    // The button that led here has gone, and the focus would go with it.
    Effect::new(|| {
        if let Ok(Some(first)) = host::element(super::ID).query_selector("button") {
            let _ = wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(first).focus();
        }
    });
    view! {
        {heading(title, Some(back))}
        <div class="versions"><ul aria-label="Versions">{rows}</ul>{details}</div>
    }
    .into_any()
}
