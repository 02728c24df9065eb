//! A tree as ASCII text.

use std::fmt::Write;

use super::fields::{self, Written};
use super::layout::{Layout, Rows, may_be_flat};
use super::{Node, Value};
use crate::schema::{Element, Field, FieldType, Kind};

/// The text of the nodes below `root`, after the comment lines of `header`.
pub fn write(header: &str, root: &Node) -> String {
    let mut writer = Writer { layout: Layout::new("\n"), word: String::new() };
    header.lines().for_each(|line| writer.layout.comment(line, false));
    writer.layout.blank_line();
    writer.children(root);
    writer.layout.finish()
}

struct Writer {
    layout: Layout,
    /// Scratch space.
    word: String,
}

impl Writer {
    fn flat_if_short(&mut self, write: impl Fn(&mut Self)) {
        if let Some(before) = self.layout.try_flat() {
            write(self);
            if self.layout.fitted(before) {
                return;
            }
        }
        write(self);
    }

    fn children(&mut self, node: &Node) {
        let list = node.kind.child_field().filter(|_| !node.children.is_empty());
        if let Some(field) = list {
            self.layout.field();
            self.layout.word(node.field_name(field));
            self.layout.open("[");
        }
        for (index, (_, child)) in node.members().filter(|_| !node.is_link()).enumerate() {
            if list.is_some() && index > 0 {
                self.layout.comma();
            }
            self.layout.line();
            self.node(&child.node);
        }
        if list.is_some() {
            self.layout.close("]");
        }
    }

    fn node(&mut self, node: &Node) {
        if node.kind == Kind::Use {
            self.layout.word("USE");
            self.layout.word(node.name.as_deref().unwrap_or_default());
        } else if may_be_flat(node) {
            self.flat_if_short(|this| this.block(node));
        } else {
            self.block(node);
        }
    }

    fn block(&mut self, node: &Node) {
        if let Some(name) = &node.name {
            self.layout.word("DEF");
            self.layout.word(name);
        }
        self.layout.word(node.type_name());
        self.layout.open("{");
        if node.kind == Kind::Path {
            self.path(node);
        } else {
            self.fields(node);
        }
        self.children(node);
        self.layout.close("}");
    }

    fn path(&mut self, node: &Node) {
        match node.nodes(Field::head) {
            [head, ..] => self.node(&head.node),
            [] => self.layout.word("NULL"),
        }
        self.layout.line();
        let indices = node.ints(Field::index);
        self.layout.word(&indices.len().to_string());
        indices.iter().for_each(|index| self.layout.word(&index.to_string()));
    }

    fn fields(&mut self, node: &Node) {
        let (written, engine) = (fields::written(node), fields::is_engine(node));
        let described = fields::descriptions(node, &written);
        if let Some(described) = &described {
            self.describe(if engine { "inputs" } else { "fields" }, described);
        }
        for field in &written {
            self.layout.field();
            self.layout.word(field.name);
            match field.value {
                Some(value) => self.value(node, field, value),
                None if field.ignored || field.connection.is_some() => {}
                None => self.value(node, field, &node.value(field.field)),
            }
            if field.ignored {
                self.layout.word("~");
            }
            if let Some(connection) = field.connection {
                self.layout.word("=");
                self.node(&connection.source.node);
                self.layout.word(".");
                self.layout.word(&connection.output);
            }
        }
        if engine && described.is_some() {
            let outputs: Vec<_> = fields::outputs(node).map(|output| (&*output.name, output.ty)).collect();
            self.describe("outputs", &outputs);
        }
    }

    fn describe(&mut self, keyword: &str, fields: &[(&str, FieldType)]) {
        self.layout.line();
        self.layout.word(keyword);
        self.flat_if_short(|this| {
            this.layout.open("[");
            let mut rows = Rows::new(Field::name, FieldType::list(Element::Name), fields.len());
            fields.iter().for_each(|(name, ty)| this.layout.item(&mut rows, &format!("{ty} {name}")));
            this.layout.close("]");
        });
    }

    fn value(&mut self, node: &Node, field: &Written, value: &Value) {
        let element = field.ty.element;
        match value {
            Value::Floats(values) => self.items(field, values, |word, _, &value| float(word, value)),
            Value::Ints(values) => self.items(field, values, |word, index, &value| {
                let _ = match element {
                    Element::Bool => word.write_str(if value == 0 { "FALSE" } else { "TRUE" }),
                    Element::Enum | Element::BitMask => {
                        word.write_str(&mask(&fields::choice_words(node, field, value).join(" | ")))
                    }
                    Element::Image | Element::Image3 if index >= element.arity() => {
                        let digits = 2 * values[element.arity() - 1].clamp(1, 4) as usize;
                        write!(word, "0x{value:0digits$x}")
                    }
                    Element::UInt32 => write!(word, "{value:#010x}"),
                    Element::UShort => write!(word, "{value:#x}"),
                    _ => write!(word, "{value}"),
                };
            }),
            Value::Texts(texts) => self.items(field, texts, |word, _, text| match element {
                Element::Enum | Element::BitMask => word.push_str(&mask(text)),
                _ => push_quoted(word, text),
            }),
            Value::Nodes(nodes) if field.ty.many => {
                self.layout.open("[");
                for (index, child) in nodes.iter().enumerate() {
                    if index > 0 {
                        self.layout.comma();
                        self.layout.line();
                    }
                    self.node(&child.node);
                }
                self.layout.close("]");
            }
            Value::Nodes(nodes) => match nodes.first() {
                Some(child) => self.node(&child.node),
                None => self.layout.word("NULL"),
            },
            Value::None | Value::Connection(_) => {}
        }
    }

    fn items<T>(&mut self, field: &Written, values: &[T], spell: impl Fn(&mut String, usize, &T)) {
        let element = field.ty.element;
        let bracketed = field.ty.many && values.len() != element.arity();
        let block = bracketed || matches!(element, Element::Matrix | Element::Image | Element::Image3);
        self.flat_if_short(|this| {
            let mut rows = Rows::new(field.field, field.ty, values.len());
            if block {
                this.layout.open(if bracketed { "[" } else { "" });
            }
            for (index, value) in values.iter().enumerate() {
                if this.layout.spoilt() {
                    return;
                }
                this.word.clear();
                spell(&mut this.word, index, value);
                this.layout.item(&mut rows, &this.word);
            }
            if block {
                this.layout.close(if bracketed { "]" } else { "" });
            }
        });
    }
}

/// Words that are joined by `|` need brackets, and so does the lack of any.
fn mask(words: &str) -> String {
    if words.is_empty() || words.contains('|') { format!("({words})") } else { words.into() }
}

/// A backslash is doubled only where it would read as an escape, since Coin3D keeps both of a pair.
pub(crate) fn push_quoted(word: &mut String, text: &str) {
    word.push('"');
    for (at, c) in text.char_indices() {
        if c == '"' || (c == '\\' && matches!(text.as_bytes().get(at + 1), None | Some(b'"' | b'\\'))) {
            word.push('\\');
        }
        word.push(c);
    }
    word.push('"');
}

/// The shortest digits that read back as the same number.
fn float(word: &mut String, value: f32) {
    let _ = if value == 0.0 || (1e-5..1e9).contains(&value.abs()) {
        write!(word, "{value}")
    } else {
        write!(word, "{value:e}")
    };
}
