use std::io::Cursor;

use image::{ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage, codecs::jpeg::JpegEncoder};

use crate::support::*;

async fn url(client: &Client, file: &Value) -> Value {
    let query = "query($id: ID!) { file(id: $id) { thumbnailUrl } }";
    client.call(query, json!({ "id": file["id"] })).await["thumbnailUrl"].take()
}

async fn picture(client: &Client, file: &Value) -> RgbaImage {
    image::load_from_memory(&client.bytes(&url(client, file).await).await).unwrap().into_rgba8()
}

fn encoded(image: RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[tokio::test]
async fn a_photo_is_turned_as_its_exif_says() {
    let (_server, client) = start();
    let left_is_red =
        RgbImage::from_fn(800, 400, |x, _| Rgb(if x < 400 { [255, 0, 0] } else { [0, 0, 255] }));
    let mut photo = Vec::new();
    let mut encoder = JpegEncoder::new(&mut photo);
    // One tag: orientation 6, a quarter turn clockwise.
    encoder
        .set_exif_metadata(
            b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into(),
        )
        .unwrap();
    encoder.encode_image(&left_is_red).unwrap();

    let thumbnail = picture(&client, &client.upload("IMG_1.JPG", &photo).await).await;
    assert_eq!(thumbnail.dimensions(), (200, 400));
    assert!(thumbnail[(100, 10)][0] > 200 && thumbnail[(100, 390)][2] > 200);
}

#[tokio::test]
async fn every_format_works_whatever_its_extension_and_keeps_its_transparency() {
    let (_server, client) = start();
    for format in [ImageFormat::Png, ImageFormat::Gif, ImageFormat::WebP, ImageFormat::Bmp] {
        let image = encoded(RgbaImage::from_pixel(30, 20, Rgba([0; 4])), format);
        let thumbnail = picture(&client, &client.upload("a.jpg", &image).await).await;
        assert_eq!((thumbnail.dimensions(), thumbnail[(0, 0)][3]), ((30, 20), 0), "{format:?}");
    }
}

#[tokio::test]
async fn a_damaged_or_enormous_image_has_none() {
    let (_server, client) = start();
    let small = encoded(RgbaImage::new(30, 20), ImageFormat::Png);
    let mut enormous = small.clone();
    enormous[16..24].copy_from_slice(&[30_000_u32.to_be_bytes(); 2].concat());
    let checksum = crc_fast::crc32_iso_hdlc(&enormous[12..29]);
    enormous[29..33].copy_from_slice(&checksum.to_be_bytes());

    for bytes in [&small[..50], &enormous, b"not an image"] {
        let file = client.upload("a.png", bytes).await;
        assert_eq!(client.fetch(&url(&client, &file).await).await.status(), 404);
    }
    assert_eq!(url(&client, &client.upload("a.pdf", &small).await).await, Value::Null);
}

#[tokio::test]
async fn a_thumbnail_is_kept_checked_and_purged_with_its_file() {
    let (server, client) = start();
    let file = client.store("a.png", &encoded(RgbaImage::new(30, 20), ImageFormat::Png)).await;
    let (link, cached) =
        (url(&client, &file).await, || files_below(&server.path("data/downloads")));
    let first = client.bytes(&link).await;
    flip_bit(&cached()[0], 40);
    assert_eq!(client.bytes(&link).await, first);

    client.destroy(&file).await;
    assert_eq!(client.fetch(&link).await.status(), 404);
    eventually("it leaves the cache", async || cached().is_empty()).await;
}
