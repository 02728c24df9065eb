//! A viewer's draw styles, which change the picture and leave the text alone.

use std::rc::Rc;

use glam::{Affine3A, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use crate::geometry::{Aabb, Mesh, Rgba, Topology};
use crate::overlay::BOX_EDGES;
use crate::traverse::{DrawList, Fragment, Item, Look, Material, Sides};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DrawStyle {
    #[default]
    AsIs,
    Wireframe,
    HiddenLine,
    Points,
    Boxes,
}

/// Copies by the address of their originals, which are kept so that the addresses stay theirs.
type Copies<T> = FxHashMap<*const T, (Rc<T>, Rc<T>)>;

/// Redraws pictures in one style. What an edit has spared is not worked out again.
pub struct Styler {
    style: DrawStyle,
    background: Rgba,
    unit_box: Rc<Mesh>,
    fragments: Copies<Fragment>,
    meshes: Copies<Mesh>,
    looks: Copies<Look>,
}

fn copy<T>(copies: &mut Copies<T>, original: &Rc<T>, make: impl FnOnce() -> T) -> Rc<T> {
    copies.entry(Rc::as_ptr(original)).or_insert_with(|| (original.clone(), Rc::new(make()))).1.clone()
}

fn sweep<T>(copies: &mut Copies<T>) {
    copies.retain(|_, (original, _)| Rc::strong_count(original) > 1);
}

impl Styler {
    pub fn new(style: DrawStyle, background: Rgba) -> Self {
        let corners = Aabb { min: Vec3A::ZERO, max: Vec3A::ONE }.corners().map(Vec3::from);
        let unit_box = Rc::new(Mesh::new(Topology::Lines, corners.into(), BOX_EDGES.into()));
        let (fragments, meshes, looks) = Default::default();
        Self { style, background, unit_box, fragments, meshes, looks }
    }

    /// Each instance keeps its ordinal.
    pub fn apply(&mut self, picture: &Rc<DrawList>) -> Rc<DrawList> {
        if self.style == DrawStyle::AsIs {
            return picture.clone();
        }
        let mut fragments = std::mem::take(&mut self.fragments);
        let known = fragments.len();
        let root = picture.root.restyled(&mut |item, items| self.restyle(item, items), &mut fragments);
        if fragments.len() > known {
            sweep(&mut fragments);
            sweep(&mut self.meshes);
            sweep(&mut self.looks);
        }
        self.fragments = fragments;
        Rc::new(DrawList { root, ..DrawList::clone(picture) })
    }

    fn restyle(&mut self, item: &Item, items: &mut Vec<Item>) {
        if item.look.billboard {
            return items.push(item.clone());
        }
        let (topology, stroke) =
            if self.style == DrawStyle::Points { (Topology::Points, 2.5) } else { (Topology::Lines, 1.0) };
        let look = copy(&mut self.looks, &item.look, || Look {
            lit: false,
            sides: Sides::LitFromBoth,
            clip_planes: item.look.clip_planes.clone(),
            stroke,
            ..Look::default()
        });
        // Drawn towards the opposite of the background, a pale line still shows on a pale canvas.
        let ink = if self.background[1] > 127 { 0 } else { 255 };
        let [r, g, b, _] = item.material.diffuse.map(|channel| ((u32::from(channel) * 2 + ink) / 3) as u8);
        let material = Material { diffuse: [r, g, b, 255], ..Material::default() };
        let solid = item.mesh.solid();
        if self.style == DrawStyle::Boxes {
            let fit = Affine3A::from_translation(solid.bounds.min.into())
                * Affine3A::from_scale(solid.bounds.size().into());
            let matrix = (Affine3A::from(item.matrix) * fit).into();
            return items.push(Item { matrix, material, mesh: self.unit_box.clone(), look, ..*item });
        }
        let mesh = copy(&mut self.meshes, &item.mesh, || {
            let bare = Mesh::new(solid.topology, solid.positions.clone(), solid.indices.clone());
            if solid.topology == Topology::Triangles || topology == Topology::Points {
                bare.outlined(topology, Vec::new())
            } else {
                bare
            }
        });
        if let Some(faces) = mesh.surface.clone().filter(|_| self.style == DrawStyle::HiddenLine) {
            let material = Material { diffuse: self.background, ..material };
            items.push(Item { material, mesh: faces, look: look.clone(), ..*item });
        }
        items.push(Item { material, mesh, look, ..*item });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Document;

    const WHITE: Rgba = [255; 4];

    fn picture() -> Rc<DrawList> {
        Document::from_text("a.iv", "#Inventor V2.1 ascii\nCone { height 6 }").picture()
    }

    fn items(style: DrawStyle) -> Vec<Item> {
        let mut items = Vec::new();
        let root = Styler::new(style, WHITE).apply(&picture()).root.clone();
        root.each_of(&(0..1), |_, _| false, |item, _, _| items.push(item.clone()));
        items
    }

    #[test]
    fn each_style_draws_its_primitives_in_the_same_place() {
        use Topology::*;
        for (style, expected) in [
            (DrawStyle::AsIs, &[Triangles][..]),
            (DrawStyle::Wireframe, &[Lines]),
            (DrawStyle::HiddenLine, &[Triangles, Lines]),
            (DrawStyle::Points, &[Points]),
            (DrawStyle::Boxes, &[Lines]),
        ] {
            let items = items(style);
            assert_eq!(items.iter().map(|item| item.mesh.topology).collect::<Vec<_>>(), expected);
            assert!(items[0].bounds(&Affine3A::IDENTITY).size().abs_diff_eq(Vec3A::new(2.0, 6.0, 2.0), 0.02));
        }
        assert_eq!(items(DrawStyle::HiddenLine)[0].material.diffuse, WHITE);
        assert_eq!(items(DrawStyle::Boxes)[0].mesh.indices.len(), 24);
    }

    #[test]
    fn a_picture_is_restyled_once() {
        let (mut styler, picture) = (Styler::new(DrawStyle::Wireframe, WHITE), picture());
        assert!(Rc::ptr_eq(&styler.apply(&picture).root, &styler.apply(&picture).root));
    }
}
