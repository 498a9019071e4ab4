//! Elements by their atomic numbers. Number 0 is `X`, which stands for none.

use mendeleev::{ALL_ELEMENTS, Element};

fn element(number: usize) -> Option<&'static Element> {
    ALL_ELEMENTS.get(number.checked_sub(1)?)
}

/// The number of a symbol in any case.
pub fn by_symbol(name: &str) -> Option<usize> {
    (0..=ALL_ELEMENTS.len()).find(|&number| symbol(number).eq_ignore_ascii_case(name))
}

pub fn by_number(field: &str) -> Option<usize> {
    let number = field.parse::<f64>().ok()?;
    (0..=ALL_ELEMENTS.len()).find(|&known| known as f64 == number)
}

pub fn symbol(number: usize) -> &'static str {
    element(number).map_or("X", Element::symbol)
}

/// The standard atomic weight, in daltons.
pub fn mass(number: usize) -> Option<f64> {
    element(number).map(|element| element.atomic_weight().into())
}
