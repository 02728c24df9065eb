//! What a share link and a saved scene record besides their files.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::Error;
use crate::traverse::{Camera, Lens};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manifest {
    /// The file that is drawn.
    pub main: String,
    /// The file in the editor, if it is another.
    pub open: Option<String>,
    pub camera: Option<Camera>,
    /// The open view of the side panel and its settings, by name.
    pub view: BTreeMap<String, String>,
    /// The clock, for a scene that depends on time.
    pub clock: Option<Playback>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playback {
    /// In seconds.
    pub time: f64,
    pub playing: bool,
    pub speed: f64,
}

impl Playback {
    /// A link may hold any numbers, and the clock's controls reach only these.
    fn is_usable(&self) -> bool {
        (0.0..=1e6).contains(&self.time) && (0.1..=4.0).contains(&self.speed)
    }
}

/// The stored form. Unknown members are ignored, so an optional one can be added without a new version.
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(default)]
    main: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    open: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    camera: Option<StoredCamera>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    view: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clock: Option<Playback>,
}

/// A number that is not finite is written as `null`, which costs the camera and not the scene.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredCamera {
    /// Position, orientation, focal distance and angle of view.
    Perspective([Option<f32>; 9]),
    /// Position, orientation, focal distance and height.
    Orthographic([Option<f32>; 9]),
}

impl StoredCamera {
    fn new(camera: &Camera) -> Self {
        let (Vec3 { x, y, z }, [i, j, k, w]) = (camera.position, camera.orientation.to_array());
        let numbers = |lens| [x, y, z, i, j, k, w, camera.focal_distance, lens].map(Some);
        match camera.lens {
            Lens::Perspective { angle } => Self::Perspective(numbers(angle)),
            Lens::Orthographic { height } => Self::Orthographic(numbers(height)),
        }
    }

    fn camera(&self) -> Option<Camera> {
        let (Self::Perspective(numbers) | Self::Orthographic(numbers)) = self;
        let numbers = numbers.map(|number| number.unwrap_or(f32::NAN));
        let [x, y, z, i, j, k, w, focal_distance, size] = numbers;
        let lens = match self {
            Self::Perspective(_) => Lens::Perspective { angle: size },
            Self::Orthographic(_) => Lens::Orthographic { height: size },
        };
        let orientation = Quat::from_xyzw(i, j, k, w);
        let usable = numbers.iter().all(|number| number.is_finite()) && orientation.is_normalized();
        let camera = Camera { position: Vec3::new(x, y, z), orientation, focal_distance, lens };
        (usable && focal_distance > 0.0 && size > 0.0).then_some(camera)
    }
}

impl Manifest {
    /// One line of JSON.
    pub fn to_json(&self) -> String {
        let camera = self.camera.as_ref().map(StoredCamera::new);
        let Self { main, open, view, clock, .. } = self.clone();
        let stored = Stored { version: VERSION, main, open, camera, view, clock };
        serde_json::to_string(&stored).unwrap_or_default()
    }

    pub fn from_json(json: &[u8]) -> Result<Self, Error> {
        let Stored { version, main, open, camera, view, clock } =
            serde_json::from_slice(json).map_err(|error| Error::DamagedManifest(error.to_string()))?;
        if version > VERSION {
            return Err(Error::NewerVersion);
        }
        let camera = camera.as_ref().and_then(StoredCamera::camera);
        Ok(Self { main, open, camera, view, clock: clock.filter(Playback::is_usable) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_manifest_of_version_1_still_reads() {
        let frozen = concat!(
            r#"{"version":1,"main":"a.iv","open":"b.iv","#,
            r#""camera":{"orthographic":[1.0,2.0,3.0,0.0,0.0,0.0,1.0,5.0,8.0]}}"#
        );
        let lens = Lens::Orthographic { height: 8.0 };
        let camera = Camera { position: Vec3::new(1.0, 2.0, 3.0), lens, ..Camera::default() };
        let manifest = Manifest {
            main: "a.iv".into(),
            open: Some("b.iv".into()),
            camera: Some(camera),
            ..Manifest::default()
        };
        assert_eq!(Manifest::from_json(frozen.as_bytes()), Ok(manifest.clone()));
        assert_eq!(manifest.to_json(), frozen);
    }

    #[test]
    fn the_open_view_is_stored_by_name() {
        let frozen = r#"{"version":1,"main":"","view":{"chain.vectors":"rows","tab":"Matrices"}}"#;
        let view =
            [("tab", "Matrices"), ("chain.vectors", "rows")].map(|(key, value)| (key.into(), value.into()));
        let manifest = Manifest { view: view.into(), ..Manifest::default() };
        assert_eq!(Manifest::from_json(frozen.as_bytes()), Ok(manifest.clone()));
        assert_eq!(manifest.to_json(), frozen);
    }

    #[test]
    fn the_clock_is_stored_unless_it_is_unusable() {
        let frozen = r#"{"version":1,"main":"","clock":{"time":2.5,"playing":false,"speed":0.5}}"#;
        let clock = Some(Playback { time: 2.5, playing: false, speed: 0.5 });
        let manifest = Manifest { clock, ..Manifest::default() };
        assert_eq!(Manifest::from_json(frozen.as_bytes()), Ok(manifest.clone()));
        assert_eq!(manifest.to_json(), frozen);
        for json in [frozen.replace("2.5", "1e300"), frozen.replace("0.5", "-1")] {
            assert_eq!(Manifest::from_json(json.as_bytes()), Ok(Manifest::default()));
        }
    }

    #[test]
    fn later_members_are_ignored_and_later_versions_refused() {
        assert_eq!(Manifest::from_json(br#"{"version":1,"main":"a","time":3}"#).unwrap().main, "a");
        assert_eq!(Manifest::from_json(br#"{"version":2}"#), Err(Error::NewerVersion));
    }

    #[test]
    fn an_unusable_camera_is_left_out() {
        let lost = Camera { position: Vec3::NAN, ..Camera::default() };
        for camera in [lost, Camera { focal_distance: 0.0, ..Camera::default() }] {
            let json = Manifest { camera: Some(camera), ..Manifest::default() }.to_json();
            assert_eq!(Manifest::from_json(json.as_bytes()), Ok(Manifest::default()));
        }
    }
}
