//! The mode for a projector: large type, and little else.

use leptos::prelude::*;

use super::layout;
use super::widgets::tool;
use crate::commands;
use crate::settings::Setting;
use crate::state::{Preference, publish, singleton};

/// Carries the mode in links. A link can turn it on, and only the user turns it off.
const CARRIED: Setting = Setting::new("side.lecture", "off");
const STEP: f32 = 0.25;
const LARGEST: f32 = 3.0;

struct Presentation {
    is_on: RwSignal<bool>,
    /// It suits the room, so it stays with the browser and out of links.
    scale: Preference<f32>,
}

singleton!(fn presentation() -> Presentation = Presentation {
    is_on: RwSignal::default(),
    scale: Preference::new("presentation-scale", 1.5),
});

pub fn is_on() -> bool {
    presentation().is_on.get()
}

/// A phone keeps its own layout, also when it opens a link from the projector.
pub fn is_enlarged() -> bool {
    is_on() && !layout::is_compact()
}

/// How many times its normal size the type is.
pub fn scale() -> f32 {
    if is_enlarged() { presentation().scale.value.get().clamp(1.0, LARGEST) } else { 1.0 }
}

pub fn toggle() {
    CARRIED.set(if untrack(is_on) { "off" } else { "on" });
    presentation().is_on.update(|is_on| *is_on = !*is_on);
}

/// Changes the size of the type by a number of steps. Outside the mode, larger type starts it.
pub fn resize(steps: f32) {
    if untrack(is_on) {
        let scale = presentation().scale;
        scale.set((scale.value.get_untracked() + steps * STEP).clamp(1.0, LARGEST));
    } else if steps > 0.0 {
        toggle();
    }
}

/// Keeps the mode through lessons and other scenes, which bring settings of their own.
pub fn watch() {
    Effect::new(|| {
        // An embed is a small part of its page, and has no button to end the mode.
        if CARRIED.is_on() && !crate::share::embed::is_on() {
            publish(presentation().is_on, true);
        } else if untrack(is_on) {
            CARRIED.set("on");
        }
    });
    // The style sheets give their sizes in rem, so this one number enlarges everything.
    Effect::new(|| {
        let style = format!("--scale:{}", scale());
        document().document_element().inspect(|root| crate::host::set_style(root, &style));
    });
}

/// The toolbar's buttons, while the mode is on.
pub fn tools() -> Option<[AnyView; 4]> {
    is_enlarged().then(|| {
        [
            tool(&commands::SMALLER, None),
            tool(&commands::LARGER, None),
            tool(&commands::FULL_SCREEN, None),
            tool(&commands::PRESENT, Some(is_on)),
        ]
    })
}
