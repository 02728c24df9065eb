//! Finds the comments that start with a tag, such as `# @param`.

use std::ops::Range;
use std::rc::Rc;

use crate::document::Document;
use crate::scene::{Located, Path, Scene};
use crate::syntax::{Text, Value};

#[derive(Clone, Debug)]
pub(super) struct Comment {
    pub file: Rc<str>,
    /// From the `#` to the end of the line.
    pub span: Range<usize>,
    /// What follows the tag.
    pub words: String,
    /// To the innermost node around it.
    pub path: Path,
    pub at: Located,
}

/// In the order of the text, through all the files of the scene.
pub(super) fn tagged(document: &mut Document, tag: &str) -> Vec<Comment> {
    let scene = document.scene();
    let mut found = Vec::new();
    for file in &scene.files {
        let Some(text) = document.text(file) else { continue };
        let mut hits = memchr::memmem::find_iter(text.as_str().as_bytes(), tag).peekable();
        let Some(top) = hits.peek().and_then(|_| scene.path_to_file(file)) else { continue };
        found.extend(hits.filter_map(|hit| comment_at(&scene, &top, file, text, hit..hit + tag.len())));
    }
    found
}

fn comment_at(scene: &Scene, top: &Path, file: &Rc<str>, text: &Text, tag: Range<usize>) -> Option<Comment> {
    let (line, text) = (text.line_span(tag.start), text.as_str());
    let hash = text[..tag.start].trim_end_matches([' ', '\t']).strip_suffix('#')?.len();
    let words = &text[tag.end..line.end];
    if !words.chars().next().is_none_or(char::is_whitespace) {
        return None;
    }
    let path = scene.narrow(top.clone(), scene.locate(top)?, file, tag.start);
    let at = scene.locate(&path)?;
    // Only a value can hold a string, so past the last value or node the first `#` starts the comment.
    let mut code_end = line.start;
    for entry in at.node.entries.iter().filter(|_| at.file == *file) {
        let (start, end) = (at.start + entry.start as usize, at.start + entry.end as usize);
        if (start..end).contains(&hash) && matches!(entry.value, Value::Texts(_)) {
            return None;
        }
        code_end = if end <= hash { code_end.max(end) } else { code_end };
    }
    let origin = at.origin(true).1;
    let ends = at.node.children.iter().map(|child| origin + child.span().end);
    code_end = ends.take_while(|&end| end <= hash).fold(code_end, usize::max);
    let comment = Comment { file: file.clone(), span: hash..line.end, words: words.trim().into(), path, at };
    (!text.get(code_end..hash)?.contains('#')).then_some(comment)
}

impl Comment {
    /// A message with the comment's place before it.
    pub fn fault(&self, document: &Document, message: &str) -> String {
        let (line, column) =
            document.text(&self.file).map_or((0, 0), |text| text.line_column(self.span.start));
        format!("{}:{line}:{column}: {message}", self.file)
    }
}
