//! Quick fixes for diagnostics. Each goes by the wording of its diagnostic, and has a test for it.

use std::ops::Range;

use super::hints::hints;
use super::spot::{around, number_spans};
use crate::document::{Diagnostic, Document};
use crate::edit::nodes::holds_children;
use crate::edit::{Edit, Outcome, Source, number, round};
use crate::scene::Located;
use crate::schema::Kind;
use crate::syntax::{Lexer, Slip, Token};

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy)]
enum Remedy {
    Respell,
    Header,
    CloseBrace,
    CloseBracket,
    Remove,
    Braces,
    FieldName,
    /// Mends each slip of one kind in the file.
    Everywhere(Slip),
    Bytes,
}

/// Words of the message or the hint, the remedy, and its title.
const REMEDIES: &[(&str, Remedy, &str)] = &[
    ("did you mean `", Remedy::Respell, "Change to"),
    ("the file has no header", Remedy::Header, "Add the header"),
    ("this `{` is never closed", Remedy::CloseBrace, "Add the missing }"),
    ("this `[` is never closed", Remedy::CloseBracket, "Add the missing ]"),
    ("this `}` closes nothing", Remedy::Remove, "Remove it"),
    ("write `", Remedy::Braces, "Add the braces"),
    ("put the field's name `", Remedy::FieldName, "Add the name"),
    ("divide values from 0 to 255", Remedy::Bytes, "Divide by 255"),
];

fn remedy(problem: &Diagnostic) -> Option<(Remedy, &'static str)> {
    let hint = problem.hint.as_deref().unwrap_or_default();
    if let Some(slip) = Slip::told_by(hint) {
        let title = match slip {
            Slip::Quotes => "Use plain quotes everywhere",
            Slip::Dashes => "Use a plain minus everywhere",
            Slip::Bullets => "Remove all bullets",
            Slip::Invisible => "Remove all invisible characters",
            Slip::Codes => "Remove all colour codes",
            Slip::Commas => "Use decimal points everywhere",
            Slip::Case => "Mend the letter case everywhere",
            Slip::Zeros => "Remove the zero bytes",
            Slip::Comments => "Use # for all comments",
            Slip::Punctuation => "Remove all such marks",
            Slip::Sums => "Work out all sums",
            Slip::Suffixes => "Remove all such suffixes",
            Slip::Colors => "Write all colours as numbers",
            Slip::Names => "Make each name one word",
        };
        return Some((Remedy::Everywhere(slip), title));
    }
    let fits = |row: &&(&str, Remedy, &str)| problem.message.starts_with(row.0) || hint.starts_with(row.0);
    let (_, remedy, title) = *REMEDIES.iter().find(fits)?;
    (!matches!(remedy, Remedy::Braces) || problem.message.ends_with("needs braces"))
        .then_some((remedy, title))
}

/// The pieces of a message that stand between backquotes.
fn quoted(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}

/// What the quick fix for a diagnostic is called, if it has one.
pub fn fix_title(problem: &Diagnostic) -> Option<String> {
    Some(match remedy(problem)? {
        (Remedy::Respell, title) => format!(
            "{title} {}",
            quoted(problem.hint.as_deref()?).next().filter(|word| !word.ends_with('…'))?
        ),
        (_, title) => title.into(),
    })
}

pub fn repair(document: &mut Document, problem: &Diagnostic) -> Outcome {
    let at = around(document, &problem.file, problem.span.start);
    let edits = remedy(problem)
        .and_then(|(remedy, _)| edits(&Source::of(document, &problem.file).ok()?, &at, problem, remedy));
    edits.filter(|edits| !edits.is_empty()).ok_or("There is no safe way to fix this automatically.".into())
}

fn edits(source: &Source, chain: &[Located], problem: &Diagnostic, remedy: Remedy) -> Option<Vec<Edit>> {
    let (span, at) = (problem.span.clone(), chain.last()?);
    let swap = |(index, found): (usize, &str), with: &str| {
        source.edit(span.start + index..span.start + index + found.len(), with)
    };
    let entry = || at.node.entries.iter().rfind(|entry| at.start + entry.start as usize <= span.start);
    Some(match remedy {
        Remedy::Respell => {
            let wrong = quoted(&problem.message)
                .find_map(|word| source.slice(span.clone()).rmatch_indices(word).next())?;
            vec![swap(wrong, quoted(problem.hint.as_deref()?).next()?)]
        }
        Remedy::Header => vec![source.edit(0..0, ["#Inventor V2.1 ascii", source.line_end()].concat())],
        Remedy::CloseBrace => vec![close_brace(source, at, span.end)],
        Remedy::CloseBracket => {
            let end = last_token_end(source, span.start..at.start + entry()?.end as usize);
            vec![source.edit(end..end, " ]")]
        }
        Remedy::Remove => vec![source.removal(span)],
        Remedy::Braces => match fields_end(source, span.clone()) {
            end if end == span.end => vec![source.edit(end..end, " { }")],
            end => vec![source.edit(span.end..end, [" {", source.slice(span.end..end), " }"].concat())],
        },
        Remedy::FieldName => {
            let name = quoted(problem.hint.as_deref()?).next()?;
            vec![source.edit(span.start..span.start, [name, " "].concat())]
        }
        Remedy::Everywhere(slip) => {
            let mends = slip.mends(source.text);
            let is_mended = mends
                .iter()
                .any(|(mend, _)| quoted(&problem.message).any(|word| word == source.slice(mend.clone())));
            // A word that only its own note knows, such as a function of a Calculator, is mended alone.
            if slip == Slip::Case && !is_mended {
                return edits(source, chain, problem, Remedy::Respell);
            }
            mends.into_iter().map(|(span, right)| source.edit(span, right)).collect()
        }
        Remedy::Bytes => {
            let entry = entry()?;
            let channels = at.node.floats(entry.field);
            let scaled = |(value, span): (&f32, _)| source.edit(span, number(round(value / 255.0, 3)));
            let are_bytes =
                channels.iter().all(|value| value.fract() == 0.0 && (0.0..=255.0).contains(value));
            are_bytes
                .then(|| channels.iter().zip(number_spans(source.text, at, entry, 0)).map(scaled).collect())?
        }
    })
}

/// The end of the fields and values that follow a type's name on its line.
fn fields_end(source: &Source, name: Range<usize>) -> usize {
    let kind = Kind::named(source.slice(name.clone())).unwrap_or(Kind::Unknown);
    let (mut lexer, mut end) = (Lexer::at(source.text, name.end), name.end);
    loop {
        let (token, span) = lexer.token();
        let word = source.slice(span.clone());
        let is_choice =
            || kind.spec().fields.iter().flat_map(|spec| spec.choices).any(|choice| choice.0 == word);
        let belongs = match token {
            Token::Word => kind.field_named(word).is_some() || is_choice(),
            token => matches!(token, Token::Number | Token::Text(true) | Token::Mark(b',')),
        };
        if !belongs || source.starts_line(span.start) {
            return end;
        }
        end = if word == "," { end } else { span.end };
    }
}

fn last_token_end(source: &Source, range: Range<usize>) -> usize {
    let mut lexer = Lexer::at(source.slice(0..range.end), range.start);
    let tokens = std::iter::from_fn(|| Some(lexer.token()).filter(|token| token.0 != Token::End));
    tokens.last().map_or(range.end, |token| token.1.end)
}

/// A group ends where the indentation returns to that of its first line, and any other node where
/// its fields do.
fn close_brace(source: &Source, at: &Located, body: usize) -> Edit {
    let indent = source.indent(at.start);
    let limit = if holds_children(at.node.kind) { source.text.len() } else { at.span().end };
    let mut lexer = Lexer::at(source.slice(0..limit), body);
    let (mut depth, mut end, mut indented, mut lines) = (0usize, body, false, false);
    loop {
        let (token, span) = lexer.token();
        let new_line = token != Token::End && source.starts_line(span.start);
        let deeper = new_line && source.indent(span.start).len() > indent.len();
        if token == Token::End || depth == 0 && new_line && !deeper && indented {
            break;
        }
        indented |= deeper || !lines && !new_line;
        lines |= new_line;
        match token {
            Token::Mark(b'{' | b'[') => depth += 1,
            Token::Mark(b'}' | b']') if depth == 0 => break,
            Token::Mark(b'}' | b']') => depth -= 1,
            _ => {}
        }
        end = span.end;
    }
    match source.line_rest(end).filter(|_| lines) {
        Some(end) => source.edit(end..end, source.new_line(indent) + "}"),
        None => source.edit(end..end, " }"),
    }
}

/// The fixes for the diagnostics and the hints that touch a range.
pub fn fixes_at(document: &mut Document, file: &str, range: &Range<usize>) -> Vec<Fix> {
    let touches = |span: &Range<usize>| span.start <= range.end && range.start <= span.end;
    let mut fixes: Vec<Fix> = Vec::new();
    for problem in
        document.diagnostics().iter().filter(|problem| problem.file == file && touches(&problem.span))
    {
        // A fix for the whole file is the same from each of its places.
        if let Some((Remedy::Everywhere(_), title)) = remedy(problem)
            && fixes.iter().any(|fix| fix.title == title)
        {
            continue;
        }
        if let Some((title, edits)) =
            fix_title(problem).and_then(|title| Some((title, repair(document, problem).ok()?)))
        {
            fixes.push(Fix { title, edits });
        }
    }
    fixes.extend(
        hints(document, file, range)
            .into_iter()
            .filter(|hint| touches(&hint.span))
            .filter_map(|hint| hint.fix),
    );
    fixes
}
