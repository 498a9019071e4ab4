//! Neighbour lists and ghosts: known answers, limits and bad input.

use sweptgrid::{Boundary, Error, Ghosts, NeighbourLists, PairRules, PointGrid, RigidBody, SpatialHashGrid, Sweep};
use sweptgrid_testkit::checks::for_seeds;
use sweptgrid_testkit::crystals::{carbon, crystal, liquid};
use sweptgrid_testkit::random::{Random, Vec3};
use sweptgrid_testkit::tiling::Tiling;

fn built(
    mut lists: NeighbourLists<f64>,
    boundary: impl Into<Boundary<f64>>,
    positions: &[[f64; 3]],
) -> Result<NeighbourLists<f64>, Error> {
    let mut grid = PointGrid::periodic(1.0, boundary)?;
    grid.rebuild(positions)?;
    lists.rebuild(&grid).map(|()| lists)
}

fn within(cutoff: f64) -> NeighbourLists<f64> {
    NeighbourLists::new(cutoff, 0.0).unwrap()
}

#[test]
fn a_pair_just_a_cutoff_apart_across_a_face_is_mutual() {
    for x in (1..100).map(|k| 0.01 * f64::from(k)) {
        let lists = built(within(1.0), [10.0; 3], &[[x, 0.0, 0.0], [9.0 + x, 0.0, 0.0]]).unwrap();
        assert_eq!(lists.of(0).len(), lists.of(1).len(), "at {x}");
    }
}

#[test]
fn every_image_has_both_offsets() {
    for far in [0.0, -42.0] {
        let positions = [[0.0; 3], [2.0 + far, 0.0, 0.0]];
        let lists = built(within(2.5).every_image(), [4.2; 3], &positions).unwrap();
        let mut offsets: Vec<_> = lists.shifts()[..lists.offsets()[1]]
            .iter()
            .map(|shift| positions[1][0] + 4.2 * f64::from(shift[0]))
            .collect();
        offsets.sort_by(f64::total_cmp);
        assert!(lists.of(0) == [1, 1] && (offsets[0] + 2.2).abs() < 1e-12 && (offsets[1] - 2.0).abs() < 1e-12);
    }
}

/// The counts are those of vesin and ASE, and of the shells of a face-centred crystal.
#[test]
fn crystals_have_their_published_counts() {
    for n in [1, 2, 7] {
        let (positions, boundary) = carbon(n);
        for (cutoff, count) in [(3.0, 48), (6.0, 390)] {
            assert_eq!(
                built(within(cutoff).every_image(), boundary, &positions).unwrap().indices().len(),
                count * n * n * n
            );
        }
    }
    let (positions, boundary) =
        crystal([[0.0, 2.025, 2.025], [2.025, 0.0, 2.025], [2.025, 2.025, 0.0]], &[[0.0; 3]], 3);
    assert_eq!(built(within(3.1).half(), boundary, &positions).unwrap().indices().len(), 162);
    assert_eq!(built(within(5.8).every_image(), boundary, &positions).unwrap().of(5).len(), 12 + 6 + 24 + 12);
}

/// The numbers of whole points in balls of radius 10 and 50 are in OEIS A000605.
#[test]
fn a_tiny_box_has_every_image_or_passes_the_cap() {
    for (cutoff, count) in [(10.0, 4169), (50.0, 523_305)] {
        assert_eq!(built(within(cutoff).every_image(), [1.0; 3], &[[0.5; 3]]).unwrap().indices().len(), count - 1);
    }
    let wire = Boundary::new([0.0; 3], [Some(1.0), None, None]);
    assert_eq!(built(within(1e5).every_image().half(), wire, &[[0.0; 3]]).unwrap().indices().len(), 100_000);
    for sides in [[1e-6; 3], [1e-6, 1e-6, 1e3], [1e-300, 1.0, 1.0]] {
        assert!(matches!(built(within(1.0).every_image(), sides, &[[0.0; 3]]), Err(Error::CapExceeded { .. })));
    }
    assert!(matches!(
        built(within(1.0).with_cap(1000), [9.0; 3], &vec![[0.0; 3]; 200_000]),
        Err(Error::CapExceeded { .. })
    ));
}

#[test]
fn bad_input_is_named_and_loses_nothing() {
    let (positions, mut grid) = ([[0.0; 3], [1.0, 0.0, 0.0]], PointGrid::periodic(1.0, [9.0; 3]).unwrap());
    grid.rebuild(&positions).unwrap();
    let mut lists = within(1.0).every_image();
    lists.rebuild(&grid).unwrap();
    for (radii, message) in
        [(&[1.0, -1.0][..], "body 1: radius"), (&[f64::NAN, 1.0], "body 0: radius"), (&[1.0], "number of radii")]
    {
        let error = lists.rebuild_with(&grid, PairRules::new().with_radii(radii)).unwrap_err();
        assert!(error.to_string().contains(message) && lists.of(0) == [1], "{error}");
    }
    assert_eq!(lists.largest_displacement(&[[0.0; 3], [f64::NAN; 3]], [9.0; 3]), f64::INFINITY);
    assert_eq!(lists.largest_displacement(&positions[..1], [9.0; 3]), f64::INFINITY);

    assert!(Ghosts::new(3, &[1, 2]).is_err());
    grid.set_ghosts(Some(Ghosts::new(1, &[7]).unwrap()));
    assert!(grid.rebuild(&positions).unwrap_err().to_string().contains("global ids") && grid.len() == 2);
    grid.set_ghosts(None);
    grid.rebuild(&[[0.0; 3], [1e12, 0.0, 0.0]]).unwrap();
    assert!(lists.rebuild(&grid).unwrap_err().to_string().starts_with("body 1: distance from the periodic box"));
    assert!(lists.offsets() == [0] && lists.needs_rebuild(&positions, [9.0; 3]));
}

#[test]
fn wrapping_a_point_is_a_move_only_where_it_spoils_shifts() {
    let (before, after) = ([[0.1, 0.0, 0.0], [1.0, 0.0, 0.0]], [[9.9, 0.0, 0.0], [1.0, 0.0, 0.0]]);
    let new = || NeighbourLists::new(1.0, 0.5).unwrap();
    for (lists, moved) in [(new(), 0.2), (new().every_image(), 9.8)] {
        let lists = built(lists, [10.0; 3], &before).unwrap();
        assert!((lists.largest_displacement(&after, [10.0; 3]) - moved).abs() < 1e-12);
        assert_eq!(lists.needs_rebuild(&after, [10.0; 3]), moved > 0.25);
    }
}

#[test]
fn lists_that_outlast_a_shear_miss_no_pair() {
    let outlasted = std::cell::Cell::new(0);
    for_seeds(200, |random| {
        let (tiling, boundary) = Tiling::new::<f64>(random);
        let positions: Vec<[f64; 3]> = (0..12).map(|_| random.point(-5.0, 5.0).into()).collect();
        let lists = built(NeighbourLists::new(2.0, 0.4).unwrap().every_image(), boundary, &positions).unwrap();
        let strain = random.gaussian3() * random.gaussian3().transpose() * random.log_range(1e-4, 1e-1);
        let edges = tiling.given + strain * tiling.given;
        let sheared = Boundary::triclinic(
            boundary.origin(),
            [0, 1, 2].map(|a| boundary.edges()[a].map(|_| edges.column(a).into())),
        );
        if !lists.needs_rebuild(&positions, sheared) {
            let entries = |lists: &NeighbourLists<f64>, i: usize| {
                (lists.offsets()[i]..lists.offsets()[i + 1])
                    .map(|at| (lists.indices()[at], lists.shifts()[at]))
                    .collect::<Vec<_>>()
            };
            let now = built(within(2.0).every_image(), sheared, &positions).unwrap();
            assert!((0..12).all(|i| entries(&now, i).iter().all(|entry| entries(&lists, i).contains(entry))));
            outlasted.set(outlasted.get() + usize::from(tiling.is_slanted));
        }
    });
    assert!(outlasted.get() > 20);
}

#[test]
fn large_lists_have_the_visitors_pairs_on_any_thread_count() {
    let (mut positions, side) = liquid(15, 1);
    Random::new(1).shuffle(&mut positions);
    // The first has a table of cells, the second has too few points for one, and the third is too wide for cells.
    for stray in [0.0, 1e5, 1e12] {
        positions[0][2] = stray;
        let mut grid = PointGrid::periodic(1.5, Boundary::new([0.0; 3], [Some(side), Some(side), None])).unwrap();
        grid.rebuild(&positions).unwrap();
        let [one, three] = [1, 3].map(|threads| {
            let mut lists = within(1.5).half();
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| lists.rebuild(&grid))
                .unwrap();
            lists
        });
        assert!(one.offsets() == three.offsets() && one.indices() == three.indices());
        let mut listed: Vec<_> = (0..positions.len())
            .flat_map(|i| one.of(i).iter().map(move |&j| (i.min(j as usize), i.max(j as usize))))
            .collect();
        let mut visited = Vec::new();
        grid.for_each_pair_within(1.5, |i, j, _| visited.push((i, j)));
        listed.sort_unstable();
        visited.sort_unstable();
        assert!(listed == visited && listed.len() > 50_000);
    }
}

#[test]
fn processes_with_ghosts_share_out_the_pairs_and_events_of_one() {
    for_seeds(40, |random| {
        let mut body = |k: usize| {
            let place = random.point(0.0, 8.0);
            let body = match k % 3 {
                0 => RigidBody::sphere(place, 0.5),
                1 => RigidBody::cuboid(place, random.point(0.1, 0.7)).with_rotation(random.rotation()),
                _ => {
                    RigidBody::capsule(place, place + random.gaussian3(), 0.2).with_angular_velocity(random.gaussian3())
                }
            };
            let body = body.with_velocity(random.gaussian3() * 3.0);
            if k.is_multiple_of(7) { body.sensor() } else { body }
        };
        let bodies: Vec<_> = (0..80).map(&mut body).chain([RigidBody::half_space([0.0; 3], Vec3::y())]).collect();
        let run = |members: &[usize], ghosts: Option<Ghosts>| {
            let (mut grid, mut sweep) = (SpatialHashGrid::default(), Sweep::default());
            grid.set_ghosts(ghosts.clone());
            sweep.set_ghosts(ghosts);
            let own: Vec<_> = members.iter().map(|&at| bodies[at].clone()).collect();
            grid.populate_swept(&own, 0.2).unwrap();
            let ids = |(i, j): (usize, usize)| (members[i].min(members[j]), members[i].max(members[j]));
            let mut found: Vec<_> =
                grid.query_pairs().iter().map(|pair| format!("{:?}", ids(pair.indices()))).collect();
            found.extend(sweep.events(&own, 0.2).unwrap().iter().map(|event| {
                let (i, j) = event.pair.indices();
                assert!(i < j);
                let normal = if members[i] < members[j] { event.normal } else { -event.normal };
                format!("{:?}", (ids((i, j)), event.time, event.kind, event.point, normal))
            }));
            found
        };
        let mut expected = run(&(0..bodies.len()).collect::<Vec<_>>(), None);
        let mut found = Vec::new();
        for rank in 0..3 {
            let mut members: Vec<_> = (0..bodies.len()).collect();
            random.shuffle(&mut members);
            members.sort_by_key(|at| at % 3 != rank);
            let ghosts = Ghosts::new(27, &members.iter().map(|&at| at as u64).collect::<Vec<_>>()).unwrap();
            found.extend(run(&members, Some(ghosts.with_wide(|at| members[at].is_multiple_of(10)))));
        }
        expected.sort_unstable();
        found.sort_unstable();
        assert!(found == expected && found.len() > 30);
    });
}
