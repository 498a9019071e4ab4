//! The forms that `serde` reads and writes.
//!
//! They are spelled out apart from the types, so that the types can change. Each is an enum of its
//! versions. A released version is never edited, not even in the order of its fields or variants:
//! a change adds a version at the end, and the old ones are still read. A value is written in the
//! oldest version that holds all of it.

mod bodies;
mod events;
mod number;
mod stepper;
mod stepper_state;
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

/// Declares a form whose each version adds some fields to the one before, and a plain struct of them
/// all. What is read from an early version has the defaults in the later fields.
macro_rules! in_versions {
    ($name:literal, $vis:vis $form:ident, $fields:ident<$($generic:ident $(: $bound:path)?),*> $($versions:tt)*) => {
        in_versions!(@gather [$name, $vis $form, $fields, $($generic $(: $bound)?),*] [] [] $($versions)*);
    };
    // Each version is spelled out with all that it has, and the names of what it lacks.
    (
        @gather $header:tt [$($spelled:tt)*] [$($earlier:tt)*] $number:literal $version:ident { $($added:tt)* }
        $($next_number:literal $next:ident { $($(#[$attribute:meta])* $later:ident: $type:ty,)* })*
    ) => {
        in_versions!(
            @gather $header [$($spelled)* $number $version { $($earlier)* $($added)* } [$($($later)*)*]]
            [$($earlier)* $($added)*] $($next_number $next { $($(#[$attribute])* $later: $type,)* })*
        );
    };
    (
        @gather [$name:literal, $vis:vis $form:ident, $fields:ident, $($generic:ident $(: $bound:path)?),*]
        [$($number:literal $version:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* } [$($lacking:ident)*])*]
        [$($(#[$ignored:meta])* $any:ident: $any_type:ty,)*]
    ) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename = $name, rename_all = "snake_case", deny_unknown_fields)]
        $vis enum $form<$($generic $(: $bound)?),*> {
            $($version { $($(#[$attribute])* $field: $type,)* },)*
        }

        struct $fields<$($generic $(: $bound)?),*> {
            $($any: $any_type,)*
        }

        impl<$($generic $(: $bound)?),*> $form<$($generic),*> {
            fn new(fields: $fields<$($generic),*>, version: u8) -> Self {
                match version {
                    $($number => Self::$version { $($field: fields.$field,)* },)*
                    _ => unreachable!("there is no version {version}"),
                }
            }

            fn fields(self) -> $fields<$($generic),*> {
                match self {
                    $(Self::$version { $($field,)* } => $fields { $($field,)* $($lacking: Default::default(),)* },)*
                }
            }
        }
    };
}
use in_versions;

/// A value or its form, or why there is none.
type Converted<V> = Result<V, alloc::borrow::Cow<'static, str>>;
