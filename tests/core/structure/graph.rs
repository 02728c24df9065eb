use glam::{Affine3A, Quat, Vec2, Vec3};
use ivlab::document::Document;
use ivlab::teach::graph::table::{Table, entries, scale_and_rotation};
use ivlab::teach::graph::{Graph, Layout, Options};
use proptest::prelude::*;

use super::{assert_says, nest, point, scene, seeded, select, shown};
use crate::support::{open, replace};

const DAG: Options = Options { unfolded: false, parts_only: false };
const TREE: Options = Options { unfolded: true, parts_only: false };

const CART: &str = "DEF cart Separator {
    DEF front Separator { Translation { translation 2 0 0 } DEF wheel Separator { Cylinder {} } }
    DEF rear Separator { Transform { translation -2 0 0 rotation 0 1 0 1.5707963 scaleFactor 1 2 3 } USE wheel }
    USE wheel
}";

fn named(graph: &Graph, title: &str) -> Vec<usize> {
    (0..graph.vertices.len()).filter(|&vertex| graph.vertices[vertex].title == title).collect()
}

fn toggle(document: &mut Document, title: &str) -> Graph {
    let graph = Graph::new(document, DAG);
    graph.toggle(document, named(&graph, title)[0]);
    Graph::new(document, DAG)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn no_box_covers_a_box_or_an_edge(text in scene(), unfolded: bool, parts_only: bool) {
        let graph = Graph::new(&mut open(&text), Options { unfolded, parts_only });
        let Layout { size, places, routes, skipped } = Layout::new(&graph);
        let boxes: Vec<[Vec2; 2]> = places[skipped..].iter().map(|&(at, width)| [at - Vec2::Y * 19.0, at + Vec2::new(width, 19.0)]).collect();
        let overlap = |a: [Vec2; 2], b: [Vec2; 2]| a[0].max(b[0]).cmplt(a[1].min(b[1])).all();
        for (index, &own) in boxes.iter().enumerate() {
            prop_assert!(own[0].min_element() >= 0.0 && own[1].cmple(size).all());
            prop_assert!(!boxes[..index].iter().any(|&other| overlap(own, other)));
            for stretch in routes.iter().flat_map(|route| route.windows(2)) {
                prop_assert!(stretch[0].x < stretch[1].x);
                prop_assert!(!overlap(own, [stretch[0].min(stretch[1]) - Vec2::Y, stretch[0].max(stretch[1]) + Vec2::Y]));
            }
        }
    }

    #[test]
    fn the_table_has_each_instance_with_its_world_matrix(text in scene()) {
        let mut document = open(&text);
        let total = document.picture().root.instances;
        let entries = entries(&mut document, 1..total);
        prop_assert_eq!(entries.len() as u32, total - 1);
        for (ordinal, entry) in (1..).zip(entries) {
            let instance = document.instance(&entry.path).unwrap();
            prop_assert_eq!((instance.matrix, instance.ordinals), (entry.matrix, ordinal..ordinal + 1));
        }
    }

    #[test]
    fn scale_and_rotation_give_the_matrix_back(scale in point(3.0), flat in 0..6_usize, turn in point(3.0)) {
        let scale = scale - scale * Vec3::AXES.get(flat).unwrap_or(&Vec3::ZERO);
        let matrix = Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(turn), Vec3::ZERO);
        let (scale, turn) = scale_and_rotation(&matrix).unwrap();
        prop_assert!(Affine3A::from_scale_rotation_translation(scale, turn, Vec3::ZERO).abs_diff_eq(matrix, 1e-3));
    }
}

#[test]
fn a_shared_node_is_drawn_once_or_once_for_each_path() {
    let mut document = open(CART);
    let (dag, tree) = (Graph::new(&mut document, DAG), Graph::new(&mut document, TREE));
    let [wheel] = named(&dag, "wheel")[..] else { panic!("{dag:#?}") };
    assert_eq!(dag.edges.iter().filter(|edge| edge.to == wheel).count(), 3);
    assert_eq!([&dag, &tree].map(|graph| named(graph, "Cylinder").len()), [1, 3]);
    assert_eq!(tree.edges.len(), tree.vertices.len() - 1);

    let mut visited = Vec::new();
    for _ in 0..4 {
        let path = Graph::new(&mut document, DAG).next_path(wheel);
        document.select(path);
        visited.push(document.selection().unwrap().ordinals.start);
        for graph in [DAG, TREE].map(|options| Graph::new(&mut document, options)) {
            let selected: Vec<_> = graph
                .vertices
                .iter()
                .filter(|vertex| vertex.is_selected)
                .map(|vertex| &*vertex.title)
                .collect();
            assert_eq!(selected, ["wheel"]);
            assert_eq!(
                graph.edges.iter().filter(|edge| edge.is_selected).count(),
                document.selected().unwrap().0.len()
            );
        }
    }
    assert_eq!(visited, [0, 1, 2, 0]);
}

#[test]
fn a_fold_follows_its_node_through_edits() {
    let mut document = open(CART);
    assert!(named(&toggle(&mut document, "wheel"), "Cylinder").is_empty());
    replace(&mut document, "DEF front", "Cone {} DEF front");
    assert!(named(&Graph::new(&mut document, DAG), "Cylinder").is_empty());
    assert_eq!(named(&toggle(&mut document, "wheel"), "Cylinder").len(), 1);
}

#[test]
fn a_large_scene_is_folded_but_shows_the_selection() {
    let mut document =
        open(&format!("Separator {{ {} DEF last Cone {{}} {} }}", "Cube {} ".repeat(998), nest(6)));
    assert_eq!(named(&Graph::new(&mut document, TREE), "988 more").len(), 1);
    assert_eq!(named(&toggle(&mut document, "988 more"), "964 more").len(), 1);
    select(&mut document, "DEF level0");
    for graph in [DAG, TREE].map(|options| Graph::new(&mut document, options)) {
        assert!(graph.is_partial() && graph.vertices.len() < 200);
        assert!(graph.vertices.iter().any(|vertex| vertex.is_selected && vertex.title == "level0"));
    }
}

#[test]
fn an_export_keeps_names_as_text() {
    let svg = Graph::new(&mut open("DEF a<b>&c Cube {} Info { string \"</text><i>\" }"), DAG).svg();
    assert!(
        svg.contains(">a&#60;b&#62;&#38;c</text>") && svg.contains(">&#60;/text&#62;&#60;i&#62;</text>"),
        "{svg}"
    );
}

#[test]
fn an_export_has_no_link_and_no_markup_from_anchors_or_file_names() {
    let scenes = [
        r#"WWWAnchor { name "javascript:alert(1)" description "<a>" Cube {} } File { name "\"><script>.iv" }"#,
        "#VRML V2.0 utf8\nAnchor { url \"javascript:alert(1)\" description \"<a>\" children Shape { geometry Box {} } }",
    ];
    for scene in scenes {
        let mut document = open(scene);
        document.rename("scene.iv", "\"><script>alert(1)</script>");
        let svg = Graph::new(&mut document, DAG).svg();
        assert!(svg.contains("Anchor"), "{svg}");
        for tag in svg.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()) {
            let name = tag.trim_start_matches('/').split(' ').next().unwrap();
            assert!(["svg", "rect", "path", "text", "g", "title", "circle"].contains(&name), "{tag}");
            assert!(!tag.contains("href") && !tag.contains(" on"), "{tag}");
        }
    }
}

#[test]
fn the_table_gives_scale_rotation_and_translation() {
    let mut document =
        open(&format!("{CART} Scale {{ scaleFactor 1 2 1 }} RotationXYZ {{ angle 1 }} Cone {{}}"));
    let (lines, _) = shown(|sheet| Table::default().show(&mut document, sheet));
    assert_says(
        &lines,
        &[
            "1 | Cylinder in wheel | 1 | 0° | 2 0 0",
            "2 | Cylinder in wheel | 1 2 3 | 90° about 0\u{a0}1\u{a0}0 | -2 0 0",
            "4 | Cone | sheared | – | 0 0 0",
        ],
    );
}
