//! glTF 2.0: binary out, and binary or JSON in.

mod accessors;
mod buffer;
mod look;
mod mesh;
mod read;
mod write;

pub use read::read;
pub use write::write;

const LIGHTS: &str = "KHR_lights_punctual";
const UNLIT: &str = "KHR_materials_unlit";

/// Inventor's colours go to the screen as they stand, so they are sRGB, and glTF's are linear.
fn to_linear(value: f32) -> f32 {
    let value = value.clamp(0.0, 1.0);
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4).min(1.0) }
}

fn from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// The library's object for a piece of JSON. Most of its types have no defaults to start from.
fn typed<T: serde::de::DeserializeOwned>(value: serde_json::Value) -> Result<T, String> {
    serde_json::from_value(value).map_err(|cause| format!("the glTF file cannot be made: {cause}"))
}
