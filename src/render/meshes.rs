//! Meshes in GPU memory. Small ones share pages, so that one draw can cover several of them.

use std::ops::Range;
use std::rc::Rc;

use bytemuck::Pod;

use super::Gpu;
use super::cache::ByPointer;
use super::vertices::{self, Layout, MAX_MESHES};
use crate::geometry::{Mesh, Revision, Topology};

/// A shared page has 16-bit indices, of which WebGL2 reserves the last.
const PAGE_VERTICES: usize = u16::MAX as usize;
const PAGE_INDICES: usize = 6 * PAGE_VERTICES;
/// How many 32-bit words are gathered before they are handed to the queue.
const CHUNK: usize = 1 << 16;
/// How many bytes the queue may stage before they are submitted, which frees the staging memory.
const MAX_STAGED: usize = 2 << 20;
/// Pages may hold this much beyond a multiple of their live meshes before all are packed again.
const SLACK: u64 = 24 << 20;

/// A page of its own has room for this many more vertices, which a revision of its mesh may add.
const SPARE_VERTICES: u64 = 4096;
/// Changed stretches that lie closer than this many elements are written as one.
const GAP: usize = 256;

/// Where a mesh lies.
#[derive(Clone, Copy)]
pub struct Slot {
    pub page: u32,
    /// Counts the meshes of the page. Those with consecutive numbers have consecutive indices.
    pub number: u32,
    pub first_index: u32,
    pub index_count: u32,
    pub layout: Layout,
    /// The mesh's own, even where it is drawn as quads.
    pub topology: Topology,
    pub planar: bool,
    bytes: u64,
}

/// Writes to buffers while keeping the memory in flight bounded.
struct Uploader {
    gpu: Gpu,
    staged: usize,
}

/// A buffer that is filled from its start.
struct Stream {
    buffer: wgpu::Buffer,
    written: u64,
    pending: Vec<u32>,
}

impl Stream {
    fn new(gpu: &Gpu, size: u64, usage: wgpu::BufferUsages) -> Self {
        Self { buffer: gpu.buffer(size, usage), written: 0, pending: Vec::new() }
    }

    fn len(&self) -> u64 {
        self.written + 4 * self.pending.len() as u64
    }

    fn has_room(&self, bytes: u64) -> bool {
        self.len() + bytes <= self.buffer.size()
    }

    fn extend<T: Pod>(&mut self, uploader: &mut Uploader, count: usize, element: impl Fn(usize) -> T) {
        let words = size_of::<T>() / 4;
        for first in (0..count).step_by(CHUNK / words) {
            let (start, length) = (self.pending.len(), (count - first).min(CHUNK / words));
            self.pending.resize(start + length * words, 0);
            fill(bytemuck::cast_slice_mut(&mut self.pending[start..]), first, &element);
            if self.pending.len() + words > CHUNK {
                self.flush(uploader);
            }
        }
    }

    fn write(&mut self, uploader: &mut Uploader, words: &[u32]) {
        for chunk in words.chunks(4 * CHUNK) {
            uploader.gpu.queue.write_buffer(&self.buffer, self.written, bytemuck::cast_slice(chunk));
            self.written += size_of_val(chunk) as u64;
            uploader.staged += size_of_val(chunk);
            if uploader.staged > MAX_STAGED {
                uploader.gpu.queue.submit([]);
                uploader.staged = 0;
            }
        }
    }

    /// Goes to some stretches of elements in turn, which rise, for `write` to write them again.
    fn rewrite(
        &mut self,
        stride: u64,
        stretches: &mut dyn Iterator<Item = Range<usize>>,
        write: &mut dyn FnMut(&mut Self, Range<usize>),
    ) {
        let (mut stretches, mut end) = (stretches.peekable(), self.written);
        while let Some(mut joined) = stretches.next() {
            while let Some(next) = stretches.next_if(|next| next.start < joined.end + GAP) {
                joined.end = next.end;
            }
            self.written = joined.start as u64 * stride;
            write(self, joined);
            end = end.max(self.written);
        }
        self.written = end;
    }

    fn add_vertices(&mut self, uploader: &mut Uploader, mesh: &Mesh, slot: &Slot, range: Range<usize>) {
        let (number, first, count) = (slot.number as u16, range.start, range.len());
        match slot.layout {
            Layout::Plain => self.extend(uploader, count, |i| vertices::plain(mesh, number, first + i)),
            Layout::Painted => self.extend(uploader, count, |i| vertices::painted(mesh, number, first + i)),
            Layout::Stroke => self.extend(uploader, count, |i| vertices::stroke(mesh, number, first + i)),
        }
    }

    fn flush(&mut self, uploader: &mut Uploader) {
        let mut pending = std::mem::take(&mut self.pending);
        self.write(uploader, &pending);
        pending.clear();
        self.pending = pending;
    }
}

/// A function of its own, which a browser can optimise between one chunk and the next.
#[inline(never)]
fn fill<T>(places: &mut [T], first: usize, element: &impl Fn(usize) -> T) {
    places.iter_mut().zip(first..).for_each(|(place, index)| *place = element(index));
}

struct Page {
    vertices: Stream,
    /// Counted from the start of the page, because WebGL2 has no base vertex.
    indices: Stream,
    shared: bool,
    meshes: u32,
    live: u32,
}

impl Page {
    fn finish(&mut self, uploader: &mut Uploader) {
        for stream in [&mut self.vertices, &mut self.indices] {
            stream.flush(uploader);
            stream.pending = Vec::new();
        }
    }

    /// Turns the page of a mesh into that of its revision.
    fn revise(&mut self, uploader: &mut Uploader, mesh: &Mesh, slot: &Slot, revision: &Revision) {
        let mut changed = revision.vertices.iter().map(|&vertex| vertex as usize..vertex as usize + 1);
        self.vertices.rewrite(slot.layout.buffer().array_stride, &mut changed, &mut |stream, range| {
            stream.add_vertices(uploader, mesh, slot, range);
            stream.flush(uploader);
        });
        self.indices.rewrite(4, &mut revision.indices.iter().cloned(), &mut |stream, range| {
            stream.write(uploader, &mesh.indices[range]);
        });
        self.live += 1;
    }

    fn append(&mut self, uploader: &mut Uploader, mesh: &Mesh, slot: &Slot) {
        let layout = slot.layout;
        let (vertex_count, index_count) = layout.counts(mesh);
        let base = (self.vertices.len() / layout.buffer().array_stride) as u32;
        self.vertices.add_vertices(uploader, mesh, slot, 0..vertex_count);
        let index = |i| if layout == Layout::Stroke { vertices::stroke_index(i) } else { mesh.indices[i] };
        if self.shared {
            let pair = |i| [0, 1].map(|j| base.wrapping_add(index(2 * i + j)) as u16);
            self.indices.extend(uploader, index_count / 2, pair);
            if index_count % 2 == 1 {
                // Writes come in whole words, so a triangle with no area evens the count.
                let last = base.wrapping_add(index(index_count - 1)) as u16;
                self.indices.extend(uploader, 1, |_| [last; 4]);
            }
        } else if layout == Layout::Stroke {
            self.indices.extend(uploader, index_count, index);
        } else {
            self.indices.write(uploader, &mesh.indices[..index_count]);
        }
        self.meshes += 1;
        self.live += 1;
    }
}

impl Drop for Page {
    /// A browser would otherwise keep the memory until its collector runs.
    fn drop(&mut self) {
        self.vertices.buffer.destroy();
        self.indices.buffer.destroy();
    }
}

pub struct Meshes {
    uploader: Uploader,
    /// Empty for a mesh that no buffer of the device can hold.
    slots: ByPointer<Mesh, Option<Slot>>,
    pages: Vec<Option<Page>>,
    /// For each layout, the shared page that takes the next mesh.
    open: [Option<usize>; 3],
    live_bytes: u64,
    /// The large meshes that the last sweep found dropped. Their pages wait for revisions of them.
    retired: Vec<(*const Mesh, Slot)>,
}

impl Meshes {
    pub fn new(gpu: &Gpu) -> Self {
        let uploader = Uploader { gpu: gpu.clone(), staged: 0 };
        let (slots, pages, retired) = Default::default();
        Self { uploader, slots, pages, open: [None; 3], live_bytes: 0, retired }
    }

    /// Uploads the mesh if it is new. It can be drawn after the next [`Self::flush`].
    pub fn slot(&mut self, mesh: &Rc<Mesh>) -> Option<Slot> {
        if let Some(&slot) = self.slots.get(mesh) {
            return slot;
        }
        let slot = self.revise(mesh).or_else(|| self.upload(mesh));
        self.slots.insert(mesh, slot);
        slot
    }

    /// Writes only what has changed, if the mesh that this one was made from has left its page.
    fn revise(&mut self, mesh: &Mesh) -> Option<Slot> {
        let revision = mesh.lineage.0.as_ref()?;
        let at = self.retired.iter().position(|&(address, _)| address == revision.of.as_ptr())?;
        let slot = Slot { planar: vertices::is_planar(mesh), ..self.retired[at].1 };
        let page = self.pages[slot.page as usize].as_mut()?;
        if mesh.positions.len() as u64 * slot.layout.buffer().array_stride > page.vertices.buffer.size() {
            return None;
        }
        page.revise(&mut self.uploader, mesh, &slot, revision);
        self.retired.swap_remove(at);
        self.live_bytes += slot.bytes;
        Some(slot)
    }

    fn free_retired(&mut self) {
        self.retired.drain(..).for_each(|(_, slot)| self.pages[slot.page as usize] = None);
    }

    fn upload(&mut self, mesh: &Mesh) -> Option<Slot> {
        let layout = Layout::of(mesh);
        let (vertex_count, index_count) = layout.counts(mesh);
        let stride = layout.buffer().array_stride;
        let shared = vertex_count <= PAGE_VERTICES / 2 && index_count <= PAGE_INDICES / 2;
        let (index_size, index_count) =
            if shared { (2, index_count + index_count % 2 * 3) } else { (4, index_count) };
        let needed = [vertex_count as u64 * stride, index_count as u64 * index_size];
        if needed.contains(&0) {
            return None;
        }
        let at = if shared {
            self.shared_page(layout, needed)?
        } else {
            self.free_retired();
            self.add_page([needed[0] + SPARE_VERTICES * stride, needed[1]], false)?
        };
        let page = self.pages[at].as_mut()?;
        let slot = Slot {
            page: at as u32,
            number: page.meshes,
            first_index: (page.indices.len() / index_size) as u32,
            index_count: index_count as u32,
            layout,
            topology: mesh.topology,
            planar: vertices::is_planar(mesh),
            bytes: needed[0] + needed[1],
        };
        page.append(&mut self.uploader, mesh, &slot);
        if !shared {
            page.finish(&mut self.uploader);
        }
        self.live_bytes += slot.bytes;
        Some(slot)
    }

    fn shared_page(&mut self, layout: Layout, [vertices, indices]: [u64; 2]) -> Option<usize> {
        if let Some(at) = self.open[layout as usize]
            && let Some(page) = &mut self.pages[at]
        {
            if page.meshes < MAX_MESHES && page.vertices.has_room(vertices) && page.indices.has_room(indices)
            {
                return Some(at);
            }
            page.finish(&mut self.uploader);
        }
        let at = self
            .add_page([PAGE_VERTICES as u64 * layout.buffer().array_stride, PAGE_INDICES as u64 * 2], true);
        self.open[layout as usize] = at;
        at
    }

    fn add_page(&mut self, [vertices, indices]: [u64; 2], shared: bool) -> Option<usize> {
        let gpu = &self.uploader.gpu;
        if vertices.max(indices) > gpu.device.limits().max_buffer_size {
            return None;
        }
        let page = Page {
            vertices: Stream::new(gpu, vertices, wgpu::BufferUsages::VERTEX),
            indices: Stream::new(gpu, indices, wgpu::BufferUsages::INDEX),
            shared,
            meshes: 0,
            live: 0,
        };
        let at = self.pages.iter().position(Option::is_none).unwrap_or(self.pages.len());
        self.pages.resize_with(self.pages.len().max(at + 1), || None);
        self.pages[at] = Some(page);
        Some(at)
    }

    pub fn flush(&mut self) {
        self.free_retired();
        self.pages.iter_mut().flatten().for_each(|page| page.finish(&mut self.uploader));
        self.uploader.staged = 0;
    }

    /// Forgets the meshes that were dropped, and frees the pages that held only those.
    pub fn sweep(&mut self) {
        self.slots.sweep(|address, slot| {
            if let Some(slot) = slot
                && let Some(page) = &mut self.pages[slot.page as usize]
            {
                page.live -= 1;
                self.live_bytes -= slot.bytes;
                self.retired.extend((!page.shared).then_some((address, *slot)));
            }
        });
        for (at, page) in self.pages.iter_mut().enumerate() {
            page.take_if(|page| page.shared && page.live == 0 && !self.open.contains(&Some(at)));
        }
    }

    /// Whether a few live meshes hold on to so many pages that starting again would pay.
    pub fn is_sparse(&self) -> bool {
        let retired: u64 = self.retired.iter().map(|(_, slot)| slot.bytes).sum();
        self.bytes() > 8 * self.live_bytes + retired + SLACK
    }

    pub fn bytes(&self) -> u64 {
        self.pages.iter().flatten().map(|page| page.vertices.buffer.size() + page.indices.buffer.size()).sum()
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, page: u32) {
        if let Some(Some(Page { vertices, indices, shared, .. })) = self.pages.get(page as usize) {
            // Binding more than was written would make wgpu fill the rest with zeros.
            pass.set_vertex_buffer(0, vertices.buffer.slice(..vertices.written));
            let format = if *shared { wgpu::IndexFormat::Uint16 } else { wgpu::IndexFormat::Uint32 };
            pass.set_index_buffer(indices.buffer.slice(..indices.written), format);
        }
    }
}
