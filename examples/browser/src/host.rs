//! What the module asks of JavaScript, and offers it. `run.mjs` is the other side.

use std::time::Duration;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// `performance.now()`.
    safe fn milliseconds() -> f64;
    /// JavaScript only reads, and checks the bounds.
    safe fn print(text: *const u8, length: usize);
}

/// Says whether it went well.
#[unsafe(no_mangle)]
extern "C" fn play(has_clock: bool) -> bool {
    let print = |text: &[u8]| print(text.as_ptr(), text.len());
    std::panic::set_hook(Box::new(move |panic| print(format!("{panic}\n").as_bytes())));
    if has_clock {
        cuetree::set_wall_clock(|| Duration::from_secs_f64(milliseconds() / 1000.0));
    }
    let mut text = Vec::new();
    let result = crate::report(&mut text);
    print(&text);
    result.inspect_err(|error| print(format!("error: {error}\n").as_bytes())).is_ok()
}
