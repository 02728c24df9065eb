//! `ivlab info`.

use ivlab::document::Document;
use ivlab::edit::model::summary::Summary;

use crate::open::SceneArgs;
use crate::{Outcome, output, report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Outcome {
    let mut document = args.scene.open(Document::unshaded())?;
    let info = Summary::of(&mut document);
    let clean = report::diagnostics(&mut document);
    if args.json { output::print_json(&info) } else { output::print(table(&info)) }?;
    Ok(clean)
}

fn table(Summary { info, parameters }: &Summary) -> String {
    // Six digits of the scene's size, so that rounding noise around zero reads as zero.
    let size = info.bounds.map_or(1.0, |bounds| {
        (0..3).map(|axis| f64::from(bounds.max[axis] - bounds.min[axis])).fold(1e-30, f64::max)
    });
    let round = |value: f64, size: f64| {
        let decimals = (5.0 - size.max(1e-30).log10().floor()).clamp(0.0, 40.0) as usize;
        (format!("{value:.decimals$}").parse::<f64>().unwrap_or(value) + 0.0).to_string()
    };
    let point = |point: [f64; 3]| point.map(|value| round(value, size)).join(" ");
    let bounds = info.bounds.map(|bounds| {
        format!("{} to {}", point(bounds.min.map(f64::from)), point(bounds.max.map(f64::from)))
    });
    let rows = [
        ("nodes", info.nodes.to_string()),
        ("instances", info.instances.to_string()),
        ("triangles", info.triangles.to_string()),
        ("area", round(info.area, info.area)),
        ("centroid", info.centroid.map_or("none".into(), point)),
        ("bounds", bounds.unwrap_or("none".into())),
    ];
    let parameters = parameters.iter().map(|parameter| {
        (
            "parameter",
            report::printable(&format!("{}={} ({})", parameter.name, parameter.value, parameter.takes)),
        )
    });
    rows.into_iter().chain(parameters).map(|(name, value)| format!("{name:<10} {value}\n")).collect()
}
