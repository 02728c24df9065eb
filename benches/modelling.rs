//! Times each modelling tool at a small and a large setting, from the gesture to the new draw list.
//!
//!     cargo bench --bench modelling

use std::time::Instant;

use glam::Vec3;
use ivlab::document::{Document, Path};
use ivlab::edit::model::generators;
use ivlab::edit::model::joints::Chain;
use ivlab::edit::model::keyframes::Tracks;
use ivlab::edit::model::parameters::Parameters;
use ivlab::edit::model::recipe::Recipe;
use ivlab::edit::model::solids::{Operands, Operation};
use ivlab::edit::{self, Outcome};
use ivlab::schema::Field;

const RECIPES: [&str; 23] = [
    "polyhedron shape=tetrahedron",
    "polyhedron shape=dodecahedron",
    "globe",
    "globe slices=700 stacks=350",
    "geosphere",
    "geosphere steps=7",
    "quadric",
    "quadric cells=128",
    "torus",
    "torus around=1000 across=250",
    "surface",
    "surface columns=500 rows=500",
    "heightfield",
    "heightfield cells=500",
    "bezier detail=0.2",
    "bezier detail=1",
    "snowflake",
    "snowflake steps=7",
    "sierpinski",
    "sierpinski steps=8",
    "terrain",
    "terrain steps=8",
    "geosphere steps=30",
];

fn open(body: &str) -> Document {
    let mut document = Document::from_text("a.iv", format!("#Inventor V2.1 ascii\n{body}"));
    document.draw_list();
    document
}

fn last_node(document: &mut Document) -> Path {
    let end = document.text("a.iv").unwrap().as_str().len();
    document.path_at("a.iv", end - 1).unwrap()
}

fn time(title: &str, document: &mut Document, gesture: impl FnOnce(&mut Document) -> Outcome) {
    let start = Instant::now();
    let applied = gesture(document).map(|edits| edit::apply(document, &edits));
    let result = applied.map_or("refused".into(), |()| document.draw_list().root.triangles.to_string());
    println!("| {title} | {result} | {:.1} |", start.elapsed().as_secs_f64() * 1e3);
}

fn main() {
    println!("| Tool | Triangles | Milliseconds |\n| --- | ---: | ---: |");
    for title in RECIPES {
        let mut words = title.split(' ');
        let recipe = Recipe::new(words.next().unwrap());
        let recipe =
            words.filter_map(|pair| pair.split_once('=')).fold(recipe, |old, pair| old.with(pair.0, pair.1));
        time(title, &mut open(""), |document| generators::add(document, recipe).0.run(document));
    }
    for count in [4, 1000] {
        let cube = |index| format!("Separator {{ Cube {{ width 1 }} }} # @param p{index} 0 9\n");
        let mut document = open(&(0..count).map(cube).collect::<String>());
        time(&format!("one of {count} parameters"), &mut document, |document| {
            Parameters::of(document).set(document, "p0", "2")
        });
    }
    for (count, reach, place) in
        [(3, 0.5, "near"), (3, 9.0, "out of reach"), (64, 0.5, "near"), (64, 9.0, "out of reach")]
    {
        let link = |index: usize| {
            format!(
                "RotationXYZ {{ axis {} angle 0.1 }} Translation {{ translation 1 0 0 }}\n",
                ["Y", "Z"][index % 2]
            )
        };
        let mut document = open(&((0..count).map(link).collect::<String>() + "Cone { }"));
        let (end, goal) = (last_node(&mut document), Vec3::ONE.normalize() * reach * count as f32);
        let solve =
            |document: &mut Document| Chain::to(document, &end).unwrap().reach(document, goal, Vec3::ZERO);
        time(&format!("{count} joints, target {place}"), &mut document, solve);
    }
    let mut document = open("Cube { }");
    for count in 1..=200 {
        document.set_time(f64::from(count) / 100.0);
        let path = last_node(&mut document);
        let at = document.scene().locate(&path).unwrap();
        let key = |document: &mut Document| Tracks::of(document).set_key(document, &at, Field::width, &[1.0]);
        if count == 2 || count == 200 {
            time(&format!("key number {count}"), &mut document, key);
        } else {
            let edits = key(&mut document).unwrap();
            edit::apply(&mut document, &edits);
        }
    }
    for (slices, stacks) in [("16", "8"), ("300", "150")] {
        let ball =
            edit::model::Job::Generate(Recipe::new("globe").with("slices", slices).with("stacks", stacks))
                .run()
                .unwrap();
        let shift = "Transform { translation 0.5 0.3 0.2 rotation 1 2 3 1 }";
        let mut document = open(&format!("Separator {{ DEF Ball Separator {{ {ball} }} {shift} USE Ball }}"));
        let title = format!("difference of {} triangles", document.draw_list().root.triangles);
        let group = last_node(&mut document);
        time(&title, &mut document, |document| {
            Operands::near(document, &group)
                .unwrap()
                .combine(document, Operation::Difference)?
                .0
                .run(document)
        });
    }
}
