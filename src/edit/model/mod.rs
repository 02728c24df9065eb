//! The modelling tools. All that they write is plain Inventor, and what they need to remember rides
//! in comments, which docs/modelling.md describes.

mod comments;
pub mod parameters;
