//! Writes `include/sweptgrid.h` from the crate's source and the two templates here.

mod generate;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    Ok(std::fs::write(generate::root().join("include/sweptgrid.h"), generate::header()?)?)
}

#[cfg(test)]
mod tests {
    use super::generate::{declarations, header, root};
    use std::fs::read_to_string;

    #[test]
    fn the_header_is_up_to_date() {
        let committed = read_to_string(root().join("include/sweptgrid.h")).unwrap();
        assert!(committed == header().unwrap(), "run `cargo run -p sweptgrid-c-header` in integrations/c");
    }

    /// A struct that starts with its size may gain fields at its end. Nothing else may change.
    #[test]
    fn every_released_declaration_stands() {
        let in_one_line = |item: &String| item.split_whitespace().collect::<Vec<_>>().join(" ");
        let current = Vec::from_iter(declarations(false).unwrap().iter().map(in_one_line));
        let released = read_to_string(root().join("tests/frozen_v1.txt")).unwrap();
        assert!(released.lines().count() > 100);
        for line in released.lines() {
            let fields = line.split_once('}').filter(|_| line.contains("{ uint32_t size;")).map(|(fields, _)| fields);
            let stands = |item: &String| fields.map_or(item == line, |fields| item.starts_with(fields));
            assert!(current.iter().any(stands), "this is gone, or has changed: {line}");
        }
    }
}
