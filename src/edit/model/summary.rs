//! What `ivlab info` and the page's `info()` tell of a scene: its measurements and its parameters.

use serde::Serialize;

use super::parameters::{Control, Parameter, Parameters};
use crate::document::{Document, Info};
use crate::edit::numbers;

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub info: Info,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Listed>,
}

/// A parameter as the command line sees it.
#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    pub name: String,
    /// Spelt as `--set` takes it.
    pub value: String,
    /// The values that it may have, in words.
    pub takes: String,
    /// The least and the greatest value, where it has those.
    pub range: Option<[f32; 2]>,
}

impl Summary {
    pub fn of(document: &mut Document) -> Self {
        Self { info: document.info(), parameters: Parameters::of(document).distinct().map(listed).collect() }
    }
}

fn listed(parameter: &Parameter) -> Listed {
    let values = parameter.values(&parameter.at.node);
    let value = match parameter.control {
        Control::Existence => if values == [0.0] { "off" } else { "on" }.into(),
        _ => numbers(&values).replace(' ', ","),
    };
    let range = match parameter.control {
        Control::Continuous(least, greatest) | Control::Discrete(least, greatest) => Some([least, greatest]),
        Control::Existence | Control::Material => None,
    };
    Listed { name: parameter.name.clone(), value, takes: parameter.takes(), range }
}
