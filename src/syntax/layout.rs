//! Lines, indents and lists: the one style that both the writer and the formatter follow.

use crate::schema::{Element, Field, FieldType};

/// Lines are kept to this many bytes where there is a choice.
const WIDTH: usize = 88;
const INDENT: &str = "  ";
/// Deeper levels are not indented further, which keeps the text's size linear.
const MAX_INDENT: usize = 48;

/// What stands between the last word and the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    Nothing,
    Space,
    /// Two spaces, between fields that share a line.
    Wide,
    Line,
    Blank,
}

pub(super) struct Layout {
    text: String,
    line_end: &'static str,
    state: State,
}

/// All that must be put back when something does not fit on one line.
#[derive(Clone, Copy)]
pub(super) struct State {
    len: usize,
    line_start: usize,
    depth: usize,
    gap: Gap,
    /// Whether the last word opened a block, after which no blank line is kept.
    opened: bool,
    /// Whether the last word was a comment.
    commented: bool,
    flat: bool,
    spoilt: bool,
}

/// How the words of a list are grouped.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    count: usize,
    done: usize,
    /// A comma follows each run of this many words.
    arity: usize,
    /// A line holds this many words, or with 0 as many as fit.
    per_line: usize,
    /// Whether a line ends after each -1.
    faces: bool,
}

impl Rows {
    pub fn new(field: Field, ty: FieldType, count: usize) -> Self {
        let (arity, per_line) = match ty.element {
            Element::Image | Element::Image3 => (usize::MAX, 0),
            Element::Matrix => (16, 4),
            Element::String | Element::Name => (1, 1),
            element if element.arity() == 1 => (1, 0),
            element => (element.arity(), element.arity()),
        };
        let faces = [
            Field::coordIndex,
            Field::materialIndex,
            Field::normalIndex,
            Field::textureCoordIndex,
            Field::colorIndex,
            Field::texCoordIndex,
        ]
        .contains(&field);
        Self { count, done: 0, arity, per_line, faces }
    }
}

impl Layout {
    pub fn new(line_end: &'static str) -> Self {
        let state = State {
            len: 0,
            line_start: 0,
            depth: 0,
            gap: Gap::Nothing,
            opened: true,
            commented: false,
            flat: false,
            spoilt: false,
        };
        Self { text: String::new(), line_end, state }
    }

    pub fn finish(mut self) -> String {
        if !self.text.is_empty() {
            self.text.push_str(self.line_end);
        }
        self.text
    }

    fn column(&self) -> usize {
        self.text.len() - self.state.line_start
    }

    pub fn word(&mut self, word: &str) {
        match self.state.gap {
            _ if self.text.is_empty() => {}
            Gap::Nothing => {}
            Gap::Space => self.text.push(' '),
            Gap::Wide => self.text.push_str("  "),
            gap => {
                self.text.push_str(self.line_end);
                if gap == Gap::Blank {
                    self.text.push_str(self.line_end);
                }
                self.state.line_start = self.text.len();
                (0..self.state.depth.min(MAX_INDENT)).for_each(|_| self.text.push_str(INDENT));
            }
        }
        self.text.push_str(word);
        (self.state.gap, self.state.opened, self.state.commented) = (Gap::Space, false, false);
        if self.state.flat && (self.column() > WIDTH || word.contains(['\n', '\r'])) {
            self.state.spoilt = true;
        }
    }

    /// Joins the next word to the last.
    pub fn join(&mut self) {
        if self.state.gap == Gap::Space {
            self.state.gap = Gap::Nothing;
        }
    }

    pub fn comma(&mut self) {
        self.join();
        self.word(",");
    }

    pub fn line(&mut self) {
        if !self.state.flat {
            self.state.gap = self.state.gap.max(Gap::Line);
        }
    }

    /// Sets the next field apart from the last.
    pub fn field(&mut self) {
        if !self.state.opened {
            self.state.gap = self.state.gap.max(Gap::Wide);
        }
        self.line();
    }

    pub fn blank_line(&mut self) {
        if !self.state.flat && !self.state.opened {
            self.state.gap = Gap::Blank;
        }
    }

    /// A `trailing` comment stays on the line of the last word.
    pub fn comment(&mut self, comment: &str, trailing: bool) {
        self.state.spoilt |= self.state.flat;
        let before = self.state;
        let trailing = trailing && !before.commented;
        self.state.gap = if trailing { Gap::Space } else { before.gap.max(Gap::Line) };
        self.word(comment);
        (self.state.gap, self.state.opened) = (Gap::Line, trailing && before.opened);
        self.state.commented = true;
    }

    /// Starts an indented block after `mark`, or with no mark if it is empty.
    pub fn open(&mut self, mark: &str) {
        if !mark.is_empty() {
            self.word(mark);
        }
        self.state.depth += 1;
        self.state.opened = true;
        self.line();
    }

    pub fn close(&mut self, mark: &str) {
        self.state.depth = self.state.depth.saturating_sub(1);
        if !mark.is_empty() {
            self.state.gap = self.state.gap.min(Gap::Line);
            self.line();
            self.word(mark);
        }
    }

    /// The next word of a list.
    pub fn item(&mut self, rows: &mut Rows, word: &str) {
        if rows.per_line == 0 && self.column() + word.len() + 2 > WIDTH {
            self.line();
        }
        self.word(word);
        rows.done += 1;
        if rows.done < rows.count {
            if rows.done.is_multiple_of(rows.arity) {
                self.comma();
            }
            if rows.done.is_multiple_of(rows.per_line) || (rows.faces && word == "-1") {
                self.line();
            }
        }
    }

    /// Whether the attempt at one line has failed, so that the rest of it need not be written.
    pub fn spoilt(&self) -> bool {
        self.state.spoilt
    }

    /// Starts an attempt to put what follows on one line, unless one is under way.
    pub fn try_flat(&mut self) -> Option<State> {
        let before = State { len: self.text.len(), ..self.state };
        self.state.flat = true;
        (!before.flat).then_some(before)
    }

    /// Ends an attempt, and takes its words back unless they fitted.
    pub fn fitted(&mut self, before: State) -> bool {
        let fitted = !self.state.spoilt;
        self.state.flat = false;
        if !fitted {
            self.text.truncate(before.len);
            self.state = before;
        }
        fitted
    }
}

/// Whether a node is simple enough to stand on one line if it is short.
pub(super) fn may_be_flat(node: &super::Node) -> bool {
    node.children.is_empty() && node.height <= 2
}
