//! Logins from the files that Docker and Podman keep.

use std::env;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::secrets::RegistryAuth;
use serde_json::Value;

use crate::text::decode;

/// Files that a variable names come before the default places.
fn files() -> impl Iterator<Item = PathBuf> {
    let variable = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let home = |folder| env::home_dir().map(|home| home.join(folder));
    let containers =
        |folder: Option<PathBuf>| folder.map(|folder| folder.join("containers/auth.json"));
    [
        variable("REGISTRY_AUTH_FILE"),
        variable("DOCKER_CONFIG").map(|folder| folder.join("config.json")),
        containers(variable("XDG_RUNTIME_DIR")),
        containers(variable("XDG_CONFIG_HOME").or(home(".config"))),
        home(".docker/config.json").filter(|_| variable("DOCKER_CONFIG").is_none()),
    ]
    .into_iter()
    .flatten()
}

pub fn find(registry: &str, repository: &str) -> Result<RegistryAuth> {
    for path in files() {
        let found = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            read => read
                .map_err(Into::into)
                .and_then(|bytes| in_file(&decode(&bytes), registry, repository)),
        };
        if let Some(login) =
            found.with_context(|| format!("the credentials in {}", path.display()))?
        {
            return Ok(login);
        }
    }
    Ok(RegistryAuth::Anonymous)
}

/// No error quotes the file or a helper's output, since either may hold a secret.
fn in_file(text: &str, registry: &str, repository: &str) -> Result<Option<RegistryAuth>> {
    let config: Value = match serde_json::from_str(text) {
        Ok(config) => config,
        Err(_) if text.trim().is_empty() => return Ok(None),
        Err(error) => bail!("not valid JSON at line {}", error.line()),
    };
    let full = format!("{registry}/{repository}");
    let mut prefixes = std::iter::successors(Some(full.as_str()), |name| {
        name.rsplit_once('/').map(|(above, _)| above)
    });
    let listed = prefixes.find(|name| {
        config["auths"].get(name).is_some() || config["credHelpers"].get(name).is_some()
    });
    let server = listed.unwrap_or(if registry == "docker.io" {
        "https://index.docker.io/v1/"
    } else {
        registry
    });
    match docker_credential::get_credential_from_reader(text.as_bytes(), server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            Ok(Some(RegistryAuth::Basic(user, password)))
        }
        Ok(DockerCredential::IdentityToken(_)) => {
            bail!("an identity token is not supported; log in with a user name and password")
        }
        // A helper says that it has no login by failing.
        Err(
            CredentialRetrievalError::NoCredentialConfigured
            | CredentialRetrievalError::HelperFailure { .. },
        ) => Ok(None),
        Err(CredentialRetrievalError::HelperCommunicationError) if listed.is_none() => Ok(None),
        Err(error) => bail!(error),
    }
}
