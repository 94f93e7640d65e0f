use futures::future::join_all;

use super::tap::Tap;
use crate::support::*;

const SIZE: usize = 40 << 20;

async fn cold_file(settings: &[(&str, &str)]) -> (Tap, Server, Client, Value, Vec<u8>) {
    let (tap, mut server, mut client) = Tap::with_server(settings).await;
    let bytes = content(1, SIZE);
    let file = client.store("video.mp4", &bytes).await;
    server.kill();
    server.empty_cache();
    server.restart(&mut client);
    (tap, server, client, file, bytes)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the services"]
async fn a_new_file_is_served_from_the_cache_and_a_damaged_copy_is_not() {
    let (tap, server, client) = Tap::with_server(&[]).await;
    let bytes = content(1, LARGE);
    let file = client.store("a", &bytes).await;
    let before = tap.down.passed();
    client.assert_content(&file, &bytes).await;
    assert!(tap.down.passed() - before < 10_000);

    // First the whole file is damaged, then the blocks that were fetched in its place.
    for _ in 0..2 {
        files_below(&server.path("data/downloads")).iter().for_each(|path| flip_bit(path, 1000));
        client.assert_content(&file, &bytes).await;
    }
    assert_eq!(client.file(&file).await["status"], "STORED");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the services"]
async fn many_readers_share_one_fetch_and_get_bytes_before_it_ends() {
    let (tap, _server, client, file, bytes) = cold_file(&[]).await;
    let before = tap.down.passed();
    tap.down.allow(Some(10 << 20));
    let mut responses = join_all((0..6).map(|_| client.fetch(&file["downloadUrl"]))).await;
    let firsts = join_all(responses.iter_mut().map(|it| it.chunk())).await;
    tap.down.allow(None);

    let rests = join_all(responses.into_iter().map(|it| it.bytes())).await;
    for (first, rest) in firsts.into_iter().zip(rests) {
        assert!([first.unwrap().unwrap(), rest.unwrap()].concat() == bytes);
    }
    client.assert_content(&file, &bytes).await;
    assert!((SIZE..SIZE + 50_000).contains(&(tap.down.passed() - before)));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the services"]
async fn a_seek_fetches_nothing_that_comes_before_it() {
    let (tap, _server, client, file, bytes) = cold_file(&[]).await;
    let (before, start) = (tap.down.passed(), SIZE - 1_500_000);
    let response =
        client.get(file["downloadUrl"].text()).header("Range", format!("bytes={start}-"));
    assert!(response.send().await.unwrap().bytes().await.unwrap() == bytes[start..]);
    assert!(tap.down.passed() - before < (2 << 20) + 10_000);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the services"]
async fn a_file_larger_than_the_cache_is_served_within_its_bound() {
    for size in [0, 5 << 20, 24 << 20] {
        let (_tap, server, client, file, bytes) =
            cold_file(&[("cache.size", &size.to_string())]).await;
        join_all((0..2).map(|_| client.assert_content(&file, &bytes))).await;
        let cached = files_below(&server.path("data/downloads"));
        assert!(cached.iter().map(|path| path.metadata().unwrap().len()).sum::<u64>() <= size);
    }
}
