//! The order of system calls. A killed process loses nothing that it has written, so only this shows
//! that a power cut would lose nothing either.

use std::fs;

use crate::support::*;

/// The calls, each from its start to its end, as lines of the trace.
struct Trace(Vec<(usize, usize, String)>);

impl Trace {
    fn read(server: &Server) -> Self {
        let (mut calls, mut open) = (Vec::new(), std::collections::HashMap::new());
        for (at, line) in fs::read_to_string(server.path("trace")).unwrap().lines().enumerate() {
            let (thread, call) = line.split_once(' ').unwrap();
            if call.contains("<unfinished") {
                open.insert(thread.to_owned(), (at, call.to_owned()));
            } else if let Some((start, first)) = open.remove(thread) {
                calls.push((start, at, first + call));
            } else {
                calls.push((at, at, call.to_owned()));
            }
        }
        // The last answer may reach its client before the tracer has seen that call end.
        calls.extend(open.into_values().map(|(start, call)| (start, usize::MAX, call)));
        calls.sort();
        Self(calls)
    }

    /// Each step is the first call with all its words that starts after the step before has ended.
    /// The last must be the first of its kind after the first step, so that none slips in earlier.
    #[track_caller]
    fn assert_order(&self, steps: &[&[&str]]) {
        let find = |words: &[&str], after: usize| {
            let found = self.0.iter().find(|(start, _, call)| {
                *start > after && words.iter().all(|it| call.contains(it))
            });
            found.unwrap_or_else(|| panic!("no {words:?} after line {after}"))
        };
        let first = find(steps[0], 0).1;
        let (last, between) = steps[1..].split_last().unwrap();
        let ready = between.iter().fold(first, |after, words| find(words, after).1);
        assert!(find(last, first).0 > ready, "{last:?} came too early");
    }
}

#[tokio::test]
#[ignore = "needs strace"]
async fn bytes_and_rows_are_synced_before_anything_relies_on_them() {
    let mut server = Server::new(&[]);
    let key = server.create_organization("School");
    let calls = "trace=write,writev,pwrite64,fsync,fdatasync,link,linkat,unlink,unlinkat";
    // With -D the server is our own child, and the tracer ends with it.
    server.run_under(&["strace", "-D", "-f", "-y", "-s", "4200", "-e", calls, "-o", "trace"]);
    server.start();
    let client = server.client(&key);
    let large = client.store("large.bin", &b"LARGE CONTENT ".repeat(5000)).await;
    eventually("the spool is empty", async || server.spool_files().is_empty()).await;
    let small = client.store("small.bin", b"SMALL CONTENT").await;
    let upload = client.tus_create(100, &[("filename", "resumed")]).await;
    client.tus_send(&upload, 0, b"FIRST PIECE").await;
    let is_traced =
        async || fs::read_to_string(server.path("trace")).unwrap().contains("upload-offset: 11");
    eventually("the trace is written", is_traced).await;

    let trace = Trace::read(&server);
    let (sync_file, sync_dir, commit) =
        (["sync(", "/uploads/0"], ["sync(", "/uploads>"], ["sync(", "satchel.db-wal"]);
    let row = |name| ["pwrite64(", "satchel.db-wal", name];
    let answer = |part| ["write", "socket:", "HTTP/1.1 20", part];
    let written = ["write(", "/uploads/0", "LARGE CONTENT"];
    trace.assert_order(&[
        &written,
        &sync_file,
        &sync_dir,
        &row("large.bin"),
        &commit,
        &answer("large.bin"),
    ]);
    trace.assert_order(&[&row("SMALL CONTENT"), &commit, &answer("small.bin")]);
    trace.assert_order(&[
        &["write(", "FIRST PIECE"],
        &sync_file,
        &sync_dir,
        &commit,
        &answer("upload-offset: 11"),
    ]);

    let (object, object_dir) = (large["storageKey"].text(), ["sync(", "/bin>"]);
    trace.assert_order(&[
        &["link", object],
        &["sync(", object],
        &object_dir,
        &commit,
        &["unlink", "uploads/0"],
    ]);
    let object = small["storageKey"].text();
    trace.assert_order(&[
        &["write(", object],
        &["sync(", object],
        &object_dir,
        &commit,
        &answer("STORED"),
    ]);
}
