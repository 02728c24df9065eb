//! A shape in VRML97.

use super::{Shared, Writer};
use crate::exchange::convert::model::{Geometry, Surface, unit};
use crate::geometry::Topology;
use crate::traverse::Sides;

impl Writer<'_> {
    pub(super) fn vrml97_shape(&mut self, geometry: usize, surface: usize, mirrored: bool, wish: &str) {
        let (model, texture) = (self.model, self.texture(geometry, surface));
        let (mesh, look) = (&model.geometries[geometry], &model.surfaces[surface]);
        self.page.line("").open("Shape {").line("").open("appearance Appearance {");
        self.vrml97_material(mesh, look, texture.is_some());
        if let Some(shared @ Shared::Texture(paint, tint)) = texture
            && let Some(image) = model.pictures[paint.picture].image()
        {
            self.page.line("texture ");
            if self.define(shared, "Picture", false) {
                self.page.open("PixelTexture {");
                for (repeats, field) in paint.repeat.into_iter().zip(["repeatS FALSE", "repeatT FALSE"]) {
                    if !repeats {
                        self.page.line(field);
                    }
                }
                self.pixels(image, tint);
                self.page.close("}");
            }
        }
        self.page.close("}").line("geometry ");
        // Whether backs are drawn is a field of the geometry here, so a mesh may be needed both ways.
        let (shared, solid) = (Shared::Geometry(geometry, mirrored), look.sides == Sides::FrontOnly);
        let shared = if solid { Shared::Solid(geometry, mirrored) } else { shared };
        if self.define(shared, wish, self.is_shared(Shared::Geometry(geometry, mirrored))) {
            self.vrml97_mesh(&self.geometry(geometry, mirrored), solid);
        }
        self.page.close("}");
    }

    fn vrml97_material(&mut self, mesh: &Geometry, surface: &Surface, is_textured: bool) {
        let is_face = mesh.topology == Topology::Triangles;
        // Without a Material a shape is unlit, and shows its own colours or its texture.
        if !(surface.lit && is_face) && (is_textured || !mesh.colors.is_empty()) {
            return;
        }
        let diffuse = if is_textured { &[u8::MAX; 3] } else { &surface.diffuse[..3] };
        let page = self.page.line("").open("material Material {");
        if surface.lit && is_face {
            let sum = |color: &[u8]| color.iter().copied().map(unit).sum::<f32>();
            let ambient = (sum(&surface.ambient) / sum(&surface.diffuse[..3]).max(1e-3)).min(1.0);
            page.line("diffuseColor ").bytes(diffuse);
            page.word("  ambientIntensity ").numbers(&[(ambient * 1e3).round() / 1e3]);
            if surface.specular != [0; 3] {
                page.line("specularColor ")
                    .bytes(&surface.specular)
                    .word("  shininess ")
                    .bytes(&[surface.shininess]);
            }
            if surface.emissive != [0; 3] {
                page.line("emissiveColor ").bytes(&surface.emissive);
            }
        } else {
            page.line("emissiveColor ").bytes(diffuse).word("  diffuseColor 0 0 0");
        }
        if surface.diffuse[3] < u8::MAX {
            page.line("transparency ").bytes(&[!surface.diffuse[3]]);
        }
        page.close("}");
    }

    fn vrml97_mesh(&mut self, mesh: &Geometry, solid: bool) {
        self.page.open(["IndexedFaceSet {", "IndexedLineSet {", "PointSet {"][mesh.topology as usize]);
        self.listing("coord Coordinate { point ", &mesh.positions, |page, point| {
            _ = page.numbers(&point.to_array())
        });
        self.listing("color Color { color ", &mesh.colors, |page, color| _ = page.bytes(&color[..3]));
        if mesh.topology == Topology::Triangles {
            self.listing("normal Normal { vector ", &mesh.normals, |page, normal| _ = page.direction(normal));
            self.listing("texCoord TextureCoordinate { point ", &mesh.uvs, |page, uv| {
                _ = page.numbers(&uv.to_array())
            });
            if !solid {
                self.page.line("solid FALSE");
            }
        }
        if mesh.topology != Topology::Points {
            self.page.line("");
            self.indices(mesh);
        }
        self.page.close("}");
    }
}
