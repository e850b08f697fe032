//! The `geoloupe` binary: a command line and an HTTP server, as thin front ends of the libraries.

mod cli;
mod http;
mod mcp;

fn main() -> std::process::ExitCode {
    cli::main()
}
