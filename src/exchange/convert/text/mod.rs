//! Writes a model as Inventor, VRML 1.0 or VRML97. What is used twice gets a `DEF` and a `USE`.
//!
//! VRML97 forbids negative scales, and viewers disagree on which side of a mirrored solid to show.
//! So a mirror is handed down the tree, and ends up in the vertices of a second copy of the mesh.

mod fixtures;
mod inventor;
mod page;
mod vrml97;

use std::borrow::Cow;

use glam::{Affine3A, DQuat, DVec3, Vec3};
use rustc_hash::FxHashMap;

pub use page::{Names, Page};

use super::model::{Content, Geometry, Model, Paint, Part};
use super::split::Split;
use crate::edit::tidy;
use crate::geometry::{Aabb, Image, Topology};
use crate::syntax::MAX_TEXT;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Inventor,
    Vrml1,
    Vrml97,
}

/// What can be written once and used again. Each `bool` tells whether it is mirrored.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    Group(usize, bool),
    Geometry(usize, bool),
    /// A VRML97 geometry whose backs are not drawn.
    Solid(usize, bool),
    /// With the geometry whose colours it lists.
    Material(usize, Option<usize>),
    /// With the colour that is multiplied into it.
    Texture(Paint, [u8; 3]),
}

/// What a part inherits.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// As it is written, with no mirror in it.
    world: Affine3A,
    mirrored: bool,
    /// One bit for each light that has been written.
    lights: u32,
}

struct Writer<'a> {
    model: &'a Model,
    dialect: Dialect,
    /// That of the scene's file, after which the pictures' files are named.
    stem: &'a str,
    bounds: Aabb,
    page: Page,
    names: Names,
    uses: FxHashMap<Shared, u32>,
    defined: FxHashMap<Shared, String>,
}

pub fn write(model: &Model, dialect: Dialect, stem: &str) -> Result<Vec<u8>, String> {
    let (page, names, uses, defined) = Default::default();
    let bounds = model.summary(&model.root).bounds;
    let mut writer = Writer { model, dialect, stem, bounds, page, names, uses, defined };
    writer.count(&model.root, false);
    let header = ["#Inventor V2.1 ascii", "#VRML V1.0 ascii", "#VRML V2.0 utf8"][dialect as usize];
    writer.page.line(header).line("");
    if dialect == Dialect::Vrml97 {
        writer.root();
    } else {
        writer.page.line("").open("Separator {");
        writer.root();
        writer.page.close("}");
    }
    if writer.page.size() > MAX_TEXT {
        return Err(format!("as text, the scene is over the limit of {} MB", MAX_TEXT >> 20));
    }
    Ok(writer.page.finish())
}

/// A part's matrix with no mirror in it, and whether its content has to be mirrored instead.
fn unmirrored(part: &Part, mirrored: bool) -> (Affine3A, bool) {
    let mirror = |on: bool| Affine3A::from_scale(Vec3::new(if on { -1.0 } else { 1.0 }, 1.0, 1.0));
    let inside = mirrored != (part.matrix.matrix3.as_dmat3().determinant() < 0.0);
    (mirror(mirrored) * part.matrix * mirror(inside), inside)
}

fn axis_angle(rotation: DQuat) -> Option<[f32; 4]> {
    let (axis, angle) = (if rotation.w < 0.0 { -rotation } else { rotation }).to_axis_angle();
    let [x, y, z] = tidy(axis.as_vec3().to_array());
    (angle > 1e-6).then(|| [x, y, z, tidy([angle as f32])[0]])
}

impl<'a> Writer<'a> {
    fn count(&mut self, parts: &[Part], mirrored: bool) {
        for part in parts {
            let mirrored = unmirrored(part, mirrored).1;
            match part.content {
                Content::Group(group) if self.add_use(Shared::Group(group, mirrored)) == 1 => {
                    self.count(self.model.parts(group), mirrored)
                }
                Content::Shape { geometry, surface } => {
                    self.add_use(Shared::Geometry(geometry, mirrored));
                    self.add_use(self.material(geometry, surface));
                    self.texture(geometry, surface).map(|texture| self.add_use(texture));
                }
                _ => {}
            }
        }
    }

    fn add_use(&mut self, shared: Shared) -> u32 {
        let uses = self.uses.entry(shared).or_default();
        *uses += 1;
        *uses
    }

    fn material(&self, geometry: usize, surface: usize) -> Shared {
        Shared::Material(surface, (!self.model.geometries[geometry].colors.is_empty()).then_some(geometry))
    }

    /// In VRML97 a coloured texture replaces the diffuse colour, so it has to hold that colour.
    fn texture(&self, geometry: usize, surface: usize) -> Option<Shared> {
        let surface = &self.model.surfaces[surface];
        let [r, g, b, _] = if self.dialect == Dialect::Vrml97 { surface.diffuse } else { [u8::MAX; 4] };
        let is_mapped = self.dialect != Dialect::Vrml97
            || self.model.geometries[geometry].topology == Topology::Triangles;
        surface.paint.filter(|_| is_mapped).map(|paint| Shared::Texture(paint, [r, g, b]))
    }

    fn is_shared(&self, shared: Shared) -> bool {
        self.uses.get(&shared).is_some_and(|&uses| uses > 1)
    }

    /// Writes a `USE`, or says that the node has to follow.
    fn define(&mut self, shared: Shared, wish: &str, always_named: bool) -> bool {
        if let Some(name) = self.defined.get(&shared) {
            self.page.word("USE ").word(name);
            return false;
        }
        if always_named || self.is_shared(shared) {
            let name = self.name(Some(wish));
            self.defined.insert(shared, name);
        }
        true
    }

    fn name(&mut self, wish: Option<&str>) -> String {
        let Some(wish) = wish else { return String::new() };
        let name = self.names.fresh(wish);
        self.page.word("DEF ").word(&name).word(" ");
        name
    }

    fn root(&mut self) {
        let (model, mut scope) = (self.model, Scope::default());
        for part in &model.root {
            if let Content::Camera(camera) = part.content {
                self.camera(part, &model.cameras[camera]);
            }
        }
        self.lights(&model.root, &mut scope);
        self.parts(&model.root, scope);
    }

    fn parts(&mut self, parts: &[Part], scope: Scope) {
        for part in parts {
            if self.page.size() <= MAX_TEXT
                && matches!(part.content, Content::Group(_) | Content::Shape { .. })
            {
                self.part(part, scope);
            }
        }
    }

    fn part(&mut self, part: &Part, outer: Scope) {
        let (matrix, mirrored) = unmirrored(part, outer.mirrored);
        let mut scope = Scope { world: outer.world * matrix, mirrored, ..outer };
        let split = Split::of(&matrix);
        if split.scale == DVec3::ZERO {
            return;
        }
        let is_vrml97 = self.dialect == Dialect::Vrml97;
        self.page.line("");
        self.name(part.name.as_deref());
        self.page.open(if is_vrml97 { "Transform {" } else { "Separator {" });
        self.transform(&split);
        if is_vrml97 {
            self.page.line("").open("children [");
        }
        self.lights(std::slice::from_ref(part), &mut scope);
        let wish = |suffix: &str| format!("{}{suffix}", part.name.as_deref().unwrap_or_default());
        match part.content {
            Content::Group(group) => self.group(group, scope, &wish("Parts")),
            Content::Shape { geometry, surface } if is_vrml97 => {
                self.vrml97_shape(geometry, surface, mirrored, &wish("Mesh"))
            }
            Content::Shape { geometry, surface } => {
                self.inventor_shape(geometry, surface, mirrored, &wish("Mesh"))
            }
            Content::Camera(_) | Content::Light(_) => {}
        }
        if is_vrml97 {
            self.page.close("]");
        }
        self.page.close("}");
    }

    fn group(&mut self, group: usize, scope: Scope, wish: &str) {
        let (shared, parts) = (Shared::Group(group, scope.mirrored), self.model.parts(group));
        // Lights stand in world space, so a group that gets some inside is different at each use.
        if !self.is_shared(shared)
            || self.unwritten_lights(&[Part::new(None, Affine3A::IDENTITY, Content::Group(group))], &scope).0
                != 0
        {
            return self.parts(parts, scope);
        }
        self.page.line("");
        if self.define(shared, wish, false) {
            let is_vrml97 = self.dialect == Dialect::Vrml97;
            self.page.open(if is_vrml97 { "Group { children [" } else { "Separator {" });
            self.parts(parts, scope);
            self.page.close(if is_vrml97 { "] }" } else { "}" });
        }
    }

    fn transform(&mut self, split: &Split) {
        let is_vrml97 = self.dialect == Dialect::Vrml97;
        let translation = split.translation.to_array();
        let rotation = axis_angle(split.rotation * split.inner);
        let scale = split.scale.as_vec3().to_array().map(|factor| tidy([factor])[0]);
        let scale_axes = axis_angle(split.inner.inverse());
        let fields = [
            ("translation ", (translation != [0.0; 3]).then_some(&translation[..])),
            ("rotation ", rotation.as_ref().map(|numbers| &numbers[..])),
            (if is_vrml97 { "scale " } else { "scaleFactor " }, (scale != [1.0; 3]).then_some(&scale[..])),
            ("scaleOrientation ", scale_axes.as_ref().map(|numbers| &numbers[..])),
        ];
        let mut given = fields.into_iter().filter_map(|(name, numbers)| Some((name, numbers?)));
        let Some((name, numbers)) = given.next() else { return };
        self.page.line(if is_vrml97 { "" } else { "Transform { " }).word(name).numbers(numbers);
        given.for_each(|(name, numbers)| _ = self.page.word("  ").word(name).numbers(numbers));
        self.page.word(if is_vrml97 { "" } else { " }" });
    }

    fn geometry(&self, geometry: usize, mirrored: bool) -> Cow<'a, Geometry> {
        let geometry = &self.model.geometries[geometry];
        if mirrored { Cow::Owned(geometry.mirrored()) } else { Cow::Borrowed(geometry) }
    }

    /// A node with one list, such as `Normal { vector [ … ] }`, unless the list is empty.
    fn listing<T: Copy>(&mut self, head: &str, values: &[T], write: impl Fn(&mut Page, T)) {
        if !values.is_empty() {
            self.page.line(head).list(if values.len() > 64 { 3 } else { 1 }, values.iter().copied(), write);
            self.page.word(" }");
        }
    }

    fn indices(&mut self, geometry: &Geometry) {
        let per_line = if geometry.indices.len() > 256 { 4 } else { 1 };
        self.page.word("coordIndex ").list(per_line, geometry.primitives(), |page, corners| {
            corners.iter().for_each(|&corner| _ = page.integer(corner.into()).word(", "));
            page.word("-1");
        });
    }

    /// A picture as the value of a field, with each pixel multiplied by `tint`.
    fn pixels(&mut self, image: &Image, tint: [u8; 3]) {
        let channels = if image.translucent { 4 } else { 3 };
        self.page.line("image ").open(&format!("{} {} {channels}", image.width, image.height));
        let mut word = String::new();
        for (index, pixel) in image.pixels.iter().enumerate() {
            word.clear();
            for (&value, share) in pixel[..channels].iter().zip(tint.into_iter().chain([u8::MAX])) {
                let value = (u32::from(value) * u32::from(share) + 127) / 255;
                word.extend(
                    [value >> 4, value & 15].into_iter().filter_map(|digit| char::from_digit(digit, 16)),
                );
            }
            (if index % 8 == 0 { self.page.line("0x") } else { self.page.word(" 0x") }).word(&word);
        }
        self.page.close("");
    }
}
