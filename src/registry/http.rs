//! One request to a registry. oci-client trades passwords for tokens; it hides `Retry-After` and `Link`, so the rest is here.

use std::io::{Seek, Write};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::HumanBytes;
use oci_client::client::{Certificate, CertificateEncoding, ClientConfig, ClientProtocol};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use reqwest::header::{ACCEPT, HeaderMap, HeaderName, LOCATION, WWW_AUTHENTICATE};
use reqwest::{Method, Response, Url};
use tempfile::SpooledTempFile;
use tokio::runtime::Runtime;

use super::login::Login;
use super::retry::{Host, Setback};
use super::{Network, Refusal, digest, manifest};
use crate::limits;
use crate::system::memo::Memo;

const USER_AGENT: &str = concat!("olmscan/", env!("CARGO_PKG_VERSION"));
const BODY_IN_MEMORY: usize = 2 << 20;

pub struct Clients {
    pub runtime: Runtime,
    network: Network,
    http: reqwest::Client,
    token_clients: [OnceLock<Result<Client>>; 2],
    hosts: Memo<Host>,
    logins: Memo<Mutex<Login>>,
    received: AtomicU64,
}

pub struct Request<'a> {
    pub method: Method,
    /// Relative to the repository's URL.
    pub path: &'a str,
    pub digest: Option<&'a str>,
    pub limit: u64,
}

pub struct Answer {
    headers: HeaderMap,
    pub body: SpooledTempFile,
}

fn header(headers: &HeaderMap, name: HeaderName) -> &str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or("")
}

impl Answer {
    pub fn header(&self, name: &'static str) -> &str {
        header(&self.headers, HeaderName::from_static(name))
    }
}

impl Clients {
    pub fn new(network: &Network) -> Result<Self> {
        #[expect(
            deprecated,
            reason = "ring has no post-quantum key exchange; see docs/architecture.md"
        )]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only when a provider has been chosen already, which will do as well.
        let _ = provider.install_default();
        let mut builder = reqwest::Client::builder()
            .user_agent(USER_AGENT)
            .redirect(reqwest::redirect::Policy::none());
        if let Some(pem) = network.authorities()? {
            let certificates = reqwest::Certificate::from_pem_bundle(&pem)?;
            ensure!(
                !certificates.is_empty(),
                "the CA file holds no PEM certificate"
            );
            builder = builder.tls_certs_merge(certificates);
        }
        Ok(Self {
            runtime: tokio::runtime::Builder::new_multi_thread()
                .worker_threads(1)
                .enable_all()
                .build()?,
            network: network.clone(),
            http: builder
                .connect_timeout(network.timeout)
                .read_timeout(network.timeout)
                .build()?,
            token_clients: Default::default(),
            hosts: Memo::default(),
            logins: Memo::default(),
            received: AtomicU64::new(0),
        })
    }

    pub fn for_tokens(&self, registry: &str) -> Result<&Client> {
        let is_plain = self.network.is_plain_http(registry);
        let made = self.token_clients[usize::from(is_plain)].get_or_init(|| {
            let authorities = self.network.authorities()?.map(|data| Certificate {
                encoding: CertificateEncoding::Pem,
                data,
            });
            Ok(Client::try_from(ClientConfig {
                protocol: if is_plain {
                    ClientProtocol::Http
                } else {
                    ClientProtocol::Https
                },
                connect_timeout: Some(self.network.timeout),
                read_timeout: Some(self.network.timeout),
                extra_root_certificates: authorities.into_iter().collect(),
                user_agent: USER_AGENT,
                ..ClientConfig::default()
            })?)
        });
        made.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    pub fn fetch(&self, reference: &Reference, request: &Request) -> Result<Answer> {
        let registry = reference.resolve_registry();
        let scheme = if self.network.is_plain_http(registry) {
            "http"
        } else {
            "https"
        };
        let base = Url::parse(&format!(
            "{scheme}://{registry}/v2/{}/",
            reference.repository()
        ))?;
        let url = base.join(request.path)?;
        ensure!(
            url.origin() == base.origin(),
            "the registry's next page is on another host"
        );
        let host: Arc<Host> = self.hosts.get(registry, || {
            Host::new(self.network.settings.concurrency.get().into())
        });
        let login = self.logins.get(base.as_str(), Mutex::default);
        let login = || login.lock().unwrap_or_else(PoisonError::into_inner);
        host.persist(self.network.settings.retries, || {
            for _ in 0..4 {
                let auth = login().current();
                let response = self.follow(&url, &request.method, &auth)?;
                let is_own = response.url().origin() == url.origin();
                match response.status().as_u16() {
                    401 if is_own => login().renew(
                        &auth,
                        header(response.headers(), WWW_AUTHENTICATE),
                        reference,
                        &host,
                        self,
                    )?,
                    403 if is_own => break,
                    404 if is_own => return Err(Refusal::Missing.into()),
                    200 => {
                        login().was_accepted = true;
                        return self.download(response, request);
                    }
                    status => return Err(Setback::of_status(status, response.headers())),
                }
            }
            Err(Refusal::Unauthorized.into())
        })
    }

    /// The login goes only to the registry itself, never to the storage that it redirects to.
    fn follow(
        &self,
        start: &Url,
        method: &Method,
        auth: &RegistryAuth,
    ) -> Result<Response, Setback> {
        let mut url = start.clone();
        for _ in 0..limits::REDIRECTS {
            let request = self
                .http
                .request(method.clone(), url.clone())
                .header(ACCEPT, manifest::MEDIA_TYPES.join(", "));
            let request = match auth {
                RegistryAuth::Basic(user, password) if url.origin() == start.origin() => {
                    request.basic_auth(user, Some(password))
                }
                RegistryAuth::Bearer(token) if url.origin() == start.origin() => {
                    request.bearer_auth(token)
                }
                _ => request,
            };
            let response = self
                .runtime
                .block_on(async { request.send().await })
                .map_err(|error| Setback::of_transport(&error))?;
            if !response.status().is_redirection() {
                return Ok(response);
            }
            url = url
                .join(header(response.headers(), LOCATION))
                .context("the registry's redirect is malformed")?;
            if url.scheme() != "https" && start.scheme() == "https" {
                return Err(anyhow!("the registry redirects from HTTPS to HTTP").into());
            }
        }
        Err(anyhow!(
            "the registry's redirects are over the limit of {}",
            limits::REDIRECTS
        )
        .into())
    }

    fn download(&self, mut response: Response, request: &Request) -> Result<Answer, Setback> {
        let (mut body, mut size) = (tempfile::spooled_tempfile(BODY_IN_MEMORY), 0);
        while let Some(chunk) = self
            .runtime
            .block_on(response.chunk())
            .map_err(|error| Setback::of_transport(&error))?
        {
            size += chunk.len() as u64;
            if size > request.limit {
                return Err(
                    anyhow!(limits::too_large("the registry's answer", request.limit)).into(),
                );
            }
            body.write_all(&chunk)
                .context("cannot write a temporary file")?;
            let received =
                self.received.fetch_add(chunk.len() as u64, Relaxed) + chunk.len() as u64;
            self.network
                .progress
                .set_message(format!("({} fetched)", HumanBytes(received)));
        }
        body.rewind()?;
        // A body that was cut with no length to tell shows only here.
        request
            .digest
            .map_or(Ok(()), |wanted| digest::verify(&mut body, wanted))
            .map_err(|error| Setback::worth(3, error))?;
        Ok(Answer {
            headers: response.headers().clone(),
            body,
        })
    }
}
