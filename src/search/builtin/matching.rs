//! Finding a filter's files in the segments, and the wanted run of them.

use std::sync::Arc;

use memchr::memmem::Finder;

use super::segment::{Segment, Texts};
use crate::{
    model::{Engine, FileId, Order, OrderField, Position, Status},
    search::{Hits, Query},
};

/// A borrowed [`Position`], which compares the same way.
type Key<'a> = (i64, &'a [u8], FileId);

pub fn scan(segments: &[Arc<Segment>], query: &Query) -> Hits {
    let Query { filter, scan, count, .. } = query;
    let order = scan.order;
    let matcher = Matcher { query, words: filter.words.iter().map(Finder::new).collect() };
    let [from, until] = [&scan.from, &scan.until]
        .map(|bound| bound.as_ref().map(|at| (at.number, &at.text[..], at.id)));
    // The segments are in this order themselves, so they need not all be visited.
    let lazy = order.field == OrderField::CreatedAt && !count;

    let mut best = Best { order, wanted: scan.skip + scan.limit, keys: Vec::new(), worst: None };
    let mut total = 0;
    for at in 0..segments.len() {
        let segment = &segments[if order.descending { segments.len() - 1 - at } else { at }];
        let last = if order.descending { 0 } else { segment.entries.len() - 1 };
        if lazy && from.is_some_and(|from| !order.precedes(&from, &key(segment, last, order))) {
            continue;
        }
        matcher.each_match(segment, order.descending, |index| {
            total += 1;
            let key = key(segment, index, order);
            if from.is_none_or(|from| order.precedes(&from, &key))
                && until.is_none_or(|until| order.precedes(&key, &until))
            {
                best.offer(key);
            }
        });
        if lazy && best.keys.len() >= best.wanted {
            break;
        }
    }
    let keys = best.into_sorted().into_iter().skip(scan.skip);
    Hits {
        positions: keys
            .map(|(number, text, id)| Position { number, text: text.into(), id })
            .collect(),
        total: count.then_some(total),
        engine: Engine::Builtin,
    }
}

fn key(segment: &Segment, index: usize, order: Order) -> Key<'_> {
    let entry = &segment.entries[index];
    match order.field {
        OrderField::CreatedAt => (0, &[], entry.id),
        OrderField::UpdatedAt => (entry.updated_at.0, &[], entry.id),
        OrderField::ModifiedAt => (entry.modified_at.0, &[], entry.id),
        OrderField::Name => (0, segment.sort_keys.get(index), entry.id),
        OrderField::Size => (entry.size, &[], entry.id),
    }
}

struct Matcher<'a> {
    query: &'a Query,
    words: Vec<Finder<'a>>,
}

impl Matcher<'_> {
    /// Going the order's way lets most matches be dismissed with one comparison.
    fn each_match(&self, segment: &Segment, backwards: bool, visit: impl FnMut(usize)) {
        // The longest word sweeps the whole segment; all else is checked only where that one is.
        let mut candidates = vec![self.words.is_empty(); segment.entries.len()];
        if let Some(word) = self.words.first() {
            self.haystacks(segment).for_each(|texts| mark(texts, word, &mut candidates));
        }
        let indexes = 0..segment.entries.len();
        let matches = indexes.filter(|&index| candidates[index] && self.admits(segment, index));
        if backwards { matches.rev().for_each(visit) } else { matches.for_each(visit) }
    }

    fn haystacks<'s>(&self, segment: &'s Segment) -> impl Iterator<Item = &'s Texts> {
        [&segment.names].into_iter().chain(self.query.filter.pinyin.then_some(&segment.pinyin))
    }

    fn admits(&self, segment: &Segment, index: usize) -> bool {
        let (Query { filter, unstored, folders, hidden, .. }, entry) =
            (self.query, &segment.entries[index]);
        let status = || unstored.get(&entry.blob).copied().unwrap_or(Status::Stored);
        let has_extension = || {
            let own = segment.extensions.get(index);
            filter.extensions.binary_search_by(|wanted| wanted.as_bytes().cmp(own)).is_ok()
        };
        let has = |word: &Finder<'_>| {
            self.haystacks(segment).any(|texts| word.find(texts.get(index)).is_some())
        };
        folders.as_ref().is_none_or(|folders| folders.contains(&entry.folder))
            && filter.place.is_its_side(entry.trashed, || hidden.contains(&entry.folder))
            && filter.updated.holds(entry.updated_at)
            && filter.modified.holds(entry.modified_at)
            && (filter.extensions.is_empty() || has_extension())
            && (filter.statuses.is_empty() || filter.admits(status()))
            && self.words.iter().skip(1).all(has)
    }
}

/// Marks the entries whose text holds the word.
fn mark(texts: &Texts, word: &Finder<'_>, marks: &mut [bool]) {
    let (mut start, mut index) = (0, 0);
    while let Some(offset) = word.find(&texts.bytes[start..]) {
        while texts.span(index).end <= start + offset {
            index += 1;
        }
        marks[index] = true;
        start = texts.span(index).end;
    }
}

/// The first `wanted` keys in an order, kept in memory proportional to that number.
struct Best<'a> {
    order: Order,
    wanted: usize,
    keys: Vec<Key<'a>>,
    /// At least `wanted` keys come before this one.
    worst: Option<Key<'a>>,
}

impl<'a> Best<'a> {
    fn offer(&mut self, key: Key<'a>) {
        if self.worst.is_some_and(|worst| self.order.precedes(&worst, &key)) {
            return;
        }
        self.keys.push(key);
        if self.keys.len() > 2 * self.wanted + 256 {
            let compare = self.comparison();
            self.worst = Some(*self.keys.select_nth_unstable_by(self.wanted, compare).1);
            self.keys.truncate(self.wanted);
        }
    }

    fn comparison(&self) -> impl Fn(&Key<'a>, &Key<'a>) -> std::cmp::Ordering + use<'a> {
        let descending = self.order.descending;
        move |a, b| if descending { b.cmp(a) } else { a.cmp(b) }
    }

    fn into_sorted(mut self) -> Vec<Key<'a>> {
        let compare = self.comparison();
        self.keys.sort_unstable_by(compare);
        self.keys.truncate(self.wanted);
        self.keys
    }
}
