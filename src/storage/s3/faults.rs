//! What a failed request means, and which setting to look at.

use std::{error::Error, io::ErrorKind};

use aws_sdk_s3::error::{ProvideErrorMetadata, SdkError};
use tokio::time::error::Elapsed;

use crate::storage::{Fault, store::IN_STORE};

pub struct Failure {
    code: String,
    text: String,
}

impl Failure {
    pub fn is(&self, code: &str) -> bool {
        self.code == code
    }

    pub fn of_read(self) -> Fault {
        match &*self.code {
            "NoSuchKey" => Fault::of_copy(IN_STORE, &ErrorKind::NotFound.into()),
            "InvalidRange" => Fault::of_copy(IN_STORE, &ErrorKind::InvalidData.into()),
            _ => self.into(),
        }
    }
}

impl<E: ProvideErrorMetadata + Error + 'static> From<SdkError<E>> for Failure {
    /// Takes only the code and the message, as the rest of an answer can repeat the credentials.
    fn from(error: SdkError<E>) -> Self {
        let code = error.code().unwrap_or_default().to_owned();
        let setting = match &*code {
            "NoSuchBucket" | "InvalidBucketName" => " (s3.bucket)",
            "InvalidAccessKeyId" => " (s3.access_key)",
            "SignatureDoesNotMatch" => " (s3.secret_key)",
            "AccessDenied" => " (s3.access_key, and its policy)",
            "AuthorizationHeaderMalformed" | "PermanentRedirect" | "IncorrectRegion" => {
                " (s3.region, s3.endpoint)"
            }
            "SecondLevelDomainForbidden" => " (s3.path_style)",
            "" => " (s3.endpoint, s3.path_style)",
            _ => "",
        };
        let what = match (error.message(), error.raw_response()) {
            (Some(message), _) => format!("{code}: {:.200}", message.trim_end_matches('.')),
            (None, Some(response)) => format!("it answered with status {}", response.status()),
            (None, None) => {
                let causes = std::iter::successors(Some(&error as &dyn Error), |it| (*it).source());
                causes.last().map(ToString::to_string).unwrap_or_default()
            }
        };
        Self { code, text: what + setting }
    }
}

impl From<Elapsed> for Failure {
    fn from(_: Elapsed) -> Self {
        Self {
            code: String::new(),
            text: "it does not answer (s3.endpoint, s3.timeout)".to_owned(),
        }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        match &*failure.code {
            "EntityTooLarge" => Self::Content("The object store takes no file this large.".into()),
            _ => Self::of_store(failure.text),
        }
    }
}
