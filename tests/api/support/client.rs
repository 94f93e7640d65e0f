use reqwest::{RequestBuilder, Response};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::*;

pub const FILE: &str = "id name revision extension contentType size sha256 status failure \
    createdAt updatedAt trashedAt downloadUrl storageKey";
pub const MULTIPART: &str = "multipart/form-data; boundary=cut-here";
pub const END: &[u8] = b"--cut-here--\r\n";

pub fn result_fields() -> String {
    format!("{{ file {{ {FILE} }} error {{ code message }} }}")
}

/// One part of a multipart body. `parameters` are those of its Content-Disposition.
pub fn part(parameters: &str, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!("--cut-here\r\nContent-Disposition: form-data; {parameters}\r\n\r\n");
    [head.as_bytes(), bytes.as_ref(), b"\r\n"].concat()
}

/// The `operations` and `map` parts.
pub fn preamble(query: &str, variables: Value, map: Value) -> Vec<u8> {
    let operations = json!({ "query": query, "variables": variables });
    [part("name=\"operations\"", operations.to_string()), part("name=\"map\"", map.to_string())]
        .concat()
}

/// The start of an `uploadFiles` request whose parts are named 0, 1 and so on.
pub fn batch_preamble(count: usize) -> Vec<u8> {
    let query =
        format!("mutation($f: [Upload!]!) {{ uploadFiles(files: $f) {} }}", result_fields());
    let map = (0..count).map(|at| (at.to_string(), json!([format!("variables.f.{at}")])));
    preamble(&query, json!({ "f": vec![Value::Null; count] }), map.collect())
}

pub fn batch(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut body = batch_preamble(files.len());
    for (at, (name, bytes)) in files.iter().enumerate() {
        body.extend(part(&format!("name=\"{at}\"; filename=\"{name}\""), bytes));
    }
    body.extend(END);
    body
}

#[derive(Clone)]
pub struct Client {
    pub base: String,
    pub key: String,
    /// The whole `Cookie` header.
    pub cookie: Option<String>,
    pub http: reqwest::Client,
    idempotency_key: Option<String>,
}

/// The status and the JSON of an answer.
pub async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

/// The only root field of an answer that has no errors.
#[track_caller]
pub fn only_field(answer: Value) -> Value {
    assert!(answer["errors"].is_null(), "{answer}");
    answer["data"].as_object().unwrap().values().next().unwrap().clone()
}

impl Client {
    pub fn new(base: &str, key: &str) -> Self {
        let http = reqwest::Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
        Self { base: base.into(), key: key.into(), cookie: None, http, idempotency_key: None }
    }

    pub fn with_idempotency_key(&self, key: &str) -> Self {
        Self { idempotency_key: Some(key.into()), ..self.clone() }
    }

    fn headers(&self) -> Vec<(&str, String)> {
        let key = (!self.key.is_empty()).then(|| ("Authorization", format!("Bearer {}", self.key)));
        let session = |cookie| [("Cookie", cookie), ("X-Requested-With", "test".into())];
        key.into_iter()
            .chain(self.cookie.clone().into_iter().flat_map(session))
            .chain(self.idempotency_key.clone().map(|key| ("Idempotency-Key", key)))
            .collect()
    }

    pub fn post(&self) -> RequestBuilder {
        self.to(reqwest::Method::POST, "/graphql")
    }

    /// A request with the credential.
    pub fn to(&self, method: reqwest::Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.base));
        self.headers()
            .into_iter()
            .fold(request, |request, (name, value)| request.header(name, value))
    }

    pub fn request(&self, query: &str, variables: Value) -> RequestBuilder {
        self.post().json(&json!({ "query": query, "variables": variables }))
    }

    pub fn multipart(&self, body: impl Into<reqwest::Body>) -> RequestBuilder {
        self.post().header("Content-Type", MULTIPART).body(body)
    }

    pub async fn call(&self, query: &str, variables: Value) -> Value {
        only_field(answer(self.request(query, variables)).await.1)
    }

    /// One root field, written out with its arguments.
    pub async fn query(&self, field: impl AsRef<str>) -> Value {
        self.call(&format!("{{ {} }}", field.as_ref()), json!({})).await
    }

    pub async fn mutate(&self, field: impl AsRef<str>) -> Value {
        self.call(&format!("mutation {{ {} }}", field.as_ref()), json!({})).await
    }

    /// The error code in a mutation's result, or in its first. `call` has no selection.
    pub async fn refusal(&self, call: impl AsRef<str>) -> Value {
        let result = self.mutate(format!("{} {{ error {{ code }} }}", call.as_ref())).await;
        result.get(0).unwrap_or(&result)["error"]["code"].clone()
    }

    /// Runs a mutation that must succeed. `call` has no selection.
    pub async fn done(&self, call: impl AsRef<str>) {
        assert_eq!(self.refusal(&call).await, Value::Null, "{}", call.as_ref());
    }

    /// The first top-level error of an operation that must have one.
    pub async fn error(&self, query: &str, variables: Value) -> Value {
        let (_, answer) = answer(self.request(query, variables)).await;
        assert!(answer["errors"][0].is_object(), "{query:.200}: {:.300}", answer.to_string());
        answer["errors"][0].clone()
    }

    pub async fn upload_all(&self, files: &[(&str, &[u8])]) -> Value {
        only_field(answer(self.multipart(batch(files))).await.1)
    }

    pub async fn upload(&self, name: &str, bytes: &[u8]) -> Value {
        let result = &self.upload_all(&[(name, bytes)]).await[0];
        assert!(result["error"].is_null(), "{result}");
        result["file"].clone()
    }

    pub async fn store(&self, name: &str, bytes: &[u8]) -> Value {
        self.wait_for(&self.upload(name, bytes).await, "STORED").await
    }

    /// Instant uploads, under each name, of a file's content.
    pub async fn copies(&self, file: &Value, names: &[impl AsRef<str>]) -> Value {
        let input =
            |name: &str| json!({ "name": name, "sha256": file["sha256"], "size": file["size"] });
        self.instant(names.iter().map(|name| input(name.as_ref())).collect()).await
    }

    pub async fn instant(&self, files: Value) -> Value {
        let query = "mutation($f: [InstantUploadInput!]!) { instantUpload(files: $f) ";
        self.call(&format!("{query} {} }}", result_fields()), json!({ "f": files })).await
    }

    pub async fn file(&self, file: &Value) -> Value {
        let query = format!("query($id: ID!) {{ file(id: $id) {{ {FILE} }} }}");
        self.call(&query, json!({ "id": file["id"] })).await
    }

    pub async fn wait_for(&self, file: &Value, status: &str) -> Value {
        eventually(status, async || self.file(file).await["status"] == status).await;
        self.file(file).await
    }

    /// `arguments` are those of `files`, as JSON.
    pub async fn list(&self, arguments: Value) -> Value {
        let query = format!(
            "query($filter: FileFilter, $orderBy: FileOrder, $first: Int, $after: String,
                   $last: Int, $before: String, $offset: Int) {{
                files(filter: $filter, orderBy: $orderBy, first: $first, after: $after,
                      last: $last, before: $before, offset: $offset) {{
                    totalCount eventCursor engine nodes {{ {FILE} }} edges {{ cursor }}
                    pageInfo {{ hasNextPage hasPreviousPage startCursor endCursor }} }} }}"
        );
        self.call(&query, arguments).await
    }

    pub async fn names(&self, filter: Value) -> Value {
        self.list(json!({ "filter": filter, "first": 1000 })).await["nodes"].each("/name")
    }

    pub async fn used_bytes(&self) -> Value {
        let viewer = self.call("{ viewer { organization { usedBytes } } }", json!({})).await;
        viewer["organization"]["usedBytes"].clone()
    }

    pub async fn rename(&self, file: &Value, name: &str) -> Value {
        let query = "mutation($id: ID!, $name: String!) { renameFile(id: $id, name: $name) ";
        let variables = json!({ "id": file["id"], "name": name });
        self.call(&format!("{query} {} }}", result_fields()), variables).await
    }

    /// Calls one of the mutations that take `ids`.
    pub async fn change(&self, mutation: &str, files: &[&Value]) -> Value {
        let query =
            format!("mutation($ids: [ID!]!) {{ {mutation}(ids: $ids) {} }}", result_fields());
        let ids: Vec<_> = files.iter().map(|file| &file["id"]).collect();
        self.call(&query, json!({ "ids": ids })).await
    }

    pub async fn destroy(&self, file: &Value) {
        self.change("deleteFiles", &[file]).await;
        assert_eq!(self.change("purgeFiles", &[file]).await[0]["error"], Value::Null);
    }

    /// Calls `exportFiles` or `archiveFiles`.
    pub async fn bundle(&self, mutation: &str, selection: Value, more: &str) -> Value {
        let query = format!(
            "mutation($s: FileSelection!) {{
                {mutation}(selection: $s {more}) {{ url expiresAt error {{ code message }} }} }}"
        );
        self.call(&query, json!({ "s": selection })).await
    }

    pub async fn wait_until_ready(&self) {
        eventually("it is ready", async || {
            answer(self.get("/readyz")).await.1["status"] == "ready"
        })
        .await;
    }

    /// A request without the key.
    pub fn get(&self, path: &str) -> RequestBuilder {
        self.http.get(format!("{}{path}", self.base))
    }

    pub async fn fetch(&self, url: &Value) -> Response {
        self.get(url.text()).send().await.unwrap()
    }

    pub async fn bytes(&self, url: &Value) -> Vec<u8> {
        self.fetch(url).await.error_for_status().unwrap().bytes().await.unwrap().into()
    }

    pub async fn assert_content(&self, file: &Value, expected: &[u8]) {
        assert!(self.bytes(&file["downloadUrl"]).await == expected, "wrong bytes for {file}");
    }

    pub async fn connect(&self) -> TcpStream {
        TcpStream::connect(self.base.trim_start_matches("http://")).await.unwrap()
    }

    /// Sends the head of a multipart request of `length` bytes, and the `start` of its body.
    pub async fn begin_upload(&self, length: usize, start: &[u8]) -> TcpStream {
        let headers: String =
            self.headers().iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!(
            "POST /graphql HTTP/1.1\r\nHost: test\r\n{headers}Content-Type: {MULTIPART}\r\n\
             Content-Length: {length}\r\n\r\n"
        );
        let mut stream = self.connect().await;
        stream.write_all(&[head.as_bytes(), start].concat()).await.unwrap();
        stream
    }
}

/// Reads an answer whose body is JSON, head and all.
pub async fn read_answer(stream: &mut TcpStream) -> String {
    let mut text = Vec::new();
    while !text.ends_with(b"}") {
        let read = tokio::time::timeout(PATIENCE, stream.read_buf(&mut text)).await.unwrap();
        assert!(read.unwrap() > 0, "closed after {:?}", String::from_utf8_lossy(&text));
    }
    String::from_utf8(text).unwrap()
}
