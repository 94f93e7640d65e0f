//! People, API keys and the users of apps.

use sea_orm::{
    ActiveModelTrait, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, Select, SqlErr,
};

use super::{
    CHUNK, Sql, Tx,
    entities::actor::{self, Column},
    padded,
};
use crate::model::{Account, Actor, ActorId, ActorKind, ErrorCode, OrganizationId, Result};

impl From<actor::Model> for Actor {
    fn from(row: actor::Model) -> Self {
        let actor::Model { id, organization, kind, name, role, expires_at, removed, .. } = row;
        let account = row.username.zip(row.password_hash);
        let account = account.map(|(username, password_hash)| Account { username, password_hash });
        Self { id, organization, kind, name, role, account, expires_at, removed }
    }
}

fn row(actor: &Actor) -> actor::Model {
    let Actor { id, organization, kind, name, role, account, expires_at, removed } = actor.clone();
    let (username, password_hash) = account.map(|it| (it.username, it.password_hash)).unzip();
    actor::Model {
        id,
        organization,
        kind,
        name,
        role,
        username,
        password_hash,
        expires_at,
        removed,
    }
}

impl Sql<'_> {
    async fn find_actors(&self, select: Select<actor::Entity>) -> Result<Vec<Actor>> {
        Ok(select.all(&self.0).await?.into_iter().map(Into::into).collect())
    }

    /// Removed ones too.
    pub async fn actors(&self, of: OrganizationId, ids: &[ActorId]) -> Result<Vec<Actor>> {
        let mut actors = Vec::new();
        for ids in ids.chunks(CHUNK) {
            let these = actor::Entity::find().filter(Column::Id.is_in(padded(ids.iter().copied())));
            actors.extend(self.find_actors(these).await?);
        }
        actors.retain(|actor| actor.organization == of);
        Ok(actors)
    }

    /// One that has not been removed.
    pub async fn actor(&self, of: OrganizationId, id: ActorId) -> Result<Option<Actor>> {
        Ok(self.actors(of, &[id]).await?.pop().filter(|actor| !actor.removed))
    }

    /// Those that have not been removed.
    pub async fn actors_of_kind(&self, of: OrganizationId, kind: ActorKind) -> Result<Vec<Actor>> {
        let own = actor::Entity::find().filter(Column::Organization.eq(of));
        self.find_actors(own.filter(Column::Kind.eq(kind)).filter(Column::Removed.eq(false))).await
    }

    pub async fn person_named(&self, username: &str) -> Result<Option<Actor>> {
        let named = actor::Entity::find().filter(Column::Username.eq(username));
        Ok(self.find_actors(named).await?.pop())
    }
}

impl Tx<'_> {
    /// For one without a username.
    pub async fn put_actor(&self, actor: &Actor) -> Result<()> {
        self.upsert::<actor::Entity>(vec![row(actor)]).await
    }

    /// Only the database can tell whether a username is free, since it spans organizations.
    pub async fn update_actor(&self, actor: &Actor) -> Result<()> {
        let update = actor::Entity::update(row(actor).into_active_model().reset_all());
        update.exec_without_returning(self.txn).await.map(drop).map_err(|error| {
            match error.sql_err() {
                Some(SqlErr::UniqueConstraintViolation(_)) => {
                    ErrorCode::Conflict.because("This username is taken.").into()
                }
                _ => error.into(),
            }
        })
    }
}
