//! sweptgrid as the broadphase of [Avian](avian3d).
//!
//! ```no_run
//! use avian3d::prelude::*;
//! use bevy::prelude::*;
//! use sweptgrid_avian::WithSweptGrid;
//!
//! App::new().add_plugins((MinimalPlugins, PhysicsPlugins::default().with_sweptgrid())).run();
//! ```
//!
//! Avian goes on keeping its own trees, which serve its spatial queries and say which colliders
//! have moved. This plugin takes over finding the pairs, at a cost that follows what changed.
//! `cargo run --release --example race` times it against Avian's own broadphase.
//!
//! # Versions and precision
//!
//! It works with `avian3d` 0.7, on Bevy 0.19, and with no other version. Avian 0.8 needs a newer
//! Rust than the 1.95 that this crate is tested with.
//!
//! | feature | Avian's precision |
//! |---|---|
//! | `f32`, the default | single |
//! | `f64`, with `default-features = false` | double |
//! | neither | whichever your own dependency on Avian selects |
//!
//! # Differences from Avian's own broadphase
//!
//! - Avian's looks for a collider's pairs only when it leaves its enlarged box. This one also does
//!   in the step after a change of layers, sensor, hooks or body, or the end of a joint. A pair
//!   that a hook refused is asked about again at those times too.
//! - When a collider loses its body, Avian 0.7 leaves a stale proxy in its trees, and a key that
//!   may come to name another collider's. This plugin mends both.
//! - If you take contacts out of the [`ContactGraph`] yourself, trigger [`Resync`]. A rollback that
//!   restores a clone of [`ColliderTrees`](avian3d::collider_tree::ColliderTrees) needs nothing.

mod edits;
mod mirror;
mod repair;

use avian3d::collider_tree::{ColliderTreeProxy, ColliderTreeProxyFlags as Flags, MovedProxies};
use avian3d::collision::CollisionDiagnostics;
use avian3d::collision::contact_types::ContactEdgeFlags;
use avian3d::dynamics::solver::joint_graph::JointGraph;
use avian3d::prelude::*;
use bevy::app::PluginGroupBuilder;
use bevy::ecs::system::{StaticSystemParam, SystemParamItem};
use bevy::platform::time::Instant;
use bevy::prelude::*;
use edits::Edits;
use mirror::{Colliders, Mirror};
use std::marker::PhantomData;

/// Swaps the broadphase in Avian's plugin group.
pub trait WithSweptGrid {
    /// The group with [`SweptGridPlugin`] in place of [`BvhBroadPhasePlugin`].
    fn with_sweptgrid(self) -> PluginGroupBuilder;
}

impl WithSweptGrid for PhysicsPlugins {
    fn with_sweptgrid(self) -> PluginGroupBuilder {
        self.build().disable::<BvhBroadPhasePlugin>().add(SweptGridPlugin::<()>::default())
    }
}

impl<H: CollisionHooks + 'static> WithSweptGrid for avian3d::PhysicsPluginsWithHooks<H>
where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    fn with_sweptgrid(self) -> PluginGroupBuilder {
        self.build().disable::<BvhBroadPhasePlugin<H>>().add(SweptGridPlugin::<H>::default())
    }
}

/// Finds Avian's contact pairs. It honours layers, sensors, the hooks `H`, joints and sleeping.
pub struct SweptGridPlugin<H: CollisionHooks = ()>(PhantomData<H>);

impl<H: CollisionHooks> Default for SweptGridPlugin<H> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<H: CollisionHooks + 'static> Plugin for SweptGridPlugin<H>
where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    fn build(&self, app: &mut App) {
        app.init_resource::<Mirror>().add_observer(repair::on_detach);
        edits::observe(app);
        app.add_systems(
            PhysicsSchedule,
            (edits::notice_new_trees, collect_pairs::<H>).chain().in_set(BroadPhaseSystems::CollectCollisions),
        );
    }
}

/// Has the next step read every collider afresh, and add any contact that is missing:
/// `commands.trigger(Resync)`.
#[derive(Event, Clone, Copy, Debug, Default)]
pub struct Resync;

/// Avian ends contacts by itself, so only new ones are passed on.
fn collect_pairs<H: CollisionHooks>(
    (colliders, moved, joints): (Colliders, Res<MovedProxies>, Res<JointGraph>),
    (mut mirror, mut edits): (ResMut<Mirror>, ResMut<Edits>),
    mut contacts: ResMut<ContactGraph>,
    mut diagnostics: ResMut<CollisionDiagnostics>,
    hooks: StaticSystemParam<H>,
    mut commands: Commands,
) where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    let (start, hooks) = (Instant::now(), hooks.into_inner());
    mirror.follow(&colliders, &moved, &mut edits);
    mirror.offer_pairs(&colliders, |a, b| {
        let joint = a.body.zip(b.body).and_then(|(a, b)| joints.joints_between(a, b).find(|j| j.collision_disabled));
        if let Some(joint) = joint {
            edits.watch_joint(joint);
            return false;
        }
        let hooked = a.has_custom_filter() || b.has_custom_filter();
        if hooked
            && !contacts.contains(a.collider, b.collider)
            && !hooks.filter_pairs(a.collider, b.collider, &mut commands)
        {
            return false;
        }
        add_contact(&mut contacts, a, b);
        true
    });
    diagnostics.broad_phase += start.elapsed() + std::mem::take(&mut edits.spent);
}

/// Does nothing if the contact is there already.
fn add_contact(contacts: &mut ContactGraph, a: &ColliderTreeProxy, b: &ColliderTreeProxy) {
    let (mut edge, flags) = (ContactEdge::new(a.collider, b.collider), a.flags | b.flags);
    (edge.body1, edge.body2) = (a.body, b.body);
    edge.flags.set(ContactEdgeFlags::CONTACT_EVENTS, flags.contains(Flags::CONTACT_EVENTS));
    contacts.add_edge_with(edge, |pair| {
        (pair.body1, pair.body2) = (a.body, b.body);
        pair.flags.set(ContactPairFlags::MODIFY_CONTACTS, flags.contains(Flags::MODIFY_CONTACTS));
        pair.flags.set(ContactPairFlags::GENERATE_CONSTRAINTS, !flags.intersects(Flags::SENSOR | Flags::BODY_DISABLED));
    });
}
