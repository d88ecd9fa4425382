//! Keeps one computer from taking all of a server's connections.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::serve::Listener;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};

pub(super) struct Admission {
    listener: TcpListener,
    /// For each address.
    most: usize,
    /// Each of an address's connections holds a reference.
    counts: HashMap<IpAddr, Arc<()>>,
}

pub(super) struct Admitted {
    pub stream: TcpStream,
    _count: Arc<()>,
}

impl Admission {
    pub fn new(listener: TcpListener, most: usize) -> Self {
        Self { listener, most, counts: HashMap::new() }
    }
}

impl Listener for Admission {
    type Io = Admitted;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Admitted, SocketAddr) {
        loop {
            let (stream, peer) = Listener::accept(&mut self.listener).await;
            self.counts.retain(|_, count| Arc::strong_count(count) > 1);
            let count = self.counts.entry(peer.ip()).or_default();
            if Arc::strong_count(count) <= self.most {
                return (Admitted { stream, _count: count.clone() }, peer);
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl AsyncRead for Admitted {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Admitted {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use tokio::net::TcpSocket;

    use super::*;

    #[tokio::test]
    async fn an_address_at_its_limit_is_passed_over_until_it_hangs_up() {
        let mut admission = Admission::new(TcpListener::bind("127.0.0.1:0").await.unwrap(), 1);
        let (server, mut callers) = (admission.local_addr().unwrap(), Vec::new());
        for last in [1, 1, 2, 1] {
            let socket = TcpSocket::new_v4().unwrap();
            socket.bind(([127, 0, 0, last], 0).into()).unwrap();
            callers.push(socket.connect(server).await.unwrap());
        }
        let (first, second) = (admission.accept().await, admission.accept().await);
        assert_eq!(second.1, callers[2].local_addr().unwrap());
        drop(first);
        assert_eq!(admission.accept().await.1, callers[3].local_addr().unwrap());
    }
}
