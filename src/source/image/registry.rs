//! Pulls from registries.

use std::io::{self, Read};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_util::StreamExt;
use oci_client::client::{ClientConfig, ClientProtocol, SizedStream};
use oci_client::errors::OciDistributionError as Refusal;
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};
use tokio::runtime::Runtime;

use super::{Store, credentials, manifest};

#[derive(Clone)]
pub struct Network {
    pub plain_http: bool,
    pub timeout: Duration,
}

impl Default for Network {
    fn default() -> Self {
        Self { plain_http: false, timeout: Duration::from_secs(30) }
    }
}

pub struct Registries {
    network: Network,
    runtime: OnceLock<io::Result<Runtime>>,
}

impl Registries {
    pub fn new(network: Network) -> Self {
        Self { network, runtime: OnceLock::new() }
    }

    pub fn open(&self, reference: &Reference) -> Result<Remote<'_>> {
        let runtime = self
            .runtime
            .get_or_init(|| tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build());
        let runtime = runtime.as_ref().map_err(|error| anyhow!("{error}"))?;
        let login = credentials::find(reference.registry(), reference.repository())?;
        let client = Client::try_from(ClientConfig {
            protocol: if self.network.plain_http { ClientProtocol::Http } else { ClientProtocol::Https },
            connect_timeout: Some(self.network.timeout),
            read_timeout: Some(self.network.timeout),
            user_agent: concat!("olmscan/", env!("CARGO_PKG_VERSION")),
            ..ClientConfig::default()
        })?;
        runtime.block_on(client.auth(reference, &login, RegistryOperation::Pull)).map_err(explain)?;
        Ok(Remote { runtime, client, login, reference: reference.clone() })
    }
}

pub struct Remote<'a> {
    runtime: &'a Runtime,
    client: Client,
    login: RegistryAuth,
    reference: Reference,
}

impl Store for Remote<'_> {
    fn manifest(&self, digest: Option<&str>) -> Result<Vec<u8>> {
        let reference = digest.map_or(self.reference.clone(), |digest| self.reference.clone_with_digest(digest.into()));
        let pulled =
            self.runtime.block_on(self.client.pull_manifest_raw(&reference, &self.login, manifest::MEDIA_TYPES));
        Ok(pulled.map_err(explain)?.0.into())
    }

    fn blob(&self, digest: &str) -> Result<Box<dyn Read + '_>> {
        // Given a bare digest, the client does not follow the `urls` that a manifest may list.
        let stream = self.runtime.block_on(self.client.pull_blob_stream(&self.reference, digest)).map_err(explain)?;
        Ok(Box::new(Download { runtime: self.runtime, stream, chunk: io::Cursor::default() }))
    }
}

struct Download<'a> {
    runtime: &'a Runtime,
    stream: SizedStream,
    chunk: io::Cursor<Vec<u8>>,
}

impl Read for Download<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            let Some(chunk) = self.runtime.block_on(self.stream.next()) else { return Ok(0) };
            self.chunk = io::Cursor::new(chunk.map_err(|error| io::Error::other(innermost(&error)))?.into());
        }
        self.chunk.read(buffer)
    }
}

/// The outer messages of a transport error hold its URL, which may be signed.
fn innermost(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}

/// Says what went wrong without quoting the server, which may echo a credential.
fn explain(refusal: Refusal) -> anyhow::Error {
    match refusal {
        Refusal::AuthenticationFailure(_)
        | Refusal::UnauthorizedError { .. }
        | Refusal::RegistryTokenDecodeError(_) => {
            anyhow!("the registry refused access (unauthorized); log in with `docker login` or `podman login`")
        }
        Refusal::RegistryError { envelope, .. } => {
            anyhow!("the registry answered {:?}", envelope.errors.iter().map(|error| &error.code).collect::<Vec<_>>())
        }
        Refusal::ServerError { code, .. } => anyhow!("the registry answered HTTP {code}"),
        Refusal::RequestError(error) => anyhow!("cannot reach the registry: {}", innermost(&error.without_url())),
        other => other.into(),
    }
}
