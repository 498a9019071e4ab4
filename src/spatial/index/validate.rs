//! The index's invariants.

use super::sections::{Index, Kind};
use crate::geometry::Scalar;
use crate::spatial::probe::Probe;
use alloc::collections::BTreeSet;

impl<T: Scalar> Index<T> {
    /// Panics unless the sections tile the boxes, each is sound, and no id is there twice.
    pub fn validate(&self) {
        let (boxes, mut end) = (self.boxes(), 0);
        assert!(self.sections.is_sorted_by_key(|section| !section.is_moving()), "paths come first");
        for section in &self.sections {
            assert!(section.range.start == end && !section.range.is_empty(), "the sections don't tile the boxes");
            end = section.range.end;
            for at in section.range.clone() {
                let whole = if section.is_moving() { self.path(at).bounds() } else { boxes.aabb(at) };
                assert!(whole.is_ordered() && section.bounds.contains(&whole), "box {at} is outside its section");
                let is_plain = |array: &&[T]| array[at].widen().to_bits() != (-0f64).to_bits();
                assert!(boxes.coords.iter().all(is_plain), "box {at} has a negative zero");
            }
            match &section.kind {
                Kind::Level(level) => self.level_view(level).validate(section.range.clone()),
                Kind::Bvh(bvh) => self.bvh_view(bvh).validate(section.range.clone()),
            }
        }
        assert_eq!(BTreeSet::from_iter(&boxes.ids[..end]).len(), end, "an id is there twice");
    }
}
