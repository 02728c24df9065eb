//! Moves, copies and drops pieces of a file, and mends the names.
//!
//! It reads the file as it is going to be, from top to bottom. A shared node is written out wherever
//! it is first met, and is a `USE` after that. One that another of the same name would hide is renamed.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Mark, Names};
use crate::edit::source::dedent;
use crate::edit::{Declined, Edit, Source, apply_to_text};
use crate::schema::Kind;

/// Something to write. Ranges are those of the text as it is.
#[derive(Clone, Debug)]
pub(super) enum Piece {
    Text(String),
    /// The very nodes of a range. They must have names if they also stay where they are.
    Same(Range<usize>),
    /// A new node like the one at `span`. Unless it is `deep`, the named nodes in it stay shared.
    Copy {
        span: Range<usize>,
        deep: bool,
        swaps: Vec<Swap>,
    },
}

/// What takes the place of a range. The pieces stand on a line each.
pub(super) type Swap = (Range<usize>, Vec<Piece>);

impl Piece {
    pub fn copy(span: Range<usize>) -> Self {
        Self::Copy { span, deep: true, swaps: Vec::new() }
    }
}

/// The edits that mend the rest of `range`, and the text for each swap, with no indentation. The
/// swaps are in the order of the text.
pub(super) fn rewrite(
    source: Source,
    names: &Names,
    range: Range<usize>,
    swaps: &[Swap],
) -> Result<(Vec<Edit>, Vec<String>), Declined> {
    swaps.iter().try_for_each(|swap| names.refuse_routed(&source, &swap.0))?;
    let mut renamed = FxHashMap::default();
    let mut spare = names.clone();
    loop {
        let (written, latest, hidden) = Default::default();
        let mut pass =
            Pass { source, names, spare: spare.clone(), renamed: &renamed, written, latest, hidden };
        let result = pass.walk(range.clone(), swaps, None)?;
        // A fresh name hides nothing and is never hidden, so this comes to an end.
        if pass.hidden.is_empty() {
            return Ok(result);
        }
        for (target, name) in pass.hidden {
            names.refuse_routed(&source, &(target..target + 1))?;
            renamed.entry(target).or_insert_with(|| spare.fresh(&name));
        }
    }
}

/// Nodes are known by where they start.
struct Pass<'a> {
    source: Source<'a>,
    names: &'a Names,
    /// Hands out the names of copies.
    spare: Names,
    renamed: &'a FxHashMap<usize, Rc<str>>,
    written: FxHashSet<usize>,
    latest: FxHashMap<Rc<str>, usize>,
    /// The nodes that a `USE` could not reach by their names.
    hidden: Vec<(usize, Rc<str>)>,
}

impl Pass<'_> {
    /// With `copy`, the range is being copied, and deeply if that is true.
    fn walk(
        &mut self,
        range: Range<usize>,
        swaps: &[Swap],
        copy: Option<bool>,
    ) -> Result<(Vec<Edit>, Vec<String>), Declined> {
        let (mut edits, mut texts, mut done) = (Vec::new(), Vec::new(), range.start);
        let mut copies: FxHashMap<usize, Rc<str>> = FxHashMap::default();
        loop {
            let mark =
                self.names.marks.get(self.names.index_from(done)).filter(|mark| mark.span.start < range.end);
            let swap = swaps.get(texts.len());
            if let Some((span, pieces)) =
                swap.filter(|swap| mark.is_none_or(|mark| swap.0.start <= mark.span.start))
            {
                if span.start < done {
                    return Err("A connection ties this node to one around it.".into());
                }
                let lines: Result<Vec<String>, Declined> =
                    pieces.iter().map(|piece| self.piece(piece)).collect();
                texts.push(lines?.join("\n"));
                done = span.end;
                continue;
            }
            let Some(mark) = mark else { return Ok((edits, texts)) };
            done = mark.span.start + 1;
            let Some(target) = mark.target else { continue };
            let is_def = mark.kind != Kind::Use;
            let name = if is_def && copy.is_some_and(|deep| deep || target == range.start) {
                if mark.name_span.is_empty() {
                    continue;
                }
                copies.entry(target).or_insert(self.spare.fresh(&mark.name)).clone()
            } else if let Some(name) = copies.get(&target) {
                name.clone()
            } else if is_def == self.written.contains(&target) {
                // It is a `DEF` that has been written already, or a `USE` that comes first.
                let text = if is_def { self.usage(mark) } else { self.definition(target)? };
                edits.push(replacement(self.source, mark.span.clone(), &text));
                done = mark.span.end;
                continue;
            } else if is_def {
                self.define(mark)
            } else {
                self.reach(mark)
            };
            if mark.name_span.is_empty() {
                edits.push(self.source.edit(mark.name_span.clone(), format!("DEF {name} ")));
            } else if *name != *self.source.slice(mark.name_span.clone()) {
                edits.push(self.source.edit(mark.name_span.clone(), &*name));
            }
        }
    }

    fn name(&self, mark: &Mark) -> Rc<str> {
        mark.target.and_then(|target| self.renamed.get(&target)).unwrap_or(&mark.name).clone()
    }

    fn define(&mut self, mark: &Mark) -> Rc<str> {
        self.written.insert(mark.span.start);
        self.latest.insert(self.name(mark), mark.span.start);
        self.name(mark)
    }

    /// The name by which a `USE` here asks for the mark's node.
    fn reach(&mut self, mark: &Mark) -> Rc<str> {
        let name = self.name(mark);
        if self.latest.get(&name) != mark.target.as_ref() {
            self.hidden.extend(mark.target.map(|target| (target, name.clone())));
        }
        name
    }

    fn usage(&mut self, mark: &Mark) -> String {
        format!("USE {}", self.reach(mark))
    }

    fn definition(&mut self, target: usize) -> Result<String, Declined> {
        let span = self.names.starting_at(target).map_or(0..0, |mark| mark.span.clone());
        self.text(span, &[], None)
    }

    fn piece(&mut self, piece: &Piece) -> Result<String, Declined> {
        match piece {
            Piece::Text(text) => Ok(text.clone()),
            Piece::Same(range) => self.text(range.clone(), &[], None),
            Piece::Copy { span, deep, swaps } => {
                // A duplicate may do without the original's ROUTEs, but not a node that takes its place.
                self.names.refuse_routed(&self.source, &(span.start..span.start + usize::from(!deep)))?;
                self.text(span.clone(), swaps, Some(*deep))
            }
        }
    }

    fn text(&mut self, range: Range<usize>, swaps: &[Swap], copy: Option<bool>) -> Result<String, Declined> {
        let (mut edits, texts) = self.walk(range.clone(), swaps, copy)?;
        edits.extend(
            swaps.iter().zip(&texts).map(|(swap, text)| replacement(self.source, swap.0.clone(), text)),
        );
        for edit in &mut edits {
            edit.range = edit.range.start - range.start..edit.range.end - range.start;
        }
        Ok(dedent(&apply_to_text(self.source.slice(range.clone()), &edits), self.source.indent(range.start)))
    }
}

/// All the edits that put each swap's pieces in the place of its range.
pub(super) fn swap_in(source: Source, names: &Names, swaps: &[Swap]) -> Result<Vec<Edit>, Declined> {
    let (mut edits, texts) = rewrite(source, names, 0..source.text.len(), swaps)?;
    for ((span, pieces), text) in swaps.iter().zip(texts) {
        edits.push(match pieces.is_empty() {
            true => source.removal(span.clone()),
            false => replacement(source, span.clone(), &text),
        });
    }
    Ok(edits)
}

/// A name ends only at a space, whereas the brace that it replaces needed none.
fn replacement(source: Source, span: Range<usize>, text: &str) -> Edit {
    let touches = source.slice(span.end..source.text.len()).starts_with(|c| c > ' ' && c != ',');
    let gap = if touches && !text.ends_with('}') { " " } else { "" };
    source.edit(span.clone(), source.indented(text, source.indent(span.start)) + gap)
}
