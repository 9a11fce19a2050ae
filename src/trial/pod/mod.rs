//! Runs one of the operator's pods, as a kubelet would.

mod container;
pub mod crash;
mod environment;
mod output;
mod volumes;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tempfile::TempDir;

pub use output::Output;

use super::Release;
use super::image::Image;
use super::sandbox::{Inlet, Outlet, Plan, Running, Sandbox};
use super::stage::{Endpoint, Stage, items, text};

pub struct Pod<'p> {
    stage: &'p Stage,
    sandbox: &'p Sandbox,
    /// As the server has stored it, and so with its defaults, and valid.
    object: Value,
    /// The name of its Deployment, or the like.
    pub workload: String,
    /// Init containers first.
    pub members: Vec<Member<'p>>,
    /// What a cluster would have run in it, and the trial does not.
    pub left_out: BTreeSet<String>,
    /// Something that it mounts or reads had to be made up.
    pub has_stand_ins: bool,
    output: Arc<Mutex<Output>>,
    running: Option<Running>,
    /// Holds its volumes and its socket. It comes last, and so outlasts the processes.
    folder: TempDir,
}

/// A container that is run.
pub struct Member<'p> {
    pub spec: Value,
    pub image: &'p Image,
    /// It must end well before the next one starts.
    pub is_init: bool,
}

impl Member<'_> {
    pub fn name(&self) -> &str {
        text(&self.spec["name"])
    }
}

impl<'p> Pod<'p> {
    pub fn new(
        stage: &'p Stage,
        sandbox: &'p Sandbox,
        release: &'p Release,
        object: Value,
    ) -> Result<Self> {
        let name = text(&object["metadata"]["name"]).trim_end_matches("-trial");
        let mut pod = Self {
            stage,
            sandbox,
            workload: name.strip_suffix("-0").unwrap_or(name).to_owned(),
            object,
            members: Vec::new(),
            folder: sandbox.folder.subfolder()?,
            left_out: BTreeSet::new(),
            has_stand_ins: false,
            output: Arc::default(),
            running: None,
        };
        pod.choose_members(release);
        fs::create_dir(pod.socket_folder())?;
        Ok(pod)
    }

    fn choose_members(&mut self, release: &'p Release) {
        let own = release.operator.own_container();
        let own_command = own.and_then(|own| own.node.get("command").texts().first().copied());
        for list in ["initContainers", "containers"] {
            for spec in items(&self.object["spec"][list]) {
                let image = release.images.get(text(&spec["image"])).and_then(|image| {
                    if image.binary.is_some() && spec["command"][0].as_str() != own_command {
                        return Err("it runs another program of the image than --binary");
                    }
                    Ok(image)
                });
                match image {
                    Ok(image) => self.members.push(Member {
                        spec: spec.clone(),
                        image,
                        is_init: list == "initContainers" && spec["restartPolicy"] != "Always",
                    }),
                    Err(reason) => {
                        let name = text(&spec["name"]);
                        let note = format!("the container `{name}`: {reason}");
                        self.left_out.insert(note);
                        self.has_stand_ins |= list == "initContainers";
                    }
                }
            }
        }
    }

    pub fn namespace(&self) -> &str {
        text(&self.object["metadata"]["namespace"])
    }

    fn socket_folder(&self) -> PathBuf {
        self.folder.path().join("s")
    }

    fn socket(&self) -> Option<PathBuf> {
        let is_jailed = self.sandbox.bubblewrap.is_some();
        is_jailed.then(|| self.socket_folder().join("in"))
    }

    pub fn endpoint(&self) -> Endpoint {
        Endpoint {
            pod: self.object.clone(),
            socket: self.socket(),
        }
    }

    pub fn output(&self) -> MutexGuard<'_, Output> {
        self.output.lock()
    }

    /// Where its containers find the API server, on loopback.
    fn server_port(&self) -> u16 {
        if self.sandbox.bubblewrap.is_none() {
            return self.stage.port;
        }
        let members = self.members.iter();
        let mut ports = members.flat_map(|member| items(&member.spec["ports"]));
        if ports.any(|port| port["containerPort"] == 443) {
            6443
        } else {
            443
        }
    }

    /// If it is running, it starts afresh.
    pub fn start(&mut self) -> Result<()> {
        self.stop();
        self.output().log.begin_anew();
        self.write_volumes()?;
        let mut plan = Plan::default();
        let mut read_only = vec![self.volume_folder(), self.stage.socket.clone()];
        for at in 0..self.members.len() {
            plan.processes.push(self.process(at)?);
            read_only.push(self.members[at].image.files.folder.clone());
        }
        if let Some(socket) = self.socket() {
            // An earlier start leaves it there.
            let _ = fs::remove_file(&socket);
            plan.is_in_jail = true;
            plan.inlet = Some(Inlet { socket, port: None });
            plan.outlet = Some(Outlet {
                port: self.server_port(),
                socket: self.stage.socket.clone(),
            });
        }
        self.sandbox.folder.hand_over(self.folder.path())?;
        let output = Arc::clone(&self.output);
        let hear = move |message| output.lock().hear(message);
        let writable = [self.socket_folder()];
        self.running = Some(self.sandbox.start(&plan, &read_only, &writable, hear)?);
        Ok(())
    }

    pub fn stop(&mut self) {
        self.running = None;
        self.output().forget_endings();
    }
}
