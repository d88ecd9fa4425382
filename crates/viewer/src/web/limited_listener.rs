//! A TCP listener that limits the connections from each IP address and closes idle ones, so that no
//! client can use up the server's connections.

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

/// Accepts connections, and at once closes any from an address that is at its limit.
pub(super) struct LimitedListener {
    listener: TcpListener,
    /// The most connections that one IP address may have open.
    max_per_address: usize,
    /// How long a connection may carry nothing in either direction.
    idle_timeout: Duration,
    /// Each connection holds a clone of its address's `Arc`, so the reference count counts them.
    connection_counts: HashMap<IpAddr, Arc<()>>,
}

/// An accepted connection, whose reads and writes fail once it has been idle for too long.
pub(super) struct LimitedConnection {
    pub stream: TcpStream,
    idle_timeout: Duration,
    deadline: Pin<Box<Sleep>>,
    /// Keeps this connection counted until it is dropped.
    _count_guard: Arc<()>,
}

impl LimitedListener {
    pub fn new(listener: TcpListener, max_per_address: usize, idle_timeout: Duration) -> Self {
        Self { listener, max_per_address, idle_timeout, connection_counts: HashMap::new() }
    }
}

impl Listener for LimitedListener {
    type Io = LimitedConnection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (LimitedConnection, SocketAddr) {
        loop {
            let (stream, peer) = Listener::accept(&mut self.listener).await;
            self.connection_counts.retain(|_, count| Arc::strong_count(count) > 1);
            let count = self.connection_counts.entry(peer.ip()).or_default();
            // The map holds one reference itself, so this leaves a place for the new connection.
            if Arc::strong_count(count) <= self.max_per_address {
                let connection = LimitedConnection {
                    stream,
                    idle_timeout: self.idle_timeout,
                    deadline: Box::pin(sleep(self.idle_timeout)),
                    _count_guard: count.clone(),
                };
                return (connection, peer);
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl LimitedConnection {
    /// Polls a read or a write. Progress restarts the idle timer, and its expiry is an error.
    fn transfer<T>(
        &mut self,
        context: &mut Context<'_>,
        attempt: impl FnOnce(Pin<&mut TcpStream>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let outcome = attempt(Pin::new(&mut self.stream), context);
        if outcome.is_pending() {
            return self
                .deadline
                .as_mut()
                .poll(context)
                .map(|()| Err(io::ErrorKind::TimedOut.into()));
        }
        self.deadline.as_mut().reset(Instant::now() + self.idle_timeout);
        outcome
    }
}

impl AsyncRead for LimitedConnection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.transfer(context, |stream, context| stream.poll_read(context, buffer))
    }
}

impl AsyncWrite for LimitedConnection {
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

    /// Without this, hyper would copy each whole response into a buffer for each connection.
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

    async fn listener_with_timeout(idle_timeout: Duration) -> LimitedListener {
        let max_per_address = 1;
        LimitedListener::new(
            TcpListener::bind("127.0.0.1:0").await.unwrap(),
            max_per_address,
            idle_timeout,
        )
    }

    #[tokio::test]
    async fn an_idle_connection_times_out() {
        let idle_timeout = Duration::from_millis(50);
        let mut listener = listener_with_timeout(idle_timeout).await;
        let _idle_client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let (mut connection, _) = listener.accept().await;
        connection.stream.writable().await.unwrap();
        sleep(idle_timeout / 2).await;
        let began = Instant::now();
        connection.write_u8(0).await.unwrap();
        assert_eq!(connection.read_u8().await.unwrap_err().kind(), io::ErrorKind::TimedOut);
        assert!(began.elapsed() >= idle_timeout);
    }

    #[tokio::test]
    async fn an_address_at_its_limit_is_refused_until_it_disconnects() {
        let mut listener = listener_with_timeout(Duration::from_secs(60)).await;
        let server = listener.local_addr().unwrap();
        let mut clients = Vec::new();
        // The second client is refused, since the first has the same address. The fourth has it
        // too, but is accepted once the first is dropped.
        for last_octet in [1, 1, 2, 1] {
            let socket = TcpSocket::new_v4().unwrap();
            socket.bind(([127, 0, 0, last_octet], 0).into()).unwrap();
            clients.push(socket.connect(server).await.unwrap());
        }
        let first = listener.accept().await;
        let (_second, second_peer) = listener.accept().await;
        assert_eq!(second_peer, clients[2].local_addr().unwrap());
        drop(first);
        let (_third, third_peer) = listener.accept().await;
        assert_eq!(third_peer, clients[3].local_addr().unwrap());
    }
}
