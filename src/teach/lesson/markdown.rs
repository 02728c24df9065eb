//! Markdown as a small tree that is safe to show: it has no HTML, and no link that runs script.

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// With its level, from 1 to 6. Within a step it is 3 or more.
    Heading(u8, Vec<Inline>),
    Paragraph(Vec<Inline>),
    /// `start` is the first number of a numbered list.
    List { start: Option<u64>, items: Vec<Vec<Block>> },
    /// `language` is the first word after the fence, and may be empty.
    Code { language: String, text: String },
    Quote(Vec<Block>),
    Table { align: Vec<Align>, head: Vec<Vec<Inline>>, rows: Vec<Vec<Vec<Inline>>> },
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
    Image { file: String, alt: String },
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
