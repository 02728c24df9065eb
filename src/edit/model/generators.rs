//! Adds generated shapes to a scene, and finds them again to change their settings.

use glam::{Affine3A, Vec3};

use super::block::{Block, Header, need_inventor, nested};
use super::job::{Job, Order};
use super::recipe::Recipe;
use crate::document::Document;
use crate::edit::{self, Declined, Outcome, Place, numbers, round};
use crate::scene::{Located, Path, Step};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Child, Flags};

const TAG: &str = "@generator";

const COLORS: [&str; 5] =
    ["0.1 0.56 0.6", "0.95 0.62 0.18", "0.9 0.36 0.27", "0.35 0.58 0.85", "0.6 0.45 0.8"];

const CONTROL_POINTS: &str = "\
Coordinate3 {
  point [
    -1.2 0 1.2,    -0.4 0.5 1.2,   0.4 0.5 1.2,   1.2 0 1.2,
    -1.2 0.4 0.4,  -0.4 1.3 0.4,   0.4 1.3 0.4,   1.2 0.4 0.4,
    -1.2 0 -0.4,   -0.4 -0.5 -0.4, 0.4 -0.5 -0.4, 1.2 0 -0.4,
    -1.2 0.6 -1.2, -0.4 0.9 -1.2,  0.4 0.9 -1.2,  1.2 0.6 -1.2
  ]
}
";

fn block_text(recipe: &Recipe, body: &str) -> Result<String, Declined> {
    let settings = recipe.generator().map_err(Declined)?.settings.iter();
    let values = settings.map(|setting| (setting.key.into(), recipe.get(setting.key).into())).collect();
    Ok(Header { name: recipe.name.clone(), values }.over(TAG, body))
}

/// Adds a shape beside what the scene has, and tells the path that its group will have.
pub fn add(document: &mut Document, recipe: Recipe) -> (Order, Path) {
    let scene = document.scene();
    // A scene's outer group has its lights, but is no place for a shape if it moves it or is generated itself.
    let generated = Block::all(document, TAG).iter().any(|(path, _)| path.0.len() == 1);
    let moves = |child: &Child| child.node.target().kind.spec().category == Category::Transformation;
    let (parent, group) = match &scene.root.children[..] {
        [only]
            if only.node.kind == Kind::Separator && !generated && !only.node.children.iter().any(moves) =>
        {
            (Path::default().join(Step::new(&scene.root, None, 0)), &only.node)
        }
        _ => (Path::default(), &scene.root),
    };
    let path = parent.join(Step::new(group, None, group.children.len()));
    let mut names = Vec::new();
    scene.root.each_with(Flags::HAS_DEF, 0, &mut |node, _| names.extend(node.name.clone()));
    let stem: String =
        recipe.name.chars().take(1).flat_map(char::to_uppercase).chain(recipe.name.chars().skip(1)).collect();
    // A shape's own name must not be taken for one of a Sierpinski solid's steps.
    let mut free = [stem.clone()].into_iter().chain((2..).map(|count| format!("{stem}_{count}")));
    let name = free.find(|name| names.iter().all(|taken| **taken != **name)).unwrap_or_default();

    let bounds = document.draw_list().root.bounds;
    let x = if bounds.is_empty() { 0.0 } else { round(bounds.max.x + 1.7, 1) };
    let y = if matches!(&*recipe.name, "terrain" | "bezier") { 0.0 } else { 1.0 };
    let color = if recipe.name == "terrain" { "1 1 1" } else { COLORS[group.children.len() % COLORS.len()] };
    let lead = format!(
        "Transform {{ translation {} }}\nMaterial {{ diffuseColor {color} }}\n{}",
        numbers(&[x, y, 0.0]),
        if recipe.name == "bezier" { CONTROL_POINTS } else { "" }
    );
    let (job, file) = (Job::Generate(recipe.clone()), scene.main.clone());
    let finish = move |document: &mut Document, body: &str| {
        need_inventor(document, &file)?;
        let text = nested(&format!("DEF {name} Separator"), &(lead + &block_text(&recipe, body)?));
        edit::insert_node(document, &parent, Place::Last, &text)
    };
    (Order::new(document, job, Box::new(finish)), path)
}

/// A generated shape in the text.
#[derive(Clone, Debug)]
pub struct Generated {
    pub block: Block,
    pub recipe: Recipe,
}

/// The sixteen control points of a Bézier patch.
#[derive(Clone, Debug)]
pub struct ControlPoints {
    at: Located,
    matrix: Affine3A,
    /// In world space, row by row.
    pub points: Vec<Vec3>,
}

impl Generated {
    /// The path to each one's group, and the shape or what is wrong with its comment.
    pub fn all(document: &mut Document) -> Vec<(Path, Result<Self, String>)> {
        let read = |block: Block| {
            let recipe =
                Recipe { name: block.header.name.clone(), values: block.settings().cloned().collect() };
            recipe.generator().map(|_| Self { block, recipe })
        };
        Block::all(document, TAG).into_iter().map(|(path, block)| (path, block.and_then(read))).collect()
    }

    /// The innermost one that a path leads to or through. Its block has that path, through any `USE`.
    pub fn around(document: &mut Document, path: &Path) -> Option<Result<Self, String>> {
        let (scene, all) = (document.scene(), Self::all(document));
        let ids: Vec<_> = all.iter().map(|(path, _)| scene.locate(path).map(|at| at.node.id)).collect();
        scene.trail(path).iter().enumerate().rev().find_map(|(depth, at)| {
            let mut found = all[ids.iter().position(|&id| id == Some(at.node.id))?].1.clone();
            found.iter_mut().for_each(|found| found.block.path = Path(path.0[..=depth].into()));
            Some(found)
        })
    }

    /// Writes the shape anew. Changes by hand are lost only with `discard`.
    pub fn regenerate(
        &self,
        document: &mut Document,
        recipe: Recipe,
        discard: bool,
    ) -> Result<Order, Declined> {
        self.block.guard(document, discard)?;
        let (block, job) = (self.block.clone(), Job::Generate(recipe.clone()));
        let finish =
            move |document: &mut Document, body: &str| block.replace(document, &block_text(&recipe, body)?);
        Ok(Order::new(document, job, Box::new(finish)))
    }

    pub fn control_points(&self, document: &mut Document) -> Option<ControlPoints> {
        let group = Some(&self.block.at.node).filter(|_| self.recipe.name == "bezier")?;
        let last = |kind| {
            let index = group.children.iter().rposition(|child| child.node.target().kind == kind)?;
            Some(self.block.path.join(Step::new(group, None, index)))
        };
        let at = document.scene().locate(&last(Kind::Coordinate3)?)?;
        let matrix = document.instance(&last(Kind::IndexedNurbsSurface)?)?.matrix;
        let points = at.node.list::<Vec3>(Field::point).get(..16)?.iter();
        let points = points.map(|&point| matrix.transform_point3(point)).collect();
        Some(ControlPoints { at, matrix, points })
    }
}

impl ControlPoints {
    /// Moves one point to a place in the world, or as near to it as a flattened patch can come.
    pub fn move_to(&self, document: &Document, index: usize, world: Vec3) -> Outcome {
        let points = self.at.node.list::<Vec3>(Field::point);
        let (old, from) = points.get(index).zip(self.points.get(index)).ok_or("There is no such point.")?;
        // Least squares, damped just enough to exist where the matrix has no inverse.
        let axes = glam::Mat3::from(self.matrix.matrix3).as_dmat3();
        let square = axes.transpose() * axes;
        let damping = glam::DMat3::IDENTITY * (square.x_axis.x + square.y_axis.y + square.z_axis.z) * 1e-9;
        let shift = (square + damping).inverse() * (axes.transpose() * (world - from).as_dvec3());
        let size = crate::geometry::Aabb::of(points.iter().copied()).size().max_element().max(1e-6);
        let moved =
            (old + shift.as_vec3()).to_array().map(|part| round(part, edit::decimals_for(size * 1e-3)));
        edit::set_floats_from(document, &self.at, Field::point, index * 3, &moved)
    }
}
