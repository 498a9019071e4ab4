//! The view's requests and frames. Another setup starts the count afresh.

use super::detector::Detector;
use super::gallery::{Gallery, Score};
use super::lane::{LANES, LENGTH, Lane, Round, Setup, WIDTH};
use crate::support::input::{Result, within};
use serde::{Deserialize, Serialize};
use sweptgrid::{SpatialHashGrid, Sweep};

#[derive(Deserialize)]
pub struct Request {
    setup: Setup,
    restart: bool,
    advance: bool,
}

#[derive(Serialize)]
pub struct Frame {
    step: u32,
    /// The length and the width of a lane.
    lane: [f64; 2],
    rounds: Vec<Round>,
    overlap: Score,
    sweep: Score,
}

struct Scene {
    setup: Setup,
    step: u32,
    lanes: Vec<Lane>,
    /// The latest of each lane.
    rounds: Vec<Round>,
    galleries: [Gallery; 2],
}

impl Scene {
    fn new(setup: Setup) -> Self {
        let mut lanes: Vec<_> = (0..LANES).map(Lane::new).collect();
        let rounds = lanes.iter_mut().map(|lane| lane.fire_if_due(&setup, 0).expect("a new lane is due")).collect();
        let galleries =
            [Detector::Overlap(SpatialHashGrid::default()), Detector::Sweep(Sweep::new())].map(Gallery::new);
        Self { setup, step: 0, lanes, rounds, galleries }
    }

    fn advance(&mut self) -> Result<()> {
        self.galleries.iter_mut().try_for_each(|gallery| gallery.advance(&self.rounds, self.step))?;
        self.step += 1;
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            if let Some(round) = lane.fire_if_due(&self.setup, self.step) {
                self.rounds[index] = round;
                self.galleries.iter_mut().for_each(|gallery| gallery.reload(index));
            }
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct View {
    scene: Option<Scene>,
}

impl View {
    pub fn frame(&mut self, &Request { setup, restart, advance }: &Request) -> Result<Frame> {
        within("the speed", setup.speed, 0.1..=1000.0)?;
        within("the spin", setup.spin, 0.0..=10.0)?;
        within("the thickness of a wall", setup.wall, 0.0..=4.0)?;
        self.scene.take_if(|scene| restart || scene.setup != setup);
        let scene = self.scene.get_or_insert_with(|| Scene::new(setup));
        if advance {
            scene.advance()?;
        }
        let [overlap, sweep] = scene.galleries.each_ref().map(|gallery| gallery.score.clone());
        Ok(Frame { step: scene.step, lane: [LENGTH, WIDTH], rounds: scene.rounds.clone(), overlap, sweep })
    }
}
