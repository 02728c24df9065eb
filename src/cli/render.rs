//! `ivlab render`.

use std::path::PathBuf;

use glam::{UVec2, Vec3};
use ivlab::document::Document;
use ivlab::render::{View, headless};
use ivlab::traverse::Camera;

use crate::open::{SceneArgs, finite};
use crate::{Outcome, output, report};

const MAX_SIDE: u32 = 8192;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// The PNG file to write, or `-` for standard output
    #[arg(short, long, value_name = "OUT.png", value_parser = png_name)]
    output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "800x600", value_parser = size)]
    size: UVec2,
    /// Replaces the file's cameras by one here, with a 45° view and Y up
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = vector)]
    eye: Option<Vec3>,
    /// The point that --eye looks at [default: the centre of the scene]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = vector, requires = "eye")]
    target: Option<Vec3>,
    /// Each from 0 to 1
    #[arg(long, value_name = "R,G,B", default_value = "0,0,0", value_parser = color)]
    background: Vec3,
}

fn png_name(text: &str) -> Result<PathBuf, String> {
    match image::ImageFormat::from_path(text) {
        Ok(format) if format != image::ImageFormat::Png => Err("the picture is written as PNG".into()),
        _ => Ok(text.into()),
    }
}

fn vector(text: &str) -> Result<Vec3, String> {
    let numbers = text.split(',').map(finite).collect::<Result<Vec<f32>, _>>()?;
    <[f32; 3]>::try_from(numbers)
        .map(Vec3::from)
        .map_err(|_| "expected three numbers with commas between them".into())
}

fn color(text: &str) -> Result<Vec3, String> {
    Some(vector(text)?)
        .filter(|color| *color == color.clamp(Vec3::ZERO, Vec3::ONE))
        .ok_or("colours run from 0 to 1".into())
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    sides.ok_or(format!("expected a width and a height from 1 to {MAX_SIDE}, as in 800x600"))
}

pub fn run(args: &Args) -> Outcome {
    let mut document = args.scene.open(Document::new())?;
    let clean = report::diagnostics(&mut document);
    let (list, size) = (document.draw_list(), args.size.as_vec2());
    let bounds = list.root.bounds;
    let target = args.target.unwrap_or(if bounds.is_empty() { Vec3::ZERO } else { bounds.center().into() });
    let camera = match args.eye {
        Some(eye) if eye == target => {
            return Err("--eye is at the point that it looks at; move it, or give another --target".into());
        }
        Some(eye) => Camera::looking_at(eye, target),
        None => list.camera.unwrap_or_else(|| Camera::default().framing(&bounds, size.x / size.y)),
    };
    document.set_viewer(camera, size);
    let view = View {
        camera,
        size: args.size.into(),
        background: args.background.into(),
        grid: false,
        axes: false,
        ..View::default()
    };
    let picture = headless::render(&document.picture(), &view).map_err(|error| error.to_string())?;
    let mut png = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut png, image::ImageFormat::Png).map_err(|error| error.to_string())?;
    output::write(&args.output, png.get_ref())?;
    Ok(clean)
}
