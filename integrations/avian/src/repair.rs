//! Mends Avian 0.7's trees when a collider loses its body.
//!
//! Avian then moves the proxy to the standalone tree, but leaves the old key on the collider. So
//! the new proxy is never moved or removed, and whichever collider is given the old key next loses
//! its proxy in its stead, and with it its place in the list of moved ones.

use crate::edits::Edits;
use avian3d::collider_tree::{ColliderTreeProxyKey as Key, ColliderTreeType, ColliderTrees, MovedProxies};
use avian3d::prelude::*;
use bevy::platform::time::Instant;
use bevy::prelude::*;

pub(crate) fn on_detach(on: On<Remove, ColliderOf>, mut commands: Commands) {
    let collider = on.entity;
    // Avian's observer may run after this one.
    commands.queue(move |world: &mut World| {
        let start = Instant::now();
        mend(world, collider);
        world.resource_mut::<Edits>().spent += start.elapsed();
    });
}

fn mend(world: &mut World, collider: Entity) {
    let Some(trees) = world.get_resource::<ColliderTrees>() else { return };
    let is_its_own = |key| trees.get_proxy(key).is_some_and(|proxy| proxy.collider == collider);
    let held = world.get::<Key>(collider).copied().filter(|&key| key != Key::PLACEHOLDER);
    let mut recent = trees.standalone_tree.moved_proxies.iter().map(|&id| Key::new(id, ColliderTreeType::Standalone));
    let Some(stray) = recent.rfind(|&key| Some(key) != held && is_its_own(key)) else { return };
    if held.is_some_and(|key| !is_its_own(key)) {
        world.entity_mut(collider).insert(stray);
    } else {
        // The collider is gone, or has another proxy by now.
        world.resource_mut::<ColliderTrees>().standalone_tree.remove_proxy(stray.id());
        world.resource_mut::<MovedProxies>().remove(&stray);
    }
}
