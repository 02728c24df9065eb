//! The teaching views: what they say of particular scenes. `laws` holds them to the renderer.

mod labels;
mod laws;

use glam::Vec3;
use ivlab::document::{Bookmark, Document, Path};
use ivlab::edit;
use ivlab::teach::chain::{Chain, MAX_FACTORS};
use ivlab::teach::change::{self, Side, Term};
use ivlab::teach::motion::Motion;
use ivlab::teach::notation::Notation;
use ivlab::teach::readings::Reading;
use ivlab::teach::stepper::{Cursor, Stop, whole_listing};
use ivlab::teach::why::{self, Topic};
use ivlab::teach::{Scope, frames};

use crate::support::{HEADER, assert_near, instances, messages, open, replace, text};

const SHIP: &str = include_str!("../../../assets/examples/ship.iv");

fn path_to(document: &mut Document, words: &str) -> Path {
    let offset = text(document).rfind(words).unwrap();
    document.path_at("scene.iv", offset + 1).unwrap()
}

fn chain_to(document: &mut Document, words: &str) -> Chain {
    let path = path_to(document, words);
    Chain::of(document, &path).unwrap()
}

fn formula(chain: &Chain) -> String {
    let symbols = chain.motions().map(|motion| Notation { flat: true, ..Notation::default() }.symbol(motion));
    symbols.map(|symbol| [symbol.letter, &symbol.arguments].concat()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_flag_has_the_factors_of_ship_mate_and_flag() {
    let mut document = open(SHIP);
    let chain = chain_to(&mut document, "DEF Pennant");
    assert_eq!(formula(&chain), "T(3, 2.5) R(20°) T(−1.5, 0) R(−30°) T(1.2, 1.5) R(−15°) S(1.5)");
    assert_eq!(chain.factors.iter().map(|factor| factor.level).collect::<Vec<_>>(), [1, 1, 2, 2, 3]);
    assert!(chain.is_flat());
    assert_near(chain.object(&mut document).bounds.max.to_array(), [1.2, 1.8, 0.3]);
    let titles: Vec<_> = frames::frames(&chain).into_iter().map(|frame| frame.title).collect();
    assert_eq!(titles, ["World", "Ship", "Mate", "Flag"]);
    // A group has the matrix of what is in it, and a transform includes itself.
    assert_eq!(chain_to(&mut document, "DEF Flag").world, chain.world);
    let lean = chain_to(&mut document, "DEF Lean");
    assert_eq!((formula(&lean).as_str(), lean.ordinals), ("T(3, 2.5) R(20°) T(−1.5, 0) R(−30°)", 2..5));
}

#[test]
fn a_chain_follows_the_clock_and_connections() {
    let mut document = open(
        "Rotor { rotation 0 0 1 0.001 speed 0.25 }
         Translation { translation = ComposeVec3f { x = ElapsedTime { } . timeOut } . vector } Cube { }",
    );
    document.set_time(1.0);
    assert_eq!(formula(&chain_to(&mut document, "Cube")), "R(90.1°) T(1, 0)");
}

#[test]
fn a_long_chain_is_folded_and_a_hidden_node_has_none() {
    let mut document =
        open(&("Translation { translation 1 0 0 } ".repeat(100) + "Cube { } Switch { Cone { } }"));
    let chain = chain_to(&mut document, "Cube");
    assert_eq!(
        (chain.factors.len(), &*chain.factors[0].origin.title),
        (MAX_FACTORS, "69 earlier transforms")
    );
    assert_eq!(Reading::Turtle.pose(&chain, 99.0).translation.x, 100.0);
    let hidden = path_to(&mut document, "Cone");
    assert_eq!(Chain::of(&mut document, &hidden), None);
}

#[test]
fn the_two_readings_take_different_ways() {
    let mut document =
        open("RotationXYZ { axis Z angle 1.5707964 } Translation { translation 2 0 0 } Cube { }");
    let chain = chain_to(&mut document, "Cube");
    let place = |reading: Reading, progress| reading.pose(&chain, progress).translation.to_array();
    assert_near(place(Reading::CommandPost, 1.0), [2.0, 0.0, 0.0]);
    assert_near(place(Reading::Turtle, 1.0), [0.0; 3]);
    assert_near(place(Reading::Turtle, 1.5), [0.0, 1.0, 0.0]);
}

#[test]
fn an_assembly_starts_with_every_level_at_the_origin() {
    let mut document = open(
        "Separator { Translation { translation 9 0 0 } Cube { }
           Array { numElements1 2 separation1 0 0 7 Translation { translation 0 5 0 } DEF a Cone { } Sphere { } }
           Cylinder { } }",
    );
    let chain = chain_to(&mut document, "DEF a");
    assert_eq!(chain.factors.iter().map(|factor| factor.moves.clone()).collect::<Vec<_>>(), [0..6, 1..3]);
    let (root, object) = (document.picture().root.clone(), chain.object(&mut document));
    let start = Reading::Turtle.assembly(&chain, 0.0, &root, &object);
    assert_eq!(start.instances, 6);
    assert_near(start.bounds_of(&(0..3)).max.to_array(), [1.0; 3]);
    // The second copy is moved by the outer translation, and by its own use of the inner one.
    assert_near(start.bounds.max.to_array(), [1.0, 6.0, 8.0]);
}

#[test]
fn a_flattened_solid_is_round_before_its_scale_and_its_frame_has_no_inverse() {
    let mut document = open("Separator { Scale { scaleFactor 2 2 0 } Sphere { radius 3 } }");
    let chain = chain_to(&mut document, "Sphere");
    assert_near(chain.object(&mut document).bounds.max.to_array(), [3.0; 3]);
    let seen: Vec<_> = frames::frames(&chain).iter().map(|frame| frame.coordinates(Vec3::X)).collect();
    assert_eq!(seen, [Some(Vec3::X), None]);
}

#[test]
fn a_pivot_is_the_centre_of_a_transform() {
    let mut document =
        open("Transform { translation 1 0 0 center 0 2 0 rotation 0 0 1 1 scaleFactor 2 2 2 } Cube { }");
    let chain = chain_to(&mut document, "Cube");
    assert_eq!(formula(&chain), "T(1, 0) T(0, 2) R(57.3°) S(2) T(0, −2)");
    assert_eq!(frames::pivots(&chain), [(0, Vec3::new(1.0, 2.0, 0.0))]);
}

fn reordered(body: &str, from: Term, to: Term) -> Result<String, String> {
    let mut document = open(body);
    let chain = chain_to(&mut document, "Cube");
    let edits = change::reorder(&mut document, &chain, from, to).map_err(|declined| declined.0)?;
    edit::apply(&mut document, &edits);
    assert_eq!(messages(&mut document), Vec::<String>::new());
    Ok(text(&document)[HEADER.len()..].into())
}

#[test]
fn reordering_moves_one_node_and_nothing_else() {
    let body = "Scale { } # big\nSeparator {\n  Rotation { }\n  Translation { }\n  Cube { }\n}\n";
    assert_eq!(
        reordered(body, (2, None), (1, None)).unwrap(),
        "Scale { } # big\nSeparator {\n  Translation { }\n  Rotation { }\n  Cube { }\n}\n"
    );
    assert_eq!(
        reordered(body, (2, None), (0, None)).unwrap(),
        "Translation { }\nScale { } # big\nSeparator {\n  Rotation { }\n  Cube { }\n}\n"
    );
}

#[test]
fn reordering_the_parts_of_a_transform_splits_it() {
    let body = "DEF t Transform {\n  translation 2 0 0 # east\n  rotation 0 0 1 0.5\n}\nCube { }";
    assert_eq!(
        reordered(body, (0, Some(0)), (0, Some(1))).unwrap(),
        "# east\nDEF t RotationXYZ { axis Z  angle 0.5 }\nTranslation { translation 2 0 0 }\nCube { }"
    );
}

#[test]
fn reordering_keeps_a_def_before_its_use() {
    let body = "DEF step Translation { } Rotation { } USE step Cube { }";
    assert_eq!(
        reordered(body, (0, None), (1, None)).unwrap(),
        "Rotation { } DEF step Translation { } USE step Cube { }"
    );
    assert_eq!(
        reordered(body, (2, None), (0, None)).unwrap(),
        "DEF step Translation { }\nUSE step Rotation { } Cube { }"
    );
}

#[test]
fn in_vrml97_a_transform_is_a_level_and_a_new_one_wraps() {
    let body = "#VRML V2.0 utf8\nDEF arm Transform { translation 1 0 0 scale 2 2 2 children [ Shape {
        appearance Appearance { material Material { diffuseColor 1 0 0 } }
        geometry IndexedFaceSet { coord Coordinate { point [ 0 0 0, 1 0 0, 0 1 0 ] } coordIndex [ 0 1 2 ] } } ] }";
    for (side, expected) in [(Side::Outside, "T(0, 3) T(1, 0) S(2)"), (Side::Inside, "T(1, 0) S(2) T(0, 3)")]
    {
        let mut document = open(body);
        let chain = chain_to(&mut document, "IndexedFaceSet");
        assert_eq!((&*formula(&chain), chain.appearance.points), ("T(1, 0) S(2)", 3));
        assert_eq!(chain_to(&mut document, "DEF arm").world, chain.world);
        let color = chain.appearance.in_force(Topic::Color).next().unwrap();
        let route = why::route(&mut document, &color.origin, &chain.target, 0..0);
        assert_eq!((&*route.words, route.leaks), ("in the appearance field of Shape", false));
        let motion = Motion::Translate(3.0 * Vec3::Y);
        let edits = change::insert(&mut document, &chain, 1, side, motion).unwrap();
        edit::apply(&mut document, &edits);
        assert_eq!(messages(&mut document), Vec::<String>::new());
        let after = chain_to(&mut document, "IndexedFaceSet");
        assert_eq!(
            (&*formula(&after), after.world),
            (expected, change::trial(&chain, 1, side, motion).world)
        );
    }
}

#[test]
fn the_mate_walks_along_the_deck_or_straight_ahead() {
    for (side, before) in
        [(Side::Outside, "Translation { translation -1.5"), (Side::Inside, "Material { diffuseColor 0.45")]
    {
        let mut document = open(SHIP);
        let (chain, walk) = (chain_to(&mut document, "DEF Pennant"), Motion::Translate(Vec3::X));
        let edits = change::insert(&mut document, &chain, 2, side, walk).unwrap();
        edit::apply(&mut document, &edits);
        assert_eq!(
            text(&document),
            SHIP.replace(before, &format!("Translation {{ translation 1 0 0 }}\n    {before}"))
        );
    }
}

#[test]
fn why_names_what_leaks_and_what_was_replaced() {
    let mut document = open(
        "DirectionalLight { } Separator { Material { diffuseColor 0 0 1 } Scale { } }
         Separator { BaseColor { rgb 0 1 0 } Rotation { } Cone { }
           DEF arm Group { BaseColor { rgb 1 0 0 } Translation { } } Cube { } }",
    );
    let chain = chain_to(&mut document, "Cube");
    let mut route =
        |origin, first| why::route(&mut document, origin, &chain.target, first..chain.ordinals.start).words;
    let moves: Vec<_> =
        chain.factors.iter().map(|factor| route(&factor.origin, factor.moves.start)).collect();
    assert_eq!(moves, ["left over from an earlier shape", "leaks out of the Group arm"]);
    let causes = &chain.appearance.causes;
    assert_eq!(
        causes.iter().map(|cause| (cause.topic, cause.is_in_force, cause.color)).collect::<Vec<_>>(),
        [
            (Topic::Light, true, None),
            (Topic::Color, false, Some([0, 255, 0, 255])),
            (Topic::Color, true, Some([255, 0, 0, 255]))
        ]
    );
    assert_eq!(route(&causes[2].origin, causes[2].first), "leaks out of the Group arm");
    assert_eq!(chain.appearance.color, instances(&mut document)[1].material.diffuse);
}

#[test]
fn the_listing_is_what_one_would_write() {
    let mut document = open(
        "DEF arm Separator { BaseColor { rgb 1 0.5 0 } Transform { translation 0 2 0 rotation 0 0 1 1.5707964 }
           TransformSeparator { Scale { scaleFactor 2 1 1 } Sphere { } } }",
    );
    let expected = "glPushMatrix();  // arm\n  glPushAttrib(GL_ALL_ATTRIB_BITS);\n  glColor3f(1, 0.5, 0);\n  \
        glTranslatef(0, 2, 0);\n  glRotatef(90, 0, 0, 1);\n  glPushMatrix();\n    glScalef(2, 1, 1);\n    \
        drawSphere(1);\n  glPopMatrix();\n  glPopAttrib();\nglPopMatrix();\n";
    assert_eq!(whole_listing(&mut document).unwrap(), expected);
}

#[test]
fn the_stepper_shows_the_stack_and_keeps_its_place_through_edits() {
    let mut document = open(SHIP);
    let path = path_to(&mut document, "DEF Head");
    document.bookmarks.push(Bookmark { tag: "stepper", path, number: 0 });
    replace(&mut document, "DEF Body", "Cone { } DEF Body");
    let cursor = Cursor { path: document.bookmarks[0].path.clone(), is_leaving: false };
    let stop = Stop::at(&mut document, &cursor).unwrap();
    assert_eq!(
        (&*stop.describe(), stop.drawn, stop.appearance.points),
        ("Enter Head: push the state", 4, 13)
    );
    let stack: Vec<_> = stop.stack.iter().map(|saved| (&*saved.origin.title, saved.scope)).collect();
    assert_eq!(stack, ["Ship", "Mate", "Head"].map(|title| (title, Scope::Everything)));
    let after = Stop::at(&mut document, &stop.over()).unwrap();
    assert_eq!((&*after.describe(), after.drawn, after.stack.len()), ("Leave Head: pop the state", 5, 2));
    assert_eq!((after.matrix, after.appearance.color), (stop.matrix, stop.appearance.color));
    assert_eq!(Stop::at(&mut document, &after.out()).unwrap().describe(), "Leave Mate: pop the state");
}

#[test]
fn the_stepper_goes_back_from_the_end_of_millions_of_instances() {
    let nest = |inner: String, level: usize| {
        format!(
            "DEF n{level} Separator {{ {inner} {} }}",
            format!("Scale {{ }} USE n{} ", level - 1).repeat(7)
        )
    };
    let mut document = open(&(1..=8).fold("DEF n0 Cube { }".into(), nest));
    let mut stop = Stop::at(&mut document, &Cursor::END).unwrap();
    for _ in 0..10 {
        stop = Stop::at(&mut document, &stop.back()).unwrap();
    }
    assert_eq!((&*stop.describe(), stop.drawn), ("Multiply the matrix by Scale", 8u32.pow(8) - 1));
    assert_eq!(whole_listing(&mut document), None);
}
