//! Many files in one download: an Excel list or a ZIP. The link names a stored selection, and the
//! bytes are made from the files as they are when it is followed.

use std::{collections::HashSet, sync::Arc};

use chrono::Utc;
use chrono_tz::Tz;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use serde::{Deserialize, Serialize};

use super::{
    ByteStream, Drive, Link, Wanted,
    export::{self, Locale},
    files::Ids,
    links::Target,
};
use crate::{
    db::{Change, Tx},
    model::{
        Caller, Error, ErrorCode, File, Filter, Order, Result, Scan, Selection, SelectionId,
        Status, Timestamp, UserError, Verdict,
    },
};

const FILES_AT_ONCE: usize = 1000;

pub(super) type Pages = BoxStream<'static, Result<Vec<File>>>;

/// A selection as a client gave it.
pub struct Chosen {
    pub ids: Option<Ids>,
    pub filter: Option<Filter>,
}

#[derive(Serialize, Deserialize)]
enum Bundle {
    Export { selection: Selection, zone: Tz, locale: Locale },
    Archive { selection: Selection },
}

pub struct Download {
    pub name: String,
    pub content_type: &'static str,
    pub bytes: ByteStream,
}

impl Drive {
    pub async fn export(
        self: &Arc<Self>,
        caller: &Caller,
        chosen: Chosen,
        zone: Option<&str>,
        locale: Option<&str>,
    ) -> Result<Link> {
        let zone = zone.map_or(Ok(Tz::UTC), parse_zone)?;
        let locale = locale.map_or(Ok(Locale::English), str::parse)?;
        let selection = self.select(caller, chosen, |_| Ok(())).await?;
        self.save(caller, Bundle::Export { selection, zone, locale }).await
    }

    pub async fn archive(self: &Arc<Self>, caller: &Caller, chosen: Chosen) -> Result<Link> {
        let selection = self.select(caller, chosen, check_downloadable).await?;
        if let Selection::Matching(filter) = &selection {
            self.check_archivable(caller, filter).await?;
        }
        self.save(caller, Bundle::Archive { selection }).await
    }

    async fn select(
        &self,
        caller: &Caller,
        chosen: Chosen,
        check: fn(&File) -> Verdict<()>,
    ) -> Result<Selection> {
        let invalid = |why| Err(ErrorCode::InvalidInput.because(why).into());
        let ids = match (chosen.ids, chosen.filter) {
            (None, Some(filter)) => return Ok(Selection::Matching(filter)),
            (Some(ids), None) if ids.is_empty() => return invalid("No file is selected."),
            (Some(ids), None) => ids,
            _ => return invalid("A selection takes either ids or a filter."),
        };
        let most = self.limits().selection_ids;
        if ids.len() > most {
            let why = format!("A selection can have at most {most} ids (limits.selection_ids).");
            return Err(ErrorCode::TooLarge.because(why).into());
        }
        let mut ids =
            ids.into_iter().collect::<Option<Vec<_>>>().ok_or_else(UserError::no_such_file)?;
        let mut seen = HashSet::new();
        ids.retain(|id| seen.insert(*id));
        let files = self.db.read().files(caller.organization, &ids).await?;
        for id in &ids {
            check(files.get(id).ok_or_else(UserError::no_such_file)?)?;
        }
        Ok(Selection::Ids(ids))
    }

    async fn check_archivable(self: &Arc<Self>, caller: &Caller, filter: &Filter) -> Result<()> {
        if filter.trashed {
            return Err(ErrorCode::Conflict.because("The trash cannot be downloaded.").into());
        }
        let (scan, wanted) =
            (Scan::first(0, Order::NEWEST_FIRST), Wanted { total: true, ..Wanted::default() });
        let most = self.limits().archive_files;
        if self.page(caller, filter, scan, false, wanted).await?.total > Some(most) {
            let why = format!("A ZIP can have at most {most} files (limits.archive_files).");
            return Err(ErrorCode::TooLarge.because(why).into());
        }
        let unstored = self.db.read().unstored(caller.organization).await?;
        if filter.admits(Status::Failed)
            && unstored.values().any(|status| *status == Status::Failed)
        {
            let failed = Filter { statuses: vec![Status::Failed], ..filter.clone() };
            let mut pages = self.pages(*caller, Selection::Matching(failed));
            while let Some(files) = pages.try_next().await? {
                files.iter().try_for_each(check_downloadable)?;
            }
        }
        Ok(())
    }

    async fn save(&self, caller: &Caller, bundle: Bundle) -> Result<Link> {
        let id = SelectionId::generate();
        let link = self.link(caller, Target::Bundle(id));
        self.db
            .write(caller.organization, Save { id, bundle, expires_at: link.expires_at })
            .await?;
        Ok(link)
    }

    pub(super) async fn open_bundle(
        self: &Arc<Self>,
        caller: &Caller,
        id: SelectionId,
    ) -> Result<Download> {
        let bundle = self.db.read().selection(caller.organization, id).await?;
        let gone = || Error::from(ErrorCode::NotFound.because("This link's selection is gone."));
        Ok(match bundle.ok_or_else(gone)? {
            Bundle::Export { selection, zone, locale } => Download {
                name: format!(
                    "{}-{}.xlsx",
                    locale.title(),
                    Utc::now().with_timezone(&zone).date_naive()
                ),
                content_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
                bytes: export::workbook(self.pages(*caller, selection), zone, locale),
            },
            Bundle::Archive { selection } => Download {
                name: format!("files-{}.zip", chrono::Local::now().date_naive()),
                content_type: "application/zip",
                bytes: self.zip(self.pages(*caller, selection)),
            },
        })
    }

    /// Ticked rows in the order given, or a filter's files newest first.
    fn pages(self: &Arc<Self>, caller: Caller, selection: Selection) -> Pages {
        let drive = self.clone();
        let pages = async_stream::try_stream! {
            match selection {
                Selection::Ids(ids) => {
                    for ids in ids.chunks(FILES_AT_ONCE) {
                        let mut files = drive.db.read().files(caller.organization, ids).await?;
                        yield ids.iter().filter_map(|id| files.remove(id)).collect();
                    }
                }
                Selection::Matching(filter) => {
                    let mut scan = Scan::first(FILES_AT_ONCE, Order::NEWEST_FIRST);
                    loop {
                        let wanted = Wanted::default();
                        let page = drive.page(&caller, &filter, scan.clone(), false, wanted).await?;
                        yield page.rows.into_iter().map(|(_, file)| file).collect();
                        if !page.has_next {
                            break;
                        }
                        scan.from = page.end;
                    }
                }
            }
        };
        pages.boxed()
    }
}

/// Says beforehand what would otherwise break off a ZIP halfway.
fn check_downloadable(file: &File) -> Verdict<()> {
    let problem = if file.is_trashed() {
        "is in the trash"
    } else if file.blob.status == Status::Failed {
        "is FAILED: retry it, upload it again or leave it out"
    } else {
        return Ok(());
    };
    Err(ErrorCode::Conflict.because(format!("\"{}\" {problem}.", file.name)))
}

fn parse_zone(name: &str) -> Verdict<Tz> {
    let mut zones = chrono_tz::TZ_VARIANTS.into_iter();
    zones.find(|zone| zone.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        ErrorCode::InvalidInput.because("timeZone must be an IANA name, such as Asia/Shanghai.")
    })
}

struct Save {
    id: SelectionId,
    bundle: Bundle,
    expires_at: Timestamp,
}

impl Change for Save {
    type Outcome = ();

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<()> {
        tx.insert_selection(self.id, &self.bundle, self.expires_at).await
    }
}
