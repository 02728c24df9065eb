//! The files that a glTF or OBJ model names: buffers, materials and textures.
//!
//! The page must fetch them before it hands a hosted model to the importers, which are not in its main module.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

/// glTF's older kind of material, whose texture is taken before the usual one.
pub(super) const OLDER_MATERIAL: &str = "KHR_materials_pbrSpecularGlossiness";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Gltf {
    buffers: Vec<Address>,
    images: Vec<Address>,
    textures: Vec<Value>,
    materials: Vec<Value>,
}

#[derive(Deserialize)]
struct Address {
    uri: Option<String>,
}

/// The name of the file that an address in a glTF file stands for.
pub(super) fn uri_name(uri: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy()
}

/// The buffers, and the images that give a material its colour. A damaged file has none, and gets its
/// message from the importer.
pub(super) fn of_gltf(bytes: &[u8]) -> Vec<String> {
    // In a `.glb` the JSON follows the file's header and its own.
    let start = if bytes.starts_with(b"glTF") { 20 } else { 0 };
    let json = super::format::without_mark(bytes.get(start..).unwrap_or_default());
    let gltf = Gltf::deserialize(&mut serde_json::Deserializer::from_slice(json)).unwrap_or_default();
    let index = |value: &Value| usize::try_from(value.as_u64()?).ok();
    let image = |material: &Value| {
        let older = index(&material["extensions"][OLDER_MATERIAL]["diffuseTexture"]["index"]);
        let texture = older.or(index(&material["pbrMetallicRoughness"]["baseColorTexture"]["index"]))?;
        gltf.images.get(index(&gltf.textures.get(texture)?["source"])?)
    };
    let addresses = gltf.buffers.iter().chain(gltf.materials.iter().filter_map(image));
    let uris = addresses.filter_map(|address| address.uri.as_deref()).filter(|uri| !uri.starts_with("data:"));
    uris.map(|uri| uri_name(uri).into()).collect()
}

/// What follows `keyword` in each statement of an OBJ or MTL file that starts with it.
fn statements(bytes: &[u8], keyword: &str) -> Vec<String> {
    let mut statements = super::obj_statements::Statements::new(bytes);
    let mut found = Vec::new();
    while let Some((word, rest)) = statements.read() {
        found.extend((word == keyword.as_bytes()).then(|| String::from_utf8_lossy(rest).into_owned()));
    }
    found
}

/// The material files of an OBJ file. A name with spaces may be one file or several.
pub(super) fn of_obj(bytes: &[u8]) -> Vec<String> {
    let names = statements(bytes, "mtllib");
    names.iter().flat_map(|name| name.split_whitespace().chain([&**name])).map(Into::into).collect()
}

/// The textures of a material file.
pub(super) fn of_mtl(bytes: &[u8]) -> Vec<String> {
    statements(bytes, "map_Kd").iter().map(|statement| texture_name(statement).into()).collect()
}

/// The file's name in a `map_` statement, which comes after any options and may hold spaces.
pub(super) fn texture_name(statement: &str) -> &str {
    let mut rest = statement;
    while let Some((word, after)) = rest.split_once([' ', '\t']).filter(|_| statement.starts_with('-')) {
        if !(word.starts_with('-') || word.parse::<f32>().is_ok() || matches!(word, "on" | "off")) {
            break;
        }
        rest = after.trim_start();
    }
    rest
}
