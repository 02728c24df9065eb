//! What TypeScript calls: web/core.ts declares the same methods. This is the one place where
//! JavaScript's UTF-16 offsets meet the document's UTF-8 offsets.

use std::ops::Range;

use glam::Mat4;
use ivlab::document::is_markdown;
use ivlab::edit::model::summary::Summary;
use ivlab::exchange::{File, arrange};
use ivlab::syntax::{self, Text};
use ivlab::teach::lesson::draft;
use ivlab::teach::level;
use js_sys::JsString;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::state::{complain, doc, open_file};
use crate::{autosave, clock, formats, host, library, selection, update, viewer, workspace};

#[wasm_bindgen]
pub struct Core;

pub fn with_text<T: Default>(file: &str, read: impl FnOnce(&Text) -> T) -> T {
    doc().text(file).map(read).unwrap_or_default()
}

pub fn utf16_span(file: &str, span: &Range<usize>) -> [usize; 2] {
    with_text(file, |text| [text.to_utf16(span.start), text.to_utf16(span.end)])
}

/// Opens a file in the editor, with the cursor at a byte offset. The files of a preview have no tabs.
pub fn go_to(file: &str, offset: usize, focus: bool) {
    if doc().previewed(file).is_some() {
        return;
    }
    workspace::show(file);
    let offset = with_text(file, |text| text.to_utf16(offset));
    host::editor().refresh(Some(offset), focus);
}

#[wasm_bindgen]
impl Core {
    pub async fn load(&self, source: JsValue, name: String) -> Result<(), JsError> {
        autosave::may_leave().map_err(|reason| JsError::new(&reason))?;
        match source.dyn_into::<JsString>() {
            Ok(text) => workspace::open_text(&name, autosave::Origin::Opened, || host::take_string(&text)),
            Err(bytes) => {
                let files = arrange::gather(vec![File::new(name, host::take_bytes(bytes))])?;
                formats::import(files, false, workspace::open_files)
                    .await
                    .map_err(|reason| JsError::new(&reason))?;
            }
        }
        update::settle().await;
        Ok(())
    }

    pub async fn settle(&self) {
        update::settle().await;
    }

    pub fn text(&self) -> JsValue {
        with_text(&open_file(), |text| text.as_str().into())
    }

    pub fn edit(&self, from: usize, to: usize, insert: &JsString) -> bool {
        autosave::edited();
        let file = open_file();
        let range = with_text(&file, |text| text.from_utf16(from)..text.from_utf16(to));
        if !doc().edit(&file, range, &host::take_string(insert)) {
            complain(format!("The text cannot grow past {} MB.", syntax::MAX_TEXT >> 20));
            return false;
        }
        update::changed();
        true
    }

    pub fn cursor(&self, offset: usize) {
        let file = open_file();
        selection::select_at(&file, with_text(&file, |text| text.from_utf16(offset)));
    }

    pub fn highlight(&self, from: usize, to: usize) -> String {
        host::json(&with_text(&open_file(), |text| {
            let (source, visible) = (text.as_str(), text.from_utf16(from)..text.from_utf16(to));
            // Counting on from token to token is quicker than looking each one up.
            let (mut byte, mut unit) = (visible.start, from);
            let mut advance = |next: usize| {
                let next = next.clamp(byte, visible.end);
                unit += source.get(byte..next).map_or(0, str_indices::utf16::count);
                byte = next;
                unit
            };
            let tokens = match is_markdown(&open_file()) {
                true => draft::highlight(source),
                false => syntax::highlight(source, visible.clone()),
            };
            let tokens =
                tokens.into_iter().map(|(span, kind)| (advance(span.start), advance(span.end), kind.name()));
            tokens.filter(|(from, to, _)| from < to).collect::<Vec<_>>()
        }))
    }

    pub fn marks(&self) -> String {
        let file = open_file();
        let diagnostics = crate::lesson::problems();
        let here = diagnostics.iter().filter(|problem| problem.file == file);
        let problems = here.map(|problem| {
            let hint = problem.hint.as_ref().map(|hint| format!("\n{hint}")).unwrap_or_default();
            let span = utf16_span(&file, &problem.span);
            json!({ "span": span, "severity": problem.severity, "message": problem.message.clone() + &hint })
        });
        let (mut block, mut heads) = (None, Vec::new());
        let selected = doc().selection();
        if let Some(selected) = selected {
            if selected.file == file {
                block = Some(utf16_span(&file, &selected.span));
                heads.push(utf16_span(&file, &selected.head));
            }
            let used_here = selected.use_span.filter(|(used_in, _)| *used_in == file);
            heads.extend(used_here.map(|(_, span)| utf16_span(&file, &span)));
        }
        let tints = crate::teach::tints().into_iter().filter(|(origin, _)| *origin.file == *file);
        let tints: Value =
            tints.map(|(origin, at)| json!([utf16_span(&file, &origin.head), level::class(at)])).collect();
        json!({ "problems": problems.collect::<Value>(), "block": block, "heads": heads, "tints": tints })
            .to_string()
    }

    pub fn info(&self) -> String {
        host::json(&Summary::of(&mut doc()))
    }

    pub fn diagnostics(&self) -> String {
        host::json(&doc().diagnostics())
    }

    pub fn selection(&self) -> String {
        let selected = doc().selection();
        host::json(&selected.map(|selected| {
            let [from, to] = utf16_span(&selected.file, &selected.span);
            json!({
                "type": selected.type_name,
                "path": selected.path,
                "file": selected.file,
                "from": from,
                "to": to,
                "worldMatrix": Mat4::from(selected.world_matrix).to_cols_array(),
            })
        }))
    }

    pub fn status(&self) -> String {
        let status = json!({
            "frames": viewer::frames(),
            "backlog": viewer::backlog(),
            "time": clock::clock().seconds(),
            "playing": clock::clock().is_playing(),
            "memory": std::arch::wasm32::memory_size::<0>() as u64 * 65536,
            "files": workspace::names(),
        });
        status.to_string()
    }

    #[wasm_bindgen(js_name = shareUrl)]
    pub fn share_url(&self) -> Result<String, JsError> {
        library::share_url().map_err(|reason| JsError::new(&reason))
    }
}
