//! Keeps one computer, or those that have gone silent, from taking all of a server's connections.

use std::collections::HashMap;
use std::io::{self, IoSlice};
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::serve::Listener;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, Sleep, sleep};

pub(super) struct Admission {
    listener: TcpListener,
    /// For each address.
    most: usize,
    /// For which a connection may carry nothing, either way.
    patience: Duration,
    /// Each of an address's connections holds a reference.
    counts: HashMap<IpAddr, Arc<()>>,
}

pub(super) struct Admitted {
    pub stream: TcpStream,
    patience: Duration,
    deadline: Pin<Box<Sleep>>,
    _count: Arc<()>,
}

impl Admission {
    pub fn new(listener: TcpListener, most: usize, patience: Duration) -> Self {
        Self { listener, most, patience, counts: HashMap::new() }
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
                let (patience, deadline) = (self.patience, Box::pin(sleep(self.patience)));
                return (Admitted { stream, patience, deadline, _count: count.clone() }, peer);
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl Admitted {
    /// Reads or writes, and fails once nothing has moved for too long.
    fn transfer<T>(
        &mut self,
        context: &mut Context<'_>,
        attempt: impl FnOnce(Pin<&mut TcpStream>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let moved = attempt(Pin::new(&mut self.stream), context);
        if moved.is_pending() {
            return self
                .deadline
                .as_mut()
                .poll(context)
                .map(|()| Err(io::ErrorKind::TimedOut.into()));
        }
        self.deadline.as_mut().reset(Instant::now() + self.patience);
        moved
    }
}

impl AsyncRead for Admitted {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.transfer(context, |stream, context| stream.poll_read(context, buffer))
    }
}

impl AsyncWrite for Admitted {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.transfer(context, |stream, context| stream.poll_write(context, bytes))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.transfer(context, |stream, context| stream.poll_write_vectored(context, parts))
    }

    /// Or hyper would copy each whole answer into a buffer of the connection's own.
    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpSocket;

    use super::*;

    async fn admission(patience: Duration) -> Admission {
        Admission::new(TcpListener::bind("127.0.0.1:0").await.unwrap(), 1, patience)
    }

    #[tokio::test]
    async fn a_connection_fails_once_nothing_has_moved_for_too_long() {
        let patience = Duration::from_millis(50);
        let mut admission = admission(patience).await;
        let _silent = TcpStream::connect(admission.local_addr().unwrap()).await.unwrap();
        let mut admitted = admission.accept().await.0;
        admitted.stream.writable().await.unwrap();
        sleep(patience / 2).await;
        let began = Instant::now();
        admitted.write_u8(0).await.unwrap();
        assert_eq!(admitted.read_u8().await.unwrap_err().kind(), io::ErrorKind::TimedOut);
        assert!(began.elapsed() >= patience);
    }

    #[tokio::test]
    async fn an_address_at_its_limit_is_passed_over_until_it_hangs_up() {
        let mut admission = admission(Duration::from_secs(60)).await;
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
