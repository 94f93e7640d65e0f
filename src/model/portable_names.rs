//! Names, for a ZIP or a disk, that can lie side by side on Windows, macOS and Linux.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
};

use super::{FolderId, split_extension, text::fold};

/// Linux's limit; the others count characters, which is more lenient.
const MAX_BYTES: usize = 255;
const MAX_EXTENSION_BYTES: usize = 32;

#[derive(Default)]
pub struct PortableNames {
    /// The hash of each name given out, with the last number that was added to it.
    taken: HashMap<u64, u32>,
    hasher: RandomState,
}

impl PortableNames {
    pub fn assign(&mut self, folder: FolderId, name: &str) -> String {
        let legal = legal_everywhere(name);
        let (stem, extension) = match split_extension(&legal) {
            (_, extension) if extension.len() > MAX_EXTENSION_BYTES => (&*legal, ""),
            parts => parts,
        };
        let with = |suffix: &str| {
            let stem =
                &stem[..stem.floor_char_boundary(MAX_BYTES - suffix.len() - extension.len())];
            legal_everywhere(&format!("{stem}{suffix}{extension}"))
        };
        let mut name = with("");
        let first = self.identity(folder, &name);
        let mut number = self.taken.get(&first).copied().unwrap_or(1);
        while self.taken.contains_key(&self.identity(folder, &name)) {
            number += 1;
            name = with(&format!(" ({number})"));
        }
        self.taken.insert(self.identity(folder, &name), 1);
        self.taken.insert(first, number);
        name
    }

    /// The same for names that some file system takes for one.
    fn identity(&self, folder: FolderId, name: &str) -> u64 {
        self.hasher.hash_one((folder, fold(name).to_uppercase()))
    }
}

fn legal_everywhere(name: &str) -> String {
    let name = name.replace(['<', '>', ':', '"', '|', '?', '*'], "_");
    // Windows drops these from the end of a name.
    let name = name.trim_end_matches(['.', ' ']);
    let device = fold(name.split('.').next().unwrap_or_default().trim_end());
    let numbered = device
        .strip_suffix(|c: char| c.is_ascii_digit())
        .is_some_and(|it| it == "com" || it == "lpt");
    let reserved =
        numbered || ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&&*device);
    // macOS takes `._x` for the metadata of `x`.
    if reserved || name.is_empty() || name.starts_with("._") {
        format!("_{name}")
    } else {
        name.into()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

    use super::*;

    #[test]
    fn readable_names() {
        let mut names = PortableNames::default();
        for (given, expected) in [
            ("试卷.pdf", "试卷.pdf"),
            ("试卷 (2).pdf", "试卷 (2).pdf"),
            ("试卷.PDF", "试卷 (3).PDF"),
            ("why?.txt", "why_.txt"),
            ("why*.txt", "why_ (2).txt"),
            ("Con.tar.gz", "_Con.tar.gz"),
            ("...", "_"),
            ("notes.", "notes"),
        ] {
            assert_eq!(names.assign(FolderId::ROOT, given), expected);
        }
    }

    #[test]
    fn any_names_come_out_legal_and_distinct() {
        let pieces =
            ["a", "A", ".", " ", ":", "nul", " (2)", ".txt", &"长".repeat(84), &".".repeat(90)];
        let mut rng = StdRng::seed_from_u64(3);
        let (mut names, mut seen) = (PortableNames::default(), HashSet::new());
        for _ in 0..5000 {
            let given: String =
                (0..rng.random_range(1..6)).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
            let name = names.assign(FolderId::ROOT, &given);
            assert!((1..=255).contains(&name.len()) && !name.contains(':'), "{name}");
            assert!(!name.ends_with(['.', ' ']) && !name.starts_with("nul."), "{name}");
            assert!(seen.insert(name.to_lowercase()), "{name}");
        }
    }
}
