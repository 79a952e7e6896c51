//! Takes Business Central away for a while, as the servers see it. The sandbox itself stays up.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::serve::ListenerExt;
use jiff::Timestamp;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::{oneshot, watch};
use tokio::time::sleep;

pub const BACKLOG: u32 = 1024;
/// Between two outages, so that most work is done without one.
pub const LEAST_UPTIME: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symptom {
    RefusedConnections,
    /// Every request is answered with 503.
    Unavailable,
    /// The same, but the write that sets it off is committed first.
    UnavailableAfterCommit,
}

#[derive(Clone, Copy)]
pub struct Outage {
    pub symptom: Symptom,
    pub length: Duration,
}

#[derive(Clone, Copy)]
pub struct Period {
    pub symptom: Symptom,
    pub from: Timestamp,
    pub until: Timestamp,
}

impl Period {
    fn time_left(&self) -> Duration {
        Timestamp::now().duration_until(self.until).try_into().unwrap_or_default()
    }

    fn refuses_connections(&self) -> bool {
        self.symptom == Symptom::RefusedConnections && !self.time_left().is_zero()
    }
}

#[derive(Default)]
pub struct Outages {
    periods: watch::Sender<Vec<Period>>,
    armed: Mutex<Vec<Armed>>,
}

/// One that waits for a write with any of these marks.
struct Armed {
    marks: Vec<String>,
    outage: Outage,
}

impl Outages {
    /// Says whether it began, which it does not too soon after another.
    pub fn begin(&self, Outage { symptom, length }: Outage) -> bool {
        self.periods.send_if_modified(|periods| {
            let from = Timestamp::now();
            let is_due = periods.last().is_none_or(|last| last.until + LEAST_UPTIME <= from);
            periods.extend(is_due.then_some(Period { symptom, from, until: from + length }));
            is_due
        })
    }

    pub fn begin_at(&self, marks: Vec<String>, outage: Outage) {
        self.armed().push(Armed { marks, outage });
    }

    /// Forgets the one that waits for these writes, if it has not begun.
    pub fn call_off(&self, marks: &[String]) {
        self.armed().retain(|armed| armed.marks != marks);
    }

    /// Begins the outage that waits for this write, if one does.
    pub fn set_off_by(&self, write: &str) -> Option<Symptom> {
        let mut armed = self.armed();
        let place = armed.iter().position(|it| it.marks.iter().any(|mark| write.contains(mark)))?;
        self.begin(armed[place].outage).then(|| armed.remove(place).outage.symptom)
    }

    /// The number of the outage that has requests answered with 503 just now.
    pub fn unavailable(&self) -> Option<usize> {
        let periods = self.periods.borrow();
        let last = periods.last().filter(|last| !last.time_left().is_zero())?;
        (last.symptom != Symptom::RefusedConnections).then(|| periods.len() - 1)
    }

    /// Returns once the one that is under way is over.
    pub async fn end(&self) {
        let left = self.periods.borrow().last().map(Period::time_left);
        sleep(left.unwrap_or_default()).await;
    }

    pub fn periods(&self) -> Vec<Period> {
        self.periods.borrow().clone()
    }

    /// Listens, but for while connections are to be refused.
    pub async fn serve(self: Arc<Self>, first: TcpListener, router: Router) -> io::Result<()> {
        let address = first.local_addr()?;
        let mut listener = first;
        let mut periods = self.periods.subscribe();
        loop {
            let (stop, stopped) = oneshot::channel::<()>();
            let prompt = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            // Requests under way are answered, and then every connection is closed.
            let serving = axum::serve(prompt, router.clone())
                .with_graceful_shutdown(async { drop(stopped.await) });
            tokio::spawn(serving.into_future());
            let is_refusing =
                |all: &Vec<Period>| all.last().is_some_and(Period::refuses_connections);
            periods.wait_for(is_refusing).await.map_err(io::Error::other)?;
            drop(stop);
            // The port is taken until the listener has gone.
            let socket = loop {
                match reserve(address) {
                    Err(error) if error.kind() == io::ErrorKind::AddrInUse => {
                        sleep(Duration::from_millis(1)).await;
                    }
                    socket => break socket?,
                }
            };
            self.end().await;
            listener = socket.listen(BACKLOG)?;
        }
    }

    fn armed(&self) -> MutexGuard<'_, Vec<Armed>> {
        self.armed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Holds the port, so that no server is given it, and refuses connections until it listens.
pub fn reserve(address: SocketAddr) -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket)
}
