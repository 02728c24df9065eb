//! The lessons in assets/lessons.

mod claims;
mod exercises;

use std::collections::BTreeSet;
use std::fs;

use ivlab::edit::model::generators::Generated;
use ivlab::teach::chain::Chain;
use ivlab::teach::lesson::{Block, Lesson, Step, assemble, plain};
use ivlab::teach::readings::Reading;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/lessons");
/// The answers and the claims are read at run time, so a change to a lesson needs no new build.
const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/core/lessons");

#[derive(serde::Deserialize)]
struct Entry {
    id: String,
    title: String,
    about: String,
    lecture: String,
    files: BTreeSet<String>,
}

fn names_in(folder: &str) -> BTreeSet<String> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder}: {error}"));
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

fn index() -> Vec<Entry> {
    serde_json::from_slice(&fs::read(format!("{FOLDER}/index.json")).unwrap()).unwrap()
}

fn read(id: &str) -> Lesson {
    let file = |name: String| (name.clone(), fs::read(format!("{FOLDER}/{id}/{name}")).unwrap());
    Lesson::from_files(names_in(&format!("{FOLDER}/{id}")).into_iter().map(file).collect()).unwrap()
}

/// Runs a check on every lesson, and reports the faults of all at once.
#[track_caller]
fn check_each(check: impl Fn(&str, &Lesson, &mut Vec<String>)) {
    let mut all = Vec::new();
    for Entry { id, .. } in index() {
        let mut faults = Vec::new();
        check(&id, &read(&id), &mut faults);
        all.extend(faults.iter().map(|fault| format!("{id}: {fault}")));
    }
    assert!(all.is_empty(), "\n{}", all.join("\n"));
}

#[test]
fn the_index_describes_every_folder() {
    let mut listed = BTreeSet::from(["index.json".to_owned()]);
    for entry in index() {
        let lesson = read(&entry.id);
        assert_eq!(entry.files, names_in(&format!("{FOLDER}/{}", entry.id)));
        assert_eq!(entry.title, lesson.title);
        let [Block::Paragraph(summary)] = &lesson.summary[..] else {
            panic!("the summary of {} is not one paragraph", entry.id)
        };
        assert_eq!(entry.about, plain(summary));
        assert!(!entry.lecture.is_empty() && listed.insert(entry.id));
    }
    assert_eq!(listed, names_in(FOLDER));
}

/// This tries each step's scene, selection, tab, settings and links, and each exercise's start and target.
#[test]
fn each_reads_with_no_message() {
    check_each(|_, lesson, faults| faults.extend(lesson.verify().iter().map(ToString::to_string)));
}

#[test]
fn each_has_a_few_steps_and_then_two_exercises_with_hints() {
    check_each(|_, lesson, faults| {
        let (steps, exercises) = lesson.steps.split_at(lesson.steps.len() - 2);
        if !(3..=6).contains(&steps.len()) || steps.iter().any(|step| step.exercise.is_some()) {
            faults.push("it does not start with 3 to 6 plain steps".into());
        }
        if !exercises.iter().all(|step| step.exercise.as_ref().is_some_and(|task| task.hints.len() >= 2)) {
            faults.push("it does not end in two exercises with hints".into());
        }
    });
}

#[test]
fn every_scene_is_clean_and_in_use() {
    check_each(|_, lesson, faults| {
        let targets = lesson.exercises().flat_map(|step| &step.exercise).map(|exercise| &exercise.target);
        let mut used = BTreeSet::new();
        for scene in lesson.steps.iter().flat_map(|step| &step.view.scene).chain(targets) {
            let mut document = assemble(scene, &lesson.files).unwrap();
            faults.extend(document.diagnostics().iter().map(|found| format!("{scene}: {}", found.message)));
            used.extend(document.names().map(String::from));
        }
        let unused = lesson.files.keys().filter(|name| name.ends_with(".iv") && !used.contains(*name));
        faults.extend(unused.map(|name| format!("{name} is not used")));
    });
}

#[test]
fn every_camera_has_the_whole_scene_in_a_square_view() {
    check_each(|_, lesson, faults| {
        for step in &lesson.steps {
            let Some(viewpoint) = step.view.camera else { continue };
            let targets = step.exercise.iter().map(|exercise| &exercise.target);
            for scene in step.view.scene.iter().chain(targets) {
                let mut document = assemble(scene, &lesson.files).unwrap();
                document.set_time(step.view.time);
                let camera = viewpoint.camera(&document.picture().root.bounds, 1.0);
                let off_centre =
                    |point| camera.project(point, 1.0).map_or(f32::MAX, |seen| seen.abs().max_element());
                let mut reach = 0.0_f32;
                for item in crate::support::instances(&mut document) {
                    let matrix = glam::Affine3A::from(item.matrix);
                    let points = item.mesh.positions.iter().map(|&point| matrix.transform_point3(point));
                    reach = points.map(off_centre).fold(reach, f32::max);
                }
                if reach > 1.0 {
                    faults.push(format!("{}: {scene} reaches {reach} of the way to the edge", step.id));
                }
            }
        }
    });
}

#[test]
fn a_reading_stays_in_a_square_view_from_its_start_to_its_end() {
    check_each(|_, lesson, faults| {
        let reads =
            |step: &&Step| step.view.settings.get("matrices.page").is_some_and(|page| page == "readings");
        for step in lesson.steps.iter().filter(reads) {
            let mut document = lesson.open(step).unwrap();
            let (path, root) = (document.selected().cloned().unwrap(), document.picture().root.clone());
            let chain = Chain::of(&mut document, &path).unwrap();
            let (object, camera) =
                (chain.object(&mut document), step.view.camera.unwrap().camera(&root.bounds, 1.0));
            let mut reach = 0.0_f32;
            for reading in [Reading::CommandPost, Reading::Turtle] {
                for quarters in 0..=4 * chain.motions().count() {
                    let scene = reading.assembly(&chain, quarters as f32 / 4.0, &root, &object);
                    scene.each_of(
                        &(0..scene.instances),
                        |_, _| false,
                        |item, outer, _| {
                            let matrix = *outer * glam::Affine3A::from(item.matrix);
                            let seen = |&point| camera.project(matrix.transform_point3(point), 1.0).unwrap();
                            reach = item
                                .mesh
                                .positions
                                .iter()
                                .map(|point| seen(point).abs().max_element())
                                .fold(reach, f32::max);
                        },
                    );
                }
            }
            if reach > 1.0 {
                faults.push(format!("{}: it reaches {reach} of the way to the edge", step.id));
            }
        }
    });
}

#[test]
fn the_generated_surfaces_are_what_their_settings_make() {
    let lesson = read("surfaces");
    let steps = lesson.steps.iter().filter(|step| step.view.tab.as_deref() == Some("Model"));
    let mut count = 0;
    for step in steps {
        let mut document = lesson.open(step).unwrap();
        let (selected, before) = (document.selected().cloned().unwrap(), document.info());
        let shape = Generated::around(&mut document, &selected).unwrap().unwrap();
        let order = shape.regenerate(&mut document, shape.recipe.clone(), false).unwrap();
        let edits = order.run(&mut document).unwrap();
        ivlab::edit::apply(&mut document, &edits);
        let after = document.info();
        assert_eq!(after.triangles, before.triangles, "{}", step.id);
        crate::support::assert_near([after.area as f32], [before.area as f32]);
        count += 1;
    }
    assert_eq!(count, 5);
}
