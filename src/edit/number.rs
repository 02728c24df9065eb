//! Values as a person would write them.

/// The shortest digits that read back as the same number. Round first, with [`round`] or [`tidy`].
pub fn number(value: f32) -> String {
    if value == 0.0 || !value.is_finite() {
        "0".into()
    } else if (1e-5..1e9).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

/// With a space between each two.
pub fn numbers(values: &[f32]) -> String {
    values.iter().map(|&value| number(value)).collect::<Vec<_>>().join(" ")
}

pub fn round(value: f32, decimals: i32) -> f32 {
    let scale = 10f64.powi(decimals);
    ((f64::from(value) * scale).round() / scale) as f32
}

/// How many decimals tell two values apart that differ by `step`, such as a pixel's worth of a drag.
pub fn decimals_for(step: f32) -> i32 {
    (-step.abs().log10() - 1e-4).ceil().clamp(0.0, 12.0) as i32
}

/// Takes the noise of arithmetic out of the parts of one vector, rotation or matrix, by keeping six
/// digits of the largest part and as many decimals of the others.
pub fn tidy<const N: usize>(values: [f32; N]) -> [f32; N] {
    let largest = values.iter().fold(0f32, |largest, value| largest.max(value.abs()));
    values.map(|value| round(value, decimals_for(largest * 1e-5)))
}

/// A string with its quotes and escapes.
pub fn quoted(text: &str) -> String {
    let mut word = String::new();
    crate::syntax::push_quoted(&mut word, text);
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short() {
        assert_eq!(numbers(&tidy([0.999_999_94, -4.371e-8, 0.1 + 0.2])), "1 0 0.3");
        assert_eq!(numbers(&tidy([0.0; 2])), "0 0");
        assert_eq!(number(round(-0.0004, 3)), "0");
        assert_eq!([1.0, 0.1, 0.03, 25.0].map(decimals_for), [0, 1, 2, 0]);
    }
}
