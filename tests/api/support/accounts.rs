use super::*;

pub const PHRASE: &str = "correct horse";

/// The secret in the fragment of an invitation or a share link.
pub fn token_in(url: &Value) -> Value {
    url.text().trim().rsplit_once('=').unwrap().1.into()
}

impl Client {
    pub fn nobody(&self) -> Self {
        Self::new(&self.base, "")
    }

    /// Runs a mutation that signs in, and gives its result and its `Set-Cookie`.
    pub async fn try_signing_in(&self, call: &str) -> (Value, Option<String>) {
        let query =
            format!("mutation {{ {call} {{ viewer {{ id name }} error {{ code message }} }} }}");
        let response = self.request(&query, json!({})).send().await.unwrap();
        let cookie = response.headers().get("set-cookie").map(|it| it.to_str().unwrap().to_owned());
        (only_field(response.json().await.unwrap()), cookie)
    }

    async fn signed_in_by(&self, call: &str) -> Self {
        let (result, cookie) = self.nobody().try_signing_in(call).await;
        let cookie = cookie.unwrap_or_else(|| panic!("{result}"));
        let mut client = self.nobody();
        client.cookie = cookie.split(';').next().map(Into::into);
        client
    }

    pub async fn sign_in(&self, username: &str, password: &str) -> Self {
        self.signed_in_by(&format!("signIn(username: {username:?}, password: {password:?})")).await
    }

    pub async fn accept(&self, url: &Value, username: &str, password: &str) -> Self {
        let given =
            format!("token: {}, username: {username:?}, password: {password:?}", token_in(url));
        self.signed_in_by(&format!("acceptInvitation({given})")).await
    }

    pub async fn invite(&self, name: &str, role: &str) -> Value {
        self.mutate(format!("invitePerson(name: {name:?}, role: {role}) {{ url person {{ id }} }}"))
            .await
    }

    /// Someone who has accepted an invitation, under this name and username, with `PHRASE`.
    pub async fn new_person(&self, name: &str, role: &str) -> Self {
        self.accept(&self.invite(name, role).await["url"], name, PHRASE).await
    }

    pub async fn new_key(&self, role: &str) -> Self {
        let made =
            self.mutate(format!("createApiKey(name: \"{role} key\", role: {role}) {{ secret }}"));
        Self::new(&self.base, made.await["secret"].text())
    }

    pub async fn new_token(&self, arguments: &str) -> Self {
        let made = self.mutate(format!("createToken({arguments}) {{ token }}")).await;
        Self::new(&self.base, made["token"].text())
    }

    pub async fn id(&self) -> Value {
        self.query("viewer { id }").await["id"].take()
    }

    pub async fn is_shut_out(&self) -> bool {
        answer(self.request("{ viewer { id } }", json!({}))).await.0 == 401
    }

    /// A subscription to `fileEvents` that misses nothing from now on.
    pub async fn follow(&self, fields: &str) -> socket::Socket {
        let cursor = &self.query("files(first: 0) { eventCursor }").await["eventCursor"];
        let query = format!("subscription {{ fileEvents(after: {cursor}) {{ {fields} }} }}");
        self.subscribe(&query, json!({})).await
    }
}
