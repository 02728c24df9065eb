//! What helps someone who is writing a lesson: text in, text out.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_8;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};

use super::{SETTINGS, locate};
use crate::document::{Document, Path};
use crate::edit::{number, numbers, round};
use crate::syntax::{self, Highlight};
use crate::teach::bounds::collisions;
use crate::traverse::{Camera, Lens};

/// The most instances of one name that are counted through to find a node's.
const MAX_COUNT: usize = 500;
/// The keys that [`view_lines`] may give, besides the settings.
const VIEW_KEYS: [&str; 7] = ["scene", "select", "camera", "time", "tab", "stepper", "collide"];

/// A heading or a fenced block that stands at the top level.
struct Piece {
    span: Range<usize>,
    /// A fence's first word, `##` for a step's title, or `#` for another heading.
    kind: String,
    /// The lines between the fences.
    body: Range<usize>,
}

fn pieces(text: &str) -> Vec<Piece> {
    let (mut found, mut depth) = (Vec::<Piece>::new(), 0);
    for (event, span) in Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter()
    {
        let kind = match &event {
            Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }) => Some("##"),
            Event::Start(Tag::Heading { .. }) => Some("#"),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                Some(info.split_whitespace().next().unwrap_or_default())
            }
            _ => None,
        };
        if let Some(kind) = kind.filter(|_| depth == 0) {
            let start = text[span.clone()].find('\n').map_or(span.end, |end| span.start + end + 1);
            found.push(Piece { kind: kind.into(), span: span.clone(), body: start..start });
        }
        match (event, found.last_mut()) {
            (Event::Start(_), _) => depth += 1,
            (Event::End(_), _) => depth -= 1,
            (Event::Text(_), Some(last)) if last.span.contains(&span.start) => {
                last.body.end = last.body.end.max(span.end);
            }
            _ => {}
        }
    }
    found
}

/// The editor's colours for a lesson's Markdown, in order.
pub fn highlight(text: &str) -> Vec<(Range<usize>, Highlight)> {
    let mut spans = Vec::new();
    for Piece { span, kind, body } in pieces(text) {
        if kind.starts_with('#') {
            spans.push((span, Highlight::Type));
            continue;
        }
        spans.push((span.start..body.start, Highlight::Comment));
        let (inner, mut at) = (&text[body.clone()], body.start);
        if matches!(&*kind, "scene" | "iv") {
            let tokens = syntax::highlight(inner, 0..inner.len()).into_iter();
            spans.extend(tokens.map(|(span, kind)| (at + span.start..at + span.end, kind)));
        } else if matches!(&*kind, "step" | "exercise") {
            for line in inner.split_inclusive('\n') {
                spans.extend(line.find(':').map(|colon| (at..at + colon, Highlight::Keyword)));
                at += line.len();
            }
        }
        spans.push((body.end..span.end, Highlight::Comment));
    }
    spans
}

/// The text without its `scene` blocks, which are among [`Lesson::files`](super::Lesson::files).
pub fn without_scenes(text: &str) -> String {
    let (mut rest, mut done) = (String::new(), 0);
    for Piece { span, .. } in pieces(text).into_iter().filter(|piece| piece.kind == "scene") {
        rest += &text[done..span.start];
        done = text.len() - text[span.end..].trim_start_matches(['\r', '\n']).len();
    }
    rest += &text[done..];
    rest.trim_end().to_owned() + line_end(text)
}

/// The name of the `scene` block that an offset lies in.
pub fn scene_at(text: &str, offset: usize) -> Option<&str> {
    let is_around =
        |piece: &Piece| piece.kind == "scene" && (piece.span.start..=piece.span.end).contains(&offset);
    let piece = pieces(text).into_iter().find(is_around)?;
    Some(text[piece.span.start..piece.body.start].split_once("scene")?.1.trim())
}

fn line_end(text: &str) -> &'static str {
    if text.split('\n').next().is_some_and(|first| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The words that [`locate`] takes to find a node again.
pub fn name_of(document: &mut Document, path: &Path) -> Option<String> {
    let trail = document.scene().trail(path);
    let node = &trail.last()?.node;
    let word = node.name.as_deref().unwrap_or(node.type_name());
    // A node without a name is looked for below the nearest that has one, which outlasts more edits.
    let named = trail.iter().rposition(|at| at.node.name.is_some()).filter(|_| node.name.is_none());
    let above = named.and_then(|depth| name_of(document, &Path(path.0[..=depth].to_vec())));
    let stem = above.map_or_else(|| word.to_owned(), |above| format!("{above}/{word}"));
    for count in 1..=MAX_COUNT {
        let name = if count == 1 { stem.clone() } else { format!("{stem}[{count}]") };
        if locate(document, &name).ok()?.leads_as(path) {
            return Some(name);
        }
    }
    None
}

/// What the page shows besides the document.
pub struct Screen<'a> {
    pub scene: &'a str,
    pub camera: Camera,
    pub is_playing: bool,
    pub tab: Option<&'a str>,
    pub settings: &'a BTreeMap<String, String>,
}

/// The lines of a step that shows what the page shows.
pub fn view_lines(document: &mut Document, screen: &Screen) -> Vec<String> {
    let mut lines = vec![format!("scene: {}", screen.scene)];
    let selected = document.selected().cloned().and_then(|path| name_of(document, &path));
    lines.extend(selected.map(|node| format!("select: {node}")));

    // A step's camera always sees 45°, so it stands where that takes in as much as this one does.
    let camera = &screen.camera;
    let distance = camera.height_at(camera.focal_distance) / (2.0 * FRAC_PI_8.tan());
    let decimals = 2 - (distance.log10().floor() as i32).clamp(-6, 1);
    let point = |point: glam::Vec3| numbers(&point.to_array().map(|value| round(value, decimals) + 0.0));
    let (eye, target) = (point(camera.target() - camera.forward() * distance), point(camera.target()));
    let flat = if matches!(camera.lens, Lens::Orthographic { .. }) { " flat" } else { "" };
    lines.push(format!("camera: {eye} to {target}{flat}"));

    if screen.is_playing {
        lines.push("time: play".into());
    } else if document.time() != 0.0 {
        lines.push(format!("time: {}", number(round(document.time() as f32, 2))));
    }
    lines.extend(screen.tab.map(|tab| format!("tab: {tab}")));
    let mut marked = |tag: &str| {
        let path = document.bookmarks.iter().find(|mark| mark.tag == tag)?.path.clone();
        name_of(document, &path)
    };
    match screen.tab {
        Some("Steps") => lines.extend(marked("stepper").map(|node| format!("stepper: {node}"))),
        Some("Bounds") => {
            let [first, second] = collisions::PARTS.map(marked);
            lines.extend(first.zip(second).map(|(first, second)| format!("collide: {first} {second}")));
        }
        _ => {}
    }
    let counts = |key: &str| screen.tab.is_some() || key.starts_with("canvas.");
    let settings = SETTINGS.iter().filter(|known| counts(known.0));
    lines.extend(settings.filter_map(|(key, _)| Some(format!("{key}: {}", screen.settings.get(*key)?))));
    lines
}

/// The change that gives the step at `index` the view of `lines`. Its other keys stay, and so does an
/// exercise's start.
pub fn write_view(text: &str, index: usize, lines: &[String]) -> Option<(Range<usize>, String)> {
    let (pieces, end) = (pieces(text), line_end(text));
    let title = pieces.iter().enumerate().filter(|(_, piece)| piece.kind == "##").nth(index)?.0;
    let mut own = pieces[title + 1..].iter().take_while(|piece| piece.kind != "##");
    let Some(block) = own.find(|piece| matches!(&*piece.kind, "step" | "exercise")) else {
        let at = text[..pieces[title].span.end].trim_end().len();
        return Some((at..at, format!("{end}{end}```step{end}{}{end}```", lines.join(end))));
    };
    let is_of_view = |line: &&str| {
        let key = line.split(':').next().unwrap_or_default().trim();
        VIEW_KEYS.contains(&key) || SETTINGS.iter().any(|known| known.0 == key)
    };
    let kept = text[block.body.clone()].lines().filter(|line| !is_of_view(line));
    let new =
        lines.iter().map(String::as_str).filter(|line| block.kind == "step" || !line.starts_with("scene:"));
    let all: Vec<&str> =
        if block.kind == "step" { new.chain(kept).collect() } else { kept.chain(new).collect() };
    Some((block.body.clone(), all.join(end) + end))
}

/// The change that puts a new step after the one at `index`.
pub fn insert_step(text: &str, index: usize, step: &str) -> (Range<usize>, String) {
    let next = pieces(text).into_iter().filter(|piece| piece.kind == "##").nth(index + 1);
    let at = text[..next.map_or(text.len(), |next| next.span.start)].trim_end().len();
    (at..at, format!("\n\n{step}").replace('\n', line_end(text)))
}
