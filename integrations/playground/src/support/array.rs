//! Arrays that are too long for JSON.

use serde::ser::{Serialize, Serializer};

/// It is written as its type, address and length, and the page copies it out of the module's memory.
/// So it must live until the next request.
pub struct Array<T>(pub Vec<T>);

/// A number that JavaScript has a typed array for.
pub trait Element {
    const ARRAY: &str;
}

impl Element for f32 {
    const ARRAY: &str = "Float32Array";
}

impl Element for u32 {
    const ARRAY: &str = "Uint32Array";
}

impl<T: Element> Serialize for Array<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Place {
            array: &'static str,
            address: usize,
            length: usize,
        }
        Place { array: T::ARRAY, address: self.0.as_ptr().expose_provenance(), length: self.0.len() }
            .serialize(serializer)
    }
}

impl<T> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self(Vec::from_iter(elements))
    }
}
