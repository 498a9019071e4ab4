//! The view's requests and frames. It keeps whatever a request has in common with the last.

use super::broadphase::{Broadphase, Choice, Parts};
use super::layout::{Circle, Crowd, Layout};
use super::question::{Answer, Question};
use crate::support::array::Array;
use crate::support::input::{Result, within};
use crate::support::timing::timed;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Deserialize)]
struct Setup {
    layout: Layout,
    count: u32,
    structure: Choice,
}

#[derive(Deserialize)]
pub struct Request {
    setup: Setup,
    step: u32,
    question: Question,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    /// The centre and the radius of each.
    circles: Array<f32>,
    /// The largest, giants aside.
    diameter: f32,
    parts: Parts,
    answer: Answer,
    /// The grid's cell for the body whose tests are traced.
    own_cell: Option<[f32; 4]>,
    /// In milliseconds. There is none if the structure was up to date.
    build_time: Option<f64>,
}

struct Scene {
    setup: Setup,
    crowd: Crowd,
    diameter: f32,
    broadphase: Broadphase,
    /// The step that the circles and the broadphase are at.
    step: Option<u32>,
    circles: Vec<Circle>,
}

impl Scene {
    fn new(setup: Setup) -> Result<Self> {
        let crowd = Crowd::new(setup.layout, setup.count as usize);
        let diameter = 2.0 * crowd.radius as f32;
        let broadphase = Broadphase::new(setup.structure, diameter)?;
        Ok(Self { setup, crowd, diameter, broadphase, step: None, circles: Vec::new() })
    }

    /// Gives the time that the structure took.
    fn go_to(&mut self, step: u32) -> Result<f64> {
        self.circles = self.crowd.at(step);
        let boxes: Vec<_> = self.circles.iter().map(Circle::aabb).collect();
        let (outcome, time) = timed(|| self.broadphase.update(&boxes));
        outcome?;
        self.step = Some(step);
        Ok(time)
    }
}

#[derive(Default)]
pub struct View {
    scene: Option<Scene>,
}

impl View {
    pub fn frame(&mut self, &Request { setup, step, question }: &Request) -> Result<Frame> {
        within("the number of circles", setup.count, 100..=100_000)?;
        if let Question::Overlaps { body } = question {
            within("the chosen body", body, 0..=setup.count - 1)?;
        }
        // Going back is a reset, after which a BVH must not keep the shape that it had.
        let kept = self.scene.take().filter(|scene| scene.setup == setup && scene.step <= Some(step));
        let scene = self.scene.insert(kept.map_or_else(|| Scene::new(setup), Ok)?);
        let build_time = if scene.step == Some(step) { None } else { Some(scene.go_to(step)?) };
        let Scene { broadphase, circles, diameter, .. } = scene;
        Ok(Frame {
            circles: circles.iter().flat_map(|circle| [circle.x, circle.y, circle.radius]).collect(),
            diameter: *diameter,
            parts: broadphase.parts(),
            answer: question.ask(broadphase, circles),
            own_cell: match question {
                Question::Near { .. } => None,
                Question::Overlaps { body } => broadphase.cell_of(body as usize, &circles[body as usize].aabb()),
            },
            build_time,
        })
    }
}
