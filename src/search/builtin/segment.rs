//! A few thousand files, laid out for scanning. A segment never changes: it is rebuilt.

use std::ops::Range;

use crate::{
    db::Listed,
    model::{BlobId, FileId, FolderId, Timestamp, text},
};

#[derive(Clone, Copy)]
pub struct Entry {
    pub id: FileId,
    pub folder: FolderId,
    pub blob: BlobId,
    pub size: i64,
    pub updated_at: Timestamp,
    pub modified_at: Timestamp,
    pub trashed: bool,
}

/// One text for each entry, back to back, so that one search runs through them all.
#[derive(Default)]
pub struct Texts {
    pub bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl Texts {
    fn push(&mut self, text: &[u8]) {
        self.bytes.extend(text);
        // No word holds a space, so none can match across two texts.
        self.bytes.push(b' ');
        self.ends.push(self.bytes.len() as u32);
    }

    /// Where an entry's text is, with its closing space.
    pub fn span(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        start as usize..self.ends[index] as usize
    }

    pub fn get(&self, index: usize) -> &[u8] {
        let span = self.span(index);
        &self.bytes[span.start..span.end - 1]
    }
}

/// Its entries are in the order of their ids.
#[derive(Default)]
pub struct Segment {
    pub entries: Vec<Entry>,
    pub names: Texts,
    pub pinyin: Texts,
    pub extensions: Texts,
    pub sort_keys: Texts,
}

impl Segment {
    pub const CAPACITY: usize = 4096;

    pub fn push(&mut self, file: &Listed) {
        let Listed { id, folder, blob, size, updated_at, modified_at, trashed, .. } = *file;
        let name = text::fold(file.name.as_str());
        self.entries.push(Entry { id, folder, blob, size, updated_at, modified_at, trashed });
        self.names.push(name.as_bytes());
        self.pinyin.push(text::spelled(&name).as_bytes());
        self.extensions.push(text::fold(&file.name.extension()).as_bytes());
        self.sort_keys.push(&file.sort_key);
    }

    pub fn copy_from(&mut self, other: &Self, index: usize) {
        self.entries.push(other.entries[index]);
        self.names.push(other.names.get(index));
        self.pinyin.push(other.pinyin.get(index));
        self.extensions.push(other.extensions.get(index));
        self.sort_keys.push(other.sort_keys.get(index));
    }

    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        for texts in [&mut self.names, &mut self.pinyin, &mut self.extensions, &mut self.sort_keys]
        {
            texts.bytes.shrink_to_fit();
            texts.ends.shrink_to_fit();
        }
    }
}
