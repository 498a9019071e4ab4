//! Walks about a level that the caller has brought.

use crate::controller::{Controller, Stance, World};
use crate::walk::{SPEED, Walker};
use sweptgrid::nalgebra::{Point3, Vector3};
use sweptgrid::{Ray, RigidBody};

/// A start is looked for at so many places each way.
const TRIES: i32 = 16;
/// Up to here, an `f32` has steps of under a millimetre.
const FARTHEST: f32 = 8000.0;
/// So many seconds are walked in each direction, at most.
const LONGEST_WALK: f32 = 60.0;

/// The highest floor at the spot nearest the middle that has one. A floor winds anticlockwise from above,
/// which tells it from a ceiling or a sky, unless no face does.
fn find_start(world: &World, level: &RigidBody<f32>) -> Option<Point3<f32>> {
    let (controller, bounds) = (Controller::default(), level.aabb());
    let mut spots: Vec<_> = (1 - TRIES..TRIES).flat_map(|x| (1 - TRIES..TRIES).map(move |z| (x, z))).collect();
    spots.sort_by_key(|(x, z)| x * x + z * z);
    let stand = |(x, z): (i32, i32), any_winding: bool| {
        let share = Vector3::new(x as f32 / TRIES as f32 + 1.0, 2.0, z as f32 / TRIES as f32 + 1.0) / 2.0;
        let under = |point: Point3<f32>| Ray::new(point, -Vector3::y()).hit(level);
        let top = bounds.min() + (bounds.max() - bounds.min()).component_mul(&share) + Vector3::y();
        let faces_up = |[a, b, c]: [Point3<f32>; 3]| any_winding || (b - a).cross(&(c - a)).y > 0.0;
        let rise = controller.half_height + controller.radius / controller.max_slope.cos() + controller.offset;
        std::iter::successors(under(top), |hit| under(hit.point - Vector3::y() * 0.01))
            .filter(|hit| hit.normal.y >= controller.max_slope.cos())
            .filter(|hit| hit.triangle().and_then(|index| level.world_triangle(index)).is_some_and(faces_up))
            .map(|hit| hit.point + Vector3::y() * rise)
            .find(|&centre| Walker::at(centre).is_inside(world).is_none())
    };
    [false, true].into_iter().find_map(|any_winding| spots.iter().find_map(|&spot| stand(spot, any_winding)))
}

/// From the start along each axis, until it is stopped or falls off.
pub fn explore(world: &World, level: &RigidBody<f32>, from: Option<Point3<f32>>) -> Result<(), String> {
    let bounds = level.aabb();
    let start = from
        .or_else(|| (bounds.min().y.abs().max(bounds.max().y.abs()) <= FARTHEST).then(|| find_start(world, level))?);
    let start = start.ok_or("there is no room to stand: y must be up and the unit a metre, or give --from")?;
    if start.coords.amax() > FARTHEST {
        return Err(format!("the start is over {FARTHEST} from the origin, where `f32` is too coarse: move the level"));
    }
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
