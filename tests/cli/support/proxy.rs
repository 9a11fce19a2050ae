//! Stands in front of the real registry, for what it cannot be made to do.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub struct Request {
    pub path: String,
    head: String,
    upstream: String,
    /// The proxy's own address.
    pub host: String,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers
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
}

/// `headers` ends each line with CRLF.
pub fn answer(status: u16, headers: &str, body: &str) -> Vec<u8> {
    format!(
        "HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    )
    .into_bytes()
}

pub struct Proxy {
    pub host: String,
    paths: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    pub fn start(
        upstream: &str,
        handle: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self {
            host: listener.local_addr().unwrap().to_string(),
            paths: Arc::default(),
        };
        let (upstream, host, paths) =
            (upstream.to_owned(), proxy.host.clone(), proxy.paths.clone());
        let serve = Arc::new(move |mut stream: TcpStream| {
            let lines = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty());
            let head = lines.fold(String::new(), |head, line| head + &line + "\r\n");
            let Some(path) = head.split(' ').nth(1).map(String::from) else {
                return;
            };
            paths.lock().unwrap().push(path.clone());
            // The client may have given up by now, which is what some tests want.
            let _ = stream.write_all(&handle(&Request {
                path,
                head,
                upstream: upstream.clone(),
                host: host.clone(),
            }));
        });
        std::thread::spawn(move || {
            for stream in listener.incoming().map_while(Result::ok) {
                let serve = serve.clone();
                std::thread::spawn(move || serve(stream));
            }
        });
        proxy
    }

    /// How many requests so far had `part` in their path.
    pub fn count(&self, part: &str) -> usize {
        self.paths
            .lock()
            .unwrap()
            .iter()
            .filter(|path| path.contains(part))
            .count()
    }
}
