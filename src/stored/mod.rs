//! The forms that `serde` reads and writes.
//!
//! They are spelled out apart from the types, so that the types can change. Each is an enum of its
//! versions. A released version is never edited, not even in the order of its fields or variants:
//! a change adds a version at the end, and the old ones are still read. A value is written in the
//! oldest version that holds all of it.

mod bodies;
mod events;
mod world;

/// Implements both traits through a form that converts from a reference and back.
macro_rules! store_as {
    ($form:ty: $type:ty, [$($generic:ident: $bound:path),*]) => {
        impl<$($generic: $bound + serde::Serialize),*> serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$form>::of(self).map_err(serde::ser::Error::custom)?.serialize(serializer)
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

/// Declares a form whose second version adds one field, and a plain struct of the fields of either.
/// What is read from the first version has the default in that field.
macro_rules! in_two_versions {
    (
        $name:literal, $form:ident, $fields:ident<$($generic:ident $(: $bound:path)?),*> {
            $($(#[$attribute:meta])* $field:ident: $type:ty,)*
        } and { $(#[$doc:meta])* $added:ident: $added_type:ty }
    ) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename = $name, rename_all = "snake_case", deny_unknown_fields)]
        enum $form<$($generic $(: $bound)?),*> {
            V1 { $($(#[$attribute])* $field: $type,)* },
            V2 { $($(#[$attribute])* $field: $type,)* $(#[$doc])* $added: $added_type },
        }

        struct $fields<$($generic $(: $bound)?),*> {
            $($field: $type,)*
            $added: $added_type,
        }

        impl<$($generic $(: $bound)?),*> $form<$($generic),*> {
            fn new($fields { $($field,)* $added }: $fields<$($generic),*>, needs_second: bool) -> Self {
                if needs_second { Self::V2 { $($field,)* $added } } else { Self::V1 { $($field,)* } }
            }

            fn fields(self) -> $fields<$($generic),*> {
                match self {
                    Self::V1 { $($field,)* } => $fields { $($field,)* $added: Default::default() },
                    Self::V2 { $($field,)* $added } => $fields { $($field,)* $added },
                }
            }
        }
    };
}
use in_two_versions;

/// A value or its form, or why there is none.
type Converted<V> = Result<V, &'static str>;
