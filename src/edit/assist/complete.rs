//! What can be typed at the cursor: nodes, fields, values and names.

use std::ops::Range;

use super::spot::around;
use crate::document::Document;
use crate::edit::Source;
use crate::edit::fields::value_span;
use crate::edit::nodes::holds_children;
use crate::edit::structure::Names;
use crate::scene::Located;
use crate::schema::{Category, Element, Field, FieldSpec, Kind, NodeType, Role, Scalar};
use crate::syntax::{Child, Flags, Lexer, Token};

/// Further than this into one value, nothing is offered.
const REACH: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    /// `type`, `field`, `constant`, `name` or `keyword`, as in highlighting.
    pub class: &'static str,
    pub detail: String,
    pub help: &'static str,
    /// `${1:text}` marks a place to fill in, and a tab stands for a level of indentation.
    pub snippet: String,
}

impl Completion {
    fn word(label: &str, class: &'static str, detail: &str) -> Self {
        Self { label: label.into(), class, detail: detail.into(), help: "", snippet: label.into() }
    }
}

/// Ready-made structures.
const SNIPPETS: &[(&str, &str, &str)] = &[
    ("DEF", "name a node", "DEF ${1:name} ${2}"),
    ("USE", "a named node again", "USE ${1}"),
    (
        "part",
        "a placed, coloured shape",
        "DEF ${1:part} Separator {\n\tTransform { translation ${2:0} ${3:0} ${4:0} }\n\tMaterial { diffuseColor ${5:0.8} ${6:0.4} ${7:0.2} }\n\t${8:Cube} { }\n}",
    ),
    (
        "mesh",
        "coordinates and faces",
        "Separator {\n\tCoordinate3 { point [ ${1:0 0 0, 1 0 0, 1 1 0, 0 1 0} ] }\n\tIndexedFaceSet { coordIndex [ ${2:0, 1, 2, 3, -1} ] }\n}",
    ),
];

/// A field with its default, each number of which is a place to fill in.
fn field_snippet(spec: &FieldSpec, places: &mut usize) -> String {
    let mut place = |text: &str| {
        *places += 1;
        format!("${{{places}:{text}}}")
    };
    let value = match spec.ty.element.scalar() {
        Scalar::Text if spec.default_text == "[]" => format!("\"{}\"", place("")),
        Scalar::Text => format!("\"{}\"", place(spec.default_text.trim_matches('"'))),
        Scalar::Node if spec.ty.many => format!("[ {} ]", place("")),
        Scalar::Node | Scalar::Nothing => place(""),
        _ if spec.default_text == "[]" => format!("[ {} ]", place("")),
        _ if spec.ty.many && !matches!(spec.ty.element, Element::Color | Element::Float) => {
            format!("[ {} ]", place(spec.default_text))
        }
        _ if spec.choices.is_empty() => spec.default_text.split(' ').map(place).collect::<Vec<_>>().join(" "),
        _ => place(spec.default_text),
    };
    format!("{} {value}", spec.name)
}

fn plain_fields(kind: Kind) -> impl Iterator<Item = &'static FieldSpec> {
    kind.spec().fields.iter().filter(|spec| spec.role == Role::Plain)
}

fn node(ty: &NodeType) -> Completion {
    let name = ty.kind.vrml_name();
    const MAIN: &[Field] =
        &[Field::translation, Field::diffuseColor, Field::coordIndex, Field::string, Field::whichChild];
    let few = plain_fields(ty.kind).count() <= 2 && ty.category != Category::Shape;
    let mut places = 0;
    let fields = plain_fields(ty.kind)
        .filter(|spec| few && !spec.default_text.is_empty() || MAIN.contains(&spec.field));
    let fields: String = fields.map(|spec| field_snippet(spec, &mut places) + " ").collect();
    let last = format!("${{{}}}", places + 1);
    let snippet = match ty.category {
        Category::Grouping if ty.vrml => format!("{name} {{ {fields}{} [\n\t{last}\n] }}", ty.fields[0].name),
        Category::Grouping if fields.is_empty() => format!("{} {{\n\t{last}\n}}", name),
        Category::Grouping => format!("{} {{\n\t{}\n\t{last}\n}}", name, fields.trim_end()),
        _ if fields.is_empty() => format!("{} {{ {last} }}", name),
        _ => format!("{} {{ {fields}}}{last}", name),
    };
    let detail = format!("{:?}", ty.category).to_ascii_lowercase();
    Completion { help: ty.help, snippet, ..Completion::word(name, "type", &detail) }
}

/// The types of one dialect, and the first few snippets.
fn nodes(vrml: bool, engines: bool, keywords: usize) -> Vec<Completion> {
    let fits = |ty: &&NodeType| ty.vrml == vrml && (vrml || (ty.category == Category::Engine) == engines);
    let (types, keywords) =
        (Kind::all().filter(fits).map(node), if vrml { keywords.min(2) } else { keywords });
    let ready = |&(label, detail, snippet): &(&str, &str, &str)| Completion {
        snippet: snippet.into(),
        ..Completion::word(label, "keyword", detail)
    };
    types.chain(SNIPPETS.iter().take(keywords).map(ready)).collect()
}

/// The names that a `USE` here can reach, but for those of the nodes around it.
fn names(source: &Source, top: &Located, offset: usize, in_connection: bool) -> Vec<Completion> {
    let names = Names::of(source.text, &top.node);
    let mut seen = rustc_hash::FxHashSet::default();
    let earlier = names.marks[..names.index_from(offset)].iter().rev();
    let latest = earlier.filter(|mark| mark.kind != Kind::Use && seen.insert(mark.name.clone()));
    let usable = latest.filter(|mark| {
        in_connection || mark.span.end <= offset && mark.kind.spec().category != Category::Engine
    });
    usable.take(2000).map(|mark| Completion::word(&mark.name, "name", mark.kind.vrml_name())).collect()
}

fn values(spec: &FieldSpec, vrml: bool) -> Vec<Completion> {
    let word = |word: &str| {
        Completion::word(word, "constant", if word == spec.default_text { "default" } else { "" })
    };
    match spec.ty.element {
        Element::Bool => vec![word("TRUE"), word("FALSE")],
        Element::Node | Element::Path => nodes(vrml, false, 2),
        _ => spec.choices.iter().map(|choice| word(choice.0)).collect(),
    }
}

/// The tokens since the last field or child began, or `None` in a comment, a string or a long value.
fn lead_in(source: &Source, at: &Located, offset: usize) -> Option<Vec<Range<usize>>> {
    let entry = at.node.entries.iter().rfind(|entry| at.start + (entry.start as usize) < offset);
    let entry = entry.map(|entry| at.start + entry.start as usize..at.start + entry.end as usize);
    let entry =
        entry.map(|span| if span.len() > REACH && span.end <= offset { span.end } else { span.start });
    let children = &at.node.children;
    let child =
        children[..children.partition_point(|child| at.start + (child.start as usize) < offset)].last();
    let whole = |child: &Child| source.slice(0..at.start + child.span().end).ends_with('}');
    let child =
        child.map(|child| at.start + if whole(child) { child.span().end } else { child.span().start });
    let start = [Some(source.body(at).ok()?.start), entry, child].into_iter().flatten().max()?;
    let mut lexer = Lexer::at(source.text, start);
    let mut tokens = Vec::new();
    loop {
        let (token, span) = lexer.token_or_comment();
        if token == Token::End || span.start >= offset {
            return Some(tokens);
        } else if span.end > offset
            || span.end == offset && matches!(token, Token::Comment | Token::Text(false))
            || tokens.len() > REACH / 4
        {
            return None;
        }
        tokens.extend((token != Token::Comment).then_some(span));
    }
}

/// Where the word at the cursor starts, and what could stand in its place.
pub fn completions(document: &mut Document, file: &str, offset: usize) -> Option<(usize, Vec<Completion>)> {
    let before = document.text(file)?.as_str().get(..offset)?;
    let start = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len();
    if before[start..].starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let chain = around(document, file, start);
    let source = Source::of(document, file).ok()?;
    let holds = |at: &&Located| {
        let open = at.node.flags.contains(Flags::UNCLOSED);
        source.body(at).is_ok_and(|body| body.start <= start && (start <= body.end || open))
    };
    let at = chain.iter().rfind(holds)?;
    let tokens = lead_in(&source, at, start)?;
    let word =
        |back: usize| tokens.len().checked_sub(back).map_or("", |index| source.slice(tokens[index].clone()));
    let (kind, vrml) = (at.node.kind, at.node.flags.contains(Flags::VRML97));
    let in_node_list = at.node.entries.iter().any(|entry| {
        let (span, ty) = (value_span(at, entry), at.node.field_type(entry.field));
        span.start < start && start < span.end && ty.is_some_and(|ty| ty.element == Element::Node)
    });
    let in_mask = matches!(word(1), "(" | "|").then(|| word(tokens.len()));
    let mut options = match (word(2), word(1)) {
        (before, "USE") => names(&source, &chain[0], start, before == "="),
        (_, "ROUTE" | "TO") => names(&source, &chain[0], start, true),
        (name, ".") if matches!(word(3), "ROUTE" | "TO") => {
            events(&source, &chain[0], name, start, word(3) == "TO")?
        }
        (_, "DEF" | "PROTO" | "IS") => Vec::new(),
        ("DEF", _) => nodes(vrml, word(3) == "=", 0),
        (_, "=") => nodes(vrml, true, 2),
        (_, ".") => outputs(&source, &chain[0], &tokens)?,
        (_, last) => match kind.field_named(in_mask.unwrap_or(last)) {
            Some(spec) => values(spec, vrml),
            None if in_node_list => nodes(vrml, false, 2),
            None => {
                let unwritten = plain_fields(kind).filter(|spec| !at.node.has(spec.field));
                let field = |spec: &'static FieldSpec| Completion {
                    help: spec.help,
                    snippet: field_snippet(spec, &mut 0),
                    ..Completion::word(spec.name, "field", &spec.ty.to_string())
                };
                unwritten
                    .map(field)
                    .chain(if holds_children(kind) && !kind.spec().vrml {
                        nodes(vrml, false, usize::MAX)
                    } else {
                        Vec::new()
                    })
                    .collect()
            }
        },
    };
    // The editor's snippets know only one kind of line end.
    if source.line_end() == "\r\n" {
        options
            .iter_mut()
            .for_each(|option| option.snippet = option.snippet.replace("\n\t", " ").replace('\n', " "));
    }
    Some((start, options))
}

/// What a connection can take from its source, given the tokens of the field up to the point.
fn outputs(source: &Source, top: &Located, tokens: &[Range<usize>]) -> Option<Vec<Completion>> {
    let mut words =
        tokens.iter().map(|span| source.slice(span.clone())).skip_while(|&word| word != "=").skip(1);
    let kind = match words.next()? {
        "USE" => {
            let (name, names) = (words.next()?, Names::of(source.text, &top.node));
            let earlier = &names.marks[..names.index_from(tokens.last()?.start)];
            earlier.iter().rfind(|mark| *mark.name == *name && mark.kind != Kind::Use)?.kind
        }
        "DEF" => Kind::named(words.nth(1)?)?,
        name => Kind::named(name)?,
    };
    let role = if kind.spec().category == Category::Engine { Role::Output } else { Role::Plain };
    let output = |spec: &'static FieldSpec| Completion {
        help: spec.help,
        ..Completion::word(spec.name, "field", &spec.ty.to_string())
    };
    Some(kind.spec().fields.iter().filter(|spec| spec.role == role).map(output).collect())
}

/// What a ROUTE can take from the node that has a name, or give to it.
fn events(source: &Source, top: &Located, name: &str, offset: usize, takes: bool) -> Option<Vec<Completion>> {
    let names = Names::of(source.text, &top.node);
    let def = names.marks[..names.index_from(offset)]
        .iter()
        .rfind(|mark| *mark.name == *name && mark.kind != Kind::Use)?;
    let fields = def.kind.spec().fields.iter().filter(|spec| !takes || spec.role != Role::Output);
    let event = |spec: &'static FieldSpec| Completion {
        help: spec.help,
        ..Completion::word(spec.name, "field", &spec.ty.to_string())
    };
    Some(fields.map(event).collect())
}
