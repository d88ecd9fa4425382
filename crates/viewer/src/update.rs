//! What a page is sent: one binary message for each picture that it should draw.
//!
//! A message is a JSON and any number of JPEGs, each after its length in four bytes. It is encoded
//! once, when the first viewer wants it, so the match never pays for that.

use std::sync::Arc;

use axum::body::Bytes;
use botfield_core::paint::{Mesh, jpeg};
use image::GrayImage;
use serde::Serialize;
use tokio::sync::OnceCell;

pub(super) struct Update {
    json: Box<dyn Fn() -> Vec<u8> + Send + Sync>,
    pub pictures: Vec<Arc<GrayImage>>,
    /// It is sent as text, and only when it is new.
    pub mesh: Option<Arc<Mesh>>,
    /// Whether the match is over, and its viewers may leave.
    pub is_last: bool,
    /// Without the pictures, and with them.
    encoded: [OnceCell<Bytes>; 2],
}

impl Update {
    pub fn new(state: impl Serialize + Send + Sync + 'static) -> Self {
        let json = Box::new(move || serde_json::to_vec(&state).unwrap_or_default());
        Self { json, pictures: Vec::new(), mesh: None, is_last: false, encoded: Default::default() }
    }

    pub async fn bytes(self: &Arc<Self>, with_pictures: bool) -> Bytes {
        let this = self.clone();
        let encode = move || {
            let pictures =
                this.pictures.iter().filter(|_| with_pictures).map(|picture| jpeg(picture));
            let parts = [(this.json)()]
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
