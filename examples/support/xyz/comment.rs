//! The `key=value` pairs on a frame's second line, which may as well be free text.

pub struct Comment<'a> {
    pub text: &'a str,
    entries: Vec<Entry<'a>>,
}

pub struct Entry<'a> {
    pub key: &'a str,
    /// Without its outer quotes or brackets. Escapes stay, as no value that is read can hold one.
    pub value: &'a str,
    is_unclosed: bool,
}

impl<'a> Comment<'a> {
    /// A word with no `=` is a flag or prose, and is passed over.
    pub fn new(text: &'a str) -> Self {
        let (mut rest, mut entries) = (text.trim_start(), Vec::new());
        while !rest.is_empty() {
            let (key, after) = split_key(rest);
            rest = after.trim_start();
            if let Some(after) = rest.strip_prefix('=') {
                rest = after.trim_start();
                // ASE writes an empty value as nothing, so that the next key follows.
                let is_empty = rest.len() < after.len() && split_key(rest).1.starts_with('=');
                let closed = if is_empty { Some(("", rest)) } else { split_enclosed(rest) };
                let is_unclosed = closed.is_none() && rest.starts_with(|first| closer(first).is_some());
                let (value, after) = closed.unwrap_or_else(|| split_at(rest, char::is_whitespace));
                entries.push(Entry { key, value, is_unclosed });
                rest = after.trim_start();
            }
        }
        Self { text, entries }
    }

    /// The entry of that spelling, or else one in another case.
    pub fn get(&self, key: &str) -> Result<Option<&Entry<'a>>, String> {
        let alike = || self.entries.iter().filter(|entry| entry.key.eq_ignore_ascii_case(key));
        let Some(entry) = alike().find(|entry| entry.key == key).or_else(|| alike().next()) else { return Ok(None) };
        if entry.is_unclosed {
            Err(format!("{key} opens a quote or a bracket that is not closed, or has no space after it"))
        } else if alike().any(|other| other.key == entry.key && other.items() != entry.items()) {
            Err(format!("{key} is given twice, with different values"))
        } else {
            Ok(Some(entry))
        }
    }
}

impl<'a> Entry<'a> {
    /// Of an array in either style, or of a matrix row by row.
    pub fn items(&self) -> Vec<&'a str> {
        self.value.split(|c: char| c.is_whitespace() || ",[]".contains(c)).filter(|item| !item.is_empty()).collect()
    }
}

fn split_at(text: &str, ends: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(ends).unwrap_or(text.len()))
}

fn split_key(text: &str) -> (&str, &str) {
    let quoted = text.starts_with('"').then(|| split_enclosed(text)).flatten();
    quoted.unwrap_or_else(|| split_at(text, |c| c.is_whitespace() || c == '='))
}

fn closer(opener: char) -> Option<char> {
    let pairs = [('"', '"'), ('\'', '\''), ('“', '”'), ('[', ']'), ('{', '}')];
    pairs.into_iter().find(|pair| pair.0 == opener).map(|pair| pair.1)
}

/// What the quote or bracket at the start encloses, and what follows. One that closes inside a word encloses nothing,
/// so that a stray quote can't hide the keys after it.
fn split_enclosed(text: &str) -> Option<(&str, &str)> {
    let mut chars = text.char_indices();
    let (_, opener) = chars.next()?;
    let (closer, nests) = (closer(opener)?, "[{".contains(opener));
    let (mut depth, mut is_quoted) = (1usize, false);
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            '"' if nests => is_quoted = !is_quoted,
            _ if is_quoted => {}
            _ if c == closer && depth == 1 => {
                let rest = chars.as_str();
                let ends_word = rest.chars().next().is_none_or(|next| next.is_whitespace() || "=,;".contains(next));
                return ends_word.then(|| (&text[opener.len_utf8()..at], rest.trim_start_matches([',', ';'])));
            }
            _ if c == closer => depth -= 1,
            _ if c == opener => depth += 1,
            _ => {}
        }
    }
    None
}
