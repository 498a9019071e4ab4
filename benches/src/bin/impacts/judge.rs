//! Judges times of impact by sampling parry's static `contact`, which none of the contenders is.

use crate::DT;
use crate::shapes::Twin;

/// A gap or a depth that is beyond doubt: more than any contender's tolerance or slop.
pub const CLEAR: f32 = 0.01;

/// The first sample at which they clearly overlap. Only times at which they can't are skipped.
fn first_overlap([a, b]: &[Twin; 2]) -> Option<f32> {
    let rim_speed = |twin: &Twin| {
        let (rate, bounds) = (twin.motion.angvel.length(), twin.shape.compute_local_aabb());
        if rate > 0.0 { rate * bounds.mins.abs().max(bounds.maxs).length() } else { 0.0 }
    };
    let speed = (a.motion.linvel - b.motion.linvel).length() + rim_speed(a) + rim_speed(b);
    let mut time = 0.0;
    while time <= DT {
        let gap = a.contact_at(b, time).map_or(0.0, |contact| contact.dist);
        if gap < -CLEAR {
            return Some(time);
        }
        time += (gap + CLEAR).max(CLEAR / 8.0) / speed;
    }
    None
}

/// The misses and the false hits among each contender's answers. A miss is no hit by the time that
/// a pair clearly overlaps, and a false hit is one at a time when it is clearly apart. Pairs that
/// start in contact are left out, as each contender has its own rule for them.
pub fn errors<const N: usize>(pairs: &[[Twin; 2]], answers: &[Vec<Option<f32>>; N]) -> [(usize, usize); N] {
    let mut errors = [(0, 0); N];
    for (k, pair) in pairs.iter().enumerate() {
        let apart = |time| pair[0].contact_at(&pair[1], time).is_some_and(|contact| contact.dist > CLEAR);
        if apart(0.0) {
            let overlap = first_overlap(pair);
            for ((misses, false_hits), answers) in errors.iter_mut().zip(answers) {
                let Some(answer) = answers.get(k) else { continue };
                *misses += usize::from(overlap.is_some_and(|overlap| answer.is_none_or(|time| time > overlap)));
                *false_hits += usize::from(answer.is_some_and(apart));
            }
        }
    }
    errors
}
