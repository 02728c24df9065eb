//! What passes, what fails, and what the student is told.

use ivlab::teach::lesson::{Flaw, Lesson};

use super::{assert_feedback, checker, lesson_text, said};
use crate::support::{open, text};

const BOX: &str =
    "Coordinate3 { point [-2 -1 1, 2 -1 1, 2 1 1, -2 1 1, -2 -1 -1, 2 -1 -1, 2 1 -1, -2 1 -1] }";
const FIVE_FACES: &str = "0 1 2 3 -1 5 4 7 6 -1 1 5 6 2 -1 4 0 3 7 -1 4 5 1 0 -1";

fn faces(indices: &str) -> String {
    format!("{BOX} IndexedFaceSet {{ coordIndex [{indices}] }}")
}

#[test]
fn a_box_is_a_box_however_it_is_written() {
    let part = "The part that should be `Box`";
    assert_feedback(
        "",
        "",
        "DEF Box Cube { width 4 }",
        &[
            ("Scale { scaleFactor 2 1 1 } Cube {}", ""),
            ("Rotation { rotation 0 0 1 1.57 } Cube { height 4 }", ""),
            ("Scale { scaleFactor -1 1 1 } RotationXYZ { axis X angle 3.14 } Cube { width 4 }", ""),
            ("MatrixTransform { matrix 0 0 1 0  0 1 0 0  -2 0 0 0  0 0 0 1 } Cube {}", ""),
            ("#VRML V2.0 utf8\nShape { geometry Box { size 4 2 2 } }", ""),
            (&faces(&format!("{FIVE_FACES} 2 6 7 3")), ""),
            (&(faces(FIVE_FACES) + "IndexedFaceSet { coordIndex [3 2 6 -1 3 6 7] }"), ""),
            (
                &faces(&format!("{FIVE_FACES} 2 6 7 3 -1 2 6 7 3")),
                &format!("{part} is too thick, or has some faces twice."),
            ),
            (
                "Translation { translation 0.5 0 0 } Cube { width 4 }",
                &format!("{part} is 0.5 too far along +x."),
            ),
            (
                "Translation { translation 0 -3 1.2 } Cube { width 4 }",
                &format!("{part} is 3 too far along -y and 1.2 along +z."),
            ),
            (
                "Rotation { rotation 0 0 1 0.5236 } Cube { width 4 }",
                &format!("{part} is turned by 30° about z."),
            ),
            (
                "Rotation { rotation 0 1 0 -0.35 } Cube { height 2 width 4 }",
                &format!("{part} is turned by -20° about y."),
            ),
            (
                "Scale { scaleFactor 2 2 2 } Cube { width 4 }",
                &format!("{part} is twice as large as it should be."),
            ),
            ("Cube {}", &format!("{part} is half as long along x as it should be.")),
            ("", "`Box` is missing."),
            ("Cube { width 4 } Cube { width 4 }", "Your Cube at (0, 0, 0) is drawn twice in the same place."),
            (
                "Cube { width 4 } DEF Seed Sphere { radius 0.1 }",
                "`Seed` is surplus: the ghost has no such part.",
            ),
            ("Material { transparency 1 } Cube { width 4 }", "`Box` is missing."),
            (
                "DrawStyle { style LINES } Cube { width 4 }",
                &format!("{part} is drawn as lines, not as faces."),
            ),
            (
                "Scale { scaleFactor 1e30 1e30 1 } Cube { width 4 }",
                &format!("{part} is too far away to measure."),
            ),
        ],
    );
}

#[test]
fn a_hole_is_pointed_at() {
    let message = said(&checker("", "", "Cube { width 4 }").check(&mut open(&faces(FIVE_FACES))));
    let point =
        message.strip_prefix("The part that should be the Cube lacks a piece of its surface near (").unwrap();
    let point: Vec<f32> =
        point.trim_end_matches(").").split(", ").map(|number| number.parse().unwrap()).collect();
    assert!(point[0].abs() < 1.4 && point[1] == 1.0 && point[2].abs() < 0.4, "{message}");
}

#[test]
fn one_wrong_angle_is_one_finding_at_its_joint() {
    let arm = |angle| {
        format!(
            "Translation {{ translation 1 2 0 }} RotationXYZ {{ axis Z angle {angle} }} \
             Translation {{ translation 0 2 0 }} DEF Forearm Cylinder {{ radius 0.3 height 4 }} \
             Translation {{ translation 0 2.5 0 }} DEF Hand Cube {{ width 1 height 1 depth 1 }}"
        )
    };
    let message = "The part that should be `Forearm` is turned by -60° about z at the point (1, 2, 0). \
                   The same goes for `Hand`.";
    assert_feedback("", "", &arm(std::f32::consts::FRAC_PI_3), &[(&arm(0.0), message)]);
}

#[test]
fn round_parts_may_be_spun_but_not_thickened_or_upturned() {
    let part = "The part that should be `Mast`";
    assert_feedback(
        "",
        "",
        "DEF Mast Cylinder { radius 0.05 height 10 }",
        &[
            ("RotationXYZ { axis Y angle 0.3 } Cylinder { radius 0.05 height 10 }", ""),
            ("RotationXYZ { axis X angle 3.14 } Scale { scaleFactor 0.05 5 0.05 } Cylinder {}", ""),
            ("Complexity { value 1 } Cylinder { radius 0.05 height 10 }", ""),
            (
                "Cylinder { radius 0.1 height 10 }",
                &format!("{part} is twice as long along x and z as it should be."),
            ),
            (
                "RotationXYZ { axis X angle 0.5236 } RotationXYZ { axis Y angle 1 } Cylinder { radius 0.05 height 10 }",
                &format!("{part} is turned by 30° about x."),
            ),
        ],
    );
    assert_feedback(
        "",
        "",
        "Cone {}",
        &[
            ("RotationXYZ { axis Y angle 2 } Cone {}", ""),
            ("Cone { parts SIDES } Cone { parts BOTTOM }", ""),
            (
                "RotationXYZ { axis X angle 3.1416 } Cone {}",
                "The part that should be the Cone is turned by 180° about x.",
            ),
        ],
    );
    assert_feedback(
        "tolerance: 0.1%",
        "",
        "Sphere {}",
        &[
            ("Rotation { rotation 1 2 3 1 } Sphere {}", ""),
            (
                "Translation { translation 0.01 0 0 } Sphere {}",
                "The part that should be the Sphere is 0.01 too far along +x.",
            ),
        ],
    );
}

#[test]
fn flat_shapes_lines_and_points_are_compared_too() {
    let square = "Coordinate3 { point [-1 -1 0, 1 -1 0, 1 1 0, -1 1 0] } FaceSet { numVertices 4 }";
    assert_feedback("", "", "Scale { scaleFactor 1 1 0 } Cube {}", &[(square, ""), ("Cube { depth 0 }", "")]);
    assert_feedback(
        "",
        "",
        "Scale { scaleFactor 1 1 0 } Sphere {}",
        &[("RotationXYZ { axis X angle 1.5708 } Cylinder { height 0 }", "")],
    );
    assert_feedback(
        "",
        "",
        "Coordinate3 { point [0 0 0, 2 0 0, 2 2 0] } LineSet {}",
        &[
            ("Coordinate3 { point [2 2 0, 2 0 0, 1 0 0, 0 0 0] } LineSet {}", ""),
            (
                "Coordinate3 { point [0 0 0, 2 0 0] } LineSet {} Coordinate3 { point [2 0 0, 2 2 0] } LineSet {}",
                "",
            ),
        ],
    );
    assert_feedback(
        "",
        "",
        "Coordinate3 { point [1 2 3] } PointSet {}",
        &[
            ("Translation { translation 1 2 3 } Coordinate3 { point 0 0 0 } PointSet {}", ""),
            (
                "Coordinate3 { point 1 3 3 } PointSet {}",
                "The part that should be the PointSet is 1 too far along +y.",
            ),
        ],
    );
}

#[test]
fn one_mesh_may_draw_several_parts_and_a_double_among_pieces_is_found() {
    let points = "Coordinate3 { point [0 0 0, 1 0 0, 1 1 0, 0 1 0, 2 0 0, 2 1 0] }";
    let [left, right, both] =
        ["0 1 2 3", "1 4 5 2", "0 4 5 3"].map(|face| format!("IndexedFaceSet {{ coordIndex [{face}] }}"));
    let (two, one) = (format!("{points} {left} {right}"), format!("{points} {both}"));
    assert_feedback("", "", &two, &[(&one, "")]);
    assert_feedback(
        "",
        "",
        &one,
        &[
            (&two, ""),
            (
                &format!("{two} {right}"),
                "Your IndexedFaceSet at (1.5, 0.5, 0) is drawn twice in the same place.",
            ),
        ],
    );
}

#[test]
fn a_small_part_in_a_large_scene_has_its_own_tolerance_and_rounded_angles_are_forgiven() {
    let scene = |angle: &str, x: &str| {
        format!(
            "Cube {{ width 1000 height 1 depth 1000 }} RotationXYZ {{ axis Z angle {angle} }} \
             Translation {{ translation {x} 0 0 }} DEF Lamp Sphere {{ radius 0.1 }}"
        )
    };
    assert_feedback(
        "",
        "",
        &scene("1.570796", "20"),
        &[
            (&scene("1.57", "20"), ""),
            (&scene("1.570796", "20.1"), "The part that should be `Lamp` is 0.1 too far along +y."),
        ],
    );
}

#[test]
fn a_thousand_round_parts_are_within_the_allowance() {
    let grid = |ball: &str| {
        format!("Array {{ numElements1 40 numElements2 25 separation1 3 0 0 separation2 0 3 0 {ball} }}")
    };
    let spun = "Separator { Complexity { value 0.6 } Rotation { rotation 1 2 3 1 } Sphere { radius 1.03 } }";
    let message = "The part that should be the Sphere at (0, 0, 0) is 1.05 times as large as it should be. \
                   The same goes for more parts.";
    assert_feedback(
        "",
        "",
        &grid("Sphere {}"),
        &[(&grid(spun), ""), (&grid("Sphere { radius 1.05 }"), message)],
    );
}

#[test]
fn a_bump_in_a_mesh_is_found_among_other_triangles() {
    let terrain = |count: usize, bump: f32| {
        let point = |index: usize| {
            let [x, z] =
                [index % (count + 1), index / (count + 1)].map(|step| step as f32 * 10.0 / count as f32);
            format!(
                "{x} {} {z},",
                (x / 2.0).sin() * (z / 2.0).cos() + if (x, z) == (5.0, 5.0) { bump } else { 0.0 }
            )
        };
        let (points, row): (String, _) = ((0..(count + 1).pow(2)).map(point).collect(), count + 1);
        format!(
            "Coordinate3 {{ point [{points}] }} QuadMesh {{ verticesPerRow {row} verticesPerColumn {row} }}"
        )
    };
    let message =
        "The part that should be the QuadMesh has another shape: it leaves the ghost near (5, -0.5, 5).";
    let mut checker = checker("", "", &terrain(20, 0.0));
    assert_eq!(said(&checker.check(&mut open(&terrain(30, 0.0)))), "");
    assert_eq!(said(&checker.check(&mut open(&terrain(20, 1.0)))), message);
    // Here the allowance for explaining runs out while turns are tried, and none may pass for the answer.
    let verdict = super::checker("", "", &terrain(60, 0.0)).check(&mut open(&terrain(60, 0.6)));
    assert_eq!(verdict.findings[0].flaw, Flaw::Shape, "{}", said(&verdict));
}

#[test]
fn parts_that_are_off_together_share_a_finding() {
    let row = "Array { numElements1 4 separation1 3 0 0 DEF Post Cube {} }";
    assert_feedback(
        "",
        "",
        row,
        &[(
            &format!("Translation {{ translation 2 0 0 }} {row}"),
            "The part that should be `Post` at (0, 0, 0) is 2 too far along +x. The same goes for 3 more parts.",
        )],
    );
}

#[test]
fn looks_count_only_when_asked_for() {
    let (red, part) = ("Material { diffuseColor 1 0 0 } Cube {}", "The part that should be the Cube");
    assert_feedback("", "", red, &[("Cube {}", "")]);
    assert_feedback(
        "check: colors",
        "",
        red,
        &[
            ("BaseColor { rgb 0.98 0 0 } RotationXYZ { angle 1.5708 } Cube {}", ""),
            ("Material { diffuseColor 1 0 0 specularColor 1 1 1 } Cube {}", ""),
            ("BaseColor { rgb 1 1 0 } Cube {}", &format!("{part} has the wrong colour: too much green.")),
            (
                "Material { diffuseColor 1 0 0 transparency 0.5 } Cube {}",
                &format!("{part} is too transparent."),
            ),
            (
                "BaseColor { rgb [1 0 0, 1 0 0, 1 0 0, 1 0 1, 1 0 0, 1 0 0] } MaterialBinding { value PER_PART } Cube {}",
                &format!("{part} has the wrong colour: too much blue."),
            ),
        ],
    );
    assert_feedback(
        "check: materials",
        "",
        red,
        &[(
            "Material { diffuseColor 1 0 0 specularColor 1 1 1 } Cube {}",
            &format!("{part} has highlights of another colour or strength."),
        )],
    );
    assert_feedback(
        "check: lights",
        "",
        "DirectionalLight { direction 1 0 0 } PointLight {} Cube {}",
        &[
            (
                "PointLight {} TransformSeparator { RotationXYZ { axis Y angle -1.57 } DirectionalLight {} } Cube {}",
                "",
            ),
            (
                "PointLight {} DirectionalLight {} Cube {}",
                &format!("{part} gets a light that points another way."),
            ),
            (
                "PointLight {} Cube {} DirectionalLight { direction 1 0 0 }",
                &format!("{part} gets too few lights."),
            ),
        ],
    );
}

#[test]
fn normals_and_facing_are_told_apart() {
    let (whole, part) = (faces(&format!("{FIVE_FACES} 2 6 7 3")), "The part that should be the");
    let smooth = format!("ShapeHints {{ creaseAngle 3 }} {whole}");
    let turned = faces(&format!("{FIVE_FACES} 3 7 6 2"));
    assert_feedback(
        "check: normals facing",
        "",
        "Cube { width 4 }",
        &[
            (&whole, ""),
            (&format!("Scale {{ scaleFactor -1 1 1 }} {whole}"), ""),
            (&smooth, &format!("{part} Cube is shaded smooth where it should be flat.")),
            (
                &turned,
                &format!(
                    "{part} Cube has faces that show their back: their corners run the other way round."
                ),
            ),
        ],
    );
    assert_feedback(
        "check: normals",
        "",
        &smooth,
        &[(&whole, &format!("{part} IndexedFaceSet is shaded flat where it should be smooth."))],
    );
    assert_feedback(
        "check: normals facing",
        "",
        "Cylinder {}",
        &[("Complexity { value 0.8 } Cylinder {}", "")],
    );
}

#[test]
fn times_and_parameters_are_all_tried() {
    let hand = |speed| format!("Rotor {{ rotation 0 0 1 0 speed {speed} }} DEF Hand Cube {{ width 8 }}");
    assert_feedback(
        "times: 0 1.5",
        "",
        &hand(0.1),
        &[
            (&hand(0.1), ""),
            (
                &hand(0.05),
                "Right at time 0, but not at time 1.5: the part that should be `Hand` is turned by -27° about z.",
            ),
        ],
    );
    let lift = |value, axis| {
        format!("Translation {{ translation {value} # @param lift -5 5 {axis}\n}} DEF Car Cube {{}}")
    };
    assert_feedback(
        "try: lift=2",
        "",
        &lift("0 0 0", "y"),
        &[
            (&lift("0 4 0", "y"), ""),
            (
                &lift("0 0 0", "x"),
                "Right with `lift` = 0, but not with `lift` = 2: the part that should be `Car` is 2 too far along +x and 2 along -y.",
            ),
            (
                "Cube {}",
                "The check tries several values of the parameter `lift`, which the scene lacks. Write `# @param lift` \
                 and its least and greatest value after the value that it sets, on the same line.",
            ),
        ],
    );

    let (mut checker, mut student) =
        (checker("try: lift=2\ntimes: 0 1", "", &lift("0 0 0", "y")), open(&lift("0 4 0", "y")));
    student.set_time(7.0);
    let before = text(&student).to_owned();
    assert!(checker.check(&mut student).passed());
    assert_eq!((text(&student), student.time()), (&*before, 7.0));
    assert_eq!(checker.ghost(&mut student).bounds.center().y, 4.0);
}

#[test]
fn what_is_broken_or_huge_is_refused() {
    let mut checker = checker("max: 9 nodes", "", "Cube {}");
    let levels: String = (1..12)
        .map(|n| format!("DEF L{n} Separator {{ {} }}", format!("USE L{} ", n - 1).repeat(9)))
        .collect();
    let many = "Array { numElements1 150 numElements2 150 separation1 3 0 0 Cube {} }";
    for (answer, flaws) in [
        ("Cube { width }", &[Flaw::Broken][..]),
        ("Cube {} File { name \"target.iv\" }", &[Flaw::Broken]),
        (many, &[Flaw::Limit]),
        (&format!("DEF L0 Cube {{}} {levels}"), &[Flaw::Broken, Flaw::Limit]),
    ] {
        let verdict = checker.check(&mut open(answer));
        assert!(
            verdict.findings.len() == 1 && flaws.contains(&verdict.findings[0].flaw),
            "{}",
            said(&verdict)
        );
        assert_eq!((verdict.matched, verdict.parts), (0, 1));
    }
    let mut cheat = open("File { name \"copy.iv\" }");
    cheat.insert_text("copy.iv", "#Inventor V2.1 ascii\n\nCube {}\n".into());
    assert_eq!(
        said(&checker.check(&mut cheat)),
        "The scene includes `copy.iv`, which is the exercise's own solution."
    );
}

#[test]
fn a_deleted_parameter_comment_is_given_back() {
    let scene = |width| format!("Cube {{ width {width} height 1 # @param tall 1 5\n}}");
    let advice = "The check tries several values of the parameter `tall`, which the scene lacks. \
                  Put the comment `# @param tall 1 5` back after the value that it sets, on the same line.";
    assert_feedback("try: tall=3", &scene(2), &scene(4), &[("Cube { width 4 height 1 }", advice)]);
}

#[test]
fn an_angle_in_degrees_is_pointed_out() {
    let bar = |turn: &str| format!("{turn} Cube {{ width 6 }}");
    let mut right_angle = checker("", "", &bar("RotationXYZ { axis Z angle 1.5708 }"));
    for (turn, node, degrees, radians) in [
        ("RotationXYZ { axis Z angle 90 }", "RotationXYZ", "90", "1.5708"),
        ("Transform { rotation 0 0 1 -45 }", "Transform", "-45", "-0.7854"),
    ] {
        let findings = right_angle.check(&mut open(&bar(turn))).findings;
        let hint = format!(
            "The angle {degrees} of your {node} in line 2 looks like degrees. \
             Angles are in radians: for {degrees}°, write {radians}."
        );
        assert_eq!((&findings[1].message, findings[1].path.is_some()), (&hint, true));
    }
    for turn in ["RotationXYZ { axis Z angle 1 }", "Rotation { rotation 0 0 90 7.3 }"] {
        assert_eq!(right_angle.check(&mut open(&bar(turn))).findings.len(), 1, "{turn}");
    }
    // What the target itself has is meant, and a right answer needs no hint.
    let mut many_turns = checker("", "", &bar("RotationXYZ { axis Z angle 90 }"));
    assert_eq!(many_turns.check(&mut open(&bar("RotationXYZ { axis Y angle 90 }"))).findings.len(), 1);
    assert!(right_angle.check(&mut open(&bar("RotationXYZ { axis Z angle 11 }"))).passed());
}

#[test]
fn no_verdict_rests_on_a_solid_that_a_parameter_has_left_behind() {
    let solid = |ball: &str| {
        format!(
            "Translation {{ translation 0 0 0 # @param lift 0 5 y\n}}\n\
             DEF Bead Switch {{ whichChild 1 Separator {{ Cube {{}} Sphere {{ radius 1 {ball}\n}} }}\n\
             Separator {{\n# @solid 1 union from=0 sum=0\nCube {{}} }} }}"
        )
    };
    let round = solid("# @param round 1 2");
    let cause = "`round` changes an operand of a solid (Bead), and a lesson does not compute solids again";
    for key in ["try", "set"] {
        let lesson = Lesson::read("lesson.md", &lesson_text(&format!("{key}: round=2"), &round, &round), []);
        let problems = lesson.verify();
        assert!(
            problems.iter().any(|found| found.line == 6 && found.message.starts_with(cause)),
            "{problems:?}"
        );
    }
    assert_feedback("try: lift=2", "", &round, &[(&round, "")]);
    // The result of this answer matches at every value, though its operands would not.
    let target = "Cube {} Scale { scaleFactor 1 1 1 # @param round 1 2 x\n}";
    let verdict = checker("try: round=2", "", target).check(&mut open(&round));
    assert!(verdict.findings[0].flaw == Flaw::Broken && said(&verdict).starts_with(cause));
}
