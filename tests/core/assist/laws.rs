//! What holds for every scene. With `IVLAB_SAMPLES` set to a folder, the texts before and after each
//! gesture that keeps the picture are left there, for other readers to be tried on.

use glam::Affine3A;
use ivlab::document::{Document, Path};
use ivlab::edit::structure::{self as gesture, Revised, instance_count};
use ivlab::edit::{self, Edit, Place};
use ivlab::scene::Step;
use ivlab::syntax::{Node, Severity};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{instances, open, text};

/// A scene with shared nodes, names that are used twice, comments and mixed layout.
fn scene(choices: &[u8]) -> String {
    const LEAVES: &[&str] = &[
        "Cube { }",
        "Cone { height 1 }",
        "Text3 { string \"a # b\" parts ALL }",
        "Translation { translation 1 2 -1 }",
        "Rotation { rotation 1 1 0 0.7 }",
        "Scale { scaleFactor 1.5 1 -0.75 }",
        "Material { diffuseColor 1 0 0 shininess 0.9 }",
        "BaseColor { rgb 0 1 0 }",
        "DrawStyle { style LINES }",
    ];
    let line_end = if choices.len().is_multiple_of(4) { "\r\n" } else { "\n" };
    let mut body = format!("#Inventor V2.1 ascii{line_end}");
    let (mut open, mut named): (Vec<Option<u8>>, Vec<u8>) = Default::default();
    for (index, &[what, name, layout]) in choices.as_chunks().0.iter().enumerate() {
        let name = Some(name % 8).filter(|name| *name < 4 && !open.contains(&Some(*name)));
        let def = name.map(|name| format!("DEF n{name} ")).unwrap_or_default();
        let usable: Vec<&u8> = named.iter().filter(|name| !open.contains(&Some(**name))).collect();
        match what % 16 {
            0..4 if open.len() < 4 => {
                body += &format!("{def}{} {{", if what % 16 == 0 { "Group" } else { "Separator" });
                open.push(name);
                named.extend(name);
            }
            4..7 if open.pop().is_some() => body += "}",
            7..10 if !usable.is_empty() => {
                body += &format!("USE n{}", usable[usize::from(what) % usable.len()])
            }
            _ => {
                body += &format!("{def}{}", LEAVES[usize::from(what / 16) % LEAVES.len()]);
                named.extend(name);
            }
        }
        body += &match layout % 4 {
            0 => " ".into(),
            1 => format!(" # note{index}.{line_end}{}", "  ".repeat(open.len())),
            _ => format!("{line_end}{}", "  ".repeat(open.len())),
        };
    }
    body + &"} ".repeat(open.len()) + "Cube { width 0.5 }"
}

fn paths(node: &Node, path: &Path, all: &mut Vec<Path>) {
    for (step, child) in Step::all(node).take_while(|_| path.0.len() < 6) {
        all.push(path.join(step.clone()));
        paths(child.node.target(), &path.join(step), all);
    }
}

/// Each instance's matrix, and what else tells how it looks.
fn picture(document: &mut Document) -> Vec<(Affine3A, String)> {
    let look = |item: ivlab::traverse::Item| {
        (
            item.matrix.into(),
            format!("{:?} {:?} {}", item.material, item.mesh.topology, item.mesh.indices.len()),
        )
    };
    instances(document).into_iter().map(look).collect()
}

fn same_picture(before: &[(Affine3A, String)], mut after: Vec<(Affine3A, String)>) -> bool {
    let mut take = |(matrix, look): &(Affine3A, String)| {
        let size = matrix.to_cols_array().iter().fold(1f32, |size, part| size.max(part.abs()));
        let found =
            after.iter().position(|other| other.1 == *look && other.0.abs_diff_eq(*matrix, 1e-3 * size));
        found.map(|index| after.swap_remove(index)).is_some()
    };
    before.iter().all(&mut take) && after.is_empty()
}

/// The edits that take others back, as an editor's history works them out.
fn inverse(old: &str, edits: &[Edit]) -> Vec<Edit> {
    let mut edits = edits.to_vec();
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    assert!(edits.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start), "{edits:?} overlap");
    let mut shift = 0;
    let invert = |edit: &Edit| {
        let start = edit.range.start.wrapping_add_signed(shift);
        shift += edit.insert.len() as isize - edit.range.len() as isize;
        Edit::new(&edit.file, start..start + edit.insert.len(), &old[edit.range.clone()])
    };
    edits.iter().map(invert).collect()
}

const GESTURES: [&str; 10] =
    ["unique", "extract", "group", "pose", "move", "duplicate", "instance", "isolate", "hide", "delete"];

fn perform(document: &mut Document, which: &str, at: &Path, to: &Path, extra: usize) -> Revised {
    let place = [Place::Before, Place::After, Place::First, Place::Last][extra % 4];
    match which {
        "unique" => gesture::make_unique(document, at),
        "extract" => gesture::extract(document, at, "twin").map(|done| done.0),
        "group" => gesture::group(document, at, 1 + extra % 3),
        "pose" | "move" => gesture::move_node(document, at, to, place, which == "pose"),
        "duplicate" => gesture::duplicate(document, at),
        "instance" => {
            gesture::copy(document, at).and_then(|clip| gesture::paste_instance(document, &clip, to, place))
        }
        "isolate" => gesture::isolate(document, at),
        "hide" => gesture::toggle_hidden(document, at),
        _ => gesture::delete(document, at, 1 + extra % 2),
    }
}

fn check(source: &str, which: &str, [at, to, extra]: [usize; 3]) -> Result<(), TestCaseError> {
    let (mut document, mut all) = (open(source), Vec::new());
    paths(&document.scene().root, &Path::default(), &mut all);
    let (at, to, before) = (&all[at % all.len()], &all[to % all.len()], picture(&mut document));
    let kind = document.scene().locate(at).unwrap().node.kind;
    let Ok(revision) = perform(&mut document, which, at, to, extra) else { return Ok(()) };
    edit::apply(&mut document, &revision.edits);
    let result = text(&document).to_owned();
    let story = format!("{which} {at:?} to {to:?}\n{source}\nbecame\n{result}");
    prop_assert!(document.diagnostics().iter().all(|found| found.severity != Severity::Error), "{story}");
    prop_assert_eq!(source.contains('\r'), result.contains('\r'));
    prop_assert!(!source.contains('\r') || !result.replace("\r\n", "").contains('\n'), "{story}");
    if which != "delete" {
        prop_assert!(
            source
                .split_whitespace()
                .filter(|word| word.starts_with("note"))
                .all(|note| result.contains(note)),
            "{story}"
        );
    }
    let selected = revision.selection.as_ref().and_then(|path| document.scene().locate(path));
    if !matches!(which, "group" | "pose" | "delete") {
        prop_assert_eq!(selected.map(|at| at.node.kind), Some(kind), "{}", story);
    }
    if which == "unique" {
        prop_assert_eq!(instance_count(&mut document, at), 1, "{}", story);
    }
    if GESTURES[..4].contains(&which) {
        prop_assert!(same_picture(&before, picture(&mut document)), "{story}");
        if let Some(folder) = std::env::var_os("IVLAB_SAMPLES").filter(|_| result != source) {
            let file = |end| std::path::Path::new(&folder).join(format!("{which}-{extra}-{end}.iv"));
            std::fs::write(file("before"), source).and(std::fs::write(file("after"), &result))?;
        }
    }
    edit::apply(&mut document, &inverse(source, &revision.edits));
    prop_assert_eq!(text(&document), source);
    Ok(())
}

proptest! {
    #![proptest_config(Config { cases: 250, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn gestures_keep_names_comments_and_pictures_and_can_be_undone(
        choices in prop::collection::vec(any::<u8>(), 0..66),
        picks in prop::array::uniform3(0usize..1000),
    ) {
        for which in GESTURES {
            check(&scene(&choices), which, picks)?;
        }
    }

    #[test]
    fn on_broken_text_nothing_panics_and_no_edits_overlap(
        choices in prop::collection::vec(any::<u8>(), 0..45),
        [at, to, cut] in prop::array::uniform3(0usize..1000),
        slip in prop::sample::select(vec!["", "{", "}", "\"", "[", " USE ", " DEF ", "−", " = ", ","]),
    ) {
        use ivlab::edit::{assist, inspect};
        let mut source = scene(&choices);
        let cut = 21 + cut % (source.len() - 21);
        source.replace_range(cut..=cut, slip);
        let (mut document, mut all) = (open(&source), vec![Path::default()]);
        paths(&document.scene().root, &Path::default(), &mut all);
        for which in GESTURES {
            if let Ok(revision) = perform(&mut document, which, &all[at % all.len()], &all[to % all.len()], cut) {
                let result = edit::apply_to_text(&source, &revision.edits);
                prop_assert_eq!(&edit::apply_to_text(&result, &inverse(&source, &revision.edits)), &source);
            }
        }
        for fix in assist::fixes_at(&mut document, "scene.iv", &(0..source.len())) {
            inverse(&source, &fix.edits);
        }
        for offset in (cut - 8..source.len().min(cut + 8)).filter(|&offset| source.is_char_boundary(offset)) {
            assist::completions(&mut document, "scene.iv", offset);
            assist::help(&mut document, "scene.iv", offset);
            assist::adornments(&mut document, "scene.iv", &(offset..source.len()));
            assist::Nudge::at(&mut document, "scene.iv", offset);
        }
        for path in &all {
            let at = document.scene().locate(path).unwrap();
            inspect::field_rows(&document, &at);
        }
    }
}
