use std::fmt;

use icu_normalizer::ComposingNormalizerBorrowed;

use super::{ErrorCode, Verdict};

pub const MAX_NAME_CHARS: usize = 255;

/// A file's or folder's name, in NFC. It is only ever text: no disk path is made from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileName(String);

impl FileName {
    pub fn parse(text: &str) -> Verdict<Self> {
        let invalid = |why: &str| Err(ErrorCode::InvalidName.because(why));
        let too_long = || invalid(&format!("A name can have at most {MAX_NAME_CHARS} characters."));
        let text = text.trim();
        // No character decomposes into this many bytes, so composing could not save it.
        if text.len() > MAX_NAME_CHARS * 16 {
            return too_long();
        }
        let name = ComposingNormalizerBorrowed::new_nfc().normalize(text);
        if name.chars().count() > MAX_NAME_CHARS {
            too_long()
        } else if name.chars().all(is_invisible) {
            invalid("A name cannot be blank.")
        } else if name.contains(['/', '\\']) || matches!(&*name, "." | "..") {
            invalid("A name cannot be a path: no / or \\, and not . or .. alone.")
        } else if name.contains(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}')) {
            invalid("A name cannot hold control characters.")
        } else {
            Ok(Self(name.into_owned()))
        }
    }

    /// For the file name of an upload, where some clients send the whole path.
    pub fn from_path(path: &str) -> Verdict<Self> {
        Self::parse(path.rsplit(['/', '\\']).next().unwrap_or(path))
    }

    /// For a name that was parsed before it was stored.
    pub fn stored(name: String) -> Self {
        Self(name)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// With ` (2)` or the like at its end, shortened if need be.
    pub fn numbered(&self, number: usize) -> Self {
        let suffix = format!(" ({number})");
        Self(self.0.chars().take(MAX_NAME_CHARS - suffix.len()).chain(suffix.chars()).collect())
    }

    /// Lower case, without the dot.
    pub fn extension(&self) -> String {
        split_extension(&self.0).1.trim_start_matches('.').to_lowercase()
    }

    pub fn content_type(&self) -> &'static str {
        mime_guess::from_ext(&self.extension()).first_raw().unwrap_or("application/octet-stream")
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The name of an organization, a person or a key.
pub fn parse_label(text: &str) -> Verdict<String> {
    let text = text.trim();
    let is_long = text.chars().nth(MAX_NAME_CHARS).is_some();
    if is_long || text.chars().all(is_invisible) || text.contains(char::is_control) {
        let rule = format!("A name needs 1 to {MAX_NAME_CHARS} characters, and no control ones.");
        return Err(ErrorCode::InvalidName.because(rule));
    }
    Ok(text.to_owned())
}

/// Splits before the extension's dot. `.profile` and `Unit 1. Review` have no extension.
pub fn split_extension(name: &str) -> (&str, &str) {
    match name.rfind('.').map(|dot| name.split_at(dot)) {
        Some((stem, rest))
            if !stem.is_empty() && rest.len() > 1 && !rest.contains(char::is_whitespace) =>
        {
            (stem, rest)
        }
        _ => (name, ""),
    }
}

fn is_invisible(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

    use super::*;

    #[test]
    fn extensions() {
        for (name, extension) in [
            ("a.PDF", "pdf"),
            ("a.tar.gz", "gz"),
            (".profile", ""),
            ("a.", ""),
            ("Unit 1. Review", ""),
            ("README", ""),
        ] {
            assert_eq!(FileName::parse(name).unwrap().extension(), extension, "{name}");
        }
    }

    #[test]
    fn any_text_is_refused_or_becomes_a_stable_safe_name() {
        let pieces = [
            "a",
            "Z",
            ".",
            "..",
            " ",
            "\u{3000}",
            "/",
            "\\",
            "\n",
            "\0",
            "U\u{308}",
            "\u{301}",
            "卷",
            "😀",
            "\u{200B}",
            "%22",
            "\u{1112}\u{1161}\u{11AB}",
            "\u{2000}",
            &"长".repeat(100),
        ];
        let mut rng = StdRng::seed_from_u64(1);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let text: String =
                (0..rng.random_range(0..8)).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
            for name in [FileName::parse(&text), FileName::from_path(&text)].into_iter().flatten() {
                accepted += 1;
                let name = name.as_str();
                assert_eq!(FileName::parse(name).unwrap().as_str(), name);
                assert!((1..=255).contains(&name.chars().count()), "{text:?}");
                assert!(!name.contains(['/', '\\', '\n', '\0']), "{text:?}");
                assert!(!name.contains("U\u{308}") && !name.contains('\u{1112}'), "{text:?}");
            }
        }
        assert!(accepted > 10_000);
    }
}
