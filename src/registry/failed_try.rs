//! Sorts the ways in which a request fails by whether it is worth trying again.

use std::error::Error;
use std::fmt;
use std::time::{Duration, SystemTime};

use anyhow::anyhow;
use reqwest::header::RETRY_AFTER;
use reqwest::{Response, StatusCode};

use crate::limits;

/// Each try that times out has cost the whole timeout.
const RETRIES_AFTER_TIMEOUT: u8 = 2;

/// Whom a request was sent to, as messages name it.
#[derive(Clone, Copy)]
pub enum Server {
    Registry,
    TokenService,
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Registry => "the registry",
            Self::TokenService => "the registry's token service",
        })
    }
}

/// One try of a request that failed.
///
/// Its error is printed and logged. So it holds no URL, which may be signed, and no words of the
/// server's, which may echo a credential.
pub struct FailedTry {
    pub error: anyhow::Error,
    /// The most retries that this kind of failure is worth. The config may allow fewer.
    pub max_retries: u8,
    /// The wait that the server asked for.
    pub retry_after: Duration,
    /// False when there was no sign that a server is there at all.
    pub was_answered: bool,
}

/// An error is final unless it is said to be otherwise, so `?` ends the tries.
impl<E: Into<anyhow::Error>> From<E> for FailedTry {
    fn from(error: E) -> Self {
        Self::with_max_retries(0, error.into())
    }
}

impl FailedTry {
    pub fn with_max_retries(max_retries: u8, error: anyhow::Error) -> Self {
        Self {
            error,
            max_retries,
            retry_after: Duration::ZERO,
            was_answered: true,
        }
    }

    /// A failure that is worth every retry that the config allows.
    pub fn transient(error: anyhow::Error) -> Self {
        Self::with_max_retries(u8::MAX, error)
    }

    /// A connection that could not be made, or that broke.
    pub fn from_transport(server: Server, error: &reqwest::Error) -> Self {
        let cause = root_cause(error);
        let mut failed = Self::transient(anyhow!("cannot reach {server}: {cause}"));
        if error.is_timeout() {
            failed.max_retries = RETRIES_AFTER_TIMEOUT;
            failed.was_answered = false;
        } else if error.is_connect() {
            // A reset comes from a server that is there, and may only be busy.
            failed.was_answered = cause.contains("reset");
        }
        failed
    }

    /// A response whose status has no meaning of its own to the caller.
    pub fn from_status(server: Server, response: &Response) -> Self {
        let status = response.status();
        let answered = format!("{server} answered HTTP {}", status.as_u16());
        let retry_after = retry_after(response).unwrap_or_default();
        if retry_after > limits::RETRY_AFTER {
            return Self::from(anyhow!(
                "{answered}, and asks for a wait of {} s, over the limit of {} s",
                retry_after.as_secs(),
                limits::RETRY_AFTER.as_secs()
            ));
        }
        if !is_transient(status) {
            return Self::from(anyhow!(answered));
        }
        Self {
            retry_after,
            ..Self::transient(anyhow!(answered))
        }
    }
}

fn is_transient(status: StatusCode) -> bool {
    status == StatusCode::REQUEST_TIMEOUT
        || status == StatusCode::TOO_MANY_REQUESTS
        || status >= StatusCode::INTERNAL_SERVER_ERROR
}

/// Only the innermost message is safe to show: the outer ones hold the URL.
fn root_cause(error: &reqwest::Error) -> String {
    let Some(mut cause) = error.source() else {
        return "the request failed".to_owned();
    };
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    cause.to_string()
}

/// The header holds either a number of seconds or a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(value).ok()?;
    date.duration_since(SystemTime::now()).ok()
}
