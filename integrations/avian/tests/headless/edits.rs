//! Single edits, mostly to colliders that stand still, so that no move can hide a missed one.

use crate::run;
use avian3d::collider_tree::{ColliderTrees, MovedProxies};
use avian3d::math::Vector;
use avian3d::prelude::*;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use sweptgrid_avian::{Resync, WithSweptGrid};

#[derive(Resource, Default)]
struct Gate {
    open: bool,
    asked: AtomicUsize,
}

#[derive(SystemParam)]
struct GateHook<'w>(Res<'w, Gate>);

impl CollisionHooks for GateHook<'_> {
    fn filter_pairs(&self, _: Entity, _: Entity, _: &mut Commands) -> bool {
        self.0.asked.fetch_add(1, Relaxed);
        self.0.open
    }
}

fn ball(x: f32) -> impl Bundle {
    (RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(x, 0.0, 0.0))
}

/// Two balls whose boxes overlap, too far apart to push each other.
fn two_balls(extra: impl Bundle) -> (App, Entity, Entity) {
    let mut app = crate::app(PhysicsPlugins::default().with_collision_hooks::<GateHook>().with_sweptgrid());
    app.insert_resource(Gravity::ZERO).init_resource::<Gate>().finish();
    let (a, b) = (app.world_mut().spawn((ball(0.0), extra)).id(), app.world_mut().spawn(ball(1.05)).id());
    run(&mut app, 3);
    (app, a, b)
}

fn paired(app: &App, a: Entity, b: Entity) -> bool {
    app.world().resource::<ContactGraph>().get(a, b).is_some()
}

fn place(app: &mut App, entity: Entity, at: Vector) {
    app.world_mut().get_mut::<Position>(entity).unwrap().0 = at;
    run(app, 1);
}

fn proxies(app: &App) -> usize {
    app.world().resource::<ColliderTrees>().iter_trees().map(|tree| tree.proxies.len()).sum()
}

#[test]
fn an_item_is_picked_up_carried_and_dropped() {
    let (mut app, item, neighbour) = two_balls(());
    let hand = app.world_mut().spawn(Transform::default()).id();
    app.world_mut().entity_mut(item).remove::<RigidBody>().insert(ChildOf(hand));
    // It takes the item's old place in the tree.
    let newcomer = app.world_mut().spawn(ball(20.0)).id();
    run(&mut app, 1);
    assert!(paired(&app, item, neighbour));

    app.world_mut().get_mut::<Transform>(hand).unwrap().translation.x = 18.95;
    run(&mut app, 2);
    assert!(!paired(&app, item, neighbour) && paired(&app, item, newcomer));

    app.world_mut().entity_mut(item).remove::<ChildOf>().insert(ball(18.95));
    run(&mut app, 1);
    assert!(app.world().resource::<ContactGraph>().get(item, newcomer).unwrap().1.generates_constraints());
    assert_eq!(proxies(&app), 3);

    place(&mut app, newcomer, Vector::ZERO);
    assert!(paired(&app, newcomer, neighbour) && !paired(&app, item, neighbour) && !paired(&app, item, newcomer));
    app.world_mut().despawn(item);
    assert_eq!(proxies(&app), 2);
}

#[test]
fn a_hook_is_asked_again_only_after_a_move_or_an_edit() {
    let (mut app, a, b) = two_balls(ActiveCollisionHooks::FILTER_PAIRS);
    let asked = |app: &App| app.world().resource::<Gate>().asked.load(Relaxed);
    run(&mut app, 3);
    assert_eq!((asked(&app), paired(&app, a, b)), (1, false));
    app.world_mut().get_mut::<Position>(b).unwrap().y = 0.2;
    place(&mut app, a, Vector::Y * 0.2);
    assert_eq!((asked(&app), paired(&app, a, b)), (2, false));
    app.world_mut().entity_mut(a).insert(ActiveCollisionHooks::FILTER_PAIRS);
    run(&mut app, 1);
    assert_eq!((asked(&app), paired(&app, a, b)), (3, false));

    app.world_mut().resource_mut::<Gate>().open = true;
    place(&mut app, b, Vector::X * 1.05);
    place(&mut app, a, Vector::ZERO);
    assert_eq!((asked(&app), paired(&app, a, b)), (4, true));
}

#[test]
fn a_joint_parts_its_bodies_only_while_it_is_marked() {
    let (mut app, a, b) = two_balls(());
    let joint = app.world_mut().spawn(DistanceJoint::new(a, b).with_limits(0.0, 9.0)).id();
    app.world_mut().entity_mut(joint).insert(JointCollisionDisabled);
    place(&mut app, a, Vector::Y * 0.2);
    assert!(!paired(&app, a, b));
    app.world_mut().entity_mut(joint).remove::<JointCollisionDisabled>();
    run(&mut app, 1);
    assert!(paired(&app, a, b));

    app.world_mut().entity_mut(joint).insert(JointCollisionDisabled);
    app.world_mut().despawn(joint);
    assert!(!paired(&app, a, b));
    run(&mut app, 1);
    assert!(paired(&app, a, b));
}

#[test]
fn a_joint_that_changes_bodies_frees_the_old_pair_when_it_moves() {
    let (mut app, a, b) = two_balls(());
    let third = app.world_mut().spawn(ball(5.0)).id();
    let joint = app.world_mut().spawn((DistanceJoint::new(a, b).with_limits(0.0, 9.0), JointCollisionDisabled)).id();
    run(&mut app, 1);
    assert!(!paired(&app, a, b));
    app.world_mut().get_mut::<DistanceJoint>(joint).unwrap().body2 = third;
    place(&mut app, b, Vector::new(1.05, 0.2, 0.0));
    assert!(paired(&app, a, b));
}

#[test]
fn a_half_space_meets_everything() {
    let (mut app, a, b) = two_balls(());
    let floor = (RigidBody::Static, Collider::half_space(Vector::Y), Transform::from_xyz(0.0, -0.5, 0.0));
    let floor = app.world_mut().spawn(floor).id();
    run(&mut app, 1);
    assert!(paired(&app, a, floor) && paired(&app, b, floor));
}

#[test]
fn resync_restores_a_contact_that_the_program_removed() {
    let (mut app, a, b) = two_balls(());
    app.world_mut().resource_mut::<ContactGraph>().remove_edge(a, b).unwrap();
    app.world_mut().trigger(Resync);
    run(&mut app, 1);
    assert!(paired(&app, a, b));
}

#[test]
fn a_rollback_is_followed() {
    let (mut app, a, b) = two_balls(());
    let (near, far) = (Vector::ZERO, Vector::Y * 9.0);
    place(&mut app, a, far);
    let world = app.world_mut();
    let trees = world.resource::<ColliderTrees>().clone();
    let (moved, contacts) = (world.resource::<MovedProxies>().clone(), world.resource::<ContactGraph>().clone());
    let bounds = *world.get::<avian3d::collision::collider::EnlargedAabb>(a).unwrap();
    place(&mut app, a, near);
    assert!(paired(&app, a, b));

    app.insert_resource(trees).insert_resource(moved).insert_resource(contacts);
    app.world_mut().entity_mut(a).insert((bounds, Position(far)));
    assert!(!paired(&app, a, b));
    place(&mut app, a, near);
    assert!(paired(&app, a, b));
}

/// So far out, boxes a metre apart round to the same `f32`s.
#[cfg(feature = "f64")]
#[test]
fn boxes_keep_their_precision() {
    let (mut app, a, b) = two_balls(());
    app.insert_resource(avian3d::physics_transform::PhysicsTransformConfig {
        transform_to_position: false,
        ..default()
    });
    place(&mut app, a, Vector::X * 1e9);
    place(&mut app, b, Vector::X * (1e9 + 3.0));
    assert!(!paired(&app, a, b));
    place(&mut app, b, Vector::X * (1e9 + 1.05));
    assert!(paired(&app, a, b));
}
