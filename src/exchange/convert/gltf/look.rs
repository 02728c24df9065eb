//! Phong's materials and Inventor's lights as glTF's, and back.
//!
//! What glTF has no place for rides in `extras`, so that an exported scene comes back as it looked.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::Vec3;
use gltf::json::material::AlphaMode;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Extras, Material};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{UNLIT, from_linear, to_linear};
use crate::exchange::convert::model::{Surface, THIN, byte, unit};
use crate::exchange::side_files::OLDER_MATERIAL;
use crate::traverse::{Light, LightSource, Sides};

/// The colours run from 0 to 255.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Phong {
    ambient: [u8; 3],
    specular: [u8; 3],
    shininess: u8,
    dark_back: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stroke: Option<u16>,
    /// One bit for each light that reaches it, in a scene where some do not.
    #[serde(skip_serializing_if = "Option::is_none")]
    lights: Option<u32>,
}

/// The `extras` of an object, or null.
pub fn extras(extras: &Extras) -> Value {
    extras.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

/// Numbers from a JSON list, if it has just so many.
pub fn numbers<const N: usize>(value: &Value) -> Option<[f32; N]> {
    let numbers: Option<Vec<f32>> = value.as_array()?.iter().map(number).collect();
    numbers?.try_into().ok()
}

pub fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32).filter(|number| number.is_finite())
}

pub fn material(surface: &Surface, texture: Option<usize>, translucent: bool, scoped: bool) -> Value {
    let &Surface { diffuse: [r, g, b, opacity], ambient, specular, shininess, lit, sides, .. } = surface;
    let (dark_back, lights) = (sides == Sides::LitFromFront, scoped.then_some(surface.lights));
    let stroke = Some(surface.stroke).filter(|&stroke| stroke > THIN);
    let linear = |channel| to_linear(unit(channel));
    // The usual match of a specular exponent to a roughness. With no highlight, a surface is matt.
    let roughness = if specular == [0; 3] { 1.0 } else { (2.0 / (unit(shininess) * 128.0 + 2.0)).powf(0.25) };
    let texture = texture.map(|index| json!({ "index": index }));
    let glows = lit && surface.emissive != [0; 3];
    json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": [linear(r), linear(g), linear(b), unit(opacity)],
            "baseColorTexture": texture,
            "metallicFactor": 0,
            "roughnessFactor": roughness,
        },
        "emissiveFactor": if glows { surface.emissive.map(linear) } else { [0.0; 3] },
        "emissiveTexture": texture.as_ref().filter(|_| glows),
        "alphaMode": if translucent || opacity < u8::MAX { "BLEND" } else { "OPAQUE" },
        "doubleSided": sides != Sides::FrontOnly,
        "extensions": (!lit).then(|| json!({ UNLIT: {} })),
        "extras": { "phong": Phong { ambient, specular, shininess, dark_back, stroke, lights } },
    })
}

/// An extension of a material, or null.
pub fn extension<'a>(material: &'a Material, name: &str) -> &'a Value {
    material.extensions.as_ref().and_then(|all| all.others.get(name)).unwrap_or(&Value::Null)
}

/// The linear base colour, with the opacity that is in force.
pub fn base_color(material: &Material) -> [f32; 4] {
    let older = numbers(&extension(material, OLDER_MATERIAL)["diffuseFactor"]);
    let [r, g, b, opacity] = older.unwrap_or(material.pbr_metallic_roughness.base_color_factor.0);
    [r, g, b, if material.alpha_mode == Valid(AlphaMode::Opaque) { 1.0 } else { opacity }]
}

pub fn color([r, g, b, opacity]: [f32; 4]) -> [u8; 4] {
    [from_linear(r), from_linear(g), from_linear(b), opacity].map(byte)
}

/// All but the texture.
pub fn surface(material: &Material) -> Surface {
    let (pbr, diffuse) = (&material.pbr_metallic_roughness, color(base_color(material)));
    let phong = Phong::deserialize(&extras(&material.extras)["phong"]).unwrap_or_else(|_| {
        let (metal, roughness) =
            (pbr.metallic_factor.0.clamp(0.0, 1.0), pbr.roughness_factor.0.clamp(0.05, 1.0));
        let ambient = [diffuse[0], diffuse[1], diffuse[2]];
        let specular = ambient.map(|own| byte((0.5 + (unit(own) - 0.5) * metal) * (1.0 - roughness)));
        let shininess = byte((2.0 / roughness.powi(4) - 2.0).max(4.0) / 128.0);
        Phong { ambient, specular, shininess, dark_back: false, stroke: None, lights: None }
    });
    // A glow that a texture of its own confines must not spread over the whole surface.
    let index = |info: &Option<gltf::json::texture::Info>| info.as_ref().map(|info| info.index.value());
    let glows = material.emissive_texture.is_none()
        || index(&material.emissive_texture) == index(&pbr.base_color_texture);
    Surface {
        name: material.name.as_deref().filter(|name| !name.is_empty()).map(Into::into),
        diffuse,
        ambient: phong.ambient,
        specular: phong.specular,
        emissive: if glows {
            material.emissive_factor.0.map(|value| byte(from_linear(value)))
        } else {
            [0; 3]
        },
        shininess: phong.shininess,
        lit: extension(material, UNLIT).is_null(),
        lights: phong.lights.unwrap_or(u32::MAX),
        stroke: phong.stroke.unwrap_or(THIN),
        sides: match (material.double_sided, phong.dark_back) {
            (false, _) => Sides::FrontOnly,
            (true, true) => Sides::LitFromFront,
            (true, false) => Sides::LitFromBoth,
        },
        ..Surface::default()
    }
}

/// glTF's lamps fade with distance and Inventor's do not, so they match at `distance`.
pub fn light(light: &Light, distance: f32) -> Value {
    let (color, candela) = (light.color.to_array().map(to_linear), PI * distance.clamp(1.0, 1e12).powi(2));
    match light.source {
        LightSource::Directional { .. } => json!({ "type": "directional", "color": color, "intensity": PI }),
        LightSource::Point { .. } => json!({ "type": "point", "color": color, "intensity": candela }),
        LightSource::Spot { cut_off, exponent, .. } => {
            let outer = cut_off.clamp(1e-3, FRAC_PI_2 - 1e-6);
            // The beam counts as whole for as long as it has nine tenths of its strength.
            let inner = 0.9f32.powf(1.0 / exponent).acos().min(outer * 0.99);
            let spot = json!({ "innerConeAngle": inner, "outerConeAngle": outer });
            json!({ "type": "spot", "color": color, "intensity": candela, "spot": spot, "extras": { "exponent": exponent } })
        }
    }
}

/// The light as it stands at the origin. It is no brighter than Inventor's brightest.
pub fn read_light(light: &Value) -> Option<Light> {
    let (position, direction) = (Vec3::ZERO, Vec3::NEG_Z);
    let source = match light["type"].as_str()? {
        "directional" => LightSource::Directional { direction },
        "point" => LightSource::Point { position },
        "spot" => {
            let cut_off = number(&light["spot"]["outerConeAngle"]).unwrap_or(FRAC_PI_4);
            let exponent = number(&light["extras"]["exponent"]).unwrap_or(0.0);
            LightSource::Spot { position, direction, cut_off, exponent }
        }
        _ => return None,
    };
    let strength = (number(&light["intensity"]).unwrap_or(1.0) / PI).clamp(0.0, 1.0);
    let color = numbers(&light["color"]).unwrap_or([1.0; 3]).map(|channel| from_linear(channel * strength));
    Some(Light { color: color.into(), source })
}
