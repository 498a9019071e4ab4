//! Asks a structure a question, and notes what it tested and found.

use super::broadphase::Broadphase;
use super::layout::Circle;
use crate::support::array::Array;
use crate::support::timing::{mean_time, timed};
use serde::{Deserialize, Serialize};
use std::hint::black_box;
use sweptgrid::internals::{tested_by_body, tested_by_query};

/// A search that takes longer isn't run again without its trace, which is then a small part of its time.
const SLOW_MS: f64 = 30.0;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Question {
    /// Which circles touch this one?
    Near { x: f32, y: f32, radius: f32 },
    /// Which circles touch each other? The tests of one body are traced.
    Overlaps { body: u32 },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    /// The bodies that were found, or the pairs as two bodies each.
    found: Array<u32>,
    /// The bodies that the query tested, or that the traced body did.
    tested: Array<u32>,
    /// How many times one box was tested against another.
    tests: u64,
    /// The milliseconds of the search, with the test of the circles.
    query_time: f64,
}

impl Question {
    pub fn ask(self, broadphase: &Broadphase, circles: &[Circle]) -> Answer {
        let (mut found, mut tests) = (Vec::new(), 0);
        let search = || tests = self.search(broadphase, circles, &mut found);
        let (tested, mut query_time) = timed(|| match self {
            Self::Near { .. } => tested_by_query(search),
            Self::Overlaps { body } => tested_by_body(body, search),
        });
        if query_time < SLOW_MS {
            query_time = mean_time(|| _ = black_box(self.search(broadphase, circles, &mut found)));
        }
        Answer { found: Array(found), tested: Array(tested), tests, query_time }
    }

    /// Gives the number of tests.
    fn search(self, broadphase: &Broadphase, circles: &[Circle], found: &mut Vec<u32>) -> u64 {
        found.clear();
        match self {
            Self::Near { x, y, radius } => {
                let probe = Circle { x, y, radius };
                broadphase.find_in_aabb(&probe.aabb(), |body| {
                    if probe.touches(&circles[body]) {
                        found.push(body as u32);
                    }
                })
            }
            Self::Overlaps { .. } => broadphase.find_pairs(|i, j| {
                if circles[i].touches(&circles[j]) {
                    found.extend([i as u32, j as u32]);
                }
            }),
        }
    }
}
