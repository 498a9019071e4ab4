//! The time of impact of any two shapes, with spin or without, against proven bounds on their gap.

pub mod case;
pub mod judge;
mod rules;
pub mod tally;

use crate::figure::Figure;
use crate::random::{Random, Vec3};
use case::{Case, Motion};
use judge::{Judge, Ruling, hint};
use sweptgrid::{Event, Scalar, Sweep, closest_approach};
use tally::Tally;

/// What became of one pair.
pub struct Outcome {
    pub motion: Motion,
    pub spins: bool,
    pub tally: Tally,
    /// A rule that got no verdict.
    pub open: Option<&'static str>,
    /// The rule that was broken, and the answer and the pair that broke it.
    pub fault: Option<(&'static str, String)>,
}

#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    passed::<T>(random, 1.0);
}

/// Like [`run`], but a fault panics.
pub fn passed<T: Scalar>(random: &mut Random, further: f64) -> Tally {
    let Outcome { fault, tally, .. } = run::<T>(random, further);
    fault.map_or(tally, |(rule, story)| panic!("{rule}: {story}"))
}

/// Judges one pair's impact, and with the chance `further` one of the costlier rules too.
#[inline(never)]
pub fn run<T: Scalar>(random: &mut Random, further: f64) -> Outcome {
    let case = Case::<T>::new(random);
    let ([a, b], figures) = (case.bodies(), case.figures());
    let judge = Judge::new([a, b], figures.each_ref(), case.dt, case.tolerance);
    let event = case.tolerances().time_of_impact(a, b, case.dt).unwrap();
    let mut ruling = judge.impact(event.as_ref(), case.planted);
    let (open, mut answer) = (judge.open.take(), String::new());
    let early = event.filter(|event| event.stopped_early);
    let is_loose =
        event.is_some_and(|event| judge.is_within(event.time, hint(event.normal), judge.leeway()) == Some(false));
    let goes_on = random.chance(further) && ruling.is_ok();
    if goes_on {
        ruling = go_on(random, &case, &judge, event, &mut answer);
    }
    let tally = Tally {
        pairs: 1,
        events: event.is_some().into(),
        stopped_early: early.is_some().into(),
        loose: is_loose.into(),
        no_verdict: open.is_some().into(),
        further: goes_on.into(),
        further_open: judge.open.get().is_some().into(),
        failed: ruling.is_err().into(),
    };
    let story = || {
        let gap = |time| judge.course.at(time).gap(hint(a.position().coords), |_| false);
        let (start, then) = (gap(0.0), gap(event.map_or(case.planted.min(judge.dt), |event| event.time)));
        let (bound, tolerance) = (judge.bound, judge.tolerance);
        format!("{event:?} {answer}\nbound {bound:e}, tolerance {tolerance:?}\nat 0 {start:?}\nthen {then:?}\n{case:?}")
    };
    let (open, fault) = (open.or(judge.open.get()), ruling.err().map(|rule| (rule, story())));
    Outcome { motion: case.motion, spins: judge.course.spins(), tally, open, fault }
}

/// The oracle on trial: it never proves that a gap stays above a level that a sample is below.
#[inline(never)]
pub fn proofs_are_sound<T: Scalar>(random: &mut Random) {
    let case = Case::<T>::new(random);
    let figures = case.figures();
    let judge = Judge::new(case.bodies(), figures.each_ref(), case.dt, None);
    let (from, span) = (random.range(0.0, judge.dt), judge.dt * random.log_range(1e-3, 1.0));
    let gaps = (0..=32).map(|k| judge.course.at(from + span * f64::from(k) / 32.0).gap(Vec3::x(), |_| false));
    let least = gaps.inspect(|gap| assert!(gap.lower <= gap.upper + judge.bound, "{gap:?} {case:?}"));
    let level = least.map(|gap| gap.upper).fold(f64::MAX, f64::min) + 2.0 * judge.bound;
    assert_ne!(judge.course.stays_above([from, from + span], Vec3::y(), level), Some(true), "{level} {case:?}");
}

/// Writes what it judged to `answer`, if that breaks a rule.
fn go_on<T: Scalar>(
    random: &mut Random,
    case: &Case<T>,
    judge: &Judge,
    event: Option<Event<T>>,
    answer: &mut String,
) -> Ruling {
    let [a, b] = case.bodies();
    event.filter(|event| !event.stopped_early).map_or(Ok(()), |event| judge.contact(&event))?;
    match random.below(3) {
        0 => {
            let [first, second] = judge.course.figures.map(|figure| figure.size);
            let slop = random.pick(&[first, second]) * random.log_range(1e-7, 0.3);
            let kept = case.tolerances().with_slop(slop).unwrap().time_of_impact(a, b, case.dt).unwrap();
            judge.slop(event.as_ref(), kept.as_ref(), slop).inspect_err(|_| *answer = format!("slop {slop}: {kept:?}"))
        }
        1 => {
            let (mut sweep, sensor) = (Sweep::default().with_tolerances(case.tolerances()), a.clone().sensor());
            let events = sweep.events(&[&sensor, b], case.dt).unwrap();
            judge.passage(events).inspect_err(|_| *answer = format!("{events:?}"))
        }
        _ => {
            // It takes no tolerances.
            let (dt, figures) = (random.pick(&[case.dt, case.dt, T::zero()]), judge.course.figures.map(Figure::placed));
            let (approach, own) =
                (closest_approach(a, b, dt).unwrap(), Judge::new([a, b], figures.each_ref(), dt, None));
            let ruling = own.approach(&approach);
            judge.open.set(judge.open.get().or(own.open.get()));
            ruling.inspect_err(|_| *answer = format!("in {dt}: {approach:?}"))
        }
    }
}
