//! Words in the wrong letter case, which slides' automatic capitals and habits from other languages give.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Mend;
use crate::schema::{Element, FieldSpec, FieldType, Kind, Scalar};
use crate::syntax::lexer::{Lexer, Token};
use crate::syntax::{Dialect, header};

/// Inventor has the first few, and VRML97 all.
const KEYWORDS: [&str; 14] = [
    "DEF",
    "USE",
    "NULL",
    "TRUE",
    "FALSE",
    "ROUTE",
    "TO",
    "IS",
    "PROTO",
    "EXTERNPROTO",
    "field",
    "exposedField",
    "eventIn",
    "eventOut",
];

/// The keyword or the field type that a word is in another letter case.
pub fn keyword(word: &str, vrml: bool) -> Option<String> {
    let keyword = among(word, KEYWORDS[..if vrml { 14 } else { 7 }].iter().copied());
    let may_be_type = matches!(word.as_bytes(), [b'S' | b's' | b'M' | b'm', b'F' | b'f', ..]);
    let mut types = FieldType::all().take_while(|_| may_be_type).map(|ty| ty.to_string());
    keyword.or_else(|| types.find(|known| known.eq_ignore_ascii_case(word)))
}

/// Words that the file itself brings in, with the latest spelling of each.
#[derive(Default)]
struct Own {
    all: FxHashSet<String>,
    by_lowercase: FxHashMap<String, String>,
}

impl Own {
    fn add(&mut self, word: &str) {
        self.all.insert(word.into());
        self.by_lowercase.insert(word.to_ascii_lowercase(), word.into());
    }

    fn spelling(&self, word: &str) -> Option<String> {
        self.all.get(word).or_else(|| self.by_lowercase.get(&word.to_ascii_lowercase())).cloned()
    }
}

fn among<'a>(word: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    let exact = known.clone().find(|known| *known == word);
    exact.or_else(|| { known }.find(|known| known.eq_ignore_ascii_case(word))).map(Into::into)
}

/// A field or an event of a type, which a ROUTE may write with `set_` or `_changed`.
fn event(kind: Kind, word: &str) -> Option<String> {
    let fields = || kind.spec().fields.iter().map(|spec| spec.name);
    let forms = |name: &str| [format!("set_{name}"), format!("{name}_changed")];
    among(word, fields()).or_else(|| fields().flat_map(forms).find(|form| form.eq_ignore_ascii_case(word)))
}

pub(super) fn mends(text: &str) -> Vec<Mend> {
    let vrml = header::find(text).is_some_and(|(dialect, _)| dialect == Dialect::Vrml97);
    let kind_of = |name: &str| vrml.then(|| Kind::vrml_named(name)).flatten().or_else(|| Kind::named(name));
    let (mut lexer, mut mends) = (Lexer::at(text, 0), Vec::new());
    let [mut names, mut protos, mut declared]: [Own; 3] = Default::default();
    let mut named: FxHashMap<String, Kind> = FxHashMap::default();
    // The open nodes, the field whose value this is, the word before, and the node before a `.`.
    let (mut open, mut field, mut last, mut source) =
        (Vec::new(), None::<&FieldSpec>, String::new(), Kind::Unknown);
    let (mut naming, mut after_dot) = (None, false);
    loop {
        lexer.peek();
        let start = lexer.pos;
        let stops: &[u8] = if last == "DEF" { b"" } else { b".,]~=" };
        let is_name = matches!(&*last, "DEF" | "USE" | "ROUTE" | "TO") && !lexer.name(stops).is_empty();
        let token = if is_name { Token::Word } else { lexer.token().0 };
        let (word, kind) = (&text[start..lexer.pos], open.last().copied().unwrap_or(Kind::Root));
        let is_type = { lexer }.peek() == b'{';
        let is_string = field.is_some_and(|spec| spec.ty.element.scalar() == Scalar::Text);
        let right = match token {
            Token::End => return mends,
            Token::Word if last == "DEF" => {
                names.add(word);
                naming = Some(word);
                None
            }
            Token::Word if is_name => {
                let name = names.spelling(word);
                source = name.as_ref().and_then(|name| named.get(name)).copied().unwrap_or(Kind::Unknown);
                name
            }
            Token::Word if last.ends_with("PROTO") => {
                protos.add(word);
                None
            }
            Token::Word if FieldType::named(&last).is_some() => {
                declared.add(word);
                None
            }
            Token::Word if after_dot => event(source, word).or_else(|| declared.spelling(word)),
            Token::Word if last == "IS" => declared.spelling(word),
            Token::Word if is_type && (kind_of(word).is_some() || protos.all.contains(word)) => None,
            Token::Word if is_type => protos.spelling(word).or_else(|| {
                let own = Kind::all().filter(|ty| vrml && ty.vrml).map(|ty| ty.kind.vrml_name());
                among(word, own.chain(Kind::all().map(|ty| ty.name)))
            }),
            Token::Word if is_string => None,
            Token::Word => {
                let choices = field.map_or(&[][..], |spec| spec.choices).iter().map(|choice| choice.0);
                // Right after an enum's name comes its value, even one that is spelled as a field is.
                let value = among(word, choices).filter(|_| kind.field_named(&last).is_some());
                let choices = field.map_or(&[][..], |spec| spec.choices).iter().map(|choice| choice.0);
                let known = kind.spec().fields.iter().map(|spec| spec.name).chain(choices);
                let is_own =
                    declared.all.contains(word) && keyword(word, vrml).is_none_or(|_| kind != Kind::Root);
                value
                    .or_else(|| among(word, known))
                    .or_else(|| is_own.then(|| word.into()))
                    .or_else(|| keyword(word, vrml))
                    .or_else(|| declared.spelling(word))
            }
            Token::Mark(b'{') => {
                open.push(kind_of(&last).unwrap_or(Kind::Unknown));
                named.extend(naming.take().map(String::from).zip(open.last().copied()));
                None
            }
            Token::Mark(b'}') => {
                source = open.pop().unwrap_or(Kind::Unknown);
                None
            }
            _ => None,
        };
        let right = right.unwrap_or_else(|| word.into());
        let in_strings = is_string
            && field.is_some_and(|spec| spec.ty.many)
            && (word == "[" || last == "[" || last == "," || word == ",");
        field = match token {
            _ if in_strings && word != "]" => field,
            _ if is_string || is_name || matches!(word, "{" | "}") => None,
            Token::Word => kind
                .field_named(&right)
                .or(field.filter(|spec| spec.ty.element == Element::BitMask || spec.ty.many)),
            _ => field,
        };
        mends.extend((right != word).then(|| (start..lexer.pos, right.clone())));
        // A name says nothing of the next word, whatever it is spelled like.
        (last, after_dot) = (if is_name { String::new() } else { right }, word == ".");
    }
}
