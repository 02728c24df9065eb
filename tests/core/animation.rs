//! Connections, engines and the nodes that move, against values that are worked out by hand.

use std::f32::consts::TAU;

use glam::Vec3;
use ivlab::document::Document;
use ivlab::schema::Field;
use ivlab::syntax::{Severity, Value};

fn open(nodes: &str) -> Document {
    Document::from_text("scene.iv", format!("#Inventor V2.1 ascii\n{nodes}"))
}

/// The value of a field of the last node at the top of the scene.
fn value(document: &mut Document, field: Field, time: f64) -> Value {
    document.set_time(time);
    let scene = document.scene();
    document.moment().node(&scene.root.children.last().unwrap().node).value(field)
}

/// What a field of floats gets from `source` at each time, in one document.
#[track_caller]
fn check(source: &str, expected: &[(f64, &[f32])]) {
    let mut document = open(&format!("LOD {{ range = {source} }}"));
    assert_eq!(document.diagnostics(), []);
    for &(time, expected) in expected {
        let Value::Floats(found) = value(&mut document, Field::range, time) else { panic!("no floats") };
        let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4);
        assert!(near && found.len() == expected.len(), "{source} at {time}: {:?}, not {expected:?}", &*found);
    }
}

#[test]
fn each_scene_puts_its_ball_where_it_belongs() {
    let on_circle = |angle: f32| [3.0 * angle.cos(), 3.0 * angle.sin(), 0.0];
    let swing = (1.0 - (0.71 * TAU).cos()) / 2.0;
    let places = [
        ("blinker", [-4.0, 0.0, 0.0]),
        ("bool-operation", [5.0, 0.0, 0.0]),
        ("calculator", [5.55 * 7.1f32.cos(), 5.55 * 7.1f32.sin(), 2.0]),
        ("compose-matrix", [8.1, -2.0, 0.0]),
        ("compose-rotation", on_circle(3.55)),
        ("compose-rotation-from-to", on_circle(7.1f32.atan2(2.0))),
        ("compose-vec2f", [7.1, 0.0, 0.0]),
        ("compose-vec3f", [7.1, 0.0, 0.0]),
        ("compose-vec4f", [7.1, 0.0, 0.0]),
        ("compute-bounding-box", [4.5, 2.0, 1.0]),
        ("concatenate", [0.0, -3.0, 0.0]),
        ("counter", [5.0, 0.0, 0.0]),
        ("decompose-matrix", [7.1, 3.0, 0.0]),
        ("decompose-rotation", [0.5 + 0.71 * TAU, 0.0, 0.0]),
        ("elapsed-time", [3.55, 0.0, 0.0]),
        ("field-to-field", [4.0 * swing, 3.0 + 2.0 * swing, 0.0]),
        ("gate", [7.1, 0.0, 0.0]),
        ("interpolate-float", [5.55, 0.0, 0.0]),
        ("interpolate-rotation", on_circle(1.42)),
        ("interpolate-vec2f", [3.55, 0.0, 0.0]),
        ("interpolate-vec3f", [5.55, 3.55, 0.0]),
        ("interpolate-vec4f", [3.55, 0.0, 0.0]),
        ("on-off", [5.0, 0.0, 0.0]),
        ("one-shot", [2.0, 0.0, 0.0]),
        ("pendulum", on_circle(0.5 + 2.0 * swing)),
        ("real-time", [7.1, 0.0, 0.0]),
        ("rotor", on_circle(-1.0 - 0.71 * TAU)),
        ("select-one", [-3.0, 1.0, 0.0]),
        ("shuttle", [2.0 + 2.0 * swing, 3.0 * swing, 0.0]),
        ("time-counter", [8.0, 0.0, 0.0]),
        ("transform-vec3f", [3.0, 7.1, 0.0]),
        ("trigger-any", [4.0, 0.0, 0.0]),
    ];
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenes/animated");
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), places.len());
    for (name, place) in places {
        let text = std::fs::read_to_string(format!("{folder}/{name}.iv")).unwrap();
        assert_eq!(Document::from_text(name, &*text).diagnostics(), [], "{name}");
        // With all that comes before the ball hidden, the centroid is the ball's.
        let hidden = text.replacen("Separator {", "Separator { DrawStyle { style INVISIBLE }", 1);
        let shown = hidden.replace("Sphere {", "DrawStyle { } Sphere {");
        let mut document = Document::from_text(name, shown);
        document.set_time(7.1);
        let centroid = Vec3::from(document.info().centroid.unwrap().map(|value| value as f32));
        assert!(centroid.abs_diff_eq(place.into(), 2e-3), "{name}: {centroid}, not {place:?}");
    }
}

#[test]
fn counters_miss_no_trigger_whichever_way_time_is_visited() {
    let counter = "Counter { min 1 max 8 step 3 trigger = TimeCounter { } . syncOut } . output";
    check(counter, &[(0.5, &[1.0]), (5.5, &[7.0]), (1.0, &[4.0]), (3.2, &[1.0])]);
    // It fires faster than the replay ticks.
    check(
        "Counter { max 9999 trigger = TimeCounter { frequency 500 } . syncOut } . output",
        &[(2.001, &[1000.0])],
    );
    check(
        "OnOff { toggle = TimeCounter { max 3 } . output } . isOff",
        &[(0.1, &[1.0]), (0.3, &[0.0]), (1.1, &[1.0])],
    );
    check("Counter { min 2 max 9 step 3 reset 7 } . output", &[(3.0, &[5.0])]);
    let wraps = "Counter { max 2 trigger = TimeCounter { } . syncOut } . syncOut";
    check(&format!("Counter {{ max 99 trigger = {wraps} }} . output"), &[(2.9, &[0.0]), (9.5, &[3.0])]);
}

#[test]
fn a_far_time_is_reached_without_replaying_all_of_it() {
    let trigger = "Calculator { a = TimeCounter { max 1 } . output expression \"oa = a\" } . oa";
    check(&format!("Counter {{ max 6 trigger = {trigger} }} . output"), &[(1e7 + 0.75, &[0.0])]);
}

#[test]
fn a_one_shot_runs_holds_and_starts_again() {
    let shot = |flags: &str, duration: f32| {
        format!(
            "OneShot {{ duration {duration} flags {flags} trigger = TimeCounter {{ frequency 0.25 }} . syncOut }}"
        )
    };
    check(&(shot("()", 2.0) + ". ramp"), &[(3.0, &[0.0]), (4.5, &[0.25]), (7.0, &[0.0]), (9.0, &[0.5])]);
    check(&(shot("HOLD_FINAL", 2.0) + ". timeOut"), &[(3.0, &[0.0]), (5.5, &[1.5]), (7.0, &[2.0])]);
    check(&(shot("()", 6.0) + ". timeOut"), &[(9.0, &[5.0]), (11.0, &[0.0]), (13.0, &[1.0])]);
    check(&(shot("RETRIGGERABLE", 6.0) + ". timeOut"), &[(9.0, &[1.0])]);
    check(&(shot("()", 2.0) + ". isActive"), &[(5.0, &[1.0]), (7.0, &[0.0])]);
}

#[test]
fn timers_pause_stop_and_reset() {
    let second_half = "TimeCounter { frequency 0.5 } . output";
    let timer = |input: &str| format!("ElapsedTime {{ {input} }} . timeOut");
    // A change takes effect at the tick that sees it, so these are a sixtieth short of a second.
    check(&timer(&format!("pause = {second_half}")), &[(1.5, &[59.0 / 60.0]), (2.5, &[2.5])]);
    check(&timer(&format!("on = {second_half}")), &[(0.5, &[0.0]), (2.5, &[1.0])]);
    check(&timer("speed 2 reset = TimeCounter { frequency 0.7 } . syncOut"), &[(3.0, &[2.0 / 7.0])]);
    check("TimeCounter { max 9 frequency 0.1 reset 4 } . output", &[(0.0, &[4.0]), (7.1, &[1.0])]);
    check(
        "TimeCounter { max 9 frequency 0.1 syncIn = TimeCounter { frequency 0.25 } . syncOut } . output",
        &[(6.5, &[2.0])],
    );
    let sampled = "Gate { type MFFloat input = ElapsedTime { } . timeOut trigger = TimeCounter { } . syncOut } . output";
    check(sampled, &[(0.5, &[0.0]), (2.7, &[2.0])]);
}

#[test]
fn the_calculator_follows_c_and_works_on_lists() {
    let calculate = |expression: &str, expected: &[f32]| {
        check(
            &format!("Calculator {{ a [1, 2] b 3 A 3 0 4 expression \"{expression}\" }} . oa"),
            &[(0.0, expected)],
        );
    };
    calculate("oa = 2 + 3 * 4 - 10 / 4 - 7 % 4", &[8.5]);
    calculate("oa = a * b", &[3.0, 6.0]);
    calculate("oa = a < 2 && !(b == 4) || 0 ? -1 : a >= 2 ? 5 : 6", &[-1.0, 5.0]);
    calculate("tA = cross(A, vec3f(0, 1, 0)); tA[1] = 2; oa = tA[0] + tA[1] * tA[2];", &[2.0]);
    calculate("oa = length(2 * A) + dot(normalize(A), A / 5)", &[11.0]);
    calculate(
        "oa = pow(2, 3) + fmod(7, 4) + floor(-.5) + ceil(1e-1) + fabs(-2) + log(M_E) + log10(100)",
        &[16.0],
    );
    calculate("oa = atan2(1, 1) * 4 / M_PI + sqrt(-1) + acos(2) + 5 % 0", &[1.0]);
    calculate("ta = rand(3); oa = ta >= 0 && ta < 3 && ta != rand(3)", &[1.0]);
    calculate(&format!("oa = 0{}", "+1".repeat(50_000)), &[50_000.0]);
}

#[test]
fn a_faulty_expression_is_an_error_at_its_place() {
    let deep = format!("oa = {}", "(".repeat(5000));
    for (expression, offset, message) in [
        ("oa = 1 +", 8, "expected a value"),
        ("oa = sine(a)", 5, "knows no `sine`"),
        ("oa = A", 5, "this is a vector, where a number is needed"),
        ("oA = A * B", 7, "`*` takes"),
        ("a = 1", 0, "must set an output"),
        ("oA[3] = 1", 2, "`[0]`, `[1]` or `[2]`"),
        (&deep, 105, "nested more than 100 deep"),
    ] {
        let found = open(&format!("Cube {{ width = Calculator {{ expression\n\"{expression}\" }} . oa }}"))
            .diagnostics();
        assert_eq!((found.len(), found[0].severity, found[0].line), (1, Severity::Error, 3));
        assert_eq!(found[0].column, offset + 2, "{}", found[0].message);
        assert!(found[0].message.contains(message), "{}", found[0].message);
    }
}

#[test]
fn values_are_converted_between_types() {
    let converted = |node: &str, field| value(&mut open(node), field, 2.5);
    let texts = |texts: &[&str]| Value::Texts(texts.iter().map(|&text| text.into()).collect());
    check("Info { string \"[1.5, 2]\" } . string", &[(0.0, &[1.5, 2.0])]);
    check(
        "DecomposeVec4f { vector = Rotation { rotation 0 1 0 2 } . rotation } . y",
        &[(0.0, &[1f32.sin()])],
    );
    let turned = "MatrixTransform { matrix = Rotation { rotation 1 0 0 0.7 } . rotation } . matrix";
    check(&format!("DecomposeRotation {{ rotation = {turned} }} . angle"), &[(0.0, &[0.7])]);
    assert_eq!(
        converted("Switch { whichChild = ElapsedTime { } . timeOut }", Field::whichChild),
        Value::Ints([2][..].into())
    );
    assert_eq!(converted("Text2 { string = ElapsedTime { } . timeOut }", Field::string), texts(&["2.5"]));
    assert_eq!(
        converted("Text2 { string = Normal { vector [1 0 0, 0 1 0] } . vector }", Field::string),
        texts(&["1 0 0", "0 1 0"])
    );
    assert_eq!(
        converted("Info { string = DrawStyle { style LINES } . style }", Field::string),
        texts(&["LINES"])
    );
    assert_eq!(
        converted("DrawStyle { style = Info { string POINTS } . string }", Field::style),
        Value::Ints([2][..].into())
    );
    let found = open("Cube { width = Rotation { } . rotation }").diagnostics();
    assert!(found[0].message.contains("SFRotation cannot be converted to SFFloat"));
}

#[test]
fn a_written_value_stands_until_its_source_changes() {
    check("Cube { width 9 = Sphere { radius 4 } . radius } . width", &[(5.0, &[9.0])]);
    check(
        "Cube { width 9 = TimeCounter { max 3 } . output } . width",
        &[(0.1, &[9.0]), (0.3, &[1.0]), (0.1, &[9.0])],
    );
}

#[test]
fn loops_long_chains_and_explosions_end() {
    let looped = "DEF loop Calculator { a = USE loop . oa b = ElapsedTime { } . timeOut expression \"oa = a + b\" } . oa";
    check(looped, &[(1.0, &[1.0]), (2.0, &[2.0]), (1.0, &[1.0])]);

    let link = |index: usize| format!("DEF n{} Sphere {{ radius = USE n{index} . radius }}\n", index + 1);
    let chain: String = (0..100_000).map(link).collect();
    let mut document = open(&format!("DEF n0 Sphere {{ radius = ElapsedTime {{ }} . timeOut }}\n{chain}"));
    assert_eq!(value(&mut document, Field::radius, 3.0), Value::Floats([3.0][..].into()));

    let tenfold = |inner: String, level: usize| {
        let rest: String = (1..10).map(|input| format!("input{input} = USE c{level} . output ")).collect();
        format!("Concatenate {{ type MFFloat input0 = DEF c{level} {inner} . output {rest} }}")
    };
    let explosion = (0..12).fold("Concatenate { type MFFloat input0 1 }".into(), tenfold);
    assert!(open(&format!("LOD {{ range = {explosion} . output }}")).moment().exhausted);
}

#[test]
fn a_node_is_made_again_only_when_its_values_change() {
    let mut document = open("Cube { width = TimeCounter { } . output }");
    let cube = document.scene().root.children[0].node.clone();
    let [first, same, later] = [0.1, 0.2, 0.6].map(|time| {
        document.set_time(time);
        document.moment().node(&cube).id
    });
    assert!(first == same && same != later && document.moment().animated);
    assert!(!open("Cube { width = Sphere { } . radius }").moment().animated);
}
