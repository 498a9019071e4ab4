//! Brings its own narrow phase, parry's, to `Sweep::refined_events`. That hands over loose bounds,
//! where `Sweep::events` solves each pair itself.

use parry3d::query::cast_shapes_nonlinear;
use sweptgrid::{Event, RigidBody, Sweep};
use sweptgrid_benches::narrow::{motion, shape};
use sweptgrid_testkit::random::{Random, cast};

const DT: f32 = 0.1;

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
    let (tight, mut asked) = (sweep.events(&bodies, DT)?.to_vec(), 0);
    let refined = sweep.refined_events(&bodies, DT, |event| {
        asked += 1;
        refine(&bodies, event)
    })?;
    println!("Among {} tumbling planks parry was asked about {asked} pairs, and kept {}.", bodies.len(), refined.len());
    // Planks that start in contact have an event from parry, and from `events` only if they get deeper.
    let later: Vec<_> = refined.iter().filter(|event| event.time > 0.0).collect();
    let own = |event: &Event<f32>| tight.iter().find(|own| own.pair == event.pair);
    let shared: Vec<_> = later.iter().filter_map(|event| Some((event, own(event)?))).collect();
    println!("`Sweep::events` has {}, with {} of parry's {} that start apart:", tight.len(), shared.len(), later.len());
    for (event, own) in shared.iter().take(5) {
        println!("  {:?} at {:.2}: t = {:.5}, and {:.5} by parry", own.pair.indices(), own.point, own.time, event.time);
    }
    Ok(())
}
