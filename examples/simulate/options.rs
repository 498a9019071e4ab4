//! The command line.

use clap::Parser;
use std::path::PathBuf;

/// Runs hard spheres from collision to collision, and draws them.
#[derive(Parser)]
pub struct Options {
    /// An XYZ or extended XYZ file. Without one, a built-in scene runs.
    pub file: Option<PathBuf>,
    /// The frame of the file to start from: 0 is the first, and -1 the last.
    #[arg(long, default_value_t = 0, allow_negative_numbers = true, requires = "file")]
    pub from_frame: isize,
    /// Stop after this many collisions [default: a million for a file, without gravity].
    #[arg(long)]
    pub collisions: Option<u64>,
    /// Stop at this time [default: when the fastest sphere has flown a million diameters, or a hundred with
    /// nothing to hit, or under gravity after five times the fall from the top].
    #[arg(long)]
    pub time: Option<f64>,
    /// The radius of spheres that the file gives none [default: just clear of the closest pair, and of the walls].
    #[arg(long)]
    pub radius: Option<f64>,
    /// Seeds the thermal velocities, where the file has none.
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// The acceleration down the y axis.
    #[arg(long, default_value_t = 0.0, allow_negative_numbers = true)]
    pub gravity: f64,
    /// Of the spheres, from 0 to 1.
    #[arg(long, default_value_t = 1.0)]
    pub restitution: f64,
    /// Of the spheres, on each other and on the walls.
    #[arg(long, default_value_t = 0.0)]
    pub friction: f64,
    /// Where to save the final state, for --resume.
    #[arg(long)]
    pub checkpoint: Option<PathBuf>,
    /// Go on from a checkpoint. Its clock runs on, and --collisions counts from there.
    #[arg(long, conflicts_with_all = ["file", "from_frame", "radius", "seed", "gravity", "restitution", "friction"])]
    pub resume: Option<PathBuf>,
    /// How many frames the picture and the trajectory have. The last is the final state.
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: u32,
    /// Where the animated picture goes.
    #[arg(long, default_value = "simulate.gif")]
    pub picture: PathBuf,
    /// Also write the frames as extended XYZ, which ASE and OVITO open.
    #[arg(long)]
    pub trajectory: Option<PathBuf>,
}

impl Options {
    /// The files that a run writes.
    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.picture].into_iter().chain(&self.trajectory).chain(&self.checkpoint)
    }
}
