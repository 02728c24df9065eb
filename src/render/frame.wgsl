// Positions in these shaders are in world axes but measured from the eye, which keeps them precise.

struct Frame {
    projection: mat4x4f,
    eye: vec3f,
    // 1, or 0 for an orthographic camera.
    perspective: f32,
    right: vec3f,
    pixel_ratio: f32,
    up: vec3f,
    // Where a fog with no visibility of its own hides everything.
    fog_end: f32,
    back: vec3f,
    // The headlight's intensity.
    headlight: f32,
    selection_color: vec3f,
    near: f32,
    grid_center: vec3f,
    grid_radius: f32,
    grid_color: vec3f,
    grid_spacing: f32,
    // How many cells the grid's centre lies past a heavy line.
    grid_phase: vec2f,
    half_size: vec2f,
    // A range of ordinals.
    selection: vec2u,
    // Where the draws' records start in the plan, and how many bits of the instance index count instances.
    first_record: u32,
    shift: u32,
    // The clip Z within which two faces are coplanar, and the clip Z of one pixel's width.
    depth_push: f32,
    depth_per_pixel: f32,
    // A range of ordinals.
    hover: vec2u,
    // Colours, each with its angle from straight up.
    sky: array<vec4f, 32>,
    // Half the view's width and height at a distance of 1.
    reach: vec2f,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// One step of a 24-bit depth buffer.
const DEPTH_STEP: f32 = 1.0 / 16777216.0;

fn project(position: vec3f) -> vec4f {
    return frame.projection * vec4f(position, 1.0);
}

// How far clip Z must move to clear the rounding of a coplanar face.
fn depth_tolerance(w: f32) -> f32 {
    return frame.depth_push + 8.0 * DEPTH_STEP * w;
}

// How far along a line its first end must move for its clip W to reach `least`. A quad that passes
// through the plane of the eye has no width there, which rasterisers clip badly.
fn share_behind(w: f32, other_w: f32, least: f32) -> f32 {
    return select(0.0, (least - w) / (other_w - w), frame.perspective > 0.0 && w < least && other_w > least);
}

// The direction on the screen from one clip position to another.
fn screen_direction(start: vec4f, end: vec4f) -> vec2f {
    let along = (end.xy / end.w - start.xy / start.w) * frame.half_size;
    return select(vec2f(1.0, 0.0), normalize(along), dot(along, along) > 1e-12);
}

fn moved_by_pixels(clip: vec4f, pixels: vec2f) -> vec4f {
    return vec4f(clip.xy + pixels / frame.half_size * clip.w, clip.zw);
}

