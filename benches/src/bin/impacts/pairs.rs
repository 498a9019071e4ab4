//! One pair at a time: `time_of_impact` against parry's three ways to find one.

use crate::DT;
use crate::judge::{CLEAR, errors};
use crate::shapes::{BOUNDED, HALF_SPACE, Twin, can_spin, moving};
use parry3d::query::{self, ShapeCastOptions, SweepToiStatus, ToiProxy};
use std::f32::consts::FRAC_PI_4;
use std::hint::black_box;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{RigidBody, swept_overlap, time_of_impact};
use sweptgrid_benches::narrow::motion;
use sweptgrid_benches::timing::{flag, race, wanted};
use sweptgrid_testkit::random::{Random, cast};

const PAIRS: usize = 2000;
const ROUNDS: usize = 4;
/// What `sweep_toi`'s documentation calls typical.
const LINEAR_SLOP: f32 = 0.005;

/// A pair that passes the swept test, and starts either clearly apart or in shallow contact.
fn candidate(random: &mut Random, kinds: [&str; 2], spin: bool, touching: bool) -> [RigidBody<f32>; 2] {
    // The speeds are drawn once, or the fast pairs, which pass more often, would crowd out the slow.
    let [a, mut b] = kinds.map(|kind| moving(random, kind, spin).with_position(cast::<f32>(random.point(-20.0, 20.0))));
    let [first, mut second] = [&a, &b].map(Twin::of);
    for _ in 0..1000 {
        let travel = (a.velocity() - b.velocity()) * DT * random.range(0.0, 1.0) as f32;
        b.set_position(a.position() + travel + cast::<f32>(random.point(-2.0, 2.0)));
        second.motion = motion(&b);
        if swept_overlap(&a, &b, DT)
            && let Some(contact) = first.contact_at(&second, 0.0).filter(|contact| contact.dist > CLEAR)
        {
            if touching {
                let push = contact.normal1 * (contact.dist + random.log_range(1e-4, 5e-3) as f32);
                b.set_position(b.position() - Vector3::from(push.to_array()));
            }
            return [a, b];
        }
    }
    // No place will do for a body that is leaving a half-space.
    candidate(random, kinds, spin, touching)
}

fn linear([a, b]: &[Twin; 2]) -> Option<f32> {
    let options = ShapeCastOptions { max_time_of_impact: DT, stop_at_penetration: false, ..Default::default() };
    let (first, second) = (&a.motion, &b.motion);
    let hit =
        query::cast_shapes(&first.start, first.linvel, &*a.shape, &second.start, second.linvel, &*b.shape, options);
    black_box(hit).expect("parry takes the shapes").map(|hit| hit.time_of_impact)
}

fn nonlinear([a, b]: &[Twin; 2]) -> Option<f32> {
    let hit = query::cast_shapes_nonlinear(&a.motion, &*a.shape, &b.motion, &*b.shape, 0.0, DT, false);
    black_box(hit).expect("parry takes the shapes").map(|hit| hit.time_of_impact)
}

/// A pair as `sweep_toi` takes it.
struct Swept<'a> {
    proxies: [ToiProxy<'a>; 2],
    /// Equal parts of the step. It interpolates between poses, which it documents as good up to 45 degrees.
    parts: Vec<[query::Sweep; 2]>,
}

impl<'a> Swept<'a> {
    fn of(pair @ [a, b]: &'a [Twin; 2]) -> Option<Self> {
        let turn = a.motion.angvel.length().max(b.motion.angvel.length()) * DT;
        let count = (turn / FRAC_PI_4).ceil().max(1.0);
        let sweep = |twin: &Twin, part: usize| {
            let [start, end] = [part, part + 1].map(|k| twin.pose_at(DT * k as f32 / count));
            query::Sweep::from_poses(&start, &end, twin.motion.local_center)
        };
        Some(Self {
            proxies: [ToiProxy::from_shape(&*a.shape)?, ToiProxy::from_shape(&*b.shape)?],
            parts: (0..count as usize).map(|part| pair.each_ref().map(|twin| sweep(twin, part))).collect(),
        })
    }

    fn time(&self) -> Option<f32> {
        self.parts.iter().enumerate().find_map(|(part, [a, b])| {
            let hit =
                black_box(query::sweep_time_of_impact(&self.proxies[0], a, &self.proxies[1], b, 1.0, LINEAR_SLOP));
            (hit.status != SweepToiStatus::Separated)
                .then(|| (part as f32 + hit.fraction) * DT / self.parts.len() as f32)
        })
    }
}

fn solve<P>(pairs: &[P], answers: &mut Vec<Option<f32>>, each: impl Fn(&P) -> Option<f32>) {
    answers.clear();
    answers.extend(pairs.iter().map(each));
}

fn print_row(name: &str, kinds: [&str; 2], spin: bool) {
    let random = &mut Random::new(1);
    let in_contact = flag("touching").map_or(0.1, |share| share.parse().expect("the share is a number"));
    let pairs: Vec<_> = (0..PAIRS)
        .map(|_| {
            let touching = random.chance(in_contact);
            candidate(random, kinds, spin, touching)
        })
        .collect();
    let twins: Vec<_> = pairs.iter().map(|pair| pair.each_ref().map(Twin::of)).collect();
    // A peer that doesn't take these shapes gets no pairs.
    let swept: Vec<_> = twins.iter().filter_map(Swept::of).collect();
    let to_cast = if spin && kinds.contains(&HALF_SPACE) { &[] } else { &twins[..] };
    let impact = |[a, b]: &[RigidBody<f32>; 2]| {
        black_box(time_of_impact(a, b, DT)).expect("the pair is valid").map(|event| event.time as f32)
    };
    let mut answers = [const { Vec::new() }; 3];
    let [ours, casts, sweeps] = &mut answers;
    let times = race(
        ROUNDS,
        [
            &mut || solve(&pairs, ours, impact),
            &mut || if spin { solve(to_cast, casts, nonlinear) } else { solve(to_cast, casts, linear) },
            &mut || solve(&swept, sweeps, Swept::time),
        ],
    );
    let errors = flag("times").is_none().then(|| errors(&twins, &answers));
    print!("| {name} | {}% |", answers[0].iter().flatten().count() * 100 / PAIRS);
    for (k, seconds) in times.into_iter().enumerate() {
        let lead = if k == 0 { String::new() } else { format!(" {:.1}x |", seconds / times[0]) };
        let wrong = errors.map_or(String::new(), |errors| format!("{} / {}", errors[k].0, errors[k].1));
        if answers[k].is_empty() {
            print!(" | | |");
        } else {
            print!(" {:.0} |{lead} {wrong} |", seconds * 1e9 / PAIRS as f64);
        }
    }
    println!();
}

pub fn print_table(spin: bool) {
    let (title, peer) = if spin { ("spinning", "cast_shapes_nonlinear") } else { ("linear", "cast_shapes") };
    let kinds = BOUNDED.into_iter().enumerate().flat_map(|(k, a)| BOUNDED[k..].iter().map(move |&b| [a, b]));
    let rows: Vec<_> = kinds
        .chain(BOUNDED.map(|kind| [HALF_SPACE, kind]))
        .map(|kinds| (kinds.join(", "), kinds))
        .filter(|(name, kinds)| {
            (!spin || kinds.iter().any(|kind| can_spin(kind))) && wanted(&format!("{title} {name}"))
        })
        .collect();
    if !rows.is_empty() {
        let wrong = "misses / false";
        println!(
            "| {title} | hits | sweptgrid, ns | {wrong} | `{peer}` | lead | {wrong} | `sweep_toi` | lead | {wrong} |"
        );
        println!("|---|{}", "--:|".repeat(9));
        rows.iter().for_each(|(name, kinds)| print_row(name, *kinds, spin));
        println!();
    }
}
