//! The error type of the OpenCV adapter, which lets `?` take both OpenCV's errors and botfield's.

use botfield_core::Error;

pub(super) type Result<T, E = AdapterError> = std::result::Result<T, E>;

/// An [`Error`] that can also be made from an [`opencv::Error`]. Outside the adapter, `?` turns it
/// back into a plain [`Error`].
pub(crate) struct AdapterError(Error);

impl From<opencv::Error> for AdapterError {
    fn from(error: opencv::Error) -> Self {
        Self(Error::failure(format!("OpenCV failed: {}", error.message.trim())))
    }
}

impl From<Error> for AdapterError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<AdapterError> for Error {
    fn from(AdapterError(error): AdapterError) -> Self {
        error
    }
}
