//! Walks about a level that the caller has brought.

use crate::controller::{Controller, Stance, World};
use crate::walk::{SPEED, Walker};
use sweptgrid::nalgebra::{Point3, Vector3};
use sweptgrid::{Aabb, Ray};

/// A start is looked for at so many places each way.
const TRIES: i32 = 16;
/// So many seconds are walked in each direction, at most.
const LONGEST_WALK: f32 = 60.0;

/// The lowest place to stand that is over or under the spot nearest the middle that has one.
fn find_start(world: &World, bounds: &Aabb<f32>) -> Option<Point3<f32>> {
    let (controller, size) = (Controller::default(), bounds.max() - bounds.min());
    let mut spots: Vec<_> = (1 - TRIES..TRIES).flat_map(|x| (1 - TRIES..TRIES).map(move |z| (x, z))).collect();
    spots.sort_by_key(|(x, z)| x * x + z * z);
    let stand = |(x, z): (i32, i32)| {
        let share = Vector3::new(x as f32 / TRIES as f32 + 1.0, 0.0, z as f32 / TRIES as f32 + 1.0) / 2.0;
        let from = |point: Point3<f32>| world.query().first_hit(&Ray::new(point, Vector3::y()));
        let lowest = from(bounds.min() + size.component_mul(&share) - Vector3::y());
        let floors =
            std::iter::successors(lowest, |hit| from(hit.point + Vector3::y() * 0.01f32.max(1e-6 * hit.point.y.abs())));
        let rise = controller.half_height + controller.radius / controller.max_slope.cos() + controller.offset;
        let mut places = floors
            .filter(|hit| hit.normal.y.abs() >= controller.max_slope.cos())
            .map(|hit| hit.point + Vector3::y() * rise);
        places.find(|&centre| Walker::at(centre).is_inside(world).is_none())
    };
    spots.into_iter().find_map(stand)
}

/// From the start along each axis, until it is stopped or falls off.
pub fn explore(world: &World, bounds: &Aabb<f32>, from: Option<Point3<f32>>) -> Result<(), String> {
    let start = from.or_else(|| find_start(world, bounds));
    let start = start.ok_or("there is no room to stand: y must be up and the unit a metre, or give --from")?;
    println!("starting at {:.2} {:.2} {:.2}", start.x, start.y, start.z);
    for (name, way) in [("+x", Vector3::x()), ("-x", -Vector3::x()), ("+z", Vector3::z()), ("-z", -Vector3::z())] {
        let (mut walker, mut ending) = (Walker::at(start), "is still walking");
        let mut last_stood = walker.stance;
        while walker.seconds() < LONGEST_WALK {
            let before = walker.stance;
            walker.step(world, way * SPEED)?;
            let Stance { centre, ground } = walker.stance;
            if ground.is_some() {
                last_stood = walker.stance;
            }
            if centre.y < bounds.min().y - 2.0 {
                ending = "falls off";
                break;
            } else if ground.and(before.ground).is_some() && (centre - before.centre).dot(&way) < 1e-3 {
                ending = "is stopped";
                break;
            }
        }
        let Point3 { coords: at } = last_stood.centre;
        println!("along {name} it {ending} at {:.2} {:.2} {:.2}", at.x, at.y, at.z);
    }
    Ok(())
}
