//! A run that can be taken up again: its stepper, and what the pictures and trajectories need beside it.

use super::cell::Cell;
use super::text::decode;
use super::xyz::elements;
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use sweptgrid::Stepper;
use sweptgrid::nalgebra::Vector3;

/// All that isn't in the stepper.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    /// The name and atomic number of each sphere. They are the first bodies.
    pub species: Vec<(String, usize)>,
    pub cell: Cell,
    /// Down the y axis.
    pub gravity: f64,
    /// In which the fastest sphere first flew a typical diameter.
    pub crossing_time: f64,
    /// How long it runs unless told otherwise.
    pub duration: Option<f64>,
}

/// Its box is upright, from `low` to `high`.
#[derive(Serialize, Deserialize)]
struct SettingV1 {
    species: Vec<String>,
    periodic: [bool; 3],
    low: [f64; 3],
    high: [f64; 3],
    gravity: f64,
    crossing_time: f64,
    duration: Option<f64>,
}

impl From<SettingV1> for Setting {
    fn from(SettingV1 { species, periodic, low, high, gravity, crossing_time, duration }: SettingV1) -> Self {
        let species = species.iter().map(|name| (name.clone(), elements::by_symbol(name).unwrap_or(0))).collect();
        let edges = [0, 1, 2].map(|a| Vector3::ith(a, high[a] - low[a]).into());
        Self { species, cell: Cell { origin: low, edges, periodic }, gravity, crossing_time, duration }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Checkpoint<S, T> {
    V1 { setting: SettingV1, stepper: T },
    V2 { setting: S, stepper: T },
}

pub fn read(bytes: &[u8]) -> Result<(Setting, Stepper<f64>), String> {
    let checkpoint = serde_json::from_str::<Checkpoint<Setting, Stepper<f64>>>(&decode(bytes));
    let (setting, stepper) = match checkpoint.map_err(|error| format!("not a checkpoint: {error}"))? {
        Checkpoint::V1 { setting, stepper } => (setting.into(), stepper),
        Checkpoint::V2 { setting, stepper } => (setting, stepper),
    };
    if setting.species.len() > stepper.len() || !setting.cell.has_room() {
        return Err("the checkpoint has more species than bodies, or an empty box".into());
    }
    Ok((setting, stepper))
}

pub fn write(out: impl Write, setting: &Setting, stepper: &Stepper<f64>) -> io::Result<()> {
    Ok(serde_json::to_writer(out, &Checkpoint::V2 { setting, stepper })?)
}
