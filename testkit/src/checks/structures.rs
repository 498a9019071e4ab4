//! Every structure against brute force, over frames that drift, jump and change in number.

use super::effort::count;
use super::queries::gather;
use crate::bodies::raw_box;
use crate::brute::{self, assert_same, boxes_overlap};
use crate::layouts::{any_kind, boxes, layout};
use crate::random::Random;
use std::ops::ControlFlow::Break;
use sweptgrid::internals::Validate;
use sweptgrid::structures::{BruteForce, Bvh, LooseOctree, Structure, SweepAndPrune};
use sweptgrid::{Aabb, Scalar, SpatialHashGrid};

#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    random.pick::<super::Check>(&[
        check_one::<T, SpatialHashGrid<T>>,
        check_one::<T, Bvh<T>>,
        check_one::<T, LooseOctree<T>>,
        check_one::<T, SweepAndPrune<T>>,
        check_one::<T, BruteForce<T>>,
    ])(random);
}

fn check_one<T: Scalar, S: Structure<T> + Validate>(random: &mut Random) {
    let mut structure = S::default();
    let (mut placed, mut held) = (Vec::new(), Vec::<Aabb<T>>::new());
    for frame in 0..random.sized(5, 3) {
        if frame == 0 || random.chance(0.2) {
            let kind = any_kind(random);
            // Three fewer, so that a fuzzer too reaches no box and a single one.
            let count = count(random, &[3, 4, 33, 303]) - 3;
            placed = layout(kind, count, random.below(1 << 30) as u64);
        }
        let drift = random.pick(&[0.0, 0.05, 30.0]);
        placed.iter_mut().for_each(|(centre, half)| *centre += random.gaussian3() * drift * half.min());
        let mut next = boxes::<T>(&placed);
        for aabb in next.iter_mut().take(random.pick(&[0, 0, 1, 3])) {
            *aabb = raw_box(random);
        }
        let is_valid = |aabb: &Aabb<T>| {
            boxes_overlap(aabb, aabb) && aabb.min().iter().chain(&aabb.max().coords).all(|x| x.is_finite())
        };
        let bad = next.iter().position(|aabb| !is_valid(aabb));
        if bad.is_none() {
            held.clone_from(&next);
        }
        let expected = brute::pairs(&held);
        let query = if held.is_empty() || random.chance(0.3) { raw_box(random) } else { random.pick(&held) };
        let inside = (0..held.len()).filter(|&at| boxes_overlap(&query, &query) && boxes_overlap(&query, &held[at]));

        let (error, name) = (structure.update(&next).err().map(|error| error.to_string()), structure.name());
        structure.validate();
        assert_eq!(
            error.as_ref().and_then(|error| error.split(':').next()),
            bad.map(|at| format!("body {at}")).as_deref()
        );
        let (mut tested, mut seen) = ([0; 2], 0);
        let pairs = gather(|visit| tested[0] = structure.find_pairs(|i, j| visit((i, j))));
        assert_same(&pairs, &expected, name);
        let found = gather(|visit| tested[1] = structure.find_in_aabb(&query, visit));
        assert_same(&found, &inside.clone().collect::<Vec<_>>(), (name, query));
        assert!(tested[0] >= pairs.len() as u64 && tested[1] >= found.len() as u64, "{name}");
        structure.find_pairs(|_, _| {
            seen += 1;
            Break(())
        });
        assert!(seen == pairs.len().min(1) && structure.bytes() >= size_of_val(&held[..]), "{name}");
    }
}
