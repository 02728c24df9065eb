//! Browsers first run wasm through a quick compiler whose code is three times slower, and compile a
//! function well only once it has run for a while. So the idle page rehearses on a scene that is
//! never shown, and the user's first load and first keystroke meet the good code.

use ivlab::document::Document;

use crate::{host, update, viewer};

const ROUNDS: usize = 12;
const SIDE: usize = 48;
/// With the stack and the data, this stays under the 64 MB that the smallest scene may take.
const TOUCHED: usize = 43 << 20;

fn rehearsal() -> String {
    let cells = || (0..SIDE * (SIDE - 1) - 1).filter(|cell| cell % SIDE < SIDE - 1);
    let points: String =
        (0..SIDE * SIDE).map(|i| format!("{}.125 -0.0{} {}.25,\n", i % SIDE, i % 7, i / SIDE)).collect();
    let faces: String = cells()
        .map(|a| format!("{a}, {0}, {1}, -1, {1}, {0}, {2}, -1,\n", a + SIDE, a + 1, a + SIDE + 1))
        .collect();
    let mesh = format!("Coordinate3 {{ point [ {points} ] }} IndexedFaceSet {{ coordIndex [ {faces} ] }}");
    let part = "Separator { Transform { translation 1.5 -2 0.25 rotation 0.5 1 0 0.75 }
        Material { diffuseColor 0.25 0.5 1 } Cube { width 1.5 } }\n";
    let parts = part.repeat(600);
    format!(
        "#Inventor V2.1 ascii\nShapeHints {{ creaseAngle 0.8 }} {mesh} Normal {{ vector [ {points} ] }} {mesh} {parts}"
    )
}

pub async fn run() {
    // Several embeds on a page would each pay for it, and are seldom given large scenes.
    if cfg!(debug_assertions) || crate::share::embed::is_on() {
        return;
    }
    host::next_task().await;
    // The first touch of a page of memory costs more than reading the numbers that fill it.
    std::hint::black_box(vec![1u8; TOUCHED]);
    let text = rehearsal();
    for _ in 0..ROUNDS {
        host::next_task().await;
        if update::is_busy() {
            return;
        }
        let mut document = Document::from_text("rehearsal.iv", text.clone());
        document.picture();
        document.edit("rehearsal.iv", text.len()..text.len(), " ");
        document.picture();
    }
    viewer::warm_up_outline();
}
