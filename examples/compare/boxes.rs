//! Reads boxes from CSV.

use super::text::{decode, number};
use sweptgrid::Aabb;

const NAMES: [&str; 6] = ["min x", "min y", "min z", "max x", "max y", "max z"];

/// A box a row: its min x, y and z and then its max, or in any order under a header that names
/// them. An error gives the line number and the cause.
pub fn read(bytes: &[u8]) -> Result<Vec<Aabb<f64>>, String> {
    let text = decode(bytes);
    let splits_into = |fields: usize| {
        b";\t|,"
            .iter()
            .copied()
            .find(|&mark| text.lines().take(50).any(|line| line.split(char::from(mark)).count() >= fields))
    };
    let delimiter = splits_into(6).or(splits_into(5)).unwrap_or(b' ');
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut header, mut boxes) = (None, Vec::new());
    // One line at a time, so that blank lines and stray quotes don't shift the line numbers.
    let mut rows = reader.from_reader(std::io::Cursor::new(&[][..]));
    for (line, content) in (1..).zip(text.lines()) {
        // A comment may hold the header. A spreadsheet's #REF! or #N/A is no comment.
        let is_error = ["#DIV/", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "###"]
            .iter()
            .any(|error| content.starts_with(error));
        let comment = content
            .trim_start()
            .strip_prefix('#')
            .filter(|_| !is_error || !content.contains(|c: char| c.is_ascii_digit()));
        let content = comment.unwrap_or(content);
        let at = |cause: String| format!("line {line}: {cause}");
        *rows.get_mut() = std::io::Cursor::new(content.as_bytes());
        rows.seek_raw(std::io::SeekFrom::Start(0), csv::Position::new()).map_err(|error| at(error.to_string()))?;
        let record = rows.records().next().transpose().map_err(|error| at(error.to_string()))?.unwrap_or_default();
        let row: Vec<_> = record.iter().filter(|field| delimiter != b' ' || !field.is_empty()).collect();
        let value = |column: usize, name: &str| {
            let field = row.get(column).copied().unwrap_or_default();
            number(&if delimiter == b';' { field.replacen(',', ".", 1) } else { field.into() }, name)
        };
        let filled: Vec<_> = (0..row.len()).filter(|&column| !row[column].is_empty()).collect();
        let columns = match (
            named_columns(&row).or_else(|cause| if comment.is_some() { Ok(None) } else { Err(at(cause)) })?,
            header,
        ) {
            (Some(columns), _) => {
                header = Some(columns);
                continue;
            }
            _ if filled.is_empty() || comment.is_some() || content.starts_with("```") => continue,
            // A title.
            _ if boxes.is_empty() && filled.len() < 6 && value(filled[0], "").is_err() => continue,
            (_, Some(columns)) => columns,
            _ => filled.try_into().map_err(|found: Vec<_>| {
                at(format!(
                    "expected 6 numbers, found {}; name other layouts with a header of min_x to max_z",
                    found.len()
                ))
            })?,
        };
        let mut corners = [0.0; 6];
        for k in 0..6 {
            corners[k] = value(columns[k], NAMES[k]).map_err(at)?;
        }
        if let Some(a) = (0..3).find(|&a| corners[a] > corners[a + 3]) {
            return Err(at(format!("{} is {}, which is above {}", NAMES[a], corners[a], NAMES[a + 3])));
        }
        boxes.push(Aabb::new([corners[0], corners[1], corners[2]], [corners[3], corners[4], corners[5]]));
    }
    if boxes.is_empty() { Err("there are no boxes in it".into()) } else { Ok(boxes) }
}

/// `None` if the row is no header. `min_x`, `X Min`, `lo.x` and `x0` are all one name.
fn named_columns(row: &[&str]) -> Result<Option<[usize; 6]>, String> {
    let plain = |field: &&str| field.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let names: Vec<_> = row.iter().map(plain).collect();
    // x1 is the min of x1 and x2, but the max of x0 and x1.
    let numerals = if names.iter().any(|name| name == "x2") { ["1", "2"] } else { ["0", "1"] };
    let columns: [_; 6] = std::array::from_fn(|k| {
        let (axis, words) =
            (["x", "y", "z"][k % 3], [["min", "lo", "low", "lower"], ["max", "hi", "high", "upper"]][k / 3]);
        let spellings = || {
            words.into_iter().chain([numerals[k / 3]]).flat_map(|word| [[word, axis].concat(), [axis, word].concat()])
        };
        names.iter().position(|name| name.len() < 7 && name.contains(axis) && spellings().any(|known| *name == known))
    });
    match columns.iter().position(Option::is_none) {
        None => Ok(Some(columns.map(Option::unwrap_or_default))),
        Some(missing) if columns.iter().flatten().count() > 1 => {
            Err(format!("the header has no column for {}", NAMES[missing]))
        }
        Some(_) => Ok(None),
    }
}
