//! `placard`: the server and the command line.

fn main() -> std::process::ExitCode {
    placard::cli::main()
}
