//! Users' values as RON text.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Reads the text back too, because RON writes some values that it cannot read, and a load is too late to find out.
pub(crate) fn write<T: Serialize + DeserializeOwned>(value: &T) -> Result<String, String> {
    let text = ron::to_string(value).map_err(|why| why.to_string())?;
    read::<T>(&text).map_err(|why| format!("it could not be read back: {why}"))?;
    Ok(text)
}

pub(crate) fn read<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    ron::from_str(text).map_err(|why| why.to_string())
}
