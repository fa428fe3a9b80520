//! Prints natively what `run.mjs` prints from WebAssembly.

fn main() -> Result<(), cuetree::BoxError> {
    cuetree_browser::report(&mut std::io::stdout())
}
