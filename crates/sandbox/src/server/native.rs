//! The server's sockets and timers in a native program.

use std::{
    convert::Infallible,
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use http::Request;
use http_body_util::{BodyExt, Full, Limited};
use hyper::{
    body::{Bytes, Incoming},
    client,
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    sync::oneshot,
};

use super::{LARGEST_BODY, Reply, Shared, body_too_large, journal::Entry, refusal};
use crate::Sandbox;

pub(super) use tokio::{spawn, time::sleep};

pub(super) struct Host {
    started: Instant,
}

impl Host {
    pub(super) fn uptime(&self) -> Duration {
        self.started.elapsed()
    }

    /// The native server keeps nothing between runs.
    #[expect(clippy::unused_self, reason = "the host in Node needs it")]
    pub(super) fn record(&self, _: &Entry) {}
}

/// The answer's status, if one came in time.
pub(super) async fn send(address: SocketAddr, request: Request<Vec<u8>>, timeout: Duration) -> Option<u16> {
    let exchange = async {
        let stream = TcpStream::connect(address).await.ok()?;
        stream.set_nodelay(true).ok()?;
        let (mut sender, connection) = client::conn::http1::handshake(TokioIo::new(stream)).await.ok()?;
        tokio::spawn(connection);
        let (head, body) = sender.send_request(request.map(Full::<Bytes>::from)).await.ok()?.into_parts();
        body.collect().await.ok()?;
        Some(head.status.as_u16())
    };
    tokio::time::timeout(timeout, exchange).await.ok()?
}

/// Stops when dropped.
#[derive(Debug)]
pub struct Server {
    pub url: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}

/// Serves on 127.0.0.1, from a thread of its own. Port 0 picks a free one.
pub fn serve(sandbox: Arc<Mutex<Sandbox>>, port: u16) -> io::Result<Server> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = {
        let _inside = runtime.enter();
        let socket = TcpSocket::new_v4()?;
        socket.set_reuseaddr(true)?;
        socket.bind((Ipv4Addr::LOCALHOST, port).into())?;
        socket.listen(4096)?
    };
    let url = format!("http://{}", listener.local_addr()?);
    let shared = Shared::new(sandbox, Host { started: Instant::now() });
    shared.set_origin(&url);
    runtime.spawn(Arc::clone(&shared).tick());
    runtime.spawn(accept(listener, shared));
    let (stop, stopped) = oneshot::channel();
    let thread = thread::spawn(move || drop(runtime.block_on(stopped)));
    Ok(Server { url, running: Some((stop, thread)) })
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, until some connection closes.
            tokio::time::sleep(Duration::from_millis(10)).await;
            continue;
        };
        stream.set_nodelay(true).ok();
        let shared = Arc::clone(&shared);
        let service = service_fn(move |request| {
            // A task of its own, so that a caller who hangs up does not stop a delivery halfway.
            let answer = tokio::spawn(read_and_answer(Arc::clone(&shared), request));
            async {
                let reply = answer.await.unwrap_or_else(|_| refusal(500, "The sandbox failed."));
                Ok::<_, Infallible>(reply.map(Full::<Bytes>::from))
            }
        });
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn read_and_answer(shared: Arc<Shared>, request: Request<Incoming>) -> Reply {
    let (head, body) = request.into_parts();
    match Limited::new(body, LARGEST_BODY).collect().await {
        Ok(body) => shared.answer(Request::from_parts(head, body.to_bytes().to_vec())).await,
        Err(_) => body_too_large(),
    }
}
