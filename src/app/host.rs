//! The browser's plumbing, as web/main.ts offers it.

use std::mem::MaybeUninit;

use ivlab::exchange::File;
use js_sys::{JsString, Promise, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::bridge::Core;

#[wasm_bindgen(js_namespace = ivlabHost)]
extern "C" {
    #[wasm_bindgen(js_name = showCrash)]
    pub fn show_crash(reason: &str);
    #[wasm_bindgen(js_name = startScripting)]
    pub fn start_scripting(core: Core, backend: Option<&str>);
    #[wasm_bindgen(js_name = mountEditor)]
    pub fn mount_editor(parent: &web_sys::Element, core: Core);
    pub fn editor() -> Editor;

    #[wasm_bindgen(js_name = encodeInto)]
    fn encode_into(text: &JsString, buffer: &mut [MaybeUninit<u8>]) -> usize;
    #[wasm_bindgen(js_name = nextTask)]
    pub async fn next_task();
    pub fn now() -> f64;
    #[wasm_bindgen(js_name = watchSize)]
    fn watch_size_with(element: &web_sys::Element, report: JsValue);
    #[wasm_bindgen(js_name = edgesOf)]
    fn edges_of(element: &web_sys::Element) -> Vec<f64>;
    /// The content security policy forbids the attribute `style`, so use this, or `prop:style` in a view.
    #[wasm_bindgen(js_name = setStyle)]
    pub fn set_style(element: &web_sys::Element, declarations: &str);
    #[wasm_bindgen(js_name = toggleFullScreen)]
    pub fn toggle_full_screen();
    #[wasm_bindgen(js_name = scrollIntoView)]
    pub fn scroll_into_view(id: &str);
    #[wasm_bindgen(js_name = storeOffline)]
    pub fn store_offline(report: JsValue);
    #[wasm_bindgen(js_name = themeColor)]
    pub fn theme_color(name: &str) -> u32;
    #[wasm_bindgen(js_name = copyText, catch)]
    pub async fn copy_text(text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = readPreference, catch)]
    pub fn read_preference(key: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(js_name = writePreference, catch)]
    pub fn write_preference(key: &str, value: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = describeTime)]
    pub fn describe_time(time: f64) -> String;

    #[wasm_bindgen(js_name = pickFiles, catch)]
    pub async fn pick_files(folder: bool, limit: usize) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = watchDrops)]
    pub fn watch_drops(limit: usize, receive: JsValue);
    pub fn download(name: &str, content: &[u8]);
    #[wasm_bindgen(js_name = fetchBytes)]
    pub fn fetch_bytes(url: &str, limit: usize) -> Promise;

    #[wasm_bindgen(js_name = namedBytes)]
    pub fn named_bytes(name: &str, bytes: &[u8]) -> NamedBytes;
}

#[wasm_bindgen]
extern "C" {
    /// Its methods call back into Rust, so the document must not be borrowed across them.
    pub type Editor;
    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, file: &str);
    #[wasm_bindgen(method)]
    pub fn forget(this: &Editor, file: Option<&str>);
    #[wasm_bindgen(method)]
    pub fn reread(this: &Editor, file: &str);
    #[wasm_bindgen(method)]
    pub fn refresh(this: &Editor, reveal: Option<usize>, focus: bool);
    #[wasm_bindgen(method)]
    pub fn rewrite(this: &Editor, text: &str);
    #[wasm_bindgen(method)]
    pub fn change(this: &Editor, changes: &str, in_gesture: bool);
    #[wasm_bindgen(method, js_name = endGesture)]
    pub fn end_gesture(this: &Editor);
    #[wasm_bindgen(method, js_name = revertGesture)]
    pub fn revert_gesture(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn undo(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn run(this: &Editor, command: &str);
    #[wasm_bindgen(method)]
    pub fn redo(this: &Editor);

    pub type NamedBytes;
    #[wasm_bindgen(method, getter)]
    fn name(this: &NamedBytes) -> String;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &NamedBytes) -> Vec<u8>;
}

/// Copies a string into wasm memory in one pass, with a little room for edits. The conversion of
/// wasm-bindgen goes character by character, and may ask for three times the memory.
pub fn take_string(text: &JsString) -> String {
    let mut size = text.length() as usize;
    loop {
        let mut bytes = Vec::with_capacity(size + size / 256 + 4096);
        size = encode_into(text, bytes.spare_capacity_mut());
        if size <= bytes.capacity() {
            // SAFETY: these bytes were all written by `TextEncoder`, which writes only valid UTF-8.
            return unsafe {
                bytes.set_len(size);
                String::from_utf8_unchecked(bytes)
            };
        }
    }
}

pub fn take_bytes(array: JsValue) -> Vec<u8> {
    array.unchecked_into::<Uint8Array>().to_vec()
}

/// Takes an array of `NamedBytes`.
pub fn take_files(array: JsValue) -> Vec<File<'static>> {
    let files = array.unchecked_into::<js_sys::Array>().into_iter().map(NamedBytes::unchecked_from_js);
    files.map(|file| File::new(file.name(), file.bytes())).collect()
}

pub fn watch_size(element: &web_sys::Element, report: impl Fn(f32, f32) + 'static) {
    watch_size_with(element, Closure::<dyn Fn(f32, f32)>::new(report).into_js_value());
}

/// The left, top, right and bottom of an element in the window.
pub fn edges(id: &str) -> [f64; 4] {
    edges_in_window(&element(id))
}

pub fn edges_in_window(element: &web_sys::Element) -> [f64; 4] {
    edges_of(element).first_chunk().copied().unwrap_or_default()
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_else(|_| "null".into())
}

/// The message of something that JavaScript threw.
pub fn reason(error: JsValue) -> String {
    match error.dyn_into::<js_sys::Error>() {
        Ok(error) => error.message().into(),
        Err(other) => other.as_string().unwrap_or_else(|| "The browser gave no reason.".into()),
    }
}

pub fn confirm(question: &str) -> bool {
    leptos::prelude::window().confirm_with_message(question).unwrap_or(false)
}

pub fn media_matches(query: &str) -> bool {
    leptos::prelude::window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}

pub fn element(id: &str) -> web_sys::Element {
    leptos::prelude::document().get_element_by_id(id).expect("the page has this element")
}
