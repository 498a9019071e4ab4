//! What is done to the proxies once a step: before its searches, and after them.

use super::corners::Corners;
use super::fat_box::FatBox;
use super::footprint::swept_box;
use super::proxies::{FAST_TREE, Home, Pairing, Proxies};
use crate::geometry::{Aabb, Scalar};
use crate::support::arena::SHARED;
use crate::support::bit_set::BitSet;
use crate::support::buffer;
use crate::support::simd::baseline;

impl<T: Scalar> Proxies<T> {
    /// Chooses how this update finds its pairs. If exact ones go back to keeping links, all are out of date.
    pub fn choose_method(&mut self, bodies: usize, fixed: usize, dt: T) {
        if !self.is_exact() {
            return self.pace.choose_by_escapes(self.escaped.len(), bodies, fixed, self.trees[0].kept().is_some());
        }
        let rebuilt = self.pace.rebuilds;
        self.pace.choose(bodies, fixed);
        if rebuilt && !self.pace.rebuilds {
            for slot in 0..self.homes.end(0) {
                if self.homes[slot] == Home::Slow {
                    let swept = Corners::of(&swept_box(&self.moving_box(slot), dt));
                    let at_rest = Corners::of(&Aabb::at([T::NIL; 3]));
                    self.give_fat_box(slot, baseline!(simd => FatBox::around(simd, &swept, &at_rest, false)));
                }
            }
            self.half_spaces
                .iter()
                .filter(|plane| !self.fast.contains(plane.id))
                .for_each(|plane| self.escaped.insert(plane.id));
        }
    }

    /// `leaves` are those in which bodies have shifted, counted from their
    /// tree's base. None are listed for the bodies that went through the grid.
    pub fn end_step(&mut self, leaves: &[BitSet; 2]) {
        for (number, lazy) in self.trees.iter_mut().enumerate() {
            if let Some(tree) = lazy.kept_mut() {
                match number {
                    0 if self.pace.rebuilds || 3 * leaves[0].len() > tree.node_count() => tree.shrink_all(),
                    FAST_TREE if tree.root().is_some() => tree.shrink_all(),
                    FAST_TREE => {}
                    _ => tree.shrink(leaves[number].part(0).map(|leaf| leaf + number as u32 * SHARED)),
                }
                tree.tidy(&self.tags);
            }
            lazy.end_step();
        }
        self.escaped.clear();
        self.newcomers.clear();
        self.before.clear();
        if self.pace.rebuilds {
            buffer::reserve(&mut self.before, self.fat.own().len());
            match self.pairing {
                Pairing::Exact => self.before.extend_from_slice(self.tight.own()),
                _ => self.before.extend(self.fat.own().iter().map(FatBox::corners)),
            }
        }
    }
}
