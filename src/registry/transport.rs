//! Blocking HTTP: one request with its redirects, and the download of its body.
//!
//! oci-client's own client is not used, because it hides statuses, `Retry-After` and `Link`, and
//! puts no limit on the size of a body.

use std::io::{Seek, Write};
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{HumanBytes, ProgressBar};
use reqwest::header::{ACCEPT, AsHeaderName, HeaderMap, LOCATION};
use reqwest::{Certificate, Method, Response, Url};
use tempfile::SpooledTempFile;
use tokio::runtime::Runtime;

use super::credentials::Credential;
use super::failed_try::{FailedTry, Server};
use super::network::Network;
use crate::limits;

const USER_AGENT: &str = concat!("olmscan/", env!("CARGO_PKG_VERSION"));

/// A larger body goes to a temporary file, so that many downloads at once take little memory.
const BODY_BYTES_IN_MEMORY: usize = 2 * limits::MIB as usize;

/// The one HTTP client of a run, shared by all threads.
pub struct Transport {
    runtime: Runtime,
    http: reqwest::Client,
    progress: ProgressBar,
    bytes_received: AtomicU64,
}

/// A request as it is first sent, before any redirect.
pub struct HttpRequest<'a> {
    pub server: Server,
    pub method: Method,
    pub url: &'a Url,
    /// The media types that the answer may have.
    pub accept: &'a [&'a str],
    pub credential: &'a Credential,
}

/// A response that has been read to its end.
pub struct Download {
    pub headers: HeaderMap,
    pub body: SpooledTempFile,
}

/// No TLS client can be made before this.
pub fn choose_tls_provider() {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange; see docs/architecture.md"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only when a provider has been chosen already, which will do as well.
    let _ = provider.install_default();
}

impl Transport {
    pub fn new(network: &Network) -> Result<Self> {
        choose_tls_provider();
        let mut http = reqwest::Client::builder()
            .user_agent(USER_AGENT)
            // `send` follows redirects itself, to decide where credentials may go.
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(network.timeout)
            .read_timeout(network.timeout);
        if let Some(path) = &network.settings.ca_file {
            let authorities = read_authorities(path).with_context(|| path.display().to_string())?;
            http = http.tls_certs_merge(authorities);
        }

        // The worker only drives connections. Each request blocks the thread that made it.
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        Ok(Self {
            runtime,
            http: http.build()?,
            progress: network.progress.clone(),
            bytes_received: AtomicU64::new(0),
        })
    }

    /// Returns the first response that is not a redirect, whatever its status.
    pub fn send(&self, request: &HttpRequest) -> Result<Response, FailedTry> {
        let mut response = self.send_to(request.url, request)?;
        let mut redirects = 0;
        while response.status().is_redirection() {
            redirects += 1;
            let target = redirect_target(&response, request, redirects)?;
            response = self.send_to(&target, request)?;
        }
        Ok(response)
    }

    fn send_to(&self, url: &Url, request: &HttpRequest) -> Result<Response, FailedTry> {
        let mut builder = self
            .http
            .request(request.method.clone(), url.clone())
            .header(ACCEPT, request.accept.join(", "));
        // Registries redirect to storage that others run, which must not see the credential.
        if url.origin() == request.url.origin() {
            builder = match request.credential {
                Credential::Anonymous => builder,
                Credential::Password { user, password } => builder.basic_auth(user, Some(password)),
                Credential::Token(token) => builder.bearer_auth(token),
            };
        }
        // `send` starts a timer, so it has to be called inside the runtime.
        self.runtime
            .block_on(async { builder.send().await })
            .map_err(|error| FailedTry::from_transport(request.server, &error))
    }

    /// Reads a body of at most `limit` bytes.
    pub fn download(
        &self,
        server: Server,
        mut response: Response,
        limit: u64,
    ) -> Result<Download, FailedTry> {
        let mut body = tempfile::spooled_tempfile(BODY_BYTES_IN_MEMORY);
        let mut size = 0;
        while let Some(chunk) = self
            .runtime
            .block_on(response.chunk())
            .map_err(|error| FailedTry::from_transport(server, &error))?
        {
            size += chunk.len() as u64;
            if size > limit {
                let what = format!("the answer from {server}");
                return Err(anyhow!(limits::too_large(&what, limit)).into());
            }
            body.write_all(&chunk)
                .context("cannot write a temporary file")?;
            self.show_progress(chunk.len() as u64);
        }
        body.rewind()?;
        Ok(Download {
            headers: response.headers().clone(),
            body,
        })
    }

    fn show_progress(&self, new_bytes: u64) {
        let total = self.bytes_received.fetch_add(new_bytes, Relaxed) + new_bytes;
        self.progress
            .set_message(format!("({} fetched)", HumanBytes(total)));
    }
}

/// A header's value, which is empty if the header is absent or is not text.
pub fn header_text(headers: &HeaderMap, name: impl AsHeaderName) -> &str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or("")
}

/// Whether going from one URL to the other gives up TLS.
pub fn is_downgrade(from: &Url, to: &Url) -> bool {
    from.scheme() == "https" && to.scheme() != "https"
}

/// Where a redirect leads, if it may be followed. `redirects` includes this one.
fn redirect_target(redirect: &Response, request: &HttpRequest, redirects: usize) -> Result<Url> {
    let server = request.server;
    ensure!(
        redirects <= limits::REDIRECTS,
        "the redirects from {server} are over the limit of {}",
        limits::REDIRECTS
    );
    let target = redirect
        .url()
        .join(header_text(redirect.headers(), LOCATION))
        .with_context(|| format!("a redirect from {server} is malformed"))?;
    ensure!(
        !is_downgrade(request.url, &target),
        "{server} redirects from HTTPS to HTTP"
    );
    Ok(target)
}

fn read_authorities(path: &Path) -> Result<Vec<Certificate>> {
    let certificates = Certificate::from_pem_bundle(&std::fs::read(path)?)?;
    ensure!(
        !certificates.is_empty(),
        "the CA file holds no PEM certificate"
    );
    Ok(certificates)
}
