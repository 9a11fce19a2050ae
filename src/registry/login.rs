//! Gets and renews the login for one repository.

use std::time::{Duration, Instant};

use oci_client::Reference;
use reqwest::Response;

use super::credentials::{self, Credential};
use super::failed_try::FailedTry;
use super::token::TokenService;
use super::transport::Transport;
use super::unobtainable::Unobtainable;

/// A token that is younger than this has not expired. It is half of the 60 seconds that
/// Distribution's token specification gives as the least, to allow for clocks that differ.
const SHORTEST_TOKEN_LIFE: Duration = Duration::from_secs(30);

/// What requests to one repository carry. They are anonymous until the registry asks for more.
#[derive(Default)]
pub struct Login {
    credential: Credential,
    /// `None` until the registry has asked for a login.
    obtained_at: Option<Instant>,
    was_accepted: bool,
}

impl Login {
    pub fn credential(&self) -> Credential {
        self.credential.clone()
    }

    pub fn mark_accepted(&mut self) {
        self.was_accepted = true;
    }

    /// Handles a 401 to a request that carried `sent`. On success, the request is worth repeating.
    pub fn renew(
        &mut self,
        sent: &Credential,
        unauthorized: &Response,
        reference: &Reference,
        transport: &Transport,
    ) -> Result<(), FailedTry> {
        if self.credential != *sent {
            // Another thread has renewed it while the request was under way.
            return Ok(());
        }
        if !self.is_worth_renewing() {
            return Err(Unobtainable::Unauthorized.into());
        }

        let mut credential = credentials::find(reference.registry(), reference.repository())?;
        if let Some(service) = TokenService::named_by(unauthorized)? {
            let token = service.request_token(transport, reference.repository(), &credential)?;
            credential = Credential::Token(token);
        }
        *self = Self {
            credential,
            obtained_at: Some(Instant::now()),
            was_accepted: false,
        };
        Ok(())
    }

    /// Whether a 401 may mean that a login is lacking or has expired, and not that it is refused.
    fn is_worth_renewing(&self) -> bool {
        let Some(obtained_at) = self.obtained_at else {
            return true;
        };
        match self.credential {
            Credential::Token(_) => {
                self.was_accepted || obtained_at.elapsed() > SHORTEST_TOKEN_LIFE
            }
            Credential::Anonymous | Credential::Password { .. } => false,
        }
    }
}
