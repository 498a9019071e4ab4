//! Neighbour lists of every kind against all pairs and images, and split among processes.

use super::effort::count;
use super::epsilon;
use super::queries::gather;
use crate::layouts::{any_kind, layout};
use crate::random::{Random, Vec3, cast, wide};
use crate::tiling::Tiling;
use sweptgrid::internals::Validate;
use sweptgrid::nalgebra::{Vector3, convert};
use sweptgrid::{Boundary, Error, Ghosts, NeighbourLists, PairRules, PointGrid, Scalar};

/// The two points, the shift and the distance's bits.
type Entry = (usize, usize, [i32; 3], u64);

struct Case<T: Scalar> {
    positions: Vec<Vector3<T>>,
    radii: Option<Vec<T>>,
    tiling: Tiling,
    boundary: Boundary<T>,
    cutoff: f64,
    skin: f64,
    every_image: bool,
    /// Pairs whose indices sum to a multiple of this are excluded.
    modulus: Option<usize>,
}

fn reversed((i, j, shift, distance): Entry) -> Entry {
    (j, i, shift.map(|count| -count), distance)
}

impl<T: Scalar> Case<T> {
    fn new(random: &mut Random) -> Self {
        let ((tiling, boundary), every_image) = (Tiling::new::<T>(random), random.chance(0.4));
        let len = if every_image {
            count(random, &[1, 4, 40]).min(random.sized(40, 6))
        } else {
            count(random, &[1, 20, 150])
        };
        let points: Vec<Vec3> = match random.below(3) {
            0 => layout(any_kind(random), len, random.below(1 << 30) as u64)
                .into_iter()
                .map(|(centre, _)| centre)
                .collect(),
            1 => (0..len).map(|_| random.point(-3.0, 9.0)).collect(),
            // Many pairs are exactly as far apart as the lists reach.
            _ => (0..len).map(|_| random.point(-4.0, 9.0).map(|x| 0.25 * x.round())).collect(),
        };
        let radii = random.pick(&[&[][..], &[], &[0.25, 0.375], &[0.0, 0.125, 0.125, 1.5]]);
        Self {
            positions: points.into_iter().map(|point| cast(point.map(|x| x.clamp(-1e5, 1e5)))).collect(),
            radii: (!radii.is_empty()).then(|| (0..len).map(|_| convert(random.pick(radii))).collect()),
            tiling,
            boundary,
            cutoff: random.pick(&[0.0, 0.25, 0.5, 1.25, 3.0]),
            skin: random.pick(&[0.0, 0.25]),
            every_image,
            modulus: random.pick(&[None, None, Some(3)]),
        }
    }

    fn lists(&self, half: bool) -> NeighbourLists<T> {
        let lists = NeighbourLists::new(convert(self.cutoff), convert(self.skin)).unwrap().with_distances();
        let lists = if self.every_image { lists.every_image() } else { lists };
        if half { lists.half() } else { lists }
    }

    fn grid(&self, members: &[usize], ghosts: Option<Ghosts>) -> PointGrid<T> {
        let mut grid = PointGrid::periodic(T::one(), self.boundary).unwrap();
        grid.set_ghosts(ghosts);
        grid.rebuild(&members.iter().map(|&at| self.positions[at]).collect::<Vec<_>>()).unwrap();
        grid
    }

    /// The sorted entries of a grid of these points.
    fn entries(
        &self,
        lists: &mut NeighbourLists<T>,
        grid: &PointGrid<T>,
        members: &[usize],
    ) -> Result<Vec<Entry>, Error> {
        let radii = self.radii.as_ref().map(|radii| members.iter().map(|&at| radii[at]).collect::<Vec<_>>());
        let is_excluded = |i: usize, j: usize| {
            assert!(i <= j);
            self.is_excluded(members[i], members[j])
        };
        let rules = radii.iter().fold(PairRules::new(), |rules, radii| rules.with_radii(radii));
        lists.rebuild_with(grid, if self.modulus.is_some() { rules.excluding(&is_excluded) } else { rules })?;
        lists.validate();
        let entry = |i: usize, at: usize| {
            let distance = lists.distances().get(at).map_or(0.0, |&distance| distance.into());
            let shift = if self.every_image { lists.shifts()[at] } else { [0; 3] };
            (members[i], members[lists.indices()[at] as usize], shift, distance.to_bits())
        };
        let rows = lists.offsets().windows(2).enumerate();
        Ok(gather(|visit| rows.for_each(|(i, row)| (row[0]..row[1]).for_each(|at| visit(entry(i, at))))))
    }

    fn is_excluded(&self, i: usize, j: usize) -> bool {
        self.modulus.is_some_and(|modulus| (i + j).is_multiple_of(modulus))
    }

    /// How far apart the surfaces of two points are at each image that may be listed and is within `gap`.
    fn gaps(&self, positions: &[Vector3<T>], (i, j): (usize, usize), gap: f64) -> Vec<f64> {
        let radii = self.radii.as_ref().map_or(0.0, |radii| radii[i].into() + radii[j].into());
        let offset = wide(positions[j]) - wide(positions[i]);
        let mut distances: Vec<_> = match self.every_image {
            true => self.tiling.images(offset, radii + gap).map(|image| image.norm()).collect(),
            false => vec![self.tiling.shortest(offset).norm()],
        };
        distances.retain(|&distance| distance - radii <= gap && !self.is_excluded(i, j) && (i != j || distance > 0.0));
        distances.into_iter().map(|distance| distance - radii).collect()
    }

    fn slack(&self) -> f64 {
        let farthest = self.positions.iter().map(|&position| wide(position).amax()).fold(0.0, f64::max);
        let rounded = if self.tiling.is_slanted { farthest } else { 0.0 };
        32.0 * epsilon::<T>() * (24.0 + rounded) + 1e-12 * farthest
    }
}

#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    let case = Case::<T>::new(random);
    let all: Vec<_> = (0..case.positions.len()).collect();
    let (grid, mut lists, slack) = (case.grid(&all, None), case.lists(false), case.slack());
    let full = case.entries(&mut lists, &grid, &all).unwrap();
    let between = |i: usize, j: usize| {
        &full[full.partition_point(|entry| (entry.0, entry.1) < (i, j))
            ..full.partition_point(|entry| (entry.0, entry.1) <= (i, j))]
    };
    assert!(full.iter().all(|&entry| full.binary_search(&reversed(entry)).is_ok()), "the lists aren't mutual");
    let pairs = || all.iter().flat_map(|&j| (0..=j).map(move |i| (i, j)));
    for (i, j) in pairs() {
        let gaps = case.gaps(&case.positions, (i, j), case.cutoff + case.skin + slack);
        let sure = gaps.iter().filter(|&&gap| gap < case.cutoff + case.skin - slack).count();
        assert!(
            (sure..=gaps.len()).contains(&between(i, j).len()),
            "{i} and {j} are {gaps:?} apart: {:?}",
            between(i, j)
        );
        for &(.., shift, distance) in between(i, j) {
            let offset = wide(case.positions[j]) - wide(case.positions[i])
                + case.tiling.given * Vec3::from(shift.map(f64::from));
            let offset = if case.every_image { offset } else { case.tiling.shortest(offset) };
            assert!((offset.norm() - f64::from_bits(distance)).abs() <= slack, "{i} and {j} at {shift:?}");
        }
    }

    let half = case.entries(&mut case.lists(true), &grid, &all).unwrap();
    let both_ways =
        |half: &[Entry]| gather(|visit| half.iter().flat_map(|&entry| [entry, reversed(entry)]).for_each(visit));
    assert_eq!(both_ways(&half), full);
    if !case.every_image {
        let mut bare = NeighbourLists::new(convert(case.cutoff), convert(case.skin)).unwrap();
        assert!(
            case.entries(&mut bare, &grid, &all)
                .unwrap()
                .iter()
                .map(|entry| entry.1)
                .eq(full.iter().map(|entry| entry.1))
        );
    }
    let mut capped = case.lists(true).with_cap(half.len().saturating_sub(random.below(2)));
    match case.entries(&mut capped, &grid, &all) {
        Ok(entries) => assert_eq!(entries, half),
        Err(Error::CapExceeded { cap, .. }) => {
            assert!(cap < half.len() && capped.needs_rebuild(&case.positions, case.boundary))
        }
        Err(error) => panic!("{error}"),
    }

    // While the lists say that they hold, each image within the cutoff has an entry.
    assert_eq!(lists.largest_displacement(&case.positions, case.boundary), T::zero());
    let step = case.skin * random.pick(&[0.2, 0.45, 0.55]);
    let moved: Vec<Vector3<T>> =
        case.positions.iter().map(|&position| cast(wide(position) + random.direction() * step)).collect();
    let farthest = all.iter().map(|&at| (wide(moved[at]) - wide(case.positions[at])).norm()).fold(0.0, f64::max);
    assert!((lists.largest_displacement(&moved, case.boundary).into() - farthest).abs() <= slack);
    let holds = !lists.needs_rebuild(&moved, case.boundary);
    assert!(holds == (farthest <= 0.5 * case.skin) || (farthest - 0.5 * case.skin).abs() <= slack);
    assert!(
        !holds || pairs().all(|(i, j)| case.gaps(&moved, (i, j), case.cutoff - slack).len() <= between(i, j).len())
    );

    check_ghosts(random, &case, &full, both_ways);
}

/// Several processes, each with its own points and copies of the rest, have together just the entries of one.
fn check_ghosts<T: Scalar>(
    random: &mut Random,
    case: &Case<T>,
    full: &[Entry],
    both_ways: impl Fn(&[Entry]) -> Vec<Entry>,
) {
    let (len, ranks, half) = (case.positions.len(), 1 + random.below(3), random.chance(0.5));
    let (owners, wide_from): (Vec<_>, _) = ((0..len).map(|_| random.below(ranks)).collect(), random.below(2 * len));
    let pairs_of = |grid: &PointGrid<T>, members: &[usize], pairs: &mut Vec<_>| {
        let mut visit =
            |kind: u8, i: usize, j: usize| pairs.push((kind, members[i].min(members[j]), members[i].max(members[j])));
        // No pair of the lattice is just this far apart.
        let (cutoff, radius) = (convert(0.7001), |at: usize, _: &()| convert(0.1001 * (members[at] % 5) as f64));
        grid.for_each_pair_within(cutoff, |i, j, _| visit(0, i, j));
        grid.for_each_pair_touching(radius, |i, j, _| visit(1, i, j));
        grid.for_each_image_pair_within(cutoff, |i, j, _| visit(2, i, j)).unwrap();
    };
    let (mut entries, mut pairs, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    for rank in 0..ranks {
        let mut members: Vec<_> = (0..len).collect();
        random.shuffle(&mut members);
        members.sort_by_key(|&at| owners[at] != rank);
        let ids: Vec<_> = members.iter().map(|&at| (at as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
        let ghosts = Ghosts::new(owners.iter().filter(|&&owner| owner == rank).count(), &ids).unwrap();
        let grid = case.grid(&members, Some(ghosts.with_wide(|at| members[at] >= wide_from)));
        let own = case.entries(&mut case.lists(half), &grid, &members).unwrap();
        assert!(own.iter().all(|entry| owners[entry.0] == rank), "a ghost has a list");
        entries.extend(own);
        pairs_of(&grid, &members, &mut pairs);
    }
    entries.sort_unstable();
    assert_eq!(if half { both_ways(&entries) } else { entries }, full);

    let all: Vec<_> = (0..len).collect();
    pairs_of(&case.grid(&all, None), &all, &mut expected);
    // Which of two points looks for the other may change a visitor's rounding.
    let is_clear = |&(_, i, j): &(u8, usize, usize)| {
        let images =
            case.tiling.images(wide(case.positions[j]) - wide(case.positions[i]), 1.0).map(|image| image.norm());
        images.into_iter().all(|distance| {
            [0.7001, 0.1001 * (i % 5 + j % 5) as f64].iter().all(|limit| (distance - limit).abs() > case.slack())
        })
    };
    let [pairs, expected] =
        [pairs, expected].map(|pairs| gather(|visit| pairs.into_iter().filter(is_clear).for_each(visit)));
    assert_eq!(pairs, expected);
}
