//! Gestures and refactorings, as plain functions that know nothing of the page.

pub mod navigate;
