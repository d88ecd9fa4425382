//! Named parameters, which you can set from the command line and tune with `botfield sweep`.

use std::sync::OnceLock;

/// A type that a parameter can have: a number, `bool` or `&str`.
pub trait ParameterType: Sized {
    #[doc(hidden)]
    fn from_text(text: &'static str) -> Option<Self>;
}

macro_rules! impl_by_parsing {
    ($($kind:ty),*) => {$(
        impl ParameterType for $kind {
            fn from_text(text: &'static str) -> Option<Self> {
                text.parse().ok()
            }
        }
    )*};
}

impl_by_parsing!(f64, f32, i32, i64, isize, u32, u64, usize, bool);

impl ParameterType for &str {
    fn from_text(text: &'static str) -> Option<Self> {
        Some(text)
    }
}

/// A value that you can change without editing the file: `let gain: f64 = parameter("gain", 0.8);`
///
/// It is `default`, unless the command sets it, as in `botfield sim mine.rs:gain=0.5 hunter`. Write
/// the name in quotes. The default may be a number, `true`, `false` or a word in quotes. A contest
/// always plays the default.
///
/// # Panics
///
/// If the command's value doesn't fit the type, as -1 doesn't fit `usize`.
#[track_caller]
pub fn parameter<T: ParameterType>(name: &str, default: T) -> T {
    static GIVEN: OnceLock<String> = OnceLock::new();
    let given = GIVEN.get_or_init(|| std::env::var("BOTFIELD_PARAMETERS").unwrap_or_default());
    let text = given.split(',').find_map(|item| item.strip_prefix(name)?.strip_prefix('='));
    let Some(text) = text else { return default };
    match T::from_text(text) {
        Some(value) => value,
        None => panic!("the parameter `{name}` can't be {text}: give a value like its default"),
    }
}
