// The scene's vertex stage. `draws.rs` explains how an instance finds its matrix and material.

struct Light {
    color: vec3f,
    spot_exponent: f32,
    // A position with 1, or the direction towards the light with 0.
    place: vec4f,
    axis: vec3f,
    // The cosine of a spot light's angle, and below -1 for other lights.
    cone: f32,
}

struct Look {
    lights: array<Light, 8>,
    clip_planes: array<vec4f, 6>,
    texture_s: vec4f,
    texture_t: vec4f,
    ambient: vec3f,
    light_count: u32,
    attenuation: vec3f,
    clip_count: u32,
    fog_color: vec3f,
    // None, linear, exponential, or exponential in the square.
    fog_falloff: u32,
    blend_color: vec3f,
    // Modulate, decal, blend or replace.
    texture_model: u32,
    fog_visibility: f32,
    stroke: f32,
    offset_units: f32,
    line_pattern: u32,
    // The mesh's coordinates, its positions, or a sphere map.
    texture_source: u32,
    lit: u32,
    two_sided: u32,
    billboard: u32,
}

@group(0) @binding(1) var items: texture_2d<u32>;
@group(0) @binding(2) var plan: texture_2d<u32>;
@group(1) @binding(0) var<uniform> look: Look;

struct Vertex {
    position: vec3f,
    // The fourth number holds the mesh's number, and is negative if `color` counts.
    normal: vec4i,
    color: vec4f,
    uv: vec2f,
}

// Nothing here is flat: some browsers rewrite the index buffer to give flat values WebGL's meaning.
struct Surface {
    @builtin(position) clip: vec4f,
    // With 1 for a face, -1 for a mirrored face, and 0 for a line or a point.
    @location(0) position: vec4f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) @interpolate(perspective, centroid) diffuse: vec4f,
    // The emitted and the ambient light, with 1 if the instance is selected and 0.25 if it is hovered.
    @location(3) glow: vec4f,
    // With the exponent.
    @location(4) specular: vec4f,
    // Texture coordinates, then a fraction that gives the place in the line pattern.
    @location(5) coordinates: vec4f,
}

struct Instance {
    linear: mat3x3f,
    origin: vec3f,
    material: vec4u,
    ordinal: u32,
    mirrored: bool,
    pushed_back: bool,
}

fn texel(index: u32) -> vec2u {
    return vec2u(index & 2047u, index >> 11u);
}

fn matrix_of(first: vec4u, second: vec4u, third: vec4u) -> mat4x3f {
    let a = bitcast<vec4f>(first);
    let b = bitcast<vec4f>(second);
    let c = bitcast<vec4f>(third);
    return mat4x3f(a.xyz, vec3f(a.w, b.xy), vec3f(b.zw, c.x), c.yzw);
}

fn item_texel(index: u32) -> vec4u {
    return textureLoad(items, texel(index), 0);
}

fn plan_texel(index: u32) -> vec4u {
    return textureLoad(plan, texel(index), 0);
}

fn find_instance(index: u32, vertex: Vertex) -> Instance {
    let draw = plan_texel(frame.first_record + (index >> frame.shift));
    let i = (index & ((1u << frame.shift) - 1u)) + draw.w;
    let row = i / draw.z;
    let entry = plan_texel(draw.x + u32(vertex.normal.w & 0x7fff) * (draw.y & 0x3fffffffu) + row);
    let placement = entry.y + 4u * (i - row * draw.z);
    let inner = matrix_of(item_texel(entry.x), item_texel(entry.x + 1u), item_texel(entry.x + 2u));
    let outer = matrix_of(plan_texel(placement), plan_texel(placement + 1u), plan_texel(placement + 2u));
    let turn = mat3x3f(outer[0], outer[1], outer[2]);
    return Instance(
        turn * mat3x3f(inner[0], inner[1], inner[2]),
        (outer[3] - frame.eye) + turn * inner[3],
        item_texel(entry.x + 3u),
        plan_texel(placement + 3u).x + entry.z,
        (draw.y >> 31u) == 1u,
        ((draw.y >> 30u) & 1u) == 1u,
    );
}

fn from_eye(instance: Instance, position: vec3f) -> vec3f {
    return instance.origin + select(instance.linear * position, vec3f(0.0), look.billboard == 1u);
}

fn to_clip(instance: Instance, position: vec3f) -> vec4f {
    let clip = project(from_eye(instance, position));
    return moved_by_pixels(clip, select(vec2f(0.0), position.xy * frame.pixel_ratio, look.billboard == 1u));
}

fn bytes(word: u32) -> vec4f {
    return vec4f((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0;
}

fn largest(v: vec3f) -> f32 {
    return max(max(abs(v.x), abs(v.y)), max(abs(v.z), 1e-30));
}

// A unit vector, or zero for zero. Lengths whose squares are out of range do no harm.
fn unit(v: vec3f) -> vec3f {
    let scaled = v / largest(v);
    return scaled * inverseSqrt(max(dot(scaled, scaled), 1e-30));
}

// The cofactors turn normals as the inverse transpose does, and exist for a singular matrix too.
fn turn_normal(linear: mat3x3f, normal: vec3f) -> vec3f {
    let m = linear * (1.0 / largest(abs(linear[0]) + abs(linear[1]) + abs(linear[2])));
    return unit(mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * normal);
}

fn face(instance: Instance, vertex: Vertex) -> Surface {
    let hand = select(1.0, -1.0, instance.mirrored);
    let ambient = bytes(instance.material.y);
    let selected = instance.ordinal >= frame.selection.x && instance.ordinal < frame.selection.y;
    let hovered = instance.ordinal >= frame.hover.x && instance.ordinal < frame.hover.y;
    let source = vec4f(select(vec3f(vertex.uv, 0.0), vertex.position, look.texture_source == 1u), 1.0);

    var out: Surface;
    out.clip = to_clip(instance, vertex.position);
    // Any polygon offset must outweigh the tolerance, or the order of the faces would decide instead.
    let tolerances = select(0.0, 1.0, instance.pushed_back) + 2.0 * sign(look.offset_units);
    out.clip.z += tolerances * depth_tolerance(out.clip.w) + look.offset_units * DEPTH_STEP * out.clip.w;
    out.position = vec4f(from_eye(instance, vertex.position), hand);
    out.normal = select(hand * turn_normal(instance.linear, vec3f(vertex.normal.xyz)), frame.back, look.billboard == 1u);
    out.diffuse = select(bytes(instance.material.x), vertex.color, vertex.normal.w < 0);
    out.glow = vec4f(bytes(instance.material.w).rgb + ambient.rgb * look.ambient, select(select(0.0, 0.25, hovered), 1.0, selected));
    out.specular = vec4f(bytes(instance.material.z).rgb, ambient.a * 128.0);
    out.coordinates = vec4f(dot(look.texture_s, source), dot(look.texture_t, source), -1.0, 1.0);
    return out;
}

// A line has one depth across its width while the face under it slopes, so it is brought forward.
fn stroke(instance: Instance, vertex: Vertex, width: f32) -> Surface {
    var out = face(instance, vertex);
    out.position.w = 0.0;
    out.clip.z -= depth_tolerance(out.clip.w) + frame.depth_per_pixel * (width + 0.5);
    return out;
}

fn wide_stroke(index: u32, vertex: Vertex, other_end: vec3f, corner: u32, patterned: bool) -> Surface {
    let instance = find_instance(index, vertex);
    let width = max(look.stroke * frame.pixel_ratio, 1.0);
    let w = vec2f(to_clip(instance, vertex.position).w, to_clip(instance, other_end).w);
    let span = other_end - vertex.position;
    var shortened = vertex;
    shortened.position += span * share_behind(w.x, w.y, frame.near / 2.0);
    var out = stroke(instance, shortened, width);
    let other = to_clip(instance, other_end - span * share_behind(w.y, w.x, frame.near / 2.0));
    let at_end = corner >= 2u;
    let start = select(out.clip, other, at_end);
    let end = select(other, out.clip, at_end);
    let along = select(vec2f(1.0, 0.0), screen_direction(start, end), any(other_end != vertex.position));
    let across = vec2f(-along.y, along.x) * select(-1.0, 1.0, (corner & 1u) == 1u);
    // The square ends close the corners of a strip, and are all there is of a point.
    out.clip = moved_by_pixels(out.clip, (across + along * select(-1.0, 1.0, at_end)) * width / 2.0);

    if patterned {
        // As in OpenGL, the pattern counts pixels along the nearer screen axis. Short lines count from
        // the middle of the screen, so that the pattern runs on through a finely divided curve.
        let steep = abs(along.y) > abs(along.x);
        let axis = sign(along) * select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), steep) * frame.half_size / frame.pixel_ratio;
        let first = dot(start.xy, axis) / start.w;
        let from_start = abs(first) < 1e4 && abs(dot(end.xy, axis) / end.w - first) > 16.0;
        let offset = 32768.0 - select(0.0, first, from_start);
        out.coordinates.z = dot(out.clip.xy, axis) + offset * out.clip.w;
        out.coordinates.w = out.clip.w;
    }
    return out;
}

struct Plain {
    @builtin(instance_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec4i,
}

struct Paint {
    @location(2) color: vec4f,
    @location(3) uv: vec2f,
}

struct Corner {
    @location(4) other_end: vec3f,
    @location(5) number: u32,
}

@vertex
fn plain_face(plain: Plain) -> Surface {
    let vertex = Vertex(plain.position, plain.normal, vec4f(0.0), vec2f(0.0));
    return face(find_instance(plain.index, vertex), vertex);
}

@vertex
fn painted_face(plain: Plain, paint: Paint) -> Surface {
    let vertex = Vertex(plain.position, plain.normal, paint.color, paint.uv);
    return face(find_instance(plain.index, vertex), vertex);
}

@vertex
fn plain_hairline(plain: Plain) -> Surface {
    let vertex = Vertex(plain.position, plain.normal, vec4f(0.0), vec2f(0.0));
    return stroke(find_instance(plain.index, vertex), vertex, 1.0);
}

@vertex
fn painted_hairline(plain: Plain, paint: Paint) -> Surface {
    let vertex = Vertex(plain.position, plain.normal, paint.color, paint.uv);
    return stroke(find_instance(plain.index, vertex), vertex, 1.0);
}

@vertex
fn wide_line(plain: Plain, paint: Paint, corner: Corner) -> Surface {
    let vertex = Vertex(plain.position, plain.normal, paint.color, paint.uv);
    return wide_stroke(plain.index, vertex, corner.other_end, corner.number, true);
}

@vertex
fn wide_point(plain: Plain, paint: Paint, corner: Corner) -> Surface {
    let vertex = Vertex(plain.position, plain.normal, paint.color, paint.uv);
    return wide_stroke(plain.index, vertex, corner.other_end, corner.number, false);
}

