// The sky, the grid and the axes. They reach beyond the clipping planes, which are fitted to the scene
// alone, so each pixel works out its own depth and clamps it.

struct Guide {
    @builtin(position) clip: vec4f,
    // The true clip Z and W.
    @location(0) depth: vec2f,
    // From the centre, in radii.
    @location(1) place: vec2f,
    // Transparent for the grid, and less than that for the sky.
    @location(2) color: vec4f,
}

struct Painted {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Instance 0 is the grid, the next three are the axes, and the last is the sky.
@vertex
fn place_guide(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Guide {
    let corner = vec2f(f32((0x32u >> vertex) & 1u), f32((0x2cu >> vertex) & 1u));
    let near = min(frame.near, frame.grid_radius * 0.01);
    var out: Guide;
    if instance == 4u {
        let place = 2.0 * corner - 1.0;
        return Guide(vec4f(place, 0.5, 1.0), vec2f(0.5, 1.0), place, vec4f(-1.0));
    } else if instance == 0u {
        out.place = 2.0 * corner - 1.0;
        out.clip = project(frame.grid_center + vec3f(out.place.x, 0.0, out.place.y) * frame.grid_radius);
        out.color = vec4f(0.0);
    } else {
        let axis = vec3f(vec3u(instance) == vec3u(1u, 2u, 3u));
        let origin = project(-frame.eye);
        let tip = project(axis * 0.6 * frame.grid_radius - frame.eye);
        let first = share_behind(origin.w, tip.w, near / 2.0);
        let last = 1.0 - share_behind(tip.w, origin.w, near / 2.0);
        let along = screen_direction(mix(origin, tip, first), mix(origin, tip, last));
        let across = vec2f(-along.y, along.x) * (corner.y - 0.5) * 1.25 * frame.pixel_ratio;
        out.place = vec2f(mix(first, last, corner.x), 0.0);
        out.clip = moved_by_pixels(mix(origin, tip, out.place.x), across);
        out.color = vec4f(mat3x3f(0.82, 0.098, 0.235, 0.176, 0.706, 0.51, 0.224, 0.435, 0.945) * axis, 0.9);
    }
    out.depth = out.clip.zw;
    out.clip.z = 0.5 * (out.clip.w - frame.perspective * near);
    return out;
}

// How much of a pixel the lines at whole numbers cover. They fade before they crowd.
fn ruling(cells: vec2f) -> f32 {
    let per_pixel = max(sqrt(dpdx(cells) * dpdx(cells) + dpdy(cells) * dpdy(cells)), vec2f(1e-12));
    let away = abs(fract(cells + 0.5) - 0.5) / per_pixel;
    let covered = saturate(0.5 * frame.pixel_ratio + 0.5 - away);
    let shown = covered * (1.0 - smoothstep(vec2f(0.04), vec2f(0.3), per_pixel * frame.pixel_ratio));
    return max(shown.x, shown.y);
}

fn sky_color(place: vec2f) -> vec3f {
    let across = place * frame.reach;
    let angle = acos(normalize(frame.right * across.x + frame.up * across.y - frame.back).y);
    var color = frame.sky[0].rgb;
    for (var index = 1; index < 32; index++) {
        let start = frame.sky[index - 1].w;
        let stop = frame.sky[index];
        color = mix(color, stop.rgb, saturate((angle - start) / max(stop.w - start, 1e-6)));
    }
    return color;
}

@fragment
fn paint_guide(guide: Guide) -> Painted {
    let cells = guide.place * (frame.grid_radius / frame.grid_spacing) + frame.grid_phase;
    let grid = vec4f(frame.grid_color, max(0.13 * ruling(cells), 0.28 * ruling(cells / 10.0)));
    let fade = 1.0 - smoothstep(0.25, 1.0, length(guide.place));
    let color = select(grid, guide.color, guide.color.a > 0.0);
    // A floor in the grid's plane hides it.
    let depth = (guide.depth.x + 3.0 * depth_tolerance(guide.depth.y)) / guide.depth.y;
    let pushed = saturate(depth + fwidth(depth));
    if guide.color.a < -0.5 {
        return Painted(vec4f(sky_color(guide.place), 1.0), 0.5);
    }
    return Painted(vec4f(color.rgb, color.a * fade), pushed);
}
