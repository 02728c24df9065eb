//! The second wasm module: a shell around `ivlab::jobs`, which web/worker/worker.ts drives.

use ivlab::exchange::File;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = ivlabWorker)]
extern "C" {
    #[wasm_bindgen(js_name = giveFile)]
    fn give_file(name: &str, bytes: &[u8]);
    #[wasm_bindgen(js_name = giveMessage)]
    fn give_message(message: &str);
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Job {
    files: Vec<File<'static>>,
}

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        self.files.push(File::new(name, bytes));
    }

    /// Gives the reason if the job fails.
    pub fn run(self, name: &str, options: &str) -> Option<String> {
        let output = ivlab::jobs::run(name, options, self.files);
        let given = output.map(|output| {
            output.files.iter().for_each(|file| give_file(&file.name, &file.bytes));
            output.messages.iter().for_each(|message| give_message(message));
        });
        given.err()
    }
}

fn main() {
    console_error_panic_hook::set_once();
}
