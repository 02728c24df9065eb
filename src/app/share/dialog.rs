//! The Share dialog: a link, its QR code, the code for an embed, and a picture.

use ivlab::exchange::embed;
use ivlab::exchange::link::CHAT_LENGTH;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::HtmlInputElement;

use super::{code, links, picture};
use crate::state::{app, singleton};
use crate::ui::controls::{bar, button};
use crate::ui::icons;
use crate::ui::widgets::{entry, icon};
use crate::{host, library, workspace};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Page {
    #[default]
    Link,
    Code,
    Embed,
    Picture,
}

const PAGES: [(Page, &str); 4] =
    [(Page::Link, "Link"), (Page::Code, "QR code"), (Page::Embed, "Embed"), (Page::Picture, "Picture")];

singleton!(fn open_page() -> RwSignal<Page> = RwSignal::default());

pub fn open(page: Page) {
    open_page().set(page);
    app().menu.set(Some("Share"));
}

/// A button that gives a signal one of its values.
fn option<T: Copy + PartialEq + Send + Sync + 'static>(
    signal: RwSignal<T>,
    value: T,
    title: &'static str,
) -> AnyView {
    button(title, Some(Box::new(move || signal.get() == value)), Box::new(move || signal.set(value)))
}

pub fn content() -> AnyView {
    let page = *open_page();
    // The Share button always starts at the link. No view is told, since this one is on its way out.
    on_cleanup(move || page.update_untracked(|page| *page = Page::Link));
    // Both links show the moment at which they are first asked for, and a picture needs neither.
    let whole = Memo::new(|_| untrack(library::share).and_then(links::usable));
    let short = Memo::new(|_| untrack(links::short));
    let wants_short = RwSignal::new(None::<bool>);
    // A link that holds the scene lasts, so it comes first where its length does no harm.
    let fits = move || page.get() == Page::Link && whole.get().is_ok_and(|url| url.len() <= CHAT_LENGTH);
    let is_short = move || short.get().is_some() && wants_short.get().unwrap_or_else(|| !fits());
    let body = move || {
        let make: fn(&str) -> AnyView = match page.get() {
            Page::Picture => return untrack(picture::page),
            Page::Link => link_page,
            Page::Code => code::page,
            Page::Embed => embed_page,
        };
        let url = short.get().filter(|_| is_short()).map_or_else(|| whole.get(), Ok);
        url.map_or_else(too_long, |url| untrack(|| make(&url)))
    };
    let kind = move |value: bool, title: &'static str| {
        button(
            title,
            Some(Box::new(move || is_short() == value)),
            Box::new(move || wants_short.set(Some(value))),
        )
    };
    let kinds = move || {
        (page.get() != Page::Picture && short.get().is_some()).then(|| {
            bar(
                "Kind of link",
                vec![kind(false, "Whole scene in the link"), kind(true, "Short link to its source")],
            )
        })
    };
    view! {
        <div class="share">
            <div class="choice pages" role="group" aria-label="Ways to share">
                {PAGES.map(|(value, title)| option(page, value, title))}
            </div>
            {body}
            {kinds}
        </div>
    }
    .into_any()
}

pub fn remark(heading: Signal<&'static str>, about: &'static str) -> AnyView {
    view! { <p><strong>{heading}</strong><small>{about}</small></p> }.into_any()
}

/// Says why a link will not do, and offers the file instead.
pub fn too_long(reason: String) -> AnyView {
    let file = view! {
        {icon(icons::ARCHIVE, "muted")}
        <span>"Download a file instead"<small>"A zip archive that opens in ivlab with this view."</small></span>
    };
    let file = entry(file.into_any(), false, links::download_with_view);
    view! { <p class="warning">{reason}</p> {file} }.into_any()
}

/// A text to copy, under a heading that tells when it has been.
fn field(label: &'static str, about: &'static str, text: Signal<String>, copies_at_once: bool) -> AnyView {
    // What the clipboard got last, or `None` if the browser refused.
    let copied = RwSignal::new(Some(String::new()));
    let copy = move || {
        let text = text.get_untracked();
        spawn_local(async move { _ = copied.try_set(host::copy_text(&text).await.ok().map(|()| text)) });
    };
    if copies_at_once {
        copy();
    }
    let heading = Signal::derive(move || match copied.get() {
        Some(copied) if text.with(|text| *text == copied) => "Copied to the clipboard",
        Some(_) => label,
        None => "Select this and copy it",
    });
    let select_all = |event: web_sys::FocusEvent| event_target::<HtmlInputElement>(&event).select();
    view! {
        <div role="status">{remark(heading, about)}</div>
        <p class="pair">
            <input
                type="text"
                readonly
                aria-label=label
                prop:value=text
                on:focus=select_all
            />
            <button class="primary" on:click=move |_| copy()>"Copy"</button>
        </p>
    }
    .into_any()
}

fn link_page(url: &str) -> AnyView {
    let about = match url.contains(links::VIEW) || url.contains(crate::lesson::PREFIX) {
        true => "It opens the scene from where it came, with this view.",
        false => "It holds the files, camera, selection, time and view. Nothing is uploaded.",
    };
    let length = url.len();
    let warning = (length > CHAT_LENGTH).then(|| {
        too_long(format!(
            "It has {length} characters, and some chat programs cut a link after {CHAT_LENGTH}."
        ))
    });
    (field("Link to this scene", about, url.to_owned().into(), true), warning).into_any()
}

fn embed_page(url: &str) -> AnyView {
    let shown = RwSignal::new([true, false, true, app().side.get_untracked().is_some()]);
    let switch = |(index, title): (usize, &'static str)| {
        let toggle = move || {
            let mut panes = shown.get_untracked();
            panes[index] ^= true;
            // The last view of the scene stays.
            if panes[..3].contains(&true) {
                shown.set(panes);
            }
        };
        button(title, Some(Box::new(move || shown.get()[index])), Box::new(toggle))
    };
    let switches = ["Text", "Tree", "Canvas", "Side panel"].into_iter().enumerate().map(switch).collect();
    let (url, title) = (url.to_owned(), format!("{} in ivlab", workspace::main_file()));
    let html = Signal::derive(move || embed::code(&url, shown.get(), &title));
    let about = "Paste it into a course page or a slide. It shows the panes that are chosen below.";
    (field("HTML for a web page", about, html, false), bar("Panes to show", switches)).into_any()
}
