//! The `geoloupe` binary: the command line, the HTTP server, storage, exports and their wiring.

mod cli;
mod engine;
mod error;
mod eval;
mod export;
mod files;
mod http;
mod library;
mod names;
mod queue;
mod registers;
mod store;

fn main() -> std::process::ExitCode {
    cli::main()
}
