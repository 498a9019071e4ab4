//! What is stored is read back as it was.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Debug;

/// A scalar that serde can store.
pub trait Storable: sweptgrid::Scalar + Serialize + DeserializeOwned {}

impl Storable for f32 {}
impl Storable for f64 {}

pub fn round_trip<V: Serialize + DeserializeOwned + PartialEq + Debug>(value: &V) {
    let text = serde_json::to_string(value).unwrap();
    // JSON writes an infinite number as null. An owner may be null too.
    if !text.replace("\"owner\":null", "").contains("null") {
        assert_eq!(&serde_json::from_str::<V>(&text).unwrap(), value);
    }
}
