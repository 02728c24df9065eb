//! From a recipe or a mesh to Inventor text.

use glam::{DVec2, DVec3, dvec3};

use super::block::nested;
use super::recipe::{MAX_TRIANGLES, POLYHEDRA, Recipe};
use crate::edit::{decimals_for, number, numbers, round};
use crate::geometry::generate::{self, Polyhedron, Subdivision, Surface};
#[cfg(feature = "solids")]
use crate::geometry::{Rgba, solids::Painted};
use crate::scene::Formula;

const WIDTH: usize = 56;
const SMOOTH: f32 = 1.2;

/// Bands of sea, sand, grass, forest, rock and snow, which the height chooses among.
const LAND: &str = "\
Texture2 {
  image 1 16 3
    0x3f7fb8 0xd9c78f 0x8fb35c 0x7aa653 0x66994d 0x558a47
    0x4a7d44 0x5c7a4c 0x7a7a5c 0x8a8070 0x8f867c 0x9c958e
    0xb8b4b0 0xe8e8ec 0xffffff 0xffffff
  wrapT CLAMP
}";

fn polyhedron(recipe: &Recipe, key: &str) -> Surface {
    Polyhedron::ALL[POLYHEDRA.iter().position(|&name| name == recipe.get(key)).unwrap_or(0)].surface()
}

fn subdivision(recipe: &Recipe) -> Subdivision {
    if recipe.get("split") == "edges" { Subdivision::Edge } else { Subdivision::Centre }
}

/// How many triangles a recipe makes at most, without making them.
pub fn most_triangles(recipe: &Recipe) -> Result<f64, String> {
    recipe.check()?;
    let (number, steps) = (|key| recipe.number(key), recipe.number("steps").min(1000.0) as i32);
    Ok(match &*recipe.name {
        "polyhedron" => polyhedron(recipe, "shape").triangles().count() as f64,
        "globe" => 2.0 * number("slices") * (number("stacks") - 1.0),
        "geosphere" => subdivision(recipe).triangles(&polyhedron(recipe, "start"), steps),
        // The most is made by two sheets that cross the whole box at a slant.
        "quadric" => 30.0 * number("cells").powi(2),
        "torus" => 2.0 * number("around") * number("across"),
        "surface" => 2.0 * number("columns") * number("rows"),
        "heightfield" => 2.0 * number("cells").powi(2),
        "snowflake" => generate::snowflake_triangles(steps, number("thickness") > 0.0),
        "sierpinski" => {
            let shape = polyhedron(recipe, "shape");
            shape.triangles().count() as f64 * (copies(&shape).1.len() as f64).powi(steps)
        }
        "terrain" => 2.0 * 4f64.powi(steps),
        // A patch is divided when it is drawn, within the limits for NURBS.
        _ => 0.0,
    })
}

pub(super) fn generate(recipe: &Recipe) -> Result<String, String> {
    let most = most_triangles(recipe)?;
    if most > MAX_TRIANGLES {
        let count = if most < 1e12 { format!("up to {most}") } else { "over a trillion".into() };
        return Err(format!("That would make {count} triangles, and the limit is {MAX_TRIANGLES}."));
    }
    let crease = if recipe.get("shading") == "smooth" { SMOOTH } else { 0.0 };
    Ok(match &*recipe.name {
        "bezier" => patch(recipe.number("detail")),
        "sierpinski" => sierpinski(recipe),
        "terrain" => {
            let up = number(round(1.0 / recipe.number("height") as f32, 6));
            let colors = format!("{LAND}\nTextureCoordinatePlane {{ directionT 0 {up} 0 }}");
            format!("{colors}\n{}", face_set(&surface(recipe)?, crease, ""))
        }
        _ => face_set(&surface(recipe)?, crease, ""),
    })
}

fn surface(recipe: &Recipe) -> Result<Surface, String> {
    let (number, count) = (|key| recipe.number(key), |key| recipe.number(key) as usize);
    let (radius, reach, steps) = (number("radius"), number("reach"), count("steps") as u32);
    let formula = |key: &str, variables: &[&str]| {
        Formula::new(recipe.get(key), variables).map_err(|fault| format!("In {key}, {fault}"))
    };
    let sheet = |steps, [from, to]: [DVec2; 2], names: [&str; 2], point: &mut dyn FnMut(DVec2) -> DVec3| {
        let at = |place: DVec2| from + (to - from) * place;
        generate::sheet(steps, &mut |place| point(at(place))).map_err(|place| {
            let ([a, b], [x, y]) = (names, at(place).as_vec2().to_array());
            format!("The formula has no finite value where {a} is {x} and {b} is {y}.")
        })
    };
    let surface = match &*recipe.name {
        "polyhedron" => polyhedron(recipe, "shape").scaled(radius),
        "globe" => generate::globe(count("slices"), count("stacks")).scaled(radius),
        "geosphere" => {
            let step = |old: Surface, _| {
                generate::subdivide(&old, subdivision(recipe), recipe.get("project") == "on")
            };
            (0..steps).fold(polyhedron(recipe, "start"), step).scaled(radius)
        }
        "quadric" => {
            let terms = ["A", "B", "C", "D", "E", "F", "G", "H", "I", "J"].map(number);
            generate::quadric(terms, reach, count("cells") as u32)
        }
        "torus" if number("tube") >= radius => return Err("The tube must be thinner than the radius.".into()),
        "torus" => generate::torus(radius, number("tube"), count("around"), count("across")),
        "surface" => {
            let end = |key| Ok::<_, String>(formula(key, &[])?.value(&[]));
            let ends = [DVec2::new(end("u0")?, end("v0")?), DVec2::new(end("u1")?, end("v1")?)];
            let names = ["u", "v"];
            let mut parts = [formula("x", &names)?, formula("y", &names)?, formula("z", &names)?];
            let mut point = |at: DVec2| parts.each_mut().map(|part| part.value(&at.to_array())).into();
            sheet([count("columns"), count("rows")], ends, names, &mut point)?
        }
        "heightfield" => {
            let (mut height, ends) =
                (formula("y", &["x", "z"])?, [[-reach, reach].into(), [reach, -reach].into()]);
            sheet([count("cells"); 2], ends, ["x", "z"], &mut |at| {
                dvec3(at.x, height.value(&at.to_array()), at.y)
            })?
        }
        "snowflake" => generate::snowflake(steps, radius, number("thickness")),
        _ => {
            let mut land =
                generate::terrain(number("seed") as u64, steps, number("roughness"), number("sea"));
            land.points.iter_mut().for_each(|point| *point *= dvec3(reach, number("height"), reach));
            land
        }
    };
    if surface.faces().next().is_none() {
        return Err(match &*recipe.name {
            "quadric" => "No surface was found in the box. It may be empty, or thinner than a cell.".into(),
            _ => "These settings leave the surface no area.".into(),
        });
    }
    Ok(surface)
}

/// A field with a list, in lines of limited length.
fn list(field: &str, items: &mut dyn Iterator<Item = String>) -> String {
    let (mut text, mut column) = (format!("{field} [\n "), 0);
    for item in items {
        if column > 0 && column + item.len() > WIDTH {
            (text, column) = (text + "\n ", 0);
        }
        text.extend([" ", &item, ","]);
        column += item.len() + 2;
    }
    text.pop();
    text + "\n]"
}

fn vector(point: DVec3, decimals: i32) -> String {
    numbers(&point.as_vec3().to_array().map(|part| round(part, decimals)))
}

/// `more` are further fields of the IndexedFaceSet.
fn face_set(surface: &Surface, crease: f32, more: &str) -> String {
    // Four decimals at a size of 1 keep the text short, but would show in fine or exact shapes.
    let coarse = (100..5000).contains(&surface.points.len()) && crease != CUT;
    let decimals = decimals_for((surface.reach() * if coarse { 1e-4 } else { 1e-5 }) as f32);
    // With an order and no SOLID, the back of an open surface is lit too.
    let solid = if surface.open_edges() == 0 { "\nshapeType SOLID" } else { "" };
    let crease = if crease > 0.0 { format!("\ncreaseAngle {crease}") } else { String::new() };
    let vectors = |node, field, vectors: &[DVec3], decimals| {
        nested(node, &list(field, &mut vectors.iter().map(|&each| vector(each, decimals))))
    };
    let face = |face: &[u32]| face.iter().map(|corner| format!("{corner},")).collect::<String>() + "-1";
    let normals = match surface.normals.is_empty() {
        // A Normal node before the group would otherwise light this surface.
        true => "Normal { }".into(),
        false => {
            vectors("Normal", "vector", &surface.normals, 3) + "\nNormalBinding { value PER_VERTEX_INDEXED }"
        }
    };
    [
        nested("ShapeHints", &format!("vertexOrdering COUNTERCLOCKWISE{solid}{crease}")),
        vectors("Coordinate3", "point", &surface.points, decimals),
        normals,
        nested("IndexedFaceSet", &(list("coordIndex", &mut surface.faces().map(face)) + more)),
    ]
    .join("\n")
}

/// The crease angle of solids, which keeps cuts sharp and the sides of a cylinder round.
const CUT: f32 = 0.5;

/// `inherited` is the colour in force, which needs no node.
#[cfg(feature = "solids")]
pub(super) fn painted(Painted { surface, colors }: &Painted, inherited: Rgba) -> String {
    let mut palette = colors.clone();
    palette.sort_unstable();
    palette.dedup();
    let spell = |&[r, g, b, _]: &Rgba| vector(DVec3::from([r, g, b].map(f64::from)) / 255.0, 3);
    match &palette[..] {
        [] => String::new(),
        [only] if *only == inherited => face_set(surface, CUT, ""),
        [only] => format!("BaseColor {{ rgb {} }}\n{}", spell(only), face_set(surface, CUT, "")),
        _ => {
            let mut indices =
                colors.iter().map(|color| palette.binary_search(color).unwrap_or(0).to_string());
            let faces = face_set(surface, CUT, &format!("\n{}", list("materialIndex", &mut indices)));
            let palette = nested("BaseColor", &list("rgb", &mut palette.iter().map(spell)));
            format!("{palette}\nMaterialBinding {{ value PER_FACE_INDEXED }}\n{faces}")
        }
    }
}

/// Its control points stand before the block, since they are the user's to change.
fn patch(detail: f64) -> String {
    let knots = "[ 0, 0, 0, 0, 1, 1, 1, 1 ]";
    let indices = list("coordIndex", &mut (0..16).map(|index| index.to_string()));
    let fields = format!(
        "numUControlPoints 4  numVControlPoints 4\nuKnotVector {knots}\nvKnotVector {knots}\n{indices}"
    );
    let (hints, detail) = ("ShapeHints { vertexOrdering COUNTERCLOCKWISE }", number(detail as f32));
    format!("{hints}\nComplexity {{ value {detail} }}\n{}", nested("IndexedNurbsSurface", &fields))
}

/// The scale of the copies that make up a Sierpinski solid, and their places in their own scale.
fn copies(shape: &Surface) -> (f32, Vec<DVec3>) {
    if shape.points.len() != 8 {
        return (0.5, shape.points.clone());
    }
    // The Menger sponge keeps the cells at the corners and along the edges of three by three by three.
    let cells = (0..27).map(|cell| DVec3::from([cell % 3, cell / 3 % 3, cell / 9].map(f64::from)) - 1.0);
    let kept = cells.filter(|cell| cell.abs().element_sum() >= 2.0);
    (1.0 / 3.0, kept.map(|cell| cell * 2.0 * shape.reach()).collect())
}

fn sierpinski(recipe: &Recipe) -> String {
    let shape = polyhedron(recipe, "shape").scaled(recipe.number("radius"));
    let (scale, places) = copies(&shape);
    let (scale, decimals) = (numbers(&[scale; 3]), decimals_for((shape.reach() * 1e-5) as f32));
    let mut text = nested("DEF Sierpinski0 Separator", &face_set(&shape, 0.0, ""));
    for step in 1..=recipe.number("steps") as u32 {
        let mut lines = vec![format!("Scale {{ scaleFactor {scale} }}")];
        for (place, last) in places.iter().zip([DVec3::ZERO].iter().chain(&places)) {
            lines.push(format!("Translation {{ translation {} }}", vector(place - last, decimals)));
            lines.push(if lines.len() == 2 {
                std::mem::take(&mut text)
            } else {
                format!("USE Sierpinski{}", step - 1)
            });
        }
        text = nested(&format!("DEF Sierpinski{step} Separator"), &lines.join("\n"));
    }
    text
}
