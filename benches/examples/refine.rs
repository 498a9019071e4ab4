//! Refines conservative events with parry's shape casts.

use parry3d::query::{NonlinearRigidMotion, cast_shapes_nonlinear};
use sweptgrid::{Event, RigidBody, Sweep};
use sweptgrid_benches::narrow::{pose, shape, vector};
use sweptgrid_testkit::random::{Random, cast};

const DT: f32 = 0.1;

fn motion(body: &RigidBody<f32>) -> NonlinearRigidMotion {
    NonlinearRigidMotion::new(pose(body), vector([0.0; 3]), vector(body.velocity()), vector(body.angular_velocity()))
}

fn refine(bodies: &[RigidBody<f32>], mut event: Event<f32>) -> Option<Event<f32>> {
    let (a, b) = (&bodies[event.pair.indices().0], &bodies[event.pair.indices().1]);
    let Some((shape_a, shape_b)) = shape(a).zip(shape(b)) else { return Some(event) };
    // Nothing happens before the conservative time, so the cast can start there.
    let Ok(hit) = cast_shapes_nonlinear(&motion(a), &*shape_a, &motion(b), &*shape_b, event.time as f32, DT, true)
    else {
        return Some(event);
    };
    let hit = hit?;
    let at_impact = motion(a).position_at_time(hit.time_of_impact);
    event.time = hit.time_of_impact.min(DT).into();
    event.point = (at_impact * hit.witness1).to_array().into();
    event.normal = (at_impact.rotation * hit.normal1).to_array().into();
    event.conservative = false;
    Some(event)
}

fn main() -> sweptgrid::Result<()> {
    let random = &mut Random::new(1);
    let plank = |_| {
        let body = RigidBody::cuboid(cast::<f32>(random.point(0.0, 60.0)), [1.0, 0.1, 0.3])
            .with_rotation(random.rotation::<f32>());
        body.with_velocity(cast(random.gaussian3() * 30.0)).with_angular_velocity(cast(random.gaussian3() * 5.0))
    };
    let (bodies, mut sweep) = ((0..2000).map(plank).collect::<Vec<_>>(), Sweep::default());
    println!("{} conservative events among {} tumbling planks", sweep.events(&bodies, DT)?.len(), bodies.len());
    let events = sweep.refined_events(&bodies, DT, |event| refine(&bodies, event))?;
    println!("{} are real, by parry", events.len());
    for event in events.iter().filter(|event| event.time > 0.0).take(5) {
        println!("  t = {:.5}: {:?} at {:.2}", event.time, event.pair.indices(), event.point);
    }
    Ok(())
}
