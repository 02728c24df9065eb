//! On random scenes, every view agrees with the matrices that the renderer is given.

use glam::{Affine3A, Mat4, Vec3};
use ivlab::document::Document;
use ivlab::edit;
use ivlab::teach::chain::Chain;
use ivlab::teach::change::{self, Side};
use ivlab::teach::motion::{self, Motion};
use ivlab::teach::readings::Reading;
use ivlab::teach::stepper::{Cursor, Stop, whole_listing};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::{instances, open};

fn numbers(count: usize, range: std::ops::Range<i32>) -> impl Strategy<Value = String> {
    let spell =
        |tenths: Vec<i32>| edit::numbers(&tenths.iter().map(|&n| n as f32 / 10.0).collect::<Vec<_>>());
    prop::collection::vec(range, count).prop_map(spell)
}

/// Transforms that only multiply. Some mirror, and some flatten.
fn transform() -> impl Strategy<Value = String> {
    let (vector, turn) = (|| numbers(3, -30..30), || numbers(4, -40..40));
    let scale =
        || prop_oneof![8 => numbers(3, 5..16), 1 => Just("1 -1 2".into()), 1 => Just("0.5 0.5 0".into())];
    let field = |name: &'static str, value: BoxedStrategy<String>| {
        (value, 0..8).prop_map(move |(value, form)| match form {
            0..3 => String::new(),
            3 => format!("{name} {value} ~ "),
            _ => format!("{name} {value} "),
        })
    };
    let fields = [
        field("translation", vector().boxed()),
        field("rotation", turn().boxed()),
        field("scaleFactor", scale().boxed()),
        field("scaleOrientation", turn().boxed()),
        field("center", vector().boxed()),
    ];
    prop_oneof![
        3 => fields.prop_map(|fields| format!("Transform {{ {} }}", fields.concat())),
        1 => vector().prop_map(|by| format!("Translation {{ translation {by} }}")),
        1 => turn().prop_map(|by| format!("Rotation {{ rotation {by} }}")),
        1 => numbers(1, -70..70).prop_map(|by| format!("RotationXYZ {{ axis Y angle {by} }}")),
        1 => scale().prop_map(|by| format!("Scale {{ scaleFactor {by} }}")),
        1 => turn().prop_map(|by| format!("Rotor {{ rotation {by} speed 0.3 }}")),
        1 => turn().prop_map(|by| format!("Pendulum {{ rotation1 {by} }}")),
        1 => vector().prop_map(|by| format!("Shuttle {{ translation1 {by} }}")),
        1 => vector().prop_map(|by| format!("MatrixTransform {{ matrix 0 1 0.2 0 -1 0.5 0 0 0 0 1 0 {by} 1 }}")),
    ]
}

const PLAIN: &[&str] = &["Separator {", "Separator {", "Group {", "TransformSeparator {"];
const GROUPS: &[&str] = &[
    "Separator {",
    "Separator {",
    "Group {",
    "TransformSeparator {",
    "Switch { whichChild 1",
    "Array { numElements1 2 separation1 3 1 0",
    "MultipleCopy { matrix [ 0 1 0 0 -1 0 0 0 0 0 1 0 1 2 3 1, 2 0 0 0 0 2 0 0 0 0 2 0 0 0 0 1 ]",
];
const OTHERS: &[&str] = &[
    "USE shared",
    "USE shared",
    "BaseColor { rgb 1 0 0 }",
    "ResetTransform { }",
    "Units { units YARDS }",
    "AntiSquish { }",
    "ShapeKit { transform Transform { translation 1 2 3 } }",
    "ShapeKit { transform Transform { rotation 1 0 0 1 } shape Cube { } }",
];

/// Every shape is a default Cube, whose item has the traversal's matrix as it stands.
fn scene(groups: &'static [&str], others: &'static [&str]) -> impl Strategy<Value = String> {
    let leaf = prop_oneof![4 => transform(), 3 => Just("Cube { }".into()), 1 => select(others).prop_map(String::from)];
    let node = leaf.prop_recursive(4, 24, 5, move |inner| {
        (select(groups), prop::collection::vec(inner, 0..6))
            .prop_map(|(group, children)| format!("{group}\n{}\n}}", children.join("\n")))
    });
    prop::collection::vec(node, 1..5).prop_map(|nodes| {
        let shared = "Translation { translation 0 1 0 } Cube { } ".repeat(9);
        format!("Switch {{ DEF shared Separator {{ {shared} }} }}\n{}\nCube {{ }}", nodes.join("\n"))
    })
}

fn vrml97() -> impl Strategy<Value = String> {
    let shape = "Shape { appearance Appearance { material Material { } } geometry Box { } }";
    let node = Just(shape.to_owned()).prop_recursive(4, 16, 3, |inner| {
        let fields = (numbers(3, -30..30), numbers(4, -40..40), numbers(3, 5..16), numbers(3, -9..9));
        (fields, prop::collection::vec(inner, 1..4), 0..4).prop_map(|((by, turn, scale, center), children, kind)| {
            let children = children.join("\n");
            match kind {
                0 => format!("Group {{ children [ {children} ] }}"),
                1 => format!("Switch {{ whichChoice 0 choice [ {children} ] }}"),
                _ => format!("Transform {{ translation {by} rotation {turn} scale {scale} center {center} children [ {children} ] }}"),
            }
        })
    });
    node.prop_map(|node| format!("#VRML V2.0 utf8\n{node}"))
}

fn any_scene() -> impl Strategy<Value = String> {
    prop_oneof![4 => scene(GROUPS, OTHERS), 1 => vrml97()]
}

fn opened(body: &str) -> (Document, Vec<Affine3A>) {
    let mut document = open(body);
    document.set_time(0.7);
    let rendered = instances(&mut document).iter().map(|item| item.matrix.into()).collect();
    (document, rendered)
}

fn chain_of(document: &mut Document, ordinal: usize) -> Chain {
    let path = document.traverse(|traversal, cache| traversal.path_of(cache, ordinal as u32));
    Chain::of(document, &path.flatten().unwrap()).unwrap()
}

#[track_caller]
fn assert_same(found: Affine3A, rendered: Affine3A) {
    let largest = rendered.to_cols_array().iter().fold(1f32, |largest, entry| largest.max(entry.abs()));
    assert!(found.abs_diff_eq(rendered, 5e-4 * largest), "{found} is not {rendered}");
}

/// A small OpenGL: the matrix at each call that draws.
fn replay(listing: &str) -> Vec<Affine3A> {
    let (mut stack, mut matrix, mut drawn) = (Vec::new(), Mat4::IDENTITY, Vec::new());
    for line in listing.lines() {
        let Some((name, rest)) = line.split("//").next().unwrap().trim().split_once('(') else { continue };
        let words = rest.split([',', '{', '}', ')']);
        let n: Vec<f32> = words.filter_map(|word| word.trim().parse().ok()).collect();
        match name {
            "glPushMatrix" => stack.push(matrix),
            "glPopMatrix" => matrix = stack.pop().unwrap(),
            "glLoadIdentity" => matrix = Mat4::IDENTITY,
            "glTranslatef" => matrix *= Mat4::from_translation(Vec3::from_slice(&n)),
            "glScalef" => matrix *= Mat4::from_scale(Vec3::from_slice(&n)),
            "glRotatef" => {
                matrix *= Mat4::from_axis_angle(Vec3::from_slice(&n[1..]).normalize(), n[0].to_radians())
            }
            "glMultMatrixf" => matrix *= Mat4::from_cols_slice(&n),
            _ if name.starts_with("draw") => drawn.push(Affine3A::from_mat4(matrix)),
            _ => assert!(["glPushAttrib", "glPopAttrib", "glColor3f"].contains(&name), "{line}"),
        }
    }
    assert!(stack.is_empty());
    drawn
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_product_and_both_readings_end_at_the_rendered_matrix(body in any_scene(), which: [Index; 3]) {
        let (mut document, rendered) = opened(&body);
        for ordinal in which.map(|index| index.index(rendered.len())) {
            let chain = chain_of(&mut document, ordinal);
            assert_same(chain.factors.iter().map(|factor| factor.matrix()).collect::<Vec<_>>().iter().product(), rendered[ordinal]);
            assert_same(chain.world, rendered[ordinal]);
            let count = chain.motions().count() as f32;
            for reading in [Reading::CommandPost, Reading::Turtle] {
                assert_same(reading.pose(&chain, 0.0), Affine3A::IDENTITY);
                assert_same(reading.pose(&chain, count), rendered[ordinal]);
            }
        }
    }

    #[test]
    fn a_replay_of_the_listing_gives_the_rendered_matrices(body in any_scene()) {
        let (mut document, rendered) = opened(&body);
        let replayed = replay(&whole_listing(&mut document).unwrap());
        prop_assert_eq!(replayed.len(), rendered.len());
        replayed.into_iter().zip(rendered).for_each(|(found, rendered)| assert_same(found, rendered));
    }

    #[test]
    fn an_inserted_transform_does_what_its_trial_showed(
        body in scene(PLAIN, &["Cube { }"]), which: Index, level: Index, is_inside: bool,
    ) {
        let (mut document, rendered) = opened(&body);
        let ordinal = which.index(rendered.len());
        let (chain, motion) = (chain_of(&mut document, ordinal), Motion::Rotate(Vec3::X, 0.8));
        let (level, side) = (level.index(chain.levels.len()), if is_inside { Side::Inside } else { Side::Outside });
        let trial = change::trial(&chain, level, side, motion);
        let edits = change::insert(&mut document, &chain, level, side, motion).unwrap();
        edit::apply(&mut document, &edits);
        let moved = instances(&mut document)[ordinal].matrix.into();
        assert_same(trial.world, moved);
        if !motion::is_singular(&chain.world) {
            assert_same(trial.shift * chain.world, moved);
        }
    }

    #[test]
    fn a_dragged_factor_takes_its_new_place_in_the_product(
        body in scene(PLAIN, &["Cube { }"]), which: Index, from: Index, to: Index,
    ) {
        let (mut document, rendered) = opened(&("Scale { scaleFactor 1 2 3 }\n".to_owned() + &body));
        let ordinal = which.index(rendered.len());
        let chain = chain_of(&mut document, ordinal);
        let (from, to) = (from.index(chain.factors.len()), to.index(chain.factors.len()));
        let edits = change::reorder(&mut document, &chain, (from, None), (to, None)).unwrap();
        edit::apply(&mut document, &edits);
        let mut matrices: Vec<_> = chain.factors.iter().map(|factor| factor.matrix()).collect();
        let moved = matrices.remove(from);
        matrices.insert(to, moved);
        assert_same(matrices.iter().product(), instances(&mut document)[ordinal].matrix.into());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn single_steps_make_up_the_listing_and_each_can_be_taken_back(body in scene(GROUPS, OTHERS)) {
        let (mut document, rendered) = opened(&format!("{body} USE shared USE shared USE shared"));
        let (mut stop, mut listing) = (Stop::at(&mut document, &Cursor::START).unwrap(), String::new());
        while stop.step().cursor != Cursor::END {
            let next = Stop::at(&mut document, &stop.forward()).unwrap();
            prop_assert_eq!(&next.back(), &stop.step().cursor);
            if next.drawn > stop.drawn && !next.step().is_group {
                assert_same(next.matrix, rendered[stop.drawn as usize]);
            }
            listing.extend(next.step().lines.iter().map(|line| format!("{line}\n")));
            stop = next;
        }
        prop_assert_eq!(stop.drawn as usize, rendered.len());
        prop_assert_eq!(listing, whole_listing(&mut document).unwrap());
    }
}
