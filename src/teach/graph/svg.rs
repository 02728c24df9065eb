//! Writes a graph as SVG. The page shows the same text that it exports.

use super::Graph;
use super::layout::{HEIGHT, LETTERS, Layout};
use crate::schema::Category;
use crate::teach::level;

/// The light theme's colours, for a file that stands alone. In the page, its style sheet wins.
const LEVELS: [&str; level::COLORS] = ["#3d4555", "#806200", "#1462d2", "#80120a", "#0a796b", "#a22893"];
const SELECTION: &str = "#f28c0f";

/// At most `most` characters of a user's text, as the content of an element or an attribute.
fn escaped(text: &str, most: usize) -> String {
    let mut out = String::new();
    let is_cut = text.chars().nth(most).is_some();
    for letter in text.chars().take(most - usize::from(is_cut)) {
        match letter {
            '<' | '>' | '&' | '"' | '\'' => out += &format!("&#{};", u32::from(letter)),
            // XML has no way to write these.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => out.push('\u{fffd}'),
            _ => out.push(letter),
        }
    }
    out + if is_cut { "…" } else { "" }
}

impl Graph {
    /// Each box has its index in `data-select`, and each handle that folds has it in `data-fold`.
    pub fn svg(&self) -> String {
        self.svg_and_width().0
    }

    /// The drawing, and its natural width in pixels.
    pub fn svg_and_width(&self) -> (String, i32) {
        let layout = Layout::new(self);
        let [width, height] = layout.size.as_ivec2().to_array();
        let mut out = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" \
             text-anchor=\"middle\">\n<rect class=\"paper\" width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
        );
        for is_selected in [false, true] {
            for (edge, route) in
                self.edges.iter().zip(&layout.routes).filter(|edge| edge.0.is_selected == is_selected)
            {
                let points: Vec<[i32; 2]> = route.iter().map(|point| point.as_ivec2().to_array()).collect();
                let (Some([x, y]), Some([end_x, end_y])) = (points.first(), points.last()) else { continue };
                let is_shared = self.vertices[edge.to].uses > 1;
                let (class, color, stroke) = match (is_selected, is_shared) {
                    (true, _) => ("edge chosen", SELECTION, "3.5"),
                    (false, true) => ("edge shared", "#1f2633", "1.8"),
                    (false, false) => ("edge", "#9aa3b2", "1.5"),
                };
                out += &format!(
                    "<path class=\"{class}\" fill=\"none\" stroke=\"{color}\" stroke-width=\"{stroke}\" d=\"M{x} {y}"
                );
                for pair in points.windows(2) {
                    let ([from_x, from_y], [x, y]) = (pair[0], pair[1]);
                    out += &format!("C{0} {from_y} {0} {y} {x} {y}", (from_x + x) / 2);
                }
                out += "\"/>\n";
                if edge.steps.len() > 1 {
                    let (x, y, times) = (end_x - 14, end_y - 7, edge.steps.len());
                    out += &format!(
                        "<text class=\"title\" x=\"{x}\" y=\"{y}\" font-size=\"12\">×{times}</text>\n"
                    );
                }
            }
        }
        for index in layout.skipped..self.vertices.len() {
            self.write_box(index, &layout, &mut out);
        }
        (out + "</svg>\n", width)
    }

    fn write_box(&self, index: usize, layout: &Layout, out: &mut String) {
        let (vertex, (place, width)) = (&self.vertices[index], layout.places[index]);
        let ([x, y], width, half) = (place.as_ivec2().to_array(), width as i32, HEIGHT as i32 / 2);
        let (level, color) = (level::class(vertex.level), LEVELS[vertex.level % level::COLORS]);
        let (radius, opacity) = match vertex.category {
            _ if vertex.is_rest => (6, "0"),
            Category::Grouping | Category::Kit => (6, "0.2"),
            Category::Shape => (half, "0.1"),
            _ => (0, "0"),
        };
        let (chosen, stroke, thickness) = match (vertex.is_selected, radius) {
            (true, _) => (" chosen", SELECTION, 4),
            (false, 0) => ("", color, 1),
            (false, _) => ("", color, 2),
        };
        let (action, dashes) = if vertex.is_rest { ("fold", "5 4") } else { ("select", "none") };
        let (whole, middle) = (escaped(&vertex.title, 200), width / 2);
        let (title, subtitle) = (escaped(&vertex.title, LETTERS[0]), escaped(&vertex.subtitle, LETTERS[1]));
        let (height, baseline) = (2 * half, if subtitle.is_empty() { 5 } else { -2 });
        *out += &format!(
            "<g class=\"node {level}{chosen}\" color=\"{color}\" transform=\"translate({x} {y})\">\
             <g data-{action}=\"{index}\" role=\"button\" tabindex=\"0\"><title>{whole}</title>\
             <rect y=\"-{half}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\" fill=\"currentColor\" \
             fill-opacity=\"{opacity}\" stroke=\"{stroke}\" stroke-width=\"{thickness}\" stroke-dasharray=\"{dashes}\"/>\
             <text class=\"title\" x=\"{middle}\" y=\"{baseline}\" font-size=\"14\" font-weight=\"600\" fill=\"#1f2633\">{title}</text>\
             <text x=\"{middle}\" y=\"12\" font-size=\"11\" fill=\"currentColor\">{subtitle}</text></g>"
        );
        if vertex.children > 0 && !vertex.is_rest {
            let (verb, sign) = if vertex.shown == 0 { ("Open", "m-4-4v8") } else { ("Fold", "") };
            *out += &format!(
                "<g data-fold=\"{index}\" role=\"button\" tabindex=\"0\" aria-label=\"{verb} {whole}\" \
                 transform=\"translate({width})\" stroke=\"currentColor\" stroke-width=\"1.5\">\
                 <circle class=\"paper\" r=\"8\" fill=\"#fff\"/><path d=\"M-4 0h8{sign}\"/></g>"
            );
        }
        *out += "</g>\n";
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(escaped("<a b=\"&\">\u{1}", 20), "&#60;a b=&#34;&#38;&#34;&#62;\u{fffd}");
        assert_eq!([escaped("äöü", 3), escaped("äöüß", 3)], ["äöü", "äö…"]);
    }

    #[test]
    fn an_export_has_the_colours_of_the_light_theme() {
        let theme = include_str!("../../../web/styles/theme.css");
        for (level, color) in LEVELS.iter().enumerate() {
            assert!(theme.contains(&format!("--level-{level}: light-dark({color},")), "level {level}");
        }
    }
}
