//! Input past a limit is refused with its cause, and input inside them is measured rightly.

#[path = "../../benches/hostile/cases.rs"]
mod cases;

use ivlab::document::Document;
use ivlab::exchange::{File, arrange, link};
use ivlab::syntax::{self, Encoding};

use crate::support::*;

/// All that a user is told on opening the files.
fn told(files: Vec<File<'static>>) -> Result<Vec<String>, String> {
    let mut files = arrange::gather(files).map_err(|error| error.to_string())?;
    let mut told = Vec::new();
    if files[0].name.ends_with(".link") {
        files = link::decode(str::from_utf8(&files[0].bytes).unwrap()).map_err(|error| error.to_string())?.1;
    }
    if let Some(format) = ivlab::exchange::format::Format::of_foreign(&files[0].name, &files[0].bytes) {
        let made = ivlab::exchange::convert::import(format, &files[0], "main.iv", &|_| None)?;
        (files, told) = (made.files, made.messages);
    }
    let mut document = Document::new();
    for File { name, bytes } in files {
        document.insert(&name, bytes.into_owned()).map_err(|error| error.to_string())?;
    }
    let info = document.info();
    assert!(info.area.is_finite() && info.centroid.into_iter().flatten().all(f64::is_finite), "{info:?}");
    Ok([told, messages(&mut document)].concat())
}

#[test]
fn hostile_input_gets_its_message() {
    with_deep_stack(|| {
        let wrong = cases::all().into_iter().filter(|case| case.is_quick).filter_map(|case| {
            let told = told((case.make)()).unwrap_or_else(|refusal| vec![refusal]).join("\n");
            let is_right = told.contains(case.says) && told.is_empty() == case.says.is_empty();
            (!is_right).then(|| format!("{}: {told:.300}", case.name))
        });
        let wrong: Vec<String> = wrong.collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    });
}

#[test]
fn a_load_in_slices_is_refused_as_a_whole_one_is() {
    let case = cases::all().into_iter().find(|case| case.name == "many-point-sets").unwrap();
    let mut document = open(str::from_utf8(&(case.make)()[0].bytes).unwrap());
    let slices = std::iter::from_fn(|| document.work(&|| false)).count();
    assert!(slices > 2 && messages(&mut document)[0].contains(case.says));
}

#[test]
fn a_load_stops_pausing_once_getting_back_to_its_place_is_most_of_the_work() {
    let wide = format!("DEF l0 Group {{ {} }}", "Separator { } ".repeat(1000));
    let doubled: String = (0..10).map(|n| format!("DEF l{} Group {{ USE l{n} USE l{n} }}", n + 1)).collect();
    let mut document = open(&format!("{wide} {doubled} Cube {{ }}"));
    let slices = std::iter::from_fn(|| document.work(&|| false)).count();
    assert!((3..100).contains(&slices) && document.info().instances == 1, "{slices}");
}

#[test]
fn gzip_is_read_whatever_size_its_end_states_and_only_within_the_room() {
    let packed = |text: &str| syntax::export(text, Encoding { gzip: true, ..Encoding::default() });
    for parts in [&["Cube { }"][..], &["Cube { } Cone", " { }"], &["Cube", ""]] {
        let (bytes, text) = (parts.iter().flat_map(|part| packed(part)).collect::<Vec<u8>>(), parts.concat());
        assert_eq!(syntax::import_within(&bytes, text.len()).unwrap().text, text);
        assert!(syntax::import_within(&bytes, text.len() - 1).unwrap_err().0.contains("512 MB"));
    }
    assert!(syntax::import_within(&[0xe9; 4][..], 11).is_err());
}

#[test]
fn the_values_that_protos_copy_count_in_full_before_they_are_written() {
    let proto = format!("PROTO P [ field MFFloat r [ {} ] ] {{ LOD {{ range IS r }} }}", "1 ".repeat(1000));
    let scene = open(&format!("#VRML V2.0 utf8\n{proto} {}", "P { } ".repeat(50))).scene();
    assert_eq!(syntax::least_size(&ivlab::exchange::plain::restate(&scene, true).root), 100_000);
}

#[test]
fn the_errors_of_a_text_are_counted_only_up_to_a_limit() {
    let mut document = open(&"Cube { width } ".repeat(20_000));
    assert_eq!((document.node_count(), document.diagnostics().len()), (10_000, 200));
}

/// Each instance is measured on its own, with none of the short cuts.
#[test]
fn turned_and_stretched_instances_measure_as_their_triangles_do() {
    let levels = |inner: String, n: usize| {
        let scale = ["1 1 1", "2 2 2", "1 0.5 3", "-1 1 1", "1 1 0"][n % 5];
        let turn = format!("Transform {{ translation 1 {n} 0 rotation 1 2 {n} 1 scaleFactor {scale} }}");
        format!("Separator {{ DEF l{n} {inner} {turn} USE l{n} Rotation {{ rotation {n} 1 0 2 }} USE l{n} }}")
    };
    for (leaf, count) in [("Sphere { } Cone { height 5 }", 2), ("Cylinder { radius 3 }", 5), ("Cube { }", 9)]
    {
        let mut document = open(&(0..count).fold(format!("Separator {{ {leaf} }}"), levels));
        let (mut area, mut moment, mut corners) = (0.0, glam::DVec3::ZERO, Vec::new());
        for item in instances(&mut document) {
            for triangle in
                item.mesh.triangles().map(|points| points.map(|at| item.matrix.transform_point3(at)))
            {
                let [a, b, c] = triangle.map(|point| point.as_dvec3());
                let own = (b - a).cross(c - a).length() / 2.0;
                (area, moment) = (area + own, moment + (a + b + c) / 3.0 * own);
                corners.extend(triangle);
            }
        }
        let (info, bounds) = (document.info(), ivlab::geometry::Aabb::of(corners));
        assert_near([info.area as f32], [area as f32]);
        assert_near(info.centroid.unwrap().map(|value| value as f32), (moment / area).as_vec3().to_array());
        assert_near(info.bounds.unwrap().min, bounds.min.to_array());
        assert_near(info.bounds.unwrap().max, bounds.max.to_array());
    }
}
