//! Buttons and menus.

use leptos::prelude::*;

use crate::commands::Command;
use crate::state::app;

/// ARIA wants its booleans spelled out.
pub fn aria(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

/// "1 error", "2 errors".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn icon(path: &'static str, class: &'static str) -> AnyView {
    view! { <svg class=format!("icon {class}") viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }
        .into_any()
}

pub fn icon_button(path: &'static str, label: String, run: impl Fn() + 'static) -> AnyView {
    let run: Box<dyn Fn()> = Box::new(run);
    let title = label.clone();
    view! {
        <button class="tool" title=title aria-label=label on:click=move |_| run()>{icon(path, "")}</button>
    }
    .into_any()
}

/// A command's icon alone. With `is_on`, it is a switch.
pub fn tool(command: &'static Command, is_on: Option<fn() -> bool>) -> AnyView {
    view! {
        <button
            class="tool"
            title=command.tooltip()
            aria-label=command.title
            aria-pressed=move || is_on.map(|is_on| aria(is_on()))
            on:click=|_| (command.run)()
        >
            {icon(command.icon, "")}
        </button>
    }
    .into_any()
}

/// A command's icon and title.
pub fn labelled(command: &'static Command) -> AnyView {
    view! { <button on:click=|_| (command.run)()>{icon(command.icon, "")}{command.title}</button> }.into_any()
}

pub fn tab(
    title: String,
    is_selected: impl Fn() -> bool + Send + Sync + 'static,
    run: impl Fn() + 'static,
) -> AnyView {
    // Tab stops at the selected one, and web/keyboard.ts lets the arrow keys reach the others.
    let is_selected = Memo::new(move |_| is_selected());
    let stop = move || if is_selected.get() { "0" } else { "-1" };
    view! {
        <button role="tab" tabindex=stop aria-selected=move || aria(is_selected.get()) on:click=move |_| run()>{title}</button>
    }
    .into_any()
}

/// A button that opens a popup, whose content is made each time it opens.
pub fn menu(
    label: &'static str,
    path: &'static str,
    class: &'static str,
    content: fn() -> AnyView,
) -> AnyView {
    let is_open = Memo::new(move |_| app().menu.get() == Some(label));
    let popup = move || {
        is_open.get().then(|| {
            view! {
                <div class="backdrop" on:click=|_| app().menu.set(None) />
                <div class="popup" role="group" aria-label=label>{untrack(content)}</div>
            }
        })
    };
    view! {
        <div class="menu">
            <button
                class=class
                aria-label=label
                title=label
                aria-expanded=move || aria(is_open.get())
                on:click=move |_| app().menu.set((!is_open.get_untracked()).then_some(label))
            >
                {icon(path, "")}
                <span class="label">{label}</span>
            </button>
            {popup}
        </div>
    }
    .into_any()
}

/// A line of a menu, which closes the menu.
pub fn entry(content: AnyView, is_current: bool, run: impl Fn() + 'static) -> AnyView {
    let run: Box<dyn Fn()> = Box::new(run);
    let choose = move |_| {
        app().menu.set(None);
        run();
    };
    view! { <button class="entry" aria-current=aria(is_current) on:click=choose>{content}</button> }
        .into_any()
}

pub fn command_entry(command: &'static Command) -> AnyView {
    let content = view! {
        {icon(command.icon, "muted")}
        <span class="grow">{command.title}</span>
        <kbd aria-hidden="true">{command.shortcut}</kbd>
    };
    entry(content.into_any(), false, command.run)
}

/// The line of a command that is a switch.
pub fn checked(command: &'static Command, is_on: bool) -> AnyView {
    let mark = icon(if is_on { super::icons::CHECK } else { "" }, "");
    let content = view! { {mark}<span class="grow">{command.title}</span><kbd aria-hidden="true">{command.shortcut}</kbd> };
    entry(content.into_any(), is_on, command.run)
}
