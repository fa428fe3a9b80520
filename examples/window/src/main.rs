//! The opening, in a window: `cargo run --release --manifest-path examples/window/Cargo.toml`.

use cuetree_window::{Options, USAGE, run, window};

fn main() {
    let options = Options::parse().unwrap_or_else(|error| {
        eprintln!("error: {error}\n\n{USAGE}");
        std::process::exit(2)
    });
    if options.help {
        return println!("{USAGE}");
    }
    macroquad::Window::from_config(window(), async move {
        if let Err(error) = run(options).await {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
    });
}
