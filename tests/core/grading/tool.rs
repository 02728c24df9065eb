//! `ivlab grade`, run as a teacher runs it.

use std::io::Write;
use std::path::Path;

use ivlab::exchange::{File, Manifest, archive, link};

use super::lesson_text;
use crate::cli::run;
use crate::support::HEADER;

const RIGHT: &str = "Cube { width 4 }";

fn scene(body: &str) -> Vec<u8> {
    format!("{HEADER}{body}").into_bytes()
}

fn put(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    std::fs::write(folder.join(name), bytes).unwrap();
}

fn link_to(name: &str, bytes: Vec<u8>) -> String {
    let manifest = Manifest { main: name.into(), ..Manifest::default() };
    format!("https://example.org/#{}", link::encode(&manifest, &[File::new(name, bytes)]).unwrap())
}

/// A lesson whose start includes a file, and a right answer.
fn course() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    put(folder.path(), "week/lesson.md", "# A\n## Widen\n```exercise\nstart: start.iv\ntarget: done.iv\n```");
    put(folder.path(), "week/start.iv", scene("File { name \"parts/unit.iv\" }"));
    put(folder.path(), "week/parts/unit.iv", scene("Cube {}"));
    put(folder.path(), "week/done.iv", scene("DEF Box Cube { width 4 }"));
    put(folder.path(), "right.iv", scene(RIGHT));
    folder
}

#[test]
fn each_submission_gets_its_row_whatever_it_holds() {
    let course = course();
    let folder = course.path();
    let include = |name: &str| scene(&format!("File {{ name \"{name}\" }}"));
    let two = [File::new("x/main.iv", include("b.iv")), File::new("x/b.iv", scene(RIGHT))];
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&vec![b' '; 1 << 20]).unwrap();
    let links = format!("Ann,{}\nBob,{}\n", link_to("a.iv", scene(RIGHT)), link_to("a.iv", scene("Cone {}")));
    let submissions = [
        ("a.iv", scene(RIGHT), "pass"),
        ("b.iv", scene("Translation { translation 1 0 0 } Cube { width 4 }"), "fail"),
        ("c.iv", scene("Scale { scaleFactor 2 1 1 } File { name \"parts/unit.iv\" }"), "pass"),
        ("d.zip", archive::pack(&two).unwrap(), "pass"),
        ("e.txt", format!("Here: {}.\nThanks", link_to("a.iv", scene(RIGHT))).into(), "pass"),
        ("f/start.iv", include("b.iv"), "pass"),
        ("g.iv", scene("Cube { width"), "error"),
        ("h.zip", b"PK\x03\x04 cut".to_vec(), "error"),
        ("i.iv.gz", gzip.finish().unwrap().repeat(40), "error"),
        ("j.iv", include("a.iv"), "error"),
        ("k.iv", include("../week/done.iv"), "error"),
        ("l.iv", include("done.iv"), "error"),
        ("m.iv", include(&folder.join("right.iv").to_string_lossy()), "error"),
        ("n.csv", links.into(), "pass fail"),
    ];
    submissions.iter().for_each(|(name, bytes, _)| put(folder, &format!("in/{name}"), bytes));
    put(folder, "in/f/b.iv", scene(RIGHT));
    put(folder, "in/.hidden", "");
    let (status, json, stderr) = run(folder, "grade week in gone.iv --json", "");
    let rows: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
    let results: Vec<_> = rows.iter().map(|row| row["result"].as_str().unwrap()).collect();
    assert_eq!(results.join(" "), submissions.map(|submission| submission.2).join(" ") + " error", "{json}");
    assert_eq!((status, &*stderr), (1, "6 of 16 passed, and 8 could not be checked\n"));
    let message = "The part that should be `Box` is 1 too far along +x.";
    let feedback = serde_json::json!([{ "kind": "moved", "message": message }]);
    assert_eq!(
        rows[1],
        serde_json::json!({ "file": "in/b.iv", "result": "fail", "matched": 0, "parts": 1, "feedback": feedback })
    );
    assert_eq!(rows[8]["feedback"][0]["message"], "The files hold more than the limit of 32 MB.");
    assert_eq!(rows[14]["file"], "in/n.csv:2 Bob");
}

/// The row of a student's folder with these files, from its result on.
fn row_of(files: &[(&str, &[u8])]) -> String {
    let course = course();
    files.iter().for_each(|(name, bytes)| put(course.path(), &format!("in/a/{name}"), bytes));
    let (_, csv, _) = run(course.path(), "grade week in", "");
    csv.split_once("in/a,").unwrap().1.trim_end().into()
}

#[test]
fn no_guess_is_made_among_several_scenes() {
    let (right, wrong) = (&*scene(RIGHT), &*scene("Cone {}"));
    for [one, other] in
        [["draft.iv", "final.iv"], ["Ann/start.iv", "Bob/start.iv"], ["Ann/start.iv", "Bob/mine.iv.txt"]]
    {
        let class = archive::pack(&[File::new(one, right), File::new(other, wrong)]).unwrap();
        for row in [row_of(&[(one, wrong), (other, right)]), row_of(&[("all.zip", &class)])] {
            assert!(row.starts_with("error,") && row.contains(&format!("`{one}` and `{other}`")), "{row}");
        }
    }
    for (answer, other) in [("start.iv", "draft.iv"), ("start.iv", "old/start.iv"), ("z.iv", "unit.iv")] {
        assert_eq!(row_of(&[(answer, right), (other, wrong)]), "pass,1,1,", "{other}");
    }
}

#[test]
fn a_report_is_no_answer_and_hides_none() {
    let report = ("report.pdf", &b"%PDF-1.4"[..]);
    assert_eq!(row_of(&[report]), "error,0,1,\"`report.pdf` is a document, not a scene.\"");
    assert_eq!(row_of(&[("a.iv", b"")]), "error,0,1,`a.iv` is empty.");
    let packed = archive::pack(&[File::new("a.iv", scene(RIGHT))]).unwrap();
    for answer in [("a.zip", &*packed), ("link.txt", link_to("a.iv", scene(RIGHT)).as_bytes())] {
        assert_eq!(row_of(&[answer, report, ("Thumbs.db", b"x")]), "pass,1,1,");
    }
}

#[test]
fn a_failure_comes_with_the_warnings_that_may_explain_it() {
    let row = row_of(&[("a.iv", b"\nCube { widht 4 }")]);
    let end = "Line 2: Cube has no field `widht`; did you mean `width`?";
    assert!(row.starts_with("fail,") && row.contains(end) && !row.contains("header"), "{row}");
    assert_eq!(row_of(&[("a.iv", b"Cube { width 4 colour 1 }")]), "pass,1,1,");
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_in_a_submission_is_not_followed() {
    let course = course();
    put(course.path(), "in/b/start.iv", scene("File { name \"x.iv\" }"));
    for name in ["in/a.iv", "in/b/x.iv"] {
        std::os::unix::fs::symlink(course.path().join("right.iv"), course.path().join(name)).unwrap();
    }
    let (_, csv, _) = run(course.path(), "grade week in", "");
    assert_eq!(csv.matches(",error,").count(), 2, "{csv}");
}

#[test]
fn the_table_runs_no_formula_and_is_no_submission() {
    let course = course();
    put(course.path(), "=1+1;@a.iv", scene(RIGHT));
    let (status, csv, _) = run(course.path(), "grade week =1+1;@a.iv", "");
    assert_eq!((status, &*csv), (0, "file,result,matched,parts,feedback\n'=1+1;'@a.iv,pass,1,1,\n"));

    put(course.path(), "in/a.iv", scene(RIGHT));
    for _ in 0..2 {
        assert_eq!(run(course.path(), "grade week in -o in/grades.csv", "").0, 0);
    }
    let written = std::fs::read_to_string(course.path().join("in/grades.csv")).unwrap();
    assert_eq!(written, "\u{feff}file,result,matched,parts,feedback\nin/a.iv,pass,1,1,\n");
    assert_eq!(run(course.path(), "grade week right.iv -o right.iv", "").0, 1);
    assert_eq!(std::fs::read(course.path().join("right.iv")).unwrap(), scene(RIGHT));
}

#[test]
fn an_exercise_comes_in_many_forms() {
    let (course, single) = (course(), lesson_text("", "Cube {}", RIGHT));
    put(course.path(), "single.md", &single);
    put(course.path(), "packed.zip", archive::pack(&[File::new("w/lesson.md", single.as_bytes())]).unwrap());
    let link = link_to("lesson.md", single.into());
    put(course.path(), "link.txt", &link);
    for exercise in ["week/lesson.md", "single.md", "packed.zip", &link, "link.txt", "week/done.iv"] {
        let status = |file| run(course.path(), &format!("grade {exercise} {file}"), "").0;
        assert_eq!((status("right.iv"), status("week/parts/unit.iv")), (0, 1), "{exercise}");
    }
}

#[test]
fn a_built_in_lesson_s_exercise_is_chosen_by_id_or_number() {
    let course = course();
    let (status, listing, _) = run(course.path(), "grade primitives --verify", "");
    assert_eq!(status, 0);
    let id = listing.lines().nth(1).unwrap().split_whitespace().nth(1).unwrap();
    let graded = |choice| run(course.path(), &format!("grade primitives right.iv -e {choice}"), "");
    assert!(graded(id).1.contains("right.iv,fail,") && graded(id) == graded("2"));
    for args in ["grade primitives right.iv", "grade primitives right.iv -e 99"] {
        let (status, _, stderr) = run(course.path(), args, "");
        assert!(status == 2 && stderr.contains(id), "{stderr}");
    }
    assert_eq!(run(course.path(), "grade primitives", "").0, 2);
    assert!(run(course.path(), "grade primitive right.iv", "").2.contains("primitives"));
}

#[test]
fn a_lesson_with_a_mistake_grades_nothing() {
    let course = course();
    put(course.path(), "bad.md", lesson_text("forbd: Cube", "", RIGHT));
    let message = "bad.md:6: error: there is no key `forbd`; did you mean `forbid`?\n";
    assert_eq!(run(course.path(), "grade bad.md right.iv", ""), (1, String::new(), message.into()));
}

/// Each row's name and result.
fn results(folder: &Path, files: &str) -> Vec<String> {
    let rows: Vec<serde_json::Value> =
        serde_json::from_str(&run(folder, &format!("grade week {files} --json"), "").1).unwrap();
    rows.iter().map(|row| format!("{}: {}", row["file"], row["result"]).replace('"', "")).collect()
}

#[test]
fn a_folder_is_listed_as_people_count() {
    let (course, names) = (course(), ["ann.iv", "Bob.iv", "s1.iv", "s2.iv", "s03.iv", "s10.iv", "s10b.iv"]);
    names.iter().for_each(|name| put(course.path(), &format!("in/{name}"), scene(RIGHT)));
    assert_eq!(results(course.path(), "in"), names.map(|name| format!("in/{name}: pass")));
}

#[test]
fn each_student_of_a_table_gets_a_row() {
    let (course, link) = (course(), link_to("a.iv", scene(RIGHT)));
    let form = format!("Name,Link\r\nAnn,\r\n\r\n\"Bob,\nJr\",{link}\r\nCy,https://example.org/\r\n,\r\n");
    for (name, text, rows) in [
        ("a.csv", form, &[":2 Ann: error", ":4 Bob, Jr: pass", ":6 Cy: error"][..]),
        ("b.txt", format!("Ann\t\nBob\t{link}\n"), &[":1 Ann: error", ":2 Bob: pass"]),
        ("c.csv", format!("Ann;{link}\nBob\n"), &[":1 Ann: pass", ":2 Bob: error"]),
        ("mail.txt", format!("Hello,\nhere it is: {link}\nThanks"), &[": pass"]),
    ] {
        put(course.path(), name, text);
        assert_eq!(
            results(course.path(), name),
            Vec::from_iter(rows.iter().map(|row| format!("{name}{row}")))
        );
    }
}
