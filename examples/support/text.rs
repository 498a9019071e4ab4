//! Text and numbers as people save them.

/// UTF-8 or, with a byte order mark, UTF-16. Every line ends in `\n` alone.
pub fn decode(bytes: &[u8]) -> String {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().map(|&two| unit(two)).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn number(field: &str, name: &str) -> Result<f64, String> {
    // Fortran writes exponents with a D.
    let parsed = field.replace(['d', 'D'], "e").replace('\u{2212}', "-").parse::<f64>().ok().filter(|x| x.is_finite());
    let hint = if field.contains(',') { " (use a point for decimals)" } else { "" };
    parsed.ok_or_else(|| format!("{name} is {field:?}, which is not a finite number{hint}"))
}
