//! Conditional and range requests (RFC 9110, sections 13 and 14).

use std::ops::Range;

use axum::http::{HeaderMap, Method, header};
use headers::{
    ETag, HeaderMapExt, IfMatch, IfModifiedSince, IfNoneMatch, IfRange, IfUnmodifiedSince,
    LastModified,
};

pub enum Wanted {
    Whole,
    Part(Range<u64>),
    NotModified,
    PreconditionFailed,
    Unsatisfiable,
}

pub fn evaluate(
    method: &Method,
    headers: &HeaderMap,
    tag: &ETag,
    modified: LastModified,
    size: u64,
) -> Wanted {
    let unchanged = match headers.contains_key(header::IF_MATCH) {
        true => headers.typed_get::<IfMatch>().is_some_and(|it| it.precondition_passes(tag)),
        false => headers
            .typed_get::<IfUnmodifiedSince>()
            .is_none_or(|it| it.precondition_passes(modified.into())),
    };
    if !unchanged {
        return Wanted::PreconditionFailed;
    }
    let is_new = match headers.contains_key(header::IF_NONE_MATCH) {
        true => headers.typed_get::<IfNoneMatch>().is_none_or(|it| it.precondition_passes(tag)),
        false => {
            headers.typed_get::<IfModifiedSince>().is_none_or(|it| it.is_modified(modified.into()))
        }
    };
    if !is_new {
        return Wanted::NotModified;
    }
    // A date must match exactly, where the library's own test takes any later one too.
    let same =
        |it: IfRange| it == IfRange::etag(tag.clone()) || it == IfRange::date(modified.into());
    let resumable =
        !headers.contains_key(header::IF_RANGE) || headers.typed_get().is_some_and(same);
    let range = headers.get(header::RANGE).filter(|_| method == Method::GET && resumable);
    range.and_then(|value| one_range(value.to_str().ok()?, size)).unwrap_or(Wanted::Whole)
}

/// `None` for a header that may be ignored: a malformed one, or one with several ranges.
/// The library's parser wrongly refuses a suffix that is longer than the file.
fn one_range(header: &str, size: u64) -> Option<Wanted> {
    let (unit, range) = header.split_once('=')?;
    let (first, last) =
        range.trim().split_once('-').filter(|_| unit.eq_ignore_ascii_case("bytes"))?;
    let number = |digits: &str| {
        let valid = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        valid.then(|| digits.parse().unwrap_or(u64::MAX))
    };
    let range = match (first, last) {
        ("", _) if size == 0 => return None,
        ("", suffix) => size.saturating_sub(number(suffix)?)..size,
        (first, "") => number(first)?..size,
        (first, last) => {
            let (first, last) = (number(first)?, number(last)?);
            (first <= last).then_some(first..size.min(last.saturating_add(1)))?
        }
    };
    Some(if range.is_empty() { Wanted::Unsatisfiable } else { Wanted::Part(range) })
}
