//! The files of a run. All are opened before it starts, and replace earlier ones only when it has ended.

use super::film::Film;
use super::options::Options;
use super::output::Output;
use super::scene::Scene;
use super::{checkpoint, trajectory};
use std::error::Error;
use std::path::{Path, PathBuf};

pub struct Recorder {
    film: Film,
    trajectory: Option<Output>,
    checkpoint: Option<Output>,
}

impl Recorder {
    pub fn new(options: &Options, scene: &Scene) -> Result<Self, Box<dyn Error>> {
        let files: Vec<_> = options.outputs().filter_map(|path| regular_file(path)).collect();
        if let Some(twice) = (0..files.len()).find(|&k| files[..k].contains(&files[k])) {
            return Err(format!("{} is given for two outputs", files[twice].display()).into());
        }
        let [low, high] = scene.setting.cell.bounds().map(|corner| corner.xy().into());
        Ok(Self {
            film: Film::new(&options.picture, low, high, 480)?,
            trajectory: options.trajectory.as_deref().map(Output::create).transpose()?,
            checkpoint: options.checkpoint.as_deref().map(Output::create).transpose()?,
        })
    }

    pub fn frame(&mut self, scene: &Scene) -> Result<(), Box<dyn Error>> {
        scene.draw(&mut self.film);
        self.film.cut()?;
        Ok(self.trajectory.iter_mut().try_for_each(|out| trajectory::write(out, scene))?)
    }

    /// A file that fails does not keep the others from being saved.
    pub fn finish(self, scene: &Scene) -> Result<(), Box<dyn Error>> {
        let save =
            |mut out: Output| checkpoint::write(&mut out, &scene.setting, &scene.stepper).and_then(|()| out.finish());
        let saved = self.checkpoint.map_or(Ok(()), save).and(self.trajectory.map_or(Ok(()), Output::finish));
        let drawn = self.film.finish();
        saved?;
        drawn
    }

    /// The message for a run that the stepper ended. The frames that led up to it are kept.
    pub fn give_up(self, cause: &dyn Error) -> String {
        match self.trajectory.map(Output::set_aside) {
            None => cause.to_string(),
            Some(Ok(path)) => format!("{cause}; the frames so far are in {}", path.display()),
            Some(Err(error)) => format!("{cause}; {error}"),
        }
    }
}

/// `None` for a device, such as `/dev/null`, which can take any number of outputs.
fn regular_file(path: &Path) -> Option<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path)).ok().filter(|file| file.is_file() || !file.exists())
}
