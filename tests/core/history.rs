//! Journals of edits, the thinning of versions, and text that is edited without being read.

use ivlab::document::Document;
use ivlab::exchange::history::{self, Edit, Excerpt, MAX_HISTORY, MAX_VERSIONS, Reason, Version};
use ivlab::syntax::Text;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const MINUTE: f64 = 60_000.0;

fn version(serial: u32, minute: f64, reason: Reason) -> Version {
    Version { serial, base: 1, time: minute * MINUTE, reason, base_size: 1000, edits_size: serial.into() }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(10),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_replayed_journal_gives_the_edited_text(
        repeats in prop::sample::select(vec![0, 3, 20_000]),
        steps in prop::collection::vec((0.0..1.0, 0..9usize, "[aé😀\r\n]{0,4}"), 0..30),
    ) {
        let start = "aé😀\r\n".repeat(repeats);
        let (mut text, mut edits) = (Text::from(start.clone()), Vec::new());
        for (place, length, insert) in steps {
            let at = (place * text.as_str().len() as f64) as usize;
            let range = text.clamp(at..at + length * length * length);
            let units = text.to_utf16(range.start)..text.to_utf16(range.end);
            text.replace(range, &insert);
            edits.push(Edit { range: units, insert });
        }
        prop_assert_eq!(history::replay(&start, &edits), text.as_str());
    }

    #[test]
    fn history_is_bounded_and_keeps_the_last_deletion(
        steps in prop::collection::vec((0.0..3000.0, any::<bool>(), any::<bool>()), 1..200),
        size in prop::sample::select(vec![1000u64, 30 << 20, 200 << 20]),
    ) {
        let (mut versions, mut now, mut base) = (Vec::new(), 0.0, 0);
        for (serial, (wait, is_deletion, is_snapshot)) in (1..).zip(steps) {
            now += wait;
            base = if is_snapshot { serial } else { base };
            let reason = if is_deletion { Reason::Deletion } else { Reason::Time };
            versions.push(Version { base, base_size: size, edits_size: 0, ..version(serial, now, reason) });
            let kept = history::thin(&versions, now * MINUTE);
            let last = versions.iter().rfind(|version| version.reason == Reason::Deletion);
            prop_assert!(last.is_none_or(|version| kept.contains(&version.serial)));
            versions.retain(|version| kept.contains(&version.serial));
            let snapshots = versions.chunk_by(|a, b| a.base == b.base).count() as u64;
            prop_assert!(versions.len() <= MAX_VERSIONS && snapshots * size <= MAX_HISTORY.max(size));
        }
    }
}

#[test]
fn a_day_of_work_keeps_its_start_and_thins_with_age() {
    let mut versions = vec![version(0, 0.0, Reason::Opened)];
    for serial in 1..=300 {
        let now = f64::from(serial) * 2.0;
        versions.push(version(serial, now, Reason::Time));
        let kept = history::thin(&versions, now * MINUTE);
        versions.retain(|version| kept.contains(&version.serial));
    }
    let minutes: Vec<_> = versions.iter().map(|version| (version.time / MINUTE) as u32).collect();
    assert_eq!(minutes[..7], [0, 118, 238, 358, 478, 488, 498]);
    assert!(minutes.ends_with(&[594, 596, 598, 600]));
}

#[test]
fn an_excerpt_marks_the_lines_that_differ() {
    let excerpt = history::excerpt("1\n2\n3\n4\nold\nolder\nend\n", "1\n2\n3\n4\nnew\nend\n");
    let [before, changed, after] = ["2\n3\n4\n", "old\nolder\n", "end\n"].map(String::from);
    assert_eq!(excerpt, Excerpt { line: Some(5), before, changed, after });
    assert_eq!(history::excerpt("same", "same").line, None);
    assert_eq!(history::excerpt("a\n", "a\na\n").changed, "");
}

#[test]
fn a_suspended_document_is_edited_without_being_read() {
    let mut document = Document::from_text("a.iv", "#Inventor V2.1 ascii\nCube { } Nonsense {{");
    document.set_suspended(true);
    assert!(document.edit("a.iv", 30..41, "Cone { }"));
    assert_eq!(document.work(&|| true), None);
    assert_eq!((document.info().triangles, document.diagnostics()), (0, Vec::new()));
    assert_eq!(document.path_at("a.iv", 23), None);
    document.set_suspended(false);
    let mut fresh = Document::from_text("a.iv", "#Inventor V2.1 ascii\nCube { } Cone { }");
    assert_eq!(document.info().triangles, fresh.info().triangles);
}
