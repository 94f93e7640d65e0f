use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{ErrorCode, FileId, Status, Timestamp, Verdict, text::MAX_SORT_KEY_BYTES, token};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    #[default]
    #[serde(alias = "BUILTIN")]
    Builtin,
    #[serde(alias = "ELASTICSEARCH", alias = "opensearch")]
    Elasticsearch,
}

/// Conditions that a file must all meet. An empty list is no condition.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Filter {
    /// Folded, distinct, longest first.
    pub words: Vec<String>,
    pub pinyin: bool,
    pub engine: Option<Engine>,
    /// Folded and sorted.
    pub extensions: Vec<String>,
    pub statuses: Vec<Status>,
    pub updated_after: Option<Timestamp>,
    pub updated_before: Option<Timestamp>,
    pub trashed: bool,
}

impl Filter {
    /// Whether it takes the whole drive, or the whole trash.
    pub fn is_plain(&self) -> bool {
        self.words.is_empty()
            && self.extensions.is_empty()
            && self.statuses.is_empty()
            && self.updated_after.is_none()
            && self.updated_before.is_none()
    }

    pub fn admits(&self, status: Status) -> bool {
        self.statuses.is_empty() || self.statuses.contains(&status)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Selection {
    Ids(Vec<FileId>),
    Matching(Filter),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OrderField {
    CreatedAt = 0,
    UpdatedAt = 1,
    Name = 2,
    Size = 3,
}

/// Files with equal values are ordered by id, in the same direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Order {
    pub field: OrderField,
    pub descending: bool,
}

impl Order {
    pub const NEWEST_FIRST: Self = Self { field: OrderField::CreatedAt, descending: true };

    /// Whether `a` comes before `b`.
    pub fn precedes<T: Ord>(self, a: &T, b: &T) -> bool {
        if self.descending { a > b } else { a < b }
    }
}

/// A file's place in an order. It stays valid when that file changes or goes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    /// The size or time of update, in those orders; otherwise zero.
    pub number: i64,
    /// The name's sort key, in that order; otherwise empty.
    pub text: Vec<u8>,
    pub id: FileId,
}

impl Position {
    pub fn cursor(&self, field: OrderField) -> String {
        let number = self.number.to_be_bytes();
        let value = match field {
            OrderField::CreatedAt => &[][..],
            OrderField::UpdatedAt | OrderField::Size => &number,
            OrderField::Name => &self.text,
        };
        token::encode(&[&[field as u8], self.id.0.as_bytes(), value])
    }

    pub fn from_cursor(cursor: &str, field: OrderField) -> Verdict<Self> {
        let read = || {
            let bytes = token::decode(cursor)?;
            let (id, value) = bytes.strip_prefix(&[field as u8])?.split_first_chunk()?;
            let (number, text) = match field {
                OrderField::CreatedAt => value.is_empty().then_some((0, Vec::new()))?,
                OrderField::UpdatedAt | OrderField::Size => {
                    (i64::from_be_bytes(value.try_into().ok()?), Vec::new())
                }
                OrderField::Name => {
                    (value.len() <= MAX_SORT_KEY_BYTES).then(|| (0, value.to_vec()))?
                }
            };
            Some(Self { number, text, id: FileId(Uuid::from_bytes(*id)) })
        };
        read().ok_or_else(|| {
            ErrorCode::InvalidInput.because("This cursor is not from a list with this orderBy.")
        })
    }
}

/// A run of files in an order, strictly between two positions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scan {
    pub order: Order,
    pub from: Option<Position>,
    pub until: Option<Position>,
    pub skip: usize,
    pub limit: usize,
}

impl Scan {
    pub fn first(limit: usize, order: Order) -> Self {
        Self { order, from: None, until: None, skip: 0, limit }
    }
}
