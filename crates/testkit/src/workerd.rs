//! The built Worker in workerd, driven through the development wrapper's control routes.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::ops::DerefMut;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tallyhook_sandbox::Sandbox;

use crate::loopback::Loopback;
use crate::{Backend, Commit, Outside, Place, REPOSITORY, Request, Response, Usage};

/// The processes that no test is using. There come to be as many as there are tests that run at once.
static IDLE: Mutex<Vec<Arc<Process>>> = Mutex::new(Vec::new());

/// A workerd, which exits when its standard input is closed.
struct Process {
    _node: Child,
    port: u16,
    loopback: Loopback,
    origin: String,
    outside: Arc<Mutex<Outside>>,
    logs: Arc<Mutex<Vec<String>>>,
}

impl Process {
    fn start() -> Self {
        // With the console, miniflare puts a router in front of the Worker, which doubles the time of a request.
        let mut node = Command::new("node")
            .args(["dev/serve.ts", "--log", "--no-console"])
            .current_dir(REPOSITORY)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("node is on the PATH");
        let url = BufReader::new(node.stdout.as_mut().unwrap()).lines().next();
        let mut stderr = BufReader::new(node.stderr.take().unwrap()).lines().map_while(Result::ok);
        let Some(Ok(url)) = url else { panic!("workerd did not start: {:#?}", stderr.collect::<Vec<_>>()) };
        let logs = Arc::new(Mutex::new(Vec::new()));
        let sink = logs.clone();
        thread::spawn(move || stderr.by_ref().for_each(|line| sink.lock().unwrap().push(line)));

        let loopback = Loopback::start();
        let outside = Arc::new(Mutex::new(Outside::new(Sandbox::new(0), "")));
        let origin = loopback.serve(outside.clone());
        let port = url.parse::<http::Uri>().unwrap().port_u16().unwrap();
        Self { _node: node, port, loopback, origin, outside, logs }
    }
}

/// The sole use of a workerd, with an empty database.
pub struct Workerd {
    process: Arc<Process>,
    now: i64,
    shard_count: u16,
}

impl Drop for Workerd {
    fn drop(&mut self) {
        // A failed test may leave its process in any state, so the next test does not get that one.
        if !thread::panicking() {
            IDLE.lock().unwrap().push(self.process.clone());
        }
    }
}

impl Workerd {
    /// Whether `TALLYHOOK_WORKERD` asks for the tests to run here.
    pub fn is_wanted() -> bool {
        std::env::var("TALLYHOOK_WORKERD").is_ok_and(|value| value == "1")
    }

    pub fn new(sandbox: Sandbox) -> Self {
        let idle = IDLE.lock().unwrap().pop();
        let process = idle.unwrap_or_else(|| Arc::new(Process::start()));
        let mut workerd = Self { process, now: sandbox.now() * 1000, shard_count: 0 };
        workerd.control("POST", "reset", &json!({}));
        let outside = Outside::new(sandbox, &workerd.process.origin);
        workerd.control("POST", "settings", &json!(outside.settings()));
        **workerd.outside() = outside;
        workerd.process.logs.lock().unwrap().clear();
        workerd.bind_queue(true);
        workerd.advance_to(0);
        workerd
    }

    pub fn control(&self, method: &str, route: &str, body: &Value) -> Value {
        let body = if body.is_null() { Vec::new() } else { body.to_string().into() };
        let request = http::Request::builder().method(method).uri(format!("/__dev/{route}")).body(body).unwrap();
        let response = self.process.loopback.send(self.process.port, vec![request]).remove(0);
        assert_eq!(response.status(), 200, "{route}: {}", String::from_utf8_lossy(response.body()));
        serde_json::from_slice(response.body()).unwrap()
    }

    fn finish_background_work(&self) {
        self.control("POST", "background", &Value::Null);
    }
}

impl Backend for Workerd {
    fn outside(&mut self) -> Box<dyn DerefMut<Target = Outside> + '_> {
        Box::new(self.process.outside.lock().unwrap())
    }

    fn now(&self) -> i64 {
        self.now
    }

    fn advance_to(&mut self, time: i64) {
        let now = self.now.max(time);
        self.now = now;
        self.outside().sandbox.advance_to(now / 1000);
        self.control("POST", "clock", &json!({"now": now}));
    }

    fn send(&mut self, requests: Vec<Request>) -> Vec<Option<Response>> {
        let responses = self.process.loopback.send(self.process.port, requests);
        self.finish_background_work();
        responses.into_iter().map(Some).collect()
    }

    fn cron(&mut self, cron: &str) {
        self.control("POST", "cron", &json!({"cron": cron}));
        self.finish_background_work();
    }

    fn drain_queue(&mut self) -> Option<i64> {
        self.control("POST", "idle", &Value::Null)["next_due"].as_i64()
    }

    fn lose_messages(&mut self) {
        self.control("DELETE", "queue", &Value::Null);
    }

    fn bind_queue(&mut self, bound: bool) {
        self.control("POST", "queue", &json!({"mode": if bound { "captured" } else { "none" }}));
    }

    fn bind_archive(&mut self, bound: bool) {
        self.set("DEV_ARCHIVE", bound.then_some("true"));
    }

    fn archived_files(&mut self) -> BTreeMap<String, String> {
        serde_json::from_value(self.control("GET", "archive", &Value::Null)).unwrap()
    }

    fn set(&mut self, setting: &str, value: Option<&str>) {
        self.control("POST", "settings", &json!({setting: value}));
    }

    fn fail_batches(&mut self, side: Commit, skip: u32, times: u32) {
        let when = if side == Commit::Before { "before" } else { "after" };
        self.control("POST", "faults", &json!({"fail": {"when": when, "nth": skip + 1, "times": times}}));
    }

    fn bind_shards(&mut self, count: u16) {
        self.shard_count = count;
        self.set("SHARD_COUNT", Some(&count.to_string()));
        self.restart();
    }

    fn shard_count(&self) -> u16 {
        self.shard_count
    }

    fn take_down(&mut self, places: &[Place]) {
        self.control(
            "POST",
            "faults",
            &json!({"down": places.iter().map(|place| name_of(*place)).collect::<Vec<_>>()}),
        );
    }

    fn restart(&mut self) {
        self.control("POST", "restart", &Value::Null);
    }

    fn sql_at(&mut self, place: Place, sql: &str, params: &[Value]) -> Vec<Value> {
        let query = json!({"sql": sql, "params": params, "database": name_of(place)});
        serde_json::from_value(self.control("POST", "sql", &query)["rows"].take()).unwrap()
    }

    fn take_usage(&mut self) -> (Usage, Usage) {
        let counts = self.control("GET", "counts", &Value::Null);
        self.control("DELETE", "counts", &Value::Null);
        let usage = |counts: &Value| {
            let [round_trips, shard_calls, fetches, queued] =
                ["round_trips", "shard_calls", "fetches", "queued"].map(|name| counts[name].as_u64().unwrap());
            Usage { round_trips, shard_calls, fetches, queued }
        };
        (usage(&counts), usage(&counts["most"]))
    }

    fn logs(&mut self) -> Vec<String> {
        self.process.logs.lock().unwrap().clone()
    }
}

/// As the development wrapper calls the database.
fn name_of(place: Place) -> String {
    match place {
        Place::Directory => "directory".into(),
        Place::Shard(shard) => format!("shard-{shard}"),
    }
}
