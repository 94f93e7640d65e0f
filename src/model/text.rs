//! How names are compared: folding, pinyin and sort order.

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

use super::{ErrorCode, MAX_NAME_CHARS, Verdict, readings::with_readings};

/// MySQL sorts by this many bytes of a value unless told otherwise.
pub const MAX_SORT_KEY_BYTES: usize = 1024;

/// Removes differences of case, width and composition. Names and queries both pass through here.
pub fn fold(text: &str) -> String {
    if is_simple(text) {
        return text.to_ascii_lowercase();
    }
    let nfkc = ComposingNormalizerBorrowed::new_nfkc();
    // Folding case can undo a composition, hence the second pass.
    nfkc.normalize(&CaseMapper::new().fold_string(&nfkc.normalize(text))).into_owned()
}

/// Whether it has only ASCII and the common Chinese characters, which no normalization changes.
fn is_simple(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '\0'..='\x7F' | '\u{4E00}'..='\u{9FFF}'))
}

/// The distinct folded words of a query, longest first.
pub fn words(query: &str) -> Verdict<Vec<String>> {
    // Twice a name's length leaves room for a name pasted in decomposed form.
    let most = 2 * MAX_NAME_CHARS;
    if query.chars().nth(most).is_some() {
        let message = format!("A search can have at most {most} characters.");
        return Err(ErrorCode::TooLarge.because(message));
    }
    let mut words: Vec<String> = fold(query)
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect();
    words.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
    words.dedup();
    Ok(words)
}

/// Folded and sorted, however they were typed: `pdf`, `.PDF`.
pub fn extensions(given: &[String]) -> Verdict<Vec<String>> {
    if given.iter().map(String::len).sum::<usize>() + given.len() > 16 << 10 {
        return Err(ErrorCode::TooLarge.because("A filter's extensions can have at most 16 KiB."));
    }
    let mut all: Vec<_> = given.iter().map(|it| fold(it.trim().trim_start_matches('.'))).collect();
    all.sort();
    Ok(all)
}

/// A folded name in full pinyin, a space, and in initials. Empty when it has no Chinese.
pub fn spelled(folded: &str) -> String {
    let mut full = String::with_capacity(3 * folded.len());
    let (mut initials, mut chinese) = (String::with_capacity(folded.len()), false);
    for (c, reading) in with_readings(folded) {
        match reading {
            Some(reading) => {
                full.extend(reading.letters());
                initials.extend(reading.letters().next());
                chinese = true;
            }
            None => {
                full.push(c);
                initials.push(c);
            }
        }
    }
    if chinese { full + " " + &initials } else { String::new() }
}

/// Whether a name has every one of the folded words. The engines do the same in bulk.
pub fn has_words(name: &str, words: &[String], pinyin: bool) -> bool {
    if words.is_empty() {
        return true;
    }
    let name = fold(name);
    let spelled = if pinyin { spelled(&name) } else { String::new() };
    words.iter().all(|word| name.contains(word) || spelled.contains(word))
}

/// Bytes that sort as people sort names: punctuation, then numbers by value, then letters, with
/// Chinese among them by pinyin and tone. Keys are stored, so a change here needs a migration.
pub fn sort_key(name: &str) -> Vec<u8> {
    // The dot is lowest, so that `a.txt` comes before `a (2).txt`.
    const DOT: u8 = 1;
    const PUNCTUATION: u8 = 2;
    const NUMBER: u8 = 3;

    let folded = fold(name);
    let plain = DecomposingNormalizerBorrowed::new_nfd().normalize(&folded);
    let mut key = Vec::with_capacity(2 * plain.len());
    let mut chars = with_readings(&plain).peekable();
    while let Some((c, reading)) = chars.next() {
        match (c, reading) {
            (_, Some(reading)) => {
                key.extend(reading.letters().map(|letter| letter as u8));
                key.push(reading.tone());
                // Keeps names that start with the same character together among its homophones.
                key.extend((c as u16).to_be_bytes());
            }
            ('0'..='9', _) => {
                let mut digits = String::from(c);
                while let Some((digit, _)) = chars.next_if(|(next, _)| next.is_ascii_digit()) {
                    digits.push(digit);
                }
                let digits = digits.trim_start_matches('0');
                key.extend([NUMBER, digits.len().min(255) as u8]);
                key.extend(digits.bytes());
            }
            ('\u{300}'..='\u{36F}', _) => {} // Accents.
            ('.', _) => key.push(DOT),
            _ => {
                if !c.is_alphanumeric() {
                    key.push(PUNCTUATION);
                }
                key.extend(c.encode_utf8(&mut [0; 4]).bytes());
            }
        }
    }
    key.truncate(MAX_SORT_KEY_BYTES);
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding() {
        assert_eq!(fold("ＡＢＣ（二）"), "abc(二)");
        assert_eq!(fold("U\u{308}bung"), fold("übung"));
        assert_eq!(fold("Straße ΟΔΟΣ"), fold("STRASSE οδος"));
    }

    #[test]
    fn simple_characters_need_no_normalizing() {
        let all = String::from_iter(('\0'..='\u{FFFF}').filter(|c| is_simple(&c.to_string())));
        // One that is not simple sends them all the long way.
        assert_eq!(fold(&all) + "é", fold(&(all + "é")));
    }

    #[test]
    fn pinyin_follows_the_word() {
        assert_eq!(spelled("数学1.doc"), "shuxue1.doc sx1.doc");
        assert_eq!(spelled("快乐音乐"), "kuaileyinyue klyy");
        assert_eq!(spelled("重庆绿"), "chongqinglv cql");
        assert_eq!(spelled("班会计划与会计"), "banhuijihuayukuaiji bhjhykj");
        assert_eq!(spelled("maths"), "");
    }

    #[test]
    fn people_order() {
        let sorted = [
            "_draft",
            "2.txt",
            "010.txt",
            "11.txt",
            "a.txt",
            "A (2).txt",
            "a1.txt",
            "安全",
            "Biology",
            "重庆",
            "第2课",
            "第10课",
            "école",
            "Egypt",
            "妈",
            "马",
            "数学",
            "西安",
            "先",
            "Zoo",
        ];
        for pair in sorted.windows(2) {
            assert!(sort_key(pair[0]) < sort_key(pair[1]), "{pair:?}");
        }
    }

    #[test]
    fn stored_sort_keys_stay_as_they_are() {
        assert_eq!(sort_key("第07课-É.md"), b"di4\x7b\x2c\x03\x017ke4\x8b\xfe\x02-e\x01md");
    }
}
