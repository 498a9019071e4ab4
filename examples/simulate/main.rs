//! Runs hard spheres through the whole pipeline: pairs, dated events, and the stepper.

mod cell;
mod checkpoint;
#[path = "../support/film.rs"]
mod film;
mod options;
#[path = "../support/output.rs"]
mod output;
mod recorder;
mod run;
mod scene;
#[path = "../support/text.rs"]
mod text;
mod trajectory;
#[path = "../support/xyz/mod.rs"]
#[allow(dead_code, reason = "the reader also serves programs that run nothing")]
mod xyz;

use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    run::run(&options::Options::parse(), &mut std::io::stdout())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
