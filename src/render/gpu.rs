//! Finding a device, and keeping its errors from becoming panics.

use std::fmt;
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GpuError {
    NoAdapter(String),
    NoDevice(String),
    /// The picture has no pixels, or more along one side than the device's `limit`.
    Size {
        size: [u32; 2],
        limit: u32,
    },
    /// The device is gone, and a new [`Gpu`] and renderer are needed.
    Lost(String),
    /// The device refused a command, or ran out of memory.
    Failed(String),
}

impl fmt::Display for GpuError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoAdapter(cause) => write!(f, "no graphics adapter was found: {cause}"),
            Self::NoDevice(cause) => write!(f, "the graphics adapter could not be opened: {cause}"),
            Self::Size { size: [width, height], limit } => {
                write!(f, "cannot draw {width}x{height} pixels: each side must be from 1 to {limit}")
            }
            Self::Lost(cause) => write!(f, "the graphics device was lost: {cause}"),
            Self::Failed(cause) => write!(f, "the graphics device failed: {cause}"),
        }
    }
}

impl std::error::Error for GpuError {}

#[derive(Clone, Debug)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    error: Arc<Mutex<Option<GpuError>>>,
}

impl Gpu {
    /// The instance settings that suit the renderer.
    pub fn instance_descriptor() -> wgpu::InstanceDescriptor {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        // WebGL signals no fence until the page yields, so without this every staging buffer of a
        // large upload would stay in wasm memory at once.
        descriptor.backend_options.gl.fence_behavior = wgpu::GlFenceBehavior::AutoFinish;
        descriptor
    }

    /// Opens a device with WebGL2's limits, apart from the sizes of textures and buffers.
    pub async fn new(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, GpuError> {
        let options = wgpu::RequestAdapterOptions { compatible_surface: surface, ..Default::default() };
        let adapter = instance.request_adapter(&options).await;
        let adapter = adapter.map_err(|error| GpuError::NoAdapter(error.to_string()))?;
        let required_limits = wgpu::Limits {
            max_buffer_size: adapter.limits().max_buffer_size,
            ..wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits())
        };
        let memory_hints = wgpu::MemoryHints::MemoryUsage;
        let descriptor = wgpu::DeviceDescriptor { required_limits, memory_hints, ..Default::default() };
        let opened = adapter.request_device(&descriptor).await;
        let (device, queue) = opened.map_err(|error| GpuError::NoDevice(error.to_string()))?;

        let error = Arc::new(Mutex::new(None));
        let (failed, lost) = (Arc::clone(&error), Arc::clone(&error));
        device.on_uncaptured_error(Arc::new(move |cause: wgpu::Error| {
            // Later errors mostly follow from the first.
            if let Ok(mut error) = failed.lock() {
                error.get_or_insert_with(|| GpuError::Failed(cause.to_string()));
            }
        }));
        device.set_device_lost_callback(move |_, cause| {
            if let Ok(mut error) = lost.lock() {
                *error = Some(GpuError::Lost(cause));
            }
        });
        Ok(Self { adapter, device, queue, error })
    }

    /// What has gone wrong since the last call. A browser may report it a frame late.
    pub fn take_error(&self) -> Option<GpuError> {
        self.error.lock().ok()?.take()
    }

    /// The longest side of a texture, and so of a picture.
    pub fn max_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub(super) fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(super) fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
        mip_level_count: u32,
        sample_count: u32,
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// Fills a rectangle of one mipmap level with tightly packed texels.
    pub(super) fn write_texels<T: bytemuck::Pod>(
        &self,
        view: &wgpu::TextureView,
        mip_level: u32,
        [x, y]: [u32; 2],
        [width, height]: [u32; 2],
        texels: &[T],
    ) {
        let origin = wgpu::Origin3d { x, y, z: 0 };
        let place = wgpu::TexelCopyTextureInfo { mip_level, origin, ..view.texture().as_image_copy() };
        let bytes_per_row = Some(width * size_of::<T>() as u32);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        self.queue.write_texture(place, bytemuck::cast_slice(texels), layout, size);
    }

    /// Binds the resources to the numbers from 0 up.
    pub(super) fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[wgpu::BindingResource<'_>],
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources.iter().cloned()).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}
