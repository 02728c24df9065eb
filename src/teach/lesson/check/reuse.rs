//! The rule that a part is written once and used wherever the target uses it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::pairing::Pairing;
use super::part::Drawn;

/// How many times the target uses the node of a name, and, if the student has no one node that is used
/// for all of them, the ordinal of a part that is not drawn like the first.
pub fn unshared(name: &str, goal: &Drawn, own: &Drawn, pairing: &Pairing) -> Option<(usize, Option<u32>)> {
    let mut spans: Vec<Option<Range<u32>>> = vec![None; goal.parts.len()];
    let join = |a: Range<u32>, b: Range<u32>| a.start.min(b.start)..a.end.max(b.end);
    for (part, goal) in
        own.parts.iter().zip(&pairing.goal_of).filter_map(|(part, goal)| Some((part, (*goal)?)))
    {
        spans[goal] = spans[goal].take().into_iter().chain(Some(part.ordinal..part.ordinal + 1)).reduce(join);
    }
    let uses = goal.usages.iter().filter(|usage| usage.name.as_deref() == Some(name));
    let uses = uses.map(|usage| goal.among(&usage.ordinals)).filter(|parts| !parts.is_empty());
    // For each use in the target, the student's ordinals that draw it.
    let uses: Vec<_> = uses.map(|parts| spans[parts].iter().flatten().cloned().reduce(join)).collect();
    let count = uses.len();
    let Some(mut uses) = uses.into_iter().collect::<Option<Vec<_>>>() else { return Some((count, None)) };
    uses.sort_by_key(|span| span.start);

    let mut by_source: FxHashMap<u64, Vec<&Range<u32>>> = FxHashMap::default();
    own.usages.iter().for_each(|usage| by_source.entry(usage.source).or_default().push(&usage.ordinals));
    // How many of the uses, from the first on, each lie in a use of their own of one node.
    let served = |ranges: &Vec<&Range<u32>>| {
        let mut ranges = ranges.iter();
        let holds =
            |range: &Range<u32>, span: &Range<u32>| range.start <= span.start && span.end <= range.end;
        uses.iter().take_while(|span| ranges.any(|range| holds(range, span))).count()
    };
    let best = by_source.values().map(served).max().unwrap_or_default();
    uses.get(best).map(|span| (count, Some(span.start)))
}
