use std::ops::RangeInclusive;

use sea_orm::{
    ColumnTrait, DbErr, QueryResult,
    sea_query::{Order, Query, SelectStatement},
};

use super::{
    Sql, Tx,
    entities::event::{self, Column},
};
use crate::model::{Event, EventKind, File, OrganizationId, Result};

impl Sql<'_> {
    /// The first `limit` events whose numbers are in the range.
    pub async fn events(
        &self,
        organization: OrganizationId,
        range: RangeInclusive<i64>,
        limit: usize,
    ) -> Result<Vec<(i64, Event)>> {
        self.rows(select_events(organization, range).limit(limit as u64), read_event).await
    }

    /// The events in the range that are about the file or its blob.
    pub async fn events_of(
        &self,
        file: &File,
        range: RangeInclusive<i64>,
    ) -> Result<Vec<(i64, Event)>> {
        let subjects = [file.id.0, file.blob.id.0].map(Vec::from);
        let mut select = select_events(file.organization, range);
        self.rows(select.and_where(Column::Subject.is_in(subjects)), read_event).await
    }
}

fn select_events(organization: OrganizationId, range: RangeInclusive<i64>) -> SelectStatement {
    Query::select()
        .columns([Column::Seq, Column::Kind, Column::Subject, Column::Status, Column::Revision])
        .from(event::Entity)
        .and_where(Column::Organization.eq(organization))
        .and_where(Column::Seq.between(*range.start(), *range.end()))
        .order_by(Column::Seq, Order::Asc)
        .take()
}

fn read_event(row: &QueryResult) -> Result<(i64, Event), DbErr> {
    let event = match row.try_get_by_index(1)? {
        EventKind::StatusChanged => Event::Status {
            blob: row.try_get_by_index(2)?,
            status: row.try_get_by_index(3)?,
            revision: row.try_get_by_index(4)?,
        },
        kind => Event::File(kind, row.try_get_by_index(2)?),
    };
    Ok((row.try_get_by_index(0)?, event))
}

impl Tx<'_> {
    pub(super) async fn insert_events(&self, first: i64, events: &[Event]) -> Result<()> {
        let row = |(seq, event): (i64, &Event)| {
            let (kind, subject, status, revision) = match *event {
                Event::File(kind, file) => (kind, file.0, None, None),
                Event::Status { blob, status, revision } => {
                    (EventKind::StatusChanged, blob.0, Some(status), Some(revision))
                }
            };
            let (organization, at, subject) = (self.organization.id, self.now, subject.into());
            event::Model { organization, seq, at, kind, subject, status, revision }
        };
        self.insert::<event::Entity>((first..).zip(events).map(row).collect()).await
    }
}
