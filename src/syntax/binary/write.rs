//! A tree as a binary file of version 2.1.

use super::{CONNECTED, DEFAULT, DESCRIBED, IGNORED, IS_ENGINE, IS_GROUP, is_double};
use crate::schema::{Category, Element, Field, FieldType, Kind, Scalar};
use crate::syntax::encoding::encode;
use crate::syntax::fields::{self, Written};
use crate::syntax::{Child, Node, Value};

/// The bytes of the nodes below `root`.
pub fn write(root: &Node) -> Vec<u8> {
    let mut output = Output(b"#Inventor V2.1 binary  \n".to_vec());
    root.children.iter().for_each(|child| output.node(&child.node));
    output.0
}

struct Output(Vec<u8>);

impl Output {
    fn word(&mut self, word: u32) {
        self.0.extend(word.to_be_bytes());
    }

    fn pad(&mut self) {
        self.0.resize(self.0.len().next_multiple_of(4), 0);
    }

    fn string(&mut self, text: &str) {
        let bytes = encode(text);
        self.word(bytes.len() as u32);
        self.0.extend(bytes);
        self.pad();
    }

    fn first_node(&mut self, nodes: &[Child]) {
        match nodes.first() {
            Some(child) => self.node(&child.node),
            None => self.string("NULL"),
        }
    }

    fn node(&mut self, node: &Node) {
        if let Some(name) = &node.name {
            self.string(if node.kind == Kind::Use { "USE" } else { "DEF" });
            self.string(name);
        }
        if node.kind == Kind::Use {
            return;
        }
        let children = if node.is_link() { &[][..] } else { &node.children };
        let is_group = node.kind.spec().category == Category::Grouping || !children.is_empty();
        let is_engine = fields::is_engine(node) && node.kind != Kind::GlobalField;
        self.string(node.type_name());
        self.word(if is_engine { IS_ENGINE } else { u32::from(is_group) * IS_GROUP });
        if node.kind == Kind::Path {
            self.first_node(node.nodes(Field::head));
            self.word(node.ints(Field::index).len() as u32);
            return node.ints(Field::index).iter().for_each(|&index| self.word(index as u32));
        }
        self.fields(node, is_engine);
        if is_group && !is_engine {
            self.word(children.len() as u32);
            children.iter().for_each(|child| self.node(&child.node));
        }
    }

    fn fields(&mut self, node: &Node, is_engine: bool) {
        let mut written = fields::written(node);
        let described = fields::descriptions(node, &written);
        let unset =
            |name, field, ty| Written { field, name, ty, value: None, ignored: false, connection: None };
        // One count serves the descriptions and the values, so each described field needs a value.
        for &(name, ty) in described.iter().flatten().skip(written.len()) {
            let field = node.field_named(name).filter(|_| ty.element != Element::Enum || ty.many);
            written.extend(field.map(|field| unset(name, field, ty)));
        }
        if fields::is_typed(node.kind) {
            // Coin3D takes the word after the type's name for the count of fields, and SGI's library
            // for flags. The count is never 0, so that the two forms can be told apart.
            written.remove(0);
            self.string("type");
            self.string(node.text(Field::r#type));
            let first = node.kind.spec().fields.get(1).filter(|_| written.is_empty() && is_engine);
            written.extend(first.map(|spec| unset(spec.name, spec.field, FieldType::list(Element::Float))));
        }
        if node.kind == Kind::GlobalField {
            self.word(1);
            let clock = unset("realTime", Field::realTime, FieldType::single(Element::Time));
            return self.field(node, written.first().unwrap_or(&clock));
        }
        self.word(written.len() as u32 | if described.is_some() { DESCRIBED } else { 0 });
        if described.is_some() {
            written.iter().for_each(|field| self.describe(field.name, field.ty));
        }
        written.iter().for_each(|field| self.field(node, field));
        if described.is_some() && is_engine {
            self.word(fields::outputs(node).count() as u32);
            fields::outputs(node).for_each(|output| self.describe(&output.name, output.ty));
        }
    }

    fn describe(&mut self, name: &str, ty: FieldType) {
        self.string(&ty.to_string());
        self.string(name);
    }

    fn field(&mut self, node: &Node, field: &Written) {
        self.string(field.name);
        self.value(node, field, field.value.unwrap_or(&node.value(field.field)));
        let flags = [
            (field.ignored, IGNORED),
            (field.connection.is_some(), CONNECTED),
            (field.value.is_none(), DEFAULT),
        ];
        self.word(flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum());
        if let Some(connection) = field.connection {
            self.node(&connection.source.node);
            self.string(&connection.output);
        }
    }

    fn value(&mut self, node: &Node, field: &Written, value: &Value) {
        let FieldType { element, many } = field.ty;
        let scalars = value.scalar_count();
        if many {
            self.word((scalars / element.arity()) as u32);
        }
        match value {
            Value::Nodes(nodes) if many => nodes.iter().for_each(|child| self.node(&child.node)),
            _ if element.scalar() == Scalar::Node && !many => self.first_node(value.nodes()),
            Value::Floats(values) if is_double(element) => {
                self.0.extend(values.iter().flat_map(|&value| f64::from(value).to_be_bytes()));
            }
            Value::Floats(values) => self.0.extend(values.iter().flat_map(|value| value.to_be_bytes())),
            Value::Ints(values) => match element {
                Element::Enum | Element::BitMask => {
                    values
                        .iter()
                        .for_each(|&value| self.choice(element, fields::choice_words(node, field, value)));
                }
                Element::Image | Element::Image3 => self.image(values, element.arity()),
                _ => self.0.extend(values.iter().flat_map(|value| value.to_be_bytes())),
            },
            Value::Texts(texts) if element.scalar() == Scalar::Text => {
                texts.iter().for_each(|text| self.string(text))
            }
            Value::Texts(texts) => {
                texts.iter().for_each(|text| self.choice(element, text.split_terminator(" | ").collect()));
            }
            _ if many || element.scalar() == Scalar::Nothing => {}
            // Zeros stand for no value of any type: a number, an empty string, an empty mask or image.
            _ => (0..element.arity() << usize::from(is_double(element))).for_each(|_| self.word(0)),
        }
    }

    fn choice(&mut self, element: Element, words: Vec<&str>) {
        if element == Element::BitMask {
            words.iter().chain(&[""]).for_each(|word| self.string(word));
        } else {
            self.string(words.first().unwrap_or(&""));
        }
    }

    fn image(&mut self, values: &[i32], header: usize) {
        let Some((head, pixels)) = values.split_at_checked(header) else { return };
        let size = head[header - 1].clamp(1, 4) as usize;
        head[..header - 1].iter().for_each(|&side| self.word(side.max(0) as u32));
        // Readers disagree on what follows pixels that end inside a word, so those are widened to RGBA.
        let whole = (pixels.len() * size).is_multiple_of(4);
        self.word(if pixels.is_empty() {
            head[header - 1] as u32
        } else if whole {
            size as u32
        } else {
            4
        });
        for pixel in pixels {
            match (size, pixel.to_be_bytes()) {
                (_, bytes) if whole => self.0.extend(&bytes[4 - size..]),
                (1, [.., grey]) => self.0.extend([grey, grey, grey, 0xff]),
                (2, [.., grey, alpha]) => self.0.extend([grey, grey, grey, alpha]),
                (_, [_, red, green, blue]) => self.0.extend([red, green, blue, 0xff]),
            }
        }
    }
}
