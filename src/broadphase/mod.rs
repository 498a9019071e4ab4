//! A broadphase that keeps its bodies and pairs from step to step.

mod events;
mod lookup;
mod pairs;
mod queries;
mod tiers;
mod update;
mod world;

pub use events::KeyedEvent;
pub use pairs::PairId;
pub use world::BroadPhase;
