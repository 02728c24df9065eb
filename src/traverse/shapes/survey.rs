//! Questions about a shape that is made of coordinates, for those who explain it rather than draw it.

use std::borrow::Cow;

use glam::Vec3;

use super::layout::{Binding, Layout};
use super::vertex::{own_indices, points};
use crate::schema::{Field, Kind};
use crate::syntax::Node;
use crate::traverse::properties;
use crate::traverse::state::{Slot, State};

pub struct VertexShape<'a> {
    node: &'a Node,
    /// With the shape's own VertexProperty in force.
    pub state: State<'a>,
    pub points: Cow<'a, [Vec3]>,
}

impl<'a> VertexShape<'a> {
    /// `None` for any other node.
    pub fn new(node: &'a Node, inherited: &'a State) -> Option<Self> {
        node.kind.field(Field::vertexProperty)?;
        let mut state = State::default();
        for slot in Slot::all() {
            inherited.source(slot).into_iter().for_each(|(node, field)| state.set(slot, node, field));
        }
        if let Some(own) = node.node(Field::vertexProperty).filter(|own| own.kind == Kind::VertexProperty) {
            properties::apply(own, &mut state);
        }
        Some(Self { node, points: points(&state), state })
    }

    /// How many values a binding asks for, given the shape's field that may index them.
    pub fn values_wanted(&self, binding: Slot, index_field: Field) -> usize {
        let binding = Binding::named(self.state.choice(binding));
        if binding == Binding::Overall {
            return 1;
        }
        let mut layout = Layout::new(self.node, self.points.len());
        let is_line = matches!(self.node.kind, Kind::LineSet | Kind::IndexedLineSet);
        layout.segments = is_line && matches!(binding, Binding::Part { .. });
        let indices = own_indices(self.node, index_field);
        let (indexed, mut wanted) = (layout.is_indexed(), 0);
        layout.each_corner(|corner| {
            if corner.point >= 0 {
                wanted = wanted.max(binding.select(&corner, indices, indexed) + 1);
            }
        });
        wanted
    }

    /// Calls `visit` with the corners of each polygon, and the place of its first in `coordIndex`.
    pub fn each_polygon(&self, visit: &mut dyn FnMut(&[Vec3], usize)) {
        let (mut corners, mut first) = (Vec::new(), 0);
        Layout::new(self.node, self.points.len()).each_corner(|corner| match usize::try_from(corner.point) {
            Ok(point) => {
                first = if corners.is_empty() { corner.place } else { first };
                corners.extend(self.points.get(point).copied());
            }
            Err(_) => {
                visit(&corners, first);
                corners.clear();
            }
        });
    }
}
