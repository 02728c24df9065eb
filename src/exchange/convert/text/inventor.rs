//! A shape in Inventor, or in the part of it that is VRML 1.0.

use super::{Dialect, Shared, Writer};
use crate::edit::quoted;
use crate::exchange::convert::model::{Geometry, Paint, Surface, THIN};
use crate::geometry::Topology;
use crate::traverse::Sides;

impl Writer<'_> {
    pub(super) fn inventor_shape(&mut self, geometry: usize, surface: usize, mirrored: bool, wish: &str) {
        let (material, texture) = (self.material(geometry, surface), self.texture(geometry, surface));
        let (mesh, surface) = (&self.model.geometries[geometry], &self.model.surfaces[surface]);
        if mesh.topology == Topology::Triangles {
            self.hints(mesh, surface.sides);
        }
        if surface.stroke > THIN && self.dialect == Dialect::Inventor {
            let field = if mesh.topology == Topology::Points { "pointSize " } else { "lineWidth " };
            self.page
                .line("DrawStyle { ")
                .word(field)
                .numbers(&[f32::from(surface.stroke) / 10.0])
                .word(" }");
        }
        if !surface.lit && self.dialect == Dialect::Inventor {
            self.page.line("LightModel { model BASE_COLOR }");
        }
        self.page.line("");
        if self.define(material, surface.name.as_deref().unwrap_or("Paint"), surface.name.is_some()) {
            self.inventor_material(mesh, surface);
        }
        if let Some(shared @ Shared::Texture(paint, _)) = texture {
            if !paint.smooth && self.dialect == Dialect::Inventor {
                self.page.line("Complexity { textureQuality 0.1 }");
            }
            self.page.line("");
            if self.define(shared, "Picture", false) {
                self.inventor_texture(paint);
            }
        }
        let shared = Shared::Geometry(geometry, mirrored);
        if !self.is_shared(shared) {
            return self.inventor_mesh(&self.geometry(geometry, mirrored));
        }
        self.page.line("");
        if self.define(shared, wish, false) {
            self.page.open("Separator {");
            self.inventor_mesh(&self.geometry(geometry, mirrored));
            self.page.close("}");
        }
    }

    fn hints(&mut self, mesh: &Geometry, sides: Sides) {
        let has_polygons = mesh.sizes.iter().any(|&size| size > 3);
        let hints = [
            (sides != Sides::LitFromFront, " vertexOrdering COUNTERCLOCKWISE "),
            (sides == Sides::FrontOnly, " shapeType SOLID "),
            (has_polygons, " faceType UNKNOWN_FACE_TYPE "),
        ];
        let hints: String = hints.into_iter().filter_map(|(holds, hint)| holds.then_some(hint)).collect();
        if mesh.normals.is_empty() {
            self.page
                .line("ShapeHints {")
                .word(&hints)
                .word(" creaseAngle ")
                .numbers(&[mesh.crease_angle])
                .word(" }");
        } else if !hints.is_empty() {
            self.page.line("ShapeHints {").word(&hints).word("}");
        }
    }

    fn inventor_material(&mut self, mesh: &Geometry, surface: &Surface) {
        let page = self.page.open("Material {");
        // VRML 1.0 has no LightModel, and takes emissive colours with no diffuse ones as already lit.
        let glows = !surface.lit && self.dialect == Dialect::Vrml1;
        page.line(if glows { "emissiveColor " } else { "diffuseColor " });
        if mesh.colors.is_empty() {
            page.bytes(&surface.diffuse[..3]);
        } else {
            page.list(3, &mesh.colors, |page, color| _ = page.bytes(&color[..3]));
        }
        if glows {
            page.line("ambientColor [ ]  diffuseColor [ ]  specularColor [ ]");
        } else if surface.lit {
            let plain = Surface::default();
            let fields: [(&str, &[u8], &[u8]); 4] = [
                ("ambientColor ", &surface.ambient, &plain.ambient),
                ("specularColor ", &surface.specular, &plain.specular),
                ("emissiveColor ", &surface.emissive, &plain.emissive),
                ("shininess ", &[surface.shininess], &[plain.shininess]),
            ];
            for (name, value, _) in fields.into_iter().filter(|(_, value, usual)| value != usual) {
                page.line(name).bytes(value);
            }
        }
        if mesh.is_translucent() {
            page.line("transparency ").list(8, &mesh.colors, |page, color| _ = page.bytes(&[!color[3]]));
        } else if surface.diffuse[3] < u8::MAX {
            page.line("transparency ").bytes(&[!surface.diffuse[3]]);
        }
        page.close("}");
    }

    fn inventor_texture(&mut self, paint: Paint) {
        let picture = &self.model.pictures[paint.picture];
        self.page.open("Texture2 {");
        for (repeats, field) in paint.repeat.into_iter().zip(["wrapS CLAMP", "wrapT CLAMP"]) {
            if !repeats {
                self.page.line(field);
            }
        }
        match picture.image().filter(|_| self.dialect == Dialect::Vrml1) {
            Some(image) => self.pixels(image, [u8::MAX; 3]),
            None => _ = self.page.line("filename ").word(&quoted(&picture.name(self.stem, paint.picture))),
        }
        self.page.close("}");
    }

    fn inventor_mesh(&mut self, mesh: &Geometry) {
        self.listing("Coordinate3 { point ", &mesh.positions, |page, point| {
            _ = page.numbers(&point.to_array())
        });
        self.listing("Normal { vector ", &mesh.normals, |page, normal| _ = page.direction(normal));
        self.listing("TextureCoordinate2 { point ", &mesh.uvs, |page, uv| _ = page.numbers(&uv.to_array()));
        let is_cloud = mesh.topology == Topology::Points;
        let binding = if is_cloud { "PER_VERTEX }" } else { "PER_VERTEX_INDEXED }" };
        if !mesh.normals.is_empty() && (is_cloud || self.dialect == Dialect::Vrml1) {
            self.page.line("NormalBinding { value ").word(binding);
        }
        if !mesh.colors.is_empty() {
            self.page.line("MaterialBinding { value ").word(binding);
        }
        if is_cloud {
            self.page.line("PointSet { }");
        } else {
            self.page.line(if mesh.topology == Topology::Lines {
                "IndexedLineSet { "
            } else {
                "IndexedFaceSet { "
            });
            self.indices(mesh);
            self.page.word(" }");
        }
    }
}
