//! A lesson's text as elements. All its words become text nodes, and all its pictures are its own files.

use base64::Engine;
use ivlab::syntax;
use ivlab::teach::lesson::{Align, Block, Inline, Link};
use leptos::html::custom;
use leptos::prelude::*;

use super::{lesson, stage, study};
use crate::ui::widgets::icon;

/// One type of view for all elements, which keeps the download small.
pub fn element(tag: &'static str, class: &str, children: Vec<AnyView>) -> AnyView {
    custom(tag).class((!class.is_empty()).then(|| class.to_owned())).child(children).into_any()
}

pub fn words(tag: &'static str, class: &str, text: impl Into<String>) -> AnyView {
    element(tag, class, vec![text.into().into_any()])
}

/// A part of a view that is made anew when a signal that it reads changes.
pub fn live(make: fn() -> Vec<AnyView>) -> AnyView {
    (move || make()).into_any()
}

pub fn button(class: &'static str, parts: Vec<AnyView>, run: Box<dyn Fn()>) -> AnyView {
    view! { <button class=class on:click=move |_| run()>{parts}</button> }.into_any()
}

pub fn action(class: &'static str, title: impl Into<String>, run: impl Fn() + 'static) -> AnyView {
    button(class, vec![title.into().into_any()], Box::new(run))
}

pub fn tool(path: &'static str, title: &'static str, run: impl Fn() + 'static) -> AnyView {
    button("plain", vec![icon(path, ""), title.into_any()], Box::new(run))
}

pub fn blocks(all: &[Block]) -> Vec<AnyView> {
    all.iter().map(block).collect()
}

fn block(block: &Block) -> AnyView {
    match block {
        // The step's title is of the third level, and no level may be skipped.
        Block::Heading(level, text) => element(if *level <= 3 { "h4" } else { "h5" }, "", inlines(text)),
        Block::Paragraph(text) => element("p", "", inlines(text)),
        Block::List { start, items } => {
            let items = items.iter().map(|item| element("li", "", blocks(item))).collect::<Vec<_>>();
            match start {
                Some(start) => view! { <ol start=start.to_string()>{items}</ol> }.into_any(),
                None => element("ul", "", items),
            }
        }
        Block::Code { language, text } if language == "iv" => element("pre", "", coloured(text)),
        Block::Code { text, .. } => words("pre", "", text),
        Block::Quote(inner) => element("blockquote", "", blocks(inner)),
        Block::Table { align, head, rows } => {
            let row = |tag, cells: &Vec<Vec<Inline>>| {
                let class = |column| match align.get(column) {
                    Some(Align::Center) => "center",
                    Some(Align::Right) => "right",
                    _ => "",
                };
                let cells = cells.iter().enumerate();
                element("tr", "", cells.map(|(at, cell)| element(tag, class(at), inlines(cell))).collect())
            };
            let body = element("tbody", "", rows.iter().map(|cells| row("td", cells)).collect());
            element("table", "", vec![element("thead", "", vec![row("th", head)]), body])
        }
        Block::Rule => element("hr", "", Vec::new()),
    }
}

fn coloured(text: &str) -> Vec<AnyView> {
    let (mut parts, mut done) = (Vec::new(), 0);
    let slice = |from, to| text.get(from..to).unwrap_or_default().to_owned();
    for (span, kind) in syntax::highlight(text, 0..text.len()) {
        parts.push(slice(done, span.start).into_any());
        parts.push(words("span", &format!("token-{}", kind.name()), slice(span.start, span.end)));
        done = span.end;
    }
    parts.push(slice(done, text.len()).into_any());
    parts
}

pub fn inlines(all: &[Inline]) -> Vec<AnyView> {
    all.iter().map(inline).collect()
}

fn inline(inline: &Inline) -> AnyView {
    match inline {
        Inline::Text(text) => text.clone().into_any(),
        Inline::Code(text) => words("code", "", text),
        Inline::Emphasis(inner) => element("em", "", inlines(inner)),
        Inline::Strong(inner) => element("strong", "", inlines(inner)),
        Inline::Link(Link::Web(url), inner) => {
            let (url, title) = (url.clone(), url.clone());
            view! { <a href=url title=title target="_blank" rel="noopener noreferrer">{inlines(inner)}</a> }
                .into_any()
        }
        Inline::Link(link, inner) => {
            let class = if matches!(link, Link::Node(_)) { "node" } else { "" };
            let link = link.clone();
            let press = move |event: web_sys::MouseEvent| {
                event.prevent_default();
                follow(&link);
            };
            view! { <a href="#" class=class on:click=press>{inlines(inner)}</a> }.into_any()
        }
        Inline::Image { file, alt } => {
            let lesson = lesson();
            let bytes = lesson.files.get(file).map_or(&[][..], Vec::as_slice);
            let kind = image::guess_format(bytes).map_or("image/png", |format| format.to_mime_type());
            let url = format!("data:{kind};base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
            view! { <img src=url alt=alt.clone() /> }.into_any()
        }
        Inline::Break => element("br", "", Vec::new()),
    }
}

fn follow(link: &Link) {
    match link {
        Link::Node(node) => stage::select_named(node),
        Link::Step(id) => lesson().steps.iter().position(|step| step.id == *id).map_or((), super::go),
        Link::Lesson { name, step } => study::open(name.clone(), step.clone()),
        Link::Web(_) => {}
    }
}
