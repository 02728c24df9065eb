//! Words that are no field of their node's type: fields that the node declares, and mistakes.

use super::hints::{self, did_you_mean, quote};
use super::lexer::Token;
use super::parser::{Open, Parser};
use super::values::AFTER_USE;
use super::{Note, Value};
use crate::schema::{Element, Field, FieldType, Kind, Role};

impl Parser<'_> {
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
}
