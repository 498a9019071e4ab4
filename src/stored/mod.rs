//! The forms that `serde` reads and writes.
//!
//! They are spelled out apart from the types, so that the types can change. Each is an enum of its
//! versions. A released version is never edited, not even in the order of its fields or variants:
//! a change adds a version at the end, and the old ones are still read.

mod bodies;
mod events;
mod world;

/// Implements both traits through a form that converts from a reference and back.
macro_rules! store_as {
    ($form:ty: $type:ty, [$($generic:ident: $bound:path),*]) => {
        impl<$($generic: $bound + serde::Serialize),*> serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$form>::from(self).serialize(serializer)
            }
        }

        impl<'de, $($generic: $bound + serde::Deserialize<'de>),*> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$form>::deserialize(deserializer)?.restore().map_err(serde::de::Error::custom)
            }
        }
    };
}
use store_as;

/// What a form holds, or why it is no such value.
type Restored<V> = Result<V, &'static str>;
