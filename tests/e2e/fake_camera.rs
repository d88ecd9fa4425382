//! A fake network camera for tests, which streams MJPEG over HTTP on loopback.

use std::io::Write;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use image::GrayImage;

use crate::fake_site::encode_jpeg;

/// A camera that streams from its own thread, which ends when this is dropped.
pub struct FakeCamera {
    /// The stream's URL.
    pub address: String,
    is_on: Arc<AtomicBool>,
}

impl FakeCamera {
    /// Switches the camera on or off. While it is off, it drops every connection.
    pub fn set_power(&self, is_on: bool) {
        self.is_on.store(is_on, Ordering::Relaxed);
    }
    /// Starts streaming these pictures in a loop, at about 30 frames a second.
    pub fn streaming(pictures: Vec<GrayImage>) -> Self {
        Self::streaming_jpegs(pictures.iter().map(encode_jpeg).collect())
    }

    /// Does the same as [`Self::streaming`], with pictures that are already encoded.
    pub fn streaming_jpegs(jpegs: Vec<Vec<u8>>) -> Self {
        let part = |jpeg: Vec<u8>| {
            let header = format!(
                "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n",
                jpeg.len()
            );
            [header.as_bytes(), &jpeg, b"\r\n"].concat()
        };
        let parts: Vec<Vec<u8>> = jpegs.into_iter().map(part).collect();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let is_on = Arc::new(AtomicBool::new(true));
        let camera = Self {
            address: format!("http://{}/video", listener.local_addr().unwrap()),
            is_on: is_on.clone(),
        };
        std::thread::spawn(move || {
            let mut viewers = Vec::new();
            for part in parts.iter().cycle().take_while(|_| Arc::strong_count(&is_on) > 1) {
                if let Ok((mut viewer, _)) = listener.accept() {
                    let _ = viewer.write_all(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n");
                    viewers.push(viewer);
                }
                viewers.retain_mut(|viewer| {
                    is_on.load(Ordering::Relaxed) && viewer.write_all(part).is_ok()
                });
                std::thread::sleep(Duration::from_millis(33));
            }
        });
        camera
    }
}
