//! The benchmark scenes: layouts in motion.

use crate::data;
use crate::layouts::{self, HOSTILE, Placed};
use crate::random::{Random, Vec3, cast, wide};
use sweptgrid::{Aabb, RigidBody, Scalar};

/// Bodies that each move a tenth of their radius a frame, in a direction of their own.
pub struct Scene {
    pub bodies: Vec<Placed>,
    pub steps: Vec<Vec3>,
}

/// The name of each scene, as a layout and a body count, or a mesh.
pub fn names() -> Vec<String> {
    let sized = ["sparse", "dense"]
        .into_iter()
        .flat_map(|kind| ["100", "300", "1k", "10k", "100k", "1M"].map(|size| format!("{kind} {size}")));
    let usual = ["blobs 100k", "column 10k", "sheet 100k", "mixed 100k", "cloth-ball edges", "cloth-funnel faces"];
    let hostile =
        ["100k", "10k", "1k", "300", "100"].into_iter().flat_map(|size| HOSTILE.map(|kind| format!("{kind} {size}")));
    sized.chain(usual.map(String::from)).chain(hostile).collect()
}

fn placed<T: Scalar>(boxes: &[Aabb<T>]) -> Vec<Placed> {
    let halves = boxes.iter().map(|aabb| (wide(aabb.min()) / 2.0, wide(aabb.max()) / 2.0));
    halves.map(|(min, max)| (min + max, max - min)).collect()
}

impl Scene {
    /// `None` for an unknown name, or a mesh without its data folder.
    pub fn named(name: &str) -> Option<Self> {
        let (kind, size) = name.rsplit_once(' ')?;
        let mut bodies = if ["cloth-ball edges", "cloth-ball faces", "cloth-funnel faces"].contains(&name) {
            data::folder()?;
            placed(&data::boxes(&format!("{kind}-{size}.boxes")))
        } else {
            layouts::USUAL.iter().chain(&HOSTILE).find(|&&known| known == kind)?;
            layouts::layout(kind, size.replace('k', "000").replace('M', "000000").parse().ok()?, 1)
        };
        let mut random = Random::new(2);
        random.shuffle(&mut bodies);
        Some(Self::set_moving(bodies, &mut random))
    }

    /// In the order given.
    pub fn of_boxes(boxes: &[Aabb<f64>]) -> Self {
        Self::set_moving(placed(boxes), &mut Random::new(2))
    }

    fn set_moving(bodies: Vec<Placed>, random: &mut Random) -> Self {
        // A flat world stays flat.
        let free = Vec3::from_fn(|a, _| f64::from(bodies.iter().any(|(centre, _)| centre[a] != 0.0)));
        let mut heading = || random.direction().component_mul(&free).try_normalize(0.0).unwrap_or_default();
        Self { steps: bodies.iter().map(|(_, half)| heading() * 0.1 * half.min()).collect(), bodies }
    }

    pub fn boxes(&self, frame: usize) -> Vec<Aabb<f32>> {
        let moved =
            self.bodies.iter().zip(&self.steps).map(|(&(centre, half), step)| (centre + step * frame as f64, half));
        layouts::boxes(&moved.collect::<Vec<_>>())
    }

    /// As spheres whose velocity, for a step of 1, is their motion plus `extra` of their index.
    pub fn spheres(&self, frame: usize, mut extra: impl FnMut(usize) -> Vec3) -> Vec<RigidBody<f32>> {
        let sphere = |(k, ((centre, half), step)): (usize, (&Placed, &Vec3))| {
            RigidBody::sphere(cast::<f32>(centre + step * frame as f64), half.x as f32)
                .with_velocity(cast(step + extra(k)))
        };
        self.bodies.iter().zip(&self.steps).enumerate().map(sphere).collect()
    }
}
