//! Stands in front of the real registry, for what it cannot be made to do.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;

/// Where the token service is that [`Request::demand_token`] names.
pub const TOKEN_PATH: &str = "/token";

/// A request that the proxy has received. Requests have no body.
pub struct Request {
    /// With the query.
    pub path: String,
    /// The proxy's own address.
    pub host: String,
    /// The request line and the headers.
    head: String,
    upstream: String,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head
            .lines()
            .filter_map(|line| line.split_once(": "))
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    }

    /// The registry's whole answer.
    pub fn forward(&self) -> Vec<u8> {
        let mut upstream = TcpStream::connect(&self.upstream).unwrap();
        write!(upstream, "{}Connection: close\r\n\r\n", self.head).unwrap();
        let mut answer = Vec::new();
        upstream.read_to_end(&mut answer).unwrap();
        answer
    }

    pub fn is_for_token(&self) -> bool {
        self.path.starts_with(TOKEN_PATH)
    }

    /// A 401 that sends the client to the proxy's own token service.
    pub fn demand_token(&self) -> Vec<u8> {
        let realm = format!("http://{}{TOKEN_PATH}", self.host);
        let challenge = format!("WWW-Authenticate: Bearer realm=\"{realm}\",service=\"test\"\r\n");
        answer(401, &challenge, "")
    }

    /// The registry's answer if the request carries `token`, and otherwise a demand for one.
    pub fn forward_with_token(&self, token: &str) -> Vec<u8> {
        if self.header("authorization") == Some(&format!("Bearer {token}")) {
            self.forward()
        } else {
            self.demand_token()
        }
    }
}

/// A whole HTTP response. `headers` ends each line with CRLF.
pub fn answer(status: u16, headers: &str, body: &str) -> Vec<u8> {
    let length = body.len();
    let framing = format!("Content-Length: {length}\r\nConnection: close\r\n");
    format!("HTTP/1.1 {status} X\r\n{headers}{framing}\r\n{body}").into_bytes()
}

pub fn redirect(location: &str) -> Vec<u8> {
    answer(307, &format!("Location: {location}\r\n"), "")
}

/// A server on loopback that lasts until the tests end.
pub struct Proxy {
    pub host: String,
    paths: Arc<Mutex<Vec<String>>>,
}

/// What the threads of one proxy share.
struct Server<H> {
    host: String,
    upstream: String,
    paths: Arc<Mutex<Vec<String>>>,
    handle: H,
}

impl Proxy {
    /// `handle` gives the bytes to answer with. `upstream` may be empty if it never forwards.
    pub fn start(
        upstream: &str,
        handle: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self {
            host: listener.local_addr().unwrap().to_string(),
            paths: Arc::default(),
        };
        let server = Arc::new(Server {
            host: proxy.host.clone(),
            upstream: upstream.to_owned(),
            paths: Arc::clone(&proxy.paths),
            handle,
        });
        thread::spawn(move || {
            for stream in listener.incoming().map_while(Result::ok) {
                let server = Arc::clone(&server);
                thread::spawn(move || server.serve(stream));
            }
        });
        proxy
    }

    /// How many requests so far had `part` in their path.
    pub fn count(&self, part: &str) -> usize {
        let paths = self.paths.lock();
        paths.iter().filter(|path| path.contains(part)).count()
    }
}

impl<H: Fn(&Request) -> Vec<u8>> Server<H> {
    fn serve(&self, mut stream: TcpStream) {
        let head = read_head(&stream);
        // The request line is `METHOD PATH VERSION`.
        let Some(path) = head.split(' ').nth(1) else {
            return;
        };
        self.paths.lock().push(path.to_owned());
        let request = Request {
            path: path.to_owned(),
            host: self.host.clone(),
            head,
            upstream: self.upstream.clone(),
        };
        // The client may have given up by then, which is what some tests want.
        let _ = stream.write_all(&(self.handle)(&request));
    }
}

fn read_head(stream: &TcpStream) -> String {
    let mut head = String::new();
    for line in BufReader::new(stream).lines().map_while(Result::ok) {
        if line.is_empty() {
            break;
        }
        head.push_str(&line);
        head.push_str("\r\n");
    }
    head
}
