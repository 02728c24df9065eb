//! Reading lessons.

use glam::vec3;
use ivlab::teach::lesson::{Align, Aspects, Block, Inline, Lesson, Link, SETTINGS, Viewpoint, locate};

use super::lesson_text;
use crate::support::{open, text};

fn problems(text: &str) -> Vec<String> {
    Lesson::read("lesson.md", text, []).verify().iter().map(ToString::to_string).collect()
}

fn words(text: &str) -> Inline {
    Inline::Text(text.into())
}

#[test]
fn a_lesson_of_format_1_still_reads() {
    let frozen = include_str!("format-1.md");
    let lesson = Lesson::read("frozen.md", frozen, []);
    assert_eq!(lesson.verify(), []);
    assert_eq!(Lesson::read("frozen.md", &format!("\u{feff}{}", frozen.replace('\n', "\r\n")), []), lesson);
    let [first, second, last] = &lesson.steps[..] else { panic!("{:?}", lesson.steps) };
    assert_eq!(
        [&lesson.title, &first.id, &second.id, &last.id],
        ["Frozen", "a-first-step", "the-same-scene", "last"]
    );

    let camera = Viewpoint { eye: vec3(4.0, 3.0, 8.0), target: Some(vec3(0.0, 1.0, 0.0)), flat: false };
    assert_eq!((first.view.camera, first.view.tab.as_deref()), (Some(camera), Some("Matrices")));
    assert_eq!(first.view.settings["matrices.page"], "frames");
    let mut document = lesson.open(first).unwrap();
    assert!(text(&document).contains("angle 0.5"));
    assert_eq!((document.time(), &*document.selection().unwrap().type_name), (1.5, "Cube"));
    let tags: Vec<_> = document.bookmarks.iter().map(|mark| mark.tag).collect();
    assert_eq!(tags, ["stepper", "collide.a", "collide.b"]);
    let Block::Paragraph(inlines) = &first.body[0] else { panic!() };
    let links = inlines
        .iter()
        .filter_map(|inline| if let Inline::Link(link, _) = inline { Some(link.clone()) } else { None });
    let pivots = Link::Lesson { name: "pivots".into(), step: Some("hinge".into()) };
    let expected = [
        Link::Node("Hand".into()),
        Link::Step("last".into()),
        pivots,
        Link::Web("https://example.org/".into()),
    ];
    assert_eq!(links.collect::<Vec<_>>(), expected);

    assert_eq!((second.view.scene.as_deref(), second.view.time), (Some("arm.iv"), 0.0));
    let items = [vec![words("One")], vec![words("Two, with "), Inline::Code("code".into())]];
    let cells = |cells: [&str; 2]| cells.map(|cell| vec![words(cell)]).to_vec();
    assert_eq!(
        second.body,
        [
            Block::List { start: None, items: items.map(|item| vec![Block::Paragraph(item)]).into() },
            Block::Table {
                align: vec![Align::Left, Align::Right],
                head: cells(["a", "b"]),
                rows: vec![cells(["1", "2"])]
            },
            Block::Quote(vec![Block::Code { language: "iv".into(), text: "Cube {}\n".into() }]),
        ]
    );

    let exercise = last.exercise.as_ref().unwrap();
    assert_eq!((exercise.tolerance, exercise.aspects), (0.05, Aspects::COLORS | Aspects::NORMALS));
    assert_eq!((&exercise.times[..], exercise.tries.len(), exercise.hints.len()), (&[0.0, 1.0][..], 1, 1));
    assert_eq!(
        exercise.rules.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "),
        "Change only `translation` fields and angles. Use `RotationXYZ` or `Rotation`. Do not use `Scale`. \
         Use at most 1 `Cube` node. Use at least 2 shapes."
    );
    assert_eq!(lesson.open(last).unwrap().names().collect::<Vec<_>>(), ["arm.iv", "spare.iv"]);
}

#[test]
fn the_manual_s_example_has_no_mistake() {
    let example = include_str!("../../../docs/writing-lessons.md").split("````").nth(1).unwrap();
    assert_eq!(problems(example.strip_prefix("markdown\n").unwrap()), [""; 0]);
}

#[test]
fn each_setting_is_one_of_the_page_s() {
    let sources = crate::layers::sources(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/app"));
    let page: String = sources.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    for (key, values) in SETTINGS {
        assert!(page.contains(&format!("Setting::new(\"{key}\"")), "{key}");
        assert!(values.split_whitespace().all(|value| page.contains(&format!("\"{value}\""))), "{key}");
    }
}

#[test]
fn mistakes_have_a_line_and_a_cause() {
    for (keys, expected) in [
        ("selct: Cube", "line 6: there is no key `selct`; did you mean `select`?"),
        ("select: Bx", "line 6: the scene has no node `Bx`; did you mean `Box`?"),
        ("select: Box[2]", "line 6: there is no `Box[2]`, since the count ends at 1"),
        ("graph.page: dog", "line 6: expected one of dag, tree, table, found `dog`"),
        ("time: soon", "line 6: expected a number, found `soon`"),
        ("target: other.iv", "line 6: `target` stands twice"),
        ("files: strat.iv", "line 6: the lesson has no file `strat.iv`; did you mean `start.iv`?"),
        ("forbid: Scael", "line 6: there is no node type `Scael`; did you mean `Scale`?"),
        ("reuse: Ball", "line 6: the target uses `Ball` only once"),
        (
            "change: angels",
            "line 6: there is no type, field or node of the start called `angels`; did you mean `angles`?",
        ),
        ("try: a=1", "line 6: there is no parameter `a`; the scene has no `# @param` comments"),
        ("hint: [Back](#tsak)", "line 6: there is no step `tsak`; did you mean `task`?"),
        (
            "forbid: Sphere",
            "line 5: the target fails its own exercise: Do not use `Sphere`. The scene has 1.",
        ),
        ("just words", "line 6: expected `key: value`, found `just words`"),
    ] {
        assert_eq!(problems(&lesson_text(keys, "DEF Box Cube {}", "DEF Ball Sphere {}")), [expected]);
    }
    assert_eq!(
        problems(&lesson_text("", "Cube {}", "Cube {}")),
        ["line 4: the start passes the exercise as it is"]
    );
    assert!(problems(&lesson_text("", "", "Cube {}\nUSE Nothing"))[0].starts_with("line 13: "));
    assert_eq!(
        problems("---\nformat: 2\n---\n# A"),
        ["line 2: this lesson needs a newer ivlab: this one reads format 1"]
    );
}

#[test]
fn a_stranger_s_markdown_stays_text() {
    let text = "# A\n<script>x</script>\n\n[a](javascript:alert(1)) <b>b</b> ![c](https://example.org/c.png) \
                [d](lesson:../../x) ![e](e.svg)\n## B";
    let lesson = Lesson::read("lesson.md", text, [("e.svg".into(), b"<svg/>".to_vec())]);
    let paragraphs =
        ["<script>x</script>", "a <b>b</b> c d e"].map(|text| Block::Paragraph(vec![words(text)]));
    assert_eq!(lesson.summary, paragraphs);
    assert_eq!(lesson.problems.iter().map(|problem| problem.line).collect::<Vec<_>>(), [4; 4]);

    let deep = format!("{} {}a{}", ">".repeat(20_000), "**".repeat(5000), "**".repeat(5000));
    let tree = format!("{:?}", Lesson::read("lesson.md", &deep, []).summary);
    assert!(tree.len() < 400 && tree.contains("Text(\"a\")"), "{tree}");
}

#[test]
fn a_lesson_is_found_by_its_name_and_keeps_the_files_beside_it() {
    assert_eq!(Lesson::find(["README.md", "a.iv"]), None);
    assert_eq!(Lesson::find(["week.md"]), Some("week.md"));
    let files = [
        ("one/lesson.md", "# A\n## B\n```step\nscene: a.iv\n```"),
        ("one/a.iv", "#Inventor V2.1 ascii\nFile { name \"parts/b.iv\" } File { name \"c.iv\" }"),
        ("one/parts/b.iv", "#Inventor V2.1 ascii\nCube {}"),
        ("c.iv", "#Inventor V2.1 ascii\nCone {}"),
    ];
    let lesson = Lesson::from_files(files.map(|(name, text)| (name.into(), text.into())).into()).unwrap();
    assert_eq!(lesson.open(&lesson.steps[0]).unwrap().names().collect::<Vec<_>>(), ["a.iv", "parts/b.iv"]);
    assert_eq!(Vec::from_iter(lesson.wanted()), ["c.iv"]);
}

#[test]
fn a_node_is_named_by_the_uses_that_are_drawn() {
    let mut document =
        open("Switch { DEF Wheel Group { Cone {} } DEF Spare Cube {} } USE Wheel Group { USE Wheel }");
    let mut indices =
        |node| locate(&mut document, node).unwrap().0.iter().map(|step| step.index).collect::<Vec<_>>();
    assert_eq!(
        [indices("Wheel"), indices("Wheel[2]/Cone"), indices("Spare")],
        [vec![1], vec![2, 0, 0], vec![0, 1]]
    );
}
