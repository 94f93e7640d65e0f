//! Who may do what: organizations, people, keys and their credentials.

mod credentials;
mod keys;
pub mod organizations;
mod passwords;
mod people;
mod sign_in;
mod throttle;

pub use self::{
    credentials::Secret,
    people::Invited,
    sign_in::{Acceptance, SignedIn},
};
pub(super) use self::{
    credentials::{DISABLED, REVOKED, View},
    keys::check_expiry,
    passwords::{Lock, Passwords},
};
