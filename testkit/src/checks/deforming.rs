//! Deforming elements against exact arithmetic, and meshes against all their pairs.

use crate::cloth::Cloth;
use crate::contacts::Contacts;
use crate::elements::{Kind, Query};
use crate::exact::Exact;
use crate::random::{Random, Vec3};
use sweptgrid::Error;
use sweptgrid::deforming::{ElementPair, MeshSweep};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Miss,
    AtTheStart,
    Hit,
    /// It is within the promise, but only by the allowance in distance.
    NearMiss,
}

/// Panics if the crate's answer misses a contact, is late, or is earlier or falser than it promises.
#[inline(never)]
pub fn judge(query: &Query) -> Outcome {
    let (separation, one) = (Exact::from(query.separation), Exact::from(1.0));
    let contacts = Contacts::new(query, &separation);
    let Some(time) = query.ask().unwrap() else {
        assert!(!contacts.by(&one), "missed: {query:?}");
        return Outcome::Miss;
    };
    assert!((0.0..=1.0).contains(&time) && time.is_sign_positive(), "{time} for {query:?}");
    assert!(!contacts.before(&time.into()), "{time} is late for {query:?}");
    let soon = Exact::from((time * (1.0 + 1e-9) + 1e-30).min(1.0));
    if contacts.at(&time.into()) || contacts.by(&soon) {
        return if time == 0.0 { Outcome::AtTheStart } else { Outcome::Hit };
    }
    let mut size = separation.clone();
    for points in [query.start, query.end] {
        for (a, b, axis) in (0..48).map(|k| (k % 4, k / 4 % 4, k / 16)) {
            let difference = &Exact::from(points[a][axis]) - &Exact::from(points[b][axis]);
            size = std::cmp::max_by(size, difference, Exact::compare);
        }
    }
    let allowed = &separation + &(&size * &Exact::from(2f64.powi(-100)));
    assert!(Contacts::new(query, &allowed).by(&soon), "{time} is false or early for {query:?}");
    Outcome::NearMiss
}

#[inline(never)]
pub fn pair(random: &mut Random) {
    if random.chance(0.99) {
        judge(&Query::draw(random));
    } else {
        wild_pair(random);
    }
}

/// With a few numbers of any bits, which are costly to judge.
#[inline(never)]
pub fn wild_pair(random: &mut Random) {
    let mut query = Query::draw(random);
    for _ in 0..=random.below(2) {
        *query.coordinates().nth(random.below(24)).unwrap() = random.raw();
    }
    if query.coordinates().all(|x| x.is_finite()) {
        judge(&query);
    } else {
        assert!(matches!(query.ask(), Err(Error::InvalidArgument { .. })));
    }
}

/// The answers for all pairs that share no vertex, in the order of a sweep's.
pub fn all_pairs(cloth: &Cloth, separation: f64) -> Vec<(f64, ElementPair)> {
    let (edges, mut found) = (cloth.edges(), Vec::new());
    let mut ask = |kind, vertices: [usize; 4], pair| {
        let (start, end) = (vertices.map(|at| cloth.start[at]), vertices.map(|at| cloth.end[at]));
        found.extend(Query { kind, start, end, separation }.ask().unwrap().map(|time| (time, pair)));
    };
    for (face, [a, b, c]) in cloth.faces.iter().map(|face| face.map(|corner| corner as usize)).enumerate() {
        for vertex in (0..cloth.start.len()).filter(|vertex| ![a, b, c].contains(vertex)) {
            ask(Kind::VertexFace, [vertex, a, b, c], ElementPair::VertexFace { vertex, face });
        }
    }
    for (at, &first) in edges.iter().enumerate() {
        for &second in edges[at..].iter().filter(|second| !second.iter().any(|end| first.contains(end))) {
            ask(Kind::EdgeEdge, [first[0], first[1], second[0], second[1]], ElementPair::EdgeEdge { first, second });
        }
    }
    found.sort_by(|a, b| a.partial_cmp(b).unwrap());
    found
}

/// A few sheets, on a lattice or off it, with the flaws of an exported mesh.
fn draw_mesh(random: &mut Random) -> (Cloth, f64) {
    let (mut cloth, jitter, sides) = (Cloth::default(), random.pick(&[0.0, 0.3, 0.3, 1.5]), random.sized(4, 2));
    for _ in 0..=random.below(3) {
        let (centre, way) =
            (random.point(-1.0, 1.0), random.point(-2.0, 2.0) * random.pick(&[0.0, 1.0, 1.0, 1e3, 1e9]));
        let [centre, way] = [centre, way].map(|v| if jitter == 0.0 { v.map(f64::round) } else { v });
        cloth = cloth.with_sheet(1 + random.below(sides) as u32, |x, y| {
            [-way, way].map(|way| centre + way + Vec3::new(x, y, 0.0) + random.point(-jitter, jitter))
        });
    }
    for _ in 0..random.below(4) {
        let [a, b, c] = [0; 3].map(|_| random.below(cloth.start.len()));
        cloth.faces.push(random.pick(&[[a, b, c], [a, a, b], [a, a, a]]).map(|corner| corner as u32));
        if random.chance(0.5) {
            cloth.start.push(cloth.start[a]);
            cloth.end.push(cloth.end[random.pick(&[a, b])]);
        }
    }
    let [offset, travel] = [0; 2].map(|_| random.direction() * random.pick(&[0.0, 0.0, 1e3, 1e14]));
    let unit = random.pick(&[1.0, 1.0, 1.0, 1e-318, 1e-300, 1e-30, 1e150, 1e293]);
    let separation = unit * random.pick(&[0.0, 0.0, 1e-3, 0.5, 1.0]);
    (cloth.mapped(|point, time| (point + offset + travel * time) * unit), separation)
}

/// What welding should make of a mesh, and which vertices it leaves.
fn welded(cloth: &Cloth) -> (Cloth, Vec<usize>) {
    let same = |a: usize, b: usize| cloth.start[a] == cloth.start[b] && cloth.end[a] == cloth.end[b];
    let firsts: Vec<_> = (0..cloth.start.len()).map(|a| (0..=a).find(|&b| same(a, b)).unwrap()).collect();
    let faces = cloth.faces.iter().map(|face| face.map(|corner| firsts[corner as usize] as u32)).collect();
    (Cloth { faces, ..cloth.clone() }, firsts)
}

#[inline(never)]
pub fn mesh(random: &mut Random) {
    let ((cloth, separation), mut sweep) = (draw_mesh(random), MeshSweep::new());
    let (Cloth { start, end, faces }, mut meant, mut firsts) = (&cloth, cloth.clone(), Vec::new());
    if random.chance(0.3) {
        (sweep, (meant, firsts)) = (sweep.with_welding(), welded(&cloth));
    }
    let mut expected = all_pairs(&meant, separation);
    let is_copy = |vertex: usize| firsts.get(vertex).is_some_and(|&first| first != vertex);
    expected.retain(|(_, pair)| !matches!(*pair, ElementPair::VertexFace { vertex, .. } if is_copy(vertex)));

    let mut sweep = sweep.with_separation(separation).unwrap().with_cap(expected.len());
    // The buffers first hold another mesh.
    sweep.earliest(end, start, &faces[..faces.len() / 2]).unwrap();
    let impacts = sweep.impacts(start, end, faces).unwrap().to_vec();
    let found: Vec<_> = impacts.iter().map(|impact| (impact.time(), impact.elements())).collect();
    assert_eq!(found, expected, "{cloth:?} at {separation}");
    assert_eq!(sweep.earliest(start, end, faces).unwrap(), impacts.first().copied());
    if let Some(cap) = expected.len().checked_sub(1) {
        assert!(matches!(sweep.with_cap(cap).impacts(start, end, faces), Err(Error::CapExceeded { .. })));
    }
}
