//! Gets and renews the login for one repository.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use oci_client::errors::OciDistributionError;
use oci_client::secrets::RegistryAuth;
use oci_client::{Reference, RegistryOperation};

use super::http::Clients;
use super::retry::{Host, Setback};
use super::{Refusal, credentials};

/// A token that is younger than this, and was never accepted, has been refused and has not expired.
const SHORTEST_TOKEN_LIFE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Login {
    current: Option<(RegistryAuth, Instant)>,
    pub was_accepted: bool,
}

impl Login {
    pub fn current(&self) -> RegistryAuth {
        self.current
            .as_ref()
            .map_or(RegistryAuth::Anonymous, |(auth, _)| auth.clone())
    }

    /// Answers a 401 to a request that carried `sent`.
    pub fn renew(
        &mut self,
        sent: &RegistryAuth,
        challenge: &str,
        reference: &Reference,
        host: &Host,
        clients: &Clients,
    ) -> Result<(), Setback> {
        match &self.current {
            Some((auth, _)) if auth != sent => return Ok(()),
            Some((RegistryAuth::Bearer(_), since))
                if self.was_accepted || since.elapsed() > SHORTEST_TOKEN_LIFE => {}
            Some(_) => return Err(Refusal::Unauthorized.into()),
            None => {}
        }
        let mut auth = credentials::find(reference.registry(), reference.repository())?;
        if challenge.to_ascii_lowercase().contains("bearer") {
            auth = RegistryAuth::Bearer(token(&auth, reference, host, clients)?);
        }
        *self = Self {
            current: Some((auth, Instant::now())),
            was_accepted: false,
        };
        Ok(())
    }
}

/// No error quotes the server, which may echo a credential.
fn token(
    password: &RegistryAuth,
    reference: &Reference,
    host: &Host,
    clients: &Clients,
) -> Result<String, Setback> {
    let client = clients.for_tokens(reference.resolve_registry())?;
    match clients
        .runtime
        .block_on(client.auth(reference, password, RegistryOperation::Pull))
    {
        Ok(Some(token)) => {
            host.has_accepted_login.store(true, Relaxed);
            Ok(token)
        }
        Err(OciDistributionError::RequestError(error)) => Err(Setback::of_transport(&error)),
        // The client hides the status, so a refusal looks like an outage. A wrong password must not be tried for long.
        Err(OciDistributionError::AuthenticationFailure(body)) => {
            let is_doubtful =
                *password != RegistryAuth::Anonymous && !host.has_accepted_login.load(Relaxed);
            let is_refusal = ["UNAUTHORIZED", "DENIED"]
                .iter()
                .any(|code| body.contains(code));
            Err(Setback::worth(
                if is_refusal {
                    0
                } else if is_doubtful {
                    2
                } else {
                    u8::MAX
                },
                Refusal::Unauthorized.into(),
            ))
        }
        _ => Err(Setback::passing(anyhow!("the registry gave no token"))),
    }
}
