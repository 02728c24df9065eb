//! The heavy part of a gesture, which needs no document. The page has it done by a module of its own.

use super::meshing;
use super::recipe::Recipe;
use crate::document::Document;
use crate::edit::{Declined, Outcome};
use crate::geometry::Rgba;
use crate::geometry::solids::{Operand, Operation};

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub enum Job {
    Generate(Recipe),
    /// With the colour that the result would have if it gave itself none.
    Combine(Operation, Vec<Operand>, Rgba),
}

impl Job {
    /// Inventor text, or the reason why there is none.
    pub fn run(&self) -> Result<String, String> {
        match self {
            Self::Generate(recipe) => meshing::generate(recipe),
            #[cfg(feature = "solids")]
            Self::Combine(operation, operands, color) => {
                Ok(meshing::painted(&crate::geometry::solids::combine(*operation, operands)?, *color))
            }
            #[cfg(not(feature = "solids"))]
            Self::Combine(..) => Err("This program was built without the feature `solids`.".into()),
        }
    }
}

type Finish = Box<dyn FnOnce(&mut Document, &str) -> Outcome>;

/// A gesture that waits for the result of a job.
pub struct Order {
    pub job: Job,
    /// Stands for the text that the order was made for.
    root: u64,
    finish: Finish,
}

impl Order {
    pub(super) fn new(document: &mut Document, job: Job, finish: Finish) -> Self {
        Self { job, root: document.scene().root.id, finish }
    }

    pub fn finish(self, document: &mut Document, result: Result<String, String>) -> Outcome {
        if document.scene().root.id != self.root {
            return Err("The text has changed meanwhile.".into());
        }
        (self.finish)(document, &result.map_err(Declined)?)
    }

    /// Runs the job here and now.
    pub fn run(self, document: &mut Document) -> Outcome {
        let result = self.job.run();
        self.finish(document, result)
    }
}
