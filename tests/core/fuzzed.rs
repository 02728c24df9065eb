//! Each input that a fuzzer has found, and each seed, passes the checks of its target.

#[path = "../../fuzz/src/checks.rs"]
mod checks;

use std::path::Path;

type Check = fn(&[u8]);

#[test]
fn the_fuzzers_findings_and_seeds_pass() {
    let targets: [(&str, Check); _] = [
        ("text", checks::text),
        ("binary", checks::binary),
        ("vrml97", checks::vrml97),
        ("calculator", checks::calculator),
        ("formulas", checks::formulas),
        ("links", checks::links),
        ("lessons", checks::lessons),
    ];
    let fuzz = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz");
    let (mut failed, mut count) = (Vec::new(), 0);
    for (target, check) in targets {
        let folders = ["findings", "seeds"].map(|kind| fuzz.join(kind).join(target).read_dir());
        for path in folders.into_iter().flatten().flatten().map(|entry| entry.unwrap().path()) {
            let bytes = std::fs::read(&path).unwrap();
            count += 1;
            failed.extend(std::panic::catch_unwind(|| check(&bytes)).err().map(|_| path));
        }
    }
    assert!(count > 0 && failed.is_empty(), "{failed:#?}");
}
