//! Reads the files that people write, and writes botfield's own.
//!
//! The readers accept files as editors and spreadsheets save them, and their errors name the file,
//! the line and the likely fix. The writers are atomic, and can back up what they replace.

mod atomic_write;
mod backup;
mod bitmap;
mod cache;
mod comments;
mod csv_table;
mod document;
#[cfg(any(test, feature = "testing"))]
pub mod fuzz;
mod io_errors;
mod lenient;
mod name_list;
mod numpy;
mod other_formats;
mod paths;
mod spreadsheet;
mod text;
mod yaml_limits;
mod yaml_line;

pub use atomic_write::{check_writable, temp_file_beside, write_atomically};
pub use backup::{
    Backup, back_up, back_up_unless_generated, mark_generated, write_generated, write_with_backup,
};
pub use bitmap::{decode_bitmap, read_bitmap, read_transparent_bitmap};
pub use cache::Cache;
pub use comments::Comments;
pub use csv_table::{Column, Row, Table};
pub use document::Document;
pub use io_errors::{unreadable, unwritable};
pub use lenient::decode_value;
pub use name_list::{NameColumn, NameList};
pub use numpy::{Array, read_arrays};
pub use paths::{find_named, folder_of, is_same_file, make_folder};
pub use text::{read as read_text, read_bytes, read_lossy, read_source, source_text};
