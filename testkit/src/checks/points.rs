//! The point grid against a plain scan.

use super::effort::{Parts, count};
use super::epsilon;
use super::queries::gather;
use crate::brute::{self, pairs_where};
use crate::layouts::{any_kind, layout};
use crate::random::{Random, Vec3, cast, wide};
use crate::tiling::Tiling;
use sweptgrid::internals::Validate;
use sweptgrid::nalgebra::{Vector3, convert};
use sweptgrid::{Aabb, Crowd, NeighbourLists, PointGrid, PointHit, Scalar, spatial_key};

struct Cloud {
    points: Vec<Vec3>,
    tiling: Tiling,
    /// How far a distance may be from a radius and still go either way.
    slack: f64,
}

impl Cloud {
    fn offset(&self, from: Vec3, to: usize) -> Vec3 {
        self.tiling.shortest(self.points[to] - from)
    }

    fn distance(&self, from: Vec3, to: usize) -> f64 {
        self.offset(from, to).norm()
    }

    /// `found` is sorted, has no repeats, and agrees with each candidate's distance and limit.
    #[track_caller]
    fn judge<E: Ord + std::fmt::Debug>(&self, found: &[E], candidates: impl IntoIterator<Item = (E, f64, f64)>) {
        assert!(found.windows(2).all(|two| two[0] < two[1]), "a repeat");
        for (element, distance, limit) in candidates {
            let clear = (distance - limit).abs() > self.slack + 1e-6 * distance;
            assert!(
                !clear || found.binary_search(&element).is_ok() == (distance < limit),
                "{element:?} at {distance} for {limit}"
            );
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Around,
    Within,
    Touching,
    Lists,
    Images,
    Raw,
}

#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    let parts = Parts::of(
        random,
        &[Part::Around, Part::Around, Part::Within, Part::Touching, Part::Lists, Part::Lists, Part::Images, Part::Raw],
    );
    if parts.is_only(Part::Lists) {
        return super::lists::check::<T>(random);
    } else if !parts.is_only(Part::Raw) {
        check_cloud::<T>(random, parts);
    }
    if parts.has(Part::Raw) {
        check_raw::<T>(random);
    }
}

fn check_cloud<T: Scalar>(random: &mut Random, parts: Parts<Part>) {
    let (tiling, boundary) = Tiling::new::<T>(random);
    // Each pair has hundreds of images.
    let count = if parts.is_only(Part::Images) {
        1 + random.below(4)
    } else {
        count(random, &[1, 20, if tiling.is_slanted { 120 } else { 300 }])
    };
    let kind = any_kind(random);
    let positions: Vec<Vector3<T>> =
        layout(kind, count, random.below(1 << 30) as u64).iter().map(|(centre, _)| cast(*centre)).collect();
    let points: Vec<_> = positions.iter().map(|&position| wide(position)).collect();
    let farthest = points.iter().map(Vec3::amax).fold(0.0, f64::max);
    // A slanted box rounds a point on all axes when it wraps it on one.
    let rounded = if tiling.is_slanted { 24.0 + farthest } else { tiling.given.max() };
    let cloud = Cloud { points, tiling, slack: 16.0 * epsilon::<T>() * rounded + 1e-14 * farthest };
    let cell_size = random.log_range(0.05, 50.0);
    let mut grid = PointGrid::<T, usize>::new(convert(cell_size)).unwrap();
    grid.set_boundary(boundary).unwrap();
    grid.rebuild_with_data(&positions, &(0..count).map(|at| 7 * at).collect::<Vec<_>>()).unwrap();
    grid.validate();
    let wild = Vector3::repeat(random.raw::<T>());
    assert!(grid.clone().rebuild_with_data(&[wild], &[0]).is_err() || wild.x.is_finite());
    assert!(
        grid.count_in_radius(wild, random.raw()) <= count
            && gather(|visit| grid.order().for_each(visit)).into_iter().eq(0..count)
    );
    if parts.has(Part::Around) {
        check_around(random, &grid, &cloud, cell_size);
    }
    if !parts.is_only(Part::Around) {
        check_pairs(random, parts, &grid, &cloud, &positions);
    }
}

/// The queries around a place.
fn check_around<T: Scalar>(random: &mut Random, grid: &PointGrid<T, usize>, cloud: &Cloud, cell_size: f64) {
    let (count, mut crowd) = (cloud.points.len(), Crowd::default());
    crowd.rebuild(grid).unwrap();
    crowd.validate();
    assert!(crowd.count() == count && crowd.cells().map(|cell| cell.count).sum::<usize>() == count);
    for _ in 0..random.sized(6, 1) {
        let me = random.below(count);
        let centre = cast::<T>(cloud.points[me] + random.gaussian3() * random.pick(&[0.0, 1.0, 100.0]));
        let (radius, from) = (random.pick(&[0.0, 0.7, 2.0, 5.0, 1e30, f64::INFINITY]), wide(centre));
        let rounded = if cloud.tiling.is_slanted { 16.0 * epsilon::<T>() * from.amax() } else { 0.0 };
        let cloud = &Cloud { slack: cloud.slack + rounded, points: cloud.points.clone(), ..*cloud };
        let mut found = Vec::new();
        grid.for_each_in_radius(centre, convert(radius), |hit| {
            let distance = cloud.distance(from, hit.index);
            assert!(
                hit.payload == 7 * hit.index
                    && (wide(hit.offset).norm() - distance).abs() <= cloud.slack + 1e-6 * distance
            );
            found.push(hit.index);
        });
        found.sort_unstable();
        cloud.judge(&found, (0..count).map(|at| (at, cloud.distance(from, at), radius)));
        assert_eq!(grid.count_in_radius(centre, convert(radius)), found.len());
        let mut buffer = vec![PointHit::default(); random.pick(&[1, 8])];
        let filled = grid.in_radius_into(centre, convert(radius), &mut buffer);
        assert_eq!((filled.len, filled.overflowed), (found.len().min(buffer.len()), found.len() > buffer.len()));

        let mut distances: Vec<_> = found.iter().filter(|&&at| at != me).map(|&at| cloud.distance(from, at)).collect();
        distances.sort_by(f64::total_cmp);
        let len = grid.k_nearest(centre, convert(radius), &mut buffer, |hit| hit.index != me);
        assert_eq!(len, distances.len().min(buffer.len()));
        assert!(
            buffer[..len]
                .iter()
                .zip(&distances)
                .all(|(hit, &least)| (cloud.distance(from, hit.index) - least).abs() <= cloud.slack + 1e-6 * least)
        );
        assert_eq!(grid.nearest(centre, convert(radius), |hit| hit.index != me), buffer[..len].first().copied());
        let diagonal = 3f64.sqrt() * cell_size;
        if let Some(&least) = distances.first().filter(|&&least| least + 2.01 * diagonal < radius) {
            let hit = crowd.approximate_nearest(centre, convert(radius), |at| at != me).unwrap();
            assert!(hit.index != me && cloud.distance(from, hit.index) <= (least + diagonal) * 1.0001 + cloud.slack);
        }

        if radius < 1e9 && from.amax() < 1e3 {
            // Some are thin, so that a point's nearest image may be outside while another is inside.
            let half = Vec3::from_fn(|_, _| radius * random.pick(&[1.0, 1.0, 0.1]));
            let aabb = Aabb::new(cast::<T>(from - half), cast(from + half));
            let boxed = Cloud { slack: cloud.slack + 1e3 * epsilon::<T>(), points: Vec::new(), ..*cloud };
            let beyond = |offset: Vec3| (offset.abs() - half).max();
            let found = gather(|visit| {
                grid.for_each_in_aabb(&aabb, |hit| {
                    let error = cloud.tiling.shortest(wide(hit.offset) - (cloud.points[hit.index] - from)).amax();
                    assert!(error.max(beyond(wide(hit.offset))) <= boxed.slack + 1e-5, "{hit:?} in {aabb:?}");
                    visit(hit.index);
                })
            });
            let least = |at: usize| {
                cloud.tiling.images(cloud.points[at] - from, half.norm() + 1.0).map(beyond).fold(1.0, f64::min)
            };
            boxed.judge(&found, (0..count).map(|at| (at, radius + least(at), radius)));
        }
    }
}

/// Points, cell sizes and radii of any bit pattern, in open space.
fn check_raw<T: Scalar>(random: &mut Random) {
    let Ok(mut grid) = PointGrid::<T>::new(if random.chance(0.5) { random.raw() } else { T::one() }) else { return };
    let mut positions: Vec<[T; 3]> =
        (0..count(random, &[2, 150])).map(|_| cast::<T>(random.point(0.0, 9.0)).into()).collect();
    grid.rebuild(&positions).unwrap();
    for _ in 0..random.sized(6, 3) {
        let (mut next, at) = (positions.clone(), random.below(positions.len()));
        next[at][random.below(3)] = random.raw();
        match grid.rebuild(&next) {
            Ok(()) => positions = next,
            Err(error) => assert!(error.to_string().starts_with(&format!("body {at}: ")), "{error}"),
        }
    }
    grid.validate();
    let (centre, radius) = (random.pick(&positions), random.raw::<T>());
    let distance = |at: usize| brute::distance(centre, &Aabb::new(positions[at], positions[at]));
    let found = gather(|visit| grid.for_each_in_radius(centre, radius, |hit| visit(hit.index)));
    let (cloud, limit) = (Cloud { points: Vec::new(), tiling: Tiling::default(), slack: 0.0 }, radius.into());
    cloud.judge(&found, (0..positions.len()).map(|at| (at, distance(at), limit)));
    let other = grid.nearest(centre, convert(f64::INFINITY), |hit| positions[hit.index] != centre);
    let least = (0..positions.len()).map(distance).filter(|&distance| distance > 0.0).reduce(f64::min);
    assert!(
        least.is_none_or(|least| other.is_some_and(|hit| distance(hit.index) <= least * (1.0 + 1e-6))),
        "{other:?} for {least:?} from {centre:?} in cells of {}: {positions:?}",
        grid.cell_size()
    );

    let mut crowd = Crowd::default();
    if crowd.rebuild(&grid).is_ok() {
        let (mean, farthest) = positions.iter().fold((Vec3::zeros(), 0.0), |(mean, farthest), &position| {
            (mean + wide(position) / positions.len() as f64, wide(position).amax().max(farthest))
        });
        assert!((wide(crowd.centroid().unwrap()) - mean).amax() <= 1e3 * epsilon::<T>() * farthest);
    }
    let mut lists = NeighbourLists::<T>::new(T::one(), T::zero()).unwrap().with_cap(0);
    assert!(
        lists.rebuild(&grid).is_err()
            == (0..positions.len()).any(|at| grid.count_in_radius(positions[at], T::one()) > 1)
    );
    let cell = [0; 3].map(|_| random.below(1 << 21) as u64);
    let key = spatial_key(cell.map(|step| step as f64 - 1_048_575.5), 1.0);
    assert!(
        (0..63).all(|bit| key >> bit & 1 == cell[bit % 3] >> (bit / 3) & 1) && spatial_key(centre, radius) >> 63 == 0
    );
}

fn check_pairs<T: Scalar>(
    random: &mut Random,
    parts: Parts<Part>,
    grid: &PointGrid<T, usize>,
    cloud: &Cloud,
    positions: &[Vector3<T>],
) {
    let (cutoff, all) = (random.pick(&[0.7, 1.25, 3.0]), pairs_where(positions.len(), |_, _| true));
    let with_limit = |limit: &dyn Fn(usize, usize) -> f64| {
        all.iter().map(|&(i, j)| ((i, j), cloud.distance(cloud.points[i], j), limit(i, j))).collect::<Vec<_>>()
    };
    if parts.has(Part::Within) {
        let found = gather(|visit| {
            grid.for_each_pair_within(convert(cutoff), |i, j, offset| {
                let error = cloud.tiling.shortest(wide(offset) - (cloud.points[j] - cloud.points[i]));
                assert!(i < j && error.amax() <= cloud.slack + 1e-5);
                visit((i, j));
            });
        });
        cloud.judge(&found, with_limit(&|_, _| cutoff));
        let shared = std::sync::Mutex::new(Vec::new());
        grid.par_for_each_pair_within(convert(cutoff), |i, j, _| shared.lock().unwrap().push((i, j)));
        assert_eq!(gather(|visit| shared.into_inner().unwrap().into_iter().for_each(visit)), found);
    }
    if parts.has(Part::Touching) {
        let radius = |at: usize| (at % 5) as f64 * 0.25;
        let touching = gather(|visit| {
            grid.for_each_pair_touching(|_, payload| convert(radius(payload / 7)), |i, j, _| visit((i, j)))
        });
        cloud.judge(&touching, with_limit(&|i, j| radius(i) + radius(j)));
    }
    if parts.has(Part::Lists) {
        let mut lists = NeighbourLists::<T>::new(convert(cutoff), convert(0.5)).unwrap();
        lists.rebuild(grid).unwrap();
        lists.validate();
        let listed =
            gather(|visit| (0..positions.len()).for_each(|i| lists.of(i).iter().for_each(|&j| visit((i, j as usize)))));
        cloud.judge(
            &listed,
            with_limit(&|_, _| cutoff + 0.5)
                .into_iter()
                .flat_map(|((i, j), distance, limit)| [((i, j), distance, limit), ((j, i), distance, limit)]),
        );
        assert!(
            !lists.needs_rebuild(positions, grid.boundary()) && lists.needs_rebuild(&positions[1..], grid.boundary())
        );
    }
    if parts.has(Part::Images) && positions.len() <= 20 && cloud.slack < 1e-3 {
        let mut images = 0;
        grid.for_each_image_pair_within(convert(cutoff), |_, _, _| images += 1).unwrap();
        let within = |limit: f64| {
            let offsets = cloud.points.iter().flat_map(|from| cloud.points.iter().map(move |to| to - from));
            let images = offsets.flat_map(|offset| cloud.tiling.images(offset, limit));
            images.filter(|image| image.norm() <= limit).count() - positions.len()
        };
        assert!((within(cutoff - 2e-3)..=within(cutoff + 2e-3)).contains(&(2 * images)));
    }
}
