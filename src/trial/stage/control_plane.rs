//! Starts etcd and kube-apiserver.
//!
//! They are jailed too. Otherwise an operator could have the server call any address for it, by
//! registering a webhook.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use tempfile::TempDir;

use super::egress::{self, Egress};
use super::{Api, Authority, Endpoint, Entry, Programs, audit};
use crate::limits;
use crate::platform::Platform;
use crate::trial::log::Log;
use crate::trial::sandbox::{Inlet, Message, Plan, Process, Running, Sandbox, Start};

const READY_WITHIN: Duration = Duration::from_secs(90);

pub struct Stage {
    pub api: Api,
    pub authority: Authority,
    pub audit: Receiver<Entry>,
    /// Leads to the API server.
    pub socket: PathBuf,
    /// With no sandbox, the API server is here on loopback.
    pub port: u16,
    pub platform: Platform,
    heard: Arc<Mutex<Heard>>,
    egress: Egress,
    _running: Running,
    /// It comes last, and so outlasts the processes.
    _folder: TempDir,
}

#[derive(Default)]
struct Heard {
    log: Log,
    failure: Option<String>,
}

struct Ports {
    server: u16,
    store: u16,
    peer: u16,
}

impl Ports {
    fn choose(sandbox: &Sandbox) -> Result<Self> {
        if sandbox.bubblewrap.is_some() {
            return Ok(Self {
                server: 6443,
                store: 2379,
                peer: 2380,
            });
        }
        let free = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let (server, store, peer) = (free()?, free()?, free()?);
        Ok(Self {
            server: server.local_addr()?.port(),
            store: store.local_addr()?.port(),
            peer: peer.local_addr()?.port(),
        })
    }
}

impl Stage {
    /// Returns once the server is ready.
    pub fn start(sandbox: &Sandbox, programs: &Programs, platform: Platform) -> Result<Self> {
        let own_folder = sandbox.folder.subfolder()?;
        let folder = own_folder.path().to_owned();
        let authority = Authority::new()?;
        write_settings(&folder, &authority)?;
        let socket = folder.join("api");
        let api = Api::new(&socket, &authority.pem(), authority.secret())?;
        let egress = Egress::open(&folder.join("egress"), api.clone()).context(
            "cannot open a socket; if its path is too long, set TMPDIR to a shorter one",
        )?;
        sandbox.folder.hand_over(&folder)?;

        let ports = Ports::choose(sandbox)?;
        let plan = Plan {
            processes: vec![
                etcd(&programs.etcd, sandbox.scratch(&folder), &ports),
                api_server(&programs.api_server, &folder, &ports, platform),
            ],
            inlet: Some(Inlet {
                socket: socket.clone(),
                port: Some(ports.server),
            }),
            is_in_jail: sandbox.bubblewrap.is_some(),
            outlet: None,
        };
        let heard = Arc::<Mutex<Heard>>::default();
        let (entries, audit) = mpsc::sync_channel(limits::TRIAL_REQUESTS);
        let read_only = [programs.etcd.clone(), programs.api_server.clone()];
        let listener = Arc::clone(&heard);
        let running = sandbox.start(&plan, &read_only, &[folder], move |message| {
            hear(message, &listener, &entries);
        })?;
        let stage = Self {
            api,
            authority,
            audit,
            socket,
            port: ports.server,
            platform,
            heard,
            egress,
            _running: running,
            _folder: own_folder,
        };
        stage.wait_until_ready()?;
        Ok(stage)
    }

    fn wait_until_ready(&self) -> Result<()> {
        let start = Instant::now();
        while let Err(error) = self.api.get("/readyz") {
            self.ensure_running()?;
            if start.elapsed() > READY_WITHIN {
                bail!("the API server did not get ready: {error}");
            }
            thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    pub fn ensure_running(&self) -> Result<()> {
        match &self.heard.lock().failure {
            Some(failure) => bail!("the control plane failed: {failure}"),
            None => Ok(()),
        }
    }

    pub fn log(&self) -> String {
        self.heard.lock().log.text()
    }

    pub fn set_endpoints(&self, endpoints: Vec<Endpoint>) {
        *self.egress.endpoints.lock() = endpoints;
    }
}

fn hear(message: Message, heard: &Mutex<Heard>, entries: &SyncSender<Entry>) {
    let failure = match message {
        Message::Record(line) => {
            if Entry::parse(&line).is_none_or(|entry| entries.try_send(entry).is_ok()) {
                return;
            }
            "it was asked more than could be read".to_owned()
        }
        Message::Log { process, line } => return heard.lock().log.push(process, line),
        Message::Busy => return,
        Message::Ended { process, status } => {
            let last_words = heard.lock().log.of(&process).last().map(String::from);
            let last_words = last_words.unwrap_or_default();
            format!("{process} exited with status {status}: {last_words}")
        }
        Message::OverLimit(reason) | Message::Failed(reason) => reason,
    };
    heard.lock().failure.get_or_insert(failure);
}

fn write_settings(folder: &Path, authority: &Authority) -> Result<()> {
    let serving = authority.issue("default")?;
    let admin = format!("{},olmscan,olmscan,system:masters\n", authority.secret());
    let proxy = egress::configuration(&folder.join("egress"));
    for (name, content) in [
        ("ca.crt", authority.pem()),
        ("tls.crt", serving.certificate),
        ("tls.key", serving.key),
        ("tokens.csv", admin),
        ("audit.json", audit::policy().to_string()),
        ("egress.json", proxy.to_string()),
    ] {
        fs::write(folder.join(name), content)?;
    }
    Ok(())
}

fn etcd(program: &Path, scratch: &Path, ports: &Ports) -> Process {
    let store = format!("http://127.0.0.1:{}", ports.store);
    Process {
        name: "etcd".to_owned(),
        command: vec![
            program.display().to_string(),
            format!("--data-dir={}/etcd", scratch.display()),
            format!("--listen-client-urls={store}"),
            format!("--advertise-client-urls={store}"),
            format!("--listen-peer-urls=http://127.0.0.1:{}", ports.peer),
            // It is the only member, and still waits for an election.
            "--heartbeat-interval=10".to_owned(),
            "--election-timeout=50".to_owned(),
        ],
        next: Start::WhenListening(ports.store),
        ..Process::default()
    }
}

fn api_server(program: &Path, folder: &Path, ports: &Ports, platform: Platform) -> Process {
    let folder = folder.display();
    let mut flags = format!(
        "--etcd-servers=http://127.0.0.1:{store}
        --secure-port={server}
        --bind-address=127.0.0.1
        --advertise-address=127.0.0.1
        --endpoint-reconciler-type=none
        --service-cluster-ip-range=10.96.0.0/16
        --cert-dir={folder}
        --tls-cert-file={folder}/tls.crt
        --tls-private-key-file={folder}/tls.key
        --client-ca-file={folder}/ca.crt
        --requestheader-client-ca-file={folder}/ca.crt
        --requestheader-username-headers=X-Remote-User
        --requestheader-allowed-names=front-proxy
        --token-auth-file={folder}/tokens.csv
        --service-account-issuer=https://kubernetes.default.svc
        --service-account-key-file={folder}/tls.crt
        --service-account-signing-key-file={folder}/tls.key
        --authorization-mode=RBAC
        --allow-privileged
        --disable-admission-plugins=StorageObjectInUseProtection,TaintNodesByCondition
        --enable-priority-and-fairness=false
        --profiling=false
        --watch-cache=false
        --egress-selector-config-file={folder}/egress.json
        --audit-policy-file={folder}/audit.json
        --audit-log-path=-",
        store = ports.store,
        server = ports.server,
    );
    if platform.is_openshift() {
        flags += "\n--enable-admission-plugins=OwnerReferencesPermissionEnforcement";
    }
    let mut command = vec![program.display().to_string()];
    command.extend(flags.lines().map(|flag| flag.trim().to_owned()));
    Process {
        name: "kube-apiserver".to_owned(),
        command,
        // It lives for seconds, and would spend a third of them collecting garbage.
        env: [("GOGC", "400"), ("GOMEMLIMIT", "1GiB")]
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .into(),
        writes_records: true,
        ..Process::default()
    }
}
