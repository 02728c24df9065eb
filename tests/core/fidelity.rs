//! Rules of Coin3D and of Inventor 1.0 that no manual page states.

use glam::{Affine3A, Vec3, vec3, vec4};
use ivlab::geometry::Mesh;
use ivlab::syntax::{self, Tree};
use ivlab::traverse::{Falloff, Item};

use crate::support::*;

fn item(body: &str) -> Item {
    let mut document = open(body);
    assert_eq!(messages(&mut document), Vec::<String>::new());
    instances(&mut document).remove(0)
}

/// The text as `convert` writes it.
fn restated(text: &str) -> String {
    syntax::write(HEADER.trim_end(), &syntax::portable(&Tree::parse(text).root, false, &|_| Vec::new()).root)
}

fn corner_normals(mesh: &Mesh) -> Vec<f32> {
    mesh.indices.iter().flat_map(|&index| mesh.normals[index as usize].to_array()).collect()
}

fn flat(normals: &[Vec3]) -> Vec<f32> {
    normals.iter().flat_map(|normal| normal.normalize().to_array()).collect()
}

#[test]
fn default_texture_coordinates_fill_both_sides_and_prefer_the_later_axis() {
    for (points, probe, expected) in [
        ("0 0 0, 4 0 0, 4 2 0", vec4(1.0, 2.0, 0.0, 1.0), [0.25, 1.0]),
        ("0 0 0, 2 0 0, 2 2 0", vec4(1.0, 2.0, 0.0, 1.0), [1.0, 0.5]),
        ("0 0 0, 1 0 0, 4 0 0", vec4(1.0, 0.0, 0.0, 1.0), [0.25, 0.0]),
    ] {
        let scene =
            format!("Texture2 {{ image 1 1 1 9 }} Coordinate3 {{ point [ {points} ] }} LineSet {{ }}");
        let rows = item(&scene).look.texture.as_ref().unwrap().matrix;
        assert_near(rows.map(|row| row.dot(probe)), expected);
    }
}

#[test]
fn a_coarse_texture_is_stretched_to_powers_of_two() {
    let image = |image: &str| {
        let look = item(&format!("Texture2 {{ image {image} }} Cube {{ }}")).look;
        let image = &look.texture.as_ref().unwrap().image;
        (image.width, image.height, image.pixels.iter().map(|pixel| pixel[0]).collect::<Vec<_>>())
    };
    assert_eq!(image("3 1 1 0 128 0"), (4, 1, vec![32, 88, 64, 4]));
    assert_eq!(image("3 3 1 70 70 70 70 70 70 70 70 70"), (4, 4, vec![70; 16]));
    assert_eq!(image("2 1 1 0 128"), (2, 1, vec![0, 128]));
    assert_eq!(image(&format!("33 1 1 {}", "5 ".repeat(33))).0, 33);
}

#[test]
fn a_quad_mesh_is_split_from_each_first_corner_and_faces_as_that_does() {
    for lift in [0, 1] {
        let mesh = item(&format!(
            "Coordinate3 {{ point [ 0 1 0, 1 1 0, 0 0 0, 1 0 {lift} ] }}
             QuadMesh {{ verticesPerRow 2 verticesPerColumn 2 }}"
        ))
        .mesh;
        assert_eq!(mesh.indices, [0, 2, 3, 0, 3, 1]);
        assert_near(corner_normals(&mesh), flat(&[Vec3::Z; 6]));
    }
}

#[test]
fn a_strip_has_one_normal_for_each_vertex_unless_it_is_bound_by_face() {
    let (level, raised) = (Vec3::Z, vec3(-1.0, 1.0, 1.0));
    for shape in ["TriangleStripSet { }", "IndexedTriangleStripSet { coordIndex [ 0, 1, 2, 3 ] }"] {
        for (binding, shared) in [("PER_VERTEX", &[level][..]), ("PER_FACE", &[level, raised])] {
            let mesh = item(&format!(
                "Coordinate3 {{ point [ 0 1 0, 0 0 0, 1 1 0, 1 0 1 ] }} NormalBinding {{ value {binding} }}
                 DrawStyle {{ style LINES }} {shape}"
            ))
            .mesh;
            let normals_at = |point: Vec3| {
                let at = mesh.positions.iter().zip(&mesh.normals).filter(|found| *found.0 == point);
                flat(&at.map(|found| *found.1).collect::<Vec<_>>())
            };
            assert_near(normals_at(Vec3::ZERO), flat(shared));
            assert_near(normals_at(vec3(1.0, 0.0, 1.0)), flat(&[raised]));
        }
    }
}

#[test]
fn a_vertex_shape_is_centred_on_the_mean_of_its_corners() {
    let center = |body: &str| item(body).center(&Affine3A::IDENTITY).to_array();
    let points = "Translation { translation 0 0 5 } Coordinate3 { point [ 0 0 0, 6 0 0, 0 3 0, 9 9 9 ] }";
    assert_near(center(&format!("{points} IndexedFaceSet {{ coordIndex [ 0, 1, 2 ] }}")), [2.0, 1.0, 5.0]);
    assert_near(center(&format!("{points} Cone {{ }}")), [0.0, 0.0, 5.0]);
}

const FIRST_VERSION: &str = "#Inventor V1.0 ascii
    Environment { fogType EXPONENTIAL fogDensity 0.25 fogComputed PER_PIXEL }
    PickStyle { style PICKABLE }
    LayerGroup { Translation { translation 7 0 0 } }
    CustomNode { className \"Lifter\" fields [ \"by 2\" ] Translation { translation 0 2 0 } }
    Coordinate3 { point [ 1 0 0, 0 0 0, 0 -1 0, -1 0 0 ] }
    BaseColor { rgb [ 1 0 0, 0 0 1 ] }
    MaterialBinding { value PER_VERTEX_INDEXED }
    IndexedTriangleMesh { coordIndex [ 0, 1, 2, -2, 3, -1 ] materialIndex [ 0, 1, 0, -2, 0, -1 ] }";

#[test]
fn the_types_of_the_first_version_have_their_meaning_and_are_written_as_todays() {
    let written = restated(FIRST_VERSION);
    for gone in ["LayerGroup", "CustomNode", "IndexedTriangleMesh", "fogDensity", "EXPONENTIAL", "PICKABLE"] {
        assert!(!written.contains(gone), "{written}");
    }
    for text in [FIRST_VERSION, &written] {
        let item = item(text);
        assert_eq!(item.matrix.translation, Vec3::Y * 2.0);
        let fog = item.look.fog.unwrap();
        assert_eq!((fog.falloff, fog.visibility), (Falloff::ExponentialSquared, 8.0));
        // The swap makes a fan round the origin, the only blue point.
        assert_near([info(text).area as f32], [1.0]);
        assert!(item.mesh.triangles().all(|corners| corners.contains(&Vec3::ZERO)));
        let mut painted = item.mesh.positions.iter().zip(&item.mesh.colors);
        assert!(painted.all(|(&point, color)| (point == Vec3::ZERO) == (color[2] == 255)));
    }
}

#[test]
fn a_coloured_polygon_loses_its_tightest_corner_first() {
    let triangles = |binding: &str| {
        item(&format!(
            "Coordinate3 {{ point [ 0 0 0, 9 0 0, 10 1 0, 9 2 0, 0 3 0 ] }} BaseColor {{ rgb [ 1 0 0, 0 1 0 ] }}
             MaterialBinding {{ value {binding} }} FaceSet {{ }}"
        ))
        .mesh
        .indices
        .clone()
    };
    assert_eq!(triangles("PER_VERTEX"), [1, 2, 3, 3, 4, 0, 3, 0, 1]);
    assert_eq!(triangles("OVERALL"), [0, 1, 2, 0, 2, 3, 0, 3, 4]);
}

#[test]
fn per_vertex_counts_the_coordinates_in_vrml_and_the_corners_in_inventor() {
    let body =
        "Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0 ] } Material { diffuseColor [ 1 0 0, 0 1 0, 0 0 1 ] }
        MaterialBinding { value PER_VERTEX } IndexedFaceSet { coordIndex [ 2, 0, 1 ] }";
    let vrml = format!("#VRML V1.0 ascii\n{body}");
    assert_eq!(item(body).mesh.colors[0], [0, 255, 0, 255]);
    assert_eq!(item(&vrml).mesh.colors[0], [255, 0, 0, 255]);
    assert_eq!(item(&restated(&vrml)).mesh.colors[0], [255, 0, 0, 255]);
}

#[test]
fn an_extension_is_drawn_as_the_type_that_it_plainly_extends() {
    let group = "SFEnum renderCaching, SFEnum boundingBoxCaching, SFEnum renderCulling, SFEnum pickCulling";
    let faces = "SFNode vertexProperty, MFInt32 coordIndex, MFInt32 materialIndex, MFInt32 normalIndex,
        MFInt32 textureCoordIndex, MFInt32 partIndex";
    let points = "Coordinate3 { point [ 0 0 0, 2 0 0, 0 3 0 ] }";
    for (scene, area) in [
        (format!("PartRoot {{ fields [ {group} ] renderCaching OFF Cube {{ }} }}"), 24.0),
        ("PartSelection { fields [ SFColor glow ] Cube { } }".into(), 24.0),
        (format!("{points} PartFaceSet {{ fields [ {faces} ] coordIndex [ 0, 1, 2 ] }}"), 3.0),
        (format!("{points} PartHull {{ fields [ {faces} ] coordIndex [ 0, 1, 2 ] }}"), 0.0),
        (format!("{points} PartFaceSet {{ fields [ SFFloat size ] }}"), 0.0),
    ] {
        assert_eq!(open(&scene).info().area, area, "{scene}");
    }
}
