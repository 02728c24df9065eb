//! What Inventor 1.0 said in ways that later versions dropped.

use super::Node;
use crate::schema::Field;

/// In an IndexedTriangleMesh, this index exchanges the two vertices that the next triangle builds on.
const SWAP: i32 = -2;

/// The words that were renamed, with those that SGI's library gives them.
const WORDS: [(&str, &str); 4] =
    [("LINEAR", "HAZE"), ("EXPONENTIAL", "SMOKE"), ("EXPONENTIAL_SQUARED", "FOG"), ("PICKABLE", "SHAPE")];

/// The value of an enum's word, under today's name or its first.
pub(super) fn choice(choices: &[(&str, i32)], word: &str) -> Option<i32> {
    let value = |word: &str| choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1);
    value(word).or_else(|| value(WORDS.iter().find(|renamed| renamed.0 == word)?.1))
}

/// The places in an IndexedTriangleMesh's `coordIndex` that make plain strips of it. A swap repeats
/// the vertex before the last.
pub fn strip_places(indices: &[i32]) -> Vec<usize> {
    let mut places = Vec::with_capacity(indices.len());
    for (place, &index) in indices.iter().enumerate() {
        match places[..] {
            _ if index != SWAP => places.push(place),
            [.., before, last] if indices[before] >= 0 && indices[last] >= 0 => places.push(before),
            _ => {}
        }
    }
    places
}

/// An Environment's visibility, which may be given as a density.
pub fn fog_visibility(node: &Node) -> f32 {
    match node.float(Field::fogDensity) {
        density if density > 0.0 => {
            (if node.choice(Field::fogType) == "SMOKE" { 2.0 } else { 4.0 }) / density
        }
        _ => node.float(Field::fogVisibility),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swap_needs_two_vertices_of_its_own_strip() {
        assert_eq!(strip_places(&[SWAP, 7, SWAP, 8, SWAP, SWAP, -1, 9, SWAP]), [1, 3, 1, 3, 6, 7]);
    }
}
