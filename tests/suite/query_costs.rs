//! A query's work follows its input and its output, wherever it is asked from. It is counted, never timed.

use sweptgrid::internals::search_work;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::structures::Structure;
use sweptgrid::{Aabb, PointGrid, PointHit, Ray, RigidBody, SpatialHashGrid};
use sweptgrid_testkit::random::{Random, Vec3, cast};

type Place = Vector3<f32>;
type Asking<'a> = dyn Fn(&SpatialHashGrid<f32>, &[RigidBody<f32>], usize) + 'a;

const ENDLESS: f32 = f32::INFINITY;
/// Bodies cost little in the first seven. They have no periodic space, and each of a pile has a shape of its own.
const KINDS: [&str; 11] = [
    "two clouds",
    "two clouds askew",
    "beside a cloud",
    "off a corner",
    "a void",
    "two densities",
    "a stray",
    "periodic",
    "periodic, across a face",
    "a pile",
    "piles in a cloud",
];

/// As many points as askers, who are mostly far from all of them.
struct Case {
    points: Vec<Place>,
    askers: Vec<Place>,
    period: Option<f32>,
}

impl Case {
    fn new(kind: &str, count: usize) -> Self {
        let (random, side) = (&mut Random::new(1), (2.0 * count as f64).cbrt());
        let (along, askew) = (Vec3::x() * side, Vec3::repeat(side));
        let mut both = |k: usize| {
            let (point, asker, odd) = (random.point(0.0, side), random.point(0.0, side), (k % 2) as f64);
            match kind {
                "inside" => (point, asker),
                "two clouds" => (point + along * 100.0 * odd, asker + along * 50.0),
                "two clouds askew" => (point + askew * 100.0 * odd, asker + askew * 50.0),
                "beside a cloud" => (point, asker + along * 2.0),
                "off a corner" => (point, asker + askew * 50.0),
                "a void" => {
                    let mut wall = point * 1.5;
                    wall[k % 3] = 0.1 * point[k % 3] + 1.4 * side * odd;
                    (wall, asker * 0.4 + askew * 0.55)
                }
                "two densities" => {
                    (if k.is_multiple_of(10) { point * 20.0 + along * 30.0 } else { point }, asker * 30.0)
                }
                "a stray" => (if k == 0 { Vec3::repeat(1e30) } else { point }, asker + askew * 50.0),
                "periodic" => (point, asker * 10.0),
                "periodic, across a face" => (point, askew * 10.0 - asker * 0.1),
                "a pile" => (askew, asker),
                "piles in a cloud" => (if odd == 0.0 { askew * 0.1 * (k % 8) as f64 } else { point }, askew * 0.2),
                _ => unreachable!("{kind}"),
            }
        };
        let (points, askers) = (0..count).map(&mut both).map(|(a, b)| (cast::<f32>(a), cast::<f32>(b))).unzip();
        Self { points, askers, period: kind.starts_with("periodic").then_some((10.0 * side).round() as f32) }
    }

    fn point_grid(&self) -> PointGrid<f32> {
        let mut grid = self.period.map_or(PointGrid::new(1.0), |side| PointGrid::periodic(1.0, [side; 3])).unwrap();
        grid.rebuild(&self.points).unwrap();
        grid
    }

    fn grid(&self) -> (SpatialHashGrid<f32>, Vec<RigidBody<f32>>) {
        let bodies: Vec<_> = self.points.iter().map(|&point| RigidBody::sphere(point, 0.4)).collect();
        let mut grid = SpatialHashGrid::default();
        grid.populate(&bodies).unwrap();
        (grid, bodies)
    }

    /// The work of one query for each asker, on a fresh grid.
    fn ask(&self, each: &Asking) -> u64 {
        let (grid, bodies) = self.grid();
        work(|| (1..bodies.len()).for_each(|k| each(&grid, &bodies, k)))
    }

    /// From an asker, at the body of its own number.
    fn ray(&self, k: usize) -> Ray<f32> {
        Ray::new(self.askers[k], self.points[k] - self.askers[k])
    }

    /// The squared distances and indices of all points, in order.
    fn sorted_from(&self, asker: Place) -> Vec<(f32, usize)> {
        let gap = |x: f32, from: f32| {
            let images = self.period.map_or([from; 3], |side| [from, from - side, from + side]);
            images.map(|from| (x - from) * (x - from)).into_iter().fold(ENDLESS, f32::min)
        };
        let squared = |point: &Place| gap(point.x, asker.x) + gap(point.y, asker.y) + gap(point.z, asker.z);
        let mut all: Vec<_> = self.points.iter().map(squared).zip(0..).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all
    }
}

fn work(run: impl FnOnce()) -> u64 {
    let before = search_work();
    run();
    search_work() - before
}

fn k_nearest(grid: &PointGrid<f32>, asker: Place, k: usize, accept: impl Fn(usize) -> bool) -> Vec<(f32, usize)> {
    let mut hits = vec![PointHit::default(); k];
    let len = grid.k_nearest(asker, ENDLESS, &mut hits, |hit| accept(hit.index));
    hits[..len].iter().map(|hit| (hit.distance_squared, hit.index)).collect()
}

/// `cost` gives the work of one query for each asker, of each of some sorts.
fn scales<const N: usize>(kinds: &[&str], cost: impl Fn(&Case) -> [u64; N]) {
    let mut counted = [0; N];
    for kind in kinds {
        let [small, large] = [5000, 50_000].map(|count| cost(&Case::new(kind, count)));
        // A short way is taken as it is, so a query's cost may rise up to that of a search of a tree.
        let is_fine = |sort: usize| large[sort] <= (20 * small[sort]).clamp(64 * 50_000, 1500 * 50_000);
        assert!((0..N).all(is_fine), "{kind}: {small:?} and {large:?}");
        (0..N).for_each(|sort| counted[sort] += small[sort]);
    }
    assert!(!counted.contains(&0), "the work was not counted");
}

#[test]
fn the_nearest_points_cost_little_from_anywhere() {
    scales(&KINDS, |case| {
        [1, 8].map(|k| {
            let grid = case.point_grid();
            work(|| case.askers.iter().for_each(|&asker| assert_eq!(k_nearest(&grid, asker, k, |_| true).len(), k)))
        })
    });
}

#[test]
fn the_nearest_body_and_hits_in_a_void_cost_little_from_anywhere() {
    scales(&KINDS[..7], |case| {
        [
            case.ask(&|grid, bodies, k| assert!(grid.query(bodies).nearest(case.askers[k], ENDLESS).is_some())),
            case.ask(&|grid, bodies, k| grid.query(bodies).for_each_hit(&case.ray(k).with_max_time(0.3), |_| ())),
        ]
    });
}

fn first_hits(case: &Case) -> u64 {
    case.ask(&|grid, bodies, k| assert!(grid.query(bodies).first_hit(&case.ray(k)).is_some()))
}

#[test]
fn a_first_hit_costs_little_from_anywhere() {
    scales(&KINDS[..7], |case| [first_hits(case)]);
}

#[test]
fn a_thick_cast_across_a_void_pays_for_no_boxes_behind_its_hit() {
    let case = Case::new("two clouds askew", 200_000);
    let (grid, bodies) = case.grid();
    let cast = |k: usize| assert!(grid.query(&bodies).first_hit(&case.ray(k).with_radius(4.0)).is_some());
    (0..1000).for_each(cast);
    let cost = work(|| (1000..1100).for_each(cast));
    assert!(cost <= 100 * 1000, "{cost}, where all the boxes are 12,500 blocks");
}

/// A short way is marched, at a cost that follows its length. A long way goes through a tree.
#[test]
fn a_ray_pays_for_the_width_of_a_void_only_up_to_a_ceiling() {
    for width in [10.0, 100.0, 1000.0, 10_000.0] {
        let mut case = Case::new("inside", 5000);
        let way = Place::new(1.0, 0.8, 0.9) * 21.0 * width;
        case.points.iter_mut().step_by(2).for_each(|point| *point += way);
        case.askers.iter_mut().for_each(|asker| *asker += way * 0.5);
        let cost = first_hits(&case);
        assert!(cost <= 600 * 5000, "{cost} across {width} clouds' widths");
    }
}

#[test]
fn a_pile_costs_little_at_any_size_and_one_query_builds_no_tree_for_it() {
    for count in [500, 2000, 20_000] {
        let case = Case::new("piles in a cloud", count);
        let grid = case.point_grid();
        let ask = |&asker: &Place| assert_eq!(k_nearest(&grid, asker, 8, |_| true).len(), 8);
        let (first, all) = (work(|| ask(&case.askers[0])), work(|| case.askers.iter().for_each(ask)));
        assert!(first <= 2 * count as u64 && all <= 400 * count as u64, "{first} and {all} for {count}");
    }
}

#[test]
fn a_large_empty_region_costs_little() {
    scales(&KINDS[..7], |case| {
        let (points, (grid, _)) = (case.point_grid(), case.grid());
        let clear = |&asker: &Place| (asker, 0.99 * case.sorted_from(asker)[0].0.sqrt());
        let balls: Vec<_> = case.askers[..16].iter().map(clear).collect();
        let ask = |count: &dyn Fn(Place, f32) -> usize| {
            let balls = balls.iter().cycle().take(case.askers.len());
            work(|| assert_eq!(balls.map(|&(centre, radius)| count(centre, radius)).sum::<usize>(), 0))
        };
        let in_cube = |centre: Place, radius: f32| {
            let (half, mut count) = (0.57 * radius - 0.4, 0);
            grid.for_each_in_aabb(&Aabb::new(centre.add_scalar(-half), centre.add_scalar(half)), |_| count += 1);
            count
        };
        [ask(&|centre, radius| points.count_in_radius(centre, radius)), ask(&in_cube)]
    });
}

#[test]
fn any_number_of_nearest_points_costs_no_more_than_sorting_them() {
    for kind in ["inside", "off a corner"] {
        let case = Case::new(kind, 20_000);
        let (grid, all) = (case.point_grid(), case.sorted_from(case.askers[0]));
        for k in [48, 49, 1000, 10_000, 20_000, 30_000] {
            let cost = work(|| assert_eq!(k_nearest(&grid, case.askers[0], k, |_| true), all[..k.min(all.len())]));
            assert!(cost <= 20 * 20_000, "{kind}: {cost} for {k}");
        }
    }
}

/// All that some queries show their callers, in order.
fn transcript(
    case: &Case,
    points: &PointGrid<f32>,
    grid: &SpatialHashGrid<f32>,
    bodies: &[RigidBody<f32>],
    k: usize,
) -> Vec<usize> {
    let (asker, seen) = (case.askers[k], std::cell::RefCell::new(Vec::new()));
    let see = |index: usize| seen.borrow_mut().push(index);
    let (all, one_in) = (case.sorted_from(asker), [1, 1, 3, 400][k % 4]);
    let accept = |index: usize| (see(index), index.is_multiple_of(one_in)).1;
    let (wanted, radius) = ([1, 5, 70, 300][k / 4 % 4], all[20].0.sqrt());
    let expected = all.iter().copied().filter(|(_, index)| index.is_multiple_of(one_in)).take(wanted);
    assert_eq!(k_nearest(points, asker, wanted, accept), Vec::from_iter(expected));

    let mut within = Vec::new();
    points.for_each_in_radius(asker, radius, |hit| within.push(hit.index));
    within.iter().copied().for_each(see);
    let inside = all.iter().take_while(|(squared, _)| *squared <= radius * radius);
    assert!(inside.clone().count() == within.len() && inside.take(99).all(|(_, index)| within.contains(index)));
    if case.period.is_some() {
        return seen.into_inner();
    }

    let (query, ray) = (grid.query(bodies).matching(accept), case.ray(k).with_radius([0.0, 0.0, 1.5][k % 3]));
    let admitted = || (0..bodies.len()).step_by(one_in);
    let hits: Vec<_> = admitted().filter_map(|index| Some((ray.hit(&bodies[index])?.time, index))).collect();
    let (first, mut visited) = (query.first_hit(&ray), Vec::new());
    assert_eq!(first.map(|hit| hit.time), hits.iter().map(|hit| hit.0).reduce(f32::min));
    query.for_each_hit(&ray, |hit| visited.push((hit.time, hit.index)));
    visited.sort_by_key(|hit| hit.1);
    assert_eq!(visited, hits);
    let distance = |index: usize| ((case.points[index].cast::<f64>() - asker.cast()).norm() - 0.4).max(0.0);
    let (least, found) = (admitted().map(distance).fold(f64::MAX, f64::min), query.nearest(asker, ENDLESS).unwrap());
    assert!(distance(found.index) <= least + 1e-6, "{found:?} for {least}");
    grid.for_each_in_radius(asker, radius, see);
    see(grid.find_in_aabb(&Aabb::new(asker.add_scalar(-radius), asker.add_scalar(radius)), see) as usize);
    seen.take()
}

#[test]
fn answers_are_right_and_nothing_that_a_caller_sees_depends_on_earlier_queries() {
    for kind in KINDS {
        let case = Case::new(kind, 12_000);
        let (points, (grid, bodies)) = (case.point_grid(), case.grid());
        // This many far queries earn whatever there is to earn.
        for &asker in &case.askers[..if kind.contains("pile") { 1 } else { 2000 }] {
            assert!(points.nearest(asker, ENDLESS, |_| true).is_some());
            assert!(grid.query(&bodies).nearest(asker, ENDLESS).is_some());
        }
        for k in 1..33 {
            let fresh = transcript(&case, &case.point_grid(), &case.grid().0, &bodies, k);
            assert!(fresh == transcript(&case, &points, &grid, &bodies, k), "{kind}, asker {k}");
        }
    }
}

#[test]
fn only_waste_earns_a_tree_and_a_rebuild_forgets_it() {
    let (case, elsewhere) = (Case::new("inside", 20_000), Case::new("two clouds askew", 20_000));
    let ((mut grid, bodies), (_, others)) = (case.grid(), elsewhere.grid());
    let bytes = grid.stats().bytes;
    for (k, &asker) in case.askers.iter().enumerate() {
        assert!(grid.query(&bodies).nearest(asker, ENDLESS).is_some());
        assert!(grid.query(&bodies).first_hit(&case.ray(k)).is_some());
        grid.for_each_in_radius(asker, if k % 10 == 0 { 15.0 } else { 2.0 }, |_| ());
    }
    assert_eq!(grid.stats().bytes, bytes);

    let nearest = |grid: &SpatialHashGrid<f32>, bodies: &[RigidBody<f32>], asked: usize| {
        Vec::from_iter(elsewhere.askers[..asked].iter().map(|&asker| grid.query(bodies).nearest(asker, ENDLESS)))
    };
    nearest(&grid, &bodies, 1);
    assert_eq!(grid.stats().bytes, bytes, "one far query is cheaper without");
    nearest(&grid, &bodies, 1000);
    assert!(grid.stats().bytes > bytes);
    grid.populate(&others).unwrap();
    assert_eq!(nearest(&grid, &others, 1000), nearest(&elsewhere.grid().0, &others, 1000));
}
