//! The names of a script's files, which are the same on every system.

/// The name, from the script folder, of the file that `caller` reaches by `path`.
pub(crate) fn resolve(caller: &str, path: &str) -> Result<String, String> {
    if path.contains(char::is_control) {
        return Err(format!("the path {path:?} has a control character; write `/` between folders"));
    }
    if path.starts_with(['/', '\\']) || path.contains(':') {
        return Err(format!("the path `{path}` must be relative, and stay in the script folder"));
    }
    if matches!(path.rsplit(['/', '\\']).next(), Some("" | "." | "..")) {
        return Err(format!("the path `{path}` names no file"));
    }
    let mut parts: Vec<_> = caller.split('/').collect();
    parts.pop();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or_else(|| format!("the path `{path}` leaves the script folder"))?,
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}
