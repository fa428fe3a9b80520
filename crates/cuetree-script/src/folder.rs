//! Reading a script's files from a folder, and from nowhere else.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use crate::limits;

/// Stops just past the limit on size, which the loader then reports.
pub(crate) fn read(folder: &Path, name: &str) -> io::Result<Vec<u8>> {
    let folder = Path::new(".").join(folder).canonicalize()?;
    let path = folder.join(name).canonicalize()?;
    if !path.starts_with(&folder) {
        return Err(io::Error::other("it is a link that leaves the script folder"));
    }
    // Opening a pipe would block.
    if !path.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
