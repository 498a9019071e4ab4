//! The broadphase's invariants.

use super::broad_phase::BroadPhase;
use super::footprint::{Footprint, moves};
use super::proxies::Home;
use crate::geometry::{Bounded, Scalar, Tag};
use crate::support::arena::{NONE, SHARED};
use crate::support::validate::Validate;
use alloc::vec::Vec;
use core::fmt::Debug;
use core::hash::Hash;

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> Validate for BroadPhase<K, T, B> {
    fn validate(&self) {
        let Self { bodies, proxies, links, pairs, sensors, .. } = self;
        let mut filed = proxies.half_spaces.len();
        for (number, tree) in proxies.trees.iter().enumerate() {
            // Building one that has lapsed would keep the tests from ever leaving it so.
            let is_member = |&slot: &u32| proxies.homes[slot].tree(slot) == Some(number);
            let members =
                Vec::from_iter(bodies.values.indices().filter(is_member).map(|slot| (slot, proxies.fat[slot].aabb())));
            if let Some(mut listed) = tree.kept().map(|tree| tree.validate(&proxies.tags)) {
                listed.sort_unstable_by_key(|&(slot, _)| slot);
                assert!(listed == members, "tree {number} is out of step");
            }
            for (slot, aabb) in members {
                assert!(aabb.contains(&bodies.get(slot).aabb()), "a query would miss slot {slot}");
                filed += 1;
            }
        }
        assert!(filed == self.len() && bodies.iter().count() == filed, "a body is filed twice, or not at all");
        for (slot, body) in bodies.iter() {
            let (home, moving) = (proxies.homes[slot], moves(body, self.longest_dt));
            assert!(bodies.find(bodies.keys[slot]) == Some(slot) && proxies.tags[slot] == Tag::of(body));
            assert!(self.moving.contains(slot) == moving && slot & SHARED == Self::base_for(body));
            assert_eq!(proxies.fast.contains(slot), !home.keeps_links());
            if let (Footprint::Box { swept, .. }, Some(fat)) =
                (Footprint::of(body, moving, self.dt, false), self.fat_box_at(slot))
            {
                assert!(fat.contains(&swept), "slot {slot} is outside its fat box");
            }
        }
        for set in [&self.changed, &self.moving, &self.awake, &proxies.escaped, &proxies.fast] {
            assert!(set.iter().all(|slot| bodies.values[slot].is_some()), "a flag has outlasted its body");
        }
        let slots = self.len() + self.removed.len() + bodies.table.vacancies().count();
        assert_eq!(slots, bodies.values.indices().count(), "a slot has leaked");
        assert!(bodies.table.vacancies().all(|slot| links.count(slot) == 0), "a vacant slot has a link");

        links.validate();
        let is_current = |slot: u32| {
            !proxies.all_are_movers() && proxies.homes[slot] == Home::Slow && !proxies.escaped.contains(slot)
        };
        let mut with_id = 0;
        for link in links.all.iter().filter(|link| link.slots[0] != link.slots[1]) {
            let [a, b] = link.slots;
            let is_settled = |slot| proxies.homes[slot].keeps_links() && !proxies.escaped.contains(slot);
            assert!(
                !(is_settled(a) && is_settled(b)) || proxies.tags[a].allows(&proxies.tags[b]),
                "{a} can't meet {b}"
            );
            assert!(!(is_current(a) && is_current(b)) || proxies.fat[a].aabb().overlaps(&proxies.fat[b].aabb()));
            assert!(
                bodies.keys[a] < bodies.keys[b] && (link.id == NONE || pairs.slots[link.id as usize] == link.slots)
            );
            with_id += usize::from(link.id != NONE);
        }
        assert!(with_id == pairs.len() && pairs.iter().count() == with_id, "an id has leaked");
        assert_eq!(sensors.bodies, bodies.iter().filter(|(_, body)| body.is_sensor()).count());
        for (at, watch) in sensors.watches.iter().enumerate() {
            assert!(sensors.place(watch.id) == Some(at) && pairs.slots[watch.id as usize][0] != NONE);
        }
    }
}
