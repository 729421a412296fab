//! The `chunkloom` command.

fn main() -> std::process::ExitCode {
    chunkloom::cli::main()
}
