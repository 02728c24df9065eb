//! Reads fields: the name, the value in each type's own form, `~`, and a connection.

use std::ops::Range;

use super::array::{self, Before, Number};
use super::hints::{self, did_you_mean, quote};
use super::lexer::{Token, unquote};
use super::parser::{Open, Parser};
use super::slips::{self, Slip};
use super::{Connection, Entry, Note, Numbers, Severity, Value};
use crate::schema::{Element, Field, FieldType, Kind, Scalar};

const BOOLEANS: &[(&str, i32)] = &[("TRUE", 1), ("FALSE", 0)];
/// What may follow a `USE name` that stands in a field.
pub(super) const AFTER_USE: &[u8] = b",]~=";

impl Parser<'_> {
    /// Reads the field whose name has just been taken.
    #[inline]
    pub(super) fn field(&mut self, open: &mut Open, name: &str) {
        let start = self.lexer.pos - name.len();
        if open.kind.spec().vrml {
            return self.vrml_field(open, start, name);
        }
        match open.kind.field_named(name) {
            Some(spec) if spec.ty.element != Element::Typed => self.entry(open, start, spec.field, spec.ty),
            _ => self.unlisted_field(open, start, name),
        }
    }

    /// Calls `item` for each item of a list whose `[` has just been taken.
    pub(super) fn list(
        &mut self,
        open: &mut Open,
        mut item: impl FnMut(&mut Self, &mut Open) -> Result<(), Note>,
    ) {
        let bracket = self.lexer.pos - 1;
        loop {
            let end = self.lexer.pos;
            match self.lexer.peek() {
                b',' => self.lexer.pos += 1,
                b']' => return self.lexer.pos += 1,
                byte if byte == b'}' || self.lexer.at_end() => {
                    self.lexer.pos = end;
                    return open.note(hints::unclosed_bracket(bracket));
                }
                _ => {
                    let start = self.lexer.pos;
                    if let Err(note) = item(self, open) {
                        open.note(note);
                        if self.lexer.pos == start {
                            self.lexer.token();
                        }
                    }
                }
            }
        }
    }

    /// Reads a value and what follows it.
    #[inline]
    pub(super) fn entry(&mut self, open: &mut Open, start: usize, field: Field, ty: FieldType) {
        let name_end = self.lexer.pos;
        let byte = self.lexer.peek();
        let (mut value_start, known) = (self.lexer.pos, open.notes.len());
        let value = match ty.element.scalar() {
            _ if matches!(byte, b'~' | b'=') => Ok(Value::None),
            Scalar::Float => self.numbers::<f32>(open, field, ty, |stacks| &mut stacks.floats),
            _ => self.other_value(open, field, ty),
        };
        let mut value = value.unwrap_or_else(|note| {
            open.note(note);
            self.skip_to_word();
            Value::None
        });
        if self.lexer.pos == value_start {
            self.lexer.pos = name_end;
        }
        let is_plain = || matches!(&value, Value::Floats(channels) if slips::is_plain_color(field, channels));
        if ty.element == Element::Color && (open.notes.len() > known || !is_plain()) {
            match self.spelled_color(open, known, name_end, &value) {
                Some(first) => (value_start, value) = (value_start.min(first), Value::None),
                None => self.judge_color(open, known, start..name_end, field, &value),
            }
        }
        let (start, end) = (open.offset(start), open.offset(self.lexer.pos));
        let value_start = open.offset(value_start).min(end);
        let mut entry = Entry { field, ignored: false, start, value_start, end, value };
        if !matches!({ self.lexer }.peek(), b'~' | b'=') {
            return self.stacks.entries.push(entry);
        }
        entry.ignored = self.lexer.eat(b'~');
        self.stacks.entries.push(entry);
        if self.lexer.eat(b'=') {
            let value_start = open.offset(self.lexer.pos - 1);
            let value = self
                .connection(open, self.lexer.pos)
                .map_or(Value::None, |link| Value::Connection(link.into()));
            let end = open.offset(self.lexer.pos);
            self.stacks.entries.push(Entry {
                field,
                ignored: self.lexer.eat(b'~'),
                start,
                value_start,
                end,
                value,
            });
        }
    }

    /// Reads a faulty or empty value again as `red` or `#ff0000`, and tells where the first such colour
    /// stands. The node had `known` notes before the value.
    #[cold]
    fn spelled_color(
        &mut self,
        open: &mut Open,
        known: usize,
        name_end: usize,
        value: &Value,
    ) -> Option<usize> {
        let is_faulty = open.notes[known..].iter().any(|note| note.severity == Severity::Error);
        let is_empty = matches!(value, Value::Floats(channels) if channels.is_empty());
        let (note, end) =
            (is_faulty || is_empty).then(|| slips::spelled_color(self.lexer.text, name_end))??;
        let first = note.span.start;
        open.notes.truncate(known);
        open.note(note);
        self.lexer.pos = end;
        Some(first)
    }

    /// Says what a colour is where one could not be read, and warns of one that is too bright.
    #[cold]
    fn judge_color(&self, open: &mut Open, known: usize, name: Range<usize>, field: Field, value: &Value) {
        let Value::Floats(channels) = value else {
            let unexplained = open.notes[known..].iter_mut().filter(|note| note.hint.is_none());
            return unexplained
                .for_each(|note| note.hint = Some("give red, green and blue, each from 0 to 1".into()));
        };
        // Decimal commas are the likelier cause, if they have got or will get a note.
        let mut ahead = self.lexer;
        ahead.eat(b',');
        let has_commas = open.notes[known..].iter().any(|note| Slip::Commas.is_told_in(note))
            || (ahead.lookahead().0 == Token::Number && slips::has_pairs(ahead.text, name.end));
        if !has_commas
            && !channels.is_empty()
            && !slips::is_plain_color(field, channels)
            && let Some(note) = slips::bright_color(ahead.text, name, field, channels)
        {
            open.note(note);
        }
    }

    /// Reads the `source . output` that starts after `pos`.
    pub(super) fn connection(&mut self, open: &mut Open, pos: usize) -> Option<Connection> {
        let text = self.lexer.text;
        self.lexer.pos = pos;
        self.lexer.peek();
        if !self.lexer.at_node() {
            open.note(hints::expected(text, self.lexer.lookahead().1, "an engine or a `USE` after `=`"));
            return None;
        }
        let source = self.child(open, b".");
        if self.lexer.eat(b'.') {
            self.lexer.peek();
            if self.lexer.at_word() {
                return Some(Connection { source, output: self.lexer.word().into() });
            }
        }
        let note = hints::expected(text, self.lexer.lookahead().1, "`.` and the name of an output");
        open.note(note.hint("a connection reads `= ElapsedTime { } . timeOut`"));
        None
    }

    fn other_value(&mut self, open: &mut Open, field: Field, ty: FieldType) -> Result<Value, Note> {
        match ty.element {
            Element::Trigger | Element::Typed => Ok(Value::None),
            Element::Image | Element::Image3 => self.image(open, ty.element.arity()),
            Element::Bool | Element::Enum | Element::BitMask => {
                let listed = open.kind.field(field).map(|spec| spec.choices);
                match if ty.element == Element::Bool { Some(BOOLEANS) } else { listed }
                    .filter(|list| !list.is_empty())
                {
                    Some(choices) => {
                        Ok(Value::Ints(self.items(open, ty, |parser, _| parser.choice(ty, choices))?.into()))
                    }
                    None => Ok(Value::Texts(
                        self.items(open, ty, |parser, _| Ok(parser.words()?.join(" | ").into()))?.into(),
                    )),
                }
            }
            Element::String | Element::Name => {
                Ok(Value::Texts(self.items(open, ty, |parser, _| parser.string())?.into()))
            }
            Element::Node | Element::Path | Element::Engine => {
                let nodes = self.items(open, ty, |parser, open| {
                    if parser.lexer.at_node() {
                        return Ok(Some(parser.child(open, AFTER_USE)));
                    }
                    let (_, span) = parser.lexer.lookahead();
                    if &parser.lexer.text[span.clone()] != "NULL" {
                        return Err(hints::expected(parser.lexer.text, span, "a node"));
                    }
                    parser.lexer.pos = span.end;
                    Ok(None)
                })?;
                Ok(Value::Nodes(nodes.into_iter().flatten().collect()))
            }
            _ => self.numbers::<i32>(open, field, ty, |stacks| &mut stacks.ints),
        }
    }

    /// One item, or a bracketed list of them.
    fn items<T>(
        &mut self,
        open: &mut Open,
        ty: FieldType,
        item: impl Fn(&mut Self, &mut Open) -> Result<T, Note>,
    ) -> Result<Vec<T>, Note> {
        if !ty.many || !self.lexer.eat(b'[') {
            return Ok(vec![item(self, open)?]);
        }
        let mut items = Vec::new();
        self.list(open, |parser, open| item(parser, open).map(|value| items.push(value)));
        Ok(items)
    }

    #[inline]
    pub(super) fn numbers<T: Number>(
        &mut self,
        open: &mut Open,
        field: Field,
        ty: FieldType,
        buffer: impl Fn(&mut super::parser::Stacks) -> &mut Vec<T>,
    ) -> Result<Value, Note> {
        let (arity, start) = (ty.element.arity(), self.lexer.pos);
        if self.lexer.byte(0) != b'[' {
            let (mut values, mut tight_commas) = ([T::default(); 16], 0);
            for (index, value) in values[..arity].iter_mut().enumerate() {
                let end = self.lexer.pos;
                if self.lexer.peek() == b',' && index > 0 {
                    self.lexer.pos += 1;
                    tight_commas += usize::from(self.lexer.byte(0) > b' ');
                    self.lexer.peek();
                }
                match array::number(&mut self.lexer) {
                    Some(number) => *value = number,
                    None => open.note(self.missing_number::<T>(end, index, arity)?),
                }
            }
            // Programs that write `1,2,3` put a comma into every gap, and cost no second look.
            if tight_commas > 0 && tight_commas < arity.max(3) - 1 && ty.element.scalar() == Scalar::Float {
                slips::in_vector(self.lexer.text, start, arity).into_iter().for_each(|note| open.note(note));
            }
            return Ok(T::wrap(values[..arity].into()));
        }

        let before = self.reuse.as_mut().and_then(|reuse| {
            let (value, start) = reuse.value(start)?;
            let Numbers::Shared(array) = T::unwrap(value)? else { return None };
            Some(Before { array, start, change: reuse.change })
        });
        let mut notes = Vec::new();
        let numbers =
            array::list(&mut self.lexer, buffer(&mut self.stacks), before, self.stops_at, &mut notes);
        let (text, end, count) = (self.lexer.text, self.lexer.pos, numbers.len());
        if notes.is_empty() && (count % arity != 0 || (!ty.many && count != arity)) {
            let message = match ty.many {
                true => format!("this list has {count} numbers, which is not a multiple of {arity}"),
                false => format!("this field takes {arity} numbers, not a list of {count}"),
            };
            notes.push(Note::error(end - 1..end, message));
        }
        if ty.element.scalar() == Scalar::Float {
            let arity = (open.kind != Kind::Instance).then_some(arity);
            let commas = slips::in_list(text, start..end, field, arity, count);
            // They are the cause of a wrong count, which then needs no note of its own.
            notes.retain(|note| {
                commas.as_ref().is_none_or(|commas| commas.severity < note.severity) || note.span.end < end
            });
            notes.extend(commas);
        }
        notes.into_iter().for_each(|note| open.note(note));
        Ok(if ty.many || count >= arity { T::wrap(numbers) } else { Value::None })
    }

    /// A warning for a number that is not finite, and an error for anything else.
    #[cold]
    fn missing_number<T: Number>(&mut self, end: usize, index: usize, arity: usize) -> Result<Note, Note> {
        if let Some(note) = array::take_non_finite(&mut self.lexer) {
            return Ok(note);
        }
        let what =
            if arity == 1 { format!("a {}", T::NOUN) } else { format!("number {} of {arity}", index + 1) };
        let note = hints::expected(self.lexer.text, self.lexer.lookahead().1, &what);
        self.lexer.pos = end;
        Err(note)
    }

    /// The size, the number of components, and one number for each pixel.
    fn image(&mut self, open: &mut Open, header: usize) -> Result<Value, Note> {
        let (start, mut values) = (self.lexer.pos, Vec::<i32>::new());
        let mut count = header;
        while values.len() < count {
            let mut ahead = self.lexer;
            ahead.peek();
            let Some(value) = array::number(&mut ahead) else {
                let what = match values.len().checked_sub(header) {
                    Some(read) => format!("pixel {} of {}", read + 1, count - header),
                    None => "the image's size and number of components".into(),
                };
                return Err(hints::expected(ahead.text, ahead.lookahead().1, &what));
            };
            self.lexer = ahead;
            values.push(value);
            if values.len() == header {
                let pixels = values[..header - 1]
                    .iter()
                    .fold(1usize, |product, &side| product.saturating_mul(side.max(0) as usize));
                count = pixels.saturating_add(header);
                if let Some(fault) = hints::unusable_image(&values).filter(|_| pixels > 0) {
                    open.note(Note::warning(start..self.lexer.pos, fault));
                }
            }
        }
        Ok(Value::Ints(values.into()))
    }

    /// A word, or several as `(A | B)`.
    fn words(&mut self) -> Result<Vec<String>, Note> {
        let text = self.lexer.text;
        let grouped = self.lexer.eat(b'(');
        let mut words = Vec::new();
        while !(grouped && self.lexer.eat(b')')) {
            let mut ahead = self.lexer;
            ahead.peek();
            let (token, span) = ahead.lookahead();
            if !matches!(token, Token::Word | Token::Number) || ahead.at_node() {
                return Err(hints::expected(text, span, if grouped { "a word or `)`" } else { "a word" }));
            }
            self.lexer.pos = span.end;
            words.push(text[span].into());
            if !self.lexer.eat(b'|') && !grouped {
                break;
            }
        }
        Ok(words)
    }

    fn choice(&mut self, ty: FieldType, choices: &[(&str, i32)]) -> Result<i32, Note> {
        let start = self.lexer.pos;
        let names = || choices.iter().map(|choice| choice.0);
        let listing = || format!("the choices are {}", names().collect::<Vec<_>>().join(", "));
        let mut mask = 0;
        for word in self.words().map_err(|note| note.hint(listing()))? {
            let numbered = word
                .parse()
                .ok()
                .filter(|value| ty.element == Element::BitMask || choices.iter().any(|c| c.1 == *value));
            mask |= super::old::choice(choices, &word).or(numbered).ok_or_else(|| {
                let note = Note::error(
                    start..self.lexer.pos,
                    format!("{} is not a value of this field", quote(&word)),
                );
                note.hint(did_you_mean(&word, names()).unwrap_or_else(listing))
            })?;
        }
        Ok(mask)
    }

    /// A quoted string, or a bare one that has no spaces.
    fn string(&mut self) -> Result<Box<str>, Note> {
        let text = self.lexer.text;
        let (token, span) = self.lexer.lookahead();
        match token {
            Token::Text(true) => {
                if let Some(end) = slips::curly_end(text, span.clone()) {
                    self.lexer.pos = end.end;
                    return Err(hints::expected(text, end, "`\"`"));
                }
                self.lexer.pos = span.end;
                Ok(unquote(&text[span]))
            }
            Token::Text(false) => {
                // The closing brace is likely on the same line, and must not go with the string.
                self.lexer.pos = span.start + text[span.clone()].find('}').unwrap_or(span.len());
                Err(Note::error(span.start..self.lexer.pos, "this string is never closed")
                    .hint("end it with `\"`"))
            }
            _ if slips::CLOSERS.iter().any(|marks| text[span.clone()].starts_with(*marks)) => {
                Err(hints::expected(text, span, "a string"))
            }
            _ => match self.lexer.name(b",]") {
                "" => Err(hints::expected(text, span, "a string")),
                bare => Ok(bare.into()),
            },
        }
    }
}
