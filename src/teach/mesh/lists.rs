//! The mesh view's tables.

use super::anatomy::newell_terms;
use super::{List, Placed};
use crate::geometry::Topology;
use crate::teach::sheet::{Action, Block, Ink, Row, Sheet, count, short};

/// The most numbers in one cell, and terms of one sum.
const NUMBERS: usize = 12;

fn listed(numbers: &mut dyn Iterator<Item = u32>) -> String {
    let mut texts: Vec<String> = numbers.take(NUMBERS).map(|number| number.to_string()).collect();
    texts.extend(numbers.next().map(|_| "…".into()));
    texts.join(" ")
}

impl Placed<'_> {
    pub fn len(&self) -> usize {
        let anatomy = self.anatomy;
        match self.list {
            List::Vertices => anatomy.vertices.len(),
            List::Edges => anatomy.edges.len(),
            List::Normals if self.has_normals() => anatomy.listing.normals.len(),
            List::Faces | List::Normals => anatomy.faces.len(),
            List::Net => anatomy.listing.net.as_ref().map_or(0, |net| net.points.len()),
        }
    }

    /// Without normals of its own, a shape's list of them has one for each face.
    pub fn has_normals(&self) -> bool {
        !self.anatomy.listing.normals.is_empty()
    }

    pub fn summarize(&self, sheet: &mut Sheet) {
        let anatomy = self.anatomy;
        let faces = match anatomy.listing.topology {
            Topology::Triangles => "face|faces",
            Topology::Lines => "line|lines",
            Topology::Points => "set|sets",
        };
        sheet.figures(&[
            (Ink::Plain, anatomy.vertices.len(), "vertex|vertices"),
            (Ink::Plain, anatomy.edges.len(), "edge|edges"),
            (Ink::Plain, anatomy.faces.len(), faces),
        ]);
        let mut fault = |text: &str, numbers: Vec<u32>| {
            if !numbers.is_empty() {
                sheet
                    .blocks
                    .push(Block::Note(Ink::Bad, format!("{text} {}", listed(&mut numbers.into_iter()))));
            }
        };
        let wrong = (0..).zip(&anatomy.faces).filter(|face| !face.1.disagreeing.is_empty());
        fault("Faces whose given normals disagree with Newell's:", wrong.map(|face| face.0).collect());
        let miswound = (0..anatomy.edges.len() as u32).filter(|&edge| anatomy.is_miswound(edge as usize));
        fault("Edges between faces that are wound opposite ways:", miswound.collect());
        if anatomy.is_inside_out {
            sheet.blocks.push(Block::Note(
                Ink::Bad,
                "The solid is inside out: every face is wound to face inwards.".into(),
            ));
        }
    }

    /// Works out the current face's normal.
    pub fn explain(&self, sheet: &mut Sheet) {
        let anatomy = self.anatomy;
        let is_face = self.list == List::Faces || (self.list == List::Normals && !self.has_normals());
        let Some(number) =
            self.current.filter(|_| is_face && anatomy.listing.topology == Topology::Triangles)
        else {
            return;
        };
        let (face, corners) = (&anatomy.faces[number], &anatomy.listing.faces[number]);
        let row = |ink, name: &str, vector: glam::Vec3| {
            let mut row = Row::new(ink, &[name]);
            row.cells.extend(short(&vector.to_array()).split(' ').map(String::from));
            row
        };
        let mut rows = Vec::new();
        for (at, term) in newell_terms(&anatomy.corners(number)).into_iter().enumerate().take(NUMBERS) {
            let edge = format!("Edge {} → {}", corners[at][0], corners[(at + 1) % corners.len()][0]);
            rows.push(row(Ink::Muted, &edge, term));
        }
        rows.push(row(Ink::Plain, &format!("Sum of {} edges", count(corners.len())), face.newell));
        let name = if anatomy.listing.clockwise { "Unit, reversed for CLOCKWISE" } else { "Unit normal" };
        rows.push(row(Ink::Good, name, face.normal));
        for &(given, angle) in face.disagreeing.iter().take(NUMBERS) {
            let name = format!("Given normal {given}, {}° off", angle.round() as u32);
            rows.push(row(Ink::Bad, &name, anatomy.listing.normals[given as usize]));
        }
        let rule = "The edge i → j adds (yᵢ − yⱼ)(zᵢ + zⱼ) to x, and likewise to y and z.";
        let blocks =
            vec![Block::Table("Newell's method|>x|>y|>z", rows), Block::Note(Ink::Muted, rule.into())];
        sheet.blocks.push(Block::Card(blocks));
    }

    fn row(&self, index: usize) -> Row {
        let (anatomy, listing) = (self.anatomy, &self.anatomy.listing);
        let (mut number, mut is_wrong) = (index, false);
        let (first, second) = match self.list {
            List::Vertices => {
                let (point, faces) = &anatomy.vertices[index];
                number = *point as usize;
                (short(&anatomy.point(*point).to_array()), listed(&mut faces.iter().copied()))
            }
            List::Edges => {
                let edge = &anatomy.edges[index];
                is_wrong = anatomy.is_miswound(index);
                (listed(&mut edge.ends.into_iter()), listed(&mut edge.faces.iter().map(|face| face.0)))
            }
            List::Faces => {
                let part = |part: usize| listed(&mut listing.faces[index].iter().map(|corner| corner[part]));
                is_wrong = !anatomy.faces[index].disagreeing.is_empty();
                (
                    part(0),
                    if self.has_normals() { part(1) } else { short(&anatomy.faces[index].normal.to_array()) },
                )
            }
            List::Normals if self.has_normals() => {
                let users = self.faces_with_normal(index);
                let blames = |face: &u32| {
                    anatomy.faces[*face as usize].disagreeing.iter().any(|wrong| wrong.0 as usize == index)
                };
                is_wrong = users.iter().any(blames);
                (short(&listing.normals[index].to_array()), listed(&mut users.into_iter()))
            }
            List::Normals => (short(&anatomy.faces[index].normal.to_array()), index.to_string()),
            List::Net => {
                let weight = listing.net.as_ref().map_or(1.0, |net| net.points[index].w);
                (short(&self.control_point(index).to_array()), short(&[weight]))
            }
        };
        let flag = if is_wrong { " ⚠" } else { "" };
        let row = Row::new(
            if is_wrong { Ink::Bad } else { Ink::Plain },
            &[&format!("{number}{flag}"), &first, &second],
        );
        row.leading_to(Action::Choose(index), self.current == Some(index))
    }

    pub fn faces_with_normal(&self, normal: usize) -> Vec<u32> {
        let faces = (0..).zip(&self.anatomy.listing.faces);
        faces
            .filter(|face| face.1.iter().any(|corner| corner[1] as usize == normal))
            .map(|face| face.0)
            .collect()
    }

    pub fn tabulate(&self, page: usize, sheet: &mut Sheet) {
        let columns = match self.list {
            List::Vertices => "Vertex|x y z|Faces",
            List::Edges => "Edge|Vertices|Faces",
            List::Faces if self.has_normals() => "Face|Vertices|Normals",
            List::Faces => "Face|Vertices|Newell's normal",
            List::Normals if self.has_normals() => "Normal|x y z|Faces",
            List::Normals => "Normal|x y z, by Newell|Face",
            List::Net => "Control point|x y z|Weight",
        };
        let rows = sheet.page(page, self.len());
        sheet.table(columns, rows.map(|index| self.row(index)).collect());
    }
}
