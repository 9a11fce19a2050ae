//! The network between the API server and the pods.
//!
//! The server is told to reach Services through a proxy, which is this. So a webhook works as it
//! is written, whether OLM, a chart or the operator itself has registered it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Api, items, text};
use crate::trial::sandbox::relay;

const REQUEST_BYTES: u64 = 4096;

/// A pod that is running.
#[derive(Clone)]
pub struct Endpoint {
    pub pod: Value,
    /// The way into its jail. With no sandbox, it listens on this machine.
    pub socket: Option<PathBuf>,
}

pub struct Egress {
    socket: PathBuf,
    pub endpoints: Arc<Mutex<Vec<Endpoint>>>,
    is_closed: Arc<AtomicBool>,
}

pub fn configuration(socket: &Path) -> Value {
    let transport = json!({"uds": {"udsName": socket}});
    json!({
        "apiVersion": "apiserver.k8s.io/v1beta1",
        "kind": "EgressSelectorConfiguration",
        "egressSelections": [
            {"name": "cluster", "connection": {"proxyProtocol": "HTTPConnect", "transport": transport}},
        ],
    })
}

impl Egress {
    pub fn open(socket: &Path, api: Api) -> io::Result<Self> {
        let listener = UnixListener::bind(socket)?;
        let egress = Self {
            socket: socket.to_owned(),
            endpoints: Arc::default(),
            is_closed: Arc::default(),
        };
        let (endpoints, is_closed) = (egress.endpoints.clone(), egress.is_closed.clone());
        relay::in_background(move || {
            for stream in listener.incoming().flatten() {
                if is_closed.load(Ordering::Relaxed) {
                    break;
                }
                let (api, endpoints) = (api.clone(), endpoints.lock().clone());
                relay::in_background(move || connect(stream, &api, &endpoints));
            }
            Ok(())
        });
        Ok(egress)
    }
}

impl Drop for Egress {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::Relaxed);
        // This wakes the thread that accepts.
        let _ = UnixStream::connect(&self.socket);
    }
}

fn connect(mut server: UnixStream, api: &Api, endpoints: &[Endpoint]) -> io::Result<()> {
    // Nothing follows the request until it is answered, so the buffer swallows nothing.
    let mut request = BufReader::new((&server).take(REQUEST_BYTES)).lines();
    let first_line = request.next().transpose()?.unwrap_or_default();
    request.map_while(Result::ok).find(String::is_empty);
    let address = first_line.split(' ').nth(1).unwrap_or_default();
    let Some((endpoint, port)) = route(address, api, endpoints) else {
        return server.write_all(b"HTTP/1.1 502 No pod of the trial serves this\r\n\r\n");
    };
    server.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    match &endpoint.socket {
        Some(socket) => {
            let mut pod = UnixStream::connect(socket)?;
            pod.write_all(&port.to_be_bytes())?;
            relay::join(server, pod)
        }
        None => relay::join(server, TcpStream::connect((Ipv4Addr::LOCALHOST, port))?),
    }
}

/// The pod and the port behind a Service's address.
fn route<'e>(address: &str, api: &Api, endpoints: &'e [Endpoint]) -> Option<(&'e Endpoint, u16)> {
    let (host, port) = address.rsplit_once(':')?;
    let port: u16 = port.parse().ok()?;
    let services = api.list("/api/v1/services", "").ok()?;
    let service = services
        .iter()
        .find(|service| service["spec"]["clusterIP"] == host)?;
    let selector = service["spec"]["selector"].as_object()?;
    let endpoint = endpoints.iter().find(|endpoint| {
        let metadata = &endpoint.pod["metadata"];
        let mut labels = selector.iter();
        metadata["namespace"] == service["metadata"]["namespace"]
            && labels.all(|(key, value)| metadata["labels"][key] == *value)
    })?;
    let mut ports = items(&service["spec"]["ports"]).iter();
    let target = &ports.find(|entry| entry["port"] == port)?["targetPort"];
    let number = target.as_u64().or_else(|| {
        let containers = items(&endpoint.pod["spec"]["containers"]).iter();
        let mut ports = containers.flat_map(|container| items(&container["ports"]));
        ports.find(|port| port["name"] == text(target))?["containerPort"].as_u64()
    })?;
    Some((endpoint, number.try_into().ok()?))
}
