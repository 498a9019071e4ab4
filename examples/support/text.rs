//! Text and numbers as people save them.

/// UTF-8 or, with a byte order mark, UTF-16. Every line ends in `\n` alone.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn number(field: &str, name: &str) -> Result<f64, String> {
    // Fortran writes exponents with a D.
    let parsed = field.replace(['d', 'D'], "e").replace('\u{2212}', "-").parse::<f64>().ok().filter(|x| x.is_finite());
    let hint = if field.contains(',') { " (use a point for decimals)" } else { "" };
    parsed.ok_or_else(|| format!("{name} is {field:?}, which is not a finite number{hint}"))
}
