//! The lanes under one detector, and its score.

use super::detector::{Detector, Hit};
use super::lane::{LANES, Round};
use serde::Serialize;
use sweptgrid::Result;

/// What has come of a round.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Outcome {
    #[default]
    Flying,
    /// The time is since it was fired.
    Stopped {
        time: f64,
        point: [f64; 2],
    },
    Through,
}

#[derive(Clone, Default, Serialize)]
pub struct Score {
    /// Of each lane's latest round.
    outcomes: [Outcome; LANES],
    stopped: u32,
    through: u32,
}

pub struct Gallery {
    detector: Detector,
    pub score: Score,
}

impl Gallery {
    pub fn new(detector: Detector) -> Self {
        Self { detector, score: Score::default() }
    }

    pub fn reload(&mut self, lane: usize) {
        self.score.outcomes[lane] = Outcome::Flying;
    }

    /// Goes from `step` to the next. `rounds` are by lane.
    pub fn advance(&mut self, rounds: &[Round], step: u32) -> Result<()> {
        let Score { outcomes, stopped, through } = &mut self.score;
        let flying: Vec<_> = (0..LANES).filter(|&lane| outcomes[lane] == Outcome::Flying).collect();
        let age = |lane: usize| f64::from(step - rounds[lane].fired);
        let bodies_at =
            |time: f64| flying.iter().flat_map(|&lane| rounds[lane].bodies_after(age(lane) + time)).collect();
        for Hit { pair, time, point } in self.detector.hits(bodies_at)? {
            // Each lane has two bodies, which meet no others.
            let lane = flying[pair.indices().0 / 2];
            outcomes[lane] = Outcome::Stopped { time: age(lane) + time, point };
            *stopped += 1;
        }
        for &lane in &flying {
            if outcomes[lane] == Outcome::Flying && rounds[lane].has_passed_after(age(lane) + 1.0) {
                outcomes[lane] = Outcome::Through;
                *through += 1;
            }
        }
        Ok(())
    }
}
