use std::{io, sync::Arc};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What became of one item of a batch.
pub type Verdict<T> = Result<T, UserError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorCode {
    NotFound,
    Forbidden,
    Conflict,
    InvalidInput,
    InvalidName,
    ContentUnknown,
    ChecksumMismatch,
    TooLarge,
    QuotaExceeded,
    RateLimited,
    PasscodeRequired,
}

impl ErrorCode {
    pub fn because(self, message: impl Into<String>) -> UserError {
        UserError { code: self, message: message.into() }
    }
}

/// A failure that the caller can act on.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct UserError {
    pub code: ErrorCode,
    pub message: String,
}

impl UserError {
    /// One answer for missing and foreign things, so that neither can be told from the other.
    pub fn no_such(thing: &str) -> Self {
        ErrorCode::NotFound.because(format!("There is no such {thing}."))
    }

    pub fn no_such_file() -> Self {
        Self::no_such("file")
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    User(#[from] UserError),
    #[error("{0}")]
    Unauthenticated(&'static str),
    #[error("This event cursor has expired. List the files again and use the new eventCursor.")]
    CursorExpired,
    #[error("The server's disk is full. Nothing was saved.")]
    DiskFull,
    #[error("{0}")]
    Unavailable(String),
    /// The text is for the log, never for a client.
    #[error("{0:#}")]
    Internal(Arc<anyhow::Error>),
}

impl Error {
    pub fn internal(cause: impl Into<anyhow::Error>) -> Self {
        Self::Internal(Arc::new(cause.into()))
    }

    pub fn no_credential() -> Self {
        Self::Unauthenticated(
            "An API key is needed, as \"Authorization: Bearer KEY\", or the cookie of a sign-in \
             together with an X-Requested-With header.",
        )
    }

    /// Sets a refusal apart from a fault.
    pub fn verdict<T>(result: Result<T>) -> Result<Verdict<T>> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(Self::User(refusal)) => Ok(Err(refusal)),
            Err(fault) => Err(fault),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::internal(error),
        }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}
