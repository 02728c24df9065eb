//! The engines whose outputs follow from their inputs alone.
//!
//! They work on lists. The longest input sets the count, and a shorter one repeats its last value.

use std::f32::consts::TAU;
use std::rc::Rc;

use glam::{Mat3, Mat4, Quat, Vec3};

use super::Measure;
use super::signal::{Inputs, Signal, floats, slice};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Child, Node, Value, axis_angle};

const CONCATENATED: [Field; 10] = {
    use Field as F;
    [
        F::input0,
        F::input1,
        F::input2,
        F::input3,
        F::input4,
        F::input5,
        F::input6,
        F::input7,
        F::input8,
        F::input9,
    ]
};
const COMPONENTS: [Field; 4] = [Field::x, Field::y, Field::z, Field::w];

/// Element `index` of a list, or its last.
#[inline]
pub(super) fn at<T: Copy + Default, const N: usize>(list: &[T], index: usize) -> [T; N] {
    let elements = list.as_chunks().0;
    elements.get(index).or(elements.last()).copied().unwrap_or([T::default(); N])
}

/// A list of `count` elements. What is not finite becomes 0, as it does when it is read.
#[inline]
pub(super) fn list<const N: usize>(count: usize, element: impl Fn(usize) -> [f32; N]) -> Value {
    let finite = |index| element(index).map(|number| if number.is_finite() { number } else { 0.0 });
    match count {
        1 => floats(&finite(0)),
        _ => Value::Floats((0..count).flat_map(finite).collect::<Vec<_>>().into()),
    }
}

/// An axis and an angle from 0 to 2π. No turn at all is one about Z.
pub(super) fn rotation_numbers(rotation: Quat) -> [f32; 4] {
    match rotation.xyz().try_normalize() {
        Some(axis) => axis.extend((2.0 * rotation.xyz().length().atan2(rotation.w)) % TAU).to_array(),
        None => [0.0, 0.0, 1.0, 0.0],
    }
}

/// The rotation that is nearest to a matrix, by polar decomposition.
pub(super) fn rotation_of(matrix: Mat4) -> Quat {
    let mut turn = Mat3::from_mat4(matrix);
    turn *= turn.determinant().signum();
    for _ in 0..32 {
        turn = (turn + turn.inverse().transpose()) * 0.5;
    }
    if turn.is_finite() { Quat::from_mat3(&turn).normalize() } else { Quat::IDENTITY }
}

/// The factors of a symmetric matrix along its own axes, and those axes, by Jacobi's rotations.
fn stretch_of(mut stretch: Mat3) -> (Vec3, Quat) {
    let mut axes = Quat::IDENTITY;
    for (p, q, normal) in [(0, 1, Vec3::Z), (1, 2, Vec3::X), (2, 0, Vec3::Y)].into_iter().cycle().take(18) {
        let (shear, a, b) = (stretch.col(p)[q], stretch.col(p)[p], stretch.col(q)[q]);
        if shear.abs() > 1e-6 * (a.abs() + b.abs()) {
            let turn = Quat::from_axis_angle(normal, 0.5 * (2.0 * shear / (a - b)).atan());
            stretch = Mat3::from_quat(turn).transpose() * stretch * Mat3::from_quat(turn);
            axes *= turn;
        }
    }
    (Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z), axes)
}

impl Inputs<'_> {
    /// The length of the longest of the engine's lists of floats, if the budget allows for it.
    fn count(&self) -> Option<usize> {
        let specs = self
            .node
            .kind
            .spec()
            .fields
            .iter()
            .filter(|spec| spec.ty.many && spec.role == crate::schema::Role::Plain);
        let count = specs.map(|spec| self.floats(spec.field).len() / spec.ty.element.arity()).max()?;
        self.budget.spend(count * if self.node.kind == Kind::DecomposeMatrix { 256 } else { 8 })?;
        Some(count)
    }

    fn at<const N: usize>(&self, field: Field, index: usize) -> [f32; N] {
        at(self.floats(field), index)
    }

    fn vec3(&self, field: Field, index: usize) -> Vec3 {
        self.at(field, index).into()
    }

    fn rotation(&self, field: Field, index: usize) -> Quat {
        axis_angle(self.at(field, index))
    }

    fn matrix(&self, index: usize) -> Mat4 {
        Mat4::from_cols_array(&self.at(Field::matrix, index))
    }
}

pub(super) fn run(inputs: &Inputs, outputs: &mut [Signal]) -> Option<()> {
    match inputs.node.kind {
        Kind::TriggerAny => {}
        Kind::BoolOperation => bool_operation(inputs, outputs)?,
        Kind::Concatenate => outputs[0].value = concatenate(inputs)?,
        Kind::SelectOne => {
            let arity = inputs.node.field_type(Field::input)?.element.arity();
            let start = usize::try_from(inputs.int(Field::index)).ok()?.checked_mul(arity)?;
            outputs[0].value = slice(&inputs.value(Field::input), start, arity)?;
        }
        _ => arithmetic(inputs, inputs.count()?, outputs),
    }
    Some(())
}

fn arithmetic(inputs: &Inputs, count: usize, outputs: &mut [Signal]) {
    let mut outputs = outputs.iter_mut();
    let mut put = |value: Value| outputs.next().map_or((), |output| output.value = value);
    let alpha = || inputs.number(Field::alpha) as f32;
    match inputs.node.kind {
        Kind::ComposeVec2f => put(compose::<2>(inputs, count)),
        Kind::ComposeVec3f => put(compose::<3>(inputs, count)),
        Kind::ComposeVec4f => put(compose::<4>(inputs, count)),
        Kind::DecomposeVec2f => (0..2).for_each(|axis| put(component::<2>(inputs, count, axis))),
        Kind::DecomposeVec3f => (0..3).for_each(|axis| put(component::<3>(inputs, count, axis))),
        Kind::DecomposeVec4f => (0..4).for_each(|axis| put(component::<4>(inputs, count, axis))),
        Kind::InterpolateFloat => put(interpolate::<1>(inputs, count, alpha())),
        Kind::InterpolateVec2f => put(interpolate::<2>(inputs, count, alpha())),
        Kind::InterpolateVec3f => put(interpolate::<3>(inputs, count, alpha())),
        Kind::InterpolateVec4f => put(interpolate::<4>(inputs, count, alpha())),
        Kind::InterpolateRotation => put(list(count, |i| {
            let (from, to) = (inputs.rotation(Field::input0, i), inputs.rotation(Field::input1, i));
            rotation_numbers(from.slerp(to, alpha().clamp(0.0, 1.0)))
        })),
        Kind::ComposeRotation => {
            put(list(count, |i| {
                inputs.vec3(Field::axis, i).extend(inputs.at::<1>(Field::angle, i)[0]).into()
            }));
        }
        Kind::ComposeRotationFromTo => put(list(count, |i| {
            let ends =
                inputs.vec3(Field::from, i).try_normalize().zip(inputs.vec3(Field::to, i).try_normalize());
            rotation_numbers(ends.map_or(Quat::IDENTITY, |(from, to)| Quat::from_rotation_arc(from, to)))
        })),
        Kind::DecomposeRotation => {
            let numbers = |i| rotation_numbers(inputs.rotation(Field::rotation, i));
            put(list(count, |i| at::<_, 3>(&numbers(i), 0)));
            put(list(count, |i| [numbers(i)[3]]));
        }
        Kind::ComposeMatrix => put(list(count, |i| compose_matrix(inputs, i).to_cols_array())),
        Kind::DecomposeMatrix => {
            let parts: Vec<_> = (0..count).map(|i| decompose_matrix(inputs, i)).collect();
            put(list(count, |i| parts[i].0.into()));
            put(list(count, |i| rotation_numbers(parts[i].1)));
            put(list(count, |i| parts[i].2.into()));
            put(list(count, |i| rotation_numbers(parts[i].3)));
        }
        Kind::TransformVec3f => {
            let direction = |i| inputs.matrix(i).transform_vector3(inputs.vec3(Field::vector, i));
            put(list(count, |i| inputs.matrix(i).project_point3(inputs.vec3(Field::vector, i)).into()));
            put(list(count, |i| direction(i).into()));
            put(list(count, |i| direction(i).normalize_or_zero().into()));
        }
        _ => {}
    }
}

fn compose<const N: usize>(inputs: &Inputs, count: usize) -> Value {
    let components: [&[f32]; N] = std::array::from_fn(|axis| inputs.floats(COMPONENTS[axis]));
    list(count, |i| components.map(|component| at::<_, 1>(component, i)[0]))
}

fn component<const N: usize>(inputs: &Inputs, count: usize, axis: usize) -> Value {
    let vectors = inputs.floats(Field::vector);
    list(count, |i| [at::<_, N>(vectors, i)[axis]])
}

fn interpolate<const N: usize>(inputs: &Inputs, count: usize, alpha: f32) -> Value {
    let (from, to) = (inputs.floats(Field::input0), inputs.floats(Field::input1));
    list::<N>(count, |i| {
        let (from, to) = (at::<_, N>(from, i), at::<_, N>(to, i));
        std::array::from_fn(|axis| from[axis] + (to[axis] - from[axis]) * alpha)
    })
}

fn compose_matrix(inputs: &Inputs, index: usize) -> Mat4 {
    let (center, axes) = (inputs.vec3(Field::center, index), inputs.rotation(Field::scaleOrientation, index));
    let (scale, rotation) = (inputs.vec3(Field::scaleFactor, index), inputs.rotation(Field::rotation, index));
    Mat4::from_scale_rotation_translation(
        scale,
        rotation * axes,
        inputs.vec3(Field::translation, index) + center,
    ) * Mat4::from_quat(axes.inverse())
        * Mat4::from_translation(-center)
}

/// The translation, rotation, scale factor and scale orientation.
fn decompose_matrix(inputs: &Inputs, index: usize) -> (Vec3, Quat, Vec3, Quat) {
    let (matrix, center) = (inputs.matrix(index), inputs.vec3(Field::center, index));
    let rotation = rotation_of(matrix);
    let (scale, axes) = stretch_of(Mat3::from_quat(rotation.inverse()) * Mat3::from_mat4(matrix));
    (matrix.transform_point3(center) - center, rotation, scale, axes)
}

fn bool_operation(inputs: &Inputs, outputs: &mut [Signal]) -> Option<()> {
    /// For each operation, its result for each of (a, b) = (1, 1), (1, 0), (0, 1), (0, 0).
    const TABLES: [u8; 16] = [
        0b0000, 0b1111, 0b1100, 0b0011, 0b1010, 0b0101, 0b1110, 0b1011, 0b1101, 0b0111, 0b1000, 0b0010,
        0b0100, 0b0001, 0b1001, 0b0110,
    ];
    let lists = [Field::a, Field::b, Field::operation].map(|field| inputs.ints(field));
    let count = lists.iter().map(|list| list.len()).max()?;
    inputs.budget.spend(2 * count)?;
    let result = |index| {
        let [a, b, operation] = lists.map(|list| at::<_, 1>(list, index)[0]);
        i32::from(TABLES[operation as usize % 16] >> (2 * u8::from(a != 0) + u8::from(b != 0)) & 1)
    };
    for (output, flip) in outputs.iter_mut().zip(0..) {
        output.value = Value::Ints((0..count).map(|index| result(index) ^ flip).collect::<Vec<_>>().into());
    }
    Some(())
}

fn concatenate(inputs: &Inputs) -> Option<Value> {
    let values = CONCATENATED.map(|field| inputs.value(field));
    let bytes = |value: &Value| match value {
        Value::Texts(texts) => texts.iter().map(|text| 8 + text.len()).sum(),
        _ => value.scalar_count(),
    };
    inputs.budget.spend(values.iter().map(bytes).sum())?;
    let (mut floats, mut ints, mut texts, mut nodes) = (vec![], vec![], vec![], vec![]);
    for value in &values {
        match value {
            Value::Floats(values) => floats.extend_from_slice(values),
            Value::Ints(values) => ints.extend_from_slice(values),
            Value::Texts(values) => texts.extend_from_slice(values),
            value => nodes.extend_from_slice(value.nodes()),
        }
    }
    Some(match values.iter().find(|value| !matches!(value, Value::None))? {
        Value::Floats(_) => Value::Floats(floats.into()),
        Value::Ints(_) => Value::Ints(ints.into()),
        Value::Texts(_) => Value::Texts(texts.into()),
        _ => Value::Nodes(nodes.into()),
    })
}

pub(super) fn bounding_box(inputs: &Inputs, measure: Measure, outputs: &mut [Signal]) -> Option<()> {
    let held = |field| inputs.value(field).nodes().first().map(|child| child.node.target().clone());
    let along_path =
        held(Field::path).and_then(|path| Some(pruned(path.node(Field::head)?, path.ints(Field::index))));
    inputs.budget.left()?;
    let (bounds, center, work) = measure(&along_path.or_else(|| held(Field::node))?);
    inputs.budget.spend(work)?;
    let points = [bounds.min.into(), bounds.max.into(), bounds.center().into(), center];
    for (output, point) in outputs.iter_mut().zip(points).filter(|_| !bounds.is_empty()) {
        output.value = floats(&point.to_array());
    }
    Some(())
}

/// The nodes on a path, with the siblings before them that set their state.
fn pruned(node: &Rc<Node>, indices: &[i32]) -> Rc<Node> {
    let next = indices.split_first().map(|(&index, rest)| (index as usize, rest));
    let Some((index, rest)) = next.filter(|next| next.0 < node.children.len()) else { return node.clone() };
    let sets_state = |child: &&Child| {
        let spec = child.node.target().kind.spec();
        !matches!(spec.category, Category::Shape | Category::Kit) && spec.behaviour != Kind::Separator
    };
    let on_path = Child { node: pruned(node.children[index].node.target(), rest), ..node.children[index] };
    let children = node.children[..index].iter().filter(sets_state).cloned().chain([on_path]).collect();
    Node { children, ..Node::draft(Kind::Group) }.finish()
}
