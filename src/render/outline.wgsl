// Paints the pixels that lie just outside the mask.

@group(2) @binding(0) var mask: texture_2d<f32>;
@group(2) @binding(1) var mask_sampler: sampler;

// One triangle that covers the view.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn coverage(pixel: vec2f) -> f32 {
    return textureSampleLevel(mask, mask_sampler, pixel / (2.0 * frame.half_size), 0.0).r;
}

// Whether the mask comes within some CSS pixels.
fn nearness(pixel: vec2f, radius: f32) -> f32 {
    var sum = 0.0;
    for (var i = 0; i < 8; i++) {
        let angle = f32(i) * 0.785398;
        sum += coverage(pixel + vec2f(cos(angle), sin(angle)) * radius * frame.pixel_ratio);
    }
    return saturate(sum * 0.8);
}

// A thin seam, pale on a pale canvas, keeps the line apart from a shape of its own colour.
@fragment
fn paint_outline(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let seam = nearness(pixel.xy, 1.0);
    let opacity = max(seam, nearness(pixel.xy, 3.0)) * (1.0 - coverage(pixel.xy));
    return vec4f(mix(frame.selection_color, 1.0 - frame.grid_color, seam), opacity);
}
