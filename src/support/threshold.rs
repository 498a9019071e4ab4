//! Sizes at which the crate changes method.

/// `usual`, or `fuzzing` under `cfg(fuzzing)`, where a few dozen bodies must reach the code that
/// otherwise takes many thousands. No answer may depend on it but for its order.
pub(crate) const fn threshold(usual: usize, fuzzing: usize) -> usize {
    if cfg!(fuzzing) { fuzzing } else { usual }
}
