//! Pages of files, by cursor in either direction and by offset.

use super::Drive;
use crate::model::{
    Caller, Engine, ErrorCode, EventCursor, File, Filter, Order, Organization, Position, Result,
    Scan, Verdict,
};

#[derive(Default)]
pub struct PageRequest {
    pub first: Option<i32>,
    pub after: Option<String>,
    pub last: Option<i32>,
    pub before: Option<String>,
    pub offset: Option<i32>,
}

/// The parts of a page that cost extra work.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub total: bool,
    pub has_next: bool,
    pub has_previous: bool,
}

/// Parts that were not wanted may be left as `None` or `false`.
pub struct Page {
    pub rows: Vec<(Position, File)>,
    pub start: Option<Position>,
    pub end: Option<Position>,
    pub has_next: bool,
    pub has_previous: bool,
    pub total: Option<u64>,
    pub event_cursor: EventCursor,
    pub engine: Engine,
}

impl PageRequest {
    pub const DEFAULT_SIZE: usize = 50;
    pub const MAX_SIZE: usize = 1000;

    /// The scan that reads this page, and whether it runs against the order.
    fn scan(&self, order: Order) -> Verdict<(Scan, bool)> {
        let invalid = |why: &str| ErrorCode::InvalidInput.because(why);
        if self.first.is_some() && self.last.is_some() {
            return Err(invalid("Give first or last, not both."));
        }
        let count = |given: Option<i32>, default| {
            given
                .map_or(Ok(default), usize::try_from)
                .map_err(|_| invalid("first, last and offset cannot be negative."))
        };
        let limit = count(self.first.or(self.last), Self::DEFAULT_SIZE)?;
        if limit > Self::MAX_SIZE {
            let message = format!("A page can have at most {} files.", Self::MAX_SIZE);
            return Err(ErrorCode::TooLarge.because(message));
        }
        let position = |cursor: &Option<String>| {
            cursor.as_ref().map(|cursor| Position::from_cursor(cursor, order.field)).transpose()
        };
        let (after, before) = (position(&self.after)?, position(&self.before)?);
        let backwards =
            self.last.is_some() || self.first.is_none() && after.is_none() && before.is_some();
        let (from, until) = if backwards { (before, after) } else { (after, before) };
        let order = Order { descending: order.descending != backwards, ..order };
        Ok((Scan { order, from, until, skip: count(self.offset, 0)?, limit }, backwards))
    }
}

/// What a scan found. A position has no file if that changed between the engine and the database.
struct Run {
    rows: Vec<(Position, Option<File>)>,
    total: Option<u64>,
    engine: Engine,
}

impl Drive {
    pub async fn list(
        &self,
        caller: &Caller,
        filter: &Filter,
        order: Order,
        request: &PageRequest,
        wanted: Wanted,
    ) -> Result<Page> {
        let (scan, backwards) = request.scan(order)?;
        self.page(caller, filter, scan, backwards, wanted).await
    }

    pub(super) async fn page(
        &self,
        caller: &Caller,
        filter: &Filter,
        mut scan: Scan,
        backwards: bool,
        wanted: Wanted,
    ) -> Result<Page> {
        // Before the rows, so that the event cursor may repeat a change but cannot miss one.
        let organization = &self.standing(caller.key).await?.organization;
        let run = async |scan: &Scan, count| self.run(organization, filter, scan, count).await;

        let limit = scan.limit;
        scan.limit += 1;
        let Run { mut rows, total, engine } = run(&scan, wanted.total).await?;
        let more_ahead = rows.len() > limit;
        rows.truncate(limit);

        let mut more_behind = false;
        let asks_behind = if backwards { wanted.has_next } else { wanted.has_previous };
        if asks_behind && (scan.skip > 0 || scan.from.is_some()) {
            let first = run(&Scan::first(1, scan.order), false).await?.rows.pop();
            more_behind = first.is_some_and(|(first, _)| {
                scan.skip > 0 || scan.from.is_some_and(|from| !scan.order.precedes(&from, &first))
            });
        }
        if backwards {
            rows.reverse();
        }
        Ok(Page {
            start: rows.first().map(|(position, _)| position.clone()),
            end: rows.last().map(|(position, _)| position.clone()),
            rows: rows.into_iter().filter_map(|(position, file)| Some((position, file?))).collect(),
            has_next: if backwards { more_behind } else { more_ahead },
            has_previous: if backwards { more_ahead } else { more_behind },
            total,
            engine,
            event_cursor: EventCursor::head_of(organization),
        })
    }

    async fn run(
        &self,
        organization: &Organization,
        filter: &Filter,
        scan: &Scan,
        count: bool,
    ) -> Result<Run> {
        let (sql, id) = (self.db.read(), organization.id);
        if filter.is_plain() {
            let rows = self.recent_pages.scan(&sql, organization, filter.trashed, scan).await?;
            let rows = rows.into_iter().map(|(position, file)| (position, Some(file))).collect();
            let total =
                if filter.trashed { organization.trashed_files } else { organization.live_files };
            return Ok(Run { rows, total: Some(total as u64), engine: Engine::Builtin });
        }
        let engine = filter.engine.unwrap_or_else(|| self.settings().default_engine());
        let hits = self.search.scan(engine, organization, filter, scan, count).await?;
        let mut files =
            sql.files(id, &Vec::from_iter(hits.positions.iter().map(|at| at.id))).await?;
        files.retain(|_, file| {
            file.is_trashed() == filter.trashed && filter.admits(file.blob.status)
        });
        let with_file = |position: Position| {
            let file = files.remove(&position.id);
            (position, file)
        };
        Ok(Run {
            rows: hits.positions.into_iter().map(with_file).collect(),
            total: hits.total,
            engine: hits.engine,
        })
    }
}
