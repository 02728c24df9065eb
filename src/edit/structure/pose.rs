//! What must go with a node so that it looks the same in another place.

use glam::{Affine3A, Mat4, Vec3};

use super::effects::{Survey, bit, counts_children, sources};
use super::rewrite::Piece;
use super::{child_path, instance_count};
use crate::document::Document;
use crate::edit::nodes::GONE;
use crate::edit::{Declined, node_text, numbers, round, tidy};
use crate::scene::Path;
use crate::schema::{Category, Kind};
use crate::syntax::NodeId;
use crate::traverse::{Slot, local_matrix, slots_of};

/// The state at one place of the traversal.
struct Context {
    matrix: Affine3A,
    /// By slot, the node that set it, and all the slots that this node sets.
    setters: Vec<Option<(NodeId, u64)>>,
}

fn context(document: &mut Document, path: &Path, after: bool) -> Result<Context, Declined> {
    let mut found = path
        .0
        .is_empty()
        .then(|| Context { matrix: Affine3A::IDENTITY, setters: Slot::all().map(|_| None).collect() });
    document.traverse(|traversal, cache| {
        traversal.follow(cache, path, |_, state, leaving| {
            let setter = |slot| {
                let node = state.node(slot)?;
                let sets = slots_of(node.kind).iter().filter(|set| !node.is_ignored(set.1));
                Some((node.id, sets.fold(bit(slot), |sets, set| sets | bit(set.0))))
            };
            if leaving == after {
                found = Some(Context { matrix: state.matrix, setters: Slot::all().map(setter).collect() });
            }
        });
    });
    found.ok_or("A node that is not drawn has no pose to keep.".into())
}

/// The type of a group to put around the node at `path`, and the nodes to put before it in there, so
/// that it keeps its pose and its properties as child number `index` of `group`.
pub(super) fn luggage(
    document: &mut Document,
    path: &Path,
    group: &Path,
    index: usize,
) -> Result<(&'static str, Vec<Piece>), Declined> {
    let (scene, parent) = (document.scene(), path.parent().unwrap_or_default());
    let at = scene.locate(path).ok_or(GONE)?;
    let effects = Survey::default().of(&at.node);
    let shines = matches!(at.node.kind.spec().category, Category::Light | Category::Camera);
    if effects.leaks && !shines {
        return Err(Declined(format!(
            "This {} acts on the nodes after it, so moving it changes their look.",
            at.node.type_name()
        )));
    }
    let common =
        Path(parent.0.iter().zip(&group.0).take_while(|(a, b)| a == b).map(|pair| pair.0.clone()).collect());
    for end in [&parent, group] {
        let kind = scene.locate(end).ok_or(GONE)?.node.kind;
        if counts_children(kind) || kind == Kind::VRMLBillboard {
            return Err(Declined(format!(
                "A {} decides how its children are drawn, so the pose cannot be kept.",
                kind.vrml_name()
            )));
        } else if instance_count(document, end) != instance_count(document, &common) {
            return Err("One of the two groups is shared, so the move would change its other instances too. Make it unique first.".into());
        }
    }
    let old = context(document, path, false)?;
    let new = match index.checked_sub(1) {
        Some(before) => context(document, &child_path(group, before), true)?,
        None => {
            // A VRML97 Transform is a group with a matrix of its own.
            let own = local_matrix(document.moment().node(&scene.locate(group).ok_or(GONE)?.node), 0.0);
            let outside = context(document, group, false)?;
            Context { matrix: outside.matrix * own, ..outside }
        }
    };
    let mut pieces = if shines { Vec::new() } else { properties(document, path, &old, &new, effects.reads)? };
    if !old.matrix.abs_diff_eq(new.matrix, 1e-7) {
        let change = new.matrix.as_daffine3().inverse() * old.matrix.as_daffine3();
        if !change.is_finite() {
            return Err("That place is scaled flat, so no transform there can restore the pose.".into());
        }
        pieces.extend(transform_text(change.as_affine3a()).map(Piece::Text));
    }
    Ok((if shines { "TransformSeparator" } else { "Separator" }, pieces))
}

/// The property nodes that turn the slots `reads` from what they are in `new` to what they were in `old`.
fn properties(
    document: &mut Document,
    path: &Path,
    old: &Context,
    new: &Context,
    reads: u64,
) -> Result<Vec<Piece>, Declined> {
    // Lights and clipping planes belong to a place, and stay there.
    let carried = |slot: &Slot| reads & bit(*slot) != 0 && (*slot as u8) < Slot::Units as u8;
    let mut current = new.setters.clone();
    let mut order: Vec<(Slot, Option<NodeId>)> = Vec::new();
    let id = |setter: Option<(NodeId, u64)>| setter.map(|setter| setter.0);
    // A node may overwrite slots that a later one had set, which then differ in their turn.
    for round in 0.. {
        let differing = Slot::all()
            .filter(carried)
            .find(|&slot| id(current[slot as usize]) != id(old.setters[slot as usize]));
        let Some(slot) = differing else { break };
        let setter = old.setters[slot as usize];
        let defaults = || slots_of(slot.origin().0).iter().fold(bit(slot), |sets, set| sets | bit(set.0));
        let sets = setter.map_or_else(defaults, |setter| setter.1);
        Slot::all()
            .filter(|&other| sets & bit(other) != 0)
            .for_each(|other| current[other as usize] = setter);
        order.retain(|earlier| earlier.1.is_none() || earlier.1 != id(setter));
        order.push((slot, id(setter)));
        if round > 4 * current.len() {
            return Err("The properties that this node inherits cannot be carried along.".into());
        }
    }
    let (scene, moment) = (document.scene(), document.moment());
    let file = scene.locate(path).ok_or(GONE)?.site().0;
    let paths = sources(&scene, &moment, path, &order.iter().filter_map(|step| step.1).collect::<Vec<_>>());
    let piece = |(slot, id): (Slot, Option<NodeId>)| {
        let Some(id) = id else { return Ok(Piece::Text(format!("{} {{ }}", slot.origin().0.name()))) };
        let at = paths.get(&id).and_then(|path| scene.locate(path)).ok_or(GONE)?;
        Ok(match at.file == file {
            true if at.node.name.is_some() => Piece::Same(at.span()),
            true => Piece::copy(at.span()),
            false if at.node.name.is_none() && at.node.height == 1 => Piece::Text(node_text(document, &at)?),
            false => {
                return Err(
                    "This node inherits a named property from another file, which cannot go with it.".into(),
                );
            }
        })
    };
    order.into_iter().map(piece).collect()
}

/// A Transform where one will do, and else a MatrixTransform. `None` for no change.
fn transform_text(matrix: Affine3A) -> Option<String> {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    let rebuilt = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
    if !rebuilt.matrix3.abs_diff_eq(matrix.matrix3, 1e-5 * scale.abs().max_element()) {
        let rows = Mat4::from(matrix).to_cols_array_2d().map(|row| numbers(&tidy(row)));
        return Some(format!("MatrixTransform {{ matrix {} }}", rows.join("  ")));
    }
    let (axis, angle) = if rotation.w < 0.0 { -rotation } else { rotation }.to_axis_angle();
    let fields = [
        ("translation", translation.abs().max_element() > 1e-6, numbers(&tidy(translation.to_array()))),
        (
            "rotation",
            rotation.xyz().length() > 1e-6,
            format!("{}  {}", numbers(&tidy(axis.to_array())), numbers(&[round(angle, 6)])),
        ),
        (
            "scaleFactor",
            !scale.abs_diff_eq(Vec3::ONE, 1e-6),
            numbers(&scale.to_array().map(|part| tidy([part])[0])),
        ),
    ];
    let fields: String =
        fields.iter().filter(|field| field.1).map(|(name, _, value)| format!("{name} {value} ")).collect();
    (!fields.is_empty()).then(|| format!("Transform {{ {fields}}}"))
}
