//! Bounds on what runs at once. One organization gets at most half, so that others still get in.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::Drive;
use crate::model::{Error, ErrorCode, OrganizationId, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Work {
    Request,
    Download,
}

/// Those without a credential count together, as one more organization.
type Account = (Work, Option<OrganizationId>);

#[derive(Default)]
pub(super) struct Counts {
    all: HashMap<Work, usize>,
    each: HashMap<Account, usize>,
}

/// The work counts until this is dropped.
pub struct Admission {
    counts: Arc<Mutex<Counts>>,
    account: Account,
}

impl Drive {
    /// It refuses at once, since a queue would only hold more of what there is too much of.
    pub fn admit(&self, work: Work, organization: Option<OrganizationId>) -> Result<Admission> {
        let (most, setting) = match work {
            Work::Request => (self.limits().requests, "limits.requests"),
            Work::Download => (self.limits().downloads, "limits.downloads"),
        };
        let account = (work, organization);
        let Counts { all, each } = &mut *self.admitted.lock();
        let (all, own) = (all.entry(work).or_default(), each.entry(account).or_default());
        if *own >= most.div_ceil(2) {
            let why = format!("Your organization has too much under way ({setting}). Try again.");
            return Err(ErrorCode::RateLimited.because(why).into());
        }
        if *all >= most {
            return Err(Error::Unavailable(format!("The server is busy ({setting}). Try again.")));
        }
        (*all, *own) = (*all + 1, *own + 1);
        Ok(Admission { counts: self.admitted.clone(), account })
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        let Counts { all, each } = &mut *self.counts.lock();
        all.entry(self.account.0).and_modify(|count| *count -= 1);
        each.entry(self.account).and_modify(|count| *count -= 1);
    }
}
