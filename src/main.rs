//! The `chunkloom` command.

/// It puts the heap in huge pages, which shortens the ticks of regions whose memory has gone cold.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    chunkloom::cli::main()
}
