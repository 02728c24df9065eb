//! A VRML97 Shape, its appearance and its geometry, as Inventor's nodes.

use std::rc::Rc;

use super::{Made, Pass};
use crate::geometry::Attribute;
use crate::schema::{Field, Kind};
use crate::syntax::Node;
use crate::traverse::{generated_faces, parts_of};

fn unlit() -> Rc<Node> {
    Made::new(Kind::LightModel).choose(Field::model, "BASE_COLOR").done()
}

fn base_color(rgb: glam::Vec3) -> Rc<Node> {
    Made::new(Kind::BaseColor).floats(Field::rgb, &rgb.min(glam::Vec3::ONE).to_array()).done()
}

fn hints(ccw: bool, solid: bool) -> Made {
    Made::new(Kind::ShapeHints)
        .choose(Field::vertexOrdering, if ccw { "COUNTERCLOCKWISE" } else { "CLOCKWISE" })
        .choose(Field::shapeType, if solid { "SOLID" } else { "UNKNOWN_SHAPE_TYPE" })
}

fn actor(node: &Node, field: Field) -> Option<&Node> {
    node.nodes(field).first().map(|part| &**part.node.actor())
}

impl Pass<'_> {
    pub(super) fn shape_part(&mut self, node: &Node) -> Made {
        use Field as F;
        match node.kind {
            Kind::VRMLShape => {
                let material =
                    actor(node, F::appearance).and_then(|appearance| actor(appearance, F::material));
                let color = material.zip(actor(node, F::geometry)).and_then(|(material, geometry)| {
                    match geometry.kind {
                        Kind::VRMLIndexedLineSet => {
                            Some(material.vec3(F::diffuseColor) + material.vec3(F::emissiveColor))
                        }
                        Kind::VRMLPointSet => Some(material.vec3(F::emissiveColor)),
                        _ => None,
                    }
                });
                let appearance = self.held(node, F::appearance);
                let parts = [
                    material.is_none().then(unlit),
                    appearance,
                    color.map(base_color),
                    self.held(node, F::geometry),
                ];
                Made::new(Kind::Separator).holding(parts.into_iter().flatten())
            }
            Kind::VRMLAppearance => {
                let parts =
                    [F::material, F::texture, F::textureTransform].map(|field| self.held(node, field));
                Made::new(Kind::Group).holding(parts.into_iter().flatten())
            }
            Kind::VRMLMaterial => {
                let ambient = node.vec3(F::diffuseColor) * node.float(F::ambientIntensity);
                self.like(node, Kind::Material, &[]).floats(F::ambientColor, &ambient.to_array())
            }
            Kind::VRMLImageTexture | Kind::VRMLPixelTexture => {
                let mut made = self.like(node, Kind::Texture2, &[]);
                if node.has(F::url) {
                    made = made.text(F::filename, node.text(F::url));
                    made.0.extra.get_or_insert_default().included = node.included().cloned();
                }
                let clamped = [(F::repeatS, F::wrapS), (F::repeatT, F::wrapT)]
                    .into_iter()
                    .filter(|pair| !node.bool(pair.0));
                clamped.fold(made, |made, (_, wrap)| made.choose(wrap, "CLAMP"))
            }
            Kind::VRMLTextureTransform => {
                self.like(node, Kind::Texture2Transform, &[(F::scale, F::scaleFactor)])
            }
            Kind::VRMLCoordinate => self.like(node, Kind::Coordinate3, &[]),
            Kind::VRMLNormal => self.like(node, Kind::Normal, &[]),
            Kind::VRMLTextureCoordinate => self.like(node, Kind::TextureCoordinate2, &[]),
            Kind::VRMLColor => self.like(node, Kind::BaseColor, &[(F::color, F::rgb)]),
            Kind::VRMLFontStyle => {
                let family = node
                    .texts(F::family)
                    .into_iter()
                    .find(|name| matches!(*name, "SERIF" | "SANS" | "TYPEWRITER"));
                let style = i32::from(node.text(F::style).contains("BOLD"))
                    | i32::from(node.text(F::style).contains("ITALIC")) << 1;
                self.like(node, Kind::FontStyle, &[])
                    .choose(F::family, family.unwrap_or("SERIF"))
                    .ints(F::style, &[style])
            }
            Kind::VRMLBox => {
                let sizes = [F::width, F::height, F::depth].into_iter().zip(node.array::<3>(F::size));
                sizes.fold(Made::new(Kind::Cube), |made, (field, size)| made.floats(field, &[size]))
            }
            Kind::VRMLSphere => self.like(node, Kind::Sphere, &[]),
            Kind::VRMLCone | Kind::VRMLCylinder => {
                let (kind, all) =
                    if node.kind == Kind::VRMLCone { (Kind::Cone, 3) } else { (Kind::Cylinder, 7) };
                let solid = self.like(node, kind, &[]);
                match parts_of(node) {
                    parts if parts == all => solid,
                    parts => Made::new(Kind::Separator)
                        .holding([hints(true, true).done(), solid.ints(F::parts, &[parts]).done()]),
                }
            }
            Kind::VRMLText => self.lettering(node),
            Kind::VRMLIndexedFaceSet
            | Kind::VRMLElevationGrid
            | Kind::VRMLExtrusion
            | Kind::VRMLIndexedLineSet
            | Kind::VRMLPointSet => self.vertex_shape(node),
            _ => Made::new(Kind::Group),
        }
    }

    fn lettering(&mut self, node: &Node) -> Made {
        let font = self.held(node, Field::fontStyle);
        let font = font.unwrap_or_else(|| Made::new(Kind::FontStyle).floats(Field::size, &[1.0]).done());
        let mut text = self.like(node, Kind::AsciiText, &[]);
        if node.has(Field::length) {
            text = text.floats(Field::width, node.floats(Field::length));
        }
        if let Some(style) = actor(node, Field::fontStyle) {
            let justify = match style.text(Field::justify) {
                "MIDDLE" => "CENTER",
                "END" => "RIGHT",
                _ => "LEFT",
            };
            text =
                self.carry(text, style, Field::spacing, Field::spacing).choose(Field::justification, justify);
        }
        self.lose("a Text keeps only its typeface, size, spacing and justification along the lines");
        Made::new(Kind::Separator).holding([font, text.done()])
    }

    fn vertex_shape(&mut self, node: &Node) -> Made {
        use Field as F;
        let mut parts = vec![match node.kind.field(F::ccw) {
            Some(_) => {
                let hints =
                    hints(node.bool(F::ccw), node.bool(F::solid)).choose(F::faceType, "UNKNOWN_FACE_TYPE");
                self.carry(hints, node, F::creaseAngle, F::creaseAngle).done()
            }
            None => unlit(),
        }];
        parts.extend(
            [F::coord, F::color, F::normal, F::texCoord]
                .into_iter()
                .filter_map(|field| self.held(node, field)),
        );
        for (field, by_vertex, indices, kind) in [
            (F::color, F::colorPerVertex, F::colorIndex, Kind::MaterialBinding),
            (F::normal, F::normalPerVertex, F::normalIndex, Kind::NormalBinding),
        ] {
            let binding = match node.ints(by_vertex) == [0] {
                true if node.ints(indices).is_empty() => "PER_FACE",
                true => "PER_FACE_INDEXED",
                false if actor(node, field).is_none() => continue,
                false => "PER_VERTEX_INDEXED",
            };
            if field == F::normal || actor(node, field).is_some() {
                parts.push(Made::new(kind).choose(F::value, binding).done());
            }
        }
        let mut shape = Made::new(match node.kind {
            Kind::VRMLPointSet => Kind::PointSet,
            Kind::VRMLIndexedLineSet => Kind::IndexedLineSet,
            _ => Kind::IndexedFaceSet,
        });
        for (from, to) in [
            (F::coordIndex, F::coordIndex),
            (F::colorIndex, F::materialIndex),
            (F::normalIndex, F::normalIndex),
            (F::texCoordIndex, F::textureCoordIndex),
        ] {
            if !node.ints(from).is_empty() {
                shape = self.carry(shape, node, from, to);
            }
        }
        if matches!(node.kind, Kind::VRMLElevationGrid | Kind::VRMLExtrusion) {
            let faces = generated_faces(node, actor(node, F::texCoord).is_none()).unwrap_or_default();
            parts.push(
                Made::new(Kind::Coordinate3).floats(F::point, bytemuck::cast_slice(&faces.points)).done(),
            );
            shape = shape.ints(F::coordIndex, &faces.corners);
            let uvs = match &faces.uvs {
                Attribute::PerPoint(uvs) => &uvs[..],
                Attribute::PerCorner(uvs) => {
                    let own: Vec<i32> = (0..)
                        .zip(&faces.corners[..])
                        .map(|(place, &point)| if point < 0 { -1 } else { place })
                        .collect();
                    shape = shape.ints(F::textureCoordIndex, &own);
                    uvs
                }
                Attribute::Absent => &[],
            };
            if !uvs.is_empty() {
                parts.push(
                    Made::new(Kind::TextureCoordinate2).floats(F::point, bytemuck::cast_slice(uvs)).done(),
                );
            }
        }
        Made::new(Kind::Separator).holding(parts.into_iter().chain([shape.done()]))
    }
}
