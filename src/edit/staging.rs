//! The file's cameras, and writing cameras and lights from the view.

use glam::{Affine3A, Vec3};

use super::gizmo::spelt_rotation;
use super::scope::{child, find_all, outermost, require_sound};
use super::sight::spanning_axes;
use super::structure::{Revised, Revision};
use super::{Outcome, Place, Source, decimals_for, insert_node, numbers, remove_field, round, set_floats};
use crate::document::Document;
use crate::scene::Path;
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Flags, head_len};
use crate::traverse::{Camera, Lens, focused};

/// A longer menu could not be read.
const MAX_LISTED: usize = 100;

#[derive(Clone, Debug)]
pub struct Viewpoint {
    pub path: Path,
    /// Its description or name, or else its type and line.
    pub title: String,
    /// In world space.
    pub camera: Camera,
}

fn matrix_at(document: &mut Document, path: &Path) -> Affine3A {
    document.traverse(|traversal, cache| traversal.nearest_matrix(cache, path)).unwrap_or_default()
}

/// Every camera in the scene, those below a closed Switch too.
pub fn viewpoints(document: &mut Document) -> Vec<Viewpoint> {
    let (scene, moment) = (document.scene(), document.moment());
    let viewpoint = |path: Path| {
        let at = scene.locate(&path)?;
        let camera = Camera::of_node(moment.node(&at.node), &matrix_at(document, &path))?;
        let camera = focused(camera, &document.picture().root.bounds);
        let line = Source::of(document, &at.file).ok()?.line(at.start);
        let description = Some(at.node.text(Field::description)).filter(|words| !words.is_empty());
        let title = description
            .or(at.node.name.as_deref())
            .map_or_else(|| format!("{}, line {line}", at.node.type_name()), Into::into);
        Some(Viewpoint { path, title, camera })
    };
    find_all(&scene, Category::Camera, MAX_LISTED).into_iter().filter_map(viewpoint).collect()
}

/// Writes a view into the selected camera, or else the one that the scene opens with, or a new one.
pub fn write_camera(document: &mut Document, view: &Camera) -> Outcome {
    require_sound(document)?;
    let scene = document.scene();
    let mut cameras = find_all(&scene, Category::Camera, MAX_LISTED).into_iter();
    let selected = cameras.clone().find(|path| document.selected() == Some(path));
    let path = selected.or_else(|| cameras.find(|path| document.instance(path).is_some()));
    let matrix = path.as_ref().map_or(Affine3A::IDENTITY, |path| matrix_at(document, path));
    if spanning_axes(&matrix.matrix3.into()).len() < 3 {
        return Err("The transforms before the camera flatten it, so it cannot take this view.".into());
    }

    let back = matrix.inverse();
    let [up, behind] = [Vec3::Y, Vec3::Z].map(|axis| back.transform_vector3(view.orientation * axis));
    let right = up.cross(behind).normalize();
    let axes = glam::Mat3::from_cols(right, behind.normalize().cross(right), behind.normalize());
    let decimals =
        decimals_for(view.height_at(view.focal_distance).min(view.focal_distance) * behind.length() / 2000.0);
    let length = |value: f32| round(value, decimals);
    // Other viewers clip by these planes, so they must hold the whole scene.
    let bounds = document.picture().root.bounds;
    let depths = bounds.corners().map(|corner| (Vec3::from(corner) - view.position).dot(view.forward()));
    let depths = if bounds.is_empty() { [view.focal_distance; 8] } else { depths };
    let far = depths.into_iter().fold(view.focal_distance, f32::max) * 2.0;
    let nearest = depths.into_iter().fold(view.focal_distance, f32::min);
    let coarse = |value: f32| round(value * behind.length(), decimals_for(value * behind.length() / 10.0));
    let at = path.and_then(|path| scene.locate(&path));
    let is_vrml = at.as_ref().map_or(&scene.root, |at| &at.node).flags.contains(Flags::VRML97);
    let (kind, near, lens, unwanted) = match view.lens {
        Lens::Perspective { angle } if is_vrml => {
            (Kind::VRMLViewpoint, 0.0, (Field::fieldOfView, round(angle, 6)), Field::height)
        }
        _ if is_vrml => return Err("VRML97 has no orthographic camera.".into()),
        Lens::Perspective { angle } => (
            Kind::PerspectiveCamera,
            (nearest / 2.0).max(far / 1e3),
            (Field::heightAngle, round(angle, 6)),
            Field::height,
        ),
        Lens::Orthographic { height } => (
            Kind::OrthographicCamera,
            nearest - nearest.abs() / 2.0,
            (Field::height, length(height * up.length())),
            Field::heightAngle,
        ),
    };
    let values: [(Field, &[f32]); 6] = [
        (Field::position, &back.transform_point3(view.position).to_array().map(length)),
        (Field::orientation, &spelt_rotation(glam::Quat::from_mat3(&axes)).map(|part| round(part, 4))),
        (Field::nearDistance, &[coarse(near)]),
        (Field::farDistance, &[coarse(far)]),
        (Field::focalDistance, &[length(view.focal_distance * behind.length())]),
        (lens.0, &[lens.1]),
    ];
    let line = |(field, values): &(Field, &[f32])| {
        format!("{} {}", kind.field(*field).map_or("", |spec| spec.name), numbers(values))
    };

    let Some(at) = at else {
        let lines: Vec<_> =
            values.iter().filter(|(field, _)| kind.field(*field).is_some()).map(line).collect();
        let text = format!("{} {{\n  {}\n}}", kind.vrml_name(), lines.join("\n  "));
        return insert_node(document, &outermost(&scene).0, Place::First, &text);
    };
    let mut edits = Vec::new();
    for (field, values) in values.iter().filter(|(field, _)| at.node.field_type(*field).is_some()) {
        edits.extend(set_floats(document, &at, *field, values)?);
    }
    if at.node.kind != kind {
        if at.node.kind == Kind::FrustumCamera {
            return Err("A FrustumCamera cannot take this view. Select another camera.".into());
        }
        let source = Source::around(document, &at)?;
        let end = at.start + head_len(source.slice(at.span()));
        let start = source.slice(0..end).trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len();
        edits.push(source.edit(start..end, kind.name()));
        // The old lens's field gives way to the new one's.
        match at.node.entry(unwanted) {
            Some(entry) if at.node.entries.iter().filter(|other| other.field == unwanted).count() == 1 => {
                edits.push(
                    source.edit(
                        at.start + entry.start as usize..at.start + entry.end as usize,
                        line(&values[5]),
                    ),
                );
            }
            _ => {
                edits.extend(remove_field(document, &at, unwanted)?);
                let open = source.body(&at)?.start;
                edits.push(source.edit(open..open, format!(" {} ", line(&values[5]))));
            }
        }
    }
    Ok(edits)
}

/// Adds a light for the whole scene, in sight and shining at the view's target.
pub fn add_light(document: &mut Document, kind: Kind, view: &Camera) -> Revised {
    require_sound(document)?;
    let scene = document.scene();
    let (group, at) = outermost(&scene);
    let is_setting = |child: &&crate::syntax::Child| {
        matches!(child.node.target().kind.spec().category, Category::Camera | Category::Light)
    };
    let index = at.node.children.iter().take_while(is_setting).count();

    let height = view.height_at(view.focal_distance);
    // Each light starts a little further round the view, so that no icon hides another.
    let around = 0.8 * find_all(&scene, Category::Light, MAX_LISTED).len() as f32;
    let offset = view.orientation * Vec3::new(-0.2, 0.24, 0.3).rotate_z(-around) * height;
    let location = (view.target() + offset).to_array().map(|part| round(part, decimals_for(height / 50.0)));
    let direction = (-offset).normalize_or(Vec3::NEG_Z).to_array().map(|part| round(part, 2));
    let (location, direction) = (numbers(&location), numbers(&direction));
    let fields = match kind {
        Kind::PointLight => format!("location {location}"),
        Kind::SpotLight => format!("location {location}  direction {direction}  cutOffAngle 0.5"),
        _ => format!("direction {direction}"),
    };
    let text = format!("{} {{ {fields}  intensity 0.6 }}", kind.name());
    let edits = match index.checked_sub(1) {
        Some(last) => insert_node(document, &child(&group, last), Place::After, &text),
        None => insert_node(document, &group, Place::First, &text),
    }?;
    Ok(Revision { edits, selection: Some(child(&group, index)) })
}
