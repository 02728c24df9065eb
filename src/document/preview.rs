//! A scene that is shown in place of the workspace's own, as a lesson's step is to its writer.
//!
//! Its files lie in a folder that [`Document::names`] leaves out, so they are never saved or shared.

use std::rc::Rc;

use super::Document;

#[derive(Clone)]
pub(super) struct Preview {
    /// With its slash.
    folder: String,
    files: Vec<(String, Vec<u8>)>,
    own_main: Rc<str>,
}

impl Document {
    /// Shows the first of `files`, which may include the others, until [`set_main`](Self::set_main) chooses
    /// another or a file is removed or renamed. Tells whether that is a change.
    pub fn preview(&mut self, files: Vec<(String, Vec<u8>)>) -> bool {
        if files.is_empty() || self.preview.as_ref().is_some_and(|preview| preview.files == files) {
            return false;
        }
        self.end_preview();
        let mut folder = String::from("(preview)/");
        while self.names().any(|name| name.starts_with(&folder)) {
            folder.insert(0, '_');
        }
        for (name, bytes) in &files {
            // A file that cannot be read stays missing, which the scene's diagnostics report.
            _ = self.files.insert(&format!("{folder}{name}"), bytes.clone());
        }
        let main = format!("{folder}{}", files[0].0);
        let own_main = std::mem::replace(&mut self.main, main.as_str().into());
        self.preview = Some(Preview { folder, files, own_main });
        self.files_changed(&main);
        true
    }

    pub(super) fn end_preview(&mut self) {
        let Some(Preview { folder, files, own_main }) = self.preview.take() else { return };
        files.iter().for_each(|(name, _)| self.files.remove(&format!("{folder}{name}")));
        self.main = own_main.clone();
        self.files_changed(&own_main);
    }

    /// For a file of the preview, the name that it was given with.
    pub fn previewed<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.strip_prefix(&self.preview.as_ref()?.folder)
    }

    /// What [`preview`](Self::preview) was given, while that is shown.
    pub fn preview_files(&self) -> Option<&[(String, Vec<u8>)]> {
        self.preview.as_ref().map(|preview| &*preview.files)
    }

    /// The main file among [`names`](Self::names), which is [`main`](Self::main) unless there is a preview.
    pub fn own_main(&self) -> &str {
        self.preview.as_ref().map_or(&self.main, |preview| &preview.own_main)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preview_is_drawn_and_leaves_the_workspace_as_it_is() {
        let mut document = Document::from_text("a.iv", "Cube {}");
        document.insert_text("(preview)/b.iv", "Cone {}".into());
        let files = [("a.iv", "File { name \"b.iv\" }"), ("b.iv", "Cube { width 6 }")];
        let files = files.map(|(name, text)| (name.to_owned(), text.as_bytes().to_vec())).to_vec();
        let seen = |document: &mut Document| {
            assert_eq!(document.names().collect::<Vec<_>>(), ["(preview)/b.iv", "a.iv"]);
            assert_eq!(document.own_main(), "a.iv");
            document.picture().root.bounds.size().x
        };
        assert!(document.preview(files.clone()) && !document.preview(files));
        assert_eq!((seen(&mut document), document.previewed(document.main())), (6.0, Some("a.iv")));
        document.set_main("a.iv");
        assert_eq!((seen(&mut document), document.previewed(document.main())), (2.0, None));
    }
}
