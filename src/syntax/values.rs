//! Reads fields: the name, the value in each type's own form, `~`, and a connection.

use super::array::{self, Before, Number};
use super::hints::{self, did_you_mean, quote};
use super::lexer::{Token, unquote};
use super::parser::{Open, Parser};
use super::slips::{self, Slip};
use super::{Connection, Entry, Note, Numbers, Value};
use crate::schema::{Element, Field, FieldType, Kind, Role, Scalar};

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

    #[cold]
    pub(super) fn unlisted_field(&mut self, open: &mut Open, start: usize, name: &str) {
        if self.statement(open, start, name) {
            return;
        }
        let listed = open.declarations.iter().filter(|_| open.kind != Kind::PROTO);
        let declared = { listed }.find(|declared| *declared.name == *name && !declared.output);
        if let Some(declared) = declared {
            return self.entry(open, start, declared.field, declared.ty);
        }
        if matches!(name, "fields" | "inputs" | "outputs") && self.lexer.eat(b'[') {
            return self.declarations(open, name == "outputs");
        }
        if open.kind == Kind::GlobalField || open.kind.field_named(name).is_some() {
            let ty = self.own_type(open);
            let field =
                open.kind.field_named(name).map_or_else(|| open.declare(name, ty, false), |spec| spec.field);
            return self.entry(open, start, field, ty);
        }
        let mut ahead = self.lexer;
        ahead.peek();
        let holds_node = ahead.at_node() || ahead.word() == "NULL";
        let is_open = open.kind.spec().open && (open.kind != Kind::Unknown || name == "alternateRep");
        if is_open && holds_node {
            let ty = FieldType::single(Element::Node);
            let field = open.declare(name, ty, false);
            return self.entry(open, start, field, ty);
        }
        let span = start..self.lexer.pos;
        let is_miscased = open.kind.spec().fields.iter().any(|spec| spec.name.eq_ignore_ascii_case(name));
        let kind = if self.is_vrml97() { Kind::vrml_named(name) } else { Kind::named(name) };
        if let Some(kind) = kind.filter(|_| !is_miscased) {
            let note = Note::error(span, format!("`{name}` needs braces"));
            open.note(note.hint(format!("write `{} {{ }}`", self.name_of(kind))));
        } else if matches!(open.kind, Kind::Root | Kind::PROTO) {
            let note = hints::expected(self.lexer.text, span, "a node");
            let guess = || did_you_mean(name, self.first_words());
            open.note(note.maybe_hint(open.has_room().then(guess).flatten()));
        } else if open.kind != Kind::Unknown || open.described {
            let specs = open.kind.spec().fields.iter().filter(|spec| spec.role == Role::Plain);
            let names: Vec<&str> =
                specs.map(|spec| spec.name).chain(open.declarations.iter().map(|d| &*d.name)).collect();
            let listing = || hints::field_listing(&names);
            let guess = || {
                let keyword = hints::miscased_keyword(name, self.is_vrml97());
                // Of several colours that are equally near, the diffuse one is meant.
                let likeliest = open.kind.field(Field::diffuseColor).map(|spec| spec.name);
                let known = likeliest.into_iter().chain(names.iter().copied()).chain(["DEF", "USE"]);
                keyword.or_else(|| did_you_mean(name, known))
            };
            let hint = open.has_room().then(|| guess().or_else(listing)).flatten();
            let owner = if open.kind == Kind::Unknown { "this node" } else { self.name_of(open.kind) };
            open.note(Note::warning(span, format!("{owner} has no field {}", quote(name))).maybe_hint(hint));
        }
        // The word after `def` or `use` is a name, and no fault of its own.
        let mut ahead = self.lexer;
        ahead.peek();
        let is_naming = name.eq_ignore_ascii_case("DEF") || name.eq_ignore_ascii_case("USE");
        if is_naming && open.kind != Kind::Unknown && ahead.at_word() && !ahead.at_node() {
            ahead.name(AFTER_USE);
            self.lexer = ahead;
        } else {
            self.skip_value(open);
        }
        self.weigh_errors(open);
    }

    /// The field type that the open node's `type` field names.
    fn own_type(&self, open: &Open) -> FieldType {
        let entry =
            self.stacks.entries[open.first_entry..].iter().rfind(|entry| entry.field == Field::r#type);
        let default = open.kind.field(Field::r#type).map_or(Value::None, |spec| spec.default.into());
        let named = match entry.map_or(&default, |entry| &entry.value) {
            Value::Texts(names) => names.first().and_then(|name| FieldType::named(name)),
            _ => None,
        };
        named.unwrap_or(FieldType::list(Element::Float))
    }

    /// Passes the value of an unknown field, judging by its shape alone.
    fn skip_value(&mut self, open: &mut Open) {
        let mut nesting = 0usize;
        let mut first = true;
        loop {
            let mut ahead = self.lexer;
            ahead.peek();
            let (token, span) = ahead.lookahead();
            let word = &self.lexer.text[span.clone()];
            match token {
                Token::End | Token::Mark(b'{' | b'}') | Token::Text(false) => return,
                Token::Word if ahead.at_node() => {
                    // In a group it is the next child, and elsewhere the field's value.
                    if nesting == 0
                        && (!first
                            || open.kind == Kind::Unknown
                            || open.kind.spec().category == crate::schema::Category::Grouping)
                    {
                        return;
                    }
                    self.lexer = ahead;
                    if self.child(open, AFTER_USE).node.flags.contains(super::Flags::HAS_ERROR) {
                        open.note(Note::error(span, "this node has an error in it"));
                    }
                    first = false;
                    continue;
                }
                Token::Word if nesting == 0 => {
                    let constant = word.bytes().all(|byte| !byte.is_ascii_lowercase());
                    if !first || !constant || open.kind.field_named(word).is_some() {
                        return;
                    }
                }
                Token::Mark(b'[' | b'(') => nesting += 1,
                Token::Mark(b']' | b')') => nesting = nesting.saturating_sub(1),
                Token::Mark(b'=') => _ = self.connection(open, span.end),
                _ => {}
            }
            self.lexer.pos = self.lexer.pos.max(span.end);
            first = false;
        }
    }

    /// Reads the rest of `fields [ SFFloat ratio, ... ]`.
    fn declarations(&mut self, open: &mut Open, output: bool) {
        open.described = true;
        self.list(open, |parser, open| {
            let text = parser.lexer.text;
            let (_, span) = parser.lexer.lookahead();
            let ty = FieldType::named(&text[span.clone()])
                .ok_or_else(|| hints::expected(text, span.clone(), "a field type"))?;
            parser.lexer.pos = span.end;
            parser.lexer.peek();
            match parser.lexer.word() {
                "" => return Err(hints::expected(text, parser.lexer.lookahead().1, "a field's name")),
                name if open.kind.field_named(name).is_none() => _ = open.declare(name, ty, output),
                _ => {}
            }
            Ok(())
        });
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
        let value_start = self.lexer.pos;
        let value = match ty.element.scalar() {
            _ if matches!(byte, b'~' | b'=') => Ok(Value::None),
            Scalar::Float => self.numbers::<f32>(open, field, ty, |stacks| &mut stacks.floats),
            _ => self.other_value(open, field, ty),
        };
        let value = value.unwrap_or_else(|note| {
            open.note(note);
            self.skip_to_word();
            Value::None
        });
        if self.lexer.pos == value_start {
            self.lexer.pos = name_end;
        }
        if let (Field::diffuseColor | Field::rgb, Value::Floats(channels)) = (field, &value)
            && channels.iter().any(|&channel| channel > 1.002)
            && !self.has_decimal_commas(open, value_start)
        {
            let note =
                Note::warning(start..name_end, "a colour runs from 0 to 1, and what is more wraps around");
            open.note(note.hint("divide values from 0 to 255 by 255"));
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

    /// Whether decimal commas have got, or will get, a note for the value that has just been read.
    #[cold]
    fn has_decimal_commas(&self, open: &Open, start: usize) -> bool {
        let is_told =
            |note: &Note| note.span.start >= start && note.hint.as_deref() == Some(Slip::Commas.hint());
        let mut ahead = self.lexer;
        ahead.eat(b',');
        open.notes.iter().any(is_told)
            || (ahead.lookahead().0 == Token::Number && slips::has_pairs(ahead.text, start))
    }

    /// Reads the `source . output` that starts after `pos`.
    fn connection(&mut self, open: &mut Open, pos: usize) -> Option<Connection> {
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
            let mut values = [T::default(); 16];
            for (index, value) in values[..arity].iter_mut().enumerate() {
                let end = self.lexer.pos;
                if self.lexer.peek() == b',' && index > 0 {
                    self.lexer.pos += 1;
                    self.lexer.peek();
                }
                match array::number(&mut self.lexer) {
                    Some(number) => *value = number,
                    None => open.note(self.missing_number::<T>(end, index, arity)?),
                }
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
