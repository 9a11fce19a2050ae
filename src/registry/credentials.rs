//! Logins from the files that Docker and Podman keep.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use serde_json::Value;

use crate::text::decode;

/// The name under which `docker login` keeps the login for Docker Hub.
const DOCKER_HUB_SERVER: &str = "https://index.docker.io/v1/";

/// Podman's file, below the runtime folder or the config folder.
const PODMAN_FILE: &str = "containers/auth.json";

/// What a request proves its right with. It has no `Debug`, so that it cannot reach a log.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Credential {
    #[default]
    Anonymous,
    Password {
        user: String,
        password: String,
    },
    Token(String),
}

/// The password in the first file that has one for this repository, or else `Anonymous`.
pub fn find(registry: &str, repository: &str) -> Result<Credential> {
    for path in files() {
        let found = find_in_file(&path, registry, repository)
            .with_context(|| format!("the credentials in {}", path.display()))?;
        if let Some(credential) = found {
            return Ok(credential);
        }
    }
    Ok(Credential::Anonymous)
}

/// The files to look in. Those that a variable names come before the default places.
fn files() -> Vec<PathBuf> {
    let docker_folder = path_variable("DOCKER_CONFIG");
    let config_folder = path_variable("XDG_CONFIG_HOME").or_else(|| in_home(".config"));

    let mut files = Vec::new();
    if let Some(file) = path_variable("REGISTRY_AUTH_FILE") {
        files.push(file);
    }
    if let Some(folder) = &docker_folder {
        files.push(folder.join("config.json"));
    }
    if let Some(folder) = path_variable("XDG_RUNTIME_DIR") {
        files.push(folder.join(PODMAN_FILE));
    }
    if let Some(folder) = config_folder {
        files.push(folder.join(PODMAN_FILE));
    }
    // DOCKER_CONFIG replaces Docker's default folder, and does not add to it.
    if docker_folder.is_none()
        && let Some(file) = in_home(".docker/config.json")
    {
        files.push(file);
    }
    files
}

fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

fn in_home(path: &str) -> Option<PathBuf> {
    Some(env::home_dir()?.join(path))
}

/// No error quotes the file or a credential helper's output, since either may hold a secret.
fn find_in_file(path: &Path, registry: &str, repository: &str) -> Result<Option<Credential>> {
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(error.into()),
    };
    let text = decode(&bytes);
    if text.trim().is_empty() {
        return Ok(None);
    }
    let config: Value = match serde_json::from_str(&text) {
        Ok(config) => config,
        Err(error) => bail!("not valid JSON at line {}", error.line()),
    };

    let name = format!("{registry}/{repository}");
    let listed = longest_listed_prefix(&config, &name);
    let server = match listed {
        Some(prefix) => prefix,
        None if registry == "docker.io" => DOCKER_HUB_SERVER,
        None => registry,
    };
    match docker_credential::get_credential_from_reader(text.as_bytes(), server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            Ok(Some(Credential::Password { user, password }))
        }
        Ok(DockerCredential::IdentityToken(_)) => {
            bail!("an identity token is not supported; log in with a user name and password")
        }
        Err(CredentialRetrievalError::NoCredentialConfigured) => Ok(None),
        // A credential helper says that it has no login by failing.
        Err(CredentialRetrievalError::HelperFailure { .. }) => Ok(None),
        // A default helper that is not installed must not stand in the way of public images.
        Err(CredentialRetrievalError::HelperCommunicationError) if listed.is_none() => Ok(None),
        Err(error) => bail!(error),
    }
}

/// Podman may keep a login for a repository or a namespace, as well as for a whole registry.
fn longest_listed_prefix<'a>(config: &Value, name: &'a str) -> Option<&'a str> {
    let mut prefix = name;
    loop {
        if config["auths"].get(prefix).is_some() || config["credHelpers"].get(prefix).is_some() {
            return Some(prefix);
        }
        let (parent, _) = prefix.rsplit_once('/')?;
        prefix = parent;
    }
}
