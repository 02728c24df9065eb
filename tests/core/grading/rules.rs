//! Rules of structure.

use super::assert_feedback;

#[test]
fn reuse_takes_one_node_of_any_name() {
    let (inside, step) = ("Cylinder {} Cube { width 0.5 height 3 }", "Translation { translation 3 0 0 }");
    let target = format!("DEF Wheel Separator {{ {inside} }} {step} USE Wheel {step} USE Wheel");
    let broken =
        "Write `Wheel` once, and use it wherever it appears. Here it takes more than one node to draw all 3.";
    assert_feedback(
        "reuse: Wheel",
        "",
        &target,
        &[
            (&target.replace("Wheel", "Rad"), ""),
            (&format!("Array {{ numElements1 3 separation1 3 0 0 {inside} }}"), ""),
            (&format!("DEF W Group {{ {inside} {step} }} USE W USE W"), ""),
            (&format!("DEF W Separator {{ {inside} }} {step} USE W {step} Separator {{ {inside} }}"), broken),
            (
                &format!(
                    "DEF A Cylinder {{}} DEF B Cube {{ width 0.5 height 3 }} {step} USE A USE B {step} USE A USE B"
                ),
                broken,
            ),
        ],
    );
}

#[test]
fn only_what_is_allowed_may_change() {
    let arm = |rotation: &str, more: &str| {
        format!("DEF Joint Transform {{ rotation {rotation} }} {more} DEF Arm Cube {{ width 4 }}")
    };
    let (start, target) = (arm("0 0 1 0", ""), arm("0 0 1 1.5708", ""));
    assert_feedback(
        "change: angles",
        &start,
        &target,
        &[
            (
                "Transform { rotation 0 0 -2 1.57 scaleFactor 1 1 1 } # A note.\nDEF Other Cube { width 4.0 }",
                "",
            ),
            (
                &arm("1 1 0 3.1416", ""),
                "Change only angles. Your `Joint` has another `rotation` than in the start.",
            ),
            (
                &arm("0 0 1 0", "Rotation { rotation 0 0 1 1.57 }"),
                "Change only angles. Your `Rotation` is not in the start.",
            ),
            (
                "Transform { rotation 0 0 1 0 } Cube { height 4 }",
                "Change only angles. Your `Cube` has another `width` than in the start.",
            ),
            ("Cube { height 4 }", "Change only angles. The start's `Joint` is gone."),
        ],
    );
    let wrapped = "DEF Joint Transform {} Separator { Rotation { rotation 0 0 1 1.57 } Cube { width 4 } }";
    assert_feedback(
        "change: Rotation\nchange: Separator",
        &start,
        &target,
        &[
            (wrapped, ""),
            (
                &target,
                "Change only `Rotation` nodes and `Separator` nodes. Your `Joint` has another `rotation` than in the start.",
            ),
        ],
    );
    assert_feedback(
        "change: Joint",
        &start,
        &target,
        &[("Transform { scaleFactor 0.5 2 1 } Cube { width 4 }", "")],
    );
}

#[test]
fn a_slider_that_is_tried_may_be_left_anywhere() {
    let scene = |lift, angle| {
        format!(
            "Translation {{ translation 0 {lift} 0 # @param lift 0 5 y\n}} RotationXYZ {{ angle {angle} }} Cone {{}}"
        )
    };
    assert_feedback("change: angles\ntry: lift=2", &scene(0, 0), &scene(1, 1), &[(&scene(4, 1), "")]);
}

#[test]
fn order_lets_nodes_move_and_nothing_else() {
    let (shift, grow) = ("Translation { translation 1 0 0 }", "Scale { scaleFactor 2 2 2 }");
    assert_feedback(
        "change: order",
        &format!("{shift} {grow} Cube {{}}"),
        &format!("{grow} {shift} Cube {{}}"),
        &[
            (&format!("{grow} {shift} Cube {{}}"), ""),
            (
                &format!("Translation {{ translation 2 0 0 }} {grow} Cube {{}}"),
                "Change only the order of the nodes. Your `Translation` has another `translation` than in the start.",
            ),
            (
                &format!("{shift} {shift} {grow} Cube {{}}"),
                "Change only the order of the nodes. Your `Translation` is not in the start.",
            ),
        ],
    );
}

#[test]
fn types_are_required_forbidden_and_counted() {
    let (step, row) =
        ("Translation { translation 3 0 0 }", "Array { numElements1 2 separation1 3 0 0 Cube {} }");
    let used = format!("DEF A Cube {{}} {step} USE A");
    assert_feedback(
        "require: Array or MultipleCopy",
        "",
        row,
        &[
            (row, ""),
            (&used, "Use `Array` or `MultipleCopy`. The scene has none."),
            (&format!("Array {{}} {used}"), "Use `Array` or `MultipleCopy`. This one draws nothing."),
        ],
    );
    assert_feedback(
        "forbid: Transform, Array\nmax: 1 Cube\nrequire: USE\nmax: 24 triangles",
        "",
        &used,
        &[
            (&used, ""),
            (
                "Cube {} TransformBoxManip { translation 3 0 0 } Cube {}",
                "Do not use `Transform` or `Array`. The scene has 1. | Use at most 1 `Cube` node. The scene has 2. | \
             Use `USE`. The scene has none.",
            ),
        ],
    );
    assert_feedback("min: 2 transforms", "", row, &[(&used, "Use at least 2 transforms. The scene has 1.")]);
}
