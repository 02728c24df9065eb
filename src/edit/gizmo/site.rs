//! Chooses the transform that serves a handle, or the place and the type of a new one.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::Axes;
use super::pose::{own_pivot, role, scale_axes, spelt_rotation};
use super::rig::{Opening, Rig};
use crate::document::Document;
use crate::edit::rewrite::Rewriter;
use crate::edit::scope::{add, wrap};
use crate::edit::sight::{keeps, undo};
use crate::edit::{Declined, Place, numbers, round, tidy};
use crate::scene::Path;
use crate::schema::{Field, Kind};

#[derive(Clone, Debug)]
pub(super) struct Site {
    /// The link that is changed, or before which a node is added.
    pub position: usize,
    /// The text of that new node.
    pub new: Option<String>,
    /// From the site's space to the world.
    pub space: Affine3A,
    /// What stays in place when the node turns or stretches, in the site's space.
    pub pivot: Vec3,
}

impl Site {
    pub fn linear(&self) -> Mat3 {
        self.space.matrix3.into()
    }

    pub fn world(&self, point: Vec3) -> Vec3 {
        self.space.transform_point3(point)
    }
}

pub(super) fn is_parallel(a: Vec3, b: Vec3) -> bool {
    a.normalize_or_zero().cross(b.normalize_or_zero()).length() < 1e-4 && a.dot(b) != 0.0
}

/// The coordinate axis that a vector lies along.
pub(super) fn along_axis(vector: Vec3) -> Option<usize> {
    Vec3::AXES.iter().position(|&axis| is_parallel(axis, vector))
}

impl Rig {
    fn kind(&self, position: usize) -> Kind {
        role(&self.links[position].node)
    }

    fn is_vrml(&self) -> bool {
        matches!(self.opening, Opening::Wrap(_, Kind::VRMLTransform))
    }

    /// The links of some types: the selected one, then those of the innermost group, then the rest.
    fn candidates(&self, kinds: &[Kind]) -> Vec<usize> {
        let all = self.preferred.into_iter().chain(self.near..self.links.len()).chain((0..self.near).rev());
        all.filter(|&position| kinds.contains(&self.kind(position))).collect()
    }

    pub(super) fn existing(&self, position: usize) -> Site {
        Site {
            position,
            new: None,
            space: self.before(position),
            pivot: own_pivot(&self.links[position].node),
        }
    }

    /// A new node that turns or stretches about the handhold. It is `simple` where that will do and
    /// the author writes such nodes, and otherwise a Transform with `fields`.
    fn added(&self, position: usize, simple: Option<String>, fields: &str) -> Site {
        let pivot = Vec3::from(tidy(self.inner(position).transform_point3(self.handhold()).into()));
        let center =
            if pivot == Vec3::ZERO { String::new() } else { format!("center {} ", numbers(pivot.as_ref())) };
        let simple = simple.filter(|_| center.is_empty() && !self.links.is_empty() && !self.is_vrml());
        let text = simple.unwrap_or_else(|| format!("Transform {{ {fields}{center}}}"));
        Site { position, new: Some(text), space: self.before(position), pivot }
    }

    /// The place after the translations with which the innermost group starts.
    fn after_moves(&self) -> usize {
        let moves = |position: &usize| matches!(self.kind(*position), Kind::Translation | Kind::Shuttle);
        self.near + (self.near..self.links.len()).take_while(moves).count()
    }

    /// From the space before a link to the world's or the parent's axes.
    fn to_frame(&self, position: usize, axes: Axes) -> Mat3 {
        let matrix =
            if axes == Axes::World { self.before(position) } else { self.product(self.near..position) };
        matrix.matrix3.into()
    }

    /// One unit along an axis, in the space before a link. `None` where the parents flatten it.
    pub(super) fn direction(&self, position: usize, axes: Axes, axis: usize) -> Option<Vec3> {
        if axes == Axes::Local {
            return Some(self.object_axes(position).col(axis));
        }
        let frame = self.to_frame(position, axes);
        let direction = undo(&frame) * Vec3::AXES[axis];
        (frame * direction).abs_diff_eq(Vec3::AXES[axis], 1e-3).then_some(direction)
    }

    /// The axis before a link about which points stay in the planes across one of the frame's axes.
    fn normal(&self, position: usize, axes: Axes, axis: usize) -> Option<Vec3> {
        if axes == Axes::Local {
            return self.direction(position, axes, axis);
        }
        let frame = self.to_frame(position, axes);
        let hand = if frame.determinant() < 0.0 { -1.0 } else { 1.0 };
        keeps(&frame.transpose(), Vec3::AXES[axis]).then(|| frame.row(axis).normalize() * hand)
    }

    pub(super) fn move_site(&self) -> Site {
        let kinds = [Kind::Translation, Kind::Transform, Kind::MatrixTransform];
        let site = match self.candidates(&kinds).first() {
            Some(&position) => self.existing(position),
            None => {
                let text = if self.links.is_empty() { "Transform { }" } else { "Translation { }" };
                Site { new: Some(text.into()), ..self.added(self.near, None, "") }
            }
        };
        // A joint's handles belong at the joint, not at the end of the translations that follow it.
        let pivot = match self.links.get(site.position).filter(|_| self.preferred == Some(site.position)) {
            Some(link) if self.kind(site.position) == Kind::Translation => link.matrix.translation.into(),
            Some(_) => site.pivot,
            None => self.inner(site.position).transform_point3(self.handhold()),
        };
        Site { pivot, ..site }
    }

    /// For a turn about any axis.
    pub(super) fn free_turn_site(&self) -> Site {
        match self.candidates(&[Kind::Rotation, Kind::Transform, Kind::MatrixTransform]).first() {
            Some(&position) => self.existing(position),
            None => self.added(self.after_moves(), Some("Rotation { }".into()), ""),
        }
    }

    /// With the axis in the site's space. A RotationXYZ offers its own axis, as a gimbal does.
    pub(super) fn turn_site(&self, axes: Axes, axis: usize) -> Option<(Site, Vec3)> {
        let free = self.free_turn_site();
        let is_chosen = free.new.is_none() && self.preferred == Some(free.position);
        let hinges = self.candidates(&[Kind::RotationXYZ]);
        for &position in hinges.iter().filter(|_| !is_chosen) {
            let own = Vec3::AXES[self.links[position].node.int(Field::axis).clamp(0, 2) as usize];
            let wanted =
                if axes == Axes::World { self.normal(position, axes, axis) } else { Some(Vec3::AXES[axis]) };
            if let Some(wanted) = wanted.filter(|&wanted| is_parallel(own, wanted)) {
                return Some((self.existing(position), wanted));
            }
        }
        if free.new.is_none() {
            return self.normal(free.position, axes, axis).map(|normal| (free, normal));
        }
        let scales = (self.near..self.links.len()).rev().take_while(|&link| self.kind(link) == Kind::Scale);
        let position = if axes == Axes::Local { self.links.len() - scales.count() } else { free.position };
        let normal = self.normal(position, axes, axis)?;
        let simple = match along_axis(normal).filter(|_| !hinges.is_empty()) {
            Some(own) => format!("RotationXYZ {{ axis {} }}", ["X", "Y", "Z"][own]),
            None => "Rotation { }".into(),
        };
        Some((self.added(position, Some(simple), ""), normal))
    }

    /// For stretching all axes alike.
    pub(super) fn even_scale_site(&self) -> Site {
        match self.candidates(&[Kind::Scale, Kind::Transform, Kind::MatrixTransform]).first() {
            Some(&position) => self.existing(position),
            None => self.added(self.links.len(), Some("Scale { }".into()), ""),
        }
    }

    /// With the number of `scaleFactor` that stretches along the axis, and its direction.
    pub(super) fn scale_site(&self, axes: Axes, axis: usize) -> Option<(Site, usize, Vec3)> {
        for position in self.candidates(&[Kind::Scale, Kind::Transform, Kind::MatrixTransform]) {
            let own = scale_axes(&self.links[position].node);
            if axes == Axes::Local && (position + 1 == self.links.len() || self.preferred == Some(position)) {
                return Some((self.existing(position), axis, own.col(axis)));
            }
            let Some(wanted) = self.direction(position, axes, axis) else { continue };
            if let Some(number) = (0..3).find(|&number| is_parallel(own.col(number), wanted)) {
                return Some((self.existing(position), number, wanted));
            }
        }
        let position = if axes == Axes::Local { self.links.len() } else { self.after_moves() };
        let wanted = self.direction(position, axes, axis)?;
        Some(match along_axis(wanted) {
            Some(number) => (self.added(position, Some("Scale { }".into()), ""), number, wanted),
            None => {
                let turn = spelt_rotation(Quat::from_rotation_arc(Vec3::X, wanted.normalize()));
                let fields = format!("scaleOrientation {} ", numbers(&turn.map(|part| round(part, 5))));
                (self.added(position, None, &fields), 0, wanted)
            }
        })
    }

    /// A node that both moves and stretches along the object's axes.
    pub(super) fn box_site(&self) -> Site {
        let serves = |&position: &usize| {
            let (own, object) = (scale_axes(&self.links[position].node), self.object_axes(position));
            (0..3).all(|axis| is_parallel(own.col(axis), object.col(axis)))
        };
        match self.candidates(&[Kind::Transform, Kind::MatrixTransform]).into_iter().find(serves) {
            Some(position) => self.existing(position),
            None => self.added(self.links.len(), None, ""),
        }
    }

    /// `center` is a point of the space after its Transform, so that is this site's space.
    pub(super) fn center_site(&self) -> Site {
        match self.candidates(&[Kind::Transform]).first() {
            Some(&position) => {
                let pivot = self.links[position].node.vec3(Field::center);
                Site { position, new: None, space: self.before(position + 1), pivot }
            }
            None => self.added(self.links.len(), None, ""),
        }
    }

    /// The node that is changed at a site, or the group that gains one.
    pub(super) fn owner(&self, site: &Site) -> Path {
        let (Opening::Beside(first, _) | Opening::Wrap(first, _)) = &self.opening;
        let link = self.links.get(site.position).or(self.links.last()).map_or(first, |link| &link.path);
        if site.new.is_some() { link.parent().unwrap_or_default() } else { link.clone() }
    }

    /// Declines unless those of `fields` that the node has can be written.
    pub(super) fn rewriter(
        &self,
        document: &mut Document,
        site: &Site,
        fields: &[Field],
    ) -> Result<Rewriter, Declined> {
        let Some(text) = &site.new else {
            let at = &self.links[site.position].at;
            let own: Vec<_> =
                fields.iter().copied().filter(|&field| at.node.field_type(field).is_some()).collect();
            return Rewriter::existing(document, at, &own);
        };
        let selected = &self.selected;
        let addition = match (self.links.get(site.position), self.links.last(), &self.opening) {
            (Some(next), ..) if self.is_vrml() => {
                wrap(document, &next.path, Kind::VRMLTransform, text, selected)
            }
            (.., Opening::Wrap(path, group))
                if self.is_vrml() && self.links.iter().all(|link| link.path != *path) =>
            {
                wrap(document, path, *group, text, selected)
            }
            _ if self.is_vrml() => Err("This Transform's scaleOrientation does not suit that handle.".into()),
            (Some(next), ..) => add(document, &next.path, Place::Before, text, selected),
            (_, Some(last), _) => add(document, &last.path, Place::After, text, selected),
            (.., Opening::Beside(path, place)) => add(document, path, *place, text, selected),
            (.., Opening::Wrap(path, group)) => wrap(document, path, *group, text, selected),
        }?;
        Rewriter::added(document, addition)
    }
}
