use async_graphql::{ID, InputValueError, InputValueResult, Scalar, ScalarType, Value};
use chrono::{SecondsFormat, Utc};
use uuid::Uuid;

use crate::model::{FolderId, Period, Timestamp, given_id};

/// The place of a file among its request's.
pub struct Upload(pub usize);

/// A file part of a GraphQL multipart request.
#[Scalar(specified_by_url = "https://github.com/jaydenseric/graphql-multipart-request-spec")]
impl ScalarType for Upload {
    fn parse(value: Value) -> InputValueResult<Self> {
        match value {
            Value::Binary(place) => Ok(Self(usize::from_be_bytes(place[..].try_into()?))),
            _ => Err(InputValueError::custom("expected a file part of a multipart request")),
        }
    }

    fn is_valid(value: &Value) -> bool {
        matches!(value, Value::Binary(_))
    }

    /// Binary, which neither JSON nor a query can spell, so a client cannot make one up.
    fn to_value(&self) -> Value {
        Value::Binary(self.0.to_be_bytes().to_vec().into())
    }
}

pub struct DateTime(pub chrono::DateTime<Utc>);

/// An RFC 3339 instant, written in UTC.
#[Scalar(specified_by_url = "https://www.rfc-editor.org/rfc/rfc3339")]
impl ScalarType for DateTime {
    fn parse(value: Value) -> InputValueResult<Self> {
        let time = match &value {
            Value::String(text) => chrono::DateTime::parse_from_rfc3339(text).ok(),
            _ => None,
        };
        Ok(Self(
            time.ok_or("expected a time with its zone, such as 2030-09-01T08:00:00+08:00")?.into(),
        ))
    }

    fn to_value(&self) -> Value {
        self.0.to_rfc3339_opts(SecondsFormat::Millis, true).into()
    }
}

impl From<Timestamp> for DateTime {
    fn from(time: Timestamp) -> Self {
        Self(time.utc())
    }
}

impl From<DateTime> for Timestamp {
    fn from(time: DateTime) -> Self {
        Self::floor(time.0)
    }
}

pub fn period(after: Option<DateTime>, before: Option<DateTime>) -> Period {
    Period { after: after.map(Into::into), before: before.map(|time| Timestamp::ceil(time.0)) }
}

pub struct ByteCount(pub u64);

/// A number of bytes, as a JSON number. `Int` would overflow at 2 GiB.
#[Scalar]
impl ScalarType for ByteCount {
    fn parse(value: Value) -> InputValueResult<Self> {
        let number = match value {
            Value::Number(number) => number.as_f64(),
            _ => None,
        };
        let whole = number.filter(|number| *number >= 0.0 && number.fract() == 0.0);
        Ok(Self(whole.ok_or("expected a whole number of bytes")? as u64))
    }

    fn to_value(&self) -> Value {
        self.0.into()
    }
}

pub fn given_ids<Id: From<Uuid>>(ids: &[ID]) -> Vec<Id> {
    ids.iter().map(|id| given_id(id)).collect()
}

/// Null stands for the top level.
pub fn given_folder(id: Option<ID>) -> FolderId {
    id.map_or(FolderId::ROOT, |id| given_id(&id))
}
