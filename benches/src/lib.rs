//! sweptgrid beside its peers. `docs/performance.md` has the method and the results.

pub mod contenders;
pub mod narrow;
pub mod recordings;
pub mod timing;
