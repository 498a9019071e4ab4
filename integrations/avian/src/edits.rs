//! The changes that Avian's list of moved proxies doesn't show.
//!
//! That list lacks removals, changes to a proxy in place, and colliders added during a step, since
//! it is cleared as the step ends. Avian also drops contacts whose boxes still overlap:
//!
//! | on | it drops the contacts |
//! |---|---|
//! | adding `Disabled` or `ColliderDisabled`, removing `ColliderMarker`, adding or removing `Sensor` | of the collider |
//! | inserting or removing `RigidBody`, adding `Disabled`, `RigidBodyDisabled` or `BodyIslandNode` | of the body |
//! | adding `JointCollisionDisabled` | between the joint's bodies |
//!
//! Observers run in no set order, so these only note entities, and the next step reads them.

use crate::Resync;
use avian3d::collider_tree::{ColliderTreeProxyKey, ColliderTrees};
use avian3d::dynamics::solver::islands::BodyIslandNode;
use avian3d::dynamics::solver::joint_graph::{JointComponentId, JointGraph, JointGraphEdge};
use avian3d::prelude::*;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use std::time::Duration;

/// Bounds the notes' memory while physics is paused. Past it, all colliders are read afresh.
const MOST_NOTES: usize = 1 << 20;

#[derive(Resource, Default)]
pub(crate) struct Edits {
    /// Whether every collider is to be read afresh.
    pub everything: bool,
    /// Colliders that may have come, gone, changed or lost their contacts.
    pub colliders: Vec<Entity>,
    /// The time taken outside the broadphase's system since it last ran, for the diagnostics.
    pub spent: Duration,
    /// The bodies of each joint that may be keeping a pair apart.
    joints: EntityHashMap<[Entity; 2]>,
}

impl Edits {
    /// Has the pairs between the joint's bodies offered again when it stops parting them.
    pub fn watch_joint(&mut self, joint: &JointGraphEdge) {
        self.joints.insert(joint.entity, [joint.body1, joint.body2]);
    }

    /// Either body has all the pairs between them. A static one may have very many others.
    fn note_joined(&mut self, [first, second]: [Entity; 2], bodies: &Bodies) {
        if let Ok([first, second]) = bodies.get_many([first, second]) {
            self.note(if first.1.is_some_and(RigidBody::is_static) { second.0 } else { first.0 });
        }
    }

    fn note(&mut self, colliders: &[Entity]) {
        if self.colliders.len() > MOST_NOTES {
            self.colliders.clear();
            self.everything = true;
        }
        // One spawn sets off several observers.
        if !self.colliders.ends_with(colliders) {
            self.colliders.extend(colliders);
        }
    }
}

pub(crate) fn observe(app: &mut App) {
    app.init_resource::<Edits>()
        .add_observer(on_collider::<Add, (ColliderMarker, Sensor, ColliderDisabled, Disabled)>)
        .add_observer(on_collider::<Insert, (ColliderOf, CollisionLayers, ActiveCollisionHooks)>)
        .add_observer(on_collider::<Discard, (ColliderDisabled, Disabled)>)
        .add_observer(on_collider::<Remove, (ColliderMarker, ColliderTreeProxyKey, ColliderOf, Sensor)>)
        .add_observer(on_body::<Add, (Disabled, RigidBodyDisabled, BodyIslandNode)>)
        .add_observer(on_body::<Insert, RigidBody>)
        .add_observer(on_body::<Remove, RigidBody>)
        .add_observer(on_joint_end::<Add, (JointDisabled, Disabled)>)
        .add_observer(on_joint_end::<Remove, (JointComponentId, JointCollisionDisabled)>)
        .add_observer(on_parting)
        .add_observer(|_: On<Resync>, mut edits: ResMut<Edits>| edits.everything = true);
}

fn on_collider<E: EntityEvent, B: Bundle>(
    on: On<E, B>,
    colliders: Query<(), (With<ColliderTreeProxyKey>, Allow<Disabled>)>,
    mut edits: ResMut<Edits>,
) {
    let start = Instant::now();
    if colliders.contains(on.event_target()) {
        edits.note(&[on.event_target()]);
    }
    edits.spent += start.elapsed();
}

type Bodies<'w, 's> = Query<'w, 's, (&'static RigidBodyColliders, Option<&'static RigidBody>), Allow<Disabled>>;

fn on_body<E: EntityEvent, B: Bundle>(on: On<E, B>, bodies: Bodies, mut edits: ResMut<Edits>) {
    let start = Instant::now();
    if let Ok((colliders, _)) = bodies.get(on.event_target()) {
        edits.note(colliders);
    }
    edits.spent += start.elapsed();
}

fn on_joint_end<E: EntityEvent, B: Bundle>(on: On<E, B>, bodies: Bodies, mut edits: ResMut<Edits>) {
    let start = Instant::now();
    if let Some(joined) = edits.joints.remove(&on.event_target()) {
        edits.note_joined(joined, &bodies);
    }
    edits.spent += start.elapsed();
}

fn on_parting(on: On<Add, JointCollisionDisabled>, mut commands: Commands) {
    // A joint spawned with the marker may not be in the graph until all observers have run.
    commands.run_system_cached_with(note_parting, on.entity);
}

fn note_parting(In(joint): In<Entity>, joints: Res<JointGraph>, bodies: Bodies, mut edits: ResMut<Edits>) {
    let start = Instant::now();
    if let Some(joint) = joints.get(joint) {
        edits.watch_joint(joint);
        edits.note_joined([joint.body1, joint.body2], &bodies);
    }
    edits.spent += start.elapsed();
}

/// A rollback puts a clone in the place of the trees, and no observer hears of it. Cloning leaves a
/// tree's scratch space behind, so trees that lack the space reserved here have not been seen yet.
pub(crate) fn notice_new_trees(mut trees: ResMut<ColliderTrees>, mut edits: ResMut<Edits>) {
    let start = Instant::now();
    let scratch = &mut trees.bypass_change_detection().standalone_tree.workspace.temp_flags;
    if scratch.capacity() == 0 {
        scratch.reserve(1);
        edits.everything = true;
    }
    edits.spent += start.elapsed();
}
