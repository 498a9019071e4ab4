//! A run that can be taken up again: its stepper, and what the pictures and trajectories need beside it.

use serde::{Deserialize, Serialize};
use std::path::Path;
use sweptgrid::Stepper;

/// All that isn't in the stepper.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    /// Of the spheres, which are the first bodies.
    pub species: Vec<String>,
    /// The file's cell, if it had one, and on which axes that is periodic.
    pub origin: [f64; 3],
    pub sides: Option<[f64; 3]>,
    pub periodic: [bool; 3],
    /// The corners of the box that the spheres are in.
    pub low: [f64; 3],
    pub high: [f64; 3],
    /// Down the y axis.
    pub gravity: f64,
    /// In which the fastest sphere first flew a typical diameter.
    pub crossing_time: f64,
    /// How long it runs unless told otherwise.
    pub duration: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Checkpoint<S, T> {
    V1 { setting: S, stepper: T },
}

pub fn read(bytes: &[u8]) -> Result<(Setting, Stepper<f64>), String> {
    let checkpoint = serde_json::from_str::<Checkpoint<Setting, Stepper<f64>>>(&crate::text::decode(bytes));
    let Checkpoint::V1 { setting, stepper } = checkpoint.map_err(|error| format!("not a checkpoint: {error}"))?;
    if setting.species.len() > stepper.len() || !(0..3).all(|a| setting.low[a] < setting.high[a]) {
        return Err("the checkpoint has more species than bodies, or an empty box".into());
    }
    Ok((setting, stepper))
}

/// An earlier checkpoint at that path stays whole until this one is.
pub fn write(path: &Path, setting: &Setting, stepper: &Stepper<f64>) -> std::io::Result<()> {
    let partial = path.with_added_extension("partial");
    std::fs::write(&partial, serde_json::to_vec(&Checkpoint::V1 { setting, stepper })?)?;
    std::fs::rename(partial, path)
}
