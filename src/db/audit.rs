//! Reading the log as the audit trail.

use std::cmp::Reverse;

use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};
use uuid::Uuid;

use super::{
    Sql,
    entities::event::{self, Column},
    indexes::Index,
    values::Numbered,
};
use crate::model::{AuditEntry, AuditFilter, OrganizationId, Result, Subject, Timestamp};

impl Sql<'_> {
    /// Newest first, from just before the entry with this time and number.
    pub async fn audit_entries(
        &self,
        organization: OrganizationId,
        filter: &AuditFilter,
        (time, seq): (Timestamp, i64),
        limit: usize,
    ) -> Result<Vec<AuditEntry>> {
        let AuditFilter { actor, subject, period, .. } = *filter;
        // One bound, since SQLite seeks by only one of two.
        let latest = period.before.map_or(time, |it| Ord::min(time, Timestamp(it.0 - 1)));
        let all = event::Entity::find()
            .filter(Column::Organization.eq(organization))
            .filter(Column::At.lte(latest))
            .filter(Column::At.ne(time).or(Column::Seq.lt(seq)))
            .filter(Column::Action.is_not_null())
            .apply_if(actor, |rows, id| rows.filter(Column::Actor.eq(id)))
            .apply_if(subject, |rows, id| rows.filter(Column::Subject.eq(Vec::from(id))))
            .apply_if(period.after, |rows, time| rows.filter(Column::At.gt(time)))
            .order_by_desc(Column::At)
            .order_by_desc(Column::Seq)
            .limit(limit as u64);
        let mut rows = Vec::new();
        for select in in_order_of_an_index(all, filter) {
            rows.extend(select.all(&self.0).await?);
            rows.sort_by_key(|row| Reverse((row.at, row.seq)));
            rows.truncate(limit);
        }
        Ok(rows.into_iter().filter_map(entry).collect())
    }
}

/// Queries that together meet the filter, of which none has to sort or to read the whole log.
fn in_order_of_an_index(
    mut all: Select<event::Entity>,
    filter: &AuditFilter,
) -> Vec<Select<event::Entity>> {
    let takes_any = filter.actions.is_empty() && filter.subject_kinds.is_empty();
    let index = match filter {
        AuditFilter { subject: Some(_), .. } => Index::EventsBySubject,
        _ if !takes_any => Index::EventsByAction,
        AuditFilter { actor: Some(_), .. } => Index::EventsByActor,
        _ => Index::EventsByTime,
    };
    index.force(QueryTrait::query(&mut all));
    if takes_any {
        return vec![all];
    }
    let (actions, kinds) = (each_of(&filter.actions), each_of(&filter.subject_kinds));
    if filter.subject.is_some() {
        // The sum keeps SQLite from the index that these two are in.
        let action = Expr::col(Column::Action).add(0).is_in(actions);
        return vec![all.filter(action).filter(Expr::col(Column::SubjectKind).add(0).is_in(kinds))];
    }
    let pair = |action, kind| Column::Action.eq(action).and(Column::SubjectKind.eq(kind));
    let pairs = actions.iter().flat_map(|&action| kinds.iter().map(move |&it| pair(action, it)));
    pairs.map(|pair| all.clone().filter(pair)).collect()
}

/// Each once, or all if none is given.
fn each_of<T: Numbered + PartialEq>(given: &[T]) -> Vec<T> {
    T::ALL.iter().copied().filter(|it| given.is_empty() || given.contains(it)).collect()
}

fn entry(row: event::Model) -> Option<AuditEntry> {
    let event::Model { seq, at, actor, detail, .. } = row;
    let subject = Subject { kind: row.subject_kind?, id: Uuid::from_slice(&row.subject).ok()? };
    Some(AuditEntry { seq, at, actor, action: row.action?, subject, name: row.name?, detail })
}
