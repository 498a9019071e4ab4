//! Seeded scripts on a broadphase, against its model and its twins.

use sweptgrid_testkit::checks::broadphase::{self, crossing, threads};
use sweptgrid_testkit::checks::for_seeds;
use sweptgrid_testkit::random::Random;

#[test]
fn rigid_bodies_match_the_model() {
    for_seeds(100, broadphase::rigid_f32);
    for_seeds(60, broadphase::rigid_f64);
}

#[test]
fn plain_boxes_match_the_model() {
    for_seeds(60, broadphase::plain_boxes);
}

#[test]
fn an_own_type_matches_the_model() {
    for_seeds(80, broadphase::own_type);
}

#[test]
fn crossings_within_a_step_match_every_pair_of_features() {
    for_seeds(3000, crossing::rigid);
    for_seeds(3000, crossing::mixed);
}

#[test]
fn two_threads_give_what_one_does() {
    [false, true].into_iter().for_each(|fat| threads::check(&mut Random::new(1), fat));
}
