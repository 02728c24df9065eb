//! What edits must mind in VRML97: a transform is a group, and Inventor's types are foreign.

use super::{Declined, Edit, Source};
use crate::document::Document;
use crate::schema::Kind;
use crate::syntax::{Flags, Lexer, Token};

/// The first word before a brace that only Inventor has as a type, and that `is_known` does not excuse.
fn foreign_type(text: &str, is_known: impl Fn(&str) -> bool) -> Option<&str> {
    let mut lexer = Lexer::at(text, 0);
    let tokens = std::iter::from_fn(|| {
        let (token, span) = lexer.token();
        (token != Token::End).then(|| (&text[span], token == Token::Word && { lexer }.peek() == b'{'))
    });
    let mut types = tokens.filter_map(|(word, is_type)| is_type.then_some(word));
    types.find(|&word| Kind::vrml_named(word).is_none() && Kind::named(word).is_some() && !is_known(word))
}

/// Declines edits that would bring one of Inventor's types into a VRML97 file.
pub fn check_dialect(document: &mut Document, edits: &[Edit]) -> Result<(), Declined> {
    for edit in edits.iter().filter(|edit| edit.insert.contains('{')) {
        let root = document.tree(&edit.file).map(|tree| tree.root.clone());
        let Some(root) = root.filter(|root| root.flags.contains(Flags::VRML97)) else { continue };
        // A PROTO may have such a name, and a node that the file has already may move.
        let is_known = |word: &str| {
            let mut found = false;
            root.each_with(Flags::HAS_REFERENCE, 0, &mut |node, _| {
                found |= node.type_name() == word
                    || (node.kind.is_statement() && node.name.as_deref() == Some(word));
            });
            found
        };
        if let Some(word) = foreign_type(&edit.insert, is_known) {
            return Err(Declined(format!(
                "This needs Inventor's {word}, which VRML97 lacks. Save the scene as Inventor first."
            )));
        }
    }
    Ok(())
}

/// A Transform with `fields` round some nodes, written with no indentation.
pub(super) fn transform_round(source: &Source, fields: &str, nodes: &str) -> String {
    let unit = source.indent_unit();
    let body = format!("{fields}\nchildren [\n{unit}{}\n]", source.indented(nodes, unit));
    format!("Transform {{\n{unit}{}\n}}", source.indented(&body, unit))
}
