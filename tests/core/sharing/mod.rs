//! Links, the file that stands in for one, embeds and hosted scenes.

mod hosted;
mod links;
