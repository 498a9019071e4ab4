//! A broadphase under a random script of edits and steps.
//!
//! | file | job |
//! |---|---|
//! | `subjects` | the types of body that a world may hold |
//! | `script`, `edit` | what is done to it |
//! | `model`, `fat`, `sensors`, `answers` | what it must then say, by brute force and independent geometry |
//! | `snapshot`, `twins` | other worlds that must say the same |
//! | `crossing`, `threads` | properties of their own, for one pair and for a large world |

mod answers;
pub mod crossing;
mod edit;
mod fat;
mod model;
mod script;
mod sensors;
mod snapshot;
pub mod subjects;
pub mod threads;
mod twins;

use super::effort::{Parts, count};
use super::stored::Storable;
use crate::random::Random;
use edit::Edit;
use model::Model;
use script::Script;
use sensors::Visits;
use subjects::{Own, Subject};
use sweptgrid::internals::Validate;
use sweptgrid::{Aabb, BroadPhase, RigidBody};
use twins::{Kind, Twin};

type World<T, B> = BroadPhase<u16, T, B>;
type Keys = (u16, u16);

/// What is checked besides the pairs, their ids and the fat boxes.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Twin(Kind),
    Sensors,
    Events,
    Queries,
}

/// In `f32`: rigid bodies or plain boxes.
#[inline(never)]
pub fn single(random: &mut Random) {
    let checks = [rigid_f32, rigid_f32, rigid_f32, plain_boxes, plain_boxes, crossing::rigid];
    random.pick::<super::Check>(&checks)(random);
}

/// In `f64`: rigid bodies or a caller's own type.
#[inline(never)]
pub fn double(random: &mut Random) {
    random.pick::<super::Check>(&[rigid_f64, rigid_f64, own_type, own_type, own_type, crossing::mixed])(random);
}

#[inline(never)]
pub fn rigid_f32(random: &mut Random) {
    check::<f32, RigidBody<f32>>(random);
}

#[inline(never)]
pub fn rigid_f64(random: &mut Random) {
    check::<f64, RigidBody<f64>>(random);
}

#[inline(never)]
pub fn plain_boxes(random: &mut Random) {
    check::<f32, Aabb<f32>>(random);
}

#[inline(never)]
pub fn own_type(random: &mut Random) {
    check::<f64, Own>(random);
}

fn check<T: Storable, B: Subject<T>>(random: &mut Random) {
    let all = Kind::ALL.map(Part::Twin).into_iter().chain([Part::Sensors, Part::Events, Part::Queries]);
    let parts = Parts::of(random, &all.collect::<Vec<_>>());
    let count = count(random, &[4, 8, 8, 20, 20, 40, 40, 200]).min(random.sized(usize::MAX, 36));
    // Few bodies can afford many steps.
    let steps = random.sized((600 / count).clamp(5, 30), (48 / count).clamp(2, 8));
    let (mut script, mut model) = (Script::<T>::new(random, count, steps), Model::<T, B>::default());
    let (mut world, mut visits) = (World::<T, B>::default(), Visits::default());
    let kinds = Kind::ALL.into_iter().filter(|&kind| parts.has(Part::Twin(kind)));
    let mut twins: Vec<_> = kinds.filter_map(|kind| Twin::new(random, kind, script.is_tame())).collect();
    for step in 0..steps {
        let edits = script.edits::<B>(random, step);
        let pause = random.below(edits.len() + 1);
        for (edits, pauses) in [(&edits[..pause], true), (&edits[pause..], false)] {
            edits.iter().for_each(|edit| apply(edit, &mut model, &mut world, &mut twins));
            if pauses {
                twins.iter_mut().for_each(|twin| twin.interrupt(random, &model, &world));
            }
        }
        model.judge_bodies(&world);
        world.validate();
        if parts.has(Part::Queries) && random.chance(0.5) {
            answers::judge_queries(random, &model, &world, script.stock());
        }

        let dt = script.next_dt(random);
        while let Some(key) = model.out_of_range(dt) {
            assert!(world.update(dt).unwrap_err().to_string().starts_with("body "));
            apply(&Edit::Remove(key), &mut model, &mut world, &mut twins);
        }
        let asks = model.has_joints() || random.chance(0.2);
        model.update(&mut world, dt, asks).unwrap();
        world.validate();
        let exact = model.exact_pairs(dt);
        let expected = if model.is_fat { fat::judge(&model, &world, &exact, dt) } else { exact.clone() };
        model.judge_update(&world, &expected, dt);

        let events = world.sensor_events().to_vec();
        assert!(world.sensor_events().is_empty(), "each event is given once");
        visits.judge_order(&world, &events, dt);
        if parts.has(Part::Sensors) {
            visits.judge_places(random, &model, &exact, &events, dt);
        }
        if parts.has(Part::Events) {
            answers::judge_events(&model, &mut world, dt);
        }
        if parts.has(Part::Queries) && random.chance(0.5) {
            answers::judge_queries(random, &model, &world, script.stock());
        }
        twins.iter_mut().for_each(|twin| twin.follow(random, &model, &mut world, &events, (dt, asks)));
    }
}

fn apply<T: Storable, B: Subject<T>>(
    edit: &Edit<T, B>,
    model: &mut Model<T, B>,
    world: &mut World<T, B>,
    twins: &mut [Twin<T, B>],
) {
    let accepted = model.apply(edit);
    assert_eq!(edit.apply(world), accepted, "{edit:?}");
    twins.iter_mut().for_each(|twin| twin.apply(edit, accepted));
}
