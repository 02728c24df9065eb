//! Which lessons of one title are editions of each other, and what becomes of their ticks.

use ivlab::teach::lesson::Lesson;
use ivlab::teach::lesson::progress::Record;

const TOWER: &str = include_str!("../../../assets/new-lesson.md");
const EXTRA: &str =
    "\n## More\n```exercise\nstart: tower.iv\ntarget: ball.iv\n```\n```scene ball.iv\nSphere {}\n```\n";

fn read(text: &str) -> Lesson {
    let lesson = Lesson::read("lesson.md", text, []);
    assert_eq!(lesson.problems, []);
    lesson
}

fn homework(task: &str, start: &str, target: &str) -> Lesson {
    read(&format!("{}\n{task}\n", super::lesson_text("", start, target)))
}

#[test]
fn a_corrected_edition_keeps_its_key_and_the_ticks_that_still_hold() {
    let (old, id) = (read(TOWER), "build-a-second-tower");
    for (text, solved) in [
        (TOWER.replace("without copying", "and do not copy"), Some(id)),
        (TOWER.replace("Build a second tower", "Twins"), Some("twins")),
        (TOWER.replace("\nUSE Tower", "\n\n  USE Tower  # again"), Some(id)),
        (TOWER.to_owned() + EXTRA, Some(id)),
        (TOWER.replace("translation 3 0 0", "translation 4 0 0"), None),
    ] {
        let new = read(&text);
        assert_eq!(new.key_among(&[(&old.key(), &old)]), old.key(), "{text}");
        let mut record = Record { solved: [id.to_owned()].into(), ..Record::default() };
        record.carry_over(&old, &new);
        let ticked: Vec<_> =
            new.exercises().map(|step| &*step.id).filter(|id| record.solved.contains(*id)).collect();
        assert_eq!(ticked, Vec::from_iter(solved), "{text}");
    }
}

#[test]
fn namesakes_get_keys_of_their_own() {
    let all = [
        homework("Match the ghost.", "Cube {}", "Cube { width 4 }"),
        homework("Match the ghost.", "Cube {}", "Translation { translation 0 2 0 } Cube {}"),
        homework("Make the ball larger.", "Sphere {}", "Sphere { radius 2 }"),
        read("# Test\n## Task\nOnly something to read."),
    ];
    let mut keys: Vec<String> = Vec::new();
    let key_of = |lesson: &Lesson, keys: &[String]| {
        lesson.key_among(&keys.iter().map(String::as_str).zip(&all).collect::<Vec<_>>())
    };
    for lesson in &all {
        let key = key_of(lesson, &keys);
        assert!(key.starts_with(&lesson.key()) && !keys.contains(&key), "{key}");
        keys.push(key);
    }
    // Progress from before namesakes were told apart is stored under this one.
    assert_eq!(keys[0], all[0].key());
    assert_eq!(
        key_of(&homework("Make the ball bigger.", "Sphere {}", "Sphere { radius 2 }"), &keys),
        keys[2]
    );
}
