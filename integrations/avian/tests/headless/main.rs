//! Avian on sweptgrid, without a window.

mod edits;
mod random;

use avian3d::math::{Scalar, Vector};
use avian3d::prelude::*;
use bevy::app::PluginGroupBuilder;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use std::time::Duration;
use sweptgrid_avian::WithSweptGrid;

const BODIES: usize = 500;
const STEPS: usize = 240;

fn app(physics: PluginGroupBuilder) -> App {
    let (mut app, step) = (App::new(), Duration::from_secs_f64(1.0 / 60.0));
    app.add_plugins((MinimalPlugins, TransformPlugin, physics));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(step)).insert_resource(Time::<Fixed>::from_duration(step));
    app
}

fn run(app: &mut App, steps: usize) {
    (0..steps).for_each(|_| app.update());
}

/// Steps checked.
#[derive(Resource, Default)]
struct Checks(usize);

/// Touching colliders have overlapping boxes, so a sweep along x finds every pair that matters.
fn no_pair_is_missing(
    colliders: Query<(Entity, &ColliderAabb, &RigidBody)>,
    contacts: Res<ContactGraph>,
    mut checks: ResMut<Checks>,
) {
    let mut boxes: Vec<_> = colliders.iter().collect();
    boxes.sort_by(|a, b| a.1.min.x.total_cmp(&b.1.min.x));
    for (at, &(a, aabb, body)) in boxes.iter().enumerate() {
        for &(b, other, other_body) in boxes[at + 1..].iter().take_while(|other| other.1.min.x <= aabb.max.x) {
            let needed = aabb.intersects(other) && (body.is_dynamic() || other_body.is_dynamic());
            assert!(!needed || contacts.contains(a, b), "step {}: {a} and {b} are missing", checks.0);
        }
    }
    checks.0 += 1;
}

/// The mean height and the mean speed at the end.
fn drop_pile(physics: PluginGroupBuilder) -> (Scalar, Scalar) {
    let mut app = app(physics);
    app.init_resource::<Checks>().add_systems(PhysicsSchedule, no_pair_is_missing.in_set(BroadPhaseSystems::Last));
    app.finish();
    app.world_mut().spawn((
        RigidBody::Static,
        Collider::cuboid(400.0, 1.0, 400.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    for k in 0..BODIES {
        let collider =
            [Collider::sphere(0.45), Collider::cuboid(0.8, 0.6, 0.7), Collider::capsule(0.25, 0.5)][k % 3].clone();
        let place =
            Vec3::new((k % 11) as f32, 0.6 + (k / 121) as f32, (k / 11 % 11) as f32) * 1.15 + 0.05 * (k as f32).sin();
        let pose = Transform::from_translation(place).with_rotation(Quat::from_rotation_z(k as f32));
        app.world_mut().spawn((RigidBody::Dynamic, collider, pose, LinearDamping(1.0), AngularDamping(3.0)));
    }
    run(&mut app, STEPS);
    let &Checks(steps) = app.world().resource();
    assert!(steps >= STEPS - 2, "only {steps} steps ran");
    let mut bodies = app.world_mut().query::<(&RigidBody, &Position, &LinearVelocity)>();
    let bodies: Vec<_> =
        bodies.iter(app.world()).filter(|body| body.0.is_dynamic()).map(|body| (body.1.y, body.2.length())).collect();
    assert!(bodies.len() == BODIES && bodies.iter().all(|body| body.0 > 0.1), "a body sank through the floor");
    bodies.iter().fold((0.0, 0.0), |sum, body| (sum.0 + body.0 / BODIES as Scalar, sum.1 + body.1 / BODIES as Scalar))
}

#[test]
fn a_pile_settles_as_it_does_on_avians_own_broadphase() {
    let ours = drop_pile(PhysicsPlugins::default().with_sweptgrid());
    let theirs = drop_pile(PhysicsPlugins::default().build());
    println!("mean height and speed: {ours:?} and {theirs:?}");
    assert!((ours.0 / theirs.0 - 1.0).abs() < 0.03);
    assert!(ours.1 < 0.1 && theirs.1 < 0.1);
}

#[derive(SystemParam)]
struct RefuseAll;

impl CollisionHooks for RefuseAll {
    fn filter_pairs(&self, _: Entity, _: Entity, _: &mut Commands) -> bool {
        false
    }
}

#[test]
fn layers_sensors_hooks_joints_and_sleep_are_honoured() {
    let mut app = app(PhysicsPlugins::default().with_collision_hooks::<RefuseAll>().with_sweptgrid());
    app.insert_resource(Gravity::ZERO).finish();
    let world = app.world_mut();
    let [plain, layered, sensed, hooked, jointed, resting] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|row| {
        [0.0, 0.999].map(|x| {
            world.spawn((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(x, 0.0, 10.0 * row))).id()
        })
    });
    world.entity_mut(layered[0]).insert(CollisionLayers::NONE);
    world.entity_mut(sensed[0]).insert(Sensor);
    world.entity_mut(hooked[0]).insert(ActiveCollisionHooks::FILTER_PAIRS);
    let joint =
        world.spawn((DistanceJoint::new(jointed[0], jointed[1]).with_limits(0.0, 2.0), JointCollisionDisabled)).id();
    let solid = |app: &App, [a, b]: [Entity; 2]| {
        app.world().resource::<ContactGraph>().get(a, b).map(|(_, pair)| pair.generates_constraints())
    };

    run(&mut app, 4);
    assert_eq!(
        [plain, layered, sensed, hooked, jointed].map(|pair| solid(&app, pair)),
        [Some(true), None, Some(false), None, None]
    );
    app.world_mut().despawn(joint);
    app.world_mut().despawn(plain[0]);
    app.world_mut().entity_mut(layered[0]).insert(CollisionLayers::DEFAULT);
    run(&mut app, 2);
    assert_eq!([plain, layered, jointed].map(|pair| solid(&app, pair).is_some()), [false, true, true]);

    run(&mut app, 120);
    assert!(app.world().entity(resting[0]).contains::<Sleeping>() && solid(&app, resting).is_some());
    app.world_mut().spawn((
        RigidBody::Dynamic,
        Collider::sphere(0.5),
        Transform::from_xyz(-3.0, 0.0, 50.0),
        LinearVelocity(Vector::X * 10.0),
    ));
    run(&mut app, 40);
    assert!(app.world().entity(resting[1]).get::<Position>().unwrap().x > 1.5);
}
