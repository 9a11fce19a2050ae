//! Makes one request to a repository, logging in and trying again as needed.

use anyhow::{Result, ensure};
use oci_client::Reference;
use parking_lot::Mutex;
use reqwest::{Method, Response, StatusCode, Url};

use super::failed_try::{FailedTry, Server};
use super::login::Login;
use super::network::Network;
use super::retry::Host;
use super::transport::{Download, HttpRequest, Transport};
use super::unobtainable::Unobtainable;
use super::{digest, manifest};
use crate::system::memo::Memo;

/// One try may meet several 401s: with no login, with a token that another thread got and that has
/// expired since, and so on. This bound keeps a registry from asking for new tokens for ever.
const LOGIN_ROUNDS: usize = 4;

/// A wrong digest may be a body that was cut short, but may as well be wrong every time.
const RETRIES_AFTER_WRONG_DIGEST: u8 = 3;

/// Speaks to every registry of a run.
pub struct Client {
    network: Network,
    transport: Transport,
    /// By registry.
    hosts: Memo<Host>,
    /// By the repository's URL, since a token is good for one repository.
    logins: Memo<Mutex<Login>>,
}

/// What is asked of a repository.
pub struct RepositoryRequest<'a> {
    method: Method,
    /// Relative to the repository's URL, such as `tags/list`.
    path: &'a str,
    /// The most bytes that the body may have.
    limit: u64,
    /// The digest that the body must have.
    digest: Option<&'a str>,
}

impl<'a> RepositoryRequest<'a> {
    pub fn get(path: &'a str, limit: u64) -> Self {
        Self {
            method: Method::GET,
            path,
            limit,
            digest: None,
        }
    }

    pub fn head(path: &'a str) -> Self {
        Self {
            method: Method::HEAD,
            path,
            limit: 0,
            digest: None,
        }
    }

    pub fn with_digest(mut self, digest: &'a str) -> Self {
        self.digest = Some(digest);
        self
    }
}

impl Client {
    pub fn new(network: &Network) -> Result<Self> {
        Ok(Self {
            network: network.clone(),
            transport: Transport::new(network)?,
            hosts: Memo::default(),
            logins: Memo::default(),
        })
    }

    /// Sends `request` to the repository that `reference` is in.
    pub fn fetch(&self, reference: &Reference, request: &RepositoryRequest) -> Result<Download> {
        let repository_url = self.repository_url(reference)?;
        let url = repository_url.join(request.path)?;
        // The path of a tag list's next page is the registry's choice, and may be a whole URL.
        ensure!(
            url.origin() == repository_url.origin(),
            "the next page of the tag list is on another host"
        );

        let registry = reference.resolve_registry();
        let host = self
            .hosts
            .get(registry, || Host::new(registry, &self.network.settings));
        let login = self.logins.get(repository_url.as_str(), Mutex::default);
        host.with_retries(|| {
            let response = self.send_logged_in(&request.method, &url, reference, &login)?;
            self.download_verified(response, request)
        })
    }

    fn repository_url(&self, reference: &Reference) -> Result<Url> {
        let registry = reference.resolve_registry();
        let repository = reference.repository();
        let scheme = if self.network.is_plain_http(registry) {
            "http"
        } else {
            "https"
        };
        let url = format!("{scheme}://{registry}/v2/{repository}/");
        Ok(Url::parse(&url)?)
    }

    /// Returns a response only if its status is 200.
    fn send_logged_in(
        &self,
        method: &Method,
        url: &Url,
        reference: &Reference,
        login: &Mutex<Login>,
    ) -> Result<Response, FailedTry> {
        for _ in 0..LOGIN_ROUNDS {
            let credential = login.lock().credential();
            let response = self.transport.send(&HttpRequest {
                server: Server::Registry,
                method: method.clone(),
                url,
                accept: manifest::MEDIA_TYPES,
                credential: &credential,
            })?;
            // An error from the storage behind a redirect says nothing of the image or the login.
            let is_from_registry = response.url().origin() == url.origin();
            match response.status() {
                StatusCode::OK => {
                    login.lock().mark_accepted();
                    return Ok(response);
                }
                StatusCode::UNAUTHORIZED if is_from_registry => {
                    // The lock is held meanwhile, so that many threads ask for only one token.
                    let mut login = login.lock();
                    login.renew(&credential, &response, reference, &self.transport)?;
                }
                StatusCode::FORBIDDEN if is_from_registry => {
                    return Err(Unobtainable::Unauthorized.into());
                }
                StatusCode::NOT_FOUND if is_from_registry => {
                    return Err(Unobtainable::Missing.into());
                }
                _ => return Err(FailedTry::from_status(Server::Registry, &response)),
            }
        }
        Err(Unobtainable::Unauthorized.into())
    }

    fn download_verified(
        &self,
        response: Response,
        request: &RepositoryRequest,
    ) -> Result<Download, FailedTry> {
        let mut download = self
            .transport
            .download(Server::Registry, response, request.limit)?;
        if let Some(expected) = request.digest {
            digest::verify(&mut download.body, expected)
                .map_err(|error| FailedTry::with_max_retries(RETRIES_AFTER_WRONG_DIGEST, error))?;
        }
        Ok(download)
    }
}
