//! VRML97: what its nodes mean, PROTOs, ROUTEs, and its text.

use std::rc::Rc;

use glam::Vec3;
use ivlab::document::Document;
use ivlab::exchange::plain;
use ivlab::syntax::{self, Highlight};
use ivlab::traverse::{Camera, Item, Sides};

use crate::support::*;

const GEOMETRY: &str = include_str!("../scenes/vrml97/geometry.wrl");
const WINDMILL: &str = include_str!("../../assets/examples/windmill.wrl");
const BOX: &str = "Shape { geometry Box { } }";

fn vrml(body: &str) -> String {
    format!("#VRML V2.0 utf8\n{}", body.replace("BOX", BOX))
}

#[track_caller]
fn drawn(body: &str, time: f64) -> Vec<Item> {
    let mut document = open(&vrml(body));
    assert_eq!(messages(&mut document), Vec::<String>::new());
    document.set_time(time);
    instances(&mut document)
}

/// The X of each instance.
#[track_caller]
fn places(body: &str, time: f64) -> Vec<f32> {
    drawn(body, time).iter().map(|item| item.matrix.translation.x).collect()
}

#[test]
fn a_transform_moves_only_its_children_whichever_field_comes_first() {
    let turned = "children BOX translation 10 0 0 rotation 0 0 1 1.5707964 scale 2 1 1 center 1 0 0";
    assert_bounds(&vrml(&format!("Transform {{ {turned} }}")), [10.0, -4.0, -1.0], [12.0, 0.0, 1.0]);
    assert_eq!(places("Transform { translation 5,0,0, children [ BOX, BOX ] } BOX", 0.0), [5.0, 5.0, 0.0]);
}

#[test]
fn an_inventor_file_names_the_types_with_a_prefix() {
    let scene = "Translation { translation 1 0 0 } VRMLTransform { scale 2 2 2 children VRMLShape { geometry VRMLBox { size 1 2 3 } } }";
    assert_bounds(scene, [0.0, -2.0, -3.0], [2.0, 2.0, 3.0]);
    assert_bounds(
        &vrml("Separator { Cone { height 4 parts SIDES } }").replace("Cone", "SoCone"),
        [-1.0, -2.0, -1.0],
        [1.0, 2.0, 1.0],
    );
    assert_bounds(&vrml("Group { children Cube { width 4 } }"), [-2.0, -1.0, -1.0], [2.0, 1.0, 1.0]);
}

#[test]
fn a_switch_and_a_level_of_detail_count_only_nodes() {
    let list = "[ PROTO Unused [ ] { BOX } BOX Transform { translation 7 0 0 children BOX } ]";
    assert_eq!(places(&format!("Switch {{ choice {list} }}"), 0.0), [0.0; 0]);
    assert_eq!(places(&format!("Switch {{ whichChoice 1 choice {list} }}"), 0.0), [7.0]);
    assert_eq!(places(&format!("Viewpoint {{ }} LOD {{ range 11 level {list} }}"), 0.0), [0.0]);
    assert_eq!(places(&format!("Viewpoint {{ }} LOD {{ range [ 8, 9 ] level {list} }}"), 0.0), [7.0]);
    assert_eq!(places("Anchor { children Collision { proxy BOX children BOX } }", 0.0), [0.0]);
}

#[test]
fn a_billboard_turns_its_front_to_the_viewer() {
    for (axis, front) in [("0 1 0", [1.0, 0.0, 0.0]), ("0 0 0", [0.6, 0.8, 0.0])] {
        let mut document = open(&vrml(&format!("Billboard {{ axisOfRotation {axis} children BOX }}")));
        document.set_viewer(Camera::looking_at(Vec3::new(3.0, 4.0, 0.0), Vec3::ZERO), [100.0, 100.0]);
        assert_near(instances(&mut document)[0].matrix.z_axis.to_array(), front);
    }
}

#[test]
fn solids_of_one_kind_share_a_mesh() {
    let items = drawn("Shape { geometry Cone { height 3 } } Shape { geometry Cone { bottomRadius 2 } }", 0.0);
    assert!(Rc::ptr_eq(&items[0].mesh, &items[1].mesh));
    let disk = info(&vrml("Shape { geometry Cylinder { side FALSE top FALSE } }"));
    assert_near([disk.bounds.unwrap().max[1]], [-1.0]);
}

#[test]
fn grids_and_extrusions_have_their_size() {
    let grid =
        "Shape { geometry ElevationGrid { xDimension 3 zDimension 2 xSpacing 3 height [ 0 4 4 0 4 4 ] } }";
    assert_bounds(&vrml(grid), [0.0; 3], [6.0, 4.0, 1.0]);
    assert_near([info(&vrml(grid)).area as f32], [5.0 + 3.0]);
    let tiled = grid.replace("height", "colorPerVertex FALSE color Color { color [ 1 0 0, 0 0 1 ] } height");
    let mesh = drawn(&tiled, 0.0).remove(0).mesh;
    assert_eq!(
        mesh.indices.iter().map(|&at| mesh.colors[at as usize][0]).collect::<Vec<_>>(),
        [[255; 6], [0; 6]].concat()
    );
    let extrusion = "Shape { geometry Extrusion { spine [ 0 0 0, 5 0 0 ] scale [ 1 2 ] endCap FALSE } }";
    assert_bounds(&vrml(extrusion), [0.0, -1.0, -2.0], [5.0, 1.0, 2.0]);
    assert_near([info(&vrml(extrusion)).area as f32], [12.0 * 5.0 + 8.0]);
}

#[test]
fn text_follows_its_font_style() {
    let bounds = |text: &str, style: &str| {
        let scene = format!("Shape {{ geometry Text {{ {text} fontStyle FontStyle {{ {style} }} }} }}");
        info(&vrml(&scene)).bounds.unwrap()
    };
    let plain = bounds("string \"HH\"", "size 2");
    assert!(plain.min[0] >= 0.0 && plain.min[1].abs() < 1e-4 && (1.2..1.5).contains(&plain.max[1]));
    assert!(bounds("string \"HH\"", "justify \"END\"").max[0] <= 0.0);
    assert_near([bounds("string [ \"H\" \"H\" ]", "spacing 3").min[1]], [-3.0]);
    let squeezed = bounds("string \"HHHH\" maxExtent 1", "");
    assert_near([squeezed.max[0] - squeezed.min[0]], [1.0]);
    let column = bounds("string \"HHH\"", "horizontal FALSE");
    assert!(column.max[1] <= 0.0 && column.min[1] < -2.5 && column.max[0] < 1.0);
}

#[test]
fn an_appearance_decides_the_colours() {
    let shape = |appearance: &str| {
        drawn(&format!("Shape {{ geometry Sphere {{ }} appearance Appearance {{ {appearance} }} }}"), 0.0)
            .remove(0)
    };
    let red = "material Material { diffuseColor 1 0 0 ambientIntensity 0.4 transparency 0.2 }";
    let plain = shape(red);
    assert_eq!((plain.material.diffuse, plain.material.ambient), ([255, 0, 0, 204], [102, 0, 0]));
    assert_eq!((plain.look.lit, plain.look.sides, shape("").look.lit), (true, Sides::FrontOnly, false));
    let textured =
        |image: &str| shape(&format!("{red} texture PixelTexture {{ image {image} repeatT FALSE }}"));
    assert_eq!(textured("1 1 1 0").look.texture.as_ref().unwrap().repeat, [true, false]);
}

#[test]
fn a_viewpoint_orbits_the_scene_and_a_background_has_a_horizon() {
    let sky = "Background { skyColor [ 0 0 1, 1 1 1 ] skyAngle 2 groundColor [ 0 1 0, 0 0 0 ] groundAngle 2.1415927 }";
    let list = open(&vrml(&format!("{sky} Viewpoint {{ position 0 0 7 }} Viewpoint {{ }} BOX"))).draw_list();
    assert_near(list.camera.unwrap().target().to_array(), [0.0; 3]);
    let stops = [
        [0.0, 0.0, 1.0, 0.0],
        [0.5, 0.5, 1.0, 1.0],
        [0.0, 0.0, 0.0, 1.0],
        [0.0, 1.0, 0.0, std::f32::consts::PI],
    ];
    assert_near(list.sky.iter().flat_map(|stop| stop.to_array()).collect::<Vec<_>>(), stops.concat());
}

const PLACED: &str = "PROTO Placed [ field SFVec3f at 1 0 0 field MFNode what BOX ] {
  Transform { translation IS at children IS what }
  BOX
}\n";

#[test]
fn an_instance_takes_its_own_values_or_the_defaults_and_draws_the_first_node_only() {
    let scene = format!(
        "{PLACED}PROTO Twice [ field SFVec3f at 0 0 0 ] {{ Placed {{ at IS at what [ Placed {{ at IS at }} ] }} }}
         Placed {{ }} Placed {{ at 2 0 0 what [ BOX BOX ] }} Placed {{ what [ ] }} Twice {{ at 4 0 0 }}"
    );
    assert_eq!(places(&scene, 0.0), [1.0, 2.0, 2.0, 8.0]);
}

#[test]
fn a_proto_can_stand_for_any_part_of_a_shape() {
    let scene = "PROTO Label [ field MFInt32 faces [ ] field SFImage image 0 0 0 ] { IndexedFaceSet { coordIndex IS faces
          coord Coordinate { point [ 0 0 0, 3 0 0, 0 2 0 ] } } }
        PROTO Paint [ field SFImage image 0 0 0 ] { Appearance { material Material { } texture PixelTexture { image IS image } } }
        Shape { geometry Label { faces [ 0, 1, 2 ] } appearance Paint { image 1 1 4 4278190335 } }";
    assert_near([info(&vrml(scene)).area as f32], [3.0]);
    let item = drawn(scene, 0.0).remove(0);
    assert!(item.look.lit);
    assert_eq!(item.look.texture.as_ref().unwrap().image.pixels, [[255, 0, 0, 255]]);
}

#[test]
fn inlines_and_external_protos_take_the_first_file_that_is_there() {
    let mut document = open(&vrml(
        "EXTERNPROTO Far [ field SFVec3f at ] [ \"gone.wrl\" \"lib/parts.wrl#Placed\" ]
         Far { at 3 0 0 } Far { } Inline { url [ \"gone.wrl\" \"lib/parts.wrl\" ] }",
    ));
    document.insert_text(
        "lib/parts.wrl",
        vrml(&format!("PROTO First [ ] {{ Group {{ }} }} {PLACED} Placed {{ at 9 0 0 }}")),
    );
    assert_eq!(messages(&mut document), Vec::<String>::new());
    assert_eq!(
        instances(&mut document).iter().map(|item| item.matrix.translation.x).collect::<Vec<_>>(),
        [3.0, 1.0, 9.0]
    );
}

#[test]
fn protos_that_explode_are_refused() {
    let level = |n: usize| {
        format!("PROTO P{} [ ] {{ Group {{ children [ {} ] }} }}\n", n + 1, format!("P{n} {{ }} ").repeat(10))
    };
    let scene = format!("PROTO P0 [ ] {{ BOX }}\n{}P12 {{ }}", (0..12).map(level).collect::<String>());
    let scene = open(&vrml(&scene)).scene();
    assert_eq!(scene.notes.len(), 1);
    assert!(scene.notes[0].1.message.contains("more than a million nodes"));
    assert!(scene.root.children.iter().all(|child| !child.node.is_link()), "nothing of it is drawn");
}

#[test]
fn faults_are_told_with_their_places() {
    for (body, message) in [
        ("Tranform { }", "2:1 warning: unknown node type `Tranform`; did you mean `Transform`?"),
        ("Transform { scaleFactor 1 1 1 }", "2:13 warning: Transform has no field `scaleFactor`"),
        ("Group { Group { } }", "2:9 warning: this node stands outside `children`"),
        ("Group { children [ Group { } }", "2:18 error: this `[` is never closed"),
        ("Box { size IS size }", "2:7 error: `IS` belongs in the body of a PROTO"),
        ("PROTO A [ ] { Box { size IS s } } A { }", "2:21 error: the PROTO has no field `s`"),
        (
            "PROTO A [ field SFVec3f s 1 1 1 ] { Group { } } A { s 1 }",
            "2:53 error: `s` takes a value of type SFVec3f",
        ),
        ("PROTO A [ ] { A { } } A { }", "2:15 warning: unknown node type `A`"),
        ("DEF a Group { } ROUTE a.x", "2:26 error: expected `TO`"),
        ("DEF a Transform { } ROUTE a.scale TO b.scale", "2:38 error: nothing is named `b` here"),
        (
            "DEF a Transform { } ROUTE a.scale TO a.rotation",
            "2:21 warning: this ROUTE leads from SFVec3f to SFRotation",
        ),
        ("DEF a Transform { } ROUTE a.scal TO a.scale", "2:29 warning: Transform sends no event `scal`"),
        (
            "Script { eventIn SFTime go url \"javascript: x\" }",
            "2:1 warning: this Script is kept, and never run",
        ),
        (
            "Shape { geometry ElevationGrid { xDimension 2 zDimension 2 height 1 } }",
            "2:60 warning: the grid takes 2 × 2 heights",
        ),
        (
            "Shape { geometry ElevationGrid { xDimension 99999 zDimension 99999 } }",
            "2:34 warning: this makes 99999 × 99999 points",
        ),
    ] {
        let found = messages(&mut open(&vrml(body)));
        assert!(found.len() == 1 && found[0].starts_with(message), "{body}: {found:?}");
    }
}

fn routed(clock: &str, keys: &str, target: &str) -> String {
    format!(
        "DEF mover Transform {{ translation -1 0 0 children Shape {{
           appearance Appearance {{ material DEF paint Material {{ }} }}
           geometry IndexedFaceSet {{ coordIndex [ 0 1 2 ] normalPerVertex FALSE normal DEF normal Normal {{ }}
             coord DEF points Coordinate {{ point [ 0 0 0, 1 0 0, 0 1 0 ] }} }} }} }}
         DEF clock TimeSensor {{ cycleInterval 4 {clock} }} DEF keys {keys}
         ROUTE clock.fraction_changed TO keys.set_fraction ROUTE keys.value_changed TO {target}"
    )
}

#[test]
fn a_time_sensor_starts_loops_and_stops() {
    let keys = "PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 8 0 0 ] }";
    for (clock, expected) in [
        ("loop TRUE", [2.0, 6.0, 4.0, 2.0]),
        ("startTime 2", [-1.0, 2.0, 8.0, 8.0]),
        ("loop TRUE stopTime 5", [2.0, 6.0, 2.0, 2.0]),
        ("loop TRUE enabled FALSE", [-1.0; 4]),
        ("", [-1.0; 4]),
    ] {
        let scene = routed(clock, keys, "mover.set_translation");
        assert_near([1.0, 3.0, 6.0, 9.0].map(|time| places(&scene, time)[0]), expected);
        assert_eq!(open(&vrml(&scene)).draw_list().animated, expected != [-1.0; 4], "{clock}");
    }
}

#[test]
fn each_interpolator_blends_between_its_keys() {
    let at_a_quarter = |keys: &str, target: &str| {
        drawn(&routed("loop TRUE", &keys.replace('{', "{ key [ 0 0.5 1 ]"), target), 1.0).remove(0)
    };
    let item = at_a_quarter(
        "OrientationInterpolator { keyValue [ 0 0 1 0, 0 0 1 4.712389, 0 0 1 0 ] }",
        "mover.rotation",
    );
    assert_near(item.matrix.x_axis.to_array(), [0.5f32.sqrt(), -(0.5f32.sqrt()), 0.0]);
    let item = at_a_quarter("ScalarInterpolator { keyValue [ 0, 0.4, 1 ] }", "paint.transparency");
    assert_eq!(item.material.diffuse[3], 204);
    let item =
        at_a_quarter("ColorInterpolator { keyValue [ 1 0 0, 0.2 0.4 0, 0 0 0 ] }", "paint.diffuseColor");
    assert_eq!(item.material.diffuse, [153, 51, 0, 255]);
    let shapes = "0 0 0, 1 0 0, 0 1 0,  0 0 0, 3 0 0, 0 1 4,  0 0 0, 1 0 0, 0 1 0";
    let item = at_a_quarter(&format!("CoordinateInterpolator {{ keyValue [ {shapes} ] }}"), "points.point");
    assert_near(item.mesh.bounds.max.to_array(), [2.0, 1.0, 2.0]);
    let item =
        at_a_quarter("NormalInterpolator { keyValue [ 0 0 1, 0.8660254 0 -0.5, 0 0 1 ] }", "normal.vector");
    assert_near(item.mesh.normals[0].to_array(), [0.866_025_4, 0.0, 0.5]);
}

#[test]
fn of_two_routes_to_one_field_the_later_event_counts() {
    let leg = |name: &str, start: u32, to: u32| {
        format!(
            "DEF {name} TimeSensor {{ startTime {start} }} DEF {name}k PositionInterpolator {{ key [ 0 1 ] keyValue [ 0 0 0, {to} 0 0 ] }}
             ROUTE {name}.fraction_changed TO {name}k.set_fraction ROUTE {name}k.value_changed TO mover.translation\n"
        )
    };
    let scene = format!("DEF mover Transform {{ children BOX }} {} {}", leg("b", 3, 20), leg("a", 1, 2));
    assert_near([1.5, 2.5, 3.5].map(|time| places(&scene, time)[0]), [1.0, 2.0, 10.0]);
}

#[test]
fn each_instance_runs_its_own_routes_and_passes_events_through_is() {
    let scene = format!(
        "{PLACED}PROTO Swing [ field SFTime period 1 eventOut SFVec3f where ] {{
           DEF mover Transform {{ children BOX }}
           DEF clock TimeSensor {{ loop TRUE cycleInterval IS period }}
           DEF keys PositionInterpolator {{ key [ 0 1 ] keyValue [ 0 0 0, 8 0 0 ] value_changed IS where }}
           ROUTE clock.fraction_changed TO keys.set_fraction ROUTE keys.value_changed TO mover.translation
         }}
         Swing {{ period 2 }} DEF slow Swing {{ period 8 }} DEF follower Placed {{ }} Placed {{ }}
         ROUTE slow.where TO follower.set_at"
    );
    assert_near(places(&scene, 1.0), [4.0, 1.0, 1.0, 1.0]);
    assert_near(places(&scene, 3.0), [4.0, 3.0, 3.0, 1.0]);
}

#[test]
fn a_pick_leads_through_fields_and_protos_to_where_the_shape_is_written() {
    let source =
        vrml(&format!("{PLACED}Placed {{ }} Placed {{ at 9 0 0 what Shape {{ geometry Sphere {{ }} }} }}"));
    let mut document = open(&source);
    let mut pick = |x: f32| {
        let camera = Camera::looking_at(Vec3::new(x, 0.0, 9.0), Vec3::X * x);
        let hit = document.pick(&camera, glam::Vec2::splat(0.01), glam::Vec2::splat(100.0)).unwrap();
        document.select(Some(hit.path));
        let selection = document.selection().unwrap();
        assert_eq!(selection.path.0.last().unwrap().field.as_deref(), Some("geometry"));
        (source[selection.span].to_owned(), selection.type_name, selection.world_matrix.translation.x)
    };
    assert_eq!(pick(1.0), ("Box { }".into(), "Box".into(), 1.0));
    assert_eq!(pick(9.0), ("Sphere { }".into(), "Sphere".into(), 9.0));
    // The body's text stands for the instance that is selected, and a Transform counts its own matrix.
    for (word, x) in [("Transform", 9.0), ("Placed { }", 0.0)] {
        let path = document.path_at("scene.iv", source.find(word).unwrap() + 1);
        document.select(path);
        let selection = document.selection().unwrap();
        assert_eq!(
            (selection.span.start, selection.world_matrix.translation.x),
            (source.find(word).unwrap(), x)
        );
    }
}

#[test]
fn formatting_lays_out_lists_protos_and_routes() {
    let text = "#VRML V2.0 utf8\nPROTO A[field MFFloat k[1 2]eventIn SFBool b]{Group{children[Box{size IS s}USE x]}} \
        EXTERNPROTO B[field SFBool b]\"b.wrl\" DEF x Transform{children A{k[1 2, 3 4]}scale 1 2 3}ROUTE x.a TO x.b";
    let expected = "#VRML V2.0 utf8
PROTO A [
  field MFFloat k [ 1, 2 ]
  eventIn SFBool b
] {
  Group {
    children [
      Box { size IS s }
      USE x
    ]
  }
}
EXTERNPROTO B [
  field SFBool b
] \"b.wrl\"
DEF x Transform {
  children A { k [1 2, 3 4] }
  scale 1 2 3
}
ROUTE x.a TO x.b
";
    assert_eq!(syntax::format(text).unwrap(), expected);
    for scene in [GEOMETRY, WINDMILL] {
        let formatted = syntax::format(scene).unwrap();
        assert_eq!(info(&formatted), info(scene));
        assert_eq!(syntax::format(&formatted).unwrap(), formatted);
    }
}

#[test]
fn the_keywords_are_coloured() {
    let text = vrml("PROTO A [ field SFBool b TRUE ] { Cone { side IS b } } ROUTE a.b TO c.d");
    let words = |wanted: Highlight| -> Vec<&str> {
        let spans = syntax::highlight(&text, 0..text.len()).into_iter();
        spans.filter(|span| span.1 == wanted).map(|span| &text[span.0]).collect()
    };
    assert_eq!(words(Highlight::Keyword), ["PROTO", "field", "IS", "ROUTE", "TO"]);
    assert_eq!(
        (words(Highlight::Name), words(Highlight::Type)),
        (vec!["A", "b", "a", "c"], vec!["SFBool", "Cone"])
    );
}

#[test]
fn as_inventor_a_scene_draws_the_same_and_goes_on_moving() {
    for scene in [GEOMETRY, WINDMILL] {
        let mut original = open(scene);
        let root =
            syntax::portable(&plain::restate(&original.scene(), true).root, false, &|_| Vec::new()).root;
        let written = syntax::write(HEADER, &root);
        assert!(!written.contains("VRMLShape") && !written.contains("PROTO") && !written.contains("ROUTE"));
        let mut converted = open(&written);
        assert_eq!(messages(&mut converted), Vec::<String>::new());
        let look = |document: &mut Document| -> Vec<_> {
            document.set_time(1.3);
            let key = |item: Item| {
                let corners: Vec<_> =
                    item.mesh.indices.iter().map(|&at| item.mesh.colors.get(at as usize).copied()).collect();
                let diffuse = item.mesh.colors.is_empty().then_some(item.material.diffuse);
                (
                    item.bounds(&Default::default()).center().to_array().map(|x| (x * 1e3).round() as i32),
                    diffuse,
                    corners,
                )
            };
            instances(document).into_iter().map(key).collect()
        };
        assert_eq!(look(&mut converted), look(&mut original));
    }
}

#[test]
fn an_edit_leaves_the_other_instances_as_they_are() {
    let proto = "PROTO Ball [ field SFFloat r 1 ] { Shape { geometry Sphere { radius IS r } } }";
    let mut document = open(&vrml(&format!("{proto} Ball {{ r 2 }} Ball {{ r 3 }} Ball {{ }}")));
    let radii = |document: &mut Document| -> Vec<f32> {
        instances(document).iter().map(|item| item.matrix.x_axis.x).collect()
    };
    let before = document.scene();
    replace(&mut document, "r 2", "r 25");
    assert!(Rc::ptr_eq(&before.root.children[2].node, &document.scene().root.children[2].node));
    replace(&mut document, "r 1", "r 4");
    assert_eq!(radii(&mut document), [25.0, 3.0, 4.0]);
}
