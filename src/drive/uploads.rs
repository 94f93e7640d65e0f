//! Taking in files: as bytes, or by the hash of a content that the organization holds.

use std::sync::Arc;

use bytes::Bytes;

use super::{
    Drive,
    add_files::{AddFiles, Content, NewFile, Requested},
    transfers::{Stage, Transfer},
};
use crate::{
    model::{ErrorCode, File, FileName, Result, Sha256, Verdict},
    storage::{Intake, Received},
};

/// How much of one request's small contents may wait in memory. The rest spool as files.
const MEMORY_PER_REQUEST: u64 = 8 << 20;

/// A file part of a request, received whole or refused.
#[derive(Clone)]
pub struct Part {
    name: Verdict<FileName>,
    content: Verdict<Arc<Received>>,
}

/// A file part that is arriving.
pub struct Arrival<'a> {
    drive: &'a Drive,
    transfer: &'a Transfer,
    places: &'a [usize],
    name: Verdict<FileName>,
    intake: Verdict<Intake>,
}

pub struct UploadItem {
    pub place: usize,
    pub part: Part,
    pub name: Option<String>,
    pub sha256: Option<String>,
}

pub struct InstantItem {
    pub name: String,
    pub sha256: String,
    pub size: u64,
}

impl Drive {
    /// Starts on a file part, which fills the given places of its request.
    pub fn receive<'a>(
        &'a self,
        transfer: &'a Transfer,
        places: &'a [usize],
        file_name: Option<&str>,
    ) -> Result<Arrival<'a>> {
        transfer.caller.may_edit()?;
        let name = file_name.map(FileName::from_path).unwrap_or_else(|| {
            Err(ErrorCode::InvalidName.because("The part has no file name, or not in UTF-8."))
        });
        let intake = Ok(Intake::new(self.spool.clone()));
        let arrival = Arrival { drive: self, transfer, places, name, intake };
        arrival.report();
        Ok(arrival)
    }

    pub async fn upload(
        &self,
        transfer: &Transfer,
        items: Vec<UploadItem>,
    ) -> Result<Vec<Verdict<File>>> {
        self.check_batch(items.len())?;
        let requested = |UploadItem { place, part, name, sha256 }| {
            let name = name.map_or(part.name, |name: String| FileName::parse(&name));
            let content = part.content.and_then(|received| {
                check_hash(&received, sha256.as_deref())?;
                Ok(Content::Received(received))
            });
            requested(transfer.claim_place(Some(place)), name, content)
        };
        self.add_files(transfer, items.into_iter().map(requested).collect()).await
    }

    pub async fn instant_upload(
        &self,
        transfer: &Transfer,
        items: Vec<InstantItem>,
    ) -> Result<Vec<Verdict<File>>> {
        self.check_batch(items.len())?;
        let requested = |InstantItem { name, sha256, size }| {
            let content = sha256.parse().map(|sha256| Content::Claimed { sha256, size });
            let content = self.check_size(size).and(content);
            requested(transfer.claim_place(None), FileName::parse(&name), content)
        };
        self.add_files(transfer, items.into_iter().map(requested).collect()).await
    }

    async fn add_files(
        &self,
        transfer: &Transfer,
        items: Vec<Requested>,
    ) -> Result<Vec<Verdict<File>>> {
        transfer.caller.may_edit()?;
        let items: Arc<[Requested]> = items.into();
        let request = transfer.record.key.as_ref().map(|key| key.request);
        let change = AddFiles { request, items: items.clone(), spool: self.spool.clone() };
        let results = self.db.write(transfer.caller.organization, change).await?;
        for (item, result) in items.iter().zip(&results) {
            transfer.report(item.place, &item.label, Stage::of(result.as_ref().ok()));
        }
        Ok(results)
    }

    fn check_size(&self, size: u64) -> Verdict<()> {
        let most = self.limits().file_size;
        if size > most.0 {
            let message = format!("A file can have at most {most} (limits.file_size).");
            return Err(ErrorCode::TooLarge.because(message));
        }
        Ok(())
    }
}

fn requested(place: usize, name: Verdict<FileName>, content: Verdict<Content>) -> Requested {
    let label = label(&name).to_owned();
    Requested {
        place,
        label,
        file: content.and_then(|content| Ok(NewFile { name: name?, content })),
    }
}

/// What progress reports call an item.
fn label(name: &Verdict<FileName>) -> &str {
    name.as_ref().map_or("", FileName::as_str)
}

fn check_hash(received: &Received, claimed: Option<&str>) -> Verdict<()> {
    let actual = received.digest.sha256;
    match claimed.map(str::parse::<Sha256>).transpose()? {
        Some(claimed) if claimed != actual => Err(ErrorCode::ChecksumMismatch
            .because(format!("The bytes that arrived have the SHA-256 {actual}, not {claimed}."))),
        _ => Ok(()),
    }
}

impl Arrival<'_> {
    /// Refuses the part, and lets go of its bytes, if it is too large with this many more.
    pub fn expect_at_least(&mut self, more: u64) {
        if let Ok(intake) = &self.intake
            && let Err(refusal) = self.drive.check_size(intake.size().saturating_add(more))
        {
            self.intake = Err(refusal);
        }
    }

    pub fn is_refused(&self) -> bool {
        self.intake.is_err()
    }

    pub async fn push(&mut self, chunk: Bytes) -> Result<()> {
        self.expect_at_least(chunk.len() as u64);
        if let Ok(intake) = &mut self.intake {
            intake.push(chunk).await?;
        }
        self.report();
        Ok(())
    }

    /// Ends the part. What is returned waits for the disk, while the next part may begin.
    pub async fn finish(self) -> Result<impl Future<Output = Result<Part>> + use<>> {
        let content = match self.intake {
            Ok(intake) => {
                let may_hold = intake.is_small()
                    && self.transfer.take_memory(intake.size()) <= MEMORY_PER_REQUEST;
                Ok(intake.finish(may_hold).await?)
            }
            Err(refusal) => Err(refusal),
        };
        let name = self.name;
        Ok(async move {
            let content = match content {
                Ok(syncing) => Ok(Arc::new(syncing.await?)),
                Err(refusal) => Err(refusal),
            };
            Ok(Part { name, content })
        })
    }

    fn report(&self) {
        let stage =
            self.intake.as_ref().map_or(Stage::Refused, |it| Stage::Receiving { bytes: it.size() });
        for &place in self.places {
            self.transfer.report(place, label(&self.name), stage);
        }
    }
}
