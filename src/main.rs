//! The `emberlife` program.

fn main() -> std::process::ExitCode {
    emberlife::main()
}
