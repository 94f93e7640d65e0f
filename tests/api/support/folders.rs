use super::*;

impl Client {
    /// The id of the folder at this path, which is created if need be.
    pub async fn folder(&self, path: &str) -> Value {
        let made =
            self.mutate(format!("ensureFolders(paths: [{path:?}]) {{ folder {{ id }} }}")).await;
        made[0]["folder"]["id"].text().into()
    }

    /// Uploads to a path from the top level. `more` are further arguments of `uploadFile`.
    pub async fn put_with(&self, path: &str, bytes: &[u8], more: &str) -> Value {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let query = format!(
            "mutation($f: Upload!) {{ uploadFile(file: $f, name: {name:?}, folderPath: {folders:?} {more})
                {{ outcome file {{ {FILE} path modifiedAt uploader {{ name }} }} error {{ code message }} }} }}"
        );
        let start = preamble(&query, json!({ "f": null }), json!({ "0": ["variables.f"] }));
        let body = [&start, &part("name=\"0\"; filename=\"x\"", bytes), END].concat();
        only_field(answer(self.multipart(body)).await.1)
    }

    pub async fn put(&self, path: &str, bytes: &[u8]) -> Value {
        let mut result = self.put_with(path, bytes, "").await;
        assert!(result["error"].is_null(), "{result}");
        result["file"].take()
    }

    pub async fn replace(&self, path: &str, bytes: &[u8]) -> Value {
        self.put_with(path, bytes, "ifExists: REPLACE").await
    }

    /// The sorted paths of `files` or `folders`. `filter` is the inside of its braces.
    pub async fn paths(&self, list: &str, filter: &str) -> Vec<String> {
        let page = self.query(format!(
            "{list}(first: 1000, filter: {{ {filter} }}) {{ totalCount nodes {{ path }} }}"
        ));
        let page = page.await;
        let mut paths =
            Vec::from_iter(page["nodes"].items().iter().map(|it| it["path"].text().to_owned()));
        assert_eq!(page["totalCount"], paths.len());
        paths.sort();
        paths
    }

    pub async fn versions(&self, file: &Value) -> Value {
        let fields = "id sha256 modifiedAt downloadUrl uploader { name }";
        self.query(format!("file(id: {}) {{ versions {{ {fields} }} }}", file["id"])).await["versions"].take()
    }
}
