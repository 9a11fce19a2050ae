//! Carries bytes between a TCP connection and a Unix socket.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::thread;

use super::{Inlet, Outlet};

pub trait Stream: Send + Sync + 'static {
    fn reader(&self) -> impl Read;
    fn writer(&self) -> impl Write;
    fn close(&self);
}

impl Stream for TcpStream {
    fn reader(&self) -> impl Read {
        self
    }

    fn writer(&self) -> impl Write {
        self
    }

    fn close(&self) {
        let _ = self.shutdown(Shutdown::Both);
    }
}

impl Stream for UnixStream {
    fn reader(&self) -> impl Read {
        self
    }

    fn writer(&self) -> impl Write {
        self
    }

    fn close(&self) {
        let _ = self.shutdown(Shutdown::Both);
    }
}

/// Returns when either side has closed.
pub fn join(left: impl Stream, right: impl Stream) -> io::Result<()> {
    let (left, right) = (Arc::new(left), Arc::new(right));
    let (from, to) = (Arc::clone(&right), Arc::clone(&left));
    thread::Builder::new().spawn(move || carry(&*from, &*to))?;
    carry(&*left, &*right);
    Ok(())
}

fn carry(from: &impl Stream, to: &impl Stream) {
    let _ = io::copy(&mut from.reader(), &mut to.writer());
    to.close();
}

/// A connection that fails, or gets no thread, is dropped. Its client sees that.
pub fn in_background(work: impl FnOnce() -> io::Result<()> + Send + 'static) {
    let _ = thread::Builder::new().spawn(work);
}

pub fn open_inlet(inlet: Inlet) -> io::Result<()> {
    let listener = UnixListener::bind(&inlet.socket)?;
    in_background(move || {
        for mut outside in listener.incoming().flatten() {
            in_background(move || {
                let port = match inlet.port {
                    Some(port) => port,
                    None => read_port(&mut outside)?,
                };
                let inside = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
                inside.set_nodelay(true)?;
                join(outside, inside)
            });
        }
        Ok(())
    });
    Ok(())
}

fn read_port(stream: &mut UnixStream) -> io::Result<u16> {
    let mut bytes = [0; 2];
    stream.read_exact(&mut bytes)?;
    Ok(u16::from_be_bytes(bytes))
}

pub fn open_outlet(outlet: Outlet) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, outlet.port))?;
    in_background(move || {
        for inside in listener.incoming().flatten() {
            let socket = outlet.socket.clone();
            in_background(move || {
                inside.set_nodelay(true)?;
                join(inside, UnixStream::connect(socket)?)
            });
        }
        Ok(())
    });
    Ok(())
}
