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
//! there are. This plugin takes over finding the pairs.

mod mirror;

use avian3d::collider_tree::{ColliderTreeProxy, ColliderTreeProxyFlags as Flags, ColliderTrees, MovedProxies};
use avian3d::collision::CollisionDiagnostics;
use avian3d::collision::contact_types::ContactEdgeFlags;
use avian3d::dynamics::solver::joint_graph::JointGraph;
use avian3d::prelude::*;
use bevy::app::PluginGroupBuilder;
use bevy::ecs::system::{StaticSystemParam, SystemParamItem};
use bevy::platform::time::Instant;
use bevy::prelude::*;
use mirror::Mirror;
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
        app.init_resource::<Mirror>();
        app.add_systems(PhysicsSchedule, collect_pairs::<H>.in_set(BroadPhaseSystems::CollectCollisions));
    }
}

/// Avian ends pairs by itself, so only new ones are passed on.
fn collect_pairs<H: CollisionHooks>(
    (trees, moved, joints): (Res<ColliderTrees>, Res<MovedProxies>, Res<JointGraph>),
    mut mirror: ResMut<Mirror>,
    mut contacts: ResMut<ContactGraph>,
    mut diagnostics: ResMut<CollisionDiagnostics>,
    hooks: StaticSystemParam<H>,
    mut commands: Commands,
) where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    let (start, hooks) = (Instant::now(), hooks.into_inner());
    mirror.follow(&trees);
    mirror.offer_pairs(&trees, &moved, |a, b| {
        if a.body == b.body || contacts.contains(a.collider, b.collider) {
            return true;
        }
        let jointed =
            a.body.zip(b.body).is_some_and(|(a, b)| joints.joints_between(a, b).any(|joint| joint.collision_disabled));
        let hooked = a.has_custom_filter() || b.has_custom_filter();
        if !jointed && (!hooked || hooks.filter_pairs(a.collider, b.collider, &mut commands)) {
            add_contact(&mut contacts, a, b);
        }
        !jointed
    });
    diagnostics.broad_phase += start.elapsed();
}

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
