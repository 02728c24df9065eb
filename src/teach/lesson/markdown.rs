//! Markdown as a small tree that is safe to show: it has no HTML, and no link that runs script.

use std::collections::BTreeMap;
use std::iter::Peekable;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, OffsetIter, Options, Parser, Tag};

use super::Problem;
use crate::geometry::Image;
use crate::syntax::quote;

/// What is nested deeper is kept as plain text, so that no walk of the tree can run out of stack.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// With its level, from 1 to 6. Within a step it is 3 or more.
    Heading(u8, Vec<Inline>),
    Paragraph(Vec<Inline>),
    /// `start` is the first number of a numbered list.
    List {
        start: Option<u64>,
        items: Vec<Vec<Block>>,
    },
    /// `language` is the first word after the fence, and may be empty.
    Code {
        language: String,
        text: String,
    },
    Quote(Vec<Block>),
    Table {
        align: Vec<Align>,
        head: Vec<Vec<Inline>>,
        rows: Vec<Vec<Vec<Inline>>>,
    },
    Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Inline {
    Text(String),
    Code(String),
    Emphasis(Vec<Inline>),
    Strong(Vec<Inline>),
    Link(Link, Vec<Inline>),
    /// `file` is a key of [`Lesson::files`](super::Lesson::files), and holds a PNG, JPEG or GIF picture.
    Image {
        file: String,
        alt: String,
    },
    Break,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    /// Starts with `http://` or `https://`.
    Web(String),
    /// As [`locate`](super::locate) takes it.
    Node(String),
    /// The id of a step of this lesson.
    Step(String),
    /// The name of a built-in lesson, and perhaps the id of one of its steps.
    Lesson { name: String, step: Option<String> },
}

/// The words alone.
pub fn plain(inlines: &[Inline]) -> String {
    let words = |inline: &Inline| match inline {
        Inline::Text(text) | Inline::Code(text) | Inline::Image { alt: text, .. } => text.clone(),
        Inline::Emphasis(inner) | Inline::Strong(inner) | Inline::Link(_, inner) => plain(inner),
        Inline::Break => " ".into(),
    };
    inlines.iter().map(words).collect()
}

/// A block at the top level, with its first line, and all the words after its fence if it has one.
pub(super) struct Piece {
    pub line: usize,
    pub info: String,
    pub block: Block,
}

pub(super) struct Reader<'a> {
    events: Peekable<OffsetIter<'a>>,
    line_ends: Vec<usize>,
    first_line: usize,
    files: &'a BTreeMap<String, Vec<u8>>,
    pub problems: Vec<Problem>,
    /// Each link so far, with its line.
    pub links: Vec<(usize, Link)>,
    /// The pictures that are named and are not there.
    pub missing: Vec<String>,
}

impl Iterator for Reader<'_> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        let (event, span) = self.events.peek()?;
        let info = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => info.trim().into(),
            _ => String::new(),
        };
        let start = span.start;
        Some(Piece { line: self.line(start), info, block: self.block(0)? })
    }
}

fn is_inline(event: &Event) -> bool {
    match event {
        Event::Start(tag) => {
            matches!(tag, Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. })
        }
        Event::End(_) | Event::Rule => false,
        _ => true,
    }
}

impl<'a> Reader<'a> {
    /// `first_line` is the line of the lesson at which `text` starts.
    pub fn new(text: &'a str, first_line: usize, files: &'a BTreeMap<String, Vec<u8>>) -> Self {
        Self {
            events: Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter().peekable(),
            line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
            first_line,
            files,
            problems: Vec::new(),
            links: Vec::new(),
            missing: Vec::new(),
        }
    }

    fn line(&self, offset: usize) -> usize {
        self.first_line + self.line_ends.partition_point(|&end| end < offset)
    }

    /// Reads the next thing's parts with `part`, which gives `None` at its end, and then that end.
    fn all<T>(&mut self, mut part: impl FnMut(&mut Self) -> Option<T>) -> Vec<T> {
        let parts = std::iter::from_fn(|| part(self)).collect();
        self.events.next();
        parts
    }

    /// Takes the start of a list's item, a table's row or a cell.
    fn enter(&mut self) -> Option<()> {
        self.events.next_if(|(event, _)| matches!(event, Event::Start(_))).map(drop)
    }

    /// The words up to the end of the thing that has started.
    fn words(&mut self) -> String {
        let (mut words, mut open) = (String::new(), 1);
        while open > 0
            && let Some((event, _)) = self.events.next()
        {
            match event {
                Event::Start(_) => open += 1,
                Event::End(_) => open -= 1,
                Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    words += &text;
                }
                _ => words.push(' '),
            }
        }
        words
    }

    fn block(&mut self, depth: usize) -> Option<Block> {
        if is_inline(&self.events.peek()?.0) {
            // The items of a tight list hold their words with no paragraph around them.
            return Some(Block::Paragraph(joined(std::iter::from_fn(|| self.inline(depth)).collect())));
        }
        let (event, _) = self.events.next_if(|(event, _)| !matches!(event, Event::End(_)))?;
        let Event::Start(tag) = event else { return Some(Block::Rule) };
        let blocks = |reader: &mut Self| reader.all(|reader| reader.block(depth + 1));
        Some(match tag {
            Tag::Paragraph => Block::Paragraph(self.inlines(depth)),
            Tag::Heading { level, .. } => Block::Heading(level as u8, self.inlines(depth)),
            Tag::CodeBlock(kind) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind { &**info } else { "" };
                let language = info.split_whitespace().next().unwrap_or_default().into();
                Block::Code { language, text: self.words() }
            }
            Tag::BlockQuote(_) if depth < MAX_DEPTH => Block::Quote(blocks(self)),
            Tag::List(start) if depth < MAX_DEPTH => {
                Block::List { start, items: self.all(|reader| reader.enter().map(|()| blocks(reader))) }
            }
            Tag::Table(columns) => {
                let cell = |reader: &mut Self| reader.enter().map(|()| reader.inlines(depth));
                let mut rows = self.all(|reader| reader.enter().map(|()| reader.all(cell))).into_iter();
                let align = columns.iter().map(|column| match column {
                    Alignment::Center => Align::Center,
                    Alignment::Right => Align::Right,
                    Alignment::Left | Alignment::None => Align::Left,
                });
                Block::Table {
                    align: align.collect(),
                    head: rows.next().unwrap_or_default(),
                    rows: rows.collect(),
                }
            }
            _ => Block::Paragraph(vec![Inline::Text(self.words().trim_end().into())]),
        })
    }

    fn inlines(&mut self, depth: usize) -> Vec<Inline> {
        joined(self.all(|reader| reader.inline(depth + 1)))
    }

    fn inline(&mut self, depth: usize) -> Option<Inline> {
        let (event, span) = self.events.next_if(|(event, _)| is_inline(event))?;
        let line = self.line(span.start);
        Some(match event {
            Event::Code(code) => Inline::Code(code.to_string()),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => Inline::Text(text.to_string()),
            Event::HardBreak => Inline::Break,
            Event::Start(_) if depth > MAX_DEPTH => Inline::Text(self.words()),
            Event::Start(Tag::Strong) => Inline::Strong(self.inlines(depth)),
            Event::Start(Tag::Link { dest_url, .. }) => match Link::parse(&dest_url) {
                Some(link) => {
                    self.links.push((line, link.clone()));
                    Inline::Link(link, self.inlines(depth))
                }
                None => {
                    let kinds = "`https://`, `http://`, `node:`, `lesson:` or `#`";
                    let message = format!("the link {} must start with {kinds}", quote(&dest_url));
                    self.problems.push(Problem { line, message });
                    Inline::Text(self.words())
                }
            },
            Event::Start(Tag::Image { dest_url, .. }) => {
                let (file, alt) = (dest_url.trim_start_matches("./"), self.words());
                if self.files.get(file).is_some_and(|bytes| Image::is_image(bytes)) {
                    return Some(Inline::Image { file: file.into(), alt });
                }
                self.missing.extend((!self.files.contains_key(file)).then(|| file.into()));
                let message = format!("{} is not a picture among the lesson's files", quote(file));
                self.problems.push(Problem { line, message });
                Inline::Text(alt)
            }
            Event::Start(_) => Inline::Emphasis(self.inlines(depth)),
            _ => Inline::Text(" ".into()),
        })
    }
}

/// Makes one text of those that follow each other.
fn joined(mut inlines: Vec<Inline>) -> Vec<Inline> {
    inlines.dedup_by(|next, kept| match (next, kept) {
        (Inline::Text(next), Inline::Text(kept)) => {
            kept.push_str(next);
            true
        }
        _ => false,
    });
    inlines
}

impl Link {
    fn parse(address: &str) -> Option<Self> {
        if let Some(step) = address.strip_prefix('#') {
            return Some(Self::Step(step.into()));
        }
        let (scheme, rest) = address.split_once(':')?;
        match &*scheme.to_ascii_lowercase() {
            scheme @ ("http" | "https") if rest.starts_with("//") => {
                Some(Self::Web(format!("{scheme}:{rest}")))
            }
            "node" => Some(Self::Node(rest.into())),
            "lesson" => {
                let (name, step) =
                    rest.split_once('#').map_or((rest, None), |(name, step)| (name, Some(step)));
                // The page makes an address of the name.
                let is_plain =
                    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
                is_plain.then(|| Self::Lesson { name: name.into(), step: step.map(Into::into) })
            }
            _ => None,
        }
    }
}
