//! Writes each hostile case into a folder of its own, and a list of them, for benches/limits.ts.

mod cases;

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    let folder = PathBuf::from(std::env::args().nth(1).expect("a folder to write to"));
    let mut list = Vec::new();
    for case in cases::all() {
        let own = folder.join(case.name);
        // The large ones take a while to make. Delete the folder after a change to a case.
        if !own.exists() {
            let files = (case.make)();
            std::fs::create_dir_all(&own)?;
            // The page takes one file at a time.
            if files.len() > 1 {
                std::fs::write(
                    own.join("all.zip"),
                    ivlab::exchange::archive::pack(&files).expect("memory takes all"),
                )?;
            }
            files.into_iter().try_for_each(|file| std::fs::write(own.join(file.name), file.bytes))?;
        }
        list.push(serde_json::json!({ "name": case.name, "says": case.says, "quick": case.is_quick }));
    }
    std::fs::write(folder.join("cases.json"), serde_json::to_vec(&list)?)
}
