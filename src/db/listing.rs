//! Reading files in order, straight from the indexes.

use sea_orm::{
    ColumnTrait, ConnectionTrait, DbBackend, DbErr, QueryResult, Value,
    sea_query::{self, Expr, ExprTrait, Func, Query, SelectStatement},
};

use super::{
    CHUNK, Sql,
    entities::file::{self, Column},
    files::{FILE_WIDTH, from_files, read_file, select_ids},
    indexes::Index,
    padded,
};
use crate::model::{
    BlobId, File, FileId, FileName, FolderId, Order, OrderField, OrganizationId, Position, Result,
    Scan, Timestamp, Tree,
};

/// What a search engine needs to know of a file.
pub struct Listed {
    pub id: FileId,
    pub folder: FolderId,
    pub blob: BlobId,
    pub name: FileName,
    pub sort_key: Vec<u8>,
    pub size: i64,
    pub updated_at: Timestamp,
    pub modified_at: Timestamp,
    /// By its own mark.
    pub trashed: bool,
}

/// The files that an index keeps together: with or without a trash mark, in one folder or in all.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shelf {
    pub folder: Option<FolderId>,
    pub trashed: bool,
}

impl Shelf {
    /// Whether an index has it in this order. Otherwise all of it is read and sorted.
    pub fn is_kept_by(self, field: OrderField) -> bool {
        match self.folder {
            Some(_) => field == OrderField::Name,
            None => field != OrderField::ModifiedAt,
        }
    }

    fn index(self, field: OrderField) -> Index {
        match field {
            _ if self.folder.is_some() => Index::FilesByFolder,
            OrderField::CreatedAt | OrderField::ModifiedAt => Index::FilesByCreation,
            OrderField::UpdatedAt => Index::FilesByUpdate,
            OrderField::Name => Index::FilesByName,
            OrderField::Size => Index::FilesBySize,
        }
    }

    fn restrict(self, select: &mut SelectStatement) -> &mut SelectStatement {
        select
            .and_where_option(self.folder.map(|folder| Column::Folder.eq(folder)))
            .and_where(Column::Trashed.eq(self.trashed))
    }
}

impl Sql<'_> {
    /// It stops counting at `most`.
    pub async fn count(&self, of: OrganizationId, shelf: Shelf, most: u64) -> Result<u64> {
        let mut all = select_ids(of, shelf.index(OrderField::CreatedAt));
        let some = shelf.restrict(&mut all).limit(most).take();
        let mut select = Query::select();
        select.expr(Expr::col(Column::Id).count()).from_subquery(some, "some");
        let counts = self.rows(&select, |row| row.try_get_by_index::<i64>(0)).await?;
        Ok(counts.into_iter().sum::<i64>() as u64)
    }

    pub async fn scan(
        &self,
        tree: &Tree,
        shelf: Shelf,
        scan: &Scan,
    ) -> Result<Vec<(Position, File)>> {
        let (order, backend) = (scan.order, self.0.get_database_backend());
        let restrict = |select: &mut SelectStatement, from: Option<&Position>| {
            let backwards = Order { descending: !order.descending, ..order };
            let direction =
                if order.descending { sea_query::Order::Desc } else { sea_query::Order::Asc };
            shelf
                .restrict(select)
                .and_where_option(from.map(|from| beyond(from, order, backend)))
                .and_where_option(scan.until.as_ref().map(|end| beyond(end, backwards, backend)));
            for column in order_column(order.field).into_iter().chain([Column::Id]) {
                let mut value = Expr::col((file::Entity, column));
                if !shelf.is_kept_by(order.field) {
                    // Or the planner walks the whole drive in this order, looking for the folder.
                    value = Func::coalesce([value.clone(), value]).into();
                }
                select.order_by_expr(value, direction.clone());
            }
        };

        // Rows are skipped in the index alone, which is far cheaper than joining each.
        let mut from = scan.from.clone();
        if scan.skip > 0 {
            let mut select = select_ids(tree.organization, shelf.index(order.field));
            select.columns(order_column(order.field));
            restrict(select.offset(scan.skip as u64 - 1).limit(1), from.as_ref());
            let read = |row: &_| read_position(row, 1, order.field, row.try_get_by_index(0)?);
            from = self.rows(&select, read).await?.pop();
            if from.is_none() {
                return Ok(Vec::new());
            }
        }

        let mut select = self.select_files(tree.organization, shelf.index(order.field));
        select.columns(order_column(order.field).map(|column| (file::Entity, column)));
        restrict(select.limit(scan.limit as u64), from.as_ref());
        self.rows(&select, |row| {
            let file = read_file(tree, row)?;
            Ok((read_position(row, FILE_WIDTH, order.field, file.id)?, file))
        })
        .await
    }

    /// Files by id, trashed or not, from the id `after` on.
    pub async fn listed_after(
        &self,
        organization: OrganizationId,
        after: Option<FileId>,
        limit: usize,
    ) -> Result<Vec<Listed>> {
        let mut select = select_listed(organization);
        select.and_where_option(after.map(|id| Column::Id.gt(id))).limit(limit as u64);
        self.rows(&select, read_listed).await
    }

    /// Those of the files that still exist.
    pub async fn listed(
        &self,
        organization: OrganizationId,
        ids: &[FileId],
    ) -> Result<Vec<Listed>> {
        let mut files = Vec::new();
        for ids in ids.chunks(CHUNK) {
            let mut select = select_listed(organization);
            select.and_where(Column::Id.is_in(padded(ids.iter().copied())));
            files.extend(self.rows(&select, read_listed).await?);
        }
        Ok(files)
    }
}

fn order_column(field: OrderField) -> Option<Column> {
    match field {
        OrderField::CreatedAt => None,
        OrderField::UpdatedAt => Some(Column::UpdatedAt),
        OrderField::ModifiedAt => Some(Column::ModifiedAt),
        OrderField::Name => Some(Column::SortKey),
        OrderField::Size => Some(Column::Size),
    }
}

fn read_position(
    row: &QueryResult,
    at: usize,
    field: OrderField,
    id: FileId,
) -> Result<Position, DbErr> {
    let (number, text) = match field {
        OrderField::CreatedAt => (0, Vec::new()),
        OrderField::UpdatedAt | OrderField::ModifiedAt | OrderField::Size => {
            (row.try_get_by_index(at)?, Vec::new())
        }
        OrderField::Name => (0, row.try_get_by_index(at)?),
    };
    Ok(Position { number, text, id })
}

/// The rows that come after the position.
fn beyond(position: &Position, order: Order, backend: DbBackend) -> Expr {
    let past =
        |left: Expr, right: Expr| if order.descending { left.lt(right) } else { left.gt(right) };
    let (id_column, id) = (Expr::col((file::Entity, Column::Id)), Expr::value(position.id));
    let Some(column) = order_column(order.field) else { return past(id_column, id) };
    let column = Expr::col((file::Entity, column));
    let value = Expr::value(match order.field {
        OrderField::Name => Value::from(position.text.clone()),
        _ => position.number.into(),
    });
    // Each database seeks in its index with one of these spellings and scans with the other.
    if backend == DbBackend::Sqlite {
        past(Expr::tuple([column, id_column]), Expr::tuple([value, id]))
    } else {
        past(column.clone(), value.clone()).or(column.eq(value).and(past(id_column, id)))
    }
}

fn select_listed(organization: OrganizationId) -> SelectStatement {
    use Column::*;
    from_files(organization, Index::Key)
        .columns([Id, BlobId, Name, SortKey, Size, UpdatedAt, Trashed, Folder, ModifiedAt])
        .order_by(Id, sea_query::Order::Asc)
        .take()
}

fn read_listed(row: &QueryResult) -> Result<Listed, DbErr> {
    Ok(Listed {
        id: row.try_get_by_index(0)?,
        blob: row.try_get_by_index(1)?,
        name: FileName::stored(row.try_get_by_index(2)?),
        sort_key: row.try_get_by_index(3)?,
        size: row.try_get_by_index(4)?,
        updated_at: row.try_get_by_index(5)?,
        trashed: row.try_get_by_index(6)?,
        folder: row.try_get_by_index(7)?,
        modified_at: row.try_get_by_index(8)?,
    })
}
