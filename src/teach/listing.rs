//! The OpenGL calls that do what each node does.

use glam::Mat4;

use super::motion::{Motion, Part};
use super::tracker::{Scope, is_group, scope_of};
use crate::edit::{number, tidy};
use crate::schema::{Category, Field, Kind};
use crate::syntax::Node;
use crate::traverse::{Slot, State, material};

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// The depth of the matrix stack.
    pub indent: usize,
    pub call: String,
    pub comment: String,
}

impl std::fmt::Display for Line {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let gap = if self.call.is_empty() { "" } else { "  " };
        write!(out, "{}{}", "  ".repeat(self.indent), self.call)?;
        if self.comment.is_empty() { Ok(()) } else { write!(out, "{gap}// {}", self.comment) }
    }
}

#[derive(Default)]
pub(super) struct Listing {
    /// While this is false, only the depth is followed.
    pub is_recording: bool,
    pub lines: Vec<Line>,
    indent: usize,
}

/// Whether a group may change more than the matrix. A wide one is taken to.
pub(super) fn sets_attributes(group: &Node) -> bool {
    let sets = |node: &Node| match is_group(node) {
        true => scope_of(node) != Scope::Everything,
        false => matches!(node.kind.spec().category, Category::Property | Category::Light),
    };
    matches!(group.kind.spec().category, Category::Kit | Category::Shape)
        || group.kind == Kind::VRMLShape
        || group.children.len() > 64
        || group.children.iter().any(|child| sets(child.node.target()))
}

fn call(name: &str, arguments: &[&[f32]]) -> String {
    let each = arguments.concat().into_iter().map(|value| number(tidy([value])[0]));
    format!("{name}({});", each.collect::<Vec<_>>().join(", "))
}

fn title(node: &Node) -> &str {
    node.name.as_deref().unwrap_or(node.type_name())
}

impl Listing {
    fn write(&mut self, comment: &str, call: &dyn Fn() -> String) {
        if self.is_recording {
            self.lines.push(Line { indent: self.indent, call: call(), comment: comment.into() });
        }
    }

    fn write_for(&mut self, node: &Node, call: &dyn Fn() -> String) {
        self.write(node.name.as_deref().unwrap_or_default(), call);
    }

    /// For a node that needs no call.
    pub fn remark(&mut self, lead: &str, node: &Node) {
        if self.is_recording {
            self.write(&[lead, title(node)].concat(), &String::new);
        }
    }

    pub fn push(&mut self, node: &Node, attributes: bool) {
        self.write_for(node, &|| "glPushMatrix();".into());
        self.indent += 1;
        if attributes {
            self.write("", &|| "glPushAttrib(GL_ALL_ATTRIB_BITS);".into());
        }
    }

    pub fn pop(&mut self, attributes: bool) {
        if attributes {
            self.write("", &|| "glPopAttrib();".into());
        }
        self.indent = self.indent.saturating_sub(1);
        self.write("", &|| "glPopMatrix();".into());
    }

    pub fn multiply(&mut self, node: &Node, parts: &[Part], restarts: bool) {
        if restarts {
            self.write_for(node, &|| "glLoadIdentity();".into());
        } else if parts.is_empty() {
            self.remark("", node);
        }
        for part in parts {
            self.write_for(node, &|| match part.motion {
                Motion::Translate(by) => call("glTranslatef", &[&tidy(by.to_array())]),
                Motion::Rotate(axis, angle) => {
                    call("glRotatef", &[&[angle.to_degrees()], &tidy(axis.to_array())])
                }
                Motion::Scale(by) => call("glScalef", &[&by.to_array()]),
                Motion::Matrix(matrix) => {
                    let entries = call("", &[&Mat4::from(matrix).to_cols_array()]);
                    format!("glMultMatrixf((GLfloat[]){{{}}});", entries.trim_matches(['(', ')', ';']))
                }
            });
        }
    }

    pub fn draw(&mut self, node: &Node) {
        let sizes: &[Field] = match node.kind {
            Kind::Cube => &[Field::width, Field::height, Field::depth],
            Kind::Sphere => &[Field::radius],
            Kind::Cone => &[Field::bottomRadius, Field::height],
            Kind::Cylinder => &[Field::radius, Field::height],
            _ => &[],
        };
        let sizes = || sizes.iter().map(|&field| node.float(field)).collect::<Vec<_>>();
        self.write_for(node, &|| call(&["draw", node.type_name()].concat(), &[&sizes()]));
    }

    /// For any other node, given the state after it.
    pub fn set(&mut self, node: &Node, state: &State) {
        let sets = |slot| state.node(slot).is_some_and(|source| source.id == node.id);
        if sets(Slot::Diffuse) {
            let color = material(state).diffuse.map(|byte| (f32::from(byte) / 2.55).round() / 100.0);
            let (name, count) = if color[3] < 1.0 { ("glColor4f", 4) } else { ("glColor3f", 3) };
            self.write_for(node, &|| call(name, &[&color[..count]]));
        } else if sets(Slot::Coordinates) {
            let size = if node.kind == Kind::Coordinate4 { 4 } else { 3 };
            self.write_for(node, &|| format!("glVertexPointer({size}, GL_FLOAT, 0, points);"));
        } else if sets(Slot::Lights) {
            // The headlight is light 0.
            self.write(title(node), &|| format!("glEnable(GL_LIGHT{});", state.gathered(Slot::Lights).len()));
        } else {
            self.remark("", node);
        }
    }
}
