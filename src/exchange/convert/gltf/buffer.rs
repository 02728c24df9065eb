//! The binary part of a file that is being written.

use glam::Vec3;
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Root};

use crate::geometry::Aabb;

#[derive(Default)]
pub struct Draft {
    pub root: Root,
    pub bytes: Vec<u8>,
}

impl Draft {
    pub fn view(&mut self, bytes: &[u8], target: Option<Target>) -> Index<View> {
        let start = self.bytes.len().next_multiple_of(4);
        self.bytes.resize(start, 0);
        self.bytes.extend_from_slice(bytes);
        self.root.push(View {
            buffer: Index::new(0),
            byte_length: bytes.len().into(),
            byte_offset: Some(start.into()),
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: None,
        })
    }

    /// `T` is made of numbers of the type `component`.
    pub fn accessor<T: bytemuck::Pod>(
        &mut self,
        values: &[T],
        component: ComponentType,
        target: Option<Target>,
    ) -> Index<Accessor> {
        let view = self.view(bytemuck::cast_slice(values), target);
        let shape = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4][size_of::<T>() / component.size() - 1];
        self.root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: values.len().into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(shape),
            min: None,
            max: None,
            name: None,
            normalized: target == Some(Target::ArrayBuffer) && component != ComponentType::F32,
            sparse: None,
            extensions: None,
            extras: None,
        })
    }

    pub fn positions(&mut self, points: &[Vec3]) -> Index<Accessor> {
        let (accessor, bounds) = (
            self.accessor(points, ComponentType::F32, Some(Target::ArrayBuffer)),
            Aabb::of(points.iter().copied()),
        );
        self.bound(accessor, &bounds.min.to_array(), &bounds.max.to_array());
        accessor
    }

    /// They rise, and there is at least one.
    pub fn times(&mut self, times: &[f32]) -> Index<Accessor> {
        let accessor = self.accessor(times, ComponentType::F32, None);
        self.bound(accessor, &times[..1], &times[times.len() - 1..]);
        accessor
    }

    fn bound(&mut self, accessor: Index<Accessor>, min: &[f32], max: &[f32]) {
        let accessor = &mut self.root.accessors[accessor.value()];
        (accessor.min, accessor.max) = (Some(min.into()), Some(max.into()));
    }

    pub fn uses(&mut self, extension: &str) {
        if !self.root.extensions_used.iter().any(|used| used == extension) {
            self.root.extensions_used.push(extension.into());
        }
    }
}
