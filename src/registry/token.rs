//! Gets a bearer token, as Distribution's Token Authentication Specification describes:
//! <https://distribution.github.io/distribution/spec/auth/token/>

use std::io::BufReader;

use anyhow::{Context, Result, anyhow, ensure};
use http_auth::{ChallengeParser, ChallengeRef};
use reqwest::header::WWW_AUTHENTICATE;
use reqwest::{Method, Response, StatusCode, Url};
use serde::Deserialize;

use super::credentials::Credential;
use super::failed_try::{FailedTry, Server};
use super::transport::{HttpRequest, Transport, header_text, is_downgrade};
use super::unobtainable::Unobtainable;
use crate::limits;

/// The server that a registry sends its clients to for a token.
pub struct TokenService {
    /// The realm, with the name by which the service knows the registry in its query.
    url: Url,
    /// The registry speaks HTTPS, and this service does not.
    is_downgrade: bool,
}

/// The specification allows either name for the token, or both.
#[derive(Deserialize)]
struct TokenResponse {
    token: Option<String>,
    access_token: Option<String>,
}

impl TokenService {
    /// The service that a registry's 401 names. `None` if the registry does not ask for a token.
    pub fn named_by(unauthorized: &Response) -> Result<Option<Self>> {
        let header = header_text(unauthorized.headers(), WWW_AUTHENTICATE);
        let Some(url) = token_url(header)? else {
            return Ok(None);
        };
        Ok(Some(Self {
            is_downgrade: is_downgrade(unauthorized.url(), &url),
            url,
        }))
    }

    /// Asks for a token to pull from one repository.
    pub fn request_token(
        &self,
        transport: &Transport,
        repository: &str,
        credential: &Credential,
    ) -> Result<String, FailedTry> {
        if self.is_downgrade && *credential != Credential::Anonymous {
            return Err(FailedTry::from(anyhow!(
                "the registry speaks HTTPS but its token service does not, \
                 so the password was not sent"
            )));
        }
        let mut url = self.url.clone();
        url.query_pairs_mut()
            .append_pair("scope", &format!("repository:{repository}:pull"));
        let response = transport.send(&HttpRequest {
            server: Server::TokenService,
            method: Method::GET,
            url: &url,
            accept: &["*/*"],
            credential,
        })?;
        match response.status() {
            StatusCode::OK => read_token(transport, response),
            // This is final: more tries of a wrong password could lock the account.
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                Err(Unobtainable::Unauthorized.into())
            }
            _ => Err(FailedTry::from_status(Server::TokenService, &response)),
        }
    }
}

fn read_token(transport: &Transport, response: Response) -> Result<String, FailedTry> {
    let download = transport.download(Server::TokenService, response, limits::TOKEN_BYTES)?;
    // The parser's error is dropped, because it may quote the token.
    let token = serde_json::from_reader(BufReader::new(download.body))
        .ok()
        .and_then(|answer: TokenResponse| answer.token.or(answer.access_token));
    token.ok_or_else(|| FailedTry::transient(anyhow!("{} gave no token", Server::TokenService)))
}

/// Reads the Bearer challenge in a `WWW-Authenticate` header, if there is one.
fn token_url(header: &str) -> Result<Option<Url>> {
    const MALFORMED: &str = "the registry asks for a token, but names no valid token service";

    let bearer = ChallengeParser::new(header)
        .map_while(Result::ok)
        .find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"));
    let Some(bearer) = bearer else {
        // A Bearer challenge that cannot be parsed must not pass for a refusal of access.
        let is_bearer = header.to_ascii_lowercase().starts_with("bearer");
        ensure!(!is_bearer, MALFORMED);
        return Ok(None);
    };
    let realm = parameter(&bearer, "realm").context(MALFORMED)?;
    let mut url = Url::parse(&realm).context(MALFORMED)?;
    ensure!(matches!(url.scheme(), "http" | "https"), MALFORMED);
    if let Some(service) = parameter(&bearer, "service") {
        url.query_pairs_mut().append_pair("service", &service);
    }
    Ok(Some(url))
}

fn parameter(challenge: &ChallengeRef, name: &str) -> Option<String> {
    challenge
        .params
        .iter()
        .find(|(key, _)| key.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.to_unescaped())
}

#[cfg(test)]
mod tests {
    use super::token_url;

    #[test]
    fn a_bearer_challenge_gives_its_realm_and_service() {
        for header in [
            r#"Bearer realm="https://auth.example/t?a=1",service="b c",scope="x:y:pull,push""#,
            r#"Basic realm="other", bearer Service="b c", Realm="https://auth.example/t?a=1""#,
        ] {
            let url = token_url(header).unwrap().unwrap();
            assert_eq!(url.as_str(), "https://auth.example/t?a=1&service=b+c");
        }
    }

    #[test]
    fn other_challenges_ask_for_no_token() {
        for header in ["", r#"Basic realm="bearer""#, "Basic realm=not quoted"] {
            assert_eq!(token_url(header).unwrap(), None, "{header}");
        }
    }

    #[test]
    fn a_bearer_challenge_without_a_usable_realm_is_an_error() {
        for header in [
            "Bearer",
            r#"Bearer realm="unclosed"#,
            r#"Bearer realm="/relative""#,
            r#"Bearer realm="ftp://auth.example""#,
        ] {
            let error = token_url(header).unwrap_err().to_string();
            assert!(error.contains("no valid token service"), "{header}");
        }
    }
}
