//! Signed links. One names what it serves and the key that asked for it; each use checks both.

use std::{sync::Arc, time::Duration};

use hmac::{Hmac, KeyInit, Mac};
use uuid::Uuid;

use super::{Drive, bundles::Download};
use crate::model::{
    Caller, Error, ErrorCode, File, FileId, KeyId, Result, SelectionId, Timestamp, UserError,
    Verdict, token,
};

const HOUR: Duration = Duration::from_hours(1);
const SIGNATURE_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposition {
    Attachment,
    Inline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    File(FileId, Disposition),
    Thumbnail(FileId),
    Bundle(SelectionId),
}

pub struct Link {
    pub url: String,
    pub expires_at: Timestamp,
}

/// What a link leads to.
pub enum Linked {
    File(Box<File>, Disposition),
    Thumbnail(Box<File>),
    Bundle(Download),
}

impl Drive {
    pub const LINK_PATH: &str = "/download/";

    pub fn download_url(&self, caller: &Caller, file: &File, how: Disposition) -> Option<String> {
        (!file.is_trashed()).then(|| self.link(caller, Target::File(file.id, how)).url)
    }

    pub(super) fn link(&self, caller: &Caller, target: Target) -> Link {
        let expires_at = expiry(Timestamp::now());
        let token = self.signer.sign(target, caller.key, expires_at);
        let url = match &self.settings().public_url {
            Some(base) => format!("{base}{}{token}", Self::LINK_PATH),
            None => format!("{}{token}", Self::LINK_PATH),
        };
        Link { url, expires_at }
    }

    pub async fn follow_link(self: &Arc<Self>, token: &str) -> Result<Linked> {
        let (target, key) = self.signer.verify(token, Timestamp::now())?;
        let caller = self.standing(key).await.map(|it| it.caller).map_err(|error| match error {
            Error::Unauthenticated(_) => {
                ErrorCode::Forbidden.because("This link was revoked.").into()
            }
            other => other,
        })?;
        let live = async |id| {
            let file = self.file(&caller, Some(id)).await?.filter(|file| !file.is_trashed());
            Result::<_>::Ok(Box::new(file.ok_or_else(UserError::no_such_file)?))
        };
        Ok(match target {
            Target::File(id, disposition) => Linked::File(live(id).await?, disposition),
            Target::Thumbnail(id) => Linked::Thumbnail(live(id).await?),
            Target::Bundle(id) => Linked::Bundle(self.open_bundle(&caller, id).await?),
        })
    }
}

/// On the hour, so that a URL stays the same, and cached, for a while.
fn expiry(now: Timestamp) -> Timestamp {
    Timestamp(now.0 - now.0 % HOUR.as_millis() as i64) + 2 * HOUR
}

pub(super) struct Signer(Hmac<sha2::Sha256>);

impl Signer {
    pub fn new(secret: &[u8]) -> Self {
        Self(Hmac::new_from_slice(secret).expect("HMAC takes a key of any length"))
    }

    fn sign(&self, target: Target, key: KeyId, expires_at: Timestamp) -> String {
        let (kind, id) = match target {
            Target::File(id, Disposition::Attachment) => (b"a", id.0),
            Target::File(id, Disposition::Inline) => (b"i", id.0),
            Target::Thumbnail(id) => (b"t", id.0),
            Target::Bundle(id) => (b"b", id.0),
        };
        let claims =
            [kind, &id.as_bytes()[..], key.0.as_bytes(), &expires_at.0.to_be_bytes()].concat();
        let signature = self.0.clone().chain_update(&claims).finalize().into_bytes();
        token::encode(&[&claims, &signature[..SIGNATURE_BYTES]])
    }

    fn verify(&self, token: &str, now: Timestamp) -> Verdict<(Target, KeyId)> {
        match self.claims(token) {
            Some((target, key, expires_at)) if now < expires_at => Ok((target, key)),
            Some(_) => {
                Err(ErrorCode::Forbidden.because("This link has expired. Ask for a new one."))
            }
            None => Err(ErrorCode::Forbidden.because("This link is not valid.")),
        }
    }

    fn claims(&self, token: &str) -> Option<(Target, KeyId, Timestamp)> {
        let bytes = token::decode(token)?;
        let (claims, signature) = bytes.split_last_chunk::<SIGNATURE_BYTES>()?;
        self.0.clone().chain_update(claims).verify_truncated_left(signature).ok()?;
        let (kind, rest) = claims.split_first()?;
        let (id, rest) = rest.split_first_chunk()?;
        let (key, expires_at) = rest.split_first_chunk()?;
        let id = Uuid::from_bytes(*id);
        let target = match kind {
            b'a' => Target::File(FileId(id), Disposition::Attachment),
            b'i' => Target::File(FileId(id), Disposition::Inline),
            b't' => Target::Thumbnail(FileId(id)),
            b'b' => Target::Bundle(SelectionId(id)),
            _ => return None,
        };
        let expires_at = Timestamp(i64::from_be_bytes(expires_at.try_into().ok()?));
        Some((target, KeyId(Uuid::from_bytes(*key)), expires_at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_lasts_at_least_an_hour_and_at_most_two() {
        let (signer, key) = (Signer::new(b"secret"), KeyId::generate());
        let target = Target::File(FileId::generate(), Disposition::Inline);
        for now in [3_600_000, 3_600_001, 7_199_999].map(Timestamp) {
            let token = signer.sign(target, key, expiry(now));
            assert_eq!(signer.verify(&token, now + HOUR).unwrap(), (target, key));
            assert!(signer.verify(&token, now + 2 * HOUR).unwrap_err().message.contains("expired"));
        }
    }

    #[test]
    fn every_bit_is_signed() {
        let (signer, now) = (Signer::new(b"secret"), Timestamp(0));
        let token =
            signer.sign(Target::Bundle(SelectionId::generate()), KeyId::generate(), expiry(now));
        assert!(Signer::new(b"other").verify(&token, now).is_err());
        let bytes = token::decode(&token).unwrap();
        for bit in 0..8 * bytes.len() {
            let mut forged = bytes.clone();
            forged[bit / 8] ^= 1 << (bit % 8);
            assert!(signer.verify(&token::encode(&[&forged]), now).is_err());
            assert!(signer.verify(&token::encode(&[&bytes[..bit / 8]]), now).is_err());
        }
    }
}
