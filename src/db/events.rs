//! The log: one gapless run of numbers for each organization, of which the oldest are trimmed.

use std::ops::RangeInclusive;

use sea_orm::{
    ColumnTrait, DbErr, EntityTrait, QueryFilter, QueryOrder, QueryResult, QuerySelect,
    sea_query::{Order, Query, SelectStatement},
};
use uuid::Uuid;

use super::{
    CHUNK, Sql, Tx,
    entities::event::{self, Column},
    indexes::Index,
};
use crate::model::{
    Action, Blob, Error, Event, File, FileId, FileName, FolderId, MAX_NAME_CHARS, OrganizationId,
    Result, Subject, SubjectKind, Timestamp,
};

impl Sql<'_> {
    /// The first `limit` events whose numbers are in the range, which must have been logged.
    pub async fn events(
        &self,
        organization: OrganizationId,
        range: RangeInclusive<i64>,
        limit: usize,
    ) -> Result<Vec<(i64, Event)>> {
        let first = *range.start();
        let events =
            self.rows(select_events(organization, range).limit(limit as u64), read_event).await?;
        match events.first() {
            Some((seq, _)) if *seq == first => Ok(events),
            _ => Err(Error::CursorExpired),
        }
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
    Index::Key
        .force(Query::select().from(event::Entity))
        .columns([Column::Seq, Column::Subject, Column::Action, Column::SubjectKind])
        .columns([Column::Status, Column::Revision])
        .and_where(Column::Organization.eq(organization))
        .and_where(Column::Seq.between(*range.start(), *range.end()))
        .order_by(Column::Seq, Order::Asc)
        .take()
}

fn read_event(row: &QueryResult) -> Result<(i64, Event), DbErr> {
    let FileId(id) = row.try_get_by_index(1)?;
    let event = match row.try_get_by_index(2)? {
        Some(action) => Event::Done(action, Subject { kind: row.try_get_by_index(3)?, id }),
        None => Event::Status {
            blob: id.into(),
            status: row.try_get_by_index(4)?,
            revision: row.try_get_by_index(5)?,
        },
    };
    Ok((row.try_get_by_index(0)?, event))
}

impl Tx<'_> {
    /// Appends to the organization's log and returns the event's number.
    pub fn log(
        &mut self,
        action: Action,
        subject: impl Into<Subject>,
        name: &str,
        detail: Option<String>,
    ) -> i64 {
        let (Subject { kind, id }, actor) = (subject.into(), self.actor);
        let row = self.append(id);
        (row.subject_kind, row.action, row.actor) = (Some(kind), Some(action), actor);
        (row.name, row.detail) = (Some(name.to_owned()), detail.map(shortened));
        row.seq
    }

    /// With the file's folder as the detail, which tells it from others of its name.
    pub fn log_file(
        &mut self,
        action: Action,
        id: FileId,
        name: &FileName,
        folder: FolderId,
    ) -> i64 {
        self.log(action, id, name.as_str(), Some(self.tree.path(folder)))
    }

    pub fn log_for_organization(&mut self, action: Action, detail: Option<String>) {
        let subject = Subject { kind: SubjectKind::Organization, id: self.organization.id.0 };
        self.log(action, subject, &self.organization.name.clone(), detail);
    }

    pub fn log_status(&mut self, blob: &Blob) {
        let row = self.append(blob.id.0);
        (row.status, row.revision) = (Some(blob.status), Some(blob.revision));
    }

    fn append(&mut self, subject: Uuid) -> &mut event::Model {
        self.organization.head += 1;
        self.events.push_mut(event::Model {
            organization: self.organization.id,
            seq: self.organization.head,
            at: self.now,
            subject: subject.into(),
            subject_kind: None,
            action: None,
            actor: None,
            name: None,
            detail: None,
            status: None,
            revision: None,
        })
    }

    /// Deletes some of the events from before `time`, and tells whether there were any. They go
    /// from the start of the log and never from its middle, even if the clock has jumped.
    pub async fn trim_log(&self, time: Timestamp) -> Result<bool> {
        let own = Column::Organization.eq(self.organization.id);
        let oldest: Vec<(i64, Timestamp)> = event::Entity::find()
            .select_only()
            .columns([Column::Seq, Column::At])
            .filter(own.clone())
            .order_by_asc(Column::Seq)
            .limit(CHUNK as u64)
            .into_tuple()
            .all(self.txn)
            .await?;
        let last = oldest.into_iter().take_while(|(_, at)| *at < time).last();
        if let Some((seq, _)) = last {
            let these = event::Entity::delete_many().filter(own).filter(Column::Seq.lte(seq));
            these.exec(self.txn).await?;
        }
        Ok(last.is_some())
    }
}

/// A path can be longer than its column. Its end says the most.
fn shortened(detail: String) -> String {
    match detail.chars().count().checked_sub(MAX_NAME_CHARS) {
        None | Some(0) => detail,
        Some(over) => ['…'].into_iter().chain(detail.chars().skip(over + 1)).collect(),
    }
}
