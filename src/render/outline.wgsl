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

@fragment
fn paint_outline(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var near = 0.0;
    for (var i = 0; i < 8; i++) {
        let angle = f32(i) * 0.785398;
        near += coverage(pixel.xy + vec2f(cos(angle), sin(angle)) * 2.2 * frame.pixel_ratio);
    }
    return vec4f(frame.selection_color, saturate(near * 0.8) * (1.0 - coverage(pixel.xy)));
}
