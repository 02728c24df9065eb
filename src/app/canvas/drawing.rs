//! Handles and the lights' icons as SVG, which is sharp, follows the theme and needs no frame.
//!
//! Nothing here comes from the user's text: there are only numbers and the handles' own names.

use std::fmt::Write;

use glam::Vec2;
use ivlab::edit::gizmo::{Handle, Lamp, Tint};
use ivlab::edit::round;
use ivlab::schema::Kind;

use crate::ui::icons;

fn trace(path: &mut String, points: &[Vec2]) {
    for (index, point) in points.iter().enumerate() {
        let command = if index == 0 { 'M' } else { 'L' };
        let _ = write!(path, "{command}{} {}", round(point.x, 1), round(point.y, 1));
    }
}

pub fn handle(svg: &mut String, handle: &Handle, is_active: bool) {
    let tint = match handle.tint {
        Tint::Axis(axis) => ["x", "y", "z"][axis],
        Tint::Neutral => "neutral",
        Tint::Selected => "chosen",
    };
    let (faint, active) = (if handle.faint { " faint" } else { "" }, if is_active { " active" } else { "" });
    let (mut lines, mut area) = (String::new(), String::new());
    handle.lines.iter().for_each(|line| trace(&mut lines, line));
    trace(&mut area, &handle.area);
    let close = if area.is_empty() { "" } else { "Z" };
    let _ = write!(
        svg,
        r#"<g class="{tint}{faint}{active}" data-name="{}"><path class="halo" d="{lines}"/><path class="line" d="{lines}"/><path class="area" d="{area}{close}"/></g>"#,
        handle.name
    );
}

pub fn lamp(svg: &mut String, lamp: &Lamp, at: Vec2) {
    let icon = match lamp.kind {
        Kind::PointLight => icons::BULB,
        Kind::SpotLight => icons::SPOT,
        _ => icons::SUN,
    };
    let [r, g, b] = lamp.color.to_array().map(ivlab::geometry::byte);
    let _ = write!(
        svg,
        r#"<g class="lamp{}" data-name="{}" transform="translate({} {})"><circle cx="8" cy="8" r="12"/><path d="{icon}" fill="rgb({r} {g} {b})"/></g>"#,
        if lamp.is_on { "" } else { " off" },
        lamp.kind.name(),
        round(at.x - 8.0, 1),
        round(at.y - 8.0, 1),
    );
}
