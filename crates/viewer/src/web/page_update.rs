//! The binary message that tells a match's web page what to draw next.
//!
//! It holds a JSON document and then any number of JPEGs. Each part is preceded by its length, as a
//! little-endian `u32`. It is encoded once, when the first viewer needs it, and never on the
//! match's thread.

use std::sync::Arc;

use axum::body::Bytes;
use botfield_core::Chroma;
use botfield_core::paint::{Mesh, encode_colour_jpeg, encode_jpeg};
use image::GrayImage;
use serde::Serialize;
use tokio::sync::OnceCell;

/// One update, which all of a page's viewers share.
pub(crate) struct PageUpdate {
    encode_json: Box<dyn Fn() -> Vec<u8> + Send + Sync>,
    /// The cameras' pictures, for the viewers who get video.
    pub pictures: Vec<Arc<GrayImage>>,
    /// The colour of each of those pictures. One that has no entry is sent in grey.
    pub chromas: Vec<Option<Arc<Chroma>>>,
    /// The first picture as the camera sent it. It is passed on, and that picture isn't encoded.
    pub jpeg: Option<Arc<[u8]>>,
    /// A grid that maps the field into the picture. It is sent in a separate text message, and only
    /// when it changes.
    pub mesh: Option<Arc<Mesh>>,
    /// Whether the match is over, so that connections are closed after this update.
    pub is_last: bool,
    /// The cached message: at index 0 without the pictures, and at index 1 with them.
    encoded: [OnceCell<Bytes>; 2],
}

impl PageUpdate {
    /// Returns an update that holds `state` as its JSON, and no pictures.
    pub fn new(state: impl Serialize + Send + Sync + 'static) -> Self {
        let encode_json = Box::new(move || serde_json::to_vec(&state).unwrap_or_default());
        Self {
            encode_json,
            pictures: Vec::new(),
            chromas: Vec::new(),
            jpeg: None,
            mesh: None,
            is_last: false,
            encoded: Default::default(),
        }
    }

    /// Returns the encoded message.
    pub async fn bytes(self: &Arc<Self>, with_pictures: bool) -> Bytes {
        let this = self.clone();
        let encode = move || {
            let pictures = this.pictures.iter().enumerate().filter(|_| with_pictures).map(
                |(index, picture)| match (&this.jpeg, this.chromas.get(index)) {
                    (Some(jpeg), _) if index == 0 => jpeg.to_vec(),
                    (_, Some(Some(chroma))) => encode_colour_jpeg(picture, chroma),
                    _ => encode_jpeg(picture),
                },
            );
            let parts = [(this.encode_json)()]
                .into_iter()
                .chain(pictures)
                .flat_map(|part| [(part.len() as u32).to_le_bytes().into(), part]);
            Bytes::from(parts.collect::<Vec<Vec<u8>>>().concat())
        };
        let encoded = self.encoded[usize::from(with_pictures)]
            .get_or_init(async || tokio::task::spawn_blocking(encode).await.unwrap_or_default());
        encoded.await.clone()
    }
}
