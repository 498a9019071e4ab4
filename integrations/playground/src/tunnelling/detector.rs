//! The two ways to find a step's impacts.

use sweptgrid::{Pair, Result, RigidBody, SpatialHashGrid, Sweep, closest_approach};

pub struct Hit {
    pub pair: Pair,
    /// Within the step, from 0 to 1.
    pub time: f64,
    pub point: [f64; 2],
}

pub enum Detector {
    /// Moves the bodies, and looks for exact shapes that overlap.
    Overlap(SpatialHashGrid<f64>),
    Sweep(Sweep<f64>),
}

impl Detector {
    /// `bodies_at` takes a time within the step.
    pub fn hits(&mut self, bodies_at: impl Fn(f64) -> Vec<RigidBody<f64>>) -> Result<Vec<Hit>> {
        match self {
            Self::Overlap(grid) => {
                let (bodies, mut hits) = (bodies_at(1.0), Vec::new());
                grid.populate(&bodies)?;
                for pair in grid.query_pairs() {
                    let (i, j) = pair.indices();
                    let approach = closest_approach(&bodies[i], &bodies[j], 0.0)?;
                    if approach.distance <= 0.0 {
                        let [point, _] = approach.points();
                        hits.push(Hit { pair, time: 1.0, point: point.xy().into() });
                    }
                }
                Ok(hits)
            }
            Self::Sweep(sweep) => {
                let events = sweep.events(&bodies_at(0.0), 1.0)?.iter();
                Ok(events
                    .map(|event| Hit { pair: event.pair, time: event.time, point: event.point.xy().into() })
                    .collect())
            }
        }
    }
}
