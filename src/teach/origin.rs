//! The node that a factor, a step or a colour comes from, as a reader would name it.

use std::ops::Range;
use std::rc::Rc;

use crate::document::Document;
use crate::scene::Path;
use crate::syntax::head_len;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub path: Path,
    /// The node's name, or else its type.
    pub title: String,
    pub type_name: String,
    /// Where it stands in its parent, which may be a `USE`.
    pub file: Rc<str>,
    pub span: Range<usize>,
    /// The words before its opening brace.
    pub head: Range<usize>,
    pub line: usize,
}

impl Origin {
    pub fn of(document: &mut Document, path: &Path) -> Self {
        let Some(at) = document.scene().locate(path).filter(|_| !path.0.is_empty()) else {
            return Self { title: "Top level".into(), ..Self::default() };
        };
        let (file, span) = at.site();
        let text = document.text(&file);
        let written = text.and_then(|text| text.as_str().get(span.clone())).unwrap_or_default();
        Self {
            path: path.clone(),
            title: at.node.name.as_deref().unwrap_or(at.node.type_name()).into(),
            type_name: at.node.type_name().into(),
            head: span.start..span.start + if at.usage.is_some() { span.len() } else { head_len(written) },
            line: text.map_or(0, |text| text.line_column(span.start).0),
            file,
            span,
        }
    }

    /// The number of steps that the node's path shares with `other`, short of its last. That is the level
    /// of the innermost group around both.
    pub fn level_in(&self, other: &Path) -> usize {
        let shared = self.path.0.iter().zip(&other.0).take_while(|(own, other)| own == other).count();
        shared.min(self.path.0.len().saturating_sub(1))
    }
}
