// The scene's fragment stage: OpenGL's fixed functions, evaluated for each pixel.

@group(2) @binding(0) var picture: texture_2d<f32>;
@group(2) @binding(1) var picture_sampler: sampler;

fn is_face(surface: Surface) -> bool {
    return abs(surface.position.w) > 0.5;
}

// The normal to light with. It is zero for a line or a point that has none.
fn shading_normal(surface: Surface, anticlockwise: bool) -> vec3f {
    let position = surface.position.xyz;
    let flat_normal = unit(cross(unit(dpdx(position)), unit(dpdy(position))));
    let given = dot(surface.normal, surface.normal) > 1e-8;
    let normal = select(vec3f(0.0), normalize(surface.normal), given);
    if !is_face(surface) {
        return normal;
    }
    let front = anticlockwise == (surface.position.w > 0.0);
    let to_eye = select(frame.back, -position, frame.perspective > 0.0);
    let outward = select(-flat_normal, flat_normal, (dot(flat_normal, to_eye) >= 0.0) == front);
    return select(outward, normal, given) * select(1.0, -1.0, look.two_sided == 1u && !front);
}

// Unlike `pow`, this is defined at 0, and gives 1 for the exponent 0.
fn power(base: f32, exponent: f32) -> f32 {
    return pow(max(base, 1e-20), exponent);
}

// The viewer is infinitely far away, as OpenGL's is by default.
fn reflected(surface: Surface, normal: vec3f, to_light: vec3f) -> vec3f {
    let facing = dot(normal, to_light);
    let highlight = power(dot(normal, unit(to_light + frame.back)), surface.specular.a);
    return select(vec3f(0.0), surface.diffuse.rgb * facing + surface.specular.rgb * highlight, facing > 0.0);
}

fn lit_color(surface: Surface, normal: vec3f) -> vec4f {
    if look.lit == 0u || (!is_face(surface) && dot(normal, normal) == 0.0) {
        return surface.diffuse;
    }
    var color = surface.glow.rgb + frame.headlight * reflected(surface, normal, frame.back);
    for (var i = 0u; i < look.light_count; i++) {
        let light = look.lights[i];
        var to_light = light.place.xyz;
        var strength = 1.0;
        if light.place.w > 0.0 {
            let offset = (light.place.xyz - frame.eye) - surface.position.xyz;
            let range = length(offset);
            to_light = unit(offset);
            strength = 1.0 / max(dot(look.attenuation, vec3f(range * range, range, 1.0)), 1e-20);
            let aim = -dot(to_light, light.axis);
            strength *= select(0.0, power(aim, light.spot_exponent), aim >= light.cone);
        }
        color += strength * light.color * reflected(surface, normal, to_light);
    }
    return vec4f(saturate(color), surface.diffuse.a);
}

// The tint has its own shading, so that a black or a glowing shape keeps its form.
fn with_selection(surface: Surface, normal: vec3f, color: vec4f) -> vec4f {
    if surface.glow.a < 0.5 {
        let pale = mix(frame.selection_color, vec3f(1.0), 0.45);
        return vec4f(mix(color.rgb, pale, surface.glow.a), color.a);
    }
    let facing = select(1.0, abs(dot(normal, frame.back)), is_face(surface));
    let tint = frame.selection_color * (0.45 + 0.55 * facing) + 0.2 * power(facing, 8.0) * f32(is_face(surface));
    return vec4f(mix(color.rgb, tint, select(0.9, 0.65, is_face(surface))), max(color.a, 0.35));
}

fn sphere_map(position: vec3f, normal: vec3f) -> vec2f {
    let ray = reflect(unit(position), normal);
    let seen = vec3f(dot(ray, frame.right), dot(ray, frame.up), dot(ray, frame.back) + 1.0);
    let source = vec4f(unit(seen).xy / 2.0 + 0.5, 0.0, 1.0);
    return vec2f(dot(look.texture_s, source), dot(look.texture_t, source));
}

fn with_texture(color: vec4f, sampled: vec4f) -> vec4f {
    if look.texture_model == 1u {
        return vec4f(mix(color.rgb, sampled.rgb, sampled.a), color.a);
    } else if look.texture_model == 2u {
        return vec4f(mix(color.rgb, look.blend_color, sampled.rgb), color.a * sampled.a);
    } else if look.texture_model == 3u {
        return sampled;
    }
    return color * sampled;
}

// The exponential fogs leave 1/256 of the colour at the end of their range.
fn with_fog(color: vec4f, position: vec3f) -> vec4f {
    let depth = abs(dot(position, frame.back)) / select(frame.fog_end, look.fog_visibility, look.fog_visibility > 0.0);
    var clear = 1.0;
    if look.fog_falloff == 1u {
        clear = 1.0 - depth;
    } else if look.fog_falloff == 2u {
        clear = exp(-5.545 * depth);
    } else if look.fog_falloff == 3u {
        clear = exp(-5.545 * depth * depth);
    }
    return vec4f(mix(look.fog_color, color.rgb, saturate(clear)), color.a);
}

fn is_cut_away(surface: Surface) -> bool {
    let place = surface.coordinates.z / surface.coordinates.w;
    var cut = place >= 0.0 && ((look.line_pattern >> (u32(max(place, 0.0)) & 15u)) & 1u) == 0u;
    for (var i = 0u; i < look.clip_count; i++) {
        let plane = look.clip_planes[i];
        cut = cut || dot(plane.xyz, surface.position.xyz) + dot(plane, vec4f(frame.eye, 1.0)) < 0.0;
    }
    return cut;
}

@fragment
fn depth_only(surface: Surface) -> @location(0) vec4f {
    return vec4f(0.0);
}

@fragment
fn masked(surface: Surface) -> @location(0) vec4f {
    if is_cut_away(surface) {
        discard;
    }
    return vec4f(1.0);
}

@fragment
fn without_effects(surface: Surface, @builtin(front_facing) anticlockwise: bool) -> @location(0) vec4f {
    let normal = shading_normal(surface, anticlockwise);
    return with_selection(surface, normal, lit_color(surface, normal));
}

@fragment
fn with_effects(surface: Surface, @builtin(front_facing) anticlockwise: bool) -> @location(0) vec4f {
    let normal = shading_normal(surface, anticlockwise);
    let uv = select(surface.coordinates.xy, sphere_map(surface.position.xyz, normal), look.texture_source == 2u);
    let sampled = textureSample(picture, picture_sampler, uv);
    if is_cut_away(surface) {
        discard;
    }
    let color = with_fog(with_texture(lit_color(surface, normal), sampled), surface.position.xyz);
    return with_selection(surface, normal, color);
}
