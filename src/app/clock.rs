//! The scene's time.

use std::cell::Cell;

use leptos::prelude::*;

use crate::state::{doc, publish, singleton};
use crate::{host, update, viewer};

pub struct Clock {
    /// In seconds.
    pub time: RwSignal<f64>,
    pub playing: RwSignal<bool>,
    pub speed: RwSignal<f64>,
    /// Whether the scene depends on time.
    pub animated: RwSignal<bool>,
    /// When the time last ran on, by the browser's clock. `None` while it stands.
    ticked: Cell<Option<f64>>,
}

singleton!(pub fn clock() -> Clock = Clock {
    time: RwSignal::new(0.0),
    playing: RwSignal::new(false),
    speed: RwSignal::new(1.0),
    animated: RwSignal::new(false),
    ticked: Cell::new(None),
});

impl Clock {
    pub fn seconds(&self) -> f64 {
        self.time.get_untracked()
    }

    pub fn is_playing(&self) -> bool {
        self.playing.get_untracked() && self.animated.get_untracked()
    }

    /// Stands at 0, as a new document does.
    pub fn reset(&self) {
        publish(self.time, 0.0);
        publish(self.playing, false);
        self.ticked.set(None);
    }

    /// Plays a scene that was just opened, unless the user has asked for less motion.
    pub fn autoplay(&self) {
        publish(self.playing, !host::media_matches("(prefers-reduced-motion: reduce)"));
    }

    pub fn toggle(&self) {
        self.playing.update(|playing| *playing = !*playing);
        self.ticked.set(None);
        viewer::request_frame();
        update::refresh_panels();
    }

    pub fn scrub(&self, time: f64) {
        publish(self.playing, false);
        self.go_to(time);
        viewer::request_frame();
        update::refresh_panels();
    }

    /// Lets the time run on, before a frame.
    pub fn tick(&self) {
        let now = self.is_playing().then(host::now);
        if let (Some(last), Some(now)) = (self.ticked.replace(now), now) {
            // A tab in the background gets no frames, and should not leap ahead when it comes back.
            let elapsed = ((now - last) / 1000.0).min(1.0);
            self.go_to(self.seconds() + elapsed * self.speed.get_untracked());
        }
    }

    fn go_to(&self, time: f64) {
        self.time.set(time);
        doc().set_time(time);
    }
}
