//! The scene's time.

use std::cell::Cell;

use ivlab::exchange::Playback;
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
    /// Whether the scene came with a clock that stands.
    is_held: Cell<bool>,
}

singleton!(pub fn clock() -> Clock = Clock {
    time: RwSignal::new(0.0),
    playing: RwSignal::new(false),
    speed: RwSignal::new(1.0),
    animated: RwSignal::new(false),
    ticked: Cell::new(None),
    is_held: Cell::new(false),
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
        self.is_held.set(false);
    }

    /// What a link carries. A still scene needs nothing.
    pub fn playback(&self) -> Option<Playback> {
        let (playing, speed) = (self.is_playing(), self.speed.get_untracked());
        // A running clock moves on at once, so its last digits would only make the link longer.
        let time = if playing { (self.seconds() * 100.0).round() / 100.0 } else { self.seconds() };
        self.animated.get_untracked().then_some(Playback { time, playing, speed })
    }

    pub fn restore(&self, playback: Playback) {
        self.go_to(playback.time);
        publish(self.speed, playback.speed);
        self.is_held.set(!playback.playing);
    }

    /// Plays a scene that was just opened, unless it was shared paused or the user has asked for less motion.
    pub fn autoplay(&self) {
        let is_calm = host::media_matches("(prefers-reduced-motion: reduce)");
        publish(self.playing, !is_calm && !self.is_held.get());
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
